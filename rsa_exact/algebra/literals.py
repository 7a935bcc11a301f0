"""Numbers and names as people type them."""

from __future__ import annotations

import keyword
import math
import re
from array import array
from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, shorten

TYPED_FLOAT_DIGITS = 12  # nobody types a float with more
DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TYPED = re.compile(rf"([-+]?{DECIMAL})\s*(?:/\s*({DECIMAL})|(%))?")


class NotANumberError(RSAError):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(
            message, hint or 'a number is an int, a float, a Fraction, "1/3" or a sympy expression'
        )


def read_float(value: float) -> fmpq:
    """What its author meant: its shortest decimal, or the short number that a long one stands for."""
    return _meant(float(value))[0]


def is_computed(value: float) -> bool:
    """Whether it has too many digits to have been typed, and stands for no short number."""
    return math.isfinite(value) and _meant(float(value))[1]


def significant_digits(spelling: str) -> int:
    return len(spelling.partition("e")[0].replace(".", "").strip("-0"))


def read_text(text: str) -> fmpq | None:
    """A decimal, a fraction or a percentage; None for any other text."""
    match = _TYPED.fullmatch(text.strip().replace("−", "-"))
    if not match:
        return None
    above, below, percent = match.groups()
    divisor = _read_decimal(below) if below else fmpq(100 if percent else 1)
    return _read_decimal(above) / divisor if divisor else None


def checked_name(name: str) -> str:
    """A parameter's name, if formulas can be printed with it."""
    if (
        not name.isidentifier()
        or keyword.iskeyword(name)
        or name in ("E", "pi", "exp", "log", "sqrt", "gamma")
    ):
        raise RSAError(
            f"a parameter cannot be called {shorten(name)!r}",
            "use a Python identifier other than E, pi, exp, log, sqrt and gamma, which formulas reserve",
        )
    return name


def as_python(value: fmpq) -> int | Fraction:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


@lru_cache(maxsize=4096)
def _meant(value: float) -> tuple[fmpq, bool]:
    """The number, and whether it is computed. Few floats come this near a short number by chance."""
    if not math.isfinite(value):
        raise NotANumberError(f"{'NaN' if math.isnan(value) else value} is not a finite number")
    printed, digits = _read_decimal(repr(value)), significant_digits(repr(value))
    if digits <= TYPED_FLOAT_DIGITS or (value.is_integer() and abs(value) <= 2**53):
        return printed, False
    near = Fraction(value).limit_denominator(10**6)
    if float(near) == value and abs(near.numerator) * near.denominator <= 10**10:  # a quotient, as 12/19
        return fmpq(near.numerator, near.denominator), False
    if _is_widened(value, spelling := f"{value:.5e}"):
        return _read_decimal(spelling), False
    for short in (Fraction(f"{value:.9f}"), near.limit_denominator(1000)) if 0 < value < 0.1 else ():
        if 1 - float(1 - short) == value:  # a remainder, as 1 - 0.9999, whose rounding is that of 1
            return fmpq(short.numerator, short.denominator), False
    if digits > 15:  # a few roundings away from a short number, as 1 - 0.7
        near = near.limit_denominator(10_000)
        for close in (_read_decimal(f"{value:.8e}"), fmpq(near.numerator, near.denominator)):
            if abs(close - printed) * 10**14 <= abs(printed) and abs(close.p) < 10**9:
                return close, False
    return printed, True


def _is_widened(value: float, spelling: str) -> bool:
    """Whether it is that short decimal in single precision, which pandas and `tolist` hand on as a double."""
    return array("f", [float(spelling)])[0] == value and value.as_integer_ratio()[0].bit_length() > 12


def _read_decimal(text: str) -> fmpq:
    mantissa, _, power = text.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    size = len(mantissa) + (abs(int(power or 0)) if len(power) < 20 else 10**19)
    quotas.require(size, quotas.TYPED_DIGITS, f"digits in {shorten(text, 30)}", "use a shorter number")
    return fmpq(int(whole + fraction)) * fmpq(10) ** (int(power or 0) - len(fraction))
