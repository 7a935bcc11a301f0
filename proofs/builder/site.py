"""The course as a static site of `explore` pages."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from proofs.builder.lesson import SOURCES, Lesson, Picture, Theorem, title_of
from proofs.builder.wording import CHECKS, PRINTED, checks, neighbours
from rsa_exact import explore
from rsa_exact.explain.pages.page import Exploration, Folded, Page
from rsa_exact.render.document import Document

_ABOUT = (
    "Each lesson takes one question about a Rational Speech Act model from its definition to a theorem. "
    "It needs school algebra, and has sliders to move, exercises and their keys. Begin with the first."
)


def write(lesson: Lesson, folder: Path) -> None:
    """The lesson's page, and the index."""
    commands = Document()
    for line in checks(lesson):
        commands.paragraph(line)
    links = {text: f"{name}.html" for text, name in neighbours(lesson, "index").items()}
    folder.mkdir(parents=True, exist_ok=True)
    page = Page(lesson.title, *map(_part, lesson.parts), Folded(CHECKS, commands), links, links=links)
    page.save(folder / f"{lesson.name}.html")
    contents = {title_of(path): f"{path.stem}.html" for path in SOURCES}
    Page("A short course in proofs", Document().paragraph(_ABOUT), contents).save(folder / "index.html")


def _part(part: Document | Folded | Picture | Theorem) -> Document | Folded | Exploration:
    if isinstance(part, Picture):
        command, options = part.command, part.command.options
        whole = explore(command.source(), command.text, options["domain"], start=options["start"])
        return replace(whole, document=Document(), asides=[Folded(PRINTED, whole.document), *whole.asides])
    if isinstance(part, Theorem):
        return Folded(PRINTED, part.proof.document)
    return part
