"""To and from sympy, the form in which users get their numbers. Importing this module imports sympy."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import Any, cast

import mpmath
import sympy
from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.literals import NotANumberError, checked_name, read_float, read_text
from rsa_exact.algebra.nodes import (
    ONE,
    PI,
    E,
    Node,
    Number,
    Product,
    factors_of,
    is_constant,
    is_rational,
    parameter,
    parameters_of,
    split,
    walk,
)
from rsa_exact.algebra.rationals import Rationals, TooLargeError
from rsa_exact.algebra.remembering import remembering
from rsa_exact.algebra.signs import real_log, real_power
from rsa_exact.algebra.simplifying import tidy
from rsa_exact.support import quotas
from rsa_exact.support.errors import shorten

_SMALL = 80  # terms; sympy may rearrange a formula up to this size, and is too slow at it beyond


class Sympifier(Evaluator[sympy.Expr]):
    """Turns numbers into sympy's, sharing subterms between them. Parameters are positive unless signed."""

    def __init__(self, signed: Collection[str] = (), computed: str | None = None) -> None:
        super().__init__()
        self.signed = signed
        self.computed = computed  # a computed float that went into the numbers
        self.rationals = Rationals(quotas.NUMBER_DIGITS)
        self.sizes = _Sizes()
        self.whole: set[Node | None] = set()  # the nodes that sympy must not rearrange
        self.evaluates = True

    def convert(self, number: Number) -> sympy.Expr:
        return remembering(self._converted(number), self.computed)

    def _converted(self, number: Number) -> sympy.Expr:
        if is_rational(number):
            return self.rational(self.rationals([number])[0])
        (size,) = self.sizes([number])
        if size > quotas.SYMPY_TERMS:
            raise TooLargeError(
                f"this formula is too large to write out for sympy (over {quotas.SYMPY_TERMS:,} terms)",
                "print the distribution, which names shared terms, or use decimals(digits) or sweep()",
            )
        if size <= _SMALL and (cleared := tidy(number)) is not None and self.sizes([cleared])[0] <= size:
            number = cleared
        self.run(walk([number], self.skips))
        coefficient, node = split(number)
        self.evaluates = node not in self.whole
        if self.evaluates and isinstance(node, Product):  # let sympy carry the coefficient into the numerator
            factors = [self.factor(base, exponent) for base, exponent in node.factors]
            above, below = sympy.fraction(sympy.Mul(*factors))
            return self.rational(fmpq(coefficient.p)) * above / (self.rational(fmpq(coefficient.q)) * below)
        if self.evaluates or not (is_constant(number) or size > quotas.SHOWN_TERMS):
            return self.value(number)
        return _large(self.value(number), number)

    def node(self, node: Node) -> sympy.Expr:
        if node.is_rational:
            return self.rational(self.rationals([node])[0])
        if self.sizes.values[node] > _SMALL or not self.whole.isdisjoint(node.children) or _is_costly(node):
            self.whole.add(node)
        self.evaluates = node not in self.whole
        return super().node(node) if self.evaluates or node.parameters else _large(super().node(node), node)

    def rational(self, value: fmpq) -> sympy.Expr:
        return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))

    def parameter(self, name: str) -> sympy.Expr:
        return sympy.Symbol(name, real=True) if name in self.signed else sympy.Symbol(name, positive=True)

    def pi(self) -> sympy.Expr:
        return sympy.pi

    def sum(self, terms: list[sympy.Expr]) -> sympy.Expr:
        return self._gathered(sympy.Add, terms)

    def scale(self, coefficient: fmpq, value: sympy.Expr) -> sympy.Expr:
        if value.is_Add:  # multiplied in, as sympy would, so that running sums do not nest
            return self.sum([self.scale(coefficient, term) for term in value.args])
        times, rest = value.as_coeff_Mul()
        return self.product([self.rational(coefficient) * times, rest])

    def product(self, factors: list[sympy.Expr]) -> sympy.Expr:
        return self._gathered(sympy.Mul, factors)

    def whole_power(self, base: sympy.Expr, exponent: int) -> sympy.Expr:
        return sympy.Pow(base, exponent, evaluate=self.evaluates)

    def power(self, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        plain = base.is_Rational and self.evaluates
        if plain and base.p == 1:
            return sympy.Pow(base.q, -exponent)
        return sympy.Pow(base, exponent, evaluate=bool(plain))

    def call(self, function: str, argument: sympy.Expr) -> sympy.Expr:
        return getattr(sympy, function)(argument, evaluate=self.evaluates)

    def _gathered(self, operation: Any, parts: list[sympy.Expr]) -> sympy.Expr:
        if self.evaluates:
            return operation(*parts)
        flat = [
            inner for part in parts for inner in operation.make_args(part) if inner is not operation.identity
        ]
        return operation(*flat, evaluate=False)


class _Large:
    """A formula that shares subterms. sympy's own digits and printing are exponential in its depth."""

    @cached_property
    def exact_number(self) -> Number:
        return from_sympy(self)

    @property
    def func(self) -> Any:
        """What sympy rebuilds it as."""
        return type(self).__bases__[1]

    def _eval_evalf(self, bits: int) -> sympy.Expr:
        if not is_constant(self.exact_number):
            return self.func._eval_evalf(self, bits)
        (rounded,) = decimals([self.exact_number], min(bits // 3 + 2, quotas.DIGITS))
        return sympy.Float(mpmath.libmp.from_str(rounded, bits), precision=bits)

    def __str__(self) -> str:
        return self._summary() or str(sympy.sstr(self, order=None))

    __repr__ = __str__

    def _repr_latex_(self) -> str | None:
        return None if self._summary() else str(self.func._repr_latex_(self))

    def _summary(self) -> str | None:
        """What is shown in place of a formula that is too long to show."""
        number = self.exact_number
        if _Sizes()([number])[0] <= quotas.SHOWN_TERMS:
            return None
        if is_constant(number):
            return f"<a long formula: {decimals([number], 15)[0]}>"
        return f"<a long formula in {', '.join(parameters_of([number]))}>"


class LargeAdd(_Large, sympy.Add): ...  # type: ignore[misc]


class LargeMul(_Large, sympy.Mul): ...  # type: ignore[misc]


class LargePow(_Large, sympy.Pow): ...  # type: ignore[misc]


def _large(expression: sympy.Expr, number: Number) -> sympy.Expr:
    kind = {sympy.Add: LargeAdd, sympy.Mul: LargeMul, sympy.Pow: LargePow}.get(type(expression))
    if kind is None:
        return expression
    result = kind(*expression.args, evaluate=False)
    if isinstance(result, _Large):
        result.exact_number = number
    return result


def _is_costly(node: Node) -> bool:
    """Whether sympy could take minutes over a power here, to factor its base or to find its size."""

    def is_small(number: Number) -> bool:
        return isinstance(number, fmpq) and number.height_bits() <= 7

    return any(
        not isinstance(exponent, int)
        and is_constant(exponent)
        and is_constant(base)
        and not (is_small(exponent) and (base is E or is_small(base)))
        for base, exponent in factors_of(node)
    )


class _Sizes(Evaluator[float]):
    """The number of leaves of a formula written out in full."""

    def node(self, node: Node) -> float:
        return super().node(node) if node.children else 1.0

    def rational(self, value: fmpq) -> float:
        return 1.0

    def product(self, factors: list[float]) -> float:
        return sum(factors)

    def whole_power(self, base: float, exponent: int) -> float:
        return base + 1

    def call(self, function: str, argument: float) -> float:
        return argument


def from_sympy(expression: Any) -> Number:
    found: dict[Any, Number] = {}
    pending = [expression]
    while pending:
        part = pending[-1]
        if not isinstance(part, sympy.Expr):
            if part is sympy.true or part is sympy.false:
                return fmpq(int(bool(part)))
            raise NotANumberError(
                f"{shorten(str(part))} is not a number",
                "a comparison with a parameter has no one truth value; set that parameter",
            )
        waiting = [argument for argument in part.args if argument not in found]
        if waiting:
            pending += waiting
        else:
            found[pending.pop()] = _convert(part, [found[argument] for argument in part.args])
    return found[expression]


def _convert(part: Any, arguments: list[Number]) -> Number:
    if part.is_Rational:
        return fmpq(int(part.p), int(part.q))
    if part.is_Float:
        return (
            read_float(float(part))
            if part._prec <= 53 and 1e-300 < abs(part) < 1e300
            else cast(fmpq, read_text(str(part)))
        )
    if part.is_Symbol:
        return parameter(checked_name(part.name))
    if part.is_Add:
        return arithmetic.add(arguments)
    if part.is_Mul:
        return arithmetic.product(arguments)
    if part.is_Pow:
        return real_power(*arguments)
    if part is sympy.E:
        return arithmetic.exp(ONE)
    if part is sympy.pi:
        return PI
    if part.func is sympy.log:
        return real_log(*arguments)
    if part.func in (sympy.exp, sympy.gamma):
        result: Number = getattr(arithmetic, part.func.__name__)(*arguments)
        return result
    raise NotANumberError(
        f"{shorten(str(part))} is not a finite real number that can be kept exact",
        "numbers may use + - * / **, exp, log, sqrt, gamma and pi",
    )
