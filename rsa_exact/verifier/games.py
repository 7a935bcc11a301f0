"""Reference games, and a few that between them reveal every known mistake."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rsa_exact.model.model import Model

LISTENER = "L1(state | utterance)"


class Game(NamedTuple):
    lexicon: Sequence[Sequence[float]]  # utterances down, states across
    prior: Sequence[float]  # weights
    costs: Sequence[float]
    alpha: float

    @property
    def states(self) -> list[str]:
        return [f"s{index}" for index in range(1, len(self.prior) + 1)]

    @property
    def utterances(self) -> list[str]:
        return [f"u{index}" for index in range(1, len(self.costs) + 1)]

    def model(self) -> Model:
        truth = {u: dict(zip(self.states, row)) for u, row in zip(self.utterances, self.lexicon)}
        return Model(
            world={"state": dict(zip(self.states, self.prior))},
            utterances=self.utterances,
            meaning=lambda utterance, state: truth[utterance][state],
            cost=dict(zip(self.utterances, self.costs)) if any(self.costs) else None,
        ).subs(alpha=self.alpha)

    def arrays(self) -> tuple[Any, Any, Any, float]:
        """The lexicon, the normalised prior, the costs and alpha, as NumPy code takes them."""
        import numpy as np

        lexicon, prior, costs = (np.array(part, dtype=float) for part in self[:3])
        return lexicon, prior / prior.sum(), costs, float(self.alpha)

    def subgames(self) -> Iterator[Game]:
        """With an utterance or a state fewer, where all that are left still have a use."""

        def without(items: Sequence[Any], index: int) -> list[Any]:
            return [*items[:index], *items[index + 1 :]]

        lexicon, prior, costs, alpha = self
        games = [Game(without(lexicon, u), prior, without(costs, u), alpha) for u in range(len(costs))]
        games += [
            Game([without(x, s) for x in lexicon], without(prior, s), costs, alpha) for s in range(len(prior))
        ]
        for game in games:
            is_heard = [
                any(truth and weight for truth, weight in zip(row, game.prior)) for row in game.lexicon
            ]
            if is_heard and all(is_heard) and all(map(any, zip(*game.lexicon))):
                yield game

    def rows(self) -> list[list[Any]]:
        """The game as a lexicon file has it."""
        total = sum(self.prior)
        lines = [[u, *row, cost] for u, row, cost in zip(self.utterances, self.lexicon, self.costs)]
        return [["", *self.states, "cost"], *lines, ["prior", *(weight / total for weight in self.prior), ""]]


class Exercise(NamedTuple):
    game: Game
    tests: str
    is_edge: bool = False


_NESTED = ((1, 1, 1), (0, 1, 1), (0, 0, 1))
_UNEVEN = Game(((1, 1, 1, 0), (0, 1, 1, 1), (0, 0, 1, 1)), (4, 3, 2, 1), (0, 0.5, 1.25), 2.5)

GAMES = {
    "plain": Exercise(Game(_NESTED, (1, 1, 1), (0, 0, 0), 1), "the recursion itself"),
    "uneven": Exercise(_UNEVEN, "priors, costs and alpha together"),
    "square": Exercise(Game(_NESTED, (5, 3, 2), (0.25, 0, 1), 3), "a transposed table or a wrong axis"),
    "graded": Exercise(
        Game(((0.9, 0.2), (0.3, 0.7), (0, 1)), (1, 3), (0.5, 0, 1), 2), "meanings between 0 and 1"
    ),
    "small-alpha": Exercise(_UNEVEN._replace(alpha=0.25), "a small number in place of false"),
    "one-utterance": Exercise(Game(((1, 1),), (3, 1), (1,), 2), "an axis that is squeezed away", True),
    "zero-alpha": Exercise(_UNEVEN._replace(alpha=0), "0 * log(0), and 0**0", True),
    "zero-prior": Exercise(_UNEVEN._replace(prior=(5, 0, 3, 2)), "0 / 0 in an impossible state", True),
    "huge-alpha": Exercise(Game(((1, 1), (1, 1)), (1, 1), (0, 0), 1075), "underflow in L**alpha", True),
    "huge-cost": Exercise(_UNEVEN._replace(costs=(1000, 1000.5, 1001)), "underflow in exp(-cost)", True),
}
