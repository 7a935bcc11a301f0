"""A speaker's score for one choice: P(u) * weight * exp(alpha * U), where

U = informativity * log(understood) + utility - cost.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from rsa_exact.algebra.arithmetic import div, exp, mul, power, product, sub
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameters_of
from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import SpeakerLevel, SpeakerPart
from rsa_exact.model.memory import remembered
from rsa_exact.model.priors import Setting, normalised, pick
from rsa_exact.model.understanding import Understanding, geometric_mean
from rsa_exact.support.errors import RSAError

Read = Callable[[object, str], Any]


class ScoreTerms(NamedTuple):
    """What speaks for a choice that she may make."""

    prior: Number
    weight: Number
    understood: Number  # L(qud | u), averaged geometrically over her belief and the channel
    informativity: Number
    utility: Number
    cost: Number

    def score(self, alpha: Number) -> Number:
        return product([self.prior, self.weight, self.value(alpha)])

    def value(self, alpha: Number) -> Number:
        """exp(alpha * U)."""
        informing = power(self.understood, mul(alpha, self.informativity))
        if not self.utility and not self.cost:
            return informing
        return mul(informing, exp(mul(alpha, sub(self.utility, self.cost))))


class Situation(NamedTuple):
    """Where a speaker stands."""

    world: int
    place: Setting  # the world's variables, and the latents that she knows
    understandings: Sequence[Understanding]  # of each choice


class Scores:
    def __init__(self, level: SpeakerLevel) -> None:
        self.level, self.priors, self.reader = level, level.priors, level.priors.reader

    def of(self, situation: Situation) -> Mapping[int, Number]:
        """The score of each choice that she may make."""
        alpha, options = self.level.alpha, self.terms_by_choice(situation)
        if alpha is None:  # the limit of a large alpha: the best share in proportion to prior and weight
            return {choice: options[choice].score(ZERO) for choice in self._best(options, situation.place)}
        return {choice: terms.score(alpha) for choice, terms in options.items()}

    def terms_by_choice(self, situation: Situation) -> dict[int, ScoreTerms]:
        may_be_false = self.level.belief or not self.level.informs
        return {
            choice: terms
            for choice, understanding in enumerate(situation.understandings)
            if (may_be_false or understanding.fit[situation.world])
            and (terms := self.terms(situation, choice))
        }

    def terms(self, situation: Situation, choice: int) -> ScoreTerms | None:
        """None if she never makes this choice, at any alpha. No part is read once that is clear."""
        level, reader, world = self.level, self.reader, situation.world
        understanding, place = situation.understandings[choice], {**situation.place, **level.choices[choice]}

        def value(part: SpeakerPart | None, read: Read, default: Any) -> Any:
            if part is None:
                return default
            heard = (understanding, world if "understood" in part.names else 0) if part.hears else None
            return self._value(part, read, pick(place, part.variables), heard)

        prior = product(prior.weight(place) for prior in level.choice_priors)
        if not prior or (level.hears and not understanding.posterior.total):
            return None
        understood: Number = ONE
        if level.informs:
            belief = value(level.belief, self._read_belief, {world: ONE})
            if not (fit := geometric_mean([understanding.fit[w] for w in belief], list(belief.values()))):
                return None
            understood = div(fit, understanding.total)
        if not (weight := value(level.weight, self._read_weight, ONE)):
            return None
        if (utility := value(level.utility, reader.utility, ZERO)) is None:
            return None
        informativity = value(level.informativity, reader.number, ONE)
        cost = value(level.cost, reader.number, ZERO)
        return ScoreTerms(prior, weight, understood, informativity, utility, cost)

    @remembered
    def _value(
        self, part: SpeakerPart, read: Read, named: Positions, heard: tuple[Understanding, int] | None
    ) -> Any:
        """A part's value, at the variables that it names and at what it asks of the listener."""
        level, setting = self.level, dict(zip(part.variables, named))
        variables = {"model": level.model, "depth": level.depth, **self.priors.labels(setting)}
        if heard:
            understanding, world = heard
            context = self.reader.context
            variables["listener"] = understanding.posterior.distribution(context, level.listener.name)
            variables["understood"] = Exact(understanding.understood(world))
        result = part.function(variables) if part.function else part.source
        return read(result, self.priors.located(part.role, setting))

    def _read_weight(self, value: object, what: str) -> Number:
        return self.reader.weight(value, lambda: what)

    def _read_belief(self, value: object, what: str) -> Mapping[int, Number]:
        return normalised(self.priors.read(value, self.priors.worlds, what), what)

    def _best(self, options: Mapping[int, ScoreTerms], place: Setting) -> list[int]:
        """The choices of the highest utility. Their lead over each other choice is guarded."""
        values = {choice: terms.value(ONE) for choice, terms in options.items()}
        best: list[int] = []
        for choice, value in values.items():
            order = self._order(value, values[best[0]], place) if best else 1
            if order > 0:
                best = [choice]
            elif order == 0:
                best.append(choice)
        for choice in sorted(values.keys() - best):
            if not is_constant(lead := sub(values[best[0]], values[choice])):
                what = f"the lead of {self.level.name}'s best choice for {self.priors.describe(place)}"
                self.reader.context.guard(lead, what)
        return best

    def _order(self, left: Number, right: Number, place: Setting) -> int:
        if (order := self.reader.context.sign(sub(left, right))) is None:
            names = " and ".join(parameters_of([left, right]))
            raise RSAError(
                f"{self.level.name} maximises, and her best choice for {self.priors.describe(place)} "
                f"may depend on {names}",
                f"set {names}",
            )
        return order
