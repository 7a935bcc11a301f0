"""What the search knows of the part of a box that one scope is about."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from rsa_exact.algebra.arithmetic import scale, sub
from rsa_exact.algebra.nodes import MINUS_ONE, Number, parameter, parameters_of
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.theorems.samples import Sample
from rsa_exact.prover.theorems.steps import Step
from rsa_exact.query.conditions import NOT_NOUGHT, NOUGHT, Signs

_EFFORTS = {False: 100_000, True: 1_500_000}  # terms of polynomials, by whether the search is thorough
_LEAST_EFFORT = 6_000

Show = Callable[[Number, Signs], Step | None]  # adds the lemmas that give a number one of these signs


class Region:
    def __init__(self, argument: Argument, is_thorough: bool) -> None:
        self.argument, self.is_thorough = argument, is_thorough
        self.samples: Sequence[Sample] = []
        self.known: list[Number] = []  # each form of each assumption
        self.sought: list[Number] = []  # the numbers whose signs are being looked for, outermost first
        self.pivots: dict[Number, float] = {}  # signs on which a failed proof might split, the best lowest

    def seen(self, number: Number) -> Signs:
        """The signs that the samples show. It is NOUGHT if they show none."""
        found: set[int] = set()
        for sample in self.samples:
            self.argument.deadline.check()
            found.add(sample.sign(number))
            if found >= NOT_NOUGHT:
                break
        return frozenset(found - {0}) or NOUGHT

    def effort(self, number: Number) -> int:
        """In one parameter it is small, since enclosures nearly always work there."""
        return _LEAST_EFFORT if len(parameters_of([number])) == 1 else _EFFORTS[self.is_thorough]

    def givens(self, number: Number) -> Iterator[Number]:
        """The distances to the ends of the ranges, but for the plain p > 0, and what is assumed."""
        for name in parameters_of([number, *self.known]):
            lower, upper = self.argument.case.box[name]
            yield from [sub(parameter(name), lower)] if lower else []
            yield from [] if upper is None else [sub(upper, parameter(name))]
        yield from self.known


def upright(number: Number, signs: Signs) -> Number:
    """Negated, if it may be negative."""
    return scale(MINUS_ONE, number) if -1 in signs else number
