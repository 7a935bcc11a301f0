"""Whether a certificate proves a statement, which comes from the model and the claim and never from it."""

from __future__ import annotations

from typing import Any

from rsa_exact.checker.certificate import FormulaReader, fields, typed
from rsa_exact.checker.rules import Kernel
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.query.statement import Statement
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import shorten


def confirm(statement: Statement, certificate: Any, deadline: Deadline) -> None:
    """Returns only if the statement is proved. An UnprovenError names the first step that fails."""
    place = ""
    try:
        _, _, text, ranges, entries, proofs = fields(
            certificate, "format", "version", "claim", "for", "formulas", "cases"
        )
        same_claim = typed(text, str).replace(" ", "") == statement.text.replace(" ", "")
        require(same_claim, f"it is for another claim, {shorten(text)}")
        require(ranges == statement.describe_ranges(), "it is for other parameters or ranges")
        formulas, cases = FormulaReader(), list(statement.cases())
        for entry in typed(entries, list):
            place = f"formula {len(formulas.nodes)}: "
            deadline.check()
            formulas.append(entry)
        place = ""
        require(len(typed(proofs, list)) == len(cases), f"the claim has {len(cases)} cases")
        for number, (case, proof) in enumerate(zip(cases, proofs)):
            place = f"case {number}: "
            at, lemmas, witness = fields(proof, "at", "lemmas", "witness")
            require(at == {name: str(value) for name, value in case.at.items()}, "it is at other values")
            kernel = Kernel(case, formulas, deadline)
            for index, lemma in enumerate(typed(lemmas, list)):
                place = f"case {number}, lemma {index}: "
                kernel.accept(lemma)
            place = f"case {number}: "
            kernel.conclude(witness)
    except UnprovenError as error:
        raise UnprovenError(f"{place}{error}") from None
    except RecursionError:
        raise UnprovenError(f"{place}a formula is nested too deeply") from None
