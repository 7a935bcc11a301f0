"""Whether a certificate proves a claim. The statement comes from the model and the claim, never from it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rsa_exact.checker.certificate import MOST_BYTES, Formulas, fields, parse, typed
from rsa_exact.checker.refusal import Deadline, UnprovenError, require
from rsa_exact.checker.rules import Kernel
from rsa_exact.query.answers import Source
from rsa_exact.query.statement import Statement
from rsa_exact.support.errors import LimitError, RSAError, shorten
from rsa_exact.support.files import FilePath, read_bytes

TIMEOUT = 300


class Check(NamedTuple):
    """True only if the certificate is valid."""

    verdict: str  # "valid" or "invalid"
    reason: str

    def __bool__(self) -> bool:
        return self.verdict == "valid"

    def __str__(self) -> str:
        return f"{self.verdict}: {self.reason}"


def check(
    model: Source,
    claim: str,
    certificate: Mapping[str, Any] | FilePath,
    domain: str | Iterable[str] = (),
    timeout: float = TIMEOUT,
) -> Check:
    """`certificate` is `Proof.certificate`, or the path of a file. `domain` is as for `prove`."""
    deadline = Deadline(timeout)
    content = parse(_as_bytes(certificate))
    statement = Statement(model, claim, domain)
    place = ""
    try:
        _, _, text, ranges, entries, proofs = fields(
            content, "format", "version", "claim", "for", "formulas", "cases"
        )
        same_claim = typed(text, str).replace(" ", "") == statement.text.replace(" ", "")
        require(same_claim, f"it is for another claim, {shorten(text)}")
        require(ranges == statement.describe_ranges(), "it is for other parameters or ranges")
        formulas, cases = Formulas(), list(statement.cases())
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
        return Check("invalid", f"{place}{error}")
    except RecursionError:
        return Check("invalid", f"{place}a formula is nested too deeply")
    ranges = " and ".join(statement.describe_ranges())
    return Check("valid", f"the certificate proves {statement.text}" + f" for {ranges}" * bool(ranges))


def _as_bytes(certificate: Mapping[str, Any] | FilePath) -> bytes:
    if certificate is None:
        raise RSAError("there is no certificate", "only a proved claim has one")
    try:
        return (
            json.dumps(certificate).encode()
            if isinstance(certificate, Mapping)
            else read_bytes(certificate, MOST_BYTES, ours=True)
        )
    except LimitError as error:
        raise RSAError(f"this is not a certificate: {error.message}") from None
    except (TypeError, ValueError, RecursionError):
        raise RSAError(
            "this is not a certificate: it is not JSON data", "give a path, or Proof.certificate"
        ) from None
