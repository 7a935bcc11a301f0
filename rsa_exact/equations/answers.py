"""A model's equations: where queries come in."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from rsa_exact.equations.agents import Agents
from rsa_exact.equations.language import NoEquationsError
from rsa_exact.equations.numerics import Numerics, Workspace
from rsa_exact.equations.queries import Queries, Rows
from rsa_exact.equations.system import System
from rsa_exact.model.queries import Givens, Subject
from rsa_exact.model.recursion import Recursion
from rsa_exact.query.answers import Source, answer
from rsa_exact.query.syntax import parse_query
from rsa_exact.support.errors import RSAError


def system_of(source: Source, query: str) -> System:
    """The query's equations. What has none, such as a WebPPL program, is one leaf of exact numbers."""
    equations: Equations | None = getattr(source, "equations", None)
    return (equations and equations.of_query(query)) or System.of(answer(source, query))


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

    def of_agent(self, title: str, subject: Subject, givens: Givens) -> System | None:
        """The agent's whole distribution."""

        def rows(queries: Queries) -> Rows:
            return queries.consulted(subject, givens, [axis.name for axis in queries.agent(subject).over], {})

        return self._system(title, rows)

    def numerics(self, system: System | None) -> Numerics | None:
        return Numerics(system, self.workspace) if system else None

    def _system(self, title: str, rows: Callable[[Queries], Rows]) -> System | None:
        with self.engine.model._lock:
            try:
                queries = Queries(self.source, self.agents)
                return queries.system(title, rows(queries))
            except (NoEquationsError, RSAError):
                return None
