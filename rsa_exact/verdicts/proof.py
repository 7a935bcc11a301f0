"""What `prove` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Domain
from rsa_exact.explain.proofs.places import Crossover
from rsa_exact.explain.proofs.verdict import Account
from rsa_exact.render.document import Document
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError
from rsa_exact.verdicts.certificates import serialised


@dataclass(frozen=True, repr=False)
class Proof:
    """A verdict on a claim. It is true only if the claim is proved."""

    verdict: str  # "proved", "refuted" or "undecided"
    claim: str
    ranges: list[str]
    fixed: dict[str, str]  # the settings and keywords that the verdict rests on
    document: Document  # the verdict and its reason, for people
    method: str | None
    certificate: dict[str, Any] | None
    counterexample: dict[str, str] | None
    crossovers: list[Crossover] | None  # None unless the list is known to be complete
    holds: list[str] | None
    fails: list[str] | None
    unsettled: list[str]
    limits: list[dict[str, Any]]
    sides: Cells
    box: dict[str, Domain]

    @classmethod
    def of(cls, account: Account) -> Proof:
        statement, findings, case = account.statement, account.findings, account.statement.main
        labels = [(text,) for text in case.first.labels][: len(case.sides)]
        return cls(
            account.verdict,
            statement.text,
            statement.describe_ranges(),
            account.fixed,
            account.document(),
            method=findings.reason.method if findings.reason and findings.certificate else None,
            certificate=findings.certificate,
            counterexample=account.counterexample(),
            crossovers=account.places.crossovers(),
            holds=account.where(True),
            fails=account.where(False),
            unsettled=account.where(None) or [],
            limits=account.limits(),
            sides=Cells("", ("side",), (), labels, case.sides, case.context),
            box=dict(case.box),
        )

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def json(self) -> dict[str, Any]:
        found = [{key: text for key, text in c._asdict().items() if text} for c in self.crossovers or ()]
        crossovers = None if self.crossovers is None else found
        names = (
            "verdict",
            "claim",
            "fixed",
            "method",
            "counterexample",
            "holds",
            "fails",
            "unsettled",
            "limits",
        )
        facts = {name: getattr(self, name) for name in names}
        return {**facts, "for": self.ranges, "crossovers": crossovers, "reason": self.document.text()}

    def save(self, path: files.FilePath) -> None:
        """Write the certificate, as the checker read it."""
        if self.certificate is None:
            raise RSAError(f"the claim is {self.verdict}, so it has no certificate")
        files.write(path, serialised(self.certificate))

    def plot(self, points: Any = None) -> Any:
        """A matplotlib Figure of the claim's sides against its parameter, with the crossovers marked."""
        from rsa_exact.explain.proofs.figure import plot_claim

        return plot_claim(
            f"{self.verdict}: {self.claim}", self.sides, self.box, self.crossovers or [], points
        )

    def __repr__(self) -> str:
        return self.document.text()

    def _repr_markdown_(self) -> str:
        return self.document.markdown(level=4)
