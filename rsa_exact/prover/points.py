"""Simple values of the parameters, at which to try a claim."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Mapping

from flint import arb, fmpq

from rsa_exact.algebra.boxes import inside
from rsa_exact.algebra.nodes import ZERO
from rsa_exact.distributions.context import Domain

Point = dict[str, fmpq]

_STEPS = [
    fmpq(*pair) for pair in ((1, 1), (2, 1), (1, 2), (3, 1), (5, 1), (10, 1), (1, 10), (30, 1), (1, 100))
]


def simplest(lower: fmpq | None, upper: fmpq | None) -> fmpq:
    """The fraction with the smallest denominator, and then numerator, strictly between the two."""
    if lower is None or lower < 0:
        return ZERO if upper is None or upper > 0 else -simplest(-upper, None if lower is None else -lower)
    terms = []
    while upper is not None and lower.floor() + 1 >= upper:
        whole = lower.floor()
        terms.append(whole)
        lower, upper = 1 / (upper - whole), None if lower == whole else 1 / (lower - whole)
    value = fmpq(lower.floor() + 1)
    for whole in reversed(terms):
        value = whole + 1 / value
    return value


def near(domain: Domain, step: fmpq) -> fmpq:
    """A simple point close to the step's."""
    return simplest(inside(domain, step * fmpq(4, 5)), inside(domain, step * fmpq(5, 4)))


def grid(box: Mapping[str, Domain], most: int) -> list[Point]:
    """Simple points of the box, the simplest first."""
    axes = [[near(ends, step) for step in _STEPS] for ends in box.values()]
    reach = max(1, min(len(_STEPS), int(most ** (1 / max(1, len(box))))))
    ranks = sorted(itertools.product(range(reach), repeat=len(box)), key=sum)
    return [{name: axis[rank] for name, axis, rank in zip(box, axes, choice)} for choice in ranks]


def scattered(box: Mapping[str, Domain]) -> Iterator[Point]:
    """Endless points at all scales, the same in every run."""
    chance = random.Random(0)
    while True:
        point = {}
        for name, ends in box.items():
            step = fmpq(chance.randrange(10, 100), 10) * fmpq(10) ** round(
                chance.gauss(-0.5, chance.choice([1, 3]))
            )
            point[name] = simplest(inside(ends, step), inside(ends, step * fmpq(21, 20)))
        yield point


def sign_of(ball: arb) -> int:
    return (ball > 0) - (ball < 0)
