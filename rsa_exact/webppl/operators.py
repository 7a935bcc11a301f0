"""JavaScript's operators, with their coercions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from flint import fmpq

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl import drift, numbers
from rsa_exact.webppl.conversions import Caption, to_caption, to_integer, to_number, to_text, type_of
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.numbers import NAN, LogSum
from rsa_exact.webppl.values import NUMBERS, Native, is_missing, is_nan, is_object

Binary = Callable[[Value, Value], Value]
_FRACTIONS = frozenset([int, fmpq])


def plus(a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int:
        return a + b
    if type(a) in NUMBERS and type(b) in NUMBERS:
        return drift.followed(numbers.add(a, b), operator.add, a, b)
    if type(a) is not str or type(b) is not str:
        if not (_is_textual(a) or _is_textual(b)):
            return plus(to_number(a), to_number(b))
        a, b = to_caption(a), to_caption(b)
        if type(a) is Caption or type(b) is Caption:
            left, right = (part.text if type(part) is Caption else part for part in (a, b))
            return Caption(plus(left, right), (a if type(a) is Caption else b).unknown)
    if len(a) + len(b) > 100:
        running().allocate(len(a) + len(b))
    return a + b


def product(a: Value, b: Value) -> Value:
    if type(a) is int and a > 0:  # alpha times a score, on most paths
        if type(b) is LogSum:
            return b if a == 1 else b.scaled(a)
        if type(b) is float:
            return b
    return _times(a, b)


def identical(a: Value, b: Value) -> bool:
    """==="""
    left, right = type(a), type(b)
    if left is right and (left is str or left is bool or left is int):
        return bool(a == b)
    if left in NUMBERS and right in NUMBERS:
        return _equals(a, b)
    if left is Caption or right is Caption:
        raise (a if left is Caption else b).refusal()
    if a is b and isinstance(a, Native) and a.uses > 1:
        raise RSAError(
            "two distributions are compared, which in WebPPL asks whether one call made both",
            "compare their .score(value) or .support()",
        )
    return a is b


def same(a: Value, b: Value) -> bool:
    """As ===, except that NaN is itself."""
    return identical(a, b) or (is_nan(a) and is_nan(b))


def equal(a: Value, b: Value) -> bool:
    """=="""
    kind = type(a)
    if kind is type(b) and (kind is str or kind is int or kind is bool):
        return bool(a == b)
    if kind in NUMBERS and type(b) in NUMBERS:
        return _equals(a, b)
    if is_missing(a) or is_missing(b):
        return is_missing(a) and is_missing(b)
    if (is_object(a) and is_object(b)) or any(callable(x) or isinstance(x, Native) for x in (a, b)):
        return a is b and identical(a, b)
    return order(a, b) == 0


def order(a: Value, b: Value) -> int | None:
    """-1, 0 or 1, or None where either side is not a number."""
    if _is_textual(a) and _is_textual(b):
        left, right = to_text(a), to_text(b)
        return (left > right) - (left < right)
    a, b = to_number(a), to_number(b)
    if (sign := numbers.compare(a, b)) == 0 and not (type(a) is type(b) is int):
        drift.compared(operator.eq, a, b, verdict=True, is_tie=True)
    return sign


def _is_textual(value: Value) -> bool:
    return type(value) is str or (type(value) not in NUMBERS and (type(value) is Caption or is_object(value)))


def _arithmetic(operation: Binary, in_floats: Binary) -> Binary:
    def operate(a: Value, b: Value) -> Value:
        if type(a) not in NUMBERS or type(b) not in NUMBERS:
            a, b = to_number(a), to_number(b)
        result = operation(a, b)
        is_plain = type(result) is LogSum or (type(result) is int and type(a) is int and type(b) is int)
        return result if is_plain else drift.followed(result, in_floats, a, b)

    return operate


def _comparison(plain: Binary, *signs: int) -> Callable[[Value, Value], bool]:
    def holds(a: Value, b: Value) -> bool:
        if type(a) is int and type(b) is int:
            return bool(plain(a, b))
        if type(a) in _FRACTIONS and type(b) in _FRACTIONS:
            return drift.compared(plain, a, b, plain(a, b), is_tie=False)
        if type(a) not in NUMBERS or type(b) not in NUMBERS:
            return order(a, b) in signs
        sign = numbers.compare(a, b)
        return drift.compared(plain, a, b, sign in signs, sign == 0)

    return holds


def _bits(value: Value) -> int:
    if type(value) is bool:
        return int(value)
    return (to_integer(value) + 2**31) % 2**32 - 2**31


def _bitwise(operation: Binary) -> Binary:
    return lambda a, b: _bits(operation(_bits(a), _bits(b)))


minus = _arithmetic(numbers.difference, operator.sub)
divided = _arithmetic(numbers.divide, lambda x, y: x and y and x / y)
_times = _arithmetic(numbers.multiply, lambda x, y: x and y and x * y)
_equals = _comparison(operator.eq, 0)
BINARY: dict[str, Binary] = {
    "+": plus,
    "-": minus,
    "*": product,
    "/": divided,
    "%": _arithmetic(numbers.remainder, lambda x, y: math.fmod(x, y) if y and math.isfinite(x) else NAN),
    "==": equal,
    "===": identical,
    "<": _comparison(operator.lt, -1),
    "<=": _comparison(operator.le, -1, 0),
    ">": _comparison(operator.gt, 1),
    ">=": _comparison(operator.ge, 1, 0),
    "&": _bitwise(operator.and_),
    "|": _bitwise(operator.or_),
    "^": _bitwise(operator.xor),
    "<<": _bitwise(lambda a, b: a << b % 32),
    ">>": _bitwise(lambda a, b: a >> b % 32),
    ">>>": lambda a, b: _bits(a) % 2**32 >> _bits(b) % 32,
}
UNARY: dict[str, Callable[[Value], Value]] = {
    "-": lambda x: _times(-1, x),
    "+": to_number,
    "~": lambda x: ~_bits(x),
    "typeof": type_of,
    "void": lambda _: None,
}
