"""Where results belong: a row for each given and a column for each outcome, found by their labels."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rsa_exact.algebra.literals import as_python, read_float, read_text
from rsa_exact.distributions.labels import Values, assignments, label_text, quoted
from rsa_exact.distributions.space import Positions
from rsa_exact.support.errors import RSAError, unknown
from rsa_exact.tables.columns import is_called


class LabelAxis(Values):
    """A variable's values, which are also found as other programs spell them."""

    def find(self, text: str) -> int | None:
        if text not in self._found:
            self._found[text] = self._sought(text)
        return self._found[text]

    def _sought(self, text: str) -> int | None:
        number = read_text(text.replace(",", ".")) if len(text) < 30 else None
        if number is not None and number.height_bits() < 300:
            rounded = read_float(float(f"{float(number):.14g}"))  # 0.15000000000000002 is 0.15
            for value in (number, read_float(float(number)), rounded):
                if as_python(value) in self.positions:
                    return self.positions[as_python(value)]
            return None
        return self._loose_spellings.get(_loosely(text))

    def require(self, text: str, place: str) -> int:
        if (position := self.find(text)) is None:
            if not text:
                raise RSAError(
                    f"{place} has a row or column with no {self.variable}", "label it, or remove it"
                )
            raise unknown("label", quoted(text), map(quoted, self), f" for {self.variable} in {place}")
        return position

    def describe(self, position: int) -> str:
        return assignments([self.variable], [self[position]])

    @cached_property
    def _found(self) -> dict[str, int | None]:
        return {label_text(label): position for position, label in enumerate(self.labels)}

    @cached_property
    def _loose_spellings(self) -> dict[str, int | None]:
        found: dict[str, int | None] = {}
        for position, text in enumerate(map(label_text, self.labels)):
            in_r = re.sub(r"[^\w.]", ".", text if text[:1].isalpha() else f"X{text}")  # R's make.names
            for spelling in {_loosely(text), _loosely(in_r)}:
                found[spelling] = None if spelling in found else position
        return found


@dataclass(eq=False)
class Grid:
    title: str  # the query
    given: tuple[str, ...]
    variables: tuple[str, ...]
    axes: dict[str, LabelAxis]
    is_open: bool = False  # a program lists only what is possible
    settings: dict[str, LabelAxis] = field(default_factory=dict)  # the value of each parameter that is set
    fixed: dict[str, int] = field(default_factory=dict)  # the variables to which the query gives one value
    rows: dict[Positions, int] = field(default_factory=dict)
    columns: dict[Positions, int] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return self.given + self.variables

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def variable(self, title: str) -> str | None:
        """The variable that a column's title or a key names."""
        near = (name for name in self.axes if is_called(title.strip(), name))
        return title if title in self.axes else next(near, None)

    def knows(self, text: str) -> bool:
        return any(axis.find(text) is not None for axis in self.axes.values())

    def describe(self, cell: int) -> str:
        row, column = divmod(cell, len(self.columns))
        return self.labelled(self.variables + self.given, [*self.columns][column] + [*self.rows][row])

    def labelled(self, names: Sequence[str], positions: Positions) -> str:
        return assignments(names, [self.axes[name][position] for name, position in zip(names, positions)])


def _loosely(text: str) -> str:
    """Without case, quotes, or a difference between the marks that join words."""
    return re.sub(r"(?<=.)[\s_-]", " ", unicodedata.normalize("NFKC", text).strip().strip("'\"").casefold())
