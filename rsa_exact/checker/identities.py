"""Whether two numbers are identical where both are defined, by multiplying out over Fractions."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, cast

from flint import fmpq

from rsa_exact.algebra.nodes import (
    Call,
    E,
    Held,
    Node,
    Number,
    Product,
    Sum,
    factors_of,
    split,
    walk,
    whole_bases,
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
Polynomial = dict[Monomial, Fraction]


class Value(NamedTuple):
    """coefficient * powers of atoms * whole powers of polynomials, each known by its number."""

    coefficient: Fraction
    powers: dict[int, Exponent]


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
        self.numbers: dict[Hashable, int] = {}
        self.names: list[Hashable] = []
        self.polynomials: dict[int, Polynomial] = {}
        self.radicals: dict[int, int] = {}  # atoms that are integers, and may have fractional exponents
        self.values: dict[Node, Value] = {}
        self.budget = _BUDGET

    def equates(self, first: Number, second: Number) -> bool:
        coefficient, powers = self.value(second)
        return not self._sum([self.value(first), Value(-coefficient, powers)]).coefficient

    def value(self, number: Number) -> Value:
        coefficient, node = split(number)
        if node is None:
            return Value(_fraction(coefficient), {})
        for inner in walk([node], self.values.__contains__, self._children):
            self.values[inner] = self._node(inner)
        return Value(_fraction(coefficient) * self.values[node].coefficient, self.values[node].powers)

    def _children(self, node: Node) -> Iterable[Node]:
        if node in self.whole or isinstance(node, Call):
            return ()
        if isinstance(node, Product):
            return whole_bases(node)
        return node.children

    def _node(self, node: Node) -> Value:
        self.deadline.check()
        if node in self.whole:
            return self._atom(node)
        if isinstance(node, Held):
            return self.value(node.value)
        if isinstance(node, Sum):
            terms = [
                Value(_fraction(c) * self.values[t].coefficient, self.values[t].powers) for c, t in node.terms
            ]
            return self._sum([self.value(node.constant), *terms])
        if isinstance(node, Product):
            return self._product([self._factor(base, exponent) for base, exponent in node.factors])
        if isinstance(node, Call) and node.function == "log":
            return self._sum(
                [Value(Fraction(k), self._logarithm(atom).powers) for atom, k in self._split(node.argument)]
            )
        return self._atom(node)

    def _factor(self, base: Number, exponent: int | Number) -> tuple[Value, int]:
        if isinstance(exponent, int):
            return self.value(base), exponent
        powers: dict[int, Exponent] = {}
        for monomial, times in self._terms(exponent):
            for atom, k in self._split(base):
                raised = self._raised(atom, monomial)
                powers[raised] = _exact(powers.get(raised, 0) + times * k)
        return Value(Fraction(1), powers), 1

    def _terms(self, exponent: Number) -> Iterable[tuple[Monomial, Fraction]]:
        """Unless bases are opened, a/Y + b/Z stays two terms, so that its power is a product of theirs."""
        parts, powers = [exponent], self.value(exponent).powers
        if not self.opens_bases and any(powers[atom] < 0 for atom in powers if atom in self.polynomials):
            with suppress(LimitError):
                parts = expand(exponent, _MOST_EXPONENTS)
        return [term for part in parts for term in self._multiplied_out(self.value(part)).items()]

    def _raised(self, atom: int, monomial: Monomial) -> int:
        """The atom atom**monomial. A polynomial under a fractional exponent becomes an atom of its own."""
        name = self.names[atom]
        if isinstance(name, tuple) and name[0] == "power":
            return self._raised(name[1], _times(name[2], monomial)) if monomial else atom
        return self._number(("power", atom, monomial)) if monomial or atom in self.polynomials else atom

    def _logarithm(self, atom: int) -> Value:
        name = self.names[atom]
        if isinstance(name, tuple) and name[0] == "power":
            return self._product([(self._logarithm(name[1]), 1), (Value(Fraction(1), dict(name[2])), 1)])
        return Value(Fraction(1), {}) if name is E else self._atom(("log", atom))

    def _split(self, base: Number) -> list[tuple[int, Exponent]]:
        """A positive number as powers of positive atoms and polynomials."""
        coefficient, node = split(base)
        if node is None or self.opens_bases:
            value = self.value(base)
        else:
            factors = [
                (self._unopened(b), e) if isinstance(e, int) else self._factor(b, e)
                for b, e in factors_of(node)
            ]
            value = self._product([(self.value(coefficient), 1), *factors])
        if value.coefficient <= 0 or not all(map(self._is_positive, value.powers)):
            return [(self._number(("base", base)), 1)]
        found = list(value.powers.items())
        for integer, step in ((value.coefficient.numerator, 1), (value.coefficient.denominator, -1)):
            rest = integer
            for member in self.bases:
                while rest % member == 0:
                    rest //= member
                    self.radicals[self._number(member)] = member
                    found.append((self._number(member), step))
            if rest > 1:
                raise MissingBaseError(integer)
        return found

    def _unopened(self, base: Number) -> Value:
        return self._atom(base) if isinstance(base, Sum | Product | Call) else self.value(base)

    def _is_positive(self, atom: int) -> bool:
        if atom in self.polynomials:
            terms = self.polynomials[atom].items()
            return all(
                c > 0 and all(self._is_positive(inner) for inner, _ in monomial) for monomial, c in terms
            )
        name = self.names[atom]
        if isinstance(name, tuple):
            return name[0] != "log" or name[1] in self.radicals
        return self.is_positive(name) if isinstance(name, Node) else True

    def _number(self, name: Hashable) -> int:
        if name not in self.numbers:
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return self.numbers[name]

    def _atom(self, name: Hashable) -> Value:
        return Value(Fraction(1), {self._number(name): 1})

    def _product(self, factors: Iterable[tuple[Value, int]]) -> Value:
        coefficient, powers = Fraction(1), dict[int, Exponent]()
        for value, exponent in factors:
            if value.coefficient != 1:
                require(value.coefficient or exponent > 0, "a division by 0")
                coefficient = _power(coefficient * _power(value.coefficient, exponent), 1)
            for atom, times in value.powers.items():
                powers[atom] = _exact(powers.get(atom, 0) + times * exponent)
        return Value(coefficient, {atom: times for atom, times in powers.items() if times})

    def _sum(self, terms: list[Value]) -> Value:
        terms = [term for term in terms if _power(term.coefficient, 1)]
        shared = {atom for term in terms for atom in term.powers if atom in self.polynomials}
        self._spend(len(shared) * len(terms))
        common = {atom: min(term.powers.get(atom, 0) for term in terms) for atom in sorted(shared)}
        common = {atom: times for atom, times in common.items() if times}
        total: Polynomial = {}
        for term in terms:
            self.deadline.check()
            rest = term.powers | {atom: term.powers.get(atom, 0) - times for atom, times in common.items()}
            for monomial, c in self._multiplied_out(Value(term.coefficient, rest)).items():
                monomial, c = self._reduced(monomial, c)
                total[monomial] = total[monomial] + c if monomial in total else c
        total = {monomial: c for monomial, c in total.items() if c}
        if not total:
            return Value(Fraction(0), {})
        # Divide by one term, chosen so that multiples of one polynomial come out alike.
        lead = max(
            total, key=lambda monomial: sum(times * pow(5, atom + 9, 1_000_003) for atom, times in monomial)
        )
        outside = Value(total[lead], common | dict(lead))
        if len(total) == 1:
            return outside
        inverse = frozenset((atom, -times) for atom, times in lead)
        primitive = {_times(monomial, inverse): c / total[lead] for monomial, c in total.items()}
        number = self._number(frozenset(primitive.items()))
        self.polynomials[number] = primitive
        return self._product([(outside, 1), (Value(Fraction(1), {number: 1}), 1)])

    def _multiplied_out(self, value: Value) -> Polynomial:
        """A polynomial in a denominator, which only an exponent can still have, stays whole."""
        opened = {
            atom: times for atom, times in value.powers.items() if atom in self.polynomials and times > 0
        }
        result = {
            frozenset(p for p in value.powers.items() if p[1] and p[0] not in opened): value.coefficient
        }
        for atom, times in opened.items():
            for _ in range(cast(int, times)):
                self._spend(len(result) * len(self.polynomials[atom]))
                earlier, result = result, {}
                for first, a in earlier.items():
                    self.deadline.check()
                    for second, b in self.polynomials[atom].items():
                        monomial = _times(first, second)
                        result[monomial] = result[monomial] + a * b if monomial in result else a * b
        return result

    def _reduced(self, monomial: Monomial, coefficient: Fraction) -> tuple[Monomial, Fraction]:
        """2**(3/2) is 2 * 2**(1/2)."""
        for atom, times in monomial:
            if atom in self.radicals and (whole := math.floor(times)):
                coefficient *= _power(Fraction(self.radicals[atom]), whole)
                monomial = _times(monomial, frozenset([(atom, -whole)]))
        return monomial, coefficient

    def _spend(self, work: int) -> None:
        self.budget -= work
        require(self.budget > 0, "an identity is too large to multiply out")


def _times(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    powers = dict(first)
    for atom, times in second:
        powers[atom] = _exact(powers[atom] + times) if atom in powers else times
    return frozenset(pair for pair in powers.items() if pair[1])


def _exact(exponent: Exponent) -> Exponent:
    return exponent.numerator if exponent.denominator == 1 else exponent


def _power(base: Fraction, exponent: int) -> Fraction:
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    require(bits * abs(exponent) <= _MOST_BITS, "a coefficient is too large to work out")
    return base**exponent


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
