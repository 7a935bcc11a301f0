"""LaTeX that needs no package, and never runs over the edge of its page or column."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from rsa_exact.render import escaping
from rsa_exact.render.blocks import Block, Inline, Line, Tabular
from rsa_exact.render.formula import GREEK, Formula, is_fraction, listing, sides, words
from rsa_exact.render.notations.printer import SUM, Printed
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.notations.typesetter import Typesetter

# Widths are in digits, of half an em.
_PAGE, _COLUMN = 96, 39  # of the page below, and of the narrowest usual column: 7.7 cm at 11 pt
_INDENT, _GAP = 6, 2  # of an equation's later lines, and between a table's columns
_NARROWEST = 14  # of a column whose cells are wrapped
_SMALL_TYPE = 1.15  # how much more a line holds in \footnotesize
_TALLEST = 32  # lines of one tabular, which no page can break
_WIDTHS = {**dict.fromkeys("fijlrt.,:;'!() ", 0.8), **dict.fromkeys("mw<=>+#&~%@", 1.7), "M": 2, "W": 2.1}
TALL = re.compile(r"\\frac|\\sum|\\lim|\\max")  # what display style makes a difference to

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{amsmath}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
"""


class Latex(Typesetter):
    """Formulas, of which no unbreakable piece is wider than `room`."""

    templates = {  # noqa: RUF012
        "number": "{}",
        "sub": "{}_{{{}}}",
        "sup": "{}^{{{}}}",
        "frac": r"\frac{{{}}}{{{}}}",
        "sqrt": r"\sqrt{{{}}}",
        "function": r"\{}",
        "series": r"\sum_{{{}}}^{{{}}} ",
        **{sign: "\\" + sign + "_{{{}}} " for sign in ("sum", "lim", "max")},
    }
    signs = {  # noqa: RUF012
        **{"neg": "-", "about": r"{\approx}", "/": "/", ",": ", "},
        **{"'": r"\prime ", "...": r"\ldots ", "Gamma": r"\Gamma "},
        **{"*": r" \cdot ", "**": r" \mathbin{\hat{}} ", "|": r" \mid ", "{": r"\{", "}": r"\}"},
        **{"<=": r" \leq ", ">=": r" \geq ", "!=": r" \neq ", "~": r" \approx ", "∝": r" \propto "},
        **{"->": r" \to ", "in": r" \in ", "implies": r" \Rightarrow ", "iff": r" \Leftrightarrow "},
        **{word: rf" \;\mathrel{{\mathrm{{{word}}}}}\; " for word in ("and", "or", "if")},
        "..": r", \ldots, ",
        "for": r" \quad\allowbreak\textrm{for }",
    }
    may_break, rather_not_break = r"\allowbreak ", r"\penalty900 "

    def __init__(self, room: float = math.inf) -> None:
        self.room = room

    def fits(self, formula: Formula) -> bool:
        return self.is_small or self.room == math.inf or _width(formula) <= self.room - 4

    def sign(self, spelling: str) -> str:
        return self.signs.get(spelling, f" {spelling} ")

    def letters(self, word: str) -> str:
        if word in GREEK or word == "inf":
            return r"\infty" if word == "inf" else f"\\{word}"
        return word if len(word) == 1 else self._broken(word, r"\mathit{{{}}}")

    def upright(self, text: str) -> str:
        return self._broken(text, r"\textrm{{{}}}")

    def number(self, formula: Formula) -> Printed:
        is_long = re.fullmatch(r"[\d.]+", formula.label) and not self.fits(formula)
        return Printed(self._broken(formula.label, "{}")) if is_long else super().number(formula)

    def enclosed(self, pair: str, code: str, inside: Formula) -> str:
        opening, closing = (self.signs.get(bracket, bracket) for bracket in pair)
        if not re.search(r"\\frac|\\sum|\\Big", code) or self.is_small:
            return opening + code + closing
        if self.fits(inside):
            return rf"\left{opening}{code}\right{closing}"
        return rf"\Bigl{opening}{code}\Bigr{closing}"

    def times(self, factors: Sequence[str]) -> str:
        is_crowded = not self.is_small and sum(map(len, factors)) > self.room
        space = r"\," + self.may_break * is_crowded
        return factors[0] + "".join((self.sign("*") if f[0].isdigit() else space) + f for f in factors[1:])

    def row(self, formula: Formula) -> Printed:
        """TeX breaks a formula after a relation or a plus, but not after a comma."""
        if len(formula.parts) == 1:
            return self.printed(formula.parts[0])
        breaks, line = self.may_break * (not self.fits(formula)), ""
        for code in map(self, formula.parts):
            gap = " " if line[-1:].isalpha() and code[:1].isalpha() else ""  # it ends a command's name
            line += gap + code + (breaks if code in (", ", "/") else "")
        return Printed(line, SUM)

    def applied(self, formula: Formula) -> Printed:
        """Braces keep an agent on one line."""
        code = super().applied(formula).code
        is_kept_whole = self.room < math.inf and not self.is_small and self.fits(formula)
        return Printed(f"{{{code}}}" if is_kept_whole else code)

    def quotient(self, above: Sequence[Formula], below: Sequence[Formula]) -> Printed:
        """One that is too wide to be stacked may break at its slash."""
        code, binding = super().quotient(above, below)
        is_slashed = not self.is_small and not code.startswith(r"\frac")
        return Printed(code.replace("/", "/" + self.may_break) if is_slashed else code, binding)

    def _broken(self, text: str, template: str) -> str:
        """In pieces, if it is too wide."""
        pieces = [text] if self.fits(words(text)) else _pieces(text)
        return self.may_break.join(template.format(escaping.latex(piece)) for piece in pieces)


def document(blocks: Sequence[Block]) -> str:
    body = _body(blocks, _PAGE)
    return f"{_PREAMBLE}{escaping.latex_characters(body)}\\begin{{document}}\n\n{body}\n\n\\end{{document}}"


def fragment(blocks: Sequence[Block]) -> str:
    body = _body(blocks, _COLUMN)
    return escaping.latex_characters(body) + body


def _body(blocks: Sequence[Block], room: int) -> str:
    printed = ("\n\n".join(_tables(b, room)) if isinstance(b, Tabular) else _line(b, room) for b in blocks)
    return "\n\n".join(printed)


def _inline(parts: Sequence[Inline], room: float, style: str = "") -> str:
    line = ""
    for before, part in zip(["", *parts], parts):
        touching = part.partition(" ")[0] if isinstance(part, str) else as_text(before).rpartition(" ")[2]
        line += r"\allowbreak{}" * bool(line and len(touching) > 3)  # between a word and a formula
        line += _prose(part, room) if isinstance(part, str) else _math(part, room, style)
    return line


def _math(formula: Formula, room: float, style: str) -> str:
    code = Latex(room).script(formula) if is_fraction(formula) else Latex(room)(formula)
    if re.fullmatch(
        r"[\d./]+", plain := code.removeprefix(Latex.signs["about"])
    ):  # a number needs no dollars
        return plain if plain == code else f"≈{plain}"
    ends = formula.parts if formula.kind == "row" and formula.parts else [formula]
    before, after = (
        "{}" * (end.kind == "operator") for end in (ends[0], ends[-1])
    )  # a sign's missing operand
    return f"${style if TALL.search(code) else ''}{before}{code.strip()}{after}$"


def _prose(text: str, room: float) -> str:
    """A word wider than the room may break anywhere."""
    pieces = ([word] if _width(word) <= room else _pieces(word) for word in text.split(" "))
    return " ".join(r"\allowbreak{}".join(map(escaping.latex, word)) for word in pieces)


def _pieces(word: str) -> list[str]:
    return re.findall(".{1,4}", word, re.DOTALL)


def _line(line: Line, room: int) -> str:
    if line.kind == "heading":
        return rf"\subsection*{{\raggedright {_inline(line.parts, room / 1.5)}}}"
    if line.kind == "paragraph":
        return rf"{{\smallskip\raggedright {_inline(line.parts, room)}\par}}"
    room -= _INDENT  # as a paragraph, so that a long formula breaks into lines
    printed = _inline(line.parts, room, r"\displaystyle ")
    note = rf" \quad ({_inline(line.note, room - 2)})" if line.note else ""
    hanging = r"\leftskip=3em\lineskip=1ex\hspace*{-2em}"
    return rf"{{\smallskip\raggedright{hanging}{printed}{note}\par\smallskip}}"


def _tables(grid: Tabular, room: float) -> Iterator[str]:
    """A wide table takes smaller type, then wraps its cells, and then goes on below."""
    if grid.may_fold:
        grid = grid.folded(int(room * _SMALL_TYPE // (_breadth(list(zip(grid.header, *grid.rows))) + _GAP)))
    columns: list[Sequence[Inline]] = list(zip(grid.header, *grid.rows))
    size = r"\footnotesize" * (_breadth(columns) > room)
    room *= _SMALL_TYPE if size else 1
    keys, others = columns[: grid.keys], columns[grid.keys :]
    if len(keys) > 1 and _breadth([*keys, *others[:1]], _NARROWEST) > room:
        keys = [[listing([words(c) if isinstance(c, str) else c for c in cells]) for cells in zip(*keys)]]
    parts = [keys]
    for column in others:
        if _breadth([*parts[-1], column], _NARROWEST) > room:
            parts.append(keys)
        parts[-1] = [*parts[-1], column]
    for part in parts:
        widest = next(width for width in range(int(room), 0, -1) if _breadth(part, width) <= room)
        for tabular in _tabulars(part, widest):
            yield rf"{{\medskip\noindent{size}\tabcolsep=0.5em" + f"\n{tabular}\\par\\medskip}}"


def _tabulars(columns: Sequence[Sequence[Inline]], widest: int) -> Iterator[str]:
    wraps = [max(map(_width, column)) > widest for column in columns]
    kinds = "".join(f"p{{{widest / 2:g}em}}" if is_wrapped else "l" for is_wrapped in wraps)

    end = r" \tabularnewline" if wraps[-1] else r" \\"  # \raggedright changes the meaning of the latter

    def cell(part: Inline, is_wrapped: bool) -> str:
        code = _inline([part], widest if is_wrapped else math.inf, r"\displaystyle ")
        return r"\raggedright " * is_wrapped + code

    def printed(row: Sequence[Inline]) -> str:
        line = " & ".join(map(cell, row, wraps))
        return line + end + r"\noalign{\smallskip}" * bool(TALL.search(line)) + "\n"

    header, *rows = zip(*columns)
    pages, height = [""], 0
    for row in rows:
        line = printed(row)
        lines = math.ceil(max(map(_width, row)) / widest) * (3 if TALL.search(line) else 1)
        if height and height + lines > _TALLEST:
            pages, height = [*pages, ""], 0
        pages[-1], height = pages[-1] + line, height + lines
    for page in pages:
        head = printed(header) + r"\hline\noalign{\smallskip}"
        yield f"\\begin{{tabular}}{{@{{}}{kinds}@{{}}}}\n{head}\n{page}\\end{{tabular}}"


def _breadth(columns: Sequence[Sequence[Inline]], widest: float = math.inf) -> float:
    return sum(min(max(map(_width, column)), widest) + _GAP for column in columns) - _GAP


def _width(part: Inline) -> float:
    """An estimate that errs on the wide side."""
    if isinstance(part, str):
        shown = escaping.terminal(part)
        return sum(9 if c > "\u052f" else _WIDTHS.get(c, 1.6 if c.isupper() else 1.05) for c in shown)
    if part.kind == "operator":
        return 1.2 if part.label == "," else 1.6 + _width(part.label.replace("∝", "="))
    if part.kind == "ratio":
        is_negative, *both = sides(part)
        widths = (sum(_width(f) + 1.5 + 2 * (f.kind == "sum") for f in side) - 1 for side in both)
        return 2 * is_negative + max(widths)
    if part.kind == "power":
        base, exponent = part.parts
        return _width(base) + 2 * (base.kind not in ("name", "applied", "euler")) + 0.8 * _width(exponent)
    if part.kind == "name" and part.label[0] in GREEK and part.label[1] is None:
        return 1.5
    if not part.parts:
        return _width(as_text(part))
    extra = {"sum": 2.5 * len(part.parts), "brackets": 2, "call": 5, "series": 5, "over": 4}.get(part.kind, 0)
    return extra + sum(map(_width, part.parts))
