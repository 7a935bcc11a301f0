"""A theorem's proof in words: under each assumption, chains of inequalities in the model's own terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise

from rsa_exact.algebra.arithmetic import scale
from rsa_exact.algebra.nodes import ONE, ZERO, Number, Sum, split
from rsa_exact.explain.proofs.reasons import explain
from rsa_exact.explain.proofs.wording import count
from rsa_exact.prover.argument import RELATIONS, kept_sum
from rsa_exact.prover.theorems.steps import Scope, Step
from rsa_exact.query.claim_syntax import TRENDS
from rsa_exact.query.conditions import Inequality, Signs
from rsa_exact.query.statement import Statement
from rsa_exact.render.choices import with_choices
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
_ENDINGS = {
    "evident": "is plain",
    "assumed": "follows at once from what is assumed",
    "tangent": "follows from log(x) <= x - 1",
}
_MULTIPLIED_OUT = "is plain once it is multiplied out"
_DIFFERENCES = ("the left side minus the right", "the right side minus the left")


def theorem(scope: Scope, statement: Statement) -> Document:
    """It is worded twice: first to learn which numbers it shows, so that their terms are named once."""
    draft = _Wording({}, statement)
    draft.scope(scope)
    composer = Composer(*with_choices(list(draft.forms), statement.main.context.terms))
    wording = _Wording(dict(zip(draft.forms, composer.rows)), statement)
    if composer.definitions:
        wording.document.paragraph("Let")
    for name, form, meaning in composer.definitions:
        wording.document.equation(name, EQUALS, form, note=with_agents(meaning))
    wording.scope(scope)
    if not wording.lines:
        wording.document.paragraph("The ranges and hypotheses settle it at a glance.")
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


def margin_in_words(inequality: Inequality) -> str:
    relation = inequality.relation
    if inequality.trend:
        return f"the rate of {'increase' if relation == 'increasing' else 'decrease'} in {inequality.trend}"
    return _DIFFERENCES[relation.startswith("<")]


class _Wording:
    def __init__(self, forms: dict[Number, Formula], statement: Statement) -> None:
        self.forms, self.statement, self.document = forms, statement, Document()
        self.lines = 0
        self._told: set[Number] = set()

    def scope(self, scope: Scope, assumed: Mapping[object, list[Inline]] = {}) -> None:
        """Cases with nothing left to show are passed over. A cut replaces an earlier one on its side."""
        if isinstance(found := scope.assumed, Inequality):
            assumed = {**assumed, found: stated(found) if found.labels else [self._line(*found[:2])]}
        elif found:
            assumed = {**assumed, found[:2]: [typed(" ".join(map(str, found)))]}
        self._told = set()
        shown = [(inequality, step) for inequality, step in scope.shown if not inequality.guard]
        if assumed and shown and self.lines <= _MOST_LINES:
            parts = [part for said in assumed.values() for part in (" and ", *said)]
            self.document.paragraph("Suppose that ", *parts[1:], ".")
        for inequality, step in shown:
            self._chain(stated(inequality), step, margin_in_words(inequality))
        for case in scope.cases:
            self.scope(case, assumed)

    def _chain(self, subject: list[Inline], step: Step, margin: str = "") -> None:
        """Each line is the one before it, in a plainer form. The last has a reason of its own."""
        if self.lines > _MOST_LINES:
            return
        document, last, lines = self.document, _chained(step)[-1], list[tuple[Formula, str]]()
        for link, how in _links(step):
            if (line := self._line(link.number, link.signs)) != (lines[-1][0] if lines else subject[0]):
                lines.append((line, how))
        self.lines += 1 + len(lines)
        ending = _ENDINGS.get(last.kind, "" if last.parts or last.reason else _MULTIPLIED_OUT)
        if lines:
            document.paragraph("That ", *subject, " comes down to")
        for place, (line, how) in enumerate(lines, 1):
            document.equation(line, note=f"{how}; which {ending}" if ending and place == len(lines) else how)
        opening: list[Inline] = ["That"] if lines else ["That ", *subject]
        if last.reason:
            if not lines:
                document.paragraph("Why ", *subject, ":")
            is_mirrored = _sides(last.number, last.signs)[-1]
            document.extend(
                explain(
                    last.reason,
                    margin if last is step and margin else _DIFFERENCES[is_mirrored],
                    self.statement,
                )
            )
        elif not ending:
            self._parts(opening, last)
        elif not lines:
            document.paragraph(*opening, f" {ending}.")

    def _parts(self, subject: list[Inline], step: Step) -> None:
        document, facts = self.document, step.parts[: step.facts]
        document.paragraph(*subject, " follows from")
        for part in step.parts:
            document.equation(
                self._line(part.number, part.signs),
                note=f"which {_ENDINGS[part.kind]}" if part.kind in _ENDINGS else "",
            )
        if step.kind == "factors":
            document.paragraph("which give the signs of its factors.")
        elif step.kind == "log sum":
            document.paragraph(
                "and the log sum inequality: a sum of terms ",
                typed("a*log(a/b)"),
                " is at least ",
                typed("A*log(A/B)"),
                ", where A and B are the sums of the a and of the b, and is more if the ratios differ.",
            )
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

    def _line(self, number: Number, signs: Signs) -> Formula:
        left, right, is_mirrored = _sides(number, signs)
        if len(left + right) > _MOST_TERMS or size([number]) > _MOST_SIZE:
            shown = [
                words(f"a sum of {count(len(side), 'term')}") if side else typed("0")
                for side in (left, right)
            ]
        else:
            shown = [self.forms.setdefault(_total(side), EQUALS) for side in (left, right)]
        relation = RELATIONS[signs].replace("==", "=")
        return row(shown[0], relation.translate(_MIRRORED) if is_mirrored else relation, shown[1])


def _sides(number: Number, signs: Signs) -> tuple[list[Number], list[Number], bool]:
    """Its positive terms and its negative ones, and whether they are swapped to put the larger side first."""
    coefficient, node = split(number)
    terms = [number]
    if isinstance(node, Sum):
        terms = [scale(coefficient, term) for term in (node.constant, *(scale(*pair) for pair in node.terms))]
    plus, minus = ([scale(side, t) for t in terms if split(t)[0] * side > ZERO] for side in (ONE, -ONE))
    return (minus, plus, True) if not plus or (minus and 1 not in signs) else (plus, minus, False)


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
