"""Numbers made from numbers: substitution and multiplying out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.arithmetic import add, div, is_running, mul, power, product, scale
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import (
    ZERO,
    Node,
    Number,
    Sum,
    factors_of,
)
from rsa_exact.support.errors import LimitError


def substitute(numbers: Iterable[Number], values: Mapping[str, Number]) -> list[Number]:
    return Substitution(values)(numbers)


class Substitution(Evaluator[Number]):
    def __init__(self, settings: Mapping[str, Number]) -> None:
        super().__init__()
        self.settings = settings

    def skips(self, node: Node) -> bool:
        if node.parameters.isdisjoint(self.settings):
            self.values.setdefault(node, node)
        return node in self.values

    def node(self, node: Node) -> Number:
        if isinstance(node, Sum) and is_running(node):  # opened, running sums would grow quadratically
            return add(
                [node.constant, *(mul(c, self.values[term]) for c, term in node.terms)], opens_sums=False
            )
        return super().node(node)

    def rational(self, value: fmpq) -> Number:
        return value

    def parameter(self, name: str) -> Number:
        return self.settings[name]

    def scale(self, coefficient: fmpq, value: Number) -> Number:
        return mul(coefficient, value)

    def sum(self, terms: list[Number]) -> Number:
        return add(terms)

    def product(self, factors: list[Number]) -> Number:
        return product(factors)

    def whole_power(self, base: Number, exponent: int) -> Number:
        return power(base, exponent)

    def power(self, base: Number, exponent: Number) -> Number:
        return power(base, exponent) if base or exponent else ZERO  # 0**alpha is 0, at alpha = 0 too

    def call(self, function: str, argument: Number) -> Number:
        result: Number = getattr(arithmetic, function)(argument)
        return result


def expand(number: Number, most: int = 10_000) -> list[Number]:
    """The terms of the number, with sums in its numerators multiplied out."""
    done: list[Number] = []
    pending = [number]
    while pending:
        if len(done) + len(pending) > most:
            raise LimitError(f"multiplied out, this formula has more than {most:,} terms")
        term = pending.pop()
        for base, exponent in factors_of(term):
            if isinstance(base, Sum) and isinstance(exponent, int) and exponent > 0:
                rest = div(term, base)
                pending += [mul(rest, scale(c, inner)) for c, inner in base.terms]
                pending.append(scale(base.constant, rest))
                break
        else:
            if term:
                done.append(term)
    return done
