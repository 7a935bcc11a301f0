"""The two ends of a parameter's range, and the exact limits there."""

from __future__ import annotations

from flint import fmpq

from rsa_exact.algebra.nodes import ZERO, Number, parameters_of
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.germs import End, Germ, Germs
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.charts.series import NumberFunction
from rsa_exact.prover.findings import Limit
from rsa_exact.prover.hints import HintSearch


def limits_of(argument: Argument, number: Number) -> list[Limit]:
    """At the lower end and at the upper, for a number with at most one parameter."""
    names = parameters_of([number])
    if not names:
        return [number, number]
    return [_limit(argument, number, names[0], end) for end in ends_of(*argument.case.box[names[0]])]


def ends_of(lower: fmpq | None, upper: fmpq | None) -> tuple[End, End]:
    """Each end of a range, approached from inside."""
    return End(lower, -1 if lower is None else 1), End(upper, 1 if upper is None else -1)


def position(end: End, t: fmpq) -> fmpq:
    return end.side * t if end.point is None else end.point + end.side / t


class _Asymptotics(Germs):
    """Expansions in which every unit does tend to 1."""

    def trend(self, germ: Germ) -> int:
        """1 if it grows without bound, -1 if it vanishes, and otherwise 0."""
        return self.facts.sign([germ.size.k, *germ.size.rates][-1]) if germ.coefficient else -1

    def exponential(self, terms: list[Germ]) -> Germ:
        germ = super().exponential(terms)
        require(
            all(self.trend(term) < 0 for unit, _ in germ.units for term in unit.terms), "it grows too fast"
        )
        return germ


def _limit(argument: Argument, number: Number, name: str, end: End) -> Limit:
    facts = argument.kernel.facts
    try:
        facts.signs(number)  # it is defined
        if end.point is not None and NumberFunction(number, argument.deadline).is_smooth(end.point):
            (value,) = substitute([number], {name: end.point})
            return value if facts.sign(value) else ZERO
        asymptotics = _Asymptotics(end, facts, HintSearch(argument.deadline).largest)
        (germ,) = asymptotics([number])
        if (trend := asymptotics.trend(germ)) > 0:
            return "inf" if facts.sign(germ.coefficient) > 0 else "-inf"
    except (UnprovenError, RecursionError):
        return None
    return ZERO if trend else germ.coefficient
