"""The RSA recursion in exact numbers.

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
from rsa_exact.model.levels import ListenerLevel, SpeakerLevel
from rsa_exact.model.memory import remembered
from rsa_exact.model.posterior import Posterior
from rsa_exact.model.rows import Row
from rsa_exact.model.semantics import Semantics
from rsa_exact.model.speaking import Scorer
from rsa_exact.support import progress, quotas

_STRIDE = 10  # levels that are derived within one Python call


class Recursion:
    def __init__(self, model: Definition) -> None:
        self.model, self.priors = model, model.priors
        self._listeners = [ListenerLevel(model, 0, None)]
        self._speakers: dict[int, SpeakerLevel] = {}
        self.semantics = Semantics(self._listeners[0])

    def listener_level(self, depth: int) -> ListenerLevel:
        """Each level is set up when it is first asked for."""
        quotas.require(depth, quotas.DEPTH, "depth", "ask for a shallower agent")
        for n in range(len(self._listeners), depth + 1):
            self._speakers[n] = SpeakerLevel(self.model, n, self._listeners[-1])
            self._listeners.append(ListenerLevel(self.model, n, self._speakers[n]))
        return self._listeners[depth]

    def speaker_level(self, depth: int) -> SpeakerLevel:
        self.listener_level(depth)
        return self._speakers[depth]

    @remembered
    def listener(self, depth: int, heard: int, given: Positions) -> Posterior:
        """His beliefs on hearing this, when he is told these values of latents."""
        level = self.listener_level(depth)
        if level.custom:
            return custom.listener(level, level.custom, heard, given)
        if depth == 0:
            return self.semantics.posterior(heard, given)
        hypotheses = self.hypotheses(depth, given)
        likelihood = level.channel.likelihood(heard, hypotheses.chances_of)
        return Posterior(hypotheses.space, hypotheses.prior, likelihood).named(level, heard, hypotheses.given)

    @remembered
    def speaker(self, depth: int, given: Positions) -> Sequence[Row]:
        """Her choice in each world, when she knows these values of latents."""
        level = self.speaker_level(depth)
        return custom.speaker(level, level.custom, given) if level.custom else self.scorer(depth).rows(given)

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
