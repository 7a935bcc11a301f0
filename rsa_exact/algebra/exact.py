"""Exact numbers with Python's operators, for use inside a model's functions. They need no sympy."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from decimal import Decimal
from itertools import chain
from typing import Any, Protocol

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.literals import as_python, checked_name
from rsa_exact.algebra.nodes import (
    MINUS_ONE,
    ONE,
    ZERO,
    Number,
    is_always_positive,
    is_constant,
    is_whole,
    parameter,
    parameters_of,
    split,
)
from rsa_exact.algebra.rationals import division_by_zero
from rsa_exact.algebra.reading import computed_in, read, unrounded
from rsa_exact.algebra.signs import real_log, real_power, sign
from rsa_exact.support.errors import RSAError

PLACEHOLDER = "?"  # starts the name of one, which no parameter's can


class Scope(Protocol):
    """What is known of the parameters while one of a user's functions runs."""

    @property
    def alpha(self) -> Number | None:
        """The model's alpha. None stands for infinity."""

    def settle_sign(self, number: Number) -> int | None:
        """The sign, if the settings and the domains settle it. That is then recorded as a guard."""

    def rounded(self, number: Number, computed: str | None, what: str) -> Number:
        """A number that may come from a computed float: put on record, or moved if the model is nudged."""

    def require_alpha(self, alpha: Number, what: str) -> None:
        """Refuse an alpha that can be negative."""


current_scope: ContextVar[Scope | None] = ContextVar("current_scope", default=None)
# Whether the running function has made a sympy number or a decimal string, which `float` would take.
has_converted: ContextVar[bool] = ContextVar("has_converted", default=False)


def has_placeholders(number: Number | int) -> bool:
    """Whether it has a stand-in for what a function asks of the listener, as when the equations trace it."""
    node = None if isinstance(number, int) else split(number)[1]
    return node is not None and any(name.startswith(PLACEHOLDER) for name in node.parameters)


def float_refusal(what: str) -> RSAError:
    return RSAError(
        f"{what} would become a float here, and the results would not be exact",
        "use rsa_exact.log, rsa_exact.exp and rsa_exact.sqrt in place of those from math or NumPy",
    )


def refuse_floats(what: str) -> None:
    """Inside a user's function, what is exact stays so."""
    if current_scope.get() is not None:
        raise float_refusal(what)


def _operator(operation: Callable[[Number, Number], Number]) -> Callable[[Exact, object], Exact]:
    return lambda self, other: _derived(operation(self.exact_number, read(other)), [self, other])


def _comparison(*signs: int) -> Callable[[Exact, object], bool]:
    return lambda self, other: _order(self, other) in signs


class Exact:
    """A number that mixes with ints, floats, Fractions and sympy expressions, and stays exact."""

    __slots__ = ("computed", "exact_number", "guards")
    __array_priority__ = 100

    def __init__(self, value: object, guards: Iterable[Guard] = (), computed: str | None = None) -> None:
        self.exact_number: Number = read(value)
        self.guards = tuple(dict.fromkeys([*guards_of(value), *guards]))  # they outlast what has cancelled
        self.computed: str | None = computed or computed_in(value)  # a computed float that went into it

    __add__ = __radd__ = _operator(lambda a, b: arithmetic.add((a, b)))
    __mul__ = __rmul__ = _operator(arithmetic.mul)
    __sub__ = _operator(arithmetic.sub)
    __rsub__ = _operator(lambda a, b: arithmetic.sub(b, a))
    __lt__, __le__, __gt__, __ge__ = _comparison(-1), _comparison(-1, 0), _comparison(1), _comparison(1, 0)

    def __truediv__(self, other: object) -> Exact:
        return self * _power(other, -1)

    def __rtruediv__(self, other: object) -> Exact:
        return _power(self, -1) * other

    def __pow__(self, other: object) -> Exact:
        return _power(self, other)

    def __rpow__(self, other: object) -> Exact:
        return _power(unrounded(other), self)

    def __neg__(self) -> Exact:
        return self * MINUS_ONE

    def __pos__(self) -> Exact:
        return self

    def __abs__(self) -> Exact:
        return self if self >= 0 else -self

    def __eq__(self, other: object) -> bool:
        try:
            read(other)
        except RSAError:
            return False
        return not isinstance(other, str) and _order(self, other) == 0

    def __hash__(self) -> int:
        number = self.exact_number
        if isinstance(number, fmpq):
            return hash(as_python(number))
        if has_placeholders(number):
            raise TypeError("a set cannot tell what a placeholder of the equations equals")
        # By value, since log(4) equals 2 * log(2).
        return hash(float(decimals([number], 17)[0]) if is_constant(number) else number)

    def __bool__(self) -> bool:
        return self != 0

    def __float__(self) -> float:
        refuse_floats("an exact number")
        if names := parameters_of([self.exact_number]):
            raise RSAError(
                f"{names[0]} is symbolic, so it has no float",
                "use rsa_exact.log, rsa_exact.exp and rsa_exact.sqrt in place of those from math or NumPy",
            )
        return float(decimals([self.exact_number], 20)[0])

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __format__(self, specification: str) -> str:
        if has_placeholders(self.exact_number):
            raise RSAError("a placeholder has no digits")  # so the exact engine is asked instead
        if not specification or not is_constant(self.exact_number):
            return repr(self)
        has_converted.set(True)
        return format(Decimal(decimals([self.exact_number], 40)[0]), specification)

    def _sympy_(self) -> Any:
        from rsa_exact.algebra.symbolic import Sympifier

        has_converted.set(has_converted.get() or is_constant(self.exact_number))
        return Sympifier(computed=self.computed).convert(self.exact_number)

    def __repr__(self) -> str:
        number = self.exact_number
        if isinstance(number, fmpq) and number.height_bits() < 200:
            return f"Exact({number})"
        names = parameters_of([number])
        return f"Exact(a formula in {', '.join(names)})" if names else f"Exact({decimals([number], 6)[0]}...)"


def symbol(name: str) -> Exact:
    """The parameter of this name."""
    return Exact(parameter(checked_name(name)))


def exp(value: object) -> Exact:
    return _derived(arithmetic.exp(read(value)), [value])


def log(value: object) -> Exact:
    number = read(value)
    return _derived(real_log(number), [value], _unless_evident(number, "the argument of a log"))


def sqrt(value: object) -> Exact:
    return _power(value, fmpq(1, 2))


def guards_of(value: Any) -> tuple[Guard, ...]:
    """What the value assumes that its number no longer shows."""
    if isinstance(value, Exact):
        return value.guards
    if not hasattr(value, "free_symbols") or hasattr(value, "exact_number"):
        return ()
    powers = sorted((x for x in value.atoms(sys.modules["sympy"].Pow) if x.base == 0), key=str)
    return tuple(guard for power in powers for guard in _above_zero(read(power.exp)))


def _derived(number: Number, operands: list[object], guards: Iterable[Guard] = ()) -> Exact:
    computed = next(filter(None, map(computed_in, operands)), None)
    return Exact(number, chain(*map(guards_of, operands), guards), computed)


def _power(below: object, above: object) -> Exact:
    base, exponent, operands = read(below), read(above), [below, above]
    if is_whole(exponent) and exponent >= 0:
        return _derived(arithmetic.power(base, exponent), operands)
    found = sign(base) if is_constant(base) else None
    if found == 0:
        return _power_of_zero(exponent, operands)
    if is_whole(exponent):
        guards = [] if found or is_always_positive(base) else [Guard(base, "a denominator", positive=False)]
        return _derived(arithmetic.power(base, exponent), operands, guards)
    return _derived(real_power(base, exponent), operands, _unless_evident(base, "the base of a power"))


def _power_of_zero(exponent: Number, operands: list[object]) -> Exact:
    """0 ** 0 is 1, so a symbolic exponent is assumed positive unless the model's settings say otherwise."""
    found = _settled_sign(exponent)
    if found == -1:
        raise division_by_zero()
    if found == 0:
        return _derived(ONE, operands)
    return _derived(ZERO, operands, () if found else _above_zero(exponent))


def _above_zero(exponent: Number) -> list[Guard]:
    return [Guard(exponent, "the exponent of a power of 0", positive) for positive in (True, False)]


def _unless_evident(number: Number, what: str) -> list[Guard]:
    return [] if is_constant(number) or is_always_positive(number) else [Guard(number, what)]


def _settled_sign(number: Number) -> int | None:
    """The sign, if no value that a parameter may have changes it."""
    if is_constant(number):
        return sign(number)
    if (scope := current_scope.get()) is not None:
        return scope.settle_sign(number)
    found = sign(number)
    return found if not found or is_always_positive(arithmetic.scale(fmpq(found), number)) else None


def _order(left: Exact, right: object) -> int:
    if isinstance(right, float) and math.isinf(right):
        return -1 if right > 0 else 1
    difference = arithmetic.sub(_compared(left), _compared(right))
    if (found := _settled_sign(difference)) is None:
        names = " and ".join(parameters_of([difference]))
        raise RSAError(f"a comparison depends on the value of {names}", f"set {names} to a number")
    return found


def _compared(value: object) -> Number:
    scope, number = current_scope.get(), read(value)
    return scope.rounded(number, computed_in(value), "a comparison") if scope else number
