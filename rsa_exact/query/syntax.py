"""The grammar. The text is only ever parsed, never executed.

claim      = either [("implies" | "iff") either]
either     = both {"or" both}
both       = comparison {"and" comparison}
comparison = sum RELATION sum {RELATION sum} | TREND "(" sum "," NAME ")" | "(" claim ")"
           | "argmax(" agent ")" (RELATION word | "in" set | "==" "argmax(" agent ")")
sum        = product {("+" | "-") product}
product    = unary {("*" | "/") unary}
unary      = ("-" | "+") unary | atom ["**" unary]
atom       = NUMBER | NAME | "(" sum ")" | FUNCTION "(" sum ")" | "E[" agent "]" | agent
           | SUMMARY "(" agent {"," agent} ")"
agent      = NAME "(" items ["|" items] ")"
item       = word [RELATION word | "in" set]
set        = "{" word {"," word} "}"
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from flint import fmpq

from rsa_exact.algebra.literals import DECIMAL, read_text
from rsa_exact.distributions.labels import WORD
from rsa_exact.support import quotas
from rsa_exact.support.errors import LimitError, RSAError, unknown

FUNCTIONS = ("exp", "log", "sqrt")
SUMMARIES = {"entropy": 1, "KL": 2, "argmax": 1}  # functions of so many distributions
TRENDS = ("increasing", "decreasing")
_NAME = r"[^\W\d][\w$]*(?:\.[^\W\d][\w$]*)?"  # other.L1 is of a second model
_RELATION = r"<=|>=|==|!=|[<>=≤≥≠]"
_AS_ON_PAPER = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "α": "alpha", "∞": "inf"}
_AS_ON_PAPER |= {"\N{MINUS SIGN}": "-", "·": "*", "\N{MULTIPLICATION SIGN}": "*"}
_SIGN, _TIMES = r"[-+\N{MINUS SIGN}]", r"\*(?!\*)|[/·\N{MULTIPLICATION SIGN}]"
_MEMBER = r"[^\s,{}]+"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_EXAMPLE = 'a query looks like "L1(state | some)" or "L1(state=1 | some)"'


class Word(NamedTuple):
    text: str
    is_quoted: bool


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


class Operation(NamedTuple):
    """One of + * - (negation) / (reciprocal) ** exp log sqrt E (expectation), or one of SUMMARIES."""

    name: str
    operands: tuple[Expression, ...]
    text: str


Expression: TypeAlias = fmpq | str | Agent | Operation  # a str is a parameter, or E or pi


class Comparison(NamedTuple):
    """`left relation right`, or for "increasing" and "decreasing", `left` against the parameter `right`."""

    relation: str
    left: Expression
    right: Expression
    left_text: str
    right_text: str


class Likeliest(NamedTuple):
    """One value is strictly the likeliest, and meets the condition, or is another agent's likeliest too."""

    agent: Agent
    condition: tuple[str, Word] | Agent


class Connective(NamedTuple):
    name: str  # "and", "or", or with two operands "implies" or "iff"
    operands: tuple[Claim, ...]


Claim: TypeAlias = Comparison | Likeliest | Connective


def parse_query(text: str) -> Expression:
    parser = _Parser(text, "query")
    expression = parser.sum()
    if parser.take(_RELATION):
        raise RSAError("this is a claim, and a query was expected", "prove it, or ask for one of its sides")
    parser.finish()
    return expression


def parse_claim(text: str) -> Claim:
    parser = _Parser(text, "claim")
    claim = parser.claim()
    parser.finish()
    return claim


def parse_hypotheses(text: str) -> list[Claim]:
    """The parts of a text such as "0 < p < 1, c1 <= c2", all of which are to hold."""

    def parts(claim: Claim) -> list[Claim]:
        if isinstance(claim, Connective) and claim.name == "and":
            return [part for operand in claim.operands for part in parts(operand)]
        return [claim]

    parser = _Parser(text, "hypothesis")
    claim = parser.joined("and", parser.claim, ",")
    parser.finish()
    return parts(claim)


def members(values: Word) -> list[Word]:
    """The words of a set."""
    return _Parser(values.text, "set").set()


def written(claim: Claim) -> str:
    """The claim as a text that says the same."""
    if isinstance(claim, Connective):
        parts = [f"({written(c)})" if isinstance(c, Connective) else written(c) for c in claim.operands]
        return f" {claim.name} ".join(parts)
    if isinstance(claim, Comparison):
        relation, _, _, left, right = claim
        return f"{relation}({left}, {right})" if relation in TRENDS else f"{left} {relation} {right}"
    if isinstance(claim.condition, Agent):
        return f"argmax({claim.agent.text}) == argmax({claim.condition.text})"
    relation, (text, is_quoted) = claim.condition
    return f"argmax({claim.agent.text}) {relation} {json.dumps(text) if is_quoted else text}"


def agents_in(tree: Expression | Claim) -> list[Agent]:
    if isinstance(tree, Operation | Connective):
        return [agent for operand in tree.operands for agent in agents_in(operand)]
    if isinstance(tree, Comparison):
        return [*agents_in(tree.left), *agents_in(tree.right)]
    if isinstance(tree, Likeliest):
        return [part for part in tree if isinstance(part, Agent)]
    return [tree] if isinstance(tree, Agent) else []


def comparisons_in(claim: Claim) -> list[Comparison]:
    if isinstance(claim, Connective):
        return [found for operand in claim.operands for found in comparisons_in(operand)]
    return [claim] if isinstance(claim, Comparison) else []


def likeliest_of(expression: Expression) -> Agent | None:
    return (
        agents_in(expression)[0]
        if isinstance(expression, Operation) and expression.name == "argmax"
        else None
    )


class _Parser:
    def __init__(self, text: str, kind: str) -> None:
        if not isinstance(text, str):
            raise RSAError(f"a {kind} is a string, not {type(text).__name__}", _EXAMPLE)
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
        return _AS_ON_PAPER.get(found, found)

    def sees(self, pattern: str) -> bool:
        return bool(re.compile(rf"\s*(?:{pattern})").match(self.text, self.at))

    def need(self, pattern: str, wanted: str) -> str:
        if found := self.take(pattern):
            return found
        raise self.error(wanted)

    def finish(self) -> None:
        if self.text[self.at :].strip():
            raise self.error("the end")

    def error(self, wanted: str, hint: str = _EXAMPLE) -> RSAError:
        self.take("")
        start, self.failed_at = max(0, self.at - 60), self.at
        shown = re.sub(r"\s", " ", self.text[start : self.at + 20])
        return RSAError(
            f"cannot read the {self.kind}: expected {wanted}\n  {shown}\n  {' ' * (self.at - start)}^", hint
        )

    def since(self, start: int) -> str:
        return self.text[start : self.at].strip()

    @contextmanager
    def nested(self) -> Iterator[None]:
        quotas.require(
            self.depth + 1, quotas.QUERY_NESTING, f"nesting in a {self.kind}", "use fewer brackets"
        )
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def claim(self) -> Claim:
        first = self.joined("or", lambda: self.joined("and", self.comparison))
        if not (name := self.take(r"(?:implies|iff)\b")):
            return first
        second = self.joined("or", lambda: self.joined("and", self.comparison))
        if self.sees(r"(?:implies|iff)\b"):
            raise self.error("the end", "a second implies or iff needs brackets")
        return Connective(name, (first, second))

    def joined(self, name: str, operand: Callable[[], Claim], separator: str = "") -> Claim:
        operands = [operand()]
        while self.take(separator or rf"{name}\b"):
            operands.append(operand())
        return operands[0] if len(operands) == 1 else Connective(name, tuple(operands))

    def comparison(self) -> Claim:
        if trend := self.take(rf"(?:{'|'.join(TRENDS)})(?=\s*\()"):
            self.need(r"\(", "(")
            left, left_text = self.side()
            self.need(",", "a comma and a parameter")
            name = self.need(_NAME, "a parameter")
            self.need(r"\)", ")")
            name = _AS_ON_PAPER.get(name, name)
            return Comparison(trend, left, name, left_text, name)
        start = self.at
        try:
            return self.relations()
        except LimitError:
            raise
        except RSAError as error:  # a bracket opens either a sum or a claim
            reached, self.at = self.failed_at, start
            if not self.take(r"\("):
                raise
            try:
                with self.nested():
                    claim = self.claim()
                self.need(r"\)", ")")
            except RSAError as second:
                if self.failed_at > reached or isinstance(second, LimitError):
                    raise
                self.failed_at = reached
                raise error from None
            return claim

    def relations(self) -> Claim:
        left, left_text = self.side()
        if agent := likeliest_of(left):
            if self.take(r"==?(?=\s*argmax\s*\()") and (other := likeliest_of(self.atom())):
                return Likeliest(agent, other)
            if condition := self.condition():
                return Likeliest(agent, condition)
        chain: list[Claim] = []
        while relation := self.symbol(_RELATION):
            right, right_text = self.side()
            chain.append(Comparison(relation, left, right, left_text, right_text))
            left, left_text = right, right_text
        if not chain:
            raise self.error("<, <=, >, >= or ==", 'a claim looks like "A > B" or "increasing(A, alpha)"')
        return chain[0] if len(chain) == 1 else Connective("and", tuple(chain))

    def side(self) -> tuple[Expression, str]:
        start = self.at
        return self.sum(), self.since(start)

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
        name = self.need(f"{_NAME}|∞", "a number, a parameter or an agent")
        if not self.take(r"\("):
            return _AS_ON_PAPER.get(name, name)
        operands: list[Expression]
        if name in FUNCTIONS:
            operands = [self.sum()]
        elif name in SUMMARIES and self.sees(rf"{_NAME}\s*\("):  # a program may have an agent of this name
            operands = [self.distribution()]
            while len(operands) < SUMMARIES[name]:
                self.need(",", "a comma and a second distribution")
                operands.append(self.distribution())
        else:
            return self.agent(name, start)
        self.need(r"\)", ")")
        return Operation(name, tuple(operands), self.since(start))

    def distribution(self) -> Agent:
        start = self.at
        name = self.need(_NAME, "an agent")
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
            word = Word(name, False) if (name := self.take(rf"{_NAME}(?=[≤≥≠])")) else self.word()
            items.append(Item(word, *(self.condition() or ())))
        return tuple(items)

    def condition(self) -> tuple[str, Word] | None:
        if self.take(r"(?:in|∈)(?=\s*\{)"):
            start = self.at
            self.set()
            return "in", Word(self.since(start), False)
        relation = self.symbol(_RELATION)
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
