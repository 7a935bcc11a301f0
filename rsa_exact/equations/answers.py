"""A model's equations: where queries come in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property

from rsa_exact.algebra.nodes import Number
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.deferred import Deferred, Numbers
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.space import Space
from rsa_exact.equations.agents import Agents
from rsa_exact.equations.language import Leaf, NoEquationsError, walk
from rsa_exact.equations.numerics import Numerics, Workspace
from rsa_exact.equations.queries import Queries, Rows
from rsa_exact.equations.system import System
from rsa_exact.model.priors import Setting
from rsa_exact.model.queries import Givens, Subject
from rsa_exact.model.recursion import Recursion
from rsa_exact.query.answers import Source, answer
from rsa_exact.query.syntax import Agent, parse_query
from rsa_exact.support.errors import RSAError

_OTHER_ROWS = "the exact numbers are in other rows than the equations have"


def system_of(source: Source, query: str) -> System:
    """The query's equations. What has none, such as a WebPPL program, is one leaf of exact numbers."""
    equations: Equations | None = getattr(source, "equations", None)
    system = equations.of_query(query) if equations else None
    return system or System.of(answer(source, query), is_weight=isinstance(parse_query(query), Agent))


class Equations:
    """Its methods give None where only the exact engine can answer, or say what is wrong."""

    def __init__(self, source: Source, engine: Recursion) -> None:
        self.source, self.engine = source, engine
        self.workspace = Workspace(source.context.signed())

    @cached_property
    def agents(self) -> Agents:
        return Agents(self.engine)

    def of_query(self, query: str) -> System | None:
        expression = parse_query(query)
        return self._system(" ".join(query.split()), lambda queries: queries.rows(expression))

    def of_agent(self, subject: Subject, setting: Setting) -> System | None:
        """The agent's whole distribution, given these values."""

        def rows(queries: Queries) -> Rows:
            names = [axis.name for axis in queries.agent(subject).over]
            if len(names) > 1 and subject.kind == "S":
                raise NoEquationsError("the engine lists her choices by their latents first")
            return queries.consulted(subject, Givens.fixing(setting), names, {})

        return self._system(subject.title(setting), rows)

    def numerics(self, system: System | None) -> Numerics | None:
        """None too if the engine has had to compute an agent: then its own floats are quicker."""
        if system is None or any(isinstance(x, Leaf) and x.part == "agent" for x in walk([system.answer])):
            return None
        return Numerics(system, self.workspace)

    def reads(self, depth: int) -> bool:
        """Whether the parts of each level up to this listener have been read into equations."""
        with suppress(NoEquationsError, RSAError):
            return bool(self.agents.listener(depth))
        return False

    def deferred_cells(self, numerics: Numerics, derive: Callable[[], Cells]) -> Cells:
        """The answer, which calls `derive` only if an exact number is read."""
        system = numerics.system
        keys = Deferred(system.size, system.keys)

        def exactly() -> Sequence[Number]:
            cells = derive()
            assert list(cells.keys) == keys.made, _OTHER_ROWS
            return cells.numbers

        numbers = Numbers(system.size, exactly, lambda: numerics)
        return Cells(system.title, system.given, system.variables, keys, numbers, system.context)

    def deferred_distribution(self, numerics: Numerics, derive: Callable[[], Distribution]) -> Distribution:
        system, derive = numerics.system, cache(derive)
        columns = {axis.name: system.places([axis]).tolist() for axis in system.axes}
        space = Space(self.engine.priors.values, columns, system.size)

        def exactly() -> Sequence[Number]:
            assert list(derive().space.rows(columns)) == list(space.rows()), _OTHER_ROWS
            return derive().weights

        weights = Numbers(system.size, exactly, lambda: numerics)
        total = Numbers(1, lambda: [derive().total], lambda: None)
        return Distribution.from_weights(space, weights, total, system.context, system.title)

    def _system(self, title: str, rows: Callable[[Queries], Rows]) -> System | None:
        with self.engine.model._lock:
            try:
                queries = Queries(self.source, self.agents)
                return queries.system(title, rows(queries))
            except (NoEquationsError, RSAError):
                return None
