"""A root that is known to be the only one between two fractions."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.balls import as_fraction, precision
from rsa_exact.algebra.decimals import round_outwards
from rsa_exact.algebra.nodes import Number
from rsa_exact.prover.charts.series import BallFunction
from rsa_exact.prover.points import sign_of, simplest

_SMALL_BITS = 400  # of a fraction that is tried as the exact root
_FURTHER_DIGITS = 200  # to which a root next to a short decimal is followed
_ASIDE = fmpq(503, 1009)  # keeps trial points off simple fractions, one of which may be the root


class Crossing(NamedTuple):
    function: BallFunction
    sign_below: int
    is_zero: Callable[[fmpq], bool]  # an exact test


class Root:
    def __init__(self, lower: fmpq, upper: fmpq, crossing: Crossing | None = None) -> None:
        """Either the two are equal, or the function changes sign between them."""
        self.lower, self.upper, self._crossing = lower, upper, crossing
        self.formula: Number | None = None  # a closed form, if one is known
        self._may_be_simple = True
        self._tried: set[fmpq] = set()

    @property
    def exact(self) -> fmpq | None:
        return self.lower if self.lower == self.upper else None

    def refine(self, digits: int) -> None:
        """Narrow it to so many digits by secant steps. Each one that succeeds doubles the next one's aim."""
        aim = 4
        while self._crossing and not self._is_exact(self._crossing):
            width = self.upper - self.lower
            if width * 10 ** (digits + _FURTHER_DIGITS * self._straddles(digits - 3)) <= abs(self.lower):
                return
            self._step(self._crossing, aim)
            is_hit = (self.upper - self.lower) * 2**aim < 3 * width
            aim = min(2 * aim, 2 * digits + 4) if is_hit else max(aim // 2, 2)

    def _straddles(self, digits: int) -> bool:
        """Whether its first digits are still in doubt, as in 1.999... to 2.000..."""
        return round_outwards(self.lower, digits, up=False) != round_outwards(self.upper, digits, up=False)

    def _step(self, crossing: Crossing, aim: int) -> None:
        """Try the points on both sides of the secant's guess, among 2**aim evenly spaced ones."""
        start, width = self.lower, self.upper - self.lower
        bits = 64 * (2 + ((1 / width).floor().bit_length() + 2 * aim) // 64)
        first, second = (crossing.function.value(x, bits) for x in (self.lower, self.upper))
        with precision(bits):
            guess = first / (first - second) * 2**aim + 1
        nearest = as_fraction(guess).floor() - 1 if aim > 2 and 1 < guess < 2**aim + 1 else 2 ** (aim - 1)
        for step in (nearest - 1, nearest + 1):
            x = start + width * (step + _ASIDE) / 2**aim
            if self.lower < x < self.upper and (sign := sign_of(crossing.function.value(x, bits))):
                self.lower, self.upper = (x, self.upper) if sign == crossing.sign_below else (self.lower, x)

    def _is_exact(self, crossing: Crossing) -> bool:
        if self.exact is None and self._may_be_simple:
            candidate = simplest(self.lower, self.upper)
            self._may_be_simple = candidate.height_bits() <= _SMALL_BITS
            is_close = (self.upper - self.lower) * candidate.q**2 * 1000 < 1
            if is_close and self._may_be_simple and candidate not in self._tried:
                self._tried.add(candidate)
                if not sign_of(crossing.function.value(candidate)) and crossing.is_zero(candidate):
                    self.lower = self.upper = candidate
        return self.exact is not None
