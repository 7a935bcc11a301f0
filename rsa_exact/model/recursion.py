"""The RSA recursion, written once.

    L0(w | u, l)  ~  P0(w) * meaning(u, w, l)
    Sn(u | w, l)  ~  P(u) * Ln-1(qud(w, l) | u, l)**alpha * exp(-alpha * cost(u))
    Ln(w, l | u)  ~  P(w, l) * Sn(u | w, l)

Utterances and values are positions here, and each agent works on all worlds at once.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rsa_exact.distributions.space import Positions
from rsa_exact.model import custom
from rsa_exact.model.definition import Definition
from rsa_exact.model.hypotheses import Hypotheses
from rsa_exact.model.levels import Levels
from rsa_exact.model.memory import remembered
from rsa_exact.model.posterior import Posterior
from rsa_exact.model.rows import Row
from rsa_exact.model.semantics import Semantics
from rsa_exact.model.speaking import Scorer
from rsa_exact.support import progress

_STRIDE = 10  # levels that are derived within one Python call


class Recursion:
    def __init__(self, model: Definition) -> None:
        self.model, self.priors, levels = model, model.priors, Levels(model)
        self.listener_level, self.speaker_level = levels.listener, levels.speaker
        self.meaning = self.priors.function(
            model.meaning, "the meaning", ("utterance", *model.priors.variables)
        )
        self.semantics = Semantics(levels.listener(0), self.meaning)

    @remembered
    def listener(self, depth: int, heard: int, given: Positions) -> Posterior:
        """His beliefs on hearing this, when he is told these values of latents."""
        level = self.listener_level(depth)
        if level.custom:
            return custom.listener(level, heard, given)
        if depth == 0:
            return self.semantics.posterior(heard, given)
        hypotheses = self.hypotheses(depth, given)
        likelihood = level.channel.likelihood(heard, hypotheses.chances_of)
        return Posterior(hypotheses.space, hypotheses.prior, likelihood).named(level, heard, hypotheses.given)

    @remembered
    def speaker(self, depth: int, given: Positions) -> Sequence[Row]:
        """Her choice in each world, when she knows these values of latents."""
        level = self.speaker_level(depth)
        return custom.speaker(level, given) if level.custom else self.scorer(depth).rows(given)

    @remembered
    def hypotheses(self, depth: int, given: Positions) -> Hypotheses:
        progress.report(f"deriving L{depth}")
        listener, speaker = self.listener_level(depth), self.speaker_level(depth)
        return Hypotheses(listener, given, speaker, lambda known: self.speaker(depth, known))

    @remembered
    def scorer(self, depth: int) -> Scorer:
        return Scorer(self.speaker_level(depth), lambda heard, given: self.listener(depth - 1, heard, given))

    def hearings(self, depth: int) -> Iterator[tuple[int, Positions]]:
        """All that the listener at this depth may hear and be told."""
        level = self.listener_level(depth)
        utterances = range(len(level.priors.values["utterance"]))
        return ((heard, given) for given in level.priors.settings(level.given) for heard in utterances)

    def climb(self, depth: int) -> None:
        """Derive the levels below this one in turn, so that Python's own recursion stays shallow."""
        self.listener_level(depth)
        for lower in range(_STRIDE, depth, _STRIDE):
            for heard, given in self.hearings(lower):
                self.listener(lower, heard, given)
