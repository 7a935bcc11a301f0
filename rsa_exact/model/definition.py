"""What a user writes down about a model, checked and copied. Nothing is derived here."""

from __future__ import annotations

import dataclasses
import math
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

from flint import fmpq

from rsa_exact.algebra.literals import NotANumberError
from rsa_exact.algebra.nodes import Number, parameter, parameters_of
from rsa_exact.algebra.nudges import Nudge
from rsa_exact.algebra.reading import computed_in, is_infinite, read, read_number
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.distributions.containers import snapshot
from rsa_exact.distributions.context import Context, Domain
from rsa_exact.distributions.functions import Function
from rsa_exact.model.agents import AgentsByLevel, AgentSpec
from rsa_exact.model.priors import Priors, names_of
from rsa_exact.model.reader import Reader
from rsa_exact.support.errors import RSAError, shorten


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Definition:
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
    computed: Mapping[str, str] = dataclasses.field(default_factory=dict)  # settings that are computed floats
    nudge: Nudge = dataclasses.field(default_factory=Nudge)  # filled by nudged
    _lock: ClassVar[threading.RLock]

    def __post_init__(self) -> None:
        for name in ("world", "latents", "literal_prior", "domains", "agents"):
            value = getattr(self, name)
            if not isinstance(value, Mapping | None) or (name == "world" and not value):
                raise RSAError(
                    f"{name} must be a dict, not {shorten(repr(value))}", 'as in world={"state": [0, 1]}'
                )
            object.__setattr__(self, name, snapshot(dict(value or {})))
        for name in ("utterances", "cost", "alpha"):
            object.__setattr__(self, name, snapshot(getattr(self, name)))
        object.__setattr__(self, "_lock", threading.RLock())  # held while anything is derived
        Function(self.meaning, "the meaning", ("utterance", *self.priors.variables))

    @cached_property
    def context(self) -> Context:
        context = Context({str(name): _domain(str(name), ends) for name, ends in self.domains.items()})
        numbers = [*self.all_settings.values(), *filter(None, [self._alpha])]
        context.parameters.update(parameters_of(numbers))
        context.fixed.update(self.all_settings)
        context.nudge = self.nudge
        if not self.nudge.direction:
            context.computed.update(
                {value: f"the setting of {name}" for name, value in self.computed.items()}
            )
            context.absorb(self.alpha, "alpha")
        return context

    @cached_property
    def all_settings(self) -> dict[str, Number]:
        """There is one alpha: a value that a keyword or the model's argument gives it is the symbol's too."""
        nudge = self.nudge
        settings = {
            name: nudge.moved(number, self.computed.get(name)) for name, number in self.settings.items()
        }
        for given in (self.keywords.get("alpha"), self.alpha):
            with suppress(NotANumberError):  # None, or infinite
                number = nudge.moved(read(given), computed_in(given))
                if "alpha" not in parameters_of([number]):
                    settings["alpha"] = substitute([number], settings)[0]
                break
        return settings

    @cached_property
    def _alpha(self) -> Number | None:
        """That of a speaker who has none of her own. None stands for infinity."""
        if is_infinite(self.alpha):
            return None
        alpha = parameter("alpha") if self.alpha is None else read_number(self.alpha, "alpha")
        return self.nudge.moved(alpha, computed_in(self.alpha))

    @cached_property
    def agents_by_level(self) -> AgentsByLevel:
        return AgentsByLevel(self.agents)

    @cached_property
    def priors(self) -> Priors:
        own = [self.literal_prior, *self.agents_by_level.priors]
        replaced = {name for priors in own for names in priors for name in names_of(names)}
        reader = Reader(self.context, self.all_settings, self._alpha)
        return Priors(self.world, self.latents, self.utterances, reader, replaced)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()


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
