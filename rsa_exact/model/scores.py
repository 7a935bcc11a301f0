"""A speaker's score for one choice: P(u) * weight * exp(alpha * U), where

U = informativity * log(understood) + utility - cost.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import compress, count
from typing import Any, NamedTuple

from rsa_exact.algebra.arithmetic import div, exp, mul, power, product, sub
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameters_of
from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import SpeakerLevel, SpeakerPart
from rsa_exact.model.memory import remembered
from rsa_exact.model.priors import Setting, pick
from rsa_exact.model.understanding import Understanding, geometric_mean
from rsa_exact.support.errors import RSAError


class Situation(NamedTuple):
    """Where a speaker stands."""

    world: int
    place: Setting  # the world's variables, and the latents that she knows
    understandings: Sequence[Understanding]  # of each choice
    marks: Sequence[int]  # of each understanding in this world


class Scores:
    def __init__(self, level: SpeakerLevel) -> None:
        self.level, self.priors, self.context = level, level.priors, level.model.context
        self._of_plain: dict[tuple[int, int, int], Number] = {}

    def of(self, situation: Situation) -> Mapping[int, Number]:
        """The score of each choice that she may make."""
        level = self.level
        if level.is_plain:
            return self._looked_up(situation)
        may_be_false = "belief" in level.parts or not level.informs
        choices = range(len(level.choices)) if may_be_false else compress(count(), situation.marks)
        options = {choice: factors for choice in choices if (factors := self._factors(situation, choice))}
        if level.alpha is not None:
            return {choice: product(factors) for choice, factors in options.items()}
        # The limit of a large alpha: the best share in proportion to prior and weight.
        best = self._best({choice: value for choice, (_, value) in options.items()}, situation.place)
        return {choice: options[choice][0] for choice in best}

    def _looked_up(self, situation: Situation) -> Mapping[int, Number]:
        """A plain speaker's score for a choice is the same wherever it is understood alike."""
        scores, known, understandings = {}, self._of_plain, situation.understandings
        for choice, mark in compress(enumerate(situation.marks), situation.marks):
            if (score := known.get(alike := (choice, mark, id(understandings[choice].total)))) is None:
                score = known[alike] = product(self._factors(situation, choice) or [ZERO])
            if score:
                scores[choice] = score
        return scores

    def _factors(self, situation: Situation, choice: int) -> tuple[Number, Number] | None:
        """P(u) * weight and exp(alpha * U), with an alpha of 1 if she maximises.

        None if she never makes this choice, at any alpha. No part is read once that is clear.
        """
        level, world = self.level, situation.world
        understanding, place = situation.understandings[choice], {**situation.place, **level.choices[choice]}

        def value(name: str, default: Any) -> Any:
            if not (part := level.parts.get(name)):
                return default
            heard = (understanding, world if "understood" in part.names else 0) if part.hears else None
            return self._value(part, pick(place, part.variables), heard)

        prior = product(prior.weight(place) for prior in level.choice_priors)
        if not prior or (level.hears and not understanding.posterior.total):
            return None
        understood: Number = ONE
        if level.informs:
            belief = value("belief", {world: ONE})
            if not (fit := geometric_mean([understanding.fit[w] for w in belief], list(belief.values()))):
                return None
            understood = div(fit, understanding.total)
        if not (weight := value("weight", ONE)) or (utility := value("utility", ZERO)) is None:
            return None
        alpha = ONE if level.alpha is None else level.alpha
        informing, cost = power(understood, mul(alpha, value("informativity", ONE))), value("cost", ZERO)
        gain = exp(mul(alpha, sub(utility, cost))) if utility or cost else ONE
        return mul(prior, weight), mul(informing, gain)

    @remembered
    def _value(self, part: SpeakerPart, named: Positions, heard: tuple[Understanding, int] | None) -> Any:
        """A part's value, at the variables that it names and at what it asks of the listener."""
        setting, asked = dict(zip(part.variables, named)), dict[str, object]()
        if heard:
            understanding, world = heard
            asked["listener"] = understanding.posterior.distribution(self.context, self.level.listener.name)
            asked["understood"] = Exact(understanding.understood(world))
        return part.read(part.result(setting, **asked), self.priors.located(part.role, setting))

    def _best(self, values: Mapping[int, Number], place: Setting) -> list[int]:
        """The choices of the highest value. Their lead over each other choice is guarded."""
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
                self.context.guard(lead, what)
        return best

    def _order(self, left: Number, right: Number, place: Setting) -> int:
        if (order := self.context.sign(sub(left, right))) is None:
            names = " and ".join(parameters_of([left, right]))
            raise RSAError(
                f"{self.level.name} maximises, and her best choice for {self.priors.describe(place)} "
                f"may depend on {names}",
                f"set {names}",
            )
        return order
