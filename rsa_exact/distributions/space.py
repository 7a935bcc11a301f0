"""A list of outcomes, stored as one column of value positions for each variable."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress, repeat
from typing import Any

from rsa_exact.distributions.labels import Label, Values, assignments
from rsa_exact.support.errors import unknown

Positions = tuple[int, ...]


class Space:
    def __init__(self, values: Mapping[str, Values], columns: Mapping[str, Sequence[int]], size: int) -> None:
        self.variables = tuple(columns)
        self.values = {name: values[name] for name in columns}
        self.columns = columns
        self.size = size
        self._projections: dict[tuple[str, ...], tuple[Space, Sequence[int]]] = {}
        self._cells: dict[Positions, int] = {}

    @classmethod
    def of(cls, variables: Sequence[str], outcomes: Iterable[Sequence[Label]]) -> Space:
        """The space of these outcomes, each with a label for each variable."""
        outcomes = list(outcomes)
        values = {name: Values(name) for name in variables}
        columns = {name: [values[name].include(o[i]) for o in outcomes] for i, name in enumerate(variables)}
        return cls(values, columns, len(outcomes))

    def __reduce__(self) -> tuple[Any, ...]:
        return Space, (self.values, self.columns, self.size)

    def values_of(self, name: str) -> Values:
        if name not in self.values:
            raise unknown("variable", name, self.variables)
        return self.values[name]

    def labels(self, name: str) -> list[Label]:
        """The variable's value in each cell."""
        return list(map(self.values_of(name).labels.__getitem__, self.columns[name]))

    def rows(self, names: Iterable[str] | None = None) -> Iterator[Positions]:
        columns = [self.columns[name] for name in (self.variables if names is None else names)]
        return zip(*columns) if columns else repeat((), self.size)

    def outcomes(self) -> list[tuple[Label, ...]]:
        return list(zip(*map(self.labels, self.variables))) if self.variables else [()] * self.size

    def outcome(self, cell: int) -> dict[str, Label]:
        return {name: self.values[name][column[cell]] for name, column in self.columns.items()}

    def describe(self, cell: int) -> str:
        return assignments(self.variables, list(self.outcome(cell).values()))

    def cell(self, positions: Positions) -> int | None:
        if not self._cells:
            self._cells = dict(zip(self.rows(), range(self.size)))
        return self._cells.get(positions)

    def project(self, names: Iterable[str]) -> tuple[Space, Sequence[int]]:
        """The distinct outcomes of these variables, in the order of their values, and each cell's."""
        names = tuple(names)
        if names not in self._projections:
            self._projections[names] = self._project(names)
        return self._projections[names]

    def matching(self, allowed: Mapping[str, Collection[int]]) -> Sequence[int]:
        """The cells in which each of these variables has one of the allowed positions."""
        cells: Sequence[int] = range(self.size)
        for name, positions in allowed.items():
            column = map(self.columns[name].__getitem__, cells)
            cells = list(compress(cells, map(positions.__contains__, column)))
        return cells

    def subset(self, cells: Sequence[int], names: Iterable[str]) -> Space:
        columns = {name: list(map(self.columns[name].__getitem__, cells)) for name in names}
        return Space(self.values, columns, len(cells))

    def _project(self, names: tuple[str, ...]) -> tuple[Space, Sequence[int]]:
        for name in names:
            self.values_of(name)
        keys: Sequence[Any] = self.columns[names[0]] if len(names) == 1 else list(self.rows(names))
        distinct = sorted(set(keys))
        if names == self.variables and distinct == keys:
            return self, range(self.size)
        columns = dict(zip(names, [distinct] if len(names) == 1 else map(list, zip(*distinct))))
        groups = dict(zip(distinct, range(len(distinct))))
        return Space(self.values, columns, len(distinct)), list(map(groups.__getitem__, keys))
