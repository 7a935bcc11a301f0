"""Whether two numbers are identical where both are defined, by multiplying them out."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeVar

from flint import fmpq

from rsa_exact.algebra.literals import as_python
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
    factors_of,
    key,
    split,
    walk,
    whole_parts,
)
from rsa_exact.algebra.rewriting import expand
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import LimitError

_BUDGET = 3_000_000  # products of terms
_MOST_EXPONENTS = 200  # terms of one
_MOST_BITS = 50_000  # of a coefficient

Exponent = int | Fraction
Monomial = frozenset[tuple[int, Exponent]]  # atoms, by number, with their exponents
Polynomial = dict[Monomial, fmpq]
B = TypeVar("B")
X = TypeVar("X", int, Exponent)


class Term(NamedTuple):
    """Some of its atoms may stand for polynomials, and those have whole exponents."""

    coefficient: fmpq
    powers: Monomial = frozenset()


@dataclass(frozen=True)
class _Power:
    base: int
    exponent: Monomial


@dataclass(frozen=True)
class _Logarithm:
    argument: int


class MissingBaseError(UnprovenError):
    """Its argument is an integer under a power or a logarithm that is no product of the bases."""


class Ring:
    """The nodes in `whole` are not opened, nor are the bases of powers unless `opens_bases`."""

    def __init__(
        self,
        whole: Collection[Node],
        is_positive: Callable[[Node], bool],
        bases: Iterable[int],
        opens_bases: bool,
        deadline: Deadline,
    ) -> None:
        self.whole, self.is_positive, self.deadline = whole, is_positive, deadline
        self.bases, self.opens_bases = bases, opens_bases
        self.atoms: dict[Hashable, int] = {}
        self.names: list[Hashable] = []  # of each atom; an int is one of the bases
        self.polynomials: dict[int, Polynomial] = {}
        self.values: dict[Node, Term] = {}
        self.powers: dict[Hashable, Term] = {}
        self.budget = _BUDGET

    def equates(self, first: Number, second: Number) -> bool:
        return not self._sum([self.value(first), self.value(second, -ONE)]).coefficient

    def value(self, number: Number, multiple: fmpq = ONE) -> Term:
        coefficient, node = split(number)
        if node is None:
            return Term(multiple * coefficient)
        for inner in () if node in self.values else walk([node], self.values.__contains__, self._children):
            self.values[inner] = self._node(inner)
        return Term(multiple * coefficient * self.values[node].coefficient, self.values[node].powers)

    def _children(self, node: Node) -> Iterable[Node]:
        return () if node in self.whole else whole_parts(node)

    def _node(self, node: Node) -> Term:
        self.deadline.check()
        if node in self.whole:
            return self._alone(node)
        if isinstance(node, Held):
            return Term(node.value)
        if isinstance(node, Sum):
            return self._sum([Term(node.constant), *(self.value(term, c) for c, term in node.terms)])
        if isinstance(node, Product):
            return _product(self._factor(base, exponent) for base, exponent in node.factors)
        if isinstance(node, Call) and node.function == "log":
            parts = self._split(node.argument)
            return self._sum([Term(fmpq(*k.as_integer_ratio()), self._logarithm(atom)) for atom, k in parts])
        return self._alone(node)

    def _factor(self, base: Number, exponent: int | Number) -> Term:
        if isinstance(exponent, int):
            return _raised(self.value(base), exponent)
        if (known := (key(base), key(exponent))) not in self.powers:
            self.powers[known] = _product(
                Term(ONE, frozenset([(self._power(atom, monomial), as_python(c) * k)]))
                for monomial, c in self._terms(exponent)
                for atom, k in self._split(base)
            )
        return self.powers[known]

    def _terms(self, exponent: Number) -> list[tuple[Monomial, fmpq]]:
        """Unless bases are opened, a/Y + b/Z stays two terms, so that its power is a product of theirs."""
        parts, powers = [exponent], self.value(exponent).powers
        if not self.opens_bases and any(k < 0 for atom, k in powers if atom in self.polynomials):
            with suppress(LimitError):
                parts = expand(exponent, _MOST_EXPONENTS)
        return [term for part in parts for term in self._multiplied_out(self.value(part)).items() if term[1]]

    def _power(self, atom: int, exponent: Monomial) -> int:
        """The atom atom**exponent. A polynomial under a fractional exponent becomes an atom of its own."""
        if isinstance(name := self.names[atom], _Power):
            return self._power(name.base, joined(name.exponent, exponent))
        return self._atom(_Power(atom, exponent)) if exponent or atom in self.polynomials else atom

    def _logarithm(self, atom: int) -> Monomial:
        if isinstance(name := self.names[atom], _Power):
            return joined(self._logarithm(name.base), name.exponent)
        return frozenset() if name is E else self._alone(_Logarithm(atom)).powers

    def _split(self, base: Number) -> Monomial:
        """A positive number as powers of positive atoms."""
        coefficient, node = split(base)
        if node is None or self.opens_bases:
            coefficient, powers = self.value(base)
        else:
            coefficient, powers = _product([Term(coefficient), *(self._shut(*f) for f in factors_of(node))])
        if coefficient <= 0 or not all(self._is_positive(atom) for atom, _ in powers):
            return self._alone(("base", base)).powers
        for integer, step in ((int(coefficient.p), 1), (int(coefficient.q), -1)):
            rest = integer
            for member in self.bases:
                while rest % member == 0:
                    rest //= member
                    powers = joined(powers, frozenset([(self._atom(member), step)]))
            if rest > 1:
                raise MissingBaseError(integer)
        return powers

    def _shut(self, base: Number, exponent: int | Number) -> Term:
        """A factor, with the base of a whole power left unopened."""
        if isinstance(exponent, int) and isinstance(base, Sum | Product | Call):
            return _raised(self._alone(base), exponent)
        return self._factor(base, exponent)

    def _is_positive(self, atom: int) -> bool:
        if atom in self.polynomials:
            terms = self.polynomials[atom].items()
            return all(c > 0 and all(self._is_positive(inner) for inner, _ in powers) for powers, c in terms)
        if isinstance(name := self.names[atom], _Logarithm):
            return isinstance(self.names[name.argument], int)
        return not isinstance(name, Node) or self.is_positive(name)

    def _atom(self, name: Hashable) -> int:
        if name not in self.atoms:
            self.atoms[name] = len(self.names)
            self.names.append(name)
        return self.atoms[name]

    def _alone(self, name: Hashable) -> Term:
        return Term(ONE, frozenset([(self._atom(name), 1)]))

    def _sum(self, terms: list[Term]) -> Term:
        """The polynomials that all terms have, denominators too, stay outside. The rest is multiplied out."""
        terms = [term for term in terms if _bounded(term.coefficient)]
        exponents = [dict(term.powers) for term in terms]
        shared = {atom for powers in exponents for atom in powers if atom in self.polynomials}
        self._spend(len(shared) * len(terms))
        least = ((atom, min(powers.get(atom, 0) for powers in exponents)) for atom in shared)
        common = frozenset(pair for pair in least if pair[1])
        total, inverse = Polynomial(), _inverse(common)
        for coefficient, powers in terms:
            for term in self._multiplied_out(Term(coefficient, joined(powers, inverse))).items():
                monomial, c = self._reduced(*term)
                total[monomial] = total.get(monomial, ZERO) + c
        c, powers = self._as_term({monomial: c for monomial, c in total.items() if c})
        return Term(c, joined(common, powers)) if c else Term(ZERO)

    def _as_term(self, polynomial: Polynomial) -> Term:
        """One of its terms times an atom. The term is chosen so that all its multiples have that atom."""
        if not polynomial:
            return Term(ZERO)
        lead = max(polynomial, key=lambda powers: sum(k * pow(5, atom + 9, 1_000_003) for atom, k in powers))
        if len(polynomial) == 1:
            return Term(polynomial[lead], lead)
        inverse = _inverse(lead)
        primitive = {joined(monomial, inverse): c / polynomial[lead] for monomial, c in polynomial.items()}
        atom = self._atom(frozenset((monomial, key(c)) for monomial, c in primitive.items()))
        self.polynomials[atom] = primitive
        return Term(polynomial[lead], joined(lead, frozenset([(atom, 1)])))

    def _multiplied_out(self, term: Term) -> Polynomial:
        """A polynomial in a denominator, which only an exponent can still have, stays whole."""
        self.deadline.check()
        opened = sorted((atom, k) for atom, k in term.powers if atom in self.polynomials and k > 0)
        result = {term.powers.difference(opened): term.coefficient}
        for factor in (self.polynomials[atom] for atom, k in opened for _ in range(int(k))):
            self._spend(len(result) * len(factor))
            earlier, result = result, {}
            for first, a in earlier.items():
                self.deadline.check()
                for second, b in factor.items():
                    monomial = joined(first, second)
                    result[monomial] = result[monomial] + a * b if monomial in result else a * b
        return result

    def _reduced(self, monomial: Monomial, coefficient: fmpq) -> tuple[Monomial, fmpq]:
        """2**(3/2) is 2 * 2**(1/2)."""
        for atom, k in monomial:
            if isinstance(integer := self.names[atom], int) and (whole := math.floor(k)):
                coefficient *= _bounded(fmpq(integer), whole)
                monomial = joined(monomial, frozenset([(atom, -whole)]))
        return monomial, coefficient

    def _spend(self, work: int) -> None:
        self.budget -= work
        require(self.budget > 0, "an identity is too large to multiply out")


def joined(first: frozenset[tuple[B, X]], second: frozenset[tuple[B, X]]) -> frozenset[tuple[B, X]]:
    """The product of two products of powers, each a set of bases with their exponents."""
    if not first or not second:
        return first or second
    powers = dict(first)
    for base, exponent in second:
        if total := powers.pop(base, 0) + exponent:
            powers[base] = total
    return frozenset(powers.items())


def _inverse(monomial: Monomial) -> Monomial:
    return frozenset((atom, -k) for atom, k in monomial)


def _product(terms: Iterable[Term]) -> Term:
    coefficient, powers = ONE, dict[int, Exponent]()
    for term in terms:
        coefficient = _bounded(coefficient * term.coefficient)
        for atom, k in term.powers:
            powers[atom] = powers.get(atom, 0) + k
    return Term(coefficient, frozenset(pair for pair in powers.items() if pair[1]))


def _raised(term: Term, exponent: int) -> Term:
    require(term.coefficient or exponent > 0, "a division by 0")
    return Term(_bounded(term.coefficient, exponent), frozenset((a, k * exponent) for a, k in term.powers))


def _bounded(base: fmpq, exponent: int = 1) -> fmpq:
    """The power, unless it is too long."""
    require((base.height_bits() - 1) * abs(exponent) <= _MOST_BITS, "a coefficient is too large to work out")
    return base**exponent
