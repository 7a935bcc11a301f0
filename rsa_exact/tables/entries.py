"""Results in any layout become a block: numbers as they were written, and the labels that lead to each."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from rsa_exact.distributions.labels import label_text, read_label
from rsa_exact.distributions.space import Positions
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.tables.columns import Columns, is_called
from rsa_exact.tables.grid import Grid
from rsa_exact.tables.sheet import GAP

Path: TypeAlias = tuple[tuple[str, str], ...]  # (title, label) pairs; the title is "" where there is none
Entry: TypeAlias = "tuple[Path, str | Block]"
Layout: TypeAlias = Sequence[tuple[Sequence[str], Sequence[Positions]]]  # each axis's variables and outcomes

NUMBER_TITLE = re.compile(
    r"(?i)pr?|probs?|probabilit(y|ies)|posterior|prediction|proportion|percent(age)?|%|decimal|value|freq|result"
)
DEEPEST = 40


class Slot(NamedTuple):
    """One kind of label. Each holds for so many numbers in a row, and after the last they start again."""

    title: str
    labels: Sequence[str]
    each: int = 1


class Block(NamedTuple):
    slots: list[Slot]
    rows: Sequence[str]  # equally wide, as in a Sheet

    def entries(self) -> Iterator[tuple[Path, str]]:
        texts = (text for row in self.rows for text in row.split(GAP))
        return ((path_at(self.slots, at), text) for at, text in enumerate(texts))


@dataclass
class Reading:
    """One set of results being read, with what had to be assumed."""

    grid: Grid
    place: str  # the file, for messages
    columns: Columns
    notes: list[str] = field(default_factory=list)
    is_ordered: bool = True  # whether untitled labels come in the query's order, as in a nested dict

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def renamed(self, titles: Sequence[str]) -> list[str]:
        return self.columns.renamed(titles, [*self.grid.axes, *self.grid.settings, "value"])

    def has_value(self, titles: Sequence[str]) -> bool:
        """Whether the user has said which of these holds the results."""
        return "value" in self.columns and "value" in titles and "value" not in self.grid.axes

    def is_total(self, label: str) -> bool:
        if is_total := is_called(label, "total", "sum") and not self.grid.knows(label):
            self.note(f"The numbers under {label} were left out.")
        return is_total

    def gathered(self, found: Iterable[Entry]) -> Block:
        entries = list(found)
        if len(entries) == 1 and isinstance(block := entries[0][1], Block) and not entries[0][0]:
            return block
        flat = [
            (path + rest, text.replace(GAP, " "))
            for path, held in entries
            for rest, text in (held.entries() if isinstance(held, Block) else [((), held)])
        ]
        totals = set(filter(self.is_total, dict.fromkeys(label for path, _ in flat for _, label in path)))
        flat = [(path, text) for path, text in flat if text and totals.isdisjoint(x for _, x in path)]
        return Block(slots_of(self, [path for path, _ in flat]), [text for _, text in flat])

    def unlabelled(self, shape: Sequence[int], rows: Sequence[str], is_part: bool = False) -> Block:
        """An array in the model's order. It is turned round only where its shape leaves no other reading."""
        grid, lengths = self.grid, [length for length in shape if length != 1]
        for layout in self._layouts(is_part):
            if [len(keys) for _, keys in layout if len(keys) != 1] == lengths:
                break
        else:
            raise RSAError(
                f"{self.place} has {' x '.join(map(str, shape))} numbers without labels, "
                f"and {grid.title} has {' x '.join(map(str, grid.shape))}",
                "label them, or give one for each cell in the model's order",
            )
        return Block(self.in_order(layout), rows)

    def in_order(self, layout: Layout) -> list[Slot]:
        """The labels that the model's order gives to results that have none."""
        layout, axes = [(names, keys) for names, keys in layout if names], self.grid.axes
        if layout:
            order = "; ".join(self._order(names, keys) for names, keys in layout)
            self.note(f"The numbers have no labels, so they were read in the model's order: {order}.")
        slots, each = [], math.prod(len(keys) for _, keys in layout)
        for names, keys in layout:
            each //= len(keys)
            for name, positions in zip(names, zip(*keys)):
                slots.append(Slot(name, [label_text(axes[name][at]) for at in positions], each))
        return slots

    def labels(self, key: Any, title: str = "") -> Path:
        """A key's labels: one, or several for the outcome of a joint distribution."""
        text = label_text(frozen(key))
        if self.grid.knows(text) or self.grid.variable(title):
            return ((title, text),)
        if isinstance(key, str) and key[:1] in ("{", "["):
            with suppress(ValueError, RecursionError):
                key = json.loads(key)
        if isinstance(key, Mapping):
            return tuple(sorted((str(name), label_text(frozen(label))) for name, label in key.items()))
        if isinstance(key, list | tuple):
            return tuple(("", label_text(frozen(label))) for label in key)
        parts = [part.strip().rpartition("=") for part in re.split("[,|]", text.strip("()"))]
        if all(self.grid.knows(label) for *_, label in parts):
            return tuple((name.strip(), label.strip()) for name, _, label in parts)
        return ((title, text),)

    def number_title(self, titles: Sequence[str]) -> str:
        """Which of a long table's numeric columns holds the results."""
        if self.has_value(titles):
            return "value"
        wanted = [self.grid.title.casefold(), self.grid.title.partition("(")[0].casefold()]
        likely = [title for title in titles if title.casefold() in wanted or NUMBER_TITLE.fullmatch(title)]
        named = likely or titles
        if len(named) != 1:
            problem = f"several ({shorten(', '.join(named))})" if named else "none"
            raise RSAError(
                f"{self.place} needs one column of numbers, and has {problem}",
                "say which holds the results with --column value=HEADER, or give it the title prob",
            )
        return named[0]

    def _layouts(self, is_part: bool) -> Iterator[Layout]:
        grid = self.grid
        rows, columns = (grid.given, list(grid.rows)), (grid.variables, list(grid.columns))
        whole = [((name,), [(at,) for at in range(len(grid.axes[name]))]) for name in grid.names]
        if is_part:
            yield from ([columns], [rows], whole[len(grid.given) :])
        yield from ([rows, columns], whole, [columns, rows], whole[::-1])
        yield [(grid.names, [row + column for row in grid.rows for column in grid.columns])]

    def _order(self, names: Sequence[str], keys: Sequence[Positions]) -> str:
        axes = [self.grid.axes[name] for name in names]
        shown = ["/".join(label_text(axis[at]) for axis, at in zip(axes, key)) for key in keys[:20]]
        return f"{'/'.join(names)} ({shorten(', '.join(shown), 60)})"


def slots_of(reading: Reading, paths: Sequence[Path]) -> list[Slot]:
    if odd := [path for path in paths if len(path) != len(paths[0])]:
        wanted = " and ".join(reading.grid.names) or "nothing"
        first, other = (shorten(", ".join(label for _, label in path)) for path in (paths[0], odd[0]))
        raise RSAError(
            f"{reading.place} has numbers under different kinds of label: ({first}) and ({other})",
            f"give each number a label for {wanted}, and remove the rest",
        )
    return [Slot(pairs[0][0], [label for _, label in pairs]) for pairs in zip(*paths)]


def path_at(slots: Sequence[Slot], at: int) -> Path:
    return tuple((title, labels[at // each % len(labels)]) for title, labels, each in slots)


def frozen(label: Any, depth: int = 0) -> Any:
    """JSON's lists as the tuples that they stand for, with the numbers in them as numbers."""
    if depth > DEEPEST:
        raise RSAError("a label is nested too deeply", "use a word or a number")
    if isinstance(label, str):
        return read_label(label) if depth else label
    if isinstance(label, Mapping):
        return {name: frozen(part, depth + 1) for name, part in label.items()}
    return tuple(frozen(part, depth + 1) for part in label) if isinstance(label, list | tuple) else label
