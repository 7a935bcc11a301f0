"""JavaScript's numbers, exactly.

A whole number is an `int`, and a `float` is only ever infinite or NaN. Any other number is one of the
algebra's, a ball (see calculators.py) or a `LogSum`.
Whatever is assumed of a symbolic number's sign becomes a guard.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

from flint import arb, fmpq

from rsa_exact.algebra import arithmetic, nodes, signs
from rsa_exact.algebra.balls import as_fraction, enclose, precision
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, ZERO, Node, Number, Scaled, is_constant, is_positive
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.simplifying import uncancelled
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError
from rsa_exact.webppl.calculators import PLAIN_BITS, Amount, UndecidedError
from rsa_exact.webppl.machine import running

Real: TypeAlias = Any

INFINITY, NAN = math.inf, math.nan
HALF = fmpq(1, 2)
ALGEBRAIC = frozenset([int, fmpq, arb, Scaled, *Node.__subclasses__()])
_MOST_LOGS = 32
_BALL_BITS = 128


class LogSum:
    """multiple * log(base) + rest, where the rest may be another. Most end in `exp`, and not in a node."""

    __slots__ = ("_factor", "_scaled", "base", "chance", "length", "multiple", "rest", "weight")

    def __init__(self, multiple: Real, base: Amount, rest: Real = 0, weight: Amount = None) -> None:
        self.multiple, self.base, self.rest = multiple, base, rest
        self.length: int = 1 + rest.length if type(rest) is LogSum else 1
        self.weight = weight  # its exp, once known
        self.chance: Real = None  # the weight, as Math.exp gives it
        self._factor: Real = None

    def scaled(self, factor: Real) -> LogSum:
        """Speaker after speaker multiplies one score by one alpha, so the last result is kept."""
        if self._factor is not factor:
            rest = self.rest and multiply(factor, self.rest)
            self._scaled, self._factor = LogSum(multiply(self.multiple, factor), self.base, rest), factor
        return self._scaled


def exact(x: Real) -> Amount:
    """A finite number as the calculator has it."""
    if type(x) is int:
        return fmpq(x)
    if type(x) is LogSum:
        calculator, terms = running().calculator, []
        while type(x) is LogSum:
            terms.append(times(exact(x.multiple), calculator.call("log", x.base)))
            x = x.rest
        return calculator.add([*terms, exact(x)])
    if type(x) is float:
        raise RSAError(f"a finite number is needed here, not {'NaN' if x != x else 'an infinite one'}")
    return x


def real(number: Amount) -> Real:
    return int(number.p) if type(number) is fmpq and number.q.bit_length() == 1 else number


def is_symbolic(x: Real) -> bool:
    return type(x) not in (int, fmpq, float) and type(x := exact(x)) is not arb and not is_constant(x)


def times(a: Amount, b: Amount) -> Amount:
    if a is ONE or b is ONE:
        return b if a is ONE else a
    left, right = type(a), type(b)
    if left is arb:  # a ball is never 0, and a fraction may be
        if right is arb or right is fmpq:
            return a * b if right is arb or b else ZERO
    elif left is fmpq and right is arb:
        return b * a if a else ZERO
    elif left is fmpq and right is fmpq and (product := a * b).height_bits() <= PLAIN_BITS:
        return product
    return running().calculator.mul(a, b)


def sum_of(terms: Iterable[Amount]) -> Amount:
    return running().calculator.add(terms)


def raised(base: Amount, exponent: Real) -> Amount:
    """The base must be positive, unless the exponent is an int."""
    if type(exponent) is int:
        return base if exponent == 1 else running().calculator.power(base, exponent)
    return running().calculator.power(base, exact(exponent))


def add(a: Real, b: Real) -> Real:
    left, right = type(a), type(b)
    if left is int and right is int:
        return a + b
    if left is float or right is float:
        return (a if left is float else 0) + (b if right is float else 0)
    if (left is fmpq or left is int) and (right is fmpq or right is int):
        if (total := a + b).height_bits() <= PLAIN_BITS:
            return real(total)
    elif not a or not b:
        return a or b
    elif left is LogSum and right is LogSum:
        if a.length + b.length <= _MOST_LOGS:
            longer, shorter = (b, a) if a.length < b.length else (a, b)
            return LogSum(shorter.multiple, shorter.base, add(longer, shorter.rest))
    elif left is LogSum or right is LogSum:
        logs, other = (a, b) if left is LogSum else (b, a)
        return LogSum(logs.multiple, logs.base, add(logs.rest, other))
    return real(sum_of((exact(a), exact(b))))


def negate(x: Real) -> Real:
    return -x if type(x) in (int, fmpq, float) else multiply(-1, x)


def subtract(a: Real, b: Real) -> Real:
    return add(a, negate(b))


def difference(a: Real, b: Real) -> Real:
    """a - b, in a form whose digits can be found even if it is a tiny remainder such as 1 - (p + q)."""
    result = subtract(a, b)
    if isinstance(result, Node | Scaled) and is_constant(result) and 0 in ball(result):
        return result if (cleared := uncancelled(result)) is None else real(cleared)
    return result


def multiply(a: Real, b: Real) -> Real:
    left, right = type(a), type(b)
    if left is int and right is int:
        if (result := a * b).bit_length() <= PLAIN_BITS:
            return result
    elif left is int and a == 1:
        return b
    elif left is float or right is float:
        a, b = (
            x if type(x) is float else assume_sign(x, "a multiplier of an infinite score") for x in (a, b)
        )
        return a * b
    elif right is LogSum and left is not LogSum:
        return 0 if left is int and not a else b.scaled(a)
    elif left is LogSum and right is not LogSum:
        return multiply(b, a)
    return real(times(exact(a), exact(b)))


def divide(a: Real, b: Real) -> Real:
    if type(b) is float:
        return NAN if type(a) is float or b != b else 0
    if type(a) in (int, fmpq) and type(b) in (int, fmpq) and b:
        return real(times(exact(a), ONE / b))
    divisor = exact(b)
    if is_symbolic(divisor) and signs.sign(divisor) != 0:
        running().context.guard(divisor, "a divisor", positive=False)
    elif not sign(divisor):
        return multiply(a, INFINITY)
    return multiply(a, real(raised(divisor, -1)))


def remainder(a: Real, b: Real) -> Real:
    if type(a) is int and type(b) is int and a >= 0 and b > 0:
        return a % b
    if type(a) is float or type(b) is float:
        return NAN if type(a) is float or b != b else a
    return subtract(a, multiply(b, truncate(divide(a, b)))) if sign(b) else NAN


def exp(x: Real) -> Real:
    if type(x) is float:
        return 0 if x < 0 else x
    return real(weight_of(x))


def weight_of(score: Real) -> Amount:
    """exp of a finite number."""
    if type(score) is not LogSum:
        return running().calculator.call("exp", exact(score)) if score else ONE
    if score.weight is None:
        weight = raised(score.base, score.multiple)
        score.weight = times(weight_of(score.rest), weight) if score.rest else weight
    return score.weight


def log(x: Real) -> Real:
    if type(x) is float:
        return x if x > 0 else NAN
    number = exact(x)
    found = assume_sign(number, "the argument of Math.log")
    return score_of(number) if found > 0 else NAN if found else -INFINITY


def score_of(weight: Amount) -> Real:
    """log of a number that is known to be positive."""
    return 0 if type(weight) is fmpq and weight == ONE else LogSum(1, weight, 0, weight)


def power(base: Real, exponent: Real) -> Real:
    exponent = real(exponent)
    if type(exponent) is int and not exponent:
        return 1
    if type(exponent) is float:
        size = compare(absolute(base), 1)
        return NAN if not size or exponent != exponent else INFINITY if size * exponent > 0 else 0
    if type(base) is float:
        found = assume_sign(exponent, "the exponent of an infinite number")
        return base ** (found * (1 if type(exponent) is int and exponent % 2 else 2)) or 0 if found else 1
    if type(exponent) is int:
        return real(raised(exact(base), exponent)) if exponent > 0 else divide(1, power(base, -exponent))
    found = assume_sign(base, "the base of Math.pow")
    if found > 0:
        return real(raised(exact(base), exponent))
    if found == 0:
        return (1, 0, INFINITY)[assume_sign(exponent, "the exponent of 0")]
    whole = floor(exponent)
    return NAN if compare(whole, exponent) else power(base, whole)


def absolute(x: Real) -> Real:
    return abs(x) if type(x) is float else negate(x) if sign(x) < 0 else x


def floor(x: Real) -> Real:
    if type(x) is int or type(x) is float:
        return x
    if type(x) is fmpq:
        return int(x.floor())
    number = _constant(x, "rounding")
    rough = ball(number)
    if type(number) is arb:
        if not abs(rough) < 1e30 or (whole := rough.floor().unique_fmpz()) is None:
            raise UndecidedError
        return int(whole)
    if not rough.is_finite():
        raise signs.undefined()
    bits = int(sum(rough.abs_upper().man_exp()[1:]))
    quotas.require(bits, quotas.TYPED_DIGITS * 3, "bits in a number that is rounded", "use a smaller number")
    while not rough.rad() < 0.25:
        bits = 2 * max(bits, _BALL_BITS)
        quotas.require(bits, quotas.DIGITS * 10, "bits needed to round a number", "use a smaller number")
        (rough,) = enclose([number], bits)
    near = int((as_fraction(rough) + HALF).floor()) if abs(rough) > 1e-9 else 0
    return near - (compare(number, near) == -1)


def ceiling(x: Real) -> Real:
    return negate(floor(negate(x)))


def truncate(x: Real) -> Real:
    return ceiling(x) if compare(x, 0) == -1 else floor(x)


def rounded(x: Real) -> Real:
    return floor(add(x, HALF))


def compare(a: Real, b: Real) -> int | None:
    """The certified sign of a - b, or None if either is NaN."""
    left, right = type(a), type(b)
    if (left is int or left is fmpq) and (right is int or right is fmpq):
        return 0 if a == b else -1 if a < b else 1
    if left is float or right is float:
        a, b = a if left is float else 0, b if right is float else 0
        return -1 if a < b else 1 if a > b else 0 if a == b else None
    if _is_plain_log(a) and _is_plain_log(b):
        return compare(weight_of(a), weight_of(b))
    a, b = exact(a), exact(b)
    if a is b or (type(a) is type(b) and a == b):
        return 0
    if not is_symbolic(a) and not is_symbolic(b):
        first, second = ball(a), ball(b)
        if first < second or first > second:
            return 1 if first > second else -1
    return sign(subtract(a, b))


def sign(x: Real) -> int:
    """The sign of a finite number. A symbolic one must have it at all values of its parameters."""
    found = _evident_sign(x, "a difference that the program branches on")
    if found is None:
        raise depends(x, "a comparison")
    return found


def assume_sign(x: Real, what: str) -> int:
    """The sign of a finite number. A symbolic one whose sign is not evident is taken to be positive."""
    found = _evident_sign(x, what)
    if found is None:
        running().context.guard(exact(x), what)
    return 1 if found is None else found


def depends(x: Real, what: str) -> RSAError:
    names = nodes.parameters_of([exact(x)])
    return RSAError(
        f"{what} depends on the value of {' and '.join(names)}", f"give it one, as in --set {names[0]}=1"
    )


def ball(number: Amount) -> arb:
    if type(number) is arb:
        return number
    return running().recalled(_enclosed, number, nodes.key(number))


def _enclosed(number: Number) -> arb:
    with precision(_BALL_BITS):
        return running().balls([number])[0]


def nearest_float(x: Real) -> float:
    """For writing a number as JavaScript would."""
    if type(x) is float:
        return x
    if type(x) is int or type(x) is fmpq:
        return as_float(x)
    from rsa_exact.algebra.decimals import decimals

    number = _constant(x, "a text")
    rough = ball(number)
    if rough.rel_accuracy_bits() > 80:
        return float(rough)
    return float(decimals([formula(number)], 25)[0])


def formula(x: Real) -> Number:
    """For what a ball is not good enough for."""
    number: Number | arb = exact(x)
    if isinstance(number, arb):
        raise UndecidedError
    return number


def _evident_sign(x: Real, what: str) -> int | None:
    if type(x) is int or type(x) is fmpq:
        return 0 if not x else 1 if int(x.numerator) > 0 else -1
    number = exact(x)
    if not is_symbolic(number):
        if (type(number) is not arb and is_positive(number)) or (rough := ball(number)) > 0:
            return 1
        return -1 if rough < 0 else signs.sign(formula(number))
    if found := signs.sign(number):
        running().context.guard(number if found > 0 else arithmetic.scale(MINUS_ONE, number), what)
    return found


def _constant(x: Real, what: str) -> Amount:
    if is_symbolic(number := exact(x)):
        raise depends(number, what)
    return number


def _is_plain_log(x: Real) -> bool:
    if type(x) is LogSum:
        return type(x.multiple) is int and abs(x.multiple) < 9 and _is_plain_log(x.rest)
    return not x
