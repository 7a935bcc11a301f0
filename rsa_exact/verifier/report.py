"""What verify found, as plain data that can be shown in each format."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from rsa_exact.render.document import Document, Result


class Discrepancy(NamedTuple):
    where: str
    result: str
    exact: str  # correctly rounded
    error: str


class Fault(NamedTuple):
    """One or two edits of the model that reproduce the results."""

    level: str  # L0, S1, ..., "model" where it concerns several, or "output"
    part: str
    text: str
    cause: str  # its name, if it is known. Then it has a story, a form and a fix
    story: str
    detail: str
    fix: str
    settings: dict[str, str]  # the numbers that were fitted
    digits: int = 0  # to which it reproduces the results
    may_be_chance: bool = False  # the results show too little to rule that out
    is_sure: bool = False  # it is no coincidence, and no other edit fits
    elsewhere: str = ""  # another level whose code could make the same edit
    is_repeat: bool = False  # of an earlier fault, at that other level

    def paragraph(self) -> str:
        sentences = [self.text]
        if self.digits:
            sentences.append(f"That gives your numbers to {_digits(self.digits)}.")
        if self.may_be_chance:
            sentences.append("They show so little, though, that this may be a coincidence.")
        if self.elsewhere:
            sentences.append(f"The slip may be in {in_words(self.level)} or in {in_words(self.elsewhere)}.")
        if self.cause:
            sentences.append(f"Fix for {self.cause}: {self.fix}.")
        return " ".join(sentences)


@dataclass(frozen=True, repr=False)
class Report(Result):
    """True only if the results agree."""

    query: str
    cells: int
    differing: int
    max_error: str
    digits: int  # correct in every cell: decimals, for numbers up to 1
    tolerance: str  # what was allowed for
    worst: list[Discrepancy]
    notes: list[str] = field(default_factory=list)
    is_error_exact: bool = True  # in a large table, a tiny error is known only by a bound
    faults: list[Fault] = field(default_factory=list)  # simplest first; several are a tie
    telling_apart: str = ""
    hidden: dict[str, str] = field(default_factory=dict)  # known causes that could not have shown, and why
    levels: dict[str, str] = field(default_factory=dict)  # each of several queries' verdict, lowest first
    first_wrong: str | None = None  # among those, the agent
    proof: str | None = None  # for a formula: "proved", "refuted" or "undecided"

    @property
    def verdict(self) -> str:
        return "differs" if self.differing else "undecided" if self.proof == "undecided" else "agrees"

    @property
    def slips(self) -> list[Fault]:
        """The faults, each at one level only."""
        return [fault for fault in self.faults if not fault.is_repeat]

    @property
    def explanations(self) -> list[Fault]:
        return [fault for fault in self.slips if fault.cause]

    @property
    def causes(self) -> list[str]:
        return [fault.cause for fault in self.explanations]

    def __bool__(self) -> bool:
        return self.verdict == "agrees"

    def summary(self) -> str:
        cells = f"{self.cells:,} cell{'s' * (self.cells != 1)}"
        if self.proof:
            return {
                "agrees": f"agrees: it is proved that the formula is {self.query}",
                "undecided": f"undecided: no proof was found that the formula is {self.query}",
                "differs": f"differs: the formula is not {self.query}",
            }[self.verdict]
        if self:
            return f"agrees: {cells}, largest error {'under ' * (not self.is_error_exact)}{self.max_error}"
        place = f" at {self.worst[0].where}" * (self.cells > 1)
        return f"differs: {self.differing:,} of {cells}, worst {self.worst[0].error}{place}"

    @cached_property
    def document(self) -> Document:
        document = Document().paragraph(self.summary())
        if self.first_wrong:
            document.paragraph(f"The first level that goes wrong is {self.first_wrong}.")
        if self.levels:
            document.table(["your table", "verdict"], list(self.levels.items()))
        for at, fault in enumerate(self.slips):
            document.paragraph(f"Another slip fits too. {fault.paragraph()}" if at else fault.paragraph())
        if len(self.slips) > 1:
            document.paragraph(self.telling_apart)
        if self.differing and self.worst:
            if not self.faults:
                document.paragraph("No edit of the model, alone or in a pair, accounts for your numbers.")
            document.table([self.query, "yours", "exact", "error"], self.worst)
        if not self.proof:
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
        records = {
            name: [x._asdict() for x in getattr(self, name)] for name in ("worst", "faults", "explanations")
        }
        facts = {part.name: getattr(self, part.name) for part in fields(self)}
        return {"verdict": self.verdict, "causes": self.causes, **facts, **records}


def correct_digits(error: float, size: float, most: int = 15) -> int:
    """The decimals that an error leaves right, or for numbers above 1 the significant digits."""
    relative = 2 * error / 10 ** math.ceil(math.log10(min(max(size, 1), 1e300)))
    return most if relative <= 10.0**-most else 0 if not relative < 1 else int(1e-9 - math.log10(relative))


def in_words(level: str) -> str:
    return {"output": "the output", "model": "the model's definition"}.get(level, level)


def _digits(count: int) -> str:
    return f"{count} digit{'s' * (count != 1)}"
