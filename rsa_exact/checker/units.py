"""Enclosures of a germ's units on a range of t."""

from __future__ import annotations

from decimal import Decimal
from functools import reduce

from flint import fmpq

from rsa_exact.algebra.nodes import Number
from rsa_exact.checker.facts import Facts
from rsa_exact.checker.germs import Germ, Unit, Units, in_order
from rsa_exact.checker.hints import Size
from rsa_exact.checker.intervals import INFINITY, NIL, ONES, ZEROS, Interval, negated, sign_of
from rsa_exact.checker.unproven import require

_SMALL = Decimal("0.001")


class UnitEnclosures:
    def __init__(self, facts: Facts, lower: fmpq, upper: fmpq | None) -> None:
        require(lower > 0, "a piece reaches past the side of its end")
        self.facts, self.intervals = facts, facts.taylor().intervals
        self.t = self.intervals.between(lower, upper)
        self._log_t = self.intervals.log(self.t)
        self._known: dict[Unit | Size, Interval] = {}

    def units(self, units: Units) -> Interval:
        power = self.facts.taylor().whole_power
        factors = [power([self._unit(unit)], exponent)[0] for unit, exponent in in_order(units)]
        return reduce(self.intervals.mul, factors or [ONES])

    def _term(self, term: Germ) -> Interval:
        mul = self.intervals.mul
        return mul(mul(self._constant(term.coefficient), self._size(term.size)), self.units(term.units))

    def _constant(self, number: Number) -> Interval:
        value = self.facts.taylor().constant(number)
        return value if sign_of(value) or not number else self.facts.taylor(500).constant(number)

    def _size(self, size: Size) -> Interval:
        if not size.k and not size.rates:
            return ONES
        if size not in self._known:
            intervals, rates = self.intervals, [self._constant(rate) for rate in size.rates]
            k = intervals.rational(size.k)
            logarithm = intervals.mul(k, self._log_t)
            if self.t[1] == INFINITY and rates and size.k > 0 and self.t[0] >= 3:  # log(t)/t falls from 3 on
                share = intervals.up.divide(intervals.log((self.t[0], self.t[0]))[1], self.t[0])
                rates[0], logarithm = intervals.add(rates[0], intervals.mul(k, (NIL, share))), ZEROS
            polynomial = ZEROS
            for rate in reversed(rates):
                polynomial = intervals.mul(intervals.add(polynomial, rate), self.t)
            self._known[size] = intervals.exp(intervals.add(polynomial, logarithm))
        return self._known[size]

    def _unit(self, unit: Unit) -> Interval:
        if unit not in self._known:
            self.facts.deadline.check()
            self._known[unit] = self._function(unit)
        return self._known[unit]

    def _function(self, unit: Unit) -> Interval:
        intervals = self.intervals
        if unit.as_power and self.t[1] < INFINITY:
            base, exponent = unit.as_power
            return intervals.exp(intervals.mul(self._term(exponent), intervals.log(self.units(base))))
        total = reduce(intervals.add, map(self._term, unit.terms), ZEROS)
        if unit.function == "sum":
            return intervals.mul(total, intervals.inverse(self._constant(unit.divisor)))
        if not unit.k:
            return intervals.exp(total)
        require(total[0].is_finite() and total[1].is_finite(), "a remainder is unbounded")
        first, second = (self._remainder(unit, end) for end in total)  # each is monotone
        return min(first[0], second[0]), max(first[1], second[1])

    def _remainder(self, unit: Unit, point: Decimal) -> Interval:
        """R(k) = 1 + ratio(k) * a * R(k + 1), where R(k + 1) is within 2|a| of 1 for a small a."""
        intervals, a = self.intervals, (point, point)
        add, mul = intervals.add, intervals.mul

        def step(k: int) -> Interval:
            return mul(intervals.rational(unit.ratio(k)), a)

        if point.copy_abs() < _SMALL:
            reach = intervals.up.multiply(2, point.copy_abs())
            return add(ONES, mul(step(unit.k), add(ONES, (reach.copy_negate(), reach))))
        if unit.function == "exp":
            start, value = 0, intervals.exp(a)
        else:
            start, value = 1, mul(intervals.log(add(ONES, a)), intervals.inverse(a))
        for k in range(start, unit.k):
            value = mul(add(value, negated(ONES)), intervals.inverse(step(k)))
        return value
