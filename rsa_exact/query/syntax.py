"""The grammar. The text is only ever parsed, never executed.

claim   = sum RELATION sum | ("increasing" | "decreasing") "(" sum "," NAME ")"
sum     = product {("+" | "-") product}
product = unary {("*" | "/") unary}
unary   = ("-" | "+") unary | atom ["**" unary]
atom    = NUMBER | NAME | "(" sum ")" | FUNCTION "(" sum ")" | "E[" agent "]" | agent
agent   = NAME "(" items ["|" items] ")"
item    = word [RELATION word]
"""

from __future__ import annotations

import json
import re
from typing import NamedTuple, TypeAlias

from flint import fmpq

from rsa_exact.algebra.literals import DECIMAL, read_text
from rsa_exact.distributions.labels import WORD
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError

FUNCTIONS = ("exp", "log", "sqrt")
_NAME = r"[^\W\d][\w$]*"
_RELATION = r"<=|>=|==|!=|<|>"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_EXAMPLE = 'a query looks like "L1(state | some)" or "L1(state=1 | some)"'


class Word(NamedTuple):
    text: str
    is_quoted: bool


class Item(NamedTuple):
    """A bare word, or the condition `word relation value`."""

    word: Word
    relation: str | None = None
    value: Word | None = None


class Agent(NamedTuple):
    name: str
    asked: tuple[Item, ...]  # before the bar
    given: tuple[Item, ...]  # after it
    text: str


class Operation(NamedTuple):
    """One of + * - (negation) / (reciprocal) ** exp log sqrt E (expectation)."""

    name: str
    operands: tuple[Expression, ...]
    text: str


Expression: TypeAlias = fmpq | str | Agent | Operation  # a str is a parameter, or E or pi


class Claim(NamedTuple):
    """`left relation right`, or for "increasing" and "decreasing", `left` against the parameter `right`."""

    relation: str
    left: Expression
    right: Expression
    left_text: str
    right_text: str


def parse_query(text: str) -> Expression:
    parser = _Parser(text, "query")
    expression = parser.sum()
    if parser.take(_RELATION):
        raise RSAError("this is a claim, and a query was expected", "prove it, or ask for one of its sides")
    parser.finish()
    return expression


def parse_claim(text: str) -> Claim:
    parser = _Parser(text, "claim")
    if trend := parser.take(r"(?:increasing|decreasing)(?=\s*\()"):
        parser.need(r"\(", "(")
        left, left_text = parser.side()
        parser.need(",", "a comma and a parameter")
        name = parser.need(_NAME, "a parameter")
        parser.need(r"\)", ")")
        claim = Claim(trend, left, name, left_text, name)
    else:
        left, left_text = parser.side()
        relation = parser.take(r"<=|>=|==|<|>")
        if not relation:
            raise parser.error("<, <=, >, >= or ==", 'a claim looks like "A > B" or "increasing(A, alpha)"')
        right, right_text = parser.side()
        claim = Claim(relation, left, right, left_text, right_text)
        if parser.take(_RELATION):
            raise RSAError("a claim has one comparison", "prove each half of the chain by itself")
    parser.finish()
    return claim


def agents_in(expression: Expression) -> list[Agent]:
    if isinstance(expression, Operation):
        return [agent for operand in expression.operands for agent in agents_in(operand)]
    return [expression] if isinstance(expression, Agent) else []


class _Parser:
    def __init__(self, text: str, kind: str) -> None:
        if not isinstance(text, str):
            raise RSAError(f"a {kind} is a string, not {type(text).__name__}", _EXAMPLE)
        quotas.require(len(text), quotas.QUERY_CHARACTERS, f"characters in a {kind}", "shorten it")
        self.text, self.kind = text, kind
        self.at = self.depth = 0

    def take(self, pattern: str) -> str:
        match = re.compile(rf"\s*({pattern})", re.DOTALL).match(self.text, self.at)
        if not match:
            return ""
        self.at = match.end()
        return match[1]

    def need(self, pattern: str, wanted: str) -> str:
        if found := self.take(pattern):
            return found
        raise self.error(wanted)

    def finish(self) -> None:
        if self.text[self.at :].strip():
            raise self.error("the end")

    def error(self, wanted: str, hint: str = _EXAMPLE) -> RSAError:
        self.take("")
        start = max(0, self.at - 60)
        shown = re.sub(r"\s", " ", self.text[start : self.at + 20])
        return RSAError(
            f"cannot read the {self.kind}: expected {wanted}\n  {shown}\n  {' ' * (self.at - start)}^", hint
        )

    def since(self, start: int) -> str:
        return self.text[start : self.at].strip()

    def side(self) -> tuple[Expression, str]:
        start = self.at
        return self.sum(), self.since(start)

    def sum(self) -> Expression:
        return self.chain("+", "-", r"[-+]")

    def chain(self, name: str, inverse: str, pattern: str) -> Expression:
        operand = self.unary if name == "*" else lambda: self.chain("*", "/", r"\*(?!\*)|/")
        start, operands = self.at, [operand()]
        while symbol := self.take(pattern):
            at, value = self.at, operand()
            operands.append(Operation(inverse, (value,), self.since(at)) if symbol == inverse else value)
        return operands[0] if len(operands) == 1 else Operation(name, tuple(operands), self.since(start))

    def unary(self) -> Expression:
        self.depth += 1
        quotas.require(self.depth, quotas.QUERY_NESTING, f"nesting in a {self.kind}", "use fewer brackets")
        start = self.at
        if symbol := self.take(r"[-+]"):
            result = self.unary()
            result = Operation("-", (result,), self.since(start)) if symbol == "-" else result
        else:
            result = self.atom()
            if self.take(r"\*\*|\^"):
                result = Operation("**", (result, self.unary()), self.since(start))
        self.depth -= 1
        return result

    def atom(self) -> Expression:
        start = self.at
        if (number := read_text(self.take(DECIMAL))) is not None:
            return number
        if self.take(r"\("):
            inner = self.sum()
            self.need(r"\)", ")")
            return inner
        if self.take(r"E\s*\["):
            at = self.at
            name = self.need(_NAME, "an agent")
            self.need(r"\(", "(")
            agent = self.agent(name, at)
            self.need(r"\]", "]")
            return Operation("E", (agent,), self.since(start))
        name = self.need(_NAME, "a number, a parameter or an agent")
        if not self.take(r"\("):
            return name
        if name not in FUNCTIONS:
            return self.agent(name, start)
        argument = self.sum()
        self.need(r"\)", ")")
        return Operation(name, (argument,), self.since(start))

    def agent(self, name: str, start: int) -> Agent:
        asked = self.items()
        given = self.items() if self.take(r"\|") else ()
        self.need(r"\)", "a comma or ); a value with spaces or brackets needs quotes")
        return Agent(name, asked, given, self.since(start))

    def items(self) -> tuple[Item, ...]:
        items: list[Item] = []
        while not items or self.take(","):
            word = self.word()
            relation = self.take(f"{_RELATION}|=")
            items.append(Item(word, relation.replace("==", "="), self.word()) if relation else Item(word))
        return tuple(items)

    def word(self) -> Word:
        if text := self.take(_QUOTED):
            try:
                return Word(json.loads(text), True)
            except ValueError:
                return Word(re.sub(r"""\\([\\"'])""", r"\1", text[1:-1]), True)
        return Word(self.need(WORD, "a variable or a value"), False)
