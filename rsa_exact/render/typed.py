"""What a user types, such as a query, a claim or a range, as mathematics.

Only brackets and powers are matched up, since typesetting needs no more. So no text is ever refused.
"""

from __future__ import annotations

import re

from rsa_exact.distributions.labels import WORD
from rsa_exact.render.blocks import Inline
from rsa_exact.render.formula import Formula, brackets, call, name, number, operator, power, row, words

_CONNECTIVES = ("and", "or", "implies", "iff", "in", "for")
_FUNCTIONS = ("exp", "log", "sqrt", "entropy", "KL", "argmax", "increasing", "decreasing", "min", "max")
_SYNONYMS = {"==": "=", "≤": "<=", "≥": ">=", "^": "**", "α": "alpha"}
_NUMBER = r"(?:\d+(?:\.\.\.|\.\d+(?:\.\.\.)?)?|\.\d+)(?:e[-+]?\d+)?"
_QUOTED = r""""(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(rf"\s*({_NUMBER}|[^\W\d][\w$]*'*|\*\*|->|[<>=!]=|\S)")
_ITEM = re.compile(rf"\s*({_QUOTED}|[<>=!]=|[{{}}]|(?:{WORD})(?<![{{}}])|\S)")  # in an agent's brackets
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_SIGNS = frozenset(["+", "-", "*", "/", "=", "<", ">", "<=", ">=", "!=", "->", "~", "∝", "|", ",", ":"])


def typed(text: str) -> Formula:
    """In text it stays as it was typed."""
    return Formula("row", text, _Reader(text).row().parts)


def with_agents(prose: str) -> list[Inline]:
    """Prose in which agents, as in "the normaliser of L1(state | some)", become mathematics."""
    pieces = re.split(rf"(\b[LS]\d+\((?:{_QUOTED}|[^()\"]|\([^()]*\))*\))", prose)
    return [typed(piece) if at % 2 else piece for at, piece in enumerate(pieces) if piece]


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def take(self, pattern: re.Pattern[str], *only: str) -> str:
        match = pattern.match(self.text, self.at)
        token = _SYNONYMS.get(match[1], match[1]) if match else ""
        if not match or (only and token not in only):
            return ""
        self.at = match.end()
        return token

    def row(self, closing: str = "") -> Formula:
        parts = []
        while (token := self.take(_TOKEN)) not in (closing, ""):
            parts.append(self.factor(token))
        return row(*parts)

    def factor(self, token: str) -> Formula:
        base = self.atom(token)
        if not self.take(_TOKEN, "**"):
            return base
        sign, exponent = self.take(_TOKEN, "-"), self.factor(self.take(_TOKEN))
        return power(base, row(sign, exponent) if sign else _bare(exponent))

    def atom(self, token: str) -> Formula:
        if token in _CLOSING:
            return brackets(token + _CLOSING[token], self.row(_CLOSING[token]))
        if not re.match(r"[^\W\d]", token) or token in _CONNECTIVES:
            return _leaf(token)
        if self.take(_TOKEN, "."):  # an agent of another model
            return Formula("applied", None, (words(token + "."), self.atom(self.take(_TOKEN))))
        if not (opening := self.take(_TOKEN, "(", "[")):
            return name(token)
        if opening == "(" and token not in _FUNCTIONS:
            return Formula("applied", None, (name(token), self.items(bool(re.fullmatch(r"S\d+", token)))))
        inside = self.atom(opening)
        if token in ("exp", "log", "sqrt"):
            return call(token, _bare(inside))
        return Formula("applied", None, (words(token), inside))

    def items(self, is_speaker: bool) -> Formula:
        """A word that stands alone is an utterance on one side of the bar, and a variable on the other."""
        tokens = list(iter(lambda: self.take(_ITEM) or ")", ")"))
        parts, is_said, is_in_set = [], is_speaker, False
        for before, token, after in zip([",", *tokens], tokens, [*tokens[1:], ","]):
            is_said ^= token == "|"
            is_in_set = token == "{" or (is_in_set and token != "}")
            is_alone = after in (",", "|")
            if token == ".":  # all of its variables
                parts.append(operator("*"))
            elif (
                before in (",", "|")
                and not is_in_set
                and (token == "utterance" or not (is_alone and is_said))
            ):
                parts.append(name(token))
            else:
                parts.append(operator(token) if token in ("{", "}") else _leaf(token))
        return brackets("()", row(*parts))


def _leaf(token: str) -> Formula:
    if token in _SIGNS or token in _CONNECTIVES:
        return operator(token)
    if re.fullmatch(f"-?{_NUMBER}", token):
        return number(token)
    return words(token[1:-1] if len(token) > 2 and re.fullmatch(_QUOTED, token) else token)


def _bare(formula: Formula) -> Formula:
    return formula.parts[0] if formula.kind == "brackets" else formula
