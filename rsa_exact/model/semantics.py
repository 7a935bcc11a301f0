"""The literal listener: L0(w | u, l) is proportional to P0(w) * meaning(u, w, l)."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any

from rsa_exact.algebra.arithmetic import mul
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.functions import Function
from rsa_exact.labels import quoted
from rsa_exact.model.levels import ListenerLevel
from rsa_exact.model.memory import remembered
from rsa_exact.model.posterior import Posterior, Truths
from rsa_exact.model.priors import Setting, pick, setting_of, weigh
from rsa_exact.space import Positions


class Semantics:
    def __init__(self, level: ListenerLevel, meaning: Function) -> None:
        self.level, self.priors, self.meaning = level, level.priors, meaning
        self.space = self.priors.space(level.inferred)
        # A latent that he is told is no evidence about the world, so its own prior plays no part.
        self._priors = [prior for prior in level.all_priors if not set(prior.names) <= set(level.given)]
        mentioned = {name for prior in self._priors for name in (*prior.names, *prior.parents)}
        self.prior_latents = tuple(name for name in level.given if name in mentioned)
        mentioned.update(self.meaning.names, self.priors.utterances.parents if level.channel.is_noisy else ())
        self.relevant = tuple(name for name in level.given if name in mentioned)
        self._fits: dict[Hashable, Iterable, Sequence[Number]] = {}
        self._posteriors: dict[int, Posterior] = {}

    def posterior(self, heard: int, given: Positions) -> Posterior:
        if self.relevant != self.level.given:
            given = pick(dict(zip(self.level.given, given)), self.relevant)
        return self._posterior(heard, given)

    @remembered
    def _posterior(self, heard: int, relevant: Positions) -> Posterior:
        setting = dict(zip(self.relevant, relevant))
        prior = self._prior(pick(setting, self.prior_latents))[0]
        fit = self._fit_and_prior if self.level.channel.is_noisy else self._fit
        likelihood = self.level.channel.likelihood(heard, lambda said: fit(said, setting))
        if id(likelihood) not in self._posteriors:  # a stored posterior keeps its likelihood, and so its id
            posterior = Posterior(self.space, prior, likelihood)
            self._posteriors[id(likelihood)] = posterior.named(self.level, heard, setting)
        return self._posteriors[id(likelihood)]

    @remembered
    def _prior(self, given: Positions) -> tuple[Sequence[Number], Sequence[int], dict[str, list[Any]]]:
        """P0(w), with any latent that he sums out; the cells where it is positive; and their labels."""
        prior = weigh(self._priors, self.space, dict(zip(self.prior_latents, given)))
        possible = list(compress(range(self.space.size), prior))
        names = [name for name in self.meaning.names if name in self.space.variables]
        return prior, possible, {name: list(compress(self.space.labels(name), prior)) for name in names}

    def _fit(self, said: int, setting: Setting) -> Sequence[Number]:
        """The meaning of the utterance in each possible cell. Many latent values share one such list."""
        prior, possible, columns = self._prior(pick(setting, self.prior_latents))
        fixed = self.priors.labels({"utterance": said, **setting})

        def what(index: int) -> str:
            place = filter(None, [self.space.describe(possible[index]), self.priors.describe(setting)])
            return f"the meaning of {quoted(fixed['utterance'])} for {', '.join(place)}"

        values = self.meaning.column(columns, len(possible), fixed)
        is_crisp = set(map(type, values)) == {bool}
        if is_crisp:
            key: Hashable = id(prior), bytes(values)
            fit: Iterable[Number] = (ONE if true else ZERO for true in values)
        else:
            fit = self.priors.reader.weights(values, what)
            key = id(prior), "graded", array("Q", map(id, fit)).tobytes()  # the reader keeps each weight
        if key not in self._fits:
            if len(possible) < len(prior):
                remaining = iter(fit)
                fit = [next(remaining) if weight else ZERO for weight in prior]
            self._fits[key] = Truths(fit) if is_crisp else list(fit)
        return self._fits[key]

    def _fit_and_prior(self, said: int, setting: Setting) -> Sequence[Number]:
        """Over a noisy channel, he also weighs what may have been said by its prior."""
        chance = self.priors.utterances.weight
        return [
            mul(fit, chance({**setting_of(self.space, cell), **setting, "utterance": said})) if fit else ZERO
            for cell, fit in enumerate(self._fit(said, setting))
        ]
