"""The most readable proofs: the claim as a sum of speaker terms, regrouped into positive gaps."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from flint import fmpq

from rsa_exact.algebra.arithmetic import mul, scale, sub
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Number, Sum, factors_of, nodes_of, split
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.numerator import Expander, Numerator, Weights, combined, under
from rsa_exact.prover.reasons import Cancellation, Reason, Regrouping, Side, TermSigns
from rsa_exact.prover.regrouping import Regrouper
from rsa_exact.query.conditions import NOUGHT


def by_signs(argument: Argument, number: Number, numerator: Numerator) -> Reason | None:
    total = kept_sum(mul(c, part or ONE) for part, c in numerator.terms.items())
    signs = argument.rewrite(number, kept_product([(total, 1), (numerator.divisor, -1)]), numerator.whole)
    if signs is None or signs == NOUGHT:
        return Cancellation(signs) if signs else None
    return TermSigns(signs, scale(fmpq(argument.kernel.facts.sign(numerator.divisor)), numerator.total))


def by_regrouping(argument: Argument, expander: Expander, sign: int) -> Reason | None:
    case, regrouper = argument.case, Regrouper(argument)
    number, sides = case.margin, sides_in_order(argument)
    is_apart = sides and not any(isinstance(split(side)[1], Sum) for side in sides)
    numerator = expander.numerator(kept_sum([sides[0], scale(MINUS_ONE, sides[1])]) if is_apart else number)
    turn = fmpq(sign * regrouper.sign(numerator.divisor))
    weights = combined([(turn, expander.weights(numerator))])
    require(all(map(_is_speaker_or_plain, weights)), "it is no sum of speaker terms")
    if not (gaps := regrouper.gaps(weights)):
        return None
    form = kept_product([(turn, 1), (regrouper.accepted(gaps), 1), (numerator.divisor, -1)])
    opened = nodes_of(sub(gap.larger, gap.smaller) for gap in gaps if gap.smaller)
    signs = argument.rewrite(number, form, numerator.whole - {*opened, *expander.merged})
    shown = _over_one_normaliser(argument, expander, numerator) if sides and turn == sign else None
    return Regrouping(signs, weights, gaps, *shown or ()) if signs else None


def sides_in_order(argument: Argument) -> Sequence[Number]:
    """The two sides, of which the margin is the first minus the second."""
    case = argument.case
    pairs = permutations(case.sides, 2)
    return next(((a, b) for a, b in pairs if case.margin in (sub(a, b), scale(MINUS_ONE, sub(b, a)))), ())


def _is_speaker_or_plain(factor: Number) -> bool:
    node = split(factor)[1]
    return bool(under(factor)) or not (node and any(isinstance(b, Sum) for b, _ in factors_of(node)))


def _over_one_normaliser(
    argument: Argument, expander: Expander, numerator: Numerator
) -> tuple[list[Side], Weights] | None:
    """Each side as a sum of speaker terms, over the claim's one normaliser or over none."""
    normaliser, sides = expander.numerator(numerator.divisor), []
    for label, side in zip(argument.case.first.labels, argument.case.sides):
        found = expander.numerator(side)
        if found.divisor not in (ONE, numerator.divisor):
            return None
        sides.append(Side(label, expander.weights(found), found.divisor != ONE))
    every = [expander.weights(normaliser), *(side.weights for side in sides)]
    is_linear = all(_is_speaker_or_plain(factor) for weights in every for factor in weights)
    return (sides, every[0]) if is_linear and sides and normaliser.divisor == ONE else None
