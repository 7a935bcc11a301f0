"""A formula as a small tree, which knows no notation. `notations/` prints it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega"
)
GREEK = frozenset(_GREEK.split())


class Formula(NamedTuple):
    """By kind, the label and the parts are:

    number    "p/q", or a decimal
    rounded   a decimal
    euler     the number e, which no variable named E is taken for
    name      (family, index); the index is None, an int, or a formula
    words     users' text, such as an utterance
    operator  its spelling in text, such as "<=", "->" or "∝"
    sum       the terms
    ratio     a coefficient, then factors; the label is how many of them stand above the line
    power     base, exponent
    call      exp, log, sqrt or gamma; its argument
    series    (index, first, last); the general term
    over      sum, max or lim; the general term, and what stands under the sign
    brackets  the pair, such as "[]"; what is inside
    applied   a head, and its brackets
    row       parts side by side; the label is the text that they were read from, if any
    """

    kind: str
    label: Any = None
    parts: tuple[Formula, ...] = ()


def number(value: object) -> Formula:
    return Formula("number", str(value))


def rounded(decimal: str) -> Formula:
    """A decimal that is marked as inexact: ~0.754."""
    return Formula("rounded", decimal)


def name(family: str, index: int | Formula | None = None) -> Formula:
    """Typeset, alpha is Greek, inf is ∞, and L1 and p_inverse have subscripts."""
    return Formula("name", (family, index))


def words(text: str) -> Formula:
    return Formula("words", text)


def operator(spelling: str) -> Formula:
    return Formula("operator", spelling)


def row(*parts: Formula | str) -> Formula:
    """A relation or a chain of them, in which a str is an operator: row(x, "<", y, "=", z)."""
    return Formula("row", None, tuple(operator(part) if isinstance(part, str) else part for part in parts))


def listing(parts: Sequence[Formula], between: str = ",") -> Formula:
    return parts[0] if len(parts) == 1 else row(*[piece for part in parts for piece in (between, part)][1:])


def brackets(pair: str, inside: Formula) -> Formula:
    return Formula("brackets", pair, (inside,))


def applied(head: str | Formula, arguments: Sequence[Formula], given: Sequence[Formula] = ()) -> Formula:
    """An agent or a table: L1(state | some), cost(u)."""
    if isinstance(head, str):
        head = words(head) if head.islower() and head.isalpha() and len(head) > 1 else name(head)
    sides = [listing(side) for side in (arguments, given) if side]
    return Formula("applied", None, (head, brackets("()", listing(sides, "|")))) if sides else head


def total(terms: Sequence[Formula]) -> Formula:
    """A sum. To subtract a term, give it a negative coefficient with `ratio`."""
    return terms[0] if len(terms) == 1 else Formula("sum", None, tuple(terms))


def ratio(coefficient: object, above: Sequence[Formula], below: Sequence[Formula] = ()) -> Formula:
    return Formula("ratio", len(above), (number(coefficient), *above, *below))


def power(base: Formula, exponent: Formula) -> Formula:
    return Formula("power", None, (base, exponent))


def call(function: str, argument: Formula) -> Formula:
    return Formula("call", function, (argument,))


def over(under: Sequence[Formula], term: Formula, sign: str = "sum") -> Formula:
    """A sum or a max over variables, which conditions may follow; or a lim, under row(x, "->", end)."""
    return Formula("over", sign, (term, listing(under)))


def for_each(formula: Formula, index: str, first: object, last: object) -> Formula:
    return row(formula, "for", name(index), "=", number(first), "..", number(last))


def greek_letter(word: str) -> str:
    """λ for lambda, and Λ for Lambda."""
    case = "SMALL" if word.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {case} LETTER {word.replace('ambda', 'amda')}")


def is_fraction(formula: Formula) -> bool:
    """Whether it is just a short p/q, which reads best with its slash."""
    return formula.kind == "number" and "/" in formula.label and len(formula.label) < 10


def leaves(formula: Formula) -> list[Formula]:
    return [leaf for part in formula.parts for leaf in leaves(part)] if formula.parts else [formula]


def replaced(formula: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """With each leaf changed, from left to right."""
    if not formula.parts:
        return change(formula)
    return formula._replace(parts=tuple([replaced(part, change) for part in formula.parts]))


def free_family(family: str, taken: Collection[str]) -> str:
    """The family, altered if one of its names would be among those taken."""
    while any(other.rstrip("0123456789") == family for other in taken):
        family += "_"
    return family


def sides(quotient: Formula) -> tuple[bool, list[Formula], list[Formula]]:
    """Whether a ratio is negative, and its factors above and below the line."""
    coefficient, *factors = quotient.parts
    above, below = factors[: quotient.label], factors[quotient.label :]
    if coefficient.kind == "ratio" and coefficient.parts[0] == number(-1):
        return True, [*coefficient.parts[1:], *above], below
    if coefficient.kind != "number":
        return False, [coefficient, *above], below
    top, _, bottom = coefficient.label.lstrip("-").partition("/")
    above = above if top == "1" and above else [number(top), *above]
    return coefficient.label.startswith("-"), above, [number(bottom), *below] if bottom else below


EQUALS, EULER = operator("="), Formula("euler")
