"""The most readable proofs: the claim as a sum of speaker terms, regrouped into positive gaps."""

from __future__ import annotations

from flint import fmpq

from rsa_exact.algebra.arithmetic import mul, scale, sub
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Number, Sum, factors_of, nodes_of, split
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.numerator import Numerator
from rsa_exact.prover.reasons import Cancellation, Reason, Regrouping, Side, TermSigns
from rsa_exact.prover.speakers.regrouping import Regrouper
from rsa_exact.prover.weights import Weights, are_plain, combined, under
from rsa_exact.query.conditions import NOUGHT


def by_signs(argument: Argument) -> Reason | None:
    """If the sign of each term is evident, once the listeners' normalisers are cleared."""
    numerator = argument.expander.numerator(argument.case.margin)
    total = kept_sum(mul(weight, factor) for factor, weight in numerator.terms.items())
    form = kept_product([(total, 1), (numerator.divisor, -1)])
    signs = argument.rewrite(argument.case.margin, form, numerator.whole)
    if signs is None or signs == NOUGHT:
        return Cancellation(signs) if signs else None
    return TermSigns(signs, scale(fmpq(argument.sign(numerator.divisor)), numerator.total))


def by_regrouping(argument: Argument, sign: int, is_plain: bool) -> Reason | None:
    """`is_plain` is which kind of sum to take: one of probabilities and powers, or any other."""
    number, expander, regrouper = argument.case.margin, argument.expander, Regrouper(argument)
    sides = argument.sides
    is_apart = sides and not any(isinstance(split(side)[1], Sum) for side in sides)
    numerator = expander.numerator(kept_sum([sides[0], scale(MINUS_ONE, sides[1])]) if is_apart else number)
    turn = fmpq(sign * argument.sign(numerator.divisor))
    weights = combined([(turn, expander.weights(numerator))])
    require(all(map(_is_speaker_or_plain, weights)), "it is no sum of speaker terms")
    require(are_plain(weights) == is_plain, "it is for another round")
    if not (gaps := regrouper.gaps(weights)):
        return None
    form = kept_product([(turn, 1), (regrouper.accepted(gaps), 1), (numerator.divisor, -1)])
    opened = nodes_of(sub(gap.larger, gap.smaller) for gap in gaps if gap.smaller)
    signs = argument.rewrite(number, form, numerator.whole - {*opened, *expander.merged})
    shown = _over_one_normaliser(argument, numerator) if sides and turn == sign else None
    return Regrouping(signs, weights, gaps, *shown or ()) if signs else None


def _is_speaker_or_plain(factor: Number) -> bool:
    return bool(under(factor)) or not any(isinstance(base, Sum) for base, _ in factors_of(factor))


def _over_one_normaliser(argument: Argument, numerator: Numerator) -> tuple[list[Side], Weights] | None:
    """Each side as a sum of speaker terms, over the claim's one normaliser or over none."""
    expander = argument.expander
    normaliser, sides = expander.numerator(numerator.divisor), []
    for label, side in zip(argument.case.first.labels, argument.case.sides):
        found = expander.numerator(side)
        if found.divisor not in (ONE, numerator.divisor):
            return None
        sides.append(Side(label, expander.weights(found), found.divisor != ONE))
    every = [expander.weights(normaliser), *(side.weights for side in sides)]
    is_linear = all(_is_speaker_or_plain(factor) for weights in every for factor in weights)
    return (sides, every[0]) if is_linear and sides and normaliser.divisor == ONE else None
