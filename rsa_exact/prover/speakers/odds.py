"""Two choices of a deeper speaker, compared by the odds against them, in which normalisers cancel."""

from __future__ import annotations

from flint import fmpq

from rsa_exact.algebra.arithmetic import div, from_factors, log, mul, power, product, sub
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Number, factors_of, is_constant
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover.argument import Argument, kept_product
from rsa_exact.prover.numerator import Expander
from rsa_exact.prover.reasons import Odds, Reason
from rsa_exact.prover.speakers.regrouping import Regrouper
from rsa_exact.prover.weights import (
    Weights,
    combined,
    multiplied,
    rival_odds,
    separate,
    sums_in,
    under,
)
from rsa_exact.query.conditions import POSITIVE

_MOST_TERMS = 12  # of a likelihood


def by_odds(argument: Argument, sign: int) -> Reason | None:
    """Each side is 1/(1 + (shared * y/x)**alpha), where x and y are sums of shallower speaker terms."""
    case, regrouper, sides = argument.case, Regrouper(argument), argument.sides[::sign]
    odds = [found for side in sides if (found := rival_odds(side))]
    powers = [(b, e) for found in odds for b, e in factors_of(found) if not isinstance(e, int)]
    exponent = next((e for b, e in powers if not is_constant(b) and argument.signs(e) == POSITIVE), None)
    if len(odds) != 2 or exponent is None:
        return None
    low, high = odds
    roots = [_root(div(found, separate(low)[0]), exponent) for found in odds]
    first, second = map(factors_of, roots)
    shared = from_factors([factor for factor in first if factor in second])
    expander = Expander(case, roots)
    (x1, y1), (x2, y2) = (_likelihoods(div(root, shared), expander) for root in roots)
    choices, rivals = ([expander.weights(expander.numerator(x)) for x in xs] for xs in ((x1, x2), (y1, y2)))
    require(all(len(found) <= _MOST_TERMS for found in (*choices, *rivals)), "too many terms")
    said = [factor for found in choices for factor in found]
    require(any(map(under, said)), "no speaker is left")
    rivals = [combined((w, _in_terms_of(said, factor)) for factor, w in found.items()) for found in rivals]
    products = multiplied(choices[0], rivals[1]), multiplied(choices[1], rivals[0])
    weights = combined(zip((ONE, MINUS_ONE), products))
    require(weights.keys() <= {ONE, *said}, "products of speaker terms are left")
    if not (gaps := regrouper.gaps(weights)):
        return None

    above, below = mul(x1, y2), mul(x2, y1)
    argument.rewrite(sub(above, below), regrouper.accepted(gaps))
    argument.by_logarithms(logarithm := sub(log(above), log(below)), above, below)
    argument.rewrite(sub(log(high), log(low)), kept_product([(exponent, 1), (logarithm, 1)]))
    argument.by_logarithms(sub(high, low), high, low)
    form = kept_product([(fmpq(sign), 1), *((side, 1) for side in sides), (sub(high, low), 1)])
    signs = argument.rewrite(case.margin, form)
    labels = [case.first.labels[case.sides.index(side)] for side in sides]
    return Odds(signs, weights, gaps, labels, choices, rivals, exponent) if signs else None


def _root(odds: Number, exponent: Number) -> Number:
    factors = factors_of(odds)
    require(
        odds == from_factors(factors) and not any(isinstance(e, int) for _, e in factors), "it is no power"
    )
    return product(power(base, div(e, exponent)) for base, e in factors if not isinstance(e, int))


def _likelihoods(ratio: Number, expander: Expander) -> tuple[Number, Number]:
    """The x and y of y/x. One that is a single speaker term is no longer a factor of its own."""
    sums = [(base, times) for base, times in sums_in(ratio) if base not in expander.normalisers]
    rest, below = div(ratio, from_factors(sums)), product(base for base, e in sums if e == -1)
    for single in (ONE, *expander.speakers.values()):
        if (part := separate(mul(rest, single))[1]) == ONE or part in expander.speakers:
            return mul(below, single), product([ratio, below, single])
    raise UnprovenError("it is no ratio of likelihoods")


def _in_terms_of(said: list[Number], factor: Number) -> Weights:
    """Where she has two choices, the chance of one is 1 minus that of the other."""
    odds = None if factor in said else rival_odds(factor)
    other = odds and next((known for known in said if under(known) == under(mul(factor, odds))), None)
    return {ONE: ONE, other: MINUS_ONE} if other else {factor: ONE}
