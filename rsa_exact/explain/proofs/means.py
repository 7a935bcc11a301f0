"""Proofs that read a listener's belief as a weighted mean, with a row for each of the speaker's chances."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import div, mul, sub
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.algebra.signs import sign
from rsa_exact.explain.derivations.entries import TooLongError
from rsa_exact.explain.proofs.situations import Box, described
from rsa_exact.explain.proofs.speaker_sums import (
    BAYES,
    Notation,
    approximately,
    constant,
    digits_between,
    unit_of,
)
from rsa_exact.explain.proofs.wording import MOST_LISTED, prose
from rsa_exact.prover.reasons import Ordering, Regrouping, SharedFactor
from rsa_exact.prover.weights import Weights, rival_odds, separate
from rsa_exact.query.statement import Statement
from rsa_exact.query.syntax import Agent, Operation, parse_query
from rsa_exact.render import formula
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS, Formula, row
from rsa_exact.render.typed import typed

_MOST_ROWS = 40
_DRIFTS = {1: "rises", 0: "is constant", -1: "falls"}
_MEAN = (
    "By Bayes' rule, {} is a weighted mean of the values m below. Each row has the situations in which the "
    "speaker has one and the same chance s of saying {}. Its m is what the prior alone gives within them, "
    "and its weight is their prior times s."
)
_TAILS = "So m is the prior mean of {} from some value up, and leaving out the lowest values raises a mean."


class Mean(NamedTuple):
    label: str
    said: str
    values: Weights
    rows: dict[Number, list[Box]]  # the situations of each factor
    variable: str  # if each value is its prior mean from some point up

    def table(self, digits: int, is_cut: bool, xs: Mapping[Number, Formula] | None = None) -> Document:
        rows: list[list[Inline]] = []
        for factor, boxes in self.rows.items():
            situations = typed(" or ".join(map(described, boxes)) or "any")
            rows.append([situations, constant(self.values[factor], digits, 0), *([xs[factor]] if xs else [])])
        header: list[Inline] = ["situations", *map(typed, "mx" if xs else "m")]
        if is_cut and len(rows) > MOST_LISTED:
            rows[4:-2] = [[f"and so on: {len(rows)} rows", *[""] * len(header[1:])]]
        document = (
            Document().paragraph(*prose(_MEAN, self.label, formula.words(self.said))).table(header, rows)
        )
        return document.paragraph(*prose(_TAILS, self.variable)) if self.variable else document


def _mean(label: str, values: Weights, notation: Notation) -> Mean | None:
    """If the quantity is a listener's, and each factor is the chance in one kind of situation."""
    quantity, found = parse_query(label), notation.situations
    agent = quantity.operands[0] if isinstance(quantity, Operation) and quantity.name == "E" else quantity
    if not (found and isinstance(agent, Agent) and agent.name == found.listener):
        return None
    if len(found.constants) != (ONE in values) or not values.keys() <= {ONE, *notation.names}:
        return None
    rows = {f: list(found.boxes(found.constants[0] if f == ONE else f)) for f in values}
    name = agent.asked[0].word.text
    are_tails = all(len(boxes) == 1 and boxes[0].get(name, [">="])[0] == ">=" for boxes in rows.values())
    is_plain = agent is not quantity and len(agent.given) == 1 and found.is_independent(name)
    return Mean(label, found.said, values, rows, name if are_tails and is_plain else "")


def bounded_mean(reason: Regrouping, notation: Notation) -> Document | None:
    """If each value lies on the one side of a constant."""
    over, others = ([side for side in reason.sides if side.is_normalised == kind] for kind in (True, False))
    is_plain = over and others and others[0].weights.keys() <= {ONE}
    if not is_plain or len(reason.normaliser) < 3 or any(gap.smaller for gap in reason.gaps):
        return None
    (label, above, _), bound = over[0], others[0].weights.get(ONE, ZERO)
    values = {factor: div(above.get(factor, ZERO), weight) for factor, weight in reason.normaliser.items()}
    values = dict(sorted(values.items(), key=lambda pair: approximately(pair[1])))
    if not (mean := _mean(label, values, notation)):
        return None
    digits = max(digits_between([bound, value]) for value in values.values())
    signs = {sign(sub(value, bound)) for value in values.values()}
    side, limit = "above" if 1 in signs else "below", typed(others[0].label)
    if others[0].label[0].isalpha():
        limit = row(limit, "=", constant(bound, digits, 0))
    each = f"Each m is {side} {{}}" + (" or equal to it, and not all are equal" if 0 in signs else "")
    document = mean.table(digits, is_cut=bool(mean.variable) and signs == {0, 1})
    return document.paragraph(*prose(f"{each}. Every weight is positive, so the mean is {side} it.", limit))


def moving_mean(reason: Ordering, subject: str, statement: Statement) -> Document:
    notation = Notation([reason.weights], statement)
    mean, digits = _mean(reason.label, reason.values, notation), digits_between(reason.values.values())
    if reason.shared and mean and statement.main.box.keys().isdisjoint("mrstx"):
        document = _by_a_shared_factor(reason, reason.shared, mean, digits, notation)
    elif reason.drifts:
        document = _by_drifts(reason, reason.drifts, digits, notation)
    else:
        raise TooLongError
    side = "larger" if reason.direction > 0 else "smaller"
    return document.paragraph(f"So weight moves to the {side} m, and the mean {_DRIFTS[reason.direction]}.")


def _by_a_shared_factor(
    reason: Ordering, shared: SharedFactor, mean: Mean, digits: int, notation: Notation
) -> Document:
    xs = {factor: separate(div(rival_odds(factor) or ONE, shared.t)) for factor in mean.values}
    powers = Notation([[power for _, power in xs.values()]], notation.statement)
    is_cut = len(xs) > _MOST_ROWS
    document = mean.table(digits, is_cut, {f: powers.total({p: c}) for f, (c, p) in xs.items()})
    chance = "Her chance is {}, where {} is the score of her other choice over that of this one, and {}."
    t = row(typed("t"), "=", notation.factor(shared.t))
    document.paragraph(*prose(chance, "s = 1/(1 + t*x)", "t*x", t))
    document.paragraph(*prose("For any row and the next, let {}. Then", "r = x/x_next"))
    document.equation(typed("s_next/s = (1 + t*x)/(1 + t*x_next) = r - (r - 1)/(1 + t*x_next)"))
    steps = (
        f"Down the table{', in the rows left out too,' * is_cut} x {_DRIFTS[shared.x_way]}, so {{}}. As {{}} "
        f"grows, t {_DRIFTS[shared.t_way]}, and so this ratio {_DRIFTS[reason.direction]}."
    )
    return document.paragraph(*prose(steps, "r > 1" if shared.x_way < 0 else "r < 1", reason.parameter))


def _by_drifts(reason: Ordering, drifts: list[int], digits: int, notation: Notation) -> Document:
    unit, document = unit_of(reason.weights), Document()
    above = {factor: mul(m, reason.weights[factor]) for factor, m in reason.values.items() if m}
    whole = formula.ratio(1, [notation.total(above, unit)], [notation.total(reason.weights, unit)])
    document.paragraph(BAYES if notation.situations else "Written out,").equation(
        typed(reason.label), EQUALS, whole
    )
    if notation.names:
        document.paragraph("where").extend(notation.definitions(has_constant=ONE in reason.values))
    rows: list[list[Inline]] = [
        [constant(m, digits), notation.total({factor: reason.weights[factor]}, unit), _DRIFTS[drift]]
        for (factor, m), drift in zip(reason.values.items(), drifts)
    ]
    document.paragraph("That is a weighted mean of these values m.")
    document.table([typed("m"), "its weight", f"as {reason.parameter} grows, the weight"], rows)
    why = "A speaker term falls if the powers in its denominator rise, and it rises if they fall."
    return document.paragraph(why) if notation.names else document
