"""The choices that a certificate makes for the checker's arithmetic. A wrong one can only fail a step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from flint import fmpq

from rsa_exact.algebra.nodes import Number, key


class Size:
    """t**k * exp(rates[0] * t + rates[1] * t**2 + ...)."""

    def __init__(self, k: fmpq, rates: Sequence[Number]) -> None:
        self.k, self.rates, self.key = k, rates, tuple(map(key, (k, *rates)))


class Hints:
    most_work = 6_000_000  # units in all the terms of one expansion, of about 100 bytes each

    def __init__(self, bases: Sequence[int] = (), sizes: Iterable[Size] = ()) -> None:
        """Integers under powers and logarithms are split over the bases. The sizes are said to fall."""
        self.bases, self.ranks = bases, {size.key: rank for rank, size in enumerate(sizes)}

    def leading(self, sizes: list[Size]) -> Size:
        return min(sizes, key=lambda size: self.ranks.get(size.key, len(self.ranks)))

    def with_bases(self, numbers: Sequence[Number], test: Callable[[Sequence[int]], bool]) -> bool:
        """A test of the numbers that needs the bases. The search overrides this, to find them."""
        return test(self.bases)
