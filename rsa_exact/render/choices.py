"""Finding speakers' choices again in numbers whose arithmetic has spread them among other factors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rsa_exact.algebra.arithmetic import add, div, from_factors, mul, product, scale
from rsa_exact.algebra.nodes import (
    ONE,
    E,
    Factor,
    Node,
    Number,
    Parameter,
    Product,
    Sum,
    call,
    factors_of,
    split,
    walk,
)
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.context import TermName

CHOICE = "choice"  # a call of this name is its argument, kept whole


def with_choices(
    numbers: Sequence[Number], terms: Mapping[Node, TermName]
) -> tuple[list[Number], dict[Node, TermName]]:
    """The same numbers with each choice as one factor, and what their terms mean, choices in order first."""
    gathering = _Gathering(numbers, terms)
    gathered = gathering(numbers)
    glossary: dict[Node, TermName] = {}
    for node, term in gathering.terms.items():
        if term.family == "s" and node in gathering.atoms:
            glossary.setdefault(gathering.atoms[node], term._replace(coefficient=ONE))
    for node, term in gathering.terms.items():
        # A normaliser may be present only as a factor of itself, the others having cancelled.
        sums = [child for child in node.children if isinstance(child, Sum)]
        is_present = node in gathering.values or (len(sums) == 1 and sums[0] in gathering.values)
        if is_present and term.family != "s":
            coefficient, image = split(gathering([node])[0])
            if image is not None:
                glossary.setdefault(image, term._replace(coefficient=term.coefficient * coefficient))
    return gathered, glossary


def as_odds(number: Number, most_terms: int = 2) -> Number:
    """r/(1 + r) as 1/(1 + 1/r), which has r once. Any other number stays as it is."""
    for total in _divisors(number):
        _, share = split(mul(number, total))
        if isinstance(share, Parameter):  # p/(1 + p) reads well as it is
            continue
        if share in total.children and len(total.terms) + bool(total.constant) <= most_terms:
            parts = [total.constant, *(scale(c, term) for c, term in total.terms)]
            return div(split(number)[0], add([div(part, share) for part in parts]))
    return number


class _Gathering(Substitution):
    """Rewrites each product as its choices, which become atoms, times the rest."""

    def __init__(self, numbers: Sequence[Number], terms: Mapping[Node, TermName]) -> None:
        super().__init__({})
        self.terms = dict(terms)
        self.atoms: dict[Node, Node] = {}
        self.choices: dict[Number, list[Product]] = {}  # by their denominators
        for node, term in self.terms.items():
            if term.family == "s" and isinstance(node, Product):
                for total in _divisors(node):
                    self.choices.setdefault(total, []).append(node)
        self.uses: dict[Node, set[Product]] = {}  # the choices in use, by their denominators
        self.found: dict[Node, list[Product]] = {  # the choices in each product
            node: self._choices_in(node) for node in walk(numbers) if isinstance(node, Product)
        }

    def skips(self, node: Node) -> bool:
        return node in self.values

    def node(self, node: Node) -> Number:
        if not (choices := self.found.pop(node, None)):  # once: what is left of it may lead back to it
            return super().node(node) if node.children else node  # building it again merges its powers
        atoms = [scale(1 / self.terms[choice].coefficient, self._atom(choice)) for choice in choices]
        return product([*self([_without(node, choices)]), *atoms])

    def _choices_in(self, node: Product) -> list[Product]:
        """For each denominator, the choice that fits the product best. Its numerator may have cancelled."""
        found, factors = [], list(node.factors)
        is_choice = node in self.terms and self.terms[node].family == "s"
        for total in _divisors(node):
            if candidates := [node] if is_choice else self.choices.get(total):
                best = max(candidates, key=lambda choice: _fit(choice.factors, factors))
                if len(candidates) == 1 or all(f in factors or f[0] is E for f in best.factors):
                    factors = [factor for factor in factors if factor not in best.factors]
                    self.uses.setdefault(total, set()).add(best)
                    found.append(best)
        return found

    def _atom(self, choice: Product) -> Node:
        if choice not in self.atoms:
            self(choice.children)
            value = mul(self.terms[choice].coefficient, super().node(choice))
            is_shared = any(len(self.uses.get(total, ())) > 1 for total in _divisors(choice))
            self.atoms[choice] = call(CHOICE, as_odds(value, 2 if is_shared else 6))
        return self.atoms[choice]


def _without(node: Node, choices: Sequence[Product]) -> Number:
    """The quotient. Mostly their factors are all there, and it is quicker to strike them out."""
    factors, struck = factors_of(node), [factor for choice in choices for factor in choice.factors]
    rest = [factor for factor in factors if factor not in struck]
    return from_factors(rest) if len(rest) + len(struck) == len(factors) else div(node, product(choices))


def _fit(wanted: Sequence[Factor], factors: Sequence[Factor]) -> tuple[bool, int]:
    present = sum(factor in factors for factor in wanted)
    return present == len(wanted), present


def _divisors(number: Number) -> list[Sum]:
    return [b for b, e in factors_of(number) if isinstance(b, Sum) and isinstance(e, int) and e == -1]
