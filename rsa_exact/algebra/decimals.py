"""Correctly rounded decimals, with ties to even."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral

from flint import arb, fmpq, fmpz

from rsa_exact.algebra.arithmetic import sub
from rsa_exact.algebra.balls import as_fraction, enclose, precision, precisions
from rsa_exact.algebra.nodes import Number, is_rational, parameters_of
from rsa_exact.algebra.rationals import TooLargeError, as_rational
from rsa_exact.algebra.signs import is_zero, undefined
from rsa_exact.support import quotas
from rsa_exact.support.errors import LimitError, RSAError

_PLAIN_EXPONENT = 10_000  # up to this power of 2, a ball's ends are rounded as exact fractions

Rounded = tuple[fmpz, int]  # digits d and the exponent e of d.ddd * 10**e


def decimals(numbers: Sequence[Number], digits: int) -> list[str]:
    """Each number to so many significant digits."""
    check_digits(digits)
    digits = int(digits)
    if free := parameters_of(numbers):
        raise RSAError(f"decimals need a value for {' and '.join(free)}", f"set it first, as in {free[0]}=1")
    found = {index: _round(x, digits) for index, x in enumerate(numbers) if isinstance(x, fmpq)}
    for attempt, bits in enumerate(precisions(digits * 10 // 3 + 48)):
        pending = [index for index in range(len(numbers)) if index not in found]
        if not pending:
            break
        balls = enclose([numbers[index] for index in pending], bits)
        with precision(bits):
            for index, ball in zip(pending, balls):
                rounded = round_ball(ball, digits)
                if rounded is None and attempt == 1:
                    rounded = _round_tie(numbers[index], ball, digits)
                if rounded is not None:
                    found[index] = rounded
    if len(found) < len(numbers):
        ball = next(ball for index, ball in zip(pending, balls) if index not in found)
        if not ball.is_finite():
            raise undefined()
        raise LimitError(
            f"cannot decide how a number rounds to {digits} digits: it lies in {ball.str(digits + 5)}",
            "it is extremely near a tie or zero; ask for one more digit",
        )
    return [spell(*found[index]) for index in range(len(numbers))]


def check_digits(digits: int) -> None:
    if not isinstance(digits, Integral) or digits < 1:
        raise RSAError(f"the number of digits must be a positive integer, not {digits!r}")
    quotas.require(digits, quotas.DIGITS, "digits", "ask for fewer")


def round_outwards(value: fmpq, digits: int, up: bool) -> str:
    """A decimal of so many digits that is at least (up) or at most the value."""
    if not value:
        return "0"
    shift = digits - 1 - _exponent(abs(value))
    scaled = value * fmpq(10) ** shift
    return spell(*_round(fmpq(scaled.ceil() if up else scaled.floor()) / fmpq(10) ** shift, digits))


def _exponent(value: fmpq) -> int:
    """floor(log10(value)) for a positive value."""
    exponent = (value.p.bit_length() - value.q.bit_length()) * 30103 // 100000
    while fmpq(10) ** exponent > value:
        exponent -= 1
    while fmpq(10) ** (exponent + 1) <= value:
        exponent += 1
    return exponent


def _round(value: fmpq, digits: int) -> Rounded:
    if not value:
        return fmpz(0), 0
    exponent = _exponent(abs(value))
    mantissa = (value * fmpq(10) ** (digits - 1 - exponent)).round()  # type: ignore[attr-defined]
    return (mantissa // 10, exponent + 1) if abs(mantissa) == fmpz(10) ** digits else (mantissa, exponent)


def round_ball(ball: arb, digits: int) -> Rounded | None:
    """The rounding that all points of the ball share, if they do."""
    if not (ball > 0 or ball < 0) or ball.rel_accuracy_bits() < digits * 3:
        return None
    shift = 0
    if abs(ball.mid().man_exp()[1]) > _PLAIN_EXPONENT:
        shift = int((abs(ball).log() / arb.const_log10()).mid().floor().fmpz())
        ball = ball / arb(10) ** shift
        if not arb("1e-3") < abs(ball) < 1000:
            return None
    lower, upper = (_round(as_fraction(end), digits) for end in (ball.lower(), ball.upper()))
    return (lower[0], lower[1] + shift) if lower == upper else None


def _round_tie(number: Number, ball: arb, digits: int) -> Rounded | None:
    """No ball settles an exact zero or an exact tie, so test for them."""
    if not ball.is_finite():
        return None
    if is_rational(number):
        with suppress(TooLargeError):
            return _round(as_rational([number], quotas.NUMBER_DIGITS // 10)[0], digits)
    if 0 in ball:
        return (fmpz(0), 0) if is_zero(number) else None
    if abs(ball.mid().man_exp()[1]) > _PLAIN_EXPONENT + 16 * digits:
        return None
    mantissa, exponent = _round(as_fraction(ball), digits + 1)
    tie = fmpq(mantissa) * fmpq(10) ** (exponent - digits)
    return (
        _round(tie, digits) if ball.rel_accuracy_bits() > 4 * digits and is_zero(sub(number, tie)) else None
    )


def spell(mantissa: fmpz, exponent: int) -> str:
    sign, figures = "-" * (mantissa < 0), str(abs(mantissa))
    if -5 <= exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{figures}"
    plain = 0 <= exponent < len(figures)
    point = exponent + 1 if plain else 1
    text = f"{sign}{figures[:point]}.{figures[point:]}".rstrip(".")
    return text if plain else f"{text}e{'+' * (exponent > 0)}{fmpz(exponent)}"
