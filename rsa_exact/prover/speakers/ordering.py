"""A monotone likelihood ratio: a mean rises if its weight moves steadily to its larger values."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from rsa_exact.algebra.arithmetic import div, from_factors, mul, sub
from rsa_exact.algebra.balls import as_fraction, enclose, precision
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import ONE, ZERO, Number, factors_of, parameters_of
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.points import grid
from rsa_exact.prover.reasons import Ordering, Reason, SharedFactor
from rsa_exact.prover.theorems.reasoner import Reasoner
from rsa_exact.prover.weights import are_plain, rival_odds, under
from rsa_exact.query.conditions import NEGATIVE, POSITIVE

_MOST_TERMS = 400


def by_ordering(argument: Argument, sign: int, is_plain: bool) -> Reason | None:
    """It is plain if there is a short reason why the weight moves, which a text can give."""
    case, expander, writer, trend = argument.case, argument.expander, argument.writer, argument.trend or ""
    above = expander.numerator(case.sides[0])
    below = expander.numerator(above.divisor)
    require(1 < len(below.terms) <= _MOST_TERMS and above.terms.keys() <= below.terms.keys(), "no mean")
    fixed, top = expander.weights(below), expander.weights(above)
    values = {factor: div(top.get(factor, ZERO), c) for factor, c in fixed.items()}
    weights = {factor: mul(c, factor) for factor, c in fixed.items()}
    direction = sign * (1 if case.margin == derivative(case.sides[0], trend) else -1)

    # Guess the order at one point. The checker then establishes it on the whole box.
    growth = [div(derivative(weight, trend), weight) for weight in weights.values()]
    balls = enclose([*values.values(), *growth], 200, grid(case.box, 1)[0])
    with precision(200):
        require(all(ball.is_finite() and abs(ball) < 1e100 for ball in balls), "a weight is out of range")
        ranks = [(as_fraction(ball + 1) * 10**40 + ONE / 3).floor() for ball in balls]
    size, speed = dict(zip(values, ranks)), dict(zip(values, ranks[len(values) :]))
    order = sorted(values, key=lambda factor: (size[factor], direction * speed[factor]))
    require(all(direction * (speed[b] - speed[a]) >= 0 for a, b in pairwise(order)), "out of order")
    drifts, shared = _drifts(argument, order), _shared(argument, order)
    require(is_plain == (bool(drifts or shared) and are_plain(order)), "it is for another round")
    reasoner = Reasoner.on_the_box(argument, may_enclose=False)
    for a, b in pairwise(order):
        shift = derivative(div(weights[b], weights[a]), trend)
        require(reasoner.show(shift, frozenset([direction, 0])), "two terms change places")

    def data() -> Any:
        terms = [[writer.number(values[f]), writer.number(weights[f])] for f in order]
        return {"terms": terms, "whole": writer.indices((above.whole | below.whole) - expander.merged)}

    if not argument.propose(case.margin, signs := frozenset([sign]), "ordering", data):
        return None
    ordered = {factor: values[factor] for factor in order}
    return Ordering(signs, case.first.labels[0], ordered, fixed, trend, direction, drifts, shared)


def _drifts(argument: Argument, factors: list[Number]) -> list[int] | None:
    """If it is evident whether each rises, stays or falls, and no two neighbours do the same."""
    found: list[int] = []
    for factor in factors:
        terms = [mul(w, power) for power, w in (under(factor) or {div(ONE, factor): ONE}).items()]
        slopes = {s for term in terms for s in argument.signs(derivative(term, argument.trend or ""))}
        if len(slopes - {0}) > 1 or (found and found[-1] == -sum(slopes)):
            return None
        found.append(-sum(slopes))
    return found


def _shared(argument: Argument, factors: list[Number]) -> SharedFactor | None:
    """If t evidently moves one way, and the x are evidently in order."""
    trend, odds = argument.trend or "", [found for factor in factors if (found := rival_odds(factor))]
    if len(odds) < len(factors):
        return None
    moving = [f for f in factors_of(odds[0]) if trend in parameters_of([from_factors([f])])]
    shared, ratios = from_factors(moving), [div(b, a) for a, b in pairwise(odds)]
    steps = {argument.signs(sub(ratio, ONE)) for ratio in ratios}
    signs = [*steps, argument.signs(derivative(shared, trend))]
    is_plain = len(steps) == 1 and all(found in (POSITIVE, NEGATIVE) for found in signs)
    is_shared = trend not in parameters_of([*ratios, div(odds[0], shared)])
    return SharedFactor(shared, *map(min, signs)) if is_plain and is_shared else None
