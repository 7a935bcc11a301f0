"""The words for each kind of reason in prover/reasons.py."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import singledispatch
from itertools import pairwise

from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.algebra.signs import sign
from rsa_exact.explain.derivations.entries import TooLongError
from rsa_exact.explain.proofs.means import moving_mean
from rsa_exact.explain.proofs.regroupings import odds, regrouping
from rsa_exact.explain.proofs.speaker_sums import Notation, summed
from rsa_exact.explain.proofs.wording import MOST_LISTED, count, in_words, short, value
from rsa_exact.prover import reasons
from rsa_exact.query.conditions import NOUGHT
from rsa_exact.query.statement import Statement
from rsa_exact.render import formula
from rsa_exact.render.choices import with_choices
from rsa_exact.render.closed_forms import size
from rsa_exact.render.composing import Composer
from rsa_exact.render.document import Document
from rsa_exact.render.formula import EQUALS, Formula
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import with_agents

SCREEN = 3_300  # characters
_MOST_TERMS = 80  # of a formula with its definitions
_SQUARE = r"\([^()]*\)\*\*2\b"
ONLY_THE_COMPUTER = "Only the computer can check"


def explain(reason: reasons.Reason, subject: str, statement: Statement) -> Document:
    """Why a number has the reason's signs. `subject` is what to call that number."""
    outcome = in_words(reason.signs)
    if isinstance(reason, reasons.Enclosures):
        pieces = count(reason.pieces, "piece")
        how = f": it encloses {subject} on {pieces} of the range, and each enclosure is {outcome}"
    elif document := by_hand(reason, subject, statement):
        return document
    else:
        how = f", which is too long to show: {subject} is {outcome} ({reason.method})"
    return Document().paragraph(f"{ONLY_THE_COMPUTER} this proof{how}.")


def by_hand(reason: reasons.Reason, subject: str, statement: Statement) -> Document | None:
    """The same, if a person can redo it from one screen."""
    with suppress(TooLongError):
        text = (document := _worded(reason, subject, statement)).text()
        if len(text) <= SCREEN and not re.search(r"\d{13}", text):
            return document
    return None


@singledispatch
def _worded(reason: reasons.Reason, subject: str, statement: Statement) -> Document:
    raise TooLongError  # enclosures have no words


_worded.register(regrouping)
_worded.register(odds)
_worded.register(moving_mean)


@_worded.register
def _evident(reason: reasons.Evident, subject: str, statement: Statement) -> Document:
    if reason.signs == NOUGHT:
        return Document().paragraph(f"Once like terms are collected, {subject} is exactly 0.")
    if is_constant(reason.number):
        return Document().paragraph(f"No parameter is left in {subject}: it is ", value(reason.number), ".")
    document = Document().paragraph(f"The sign of each factor of {subject} is plain from its form.")
    return document.extend(_in_full(reason.number, statement))


@_worded.register
def _cancellation(reason: reasons.Cancellation, subject: str, statement: Statement) -> Document:
    return Document().paragraph(f"Over a common denominator, every term of {subject} cancels.")


@_worded.register
def _term_signs(reason: reasons.TermSigns, subject: str, statement: Statement) -> Document:
    document = Document().paragraph(f"Apart from a positive factor, {subject} is")
    document.extend(_in_full(reason.total, statement))
    return document.paragraph(f"The sign of each term is plain, and the whole is {in_words(reason.signs)}.")


@_worded.register
def _partial_sums(reason: reasons.PartialSums, subject: str, statement: Statement) -> Document:
    if len(reason.terms) > MOST_LISTED:
        raise TooLongError
    weights = {term.power: term.coefficient for term in reason.terms}
    notation = Notation([weights], statement)
    powers = list(map(notation.factor, weights))

    def total(coefficients: Iterable[Number], factors: Iterable[Formula]) -> Formula:
        pairs = (
            (c, None if factor == formula.number(1) else factor) for c, factor in zip(coefficients, factors)
        )
        return formula.total([summed([pair]) for pair in pairs if pair[0]])

    document = Document().paragraph(f"Over one denominator and apart from a positive factor, {subject} is")
    document.equation(total(weights.values(), powers))
    if all(sign(weight) == 1 for weight in weights.values()):
        return document.paragraph("Each of its terms is positive.")
    steps = [formula.brackets("()", formula.row(a, "-", b)) for a, b in pairwise(powers)]
    document.paragraph("With the running totals of its coefficients, it regroups as")
    document.equation(total(reason.totals, [*steps, powers[-1]]))
    return document.paragraph("Each bracket is positive, since the larger base has the larger power.")


def _in_full(number: Number, statement: Statement) -> Document:
    """With the terms that it names. Its sign is plain, so tidying must not bring in a difference."""
    if (shown := short(number)) and " - " not in re.sub(_SQUARE, "", as_text(shown)):
        return Document().equation(shown)
    if size([number]) > _MOST_TERMS:
        raise TooLongError
    composer = Composer(*with_choices([number], statement.main.context.terms))
    document = Document().equation(composer.rows[0])
    if composer.definitions:
        document.paragraph("where")
    for name, definition, meaning in composer.definitions:
        document.equation(name, EQUALS, definition, note=with_agents(meaning))
    return document
