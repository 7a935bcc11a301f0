"""The most readable proofs: by the signs of the speaker terms, and by bounds on them."""

from __future__ import annotations

from collections.abc import Callable

from rsa_exact.algebra.arithmetic import add, div, mul, sub
from rsa_exact.algebra.nodes import ONE, ZERO, Number, nodes_of, parameters_of
from rsa_exact.checker.unproven import require
from rsa_exact.prover import wording
from rsa_exact.prover.argument import Argument, Reason, kept_product, kept_sum
from rsa_exact.prover.limits import limits_of
from rsa_exact.prover.numerator import Numerator, Terms
from rsa_exact.prover.wording import LinearForm, in_words
from rsa_exact.query.statement import NOUGHT, POSITIVE
from rsa_exact.render.document import EQUALS, Document

Lemma = Callable[[Number], object]  # tries to give a number its sign

_MOST_BOUNDS = 100


def by_signs(argument: Argument, number: Number, numerator: Numerator) -> Reason | None:
    total = kept_sum(mul(c, part or ONE) for part, c in numerator.terms.items())
    signs = argument.rewrite(number, kept_product([(total, 1), (numerator.divisor, -1)]), numerator.whole)
    if signs is None:
        return None

    def explain(subject: str) -> Document:
        if signs == NOUGHT:
            return wording.cancellation(subject)
        form = LinearForm(numerator.terms, argument.case.context, argument.kernel.facts.sign)
        if form.is_linear:
            reason = (
                f"Each speaker term is a probability above 0, and every coefficient is {in_words(signs)}."
            )
            return form.stated(subject).paragraph(f"{reason} So the sum is too.")
        return form.stated(subject).paragraph(
            f"The sign of each is plain, and the whole is {in_words(signs)}."
        )

    return Reason(signs, "term by term", explain)


def by_bounds(
    argument: Argument, number: Number, numerator: Numerator, sign: int, lemma: Lemma
) -> Reason | None:
    """Put the worst case of each speaker term in its place. That is one of its limits."""
    require(
        len(numerator.terms) <= _MOST_BOUNDS and argument.signs(numerator.divisor) == POSITIVE, "too large"
    )
    sign_of = argument.kernel.facts.sign
    form = LinearForm(numerator.terms, argument.case.context, sign_of)
    require(form.is_linear, "it is no sum of speaker terms")
    sides = {part: sign_of(form.weights[part]) * sign for part in form.speakers}  # 1 for a lower bound

    def worst(bounds: Terms) -> Number:
        return add(mul(weight, bounds.get(part, ONE)) for part, weight in form.weights.items())

    bounds: Terms = {}
    for part, (probability, _) in form.speakers.items():
        ends = limits_of(argument, probability) if len(parameters_of([probability])) == 1 else [ZERO, ONE]
        first, second = (end if isinstance(end, Number) else edge for end, edge in zip(ends, (ZERO, ONE)))
        bounds[part] = first if sign_of(sub(second, first)) == sides[part] else second
    require(sign_of(worst(bounds)) != -sign, "the bounds are too weak")
    for part in bounds:  # prefer the plain bounds 0 and 1 wherever they will do
        plain = bounds | {part: ZERO if sides[part] > 0 else ONE}
        bounds = plain if sign_of(worst(plain)) != -sign else bounds
    gaps = {part: sub(form.speakers[part].probability, bound) for part, bound in bounds.items()}
    for part, gap in gaps.items():
        lemma(gap)
        require(argument.signs(gap) == {sides[part]}, "a speaker term passes its limit")
    total = kept_sum(
        [worst(bounds), *(kept_product([(form.weights[p], 1), (gap, 1)]) for p, gap in gaps.items())]
    )
    whole = numerator.whole - set(nodes_of(gaps.values()))
    signs = argument.rewrite(number, kept_product([(total, 1), (numerator.divisor, -1)]), whole)

    def explain(subject: str) -> Document:
        document = form.stated(subject)
        if not form.is_listable:
            return document.paragraph(
                "Each speaker term stays between its limits at the two ends of the range. With the less "
                f"favourable of the two in its place, the sum is at {'least' if sign > 0 else 'most'} 0."
            )
        document.paragraph("Throughout the range,")
        values = {part: wording.value(bound) for part, bound in bounds.items()}
        for part, bound in bounds.items():
            order = wording.order(sides[part])
            document.equation(form.names[part], order, values[part], note=_why(bound, sides[part]))
        result = wording.value(div(worst(bounds), form.unit))
        return document.paragraph("and so").equation(
            *form.written(), wording.order(sign), *form.written(values), EQUALS, result
        )

    return Reason(signs, "bounds on the speaker terms", explain) if signs else None


def _why(bound: Number, side: int) -> str:
    if bound == (ZERO if side > 0 else ONE):
        return "she sometimes says it" if side > 0 else "she has something else to say"
    return f"it stays {'above' if side > 0 else 'below'} this limit, which it nears at an end of the range"
