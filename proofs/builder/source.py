"""A lesson's source, as entries. One is refused here if it states something and offers no evidence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

CLAIM, VALUE, NOTATION = r"\[\[(.+?)\]\](?!\])", r"\{\{(.+?)\}\}", r"\$(.+?)\$"
CHECKS = ("proved", "refuted", "needs", "survives")
_OPENINGS = {
    "# ": "title",
    "## ": "heading",
    "model ": "model",
    "let ": "let",
    "~ ": "stipulation",
    "? ": "exercise",
}
_IS_EVIDENCE = re.compile(rf"(fold )?({'|'.join(CHECKS)}|derive|table) |.*({CLAIM}|{VALUE})")
_REASONING = re.compile(
    r"\b(because|since|so|thus|hence|therefore|always|never|raises|lowers|rises|falls|likelier)\b", re.I
)


class LessonError(Exception):
    """A lesson is badly written, or says something that its evidence does not bear out."""


class Entry(NamedTuple):
    kind: str  # one of _OPENINGS, or question, statement or break
    text: str
    under: list[str]  # the indented lines below it
    line: int


def entries(source: str) -> Iterator[Entry]:
    for block in re.finditer(r"^(.*)\n((?: +\S.*\n)*)", source, re.MULTILINE):
        text, under = block[1], [line.strip() for line in block[2].splitlines()]
        opening = next((opening for opening in _OPENINGS if text.startswith(opening)), "")
        plain = "break" if not text else "question" if text.endswith("?") else "statement"
        line = source.count("\n", 0, block.start()) + 1
        entry = Entry(_OPENINGS.get(opening, plain), text.removeprefix(opening), under, line)
        if fault := _fault(entry):
            raise LessonError(f"line {line}: {fault}")
        yield entry


def _fault(entry: Entry) -> str | None:
    prose = re.sub(f"{CLAIM}|{VALUE}", "X", entry.text)
    if entry.kind == "stipulation" and (word := _REASONING.search(prose)):
        return f'a stipulation cannot argue, and this one says "{word[0]}"'
    if entry.kind in ("statement", "question") and re.search(r'[.?!]"? +["A-Z]', prose):
        return "give each sentence a line, and evidence of its own"
    if entry.kind != "statement":
        return None
    if not any(map(_IS_EVIDENCE.match, [entry.text, *entry.under])):
        return "this sentence has no evidence"
    evidence = " ".join([*entry.under, *re.findall(r"\[\[.+?\]\]|\{\{.+?\}\}", entry.text)])
    for decimal in set(re.findall(r"\d+\.\d+", prose)) - set(re.findall(r"\d+\.\d+", evidence)):
        return f"{decimal} is not in the sentence's evidence"
    return None
