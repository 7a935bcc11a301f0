"""Puts each number in its cell of the grid, by its labels."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rsa_exact.distributions.space import Positions
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.tables.entries import Block, Reading, Slot
from rsa_exact.tables.sheet import GAP
from rsa_exact.tables.spellings import BLANK, NO_NUMBER, spellings


@dataclass(frozen=True)
class Results:
    """Numbers on a query's grid, as [given, outcome]."""

    numbers: NDArray[Any]  # of SPELLING: value, digits, last and kind, which is BLANK where there is none
    _sources: NDArray[Any]  # where each stands among the cells of the rows, or -1
    _rows: Sequence[str]

    def text(self, cell: int) -> str:
        """As it was written, or "". Cells count row by row."""
        return _text(self._rows, self._sources.flat[cell]) if self._sources.flat[cell] >= 0 else ""


class _Coded(NamedTuple):
    """A slot's distinct labels, and which of them each number has."""

    labels: list[str]
    codes: NDArray[Any]

    @classmethod
    def of(cls, slot: Slot, count: int) -> _Coded:
        codes = {label: code for code, label in enumerate(dict.fromkeys(slot.labels))}
        once = np.fromiter(map(codes.__getitem__, slot.labels), np.int32).repeat(slot.each)
        return cls(list(codes), np.tile(once, count // len(once)))

    def spread(self, values: Sequence[Any]) -> NDArray[Any]:
        """From a value for each label to one for each number."""
        return np.array(values).take(self.codes)

    def used(self, kept: NDArray[Any]) -> list[str]:
        return [self.labels[code] for code in np.flatnonzero(np.bincount(self.codes[kept]))]


def matched(reading: Reading, block: Block) -> Results:
    grid, numbers = reading.grid, spellings(block.rows or [""])
    slots = [_Coded.of(slot, len(numbers)) for slot in block.slots] if block.rows else []
    kept = numbers["kind"] != BLANK
    for slot in slots:
        if any(is_total := list(map(reading.is_total, slot.labels))):
            kept &= ~slot.spread(is_total)
    if not kept.any():
        raise RSAError(f"{reading.place} has no numbers", "give a table, a dict or an array of results")
    places = _assigned(reading, [slot.title for slot in block.slots], [slot.used(kept) for slot in slots])
    chosen = {name: slots[place] for name, place in places.items()}
    for name in grid.fixed.keys() & chosen.keys():
        kept &= chosen[name].spread(
            [grid.axes[name].find(x) == grid.fixed[name] for x in chosen[name].labels]
        )
        if not kept.any():
            raise RSAError(
                f"{reading.place} has nothing for {grid.labelled([name], (grid.fixed[name],))}",
                "ask the query that these results answer",
            )
    positions = [np.zeros(len(numbers), np.int32)] * len(grid.names)
    for index, name in enumerate(grid.names):
        if name in chosen:
            slot, axis = chosen[name], grid.axes[name]
            found = [-1 if (position := axis.find(label)) is None else position for label in slot.labels]
            positions[index] = slot.spread(found).astype(np.int32)
            if grid.is_open and name in grid.variables:  # 0 is right for what the program never gives
                kept &= (positions[index] >= 0) | (numbers["value"] != 0)
    for name, found_at in zip(grid.names, positions):
        for label in chosen[name].used(kept & (found_at < 0)) if name in chosen else ():
            grid.axes[name].require(label, reading.place)
    return _placed(reading, block, numbers, np.flatnonzero(kept), [part[kept] for part in positions])


def _assigned(reading: Reading, titles: Sequence[str], slots: Sequence[Collection[str]]) -> dict[str, int]:
    """The slot of the paths that holds each variable: the one with its name, or else with its values."""
    grid, chosen = reading.grid, dict[str, int]()
    for slot, title in enumerate(titles):
        if name := grid.variable(title):
            chosen.setdefault(name, slot)

    def likeness(name: str, slot: int) -> tuple[bool, float]:
        known = sum(grid.axes[name].find(label) is not None for label in slots[slot])
        return known == len(slots[slot]), known / (len(slots[slot]) + len(grid.axes[name]) - known)

    free = [slot for slot in range(len(slots)) if slot not in chosen.values()]
    if grid.fixed and not grid.given:
        free = free if len(grid.names) > 1 else free[::-1]  # what is given comes first
    for names in (grid.names, grid.fixed):
        scores = {(name, slot): likeness(name, slot) for name in names if name not in chosen for slot in free}
        if names is grid.fixed:
            scores = {pair: score for pair, score in scores.items() if score[grid.is_open]}
        while scores:
            name, slot = best = max(scores, key=scores.__getitem__)
            rivals = [other for other in (*grid.names, *grid.fixed) if other != name and other not in chosen]
            rivals = [other for other in rivals if scores[best][0] and likeness(other, slot) == scores[best]]
            if rivals and any(likeness(name, other)[0] for other in free if other != slot):
                _choose_by_order(reading, name, rivals[0])
            chosen[name] = slot
            free.remove(slot)
            scores = {(n, s): score for (n, s), score in scores.items() if n != name and s != slot}
    for name in grid.names:
        if name not in chosen and len(grid.axes[name]) > 1:
            raise RSAError(
                f"{reading.place} has no labels for {name}",
                f"{grid.title} needs a label for {' and '.join(grid.names)} on each number; "
                f"--column {name}=HEADER names its column",
            )
    return chosen


def _choose_by_order(reading: Reading, name: str, rival: str) -> None:
    if not reading.is_ordered:
        raise RSAError(
            f"the layout of {reading.place} is ambiguous: {name} and {rival} have the same labels",
            f"write {name} or {rival} above the first column (or name the index), to say which runs down",
        )
    reading.note(
        f"{name} and {rival} have the same labels, so they were read as the query orders them, givens first."
    )


def _placed(
    reading: Reading,
    block: Block,
    numbers: NDArray[Any],
    sources: NDArray[Any],
    positions: list[NDArray[Any]],
) -> Results:
    grid, split = reading.grid, len(reading.grid.given)

    def cell(at: int) -> str:
        return grid.labelled(grid.names, tuple(int(part[at]) for part in positions)) or grid.title

    for at in np.flatnonzero(numbers["kind"][sources] == NO_NUMBER)[:1]:
        text = shorten(_text(block.rows, sources[at]))
        raise RSAError(
            f"{reading.place} has {text!r} for {cell(at)}, which is not a number",
            "a result is a decimal, a fraction or a percentage",
        )
    givens, given_of = _distinct(positions[:split], len(sources))
    outcomes, outcome_of = _distinct(positions[split:], len(sources))
    rows = np.array([grid.rows.get(key, -1) for key in givens], np.int32)[given_of]
    if (rows < 0).any():
        reading.note("Rows for givens that the model makes impossible were left out.")
    for code in np.flatnonzero(np.bincount(outcome_of[(rows >= 0) & (numbers["value"][sources] != 0)])):
        grid.columns.setdefault(outcomes[code], len(grid.columns))  # the priors do not list it, so it is 0
    columns = np.array([grid.columns.get(key, -1) for key in outcomes], np.int32)[outcome_of]
    inside = np.flatnonzero((rows >= 0) & (columns >= 0))
    cells, placed = (rows * len(grid.columns) + columns)[inside], np.full(math.prod(grid.shape), -1)
    placed[cells] = sources[inside]
    for at in inside[placed[cells] != sources[inside]][:1]:
        raise RSAError(
            f"{reading.place} has two numbers for {cell(at)}",
            "keep one run's results, and name in the query every variable that they range over",
        )
    on_grid = numbers.take(placed)
    on_grid[placed < 0] = 0
    return Results(on_grid.reshape(grid.shape), placed, block.rows)


def _distinct(positions: Sequence[NDArray[Any]], count: int) -> tuple[list[Positions], NDArray[Any]]:
    """The combinations of positions that occur, and which of them each number has."""
    keys: list[Positions] = [()]
    codes = np.zeros(count, np.int32)
    for part in positions:
        size = int(part.max(initial=0)) + 1
        combined = codes.astype(int) * size + part
        occurs = np.bincount(combined) > 0
        keys = [(*keys[code // size], code % size) for code in np.flatnonzero(occurs).tolist()]
        codes = (occurs.cumsum(dtype=np.int32) - 1)[combined]
    return keys, codes


def _text(rows: Sequence[str], source: int) -> str:
    row, column = divmod(source, rows[0].count(GAP) + 1)
    return rows[row].split(GAP)[column]
