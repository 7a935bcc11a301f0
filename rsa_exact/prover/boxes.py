"""Proofs in several parameters by cutting the box."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from flint import fmpq

from rsa_exact.algebra.nodes import ONE, Number, parameters_of
from rsa_exact.checker.rules import halves
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.distributions.context import Domain
from rsa_exact.prover.argument import Argument, kept_product
from rsa_exact.prover.points import near
from rsa_exact.prover.reasons import Boxes, Reason
from rsa_exact.query.conditions import POSITIVE

_MOST_BOXES = 4_000


def by_cutting(argument: Argument, sign: int) -> Reason | None:
    """Intervals are tighter on the numerator, where no normaliser ties the terms together."""
    margin = argument.case.margin
    numerator = argument.attempt(lambda: argument.expander.numerator(margin))
    if not numerator or argument.signs(numerator.divisor) != POSITIVE:
        return _cut(argument, margin, sign)
    reason = _cut(argument, numerator.total, sign)
    form = kept_product([(numerator.total, 1), (numerator.divisor, -1)])
    return reason if argument.rewrite(margin, form, numerator.whole) else None


def _cut(argument: Argument, number: Number, sign: int) -> Reason | None:
    """Cut the box until a plain enclosure shows the sign on each part."""
    names = parameters_of([number])
    cuts: list[Any] = []
    pending = [(dict(argument.case.box), 0)]
    while pending:
        box, depth = pending.pop()
        with suppress(UnprovenError):
            if argument.kernel.box(number, box) == sign:
                cuts.append(None)
                continue
        require(len(cuts) < _MOST_BOXES and depth < 16 * len(names), "too many boxes")
        name = names[depth % len(names)]
        point = _middle(box[name])
        cuts.append([name, str(point)])
        pending += [(half, depth + 1) for half in reversed(halves(box, name, point))]
    signs = frozenset([sign])
    return Boxes(signs, cuts.count(None)) if argument.propose(number, signs, "boxes", lambda: cuts) else None


def _middle(domain: Domain) -> fmpq:
    step = ONE if None not in domain else max([ONE, *(abs(end) for end in domain if end is not None)])
    step = 1 / step if domain.lower is None and domain.upper is not None else step
    return near(domain, step)
