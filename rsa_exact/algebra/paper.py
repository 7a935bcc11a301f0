"""Labels and keywords as users' functions get them: ints, floats and Fractions that compute as on paper."""

from __future__ import annotations

import math
import numbers
import operator
import sys
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

from flint import fmpq

from rsa_exact.algebra.arithmetic import power
from rsa_exact.algebra.literals import as_python
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.reading import computed_in, read, unrounded

_BUILT_IN = (int, float)
_UFUNCS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": operator.pow,
    "absolute": abs,
    "negative": operator.neg,
    "maximum": max,
    "minimum": min,
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def on_paper(value: Any) -> Any:
    """A finite real number as the `PaperNumber` of its own kind. Anything else stays as it is."""
    if isinstance(value, PaperNumber | bool | Enum) or (number := _rational(value)) is None:
        return value
    if sympy := sys.modules.get("sympy.core.sympify"):  # or sympy would take it for any other float
        sympy.converter[PaperFloat] = lambda paper: sympy.sympify(Fraction(paper))
    if isinstance(value, numbers.Integral):
        return PaperInt(value)
    if isinstance(value, numbers.Rational | Decimal):
        return _made(PaperFraction, number, None)
    return _made(PaperFloat, number, computed_in(value))


def _rational(value: Any) -> fmpq | None:
    """The value of a finite real number of Python's or NumPy's."""
    if isinstance(value, PaperNumber):
        return value.exact_number
    if isinstance(value, int):
        return fmpq(int(value))
    if not isinstance(value, numbers.Real | Decimal) or hasattr(value, "free_symbols"):
        return None
    number = read(value) if isinstance(value, numbers.Rational) or math.isfinite(value) else None
    return number if isinstance(number, fmpq) else None


def _made(kind: type, number: fmpq, computed: str | None) -> Any:
    made = PaperFloat(as_float(number)) if kind is PaperFloat else PaperFraction(int(number.p), int(number.q))
    made.exact_number, made.computed = number, computed
    return made


def _plain(value: Any) -> Any:
    """The same number, with Python's own arithmetic."""
    if not isinstance(value, PaperNumber):
        return value
    return float(value) if isinstance(value, float) else as_python(value.exact_number)


def _operators(name: str, exact: Callable[[fmpq, fmpq], Any] | None = None) -> tuple[Any, Any]:
    """An operator and its reflection. The result has the kind that Python would give it."""
    usual = getattr(operator, name)

    def operate(left: Any, right: Any, other: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int) and name not in ("truediv", "pow"):
            return PaperInt(usual(int(left), int(right)))
        if (a := _rational(left)) is None or (b := _rational(right)) is None:
            return (
                usual(_plain(left), _plain(right)) if isinstance(other, float | complex) else NotImplemented
            )
        try:
            number = (exact or usual)(a, b)
        except ZeroDivisionError:
            number = None
        if not isinstance(number, fmpq):  # irrational, very long, or an error for Python to word
            return usual(_plain(left), _plain(right))
        computed = computed_in(left) or computed_in(right)
        if isinstance(left, int) and isinstance(right, int):
            return PaperInt(number.p) if name == "pow" and b >= 0 else _made(PaperFloat, number, None)
        is_float = not all(isinstance(x, numbers.Rational | Decimal) for x in (left, right))
        return _made(PaperFloat if is_float else PaperFraction, number, computed)

    def forward(self: Any, other: Any, *modulus: int) -> Any:
        return pow(_plain(self), _plain(other), *modulus) if modulus else operate(self, other, other)

    return forward, lambda self, other: operate(unrounded(other), self, other)


def _power(base: fmpq, exponent: fmpq) -> Any:
    if exponent.q == 1 and base.height_bits() * abs(exponent.p) < 100_000:
        return base ** int(exponent.p)
    return power(base, exponent) if base > 0 else None


def _comparison(name: str) -> Any:
    usual = getattr(operator, name)

    def compare(self: Any, other: Any) -> Any:
        if isinstance(other, _BUILT_IN):
            try:
                left, right = float(self), float(other)
                if not 0.999999 * abs(left) <= abs(right) <= 1.000001 * abs(left):  # too far for rounding
                    return usual(left, right)
            except OverflowError:
                pass
        if (number := _rational(other)) is not None:
            return usual(self.exact_number, number)
        return usual(0, other) if isinstance(other, float) else NotImplemented  # infinite, or NaN

    return compare


class PaperNumber:
    """Its arithmetic and comparisons are exact, and take any float to mean what it prints as."""

    exact_number: fmpq
    computed: str | None = None  # a computed float that went into it

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("sub")
    __mul__, __rmul__ = _operators("mul")
    __truediv__, __rtruediv__ = _operators("truediv")
    __floordiv__, __rfloordiv__ = _operators("floordiv", lambda a, b: fmpq((a / b).floor()))
    __mod__, __rmod__ = _operators("mod", lambda a, b: a - b * (a / b).floor())
    __pow__, __rpow__ = _operators("pow", _power)
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_comparison, ["lt", "le", "gt", "ge", "eq", "ne"])

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return -self if self.exact_number < 0 else self

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    def __round__(self, digits: int | None = None) -> Any:
        rounded = round(as_python(self.exact_number), digits)
        if digits is None or isinstance(self, int):
            return PaperInt(rounded)
        return _made(
            PaperFloat if isinstance(self, float) else PaperFraction,
            fmpq(rounded.numerator, rounded.denominator),
            self.computed,
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy's arithmetic and comparisons go cell by cell. Its other functions get floats."""
        import numpy as np

        floats = [float(x) if isinstance(x, PaperFraction) else _plain(x) for x in inputs]
        result = getattr(ufunc, method)(*floats, **options)
        operation = _UFUNCS.get(ufunc.__name__)
        if (
            operation is None
            or method != "__call__"
            or options
            or not isinstance(result, np.ndarray | np.generic)
        ):
            return result
        if not any(np.asarray(x).dtype.kind == "f" for x in (result, *floats)):
            return result
        if not np.isfinite(result).all():
            return result
        columns = [
            [x] * result.size if isinstance(x, PaperNumber) else np.broadcast_to(x, result.shape).flat
            for x in inputs
        ]
        cells = [operation(*map(on_paper, row)) for row in zip(*columns)]
        if isinstance(result, np.ndarray):
            return np.array(cells, result.dtype).reshape(result.shape)
        return np.bool_(cells[0]) if isinstance(cells[0], bool) else cells[0]


class PaperInt(PaperNumber, int):  # type: ignore[misc]
    __hash__ = int.__hash__

    @property
    def exact_number(self) -> fmpq:  # type: ignore[override]
        return fmpq(int(self))


class PaperFloat(PaperNumber, float):  # type: ignore[misc]
    __hash__ = float.__hash__
    real = property(lambda self: self)  # a Fraction compares itself with this
    numerator = property(lambda self: int(self.exact_number.p))
    denominator = property(lambda self: int(self.exact_number.q))

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.numerator, self.denominator


class PaperFraction(PaperNumber, Fraction):
    __hash__ = Fraction.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return on_paper, (Fraction(self),)

    def __copy__(self) -> PaperFraction:
        return self

    def __deepcopy__(self, memo: Any) -> PaperFraction:
        return self

    def __repr__(self) -> str:
        return repr(Fraction(self))


def keyed_like(key: Any) -> Any:
    """The number that a key of a dict means, in a form that finds that key."""
    paper = on_paper(key)
    return paper if hash(paper) == hash(key) else _Alias(key)


class _Alias(PaperFloat):
    """0.3, which finds the key 0.30000000000000004."""

    def __new__(cls, key: Any) -> _Alias:
        paper = on_paper(key)
        self = super().__new__(cls, paper)
        vars(self).update(vars(paper), key=key)
        return self

    def __hash__(self) -> int:
        return hash(vars(self)["key"])
