"""Edits of what the utterances mean."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np

from rsa_exact.distributions.labels import label_number
from rsa_exact.equations.language import Axis, Leaf, Mask, dimensions, shape_of
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.edits.cells import Coordinates, all_and_each, mask_of, names, said, taken
from rsa_exact.verifier.edits.edit import EPSILON, KNOWN, NUMBER, Edit, Editor, Fitted, replaced
from rsa_exact.verifier.edits.level import LevelView

_TRUTH = Fitted("meaning", [(0.05,), (0.4,), (0.9,)])


def meaning_edits(at: LevelView) -> Iterator[Edit]:
    for leaf in at.leaves("meaning"):
        meaning = _Meaning(at, leaf)
        for make in (meaning.softened, meaning.thresholds, meaning.latents, meaning.words, meaning.cells):
            yield from make()


class _Meaning:
    def __init__(self, at: LevelView, leaf: Leaf) -> None:
        self.at, self.leaf, self.table, self.edit = at, leaf, at.tables[leaf], at.definer("meaning", leaf)
        self.utterance, *self.others = leaf.axes
        self.lifted = [axis for axis in self.others if axis in at.latents]
        self.is_crisp = bool(((self.table == 0) | (self.table == 1)).all())

    def softened(self) -> Iterator[Edit]:
        edit, along = self.edit, self.utterance.dimension
        yield edit(KNOWN, "", np.exp, cause="exp-meaning")
        yield edit(KNOWN, "in place of false", lambda x, e: np.where(x > 0, x, e), EPSILON, cause="epsilon")
        yield edit(5, "added to every meaning", np.add, EPSILON, cause="epsilon")
        yield edit(8, "the meaning is left out, as if every utterance were true", np.ones_like)
        story = "the meaning is normalised over the utterances first"
        yield edit(8, story, lambda x: np.nan_to_num(x / x.sum(along, keepdims=True)))
        if self.is_crisp:
            yield edit(7, f"false counts as {NUMBER}, and true as the rest", lambda x, e: abs(x - e), EPSILON)
        else:
            yield edit(6, "any meaning above 0 counts as wholly true: a condition for a weight?", np.sign)
            yield edit(8, "the meaning is rounded to true or false", np.greater_equal, 0.5)
            yield edit(8, "only a meaning above 0.5 is true, and wholly so", np.greater, 0.5)
            yield edit(8, "any meaning under 1 counts as false: an array of integers?", np.floor)

    def thresholds(self) -> Iterator[Edit]:
        edit = self.edit
        numbers = {axis: values for axis in self.others if (values := _numbers(axis)) is not None}
        for first, second in itertools.combinations(numbers, 2):
            equal, place = numbers[first] == numbers[second], f"where {first.name} equals {second.name}"
            for your, mask in self._varying(first, second) if equal.any() else ():
                yield edit(5, f"{your} also true {place}: >= for >?", np.ones_like, where=mask & equal)
                yield edit(5, f"{your} false {place}: > for >=?", np.zeros_like, where=mask & equal)
                yield edit(7, f"{your} wrong {place}: > and >= mixed up?", np.logical_not, where=mask & equal)
                yield edit(10, f"{your} true only {place}: == for >=?", replaced, equal, where=mask)
                story = f"{your} turned round: < for >?"
                yield edit(8, story, np.logical_not, where=mask & ~equal)
        for axis in numbers:
            for your, mask in self._varying(axis):
                for step, way in ((1, "next"), (-1, "previous")):
                    story = f"{your} judged at the {way} {axis.name}: a threshold off by one?"
                    order = np.clip(np.arange(len(axis)) + step, 0, len(axis) - 1)
                    yield edit(7, story, taken, axis, order, where=mask)
                story = f"{your} also true at any greater {axis.name}: at least, for exactly?"
                yield edit(8, story, np.maximum.accumulate, axis.dimension, where=mask)
                story = f"{your} true only at the least {axis.name}: exactly, for at least?"
                yield edit(8, story, lambda x, d: x * ((x > 0).cumsum(d) == 1), axis.dimension, where=mask)

    def latents(self) -> Iterator[Edit]:
        """A lifted variable that the literal listener resolves for himself."""

        def joined(table: Tensor, join: np.ufunc, axes: tuple[Axis, ...], weights: Tensor = 1) -> Tensor:
            return join.reduce(table * weights, dimensions(axes), keepdims=True)

        for axes in all_and_each(self.lifted):
            edit, name, prior = Editor("meaning", self.leaf), names(axes), np.exp(self.at.log_prior(axes))
            story = f"{name} is summed out here, where it should be passed down from above"
            yield edit(6, story, joined, np.add, axes, prior, part="sum")
            yield edit(7, f"{story}, and without its prior", joined, np.add, axes, 1 / prior.size, part="sum")
            yield edit(8, f"an utterance is true if it is for some {name}", joined, np.maximum, axes)
            yield edit(8, f"an utterance is true only if it is for every {name}", joined, np.minimum, axes)

    def words(self) -> Iterator[Edit]:
        at, axis = self.at, self.utterance
        words = list(at.suspects([axis]))

        def edit(word: Coordinates, story: str, *change: Tensor) -> Edit:
            return self.edit(7, f"your {said(word)} {story}", *change, where=mask_of(word))

        yield from at.among((edit(x, "is negated", lambda t: np.maximum(1 - t, 0)) for x in words), len(axis))
        yield from at.among((edit(x, "is true everywhere", np.ones_like) for x in words), len(axis))
        yield from at.among((edit(x, "is true nowhere", np.zeros_like) for x in words), len(axis))
        pairs = itertools.permutations(words, 2)
        copies = (edit(x, f"means what {said(y)} does", taken, axis, [y[axis]]) for x, y in pairs)
        yield from at.among(copies, len(axis) ** 2)
        for latent in self.lifted:
            held = (
                edit(x, f"always means what it does for {said({latent: n})}", taken, latent, [n])
                for x, n in itertools.product(words, range(len(latent)))
            )
            yield from at.among(held, len(axis) * len(latent))

    def cells(self) -> Iterator[Edit]:
        """One cell, one world under all values of the latents, or all that the results show to be wrong."""
        at, plain = self.at, tuple(axis for axis in self.leaf.axes if axis not in self.lifted)
        for axes in dict.fromkeys([plain, self.leaf.axes]):
            suspects = list(at.suspects(axes))
            for value in (1, 0) if self.is_crisp else (1, 0, None):
                edits = filter(None, (self._cell(cell, value) for cell in suspects))
                yield from at.among(edits, math.prod(map(len, axes)))
        shown = at.clues.is_positive
        if self.is_crisp and shown.shape == self.table.shape and 1 < (shown != self.table).sum() < 9:
            places = np.argwhere((shown != self.table).reshape([len(axis) for axis in self.leaf.axes]))
            cells = "; ".join(said(dict(zip(self.leaf.axes, place))) for place in places.tolist())
            yield self.edit(5 + 2 * len(places), f"true and false are mixed up for {cells}", replaced, shown)

    def _cell(self, cell: Coordinates, value: int | None) -> Edit | None:
        mask, (word, _, world) = mask_of(cell), said(cell).partition(" at ")
        own = self.table[np.broadcast_to(mask, self.table.shape)]
        if value is None:
            story = f"your {word} has the meaning {NUMBER} at {world}, where the model has {own.max():.4g}"
            return self.edit(6, story, replaced, _TRUTH, where=mask)
        if (own == value).all():
            return None
        story = f"your {word} is {'also true' if value else 'false'} at {world}"
        return self.edit(4 if self.is_crisp else 6, story, np.full_like, value, where=mask)

    def _varying(self, *axes: Axis) -> Iterator[tuple[str, Mask]]:
        """The utterances whose truth varies with these axes: each, and all together."""
        rest = tuple(at for at in range(-self.table.ndim, 0) if at != self.utterance.dimension)
        varies = np.all([np.ptp(self.table, x.dimension, keepdims=True).any(rest) for x in axes], 0)
        words = [{self.utterance: place} for place in np.flatnonzero(varies).tolist()]
        for word in words if 8 * len(words) <= max(self.at.clues.most, 32) else ():
            yield f"your {said(word)} is", mask_of(word)
        if len(words) > 1:
            listed = " and ".join(map(said, words)) if len(words) < 4 else "utterances"
            yield f"your {listed} are", varies.reshape(shape_of([self.utterance]))


def _numbers(axis: Axis) -> Tensor | None:
    numbers = list(itertools.takewhile(lambda x: x is not None, map(label_number, axis.labels)))
    return np.array(numbers, float).reshape(shape_of([axis])) if len(numbers) == len(axis) > 1 else None
