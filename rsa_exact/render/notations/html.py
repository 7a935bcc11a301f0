"""HTML, with formulas in MathML Core."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from rsa_exact.render.blocks import Block, Inline, Tabular
from rsa_exact.render.escaping import terminal
from rsa_exact.render.formula import GREEK, Formula, greek_letter
from rsa_exact.render.notations.typesetter import Typesetter

_SIGNS = {
    **{"-": "−", "*": "⋅", "<=": "≤", ">=": "≥", "!=": "≠", "~": "≈", "->": "→", "|": "∣", "'": "′"},
    **{"..": ", …,", "in": "∈", "implies": "⇒", "iff": "⇔"},
}
_TIGHT = {"neg": "−", "about": "≈", "/": "/", "{": "{", "}": "}", "...": "…", "Gamma": "Γ"}
_PAIR = "<mrow>{}</mrow><mrow>{}</mrow>"


class _MathML(Typesetter):
    templates = {  # noqa: RUF012
        "number": "<mn>{}</mn>",
        "sub": f"<msub>{_PAIR}</msub>",
        "sup": f"<msup>{_PAIR}</msup>",
        "frac": f"<mfrac>{_PAIR}</mfrac>",
        "sqrt": "<msqrt>{}</msqrt>",
        "function": "<mi>{}</mi>",
        "series": "<munderover><mo>∑</mo><mrow>{}</mrow><mn>{}</mn></munderover>",
        "sum": "<munder><mo>∑</mo><mrow>{}</mrow></munder>",
        "lim": '<munder><mo movablelimits="true">lim</mo><mrow>{}</mrow></munder>',
        "max": '<munder><mo movablelimits="true">max</mo><mrow>{}</mrow></munder>',
    }

    def sign(self, spelling: str) -> str:
        if spelling in _TIGHT:
            return f'<mo lspace="0" rspace="0" stretchy="false">{_TIGHT[spelling]}</mo>'
        shown = _SIGNS.get(spelling, spelling)
        spacing = ' lspace="0.7em" rspace="0.5em"' if shown.isalpha() else ""
        return f"<mo{spacing}>{escape(shown)}</mo>"

    def letters(self, word: str) -> str:
        if word in GREEK:
            word = greek_letter(word)
        if word == "inf":
            return "<mi>∞</mi>"
        return f"<mi>{word}</mi>" if len(word) == 1 else f'<mi style="font-style: italic">{word}</mi>'

    def upright(self, text: str) -> str:
        return f"<mtext>{_escaped(text).replace(' ', '&#160;')}</mtext>"

    def enclosed(self, pair: str, code: str, inside: Formula) -> str:
        tag = "<mo>" if "<mfrac>" in code or "<munder" in code else '<mo stretchy="false">'
        return f"<mrow>{tag}{pair[0]}</mo>{code}{tag}{pair[1]}</mo></mrow>"

    def times(self, factors: Sequence[str]) -> str:
        code = factors[0]
        for factor in factors[1:]:
            is_number = factor.removeprefix("<msup><mrow>").startswith("<mn>")
            code += (self.sign("*") if is_number else '<mspace width="0.17em"></mspace>') + factor
        return code


_MATHML = _MathML()


def document(blocks: Sequence[Block], level: int) -> str:
    """For a style sheet, an equation is a `p.equation`, and what it is is a `span.note`."""
    return "\n".join(_block(block, level) for block in blocks)


def as_html(*parts: Inline, is_displayed: bool = False) -> str:
    opening = '<math displaystyle="true">' if is_displayed else "<math>"
    return "".join(_escaped(p) if isinstance(p, str) else f"{opening}{_MATHML(p)}</math>" for p in parts)


def _escaped(text: str) -> str:
    return escape(terminal(text))


def _block(block: Block, level: int) -> str:
    if isinstance(block, Tabular):
        block = block.folded()
        header = "".join(f'<th scope="col">{as_html(cell)}</th>' for cell in block.header)
        rows = ("".join(f"<td>{as_html(cell, is_displayed=True)}</td>" for cell in row) for row in block.rows)
        body = "".join(f"<tr>{row}</tr>\n" for row in rows)
        return f"<table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>"
    if block.kind == "equation":
        note = f' <span class="note">({as_html(*block.note)})</span>' if block.note else ""
        return f'<p class="equation">{as_html(*block.parts, is_displayed=True)}{note}</p>'
    tag = f"h{level}" if block.kind == "heading" else "p"
    return f"<{tag}>{as_html(*block.parts)}</{tag}>"
