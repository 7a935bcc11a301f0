"""A query's grid, with its exact answer."""

from __future__ import annotations

import math
from collections.abc import Iterator
from numbers import Real

from flint import fmpq

from rsa_exact.algebra.literals import as_python
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import label_key, read_label
from rsa_exact.distributions.space import Positions
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source, answer
from rsa_exact.query.syntax import Agent, parse_query
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.grid import Axis, Grid


class Frame(Grid):
    def __init__(self, source: Source, query: str) -> None:
        self.source, self.expression = source, parse_query(query)
        self.cells = answer(source, query)
        if free := self.cells.parameters:
            raise RSAError(
                f"numbers can be verified only with a value for {' and '.join(free)}",
                f"give the one that your code used: --set {free[0]}=1, or in Python {free[0]}=1",
            )
        axes = {name: Axis(name) for name in self.cells.names}
        if isinstance(source, Model):
            axes = {name: Axis(name, values) for name, values in source.priors.values.items()}
        is_open = not isinstance(source, Model)
        super().__init__(
            self.cells.title, self.cells.given, self.cells.variables, axes, is_open, _settings(source)
        )
        self.fixed = self._fixed()
        self._keys = list(self._positions(self.cells))
        for row, column in self._keys:
            self.rows.setdefault(row, len(self.rows))
            self.columns.setdefault(column, len(self.columns))
        quotas.require(math.prod(self.shape), quotas.CELLS, "rows x outcomes", "verify one row at a time")

    @property
    def is_probability(self) -> bool:
        return isinstance(self.expression, Agent)

    @property
    def is_distribution(self) -> bool:
        """Whether each row sums to 1."""
        return isinstance(self.expression, Agent) and len(self.expression.asked) == len(self.variables)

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

    def _fixed(self) -> dict[str, int]:
        """The variables to which the query gives one value. Results may hold their other values too."""
        fixed, agent = {}, self.expression
        if isinstance(agent, Agent) and hasattr(self.source, "named"):  # a program's arguments have names
            agent = self.source.named(agent)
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


def _settings(source: Source) -> dict[str, Axis]:
    values: dict[str, object]
    if isinstance(source, Model):
        values = {name: x for name, x in source.keywords.items() if isinstance(x, str | Real)}
        values |= {name: as_python(x) for name, x in source.settings.items() if isinstance(x, fmpq)}
    else:
        values = {name: read_label(text) for name, text in getattr(source, "fixed", {}).items()}
    return {name: Axis(name, [value]) for name, value in values.items()}
