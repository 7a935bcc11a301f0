"""Edits that leave the right numbers in the wrong cells, of any table: the model's, an agent's or a QUD's."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from rsa_exact.distributions.labels import label_text
from rsa_exact.equations.language import Axis, shape_of
from rsa_exact.verifier.arrays import Tensor, spread
from rsa_exact.verifier.edits.cells import names, said, taken
from rsa_exact.verifier.edits.edit import Edit, Editor
from rsa_exact.verifier.edits.level import LevelView


def reordered(edit: Editor, name: str, axes: Sequence[Axis], most: int) -> Iterator[Edit]:
    """Along any one of the axes. `most` limits the swaps of two values."""
    for axis in axes:
        for bits, story, order in _orders(axis, most):
            yield edit(bits + (len(axes) > 1), f"{name} is {story}", taken, axis, order)


def stuck(at: LevelView, edit: Editor, bits: float, name: str, axis: Axis) -> Iterator[Edit]:
    story = "{} is always that for {}: a stale variable, or a cache?"
    edits = (edit(bits, story.format(name, said(x)), taken, axis, [x[axis]]) for x in at.suspects([axis]))
    return at.among(edits, len(axis))


def transposed(edit: Editor, name: str, axes: Sequence[Axis]) -> Iterator[Edit]:
    for first, second in itertools.combinations(axes, 2):
        if len(first) == len(second):
            story = f"{name} has {first.name} and {second.name} swapped: a transpose too many or too few?"
            yield edit(7, story, np.swapaxes, first.dimension, second.dimension)


def refilled(edit: Editor, bits: float, name: str, shape: Sequence[int]) -> Iterator[Edit]:
    """A matrix that is listed one way and filled the other."""
    cells = np.arange(math.prod(shape))
    by_column, by_row = cells.reshape(shape, order="F"), cells.reshape(shape).ravel("F").reshape(shape)
    for way, shown in (("column by column", by_column), ("row by row", by_row)):
        story = f"{name} is filled {way}, from numbers that are listed the other way"
        yield edit(bits, story, lambda x, places: x.reshape(len(x), -1)[:, places], shown)


def recycled(vector: Tensor, own: Axis, other: Axis) -> Tensor:
    """A vector as R lays it down a matrix that has the other axis down. In a square one, so does NumPy."""
    down, across = (np.arange(len(axis)).reshape(1, *shape_of([axis])) for axis in (other, own))
    return np.take_along_axis(spread(vector, [own]), (down + len(other) * across) % len(own), own.dimension)


def _orders(axis: Axis, most: int) -> Iterator[tuple[float, str, Sequence[int]]]:
    """Other orders of its values, each with its bits and in words."""
    count, name, usual = len(axis), names([axis]), np.arange(len(axis))
    if count > 2:
        alphabetical = np.argsort([label_text(label) for label in axis.labels])
        yield 8, f"in reverse order along {name}", usual[::-1].tolist()
        yield 8, f"sorted by {name} as text, and its labels are not", alphabetical.tolist()
        yield 8, f"under labels of {name} that are sorted as text", alphabetical.argsort().tolist()
        for step, way in ((1, "next"), (-1, "previous")):
            shifted = f"off by one: each {name} has the number of the {way} one"
            yield 8, f"{shifted}, round the end", ((usual + step) % count).tolist()
            yield 9, shifted, np.clip(usual + step, 0, count - 1).tolist()
    reach = count if count * (count - 1) <= most else 2  # all pairs, or else neighbours
    pairs = [(a, b) for a in range(count) for b in range(a + 1, min(a + reach, count))]
    for a, b in pairs if len(pairs) <= most / 2 else ():
        order = [b if at == a else a if at == b else at for at in range(count)]
        yield 7 + math.log2(len(pairs)), f"swapped between {said({axis: a})} and {said({axis: b})}", order
