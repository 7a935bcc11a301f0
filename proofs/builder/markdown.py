"""A lesson as a page for GitHub, with its figures and certificates in files beside it."""

from __future__ import annotations

from proofs.builder.commands import FOLDER
from proofs.builder.figures import figure_of
from proofs.builder.lesson import Lesson, Picture, Theorem
from proofs.builder.wording import CHECKS, PRINTED, checks, neighbours
from rsa_exact.explain.pages.page import Folded
from rsa_exact.render import escaping, plots
from rsa_exact.render.document import Document


def page(lesson: Lesson) -> str:
    links = " · ".join(f"[{text}]({name}.md)" for text, name in neighbours(lesson, "README").items())
    blocks = [
        f"<!-- Written by `python -m proofs` from lessons/{lesson.path.name}. Edit that. -->",
        f"# {escaping.markdown(lesson.title)}",
        *filter(None, map(_part, lesson.parts)),
        _folded(CHECKS, _shell(checks(lesson))),
        links,
    ]
    return "\n\n".join(blocks) + "\n"


def write(lesson: Lesson) -> None:
    for folder in (FOLDER / "certificates", FOLDER / "figures"):
        folder.mkdir(exist_ok=True)
        for old in folder.glob(f"{lesson.name}-*"):
            old.unlink()
    for theorem in lesson.theorems:
        if theorem.proof:
            theorem.proof.save(FOLDER / "certificates" / f"{theorem.name}.json")
    for picture in lesson.pictures:
        plots.save(figure_of(picture.command), FOLDER / "figures" / f"{picture.name}.svg")
    (FOLDER / f"{lesson.name}.md").write_text(page(lesson), encoding="utf-8")


def _part(part: Document | Folded | Picture | Theorem) -> str:
    if isinstance(part, Document):
        return part.markdown()
    if isinstance(part, Folded):
        return _folded(part.title, part.document.markdown(level=4))
    if isinstance(part, Picture):
        return f"![{escaping.markdown(part.command.text)}](figures/{part.name}.svg)"
    certificate = f"\n\n[The certificate](certificates/{part.name}.json)" * bool(part.proof)
    return _folded(
        PRINTED, f"{_shell([str(part.command)])}\n\n{part.proof.document.markdown(4)}{certificate}"
    )


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _shell(lines: list[str]) -> str:
    return "\n".join(["```sh", *lines, "```"])
