"""Exact limits at the two ends of a parameter's range."""

from __future__ import annotations

from flint import fmpq

from rsa_exact.algebra.nodes import ZERO, Number, parameters_of
from rsa_exact.checker.germs import End
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.findings import Limit


def limits_of(argument: Argument, number: Number) -> list[Limit]:
    """At the lower end and at the upper, for a number with at most one parameter."""
    names = parameters_of([number])
    if not names:
        return [number, number]
    return [_limit(argument, number, end) for end in ends_of(*argument.case.box[names[0]])]


def ends_of(lower: fmpq | None, upper: fmpq | None) -> tuple[End, End]:
    """Each end of a range, approached from inside."""
    return End(lower, -1 if lower is None else 1), End(upper, 1 if upper is None else -1)


def _limit(argument: Argument, number: Number, end: End) -> Limit:
    facts = argument.kernel.facts
    try:
        facts.signs(number)  # it is defined
        coefficient, scale, _ = argument.kernel.germ(number, end)
        if scale.trend > 0 and coefficient:
            return "inf" if facts.sign(coefficient) > 0 else "-inf"
    except (UnprovenError, RecursionError):
        return None
    return ZERO if scale.trend else coefficient
