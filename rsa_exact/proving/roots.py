"""A root that is known to be the only one between two fractions."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from rsa_exact.algebra.balls import as_fraction, precision
from rsa_exact.algebra.nodes import Number
from rsa_exact.proving.curves import Curve
from rsa_exact.proving.points import sign_of, simplest

_SMALL_BITS = 32  # of a fraction that is tried as the exact root


class Root:
    def __init__(
        self, lower: fmpq, upper: fmpq, curve: Curve | None = None, is_zero: Callable[[fmpq], bool] = bool
    ) -> None:
        """Either the two are equal, or the curve has opposite signs at them."""
        self.lower, self.upper, self.curve, self.is_zero = lower, upper, curve, is_zero
        self.formula: Number | None = None  # a closed form, if one is known
        self._tried: set[fmpq] = set()

    @property
    def exact(self) -> fmpq | None:
        return self.lower if self.lower == self.upper else None

    def refine(self, digits: int) -> None:
        """Narrow it to so many digits by secant steps. Each one that succeeds doubles the next one's aim."""
        aim, bits = 4, 64 + 4 * digits
        while self.curve and not self._is_exact(self.curve):
            start, width = self.lower, self.upper - self.lower
            if width * 10**digits <= abs(start):
                return
            first, second = (self.curve.value(x, bits) for x in (self.lower, self.upper))
            with precision(bits):
                share = first / (first - second)
            guess = (as_fraction(share) if aim > 2 and 1e-300 < share < 1 else fmpq(1, 2)) * 2**aim
            for step in (guess.floor() - 1, guess.floor() + 1):
                x = (
                    start + width * (step + fmpq(503, 1009)) / 2**aim
                )  # no simple fraction, as the root may be
                if self.lower < x < self.upper and (sign := sign_of(self.curve.value(x, bits))):
                    self.lower, self.upper = (x, self.upper) if sign == sign_of(first) else (self.lower, x)
            is_hit = (self.upper - self.lower) * 2**aim < 3 * width
            aim = min(2 * aim, 2 * digits + 4) if is_hit else max(aim // 2, 2)

    def _is_exact(self, curve: Curve) -> bool:
        if self.exact is None:
            candidate = simplest(self.lower, self.upper)
            is_close = (self.upper - self.lower) * candidate.q**2 * 1000 < 1
            if is_close and candidate.height_bits() <= _SMALL_BITS and candidate not in self._tried:
                self._tried.add(candidate)
                if not sign_of(curve.value(candidate)) and self.is_zero(candidate):
                    self.lower = self.upper = candidate
        return self.exact is not None
