"""A monotone likelihood ratio: a mean rises if its weight moves steadily to its larger values."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from rsa_exact.algebra.arithmetic import div, mul
from rsa_exact.algebra.balls import as_fraction, enclose, precision
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.numerator import Expander, speakers
from rsa_exact.prover.points import grid
from rsa_exact.prover.reasons import Ordering, Reason
from rsa_exact.prover.termwise import Lemma

_MOST_TERMS = 400


def by_ordering(argument: Argument, expander: Expander, sign: int, lemma: Lemma) -> Reason | None:
    case, trend, writer = argument.case, argument.trend or "", argument.writer
    above = expander.numerator(case.sides[0])
    below = expander.numerator(above.divisor)
    require(1 < len(below.terms) <= _MOST_TERMS and above.terms.keys() <= below.terms.keys(), "no mean")
    values = {part: div(above.terms.get(part, ZERO), c) for part, c in below.terms.items()}
    weights = {part: mul(c, part or ONE) for part, c in below.terms.items()}
    direction = sign * (1 if case.margin == derivative(case.sides[0], trend) else -1)

    # Guess the order at one point. The checker then establishes it on the whole box.
    growth = [div(derivative(weight, trend), weight) for weight in weights.values()]
    balls = enclose([*values.values(), *growth], 200, grid(case.box, 1)[0])
    with precision(200):
        require(all(ball.is_finite() and abs(ball) < 1e100 for ball in balls), "a weight is out of range")
        ranks = [(as_fraction(ball + 1) * 10**40 + ONE / 3).floor() for ball in balls]
    size, speed = dict(zip(values, ranks)), dict(zip(values, ranks[len(values) :]))
    order = sorted(values, key=lambda part: (size[part], direction * speed[part]))
    require(all(direction * (speed[b] - speed[a]) >= 0 for a, b in pairwise(order)), "out of order")
    for a, b in pairwise(order):
        lemma(shift := derivative(div(weights[b], weights[a]), trend))
        require(argument.signs(shift) <= {direction, 0}, "two terms change places")

    def data() -> Any:
        terms = [[writer.number(values[part]), writer.number(weights[part])] for part in order]
        return {"terms": terms, "whole": writer.indices(above.whole | below.whole)}

    signs, known = frozenset([sign]), speakers(case.context)
    if not argument.propose(case.margin, signs, "ordering", data):
        return None
    meanings = [known[part].meaning if part in known else None for part in order]
    return Ordering(signs, [values[part] for part in order], meanings, trend, direction)
