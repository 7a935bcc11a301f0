"""The exact number that a Python value means."""

from __future__ import annotations

import fractions
import math
import numbers
import sys
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from flint import fmpq, fmpz

from rsa_exact.algebra.literals import (
    NotANumberError,
    is_computed,
    read_float,
    read_text,
    significant_digits,
)
from rsa_exact.algebra.nodes import Node, Number, Scaled
from rsa_exact.support.errors import RSAError, shorten

_EXACT = (int, fmpq, Scaled, Node)


def read(value: object) -> Number:
    """The exact number that a Python value means."""
    if isinstance(value, int):
        return fmpq(int(value))
    if isinstance(value, fmpq | Scaled | Node):
        return value
    if hasattr(value, "exact_number"):
        number: Number = value.exact_number
        return number
    if isinstance(value, float):
        return read_float(value)
    if is_sympy(value):
        from rsa_exact.algebra.symbolic import from_sympy

        return from_sympy(value)
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, fmpz):
        return fmpq(value)
    if is_numpys(value) and getattr(value, "shape", None) == ():
        # A single-precision number has its own shortest spelling.
        return read(float(str(value)) if value.dtype.kind == "f" else value.item())  # type: ignore[attr-defined]
    if isinstance(value, str | Decimal) and (typed := read_text(str(value))) is not None:
        return typed
    raise NotANumberError(f"{shorten(repr(value))} is not a number")


def computed_in(value: Any) -> str | None:
    """A computed float that is or went into the value, as it prints."""
    if isinstance(value, _EXACT):
        return None
    if hasattr(value, "computed"):
        spelling: str | None = value.computed
        return spelling
    if isinstance(value, float):
        return repr(float(value)) if is_computed(value) else None
    if hasattr(value, "free_symbols") and not hasattr(value, "exact_number"):
        floats = value.atoms(sys.modules["sympy"].Float)
        return min(filter(None, (computed_in(float(x)) for x in floats if x._prec <= 53)), default=None)
    if getattr(value, "shape", None) == () and value.dtype.kind == "f":
        is_long = value.itemsize < 8 and significant_digits(str(value)) > (6 if value.itemsize == 4 else 3)
        return str(value) if is_long else computed_in(float(str(value)))
    return None


def unrounded(operand: Any) -> Any:
    """For a reflected operator: the Fraction on its left, where Python has passed on only a float of it."""
    caller = sys._getframe(2)
    if isinstance(operand, float) and caller.f_globals is vars(fractions):
        return caller.f_locals[caller.f_code.co_varnames[0]]
    return operand


def read_number(value: object, what: str) -> Number:
    try:
        return read(value)
    except NotANumberError as error:
        hint = "does the function return on every path?" if value is None else error.hint
        raise RSAError(f"{what}: {error.message}", hint) from None


def is_sympy(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("sympy"), "Basic", ()))


def is_numpys(value: object) -> bool:
    return type(value).__module__ == "numpy"


def is_truth(value: object) -> bool:
    """Whether it is Python's or NumPy's True or False."""
    return type(value).__name__ in ("bool", "bool_")


def is_infinite(alpha: Any) -> bool:
    """Whether it is math.inf, or the infinity of NumPy or sympy."""
    return not isinstance(alpha, Collection) and bool(alpha == math.inf)


def read_utility(value: object, what: str) -> Number | None:
    """A number, or None for minus infinity, which rules a choice out."""
    return None if not hasattr(value, "exact_number") and value == -math.inf else read_number(value, what)
