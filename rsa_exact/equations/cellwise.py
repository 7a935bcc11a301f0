"""Equations in exact numbers or in balls. Cells that get the same operands are worked out once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.balls import Balls
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.equations.language import Axes, Axis, Indices, Leaf, Quantity, moved, pool, walk

T = TypeVar("T")
_FEW = 64  # cells among which it does not pay to look for the same operands


class Tabulated(NamedTuple):
    """The cell `i` holds `distinct[cells[i]]`. The first is 0, and cells that are 0 by structure hold it."""

    cells: Indices
    distinct: Sequence[Any]

    def objects(self) -> NDArray[Any]:
        return np.fromiter(self.distinct, object, len(self.distinct))[self.cells]

    def varies_with(self, axis: Axis) -> bool:
        return self.cells.ndim > 0 and self.cells.shape[axis.dimension] > 1


class Cellwise(Generic[T]):
    """Subclasses give the arithmetic, which meets a 0 only as an exponent."""

    zero: T
    one: T

    def __init__(self) -> None:
        self.factors: dict[Quantity, list[Tabulated]] = {}

    def __call__(self, quantity: Quantity) -> Tabulated:
        for step in walk([quantity], self.factors.__contains__):
            self.factors[step] = self._merged(self._step(step, [self.factors[x] for x in step.operands]))
        return self._whole(self.factors[quantity])

    def rows(self, quantity: Quantity, places: Indices) -> list[T]:
        """The values at these places of the flattened array."""
        index, distinct = self(quantity)
        return list(map(distinct.__getitem__, index.ravel()[places].tolist()))

    def numbers(self, numbers: Sequence[Number]) -> Sequence[T]:
        raise NotImplementedError

    def add(self, left: Any, right: Any) -> T:
        raise NotImplementedError

    def multiply(self, left: Any, right: Any) -> T:
        raise NotImplementedError

    def power(self, base: Any, exponent: Any) -> T:
        raise NotImplementedError

    def call(self, function: str, argument: Any) -> T:
        raise NotImplementedError

    def _step(self, step: Quantity, operands: list[list[Tabulated]]) -> list[Tabulated]:
        """Factors are kept apart, so that a prior cancels from a speaker and like worlds stay alike."""
        if isinstance(step, Leaf):
            return [Tabulated(step.index, [self.zero, *self.numbers(step.numbers[1:])])]
        zero, factors = self.zero, operands[0]
        match step.op:
            case "product":
                return [factor for operand in operands for factor in operand]
            case "power":
                bases, exponent = (
                    factors if step.is_weight else [self._whole(factors)],
                    self._whole(operands[1]),
                )
                return [self._paired(self._power, x, exponent) for x in bases]
            case "total" | "normalised":
                inside = [x for x in factors if any(x.varies_with(axis) for axis in step.over)]
                outside = [x for x in factors if not any(x.varies_with(axis) for axis in step.over)]
                totals = self._folded(self._add, self._whole(inside), step.over)
                if step.op == "total":
                    return [*outside, totals]
                supports = [Tabulated(np.sign(x.cells), [zero, self.one]) for x in outside]
                return [*inside, *supports, self._mapped("1/", totals)]
            case "named" | "at" | "primed":
                return [x._replace(cells=moved(step, x.cells)) for x in factors]
        return [self._of_wholes(step, *map(self._whole, operands))]

    def _of_wholes(self, step: Quantity, first: Tabulated, *others: Tabulated) -> Tabulated:
        zero = self.zero
        match step.op:
            case "sum":
                return reduce(partial(self._paired, self._add), others, first)
            case "geometric_mean":
                powers = self._paired(
                    lambda a, b: self.one if b is zero else self._power(a, b),
                    first,
                    *others,
                )
                return self._folded(self._multiply, powers, step.over)
            case "pooled":
                add = np.frompyfunc(self._add, 2, 1)
                cells = pool(step, first.objects(), lambda runs, starts: add.reduceat(runs, starts, -1))
                return self._collected(cells.ravel().tolist(), cells.shape)
        return self._mapped(step.op, first)

    def _merged(self, factors: list[Tabulated]) -> list[Tabulated]:
        """One factor of each shape."""
        by_shape: dict[tuple[int, ...], Tabulated] = {}
        for x in factors:
            shape = x.cells.shape
            by_shape[shape] = self._paired(self._multiply, by_shape[shape], x) if shape in by_shape else x
        return list(by_shape.values())

    def _whole(self, factors: list[Tabulated]) -> Tabulated:
        by_size = sorted(factors, key=lambda x: x.cells.size)
        return (
            reduce(partial(self._paired, self._multiply), by_size)
            if factors
            else Tabulated(np.array(1), [self.zero, self.one])
        )

    def _add(self, left: T, right: T) -> T:
        return right if left is self.zero else left if right is self.zero else self.add(left, right)

    def _multiply(self, left: T, right: T) -> T:
        if left is self.zero or right is self.one:
            return left
        return right if right is self.zero or left is self.one else self.multiply(left, right)

    def _power(self, base: T, exponent: T) -> T:
        return base if base is self.zero or base is self.one else self.power(base, exponent)

    def _mapped(self, function: str, x: Tabulated) -> Tabulated:
        first = self.one if function == "exp" else self.zero
        places, distinct = self._collected([first, *(self.call(function, value) for value in x.distinct[1:])])
        return Tabulated(np.asarray(places[x.cells]), distinct)

    def _paired(self, function: Callable[[T, T], T], left: Tabulated, right: Tabulated) -> Tabulated:
        if (cells := np.broadcast(left.cells, right.cells)).size <= _FEW:
            return self._collected(
                [function(left.distinct[a], right.distinct[b]) for a, b in cells], cells.shape
            )
        width = len(right.distinct)
        pairs = left.cells * width + right.cells
        if len(left.distinct) * width <= 8 * pairs.size:
            is_met = np.bincount(pairs.ravel()) > 0
            found, index = np.flatnonzero(is_met), (is_met.cumsum() - 1)[pairs]
        else:
            found, index = np.unique(pairs, return_inverse=True)
        lefts, rights = (
            map(x.distinct.__getitem__, at.tolist()) for x, at in zip((left, right), np.divmod(found, width))
        )
        places, distinct = self._collected(list(map(function, lefts, rights)))
        return Tabulated(places[index].reshape(pairs.shape), distinct)

    def _folded(self, function: Callable[[T, T], T], x: Tabulated, over: Axes) -> Tabulated:
        """Neighbours are joined in pairs, so that rows which are partly alike share that work."""
        for dimension in [axis.dimension for axis in over if x.varies_with(axis)]:
            if x.cells.size <= _FEW:
                joined = np.frompyfunc(function, 2, 1).reduce(x.objects(), dimension, keepdims=True)
                x = self._collected(joined.ravel().tolist(), joined.shape)
            while (count := x.cells.shape[dimension]) > 1:
                firsts, seconds = (
                    x.cells.take(np.arange(start, count - count % 2, 2), dimension) for start in (0, 1)
                )
                cells, distinct = self._paired(
                    function, Tabulated(firsts, x.distinct), Tabulated(seconds, x.distinct)
                )
                if count % 2:  # the last waits for the next round
                    last = x.cells.take([-1], dimension)
                    cells = np.concatenate([cells, np.sign(last) * (last + len(distinct))], dimension)
                    distinct = [*distinct, *x.distinct]
                x = Tabulated(cells, distinct)
        return x

    def _collected(self, results: list[T], shape: tuple[int, ...] = (-1,)) -> Tabulated:
        """Results that are one object, as many zeros are, get one place."""
        places: dict[int, int] = {id(self.zero): 0}
        cells = [places.setdefault(id(x), len(places)) for x in results]
        distinct = {0: self.zero} | dict(zip(cells, results))
        return Tabulated(np.array(cells).reshape(shape), list(distinct.values()))


class Exactly(Cellwise[Number]):
    zero, one = ZERO, ONE

    def numbers(self, numbers: Sequence[Number]) -> Sequence[Number]:
        return numbers

    def add(self, left: Number, right: Number) -> Number:
        return arithmetic.add((left, right))

    def multiply(self, left: Number, right: Number) -> Number:
        return arithmetic.mul(left, right)

    def power(self, base: Number, exponent: Number) -> Number:
        return arithmetic.power(base, exponent)

    def call(self, function: str, argument: Number) -> Number:
        return arithmetic.power(argument, -1) if function == "1/" else getattr(arithmetic, function)(argument)


class InBalls(Cellwise[arb]):
    """Use inside `precision`."""

    zero, one = arb(0), arb(1)

    def __init__(self, at: Mapping[str, fmpq]) -> None:
        super().__init__()
        self.balls = Balls(at)

    def numbers(self, numbers: Sequence[Number]) -> Sequence[arb]:
        return [self.zero if x.is_zero() else self.one if x == 1 else x for x in self.balls(numbers)]

    def add(self, left: arb, right: arb) -> arb:
        return left + right

    def multiply(self, left: arb, right: arb) -> arb:
        return left * right

    def power(self, base: arb, exponent: arb) -> arb:
        return base**exponent if base > 0 or exponent > 0 else arb("nan")  # an unseen 0 would give 0**0 = 1

    def call(self, function: str, argument: arb) -> arb:
        return 1 / argument if function == "1/" else getattr(argument, function)()
