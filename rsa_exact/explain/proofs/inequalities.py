"""Inequalities as a proof states them, and the chain of plainer forms that one goes through."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import add, from_factors, product, scale
from rsa_exact.algebra.nodes import ONE, ZERO, Number, Sum, factors_of, split
from rsa_exact.prover.argument import RELATIONS
from rsa_exact.prover.theorems.steps import Step
from rsa_exact.query.claim_syntax import TRENDS
from rsa_exact.query.conditions import NEGATIVE, NOUGHT, Inequality, Signs
from rsa_exact.render.document import Inline
from rsa_exact.render.typed import typed

_MIRRORED = str.maketrans("<>", "><")
_LOGARITHMS = "by logarithms"


class Stated(NamedTuple):
    words: list[Inline]
    relation: str  # as it is shown
    trend: str | None = None

    def margin(self, signs: Signs) -> str:
        """What to call the number that has these signs if the inequality holds."""
        is_reversed = self.relation.startswith("<") != (signs - NOUGHT == NEGATIVE)
        if self.trend:
            return f"the rate of {'decrease' if is_reversed else 'increase'} in {self.trend}"
        return "the right side minus the left" if is_reversed else "the left side minus the right"


def stated(inequality: Inequality) -> Stated:
    """As it was typed, or its denial."""
    relation, (left, right) = RELATIONS[inequality.wanted], inequality.labels
    if inequality.relation in ("<", "<=", "decreasing"):
        relation = relation.translate(_MIRRORED)
    place: list[Inline] = [" at ", typed(inequality.row)] if inequality.row else []
    if inequality.relation in TRENDS:
        slope: list[Inline] = ["the slope of ", typed(left), *place, " in ", typed(right)]
        return Stated([*slope, " is ", typed(f"{relation} 0")], relation, right)
    return Stated([typed(f"{left} {relation} {right}"), *place], relation)


def sides(number: Number, signs: Signs) -> tuple[list[Number], str, list[Number]]:
    """Its positive terms against its negative ones, with the larger side first."""
    coefficient, node = split(number)
    terms, relation = [number], RELATIONS[signs].replace("==", "=")
    if isinstance(node, Sum):
        terms = [scale(coefficient, term) for term in (node.constant, *(scale(*pair) for pair in node.terms))]
    plus, minus = ([scale(side, t) for t in terms if split(t)[0] * side > ZERO] for side in (ONE, -ONE))
    if not plus or (minus and 1 not in signs):
        return minus, relation.translate(_MIRRORED), plus
    return plus, relation, minus


def merged(number: Number) -> Number:
    """The prover keeps the powers in a term apart. People would write (2*p)**alpha, and 2*(p + q)."""
    coefficient, node = split(number)
    if isinstance(node, Sum):
        terms = (scale(c, product(from_factors([f]) for f in factors_of(term))) for c, term in node.terms)
        return scale(coefficient, add([node.constant, *terms], opens_sums=False))
    return product([coefficient, *(from_factors([factor]) for factor in factors_of(number))])


def links(step: Step) -> Iterator[tuple[Step, str]]:
    """The forms that it takes, and how each is reached. It skips logarithms that are undone again."""
    chain, how, has_divided = step.chain, "", False
    for index, (before, link) in enumerate(pairwise(chain), 1):
        if before.kind != "peeled":
            has_divided = before.form is not None and len(factors_of(before.form)) > 1
        elif how == _LOGARITHMS:
            how = "by taking roots" if has_divided else "rearranged"
        else:
            how = _LOGARITHMS
        is_undone = any(later.kind == "peeled" for later in chain[index : index + 2])
        if how == _LOGARITHMS and (is_undone or link.exponents == (1,)):
            continue
        if how or split(link.number)[1] is not split(before.number)[1]:
            dropped = (
                "factors that are never negative" if 0 in before.signs - link.signs else "positive factors"
            )
            yield link, how or f"over one denominator, and without {dropped}"
            how = ""
