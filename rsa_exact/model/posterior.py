"""A listener's posterior, kept as prior * likelihood / total so that a speaker can cancel the prior."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

from rsa_exact.algebra.arithmetic import add
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.algebra.weights import add_groups, multiply
from rsa_exact.distribution import Distribution
from rsa_exact.space import Space

if TYPE_CHECKING:
    from rsa_exact.model.recursion import Recursion


class Posterior:
    def __init__(
        self,
        space: Space,
        prior: Sequence[Number],
        likelihood: Sequence[Number],
        recursion: Recursion,
        agent: str,
        given: str,
    ) -> None:
        self.space, self.prior, self.likelihood = space, prior, likelihood
        self.worlds, self.context = recursion.worlds, recursion.model.context
        self.is_crisp = agent == "L0" and set(map(id, likelihood)) <= {id(ONE), id(ZERO)}
        self.total = add(compress(prior, likelihood) if self.is_crisp else self.weights)
        self.context.name(
            self.total, "M" if agent == "L0" else "Z", f"the normaliser of {agent}( . | {given})"
        )

    @cached_property
    def weights(self) -> Sequence[Number]:
        return multiply(self.prior, self.likelihood)

    @cached_property
    def by_world(self) -> tuple[Sequence[Number], Sequence[Number]]:
        """Two factors of each world's weight: one that no utterance changes, and the rest."""
        if self.space is self.worlds:
            return self.prior, self.likelihood
        worlds, groups = self.space.project(self.worlds.variables)
        weights: list[Number] = [ZERO] * self.worlds.size
        for positions, weight in zip(worlds.rows(), add_groups(self.weights, groups, worlds.size)):
            weights[self.worlds.cell(positions) or 0] = weight
        return [ONE] * self.worlds.size, weights

    def distribution(self, title: str) -> Distribution:
        return Distribution.from_weights(self.space, self.weights, self.total, self.context, title)
