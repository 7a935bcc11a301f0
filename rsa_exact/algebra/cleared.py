"""Clearing denominators: numbers as products of polynomials in generators such as 2**alpha and exp(cost).

This is the exact test for zero, the source of tidy formulas, and the prover's algebra.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from rsa_exact.algebra.arithmetic import add, power, product, scale
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.generators import Generators, Test, TooWideError
from rsa_exact.algebra.nodes import (
    ONE,
    ZERO,
    Held,
    Node,
    Number,
    Product,
    Sum,
    is_always_positive,
    walk,
    whole_parts,
)
from rsa_exact.algebra.rationals import division_by_zero

MOST_BITS = 1_000_000  # of a coefficient


class Factored(NamedTuple):
    """coefficient * the product of polynomials[index] ** exponent."""

    coefficient: fmpq
    exponents: dict[int, int]


class Cleared(Evaluator[Factored]):
    """`results[i]` is numbers[i]. The first polynomials are the generators themselves.

    A sum in `whole` is not opened, but is a generator. Generators may be related
    in ways that are not seen, so a zero is a zero, while a nonzero polynomial proves nothing.
    """

    def __init__(
        self,
        numbers: Sequence[Number],
        budget: int,
        whole: Collection[Node] = (),
        is_positive: Test = is_always_positive,
        most_degree: float = 1_000_000,  # of one generator in one power
    ) -> None:
        super().__init__()
        self.budget, self.whole, self._most_degree = budget, whole, most_degree
        order = walk(numbers, children=lambda node: () if node in whole else whole_parts(node))
        self._generators = Generators(order, whole, is_positive)
        self.generators = self._generators.members
        self.ring = fmpq_mpoly_ctx.get(("g", max(1, len(self.generators))), "lex")
        self.polynomials: list[fmpq_mpoly] = list(self.ring.gens())
        self._indices: dict[str, int] = {}
        self.run(order)
        self.results = [self.value(number) for number in numbers]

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

    def node(self, node: Node) -> Factored:
        if (parts := self._generators.logarithms.get(node)) is not None:
            return self.sum([self.scale(times, self._leaf(atom)) for atom, times in parts])
        is_opened = isinstance(node, Sum | Product | Held) and node not in self.whole
        return super().node(node) if is_opened else self._leaf(node)

    def rational(self, value: fmpq) -> Factored:
        return Factored(value, {})

    def scale(self, coefficient: fmpq, value: Factored) -> Factored:
        return Factored(coefficient * value.coefficient, value.exponents)

    def factor(self, base: Number, exponent: int | Number) -> Factored:
        if not isinstance(exponent, int):
            return self._leaf(base, exponent)
        coefficient, exponents = self.value(base)
        if abs(exponent) * coefficient.height_bits() > MOST_BITS:
            raise TooWideError
        if not coefficient and exponent < 0:
            raise division_by_zero()
        return Factored(
            coefficient**exponent, {index: times * exponent for index, times in exponents.items()}
        )

    def product(self, factors: list[Factored]) -> Factored:
        coefficient, exponents = ONE, dict[int, int]()
        for factor in factors:
            coefficient *= factor.coefficient
            for index, times in factor.exponents.items():
                exponents[index] = exponents.get(index, 0) + times
        return Factored(coefficient, {index: times for index, times in exponents.items() if times})

    def sum(self, terms: list[Factored]) -> Factored:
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
            index = self._index(total)
            common[index] = common.get(index, 0) + 1
        return Factored(coefficient, {index: times for index, times in common.items() if times})

    def _leaf(self, base: Number, exponent: Number = ONE) -> Factored:
        degrees = self._generators.degrees(base, exponent)
        if any(abs(times) > self._most_degree for times in degrees.values()):
            raise TooWideError
        return Factored(ONE, degrees)

    def _index(self, polynomial: fmpq_mpoly) -> int:
        """Its place among the polynomials, which it joins if it is new."""
        spelling = f"{len(polynomial)} {polynomial.degrees()}" if len(polynomial) > 200 else str(polynomial)
        index = self._indices.setdefault(spelling, len(self.polynomials))
        if index < len(self.polynomials) and self.polynomials[index] == polynomial:
            return index
        self.polynomials.append(polynomial)
        return len(self.polynomials) - 1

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
