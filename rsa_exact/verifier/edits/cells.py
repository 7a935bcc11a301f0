"""Cells of a table: picking them, moving them, and naming them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from rsa_exact.distributions.labels import label_text
from rsa_exact.equations.language import Axes, Axis, Mask, shape_of
from rsa_exact.support.errors import shorten
from rsa_exact.verifier.arrays import Tensor, spread

Coordinates = Mapping[Axis, int]


def mask_of(cell: Coordinates) -> Mask:
    mask = np.array(True)
    for axis, position in cell.items():
        mask = mask & (np.arange(len(axis)) == position).reshape(shape_of([axis]))
    return mask


def taken(array: Tensor, axis: Axis, positions: Sequence[int]) -> Tensor:
    return spread(array, [axis]).take(positions, axis.dimension)


def recycled(vector: Tensor, own: Axis, other: Axis) -> Tensor:
    """A vector as R lays it down a matrix that has the other axis down. In a square one, so does NumPy."""
    down, across = (np.arange(len(axis)).reshape(1, *shape_of([axis])) for axis in (other, own))
    return np.take_along_axis(spread(vector, [own]), (down + len(other) * across) % len(own), own.dimension)


def refillings(shape: Sequence[int]) -> Iterator[tuple[str, Tensor]]:
    """A matrix that is listed one way and filled the other: in words, and the cell that each cell shows."""
    cells, story = np.arange(math.prod(shape)), "filled {}, from numbers that are listed the other way"
    yield story.format("column by column"), cells.reshape(shape, order="F")
    yield story.format("row by row"), cells.reshape(shape).ravel("F").reshape(shape)


def reorderings(axis: Axis, most: int) -> Iterator[tuple[float, str, Sequence[int]]]:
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
    reach = count if count * (count - 1) <= most else 2
    pairs = [(a, b) for a in range(count) for b in range(a + 1, min(a + reach, count))]
    for a, b in pairs if len(pairs) <= most / 2 else ():
        order = [b if at == a else a if at == b else at for at in range(count)]
        yield 7 + math.log2(len(pairs)), f"swapped between {said({axis: a})} and {said({axis: b})}", order


def all_and_each(axes: Sequence[Axis]) -> list[Axes]:
    return list(dict.fromkeys([tuple(axes), *((axis,) for axis in axes)])) if axes else []


def said(cell: Coordinates) -> str:
    """As in 'tall' at height=3."""
    words = {axis.name: shorten(label_text(axis.labels[at]), 40) for axis, at in cell.items()}
    utterance = [f"'{words.pop('utterance')}'"] if "utterance" in words else []
    return " at ".join(filter(None, [*utterance, ", ".join(map("=".join, words.items()))]))


def names(axes: Iterable[Axis]) -> str:
    return " and ".join(axis.name.rstrip("'") for axis in axes)
