"""The most readable proofs: by the signs of the speaker terms, and by bounds on them."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, mul, scale, sub
from rsa_exact.algebra.nodes import ONE, ZERO, Number, nodes_of, parameters_of
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.ends import limits_of
from rsa_exact.prover.numerator import Numerator, separate, speakers
from rsa_exact.prover.reasons import Bound, Cancellation, Reason, Summand, TermBounds, TermSigns
from rsa_exact.query.conditions import NOUGHT, POSITIVE

Lemma = Callable[[Number], object]  # tries to give a number its sign

_MOST_BOUNDS = 100


def by_signs(argument: Argument, number: Number, numerator: Numerator) -> Reason | None:
    total = kept_sum(mul(c, part or ONE) for part, c in numerator.terms.items())
    signs = argument.rewrite(number, kept_product([(total, 1), (numerator.divisor, -1)]), numerator.whole)
    if signs is None:
        return None
    return Cancellation(signs) if signs == NOUGHT else TermSigns(signs, _summands(argument, numerator))


def by_bounds(
    argument: Argument, number: Number, numerator: Numerator, sign: int, lemma: Lemma
) -> Reason | None:
    """Put the worst case of each speaker term in its place. That is one of its limits."""
    require(
        len(numerator.terms) <= _MOST_BOUNDS and argument.signs(numerator.divisor) == POSITIVE, "too large"
    )
    sign_of, summands = argument.kernel.facts.sign, _summands(argument, numerator)
    require(all(s.meaning or s.factor == ONE for s in summands), "it is no sum of speaker terms")
    sides = {s.factor: s.sign * sign for s in summands if s.meaning}  # 1 for a lower bound

    def worst(bounds: dict[Number, Number]) -> Number:
        return add(mul(s.weight, bounds[s.factor]) if s.meaning else s.weight for s in summands)

    bounds: dict[Number, Number] = {}
    for probability, side in sides.items():
        ends = limits_of(argument, probability) if len(parameters_of([probability])) == 1 else [ZERO, ONE]
        first, second = (end if isinstance(end, Number) else edge for end, edge in zip(ends, (ZERO, ONE)))
        bounds[probability] = first if sign_of(sub(second, first)) == side else second
    require(sign_of(worst(bounds)) != -sign, "the bounds are too weak")
    for probability, side in sides.items():  # prefer the plain bounds 0 and 1 wherever they will do
        plain = bounds | {probability: ZERO if side > 0 else ONE}
        bounds = plain if sign_of(worst(plain)) != -sign else bounds
    gaps = {probability: sub(probability, bound) for probability, bound in bounds.items()}
    for probability, gap in gaps.items():
        lemma(gap)
        require(argument.signs(gap) == {sides[probability]}, "a speaker term passes its limit")
    excess = [kept_product([(s.weight, 1), (gaps[s.factor], 1)]) for s in summands if s.meaning]
    form = kept_product([(kept_sum([worst(bounds), *excess]), 1), (numerator.divisor, -1)])
    signs = argument.rewrite(number, form, numerator.whole - set(nodes_of(gaps.values())))
    found = {probability: Bound(bound, sides[probability]) for probability, bound in bounds.items()}
    return TermBounds(signs, summands, found, worst(bounds)) if signs and bounds else None


def _summands(argument: Argument, numerator: Numerator) -> list[Summand]:
    """The terms over a positive divisor: first the speakers', in the model's order."""
    facts, known = argument.kernel.facts, speakers(argument.case.context)
    turn = fmpq(facts.sign(numerator.divisor))
    terms = {part: scale(turn, c) for part, c in numerator.terms.items() if facts.sign(c)}
    spoken = [
        Summand(
            weight := div(terms[part], separate(probability)[0]), facts.sign(weight), probability, meaning
        )
        for part, (probability, meaning) in known.items()
        if part in terms
    ]
    others = [Summand(c, facts.sign(c), part or ONE, None) for part, c in terms.items() if part not in known]
    return spoken + others
