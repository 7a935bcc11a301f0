"""What each utterance does to a speaker's listener, as far as she cares."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

from rsa_exact.algebra.arithmetic import div, mul, power, product
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.algebra.reading import is_truth
from rsa_exact.algebra.weights import add_groups, multiply
from rsa_exact.distributions.labels import label_key
from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import SpeakerLevel
from rsa_exact.model.memory import remembered
from rsa_exact.model.posterior import Posterior, Truths
from rsa_exact.model.priors import Setting, pick
from rsa_exact.support.errors import RSAError

Listen = Callable[[int, Positions], Posterior]


class Understanding:
    """L(qud(w) | u) is shared[w] * fit[w] / total. `shared` is the listener's prior, or ones."""

    def __init__(
        self, posterior: Posterior, shared: Sequence[Number], fit: Sequence[Number], total: Number
    ) -> None:
        self.posterior, self.shared, self.fit, self.total = posterior, shared, fit, total

    def understood(self, world: int) -> Number:
        return div(mul(self.shared[world], self.fit[world]), self.total) if self.fit[world] else ZERO

    def marks(self) -> Iterable[int]:
        """For each world, an int that is quick to hash and stands for its fit. 0 stands for 0."""
        if isinstance(self.fit, Truths):
            return self.fit.mask
        return [id(fit) if fit else 0 for fit in self.fit]

    @cached_property
    def whole(self) -> Understanding:
        """The same, with nothing set aside to cancel."""
        return Understanding(
            self.posterior, [ONE] * len(self.fit), multiply(self.shared, self.fit), self.total
        )


class Understandings:
    """Each understanding is made once and kept, so the ids of its numbers can serve as keys."""

    def __init__(self, level: SpeakerLevel, listen: Listen) -> None:
        self.level, self.listen, self.worlds = level, listen, level.priors.worlds
        self._qud_latents = [name for name in level.known if level.qud and name in level.qud.names]

    def of(self, choice: Setting) -> Understanding:
        """The understanding of the utterance, under the latents that she knows and chooses."""
        said, given = choice["utterance"], pick(choice, self.level.listener.given)
        asked = pick(choice, self._qud_latents)
        if not self.level.channel.is_noisy:
            return self._exact(self.listen(said, given), asked)
        heard = self.level.channel.heard[said]
        return self._noisy(said, asked, self.listen(said, given), *[self.listen(u, given) for u in heard])

    def answers(self, setting: Setting) -> list[int]:
        """Which answer to the question each world has, under these latents."""
        return self._partition(pick(setting, self._qud_latents))[0]

    @remembered
    def _exact(self, posterior: Posterior, asked: Positions) -> Understanding:
        if not self.level.qud:
            return Understanding(posterior, *posterior.by_world(self.worlds), posterior.total)
        answers, count = self._partition(asked)
        masses = add_groups(multiply(*posterior.by_world(self.worlds)), answers, count)
        return Understanding(
            posterior, [ONE] * self.worlds.size, [masses[a] for a in answers], posterior.total
        )

    @remembered
    def _noisy(self, said: int, asked: Positions, intended: Posterior, *heard: Posterior) -> Understanding:
        """The logarithm is averaged over what may be heard, so the probability is a geometric mean."""
        understandings = [self._exact(posterior, asked) for posterior in heard]
        chances = list(self.level.channel.heard[said].values())
        fit = [
            geometric_mean([div(e.fit[w], e.total) if e.fit[w] else ZERO for e in understandings], chances)
            for w in range(self.worlds.size)
        ]
        return Understanding(intended, understandings[0].shared, fit, ONE)

    @remembered
    def _partition(self, asked: Positions) -> tuple[list[int], int]:
        """Which answer to the question each world has, and how many answers there are."""
        qud, priors = self.level.qud, self.level.priors
        assert qud
        columns = {name: self.worlds.labels(name) for name in priors.world if name in qud.names}
        found = qud.column(columns, self.worlds.size, priors.labels(dict(zip(self._qud_latents, asked))))
        for world, answer in enumerate(found):
            if answer is None and all(label is not None for label in self.worlds.outcome(world).values()):
                raise RSAError(
                    f"{qud.role} gave None for {self.worlds.describe(world)}",
                    "does the function return on every path?",
                )
        answers: dict[Hashable, int] = {}
        return [answers.setdefault(_hashable(a, qud.role), len(answers)) for a in found], len(answers)


def geometric_mean(numbers: Sequence[Number], chances: Sequence[Number]) -> Number:
    """exp(E[log number]), which is 0 if any of the numbers is."""
    return product(map(power, numbers, chances)) if all(numbers) else ZERO


def _hashable(answer: Any, role: str) -> Hashable:
    if isinstance(answer, dict):
        return frozenset((name, _hashable(value, role)) for name, value in answer.items())
    if isinstance(answer, set | frozenset):
        return frozenset(_hashable(part, role) for part in answer)
    if isinstance(answer, list | tuple) or getattr(answer, "shape", None):
        return tuple(_hashable(part, role) for part in answer)
    if not isinstance(answer, Hashable):
        raise RSAError(f"{role} gave a {type(answer).__name__}", "return a value, or a tuple of values")
    return answer if isinstance(answer, int) or is_truth(answer) else label_key(answer)  # 0.1 + 0.2 is 0.3
