"""Floats at many points at once. Points at which NumPy could be wrong are redone in ball arithmetic."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from rsa_exact.algebra.balls import Balls, precision, precisions
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.literals import read_float
from rsa_exact.algebra.nodes import Node, Number, Sum, walk

Floats = NDArray[np.float64]
Rough: TypeAlias = tuple[Any, float]  # a float or one for each point, and a bound on the relative error

TOLERANCE = 1e-11  # the relative error of a result
_ULP = 2.0**-52
_FEW = 8  # points that are not worth another try in floats


def sweep(numbers: Sequence[Number], at: Mapping[str, Floats], points: int = 1) -> Floats:
    """A row for each point and a column for each number. It is NaN where a number is undefined."""
    order = walk(numbers)
    table = np.empty((len(numbers), points))
    batch = max(1000, 20_000_000 // (len(order) + 1))  # every node holds an array of this length
    spans = [(start, min(start + batch, points)) for start in range(0, points, batch)]
    while spans:
        start, stop = spans.pop()
        try:
            for row, values in zip(table, _in_floats(numbers, order, {n: at[n][start:stop] for n in at})):
                row[start:stop] = values
        except (FloatingPointError, OverflowError):
            if stop - start > _FEW:
                spans += [(start, (start + stop) // 2), ((start + stop) // 2, stop)]
                continue
            for point in range(start, stop):
                table[:, point] = _in_balls(numbers, order, {n: read_float(float(at[n][point])) for n in at})
    return table.T


def _in_floats(numbers: Sequence[Number], order: list[Node], at: Mapping[str, Floats]) -> list[Any]:
    floats = _Floats(at)
    with np.errstate(all="raise"):
        floats.run(order)
        results = [floats.value(number) for number in numbers]
    if not all(error <= TOLERANCE for _, error in results):
        raise FloatingPointError
    return [values for values, _ in results]


def certain_float(ball: arb) -> float:
    """The float that the ball comes to, or NaN if it is too wide to tell."""
    is_narrow = ball.is_finite() and (ball.rel_accuracy_bits() > 53 or not float(ball.abs_upper()))
    return float(ball) + 0.0 if is_narrow else math.nan


def _in_balls(numbers: Sequence[Number], order: list[Node], at: Mapping[str, fmpq]) -> list[float]:
    found = [math.nan] * len(numbers)
    for bits in precisions(96):
        pending = [index for index, value in enumerate(found) if math.isnan(value)]
        if not pending:
            break
        with precision(bits):
            balls = Balls(at)
            balls.run(order if len(pending) == len(numbers) else walk(numbers[index] for index in pending))
            for index in pending:
                found[index] = certain_float(balls.value(numbers[index]))
    return found


class _Floats(Evaluator[Rough]):
    """Run with NumPy set to raise on overflow and underflow, which no relative error describes."""

    def __init__(self, at: Mapping[str, Floats]) -> None:
        super().__init__()
        self.at = at
        self.is_positive = all(values.min() >= 0 for values in at.values())

    def node(self, node: Node) -> Rough:
        values, error = super().node(node)
        if isinstance(node, Sum) and not (node.is_positive and self.is_positive):  # terms may cancel
            size = sum(abs(self.scale(c, self.values[term])[0]) for c, term in node.terms)
            error *= _largest((size + abs(self.rational(node.constant)[0])) / values)
        if not error < 1e-6:  # past this, the first-order bounds here do not hold
            raise FloatingPointError
        return values, error

    def rational(self, value: fmpq) -> Rough:
        rounded = int(value.p) / int(value.q)
        if value and abs(rounded) < 1e-300:
            raise FloatingPointError
        return np.float64(rounded), _ULP

    def parameter(self, name: str) -> Rough:
        return self.at[name], _ULP

    def pi(self) -> Rough:
        return np.float64(math.pi), _ULP

    def sum(self, terms: list[Rough]) -> Rough:
        values, errors = zip(*terms)
        return sum(values[1:], values[0]), max(errors) + len(terms) * _ULP / 2

    def product(self, factors: list[Rough]) -> Rough:
        result, bound = factors[0]
        for values, error in factors[1:]:
            result, bound = result * values, bound + error + _ULP
        return result, bound

    def whole_power(self, base: Rough, exponent: int) -> Rough:
        values, error = base
        return 1 / values if exponent == -1 else values ** float(exponent), (error + _ULP) * abs(exponent)

    def power(self, base: Rough, exponent: Rough) -> Rough:
        logarithm = np.log(base[0])
        slack = base[1] + _largest(logarithm) * (exponent[1] + 3 * _ULP)
        return np.exp(logarithm * exponent[0]), _largest(exponent[0]) * slack + 2 * _ULP

    def call(self, function: str, argument: Rough) -> Rough:
        values, error = argument
        if function == "exp":
            return np.exp(values), error * _largest(values) + 2 * _ULP
        if function == "log":
            logarithm = np.log(values)
            return logarithm, error * _largest(1 / logarithm) + 2 * _ULP
        raise FloatingPointError  # NumPy has no gamma


def _largest(values: Any) -> float:
    return float(abs(values).max() if values.ndim else abs(values))
