"""Working out the rationals that arithmetic left as nodes, and factoring rationals without primes."""

from __future__ import annotations

import math
from collections.abc import Iterable

from flint import fmpq, fmpz

from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import ZERO, Number, factors_of, split, walk
from rsa_exact.support.errors import LimitError, RSAError


class TooLargeError(LimitError):
    """A number has too many digits to write out."""


def too_large(digits: int) -> TooLargeError:
    return TooLargeError(
        f"this number is exact, but too large to write out (over {digits:,} digits)",
        "decimals(digits) gives it correctly rounded",
    )


def division_by_zero() -> RSAError:
    return RSAError("division by zero", "a denominator is exactly 0 at these settings")


def as_rational(numbers: Iterable[Number], digits: int) -> list[fmpq]:
    """The values of numbers for which `is_rational` holds, unless the work needs more digits."""
    return Rationals(digits)(numbers)


def as_float(value: fmpq | int) -> float:
    """The nearest float, which may be infinite."""
    try:
        return int(value.numerator) / int(value.denominator)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def sum_in_halves(terms: list[fmpq]) -> fmpq:
    """The sum, in an order in which long denominators meet only at the end."""
    if (middle := len(terms) // 2) < 16:
        return sum(terms, ZERO)
    return sum_in_halves(terms[:middle]) + sum_in_halves(terms[middle:])


class Rationals(Evaluator[fmpq]):
    def __init__(self, digits: int) -> None:
        super().__init__()
        self.digits = digits
        self.sizes = _Sizes()

    def __call__(self, numbers: Iterable[Number]) -> list[fmpq]:
        numbers = list(numbers)
        if max(self.sizes(numbers), default=0) > self.digits * 1e9:  # hopeless: do not climb to the limit
            raise too_large(self.digits)
        return [self._multiplied_out(number) for number in numbers]

    def _multiplied_out(self, number: Number) -> fmpq:
        """A long normaliser is multiplied in last, and only once."""
        coefficient, node = split(number)
        if node is None:
            return coefficient
        factors = factors_of(node)
        self.run(walk([base for base, _ in factors], self.skips))
        values = [coefficient, *(self.factor(base, exponent) for base, exponent in factors)]
        return self.product(sorted(values, key=fmpq.height_bits))

    def rational(self, value: fmpq) -> fmpq:
        return value

    def sum(self, terms: list[fmpq]) -> fmpq:
        if not (middle := len(terms) // 2):
            return terms[0]
        total = self.sum(terms[:middle]) + self.sum(terms[middle:])
        self._require(total.height_bits())  # each part may take long, so the first that is too large ends it
        return total

    def product(self, factors: list[fmpq]) -> fmpq:
        result = factors[0]
        for factor in factors[1:]:
            result *= factor
            self._require(result.height_bits())
        return result

    def whole_power(self, base: fmpq, exponent: int) -> fmpq:
        if not base and exponent < 0:
            raise division_by_zero()
        if base.height_bits() <= 1:
            return base ** (2 - exponent % 2)
        self._require((base.height_bits() - 1) * abs(exponent))
        return base**exponent

    def _require(self, bits: int) -> None:
        if bits * 3 > self.digits * 10:
            raise too_large(self.digits)


class _Sizes(Evaluator[float]):
    """A bound on the bits of a rational, as if nothing cancelled."""

    def rational(self, value: fmpq) -> float:
        return float(value.height_bits())

    def product(self, factors: list[float]) -> float:
        return sum(factors)

    def whole_power(self, base: float, exponent: int) -> float:
        return base * abs(exponent) if exponent.bit_length() < 1000 else math.inf


class CoprimeBasis:
    """Pairwise coprime integers of which some rationals are products. Their logarithms are independent."""

    def __init__(self, rationals: Iterable[fmpq]) -> None:
        self.members: list[int] = []
        pending = sorted({int(part) for value in rationals for part in (abs(value.p), value.q)}, reverse=True)
        while pending:
            number = pending.pop()
            for index, member in enumerate(self.members):
                while number % member == 0:
                    number //= member
                if (shared := math.gcd(number, member)) > 1:
                    del self.members[index]
                    pending += [number // shared, member // shared, shared]
                    break
            else:
                if number > 1:
                    self.members.append(number)
        self.members = sorted(map(_smallest_root, self.members))

    def exponents(self, value: fmpq) -> dict[int, int]:
        """The power of each member in one of the rationals."""
        found: dict[int, int] = {}
        for part, step in ((abs(int(value.p)), 1), (int(value.q), -1)):
            for member in self.members:
                while part % member == 0:
                    part //= member
                    found[member] = found.get(member, 0) + step
        return found


def _smallest_root(number: int) -> int:
    root, degree = fmpz(number), 2
    while root.is_perfect_power():
        while root.root(degree) ** degree != root:
            degree += 1
        root = root.root(degree)
    return int(root)
