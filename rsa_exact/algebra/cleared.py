"""Clearing denominators: numbers as products of polynomials in generators such as 2**alpha and exp(cost).

This is the exact test for zero, the source of tidy formulas, and the prover's algebra.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import NamedTuple, cast

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from rsa_exact.algebra.arithmetic import add, exp, log, mul, power, product, scale
from rsa_exact.algebra.nodes import (
    ONE,
    ZERO,
    Call,
    E,
    Held,
    Node,
    Number,
    Product,
    Sum,
    digest,
    factors_of,
    is_always_positive,
    key,
    nodes_of,
    split,
    walk,
)
from rsa_exact.algebra.rationals import CoprimeBasis
from rsa_exact.algebra.rewriting import expand
from rsa_exact.support.errors import LimitError, RSAError

_MOST_GENERATORS = 3000
_MOST_DEGREE = 1_000_000


class Generator(NamedTuple):
    """base ** exponent. An atom, such as a parameter or a logarithm, has the exponent 1."""

    base: Number
    exponent: Number

    def raised(self, times: int) -> Number:
        exponent = scale(fmpq(times), self.exponent)
        return exp(exponent) if self.base is E else power(self.base, exponent)


class Factored(NamedTuple):
    """coefficient * the product of polynomials[index] ** exponent."""

    coefficient: fmpq
    exponents: dict[int, int]


class TooWideError(LimitError):
    """Clearing would take more terms than were allowed."""

    def __init__(self, *_: object) -> None:
        super().__init__("this formula is too large to clear its denominators")


Test = Callable[[Number], bool]
Powers = list[
    tuple[Number, Node | None, fmpq]
]  # base ** (multiple * monomial), as (base, monomial, multiple)


class Cleared:
    """`results[i]` is numbers[i]. The first polynomials are the generators themselves.

    A sum in `whole` is not opened, but is a generator. Generators may be related
    in ways that are not seen, so a zero is a zero, while a nonzero polynomial proves nothing.
    """

    most_degree: float = _MOST_DEGREE  # of one generator in one power

    def __init__(
        self,
        numbers: Sequence[Number],
        budget: int,
        whole: Collection[Node] = (),
        is_positive: Test = is_always_positive,
    ) -> None:
        self.budget, self._is_positive = budget, is_positive
        self._whole = whole
        self._powers: dict[Hashable, Powers] = {}  # of each leaf
        self._logs: dict[Node, list[tuple[Number, Number]]] = {}
        order = self._order(numbers)
        self._choose_generators()
        self.ring = fmpq_mpoly_ctx.get(("g", max(1, len(self.generators))), "lex")
        self.polynomials: list[fmpq_mpoly] = list(self.ring.gens())
        self._indices: dict[str, int] = {}
        self._values: dict[Node, Factored] = {}
        for node in order:
            self._values[node] = self._node(node)
        self.results = [self._value(number) for number in numbers]

    def ratio(self, value: Factored) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        """The numerator and the denominator, multiplied out."""
        above = self._multiply({index: times for index, times in value.exponents.items() if times > 0})
        below = self._multiply({index: -times for index, times in value.exponents.items() if times < 0})
        return above * value.coefficient, below

    def number(self, polynomial: fmpq_mpoly) -> Number:
        return add(scale(c, self.monomial(degrees)) for degrees, c in polynomial.terms())

    def factored(self, polynomial: fmpq_mpoly) -> Number:
        """Each factor's lowest term is positive, as in 1 - p."""
        content, factors = polynomial.factor()
        parts: list[Number] = [content]
        for factor, times in factors:
            sign = fmpq(1 if factor.coeffs()[-1] > 0 else -1)
            parts += [sign**times, power(self.number(factor * sign), int(times))]
        return product(parts)

    def monomial(self, degrees: Sequence[int]) -> Number:
        """The product of the generators' powers, with rational bases under one exponent where they can be."""
        factors = []
        for generator, times in zip(self.generators, map(int, degrees)):
            if times and isinstance(generator.base, fmpq) and not isinstance(generator.exponent, fmpq):
                factors.append(power(power(generator.base, times), generator.exponent))
            elif times:
                factors.append(generator.raised(times))
        return product(factors)

    def _order(self, numbers: Sequence[Number]) -> list[Node]:
        """The nodes to clear, children first. Leaves are noted on the way."""
        wanted = set(nodes_of(numbers))
        order = []
        for node in reversed(walk(numbers)):
            if node not in wanted:
                continue
            order.append(node)
            if node in self._whole:
                self._powers[node] = [(node, None, ONE)]
            elif isinstance(node, Sum):
                wanted.update(node.children)
            elif isinstance(node, Product):
                for base, exponent in node.factors:
                    if not isinstance(exponent, int):
                        self._powers[key(base), key(exponent)] = list(
                            _powers(base, exponent, self._is_positive)
                        )
                    else:
                        wanted.add(cast(Node, base))
            elif isinstance(node, Call) and node.function == "log":
                self._logs[node] = bases_of(node.argument, self._is_positive)
                if not all(isinstance(times, fmpq) for _, times in self._logs[node]):
                    self._logs[node] = [(node.argument, ONE)]
            elif not isinstance(node, Held):
                self._powers[node] = [(node, None, ONE)]
        return order[::-1]

    def _choose_generators(self) -> None:
        """Split rational bases over a coprime basis, and take the largest unit of each exponent."""
        rationals = [
            base for powers in self._powers.values() for base, *_ in powers if isinstance(base, fmpq)
        ]
        rationals += [base for parts in self._logs.values() for base, _ in parts if isinstance(base, fmpq)]
        if len(rationals) > _MOST_GENERATORS:
            raise TooWideError
        basis = CoprimeBasis(rationals)

        def coprime(base: Number) -> list[tuple[Number, int]]:
            if isinstance(base, fmpq):
                return [(fmpq(member), times) for member, times in basis.exponents(base).items()]
            return [(base, 1)]

        for node, parts in self._logs.items():
            self._logs[node] = [
                (log(b), scale(fmpq(k), times)) for base, times in parts for b, k in coprime(base)
            ]
            self._powers.update({("log", atom): [(atom, None, ONE)] for atom, _ in self._logs[node]})
        units: dict[Hashable, tuple[Number, Node | None, fmpq]] = {}
        for leaf, powers in self._powers.items():
            self._powers[leaf] = [(b, m, times * k) for base, m, times in powers for b, k in coprime(base)]
            for base, monomial, times in self._powers[leaf]:
                unit = units.get((key(base), monomial), (base, monomial, ZERO))[2]
                units[key(base), monomial] = base, monomial, unit.gcd(times)
        if len(units) > _MOST_GENERATORS:
            raise TooWideError
        ordered = sorted(units.values(), key=lambda unit: (digest(unit[0]), digest(unit[1] or ONE)))
        self._units = {(key(base), m): (index, unit) for index, (base, m, unit) in enumerate(ordered)}
        self.generators = [Generator(base, scale(unit, m or ONE)) for base, m, unit in ordered]

    def _leaf(self, leaf: Hashable) -> Factored:
        exponents: dict[int, int] = {}
        for base, monomial, times in self._powers[leaf]:
            index, unit = self._units[key(base), monomial]
            exponents[index] = exponents.get(index, 0) + int((times / unit).p)
        if any(abs(times) > self.most_degree for times in exponents.values()):
            raise TooWideError
        return Factored(ONE, exponents)

    def _value(self, number: Number) -> Factored:
        coefficient, node = split(number)
        if node is None:
            return Factored(coefficient, {})
        value = self._values[node]
        return Factored(coefficient * value.coefficient, value.exponents)

    def _node(self, node: Node) -> Factored:
        if node in self._whole:
            return self._leaf(node)
        if isinstance(node, Sum):
            return self._sum(
                [Factored(node.constant, {}), *(self._value(scale(c, t)) for c, t in node.terms)]
            )
        if isinstance(node, Held):
            return Factored(node.value, {})
        if node in self._logs:
            parts = self._logs[node]
            return self._sum(
                [Factored(cast(fmpq, c), self._leaf(("log", atom)).exponents) for atom, c in parts]
            )
        if not isinstance(node, Product):
            return self._leaf(node)
        coefficient, exponents = ONE, dict[int, int]()
        for base, exponent in node.factors:
            if not isinstance(exponent, int):
                factor, times = self._leaf((key(base), key(exponent))), 1
            else:
                factor, times = self._value(base), exponent
            if abs(times) * factor.coefficient.height_bits() > _MOST_DEGREE:
                raise TooWideError
            if not factor.coefficient and times < 0:
                raise RSAError("division by zero", "a denominator is exactly 0")
            coefficient *= factor.coefficient**times
            for index, inner in factor.exponents.items():
                exponents[index] = exponents.get(index, 0) + inner * times
        return Factored(coefficient, {index: times for index, times in exponents.items() if times})

    def _sum(self, terms: list[Factored]) -> Factored:
        terms = [term for term in terms if term.coefficient]
        indices = {index for term in terms for index in term.exponents}
        self._spend(len(indices) * len(terms) // 8)
        common = {index: min(term.exponents.get(index, 0) for term in terms) for index in sorted(indices)}
        common = {index: times for index, times in common.items() if times}
        total = self.ring.constant(0)
        for term in terms:
            rest = {i: term.exponents.get(i, 0) - common.get(i, 0) for i in {*term.exponents, *common}}
            total += self._multiply(rest) * term.coefficient
        if total.is_zero():
            return Factored(ZERO, {})
        monomial = total.term_content()
        for index, times in enumerate(monomial.degrees()):
            common[index] = common.get(index, 0) + int(times)
        coefficient = total.leading_coefficient()
        total = total / monomial / coefficient
        if not total.is_one():
            index = self._indices.setdefault(_fingerprint(total), len(self.polynomials))
            if index == len(self.polynomials) or self.polynomials[index] != total:
                index = len(self.polynomials)
                self.polynomials.append(total)
            common[index] = common.get(index, 0) + 1
        return Factored(coefficient, {index: times for index, times in common.items() if times})

    def _multiply(self, exponents: dict[int, int]) -> fmpq_mpoly:
        result = self.ring.constant(1)
        for index, times in sorted(exponents.items()):
            factor = self.polynomials[index]
            if len(factor) == 1:
                result *= factor**times
                continue
            for _ in range(times):
                self._spend(len(result) * len(factor) * (1 + len(self.generators) // 16))
                result *= factor
        return result

    def _spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise TooWideError


def vanishes(number: Number, budget: int = 2_000_000) -> bool:
    """True only if the number is 0 wherever it is defined. Inner denominators are opened last."""
    if isinstance(number, fmpq):
        return not number
    for whole in inner_denominators(number):
        try:
            cleared = Cleared([number], budget, whole)
        except LimitError:
            return False
        coefficient, exponents = cleared.results[0]
        above = [cleared.polynomials[index] for index, times in exponents.items() if times > 0]
        if not coefficient or any(_roots_cancel(polynomial, cleared.generators) for polynomial in above):
            return True
    return False


class _ClearedToAnyDegree(Cleared):
    most_degree = math.inf


def uncancelled(number: Number) -> Number | None:
    """A constant over one denominator, so that algebra cancels what no precision could, as in 1 - (p + q)."""
    try:
        cleared = _ClearedToAnyDegree([number], budget=200_000)
        coefficient, exponents = cleared.results[0]
        factors = [power(cleared.number(cleared.polynomials[i]), times) for i, times in exponents.items()]
    except LimitError:
        return None
    return product([coefficient, *factors])


def inner_denominators(number: Number) -> list[frozenset[Node]]:
    """Sets of sums to leave whole when clearing: first all but the outermost denominators, at last none."""
    levels: dict[Node, int] = {}  # how deeply divisions by sums nest in each node
    below: set[Node] = set()
    for node in walk([number]):
        sums = [b for b, e in factors_of(node) if isinstance(b, Sum) and isinstance(e, int) and e < 0]
        levels[node] = max([0, *(levels[child] for child in node.children), *(levels[b] + 1 for b in sums)])
        below.update(sums)
    floors = range(min(max((levels[node] for node in below), default=0), 4), -1, -1)
    return list(dict.fromkeys(frozenset(node for node in below if levels[node] < floor) for floor in floors))


def _roots_cancel(polynomial: fmpq_mpoly, generators: list[Generator]) -> bool:
    """Whether the polynomial is 0 once whole powers leave its radicals: 2**(3/2) is 2 * 2**(1/2)."""
    roots = {i: (b, e) for i, (b, e) in enumerate(generators) if isinstance(b, fmpq) and isinstance(e, fmpq)}
    totals: dict[Hashable, fmpq] = {}
    for degrees, coefficient in polynomial.terms() if roots else ():
        reduced: list[Hashable] = list(degrees)
        for index, (base, exponent) in roots.items():
            whole = (exponent * degrees[index]).floor()
            if abs(whole) * base.height_bits() > _MOST_DEGREE:
                return False
            coefficient *= base ** int(whole)
            reduced[index] = key(exponent * degrees[index] - whole)
        totals[tuple(reduced)] = totals.get(tuple(reduced), ZERO) + coefficient
    return bool(roots) and not any(totals.values())


def _fingerprint(polynomial: fmpq_mpoly) -> str:
    return f"{len(polynomial)} {polynomial.degrees()}" if len(polynomial) > 200 else str(polynomial)


def bases_of(number: Number, is_positive: Test) -> list[tuple[Number, Number]]:
    """A positive number as (base, exponent) pairs, split as far as its factors are positive too."""
    found: list[tuple[Number, Number]] = []
    pending: list[tuple[Number, Number]] = [(number, ONE)]
    while pending:
        base, times = pending.pop()
        coefficient, node = split(base)
        doubtful = [
            b for b, e in (factors_of(node) if node else ()) if isinstance(e, int) and not is_positive(b)
        ]
        if node is None or coefficient < ZERO or len(doubtful) > 1 or (doubtful and _even(node, doubtful[0])):
            found.append((base, times))
        elif coefficient != ONE:
            pending += [(coefficient, times), (node, times)]
        elif isinstance(node, Product):
            pending += [(b, mul(times, fmpq(e) if isinstance(e, int) else e)) for b, e in node.factors]
        else:
            found.append((node.value if isinstance(node, Held) else node, times))
    return found


def _even(node: Node, base: Number) -> bool:
    return any(b is base and isinstance(e, int) and e % 2 == 0 for b, e in factors_of(node))


def _powers(base: Number, exponent: Number, is_positive: Test) -> Iterator[tuple[Number, Node | None, fmpq]]:
    for inner, times in bases_of(base, is_positive):
        for term in expand(mul(times, exponent)):
            coefficient, monomial = split(term)
            yield inner, monomial, coefficient


def tidy(number: Number, is_factored: bool = False) -> Number | None:
    """The number as one ratio of polynomials in lowest terms, if that is quick to find."""
    if len(walk([number])) > 80:
        return None
    try:
        cleared = Cleared([number], budget=2000)
        above, below = cleared.ratio(cleared.results[0])
    except LimitError:
        return None
    is_small = math.prod(int(max(a, b)) + 1 for a, b in zip(above.degrees(), below.degrees())) < 100_000
    if is_small:
        shared = above.gcd(below)
        above, below = above / shared, below / shared
    if len(above) + len(below) > 24:
        return None
    if is_factored and is_small and max(above.total_degree(), below.total_degree()) < 50:
        return mul(cleared.factored(above), power(cleared.factored(below), -1))
    return mul(cleared.number(above), power(cleared.number(below), -1))
