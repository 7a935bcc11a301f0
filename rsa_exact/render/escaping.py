"""Keeping users' text as text in a terminal, Markdown, LaTeX and CSV."""

from __future__ import annotations

import re
import unicodedata

from rsa_exact.algebra.literals import read_text
from rsa_exact.render.formula import GREEK

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
}
_MATHJAX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{"\\": r"\backslash ", "^": r"\hat{}", "~": r"\sim ", "`": r"\grave{}"},
    **{"|": r"\vert ", "<": r"{\lt}", ">": r"{\gt}"},  # which a table or a page would take for its own
}
_SYMBOLS = {
    "∀": "forall",
    "∃": "exists",
    "∧": "wedge",
    "∨": "vee",
    "≥": "geq",
    "≤": "leq",
    "∅": "emptyset",
    "≈": "approx",
}


def terminal(text: str) -> str:
    """Control characters are spelled out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def markdown(text: str) -> str:
    return re.sub(
        r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|<(?=\S)|&(?=\S)|^[>+-](?=\s)", r"\\\g<0>", terminal(text)
    )


def latex(text: str) -> str:
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(_LATEX.get(c, c) for c in terminal(text)))


def latex_characters(text: str) -> str:
    """Lines with which pdfLaTeX compiles the characters of the text that it does not know."""
    lines = []
    for character in sorted(c for c in set(text) if c > "\xff" and unicodedata.normalize("NFD", c)[0] > "z"):
        word = unicodedata.name(character, "").lower().removeprefix("greek small letter ")
        word = word if word in GREEK else _SYMBOLS.get(character, "")
        shown = rf"\ensuremath{{\{word}}}" if word else f"[U+{ord(character):04X}]"
        lines.append((character, shown))
    for character in sorted(
        c for c in set(text) if c > "\u017f" and unicodedata.normalize("NFD", c)[0] <= "z"
    ):
        lines.append((character, unicodedata.normalize("NFD", character)[0]))
    # LaTeX keeps a character's meaning under this name. \DeclareUnicodeCharacter works only in a preamble.
    provide = r"\expandafter\providecommand\csname u8:\detokenize{%s}\endcsname{%s}"
    return "".join(provide % pair + "\n" for pair in lines)


def mathjax(text: str) -> str:
    """Text inside mathematics. MathJax and KaTeX disagree on escapes within \\text, so they go outside."""
    parts = re.split(r"([#$%&_{}\\^~`|<>])", terminal(text))
    return "".join(_MATHJAX.get(part) or rf"\text{{{part}}}" for part in parts if part)


def spreadsheet(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + text if text[:1] in tuple("=+-@\t\r") and read_text(text) is None else text
