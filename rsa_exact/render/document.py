"""A document of headings, paragraphs, equations and tables, written as text, Markdown or LaTeX."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self, TypeAlias

from rsa_exact.render import escaping, formula


class Math(NamedTuple):
    text: str
    latex: str

    @classmethod
    def of(cls, form: formula.Form) -> Math:
        return cls(formula.text(form), formula.latex(form))


Inline: TypeAlias = str | Math  # a str is plain text, and is always escaped


class Block(NamedTuple):
    kind: str  # heading, paragraph, equation or table
    rows: Sequence[Sequence[Inline]]  # a table's header and rows; for the others, one row of parts
    note: str = ""  # says what an equation is


class Document:
    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def heading(self, *parts: Inline) -> Self:
        return self._add(Block("heading", [parts]))

    def paragraph(self, *parts: Inline) -> Self:
        return self._add(Block("paragraph", [parts]))

    def equation(self, *parts: Inline, note: str = "") -> Self:
        """One displayed line. Its plain parts, such as a query, are set as text."""
        return self._add(Block("equation", [parts], note))

    def table(self, header: Sequence[Inline], rows: Sequence[Sequence[Inline]]) -> Self:
        return self._add(Block("table", [header, *rows]))

    def extend(self, other: Document) -> Self:
        self.blocks += other.blocks
        return self

    def render(self, format: str) -> str:
        return {"text": self.text, "markdown": self.markdown, "latex": self.latex}[format]()

    def text(self) -> str:
        written, previous = "", ""
        for block in self.blocks:
            is_joined = block.kind == "equation" and previous in ("equation", "where")
            written += ("\n" if is_joined else "\n\n") + _text(block)
            previous = "where" if block.rows == [("where",)] else block.kind
        return written.lstrip("\n")

    def markdown(self, level: int = 2) -> str:
        return "\n\n".join(_markdown(block, level) for block in self.blocks)

    def latex(self) -> str:
        """A whole file, which compiles as it is. Its body needs only amsmath and longtable."""
        body = "\n\n".join(map(_latex, self.blocks))
        return (
            _PREAMBLE
            + escaping.latex_characters(body)
            + "\\begin{document}\n\n"
            + body
            + "\n\n\\end{document}"
        )

    def mathjax(self) -> str:
        """The document as one formula, which is what a notebook wants of `_repr_latex_`."""
        lines = r" \\[1ex] ".join(map(_mathjax, self.blocks))
        return rf"$\displaystyle \begin{{array}}{{l}} {lines} \end{{array}}$"

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.markdown(level=4)

    def _add(self, block: Block) -> Self:
        self.blocks.append(block)
        return self


_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{amsmath,longtable}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
"""
_ROW_ENDS = (r" \\", r" \\[2ex]", r" \\[4ex]")  # by the number of fractions in the row


def _inline(parts: Sequence[Inline], plain: Callable[[str], str], math: str | None = None) -> str:
    """`math` is the template for a formula's LaTeX; without it, a formula is written as text."""
    return "".join(
        plain(p) if isinstance(p, str) else p.text if math is None else math % p.latex for p in parts
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text
    )


def _text(block: Block) -> str:
    if block.kind == "table":
        rows = [[_inline([cell], escaping.terminal) for cell in row] for row in block.rows]
        widths = [min(max(map(_width, column)), 100) for column in zip(*rows)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join(
            "  ".join(c + " " * (w - _width(c)) for c, w in zip(row, widths)).rstrip() for row in rows
        )
    line = _inline(block.rows[0], escaping.terminal)
    if block.kind == "heading":
        return f"{line}\n{'=' * min(_width(line), 100)}"
    if block.kind == "paragraph":
        return textwrap.fill(line, 100, break_long_words=False, break_on_hyphens=False)
    return f"  {line}    # {escaping.terminal(block.note)}" if block.note else f"  {line}"


def _markdown(block: Block, level: int) -> str:
    if block.kind == "table":
        rows = [[_inline([cell], escaping.markdown, "$%s$") for cell in row] for row in block.rows]
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    line = _inline(
        _merged(block.rows[0]), escaping.markdown, " $%s$ " if block.kind == "equation" else "$%s$"
    )
    if block.kind == "equation":  # a dollar sign that touches a word does not start a formula
        line = line.strip()
        return f"> {line} &emsp; ({escaping.markdown(block.note)})" if block.note else f"> {line}"
    return f"{'#' * level} {line}" if block.kind == "heading" else line


def _latex(block: Block) -> str:
    if block.kind == "table":
        header, *rows = (
            " & ".join(_inline([c], escaping.latex, r"$\displaystyle %s$") for c in r) for r in block.rows
        )
        body = "".join(row + _ROW_ENDS[min(row.count(r"\frac"), 2)] + "\n" for row in rows)
        columns = "l" * len(block.rows[0])
        header += r" \\ \hline\noalign{\smallskip}"
        return f"\\begin{{longtable}}[l]{{{columns}}}\n{header}\n{body}\\end{{longtable}}"
    if block.kind == "equation":  # as a paragraph, so that a long sum breaks into lines
        line = _inline(_merged(block.rows[0]), escaping.latex, r"$\displaystyle %s$")
        line = line.replace(r"$\displaystyle =", r"$\displaystyle {} =").replace(r"\approx$", r"\approx {}$")
        note = rf" \qquad ({escaping.latex(block.note)})" if block.note else ""
        return rf"{{\raggedright\leftskip=2em {line}{note}\par}}"
    line = _inline(_merged(block.rows[0]), escaping.latex, "$%s$")
    return rf"\subsection*{{{line}}}" if block.kind == "heading" else line


def _mathjax(block: Block) -> str:
    if block.kind == "table":
        header, *rows = (
            " & ".join(_inline([c], escaping.mathjax, r"\displaystyle %s") for c in r) for r in block.rows
        )
        body = r" \\[1ex] ".join(rows)
        return rf"\begin{{array}}{{{'l' * len(block.rows[0])}}} {header} \\ \hline {body} \end{{array}}"
    note = r" \quad " + escaping.mathjax(f"({block.note})") if block.note else ""
    return _inline(block.rows[0], escaping.mathjax, r"\displaystyle %s") + note


def _merged(parts: Sequence[Inline]) -> list[Inline]:
    """Neighbouring formulas become one."""
    merged: list[Inline] = []
    for part in parts:
        if merged and isinstance(part, Math) and isinstance(last := merged[-1], Math):
            merged[-1] = Math(last.text + part.text, f"{last.latex} {part.latex}")
        else:
            merged.append(part)
    return [part._replace(latex=part.latex.strip()) if isinstance(part, Math) else part for part in merged]


EQUALS = Math(" = ", "=")
