"""The literal listener: L0(w | u, l) is proportional to P0(w) * meaning(u, w, l)."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Sequence
from itertools import compress
from typing import Any

from rsa_exact.algebra.arithmetic import mul
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.distributions.labels import quoted
from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import ListenerLevel
from rsa_exact.model.memory import remembered
from rsa_exact.model.posterior import Posterior, Truths
from rsa_exact.model.priors import Setting, pick, setting_of, weigh


class Semantics:
    def __init__(self, level: ListenerLevel) -> None:
        self.level, self.priors = level, level.priors
        self.meaning = self.priors.function(
            level.model.meaning, "the meaning", ("utterance", *self.priors.variables)
        )
        self.space = self.priors.space(level.inferred)
        # A latent that he is told is no evidence about the world, so its own prior plays no part.
        self.own_priors = [prior for prior in level.all_priors if not set(prior.names) <= set(level.given)]
        mentioned = {name for prior in self.own_priors for name in (*prior.names, *prior.parents)}
        self.prior_latents = tuple(name for name in level.given if name in mentioned)
        mentioned.update(self.meaning.names, self.priors.utterances.parents if level.channel.is_noisy else ())
        self.relevant = tuple(name for name in level.given if name in mentioned)
        self._fits: dict[Hashable, Sequence[Number]] = {}
        self._posteriors: dict[tuple[int, int], Posterior] = {}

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
        key = id(prior), id(likelihood)  # a stored posterior keeps both alive
        if key not in self._posteriors:
            self._posteriors[key] = Posterior(self.space, prior, likelihood).named(self.level, heard, setting)
        return self._posteriors[key]

    @remembered
    def _prior(self, given: Positions) -> tuple[Sequence[Number], int, dict[str, list[Any]]]:
        """P0(w), with any latent that he sums out; how many cells are possible; and their labels."""
        prior = weigh(self.own_priors, self.space, dict(zip(self.prior_latents, given)))
        names = [name for name in self.meaning.names if name in self.space.variables]
        columns = {name: list(compress(self.space.labels(name), prior)) for name in names}
        return prior, sum(map(bool, prior)), columns

    def _fit(self, said: int, setting: Setting) -> Sequence[Number]:
        """The meaning of the utterance in each possible cell. Many latent values share one such list."""
        prior, possible, columns = self._prior(pick(setting, self.prior_latents))
        fixed = self.priors.labels({"utterance": said, **setting})

        def what(cell: int) -> str:
            place = filter(None, [self.space.describe(cell), self.priors.describe(setting)])
            return f"the meaning of {quoted(fixed['utterance'])} for {', '.join(place)}"

        values = self.meaning.column(columns, possible, fixed)
        if possible < len(prior):
            remaining = iter(values)
            values = [next(remaining) if weight else False for weight in prior]
        if set(map(type, values)) == {bool}:
            mask = bytes(values)
            return self._fits.get(mask) or self._fits.setdefault(mask, Truths(mask))
        fit = self.priors.reader.weights(values, what)  # the reader keeps each weight, and so its id
        return self._fits.setdefault(("graded", array("Q", map(id, fit)).tobytes()), fit)

    def _fit_and_prior(self, said: int, setting: Setting) -> Sequence[Number]:
        """Over a noisy channel, he also weighs what may have been said by its prior."""
        chance = self.priors.utterances.weight
        return [
            mul(fit, chance({**setting_of(self.space, cell), **setting, "utterance": said})) if fit else ZERO
            for cell, fit in enumerate(self._fit(said, setting))
        ]
