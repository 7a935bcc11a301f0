"""Certified signs and comparisons."""

from __future__ import annotations

from flint import fmpq

from rsa_exact.algebra.arithmetic import log, power, scale, sub
from rsa_exact.algebra.balls import enclose, precisions
from rsa_exact.algebra.nodes import MINUS_ONE, Number, is_constant, is_positive, is_rational, is_whole
from rsa_exact.algebra.rationals import TooLargeError, as_rational
from rsa_exact.algebra.simplifying import tidy, uncancelled, vanishes
from rsa_exact.support import quotas
from rsa_exact.support.errors import LimitError, RSAError


def sign(number: Number) -> int | None:
    """-1, 0 or 1. With parameters: the sign at all their positive values, or None if that is not evident."""
    if isinstance(number, fmpq):
        return (number > 0) - (number < 0)
    if (evident := _evident(number)) is not None:
        return evident
    if is_constant(number):
        return _constant_sign(number)
    if vanishes(number, budget=50_000):
        return 0
    cleared = tidy(number)
    return None if cleared is None else _evident(cleared)


def compare(left: Number, right: Number) -> int | None:
    """The sign of left - right."""
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        return (left > right) - (left < right)
    return 0 if left == right else sign(sub(left, right))


def real_power(base: Number, exponent: Number) -> Number:
    """A power, refused where the base is a negative constant whose form does not show it."""
    return power(base if is_whole(exponent) else _unless_negative(base), exponent)


def real_log(number: Number) -> Number:
    return log(_unless_negative(number))


def _unless_negative(number: Number) -> Number:
    """For a constant that is not positive, its sign: arithmetic refuses that, or gives the same result."""
    return fmpq(found or 0) if is_constant(number) and (found := sign(number)) != 1 else number


def _constant_sign(number: Number, is_cleared: bool = False) -> int:
    """The sign of a number without parameters, or an error: never a guess."""
    for attempt, bits in enumerate(precisions(64)):
        (ball,) = enclose([number], bits)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if attempt == 1 and is_zero(number):
            return 0
    if ball.is_nan():
        raise undefined()
    if not is_cleared and (cleared := uncancelled(number)) is not None:
        return _constant_sign(cleared, is_cleared=True)
    reach = ball.abs_upper().str(3, radius=False)
    raise LimitError(
        f"cannot tell whether a number is exactly 0: it lies within {reach} of it",
        "two quantities may be tied here in a way that algebra does not show",
    )


def is_zero(number: Number) -> bool:
    """True only if a number without parameters is exactly 0."""
    if is_rational(number):
        try:
            return not as_rational([number], quotas.NUMBER_DIGITS // 10)[0]
        except TooLargeError:
            pass
    return vanishes(number)


def undefined() -> RSAError:
    return LimitError(
        "a number cannot be evaluated: it is too large, or it is not a real number",
        "look for a tower of powers, a division by zero, or a root or logarithm of a negative number",
    )


def _evident(number: Number) -> int | None:
    if is_positive(number):
        return 1
    return -1 if is_positive(scale(MINUS_ONE, number)) else None
