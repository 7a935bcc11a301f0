"""What formulas assume of their parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rsa_exact.algebra.nodes import Call, Node, Number, Product, is_constant, walk


class Guard(NamedTuple):
    """The formulas hold only where this symbolic number is positive, or at least nonzero."""

    number: Number
    what: str  # "the prior of scope=inverse"
    positive: bool = True


def singularities(
    numbers: Iterable[Number], skip: Callable[[Node], bool] = lambda _: False
) -> Iterator[Guard]:
    """What must be nonzero or positive for the numbers to be defined, innermost first."""
    for node in walk(numbers, lambda node: not node.parameters or skip(node)):
        if isinstance(node, Call):
            yield Guard(node.argument, f"the argument of a {node.function}")
        for base, exponent in node.factors if isinstance(node, Product) else ():
            if is_constant(base):
                continue
            if not isinstance(exponent, int):
                yield Guard(base, "the base of a power")
            elif exponent < 0:
                yield Guard(base, "a denominator", positive=False)
