"""The words for each kind of reason in prover/reasons.py."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import singledispatch
from itertools import pairwise

from rsa_exact.algebra.arithmetic import power, product
from rsa_exact.algebra.nodes import Number, is_constant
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
from rsa_exact.render.formula import EQUALS
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import with_agents

_SCREEN = 3_300  # characters
_MOST_TERMS = 80  # of a formula with its definitions
_SQUARE = r"\([^()]*\)\*\*2\b"
_ONLY_THE_COMPUTER = "Only the computer can check this proof"


def explain(reason: reasons.Reason, subject: str, statement: Statement) -> Document:
    """Why a number has the reason's signs. `subject` is what to call that number."""
    with suppress(TooLongError):
        text = (document := _worded(reason, subject, statement)).text()
        if len(text) <= _SCREEN and not re.search(r"\d{13}", text):
            return document
    outcome = f"{subject} is {in_words(reason.signs)} ({reason.method})"
    return Document().paragraph(f"{_ONLY_THE_COMPUTER}, which is too long to show: {outcome}.")


@singledispatch
def _worded(reason: reasons.Reason, subject: str, statement: Statement) -> Document:
    raise NotImplementedError(type(reason).__name__)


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
    return document.extend(_in_full(reason.number, statement, is_plain=True))


@_worded.register
def _cancellation(reason: reasons.Cancellation, subject: str, statement: Statement) -> Document:
    return Document().paragraph(f"Over a common denominator, every term of {subject} cancels.")


@_worded.register
def _term_signs(reason: reasons.TermSigns, subject: str, statement: Statement) -> Document:
    document = Document().paragraph(f"Apart from a positive factor, {subject} is")
    document.extend(_in_full(reason.total, statement, is_plain=True))
    return document.paragraph(f"The sign of each term is plain, and the whole is {in_words(reason.signs)}.")


@_worded.register
def _common_denominator(reason: reasons.CommonDenominator, subject: str, statement: Statement) -> Document:
    factors = reason.factorisation.factors
    if not factors:
        opening = f"Over one positive denominator, every term of {subject} is {in_words(reason.signs)}."
        return Document().paragraph(opening).extend(_in_full(reason.form, statement, is_plain=True))
    document = _factorised(reason.factorisation, subject, statement)
    if not reason.reasons:
        return document.paragraph("This is positive throughout the range, as one sees by comparing terms.")
    for factor, inner in zip(factors, reason.reasons):
        if len(factors) > 1 or factor.exponent > 1:
            document.paragraph("One factor is").extend(_in_full(factor.number, statement))
        document.extend(_worded(inner, "this factor", statement))
    return document


def _factorised(factorisation: reasons.Factorisation, subject: str, statement: Statement) -> Document:
    factors, rest = factorisation
    kind = "positive" if rest > 0 else "negative"
    document = Document().paragraph(f"Over one denominator, and apart from a {kind} factor, {subject} is")
    return document.extend(_in_full(product(power(f.number, f.exponent) for f in factors), statement))


@_worded.register
def _partial_sums(reason: reasons.PartialSums, subject: str, statement: Statement) -> Document:
    if len(reason.powers) > MOST_LISTED:
        raise TooLongError
    notation = Notation([reason.powers], statement)
    powers = list(map(notation.factor, reason.powers))
    steps = [formula.brackets("()", formula.row(a, "-", b)) for a, b in pairwise(powers)]
    terms = [(total, step) for total, step in zip(reason.totals, [*steps, powers[-1]]) if total]
    document = (
        Document()
        .paragraph("Multiplied out, and with the largest bases first, it regroups as")
        .equation(summed(terms))
    )
    return document.paragraph("Each bracket is positive, since the larger base has the larger power.")


@_worded.register
def _boxes(reason: reasons.Boxes, subject: str, statement: Statement) -> Document:
    return _by_intervals(reason.parts, reason, subject)


@_worded.register
def _enclosures(reason: reasons.Enclosures, subject: str, statement: Statement) -> Document:
    if reason.tails or reason.intervals:
        return _by_intervals(len(reason.tails) + reason.intervals, reason, subject)
    document = _factorised(reason.factorisation, subject, statement) if reason.factorisation else Document()
    return document.paragraph("A square is never negative.") if reason.has_square else document


def _by_intervals(pieces: int, reason: reasons.Reason, subject: str) -> Document:
    return Document().paragraph(
        f"{_ONLY_THE_COMPUTER}: it encloses {subject} on {count(pieces, 'piece')} of the range, and each "
        f"enclosure is {in_words(reason.signs)}."
    )


def _in_full(number: Number, statement: Statement, is_plain: bool = False) -> Document:
    """With the terms that it names. If its sign `is_plain`, tidying must not bring in a difference."""
    if (shown := short(number)) and not (is_plain and " - " in re.sub(_SQUARE, "", as_text(shown))):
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
