"""Numbers as they were written, since their spelling shows how precise they are."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import ZERO
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.reading import read

ABSENT = "NA"  # stands for an omitted zero, or else for NaN
_ABSENT = re.compile(r"(?i)na|<na>|#?n/a|null|none|missing")
_SPECIAL = re.compile(r"(?i)[-+−]?(?:nan|inf|infinity|∞)|#(?:num|div/0|value)!")
_DECIMAL = re.compile(r"[-+−]?(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?\s*(%?)")
_FRACTION = re.compile(r"-?[0-9]+/0*[1-9][0-9]*")


class Written(NamedTuple):
    text: str
    value: float
    exact: fmpq = ZERO  # if the value is finite
    digits: int = 0  # significant ones
    last: int = 0  # the power of ten that the last digit counts


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_DECIMAL, _SPECIAL, _ABSENT, _FRACTION))


def spell(value: Any) -> str:
    """The text of a cell. A float has the shortest spelling of its own type."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, Mapping | list | tuple):
        return f"a {type(value).__name__}"
    if value is None:
        return "null"
    if hasattr(value, "exact_number") or hasattr(value, "free_symbols"):
        return decimals([read(value)], 30)[0]
    if hasattr(value, "__array__") and getattr(value, "shape", None) == ():
        value = value.__array__()[()]
    return str(fmpq(value) if type(value) is int else value)


def parse(text: str) -> Written | None:
    if match := _DECIMAL.fullmatch(text):
        whole, fraction, exponent, percent = match.groups("")
        exact = read_text(text)
        assert exact is not None
        last = int(exponent or 0) - len(fraction) - 2 * len(percent)
        return Written(text, as_float(exact), exact, len((whole + fraction).lstrip("0")), last)
    if _FRACTION.fullmatch(text) and (exact := read_text(text)) is not None:
        return Written(text, as_float(exact), exact, 17, -400)
    if _ABSENT.fullmatch(text):
        return Written(ABSENT, math.nan)
    if _SPECIAL.fullmatch(text):
        infinite = "inf" in text.lower() or "∞" in text
        return Written(text, math.nan if not infinite else -math.inf if text[0] in "-−" else math.inf)
    return None
