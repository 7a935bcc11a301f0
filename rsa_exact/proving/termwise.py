"""The most readable proofs: by the signs of the speaker terms, by bounds on them, and by their order."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from rsa_exact.algebra.arithmetic import add, div, mul, sub
from rsa_exact.algebra.balls import as_fraction, enclose
from rsa_exact.algebra.nodes import ONE, ZERO, Node, Number, parameters_of, split
from rsa_exact.algebra.rewriting import derivative
from rsa_exact.checking.refusal import require
from rsa_exact.claims.statement import NEGATIVE, NOUGHT, POSITIVE
from rsa_exact.proving import wording
from rsa_exact.proving.argument import Argument, Reason, kept_product, kept_sum
from rsa_exact.proving.limits import limits_of
from rsa_exact.proving.numerator import Expander, Numerator, Terms
from rsa_exact.proving.points import grid
from rsa_exact.proving.wording import SpeakerNames, combination, count, in_words
from rsa_exact.render.document import EQUALS, Document, Inline, Math

Lemma = Callable[[Number], object]  # tries to give a number its sign

_MOST_BOUNDS = 100


def by_signs(argument: Argument, number: Number, numerator: Numerator) -> Reason | None:
    form = kept_product(
        [(kept_sum(mul(c, p or ONE) for p, c in numerator.terms.items()), 1), (numerator.divisor, -1)]
    )
    signs = argument.rewrite(number, form, numerator.whole)
    if signs is None:
        return None

    def explain(subject: str) -> Document:
        if signs == NOUGHT:
            return Document().paragraph(f"Over a common denominator, every term of {subject} cancels.")
        terms = _nonzero(argument, numerator)
        document, names = _stated(argument, subject, terms)
        kind = (
            "Each speaker term is a probability above 0"
            if names.is_linear
            else "Each term is a positive quantity"
        )
        return document.paragraph(f"{kind}, and every coefficient is {in_words(signs)}. So the sum is too.")

    return Reason(signs, "term by term", explain)


def by_bounds(
    argument: Argument, number: Number, numerator: Numerator, sign: int, lemma: Lemma
) -> Reason | None:
    """Put the worst case of each speaker term in its place. That is one of its limits."""
    terms = _nonzero(argument, numerator)
    names, facts = SpeakerNames(terms, argument.case.context), argument.kernel.facts
    require(
        names.is_linear and len(terms) <= _MOST_BOUNDS and argument.signs(numerator.divisor) == POSITIVE, ""
    )
    weights = names.weights(terms)
    sides = {part: facts.sign(weights[part]) * sign for part in names.speakers}  # 1 if it needs a lower bound

    def worst_total(bounds: Terms) -> Number:
        return add([weights.get(None, ZERO), *(mul(weights[part], bound) for part, bound in bounds.items())])

    bounds: Terms = {}
    for part, (probability, _) in names.speakers.items():
        ends = limits_of(argument, probability) if len(parameters_of([probability])) == 1 else [ZERO, ONE]
        first, second = (end if isinstance(end, Number) else edge for end, edge in zip(ends, (ZERO, ONE)))
        bounds[part] = first if facts.sign(sub(second, first)) == sides[part] else second
    for part in bounds:  # prefer the plain bounds 0 and 1 wherever they will do
        plain = bounds | {part: ZERO if sides[part] > 0 else ONE}
        bounds = plain if facts.sign(worst_total(plain)) != -sign else bounds
    total = worst_total(bounds)
    require(facts.sign(total) != -sign, "the bounds are too weak")
    gaps = {part: sub(names.speakers[part].probability, bound) for part, bound in bounds.items()}
    for part, gap in gaps.items():
        lemma(gap)
        require(argument.signs(gap) == frozenset([sides[part]]), "a speaker term passes its limit")
    form = kept_sum([total, *(kept_product([(weights[part], 1), (gap, 1)]) for part, gap in gaps.items())])
    opened = {split(gap)[1] for gap in gaps.values()}
    signs = argument.rewrite(
        number, kept_product([(form, 1), (numerator.divisor, -1)]), numerator.whole - opened
    )

    def explain(subject: str) -> Document:
        document, _ = _stated(argument, subject, terms)
        order = wording.relation(">" if sign > 0 else "<")
        if not names.is_listable:
            return document.paragraph(
                "Each speaker term stays between its values at the two ends of the range. With the less "
                f"favourable of the two in its place, the sum is still {'at least' if sign > 0 else 'at most'} ",
                wording.value(total),
                ".",
            )
        document.paragraph("Throughout the range:")
        for part, bound in bounds.items():
            reason = (
                "she has something else to say"
                if bound == ONE
                else "it is a probability"
                if not bound
                else ""
            )
            reason = (
                reason
                or f"her preference for it never {'falls' if sides[part] > 0 else 'rises'} to that limit"
            )
            symbol = wording.relation(">" if sides[part] > 0 else "<")
            document.equation(names.name(part), symbol, wording.value(bound), note=reason)
        worst: list[tuple[Number, Inline | None]] = [
            (weights[p], _bracketed(wording.value(bounds[p])) if p else None) for p in _ordered(names, terms)
        ]
        written = combination(worst, [facts.sign(weight) for weight, _ in worst])
        return document.paragraph("So").equation(
            *_linear(argument, names, terms), order, *written, EQUALS, wording.value(total)
        )

    return signs and Reason(signs, "bounds on the speaker terms", explain)


def by_ordering(argument: Argument, expander: Expander, sign: int, lemma: Lemma) -> Reason | None:
    """A monotone likelihood ratio: the quantity is a mean, whose weight moves steadily to one side."""
    case, trend, writer = argument.case, argument.trend or "", argument.writer
    above = expander.numerator(case.sides[0])
    below = expander.numerator(above.divisor)
    require(1 < len(below.terms) <= 400 and above.terms.keys() <= below.terms.keys(), "it is not a mean")
    pairs = [(div(above.terms.get(part, ZERO), c), mul(c, part or ONE)) for part, c in below.terms.items()]
    growth = [div(derivative(weight, trend), weight) for _, weight in pairs]
    balls = enclose([*growth, *(value for value, _ in pairs)], 200, grid(case.box, 1)[0])
    require(all(ball.is_finite() for ball in balls), "")
    ranks = [(as_fraction(ball) * 10**40).floor() for ball in balls]
    direction = sign * (1 if case.margin == derivative(case.sides[0], trend) else -1)
    order = sorted(range(len(pairs)), key=lambda i: (ranks[len(pairs) + i], direction * ranks[i]))
    require(all(direction * (ranks[j] - ranks[i]) >= -1 for i, j in pairwise(order)), "they are not in order")
    pairs = [pairs[i] for i in order]
    for (_, a), (_, b) in pairwise(pairs):
        lemma(shift := derivative(div(b, a), trend))
        require(argument.signs(shift) <= frozenset([direction, 0]), "two terms change places")

    def data() -> Any:
        return {
            "terms": [[*map(writer.number, pair)] for pair in pairs],
            "whole": writer.indices(above.whole | below.whole),
        }

    def explain(_: str) -> Document:
        lowest, highest = (wording.value(pairs[end][0]) for end in (0, -1))
        side, verb = ("larger", "rises") if direction > 0 else ("smaller", "falls")
        return Document().paragraph(
            f"The quantity is a weighted mean of {len(pairs)} fixed values, from ", lowest, " to ", highest,
            ". Each value belongs to one of the speaker's situations, and is weighted by its prior times how "
            f"likely she is to say the utterance there. Put the situations in the order of their values. As {trend} "
            f"grows, each weight gains on its neighbour if its value is the {side} one: that is checked, by algebra, "
            f"for each of the {count(len(pairs) - 1, 'neighbouring pair')}. So weight moves steadily to the {side} "
            f"values, and the mean {verb}.",
        )  # fmt: skip

    signs = POSITIVE if sign > 0 else NEGATIVE
    return (
        Reason(signs, "monotone likelihood ratio", explain)
        if argument.propose(case.margin, signs, "ordering", data)
        else None
    )


def _nonzero(argument: Argument, numerator: Numerator) -> Terms:
    return {part: c for part, c in numerator.terms.items() if argument.signs(c) != NOUGHT}


def _ordered(names: SpeakerNames, terms: Terms) -> list[Node | None]:
    return [*names.speakers, *[None] * (None in terms)]


def _linear(argument: Argument, names: SpeakerNames, terms: Terms) -> list[Inline]:
    weights, parts = names.weights(terms), _ordered(names, terms)
    signs = [argument.kernel.facts.sign(weights[part]) for part in parts]
    return combination([(weights[part], names.name(part) if part else None) for part in parts], signs)


def _stated(argument: Argument, subject: str, terms: Terms) -> tuple[Document, SpeakerNames]:
    names = SpeakerNames(terms, argument.case.context)
    opening = f"Apart from a positive factor, {subject} is"
    if not names.is_listable:
        kind = "speaker term" if names.is_linear else "term"
        return Document().paragraph(
            f"{opening} a sum of {count(len(terms), kind)}, each with a fixed coefficient."
        ), names
    document = Document().paragraph(opening).equation(*_linear(argument, names, terms))
    return names.definitions(document.paragraph("where")) if names.speakers else document, names


def _bracketed(shown: Math) -> Math:
    return shown if shown.text.isdigit() else Math(f"({shown.text})", shown.latex)
