"""A theorem's proof in words: under each assumption, chains of inequalities in the model's own terms."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from rsa_exact.algebra.arithmetic import scale
from rsa_exact.algebra.nodes import ONE, ZERO, Number, Sum, split
from rsa_exact.distributions.context import Context
from rsa_exact.explain.proofs.reasons import explain
from rsa_exact.explain.proofs.wording import count
from rsa_exact.prover.argument import RELATIONS, kept_sum
from rsa_exact.prover.theorems.steps import Scope, Step
from rsa_exact.query.conditions import Inequality
from rsa_exact.query.syntax import TRENDS
from rsa_exact.render.closed_forms import size
from rsa_exact.render.composing import Composer
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS, Formula, row, words
from rsa_exact.render.typed import typed, with_agents

_MOST_TERMS = 12  # in a line that is written out
_MOST_SIZE = 400  # terms in the definitions that a line needs
_MOST_LINES = 40
_LOGARITHMS = "by logarithms"
_MIRRORED = str.maketrans("<>", "><")
_ENDINGS = {"evident": "which is plain", "assumed": "which is assumed, in this form or another"}
_ENDINGS["tangent"] = "since log(x) <= x - 1 for every positive x"


def theorem(scope: Scope, context: Context) -> Document:
    """It is worded twice: first to learn which numbers it shows, so that their terms are named once."""
    draft = _Wording({})
    draft.scope(scope)
    composer = Composer(list(draft.forms), context.terms)
    wording = _Wording(dict(zip(draft.forms, composer.rows)))
    if composer.definitions:
        wording.document.paragraph("Let")
    for name, form, meaning in composer.definitions:
        wording.document.equation(name, EQUALS, form, note=with_agents(meaning))
    wording.scope(scope)
    if wording.lines > _MOST_LINES:
        wording.document.paragraph("The rest goes the same way, and the certificate has every step.")
    return wording.document


def stated(inequality: Inequality) -> list[Inline]:
    """As it was typed, or its denial."""
    relation, (left, right) = RELATIONS[inequality.wanted], inequality.labels
    if inequality.relation in ("<", "<=", "decreasing"):
        relation = relation.translate(_MIRRORED)
    place: list[Inline] = [" at ", typed(inequality.row)] if inequality.row else []
    if inequality.relation in TRENDS:
        return ["the slope of ", typed(left), *place, " in ", typed(right), " is ", typed(f"{relation} 0")]
    return [typed(f"{left} {relation} {right}"), *place]


class _Wording:
    def __init__(self, forms: dict[Number, Formula]) -> None:
        self.forms, self.document = forms, Document()
        self.lines = 0
        self._told: set[Number] = set()

    def scope(self, scope: Scope, assumed: tuple[list[Inline], ...] = ()) -> None:
        """Cases in which nothing is left to show are passed over."""
        if isinstance(scope.assumed, Inequality):
            found = scope.assumed
            assumed += (stated(found) if found.labels else [self._line(found.margin, found.wanted)],)
        elif scope.assumed:
            assumed += ([typed(" ".join(map(str, scope.assumed)))],)
        self._told = set()
        shown = [(inequality, step) for inequality, step in scope.shown if not inequality.guard]
        if assumed and shown and self.lines <= _MOST_LINES:
            parts = [part for said in assumed for part in (" and ", *said)]
            self.document.paragraph("Suppose that ", *parts[1:], ".")
        for inequality, step in shown:
            self._chain(stated(inequality), step, bool(inequality.trend))
        for case in scope.cases:
            self.scope(case, assumed)

    def _chain(self, subject: list[Inline], step: Step, is_slope: bool = False) -> None:
        """Each line is the one before it, in a plainer form. The last has a reason of its own."""
        if self.lines > _MOST_LINES:
            return
        document, links, last = self.document, list(_links(step)), _chained(step)[-1]
        self.lines += 1 + len(links)
        if links:
            document.paragraph("That ", *subject, " comes down to")
        for link, how in links:
            is_ending = link is links[-1][0] and last.kind in _ENDINGS
            note = f"{how}; {_ENDINGS[last.kind]}" if is_ending else how
            document.equation(self._line(link.number, link.signs), note=note)
        opening: list[Inline] = ["That"] if links else ["That ", *subject]
        if last.reason:
            if not links:
                document.paragraph("To see that ", *subject, ":")
            document.extend(
                explain(last.reason, "its slope" if is_slope and not links else "the gap between its sides")
            )
        elif last.kind not in _ENDINGS and last.parts:
            self._parts(opening, last)
        elif last.kind == "assumed" and not links:
            document.paragraph(*opening, " is assumed, in this form or another.")
        elif last.kind not in _ENDINGS or not links:
            document.paragraph(
                *opening, " is plain: over one denominator, its terms have one sign, or cancel."
            )

    def _parts(self, subject: list[Inline], step: Step) -> None:
        document, facts = self.document, step.parts[: step.facts]
        document.paragraph(*subject, " follows from")
        for part in step.parts:
            document.equation(self._line(part.number, part.signs), note=_ENDINGS.get(part.kind, ""))
        if step.kind == "factors":
            document.paragraph("which give the signs of its factors.")
        elif step.kind == "dominance":
            document.paragraph(
                f"Write the larger side of {'each' if facts[1:] else 'this'} as the smaller plus a gap, and "
                f"substitute. That leaves {count(step.terms, 'term')}, and none is negative."
            )
        else:
            start = f"With a gap substituted for the first {count(len(facts), 'line')}, it" if facts else "It"
            document.paragraph(
                f"{start} is a sum of {count(step.terms, 'positive term')}, each times a coefficient that is "
                "plainly positive or is listed here."
            )
        for part in step.parts:
            if part.kind not in _ENDINGS and part.number not in self._told:
                self._told.add(part.number)
                self._chain([self._line(part.number, part.signs)], part)

    def _line(self, number: Number, signs: frozenset[int]) -> Formula:
        """Its positive terms against its negative ones."""
        coefficient, node = split(number)
        terms = [number]
        if isinstance(node, Sum):
            terms = [
                scale(coefficient, term) for term in (node.constant, *(scale(*pair) for pair in node.terms))
            ]
        if len(terms) > _MOST_TERMS + 1 or size([number]) > _MOST_SIZE:
            return row(
                words(f"a sum of {count(len([*filter(None, terms)]), 'term')}"), RELATIONS[signs], typed("0")
            )
        sides = [_total([scale(side, t) for t in terms if split(t)[0] * side > ZERO]) for side in (ONE, -ONE)]
        relation = RELATIONS[signs]
        if not sides[0] or (relation[0] == "<" and sides[1]):
            sides, relation = sides[::-1], relation.translate(_MIRRORED)
        left, right = (self.forms.setdefault(side, EQUALS) for side in sides)
        return row(left, relation.replace("==", "="), right)


def _total(terms: list[Number]) -> Number:
    return terms[0] if len(terms) == 1 else kept_sum(terms)


def _chained(step: Step) -> list[Step]:
    """The step, and for as long as it rests on just one other with the same sign, that one."""
    is_link = len(step.parts) == 1 and (step.kind == "peeled" or step.exponents == (1,))
    return [step, *(_chained(step.parts[0]) if is_link else ())]


def _links(step: Step) -> Iterator[tuple[Step, str]]:
    """The forms that it takes, and how each is reached. It skips logarithms that are undone again."""
    chain, how = _chained(step), ""
    for index, (before, link) in enumerate(pairwise(chain), 1):
        if before.kind == "peeled":
            how = "by taking roots" if how == _LOGARITHMS else _LOGARITHMS
        is_undone = how == _LOGARITHMS and any(later.kind == "peeled" for later in chain[index : index + 2])
        is_passing = how == _LOGARITHMS and link.exponents == (1,)
        if not (is_undone or is_passing) and (how or split(link.number)[1] is not split(before.number)[1]):
            yield link, how or "over one denominator, and without positive factors"
            how = ""
