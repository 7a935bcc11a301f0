"""Each level's parts, checked against what its agent knows."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rsa_exact.algebra.arithmetic import add, div
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameter
from rsa_exact.algebra.signs import sign
from rsa_exact.distribution import weighted_outcomes
from rsa_exact.errors import RSAError, unknown
from rsa_exact.functions import Function
from rsa_exact.labels import quoted
from rsa_exact.model.agents import AgentSpec, Listener, Speaker
from rsa_exact.model.priors import Prior, Priors

if TYPE_CHECKING:
    from rsa_exact.model.model import Model


class Level:
    given: tuple[str, ...]  # latents

    def __init__(self, name: str, agent: AgentSpec, priors: Priors) -> None:
        self.name, self.priors = name, priors
        self.custom: Function | None = None
        self._channel: dict[int, dict[int, Number]] = {}
        if callable(agent):
            inputs = priors.variables if name[0] == "S" else ("utterance", *priors.latents)
            self.custom = Function(agent, f"agent {name}", (*inputs, "model", "depth"))
        elif agent.channel is not None:
            self._channel = self._read_channel(
                Function(agent.channel, f"the channel of {name}", ["utterance"])
            )

    @property
    def is_noisy(self) -> bool:
        return bool(self._channel)

    def heard(self, said: int) -> Mapping[int, Number]:
        """The chance of each utterance being heard when this one is said."""
        return self._channel.get(said) or {said: ONE}

    def latents(self, names: Collection[str], role: str) -> tuple[str, ...]:
        names = [names] if isinstance(names, str) else names
        for name in names:
            if name not in self.priors.latents:
                raise unknown("latent", str(name), self.priors.latents, f" in what {self.name} {role}")
        return tuple(name for name in self.priors.latents if name in names)

    def require_known(self, used: Collection[str], known: Collection[str], what: str) -> None:
        for name in used:
            if name in self.priors.latents and name not in known:
                kind = "Speaker" if self.name[0] == "S" else "Listener"
                raise RSAError(
                    f"{what} uses the latent {name}, which {self.name} does not know",
                    f'give {self.name} its own, or carry the latent: agents={{"{self.name}": {kind}(given=["{name}"])}}',
                )

    def _read_channel(self, function: Function) -> dict[int, dict[int, Number]]:
        utterances, reader = self.priors.values["utterance"], self.priors.reader
        channel = {}
        for said, label in enumerate(utterances):
            what = f"{function.role} for {quoted(label)}"
            pairs = weighted_outcomes(
                ["utterance"], reader.adopt(function({"utterance": label})), what, False
            )
            weights = {utterances.position(u): reader.weight(w, what.__str__) for (u,), w in pairs}
            if not (total := add(weights.values())):
                raise RSAError(f"{what} is 0 everywhere", "give what may be heard a positive weight")
            channel[said] = {heard: div(weight, total) for heard, weight in weights.items() if weight}
        return channel


class ListenerLevel(Level):
    def __init__(self, model: Model, depth: int, agent: AgentSpec, speaker: SpeakerLevel | None) -> None:
        super().__init__(f"L{depth}", agent, model.priors)
        priors = model.priors
        spec = agent if isinstance(agent, Listener) else Listener()
        own = {**(model.literal_prior if depth == 0 else {}), **(spec.prior or {})}
        self.all_priors = priors.replacing(own, f"{self.name} prior") if own else priors.priors
        if self.custom:
            self.given = tuple(name for name in priors.latents if name in self.custom.names)
        else:
            default = priors.latents if depth == 0 else ()
            self.given = self.latents(default if spec.given is None else spec.given, "is given")
        self.chosen = speaker.chooses if speaker else ()
        at_stake = (*speaker.given, *speaker.chooses) if speaker else priors.latents
        self.inferred = tuple(name for name in priors.latents if name in at_stake and name not in self.given)


class Part:
    """A part of a speaker's score: a number, or a function whose results are remembered."""

    def __init__(self, source: Any, role: str, level: SpeakerLevel) -> None:
        self.role, self.source = f"the {role} of {level.name}", source
        extras = ("utterance", "listener", "understood", "model", "depth")
        self.function = None
        if callable(source) and not hasattr(source, "free_symbols"):
            self.function = Function(source, self.role, (*level.priors.variables, *extras))
            if self.function.takes_all:
                self.function = Function(source, self.role, (*level.priors.world, *level.known, "utterance"))
            level.require_known(self.function.names, level.known, self.role)
        self.names = self.function.names if self.function else ()
        self.results: dict[Hashable, Any] = {}


class SpeakerLevel(Level):
    def __init__(self, model: Model, depth: int, agent: AgentSpec, listener: ListenerLevel) -> None:
        super().__init__(f"S{depth}", agent, model.priors)
        priors = model.priors
        spec = agent if isinstance(agent, Speaker) else Speaker()
        self.listener = listener
        self.chooses = self.latents(spec.chooses, "chooses")
        if self.custom:
            self.given = tuple(name for name in priors.latents if name in self.custom.names)
            self.choices = [{"utterance": u} for u in range(len(priors.values["utterance"]))]
            return
        given = self.latents(listener.given if spec.given is None else spec.given, "is given")
        self.given = tuple(name for name in given if name not in self.chooses)
        self.known = self.given + self.chooses
        self.require_known(listener.given, self.known, f"the listener {listener.name}")
        picks = priors.joint.project(self.chooses)[0].rows() if self.chooses else [()]
        self.choices = [
            {"utterance": u, **dict(zip(self.chooses, pick))}
            for pick in picks
            for u in range(len(priors.values["utterance"]))
        ]
        self.alpha = self._read_alpha(model.alpha if spec.alpha is None else spec.alpha)
        self.qud = self._read_qud(model.qud if spec.qud is None else spec.qud, depth > 1 and spec.qud is None)
        self.choice_priors = [
            prior for prior in priors.priors if not set(prior.names).isdisjoint(self.chooses)
        ]
        own = spec.utterances is not None
        self.choice_priors.append(
            Prior("utterance", spec.utterances, priors, f"{self.name} prior") if own else priors.utterances
        )
        for prior in self.choice_priors:
            self.require_known((*prior.names, *prior.parents), self.known, prior.what)
        self.cost = self._part(self._cost(model.cost if spec.cost is None else spec.cost), "cost")
        self.informs = spec.informativity is not False
        self.informativity = self._part(spec.informativity if self.informs else None, "informativity")
        self.utility = self._part(spec.utility, "utility")
        self.weight = self._part(spec.weight, "weight")
        self.belief = self._part(spec.belief, "belief")
        parts = [self.cost, self.informativity, self.utility, self.weight, self.belief]
        self.named = {name for part in parts if part for name in part.names}
        self.named.update(name for prior in self.choice_priors for name in prior.parents)

    def _part(self, source: Any, role: str) -> Part | None:
        return None if source is None else Part(source, role, self)

    def _cost(self, cost: Any) -> Any:
        if not hasattr(cost, "items"):
            return cost
        utterances = self.priors.values["utterance"]
        costs = {utterances.position(label): value for label, value in cost.items()}
        return lambda utterance: costs.get(utterances.position(utterance), ZERO)

    def _read_alpha(self, value: Any) -> Number | None:
        """None stands for infinity."""
        if value is not None and not isinstance(value, str) and value == math.inf:
            return None
        alpha = self.priors.reader.number(
            parameter("alpha") if value is None else value, f"the alpha of {self.name}"
        )
        if is_constant(alpha) and sign(alpha) == -1:
            raise RSAError(f"the alpha of {self.name} is negative", "alpha is 0 or more")
        return alpha

    def _read_qud(self, qud: Any, only_if_known: bool) -> Function | None:
        if qud is None:
            return None
        function = Function(qud, "the qud", self.priors.variables)
        if only_if_known and not set(function.names) <= {*self.priors.world, *self.known}:
            return None
        self.require_known(function.names, self.known, "the qud")
        return function


def pick(setting: Mapping[str, int], names: Sequence[str]) -> tuple[int, ...]:
    return tuple([setting[name] for name in names])
