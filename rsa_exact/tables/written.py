"""A cell as text: how a Python value is written in one, and which spellings are numbers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from flint import fmpq

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.reading import read

DECIMAL = re.compile(r"[-+−]?(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?\s*(%?)")
FRACTION = re.compile(r"-?[0-9]+/0*[1-9][0-9]*")
INFINITY = re.compile(r"(?i)[-+−]?(?:inf|infinity|∞)")
NAN = re.compile(r"(?i)[-+−]?nan|#(?:num|div/0|value)!")
ABSENT = re.compile(r"(?i)na|<na>|#?n/a|null|none|missing")  # an omitted zero, or else NaN


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (DECIMAL, FRACTION, INFINITY, NAN, ABSENT))


def is_empty(text: str) -> bool:
    return not text or bool(ABSENT.fullmatch(text) or NAN.fullmatch(text))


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
