"""Deciding one case of a claim: its guards, then the sign of its margin, else a counterexample."""

from __future__ import annotations

import itertools
from contextlib import suppress
from typing import Any

from rsa_exact.algebra.guards import Guard, singularities
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.argument import Argument, FormulaWriter
from rsa_exact.prover.charts import SignChart, Stretch
from rsa_exact.prover.points import Point, Probe, grid, scattered, simplest
from rsa_exact.prover.reasons import Reason
from rsa_exact.prover.search import Search, SignFinding
from rsa_exact.prover.theorems.reasoner import Reasoner
from rsa_exact.prover.theorems.refuting import breaks, out_of_range
from rsa_exact.prover.theorems.region import Region
from rsa_exact.prover.theorems.samples import samples_where
from rsa_exact.prover.theorems.steps import Scope, Theorem
from rsa_exact.query.conditions import NOUGHT, POSITIVE, TRUE, satisfies
from rsa_exact.query.statement import Case
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline, OutOfTimeError
from rsa_exact.support.errors import RSAError

_MOST_COMPARED = 600  # terms in a margin for which comparing powers is tried
_SCATTER_WORK = 600_000  # nodes times points


class Decision:
    def __init__(self, case: Case, writer: FormulaWriter, deadline: Deadline) -> None:
        self.case, self.trend, self.deadline = case, case.trend, deadline
        self.argument = Argument(case, writer, deadline)
        self.search = Search(self.argument, case.margin)
        self.finding = SignFinding()
        self.doubt: Guard | None = None  # a guard that was not shown to hold
        self.entry: dict[str, Any] | None = None  # its part of the certificate, if it is proved
        self.is_guarded = self.is_refuted = self.is_out_of_time = self.is_level = False
        self.counterexample: Point | None = None
        try:
            self._decide()
        except OutOfTimeError:
            self.is_out_of_time = True
        if not self.entry:
            self._refute(self._violation())

    @property
    def chart(self) -> SignChart | None:
        """Signs along the one parameter, also where they are the same throughout."""
        reason, chart = self.finding
        if chart is None and reason and len(reason.signs) == 1:
            return SignChart([Stretch(None, None, min(reason.signs))], [])
        return chart

    def allows(self, sign: int) -> bool:
        """A trend may pause at single points."""
        return sign in self.case.wanted or (sign == 0 and bool(self.trend))

    def _decide(self) -> None:
        self.doubt = next((guard for guard in self.case.guards if not self._holds(guard)), None)
        self.is_guarded, self.is_level = not self.doubt, not self.search.samples
        wrong = [point for sign, point in self.search.samples.items() if sign not in self.case.wanted]
        self._refute(wrong[0] if wrong else None)
        if self.is_guarded and not (wrong and len(self.search.names) > 1):
            with self.deadline.share(1 / 4 if wrong else 1):
                self.finding = self.search.run(further=None if wrong else self._by_powers)
            self._conclude()
        if not self.entry and self._violation() is None and not self.is_refuted:
            self._refute(self._hunt())

    def _by_powers(self) -> Reason | None:
        case, region = self.case, Region(self.argument, is_thorough=False)
        if self.search.probe.size > _MOST_COMPARED:
            return None
        region.samples = list(itertools.islice(samples_where(case.box, TRUE, [], self.deadline), 32))
        step = Reasoner(region).show(case.margin, case.wanted, may_enclose=False)
        return step and Theorem(step.signs, Scope(None, [(case.first, step)], []))

    def _holds(self, guard: Guard) -> bool:
        """Whether the guard is shown to hold. One that is shown to fail makes the claim bad input."""
        for inner in (*singularities([guard.number]), guard):
            if self._is_evident(inner):
                continue
            search = Search(self.argument, inner.number)
            seen = set(search.samples)
            if not breaks(inner, seen) and (chart := search.run().chart) and chart.is_complete:
                seen |= chart.signs
            if breaks(inner, seen):
                raise out_of_range(inner, search.samples.get(-1, {}))
            if not self._is_evident(inner):
                return False
        return True

    def _is_evident(self, guard: Guard) -> bool:
        return satisfies(self.argument.signs(guard.number), guard)

    def _conclude(self) -> None:
        may_pause = list(self.case.box) == [self.trend] and self.argument.signs(self.case.margin) != POSITIVE
        rising = self.search.samples.get(1) if may_pause else None
        witness = str(*rising.values()) if rising else None
        with suppress(UnprovenError):
            self.argument.kernel.conclude(witness)
            at = {name: str(value) for name, value in self.case.at.items()}
            self.entry = {
                "at": at,
                "example": None,
                "lemmas": self.argument.lemmas,
                "split": None,
                "witness": witness,
            }

    def _refute(self, point: Point | None) -> None:
        """The margin's formula counts at a point only if its guards hold there."""
        if point is None:
            return
        point = grid(self.case.box, 1)[0] | point
        for number, _, positive in () if self.is_guarded else self.case.guards:
            if Probe(number, self.deadline).sign(point) not in ((1,) if positive else (1, -1)):
                return
        self.is_refuted, self.counterexample = True, point

    def _violation(self) -> Point | None:
        """The simplest point at which the claim fails: an integer if there is one, and rather not a tie."""
        chart, names = self.chart, self.search.names
        if chart is None or len(names) != 1:
            reason = self.finding.reason
            return {} if reason and not reason.signs & self.case.wanted else None
        domain, candidates = self.case.box[names[0]], []
        for root in chart.roots:
            with suppress(OutOfTimeError):
                root.refine(12)
            if not self.allows(0):
                self.is_refuted = True
                candidates += [] if root.exact is None else [(root.exact, True)]
        for lower, upper, sign in chart.stretches:
            if sign is not None and sign not in self.case.wanted:
                start, stop = lower.upper if lower else domain.lower, upper.lower if upper else domain.upper
                candidates.append(
                    (start if start is not None and start == stop else simplest(start, stop), False)
                )
        if not candidates:
            return None
        return {names[0]: min(candidates, key=lambda c: (c[0].q != 1, c[1], c[0].q, abs(c[0])))[0]}

    def _hunt(self) -> Point | None:
        """Look further afield for a point at which the claim fails."""
        progress.report("looking for a counterexample")
        probe = self.search.probe
        points = itertools.chain(grid(self.case.box, 100), scattered(self.case.box))
        for index, point in enumerate(
            itertools.islice(points, min(5000, _SCATTER_WORK // probe.size) if self.search.names else 1)
        ):
            sign = probe.sign(point)
            if sign and sign not in self.case.wanted:
                return point
            if not sign and not self.allows(0) and index < 100 and self._is_tie(point):
                return point
        return None

    def _is_tie(self, point: Point) -> bool:
        try:
            return self.argument.signs(substitute([self.case.margin], point)[0]) == NOUGHT
        except RSAError:
            return False
