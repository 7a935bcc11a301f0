"""Deciding one comparison in at most one parameter: its guards, then its margin's sign on the whole range."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from rsa_exact.algebra.guards import Guard, singularities
from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.argument import Argument, FormulaWriter
from rsa_exact.prover.charts.chart import SignChart
from rsa_exact.prover.points import grid, simplest
from rsa_exact.prover.reasons import Reason
from rsa_exact.prover.search import Search
from rsa_exact.prover.theorems.refuting import Refuter, breaks, out_of_range
from rsa_exact.query.conditions import POSITIVE, satisfies
from rsa_exact.query.statement import Case
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline, OutOfTimeError

_HUNT_WORK = 300_000  # nodes times points


class Decision:
    def __init__(self, case: Case, writer: FormulaWriter, deadline: Deadline) -> None:
        self.case, self.deadline = case, deadline
        self.argument = Argument(case, writer, deadline)
        self.reason: Reason | None = None
        self.chart: SignChart | None = None
        self.doubt: Guard | None = None  # a guard that was not shown to hold
        self.entry: dict[str, Any] | None = None  # its part of the certificate, if it is proved
        self.counterexample: dict[str, Number] | None = None
        self.is_refuted = self.is_out_of_time = self.is_level = False
        try:
            self._decide()
        except OutOfTimeError:
            self.is_out_of_time = True

    def allows(self, sign: int) -> bool:
        """A trend may pause at single points."""
        return sign in self.case.wanted or (sign == 0 and bool(self.case.trend))

    def _decide(self) -> None:
        self.doubt = next((guard for guard in self.case.guards if not self._holds(guard)), None)
        search = Search(self.argument, self.case.margin)
        self.is_level = not search.samples
        if not self.doubt:
            for sign, sample in search.samples.items():
                if sign not in self.case.wanted and not self.is_refuted:
                    self.is_refuted, self.counterexample = True, grid(self.case.box, 1)[0] | sample.point
            with self.deadline.share(1 / 4 if self.is_refuted else 1):
                self.reason, self.chart = search.run()
            self._conclude(search)
        if self.chart and not self.entry:
            self._refute(self.chart)
        if self.case.box and not (self.entry or self.is_refuted):
            progress.report("looking for a counterexample")
            if found := Refuter(self.case, self.deadline).hunt(_HUNT_WORK):
                self.is_refuted, self.counterexample = True, found.point

    def _holds(self, guard: Guard) -> bool:
        """Whether the guard is shown to hold. One that is shown to fail makes the claim bad input."""
        for inner in (*singularities([guard.number]), guard):
            if self._is_evident(inner):
                continue
            search = Search(self.argument, inner.number)
            seen = set(search.samples)
            if is_constant(inner.number) and not seen:  # a formula may just have no value at an end
                return False
            if not breaks(inner, seen) and (chart := search.run().chart) and chart.is_complete:
                seen |= chart.signs
            if breaks(inner, seen):
                raise out_of_range(inner, search.samples[-1].point if -1 in search.samples else {})
            if not self._is_evident(inner):
                return False
        return True

    def _is_evident(self, guard: Guard) -> bool:
        return satisfies(self.argument.signs(guard.number), guard)

    def _conclude(self, search: Search) -> None:
        """A slope that may be 0 at single points needs a witness: a point at which it is positive."""
        case, rising = self.case, search.samples.get(1)
        may_pause = list(case.box) == [case.trend] and self.argument.signs(case.margin) != POSITIVE
        witness = str(*rising.point.values()) if rising and may_pause else None
        with suppress(UnprovenError):
            self.argument.kernel.conclude(witness)
            at = {name: str(value) for name, value in case.at.items()}
            lemmas = self.argument.lemmas
            self.entry = {"at": at, "example": None, "lemmas": lemmas, "split": None, "witness": witness}

    def _refute(self, chart: SignChart) -> None:
        """By the simplest point at which it fails: an integer if there is one, and rather not a tie."""
        if not self.case.box:
            if not chart.signs & self.case.wanted:
                self.is_refuted, self.counterexample = True, {}
            return
        ((name, domain),), candidates = self.case.box.items(), []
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
        if candidates:
            x, _ = min(candidates, key=lambda c: (c[0].q != 1, c[1], c[0].q, abs(c[0])))
            self.is_refuted, self.counterexample = True, {name: x}
