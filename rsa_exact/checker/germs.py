"""A number near one end of its parameter's range, rewritten exactly as c * m(t) * U(t) for t -> infinity.

c is a constant, m(t) is t**k * exp(a polynomial in t), and the unit U tends to 1. Nothing is truncated:
when leading terms cancel, each unit is opened as U = 1 + rest. So the number has the sign of c
wherever an enclosure of U is positive, and no large terms cancel in that enclosure.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import count, zip_longest
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.arithmetic import add, div, mul, power, scale
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, ZERO, E, Node, Number, key
from rsa_exact.checker.facts import Facts
from rsa_exact.checker.unproven import UnprovenError, require

_MOST_CANCELLATIONS = 40
_MOST_WORK = 1_500_000  # units in all the terms of one expansion


class End(NamedTuple):
    """x = point + side / t, or x = side * t if the point is None."""

    point: fmpq | None
    side: int

    def t(self, x: fmpq | None) -> fmpq | None:
        """t at x, where None is infinite."""
        if x is None or x == self.point:
            return None
        return x * self.side if self.point is None else self.side / (x - self.point)

    def x(self, t: fmpq) -> fmpq:
        return self.side * t if self.point is None else self.point + self.side / t


class Scale:
    """t**k * exp(rates[0] * t + rates[1] * t**2 + ...). Its last rate is not 0."""

    def __init__(self, rates: tuple[Number, ...], k: fmpq, trend: int) -> None:
        self.rates, self.k = rates, k
        self.trend = trend  # 1 if it grows, -1 if it vanishes, 0 if it is 1


class Unit:
    """A function that tends to 1."""

    def __init__(self, germs: Germs) -> None:
        self.germs, self.serial = germs, next(germs.serials)

    @cached_property
    def rest(self) -> Sequence[Germ]:
        """Terms that vanish, and add up to the unit less 1."""
        raise NotImplementedError


Units = frozenset[tuple[Unit, int]]  # a product of whole powers
NO_UNITS: Units = frozenset()


class Germ(NamedTuple):
    coefficient: Number
    scale: Scale
    units: Units = NO_UNITS


class Quotient(Unit):
    """A sum of terms over its leading behaviour."""

    def __init__(self, germs: Germs, parts: Sequence[Germ], divisor: Number) -> None:
        super().__init__(germs)
        self.parts, self.divisor = parts, divisor

    @cached_property
    def rest(self) -> Sequence[Germ]:
        terms = [
            inner
            for part in self.parts
            for inner in ([part] if part.scale.trend else self.germs.opened(part))
        ]
        return [term._replace(coefficient=div(term.coefficient, self.divisor)) for term in terms]


class Remainder(Unit):
    """With a the sum of the argument: exp(a) or log(1 + a) less its terms below a**k, over that term."""

    def __init__(self, germs: Germs, function: str, k: int, argument: Sequence[Germ]) -> None:
        super().__init__(germs)
        self.function, self.k, self.argument = function, k, argument
        self.as_power: tuple[Units, Germ] | None = None  # the same function as base**exponent, if it is one

    @staticmethod
    def ratio(function: str, k: int) -> fmpq:
        """The function's Taylor coefficient k + 1 over its coefficient k."""
        return fmpq(1 if function == "exp" else -k, k + 1)

    @cached_property
    def rest(self) -> Sequence[Germ]:
        following = Remainder(self.germs, self.function, self.k + 1, self.argument)
        factor = Germ(self.ratio(self.function, self.k), self.germs.one, frozenset([(following, 1)]))
        return [self.germs.product([factor, term]) for term in self.argument]


class Germs(Evaluator[Germ]):
    """Gives each number its term. The number must be defined on the whole range; 0 has the coefficient 0."""

    def __init__(self, end: End, facts: Facts) -> None:
        super().__init__()
        self.end, self.facts = end, facts
        self._scales: dict[Hashable, Scale] = {}
        self._products: dict[tuple[Scale, Scale, int], Scale] = {}
        self._powers: dict[Hashable, Germ] = {}
        self.serials, self._work = count(), 0
        self.one = self._scale((), ZERO)

    def skips(self, node: Node) -> bool:
        if not node.parameters and node not in self.values:
            self.values[node] = Germ(node if self.facts.sign(node) else ZERO, self.one)
        return node in self.values

    def node(self, node: Node) -> Germ:
        self.facts.deadline.check()
        return super().node(node)

    def rational(self, value: fmpq) -> Germ:
        return Germ(value, self.one)

    def parameter(self, name: str) -> Germ:
        point, side = self.end
        moving = Germ(fmpq(side), self._scale((), ONE if point is None else MINUS_ONE))
        return self.sum([moving, self.rational(point or ZERO)])

    def product(self, factors: list[Germ]) -> Germ:
        result = factors[0]
        for coefficient, size, units in factors[1:]:
            combined = _joined(result.units, units)
            result = Germ(mul(result.coefficient, coefficient), self._times(result.scale, size, 1), combined)
        self._work += 4 + len(result.units)
        require(self._work < _MOST_WORK, "an expansion has too many terms")
        return result

    def whole_power(self, base: Germ, exponent: int) -> Germ:
        require(base.coefficient or exponent > 0, "a division by 0")
        units = frozenset((unit, times * exponent) for unit, times in base.units)
        return Germ(power(base.coefficient, exponent), self._times(self.one, base.scale, exponent), units)

    def sum(self, terms: list[Germ]) -> Germ:
        most = 3_000 + 30 * len(terms)
        for _ in range(_MOST_CANCELLATIONS):
            terms = self._collected(terms)
            require(len(terms) <= most, "an expansion has too many terms")
            if len(terms) < 2:
                return terms[0] if terms else self.rational(ZERO)
            sizes = list(dict.fromkeys(term.scale for term in terms))
            top = sizes[0]
            for size in sizes[1:]:
                top = size if self._times(size, top, -1).trend > 0 else top
            ratios = {size: self._times(size, top, -1) for size in sizes}
            lead = add(term.coefficient for term in terms if not ratios[term.scale].trend)
            if self.facts.sign(lead):
                parts = [term._replace(scale=ratios[term.scale]) for term in terms]
                return Germ(lead, top, frozenset([(Quotient(self, parts, lead), 1)]))
            terms = [
                new for term in terms for new in ([term] if ratios[term.scale].trend else self.opened(term))
            ]
        raise UnprovenError("leading terms keep cancelling")

    def factor(self, base: Number, exponent: int | Number) -> Germ:
        if isinstance(exponent, int):
            return super().factor(base, exponent)
        known = key(base), key(exponent)  # one unit for each power, so that its openings cancel exactly
        if known not in self._powers:
            self._powers[known] = self._power(base, exponent)
        return self._powers[known]

    def _power(self, base: Number, exponent: Number) -> Germ:
        if base is E:
            return self._exponential([self.value(exponent)])
        inner, times = self.value(base), self.value(exponent)
        outside = self.one
        if isinstance(exponent, fmpq):  # t**k needs no logarithm
            outside = self._scale((), inner.scale.k * exponent)
            inner = inner._replace(scale=self._scale(inner.scale.rates, ZERO))
        exact, small = self._logarithm(inner)
        first = self._exponential([self.product([times, term]) for term in exact])
        small = [self.product([times, term]) for term in small]
        second = self._exponential(small)
        for unit, _ in second.units if all(term.scale.trend < 0 for term in small) else ():
            assert isinstance(unit, Remainder)
            unit.as_power = inner.units, times
        return self.product([Germ(ONE, outside), first, second])

    def call(self, function: str, argument: Germ) -> Germ:
        require(function != "gamma", "gamma has no expansion here")
        if function == "exp":
            return self._exponential([argument])
        exact, small = self._logarithm(argument)
        return self.sum(exact + small)

    def opened(self, term: Germ) -> list[Germ]:
        """The term less c * m, as smaller terms. A/B - 1 is ((A - 1) - (B - 1)) / B."""
        self.facts.deadline.check()
        ordered = sorted(term.units, key=lambda pair: pair[0].serial)
        below = frozenset(pair for pair in ordered if pair[1] < 0)
        terms = []
        for side in (1, -1):
            require(all(abs(times) < 100 for _, times in ordered), "a power is too high to expand")
            outer = Germ(scale(fmpq(side), term.coefficient), term.scale, below)
            for unit in [
                unit for unit, times in ordered for _ in range(times * side)
            ]:  # AB - 1 = (A-1) + A(B-1)
                terms += [self.product([outer, small]) for small in unit.rest]
                outer = outer._replace(units=_joined(outer.units, frozenset([(unit, 1)])))
        return self._collected(terms)

    def _logarithm(self, term: Germ) -> tuple[list[Germ], list[Germ]]:
        """The terms of log(c * m), and those of log(U)."""
        require(
            self.facts.sign(term.coefficient) > 0 and not term.scale.k, "a logarithm has no expansion here"
        )
        exact = [Germ(arithmetic.log(term.coefficient), self.one)]
        exact += [
            Germ(rate, self._scale((), fmpq(degree))) for degree, rate in enumerate(term.scale.rates, 1)
        ]
        rest = self.opened(Germ(ONE, self.one, term.units))
        factor = Germ(ONE, self.one, frozenset([(Remainder(self, "log", 1, rest), 1)]))
        return self._collected(exact), [self.product([factor, small]) for small in rest]

    def _exponential(self, terms: list[Germ]) -> Germ:
        polynomial: dict[int, list[Number]] = {0: []}
        terms = self._collected(terms)
        while large := [term for term in terms if term.scale.trend >= 0]:
            terms = [term for term in terms if term.scale.trend < 0]
            for term in large:
                k = term.scale.k
                require(not term.scale.rates and k.q == 1 and k < 100, "an exponent grows too fast to expand")
                polynomial.setdefault(int(k.p), []).append(term.coefficient)
                terms += self.opened(term)
            require(sum(map(len, polynomial.values())) < 1000, "an exponent does not settle")
            terms = self._collected(terms)
        constant, *rates = (add(polynomial.get(degree, ())) for degree in range(max(polynomial) + 1))
        units: Units = frozenset([(Remainder(self, "exp", 0, terms), 1)] if terms else [])
        return Germ(arithmetic.exp(constant), self._scale(rates, ZERO), units)

    def _collected(self, terms: Sequence[Germ]) -> list[Germ]:
        like: dict[tuple[Scale, Units], list[Number]] = {}
        for coefficient, size, units in terms:
            like.setdefault((size, units), []).append(coefficient)
        totals = [Germ(found[0] if len(found) == 1 else add(found), *kind) for kind, found in like.items()]
        return [term for term in totals if self.facts.sign(term.coefficient)]

    def _times(self, first: Scale, second: Scale, exponent: int) -> Scale:
        """first * second**exponent."""
        if second is self.one or (first is self.one and exponent == 1):
            return first if second is self.one else second
        if (first, second, exponent) not in self._products:
            pairs = zip_longest(first.rates, second.rates, fillvalue=ZERO)
            rates = [add([a, scale(fmpq(exponent), b)]) for a, b in pairs]
            self._products[first, second, exponent] = self._scale(rates, first.k + second.k * exponent)
        return self._products[first, second, exponent]

    def _scale(self, rates: Iterable[Number], k: fmpq) -> Scale:
        kept = [rate if self.facts.sign(rate) else ZERO for rate in rates]
        while kept and not kept[-1]:
            kept.pop()
        trend = self.facts.sign(kept[-1] if kept else k)
        return self._scales.setdefault((*map(key, kept), key(k)), Scale(tuple(kept), k, trend))


def _joined(first: Units, second: Units) -> Units:
    if not first or not second:
        return first or second
    powers = dict(first)
    for unit, times in second:
        powers[unit] = powers.get(unit, 0) + times
    return frozenset(pair for pair in powers.items() if pair[1])
