"""Cells of a table: picking them and naming them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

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


def all_and_each(axes: Sequence[Axis]) -> list[Axes]:
    return list(dict.fromkeys([tuple(axes), *((axis,) for axis in axes)])) if axes else []


def said(cell: Coordinates) -> str:
    """As in 'tall' at height=3."""
    words = {axis.name: shorten(label_text(axis.labels[at]), 40) for axis, at in cell.items()}
    utterance = [f"'{words.pop('utterance')}'"] if "utterance" in words else []
    settings = ", ".join(f"{name}={word}" for name, word in words.items())
    return " at ".join(filter(None, [*utterance, settings]))


def names(axes: Iterable[Axis]) -> str:
    return " and ".join(axis.name.rstrip("'") for axis in axes)
