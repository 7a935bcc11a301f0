"""Plain text. Arithmetic is in sympy's syntax."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Sequence

from rsa_exact.render.blocks import Block, Inline, Line, Tabular
from rsa_exact.render.escaping import terminal
from rsa_exact.render.formula import Formula
from rsa_exact.render.notations.printer import ATOM, POWER, PRODUCT, SUM, Printed, Printer

_WIDTH = 100
_SPACING = {"neg": "-", "about": "~", "/": "/", "*": "*", ",": ", ", ":": ": ", "..": "..", "for": "  for "}


class _Text(Printer):
    def enclosed(self, pair: str, code: str, inside: Formula) -> str:
        return pair[0] + code + pair[1]

    def sign(self, spelling: str) -> str:
        return _SPACING.get(spelling, f" {spelling} ")

    def times(self, factors: Sequence[str]) -> str:
        return "*".join(factors)

    def number(self, formula: Formula) -> Printed:
        digits = formula.label
        return Printed(digits, SUM if digits[0] == "-" else PRODUCT if "/" in digits else ATOM)

    def name(self, formula: Formula) -> Printed:
        family, index = formula.label
        if isinstance(index, Formula):
            return Printed(f"{family}[{self(index)}]")
        return Printed(family if index is None else f"{family}{index}")

    def euler(self, formula: Formula) -> Printed:
        return Printed("E")

    def words(self, formula: Formula) -> Printed:
        return Printed(formula.label)

    def power(self, formula: Formula) -> Printed:
        return Printed("**".join(self(part, ATOM) for part in formula.parts), POWER)

    def call(self, formula: Formula) -> Printed:
        return Printed(f"{formula.label}({self(formula.parts[0])})")

    def series(self, formula: Formula) -> Printed:
        index, first, last = formula.label
        return Printed(f"sum({self(formula.parts[0])}, {index} = {first}..{last})")

    def over(self, formula: Formula) -> Printed:
        term, under = formula.parts
        return Printed(f"{formula.label}_{{{self(under)}}} {self.term(term)}", SUM)

    def row(self, formula: Formula) -> Printed:
        printed = super().row(formula)
        return printed if formula.label is None else printed._replace(code=formula.label)


_TEXT = _Text()


def as_text(part: Inline) -> str:
    return part if isinstance(part, str) else _TEXT(part)


def document(blocks: Sequence[Block]) -> str:
    """Equations follow each other, and the word "where", without a blank line."""
    printed, is_open = "", False
    for block in blocks:
        is_equation = isinstance(block, Line) and block.kind == "equation"
        printed += "\n" if is_equation and is_open else "\n\n"
        printed += _table(block) if isinstance(block, Tabular) else _line(block)
        is_open = is_equation or block == Line("paragraph", ["where"])
    return printed.lstrip("\n")


def _inline(parts: Sequence[Inline]) -> str:
    return terminal("".join(map(as_text, parts)))


def _line(line: Line) -> str:
    printed = _inline(line.parts)
    if line.kind == "heading":
        return f"{printed}\n{'=' * min(_width(printed), _WIDTH)}"
    if line.kind == "paragraph":
        return textwrap.fill(printed, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return f"  {printed}    # {_inline(line.note)}" if line.note else f"  {printed}"


def _table(grid: Tabular) -> str:
    if grid.may_fold:
        lines = _table(grid._replace(may_fold=False)).split("\n")
        grid = grid.folded(_WIDTH // (2 + max(map(_width, lines))))
    rows = [[terminal(as_text(cell)) for cell in row] for row in (grid.header, *grid.rows)]
    widths = [min(max(map(_width, column)), _WIDTH) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    padded = ([cell + " " * (width - _width(cell)) for cell, width in zip(row, widths)] for row in rows)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def _width(text: str) -> int:
    """In a terminal's cells: an accent takes none, and a Chinese character two."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text if not unicodedata.combining(c)
    )
