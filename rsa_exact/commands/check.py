"""Whether a certificate proves a claim about a model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rsa_exact.checker.certificate import VERSION
from rsa_exact.checker.check import confirm
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.commands.certificates import Certificate, parsed
from rsa_exact.explain.proofs import wording
from rsa_exact.loading.load import load
from rsa_exact.query.answers import Source
from rsa_exact.query.rounding import rounding_doubt
from rsa_exact.query.statement import Statement
from rsa_exact.render.document import Document, Result
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.files import FilePath

TIMEOUT = 300


@dataclass(frozen=True, repr=False)
class Check(Result):
    """A verdict on a certificate. It is true only if the certificate is valid."""

    verdict: str  # "valid" or "invalid"
    reason: str
    fixed: dict[str, str]  # the settings and keywords that the verdict rests on
    document: Document

    def __bool__(self) -> bool:
        return self.verdict == "valid"

    def json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "reason": self.reason, "fixed": self.fixed}


def check(
    model: Source | FilePath,
    claim: str,
    certificate: Certificate,
    domain: str | Iterable[str] = (),
    *,
    timeout: float = TIMEOUT,
    **settings: object,
) -> Check:
    """`certificate` is `Proof.certificate`, or the path of a file. The rest is as for `prove`."""
    deadline, source = Deadline(timeout), load(model, **settings)
    content, statement = parsed(certificate), Statement(source, claim, domain)
    if content["version"] < VERSION:
        from rsa_exact.commands.migration import upgraded

        content = upgraded(content, Statement(source, claim, statement.domain), deadline)
    try:
        confirm(statement, content, deadline)
    except UnprovenError as error:
        return _result("invalid", str(error), statement)
    if rounding := rounding_doubt(statement):
        return _result("invalid", rounding, statement)
    ranges = " and ".join(statement.describe_ranges())
    reason = f"the certificate proves {statement.text}" + f" for {ranges}" * bool(ranges)
    return _result("valid", reason, statement)


def _result(verdict: str, reason: str, statement: Statement) -> Check:
    document = Document().paragraph(f"{verdict}: {reason}").extend(wording.fixed(statement))
    return Check(verdict, reason, wording.fixed_in(statement), document)
