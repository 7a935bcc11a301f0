"""A lesson whose evidence has been run: the parts of its page, in no notation yet."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from proofs.builder.commands import FOLDER, Command
from proofs.builder.evidence import Evidence
from proofs.builder.source import CHECKS, Entry, LessonError, entries
from rsa_exact import Proof, RSAError
from rsa_exact.explain.pages.page import Folded
from rsa_exact.render import formula
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.typed import typed

SOURCES = sorted((FOLDER / "lessons").glob("*.txt"))


class Picture(NamedTuple):
    """Sliders on the site, and a figure in Markdown."""

    name: str
    command: Command


class Theorem(NamedTuple):
    """The prover's own words. If it is proved, its certificate is stored under the name."""

    name: str
    command: Command
    proof: Proof


def title_of(path: Path) -> str:
    return f"{int(path.stem[:2])}. {next(entries(path.read_text(encoding='utf-8'))).text}"


class Lesson:
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.title = path, path.stem, title_of(path)
        self.parts: list[Document | Folded | Picture | Theorem] = []
        self.checks: list[tuple[Entry, list[tuple[Command, str]]]] = []  # what each sentence stands on
        self._evidence, self._exercises = Evidence(), 0
        self._paragraph: list[Inline] = []
        self._rows: list[list[Inline]] = []
        self._key: Document | None = None
        for entry in entries(path.read_text(encoding="utf-8") + "\n"):
            try:
                self._add(entry)
            except (LessonError, RSAError) as error:
                raise LessonError(f"{path.name}, line {entry.line}: {error}") from error

    @property
    def theorems(self) -> list[Theorem]:
        return [part for part in self.parts if isinstance(part, Theorem)]

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]

    def _add(self, entry: Entry) -> None:
        evidence = self._evidence
        match entry.kind:
            case "model":
                evidence.model = entry.text.split()
            case "break":
                self._document()
                self._key = None
            case "heading":
                self._document().heading(entry.text)
            case "let":
                for definition in entry.text.split(" & "):
                    evidence.let(definition)
                    self._document().equation(_stacked(typed(definition)))
            case "exercise":
                self._exercises += 1
                self._document().paragraph(f"Exercise {self._exercises}. ", *evidence.prose(entry.text))
                self._key = Document()
                self.parts.append(Folded(f"Key to exercise {self._exercises}", self._key))
            case "stipulation" | "question" | "statement":
                self._paragraph += [" " * bool(self._paragraph), *evidence.prose(entry.text)]
        for line in entry.under:
            self._support(line)
        if self._rows:
            self._document().table(self._rows[0], self._rows[1:])
        if evidence.run:
            self.checks.append((entry, evidence.run))
        self._rows, evidence.run = [], []

    def _support(self, line: str) -> None:
        evidence = self._evidence
        word, _, request = line.removeprefix("fold ").partition(" ")
        if word in CHECKS:
            is_why = word in ("needs", "survives")
            proof = evidence.why(word, *request.split(" ", 1)) if is_why else evidence.verdict(word, request)
            if line.startswith("fold "):
                self._document()
                name = f"{self.name}-{len(self.theorems) + 1}"
                self.parts.append(Theorem(name, evidence.run[-1][0], proof))
        elif word == "derive":
            self._document()
            self.parts.append(
                Folded("Each agent's table, as rsa-exact derives it", evidence.derivation(request))
            )
        elif word == "table":
            self._document().extend(evidence.table(request))
        elif word == "row":
            self._rows.append([evidence.cell(cell) for cell in request.split(" & ")])
        elif word == "let":
            evidence.let(request)
        elif word == "explore":
            self._document()
            name = f"{self.name}-{len(self.pictures) + 1}"
            self.parts.append(Picture(name, evidence.command("explore", request)))
        elif line.startswith(("[[", "$")):
            self._document().equation(_stacked(evidence.cell(line)))
        else:
            raise LessonError(f"cannot read {line!r}")

    def _document(self) -> Document:
        """Ends the paragraph, and gives the document that is being written."""
        if self._key is None and not (self.parts and isinstance(self.parts[-1], Document)):
            self.parts.append(Document())
        document = self.parts[-1] if self._key is None else self._key
        if self._paragraph:
            document.paragraph(*self._paragraph)
        self._paragraph = []
        return document


def _stacked(whole: formula.Formula) -> formula.Formula:
    """With each slash as a fraction bar."""

    def bare(part: formula.Formula) -> formula.Formula:
        return part.parts[0] if part.kind == "brackets" else part

    parts: list[formula.Formula] = []
    for part in map(_stacked, whole.parts):
        if parts and parts[-1] == formula.operator("/"):
            parts[-2:] = [formula.ratio(1, [bare(parts[-2])], [bare(part)])]
        else:
            parts.append(part)
    return whole._replace(parts=tuple(parts))
