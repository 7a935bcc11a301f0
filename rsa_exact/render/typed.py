"""What a user types, such as a query, a claim or a range, as mathematics.

Only brackets and powers are matched up, since typesetting needs no more. So no text is ever refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from rsa_exact.distributions.labels import WORD
from rsa_exact.render.blocks import Inline
from rsa_exact.render.formula import EULER, Formula, brackets, call, name, number, operator, power, row, words

_CONNECTIVES = ("and", "or", "implies", "iff", "in", "for")
_FUNCTIONS = ("exp", "log", "sqrt", "entropy", "KL", "argmax", "increasing", "decreasing", "min", "max")
_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "∈": "in"}  # from other spellings to our own
_ARITHMETIC = {"^": "**", "\N{MINUS SIGN}": "-", "·": "*", "\N{MULTIPLICATION SIGN}": "*"}
_SYNONYMS = {**_RELATIONS, **_ARITHMETIC, "α": "alpha", "∞": "inf"}
_NUMBER = r"(?:\d+(?:\.\.\.|\.\d+(?:\.\.\.)?)?|\.\d+)(?:e[-+]?\d+)?"
_QUOTED = r""""(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(rf"\s*({_NUMBER}|[^\W\d][\w$]*'*|\*\*|->|[<>=!]=|\S)")
_UNSPACED = r"\w+(?=[≤≥≠])|(?<=\w)[≤≥≠]"  # state≥1 is a condition, though ≥1 may be a label
_ITEM = re.compile(rf"\s*({_QUOTED}|{_UNSPACED}|[<>=!]=|[{{}}]|(?:{WORD})(?<![{{}}])|\S)")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_SIGNS = frozenset(["+", "-", "*", "/", "=", "<", ">", "<=", ">=", "!=", "->", "~", "∝", "|", ",", ":"])


def typed(text: str) -> Formula:
    """In text it stays as it was typed."""
    return Formula("row", text, _Reader(text).row().parts)


def typed_settings(values: Mapping[str, str]) -> list[Inline]:
    """Each name = value, with commas between. Any value but a number stays text: not-all is no difference."""
    parts: list[Inline] = []
    for variable, value in values.items():
        is_number = re.fullmatch(rf"-?{_NUMBER}(/\d+)?", value)
        parts += [", ", row(typed(variable), "=", typed(value) if is_number else words(value))]
    return parts[1:]


def with_agents(prose: str) -> list[Inline]:
    """Prose in which agents, as in "the normaliser of L1(state | some)", become mathematics."""
    pieces = re.split(rf"(\b[LS]\d+\((?:{_QUOTED}|[^()\"]|\([^()]*\))*\))", prose)
    return [typed(piece) if at % 2 else piece for at, piece in enumerate(pieces) if piece]


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def take(self, *only: str) -> str:
        """The next token, or "" if there is none, or it is not among these."""
        match = _TOKEN.match(self.text, self.at)
        token = _SYNONYMS.get(match[1], match[1]) if match else ""
        if not match or (only and token not in only):
            return ""
        self.at = match.end()
        return token

    def take_items(self) -> Iterator[str]:
        """The tokens up to an agent's closing bracket. A label such as not-all is one."""
        while match := _ITEM.match(self.text, self.at):
            self.at = match.end()
            if match[1] == ")":
                return
            yield _RELATIONS.get(match[1], match[1])

    def row(self, closing: str = "") -> Formula:
        parts = []
        while (token := self.take()) not in (closing, ""):
            parts.append(self.factor(token))
        return row(*parts)

    def factor(self, token: str) -> Formula:
        base = self.atom(token)
        if not self.take("**"):
            return base
        sign, exponent = self.take("-"), self.factor(self.take())
        return power(base, row(sign, exponent) if sign else _bare(exponent))

    def atom(self, token: str) -> Formula:
        if token in _CLOSING:
            return brackets(token + _CLOSING[token], self.row(_CLOSING[token]))
        if not re.match(r"[^\W\d]", token) or token in _CONNECTIVES:
            return _leaf(token)
        if self.take("."):  # an agent of another model
            return Formula("applied", None, (words(token + "."), self.atom(self.take())))
        if not (opening := self.take("(", "[")):
            return EULER if token == "E" else name(token)
        if opening == "(" and token not in _FUNCTIONS:
            return Formula("applied", None, (name(token), self.items(bool(re.fullmatch(r"S\d+", token)))))
        inside = self.atom(opening)
        if token in ("exp", "log", "sqrt"):
            return call(token, _bare(inside))
        return Formula("applied", None, (words(token), inside))

    def items(self, is_speaker: bool) -> Formula:
        """A word that stands alone is an utterance on one side of the bar, and a variable on the other."""
        tokens = list(self.take_items())
        parts, is_said, is_in_set = [], is_speaker, False
        for before, token, after in zip([",", *tokens], tokens, [*tokens[1:], ","]):
            is_said ^= token == "|"
            is_in_set = token == "{" or (is_in_set and token != "}")
            starts_item = before in (",", "|") and not is_in_set
            is_utterance = is_said and after in (",", "|") and token != "utterance"
            if token == ".":  # all of its variables
                parts.append(operator("*"))
            elif starts_item and not is_utterance:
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
