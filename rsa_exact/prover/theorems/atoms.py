"""Numbers as polynomials in atoms: parameters, logarithms, and positive powers such as (1 - p)**alpha."""

from __future__ import annotations

import operator
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, cast

from flint import fmpq, fmpq_mpoly

from rsa_exact.algebra.arithmetic import add, from_factors, log, scale, sub
from rsa_exact.algebra.cleared import Cleared
from rsa_exact.algebra.generators import bases_of
from rsa_exact.algebra.nodes import (
    MINUS_ONE,
    ONE,
    ZERO,
    Call,
    E,
    Factor,
    Node,
    Number,
    factors_of,
    split,
)
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.checker.facts import logarithm
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.query.conditions import ANY, NEGATIVE, NOT_NEGATIVE, POSITIVE
from rsa_exact.support.errors import LimitError

_BUDGET = 200_000  # products of terms, which the checker has to repeat
_MOST_FACTORED = 8_000  # terms
_MOST_PEELED = 12  # terms of a coefficient
_MOST_DEGREE = 200

Degrees = Sequence[int]
Monomial = tuple[int, ...]  # a degree for each atom
Factors = list[tuple[Number, int, fmpq_mpoly | None]]  # with exponents, and as polynomials where they are


class Peeling(NamedTuple):
    """Of a number and its counterpart, one has the sign of x - y, and the other that of log(x) - log(y)."""

    x: Number
    y: Number
    counterpart: Number
    multiple: Number | None = None  # of the number, if that is the one which equals log(x) - log(y)


class Atoms(Cleared):
    """Bases are split as far as the argument knows their factors to be positive."""

    def __init__(
        self,
        argument: Argument,
        numbers: Sequence[Number],
        whole: Collection[Node] = (),
        budget: int = _BUDGET,
    ) -> None:
        self.argument = argument
        try:
            opened = _OpenedLogarithms(argument)(numbers)
            super().__init__(opened, budget, whole, lambda number: argument.signs(number) == POSITIVE)
        except LimitError:
            raise UnprovenError("too large to clear") from None
        self.size = len(self.generators)
        self.powers = [  # a fraction is among them if it came out of a root: sqrt(p/4) has 2**1
            index
            for index, (base, exponent) in enumerate(self.generators)
            if exponent != ONE or base is E or isinstance(base, fmpq)
        ]
        self.atoms = [self.term([int(i == j) for j in range(self.size)]) for i in range(self.size)]
        self.logarithms = [i for i, atom in enumerate(self.atoms) if isinstance(atom, Call) and atom.has_logs]
        self.signs = tuple(s if (s := argument.signs(atom)) <= NOT_NEGATIVE else ANY for atom in self.atoms)

    def factors(self, degrees: Degrees) -> list[Factor]:
        return [
            (base, scale(fmpq(times), exponent) if index in self.powers else int(times))
            for index, ((base, exponent), times) in enumerate(zip(self.generators, degrees))
            if times
        ]

    def term(self, degrees: Degrees, replaced: Mapping[int, Number] = {}) -> Number:
        """A product in which no two powers are merged. Other numbers can take some atoms' places."""
        coefficient, factors = ONE, self.factors([0 if i in replaced else d for i, d in enumerate(degrees)])
        for index, number in replaced.items():
            times, node = split(number)
            coefficient *= times ** int(degrees[index])
            factors += [(node, int(degrees[index]))] if node and degrees[index] else []
        return scale(coefficient, from_factors(factors))

    def total(self, polynomial: fmpq_mpoly, replaced: Mapping[int, Number] = {}) -> Number:
        self.argument.deadline.check()
        terms = [scale(c, self.term(degrees, replaced)) for degrees, c in polynomial.terms()]
        return terms[0] if len(terms) == 1 else kept_sum(terms)

    def numerator(self, index: int) -> fmpq_mpoly:
        return self.ratio(self.results[index])[0]

    def factorised(self) -> Factors:
        """The first number's factors with their exponents. Denominators stay as the graph has them."""
        coefficient, exponents = self.results[0].coefficient, dict(self.results[0].exponents)
        found: Factors = []
        below = {b for node in self.values for b, e in factors_of(node) if isinstance(e, int) and e < 0}
        for node, (times, inner) in reversed(self.values.items()):
            own = max(inner, default=0)
            power = exponents.get(own) if node in below and own >= self.size and inner[own] == 1 else 0
            if power and self.argument.signs(node) in (POSITIVE, NEGATIVE):
                found.append((node, power, None))
                coefficient /= times**power
                exponents |= {i: exponents.get(i, 0) - power * e for i, e in inner.items()}
        for index, exponent in exponents.items():
            content, parts = self.irreducible(self.polynomials[index]) if exponent else (ONE, [])
            coefficient *= content**exponent
            found += [(self.total(part), exponent * int(times), part) for part, times in parts]
        return [(coefficient, 1, None), *found]

    def peeled(self, polynomial: fmpq_mpoly) -> Peeling | None:
        """For x - y, where each is a product of powers and of a coefficient that is evidently positive."""
        groups = grouped(polynomial, set(range(self.size)) - set(self.powers))
        if len(groups) != 2:
            return None
        (a, first), (b, second) = sorted(
            (self._positive_factors(degrees, coefficient) for degrees, coefficient in groups.items()),
            key=lambda side: -side[0],
        )
        if not a > 0 > b:
            return None
        x, y = scale(a, from_factors(first)), scale(-b, from_factors(second))
        above, below = (add(logarithm(*factor) for factor in side) for side in (first, second))
        return Peeling(x, y, add([log(-a / b), sub(above, below)]))

    def _positive_factors(self, degrees: Degrees, coefficient: fmpq_mpoly) -> tuple[fmpq, list[Factor]]:
        """Of a term and its coefficient, with the constant that is left. That is 0 if a sign is in doubt."""
        if len(coefficient) > _MOST_PEELED or coefficient.total_degree() > _MOST_DEGREE:
            return ZERO, []
        (constant, parts), factors = coefficient.factor(), self.factors(degrees)
        for part, times in parts:
            number = self.number(part)
            if self.argument.signs(number) == NEGATIVE:
                number, constant = self.number(-part), constant * (-1) ** int(times)
            multiple, node = split(number)
            if node is None or multiple < 0 or self.argument.signs(number) != POSITIVE:
                return ZERO, []
            constant *= multiple ** int(times)
            factors.append((node, int(times)))
        return constant, factors

    def exponentiated(self, polynomial: fmpq_mpoly) -> Peeling | None:
        """For a linear form in logarithms, which is a positive multiple of log(x) - log(y)."""
        terms = [(list(map(int, degrees)), c) for degrees, c in polynomial.terms()]
        counts = [sum(degrees[i] for i in self.logarithms) for degrees, _ in terms]
        if max(counts) != 1 or any(polynomial.degrees()[i] for i in self.powers):
            return None
        unit = reduce(fmpq.gcd, [c for (_, c), count in zip(terms, counts) if count])
        sides: dict[bool, list[Factor]] = {True: [], False: []}
        for degrees, c in terms:
            base: Number = E
            for index in self.logarithms:
                if degrees[index]:
                    base, degrees[index] = cast(Call, self.atoms[index]).argument, 0
            exponent = scale(abs(c) / unit, self.term(degrees))
            if isinstance(exponent, fmpq) and base is not E:
                if exponent > _MOST_DEGREE:
                    return None
                sides[c > 0].append((base, int(exponent.p)))
            else:
                sides[c > 0].append((base, exponent))
        x, y = _product(sides[True]), _product(sides[False])
        return Peeling(x, y, kept_sum([x, scale(MINUS_ONE, y)]), scale(1 / unit, self.total(polynomial)))

    def has_bare_logarithm(self, polynomial: fmpq_mpoly) -> bool:
        """As one of its terms. If not, exponentiating gives only powers, which would just peel back."""
        return any(sum(d) == 1 and any(d[i] for i in self.logarithms) for d in polynomial.monoms())

    def irreducible(self, polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
        """Factoring would only spoil a polynomial of one sign, or one with two terms."""
        is_small = len(polynomial) <= _MOST_FACTORED and polynomial.total_degree() <= _MOST_DEGREE
        if self.is_mixed(polynomial) and len(polynomial) > 2 and is_small:
            content, parts = polynomial.factor()
            return content, list(parts)
        content = reduce(fmpq.gcd, polynomial.coeffs(), ZERO)
        return content, [(polynomial / content, 1)]

    def is_mixed(self, polynomial: fmpq_mpoly) -> bool:
        """Whether its terms may differ in sign."""
        is_signed = any(degree and signs == ANY for degree, signs in zip(polynomial.degrees(), self.signs))
        return is_signed or min(polynomial.coeffs()) < 0 < max(polynomial.coeffs())


def grouped(polynomial: fmpq_mpoly, inner: Collection[int]) -> dict[Monomial, fmpq_mpoly]:
    """For each product of the other variables, its coefficient, which has only the inner ones."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    for degrees, c in polynomial.terms():
        outer = tuple(0 if i in inner else int(d) for i, d in enumerate(degrees))
        groups.setdefault(outer, {})[tuple(map(operator.sub, degrees, outer))] = c
    return {outer: polynomial.context().from_dict(terms) for outer, terms in groups.items()}


def _product(factors: Sequence[Factor]) -> Number:
    whole = kept_product((b, e) for b, e in factors if isinstance(e, int))
    raised = [factor for factor in factors if not isinstance(factor[1], int)]
    return scale(split(whole)[0], from_factors([*factors_of(whole), *raised]))


class _OpenedLogarithms(Substitution):
    """log(x * y**alpha) is log(x) + alpha * log(y). Nothing else is rebuilt."""

    def __init__(self, argument: Argument) -> None:
        super().__init__({})
        self.argument = argument

    def skips(self, node: Node) -> bool:
        return node in self.values

    def node(self, node: Node) -> Number:
        if isinstance(node, Call) and node.has_logs:
            parts = bases_of(node.argument, lambda number: self.argument.signs(number) == POSITIVE)
            return add(logarithm(*part) for part in parts)
        return node if all(self.values[child] is child for child in node.children) else super().node(node)
