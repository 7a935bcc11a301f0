"""Ball arithmetic: each ball contains the true value."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from flint import arb, ctx, fmpq

from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import Number

_SERIES_TERMS = 100  # more than any series here has
_arb_settings = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at this precision, with series uncut. Both are global to the process, so threads take turns."""
    with _arb_settings, ctx.workprec(bits):
        cap, ctx.cap = ctx.cap, _SERIES_TERMS
        try:
            yield
        finally:
            ctx.cap = cap


def enclose(numbers: Iterable[Number], bits: int, at: Mapping[str, fmpq | arb] | None = None) -> list[arb]:
    """A ball for each number, with its parameters at the given values. It is NaN where undefined."""
    with precision(bits):
        return Balls(at or {})(numbers)


class Balls(Evaluator[arb]):
    """Use inside `precision`."""

    def __init__(self, at: Mapping[str, fmpq | arb]) -> None:
        super().__init__()
        self.at = at

    def rational(self, value: fmpq) -> arb:
        return arb(value)

    def parameter(self, name: str) -> arb:
        return arb(self.at[name])

    def pi(self) -> arb:
        return arb.pi()

    def scale(self, coefficient: fmpq, value: arb) -> arb:
        return value * arb(coefficient)

    def whole_power(self, base: arb, exponent: int) -> arb:
        result = 1 / base if exponent < 0 else base
        if abs(exponent) == 1:
            return result
        if 0 in result and abs(exponent) <= 64:  # Arb's power gives NaN on a ball that touches 0
            return self.product([result] * abs(exponent))
        return result ** abs(exponent)


def precisions(start: int) -> Iterator[int]:
    """Rising precisions, up to a cap past which only an exact test can help."""
    bits = start
    while bits <= max(1 << 16, 8 * start):
        yield bits
        bits *= 4 if bits < 4096 else 2


def as_fraction(point: arb) -> fmpq:
    """The midpoint of a ball, exactly."""
    mantissa, exponent = point.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)
