"""The kinds of value that a program has.

`undefined` is None, an array a list, an object a dict, and a function a Python function. Numbers are in
numbers.py. The program reaches a value's fields only through library/members.py, never as attributes.
"""

from __future__ import annotations

from rsa_exact.webppl.machine import Value
from rsa_exact.webppl.numbers import ALGEBRAIC, LogSum

NUMBERS = ALGEBRAIC | {float, LogSum}
NULL = object()


class Native:
    """An object of the library, such as a distribution."""

    name = "Object"
    uses = 0  # the calls that have given it, where WebPPL would have made a new one for each

    def member(self, name: str) -> Value:
        return None

    def plain(self) -> Value:
        """What JSON.stringify sees."""
        return {}

    def text(self) -> str:
        return self.name


def is_object(value: Value) -> bool:
    return type(value) in (list, dict) or isinstance(value, Native) or callable(value)


def is_missing(value: Value) -> bool:
    return value is None or value is NULL


def is_nan(value: Value) -> bool:
    return type(value) is float and value != value


def is_finite(value: Value) -> bool:
    return type(value) in NUMBERS and type(value) is not float


def is_index(name: str) -> bool:
    return name.isdecimal() and name.isascii() and len(name) <= 10 and name == str(int(name) % (2**32 - 1))


def in_key_order(fields: dict[str, Value]) -> dict[str, Value]:
    """JavaScript lists the keys that are whole numbers first, ascending."""
    indices = sorted(filter(is_index, fields), key=int)
    return dict.fromkeys(indices) | fields if indices else fields
