"""Keeping users' text as text in a terminal, Markdown, LaTeX and CSV."""

from __future__ import annotations

import re
import unicodedata

from rsa_exact.algebra.literals import read_text
from rsa_exact.render.formula import GREEK, greek_letter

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
_GREEK_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")
_SYMBOLS = {  # by their commands in LaTeX
    **{greek_letter(word): word for word in (*GREEK, *_GREEK_CAPITALS)},
    **{"∀": "forall", "∃": "exists", "∧": "wedge", "∨": "vee", "∅": "emptyset", "∈": "in", "∞": "infty"},
    **{"≥": "geq", "≤": "leq", "≠": "neq", "≈": "approx"},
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
    # LaTeX keeps a character's meaning under this name. \DeclareUnicodeCharacter works only in a preamble.
    provide = r"\expandafter\providecommand\csname u8:\detokenize{%s}\endcsname{%s}"
    return "".join(provide % (c, _stand_in(c)) + "\n" for c in sorted(set(text)) if c > "\xff")


def _stand_in(character: str) -> str:
    """Its command, or the letter without its accents, or else its number."""
    if character in _SYMBOLS:
        return rf"\ensuremath{{\{_SYMBOLS[character]}}}"
    bare = unicodedata.normalize("NFD", character)[0]
    return bare if bare.isascii() and bare.isalpha() else f"[U+{ord(character):04X}]"


def mathjax(text: str) -> str:
    """Text inside mathematics. MathJax and KaTeX disagree on escapes within \\text, so they go outside."""
    parts = re.split(r"([#$%&_{}\\^~`|<>])", terminal(text))
    return "".join(_MATHJAX.get(part) or rf"\text{{{part}}}" for part in parts if part)


def spreadsheet(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return "'" + text if text[:1] in tuple("=+-@\t\r") and read_text(text) is None else text
