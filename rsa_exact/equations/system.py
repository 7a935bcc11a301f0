"""The answer to a query, as equations."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.labels import Label
from rsa_exact.equations.language import (
    Axes,
    Axis,
    Indices,
    Leaf,
    Mask,
    Quantity,
    dimensions,
    projected,
    rewritten,
    shape_of,
    total,
)


@dataclasses.dataclass(frozen=True, eq=False)
class System:
    """The rows are the `listed` cells of `axes`, in their order. They are those of the exact answer."""

    title: str
    given: tuple[str, ...]  # the variables that range after the bar
    variables: tuple[str, ...]  # those before it
    axes: Axes
    listed: Mask
    answer: Quantity
    context: Context

    @classmethod
    def of(cls, cells: Cells, is_weight: bool = False) -> Self:
        """What has no equations is one leaf of exact numbers. The labels of its one axis are whole keys."""
        row = Axis("", cells.keys, -1, 1)
        leaf = Leaf("answer", "answer", [row], np.arange(len(row)), [], is_weight=is_weight)
        listed, answer = np.ones(len(row), bool), leaf.holding(cells.numbers)
        return cls(cells.title, cells.given, cells.variables, (row,), listed, answer, cells.context)

    @property
    def parameters(self) -> list[str]:
        return sorted(self.answer.parameters, key=lambda name: (name != "alpha", name))

    @cached_property
    def size(self) -> int:
        return int(self.listed.sum())

    def keys(self) -> list[tuple[Label, ...]]:
        if self.axes and not self.axes[0].name:
            return list(self.axes[0].labels)
        labels = [map(axis.labels.__getitem__, self.places([axis]).tolist()) for axis in self.axes]
        return list(zip(*labels)) if labels else [()]

    def places(self, axes: Sequence[Axis]) -> Indices:
        """Where each row is in the flattened array of a quantity that has these axes."""
        if not self.axes:
            return np.zeros(1, np.intp)
        cells = np.arange(math.prod(map(len, axes))).reshape(shape_of(axes))
        last = range(-len(self.axes), 0)
        cells, listed = (
            np.moveaxis(array, dimensions(self.axes), last)
            for array in np.broadcast_arrays(cells, self.listed)
        )
        return np.asarray(cells[listed])

    def count_given(self) -> int:
        """How many different rows of values stand after the bar."""
        return int(projected(self.listed, self.axes[: len(self.given)]).sum())

    def marginal(self, names: Sequence[str]) -> Self:
        """Of a distribution."""
        axes = tuple(self.axes[self.variables.index(name)] for name in names)
        answer = total(self.answer, set(self.axes) - set(axes))
        listed = projected(self.listed, axes)
        return dataclasses.replace(self, variables=tuple(names), axes=axes, listed=listed, answer=answer)

    def substituted(self, substitution: Substitution) -> Self:
        """With parameters set, to values at which the guards hold."""

        def change(_: Quantity, new: Quantity) -> Quantity:
            if not isinstance(new, Leaf) or new.parameters.isdisjoint(substitution.settings):
                return new
            return new.holding(substitution(new.numbers))

        return dataclasses.replace(self, answer=rewritten(self.answer, change))
