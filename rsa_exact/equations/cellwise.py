"""Equations in exact numbers or in balls. Cells that get the same operands are worked out once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from flint import arb, fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.balls import Balls
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.equations.language import Axes, Indices, Leaf, Quantity, moved, pool, walk

T = TypeVar("T")
_FEW = 64  # cells among which it does not pay to look for the same operands


class Values(NamedTuple):
    """The cell `i` holds `distinct[cells[i]]`. The first is 0, and cells that are 0 by structure hold it."""

    cells: Indices
    distinct: Sequence[Any]


class Cellwise(Generic[T]):
    """Subclasses give the arithmetic, which meets a 0 only in `exp`."""

    zero: T
    one: T

    def __init__(self) -> None:
        self.values: dict[Quantity, Values] = {}

    def __call__(self, quantity: Quantity) -> Values:
        for step in walk([quantity], self.values.__contains__):
            self.values[step] = self._step(step, [self.values[operand] for operand in step.operands])
        return self.values[quantity]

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

    def _step(self, step: Quantity, operands: list[Values]) -> Values:
        if isinstance(step, Leaf):
            return Values(step.index, [self.zero, *self.numbers(step.numbers[1:])])
        zero, first = self.zero, operands[0]
        match step.op:
            case "sum":
                return reduce(self._sum, operands)
            case "product":
                return reduce(self._product, sorted(operands, key=lambda values: values.cells.size))
            case "power":
                return self._paired(lambda a, b: zero if a is zero else self.power(a, b), *operands)
            case "exp":
                return self._mapped(lambda a: self.call("exp", a), first)
            case "log":
                return self._mapped(lambda a: zero if a is zero else self.call("log", a), first)
            case "total":
                return self._folded(self._sum, first, step.over)
            case "normalised":
                totals = self._folded(self._sum, first, step.over)
                return self._product(
                    first, self._mapped(lambda a: zero if a is zero else self.call("1/", a), totals)
                )
            case "geometric_mean":
                powers = self._paired(
                    lambda a, b: self.one if b is zero else zero if a is zero else self.power(a, b), *operands
                )
                return self._folded(self._product, powers, step.over)
            case "pooled":
                add = np.frompyfunc(self._add, 2, 1)
                cells = np.fromiter(first.distinct, object, len(first.distinct))[first.cells]
                cells = pool(step, cells, lambda runs, starts: add.reduceat(runs, starts, -1))
                return self._collected(cells.ravel().tolist(), np.arange(cells.size).reshape(cells.shape))
        return Values(moved(step, first.cells), first.distinct)

    def _add(self, left: T, right: T) -> T:
        return right if left is self.zero else left if right is self.zero else self.add(left, right)

    def _sum(self, left: Values, right: Values) -> Values:
        return self._paired(self._add, left, right)

    def _product(self, left: Values, right: Values) -> Values:
        zero = self.zero
        return self._paired(lambda a, b: zero if a is zero or b is zero else self.multiply(a, b), left, right)

    def _mapped(self, function: Callable[[T], T], x: Values) -> Values:
        return self._collected(list(map(function, x.distinct)), x.cells)

    def _paired(self, function: Callable[[T, T], T], left: Values, right: Values) -> Values:
        width = len(right.distinct)
        pairs = np.asarray(left.cells * width + right.cells)
        if pairs.size <= _FEW:
            found, index = pairs.ravel(), np.arange(pairs.size)
        elif len(left.distinct) * width <= 8 * pairs.size:
            is_met = np.bincount(pairs.ravel()) > 0
            found, index = np.flatnonzero(is_met), (is_met.cumsum() - 1)[pairs]
        else:
            found, index = np.unique(pairs, return_inverse=True)
        lefts, rights = (part.tolist() for part in np.divmod(found, width))
        results = list(
            map(function, map(left.distinct.__getitem__, lefts), map(right.distinct.__getitem__, rights))
        )
        return self._collected(results, index.reshape(pairs.shape))

    def _folded(self, join: Callable[[Values, Values], Values], x: Values, over: Axes) -> Values:
        """Neighbours are joined in pairs, so that rows which are partly alike share that work."""
        neutral = self.zero if join == self._sum else self.one
        for axis in over:
            while (count := x.cells.shape[axis.dimension]) > 1:
                index, distinct = x
                if count % 2:
                    padding = np.full_like(index.take([0], axis.dimension), len(distinct))
                    index, distinct = np.concatenate([index, padding], axis.dimension), [*distinct, neutral]
                halves = (
                    index.take(np.arange(start, count + count % 2, 2), axis.dimension) for start in (0, 1)
                )
                x = join(*(Values(half, distinct) for half in halves))
        return x

    def _collected(self, results: list[T], index: Indices) -> Values:
        """Results that are one object, as many zeros are, get one place."""
        distinct = dict(zip(map(id, [self.zero, *results]), [self.zero, *results]))
        places = dict(zip(distinct, range(len(distinct))))
        return Values(np.asarray(np.array([places[id(x)] for x in results])[index]), list(distinct.values()))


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
        return [self.zero if ball.is_zero() else ball for ball in self.balls(numbers)]

    def add(self, left: arb, right: arb) -> arb:
        return left + right

    def multiply(self, left: arb, right: arb) -> arb:
        return left * right

    def power(self, base: arb, exponent: arb) -> arb:
        return base**exponent if base > 0 or exponent > 0 else arb("nan")  # an unseen 0 would give 0**0 = 1

    def call(self, function: str, argument: arb) -> arb:
        return 1 / argument if function == "1/" else getattr(argument, function)()
