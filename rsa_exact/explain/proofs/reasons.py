"""The words for each kind of reason in prover/reasons.py."""

from __future__ import annotations

from functools import singledispatch

from rsa_exact.algebra.arithmetic import div, power, product
from rsa_exact.algebra.nodes import ONE, ZERO, is_constant
from rsa_exact.explain.proofs.speaker_sums import SpeakerSum
from rsa_exact.explain.proofs.wording import MOST_LISTED, count, in_words, order, short, value
from rsa_exact.prover import reasons
from rsa_exact.query.conditions import NOUGHT
from rsa_exact.query.ranges import describe_interval
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS
from rsa_exact.render.typed import typed


@singledispatch
def explain(reason: reasons.Reason, subject: str) -> Document:
    """Why a number has the reason's signs. `subject` is what to call that number."""
    raise NotImplementedError(type(reason).__name__)


@explain.register
def _evident(reason: reasons.Evident, subject: str) -> Document:
    if reason.signs == NOUGHT:
        return Document().paragraph(f"Once like terms are collected, {subject} is exactly 0.")
    if is_constant(reason.number):
        return Document().paragraph(f"No parameter is left in {subject}: it is ", value(reason.number), ".")
    document = Document().paragraph(f"The sign of each factor of {subject} is plain from its form.")
    return document.equation(shown) if (shown := short(reason.number)) else document


@explain.register
def _cancellation(reason: reasons.Cancellation, subject: str) -> Document:
    return Document().paragraph(f"Over a common denominator, every term of {subject} cancels.")


@explain.register
def _term_signs(reason: reasons.TermSigns, subject: str) -> Document:
    total, sign = SpeakerSum(reason.summands), in_words(reason.signs)
    document = total.stated(subject)
    if not total.is_linear or {summand.sign for summand in reason.summands} != reason.signs:
        return document.paragraph(f"The sign of each term is plain, and the whole is {sign}.")
    if total.meanings:
        document.paragraph(
            f"Each speaker term is a probability above 0, and every coefficient is {sign}. So the sum is too."
        )
    return document


@explain.register
def _term_bounds(reason: reasons.TermBounds, subject: str) -> Document:
    total, sign = SpeakerSum(reason.summands), sum(reason.signs)
    document = total.stated(subject)
    if not total.is_listable:
        return document.paragraph(
            "Each speaker term stays between 0 and 1, or between its limits at the ends of the range. With "
            f"the less favourable bound in its place, the sum is at {'least' if sign > 0 else 'most'} 0."
        )
    document.paragraph("Throughout the range,")
    values = {probability: value(bound.value) for probability, bound in reason.bounds.items()}
    for probability, bound in reason.bounds.items():
        document.equation(total.names[probability], order(bound.side), values[probability], note=_why(bound))
    worst = value(div(reason.worst, total.unit))
    return document.paragraph("and so").equation(
        total.written(), order(sign), total.written(values), EQUALS, worst
    )


def _why(bound: reasons.Bound) -> str:
    if bound.value == (ZERO if bound.side > 0 else ONE):
        return "she sometimes says it" if bound.side > 0 else "she has something else to say"
    return (
        f"it stays {'above' if bound.side > 0 else 'below'} this limit, which it nears at an end of the range"
    )


@explain.register
def _ordering(reason: reasons.Ordering, subject: str) -> Document:
    side, verb = ("larger", "rises") if reason.direction > 0 else ("smaller", "falls")
    opening = f"The quantity is a weighted mean of {len(reason.values)} fixed values."
    if all(reason.meanings):
        opening += (
            " Each belongs to one of the speaker's situations, and its weight is a prior times her chance of "
            "saying the utterance there."
        )
    document = Document().paragraph(opening)
    if all(reason.meanings) and len(reason.values) <= MOST_LISTED:
        rows: list[list[Inline]] = [[value(x), typed(str(m))] for x, m in zip(reason.values, reason.meanings)]
        document.table(["value", "its weight is a multiple of"], rows)
    return document.paragraph(
        f"Take any two neighbours in the order of their values. As {reason.parameter} grows, the ratio of "
        f"their weights moves only towards the {side} value; algebra shows this for each pair. So weight "
        f"flows steadily to the {side} values, and the mean {verb}."
    )


@explain.register
def _common_denominator(reason: reasons.CommonDenominator, subject: str) -> Document:
    factors = reason.factorisation.factors
    if not factors:
        document = Document().paragraph(
            f"Over one positive denominator, every term of {subject} is {in_words(reason.signs)}."
        )
        return document.equation(shown) if (shown := short(reason.form)) else document
    document = _factorised(reason.factorisation, subject)
    if not reason.reasons:
        return document.paragraph("This is positive throughout the range, as one sees by comparing terms.")
    for factor, inner in zip(factors, reason.reasons):
        if len(factors) > 1 or factor.exponent > 1:
            if shown := short(factor.number):
                document.paragraph("One factor is").equation(shown)
            else:
                document.paragraph(f"One factor is the sum of {count(factor.terms, 'term')}.")
        document.extend(explain(inner, "this factor"))
    return document


def _factorised(factorisation: reasons.Factorisation, subject: str) -> Document:
    factors, rest = factorisation
    kind = "positive" if rest > 0 else "negative"
    opening = f"Over one denominator, and apart from a {kind} factor, {subject} is"
    if shown := short(product(power(factor.number, factor.exponent) for factor in factors)):
        return Document().paragraph(opening).equation(shown)
    sums = [
        f"a sum of {count(terms, 'term')}" + f" to the power {exponent}" * (exponent > 1)
        for _, exponent, terms in factors
    ]
    return Document().paragraph(f"{opening} {' times '.join(sums)}.")


@explain.register
def _partial_sums(reason: reasons.PartialSums, subject: str) -> Document:
    return Document().paragraph(
        f"With like powers collected it has {len(reason.powers)} terms. Take them in the order of their "
        "bases, the largest first, and add up their coefficients one by one. The running total never changes "
        "sign. So each term of the other sign is outweighed by terms with larger bases, at every positive "
        f"{reason.parameter}."
    )


@explain.register
def _boxes(reason: reasons.Boxes, subject: str) -> Document:
    return Document().paragraph(
        f"The ranges are cut into {count(reason.parts, 'part')}. On each, interval arithmetic "
        f"encloses every value of {subject}, and the whole enclosure is {in_words(reason.signs)}."
    )


@explain.register
def _enclosures(reason: reasons.Enclosures, subject: str) -> Document:
    document = _factorised(reason.factorisation, subject) if reason.factorisation else Document()
    if reason.has_square:
        document.paragraph("A square is never negative.")
    if not reason.tails and not reason.intervals:
        return document
    followed = "the rest" if reason.has_square else "it" if reason.factorisation else subject
    parts: list[Inline] = [f"Exact expansions and interval arithmetic follow {followed} over the range."]
    parts += [part for tail in reason.tails for part in _tail(tail, reason.parameter)]
    if reason.intervals:
        rest, intervals = "What is left" if reason.tails else "The range", count(reason.intervals, "interval")
        parts.append(
            f" {rest} is cut into {intervals}, and on each an enclosure of all its values stays on one "
            "side of 0."
        )
    return document.paragraph(*parts).paragraph(f"So {subject} is {in_words(reason.signs)} inside the range.")


def _tail(tail: reasons.Tail, name: str) -> list[Inline]:
    lower, upper = (None if end is None else str(end) for end in (tail.lower, tail.upper))
    place, approach = describe_interval(name, lower, upper, False, False), f"{name} -> {tail.near}"
    return [" For ", typed(place), " it has the sign of its leading term as ", typed(approach), "."]
