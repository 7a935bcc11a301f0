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
    if not math.isfinite(value):
        raise NotANumberError(f"{'NaN' if math.isnan(value) else value} is not a finite number")
    short = _short_number(float(value))
    return _read_decimal(repr(float(value))) if short is None else short


def is_computed(value: float) -> bool:
    """Whether it has too many digits to have been typed, and stands for no short number."""
    return math.isfinite(value) and _short_number(float(value)) is None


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
        not isinstance(name, str)
        or not name.isidentifier()
        or keyword.iskeyword(name)
        or name in ("E", "pi", "exp", "log", "sqrt", "gamma")
    ):
        raise RSAError(
            f"a parameter cannot be called {shorten(repr(name))}",
            "use a Python identifier other than E, pi, exp, log, sqrt and gamma, which formulas reserve",
        )
    return name


def as_python(value: fmpq) -> int | Fraction:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


@lru_cache(maxsize=4096)
def _short_number(value: float) -> fmpq | None:
    """The number that the float stands for, if it is short. Few floats come this near one by chance."""
    digits = significant_digits(repr(value))
    if digits <= TYPED_FLOAT_DIGITS or (value.is_integer() and abs(value) <= 2**53):
        return _read_decimal(repr(value))
    p, q = _convergent(value, 10**6)
    if p / q == value and abs(p) * q <= 10**10:  # a quotient, as 12/19
        return fmpq(p, q)
    if _is_widened(value, spelling := f"{value:.5e}"):
        return _read_decimal(spelling)
    if 0 < value < 0.1:  # a remainder, as 1 - 0.9999, whose rounding is that of 1
        for above, below in (round(value * 10**9), 10**9), (p, q) if q <= 1000 else (0, 1):
            if 1 - (below - above) / below == value:
                return fmpq(above, below)
    if digits > 15:  # a few roundings away from a short number, as 1 - 0.7
        if abs(value) < 10**9 and math.isclose(float(spelling := f"{value:.8e}"), value, rel_tol=1e-14):
            return _read_decimal(spelling)
        if q <= 10_000 and abs(p) < 10**9 and math.isclose(p / q, value, rel_tol=1e-14):
            return fmpq(p, q)
    return None


def _convergent(value: float, most: int) -> tuple[int, int]:
    """The last convergent of its continued fraction with such a denominator. Fractions take far longer."""
    above, below = value.as_integer_ratio()
    earlier_p, earlier_q, p, q = 0, 1, 1, 0
    while below and (whole := above // below) * q + earlier_q <= most:
        earlier_p, earlier_q, p, q = p, q, whole * p + earlier_p, whole * q + earlier_q
        above, below = below, above - whole * below
    return p, q


def _is_widened(value: float, spelling: str) -> bool:
    """Whether it is that short decimal in single precision, which pandas and `tolist` hand on as a double."""
    return array("f", [float(spelling)])[0] == value and value.as_integer_ratio()[0].bit_length() > 12


def _read_decimal(text: str) -> fmpq:
    mantissa, _, power = text.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    size = len(mantissa) + (abs(int(power or 0)) if len(power) < 20 else 10**19)
    quotas.require(size, quotas.TYPED_DIGITS, f"digits in {shorten(text, 30)}", "use a shorter number")
    return fmpq(int(whole + fraction)) * fmpq(10) ** (int(power or 0) - len(fraction))
