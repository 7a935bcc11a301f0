"""Interval arithmetic on Python's decimals, rounded outwards. An end may be infinite."""

from __future__ import annotations

import decimal
from decimal import Decimal

from flint import fmpq

from rsa_exact.checker.unproven import require

Interval = tuple[Decimal, Decimal]
NIL, UNIT, INFINITY = Decimal(0), Decimal(1), Decimal("Infinity")
ZEROS: Interval = (NIL, NIL)
ONES: Interval = (UNIT, UNIT)


def sign_of(x: Interval) -> int:
    """1 or -1 if the whole interval has that sign, and otherwise 0."""
    return (x[0] > 0) - (x[1] < 0)


def negated(x: Interval) -> Interval:
    return x[1].copy_negate(), x[0].copy_negate()


class Intervals:
    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.down, self.up = (
            decimal.Context(
                digits, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[decimal.InvalidOperation]
            )
            for rounding in (decimal.ROUND_FLOOR, decimal.ROUND_CEILING)
        )

    def rational(self, value: fmpq | int) -> Interval:
        above, below = Decimal(str(value.numerator)), Decimal(str(value.denominator))
        return self.down.divide(above, below), self.up.divide(above, below)

    def between(self, lower: fmpq | None, upper: fmpq | None) -> Interval:
        return (
            -INFINITY if lower is None else self.rational(lower)[0],
            INFINITY if upper is None else self.rational(upper)[1],
        )

    def add(self, x: Interval, y: Interval) -> Interval:
        return self.down.add(x[0], y[0]), self.up.add(x[1], y[1])

    def mul(self, x: Interval, y: Interval) -> Interval:
        (a, b), (c, d) = x, y
        if b <= 0:
            if not a:
                return ZEROS
            a, b, c, d = b.copy_negate(), a.copy_negate(), d.copy_negate(), c.copy_negate()
        down, up = self.down.multiply, self.up.multiply
        if a >= 0:  # an infinite end times 0 is 0, since the values themselves are finite
            lower, upper = a if c >= 0 else b, b if d >= 0 else a
            return down(lower, c) if lower and c else NIL, up(upper, d) if upper and d else NIL
        if c >= 0 or d <= 0:
            return self.mul(y, x)
        return min(down(a, d), down(b, c)), max(up(a, c), up(b, d))

    def inverse(self, x: Interval) -> Interval:
        require(sign_of(x), "a denominator's enclosure contains 0")
        return self.down.divide(UNIT, x[1]), self.up.divide(UNIT, x[0])

    def exp(self, x: Interval) -> Interval:
        # decimal rounds exp and ln correctly, but to nearest: the next number outwards is a bound.
        lower = self.down.exp(x[0])
        upper = lower if x[0] == x[1] else self.up.exp(x[1])
        return max(NIL, self.down.next_minus(lower)), self.up.next_plus(upper)

    def log(self, x: Interval) -> Interval:
        require(x[0] > 0, "the enclosure under a logarithm or a power is not positive")
        return self.down.next_minus(self.down.ln(x[0])), self.up.next_plus(self.up.ln(x[1]))

    def special(self, function: str, x: Interval = ZEROS) -> Interval:
        """pi or gamma(x), which decimal lacks, from mpmath's intervals."""
        from mpmath.ctx_iv import MPIntervalContext

        is_tame = function == "pi" or (x[0] > Decimal("1e-1000") and x[1] < 10_000)
        require(is_tame, "gamma's argument is out of range")
        context = MPIntervalContext()
        context.dps = self.digits + 5
        value = +context.pi if function == "pi" else context.gamma(context.mpf([str(x[0]), str(x[1])]))
        lower, upper = (fmpq(int(digits)) * fmpq(2) ** int(shift) for _, digits, shift, _ in value._mpi_)
        return self.between(lower, upper)
