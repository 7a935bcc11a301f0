"""What `prove` returns."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Domain
from rsa_exact.render.document import Document
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError


class Crossover(NamedTuple):
    """Decimals that enclose a point at which the two sides are equal, or the slope is 0."""

    lower: str
    upper: str
    exact: str | None = None

    def __str__(self) -> str:
        mantissa, e, exponent = (self.upper if self.lower.startswith("-") else self.lower).partition("e")
        return self.exact or (f"{mantissa}... * 10**{int(exponent)}" if e else f"{mantissa}...")


@dataclass(frozen=True, repr=False)
class Proof:
    """A verdict on a claim. It is true only if the claim is proved."""

    verdict: str  # "proved", "refuted" or "undecided"
    claim: str
    ranges: list[str]
    document: Document  # the verdict and its reason, for people
    method: str | None = None
    certificate: dict[str, Any] | None = None
    counterexample: dict[str, str] | None = None
    crossovers: list[Crossover] | None = None  # None unless the list is known to be complete
    holds: list[str] | None = None
    fails: list[str] | None = None
    unsettled: list[str] = field(default_factory=list)
    limits: list[dict[str, Any]] = field(default_factory=list)
    sides: Cells | None = None
    box: dict[str, Domain] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def as_json(self) -> dict[str, Any]:
        found = [{key: text for key, text in c._asdict().items() if text} for c in self.crossovers or ()]
        crossovers = None if self.crossovers is None else found
        names = ("verdict", "claim", "method", "counterexample", "holds", "fails", "unsettled", "limits")
        facts = {name: getattr(self, name) for name in names}
        return {**facts, "for": self.ranges, "crossovers": crossovers, "reason": self.document.text()}

    def save(self, path: files.FilePath) -> None:
        """Write the certificate, with a line for each formula."""
        if self.certificate is None:
            raise RSAError(f"the claim is {self.verdict}, so it has no certificate")
        lines = []
        for name, value in self.certificate.items():
            items = value if name in ("formulas", "cases") and value else None
            written = "[\n" + ",\n".join(map(_compact, items)) + "\n]" if items else _compact(value)
            lines.append(f'"{name}":{written}')
        files.write(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())

    def plot(self, points: Any = None) -> Any:
        """A matplotlib Figure of the claim's sides against its parameter, with the crossovers marked."""
        from rsa_exact.prover.figure import plot_claim

        return plot_claim(self, points)

    def __str__(self) -> str:
        return self.document.text()

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.document.markdown(level=4)


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
