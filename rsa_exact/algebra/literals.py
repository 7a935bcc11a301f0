"""Numbers and names as people type them."""

from __future__ import annotations

import keyword
import math
import re
from fractions import Fraction

from flint import fmpq

from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, shorten

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TYPED = re.compile(rf"([-+]?{DECIMAL})\s*(?:/\s*({DECIMAL})|(%))?")


class NotANumberError(RSAError):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(
            message, hint or 'a number is an int, a float, a Fraction, "1/3" or a sympy expression'
        )


def read_float(value: float) -> fmpq:
    """What its author typed: the shortest decimal, or the small fraction that a long one stands for."""
    if not math.isfinite(value):
        raise NotANumberError(f"{'NaN' if math.isnan(value) else value} is not a finite number")
    spelling = repr(float(value))
    typed = _read_decimal(spelling)
    if len(spelling.partition("e")[0].replace(".", "").strip("-0")) > 15:
        near = Fraction(value).limit_denominator(10_000)
        fraction = fmpq(near.numerator, near.denominator)
        if abs(fraction - typed) * 10**14 <= abs(typed) and typed.q != 1:
            return fraction
    return typed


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


def _read_decimal(text: str) -> fmpq:
    mantissa, _, power = text.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    size = len(mantissa) + (abs(int(power or 0)) if len(power) < 20 else 10**19)
    quotas.require(size, quotas.TYPED_DIGITS, f"digits in {shorten(text, 30)}", "use a shorter number")
    return fmpq(int(whole + fraction)) * fmpq(10) ** (int(power or 0) - len(fraction))
