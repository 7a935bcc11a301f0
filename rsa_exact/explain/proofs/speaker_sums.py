"""A sum of speaker terms as it is shown: as s1, s2, ..., with weights that are scaled to be read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from typing import cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import div, scale
from rsa_exact.algebra.nodes import ONE, Number, parameters_of
from rsa_exact.algebra.weights import all_rational
from rsa_exact.explain.proofs.wording import MOST_LISTED, count, short, value
from rsa_exact.prover.reasons import Summand
from rsa_exact.render import formula
from rsa_exact.render.document import Document
from rsa_exact.render.formula import EQUALS, Formula
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import with_agents


class SpeakerSum:
    def __init__(self, summands: Sequence[Summand]) -> None:
        self.summands = summands
        self.meanings = {summand.factor: summand.meaning for summand in summands if summand.meaning}
        self.is_linear = all(summand.meaning or summand.factor == ONE for summand in summands)
        self.is_listable = self.is_linear and len(self.meanings) <= MOST_LISTED
        family = formula.free_family("s", parameters_of(summand.factor for summand in summands))
        self.names = {factor: formula.name(family, i) for i, factor in enumerate(self.meanings, 1)}

    @cached_property
    def unit(self) -> Number:
        """The positive number that the weights are divided by: down to small integers, or to a first of 1."""
        first = scale(fmpq(self.summands[0].sign), self.summands[0].weight)
        ratios = [div(summand.weight, first) for summand in self.summands]
        content = abs(reduce(fmpq.gcd, cast(list[fmpq], ratios))) if all_rational(ratios) else ONE
        return scale(content, first) if content.q < 10_000 else first

    def written(self, values: Mapping[Number, Formula] | None = None) -> Formula:
        """The positive terms first. `values` stand in for the names."""
        terms = []
        for weight, sign, factor, meaning in sorted(self.summands, key=lambda summand: -summand.sign):
            magnitude = scale(fmpq(sign), div(weight, self.unit))
            factors = [] if meaning and magnitude == ONE else [value(magnitude)]
            factors += [(values or self.names)[factor]] if meaning else []
            terms.append(formula.ratio(sign, [*map(_as_factor, factors)] if len(factors) > 1 else factors))
        return formula.total(terms)

    def stated(self, subject: str) -> Document:
        opening = f"Apart from a positive factor, {subject} is"
        if not self.is_linear:
            return Document().paragraph(f"{opening} a sum of {count(len(self.summands), 'term')}.")
        if not self.is_listable:
            constant = ", and a constant" * (len(self.meanings) < len(self.summands))
            return Document().paragraph(
                f"{opening} a sum of {len(self.meanings)} speaker terms with fixed coefficients{constant}."
            )
        document = Document().paragraph(opening).equation(self.written())
        if self.meanings:
            document.paragraph("where")
        for probability, meaning in self.meanings.items():
            closed = [EQUALS, form] if (form := short(probability, 70)) else []
            document.equation(self.names[probability], EQUALS, *with_agents(meaning), *closed)
        return document


def _as_factor(shown: Formula) -> Formula:
    return formula.brackets("()", shown) if "/" in as_text(shown) else shown
