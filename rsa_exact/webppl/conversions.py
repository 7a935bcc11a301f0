"""JavaScript's conversions: of any value to a truth value, a number, a string, an array or an object."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal

from flint import fmpq

from rsa_exact.algebra.literals import DECIMAL, read_text
from rsa_exact.algebra.nodes import parameters_of
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.webppl import drift, numbers
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.numbers import INFINITY, NAN, Real
from rsa_exact.webppl.values import NULL, NUMBERS, Native, is_missing, is_object

_DECIMAL = re.compile(rf"[-+]?{DECIMAL}")
_WORDS = {"": 0, "Infinity": INFINITY, "+Infinity": INFINITY, "-Infinity": -INFINITY}


class Caption:
    """A string whose characters are not known, as with a formula in it. It can only be extended and shown."""

    def __init__(self, text: str, unknown: Value) -> None:
        self.text, self.unknown = text, unknown

    def refusal(self) -> RSAError:
        if type(self.unknown) in NUMBERS:
            return numbers.depends(self.unknown, "a string")
        return RSAError(
            f"{describe(self.unknown)} is used as a string or a number", "look for a missing call or sample"
        )


def truthy(value: Value) -> bool:
    if value is True or value is False:
        return value
    kind = type(value)
    if kind is str or kind is int:
        return bool(value)
    if kind is fmpq:
        return bool(value or drift.rounded(bool, value))
    if kind in NUMBERS:
        return bool(numbers.compare(value, 0))
    return value is not None and value is not NULL


def type_of(value: Value) -> str:
    if type(value) in NUMBERS:
        return "number"
    names = {str: "string", Caption: "string", bool: "boolean", type(None): "undefined"}
    return names.get(type(value)) or ("function" if callable(value) else "object")


def to_number(value: Value) -> Real:
    if type(value) in NUMBERS:
        return value
    if type(value) is bool:
        return int(value)
    if is_missing(value):
        return NAN if value is None else 0
    text = to_text(value).strip()
    if _DECIMAL.fullmatch(text):
        figures, _, exponent = text.lower().partition("e")
        if 4 < len(exponent) < 20:  # as toPrecision writes a probability that is 0 to a float
            return numbers.multiply(to_number(figures), numbers.power(10, int(exponent)))
        if (number := read_text(text)) is not None:
            return numbers.real(number)
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,99}|0[bB][01]{1,99}|0[oO][0-7]{1,99}", text):
        return int(text, 0)
    return _WORDS.get(text, NAN)


def to_integer(value: Value, default: int = 0) -> int:
    """As an index or a count: rounded towards zero."""
    if type(value) is int or value is None:
        return default if value is None else value
    whole = drift.rounded(numbers.truncate, to_number(value))
    return whole if type(whole) is int else 0 if whole != whole else 2**53 if whole > 0 else -(2**53)


def to_text(value: Value) -> str:
    kind = type(value)
    if kind is str:
        text: str = value
        return text
    if kind is int and abs(value) < 10**21:
        return str(value)
    if kind in NUMBERS:
        return _float_text(numbers.nearest_float(value))
    if kind is list:
        return join(value, ",")
    if kind is dict:
        return "[object Object]"
    if caption := _caption(value):
        raise caption.refusal()
    return "undefined" if value is None else "null" if value is NULL else "true" if value else "false"


def to_caption(value: Value) -> str | Caption:
    """As `to_text`, for a value whose text may not be known."""
    if type(value) in NUMBERS and numbers.is_symbolic(value):
        return Caption(f"(a formula in {', '.join(parameters_of([numbers.exact(value)]))})", value)
    return _caption(value) or to_text(value)


def _caption(value: Value) -> Caption | None:
    if isinstance(value, Native) or callable(value):
        return Caption("function" if callable(value) else value.text(), value)
    return value if type(value) is Caption else None


def join(values: Iterable[Value], separator: str) -> str:
    texts = ["" if is_missing(value) else to_text(value) for value in values]
    running().allocate(sum(map(len, texts)) + len(texts) * len(separator))
    return separator.join(texts)


def elements(value: Value, what: str = "this function") -> list[Value]:
    """What a list function walks over."""
    if type(value) is list:
        return value
    if type(value) is str:
        return list(value)
    raise RSAError(f"{what} needs an array, and got {describe(value)}", "check the order of the arguments")


def fields(value: Value) -> dict[str, Value]:
    if type(value) is list or type(value) is str:
        running().spend(len(value))
        return {str(place): element for place, element in enumerate(value)}
    if isinstance(value, Native | Caption):
        raise RSAError(
            f"the fields of {describe(value)} cannot be listed", "use .support() and .score(value)"
        )
    return value if type(value) is dict else {}


def has(key: Value, owner: Value) -> bool:
    return to_text(key) in fields(owner)


def describe(value: Value) -> str:
    """For error messages."""
    if isinstance(value, Native) and not callable(value):
        return f"a {value.name}"
    if is_object(value):
        return "an array" if type(value) is list else "a function" if callable(value) else "an object"
    text = to_caption(value)
    return shorten(
        text.text if isinstance(text, Caption) else f'"{text}"' if type(value) is str else text, 40
    )


def _float_text(x: float) -> str:
    if x != x or abs(x) == INFINITY:
        return "NaN" if x != x else "Infinity" if x > 0 else "-Infinity"
    if 1e-6 <= abs(x) < 1e21 or not x:
        return format(Decimal(repr(x or 0.0)), "f").removesuffix(".0")
    return re.sub(r"e([-+])0", r"e\1", repr(x))
