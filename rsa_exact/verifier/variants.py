"""A question that an implementation may have answered in place of the one that was asked."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rsa_exact.distributions.cells import Cells
from rsa_exact.model.agents import Speaker
from rsa_exact.model.model import Model
from rsa_exact.query import answers
from rsa_exact.query.syntax import Agent, Expression, Operation, agents_in
from rsa_exact.verifier.parts import Speaking, Variables


class Variant(NamedTuple):
    source: Any
    expression: Expression
    evaluate: Callable[[Any, Expression], Cells] = answers.evaluate  # another one normalises otherwise
    detail: str = ""  # which form of the mistake this is

    @property
    def depth(self) -> int:
        """That of the deepest agent in a query on a Model."""
        names = [agent.name[1:] for agent in agents_in(self.expression)]
        return max((int(name) if name.isdecimal() else 1 for name in names), default=0)

    @property
    def speakers(self) -> list[Speaking]:
        """Each different speaker that the query may use, unless she is a user's own function."""
        model: Model = self.source
        cast = [(model.agents_by_level.at("S", depth), depth) for depth in self._depths() if depth]
        return [Speaking(model, speaker, depth) for speaker, depth in cast if isinstance(speaker, Speaker)]

    def having(self, detail: str = "", **arguments: Any) -> Variant:
        return self._replace(source=self.source.replace(**arguments), detail=detail)

    def with_speakers(self, change: Callable[[Speaking], Variables | None]) -> Iterator[Variant]:
        return self._recast("S", {speaker.depth: change(speaker) for speaker in self.speakers})

    def with_listeners(self, change: Callable[[int], Variables | None]) -> Iterator[Variant]:
        return self._recast("L", {depth: change(depth) for depth in self._depths()})

    def _depths(self) -> range:
        """The last may stand for all deeper levels too."""
        return range(min(self.depth, self.source.agents_by_level.deepest + 1) + 1)

    def _recast(self, kind: str, changes: dict[int, Variables | None]) -> Iterator[Variant]:
        cast, agents = self.source.agents_by_level, {}
        for depth, parts in changes.items():
            if parts and not callable(agent := cast.at(kind, depth)):
                agents[f"{kind}{depth}{'+' * (depth > cast.deepest)}"] = dataclasses.replace(agent, **parts)
        if agents:
            yield self.having(agents={**self.source.agents, **agents})


def with_agents(expression: Expression, change: Callable[[Agent], Agent]) -> Expression:
    if isinstance(expression, Operation):
        return expression._replace(operands=tuple(with_agents(part, change) for part in expression.operands))
    return change(expression) if isinstance(expression, Agent) else expression
