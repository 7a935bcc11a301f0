"""Markdown, and the LaTeX that MathJax reads on GitHub and in notebooks."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from rsa_exact.render import escaping
from rsa_exact.render.blocks import Block, Inline, Tabular
from rsa_exact.render.formula import Formula, is_fraction
from rsa_exact.render.notations.latex import TALL, Latex
from rsa_exact.render.notations.text import as_text

GITHUB = "$`{}`$"  # between bare dollars, GitHub applies Markdown's escapes and emphasis to a formula
NOTEBOOK = "${}$"


class _MathJax(Latex):
    signs = {**Latex.signs, "<": r" \lt ", ">": r" \gt ", "for": r" \quad\text{for }", "about": "{≈}"}  # noqa: RUF012

    def upright(self, text: str) -> str:
        return escaping.mathjax(text)


_MATHJAX = _MathJax()


def document(blocks: Sequence[Block], level: int, delimiters: str) -> str:
    return "\n\n".join(_block(block, level, delimiters) for block in blocks)


def _block(block: Block, level: int, delimiters: str) -> str:
    if isinstance(block, Tabular):
        block = block.folded()
        rows = [[_inline([cell], delimiters) for cell in row] for row in (block.header, *block.rows)]
        rows.insert(1, ["---"] * len(block.header))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if block.kind == "equation":
        note = f" &emsp; ({_inline(block.note, delimiters)})" if block.note else ""
        return "> " + _inline(block.parts, delimiters, r"\displaystyle ") + note
    return f"{'#' * level} " * (block.kind == "heading") + _inline(block.parts, delimiters)


def _inline(parts: Sequence[Inline], delimiters: str, style: str = "") -> str:
    """A dollar sign that touches a word would not start or end a formula, so a space comes between."""
    line = ""
    for part in parts:
        shown = escaping.markdown(part) if isinstance(part, str) else _math(part, style, delimiters)
        neighbour = shown[:1] if isinstance(part, str) else line[-1:]
        line += f" {shown}" if line and neighbour.isalnum() else shown
    return line


def one_formula(blocks: Sequence[Block]) -> str:
    def inline(parts: Sequence[Inline]) -> str:
        codes = (escaping.mathjax(part) if isinstance(part, str) else _MATHJAX(part) for part in parts)
        return " ".join(rf"{{\displaystyle {code}}}" if TALL.search(code) else code for code in codes)

    def printed(block: Block) -> str:
        if isinstance(block, Tabular):
            block = block.folded()
            cells = [[inline([cell]) for cell in row] for row in (block.header, *block.rows)]
            header, *rows = map(" & ".join, cells)
            body = r" \\[1ex] ".join(rows)
            return rf"\begin{{array}}{{{'l' * len(block.header)}}} {header} \\ \hline {body} \end{{array}}"
        if len(block.parts) == 1 and isinstance(prose := block.parts[0], str):  # which MathJax would not wrap
            return r" \\ ".join(map(escaping.mathjax, textwrap.wrap(prose, 100)))
        return inline(block.parts) + (r" \quad " + inline(["(", *block.note, ")"]) if block.note else "")

    lines = r" \\[1ex] ".join(map(printed, blocks))
    return rf"$\displaystyle \begin{{array}}{{l}} {lines} \end{{array}}$"


def _math(formula: Formula, style: str, delimiters: str) -> str:
    code = _MATHJAX(formula).strip()
    if re.fullmatch(r"[\d.]+", code) or is_fraction(formula):
        return as_text(formula)
    if formula.kind == "rounded" and "e" not in formula.label:
        return f"≈{formula.label}"
    return delimiters.format(style * bool(TALL.search(code)) + code)
