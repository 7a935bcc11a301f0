"""Floats at many points at once. A point where NumPy could be wrong is redone in ball arithmetic."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from rsa_exact.algebra.balls import Balls, precision, precisions
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import Number, walk
from rsa_exact.algebra.reading import read_float

Floats = NDArray[np.float64]

_ULP = 2.0**-52
_TOLERANCE = 1e-12  # the relative error of a result
_TINY, _HUGE = 1e-290, 1e290


class _Rough(NamedTuple):
    value: Any  # a float, or one for each point
    error: float  # a bound on the relative error at the points that are not in doubt


def sweep(numbers: Sequence[Number], at: Mapping[str, Floats], points: int = 1) -> Floats:
    """A row for each point and a column for each number. It is NaN where a number is undefined."""
    rough = _Floats(at, points)
    with np.errstate(all="call", call=rough.on_trouble):
        results = rough(numbers)
        rough.inspect(*(result.value for result in results))
    table = np.empty((len(numbers), points))
    for row, result in zip(table, results):
        row[:] = result.value
    if not all(result.error <= _TOLERANCE for result in results):
        rough.doubtful[:] = True
    order = walk(numbers) if rough.doubtful.any() else []
    for point in np.flatnonzero(rough.doubtful):
        exact = {name: read_float(float(values[point])) for name, values in at.items()}
        for bits in precisions(96):
            with precision(bits):
                balls = Balls(exact)
                balls.run(order)
                found = [balls.value(number) for number in numbers]
                settled = [ball.rel_accuracy_bits() > 53 or not float(ball.abs_upper()) for ball in found]
            if all(settled):
                break
        table[:, point] = [float(ball) + 0.0 if good else math.nan for ball, good in zip(found, settled)]
    return table.T


class _Floats(Evaluator[_Rough]):
    def __init__(self, at: Mapping[str, Floats], points: int) -> None:
        super().__init__()
        self.at = at
        self.doubtful = np.zeros(points, dtype=bool)
        self.troubled = False

    def on_trouble(self, *_: object) -> None:
        self.troubled = True

    def inspect(self, *values: Any) -> None:
        """After an underflow or an overflow, doubt the points at which these values are extreme."""
        if self.troubled:
            for value in values:
                if np.ndim(value) or value:
                    self.doubtful |= ~((abs(value) > _TINY) & (abs(value) < _HUGE))
            self.troubled = False

    def checked(self, value: Any, error: float) -> _Rough:
        if self.troubled:
            self.inspect(np.atleast_1d(value))
        return _Rough(value, error + _ULP)

    def largest(self, values: Any) -> float:
        if not np.ndim(values):
            return abs(float(values))
        return float(np.abs(values).max(where=~self.doubtful, initial=0.0))

    def rational(self, value: fmpq) -> _Rough:
        if abs(value.p.bit_length() - value.q.bit_length()) > 900:
            self.doubtful[:] = True
            return _Rough(np.float64(1), 0.0)
        return _Rough(np.float64(int(value.p) / int(value.q)), _ULP)

    def parameter(self, name: str) -> _Rough:
        return _Rough(self.at[name], _ULP)

    def pi(self) -> _Rough:
        return _Rough(np.float64(math.pi), _ULP)

    def sum(self, terms: list[_Rough]) -> _Rough:
        total = sum((term.value for term in terms[1:]), terms[0].value)
        return self.checked(total, max(term.error for term in terms) + math.sqrt(len(terms)) * _ULP)

    def node(self, node: Any) -> _Rough:
        result = super().node(node)
        if hasattr(node, "terms") and not (node.is_positive and self.all_positive):
            size = abs(self.rational(node.constant).value)
            size += sum(abs(self.scale(c, self.values[term]).value) for c, term in node.terms)
            self.doubtful |= ~(size < 100 * abs(result.value))  # the terms cancel there
            return self.checked(result.value, result.error * self.largest(size / result.value))
        return result

    def __call__(self, numbers: Any) -> list[_Rough]:
        self.all_positive = all(values.min(initial=0.0) >= 0 for values in self.at.values())
        return super().__call__(numbers)

    def product(self, factors: list[_Rough]) -> _Rough:
        result = factors[0]
        for factor in factors[1:]:
            result = self.checked(result.value * factor.value, result.error + factor.error)
        return result

    def whole_power(self, base: _Rough, exponent: int) -> _Rough:
        if abs(exponent) > 2**50:
            return _Rough(base.value, math.inf)
        return self.checked(
            1 / base.value if exponent == -1 else base.value**exponent, base.error * abs(exponent)
        )

    def power(self, base: _Rough, exponent: _Rough) -> _Rough:
        logarithm = self.checked(np.log(base.value), 0.0)
        result = self.exp(self.product([logarithm, exponent]))
        return _Rough(result.value, result.error + base.error * self.largest(exponent.value))

    def call(self, function: str, argument: _Rough) -> _Rough:
        if function == "exp":
            result = self.checked(np.exp(argument.value), 0.0)
            return _Rough(result.value, result.error + argument.error * self.largest(argument.value))
        if function == "log":
            result = self.checked(np.log(argument.value), 0.0)
            self.doubtful |= ~(abs(result.value) > 0.01)
            return _Rough(result.value, result.error + 100 * argument.error)
        return _Rough(argument.value, math.inf)
