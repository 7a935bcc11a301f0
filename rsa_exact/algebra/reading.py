"""The exact number that a Python value means."""

from __future__ import annotations

import math
import numbers
from decimal import Decimal

from flint import fmpq, fmpz

from rsa_exact.algebra.literals import NotANumberError, read_float, read_text
from rsa_exact.algebra.nodes import Node, Number, Scaled
from rsa_exact.support.errors import RSAError, shorten


def read(value: object) -> Number:
    """The exact number that a Python value means."""
    if isinstance(value, int):
        return fmpq(int(value))
    if isinstance(value, fmpq | Scaled | Node):
        return value
    if isinstance(value, float):
        return read_float(value)
    if hasattr(value, "exact_number"):
        number: Number = value.exact_number
        return number
    if type(value).__module__.startswith("sympy."):
        from rsa_exact.algebra.symbolic import from_sympy

        return from_sympy(value)
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, fmpz):
        return fmpq(value)
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        # A single-precision number has its own shortest spelling.
        return read(float(str(value)) if value.dtype.kind == "f" else value.item())  # type: ignore[attr-defined]
    if isinstance(value, str | Decimal) and (typed := read_text(str(value))) is not None:
        return typed
    raise NotANumberError(f"{shorten(repr(value))} is not a number")


def read_number(value: object, what: str) -> Number:
    try:
        return read(value)
    except NotANumberError as error:
        hint = "does the function return on every path?" if value is None else error.hint
        raise RSAError(f"{what}: {error.message}", hint) from None


def read_utility(value: object, what: str) -> Number | None:
    """A number, or None for minus infinity, which rules a choice out."""
    return None if not hasattr(value, "exact_number") and value == -math.inf else read_number(value, what)
