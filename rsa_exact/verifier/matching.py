"""Puts each entry in its cell, by its labels."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from rsa_exact.distributions.space import Positions
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.verifier.entries import Entry, Reading
from rsa_exact.verifier.frame import Axis
from rsa_exact.verifier.written import Written, parse

_MARGINS = ("total", "totals", "sum")


def matched(reading: Reading, entries: Sequence[Entry]) -> list[Written | None]:
    """The number in each cell of the frame, row by row, or None where there is none."""
    frame = reading.frame
    entries = [entry for entry in entries if entry[1]]
    labels_used = {label for path, _ in entries for _, label in path}
    if totals := {label for label in labels_used if label.casefold() in _MARGINS and not frame.knows(label)}:
        reading.note(f"The numbers under {min(totals)} were left out.")
        entries = [entry for entry in entries if totals.isdisjoint(label for _, label in entry[0])]
    if not entries:
        raise RSAError(f"{reading.place} has no numbers", "give a table, a dict or an array of results")
    paths, texts = zip(*entries)
    if len(set(map(len, paths))) > 1:
        odd = next(path for path in paths if len(path) != len(paths[0]))
        first, other = (shorten(", ".join(label for _, label in path)) for path in (paths[0], odd))
        raise RSAError(
            f"{reading.place} has numbers under different kinds of label: ({first}) and ({other})",
            f"give each number a label for {' and '.join(frame.names) or 'nothing'}, and remove the rest",
        )
    slots = [[label for _, label in slot] for slot in zip(*paths)]
    chosen = _assigned(reading, [title for title, _ in paths[0]], list(map(set, slots)))
    kept: Sequence[int] = range(len(texts))
    for name in frame.fixed.keys() & chosen.keys():
        labels = slots[chosen[name]]
        wanted = {label for label in set(labels) if frame.axes[name].find(label) == frame.fixed[name]}
        if not (kept := [entry for entry in kept if labels[entry] in wanted]):
            raise RSAError(
                f"{reading.place} has nothing for {frame.labelled([name], (frame.fixed[name],))}",
                "ask the query that these results answer",
            )
    for name in frame.variables if frame.is_open else ():
        if name in chosen:  # a zero for an outcome that the program never gives is right
            labels, axis = slots[chosen[name]], frame.axes[name]
            kept = [at for at in kept if texts[at].strip("0.") or axis.find(labels[at]) is not None]
    columns = [
        _positions(reading, frame.axes[name], [slots[chosen[name]][entry] for entry in kept])
        if name in chosen
        else [0] * len(kept)
        for name in frame.names
    ]
    return _placed(reading, list(zip(*columns)) or [()] * len(kept), [texts[entry] for entry in kept])


def _assigned(reading: Reading, titles: Sequence[str], slots: Sequence[Collection[str]]) -> dict[str, int]:
    """The slot of the paths that holds each variable: the one with its name, or else with its values."""
    frame, chosen = reading.frame, dict[str, int]()
    for slot, title in enumerate(titles):
        if name := frame.variable(title):
            chosen.setdefault(name, slot)

    def likeness(name: str, slot: int) -> tuple[bool, float]:
        known = sum(frame.axes[name].find(label) is not None for label in slots[slot])
        return known == len(slots[slot]), known / (len(slots[slot]) + len(frame.axes[name]) - known)

    free = [slot for slot in range(len(slots)) if slot not in chosen.values()]
    if frame.fixed and not frame.given:
        free = free if len(frame.names) > 1 else free[::-1]  # what is given comes first
    for names in (frame.names, frame.fixed):
        scores = {(name, slot): likeness(name, slot) for name in names if name not in chosen for slot in free}
        if names is frame.fixed:
            scores = {pair: score for pair, score in scores.items() if score[frame.is_open]}
        while scores:
            name, slot = best = max(scores, key=scores.__getitem__)
            rivals = [
                other for other in (*frame.names, *frame.fixed) if other != name and other not in chosen
            ]
            rivals = [other for other in rivals if scores[best][0] and likeness(other, slot) == scores[best]]
            if rivals and any(likeness(name, other)[0] for other in free if other != slot):
                _choose_by_order(reading, name, rivals[0])
            chosen[name] = slot
            free.remove(slot)
            scores = {(n, s): score for (n, s), score in scores.items() if n != name and s != slot}
    for name in frame.names:
        if name not in chosen and len(frame.axes[name]) > 1:
            raise RSAError(
                f"{reading.place} has no labels for {name}",
                f"{frame.cells.title} needs a label for {' and '.join(frame.names)} on each number",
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


def _positions(reading: Reading, axis: Axis, labels: Sequence[str]) -> list[int]:
    found = {label: axis.require(label, reading.place) for label in dict.fromkeys(labels)}
    return list(map(found.__getitem__, labels))


def _placed(reading: Reading, keys: Sequence[Positions], texts: Sequence[str]) -> list[Written | None]:
    frame, split = reading.frame, len(reading.frame.given)
    numbers = {text: parse(text) for text in set(texts)}
    placed: dict[Positions, Written] = {}
    for key, text in zip(keys, texts):
        number = numbers[text]
        if number is None or key in placed:
            cell = frame.labelled(frame.names, key) or frame.cells.title
            if number is None:
                raise RSAError(
                    f"{reading.place} has {shorten(text)!r} for {cell}, which is not a number",
                    "a result is a decimal, a fraction or a percentage",
                )
            raise RSAError(
                f"{reading.place} has two numbers for {cell}",
                "keep one run's results, and name in the query every variable that they range over",
            )
        if key[:split] not in frame.rows:
            reading.note("Rows for givens that the model makes impossible were left out.")
        elif key[split:] in frame.columns or number.value:
            frame.columns.setdefault(key[split:], len(frame.columns))  # the priors do not list it, so it is 0
            placed[key] = number
    cells: list[Written | None] = [None] * math.prod(frame.shape)
    for key, number in placed.items():
        cells[frame.rows[key[:split]] * len(frame.columns) + frame.columns[key[split:]]] = number
    return cells
