"""What `prove` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rsa_exact.algebra.literals import read_text
from rsa_exact.commands.certificates import serialised
from rsa_exact.explain.proofs.places import Crossover
from rsa_exact.explain.proofs.verdict import Account
from rsa_exact.explain.proofs.why import Trial, having
from rsa_exact.prover.phases import Phases, Window, default_window, phases
from rsa_exact.query.claim_syntax import parse_claim
from rsa_exact.query.claims import Interpretation
from rsa_exact.query.conditions import TRUE
from rsa_exact.query.statement import Statement
from rsa_exact.render.document import Document, Result
from rsa_exact.support import files
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError


@dataclass(frozen=True, repr=False)
class Proof(Result):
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
    statement: Statement = field(compare=False)
    condition: dict[str, str] | None = None  # a parameter, a relation and a bound: exactly where it holds
    solution: Proof | None = None  # the proof of that
    without: dict[str, Trial] | None = None  # what became of the claim without each ingredient

    @classmethod
    def of(cls, account: Account) -> Proof:
        statement, findings = account.statement, account.findings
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
            statement=statement,
        )

    @property
    def needs(self) -> list[str] | None:
        """After `why`, the ingredients without which a proved claim is refuted."""
        return None if self.without is None else having("refuted", self.without if self else {})

    @property
    def survives(self) -> list[str] | None:
        """After `why`, the ingredients without which it is still proved."""
        return None if self.without is None else having("proved", self.without if self else {})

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
            "condition",
            "holds",
            "fails",
            "unsettled",
            "limits",
        )
        facts = {name: getattr(self, name) for name in names}
        if self.without is not None:
            trials = {ingredient: trial._asdict() for ingredient, trial in self.without.items()}
            facts |= {"needs": self.needs, "survives": self.survives, "without": trials}
        return {**facts, "for": self.ranges, "crossovers": crossovers, "reason": self.document.text()}

    def save(self, path: files.FilePath) -> None:
        """Write the certificate, as the checker read it."""
        if self.certificate is None:
            raise RSAError(f"the claim is {self.verdict}, so it has no certificate")
        files.write(path, serialised(self.certificate))

    def phases(self, window: Window | None = None, timeout: float = 20) -> Phases:
        """For a claim in two parameters, a grid of cells on which it is certified to hold or fail."""
        case = self.statement.main
        if len(case.box) != 2:
            free = " and ".join(case.box) or "none"
            raise RSAError(
                f"a claim is drawn in one or two free parameters, and this has {free}", "set the others"
            )
        claim = TRUE if self else case.claim
        if self.condition:
            claim, _ = Interpretation(self.statement.source, {}, case.at)(
                parse_claim(" ".join(self.condition.values()))
            )
        around = {name: x for name, text in (self.counterexample or {}).items() if (x := read_text(text))}
        return phases(case, claim, {**default_window(case, around), **(window or {})}, Deadline(timeout))

    def plot(self, points: Any = None) -> Any:
        """A matplotlib Figure: in one parameter the sides and their crossovers, in two a phase diagram."""
        from rsa_exact.explain.proofs.figure import plot_claim, plot_phases

        title, case = f"{self.verdict}: {self.claim}", self.statement.main
        if len(case.box) == 1:
            return plot_claim(title, case, self.crossovers or [], points)
        if points is not None and len(case.box) == 2:
            raise RSAError("a phase diagram is not swept", 'give its ranges with --for, as in "alpha < 5"')
        found = self.condition
        return plot_phases(title, self.phases(), f"{found['parameter']} = {found['bound']}" if found else "")
