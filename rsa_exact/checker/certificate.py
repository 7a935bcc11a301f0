"""Reading a certificate, which is only ever data. docs/certificates.md has the format."""

from __future__ import annotations

import re
from typing import Any, TypeVar

from flint import fmpq, fmpz

from rsa_exact.algebra import nodes
from rsa_exact.algebra.arithmetic import scale
from rsa_exact.algebra.nodes import PI, E, Factor, Node, Number, key
from rsa_exact.checker.hints import Hints, Size
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.query.conditions import NEGATIVE, NOT_NEGATIVE, NOT_NOUGHT, NOUGHT, POSITIVE, Signs

FORMAT = "rsa-exact certificate"
VERSION = 2
SIGNS = {">": POSITIVE, ">=": NOT_NEGATIVE, "==": NOUGHT, "!=": NOT_NOUGHT}
SIGNS |= {"<": NEGATIVE, "<=": NEGATIVE | NOUGHT}

_RATIONAL = re.compile(r"(-?[0-9]{1,20000})(?:/([1-9][0-9]{0,20000}))?")
T = TypeVar("T")


def typed(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise UnprovenError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value


def fields(record: Any, *names: str) -> list[Any]:
    """The values of an object that has exactly these keys."""
    require(set(typed(record, dict)) == set(names), f"expected the keys {', '.join(names)}")
    return [record[name] for name in names]


def pairs(value: Any) -> list[list[Any]]:
    require(all(len(typed(pair, list)) == 2 for pair in typed(value, list)), "expected pairs")
    return list(value)


def integer(value: Any, lowest: int, highest: int) -> int:
    require(lowest <= typed(value, int) <= highest, f"an integer is not between {lowest} and {highest}")
    return int(value)


def rational(value: Any) -> fmpq:
    match = _RATIONAL.fullmatch(typed(value, str))
    if not match:
        raise UnprovenError('expected a fraction such as "3/2"')
    return fmpq(fmpz(match[1]), fmpz(match[2] or 1))


def relation(value: Any) -> Signs:
    require(typed(value, str) in SIGNS, "an unknown sign")
    return SIGNS[value]


def read_hints(data: Any) -> Hints:
    bases, entries, sizes = (typed(part, list) for part in fields(data, "bases", "formulas", "sizes"))
    require(all(base.q == 1 < base for base in map(rational, bases)), "a base is not an integer above 1")
    formulas = FormulaReader(Hints())
    for entry in entries:
        formulas.append(entry)
    require(all(typed(size, list) for size in sizes), "a size is empty")
    found = [Size(rational(k), [*map(formulas.number, rates)]) for k, *rates in sizes]
    return Hints([int(rational(base).p) for base in bases], found)


class FormulaReader:
    """The certificate's formulas, built exactly as written. Each may use the earlier ones."""

    def __init__(self, hints: Hints) -> None:
        self.hints = hints  # they go wherever the formulas do
        self.nodes: list[Node] = []

    def append(self, entry: Any) -> None:
        require(len(typed(entry, list)) == 2, "a formula is a kind and its content")
        self.nodes.append(self._formula(*entry))

    def node(self, index: Any) -> Node:
        return self.nodes[integer(index, 0, len(self.nodes) - 1)]

    def number(self, value: Any) -> Number:
        """A fraction, or [fraction, index] for a multiple of a formula."""
        if not isinstance(value, list):
            return rational(value)
        ((coefficient, index),) = pairs([value])
        require(rational(coefficient), "a coefficient is 0")
        return scale(rational(coefficient), self.node(index))

    def whole(self, indices: Any) -> set[Node]:
        return set(map(self.node, typed(indices, list)))

    def _formula(self, kind: Any, content: Any) -> Node:
        if kind == "parameter":
            require(typed(content, str).isidentifier(), "a parameter's name is an identifier")
            return nodes.parameter(content)
        if kind == "constant":
            require(content in ("E", "pi"), "the constants are E and pi")
            return E if content == "E" else PI
        if kind == "rational":
            require(rational(content) > 0, "a rational formula is positive")
            return nodes.held(rational(content))
        if kind in ("log", "gamma"):
            return nodes.call(kind, self.number(content))
        if kind == "sum":
            constant, terms = fields(content, "constant", "terms")
            found = [(rational(c), self.node(index)) for c, index in pairs(terms)]
            require(found and all(c for c, _ in found), "a sum has terms, and no coefficient is 0")
            require(len({term for _, term in found}) == len(found), "a sum has each term once")
            return nodes.sum_node(rational(constant), found)
        require(kind == "product" and pairs(content), "a formula is of an unknown kind")
        factors = [self._factor(base, exponent) for base, exponent in content]
        distinct = {(key(base), key(fmpq(e) if isinstance(e, int) else e)) for base, e in factors}
        require(len(distinct) == len(factors), "a product has each factor once")
        return nodes.product_node(factors)

    def _factor(self, base: Any, exponent: Any) -> Factor:
        if type(exponent) is not int:
            return self.number(base), self.number(exponent)
        require(0 < abs(exponent) < 10**100 and self.node(base) is not E, "a whole power is out of range")
        return self.node(base), exponent
