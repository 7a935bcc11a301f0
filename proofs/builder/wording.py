"""What a lesson's page says around the lesson, in Markdown and on the site alike."""

from __future__ import annotations

import re

from proofs.builder.lesson import SOURCES, Lesson

PRINTED = "What rsa-exact prints"
CHECKS = "The commands that back each sentence"


def checks(lesson: Lesson) -> list[str]:
    """A shell script: each sentence as a comment, and then its commands."""
    lines = []
    for entry, run in lesson.checks:
        lines.append("# " + re.sub(r"( ; .*?)?(\]\]|\}\})(?!\])|\[\[|\{\{|\$", "", entry.text))
        lines += [f"{command}  # {outcome}" for command, outcome in dict.fromkeys(run)]
    return lines


def neighbours(lesson: Lesson, contents: str) -> dict[str, str]:
    """From the text of a link to the name of a page."""
    names = [None, *(path.stem for path in SOURCES), None]
    at = names.index(lesson.name)
    links = {"Previous": names[at - 1], "Contents": contents, "Next": names[at + 1]}
    return {text: name for text, name in links.items() if name}
