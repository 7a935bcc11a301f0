"""A number near one end of its parameter's range, rewritten exactly as c * m(t) * U(t) for t -> infinity.

c is a constant, the size m(t) is t**k * exp(a polynomial in t), and U is a product of units. Nothing is
truncated: where terms cancel, each of their units is opened as 1 + rest. Every step is an identity, whichever
size is said to lead a sum. If it is the largest, the units tend to 1, and their enclosures are tight.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, exp, log, mul, power, scale
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, ZERO, E, Node, Number, key
from rsa_exact.checker.facts import Facts
from rsa_exact.checker.hints import Size
from rsa_exact.checker.identities import joined
from rsa_exact.checker.unproven import UnprovenError, require

_MOST_CANCELLATIONS = 40


class End(NamedTuple):
    """x = point + side / t, or x = side * t if the point is None."""

    point: fmpq | None
    side: int


@dataclass(eq=False)
class Unit:
    """With a the sum of the terms: a / divisor, or exp(a) or log(1 + a) from its k-th term on, over it."""

    function: str  # "sum", "exp" or "log"
    terms: Sequence[Germ]
    k: int = 0
    divisor: Number = ONE
    as_power: tuple[Units, Germ] | None = None  # the same function as base**exponent, if it is one
    serial: int = field(default_factory=count().__next__)  # puts units in the same order in every run

    def ratio(self, k: int) -> fmpq:
        """The function's Taylor coefficient k + 1 over its coefficient k."""
        return fmpq(1 if self.function == "exp" else -k, k + 1)


Units = frozenset[tuple[Unit, int]]  # a product of whole powers


class Germ(NamedTuple):
    coefficient: Number
    size: Size
    units: Units = frozenset()


class Germs(Evaluator[Germ]):
    """The number must be defined on the whole range. 0 has the coefficient 0."""

    def __init__(self, end: End, facts: Facts, leading: Callable[[list[Size]], Size]) -> None:
        super().__init__()
        self.end, self.facts, self.leading = end, facts, leading
        self._sizes: dict[Hashable, Size] = {}
        self._products: dict[tuple[Size, Size, int], Size] = {}
        self._powers: dict[Hashable, Germ] = {}
        self._rests: dict[Unit, list[Germ]] = {}
        self._work = 0
        self.one = self._size(ZERO)

    def skips(self, node: Node) -> bool:
        if not node.parameters and node not in self.values:
            self.values[node] = Germ(node if self.facts.sign(node) else ZERO, self.one)
        return node in self.values

    def rational(self, value: fmpq) -> Germ:
        return Germ(value, self.one)

    def parameter(self, name: str) -> Germ:
        point, side = self.end
        moving = Germ(fmpq(side), self._size(ONE if point is None else MINUS_ONE))
        return self.sum([moving, self.rational(point or ZERO)])

    def product(self, factors: list[Germ]) -> Germ:
        result = factors[0]
        for coefficient, size, units in factors[1:]:
            combined = joined(result.units, units)
            result = Germ(mul(result.coefficient, coefficient), self._times(result.size, size, 1), combined)
        self._work += 4 + len(result.units)
        require(self._work < self.facts.hints.most_work, "an expansion has too many terms")
        return result

    def whole_power(self, base: Germ, exponent: int) -> Germ:
        require(base.coefficient or exponent > 0, "a division by 0")
        units = frozenset((unit, times * exponent) for unit, times in base.units)
        return Germ(power(base.coefficient, exponent), self._times(self.one, base.size, exponent), units)

    def sum(self, terms: list[Germ]) -> Germ:
        most = 3_000 + 30 * len(terms)
        for _ in range(_MOST_CANCELLATIONS):
            terms = self._collected(terms)
            require(len(terms) <= most, "an expansion has too many terms")
            if len(terms) < 2:
                return terms[0] if terms else self.rational(ZERO)
            top = self.leading([term.size for term in terms])
            parts = [term._replace(size=self._times(term.size, top, -1)) for term in terms]
            lead = add(part.coefficient for part in parts if part.size is self.one)
            if self.facts.sign(lead):
                return Germ(lead, top, _alone(Unit("sum", parts, divisor=lead)))
            terms = self._cancelled(terms, top)
        raise UnprovenError("leading terms keep cancelling")

    def factor(self, base: Number, exponent: int | Number) -> Germ:
        if isinstance(exponent, int):
            return super().factor(base, exponent)
        known = key(base), key(exponent)  # one unit for each power, so that its openings cancel exactly
        if known not in self._powers:
            self._powers[known] = self._power(base, exponent)
        return self._powers[known]

    def call(self, function: str, argument: Germ) -> Germ:
        require(function == "log", "gamma has no expansion here")
        exact, small = self._logarithm(argument)
        return self.sum(exact + small)

    def exponential(self, terms: list[Germ]) -> Germ:
        """Each term c * t**n goes into the size, and the others into a unit."""
        polynomial: dict[int, list[Number]] = {0: []}
        others: list[Germ] = []
        while terms := self._collected(terms):
            whole = [term for term in terms if _is_monomial(term.size)]
            others += [term for term in terms if not _is_monomial(term.size)]
            for term in whole:
                polynomial.setdefault(int(term.size.k.p), []).append(term.coefficient)
            terms = [small for term in whole for small in self._opened(term)]
        constant, *rates = (add(polynomial.get(degree, ())) for degree in range(max(polynomial) + 1))
        germ, others = Germ(exp(constant), self._size(ZERO, rates)), self._collected(others)
        return germ._replace(units=_alone(Unit("exp", others))) if others else germ

    def _power(self, base: Number, exponent: Number) -> Germ:
        if base is E:
            return self.exponential([self.value(exponent)])
        inner, times, outside = self.value(base), self.value(exponent), self.one
        if isinstance(exponent, fmpq):  # t**k needs no logarithm
            outside = self._size(inner.size.k * exponent)
            inner = inner._replace(size=self._size(ZERO, inner.size.rates))
        first, second = (
            self.exponential([self.product([times, term]) for term in terms])
            for terms in self._logarithm(inner)
        )
        for unit, _ in second.units if second[:2] == (ONE, self.one) else ():
            unit.as_power = inner.units, times
        return self.product([Germ(ONE, outside), first, second])

    def _logarithm(self, germ: Germ) -> tuple[list[Germ], list[Germ]]:
        """The terms of log(c * m), and those of log(U)."""
        require(
            self.facts.sign(germ.coefficient) > 0 and not germ.size.k, "a logarithm has no expansion here"
        )
        exact = [Germ(log(germ.coefficient), self.one)]
        exact += [Germ(rate, self._size(fmpq(degree))) for degree, rate in enumerate(germ.size.rates, 1)]
        rest = self._opened(Germ(ONE, self.one, germ.units))
        factor = Germ(ONE, self.one, _alone(Unit("log", rest, 1)))
        return exact, [self.product([factor, small]) for small in rest]

    def _opened(self, term: Germ) -> list[Germ]:
        """The term less c * m. A/B - 1 is ((A - 1) - (B - 1)) / B, and A*B - 1 is (A - 1) + A*(B - 1)."""
        self.facts.deadline.check()
        require(all(abs(times) < 100 for _, times in term.units), "a power is too high to expand")
        below, terms = frozenset(pair for pair in term.units if pair[1] < 0), []
        for side in (1, -1):
            outer = Germ(scale(fmpq(side), term.coefficient), term.size, below)
            for unit in [unit for unit, times in in_order(term.units) for _ in range(times * side)]:
                terms += [self.product([outer, small]) for small in self._rest(unit)]
                outer = outer._replace(units=joined(outer.units, _alone(unit)))
        return self._collected(terms)

    def _rest(self, unit: Unit) -> list[Germ]:
        """Terms that add up to the unit less 1."""
        if unit not in self._rests:
            if unit.function == "sum":
                factor, terms = Germ(div(ONE, unit.divisor), self.one), self._cancelled(unit.terms, self.one)
            else:
                following = Unit(unit.function, unit.terms, unit.k + 1)
                factor, terms = Germ(unit.ratio(unit.k), self.one, _alone(following)), list(unit.terms)
            self._rests[unit] = [self.product([factor, term]) for term in terms]
        return self._rests[unit]

    def _cancelled(self, terms: Iterable[Germ], size: Size) -> list[Germ]:
        """Their sum, less c * m for each term of this size."""
        return [
            new
            for term in terms
            for new in (self._opened(term) if self._times(term.size, size, -1) is self.one else [term])
        ]

    def _collected(self, terms: Sequence[Germ]) -> list[Germ]:
        self.facts.deadline.check()
        like: dict[tuple[Size, Units], list[Number]] = {}
        for coefficient, size, units in terms:
            like.setdefault((size, units), []).append(coefficient)
        totals = [Germ(found[0] if len(found) == 1 else add(found), *kind) for kind, found in like.items()]
        return [term for term in totals if self.facts.sign(term.coefficient)]

    def _times(self, first: Size, second: Size, exponent: int) -> Size:
        """first * second**exponent."""
        if (first, second, exponent) not in self._products:
            pairs = zip_longest(first.rates, second.rates, fillvalue=ZERO)
            rates = [add([a, scale(fmpq(exponent), b)]) for a, b in pairs]
            self._products[first, second, exponent] = self._size(first.k + second.k * exponent, rates)
        return self._products[first, second, exponent]

    def _size(self, k: fmpq, rates: Iterable[Number] = ()) -> Size:
        kept = [rate if self.facts.sign(rate) else ZERO for rate in rates]
        while kept and not kept[-1]:
            kept.pop()
        size = Size(k, kept)
        return self._sizes.setdefault(size.key, size)


def in_order(units: Units) -> list[tuple[Unit, int]]:
    return sorted(units, key=lambda pair: pair[0].serial)


def _is_monomial(size: Size) -> bool:
    return not size.rates and size.k.q == 1 and 0 <= size.k < 100


def _alone(unit: Unit) -> Units:
    return frozenset([(unit, 1)])
