"""Numbers as a table or an equation shows them: exact where that is short, and otherwise rounded."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import (
    Node,
    Number,
    Sum,
    is_constant,
    is_rational,
    parameter,
    parameters_of,
    split,
)
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.labels import number_text
from rsa_exact.render.closed_forms import closed_form, size
from rsa_exact.render.formula import Formula, name, number, ratio, replaced, rounded, total
from rsa_exact.render.notations.text import as_text

_SHORT = 8  # characters of a rational number that is not rounded
_SHORT_CONSTANT = 12  # of any other constant, such as exp(-5/2)
_MOST_TERMS = 400


class TooLongError(Exception):
    """A number has no formula that could stand in a table."""


def entries(numbers: Sequence[Number], digits: int) -> list[Formula]:
    """Fractions are written as decimals if all of them end, as a user's own table would have them."""
    fractions = [x for x in numbers if isinstance(x, fmpq)]
    is_decimal = all("/" not in number_text(x) for x in fractions) and any(x.q >= 10 for x in fractions)
    typed = [number_text(x) if is_decimal and isinstance(x, fmpq) else "" for x in numbers]
    return [number(text) if 0 < len(text) <= _SHORT else entry(x, digits) for x, text in zip(numbers, typed)]


def entry(value: Number, digits: int) -> Formula:
    if isinstance(value, fmpq):
        exact = next((text for text in (str(value), number_text(value)) if len(text) <= _SHORT), None)
        return number(exact) if exact else _rounded(value, digits)
    if is_constant(value):
        formula = closed_form(value) if size([value]) < 8 and not is_rational(value) else None
        return formula if formula and len(as_text(formula)) <= _SHORT_CONSTANT else _rounded(value, digits)
    coefficient, node = split(value)
    if isinstance(node, Sum) and any((coefficient * c).height_bits() > 12 for c, _ in node.terms):
        terms = [*(scale(coefficient * c, term) for c, term in node.terms), coefficient * node.constant]
        terms.sort(key=lambda term: [(len(found), found) for found in parameters_of([term])])
        return total([entry(term, digits) for term in terms if term])  # at its own scale
    hiding = _HidingConstants()
    (value,) = hiding([value])
    if size([value]) > _MOST_TERMS or not (formula := closed_form(value)):
        raise TooLongError

    def shortened(leaf: Formula) -> Formula:
        if leaf in hiding.hidden:
            return _rounded(hiding.hidden[leaf], digits)
        return entry(fmpq(leaf.label), digits) if leaf.kind == "number" else leaf

    return replaced(formula, shortened)


def _rounded(value: Number, digits: int) -> Formula:
    (decimal,) = decimals([value], digits)
    return ratio(-1, [rounded(decimal[1:])]) if decimal.startswith("-") else rounded(decimal)


class _HidingConstants(Substitution):
    """Each long constant becomes a parameter."""

    def __init__(self) -> None:
        super().__init__({})
        self.hidden: dict[Formula, Number] = {}

    def skips(self, node: Node) -> bool:
        if node not in self.values and is_constant(node) and size([node]) > 4:
            self.values[node] = parameter(f"~{len(self.hidden)}")
            self.hidden[name(f"~{len(self.hidden)}")] = node
        elif is_constant(node) or not node.children:
            self.values.setdefault(node, node)
        return node in self.values
