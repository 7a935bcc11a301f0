"""One level of the equations, as the makers of edits see it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rsa_exact.equations.language import Axis, Leaf, Mask, dimensions, ordered, shape_of
from rsa_exact.verifier.arrays import Tensor, spread
from rsa_exact.verifier.editable import Editable
from rsa_exact.verifier.edits.cells import Coordinates
from rsa_exact.verifier.edits.edit import MODEL, OUTPUT, Edit, Editor


class Clues(NamedTuple):
    """What the results show, along the model's axes."""

    suspicion: Tensor  # how wrong they are
    is_positive: Mask
    most: int  # siblings that are worth trying


NO_CLUES = Clues(np.zeros(()), np.array(False), 0)


class LevelView:
    def __init__(self, equations: Editable, rank: int, clues: Clues) -> None:
        self.equations, self.tables, self.clues = equations, equations.tables, clues
        self.name, self.agent, self.steps = equations.stages[rank]
        self.below, self.above = equations.stages[:rank], equations.stages[rank + 1 :]
        self.reader = self.above[0].name if self.above else OUTPUT  # of the agent's probabilities
        self.is_speaker = self.name.startswith("S")
        self.own = self.steps[: self.steps.index(self.agent)]  # without the query's
        self.latents = [axis for axis in self.agent.axes if axis.twin is axis and len(axis) > 1]

    def leaves(self, *parts: str, anywhere: bool = False) -> list[Leaf]:
        steps = self.tables if anywhere else self.steps
        return [step for step in steps if isinstance(step, Leaf) and step.part in parts]

    def definer(self, part: str, leaf: Leaf) -> Editor:
        """For other numbers in a table. If no other level reads it, they may be the model's own."""
        is_shared = any(leaf in stage.steps for stage in self.below + self.above)
        return Editor(part, leaf, elsewhere="" if is_shared else MODEL)

    @property
    def alpha(self) -> float | None:
        """The first speaker's."""
        return next((self.tables[leaf].item() for leaf in self.leaves("alpha", anywhere=True)), None)

    def is_uneven(self, leaf: Leaf) -> bool:
        return bool(np.ptp(self.tables[leaf]))

    def log_prior(self, axes: Iterable[Axis]) -> Tensor:
        """Of latents, as far as it does not depend on other variables."""
        axes = ordered(axes)
        weights = np.ones((1, *shape_of(axes)))
        for leaf in self.leaves("latent-prior", anywhere=True):
            weights = weights * (self.tables[leaf] if set(leaf.axes) <= set(axes) else 1)
        return np.log(weights / weights.sum())

    def suspects(self, axes: Sequence[Axis]) -> Iterator[Coordinates]:
        """Cells of these axes, starting where the results are most wrong."""
        if not self.clues.most:
            return
        others = tuple(set(range(-self.equations.rank, 0)) - set(dimensions(axes)))
        scores = spread(self.clues.suspicion.mean(others, keepdims=True), axes).ravel()
        for place in np.argsort(-scores, kind="stable")[: self.clues.most]:
            yield dict(zip(axes, map(int, np.unravel_index(place, [len(axis) for axis in axes]))))

    def among(self, edits: Iterable[Edit], count: int = 0) -> Iterator[Edit]:
        """Siblings, of which there are `count` if these are not all."""
        some = list(itertools.islice(edits, self.clues.most))
        return (edit._replace(siblings=max(count, len(some)), place=at) for at, edit in enumerate(some))
