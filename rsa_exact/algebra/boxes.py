"""A number's sign where each of its parameters ranges over an open interval."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, mul, sub
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import ONE, Call, Node, Number, Product, Sum, is_positive, parameter
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.algebra.signs import sign

Ends: TypeAlias = tuple[fmpq | None, fmpq | None]  # None is an infinite end
Box: TypeAlias = Mapping[str, Ends]

_FAR = fmpq(10) ** 30


def sign_within(number: Number, box: Box) -> int | None:
    """Its one sign wherever it is defined in the box, or None if that is not evident."""
    return _Signs(box)([number])[0]


def probes(box: Box) -> Iterator[dict[str, fmpq]]:
    """An unremarkable point of the box, and then points like it very near each face."""
    centre = {
        name: inside(ends, fmpq(1009 + 211 * place, 887)) for place, (name, ends) in enumerate(box.items())
    }
    yield centre
    for name, ends in box.items():
        yield from (centre | {name: inside(ends, step)} for step in (1 / _FAR, _FAR))


def inside(ends: Ends, step: fmpq) -> fmpq:
    """A point that rises through the interval as the step rises through the positive numbers."""
    lower, upper = ends
    if lower is None:
        return (step if upper is None else upper) - 1 / step
    return lower + step if upper is None else (lower + upper * step) / (1 + step)


def _spanning(ends: Ends, positive: Number) -> Number:
    """As `inside`, for a formula. This arithmetic would make a node of a long rational."""
    lower, upper = ends
    if lower is None:
        return sub(positive, div(ONE, positive)) if upper is None else sub(upper, positive)
    if upper is None:
        return add([lower, positive])
    return div(add([lower, mul(upper, positive)]), add([ONE, positive]))


class _Signs(Evaluator[int | None]):
    """Signs from those of the parts, and failing that with each parameter traded for a positive one."""

    def __init__(self, box: Box) -> None:
        super().__init__()
        self.traded = Substitution({name: _spanning(ends, parameter(name)) for name, ends in box.items()})

    def node(self, node: Node) -> int | None:
        if not node.parameters:
            return sign(node)
        if isinstance(node, Product | Sum) and (found := super().node(node)) is not None:
            return found
        if isinstance(node, Call) and node.function == "log":
            return sign(*self.traded([sub(node.argument, ONE)]))
        (traded,) = self.traded([node])
        return 1 if is_positive(traded) else sign(traded)

    def rational(self, value: fmpq) -> int | None:
        return sign(value)

    def sum(self, terms: list[int | None]) -> int | None:
        return terms[0] if len(set(terms)) == 1 else None

    def product(self, factors: list[int | None]) -> int | None:
        return None if None in factors else math.prod(factor or 0 for factor in factors)

    def factor(self, base: Number, exponent: int | Number) -> int | None:
        if not isinstance(exponent, int):
            return 1 if self.value(base) == 1 else None
        found = self.value(base)
        return found if exponent % 2 or found is None else abs(found)
