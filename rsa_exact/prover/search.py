"""The sign of a number on a box, by the most readable method that works."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from rsa_exact.algebra.nodes import ZERO, Node, Number, parameters_of
from rsa_exact.algebra.simplifying import inner_denominators
from rsa_exact.prover.argument import RELATIONS, Argument, kept_product
from rsa_exact.prover.boxes import by_cutting
from rsa_exact.prover.charts import SignChart
from rsa_exact.prover.clearing import ClearedFactor, Clearing, by_partial_sums
from rsa_exact.prover.enclosing import by_enclosures, reductions
from rsa_exact.prover.numerator import Expander, Numerator
from rsa_exact.prover.odds import by_odds
from rsa_exact.prover.ordering import by_ordering
from rsa_exact.prover.points import Point, Probe, grid
from rsa_exact.prover.reasons import Cancellation, Evident, Reason
from rsa_exact.prover.termwise import by_regrouping, by_signs
from rsa_exact.query.conditions import NEGATIVE, NOUGHT, POSITIVE
from rsa_exact.support import progress

_PROBE_WORK = 150_000  # nodes times points
_STRICT = (POSITIVE, NEGATIVE, NOUGHT)

Method = Callable[[], Reason | None]


class SignFinding(NamedTuple):
    reason: Reason | None = None  # if the number has one sign, which the checker has accepted
    chart: SignChart | None = None  # for one parameter, unless the sign is the same throughout


class Search:
    def __init__(self, argument: Argument, number: Number) -> None:
        self.argument, self.number = argument, number
        self.names = parameters_of([number])
        self.is_claim = number == argument.case.margin

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.number, self.argument.deadline)

    @cached_property
    def samples(self) -> dict[int, Point]:
        """For each sign, the simplest point that shows it. These only choose which proof to look for."""
        box = self.argument.case.box
        box = {name: box[name] for name in self.names or box}
        points = grid(box, max(9, _PROBE_WORK // self.probe.size // 50))
        found: dict[int, Point] = {}
        for point in points:
            found.setdefault(self.probe.sign(point), point)
            if {1, -1} <= found.keys():
                break
        return {sign: point for sign, point in found.items() if sign}

    def run(self, only_algebra: bool = False, further: Method | None = None) -> SignFinding:
        """A further method is tried after those that speak of speaker terms, and before all others."""
        argument = self.argument
        evident = argument.signs(self.number)
        if evident in _STRICT and not (self.is_claim and self.names and evident != NOUGHT):
            return SignFinding(Evident(evident, self.number))
        if not self.names:
            return SignFinding()
        if len(self.samples) < 2:
            for method in self._algebraic(min(self.samples), further) if self.samples else self._identities():
                if (reason := argument.attempt(method)) and (reason.signs in _STRICT or len(self.names) > 1):
                    return SignFinding(reason)
        if evident in _STRICT or (evident in RELATIONS and len(self.names) > 1):
            return SignFinding(Evident(evident, self.number))
        if only_algebra or not self.samples:
            return SignFinding()
        if len(self.names) == 1:
            clearings = self.clearing, argument.attempt(self._outer_clearing) if self.is_claim else None
            return SignFinding(
                *by_enclosures(argument, reductions(argument, self.number, clearings, self.numerator))
            )
        return SignFinding(argument.attempt(self._cut) if len(self.samples) == 1 else None)

    @cached_property
    def expander(self) -> Expander:
        return Expander(self.argument.case)

    @cached_property
    def numerator(self) -> Numerator | None:
        return self.argument.attempt(lambda: self.expander.numerator(self.number)) if self.is_claim else None

    @cached_property
    def clearing(self) -> Clearing | None:
        return self.argument.attempt(lambda: Clearing(self.argument, self.number))

    def _outer_clearing(self) -> Clearing:
        return Clearing(self.argument, self.number, self.expander.inner_sums(self.number))

    def _algebraic(self, sign: int, further: Method | None) -> Iterator[Method]:
        argument, number = self.argument, self.number
        lemma = partial(establish, argument, only_algebra=True)
        if self.is_claim:
            progress.report("looking for a proof by algebra")
        if self.is_claim and argument.trend:
            yield partial(by_ordering, argument, self.expander, sign, lemma)
        elif self.numerator:
            yield partial(by_odds, argument, sign)
            yield partial(by_regrouping, argument, self.expander, sign)
        if self.numerator:
            yield partial(by_signs, argument, number, self.numerator)
        yield from [further] if further else []
        if self.clearing:
            yield partial(self.clearing.prove, self._factor_sign)

    def _factor_sign(self, factor: ClearedFactor) -> Reason | None:
        if len(parameters_of([factor.number])) > 1:
            return None
        return self.argument.attempt(partial(by_partial_sums, self.argument, factor.number))

    def _identities(self) -> Iterator[Method]:
        def cancel(whole: frozenset[Node]) -> Reason | None:
            is_zero = self.argument.rewrite(self.number, ZERO, whole)
            return Cancellation(NOUGHT) if is_zero else None

        return (partial(cancel, whole) for whole in inner_denominators(self.number))

    def _cut(self) -> Reason | None:
        """Intervals are tighter on the numerator, where no normaliser ties the terms together."""
        (sign,), numerator = self.samples, self.numerator
        if not numerator or self.argument.signs(numerator.divisor) != POSITIVE:
            return by_cutting(self.argument, self.number, sign)
        reason = by_cutting(self.argument, numerator.total, sign)
        form = kept_product([(numerator.total, 1), (numerator.divisor, -1)])
        return reason if self.argument.rewrite(self.number, form, numerator.whole) else None


def establish(argument: Argument, number: Number, only_algebra: bool = False) -> Reason | None:
    """Add the lemmas that give the number its sign, if it has one."""
    return Search(argument, number).run(only_algebra).reason
