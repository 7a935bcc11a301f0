"""Tools for changing a model a little: each of its speakers or listeners, or one of its functions."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import Number, key
from rsa_exact.cells import Cells
from rsa_exact.model.levels import Part
from rsa_exact.model.model import Model
from rsa_exact.model.priors import Prior
from rsa_exact.query import answers
from rsa_exact.query.syntax import Agent, Expression, Operation, agents_in

Variables: TypeAlias = Mapping[str, Any]


class Variant(NamedTuple):
    """A question that an implementation may have answered in place of the one that was asked."""

    source: Any
    expression: Expression
    evaluate: Callable[[Any, Expression], Cells] = answers.evaluate  # another one normalises otherwise
    detail: str = ""  # which form of the mistake this is

    @property
    def depth(self) -> int:
        return depth_of(self.expression)

    def having(self, detail: str = "", **arguments: Any) -> Variant:
        return self._replace(source=self.source.replace(**arguments), detail=detail)

    def recast(self, kind: str, change: Callable[[Any, int], Variables | None]) -> Iterator[Variant]:
        """With new parts for the speakers ("S") or listeners ("L") that the query uses, if any changes."""
        model: Model = self.source
        level_at = model.recursion.speaker_level if kind == "S" else model.recursion.listener_level
        agents, last = {}, model.cast.deepest + 1
        for depth in range(kind == "S", min(self.depth, last) + 1):
            agent = model.cast.at(kind, depth)
            if not callable(agent) and (parts := change(level_at(depth), depth)):
                agents[f"{kind}{depth}{'+' * (depth == last)}"] = dataclasses.replace(agent, **parts)
        if agents:
            yield self.having(agents={**model.agents, **agents})


def depth_of(expression: Expression) -> int:
    """The depth of the deepest agent in a query on a Model."""
    names = [agent.name[1:] for agent in agents_in(expression)]
    return max((int(name) if name.isdecimal() else 1 for name in names), default=0)


def with_agents(expression: Expression, change: Callable[[Agent], Agent]) -> Expression:
    if isinstance(expression, Operation):
        return expression._replace(operands=tuple(with_agents(part, change) for part in expression.operands))
    return change(expression) if isinstance(expression, Agent) else expression


def function_of(names: Iterable[str], body: Callable[[Variables], Any]) -> Callable[..., Any]:
    """A function whose parameters are these variables, as a model expects."""
    ordered = tuple(dict.fromkeys(names))

    def function(*values: Any) -> Any:
        return body(dict(zip(ordered, values)))

    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in ordered]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return function


def value_of(part: Part | None, variables: Variables, default: Any = 0) -> Any:
    if part is None:
        return default
    return part.function(variables) if part.function else part.source


def combined(
    part: Part | None,
    uses: Iterable[str | Part | None],
    combine: Callable[[Any, Variables], Any],
    default: Any = 0,
) -> Callable[..., Any]:
    """A speaker's new part, made from the old one's value and from the variables and other parts that it uses."""
    names = [
        name for used in (part, *uses) if used for name in ([used] if isinstance(used, str) else used.names)
    ]

    def body(variables: Variables) -> Any:
        old = value_of(part, variables, default)
        return old if isinstance(old, float) and old == -float("inf") else combine(Exact(old), variables)

    return function_of(names, body)


def weight_in(prior: Prior, variables: Variables) -> Number | None:
    values = prior.owner.values
    parents, outcome = (
        tuple(values[name].position(variables[name]) for name in names)
        for names in (prior.parents, prior.names)
    )
    return prior.table(parents).get(outcome)


def is_flat(prior: Prior) -> bool:
    return not prior.parents and len(set(map(key, prior.table().values()))) == 1


def flattened(priors: Iterable[Prior]) -> dict[Any, Any]:
    """Uniform priors over the outcomes that these list, as Model takes them."""

    def flat(prior: Prior) -> Any:
        values = prior.owner.values

        def outcomes(variables: Variables) -> list[Any]:
            parents = tuple(values[name].position(variables[name]) for name in prior.parents)
            listed = prior.table(parents, needed=False)
            labels = [tuple(values[name][at] for name, at in zip(prior.names, row)) for row in listed]
            return labels if prior.tupled else [label for (label,) in labels]

        return function_of(prior.parents, outcomes) if prior.parents else outcomes({})

    return {prior.names if prior.tupled else prior.names[0]: flat(prior) for prior in priors}
