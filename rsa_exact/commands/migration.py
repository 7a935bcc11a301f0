"""Certificates of earlier versions, rewritten as the checker reads them today. None of this is trusted."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from rsa_exact.checker.check import confirm
from rsa_exact.checker.hints import Hints
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.hints import HintSearch
from rsa_exact.query.statement import Statement
from rsa_exact.support.deadline import Deadline


def upgraded(certificate: dict[str, Any], statement: Statement, deadline: Deadline) -> dict[str, Any]:
    """From version 1, which has no hints: a trial run of its lemmas finds them.

    What is malformed or false is left for the checker to refuse.
    """
    cases, added = certificate.get("cases"), {"example": None, "split": None}
    if isinstance(cases, list):
        cases = [case | added if isinstance(case, dict) else case for case in cases]
    hints = HintSearch(deadline, Hints.most_work)
    certificate = certificate | {"version": 2, "hints": None, "cases": cases}
    with suppress(UnprovenError):
        confirm(statement, certificate, deadline, hints)
    return certificate | {"hints": hints.json()}
