"""What verify found, as plain data that can be shown in each format."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rsa_exact.render.document import Document
from rsa_exact.support.errors import shorten

_SHOWN = 4  # explanations


class Cell(NamedTuple):
    where: str
    result: str
    exact: str  # correctly rounded
    error: str


class Explanation(NamedTuple):
    cause: str
    story: str
    detail: str
    fix: str
    digits: int  # to which it reproduces the results
    settings: dict[str, str]  # the alpha or the epsilon that was found
    doubt: float  # the lower, the simpler


@dataclass(frozen=True, repr=False)
class Report:
    """True only if the results agree."""

    query: str
    cells: int
    differing: int
    max_error: str
    digits: int  # correct in every cell: decimals, for numbers up to 1
    tolerance: str  # what was allowed for
    worst: list[Cell]
    explanations: list[Explanation] = field(default_factory=list)
    hidden: dict[str, str] = field(default_factory=dict)  # mistakes that could not have shown, and why
    notes: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return "differs" if self.differing else "agrees"

    @property
    def causes(self) -> list[str]:
        return [explanation.cause for explanation in self.explanations]

    def __bool__(self) -> bool:
        return not self.differing

    def summary(self) -> str:
        cells = f"{self.cells:,} cell{'s' * (self.cells != 1)}"
        if self:
            return f"agrees: {cells}, largest error {self.max_error}"
        place = f" at {self.worst[0].where}" * (self.cells > 1)
        return f"differs: {self.differing:,} of {cells}, worst {self.worst[0].error}{place}"

    def document(self) -> Document:
        document = Document().paragraph(self.summary())
        for index, (cause, story, detail, fix, digits, *_) in enumerate(self.explanations[:_SHOWN]):
            opening = "They are also those of" if index else "Your numbers are those of"
            remarks = [detail, f"they agree to {_digits(digits)}" * ("sampling" not in cause and digits > 0)]
            aside = f" ({'; '.join(filter(None, remarks))})" * any(remarks)
            document.paragraph(f"{opening} {story}{aside}. Fix for {cause}: {fix}.")
        if len(self.explanations) > _SHOWN:
            document.paragraph(f"Others fit as well: {shorten(', '.join(self.causes[_SHOWN:]), 300)}.")
        if len(self.explanations) > 1:
            document.paragraph("More cells, or more digits, would tell these apart.")
        if not self:
            if not self.explanations:
                document.paragraph("No known mistake, alone or in a pair, reproduces all of your numbers.")
            document.table([self.query, "yours", "exact", "error"], self.worst)
        document.paragraph(f"Correct to {_digits(self.digits)}. Allowed for: {self.tolerance}.")
        for note in self.notes:
            document.paragraph(note)
        if self.hidden:
            reasons: dict[str, list[str]] = {}
            for cause, reason in self.hidden.items():
                reasons.setdefault(reason, []).append(cause)
            rows = [[", ".join(causes), reason] for reason, causes in reasons.items()]
            document.table(["This test could not have revealed", "because of"], rows)
        return document

    def json(self) -> dict[str, Any]:
        explanations = [explanation._asdict() for explanation in self.explanations]
        return {
            "verdict": self.verdict,
            "causes": self.causes,
            **vars(self),
            "worst": [cell._asdict() for cell in self.worst],
            "explanations": [{k: v for k, v in fields.items() if k != "doubt"} for fields in explanations],
        }

    def __repr__(self) -> str:
        return self.document().text()

    def _repr_markdown_(self) -> str:
        return self.document().markdown(level=4)


def correct_digits(error: float, size: float, most: int = 15) -> int:
    """The decimals that an error leaves right, or for numbers above 1 the significant digits."""
    relative = 2 * error / 10 ** math.ceil(math.log10(min(max(size, 1), 1e300)))
    return most if relative <= 10.0**-most else 0 if not relative < 1 else int(1e-9 - math.log10(relative))


def _digits(count: int) -> str:
    return f"{count} digit{'s' * (count != 1)}"
