"""Deciding a claim: proved with a certificate, refuted with a counterexample, or undecided."""

from __future__ import annotations

from collections.abc import Iterable

from rsa_exact.algebra.decimals import check_digits
from rsa_exact.checker.certificate import FORMAT, VERSION
from rsa_exact.prover.argument import Writer
from rsa_exact.prover.cases import Decision
from rsa_exact.prover.proof import Proof
from rsa_exact.prover.report import report
from rsa_exact.prover.summary import Summary
from rsa_exact.query.answers import Source
from rsa_exact.query.statement import Statement
from rsa_exact.support.deadline import Deadline

TIMEOUT = 60


def prove(
    model: Source, claim: str, domain: str | Iterable[str] = (), digits: int = 6, timeout: float = TIMEOUT
) -> Proof:
    """Decide the claim for all values of its free parameters.

    `domain` narrows them, as in "0 < alpha <= 10". `digits` is for crossovers, and `timeout` is in seconds.
    """
    check_digits(digits)
    deadline, writer = Deadline(timeout), Writer()
    statement = Statement(model, claim, domain)
    decisions = [Decision(case, writer, deadline) for case in statement.cases()]
    certificate = None
    if all(decision.entry for decision in decisions):
        certificate = {
            "format": FORMAT,
            "version": VERSION,
            "claim": statement.text,
            "for": statement.describe_ranges(),
            "formulas": writer.entries,
            "cases": [decision.entry for decision in decisions],
        }
    deadline.end += 1 + timeout / 10  # what has been settled is still worth reporting
    return report(Summary(statement, decisions, digits), certificate)
