"""Deciding a claim: proved with a certificate, refuted with a counterexample, or undecided."""

from __future__ import annotations

from collections.abc import Iterable

from rsa_exact.algebra.decimals import check_digits
from rsa_exact.explain.proofs.verdict import Account
from rsa_exact.loading.load import load
from rsa_exact.prover.findings import Findings
from rsa_exact.prover.investigation import investigate
from rsa_exact.query.answers import Source
from rsa_exact.query.rounding import rounding_doubt
from rsa_exact.query.statement import Statement
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError
from rsa_exact.support.files import FilePath
from rsa_exact.verdicts.certificates import serialised
from rsa_exact.verdicts.check import check
from rsa_exact.verdicts.proof import Proof

TIMEOUT = 60


def prove(
    model: Source | FilePath,
    claim: str,
    domain: str | Iterable[str] = (),
    *,
    digits: int = 6,
    timeout: float = TIMEOUT,
    **settings: object,
) -> Proof:
    """Decide the claim for all values of its free parameters. Other keywords are settings, as for `load`.

    `domain` narrows them, as in "0 < alpha <= 10". `digits` is for crossovers, and `timeout` is in seconds.
    """
    check_digits(digits)
    source, domain = load(model, **settings), [domain] if isinstance(domain, str) else list(domain)
    deadline = Deadline(timeout)
    statement = Statement(source, claim, domain)
    findings = investigate(statement, deadline, digits)
    if rounding := rounding_doubt(statement, findings.counterexample and findings.counterexample.point):
        findings = Findings(rounding=rounding)
    if not findings.certificate:
        verdict = "refuted" if findings.is_refuted else "undecided"
        return Proof.of(Account(verdict, statement, findings, digits))

    # The checker gets only the certificate's text, and derives a statement of its own.
    progress.report("checking the certificate")
    text = serialised(findings.certificate)
    try:
        result = check(source, claim, text, domain, timeout=max(deadline.left, deadline.grace))
    except RSAError as error:
        return Proof.of(Account("undecided", statement, Findings(), digits, objection=error.message))
    if not result:
        return Proof.of(Account("undecided", statement, Findings(), digits, objection=result.reason))
    return Proof.of(Account("proved", statement, findings, digits))
