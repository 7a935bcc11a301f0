"""Deciding the cases of any claim: a quick look for a counterexample, a proof, and then both at length."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from rsa_exact.algebra.guards import Guard
from rsa_exact.prover.argument import Argument, FormulaWriter
from rsa_exact.prover.hints import scratch
from rsa_exact.prover.theorems.logic import Logic
from rsa_exact.prover.theorems.refuting import Refuter
from rsa_exact.prover.theorems.samples import Sample
from rsa_exact.prover.theorems.steps import Theorem
from rsa_exact.query.conditions import ANY, negated
from rsa_exact.query.statement import Case
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline

_QUICK_WORK, _LONG_WORK = 10_000, 1_500_000  # nodes times samples


def settle(decisions: Sequence[TheoremDecision]) -> None:
    """Until one is refuted. All take each stage before any goes on, as a claim may fail at an end."""
    for is_thorough, stage in product((False, True), (TheoremDecision.refute, TheoremDecision.prove)):
        for decision in decisions:
            if not decision.entry:
                with decision.deadline.share(1):
                    stage(decision, is_thorough)
            if decision.witness:
                return


class TheoremDecision:
    def __init__(self, case: Case, writer: FormulaWriter, deadline: Deadline) -> None:
        self.case, self.writer, self.deadline = case, writer, deadline
        self.refuter = Refuter(case, deadline)
        self.entry: dict[str, Any] | None = None  # its part of the certificate, if it is proved
        self.reason: Theorem | None = None
        self.witness: Sample | None = None  # a point at which the claim fails
        self.doubt: Guard | None = None  # a guard that was not shown to hold

    def refute(self, is_thorough: bool) -> None:
        progress.report("looking for a counterexample")
        if not is_thorough:
            self.refuter.require_defined_hypotheses()
        with self.deadline.share(1 / 4):
            self.witness = self.refuter.hunt(_LONG_WORK if is_thorough else _QUICK_WORK)
        if is_thorough and not self.witness:
            with self.deadline.share(1 / 4):
                self.witness = self.refuter.from_charts()
        self.witness = self.witness and self.refuter.simplified(self.witness)

    def prove(self, is_thorough: bool) -> None:
        progress.report("looking for a proof")
        argument = Argument(self.case, self.writer, self.deadline)
        logic, proved = Logic(argument, is_thorough), None
        with self.deadline.share(1 if is_thorough else 2 / 3):
            proved = argument.attempt(logic.prove)
            self.doubt = None if proved else next((found.guard for found in logic.unshown), None)
        if proved:
            example = self.refuter.example if self.case.hypotheses else None
            point = example and {name: self.writer.number(value) for name, value in example.point.items()}
            at = {name: str(value) for name, value in self.case.at.items()}
            self.entry = {"at": at, "example": point, **proved.entry, "witness": None}
            self.reason = Theorem(self.case.wanted if self.case.is_plain else ANY, proved.scope)

    def is_empty(self) -> bool:
        """Whether it is shown that nothing meets the hypotheses."""
        if self.refuter.example:
            return False
        argument = scratch(self.case.about(negated(self.case.premise)), self.deadline)
        with self.deadline.share(1):
            return bool(argument.attempt(Logic(argument, is_thorough=True).prove))
        return False
