"""Exact numbers with Python's operators, for use inside a model's functions. They need no sympy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.literals import as_python, checked_name
from rsa_exact.algebra.nodes import MINUS_ONE, Number, is_always_positive, parameter, parameters_of
from rsa_exact.algebra.reading import read
from rsa_exact.algebra.signs import sign
from rsa_exact.support.errors import RSAError


def _operator(operation: Callable[[Number, Number], Number]) -> Callable[[Exact, object], Exact]:
    return lambda self, other: Exact(operation(self.exact_number, read(other)))


def _comparison(*signs: int) -> Callable[[Exact, object], bool]:
    return lambda self, other: _order(self.exact_number, read(other)) in signs


def _order(left: Number, right: Number) -> int:
    """The sign of the difference, if no value of any parameter changes it."""
    difference = arithmetic.sub(left, right)
    found, names = sign(difference), " and ".join(parameters_of([difference]))
    if found is None or (
        found and names and not is_always_positive(arithmetic.scale(fmpq(found), difference))
    ):
        raise RSAError(f"a comparison depends on the value of {names}", f"set {names} to a number")
    return found


class Exact:
    """A number that mixes with ints, floats, Fractions and sympy expressions, and stays exact."""

    __slots__ = ("exact_number",)
    __array_priority__ = 100

    def __init__(self, value: object) -> None:
        self.exact_number: Number = read(value)

    __add__ = __radd__ = _operator(lambda a, b: arithmetic.add((a, b)))
    __mul__ = __rmul__ = _operator(arithmetic.mul)
    __sub__ = _operator(arithmetic.sub)
    __rsub__ = _operator(lambda a, b: arithmetic.sub(b, a))
    __truediv__ = _operator(arithmetic.div)
    __rtruediv__ = _operator(lambda a, b: arithmetic.div(b, a))
    __pow__ = _operator(arithmetic.power)
    __rpow__ = _operator(lambda a, b: arithmetic.power(b, a))
    __lt__, __le__, __gt__, __ge__ = _comparison(-1), _comparison(-1, 0), _comparison(1), _comparison(1, 0)

    def __neg__(self) -> Exact:
        return Exact(arithmetic.scale(MINUS_ONE, self.exact_number))

    def __pos__(self) -> Exact:
        return self

    def __abs__(self) -> Exact:
        return self if self >= 0 else -self

    def __eq__(self, other: object) -> bool:
        try:
            number = read(other)
        except RSAError:
            return False
        return not isinstance(other, str) and _order(self.exact_number, number) == 0

    def __hash__(self) -> int:
        number = self.exact_number
        return hash(as_python(number) if isinstance(number, fmpq) else number)

    def __bool__(self) -> bool:
        return self != 0

    def __float__(self) -> float:
        if names := parameters_of([self.exact_number]):
            raise RSAError(
                f"{names[0]} is symbolic, so it has no float",
                "use exp, log and sqrt from rsa_exact in place of those from math or NumPy",
            )
        return float(decimals([self.exact_number], 20)[0])

    def _sympy_(self) -> Any:
        from rsa_exact.algebra.symbolic import Sympifier

        return Sympifier().convert(self.exact_number)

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
    return Exact(arithmetic.exp(read(value)))


def log(value: object) -> Exact:
    return Exact(arithmetic.log(read(value)))


def sqrt(value: object) -> Exact:
    return Exact(arithmetic.power(read(value), fmpq(1, 2)))
