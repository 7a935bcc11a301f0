"""The Model that users write."""

from __future__ import annotations

import copy
import dataclasses
import math
import threading
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

from flint import fmpq

from rsa_exact.algebra.nodes import Number, parameter, parameters_of
from rsa_exact.algebra.reading import read_number
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.context import Context, Domain, by_name
from rsa_exact.distribution import Distribution
from rsa_exact.errors import RSAError, shorten, unknown
from rsa_exact.functions import Function
from rsa_exact.labels import Label, Values, quoted
from rsa_exact.model.agents import AgentSpec, Cast
from rsa_exact.model.consulting import Role, consult
from rsa_exact.model.levels import is_infinite
from rsa_exact.model.priors import Priors, names_of
from rsa_exact.model.reader import Reader
from rsa_exact.model.recursion import Recursion
from rsa_exact.query.answers import Consultation, query
from rsa_exact.query.syntax import Agent

if TYPE_CHECKING:
    from rsa_exact.render.document import Document


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An RSA model. Every function receives the variables that it names. docs/models.md has each part."""

    world: Mapping[Any, Any]  # name -> prior: what the speaker wants to convey
    utterances: Any  # a prior, which stands outside alpha
    meaning: Callable[..., Any]
    _: dataclasses.KW_ONLY
    latents: Mapping[Any, Any] = dataclasses.field(default_factory=dict)  # name -> prior: lifted variables
    qud: Callable[..., Any] | None = None
    cost: Any = None  # a dict or a function, which stands inside alpha
    literal_prior: Mapping[Any, Any] = dataclasses.field(default_factory=dict)
    alpha: Any = None  # by default, the parameter alpha
    domains: Mapping[Any, tuple[Any, Any]] = dataclasses.field(default_factory=dict)
    agents: Mapping[str, AgentSpec] = dataclasses.field(default_factory=dict)  # "S1" -> Speaker(...)
    allow_silence: bool = False  # a speaker with nothing true to say gets a row of zeros
    settings: Mapping[str, Number] = dataclasses.field(default_factory=dict)  # filled by subs
    keywords: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # filled by load, for queries
    _lock: ClassVar[threading.RLock]

    def __post_init__(self) -> None:
        for name in ("world", "latents", "literal_prior", "domains", "agents"):
            value = getattr(self, name)
            if not isinstance(value, Mapping | None) or (name == "world" and not value):
                raise RSAError(
                    f"{name} must be a dict, not {shorten(repr(value))}", 'as in world={"state": [0, 1]}'
                )
            copied = {key: _snapshot(item) for key, item in (value or {}).items()}
            object.__setattr__(self, name, copied)
        for name in ("utterances", "cost"):
            object.__setattr__(self, name, _snapshot(getattr(self, name)))
        object.__setattr__(self, "_lock", threading.RLock())  # held while anything is derived
        Function(self.meaning, "the meaning", ("utterance", *self.priors.variables))

    def L0(self, utterance: Label, **latents: Label) -> Distribution:
        return self._ask(Role.named(self, "L0"), {"utterance": utterance, **latents})

    def S1(self, /, **given: Label) -> Distribution:
        return self._ask(Role.named(self, "S1"), given)

    def L1(self, utterance: Label, **given: Label) -> Distribution:
        return self._ask(Role.named(self, "L1"), {"utterance": utterance, **given})

    def listener(self, n: Any = None, utterance: Any = None, /, **given: Label) -> Distribution:
        """The listener at depth n. Variables that he need not be given condition him further."""
        n = given.pop("n", n) if n is None else n  # by name too, though a variable may be called n
        return self._ask(Role.named(self, f"L{n}"), {"utterance": utterance, **given})

    def speaker(self, n: Any = None, /, **given: Label) -> Distribution:
        n = given.pop("n", n) if n is None else n
        return self._ask(Role.named(self, f"S{n}"), given)

    def prior(self, /, **given: Label) -> Distribution:
        """The pragmatic listener's prior over the world and the latents."""
        return self._ask(Role.named(self, "prior"), given)

    def query(self, text: str) -> Any:
        """A sympy number, a Distribution or a Table, as the text asks."""
        return query(self, text)

    def steps(self, text: str, digits: int = 6) -> Document:
        """The worked derivation of a query. Print it, or show it in a notebook."""
        from rsa_exact.model.steps.derivation import derivation

        with self._lock:
            return derivation(self, text, digits)

    def subs(self, pairs: Mapping[Any, object] | None = None, /, **parameters: object) -> Self:
        """The model with these parameters set, to numbers or to formulas in other parameters."""
        parameters, values = by_name(pairs, parameters), {}
        for name, value in parameters.items():
            if name in self.settings:
                raise RSAError(f"{name} is already set", "set it on the model in which it is still symbolic")
            if (number := self.context.setting(name, value)) is not parameter(name):
                values[name] = number
        for name in set(parameters_of(values.values())) & {*values, *self.settings}:
            raise RSAError(
                f"{name} is set, so no other setting can use it", "use a parameter of another name"
            )
        earlier = dict(zip(self.settings, substitute(self.settings.values(), values)))
        result = dataclasses.replace(self, settings=earlier | values)
        if unmet := [name for name in parameters if name not in self._met()]:
            # With the values set, a model is quicker to derive, and a maximising speaker can choose.
            result.subs()._require(unmet)
        return result

    def replace(self, **arguments: Any) -> Self:
        """A variant of the model, with these arguments changed."""
        names = [field.name for field in dataclasses.fields(self)]
        for name in arguments.keys() - set(names):
            raise unknown("argument", name, names, " of Model")
        return dataclasses.replace(self, **arguments)

    @property
    def parameters(self) -> list[str]:
        """The names of the free parameters. Finding them all derives the model."""
        self._explore()
        return sorted(self._met() - self.settings.keys(), key=lambda name: (name != "alpha", name))

    def parameter(self, name: str) -> Number:
        if name in self.settings:
            return self.settings[name]
        if name in self.keywords and name not in self._met():
            value = read_number(self.keywords[name], f"the keyword {name}")
            return substitute([value], self.settings)[0]
        self._require([name])
        return parameter(name)

    def consult(self, agent: Agent) -> Consultation:
        with self._lock:
            return consult(self, agent)

    @cached_property
    def context(self) -> Context:
        context = Context({str(name): _domain(str(name), ends) for name, ends in self.domains.items()})
        context.parameters.update(["alpha"] * (self.alpha is None))
        context.fixed.update(self.settings)
        return context

    @cached_property
    def cast(self) -> Cast:
        return Cast(self.agents)

    @cached_property
    def priors(self) -> Priors:
        own = [self.literal_prior, *(getattr(agent, "prior", None) or {} for *_, agent in self.cast.entries)]
        replaced = {name for priors in own for names in priors for name in names_of(names)}
        return Priors(
            self.world, self.latents, self.utterances, Reader(self.context, self.settings), replaced
        )

    @cached_property
    def recursion(self) -> Recursion:
        return Recursion(self)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def __repr__(self) -> str:
        values = self._values()
        lines = [
            f"  {name}: {shorten(', '.join(map(quoted, labels[:40])), 90)}" for name, labels in values.items()
        ]
        return "\n".join(["Model with", *lines])

    def _met(self) -> set[str]:
        """The parameters that are known without deriving anything."""
        alpha = parameter("alpha") if self.alpha is None else 0 if is_infinite(self.alpha) else self.alpha
        numbers = [read_number(alpha, "alpha"), *self.settings.values()]
        return {*parameters_of(numbers), *self.context.parameters}

    def _explore(self, until: Collection[str] = ()) -> None:
        """Derive each level that has parts of its own, or as much as it takes to meet these parameters."""
        with self._lock:
            for depth in range(1, self.cast.deepest + 1):
                for heard, given in self.recursion.hearings(depth):
                    if until and self._met() >= set(until):
                        return
                    self.recursion.listener(depth, heard, given)

    def _require(self, names: Collection[str]) -> None:
        try:
            if not self._met() >= set(names):
                self._explore(until=names)
        except RSAError:  # it is for the query that runs into it to report
            if not self._met() >= set(names):
                raise
        for name in names:
            if name not in self._met():
                raise unknown("parameter", name, sorted({*self._met(), *self.settings} - {name}))

    def _values(self) -> dict[str, Values]:
        with self._lock:
            return self.priors.joint.values | {"utterance": self.priors.values["utterance"]}

    def _ask(self, role: Role, given: Mapping[str, Label]) -> Distribution:
        values = self._values()
        for name in given.keys() - values.keys():
            raise unknown("variable", name, values, f" given to {role.name}")
        with self._lock:
            role.require(list(given))
            needs = role.needs
            distribution = role.distribution({name: values[name].position(given[name]) for name in needs})
        further = {name: label for name, label in given.items() if name not in needs}
        role.require_inferred(further, distribution)
        return distribution.given(**further)


def _snapshot(value: Any) -> Any:
    """A copy that later changes to the user's list or dict do not reach."""
    if hasattr(value, "__next__"):
        return list(value)
    return copy.copy(value) if isinstance(value, list | dict | set) else value


def _domain(name: str, ends: Any) -> Domain:
    def end(value: Any, infinite: float) -> fmpq | None:
        number = None if value is None or value == infinite else read_number(value, f"the domain of {name}")
        if not isinstance(number, fmpq | None):
            raise RSAError(f"the domain of {name} must have rational ends")
        return number

    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise RSAError(f"the domain of {name} is {shorten(repr(ends))}", "give its two ends, as in (0, 1)")
    lower, upper = end(ends[0], -math.inf), end(ends[1], math.inf)
    if lower is not None and upper is not None and lower >= upper:
        raise RSAError(f"the domain of {name} is empty", "give the lower end first")
    return Domain(lower, upper)
