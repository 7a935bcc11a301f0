"""A small language of indexed equations. A quantity has a number for each cell of its axes.

    leaf             a table of the model's own numbers
    named            its operand, under a name: an agent. `over` are the axes before the bar
    sum, product     cell by cell
    power            base, exponent. A base of 0 gives 0: nobody says what the listener rules out
    exp, log         cell by cell. The logarithm of 0 is never read, and counts as 0
    total            the sum over the axes `over`
    normalised       the operand divided by that total, or 0 where the total is
    pooled           the total over those cells of `over` that give the `detail`, a Question, the same answer
    geometric_mean   values, weights: the product over `over` of values**weights, where a weight of 0 gives 1
    at               the operand where each axis of `over` has the position in `detail`
    primed           the operand with each axis of `over` exchanged for its twin, as w for w'

Every array has a dimension for each axis of the model, of length 1 where it does not vary.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rsa_exact.algebra.nodes import MINUS_ONE, ONE, ZERO, Number, is_always_positive, parameters_of
from rsa_exact.distributions.labels import Label
from rsa_exact.support.graphs import after_children

Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]


class NoEquationsError(Exception):
    """Only the exact engine can answer this, or say what is wrong with it."""


class Axis:
    """A variable. Its dimension counts from the end, so that arrays may have more in front."""

    def __init__(self, name: str, labels: Sequence[Label], dimension: int, rank: int) -> None:
        self.name, self.labels, self.dimension, self.rank = name, labels, dimension, rank
        self.twin = self  # w' for w and w for w', where a sum needs a second copy of the variable

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return self.name


Axes: TypeAlias = tuple[Axis, ...]


def ordered(axes: Iterable[Axis]) -> Axes:
    return tuple(sorted(set(axes), key=lambda axis: axis.dimension))


def dimensions(axes: Iterable[Axis]) -> tuple[int, ...]:
    return tuple([axis.dimension for axis in axes])


def shape_of(axes: Sequence[Axis]) -> tuple[int, ...]:
    shape = [1] * axes[0].rank if axes else []
    for axis in axes:
        shape[axis.dimension] = len(axis)
    return tuple(shape)


def projected(mask: Mask, axes: Sequence[Axis]) -> Mask:
    """The cells of these axes for which the mask holds somewhere."""
    others = tuple(set(range(-np.ndim(mask), 0)) - set(dimensions(axes)))
    return np.broadcast_to(np.any(mask, others, keepdims=bool(axes)), shape_of(axes))


class Question(NamedTuple):
    """A question under discussion: which answer each world has, under the latents that set it."""

    axes: Axes
    answers: Indices
    function: Callable[[Mapping[str, Label]], object]  # the user's own, of a dict of the axes' labels


class Quantity:
    axes: Axes
    parameters: frozenset[str]
    is_weight: bool  # it is never negative

    def __init__(self, op: str, operands: Sequence[Quantity], over: Axes = (), detail: Any = None) -> None:
        self.op, self.operands, self.over, self.detail = op, tuple(operands), over, detail
        axes = {axis for operand in operands for axis in operand.axes}
        if op == "primed":
            axes = {axis.twin if axis in over or axis.twin in over else axis for axis in axes}
        elif op in ("total", "geometric_mean", "at", "logsumexp"):
            axes -= set(over)
        elif isinstance(detail, Question):
            axes.update(detail.axes)
        self.axes = ordered(axes)
        self.parameters = frozenset[str]().union(*[operand.parameters for operand in operands])
        bases = operands[:1] if op == "power" else () if op == "exp" else operands
        self.is_weight = op != "log" and all(base.is_weight for base in bases)

    def __mul__(self, other: Quantity) -> Quantity:
        return product([self, other])

    def __add__(self, other: Quantity) -> Quantity:
        return add([self, other])

    def __sub__(self, other: Quantity) -> Quantity:
        return self if other is NOTHING else add([self, constant(MINUS_ONE) * other])

    def __pow__(self, exponent: Quantity) -> Quantity:
        return self if self is UNIT or exponent is UNIT else Quantity("power", [self, exponent])

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes))

    @cached_property
    def dimensions(self) -> tuple[int, ...]:
        return dimensions(self.over)

    @cached_property
    def count(self) -> int:
        """The cells of the axes `over`."""
        return math.prod(map(len, self.over))

    @cached_property
    def support(self) -> Mask:
        """The cells that are not 0 by their structure. For a weight, just those that are positive."""
        masks = [operand.support for operand in self.operands]
        match self.op:
            case "sum" | "product":
                return reduce(np.logical_or if self.op == "sum" else np.logical_and, masks)
            case "exp" | "log":
                return np.ones(shape_of(self.axes), bool)
            case "power":
                return np.broadcast_to(masks[0], shape_of(self.axes))
            case "total":
                return np.asarray(masks[0].any(self.dimensions, keepdims=True))
            case "geometric_mean":
                return np.asarray((masks[0] | ~masks[1]).all(self.dimensions, keepdims=True))
            case "pooled":
                return pool(self, masks[0], lambda cells, starts: np.logical_or.reduceat(cells, starts, -1))
        return moved(self, masks[0])


class Leaf(Quantity):
    """The cell `i` holds `numbers[index[i]]`. The first number is 0, and no other is.

    `part` says what it is in the model, and `over` has the axes before the bar of a prior. A cell that
    no agent can reach holds 0.
    """

    def __init__(
        self,
        name: str,
        part: str,
        axes: Iterable[Axis],
        index: Indices,
        numbers: Sequence[Number],
        *,
        is_weight: bool = True,
        over: Axes = (),
    ) -> None:
        super().__init__("leaf", (), over)
        self.name, self.part, self.axes, self.is_weight = name, part, ordered(axes), is_weight
        self.index, self.numbers = index, numbers
        self.parameters = frozenset(parameters_of(numbers))

    @cached_property
    def support(self) -> Mask:
        return np.asarray(self.index != 0)

    @cached_property
    def is_flat(self) -> bool:
        """Whether all its cells are the same, and not 0."""
        return bool(self.index.min() == self.index.max() != 0)

    def holding(self, numbers: Sequence[Number]) -> Leaf:
        """The same table with other numbers in place of its own. Any of them may be 0."""
        is_set = np.array([bool(number) for number in numbers])
        index, kept = (is_set.cumsum() * is_set)[self.index], [ZERO, *filter(None, numbers)]
        return Leaf(
            self.name, self.part, self.axes, np.asarray(index), kept, is_weight=self.is_weight, over=self.over
        )


class FloatLeaf(Leaf):
    """A large meaning. Its `floats` are within a relative `error` of numbers that are read on demand."""

    def __init__(
        self, axes: Axes, floats: NDArray[np.float64], error: float, exact: Callable[[], Leaf]
    ) -> None:
        Quantity.__init__(self, "leaf", ())
        self.name = self.part = "meaning"
        self.axes, self.floats, self.error, self._exact = axes, floats, error, cache(exact)
        self.support, self.is_flat = floats > 0, False

    def __getattr__(self, name: str) -> Any:
        if name in ("index", "numbers"):
            return getattr(self._exact(), name)
        raise AttributeError(name)


def constant(number: Number, is_weight: bool = False) -> Leaf:
    """A single number, which may have parameters."""
    index = np.array(int(bool(number)))
    is_weight = is_weight or not number or is_always_positive(number)
    return Leaf("", "", (), index, [ZERO, number][: 1 + index], is_weight=is_weight)


NOTHING, UNIT = constant(ZERO), constant(ONE)  # a part that the model does not have


def add(terms: Iterable[Quantity]) -> Quantity:
    return _joined("sum", NOTHING, terms)


def product(factors: Iterable[Quantity]) -> Quantity:
    factors = list(factors)
    return NOTHING if NOTHING in factors else _joined("product", UNIT, factors)


def factors_of(quantity: Quantity) -> tuple[Quantity, ...]:
    return quantity.operands if quantity.op == "product" else (quantity,)


def exp(exponent: Quantity) -> Quantity:
    return UNIT if exponent is NOTHING else Quantity("exp", [exponent])


def log(weight: Quantity) -> Quantity:
    return Quantity("log", [weight])


def total(quantity: Quantity, over: Iterable[Axis]) -> Quantity:
    """Factors that do not vary with the axes stay outside the sum."""
    if not (axes := ordered(over)):
        return quantity
    inside = [factor for factor in factors_of(quantity) if not set(axes).isdisjoint(factor.axes)]
    outside = [factor for factor in factors_of(quantity) if factor not in inside]
    return product([*outside, Quantity("total", [product(inside)], axes)])


def normalised(weights: Quantity, over: Iterable[Axis]) -> Quantity:
    return Quantity("normalised", [weights], ordered(over))


def pooled(weights: Quantity, question: Question, over: Axes) -> Quantity:
    return Quantity("pooled", [weights], ordered(over), question)


def geometric_mean(values: Quantity, weights: Quantity, over: Iterable[Axis]) -> Quantity:
    return Quantity("geometric_mean", [values, weights], ordered(over))


def primed(quantity: Quantity, axes: Iterable[Axis]) -> Quantity:
    return Quantity("primed", [quantity], ordered(axes))


def named(name: str, quantity: Quantity, over: Iterable[Axis]) -> Quantity:
    return Quantity("named", [quantity], tuple(over), name)


def at(quantity: Quantity, positions: Mapping[Axis, int]) -> Quantity:
    """It reaches down to the agents and leaves where it can, so that no other cell is worked out."""
    if not (axes := ordered(positions.keys() & set(quantity.axes))):
        return quantity
    if quantity.op in ("sum", "product", "power", "exp", "log", "total"):
        free = {axis: positions[axis] for axis in axes}  # a total may sum over another of them
        return rebuilt(quantity, [at(operand, free) for operand in quantity.operands])
    return Quantity("at", [quantity], axes, tuple(positions[axis] for axis in axes))


def rebuilt(quantity: Quantity, operands: Sequence[Quantity]) -> Quantity:
    if tuple(operands) == quantity.operands:
        return quantity
    return Quantity(quantity.op, operands, quantity.over, quantity.detail)


def rewritten(
    root: Quantity,
    change: Callable[[Quantity, Quantity], Quantity] = lambda _, new: new,
    replacing: Mapping[Quantity, Quantity] | None = None,
) -> Quantity:
    """From the leaves up, `change` gets each quantity as it was and as it is with its operands changed."""
    new = dict(replacing or {})
    for quantity in walk([root], new.__contains__):
        new[quantity] = change(quantity, rebuilt(quantity, [new[operand] for operand in quantity.operands]))
    return new[root]


def walk(roots: Iterable[Quantity], skip: Callable[[Quantity], bool] = lambda _: False) -> list[Quantity]:
    """Each quantity under the roots once, operands first. It neither lists nor enters what it skips."""
    return after_children(roots, skip, lambda quantity: quantity.operands)


def moved(quantity: Quantity, array: NDArray[Any]) -> NDArray[Any]:
    """The operand's array as an `at` or a `primed` has it. Other operations move nothing."""
    if quantity.op == "at":
        return picked(array, dict(zip(quantity.over, quantity.detail)))
    for axis in quantity.over if quantity.op == "primed" and np.ndim(array) else ():
        array = array.swapaxes(axis.dimension, axis.twin.dimension)
    return array


def picked(array: NDArray[Any], positions: Mapping[Axis, int]) -> NDArray[Any]:
    """The array where these axes have these positions, if it varies with them."""
    places = [slice(None)] * np.ndim(array)
    for axis, position in positions.items():
        if places and array.shape[axis.dimension] > 1:
            places[axis.dimension] = slice(position, position + 1)
    return array[tuple(places)] if places else array


def pool(
    quantity: Quantity, array: NDArray[Any], add_runs: Callable[[NDArray[Any], Indices], NDArray[Any]]
) -> NDArray[Any]:
    """A `pooled` of this array. `add_runs` adds up runs of its last dimension, given where they start."""
    axes = ordered({*quantity.over, *quantity.detail.axes})
    settings = [axis for axis in axes if axis not in quantity.over]
    keys = np.arange(math.prod(map(len, settings))).reshape(shape_of(settings))
    keys = np.broadcast_to(
        keys * (quantity.detail.answers.max() + 1) + quantity.detail.answers, shape_of(axes)
    )
    _, groups, counts = np.unique(keys.ravel(), return_inverse=True, return_counts=True)
    last = range(-len(axes), 0)
    cells = np.moveaxis(np.broadcast_arrays(array, keys)[0], dimensions(axes), last)
    runs = cells.reshape(*cells.shape[: -len(axes)], -1)[..., np.argsort(groups, kind="stable")]
    totals = add_runs(runs, np.cumsum(counts) - counts)
    return np.moveaxis(totals[..., groups].reshape(cells.shape), last, dimensions(axes))


def _joined(op: str, neutral: Quantity, parts: Iterable[Quantity]) -> Quantity:
    flat = [inner for part in parts for inner in (part.operands if part.op == op else [part])]
    flat = [part for part in flat if part is not neutral]
    return Quantity(op, flat) if len(flat) > 1 else flat[0] if flat else neutral
