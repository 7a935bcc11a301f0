"""Each level's parts, checked against what its agent knows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from rsa_exact.algebra.nodes import ZERO, Number, parameter
from rsa_exact.algebra.reading import is_infinite, is_truth, read_utility
from rsa_exact.distributions.containers import items_of
from rsa_exact.distributions.functions import Function
from rsa_exact.distributions.labels import label_key, quoted
from rsa_exact.distributions.space import Space
from rsa_exact.model.agents import AgentSpec, Listener, Speaker
from rsa_exact.model.channel import Channel
from rsa_exact.model.definition import Definition
from rsa_exact.model.memory import remembered
from rsa_exact.model.priors import RESERVED, Prior, Setting
from rsa_exact.support.errors import RSAError, shorten, unknown


class Level:
    given: tuple[str, ...]  # the latents that the agent is told

    def __init__(self, model: Definition, kind: str, depth: int) -> None:
        self.model, self.priors, self.depth, self.name = model, model.priors, depth, f"{kind}{depth}"
        self.agent: AgentSpec = model.agents_by_level.at(kind, depth)
        self.custom: Function | None = None
        if callable(self.agent):
            inputs = self.priors.variables if kind == "S" else ("utterance", *self.priors.latents)
            self.custom = self.priors.function(self.agent, f"agent {self.name}", (*inputs, "model", "depth"))
        self.channel = Channel(None if callable(self.agent) else self.agent.channel, self.name, self.priors)

    def call(self, function: Function, place: Setting, **others: object) -> Any:
        """One of the agent's functions, where the variables have these values."""
        return function({"model": self.model, "depth": self.depth, **self.priors.labels(place), **others})

    def _given(self, own: Collection[str] | None, default: Collection[str]) -> tuple[str, ...]:
        if self.custom:
            return tuple(name for name in self.priors.latents if name in self.custom.names)
        return self._latents(default if own is None else own, "is given")

    def _latents(self, names: Collection[str], verb: str) -> tuple[str, ...]:
        listed = names if isinstance(names, Collection) and not isinstance(names, str) else [names]
        for name in listed:
            if name not in self.priors.latents:
                raise unknown("latent", str(name), self.priors.latents, f" in what {self.name} {verb}")
        return tuple(name for name in self.priors.latents if name in listed)


class ListenerLevel(Level):
    def __init__(self, model: Definition, depth: int, speaker: SpeakerLevel | None) -> None:
        super().__init__(model, "L", depth)
        priors, spec = self.priors, self.agent if isinstance(self.agent, Listener) else Listener()
        own = {**(model.literal_prior if depth == 0 else {}), **(spec.prior or {})}
        self.all_priors = priors.replacing(own, f"{self.name} prior")
        self.given = self._given(spec.given, priors.latents if depth == 0 else ())
        self.chosen = speaker.chooses if speaker else ()
        at_stake = speaker.known if speaker else priors.latents
        self.inferred = tuple(name for name in priors.latents if name in at_stake and name not in self.given)

    @remembered
    def prior(self, latents: tuple[str, ...]) -> tuple[Space, Sequence[Number]]:
        """His prior over the world and these latents."""
        space = self.priors.space(latents)
        return space, self.priors.marginal(self.all_priors, space)


class SpeakerPart:
    """A part of a speaker's score: a number, or a function."""

    def __init__(self, name: str, source: Any, level: SpeakerLevel) -> None:
        self.name, self.role, self._source, self._level = name, f"the {name} of {level.name}", source, level
        priors, self.function = level.priors, None
        if callable(source) and not hasattr(source, "free_symbols"):  # a sympy symbol is callable
            self.function = priors.function(source, self.role, (*priors.variables, *RESERVED))
            if self.function.takes_all:
                self.function = priors.function(source, self.role, (*priors.world, *level.known, "utterance"))
            level.require_known(self.function.names, self.role)
        self.names = self.function.names if self.function else ()
        self.variables = [name for name in self.names if name in priors.values]
        self.hears = "listener" in self.names or "understood" in self.names

    def result(self, place: Setting, **heard: object) -> Any:
        """As the user gives it. If it `hears`, it needs a listener and what he has understood."""
        return self._level.call(self.function, place, **heard) if self.function else self._source

    def read(self, result: object, what: str) -> Any:
        """A number, which is None for a utility of minus infinity. A belief is the chance of each world."""
        priors = self._level.priors
        match self.name:
            case "belief":
                return priors.chances(result, priors.worlds, what)
            case "weight":
                return priors.reader.weight(result, lambda: what)
            case "utility" if read_utility(result, what) is None:
                return None
        return priors.reader.number(result, what)


class SpeakerLevel(Level):
    def __init__(self, model: Definition, depth: int, listener: ListenerLevel) -> None:
        super().__init__(model, "S", depth)
        priors, spec = self.priors, self.agent if isinstance(self.agent, Speaker) else Speaker()
        self.listener = listener
        self.chooses = self._latents(spec.chooses, "chooses")
        self.given = tuple(
            name for name in self._given(spec.given, listener.given) if name not in self.chooses
        )
        self.known = self.given + self.chooses
        self.choices = [
            {"utterance": utterance, **dict(zip(self.chooses, picked))}
            for picked in priors.settings(self.chooses)
            for utterance in range(len(priors.values["utterance"]))
        ]
        if self.custom:
            return
        self.require_known(listener.given, f"the listener {listener.name}")
        self.choice_priors = self._choice_priors(spec.utterances)
        self.alpha = self._alpha(model.alpha if spec.alpha is None else spec.alpha)
        self.qud = self._qud(spec.qud)
        self.informs = not is_truth(spec.informativity) or bool(spec.informativity)
        sources = {
            "informativity": spec.informativity if self.informs else None,
            "cost": self._cost(model.cost if spec.cost is None else spec.cost),
            "utility": spec.utility,
            "weight": spec.weight,
            "belief": spec.belief,
        }
        self.parts = {name: SpeakerPart(name, x, self) for name, x in sources.items() if x is not None}
        self.hears = any(part.hears for part in self.parts.values())  # whether a part consults the listener
        self.named = {name for part in self.parts.values() for name in part.names}
        self.named.update(name for prior in self.choice_priors for name in prior.parents)
        is_standard = self.informs and "belief" not in self.parts and self.alpha is not None
        # Whether the score of a choice depends on nothing but how well it is understood.
        self.is_plain = is_standard and not self.hears and self.named.isdisjoint(priors.variables)

    def require_known(self, used: Collection[str], what: str) -> None:
        for name in used:
            if name in self.priors.latents and name not in self.known:
                raise RSAError(
                    f"{what} uses the latent {name}, which {self.name} does not know",
                    f'do without it, or let her know it: agents={{"{self.name}": Speaker(given=["{name}"])}}',
                )

    def fall_silent(self, place: Setting) -> None:
        if not self.model.allow_silence:
            raise RSAError(
                f"{self.name} has nothing true to say when {self.priors.describe(place)}",
                "add an utterance that is true there (a null one, say), or pass allow_silence=True to Model",
            )

    @remembered
    def spelled(self, choice: int) -> str:
        return ", ".join(map(quoted, self.priors.labels(self.choices[choice]).values()))

    def _choice_priors(self, utterances: Any) -> list[Prior]:
        """P(u), and the prior of each latent that she chooses."""
        priors, chosen = self.priors, set(self.chooses)
        own = priors.utterances
        if utterances is not None:
            own = Prior("utterance", utterances, priors, f"{self.name} prior")
        found = [*(prior for prior in priors.priors if chosen & set(prior.names)), own]
        for prior in found:
            self.require_known((*prior.names, *prior.parents), prior.what)
        for prior in priors.priors:  # what she knows beforehand cannot hang on her choice
            linked = [name for name in (*prior.names, *prior.parents) if name in chosen]
            if linked and set(prior.names) & {*priors.world, *self.given}:
                raise RSAError(
                    f"{prior.what} involves {linked[0]}, which {self.name} chooses",
                    f"give {linked[0]} a prior of its own, on which nothing that she knows depends",
                )
        return found

    def _alpha(self, value: Any) -> Number | None:
        """None stands for infinity."""
        if is_infinite(value):
            return None
        what = f"the alpha of {self.name}"
        alpha = self.priors.reader.number(parameter("alpha") if value is None else value, what)
        self.priors.reader.require_alpha(alpha, what)
        return alpha

    def _qud(self, own: Any) -> Function | None:
        qud = self.model.qud if own is None else own
        if qud is None or qud is False:
            return None
        function = self.priors.function(qud, f"the qud of {self.name}", self.priors.variables)
        if own is None and self.depth > 1 and not set(function.names) <= {*self.priors.world, *self.known}:
            return None  # the latent that set the question has been summed out
        self.require_known(function.names, function.role)
        return function

    def _cost(self, cost: Any) -> Any:
        if isinstance(cost, list | tuple):
            raise RSAError(f"the cost of {self.name} is {shorten(repr(cost))}", "give a dict or a function")
        if not hasattr(cost, "items"):
            return cost
        utterances, reader = self.priors.values["utterance"], self.priors.reader
        if isinstance(cost, defaultdict):
            cost = {**{label: cost[label] for label in utterances}, **cost}
        pairs = items_of(cost, f"the cost of {self.name}")
        for label, _ in pairs:
            if label_key(label) not in utterances.positions:
                raise unknown(
                    "utterance", quoted(label), map(quoted, utterances), f" in the cost of {self.name}"
                )
        costs = {
            label_key(label): reader.number(value, f"the cost of {quoted(label)} for {self.name}")
            for label, value in pairs
        }
        return (lambda utterance: costs.get(label_key(utterance), ZERO)) if costs else None
