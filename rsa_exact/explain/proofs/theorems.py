"""A theorem's proof in words: under each assumption, chains of inequalities in the model's own terms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rsa_exact.algebra.nodes import ZERO, Number, factors_of
from rsa_exact.explain.proofs.inequalities import Stated, links, merged, sides, stated
from rsa_exact.explain.proofs.reasons import ONLY_THE_COMPUTER, SCREEN, by_hand, explain
from rsa_exact.explain.proofs.wording import in_words, prose
from rsa_exact.prover.argument import kept_sum
from rsa_exact.prover.reasons import Evident, Gaps, Ordering, PartialSums, Regrouping, TermSigns
from rsa_exact.prover.theorems.steps import Scope, Step
from rsa_exact.prover.weights import sums_in
from rsa_exact.query.conditions import NOT_NOUGHT, NOUGHT, POSITIVE, Inequality, Signs, inequalities
from rsa_exact.query.statement import Statement
from rsa_exact.render.blocks import separated
from rsa_exact.render.choices import with_choices
from rsa_exact.render.closed_forms import size
from rsa_exact.render.composing import Composer
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS, Formula, free_family, row
from rsa_exact.render.typed import typed, with_agents

_LONGEST_LINE, _LONGEST_FORM = 100, 70  # in terms and their factors
_MOST_SIZE = 400  # terms in the definitions that a line needs
_MOST_LINES = 40
_MOST_SKETCHED = 2_000  # characters of a proof in which some step is left to the computer
_ENDINGS = {
    "evident": "is plain",
    "assumed": "follows at once from what is assumed",
    "tangent": "follows from log(x) <= x - 1",
}
_LOG_SUM = (
    "and the log sum inequality: a sum of terms {} is at least {}, where A and B are the sums of the a and "
    "of the b, and is more if the ratios differ."
)


def theorem(scope: Scope, statement: Statement) -> Document:
    """What substitutions leave is shown too, unless the proof would then not fit a screen."""
    document = _worded(scope, statement, _LONGEST_FORM)
    return document if len(document.text()) <= SCREEN else _worded(scope, statement, 0)


def _worded(scope: Scope, statement: Statement, longest_form: int) -> Document:
    """It is worded twice: first to learn which numbers it shows, so that their terms are named once."""
    draft = _Wording({}, statement, longest_form)
    draft.scope(scope)
    if not draft.lines:
        return _at_a_glance(scope, statement)
    composer = Composer(*with_choices(list(map(merged, draft.forms)), statement.main.context.terms))
    wording = _Wording(dict(zip(draft.forms, composer.rows)), statement, longest_form)
    document, wording.has_names = wording.document, bool(composer.definitions)
    if composer.definitions:
        document.paragraph("Let")
    for name, form, meaning in composer.definitions:
        document.equation(name, EQUALS, form, note=with_agents(meaning))
    wording.scope(scope)
    if wording.needs_computer and len(document.text()) > _MOST_SKETCHED:
        return Document().paragraph(f"{ONLY_THE_COMPUTER} this proof, which is too long to show.")
    if wording.lines > _MOST_LINES:
        document.paragraph("The rest goes the same way, and the certificate has every step.")
    elif wording.passes_over:
        document.paragraph("In every other case it holds at a glance.")
    return document


def _at_a_glance(scope: Scope, statement: Statement) -> Document:
    """For a proof with no steps. A single comparison still shows its margin."""
    claim = statement.main.claim
    if isinstance(claim, Inequality) and not scope.cases and claim.wanted != NOT_NOUGHT:
        return explain(Evident(claim.wanted, claim.margin), stated(claim).margin(claim.wanted), statement)
    return Document().paragraph("The ranges and hypotheses settle it at a glance.")


class _Wording:
    def __init__(self, forms: dict[Number, Formula], statement: Statement, longest_form: int) -> None:
        self.forms, self.statement, self.longest_form = forms, statement, longest_form
        self.document, self.lines = Document(), 0
        self.has_names = False  # that were defined for the whole proof
        self.needs_computer = False
        self.passes_over = False  # cases that meet the hypotheses, and have nothing left to show
        self._told: set[Number] = set()

    def scope(self, scope: Scope, assumed: Mapping[object, list[Inline]] = {}, is_told: bool = False) -> None:
        """A cut replaces an earlier one on its side. `is_told` if something was shown further out."""
        if isinstance(found := scope.assumed, Inequality):
            assumed = {**assumed, found: self._supposed(found)}
        elif found:
            assumed = {**assumed, found[:2]: [typed(" ".join(map(str, found)))]}
        self._told = set()
        shown = [(inequality, step) for inequality, step in scope.shown if not inequality.guard]
        if assumed and shown and self.lines <= _MOST_LINES:
            self.document.paragraph("Suppose that ", *separated(" and ", assumed.values()), ".")
        for inequality, step in shown:
            self._chain(
                stated(inequality), step, is_whole=not assumed and inequality == self.statement.main.claim
            )
        for case in scope.cases:
            self.scope(case, assumed, is_told or bool(shown))
        self.passes_over |= not (is_told or shown or scope.cases or self._is_hypothesis(scope))

    def _supposed(self, case: Inequality) -> list[Inline]:
        if case.labels or _is_short(case.margin):
            return (stated(case) if case.labels else self._line(case.margin, case.wanted)).words
        self.needs_computer = True
        return [f"a certain long formula is {in_words(case.wanted)}"]

    def _is_hypothesis(self, scope: Scope) -> bool:
        margins = (found.margin for found in inequalities(self.statement.main.premise))
        return isinstance(scope.assumed, Inequality) and scope.assumed.margin in margins

    def _chain(self, goal: Stated, step: Step, is_whole: bool = False) -> None:
        """Each line is the one before it, in a plainer form. The last has a reason of its own."""
        if self.lines > _MOST_LINES:
            return
        self.lines += 1
        last, forms = step.chain[-1], list(links(step))
        if isinstance(last.reason, PartialSums) and forms and forms[-1][1].startswith("over one"):
            del forms[-1]  # that reason writes it out in a better order
        is_long = not all(_is_short(link.number) for link, _ in forms)
        if is_whole and step.reason:
            self.document.extend(explain(step.reason, goal.margin(step.reason.signs), self.statement))
        elif not is_long and self._can_be_shown(last):
            self._conclude(goal, self._comes_down(goal, forms, _ENDINGS.get(last.kind)), last, is_whole)
        elif last.facts and self._can_be_shown(last):
            self._follows(["That ", *goal.words], last)
            self._leave_to_the_computer("that step, which substitutes these into a long formula.")
            self._prove_parts(last)
        else:
            self._leave_to_the_computer("that ", *goal.words, ".")

    def _can_be_shown(self, step: Step) -> bool:
        """If a fact that it rests on is left to the computer, so is all of it."""
        if step.reason:
            return by_hand(step.reason, "it", self.statement) is not None
        return all(_is_short(part.number) and self._can_be_shown(part.chain[-1]) for part in step.parts)

    def _leave_to_the_computer(self, *what: Inline) -> None:
        self.needs_computer = True
        self.document.paragraph(f"{ONLY_THE_COMPUTER} ", *what)

    def _comes_down(self, goal: Stated, forms: list[tuple[Step, str]], ending: str | None) -> Stated:
        """Returns the last line. One that is there already is not repeated."""
        lines = {str(goal.words): (goal, "")}
        for link, how in forms:
            line = self._line(link.number, link.signs)
            lines.setdefault(str(line.words), (line, how))
        _, *new = lines.values()
        if new:
            self.document.paragraph("That ", *goal.words, " comes down to")
        for place, (line, how) in enumerate(new, 1):
            self.document.equation(
                *line.words, note=f"{how}; which {ending}" if ending and place == len(new) else how
            )
        self.lines += len(new)
        return new[-1][0] if new else goal

    def _conclude(self, goal: Stated, line: Stated, step: Step, is_whole: bool) -> None:
        """The reason for the last line, which may be the goal itself."""
        document, opening = self.document, ["That ", *goal.words] if line is goal else ["That"]
        has_facts = any(part.kind != "evident" for part in step.parts) or step.kind != "factors"
        if step.kind in _ENDINGS:
            if line is goal:
                document.paragraph(*opening, f" {_ENDINGS[step.kind]}.")
            return
        if step.parts and has_facts:
            self._follows(opening, step)
        elif line is goal and not is_whole:
            has_own_names = self.has_names and isinstance(step.reason, Gaps | Ordering | TermSigns)
            document.paragraph("Why ", *goal.words, ", with names that hold only here" * has_own_names, ":")
        if reason := step.reason:
            if isinstance(reason, Regrouping) and not reason.sides:  # it reads better the positive way round
                reason = replace(reason, signs=POSITIVE)
            document.extend(told := explain(reason, line.margin(reason.signs), self.statement))
            self.lines += told.text().count("\n")
        elif step.kind == "log sum":
            document.paragraph(*prose(_LOG_SUM, "a*log(a/b)", "A*log(A/B)"))
        else:
            self._rewritten(line.margin(POSITIVE), step)
        self._prove_parts(step)

    def _rewritten(self, margin: str, step: Step) -> None:
        """In its factors, or with a gap in the place of each fact."""
        document = self.document
        if step.gaps:
            family, facts = free_family("g", self.statement.main.box), step.parts[: step.facts]
            gaps = [f"{family}{i} {_relation(fact.signs)} 0" for i, fact in enumerate(facts, 1)]
            document.paragraph("So for some ", typed(", ".join(gaps)), " we can put")
        for atom, value in step.gaps:
            document.equation(self._form(atom), EQUALS, self._form(value))
        opening = "Then, over one denominator" if step.gaps else "Over one denominator"
        if step.form == ZERO:
            document.paragraph(f"{opening}, every term of {margin} cancels.")
        elif step.form and _is_short(step.form, self.longest_form):
            factor = "factor that is not 0" if step.signs >= NOT_NOUGHT else "positive factor"
            document.paragraph(f"{opening} and apart from a {factor}, {margin} is")
            document.equation(self._form(step.form)).paragraph(f"Here {_sign_shows(step)}.")
        else:
            work = f"multiply out {margin}" + ", and factorise it" * (step.kind == "factors")
            document.paragraph(f"{opening}, {work}. In the result {_sign_shows(step)}.")

    def _follows(self, opening: Sequence[Inline], step: Step) -> None:
        self.document.paragraph(*opening, " follows from")
        for part in step.parts:
            note = f"which {_ENDINGS[part.kind]}" if part.kind in _ENDINGS else ""
            self.document.equation(*self._line(part.number, part.signs).words, note=note)

    def _prove_parts(self, step: Step) -> None:
        for part in step.parts:
            if part.kind not in _ENDINGS and part.number not in self._told:
                self._told.add(part.number)
                self._chain(self._line(part.number, part.signs), part)

    def _line(self, number: Number, signs: Signs) -> Stated:
        left, relation, right = sides(number, signs)
        totals = (side[0] if len(side) == 1 else kept_sum(side) for side in (left, right))
        first, second = map(self._form, totals)
        return Stated([row(first, relation, second)], relation)

    def _form(self, number: Number) -> Formula:
        """In the draft it is only noted."""
        return self.forms.setdefault(number, EQUALS)


def _is_short(number: Number, longest: int = _LONGEST_LINE) -> bool:
    terms = [term for total, _ in sums_in(number) for term in total.children]
    return sum(len(factors_of(term)) + 1 for term in terms) <= longest and size([number]) <= _MOST_SIZE


def _sign_shows(step: Step) -> str:
    if step.signs >= NOT_NOUGHT:
        return "no factor is 0"
    if step.kind == "factors":
        return "no factor is negative" if 0 in step.signs else "each factor is positive"
    if step.kind == "coefficients":
        return "each coefficient is plainly positive, or is listed above"
    return "no term is negative" + ", and not all are 0" * (0 not in step.signs)


def _relation(signs: Signs) -> str:
    """That of a gap, which is never negative."""
    return "=" if signs == NOUGHT else ">=" if 0 in signs else ">"
