"""A claim with its hypotheses, as conditions on the signs of numbers, each on an open box of parameters."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.nodes import Number, parameter, parameters_of
from rsa_exact.distributions.context import Context, Domain
from rsa_exact.query.answers import Source
from rsa_exact.query.claim_syntax import (
    TRENDS,
    Comparison,
    agents_asked,
    parse_claim,
    parse_hypotheses,
    parts_of,
    written_as_part,
)
from rsa_exact.query.claims import Interpretation
from rsa_exact.query.conditions import Condition, Inequality, Signs, all_of, any_of, inequalities, negated
from rsa_exact.query.ranges import Range, is_bound, narrowed
from rsa_exact.support import quotas
from rsa_exact.support.errors import ImpossibleError, RSAError


class Case(NamedTuple):
    """With the parameters in `at` set, the claim holds wherever in the box the hypotheses do."""

    at: Mapping[str, fmpq]
    box: Mapping[str, Domain]
    claim: Condition
    guards: list[Guard]  # what the claim's formulas assume
    hypotheses: list[tuple[Condition, list[Guard]]]
    context: Context

    @property
    def goal(self) -> Condition:
        """All that is to be shown. Each part must be defined wherever the earlier hypotheses hold."""
        goal = all_of([*map(Inequality.of, self.guards), self.claim])
        for hypothesis, guards in reversed(self.hypotheses):
            goal = all_of([*map(Inequality.of, guards), any_of([negated(hypothesis), goal])])
        return goal

    @property
    def premise(self) -> Condition:
        """That the hypotheses are defined, and hold."""
        return all_of(
            part for found, guards in self.hypotheses for part in (*map(Inequality.of, guards), found)
        )

    @property
    def is_plain(self) -> bool:
        """Whether it is one inequality or equation, on the whole box."""
        return isinstance(self.claim, Inequality) and not self.hypotheses and self.claim.relation != "!="

    def about(self, claim: Condition) -> Case:
        """The case that has just this to show."""
        return self._replace(claim=claim, guards=[], hypotheses=[])

    @property
    def first(self) -> Inequality:
        """The claim's first comparison, which in a plain case is all of it."""
        return next(inequalities(self.claim), Inequality(fmpq(0), frozenset()))

    @property
    def margin(self) -> Number:
        return self.first.margin

    @property
    def wanted(self) -> Signs:
        return self.first.wanted

    @property
    def trend(self) -> str | None:
        return self.first.trend

    @property
    def sides(self) -> tuple[Number, ...]:
        return self.first.sides


class Statement:
    """Hypotheses that hold a parameter between fractions become its range, and the others are kept."""

    def __init__(self, source: Source, claim: str, domain: str | Iterable[str] = ()) -> None:
        self.source, self.claim, self.text = source, parse_claim(claim), " ".join(claim.split())
        self.typed, self.domain = claim, [domain] if isinstance(domain, str) else list(domain)
        given = parse_hypotheses(self.domain)
        self.ranges = narrowed(filter(is_bound, given), source.context.domain)
        self.hypotheses = sorted(itertools.filterfalse(is_bound, given), key=lambda h: bool(agents_asked(h)))
        self.is_narrowed = bool(self.ranges)
        self.points = {name: found.ends[0] for name, found in self.ranges.items() if found.inside is None}
        parts = [part for whole in (self.claim, *self.hypotheses) for part in parts_of(whole)]
        trends = [c.right_text for c in parts if isinstance(c, Comparison) and c.relation in TRENDS]
        for name in [*self.ranges, *trends]:
            require_free(source, name)
        for name in self.points.keys() & trends:
            raise RSAError(f"nothing rises or falls at a single value of {name}", "give it a range")
        self.main = self.case_at(self.points)
        self.trend = self.main.trend
        self.ranges = {name: Range(*inside) for name, inside in self.main.box.items()} | self.ranges

    def describe_ranges(self) -> list[str]:
        """And after them, the hypotheses."""
        ranges = [found.describe(name) for name, found in self.ranges.items()]
        return ranges + [written_as_part(hypothesis) for hypothesis in self.hypotheses]

    def cases(self) -> Iterator[Case]:
        """The inside of the ranges, then each combination of the ends that belong to them."""
        ends = {name: [None, *found.ends] for name, found in self.ranges.items() if name not in self.points}
        count = math.prod(map(len, ends.values()))
        quotas.require(count, quotas.CLAIM_CASES, "combinations of the ranges' ends", "write < for some <=")
        yield self.main
        for values in itertools.product(*ends.values()):
            if at := {name: end for name, end in zip(ends, values) if end is not None}:
                try:
                    yield self.case_at(self.points | at)
                except ImpossibleError as error:
                    place = ", ".join(f"{name} = {end}" for name, end in at.items())
                    hint = "leave that end out of the range"
                    raise RSAError(f"at {place}, {error.message}", hint) from None

    def case_at(self, at: Mapping[str, fmpq]) -> Case:
        interpret = Interpretation(self.source, self.ranges, at)
        hypotheses = [interpret(hypothesis, is_hypothesis=True) for hypothesis in self.hypotheses]
        claim, guards = interpret(self.claim)
        numbers: list[Number] = []
        for condition, assumed in [*hypotheses, (claim, guards)]:
            numbers += [guard.number for guard in assumed]
            for found in inequalities(condition):
                numbers += [*found.sides, *([parameter(found.trend)] if found.trend else [])]
        context = interpret.source.context.extended()
        box = {
            name: Domain(*self.ranges[name][:2]) if name in self.ranges else context.domain(name)
            for name in parameters_of(numbers)
        }
        return Case(at, box, claim, guards, hypotheses, context)


def require_free(source: Source, name: str) -> None:
    if source.parameter(name) is not parameter(name):
        raise RSAError(
            f"{name} is set, so it has no range",
            f"add --symbolic {name} and do not set it; or to try one value, leave out its range",
        )
