"""The signs of a function on the range of its one parameter, with its roots."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from rsa_exact.prover.charts.roots import Root
from rsa_exact.query.conditions import Signs

_APART_DIGITS = 60  # to which the roots of different factors are told apart


class Stretch(NamedTuple):
    """The sign strictly between two roots or ends. It is None where it was not settled."""

    lower: Root | None
    upper: Root | None
    sign: int | None


class SignChart(NamedTuple):
    stretches: list[Stretch]
    roots: list[Root]

    @classmethod
    def throughout(cls, sign: int) -> SignChart:
        return cls([Stretch(None, None, sign)], [])

    @property
    def is_complete(self) -> bool:
        return all(stretch.sign is not None for stretch in self.stretches)

    @property
    def signs(self) -> Signs:
        return frozenset([stretch.sign or 0 for stretch in self.stretches] + [0] * len(self.roots))


def product_chart(sign: int, factors: Sequence[tuple[SignChart, int]]) -> SignChart | None:
    """That of a sign times powers of functions. Several must be complete, with roots that are told apart."""
    if len(factors) == 1:
        ((chart, times),) = factors
        stretches = [Stretch(a, b, own and sign * own**times) for a, b, own in chart.stretches]
        return SignChart(stretches, chart.roots)
    if not all(chart.is_complete for chart, _ in factors):
        return None
    turns: dict[Root, int] = {}  # -1 at a root where the product changes its sign
    exact: dict[fmpq, Root] = {}
    for chart, times in factors:
        sign *= (chart.stretches[0].sign or 0) ** times
        for (_, root, before), (*_, after) in pairwise(chart.stretches):
            assert root
            root.refine(_APART_DIGITS)
            same = root if root.exact is None else exact.setdefault(root.exact, root)
            turns[same] = turns.get(same, 1) * (1 if before == after else -1) ** times
    roots = sorted(turns, key=lambda root: root.lower)
    if any(first.upper >= second.lower for first, second in pairwise(roots)):
        return None
    stretches = []
    for lower, upper in pairwise([None, *roots, None]):
        sign *= turns[lower] if lower else 1
        stretches.append(Stretch(lower, upper, sign))
    return SignChart(stretches, roots)
