"""A query's grid, with its certified numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from flint import arb, fmpq

from rsa_exact.algebra.floats import Floats, certain_float
from rsa_exact.algebra.literals import as_python
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.algebra.reading import is_infinite
from rsa_exact.algebra.signs import undefined
from rsa_exact.distributions.labels import Label, label_key, read_label
from rsa_exact.distributions.space import Positions
from rsa_exact.equations.answers import system_of
from rsa_exact.equations.cellwise import Exactly
from rsa_exact.equations.language import Indices, Mask, Quantity, dimensions, shape_of, walk
from rsa_exact.equations.numerics import Numerics
from rsa_exact.equations.system import System
from rsa_exact.model.agents import Speaker
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source
from rsa_exact.query.syntax import Agent, agents_in, parse_query
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.grid import Grid, LabelAxis

HUGE_ALPHA = 10**7


class Frame(Grid):
    def __init__(self, source: Source, query: str) -> None:
        self.source, self.expression = source, parse_query(query)
        self.system = system = system_of(source, query)
        if free := system.parameters:
            raise RSAError(
                f"numbers can be verified only with a value for {' and '.join(free)}",
                f"give the one that your code used: --set {free[0]}=1, or in Python {free[0]}=1",
            )
        if isinstance(source, Model):
            axes = {name: LabelAxis(name, values) for name, values in source.priors.values.items()}
        else:
            axes = {name: LabelAxis(name) for name in system.given + system.variables}
        is_open = not isinstance(source, Model)
        super().__init__(system.title, system.given, system.variables, axes, is_open, _settings(source))
        self.fixed = self._fixed()
        rows: Sequence[Sequence[int]]
        columns: Sequence[Sequence[int]]
        if has_equations(system):
            listed, split = _listed(system), len(self.given)
            rows = np.argwhere(listed.any(tuple(range(split, listed.ndim)))).tolist()
            columns = np.argwhere(listed.any(tuple(range(split)))).tolist()
        else:
            rows, columns = zip(*self._positions(system))
        for places, keys in ((self.rows, rows), (self.columns, columns)):
            places.update((key, at) for at, key in enumerate(dict.fromkeys(map(tuple, keys))))
        quotas.require(math.prod(self.shape), quotas.CELLS, "rows x outcomes", "verify one row at a time")

    @property
    def is_probability(self) -> bool:
        return isinstance(self.expression, Agent)

    @property
    def is_distribution(self) -> bool:
        """Whether each row sums to 1."""
        return isinstance(self.expression, Agent) and len(self.expression.asked) == len(self.variables)

    @cached_property
    def depth(self) -> int:
        """That of the deepest agent in a query on a Model."""
        names = [agent.name[1:] for agent in agents_in(self.expression)]
        return max((int(name) if name.isdecimal() else 1 for name in names), default=0)

    @cached_property
    def steps(self) -> list[Quantity]:
        return walk([self.system.answer])

    @cached_property
    def agents(self) -> set[Quantity]:
        """None if the query has no equations."""
        return {step for step in self.steps if step.op == "named"}

    @cached_property
    def size(self) -> int:
        """The cells of the largest table on the way to the answer."""
        if isinstance(self.source, Model) and not has_equations(self.system):
            return self.source.priors.joint.size * len(self.axes["utterance"])
        return max(step.size for step in self.steps)

    def sources(self, system: System) -> Indices:
        """For each cell, its row in this answer to the query, or -1."""
        if has_equations(system):
            listed, split = _listed(system), len(self.given)
            numbered = np.full(listed.shape, -1)
            numbered[listed] = np.arange(system.size)
            rows = np.array(list(self.rows), int).reshape(len(self.rows), 1, split)
            columns = np.array(list(self.columns), int).reshape(1, len(self.columns), listed.ndim - split)
            return np.reshape(numbered[(*np.moveaxis(rows, -1, 0), *np.moveaxis(columns, -1, 0))], self.shape)
        found = np.full(self.shape, -1)
        for at, (row, column) in enumerate(self._positions(system)):
            if row in self.rows and column in self.columns:
                found[self.rows[row], self.columns[column]] = at
        return found

    def floats(self, tolerance: float) -> Floats:
        """Within this relative error. They are NaN where floats cannot settle them."""
        return np.append(Numerics(self.system).floats({}, 1, tolerance), 0)[self._sources]

    def balls(self, cells: Sequence[int]) -> list[arb]:
        """Narrower than a float can tell. Cells count row by row."""
        for balls in Numerics(self.system).balls({}, 128):
            found = [balls[at] if at >= 0 else arb(0) for at in self._sources.flat[cells]]
            if not any(math.isnan(certain_float(ball)) for ball in found):
                return found
        raise undefined()

    def exact(self, cell: int) -> Number:
        return self._exact[at] if (at := self._sources.flat[cell]) >= 0 else ZERO

    @cached_property
    def _sources(self) -> Indices:
        return self.sources(self.system)

    @cached_property
    def _exact(self) -> list[Number]:
        return Exactly().rows(self.system.answer, self.system.places(self.system.answer.axes))

    def _fixed(self) -> dict[str, int]:
        """The variables to which the query gives one value. Results may hold their other values too."""
        fixed, agent = {}, self.expression
        if isinstance(agent, Agent) and hasattr(self.source, "named"):  # a program's arguments have names
            agent = self.source.named(agent)
        for name, (text, is_quoted) in agent.fixed(self.names).items() if isinstance(agent, Agent) else ():
            if self.is_open:
                self.axes[name] = LabelAxis(name, [text if is_quoted else read_label(text)])
            fixed[name] = self.axes[name].spelled(text, is_quoted)
        return fixed

    def _positions(self, system: System) -> Iterator[tuple[Positions, Positions]]:
        columns = []
        for axis, labels in zip(map(self.axes.__getitem__, self.names), zip(*system.keys())):
            known = axis.positions
            columns.append([known[k] if (k := label_key(x)) in known else axis.include(x) for x in labels])
        split = len(self.given)
        return ((key[:split], key[split:]) for key in (zip(*columns) if columns else [()]))


def has_equations(system: System) -> bool:
    """Otherwise it is one leaf of exact numbers."""
    return all(axis.name for axis in system.axes)


def softened(model: Source) -> Source:
    """A speaker who maximises has no equation to edit, so she gets a huge alpha in place of infinity."""
    if not isinstance(model, Model):
        return model
    changes: dict[str, Any] = {"alpha": HUGE_ALPHA} if is_infinite(model.alpha) else {}
    for name, agent in model.agents.items():
        if isinstance(agent, Speaker) and is_infinite(agent.alpha):
            changes.setdefault("agents", dict(model.agents))[name] = replace(agent, alpha=HUGE_ALPHA)
    return model.replace(**changes) if changes else model


def _listed(system: System) -> Mask:
    """With a dimension for each of the query's variables, in their order."""
    listed = np.broadcast_to(system.listed, shape_of(system.axes)) if system.axes else np.array(True)
    first = np.moveaxis(listed, dimensions(system.axes), range(len(system.axes)))
    return first.reshape([len(axis) for axis in system.axes])


def _settings(source: Source) -> dict[str, LabelAxis]:
    values: dict[str, Label]
    if isinstance(source, Model):
        values = {name: x for name, x in source.keywords.items() if isinstance(x, str | Real)}
        values |= {name: as_python(x) for name, x in source.settings.items() if isinstance(x, fmpq)}
    else:
        values = {name: read_label(text) for name, text in getattr(source, "fixed", {}).items()}
    return {name: LabelAxis(name, [value]) for name, value in values.items()}
