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
    numbers: Callable[[Sequence[Number]], Sequence[T]]
    add: Callable[[T, T], T]
    multiply: Callable[[T, T], T]
    power: Callable[[T, T], T]
    functions: Mapping[str, Callable[[T], T]]  # inverse, exp and log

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

    def _step(self, step: Quantity, operands: list[list[Tabulated]]) -> list[Tabulated]:
        """Factors are kept apart, so that a prior cancels from a speaker and like worlds stay alike."""
        if isinstance(step, Leaf):
            return [Tabulated(step.index, [self.zero, *self.numbers(step.numbers[1:])])]
        factors = operands[0]
        match step.op:
            case "named" | "at" | "primed":
                return [Tabulated(moved(step, x.cells), x.distinct) for x in factors]
            case "product":
                return [factor for operand in operands for factor in operand]
            case "power":
                bases = factors if step.is_weight else [self._whole(factors)]
                exponent = self._whole(operands[1])
                return [self._paired(self._power, base, exponent) for base in bases]
            case "total" | "normalised":
                inside = [x for x in factors if any(map(x.varies_with, step.over))]
                outside = [x for x in factors if not any(map(x.varies_with, step.over))]
                totals = self._folded(self._add, self._whole(inside), step.over)
                if step.op == "total":
                    return [*outside, totals]
                supports = [Tabulated(np.sign(x.cells), [self.zero, self.one]) for x in outside]
                return [*inside, *supports, self._mapped("inverse", totals)]
        first, *others = map(self._whole, operands)
        match step.op:
            case "sum":
                return [reduce(partial(self._paired, self._add), others, first)]
            case "geometric_mean":
                return [self._folded(self._multiply, self._paired(self._weighted, first, *others), step.over)]
            case "pooled":
                add_runs = partial(np.frompyfunc(self._add, 2, 1).reduceat, axis=-1)
                cells = pool(step, first.objects(), add_runs)
                return [self._collected(cells.ravel().tolist(), cells.shape)]
        return [self._mapped(step.op, first)]

    def _merged(self, factors: list[Tabulated]) -> list[Tabulated]:
        """One factor of each shape."""
        by_shape: dict[tuple[int, ...], Tabulated] = {}
        for x in factors:
            shape = x.cells.shape
            by_shape[shape] = self._paired(self._multiply, by_shape[shape], x) if shape in by_shape else x
        return list(by_shape.values())

    def _whole(self, factors: list[Tabulated]) -> Tabulated:
        if not factors:
            return Tabulated(np.array(1), [self.zero, self.one])
        return reduce(partial(self._paired, self._multiply), sorted(factors, key=lambda x: x.cells.size))

    def _add(self, left: T, right: T) -> T:
        return right if left is self.zero else left if right is self.zero else self.add(left, right)

    def _multiply(self, left: T, right: T) -> T:
        if left is self.zero or right is self.one:
            return left
        return right if right is self.zero or left is self.one else self.multiply(left, right)

    def _power(self, base: T, exponent: T) -> T:
        return base if base is self.zero or base is self.one else self.power(base, exponent)

    def _weighted(self, value: T, weight: T) -> T:
        return self.one if weight is self.zero else self._power(value, weight)

    def _mapped(self, function: str, x: Tabulated) -> Tabulated:
        at_zero = self.one if function == "exp" else self.zero
        places, distinct = self._collected([at_zero, *map(self.functions[function], x.distinct[1:])])
        return Tabulated(np.asarray(places[x.cells]), distinct)

    def _paired(self, function: Callable[[T, T], T], left: Tabulated, right: Tabulated) -> Tabulated:
        if (cells := np.broadcast(left.cells, right.cells)).size <= _FEW:
            results = [function(left.distinct[a], right.distinct[b]) for a, b in cells]
            return self._collected(results, cells.shape)
        width = len(right.distinct)
        pairs = left.cells * width + right.cells
        if len(left.distinct) * width <= 8 * pairs.size:  # then counting is quicker than sorting
            is_met = np.bincount(pairs.ravel()) > 0
            met, index = np.flatnonzero(is_met), (is_met.cumsum() - 1)[pairs]
        else:
            met, index = np.unique(pairs, return_inverse=True)
        results = [
            function(left.distinct[pair // width], right.distinct[pair % width]) for pair in met.tolist()
        ]
        places, distinct = self._collected(results)
        return Tabulated(places[index].reshape(pairs.shape), distinct)

    def _folded(self, function: Callable[[T, T], T], x: Tabulated, over: Axes) -> Tabulated:
        for dimension in [axis.dimension for axis in over if x.varies_with(axis)]:
            if x.cells.size <= _FEW:
                joined = np.frompyfunc(function, 2, 1).reduce(x.objects(), dimension, keepdims=True)
                x = self._collected(joined.ravel().tolist(), joined.shape)
            while x.cells.shape[dimension] > 1:
                x = self._halved(function, x, dimension)
        return x

    def _halved(self, function: Callable[[T, T], T], x: Tabulated, dimension: int) -> Tabulated:
        """Neighbours are joined in pairs, so that rows which are partly alike share that work."""
        count = x.cells.shape[dimension]
        firsts = Tabulated(x.cells.take(range(0, count - 1, 2), dimension), x.distinct)
        seconds = Tabulated(x.cells.take(range(1, count, 2), dimension), x.distinct)
        joined = self._paired(function, firsts, seconds)
        if count % 2 == 0:
            return joined
        last = x.cells.take([-1], dimension)  # it waits for the next round
        cells = np.concatenate([joined.cells, np.sign(last) * (last + len(joined.distinct))], dimension)
        return Tabulated(cells, [*joined.distinct, *x.distinct])

    def _collected(self, results: list[T], shape: tuple[int, ...] = (-1,)) -> Tabulated:
        """Results that are one object, as many zeros are, get one place."""
        places: dict[int, int] = {id(self.zero): 0}
        cells = [places.setdefault(id(x), len(places)) for x in results]
        distinct = {0: self.zero} | dict(zip(cells, results))
        return Tabulated(np.array(cells).reshape(shape), list(distinct.values()))


class Exactly(Cellwise[Number]):
    def __init__(self) -> None:
        super().__init__()
        self.zero, self.one, self.numbers = ZERO, ONE, list
        self.add = lambda left, right: arithmetic.add((left, right))
        self.multiply, self.power = arithmetic.mul, arithmetic.power
        self.functions = {
            "inverse": partial(arithmetic.div, ONE),
            "exp": arithmetic.exp,
            "log": arithmetic.log,
        }


class InBalls(Cellwise[arb]):
    """Use inside `precision`."""

    def __init__(self, at: Mapping[str, fmpq]) -> None:
        super().__init__()
        self.zero, self.one, self.numbers, self._balls = arb(0), arb(1), self._enclosed, Balls(at)
        self.add, self.multiply, self.power = arb.__add__, arb.__mul__, _ball_power
        self.functions = {"inverse": self.one.__truediv__, "exp": arb.exp, "log": arb.log}

    def _enclosed(self, numbers: Sequence[Number]) -> list[arb]:
        return [self.zero if x.is_zero() else self.one if x == 1 else x for x in self._balls(numbers)]


def _ball_power(base: arb, exponent: arb) -> arb:
    return base**exponent if base > 0 or exponent > 0 else arb("nan")  # an unseen 0 would give 0**0 = 1
