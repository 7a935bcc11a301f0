"""A speaker's choice in one situation, derived when first needed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from rsa_exact.algebra.arithmetic import add, mul, power
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.algebra.weights import relative
from rsa_exact.model.levels import SpeakerLevel
from rsa_exact.model.memory import remembered
from rsa_exact.model.priors import Setting


class Row:
    def __init__(
        self,
        score: Callable[[], Mapping[int, Number]],
        level: SpeakerLevel,
        place: Setting,
        options: Sequence[int] = (),
    ) -> None:
        """`place` is the first of the situations that share the row, which may be an impossible one."""
        self._score, self._level, self._place, self._options = score, level, place, options
        self._has_occurred = False

    def occurs_in(self, situation: Setting) -> None:
        """The first situation in which it is needed names its terms."""
        if not self._has_occurred:
            self._place = {name: situation.get(name, value) for name, value in self._place.items()}
            self._has_occurred = True

    def options(self) -> Sequence[int]:
        """For each choice, whether she may make it. That is often known without any score."""
        return self._options or list(map(self.scores().__contains__, range(len(self._level.choices))))

    @remembered
    def scores(self) -> Mapping[int, Number]:
        """For each choice that she may make, its weight, up to a common factor."""
        return self._score()

    def probability(self, choice: int) -> Number:
        if choice not in self.scores():
            return ZERO
        scores, total, inverse = self._reduced()
        chance = mul(scores[choice], inverse)
        level, context = self._level, self._level.model.context
        if context.lacks_name(chance):
            place = level.priors.describe(self._place)
            context.name(chance, "s", f"{level.name}({level.spelled(choice)} | {place})")
            context.name(total, "D", f"the normaliser of {level.name}( . | {place})")
        return chance

    @remembered
    def _reduced(self) -> tuple[Mapping[int, Number], Number, Number]:
        """The scores without the powers that they share, their sum, and its inverse."""
        scores = self.scores()
        reduced = relative(values := list(scores.values()))
        total = add(reduced)
        return scores if reduced is values else dict(zip(scores, reduced)), total, power(total, -1)
