"""Numbers as users' functions get them: ints, floats and Fractions that compute as on paper."""

from __future__ import annotations

import math
import numbers
import operator
import sys
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import power
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.literals import NotANumberError, as_python, read_float
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.reading import computed_in, is_numpys, is_sympy, is_truth, read, unrounded
from rsa_exact.support import quotas
from rsa_exact.support.errors import LimitError

_LEAST_GAP = fmpq(10) ** -quotas.COMPARED_PLACES
_MOST_BITS = 100_000  # of a result that stays exact; an iteration can double them at each step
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


def on_paper(value: Any, keys: Mapping[fmpq, Any] | None = None) -> Any:
    """A finite real number as the `PaperNumber` of its own kind. Anything else stays as it is.

    It and its results will find these keys, given by value: as 0.3 finds 0.30000000000000004 or 3/10.
    """
    if type(value) is int:
        return PaperInt(value)
    is_finished = isinstance(value, PaperNumber) and not keys
    if is_finished or isinstance(value, Enum) or is_truth(value) or (number := _rational(value)) is None:
        return value
    if sympy := sys.modules.get("sympy.core.sympify"):  # or sympy would take it for any other float
        sympy.converter[PaperFloat] = _sympified
    if not isinstance(value, float) and isinstance(value, numbers.Integral):
        return PaperInt(value)
    like = keys.get(number, value) if keys else value
    return _made(number, _is_float(like), computed_in(value), keys)


def are_apart(left: Any, right: Any) -> bool:
    """Whether they are floats or ints that compare as they would on paper, by any way of reading them."""
    if not isinstance(left, float | int) or not isinstance(right, float | int):
        return False
    try:
        return not math.isclose(left, right, rel_tol=1e-6, abs_tol=1e-15)
    except OverflowError:
        return False


def _sympified(paper: PaperFloat) -> Any:
    return sys.modules["sympy"].Rational(paper.numerator, paper.denominator)


def _is_parametric(value: Any) -> bool:
    """Whether it is a positive formula of sympy's. An Exact would not give other symbols back the same."""
    return bool(is_sympy(value) and value.free_symbols and value.is_positive and not value.is_integer)


def _is_float(number: Any) -> bool:
    return isinstance(number, float) or not isinstance(number, int | Decimal | numbers.Rational)


def _rational(value: Any) -> fmpq | None:
    """The value of a finite real number of Python's or NumPy's."""
    if isinstance(value, PaperNumber):
        return value.exact_number
    if isinstance(value, float):
        return read_float(value) if math.isfinite(value) else None
    if isinstance(value, int) or is_truth(value):
        return fmpq(int(value))
    if not isinstance(value, numbers.Real | Decimal):
        return None
    try:
        return number if isinstance(number := read(value), fmpq) else None
    except NotANumberError:  # it is infinite, or of a kind that keeps its own arithmetic, as mpmath's
        return None


def _made(number: fmpq, is_float: bool, computed: str | None, keys: Mapping[fmpq, Any] | None) -> Any:
    made: PaperNumber
    if is_float and (sys.float_info.min <= abs(nearest := as_float(number)) < math.inf or not number):
        made = PaperFloat(nearest)
    else:  # also for what a float would make 0 or infinite
        made = PaperFraction(int(number.p), int(number.q))
    made.exact_number, made.computed, made.sought_keys = number, computed, keys
    return made


def _plain(value: Any) -> Any:
    """The same number, with Python's own arithmetic."""
    if not isinstance(value, PaperNumber):
        return value
    if not isinstance(value, float):
        return as_python(value.exact_number)
    return sys.modules["numpy"].float64(value) if value.is_numpys else float(value)


def _follows_numpy(value: Any) -> bool:
    return value.is_numpys if isinstance(value, PaperNumber) else is_numpys(value)


def _operators(name: str, exact: Callable[[fmpq, fmpq], Any] | None = None) -> tuple[Any, Any]:
    """An operator and its reflection. The result has the kind that Python would give it."""
    usual = getattr(operator, name)

    def operate(left: Any, right: Any, other: Any) -> Any:
        is_whole = isinstance(left, int) and isinstance(right, int)
        if is_whole and name != "truediv" and (name != "pow" or int(right) >= 0):
            return PaperInt(usual(int(left), int(right)))
        if name == "pow" and _is_parametric(right):  # sympy would make 0 of 0 ** alpha
            return Exact(left) ** right
        if not isinstance(other, PaperNumber) and computed_in(other) and isinstance(other, numbers.Real):
            return usual(_plain(left), _plain(right))  # there is nothing exact to keep
        if (a := _rational(left)) is None or (b := _rational(right)) is None:
            is_pythons = isinstance(other, float | complex | list | tuple)
            return usual(_plain(left), _plain(right)) if is_pythons else NotImplemented
        try:
            number = (exact or usual)(a, b)
        except ZeroDivisionError:
            number = None
        if not isinstance(number, fmpq) or number.height_bits() > _MOST_BITS:
            return usual(_plain(left), _plain(right))  # irrational, very long, or an error for Python to word
        keys = getattr(left, "sought_keys", None) or getattr(right, "sought_keys", None)
        is_float = is_whole or _is_float(left) or _is_float(right)
        made = _made(number, is_float, computed_in(left) or computed_in(right), keys)
        made.is_numpys = _follows_numpy(left) or _follows_numpy(right)
        return made

    def forward(self: Any, other: Any, *modulus: int) -> Any:
        return pow(_plain(self), _plain(other), *modulus) if modulus else operate(self, other, other)

    def reflected(self: Any, other: Any) -> Any:
        other = unrounded(other)
        return operate(other, self, other)

    return forward, reflected


def _power(base: fmpq, exponent: fmpq) -> Any:
    if exponent.q == 1 and base.height_bits() * abs(exponent.p) < _MOST_BITS:
        return base ** int(exponent.p)
    return power(base, exponent) if base > 0 else None


def _are_too_near(a: fmpq, b: fmpq) -> bool:
    """A gap is at least one over the product of the denominators, so short numbers need no subtraction."""
    return a.height_bits() + b.height_bits() > 3 * quotas.COMPARED_PLACES and 0 < abs(a - b) < _LEAST_GAP


def _comparison(name: str) -> Any:
    usual = getattr(operator, name)

    def compare(self: Any, other: Any) -> Any:
        if isinstance(self, int) and isinstance(other, int):
            return usual(int(self), int(other))
        if are_apart(self, other):
            result = usual(float(self), float(other))
        elif (number := _rational(other)) is None:
            return usual(_plain(self), other) if isinstance(other, float | list | tuple) else NotImplemented
        elif _are_too_near(self.exact_number, number):
            raise LimitError(
                f"two numbers that are compared differ only after {quotas.COMPARED_PLACES:,} decimal places",
                "floats do not round here, so stop a loop at a tolerance, as in abs(new - old) < 1e-15",
            )
        elif self.computed or computed_in(other):  # the running model learns what the result hangs on
            result = usual(Exact(self), other)
        else:
            result = usual(self.exact_number, number)
        return sys.modules["numpy"].bool_(result) if self.is_numpys or _follows_numpy(other) else result

    return compare


class PaperNumber:
    """Its arithmetic and comparisons are exact, and take any float to mean what it prints as."""

    sought_keys: Mapping[fmpq, Any] | None = None  # by value, those that it and its results should find
    is_numpys = False  # whether it stands for a number of NumPy's, whose comparisons `~` negates

    @cached_property
    def exact_number(self) -> fmpq:
        """Set when it is made, unless a library has called its type."""
        return read_float(self) if isinstance(self, float) else fmpq(*cast(Fraction, self).as_integer_ratio())

    @cached_property
    def computed(self) -> str | None:
        """A computed float that went into it."""
        return computed_in(float(self)) if isinstance(self, float) else None

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("sub")
    __mul__, __rmul__ = _operators("mul")
    __truediv__, __rtruediv__ = _operators("truediv")
    __floordiv__, __rfloordiv__ = _operators("floordiv", lambda a, b: fmpq((a / b).floor()))
    __mod__, __rmod__ = _operators("mod", lambda a, b: a - b * (a / b).floor())
    __pow__, __rpow__ = _operators("pow", _power)
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_comparison, ["lt", "le", "gt", "ge", "eq", "ne"])

    def _hash(self, usual: Callable[[Any], int]) -> int:
        key = self.sought_keys.get(self.exact_number) if self.sought_keys else None
        return usual(self) if key is None else hash(key)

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
        return self * 0 + rounded  # in its own kind

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy's arithmetic and comparisons are as on paper too. Its other functions get floats."""
        import numpy as np

        inputs = tuple(x[()] if isinstance(x, np.ndarray) and not x.ndim else x for x in inputs)
        floats = [float(x) if isinstance(x, PaperFraction) else _plain(x) for x in inputs]
        operation = _UFUNCS.get(ufunc.__name__) if method == "__call__" and not options else None
        result = getattr(ufunc, method)(*floats, **options)
        if operation and all(_rational(x) is not None for x in (*inputs, result)):
            exact = operation(*(on_paper(int(x) if is_truth(x) else x) for x in inputs))
            if isinstance(exact, int):
                return np.bool_(exact) if is_truth(exact) else result if exact == int(result) else exact
            return exact * np.int64(1)  # the same, as NumPy's
        if operation and isinstance(result, np.ndarray) and np.result_type(*map(np.asarray, floats)) == "d":
            return _unrounded_array(result, operation, *floats)
        return result


def _unrounded_array(result: Any, operation: Callable[..., Any], left: Any, right: Any) -> Any:
    """Near ties are ties, and a cell that is a rounding away from a short decimal is that decimal."""
    import numpy as np

    with np.errstate(all="ignore"):
        size = np.minimum(abs(left), abs(right))
        if result.dtype == bool:
            return np.where(abs(left - right) < 1e-14 * size, operation(0, 0), result)
        short, may_cancel = np.round(result, 9), operation in (operator.add, operator.sub)
        return np.where(abs(short - result) < 1e-14 * (abs(result) + size * may_cancel), short, result)


class PaperInt(PaperNumber, int):  # type: ignore[misc]
    __hash__ = int.__hash__
    computed = None
    exact_number = property(lambda self: fmpq(int(self)))


class PaperFloat(PaperNumber, float):  # type: ignore[misc]
    real = property(lambda self: self)  # a Fraction compares itself with this
    numerator = property(lambda self: int(self.exact_number.p))
    denominator = property(lambda self: int(self.exact_number.q))

    def __hash__(self) -> int:
        return self._hash(float.__hash__)

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.numerator, self.denominator

    def __getattr__(self, name: str) -> Any:
        """It may stand where NumPy would have given a number, which has `item`, `round` and the like."""
        scalar = getattr(sys.modules.get("numpy"), "float64", float)
        if name.startswith("_") or not hasattr(scalar, name):
            raise AttributeError(f"'float' object has no attribute {name!r}")
        return getattr(scalar(self), name)


class PaperFraction(PaperNumber, Fraction):
    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash(Fraction.__hash__)

    def __reduce__(self) -> tuple[Any, ...]:
        return on_paper, (Fraction(self),)

    def __copy__(self) -> PaperFraction:
        return self

    def __deepcopy__(self, memo: Any) -> PaperFraction:
        return self

    def __repr__(self) -> str:
        return repr(Fraction(self))
