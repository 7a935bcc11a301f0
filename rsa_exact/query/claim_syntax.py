"""The grammar of claims, on top of that of queries.

claim      = either [("implies" | "iff") either]
either     = both {"or" both}
both       = comparison {"and" comparison}
comparison = sum RELATION sum {RELATION sum} | TREND "(" sum "," NAME ")" | "(" claim ")"
           | "argmax(" agent ")" (RELATION word | "in" set | "==" "argmax(" agent ")")
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, TypeAlias

from rsa_exact.query.syntax import (
    AS_ON_PAPER,
    NAME,
    RELATION,
    Agent,
    Expression,
    Operation,
    Parser,
    Word,
    agents_in,
    likeliest_of,
)
from rsa_exact.support.errors import LimitError, RSAError

TRENDS = ("increasing", "decreasing")
CONNECTIVES = ("and", "or", "implies", "iff")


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


def parse_claim(text: str) -> Claim:
    parser = _ClaimParser(text, "claim")
    claim = parser.claim()
    parser.finish()
    return claim


def parse_hypotheses(texts: str | Iterable[str]) -> list[Claim]:
    """The parts of texts such as "0 < p < 1, c1 <= c2", all of which are to hold."""
    parts = []
    for text in [texts] if isinstance(texts, str) else texts:
        parser = _ClaimParser(text, "hypothesis")
        parts += parts_of(parser.joined("and", parser.claim, ","), ["and"])
        parser.finish()
    return parts


def written(claim: Claim) -> str:
    """The claim as a text that says the same."""
    if isinstance(claim, Connective):
        return f" {claim.name} ".join(map(written_as_part, claim.operands))
    if isinstance(claim, Comparison):
        relation, _, _, left, right = claim
        return f"{relation}({left}, {right})" if relation in TRENDS else f"{left} {relation} {right}"
    if isinstance(claim.condition, Agent):
        return f"argmax({claim.agent.text}) == argmax({claim.condition.text})"
    relation, value = claim.condition
    return f"argmax({claim.agent.text}) {relation} {value.written}"


def written_as_part(claim: Claim) -> str:
    return f"({written(claim)})" if isinstance(claim, Connective) else written(claim)


def parts_of(claim: Claim, connectives: Collection[str] = CONNECTIVES) -> list[Claim]:
    """What is left when it is taken apart at these connectives."""
    if isinstance(claim, Connective) and claim.name in connectives:
        return [part for operand in claim.operands for part in parts_of(operand, connectives)]
    return [claim]


def agents_asked(claim: Claim) -> list[Agent]:
    """A comparison's sides and an argmax's agents are among its fields."""
    fields = (field for part in parts_of(claim) for field in part if isinstance(field, Agent | Operation))
    return [agent for field in fields for agent in agents_in(field)]


class _ClaimParser(Parser):
    hint = (
        'a claim looks like "L1(state=1 | some) > 1/2" or "increasing(A, alpha)"; '
        "claims are joined by and, or, implies and iff"
    )

    def claim(self) -> Claim:
        first = self.either()
        if not (name := self.take(r"(?:implies|iff)\b")):
            return first
        second = self.either()
        if self.sees(r"(?:implies|iff)\b"):
            raise self.error("the end", "a second implies or iff needs brackets")
        return Connective(name, (first, second))

    def either(self) -> Claim:
        return self.joined("or", lambda: self.joined("and", self.comparison))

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
            name = self.need(NAME, "a parameter")
            self.need(r"\)", ")")
            name = AS_ON_PAPER.get(name, name)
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
        while relation := self.symbol(RELATION):
            right, right_text = self.side()
            chain.append(Comparison(relation, left, right, left_text, right_text))
            left, left_text = right, right_text
        if not chain:
            raise self.error("<, <=, >, >= or ==")
        return chain[0] if len(chain) == 1 else Connective("and", tuple(chain))

    def side(self) -> tuple[Expression, str]:
        start = self.at
        return self.sum(), self.since(start)
