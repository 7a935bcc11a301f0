"""The methods that write a number. They round the exact number, with halves away from zero."""

from __future__ import annotations

import math
from decimal import Decimal

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl import drift, numbers
from rsa_exact.webppl.conversions import Caption, describe, to_caption, to_integer, to_text
from rsa_exact.webppl.machine import Value
from rsa_exact.webppl.numbers import Real
from rsa_exact.webppl.operators import identical


def _count(given: Value, least: int) -> int:
    if not least <= (count := to_integer(given)) <= 100:
        raise RSAError(f"cannot write {describe(given)} digits", f"ask for {least} to 100")
    return count


def _rounded(x: Real, places: int) -> Decimal:
    unit = numbers.power(10, places)
    whole = drift.written(lambda y: numbers.rounded(numbers.multiply(numbers.absolute(y), unit)), x)
    return Decimal(f"{'-' * (numbers.sign(x) < 0)}{whole}e{-places}")


def _significant(x: Real, digits: int) -> Decimal:
    if not numbers.sign(x):
        return _rounded(x, digits - 1)
    size = float(abs(numbers.ball(numbers.exact(x))).log()) / math.log(10)
    places = digits - 1 - math.floor(size - 1e-9)  # one too many at most, before rounding carries
    while len((figures := _rounded(x, places)).as_tuple().digits) > digits:
        places -= 1
    return figures


def _is_unwritable(x: Real) -> bool:
    return type(x) is float or numbers.is_symbolic(x)


def _to_fixed(x: Real, places: Value) -> str | Caption:
    if _is_unwritable(x) or numbers.compare(numbers.absolute(x), 10**21) != -1:
        return to_caption(x)
    return format(_rounded(x, _count(places, 0)), "f")


def _to_precision(x: Real, digits: Value) -> str | Caption:
    if _is_unwritable(x) or digits is None:
        return to_caption(x)
    figures = _significant(x, count := _count(digits, 1))
    return format(figures, "f" if -7 < figures.adjusted() < count or not figures else "e")


def _to_exponential(x: Real, places: Value) -> str | Caption:
    if _is_unwritable(x):
        return to_caption(x)
    figures = Decimal(to_text(x)).normalize() if places is None else _significant(x, _count(places, 0) + 1)
    return format(figures, "e") if figures else f"{figures:f}e+0"


def _to_string(x: Real, base: Value) -> str | Caption:
    if base is None or identical(base, 10):
        return to_caption(x)
    if type(x := numbers.real(x)) is not int or type(base) is not int or base not in (2, 8, 16):
        raise RSAError("toString writes whole numbers in base 2, 8 or 16, and others in base 10")
    return format(x, {2: "b", 8: "o", 16: "x"}[base])


METHODS = {
    "toFixed": _to_fixed,
    "toPrecision": _to_precision,
    "toExponential": _to_exponential,
    "toString": _to_string,
}
