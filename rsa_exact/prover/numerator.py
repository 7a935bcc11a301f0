"""A number with its listeners' normalisers cleared, as a polynomial in speaker terms."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, cast

from rsa_exact.algebra.arithmetic import add, div, from_factors, mul, product, scale
from rsa_exact.algebra.nodes import (
    ONE,
    Factor,
    Node,
    Number,
    Product,
    Sum,
    factors_of,
    is_constant,
    nodes_of,
    split,
    walk,
    whole_bases,
)
from rsa_exact.checker.unproven import require
from rsa_exact.distributions.context import Context
from rsa_exact.query.statement import Case

_MOST_PRODUCTS = 2_500
_MOST_UNDER = 100  # terms under one line, and speaker terms among which equal ones are sought

Terms = dict[Node | None, Number]  # the varying part of each term -> its constant coefficient
Weights = dict[
    Number, Number
]  # the same, but a speaker's probability is kept whole, and the constant's key is 1


class Numerator(NamedTuple):
    """The number is the sum of the terms over the divisor."""

    terms: Terms
    divisor: Number
    whole: set[Node]  # the sums that were not opened

    @property
    def total(self) -> Number:
        return total_of(self.terms)


def total_of(terms: Mapping[Node | None, Number]) -> Number:
    return add((mul(c, part or ONE) for part, c in terms.items()), opens_sums=False)


def separate(number: Number) -> tuple[Number, Node | None]:
    """The constant factors, and the others."""
    coefficient, node = split(number)
    if node is None or not node.parameters:
        return number, None
    fixed: list[Factor] = []
    varying: list[Factor] = []
    for base, exponent in factors_of(node):
        is_fixed = is_constant(base) and (isinstance(exponent, int) or is_constant(exponent))
        (fixed if is_fixed else varying).append((base, exponent))
    return scale(coefficient, from_factors(fixed)), cast(Node, from_factors(varying)) if fixed else node


def speakers(context: Context) -> dict[Node | None, Number]:
    """The model's speaker terms, by their varying parts and in the model's order."""
    found: dict[Node | None, Number] = {}
    for node, term in list(context.terms.items()):
        if term.family == "s" and node.parameters:
            found.setdefault(separate(node)[1], scale(term.coefficient, node))
    return found


def combined(sums: Iterable[tuple[Number, Weights]]) -> Weights:
    """The total of constants times sums."""
    found: dict[Number, list[Number]] = {}
    for times, weights in sums:
        for factor, weight in weights.items():
            found.setdefault(factor, []).append(mul(times, weight))
    return {factor: total for factor, weights in found.items() if (total := add(weights))}


def multiplied(first: Weights, second: Weights) -> Weights:
    products = ((mul(a, b), mul(x, y)) for x, a in first.items() for y, b in second.items())
    return combined((weight, {factor: ONE}) for weight, factor in products)


def under(factor: Number) -> Weights | None:
    """If its sums are all below the line, as a speaker term's are: 1 over it, multiplied out."""
    factors = [factor for node in nodes_of([factor]) for factor in factors_of(node)]
    sums = [(b, e) for b, e in factors if isinstance(b, Sum) and b.parameters and isinstance(e, int)]
    if not sums or any(e != -1 for _, e in sums):
        return None

    def terms(number: Number) -> Weights:
        found = plain_terms(number).items()
        return combined(
            (c, terms(part) if isinstance(part, Sum) else {part or ONE: ONE}) for part, c in found
        )

    below = [terms(div(from_factors(sums), factor)), *(terms(total) for total, _ in sums)]
    if math.prod(map(len, below)) > _MOST_UNDER:
        return None
    powers = ((weight, *separate(power)) for power, weight in reduce(multiplied, below).items())
    return combined((weight, {part or ONE: c}) for weight, c, part in powers)


def rival_odds(factor: Number) -> Number | None:
    """The odds, if it is 1/(1 + odds) for a single term."""
    below = under(factor) or {}
    others = [mul(weight, power) for power, weight in below.items() if power != ONE]
    return others[0] if len(others) == 1 and below.get(ONE) == ONE else None


def identity(factor: Number) -> Hashable:
    """The same for speaker terms that differ only in how they are written."""
    return frozenset(below.items()) if (below := under(factor)) else factor


class Expander:
    """Opens the sums that contain the claim's outermost speakers, and no others."""

    def __init__(self, case: Case, roots: Sequence[Number] = ()) -> None:
        """`roots` stand in for the claim's sides."""
        self.speakers, roots = speakers(case.context), roots or case.sides
        self.merged: set[Node] = set()  # the normalisers of terms that `weights` has found equal
        self._alike: dict[Hashable, Number] = {}
        self.normalisers = named = {base for part in self.speakers if part for base in _divisors(part)}
        nested: dict[Node, bool] = {}
        for node in walk(roots):
            nested[node] = any(nested[child] for child in node.children) or bool(_divisors(node))
        self.kept: set[Node] = set()  # speakers' normalisers

        def outer(node: Node) -> Iterable[Node]:
            self.kept.update(base for base in _divisors(node) if base in named or not nested[base])
            return [child for child in _whole_parts(node) if child not in self.kept]

        walk(roots, children=outer)

    def weights(self, numerator: Numerator) -> Weights:
        """Its terms: first the speakers', in the model's order."""
        terms, known = numerator.terms, self.speakers
        found = [(div(terms[part], separate(s)[0]), s) for part, s in known.items() if part in terms]
        spoken = combined(
            (c, {self._first_like(s) if len(found) <= _MOST_UNDER else s: ONE}) for c, s in found
        )
        return spoken | {part or ONE: c for part, c in terms.items() if part not in known}

    def _first_like(self, term: Number) -> Number:
        if (first := self._alike.setdefault(identity(term), term)) != term:
            self.merged.update(base for node in nodes_of([first, term]) for base in _divisors(node))
        return first

    def inner_sums(self, number: Number) -> frozenset[Node]:
        """What to leave whole so as to clear the outermost speakers, if two of them have a score in common.

        Their ratio then differs from a constant by less than any expansion shows, until it is cleared.
        """
        scores = Counter(term for total in self.kept for term in total.children if _deep_powers(term))
        require(max(scores.values(), default=0) > 1, "no score is shared")
        powers = {factor for term in scores for factor in _deep_powers(term)}
        holds: dict[Node, bool] = {}
        for node in walk([number], children=_whole_parts):
            is_outer = node in self.kept or not powers.isdisjoint(_deep_powers(node))
            holds[node] = is_outer or any(holds[child] for child in _whole_parts(node))
        return frozenset(node for node, is_outer in holds.items() if isinstance(node, Sum) and not is_outer)

    def numerator(self, number: Number) -> Numerator:
        self._budget = _MOST_PRODUCTS
        holds: dict[Node, bool] = {}
        for node in walk([number], children=lambda node: () if node in self.kept else _whole_parts(node)):
            holds[node] = node not in self.kept and any(
                c in self.kept or holds[c] for c in _whole_parts(node)
            )
        self._opened = {node for node, is_held in holds.items() if is_held and isinstance(node, Sum)}
        if isinstance(top := split(number)[1], Sum):
            self._opened.add(top)
        self._values: dict[Node, tuple[Terms, dict[Node, int]]] = {}
        terms, below = self._fraction(number)
        whole = set[Node](node for node in holds if isinstance(node, Sum)) - self._opened
        return Numerator(terms, product(from_factors([factor]) for factor in below.items()), whole)

    def _fraction(self, number: Number) -> tuple[Terms, dict[Node, int]]:
        """Its terms, and the powers of opened sums below them."""
        coefficient, node = split(number)
        if node is None:
            return {None: number}, {}
        for inner in walk([node], self._values.__contains__, self._opened_parts):
            self._values[inner] = self._sum(inner) if inner in self._opened else self._product(inner)
        terms, below = self._values[node]
        return (
            terms if coefficient == ONE else {part: mul(coefficient, c) for part, c in terms.items()}
        ), below

    def _opened_parts(self, node: Node) -> Iterable[Node]:
        return (
            node.children
            if node in self._opened
            else [c for c in _whole_parts(node) if c in self._opened and isinstance(node, Product)]
        )

    def _product(self, node: Node) -> tuple[Terms, dict[Node, int]]:
        inner = [
            (cast(Node, b), e)
            for b, e in factors_of(node)
            if isinstance(e, int) and isinstance(b, Sum) and b in self._opened
        ]
        constant, part = separate(
            from_factors([f for f in factors_of(node) if f not in inner]) if inner else node
        )
        terms, below = {part: constant}, dict[Node, int]()
        for base, exponent in inner:
            above, under = self._values[base] if exponent > 0 else (self._fraction(ONE)[0], {base: 1})
            require(abs(exponent) < 10, "a power is too high")
            for _ in range(abs(exponent)):
                terms = self._times(terms, above)
                below |= {divisor: below.get(divisor, 0) + times for divisor, times in under.items()}
        return terms, below

    def _sum(self, node: Node) -> tuple[Terms, dict[Node, int]]:
        assert isinstance(node, Sum)
        parts = [
            self._fraction(term) for term in (node.constant, *(scale(c, t) for c, t in node.terms)) if term
        ]
        below = {base: max(under.get(base, 0) for _, under in parts) for _, each in parts for base in each}
        found: dict[Node | None, list[Number]] = {}
        for terms, under in parts:
            for base, times in below.items():
                for _ in range(times - under.get(base, 0)):
                    require(not self._values[base][1], "normalisers are nested")
                    terms = self._times(terms, self._values[base][0])
            for part, c in terms.items():
                found.setdefault(part, []).append(c)
        return _added(found), below

    def _times(self, first: Terms, second: Terms) -> Terms:
        if len(first) > 1 and len(second) > 1:
            self._budget -= len(first) * len(second)
            require(self._budget >= 0, "too many terms")
        found: dict[Node | None, list[Number]] = {}
        for x, a in first.items():
            for y, b in second.items():
                constant, part = separate(mul(x, y)) if x and y else (ONE, x or y)
                found.setdefault(part, []).append(product([a, b, constant]))
        return _added(found)


def plain_terms(number: Number) -> Terms:
    """The terms of a sum, with nothing multiplied out."""
    coefficient, node = split(number)
    terms = [node.constant, *(scale(c, t) for c, t in node.terms)] if isinstance(node, Sum) else [node or ONE]
    found: dict[Node | None, list[Number]] = {}
    for constant, part in map(separate, terms):
        found.setdefault(part, []).append(mul(coefficient, constant))
    return _added(found)


def _added(found: Mapping[Node | None, list[Number]]) -> Terms:
    totals = {part: cs[0] if len(cs) == 1 else add(cs, opens_sums=False) for part, cs in found.items()}
    return {part: c for part, c in totals.items() if c}


def _whole_parts(node: Node) -> Iterable[Node]:
    """The children that are not under a power or a logarithm."""
    if isinstance(node, Product):
        return whole_bases(node)
    return node.children if isinstance(node, Sum) else ()


def _deep_powers(node: Node) -> list[Factor]:
    """Its powers of what a shallower agent believes."""
    return [(b, e) for b, e in factors_of(node) if not isinstance(e, int) and not is_constant(b)]


def _divisors(node: Node) -> list[Sum]:
    return [
        b for b, e in factors_of(node) if isinstance(b, Sum) and isinstance(e, int) and e < 0 and b.parameters
    ]
