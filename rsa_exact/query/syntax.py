"""The grammar of queries. The text is only ever parsed, never executed.

sum        = product {("+" | "-") product}
product    = unary {("*" | "/") unary}
unary      = ("-" | "+") unary | atom ["**" unary]
atom       = NUMBER | NAME | "(" sum ")" | FUNCTION "(" sum ")" | "E[" agent "]" | agent
           | SUMMARY "(" agent {("," | "||") agent} ")"
agent      = NAME "(" items ["|" items] ")"
item       = word [RELATION word | "in" set]
set        = "{" word {"," word} "}"
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from flint import fmpq

from rsa_exact.algebra.literals import DECIMAL, read_text
from rsa_exact.distributions.labels import WORD
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, unknown

FUNCTIONS = ("exp", "log", "sqrt")
SUMMARIES = {"entropy": 1, "KL": 2, "argmax": 1}  # functions of so many distributions
NAME = r"[^\W\d][\w$]*(?:\.[^\W\d][\w$]*)?"  # other.L1 is of a second model
RELATION = r"<=|>=|==|!=|[<>=≤≥≠]"
AS_ON_PAPER = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "α": "alpha", "∞": "inf"}
AS_ON_PAPER |= {"\N{MINUS SIGN}": "-", "·": "*", "\N{MULTIPLICATION SIGN}": "*"}
_SIGN, _TIMES = r"[-+\N{MINUS SIGN}]", r"\*(?!\*)|[/·\N{MULTIPLICATION SIGN}]"
_MEMBER = r"[^\s,{}]+"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""


class Word(NamedTuple):
    text: str
    is_quoted: bool

    @property
    def written(self) -> str:
        """As it stands in a query."""
        return json.dumps(self.text, ensure_ascii=False) if self.is_quoted else self.text


class Item(NamedTuple):
    """A bare word, or the condition `word relation value`. After "in", the value's `members` count."""

    word: Word
    relation: str | None = None
    value: Word | None = None


class Agent(NamedTuple):
    name: str
    asked: tuple[Item, ...]  # before the bar
    given: tuple[Item, ...]  # after it
    text: str

    def fixed(self, ranging: Collection[str]) -> dict[str, Word]:
        """The variables to which it gives one value. A bare word that does not range is the utterance."""
        values = {
            word.text if relation else "utterance": value or word
            for word, relation, value in (*self.asked, *self.given)
            if relation in ("=", None) and word.text not in ranging
        }
        return {name: word for name, word in values.items() if name not in ranging}


class Operation(NamedTuple):
    """One of + * - (negation) / (reciprocal) ** exp log sqrt E (expectation), or one of SUMMARIES."""

    name: str
    operands: tuple[Expression, ...]
    text: str


Expression: TypeAlias = fmpq | str | Agent | Operation  # a str is a parameter, or E or pi


def parse_query(text: str) -> Expression:
    parser = Parser(text, "query")
    expression = parser.sum()
    if parser.take(RELATION):
        raise RSAError("this is a claim, and a query was expected", "prove it, or ask for one of its sides")
    parser.finish()
    return expression


def members(values: Word) -> list[Word]:
    """The words of a set."""
    return Parser(values.text, "set").set()


def agents_in(tree: Expression) -> list[Agent]:
    if isinstance(tree, Operation):
        return [agent for operand in tree.operands for agent in agents_in(operand)]
    return [tree] if isinstance(tree, Agent) else []


def likeliest_of(expression: Expression) -> Agent | None:
    is_argmax = isinstance(expression, Operation) and expression.name == "argmax"
    return agents_in(expression)[0] if is_argmax else None


class Parser:
    hint = 'a query looks like "L1(state | some)" or "L1(state=1 | some)"'

    def __init__(self, text: str, kind: str) -> None:
        if not isinstance(text, str):
            raise RSAError(f"a {kind} is a string, not {type(text).__name__}", self.hint)
        quotas.require(len(text), quotas.QUERY_CHARACTERS, f"characters in a {kind}", "shorten it")
        self.text, self.kind = text, kind
        self.at = self.depth = 0
        self.failed_at = 0  # where the last error was found

    def take(self, pattern: str) -> str:
        match = re.compile(rf"\s*({pattern})", re.DOTALL).match(self.text, self.at)
        if not match:
            return ""
        self.at = match.end()
        return match[1]

    def symbol(self, pattern: str) -> str:
        found = self.take(pattern)
        return AS_ON_PAPER.get(found, found)

    def sees(self, pattern: str) -> bool:
        return bool(re.compile(rf"\s*(?:{pattern})").match(self.text, self.at))

    def need(self, pattern: str, wanted: str) -> str:
        if found := self.take(pattern):
            return found
        raise self.error(wanted)

    def finish(self) -> None:
        if self.text[self.at :].strip():
            raise self.error("the end")

    def error(self, wanted: str, hint: str = "") -> RSAError:
        self.take("")
        start, self.failed_at = max(0, self.at - 60), self.at
        shown, caret = re.sub(r"\s", " ", self.text[start : self.at + 20]), " " * (self.at - start) + "^"
        message = f"cannot read the {self.kind}: expected {wanted}\n  {shown}\n  {caret}"
        return RSAError(message, hint or self.hint)

    def since(self, start: int) -> str:
        return self.text[start : self.at].strip()

    @contextmanager
    def nested(self) -> Iterator[None]:
        what = f"nesting in a {self.kind}"
        quotas.require(self.depth + 1, quotas.QUERY_NESTING, what, "use fewer brackets")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def sum(self) -> Expression:
        return self.chain("+", "-", _SIGN)

    def chain(self, name: str, inverse: str, pattern: str) -> Expression:
        operand = self.unary if name == "*" else lambda: self.chain("*", "/", _TIMES)
        start, operands = self.at, [operand()]
        while symbol := self.symbol(pattern):
            at, value = self.at, operand()
            operands.append(Operation(inverse, (value,), self.since(at)) if symbol == inverse else value)
        return operands[0] if len(operands) == 1 else Operation(name, tuple(operands), self.since(start))

    def unary(self) -> Expression:
        start = self.at
        with self.nested():
            if symbol := self.symbol(_SIGN):
                result = self.unary()
                return Operation("-", (result,), self.since(start)) if symbol == "-" else result
            result = self.atom()
            if self.take(r"\*\*|\^"):
                result = Operation("**", (result, self.unary()), self.since(start))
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
            agent = self.distribution()
            self.need(r"\]", "]")
            return Operation("E", (agent,), self.since(start))
        name = self.need(f"{NAME}|∞", "a number, a parameter or an agent")
        if not self.take(r"\("):
            return AS_ON_PAPER.get(name, name)
        operands: list[Expression]
        if name in FUNCTIONS:
            operands = [self.sum()]
        elif name in SUMMARIES and self.sees(rf"{NAME}\s*\("):  # a program may have an agent of this name
            operands = [self.distribution()]
            while len(operands) < SUMMARIES[name]:
                self.need(r",|\|\||‖", "a comma and a second distribution")
                operands.append(self.distribution())
        else:
            return self.agent(name, start)
        self.need(r"\)", ")")
        return Operation(name, tuple(operands), self.since(start))

    def distribution(self) -> Agent:
        start = self.at
        name = self.need(NAME, "an agent")
        self.need(r"\(", "(")
        return self.agent(name, start)

    def agent(self, name: str, start: int) -> Agent:
        is_ours = re.fullmatch(r"(\w+\.)?([LS]\d+|prior)", name)
        if not is_ours and self.sees(r"[^|)\"']*\(|[^|)\"']*\s[-+*/^]\s"):  # arithmetic, not words
            self.failed_at = self.at
            raise unknown("function", name, [*FUNCTIONS, *SUMMARIES])
        asked = self.items()
        given = self.items() if self.take(r"\|") else ()
        self.need(r"\)", "a comma or ); a value with spaces or brackets needs quotes")
        return Agent(name, asked, given, self.since(start))

    def items(self) -> tuple[Item, ...]:
        items: list[Item] = []
        while not items or self.take(","):
            word = Word(name, False) if (name := self.take(rf"{NAME}(?=[≤≥≠])")) else self.word()
            items.append(Item(word, *(self.condition() or ())))
        return tuple(items)

    def condition(self) -> tuple[str, Word] | None:
        if self.take(r"(?:in|∈)(?=\s*\{)"):
            start = self.at
            self.set()
            return "in", Word(self.since(start), False)
        relation = self.symbol(RELATION)
        return (relation.replace("==", "="), self.word()) if relation else None

    def set(self) -> list[Word]:
        words: list[Word] = []
        while self.take("," if words else r"\{"):
            words.append(self.word() if self.sees(_QUOTED) else Word(self.need(_MEMBER, "a value"), False))
        self.need(r"\}", "a comma or }")
        return words

    def word(self) -> Word:
        if text := self.take(_QUOTED):
            try:
                return Word(json.loads(text), True)
            except ValueError:
                return Word(re.sub(r"""\\([\\"'])""", r"\1", text[1:-1]), True)
        return Word(self.structure() or self.need(WORD, "a variable or a value"), False)

    def structure(self) -> str:
        """An object such as {shape: "circle"} or an array, as written. Only a WebPPL program takes one."""
        start, depth = self.at, len(self.take(r"\[|\{(?=\s*(?:\}|[^\s,{}:|()]+\s*:))"))
        while depth:
            part = self.need(rf"""{_QUOTED}|[^][{{}}"']+|.""", "a closing bracket")
            depth += (part in "[{") - (part in "]}")
        return self.since(start)
