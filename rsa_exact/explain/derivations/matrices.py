"""An array over a model's variables as a table for people, with like rows merged."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from flint import fmpq

from rsa_exact.distributions.labels import label_number, quoted
from rsa_exact.equations.language import Axes, Axis, Indices, shape_of
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import Formula, name
from rsa_exact.render.notations.text import as_text

MOST_ENTRIES = 2_500  # of one table
MOST_CELLS = 200_000  # of an array in which like rows are looked for
_FEW_ROWS = 8
_WIDEST = 170  # characters of a table's columns, past which each entry takes a row of its own

Line = tuple[tuple[int, ...], ...]  # some positions on each axis


class Array(NamedTuple):
    """It has a dimension for each axis, and holds the places of entries in a list. The place of 0 is 0."""

    axes: Axes
    places: Indices

    @classmethod
    def of(cls, axes: Axes, index: Indices) -> Self:
        """From an array of the equations."""
        return cls(axes, np.broadcast_to(index, shape_of(axes)).reshape([len(axis) for axis in axes]))

    def at(self, axis: Axis, position: int) -> Array:
        if axis not in self.axes:
            return self
        others = tuple(other for other in self.axes if other is not axis)
        return Array(others, np.asarray(self.places.take(position, self.axes.index(axis))))

    def varying(self, kept: Sequence[Axis] = ()) -> Array:
        """Without the axes that make no difference."""
        array = self
        for axis in set(self.axes) - set(kept):
            if not np.diff(array.places, axis=array.axes.index(axis)).any():
                array = array.at(axis, 0)
        return array


def matrix(title: Formula, array: Array, entries: Sequence[Inline], over: Sequence[Axis]) -> Document | None:
    """None if it is too large. `over` are the axes before the bar: one goes across, and several go down."""
    if array.places.size > MOST_CELLS:
        return None
    if not array.axes:
        return Document().table([title], [[entries[int(array.places)]]], 0)
    width = 2 + max(len(as_text(entry)) for entry in entries)
    fitting = [axis for axis in array.axes if len(array.axes) > 1 and len(axis) * width <= _WIDEST]
    preferred = [axis for axis in fitting if (axis in over) == (len(over) == 1)]
    choices = [min(preferred, key=len)] if preferred else [None, *sorted(fitting, key=len)[:1]]
    return shortest(_matrix(title, array, entries, across) for across in choices)


def shortest(tables: Iterable[Document | None]) -> Document | None:
    return min(filter(None, tables), key=lambda table: len(table.text()), default=None)


def _matrix(title: Formula, array: Array, entries: Sequence[Inline], across: Axis | None) -> Document | None:
    down = [axis for axis in array.axes if axis is not across]
    rows = np.moveaxis(array.places, array.axes.index(across), -1) if across else array.places[..., None]
    contents, kinds = np.unique(rows.reshape(-1, rows.shape[-1]), axis=0, return_inverse=True)
    if contents.size > MOST_ENTRIES:
        return None
    kinds = kinds.reshape(rows.shape[:-1])
    has_zeros = kinds.size <= _FEW_ROWS or bool(contents[0].any())  # or else its rows of zeros are left out
    listed = np.argwhere(rows.any(-1) | has_zeros).tolist()
    single: dict[Line, int] = {
        tuple((position,) for position in cell): int(kinds[tuple(cell)]) for cell in listed
    }
    lines = min((_merged(single, range(len(down))[::step]) for step in (-1, 1)), key=len)
    if not across and len(down) == 1 and len(lines) > len(single) * 2 / 3:  # a list keeps its order
        lines = single
    if len(lines) * rows.shape[-1] > MOST_ENTRIES:
        return None
    body = [
        [*map(_values, down, line), *(entries[i] for i in contents[lines[line]])] for line in sorted(lines)
    ]
    names: list[Inline] = [name(axis.name) for axis in down]
    document = Document()
    if across:
        document.paragraph(title, ", with a column for each ", name(across.name), ":")
    header = [*names, *(map(quoted, across.labels) if across else [title])]
    document.table(header, body, len(down), may_fold=not across)
    return document if has_zeros else document.paragraph("All its other entries are 0.")


def _merged(lines: dict[Line, int], order: Sequence[int]) -> dict[Line, int]:
    """Axis by axis, lines of one kind that differ only there become one."""
    for place in order:
        groups: dict[tuple[Line, Line, int], list[int]] = {}
        for line, kind in lines.items():
            groups.setdefault((line[:place], line[place + 1 :], kind), []).extend(line[place])
        lines = {
            (*before, tuple(sorted(found)), *after): kind for (before, after, kind), found in groups.items()
        }
    return lines


def _values(axis: Axis, positions: Sequence[int]) -> str:
    labels = [axis.labels[position] for position in positions]
    if len(labels) == len(axis) > 1:
        return "(any)"
    if len(labels) > 3 and is_range(axis, positions):
        return f"{quoted(labels[0])} to {quoted(labels[-1])}"
    if len(labels) > max(3, len(axis) / 2 + 1):
        return f"(all but {_values(axis, sorted(set(range(len(axis))) - set(positions)))})"
    return ", ".join(map(quoted, labels))


def numbers_of(axis: Axis) -> list[fmpq]:
    """Its values, if all are numbers."""
    numbers = [value for value in map(label_number, axis.labels) if value is not None]
    return numbers if len(numbers) == len(axis) else []


def is_range(axis: Axis, positions: Sequence[int]) -> bool:
    """Whether its values there are all those from one number up to another."""
    numbers = numbers_of(axis)
    return bool(numbers) and numbers == sorted(numbers) and positions[-1] - positions[0] < len(positions)
