"""A listener's posterior, kept as prior * likelihood / total so that a speaker can cancel the prior."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import Self

from rsa_exact.algebra.arithmetic import add
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.algebra.weights import Products, add_groups
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import quoted
from rsa_exact.distributions.space import Space
from rsa_exact.model.levels import ListenerLevel
from rsa_exact.model.priors import Setting


class Truths(list[Number]):
    """A likelihood of ones and zeros, which picks out cells and need not be multiplied."""

    def __init__(self, mask: bytes) -> None:
        super().__init__([ONE if true else ZERO for true in mask])
        self.mask = mask


class Posterior:
    def __init__(self, space: Space, prior: Sequence[Number], likelihood: Sequence[Number]) -> None:
        self.space, self.prior, self.likelihood = space, prior, likelihood
        self.weights = Products(prior, likelihood)
        self.total = (
            add(compress(prior, likelihood.mask)) if isinstance(likelihood, Truths) else self.weights.total()
        )

    def named(self, level: ListenerLevel, heard: int, given: Setting) -> Self:
        """Say what its normaliser is, for the formulas that will contain it."""
        priors = level.priors
        if priors.reader.context.lacks_name(self.total):
            place = ", ".join(
                filter(None, [quoted(priors.values["utterance"][heard]), priors.describe(given)])
            )
            meaning = f"the normaliser of {level.name}( . | {place})"
            priors.reader.context.name(self.total, "Z" if level.depth else "M", meaning)
        return self

    def by_world(self, worlds: Space) -> tuple[Sequence[Number], Sequence[Number]]:
        """Two factors of each world's weight: one that no utterance changes, and the rest."""
        if self.space is worlds:
            return self.prior, self.likelihood
        listed, groups = self.space.project(worlds.variables)
        weights = dict(zip(listed.rows(), add_groups(self.weights, groups, listed.size)))
        return [ONE] * worlds.size, [weights.get(world, ZERO) for world in worlds.rows()]

    def distribution(self, context: Context, title: str) -> Distribution:
        return Distribution.from_weights(self.space, self.weights, self.total, context, title)
