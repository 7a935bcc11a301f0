"""A claim as statements about the sign of one number, each on an open box of parameter values."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale, sub
from rsa_exact.algebra.nodes import (
    MINUS_ONE,
    ONE,
    ZERO,
    Call,
    E,
    Number,
    Parameter,
    Product,
    is_constant,
    parameters_of,
    walk,
)
from rsa_exact.algebra.rewriting import derivative, substitute
from rsa_exact.claims.ranges import Range, narrowed
from rsa_exact.context import Context, Domain, Guard
from rsa_exact.errors import RSAError
from rsa_exact.query.answers import Source, evaluate
from rsa_exact.query.syntax import Expression, parse_claim

Signs = frozenset[int]
POSITIVE, NEGATIVE, NOUGHT, ANY = frozenset([1]), frozenset([-1]), frozenset([0]), frozenset([-1, 0, 1])
TRENDS = ("increasing", "decreasing")


class Case(NamedTuple):
    """With the parameters in `at` set, `margin` has one of the `wanted` signs throughout `box`."""

    at: Mapping[str, fmpq]
    box: Mapping[str, Domain]
    margin: Number  # the larger side less the smaller, or the slope in the claimed direction
    wanted: Signs
    sides: tuple[Number, ...]  # two, or for a trend the one that rises or falls
    guards: list[Guard]  # what the formulas assume
    context: Context


class Statement:
    def __init__(self, source: Source, claim: str, domain: str | Iterable[str] = ()) -> None:
        if not hasattr(source, "consult"):
            raise RSAError(
                f"a claim is about a model, not {type(source).__name__}", "use rsa_exact.load(name)"
            )
        self.source, self.claim, self.text = source, parse_claim(claim), " ".join(claim.split())
        self.trend = self.claim.right_text if self.claim.relation in TRENDS else None
        self.ranges = narrowed([domain] if isinstance(domain, str) else domain, source.context.domain)
        for name in [*self.ranges, *filter(None, [self.trend])]:
            if not isinstance(source.parameter(name), Parameter):
                raise RSAError(f"{name} is set, so it has no range", f"leave {name} symbolic")
        self.points = {name: found.ends[0] for name, found in self.ranges.items() if found.inside is None}
        if self.trend in self.points:
            raise RSAError(f"nothing rises or falls at a single value of {self.trend}", "give it a range")
        self.main = self.case_at(self.points)
        free = {name: Range(*inside) for name, inside in self.main.box.items()}
        self.ranges = free | self.ranges

    def describe_ranges(self) -> list[str]:
        return [found.describe(name) for name, found in self.ranges.items()]

    def cases(self) -> Iterator[Case]:
        """The inside of the ranges, then each combination of the ends that belong to them."""
        yield self.main
        names = [name for name in self.ranges if name not in self.points]
        for ends in itertools.product(*([None, *self.ranges[name].ends] for name in names)):
            if at := {name: end for name, end in zip(names, ends) if end is not None}:
                yield self.case_at(self.points | at)

    def case_at(self, at: Mapping[str, fmpq]) -> Case:
        """Derived afresh, since a value on an edge can change which worlds are possible."""
        relation, left, right, *_ = self.claim
        source = self.source.subs(**{name: value for name, value in at.items() if name != self.trend})
        answers = [_single(source, side) for side in ([left] if self.trend else [left, right])]
        sides = tuple(number for number, _ in answers)
        guards = list({key: guard for _, c in answers for key, guard in c.guards.items()}.values())
        guards += singularities(sides)
        direction = MINUS_ONE if relation in ("<", "<=", "decreasing") else ONE
        margin = scale(direction, derivative(sides[0], self.trend) if self.trend else sub(*sides))
        wanted = {"==": NOUGHT, "<=": POSITIVE | NOUGHT, ">=": POSITIVE | NOUGHT}.get(relation, POSITIVE)
        if self.trend in at:  # a trend reaches an end if its formula is continuous there
            numbers = substitute([guard.number for guard in guards], {self.trend: at[self.trend]})
            guards = [guard._replace(number=number) for guard, number in zip(guards, numbers)]
            margin, wanted, sides = ZERO, ANY, ()
        names = parameters_of([margin, *sides, *(guard.number for guard in guards)])
        names += [self.trend] if self.trend and self.trend not in (*names, *at) else []
        context = answers[-1][1]
        box = {n: Domain(*self.ranges[n][:2]) if n in self.ranges else context.domain(n) for n in names}
        return Case(at, box, margin, wanted, sides, guards, context)


def singularities(numbers: Iterable[Number]) -> Iterator[Guard]:
    """What must be nonzero or positive for the numbers to be defined, innermost first."""
    for node in walk(numbers, lambda node: not node.parameters):
        if isinstance(node, Call):
            yield Guard(node.argument, f"the argument of a {node.function}")
        for base, exponent in node.factors if isinstance(node, Product) else ():
            is_whole = isinstance(exponent, int)
            if base is not E and not is_constant(base) and not (isinstance(exponent, int) and exponent > 0):
                yield Guard(base, "a denominator" if is_whole else "the base of a power", not is_whole)


def _single(source: Source, side: Expression) -> tuple[Number, Context]:
    cells = evaluate(source, side)
    if cells.names:
        example = f"{cells.names[-1]}=..."
        raise RSAError(
            f"{cells.title} is a table, and a claim is about single numbers",
            f"pick one, as in {example}, or use E[...]",
        )
    return cells.numbers[0], cells.context
