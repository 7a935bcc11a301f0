"""A number with its listeners' normalisers cleared, as a polynomial in speaker terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, from_factors, mul, product, scale
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import (
    Factor,
    Node,
    Number,
    Product,
    Sum,
    factors_of,
    is_constant,
    split,
    walk,
    whole_parts,
)
from rsa_exact.checker.unproven import require
from rsa_exact.prover.weights import Weights, collected, identity, multiplied, separate, sums_in
from rsa_exact.query.statement import Case

_MOST_PRODUCTS = 2_500
_MOST_COMPARED = 100  # speaker terms among which equal ones are sought


class Numerator(NamedTuple):
    """The number is the sum of the terms over the divisor."""

    terms: Weights
    divisor: Number
    whole: set[Node]  # the sums that were not opened

    @property
    def total(self) -> Number:
        return add((mul(weight, factor) for factor, weight in self.terms.items()), opens_sums=False)


class Expander:
    """Opens the sums that contain the claim's outermost speakers, and no others."""

    def __init__(self, case: Case, roots: Sequence[Number] = ()) -> None:
        """`roots` stand in for the claim's sides."""
        self.speakers: dict[Number, Number] = {}  # the model's terms in its order, by their varying factors
        for node, term in list(case.context.terms.items()):
            if term.family == "s" and node.parameters:
                self.speakers.setdefault(separate(node)[1], scale(term.coefficient, node))
        self.normalisers = {base for factor in self.speakers for base in _divisors(factor)}
        self.kept = self._outermost(roots or case.sides)
        self.merged: set[Node] = set()  # the normalisers of terms that `weights` has found equal
        self._alike: dict[Hashable, Number] = {}
        self.numerator = cache(self._numerator)

    def weights(self, numerator: Numerator) -> Weights:
        """Its terms with each speaker's probability as one factor. These come first, in the model's order."""
        terms = numerator.terms
        spoken = [(div(terms[f], separate(s)[0]), s) for f, s in self.speakers.items() if f in terms]
        if len(spoken) <= _MOST_COMPARED:
            spoken = [(weight, self._first_like(speaker)) for weight, speaker in spoken]
        return collected(spoken) | {f: weight for f, weight in terms.items() if f not in self.speakers}

    def inner_sums(self, number: Number) -> frozenset[Node]:
        """What to leave whole so as to clear the outermost speakers, if two of them have a score in common.

        Their ratio then differs from a constant by less than any expansion shows, until it is cleared.
        """
        scores = Counter(term for total in self.kept for term in total.children if _deep_powers(term))
        require(max(scores.values(), default=0) > 1, "no score is shared")
        powers = {factor for term in scores for factor in _deep_powers(term)}
        nodes, outer = walk([number], children=whole_parts), set(self.kept)
        for node in nodes:
            if powers.intersection(_deep_powers(node)) or outer.intersection(whole_parts(node)):
                outer.add(node)
        return frozenset(node for node in nodes if isinstance(node, Sum) and node not in outer)

    def _outermost(self, roots: Sequence[Number]) -> set[Node]:
        """The first speakers' normalisers on the way down. So counts any divisor with no other inside it."""
        dividing, kept = set[Node](), set[Node]()
        for node in walk(roots):
            if _divisors(node) or dividing.intersection(node.children):
                dividing.add(node)

        def outer(node: Node) -> Iterable[Node]:
            kept.update(base for base in _divisors(node) if base in self.normalisers or base not in dividing)
            return [child for child in whole_parts(node) if child not in kept]

        walk(roots, children=outer)
        return kept

    def _first_like(self, term: Number) -> Number:
        if (first := self._alike.setdefault(identity(term), term)) != term:
            self.merged.update(_divisors(first), _divisors(term))
        return first

    def _numerator(self, number: Number) -> Numerator:
        nodes = walk([number], children=lambda node: () if node in self.kept else whole_parts(node))
        top = split(number)[1]
        opened: set[Node] = {top} if isinstance(top, Sum) else set()
        for node in nodes:
            if node not in self.kept and any(c in self.kept or c in opened for c in whole_parts(node)):
                opened.add(node)
        ((terms, below),) = _Fractions(opened)([number])
        whole: set[Node] = {node for node in nodes if isinstance(node, Sum) and node not in opened}
        return Numerator(terms, product(from_factors([factor]) for factor in below.items()), whole)


class _Fraction(NamedTuple):
    above: Weights
    below: Counter[Node]  # powers of opened sums


class _Fractions(Evaluator[_Fraction]):
    """Multiplies the opened nodes out, over one denominator."""

    def __init__(self, opened: Collection[Node]) -> None:
        super().__init__()
        self.opened, self.budget = opened, _MOST_PRODUCTS

    def skips(self, node: Node) -> bool:
        if node not in self.opened and node not in self.values:
            self.values[node] = _one_term(node)
        return node in self.values

    def rational(self, value: fmpq) -> _Fraction:
        return _one_term(value)

    def node(self, node: Node) -> _Fraction:
        if not isinstance(node, Product):
            return super().node(node)
        sums = [(base, times) for base, times in sums_in(node) if base in self.opened]
        require(all(abs(times) < 10 for _, times in sums), "a power is too high")
        rest = _one_term(from_factors([factor for factor in node.factors if factor not in sums]))
        rest.below.update({base: -times for base, times in sums if times < 0})
        return self.product([rest, *(self.values[base] for base, times in sums for _ in range(times))])

    def product(self, factors: list[_Fraction]) -> _Fraction:
        above = reduce(self._times, (factor.above for factor in factors))
        return _Fraction(above, sum((factor.below for factor in factors), Counter()))

    def sum(self, terms: list[_Fraction]) -> _Fraction:
        below, found = reduce(or_, (term.below for term in terms)), []
        for above, own in terms:
            for base in (below - own).elements():
                require(not self.values[base].below, "normalisers are nested")
                above = self._times(above, self.values[base].above)
            found += [(weight, factor) for factor, weight in above.items()]
        return _Fraction(collected(found), below)

    def _times(self, first: Weights, second: Weights) -> Weights:
        if len(first) > 1 and len(second) > 1:
            self.budget -= len(first) * len(second)
            require(self.budget >= 0, "too many terms")
        return multiplied(first, second)


def _one_term(number: Number) -> _Fraction:
    weight, factor = separate(number)
    return _Fraction({factor: weight}, Counter())


def _deep_powers(node: Node) -> list[Factor]:
    """Its powers of what a shallower agent believes."""
    return [(b, e) for b, e in factors_of(node) if not isinstance(e, int) and not is_constant(b)]


def _divisors(number: Number) -> list[Sum]:
    return [base for base, times in sums_in(number) if times < 0]
