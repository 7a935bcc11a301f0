"""WebPPL's floats, followed beside the exact fractions, only to say where they would branch otherwise.

They never decide anything. The machine keeps a computed fraction's float by the fraction's identity, so a
whole number whose float has drifted stays an fmpq. An unknown float, as of a probability, is NaN.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

from flint import fmpq

from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.rationals import as_float
from rsa_exact.webppl import numbers
from rsa_exact.webppl.machine import Value, current_line, running
from rsa_exact.webppl.numbers import NAN, LogSum, Real

T = TypeVar("T")

_HAIR = fmpq(1, 10**30)
_CERTAIN = "WebPPL's floats take another branch here than the exact numbers do, so its answer may differ"
_POSSIBLE = "WebPPL's floats may take another branch here: the numbers are tied, or too close for floats"


def float_of(x: Real) -> float:
    if type(x) is fmpq:
        return (running().floats.get(id(x)) or _keep(x, as_float(x)))[1]
    return as_float(x) if type(x) is int else x if type(x) is float else NAN


def followed(result: Real, operation: Callable[[float, float], float], a: Real, b: Real) -> Real:
    """The exact result of an operation, with its float."""
    kind = type(result)
    if (kind is not fmpq and kind is not int) or result is a or result is b:
        return result
    return _with_float(result, operation(float_of(a), float_of(b)))


def summed(total: Real, terms: Sequence[Real]) -> Real:
    if type(total) not in (int, fmpq):
        return total
    return _with_float(total, reduce(operator.add, map(float_of, terms), 0.0))


def unfollowed(result: Real) -> Real:
    """A result that WebPPL gets in a way that is not followed, as through logarithms."""
    return _with_float(result, NAN) if type(result) is fmpq else result


def compared(holds: Callable[[float, float], Value], a: Real, b: Real, verdict: bool, is_tie: bool) -> bool:
    """The exact verdict of a comparison, after a note if floats would not share it."""
    if a is not b:
        x, y = float_of(a), float_of(b)
        if x == x and y == y:
            if holds(x, y) != verdict:
                _note(_CERTAIN)
        elif type(a) is not float and type(b) is not float and _are_close(a, b, is_tie):
            _note(_POSSIBLE)
    return verdict


def rounded(rounding: Callable[[Real], Real], x: Real) -> Real:
    """rounding(x), or any other step function, after a note if the float would fall on another step."""
    result = rounding(x)
    if type(x) is fmpq:
        if (value := float_of(x)) != value:
            if rounding(x - _HAIR) != rounding(x + _HAIR):
                _note(_POSSIBLE)
        elif value != as_float(x) and math.isfinite(value) and rounding(read_text(repr(value))) != result:
            _note(_CERTAIN)
    return result


def written(write: Callable[[Real], T], x: Real) -> T:
    """write(x), after a note if the float, which is not quite 1.005, has other digits."""
    text = write(x)
    value = float_of(x) if type(x) is fmpq else NAN
    if math.isfinite(value) and write(fmpq(*value.as_integer_ratio())) != text:
        _note("WebPPL's floats give other digits here than the exact numbers do")
    return text


def merged(a: Value, b: Value) -> None:
    """Two equal values count as one, where their floats may be two."""
    if a is not b and fmpq in (type(a), type(b)) and abs(float_of(a) - float_of(b)) > 0:
        _note(_CERTAIN)


def tied() -> None:
    """A tie between numbers whose floats are not followed."""
    _note(_POSSIBLE)


def used_as_key(x: fmpq) -> None:
    if abs(float_of(x) - as_float(x)) > 0:
        _note(_CERTAIN)


def _are_close(a: Real, b: Real, is_tie: bool) -> bool:
    if is_tie or type(a) is LogSum or type(b) is LogSum:
        return is_tie and (type(a) is LogSum or not numbers.is_symbolic(a))
    return _nearest(a) == _nearest(b)


def _nearest(x: Real) -> float:
    if type(x) in (int, fmpq):
        return as_float(x)
    return NAN if numbers.is_symbolic(x) else float(numbers.ball(x))


def _with_float(x: int | fmpq, value: float) -> Real:
    is_plain = type(x) is int and (value == x or abs(x) > 2**53)
    return x if is_plain else _keep(fmpq(x), value)[0]


def _keep(x: fmpq, value: float) -> tuple[fmpq, float]:
    machine = running()
    if len(machine.floats) > machine.room_for_floats:  # drop those that only this table still holds
        machine.floats = {at: pair for at, pair in machine.floats.items() if sys.getrefcount(pair[0]) > 2}
        machine.room_for_floats = 2 * len(machine.floats) + 50_000
    pair = machine.floats[id(x)] = x, value
    return pair


def _note(text: str) -> None:
    running().note(text, current_line())
