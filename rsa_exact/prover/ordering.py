"""A monotone likelihood ratio: a mean rises if its weight moves steadily to its larger values."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from rsa_exact.algebra.arithmetic import div, mul
from rsa_exact.algebra.balls import as_fraction, enclose
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.checker.unproven import require
from rsa_exact.prover import wording
from rsa_exact.prover.argument import Argument, Reason
from rsa_exact.prover.numerator import Expander, speakers
from rsa_exact.prover.points import grid
from rsa_exact.prover.termwise import Lemma
from rsa_exact.render.document import Document, Inline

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

    def explain(_: str) -> Document:
        side, verb = ("larger", "rises") if direction > 0 else ("smaller", "falls")
        document = Document().paragraph(
            f"The quantity is a weighted mean of {len(order)} fixed values. Each belongs to one of the "
            "speaker's situations, and its weight is a prior times her chance of saying the utterance there."
        )
        known = speakers(case.context)
        if len(order) <= wording.MOST_LISTED and all(part in known for part in order):
            rows: list[list[Inline]] = [[wording.value(values[part]), known[part].meaning] for part in order]
            document.table(["value", "its weight is a multiple of"], rows)
        return document.paragraph(
            f"Take any two neighbours in the order of their values. As {trend} grows, the ratio of their "
            f"weights moves only towards the {side} value; algebra shows this for each pair. So weight flows "
            f"steadily to the {side} values, and the mean {verb}."
        )

    signs = frozenset([sign])
    is_accepted = argument.propose(case.margin, signs, "ordering", data)
    return Reason(signs, "monotone likelihood ratio", explain) if is_accepted else None
