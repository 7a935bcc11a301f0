"""Exact derivatives, written so that a probability near 1 does not cancel against itself."""

from __future__ import annotations

from collections.abc import Iterable

from flint import fmpq

from rsa_exact.algebra.arithmetic import (
    add,
    div,
    from_factors,
    is_running,
    log,
    mul,
    power,
    product,
    scale,
    sub,
)
from rsa_exact.algebra.nodes import ONE, ZERO, Call, E, Node, Number, Parameter, Product, Sum, split, walk
from rsa_exact.support.errors import LimitError


def derivative(number: Number, name: str) -> Number:
    slopes = _Slopes()
    for node in walk([number], lambda node: name not in node.parameters):
        if isinstance(node, Parameter):
            slopes[node] = ONE
        elif isinstance(node, Sum):
            slopes[node] = slopes.of_terms(node.terms, not is_running(node))
        elif isinstance(node, Product):
            share = slopes.of_share(node)
            slopes[node] = (
                add(slopes.by_factor(node, i) for i in range(len(node.factors))) if share is None else share
            )
        elif isinstance(node, Call) and node.function == "log":
            slopes[node] = div(slopes.of(node.argument), node.argument)
        else:
            raise LimitError(f"gamma of {name} has no derivative in closed form here", f"set {name}")
    return slopes.of(number)


class _Slopes(dict[Node, Number]):
    def of(self, number: Number | int) -> Number:
        coefficient, node = (ZERO, None) if isinstance(number, int) else split(number)
        return scale(coefficient, self.get(node, ZERO)) if node else ZERO

    def of_terms(self, terms: Iterable[tuple[fmpq, Node]], opens_sums: bool = True) -> Number:
        return add((scale(c, self.of(term)) for c, term in terms), opens_sums)

    def by_factor(self, node: Product, index: int) -> Number:
        """One term of the product rule."""
        base, exponent = node.factors[index]
        if not self.of(base) and not self.of(exponent):
            return ZERO
        if base is E:
            return mul(node, self.of(exponent))
        if isinstance(exponent, int):
            others = from_factors([*node.factors[:index], *node.factors[index + 1 :]])
            return product([others, fmpq(exponent), power(base, exponent - 1), self.of(base)])
        by_exponent = mul(self.of(exponent), log(base)) if self.of(exponent) else ZERO
        return mul(node, add([by_exponent, mul(exponent, div(self.of(base), base))]))

    def of_share(self, node: Product) -> Number | None:
        """For N / Z, where Z is k*N + R: (N' * R - N * R') / Z**2. None if the product is no such share."""
        for index, (whole, exponent) in enumerate(node.factors):
            if not (isinstance(whole, Sum) and isinstance(exponent, int) and exponent == -1):
                continue
            part = from_factors([*node.factors[:index], *node.factors[index + 1 :]])
            rest = {term: c for c, term in whole.terms}
            if not isinstance(part, Node):
                continue
            is_opened = isinstance(part, Sum) and part not in rest
            constant, terms = (
                (part.constant, part.terms) if isinstance(part, Sum) and is_opened else (ZERO, ((ONE, part),))
            )
            if all(term in rest for _, term in terms):
                k = min(rest[term] / c for c, term in terms)
                others = [
                    (c, term) for term, c in (rest | {t: rest[t] - k * c for c, t in terms}).items() if c
                ]
                remainder = add([whole.constant - k * constant, *(scale(c, term) for c, term in others)])
                above = sub(mul(self.of(part), remainder), mul(part, self.of_terms(others)))
                return mul(above, power(whole, -2))
        return None
