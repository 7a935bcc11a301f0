"""The parts of a model's agents, in a form from which new ones can be made."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from rsa_exact.algebra.arithmetic import add, product
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import Number, key, parameter
from rsa_exact.algebra.reading import is_infinite
from rsa_exact.distributions.functions import Function
from rsa_exact.distributions.labels import label_key
from rsa_exact.model.agents import Speaker
from rsa_exact.model.model import Model
from rsa_exact.model.priors import RESERVED, Prior
from rsa_exact.model.queries import Subject

Variables: TypeAlias = Mapping[str, Any]


class Part(NamedTuple):
    """A number that depends on the variables that it names."""

    names: tuple[str, ...]
    value: Callable[[Variables], Any]

    @classmethod
    def constant(cls, value: object) -> Part:
        return cls((), lambda _: value)

    def function(self) -> Callable[..., Any]:
        """As a model takes it."""
        names = tuple(dict.fromkeys(self.names))

        def function(*values: Any) -> Any:
            return self.value(dict(zip(names, values)))

        parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return function

    def changed(self, change: Callable[[Exact, Variables], Any], *uses: str) -> Callable[..., Any]:
        """A function of this part's value, and of more variables. A utility of -inf stays."""

        def value(variables: Variables) -> Any:
            old = self.value(variables)
            return old if not isinstance(old, Exact) and old == -math.inf else change(Exact(old), variables)

        return Part(self.names + uses, value).function()


class Speaking:
    """One level's speaker, with what she leaves to the model filled in."""

    def __init__(self, model: Model, speaker: Speaker, depth: int) -> None:
        self.model, self.speaker, self.depth = model, speaker, depth
        cost = model.cost if speaker.cost is None else speaker.cost
        self.has_cost = cost is not None and not (type(cost) is int and cost == 0)
        if hasattr(cost, "items"):
            costs = {label_key(utterance): value for utterance, value in cost.items()}
            self.has_cost = any(map(self.number, costs.values()))
            self.cost = Part(
                ("utterance",), lambda variables: costs.get(label_key(variables["utterance"]), 0)
            )
        else:
            self.cost = self._part(cost, 0)
        self.informs = speaker.informativity is not False
        self.informativity = self._part(speaker.informativity, 1)
        self.utility, self.weight = self._part(speaker.utility, 0), self._part(speaker.weight, 1)
        self.belief = self._part(speaker.belief, None)

    @property
    def alpha(self) -> Number | None:
        """None if she maximises."""
        alpha = next(a for a in (self.speaker.alpha, self.model.alpha, parameter("alpha")) if a is not None)
        return None if is_infinite(alpha) else self.number(alpha)

    @property
    def prior(self) -> Prior:
        own = self.speaker.utterances
        return self.model.priors.utterances if own is None else Prior("utterance", own, self.model.priors)

    def number(self, value: object) -> Number:
        """With the model's parameters set."""
        return self.model.priors.reader.number(value, f"a part of S{self.depth}")

    def _part(self, source: Any, default: object) -> Part:
        if not callable(source) or hasattr(source, "free_symbols"):
            return Part.constant(default if source is None else source)
        role = f"a part of S{self.depth}"
        function = Function(source, role, (*self.model.priors.variables, *RESERVED))
        if function.takes_all:
            known = Subject(self.model.recursion, "S", self.depth).needs
            function = Function(source, role, (*known, *self.speaker.chooses, "utterance"))
        return Part(function.names, function)


def own_priors(model: Model, depth: int) -> Mapping[Any, Any]:
    return getattr(model.agents_by_level.at("L", depth), "prior", None) or {}


def priors_of(model: Model, depth: int) -> list[Prior]:
    """Those of the listener at this depth."""
    return model.recursion.listener_level(depth).all_priors


def literal_mass(model: Model) -> Number:
    """The sum of L0's prior weights, which are kept as they were typed."""
    given = set(Subject(model.recursion, "L", 0).needs)
    priors = [prior for prior in priors_of(model, 0) if not prior.parents and not set(prior.names) <= given]
    return product(add(prior.table().values()) for prior in priors)


def weight_in(prior: Prior, variables: Variables) -> Number | None:
    return prior.table(_positions(prior, prior.parents, variables)).get(
        _positions(prior, prior.names, variables)
    )


def is_flat(prior: Prior) -> bool:
    return not prior.parents and len(set(map(key, prior.table().values()))) == 1


def flattened(priors: Iterable[Prior]) -> dict[Any, Any]:
    """Uniform priors over the outcomes that these list. What a parent rules out stays out."""

    def flat(prior: Prior) -> Any:
        def outcomes(variables: Variables) -> list[Any]:
            listed = prior.table(_positions(prior, prior.parents, variables), needed=False)
            rows = [row for row, weight in listed.items() if weight or not prior.parents] or listed
            labels = [tuple(prior.owner.values[n][at] for n, at in zip(prior.names, row)) for row in rows]
            return labels if prior.tupled else [label for (label,) in labels]

        return Part(prior.parents, outcomes).function() if prior.parents else outcomes({})

    return {prior.names if prior.tupled else prior.names[0]: flat(prior) for prior in priors}


def _positions(prior: Prior, names: Iterable[str], variables: Variables) -> tuple[int, ...]:
    return tuple(prior.owner.values[name].position(variables[name]) for name in names)
