"""Functions of one parameter, with their Taylor series in ball arithmetic."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from flint import arb, arb_series, fmpq

from rsa_exact.algebra.balls import Balls, precision
from rsa_exact.algebra.nodes import Number, is_constant, walk
from rsa_exact.checker.germs import Germ, Unit, Units, in_order
from rsa_exact.checker.hints import Size
from rsa_exact.prover.points import sign_of
from rsa_exact.support.deadline import Deadline

ORDER = 6


class Shape(NamedTuple):
    """What is certain on an interval. A sign of 0 is one that does not show."""

    sign: int
    slope: int
    order: int = 0  # the lowest that shows the sign
    bits: int = 0


class BallFunction:
    most_bits = 4096

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self._constants: dict[int, Balls] = {}

    def evaluate(self, x: Any, constants: Balls) -> Any:
        """The function of a ball or of a series."""
        raise NotImplementedError

    def value(self, x: fmpq, bits: int = 64) -> arb:
        """At least ten digits of it, unless it is very near 0."""
        return self._at(x, 1, bits, max(self.most_bits, 4 * bits))[0][0]

    def is_smooth(self, x: fmpq) -> bool:
        return all(coefficient.is_finite() for coefficient in self._at(x, 2, 64, 256)[0])

    def zeros(self, x: fmpq, most: int) -> int | None:
        """How many of its first Taylor coefficients at x seem to be 0, if it is smooth and they are few."""
        series = self._at(x, most + 2, 64, 256)[0]
        found = next((degree for degree, c in enumerate(series[:-1]) if sign_of(c)), None)
        return found if found is not None and series[found + 1].is_finite() else None

    def shape(self, lower: fmpq, upper: fmpq) -> Shape:
        radius = (upper - lower) / 2
        middle, bits = self._at(lower + radius, ORDER, 64, self.most_bits)
        with precision(bits):
            everywhere = self._series(arb(lower + radius, arb(radius).upper()), ORDER + 1, bits)
            reach = arb(radius)
            slopes = [[k * c for k, c in enumerate(series)][1:] for series in (middle, everywhere)]
            slope = _sign_by_taylor(slopes[0], slopes[1], reach)[0]
            sign, order = _sign_by_taylor(middle, everywhere, reach)
        return Shape(sign, slope, order, bits)

    def _at(self, x: fmpq, length: int, bits: int, most_bits: int) -> tuple[list[arb], int]:
        while True:
            with precision(bits):
                series = self._series(arb(x), length, bits)
            if series[0].rel_accuracy_bits() > 32 or bits >= most_bits:
                return series, bits
            bits *= 4 if bits < 1024 else 2

    def _series(self, x: arb, length: int, bits: int) -> list[arb]:
        self.deadline.check()
        constants = self._constants.setdefault(bits, Balls({}))
        try:
            result = self.evaluate(x if length == 1 else arb_series([x, 1], prec=length), constants)
        except ArithmeticError:
            return [arb.nan()] * length
        found = result.coeffs() if isinstance(result, arb_series) else [result]
        return found + [arb(0)] * (length - len(found))


def _sign_by_taylor(middle: list[arb], everywhere: list[arb], radius: arb) -> tuple[int, int]:
    """The sign that the value in the middle keeps, and the order of the remainder that shows it."""
    sign = sign_of(middle[0])
    margin = middle[0] * sign
    for order in range(1, len(everywhere)) if sign else ():
        reach = radius**order

        def loss(c: arb) -> arb:
            return abs(c) * reach if order % 2 else (-sign * c).max(arb(0)) * reach  # noqa: B023

        if everywhere[order].is_finite() and margin > loss(everywhere[order]):
            return sign, order
        if order < len(middle):
            margin -= loss(middle[order])
    return 0, 0


def _leading(value: Any) -> arb:
    return (value.coeffs() or [arb(0)])[0] if isinstance(value, arb_series) else value


def _power(base: Any, exponent: int) -> Any:
    if exponent < 0:
        if not sign_of(_leading(base)):
            raise ArithmeticError
        base = 1 / base
    result = base
    for bit in bin(abs(exponent))[3:]:
        result = result * result * base if bit == "1" else result * result
    return result


def _log(value: Any) -> Any:
    if not _leading(value) > 0:
        raise ArithmeticError
    return value.log()


class _Series(Balls):
    def __init__(self, x: Any, constants: Balls) -> None:
        super().__init__({})
        self.x, self.values = x, dict(constants.values)

    def parameter(self, name: str) -> Any:
        return self.x

    def whole_power(self, base: Any, exponent: int) -> Any:
        return _power(base, exponent)

    def call(self, function: str, argument: Any) -> Any:
        return _log(argument) if function == "log" else super().call(function, argument)


class NumberFunction(BallFunction):
    def __init__(self, number: Number, deadline: Deadline) -> None:
        super().__init__(deadline)
        self.number = number
        nodes = walk([number])
        self.fixed = [node for node in nodes if is_constant(node)]
        self.varying = [node for node in nodes if not is_constant(node)]

    def evaluate(self, x: Any, constants: Balls) -> Any:
        if not constants.values:
            constants.run(self.fixed)
        series = _Series(x, constants)
        series.run(self.varying)
        return series.value(self.number)


class GermFunction(BallFunction):
    """c * U of a germ at an infinite end: it has the number's sign, and none of its cancellation there."""

    most_bits = 256

    def __init__(self, term: Germ, side: int, deadline: Deadline) -> None:
        super().__init__(deadline)
        self.term, self.side = term, side

    def evaluate(self, x: Any, constants: Balls) -> Any:
        return _Units(x * self.side, constants).units(self.term.units) * constants([self.term.coefficient])[0]


class _Units:
    def __init__(self, t: Any, constants: Balls) -> None:
        self.t, self.constants = t, constants
        self.known: dict[Unit | Size, Any] = {}

    def units(self, units: Units) -> Any:
        return math.prod((_power(self._unit(unit), times) for unit, times in in_order(units)), start=arb(1))

    def _total(self, terms: Any) -> Any:
        coefficients = self.constants(term.coefficient for term in terms)
        return sum(
            (self._size(t.size) * self.units(t.units) * c for t, c in zip(terms, coefficients)), arb(0)
        )

    def _size(self, size: Size) -> Any:
        if size not in self.known:
            logarithm = arb(0)
            for rate in reversed(self.constants(size.rates)):
                logarithm = (logarithm + rate) * self.t
            self.known[size] = (logarithm + _log(self.t) * arb(size.k) if size.k else logarithm).exp()
        return self.known[size]

    def _unit(self, unit: Unit) -> Any:
        if unit not in self.known:
            if unit.function == "sum":
                self.known[unit] = self._total(unit.terms) / self.constants([unit.divisor])[0]
            else:
                self.known[unit] = self._remainder(unit)
        return self.known[unit]

    def _remainder(self, unit: Unit) -> Any:
        if unit.as_power:
            return (self._total([unit.as_power[1]]) * _log(self.units(unit.as_power[0]))).exp()
        argument, k = self._total(unit.terms), unit.k
        if not k:
            return argument.exp()
        a = _leading(argument)
        if not a.is_finite() or not abs(a) < 10**6 or (unit.function == "log" and not a > -1):
            raise ArithmeticError

        def coefficient(j: int) -> Any:
            if unit.function == "exp":
                return a.hypgeom_1f1(1 + j, k + 1 + j) / math.perm(k + j, j)
            return (-a).hypgeom_2f1(1 + j, k + j, k + j + 1) * k * (-1) ** j / (k + j)

        if not isinstance(argument, arb_series):
            return coefficient(0)
        shift = arb_series([0, *argument.coeffs()[1:]], prec=argument.prec)
        result: Any = arb(0)
        for j in reversed(range(argument.prec)):
            result = shift * result + coefficient(j)
        return result
