"""A query's cells as a grid, with a row for each given and a column for each outcome."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

from rsa_exact.algebra.literals import as_python, read_float, read_text
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import Values, assignments, label_key, label_text, quoted, read_label
from rsa_exact.distributions.space import Positions
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source, answer
from rsa_exact.query.syntax import Agent, parse_query
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, unknown


class Axis(Values):
    """A variable's values, which are also found as other programs spell them."""

    def find(self, text: str) -> int | None:
        if text in self._spellings:
            return self._spellings[text]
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
            raise unknown("label", quoted(text), map(quoted, self), f" for {self.variable} in {place}")
        return position

    @cached_property
    def _spellings(self) -> dict[str, int]:
        return {label_text(label): position for position, label in enumerate(self.labels)}

    @cached_property
    def _loose_spellings(self) -> dict[str, int | None]:
        found: dict[str, int | None] = {}
        for text, position in self._spellings.items():
            in_r = re.sub(r"[^\w.]", ".", text if text[:1].isalpha() else f"X{text}")  # R's make.names
            for spelling in {_loosely(text), _loosely(in_r)}:
                found[spelling] = None if spelling in found else position
        return found


class Frame:
    def __init__(self, source: Source, query: str) -> None:
        self.source, self.expression = source, parse_query(query)
        self.cells = answer(source, query)
        if free := self.cells.parameters:
            raise RSAError(
                f"numbers can be verified only with a value for {' and '.join(free)}",
                f"give the one that your code used: --set {free[0]}=1, or in Python {free[0]}=1",
            )
        self.given, self.variables, self.names = self.cells.given, self.cells.variables, self.cells.names
        self.axes = {name: Axis(name) for name in self.names}
        self.is_open = not isinstance(source, Model)  # a program lists only what is possible
        if isinstance(source, Model):
            self.axes = {name: Axis(name, values) for name, values in source.priors.values.items()}
        self.fixed = self._fixed()
        self.rows: dict[Positions, int] = {}
        self.columns: dict[Positions, int] = {}
        self._keys = list(self._positions(self.cells))
        for row, column in self._keys:
            self.rows.setdefault(row, len(self.rows))
            self.columns.setdefault(column, len(self.columns))
        quotas.require(math.prod(self.shape), quotas.CELLS, "rows x outcomes", "verify one row at a time")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def is_probability(self) -> bool:
        return isinstance(self.expression, Agent)

    @property
    def is_distribution(self) -> bool:
        """Whether each row sums to 1."""
        return isinstance(self.expression, Agent) and len(self.expression.asked) == len(self.variables)

    def variable(self, title: str) -> str | None:
        """The variable that a column's title or a key names."""
        spellings = (title.strip().casefold(), title.strip().casefold().removesuffix("s"))
        near = (name for name in self.axes if name.casefold() in spellings)
        return title if title in self.axes else next(near, None)

    def knows(self, text: str) -> bool:
        return any(axis.find(text) is not None for axis in self.axes.values())

    def numbers(self, cells: Cells | None = None) -> list[Number | None]:
        """The exact answer, or another one, row by row. None fills the rows that it lacks."""
        grid: list[Number | None] = [None] * math.prod(self.shape)
        keys = self._keys if cells is None else self._positions(cells)
        width = len(self.columns)
        for (row, column), number in zip(keys, (cells or self.cells).numbers):
            if row in self.rows and column in self.columns:
                start = self.rows[row] * width
                if grid[start] is None:
                    grid[start : start + width] = [ZERO] * width
                grid[start + self.columns[column]] = number
        return grid

    def describe(self, cell: int) -> str:
        row, column = divmod(cell, len(self.columns))
        return self.labelled(self.variables + self.given, [*self.columns][column] + [*self.rows][row])

    def labelled(self, names: Sequence[str], positions: Positions) -> str:
        return assignments(names, [self.axes[name][position] for name, position in zip(names, positions)])

    def _fixed(self) -> dict[str, int]:
        """The variables to which the query gives one value. Results may hold their other values too."""
        fixed, agent = {}, self.expression
        for word, relation, value in (*agent.asked, *agent.given) if isinstance(agent, Agent) else ():
            name = word.text if relation else "utterance"
            if relation in ("=", None) and word.text not in self.names and name not in self.names:
                text, is_quoted = value or word
                if self.is_open:
                    self.axes[name] = Axis(name, [text if is_quoted else read_label(text)])
                fixed[name] = self.axes[name].spelled(text, is_quoted)
        return fixed

    def _positions(self, cells: Cells) -> Iterator[tuple[Positions, Positions]]:
        columns = []
        for axis, labels in zip(map(self.axes.__getitem__, self.names), zip(*cells.keys)):
            known = axis.positions
            columns.append([known[k] if (k := label_key(x)) in known else axis.include(x) for x in labels])
        split = len(self.given)
        return ((key[:split], key[split:]) for key in (zip(*columns) if columns else [()]))


def _loosely(text: str) -> str:
    """Without case, quotes, or a difference between the marks that join words."""
    return re.sub(r"(?<=.)[\s_-]", " ", unicodedata.normalize("NFKC", text).strip().strip("'\"").casefold())
