"""A claim as statements about the sign of one number, each on an open box of parameter values."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale, sub
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.guards import Guard, singularities
from rsa_exact.algebra.nodes import (
    MINUS_ONE,
    ONE,
    ZERO,
    Number,
    parameter,
    parameters_of,
)
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.distributions.context import Context, Domain
from rsa_exact.query.answers import Source, evaluate
from rsa_exact.query.ranges import Range, narrowed
from rsa_exact.query.syntax import TRENDS, Comparison, Expression, parse_claim
from rsa_exact.support.errors import ImpossibleError, RSAError

Signs = frozenset[int]
POSITIVE, NEGATIVE, NOUGHT, ANY = frozenset([1]), frozenset([-1]), frozenset([0]), frozenset([-1, 0, 1])
NOT_NEGATIVE = POSITIVE | NOUGHT


class Case(NamedTuple):
    """With the parameters in `at` set, `margin` has one of the `wanted` signs throughout `box`."""

    at: Mapping[str, fmpq]
    box: Mapping[str, Domain]
    margin: Number  # the larger side less the smaller, or the slope in the claimed direction
    wanted: Signs
    trend: str | None  # the parameter of the slope
    sides: tuple[Number, ...]  # two, or for a trend the one that rises or falls
    guards: list[Guard]  # what the formulas assume
    context: Context


class Statement:
    def __init__(self, source: Source, claim: str, domain: str | Iterable[str] = ()) -> None:
        if not hasattr(source, "consult"):
            raise RSAError(
                f"a claim is about a model, not {type(source).__name__}", "use rsa_exact.load(name)"
            )
        parsed = parse_claim(claim)
        if not isinstance(parsed, Comparison) or parsed.relation == "!=":
            raise RSAError("a claim has one comparison", "prove each part by itself")
        self.source, self.claim, self.text = source, parsed, " ".join(claim.split())
        self.trend = self.claim.right_text if self.claim.relation in TRENDS else None
        self.ranges = narrowed([domain] if isinstance(domain, str) else domain, source.context.domain)
        for name in [*self.ranges, *filter(None, [self.trend])]:
            _require_free(source, name)
        self.is_narrowed = bool(self.ranges)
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
                try:
                    yield self.case_at(self.points | at)
                except ImpossibleError as error:
                    place = ", ".join(f"{name} = {end}" for name, end in at.items())
                    raise RSAError(
                        f"at {place}, {error.message}", "leave that end out of the range"
                    ) from None

    def case_at(self, at: Mapping[str, fmpq]) -> Case:
        """Derived afresh, since a value on an edge can change which worlds are possible."""
        relation, left, right, *_ = self.claim
        direction = MINUS_ONE if relation in ("<", "<=", "decreasing") else ONE
        wanted = {"==": NOUGHT, "<=": NOT_NEGATIVE, ">=": NOT_NEGATIVE}.get(relation, POSITIVE)
        sides, guards, context = self._derived([left] if self.trend else [left, right], at)
        trend = None if self.trend in at else self.trend
        if self.trend and not trend:  # a trend takes in an end unless it jumps the wrong way there
            limit, continuity = self._limit(at, self.trend)
            is_lower = at[self.trend] == self.ranges[self.trend].lower
            sides, guards, wanted = (limit, *sides), guards + continuity, NOT_NEGATIVE
            direction = direction if is_lower else -direction
        margin = scale(direction, derivative(sides[0], trend) if trend else sub(*sides))
        numbers = [*sides, *(guard.number for guard in guards), *([parameter(trend)] if trend else [])]
        box = {
            name: Domain(*self.ranges[name][:2]) if name in self.ranges else context.domain(name)
            for name in parameters_of(numbers)
        }
        return Case(at, box, margin, wanted, trend, sides, guards, context)

    def _derived(
        self, expressions: list[Expression], at: Mapping[str, fmpq]
    ) -> tuple[tuple[Number, ...], list[Guard], Context]:
        source = self.source.subs(**at)
        answers = [_single(source, expression) for expression in expressions]
        sides = tuple(number for number, _ in answers)
        guards = {key: guard for _, context in answers for key, guard in context.guards.items()}
        return sides, [*guards.values(), *singularities(sides)], answers[-1][1]

    def _limit(self, at: Mapping[str, fmpq], name: str) -> tuple[Number, list[Guard]]:
        """The formula's value at an end, and the guards that make it continuous there."""
        (side,), _, _ = self._derived([self.claim.left], {n: value for n, value in at.items() if n != name})
        guards = list(singularities([side]))
        try:
            limit, *numbers = substitute([side, *(guard.number for guard in guards)], {name: at[name]})
        except RSAError:
            return ZERO, [Guard(ZERO, "a denominator", positive=False)]
        return limit, [guard._replace(number=number) for guard, number in zip(guards, numbers)]


def satisfies(signs: Signs, guard: Guard) -> bool:
    """Whether the guard holds at each of these signs of its number."""
    return signs == POSITIVE if guard.positive else 0 not in signs


def _require_free(source: Source, name: str) -> None:
    if source.parameter(name) is not parameter(name):
        raise RSAError(f"{name} is set, so it has no range", f"do not set it, or add --symbolic {name}")


def _single(source: Source, side: Expression) -> tuple[Number, Context]:
    cells = evaluate(source, side)
    if cells.names:
        example = f"{cells.names[-1]}=..."
        raise RSAError(
            f"{cells.title} is a table, and a claim is about single numbers",
            f"pick one, as in {example}, or use E[...]",
        )
    return cells.numbers[0], cells.context
