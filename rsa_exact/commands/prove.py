"""Deciding a claim: proved with a certificate, refuted with a counterexample, or undecided."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rsa_exact.algebra.decimals import check_digits
from rsa_exact.commands.certificates import serialised
from rsa_exact.commands.check import check
from rsa_exact.commands.proof import Proof
from rsa_exact.commands.why import models_in, with_trials
from rsa_exact.explain.proofs import wording
from rsa_exact.explain.proofs.verdict import Account
from rsa_exact.loading.load import load
from rsa_exact.prover.findings import Findings
from rsa_exact.prover.investigation import investigate
from rsa_exact.prover.theorems.solving import Boundary, boundaries
from rsa_exact.query.answers import Source
from rsa_exact.query.rounding import rounding_doubt
from rsa_exact.query.statement import Statement, require_free
from rsa_exact.render.document import Document
from rsa_exact.render.typed import typed
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError
from rsa_exact.support.files import FilePath

TIMEOUT = 60
_DEEPER = re.compile(r"\b([LS])[2-9](?=\()")


def prove(
    model: Source | FilePath,
    claim: str,
    domain: str | Iterable[str] = (),
    *,
    solve: str | None = None,
    why: bool = False,
    digits: int = 6,
    timeout: float = TIMEOUT,
    **settings: object,
) -> Proof:
    """Decide the claim for all values of its free parameters. Other keywords are settings, as for `load`.

    `domain` has hypotheses, as in "0 < alpha <= 10" or "c1 <= c2". If the claim is refuted, `solve` names a
    parameter for which to find the exact condition. `why` decides it again without each ingredient of the
    model. `digits` is for crossovers, and `timeout` is in seconds.
    """
    check_digits(digits)
    source, deadline = load(model, **settings), Deadline(timeout)
    if why:
        models_in(source)
    statement = Statement(source, claim, domain)
    if solve is not None:
        require_free(source, solve)
    proof = _decided(statement, deadline, digits)
    proof = solved(proof, solve, timeout) if solve is not None else proof
    return with_trials(proof, partial(_decided, digits=digits), timeout) if why else proof


def solved(proof: Proof, name: str, timeout: float) -> Proof:
    """With the condition on a parameter under which a refuted claim holds, if one is found and proved."""
    if proof.verdict != "refuted":
        return proof
    statement, deadline, document = proof.statement, Deadline(timeout), Document().extend(proof.document)
    with deadline.share(1):
        for relation, bound in _guesses(statement, name, deadline):
            if (text := wording.in_full(bound)) is None:
                continue
            side = f"{name} {relation} {text}"
            with suppress(RSAError):  # the bound may be undefined somewhere
                equivalence = Statement(statement.source, f"({statement.typed}) iff {side}", statement.domain)
                if solution := _decided(equivalence, Deadline(max(deadline.left, 1)), digits=6):
                    document.paragraph("It is proved to hold exactly where").equation(typed(side))
                    condition = {"parameter": name, "relation": relation, "bound": text}
                    return replace(proof, condition=condition, solution=solution, document=document)
    return replace(proof, document=document.paragraph(f"No exact condition on {name} was found."))


def _guesses(statement: Statement, name: str, deadline: Deadline) -> Iterator[Boundary]:
    """The claim's own, and then those at depth 1, which deeper agents often keep."""
    yield from boundaries(statement.main, name, deadline)
    shallow, deeper = _DEEPER.subn(r"\g<1>1", statement.typed)
    if deeper:
        with suppress(RSAError):  # the first agents may not take the same arguments
            yield from boundaries(Statement(statement.source, shallow, statement.domain).main, name, deadline)


def _decided(statement: Statement, deadline: Deadline, digits: int) -> Proof:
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
        result = check(
            statement.source,
            statement.typed,
            text,
            statement.domain,
            timeout=max(deadline.left, deadline.grace),
        )
    except RSAError as error:
        return Proof.of(Account("undecided", statement, Findings(), digits, objection=error.message))
    if not result:
        return Proof.of(Account("undecided", statement, Findings(), digits, objection=result.reason))
    return Proof.of(Account("proved", statement, findings, digits))
