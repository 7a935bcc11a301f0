"""Counterexamples that can be printed: small fractions, inside the hypotheses, with a margin that shows."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping
from functools import cached_property
from itertools import islice, pairwise

from flint import fmpq

from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.nodes import ONE, Number, parameters_of, walk
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.algebra.simplifying import vanishes
from rsa_exact.prover.charts.roots import Root
from rsa_exact.prover.hints import scratch
from rsa_exact.prover.points import grid, simplest
from rsa_exact.prover.search import Search
from rsa_exact.prover.theorems.samples import Sample, samples_where
from rsa_exact.query.conditions import (
    ANY,
    NEGATIVE,
    NOUGHT,
    TRUE,
    Condition,
    Inequality,
    Signs,
    all_of,
    inequalities,
    negated,
    remaining,
    satisfies,
)
from rsa_exact.query.statement import Case
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError

_TIES = 40  # of the first samples, at which a tie is worked out exactly
_LEAST_SLACK = -25  # below this, a point has found a limit rather than a crossing
_RESTART = 200  # samples
_VISIBLE = 1e-2  # a gap between two sides, as a share of the larger, that needs no widening
_MOST_STEPS, _WALK_WORK = 800, 300_000


class Refuter:
    def __init__(self, case: Case, deadline: Deadline) -> None:
        self.case, self.deadline = case, deadline
        self.failure = negated(case.claim)
        self._slopes = {found.margin: found.trend for found in inequalities(case.claim) if found.trend}
        self.size = 1 + len(walk(found.margin for found in inequalities(case.goal)))
        compared = [] if case.is_plain else list(inequalities(case.claim))[:20]
        self.edges = [found for found in inequalities(case.premise) if not found.guard] + compared
        self.example: Sample | None = None  # it meets the hypotheses

    @cached_property
    def guards(self) -> list[Guard]:
        """Those that are not evident."""
        signs = scratch(self.case, self.deadline).signs
        return [guard for guard in self.case.guards if not satisfies(signs(guard.number), guard)]

    @cached_property
    def meaningful(self) -> Condition:
        return all_of([self.case.premise, *map(Inequality.of, self.guards)])

    def hunt(self, work: int) -> Sample | None:
        """Go on looking, for so many nodes times samples. A point that breaks a guard makes it bad input."""
        leads: list[Sample] = []  # the point that has come closest to failing, of late
        found, least, guard_signs = None, math.inf, {guard: set[int]() for guard in self.guards}
        samples = samples_where(self.case.box, self.case.premise, self.edges, self.deadline, leads)
        for index, sample in enumerate(islice(samples, max(24, min(work // 250, work // self.size)))):
            self.example = self.example or sample
            for guard, seen in guard_signs.items():
                signs = sample.signs(guard.number)
                seen |= signs if len(signs) == 1 else set()
                if self.case.hypotheses:  # they may leave out the zero between two signs
                    seen &= signs
                if breaks(guard, seen):
                    raise out_of_range(guard, sample.point if signs == NEGATIVE else {})
            if not found and self._refutes(sample, index < _TIES or index % 50 == 0):
                found = sample
            if found and (index > _TIES // 2 or not self.guards):
                break
            if index > _TIES:
                slack = _slack(sample, self.case.claim)
                if slack < least or index % _RESTART == 0:
                    least, leads[:] = slack, [sample]
        return found

    def require_defined_hypotheses(self) -> None:
        for count, (_, guards) in enumerate(self.case.hypotheses):
            earlier = self.case._replace(hypotheses=self.case.hypotheses[:count], claim=TRUE, guards=guards)
            if guards:
                Refuter(earlier, self.deadline).hunt(0)

    def from_charts(self) -> Sample | None:
        """In one parameter, try a point between each two neighbouring zeros of the margins, and each zero."""
        if len(self.case.box) != 1:
            return None
        ((name, (lower, upper)),) = self.case.box.items()
        edges = inequalities(all_of([self.case.premise, self.case.claim]))
        roots = [root for edge in edges for root in self._roots(edge)]
        for root in roots:
            root.refine(30)
        ends = [(lower, lower), *sorted((root.lower, root.upper) for root in roots), (upper, upper)]
        between = [simplest(a, b) for (_, a), (b, _) in pairwise(ends) if a is None or b is None or a < b]
        points = [Sample({name: x}) for x in (*between, *(r.exact for r in roots if r.exact is not None))]
        return next((sample for sample in points if self._refutes(sample, finds_ties=True)), None)

    def _roots(self, edge: Inequality) -> list[Root]:
        argument = scratch(self.case.about(edge), self.deadline)
        chart = argument.attempt(lambda: Search(argument, edge.margin).run().chart)
        return chart.roots if chart else []

    def simplified(self, sample: Sample) -> Sample:
        """A random walk among the counterexamples, a value or two at a time, towards the readable ones."""
        chance, names = random.Random(0), list(self.case.box)
        best = current = self._cost(sample), sample
        steps = min(_MOST_STEPS, 150 * len(names), _WALK_WORK // self.size)
        with self.deadline.share(1 / 6):
            for step in range(steps):
                other = current[1]
                for name in chance.sample(names, chance.randint(1, min(2, len(names)))):
                    other = other.moved(name, self._neighbour(name, other.point[name], chance))
                allowed = current[0] + chance.expovariate(1) * (1 - step / steps) / 2
                is_candidate = _digits(other) < allowed and self._refutes(other)
                if is_candidate and (cost := self._cost(other)) < allowed:
                    current = cost, other
                    best = current if cost < best[0] else best
        return best[1]

    def _refutes(self, sample: Sample, finds_ties: bool = False) -> bool:
        self.deadline.check()

        def signs(margin: Number) -> Signs:
            """A trend may pause at a point. It fails there only if it is flat along the whole line."""
            found = sample.signs(margin, finds_ties)
            if found == NOUGHT and margin in self._slopes:
                others = {name: x for name, x in sample.point.items() if name != self._slopes[margin]}
                return found if vanishes(substitute([margin], others)[0]) else ANY
            return found

        return sample.meets(self.meaningful) and remaining(self.failure, signs) == TRUE

    def _neighbour(self, name: str, value: Number, chance: random.Random) -> fmpq:
        """The simplest fraction in a stretch beside the value, or one of the simplest of all."""
        lower, upper = domain = self.case.box[name]
        if not isinstance(value, fmpq) or chance.random() < 0.25:
            return chance.choice(grid({name: domain}, 9))[name]
        ends = [end for end in domain if end is not None]
        origin = min(ends, key=lambda end: abs(end - value), default=value - 1)
        reach = (1 + fmpq(2) ** chance.randint(-8, 3)) ** chance.choice([1, -1])
        a, b = sorted(origin + (value - origin) * reach**k for k in chance.choice([(0, 1), (1, 2), (-1, 1)]))
        a, b = a if lower is None else max(a, lower), b if upper is None else min(b, upper)
        return simplest(a, b) if a < b else value

    def _cost(self, sample: Sample) -> float:
        """About how many digits it takes to write the point, and to see that the claim fails there."""
        decisive = [found for found in inequalities(self.failure) if sample.meets(found)]
        return _digits(sample) + 1.5 * max((_hidden(sample, found) for found in decisive), default=2)


def breaks(guard: Guard, signs: set[int]) -> bool:
    return -1 in signs if guard.positive else 0 in signs or {1, -1} <= signs


def out_of_range(guard: Guard, point: Mapping[str, Number]) -> RSAError:
    """`point` is where the guard's number is negative, if that is known."""
    names = parameters_of([guard.number])
    shown = [name for name in names if guard.positive and isinstance(point.get(name), fmpq)]
    place = ", ".join(f"{name} = {point[name]}" for name in shown)
    problem = f"is negative at {place}" if place else "can be negative" if guard.positive else "can be 0"
    return RSAError(
        f"{guard.what} {problem}, so the claim has no meaning on part of its range",
        f'narrow the range, with domains in the model or as in --for "0 < {(names or "p")[0]} < 1"',
    )


def _slack(sample: Sample, claim: Condition) -> float:
    """The logarithm of how far it is from failing, per unit of alpha, since every gap closes with alpha."""
    if not isinstance(claim, Inequality):
        slacks = (_slack(sample, part) for part in claim.parts)
        return (min if claim.needs_all else max)(slacks, default=math.inf)
    if not (sign := sample.sign(claim.margin)) or sign not in claim.wanted:
        return -math.inf if sign else math.inf
    alpha = sample.value(sample.point.get("alpha", ONE))
    scale = sum(abs(sample.value(side)) for side in claim.sides) * alpha.min(1)
    slack = float(abs(sample.value(claim.margin) / scale).log())
    return slack if slack > _LEAST_SLACK else math.inf


def _digits(sample: Sample) -> float:
    sizes = [int(abs(x.p) * x.q) or 1 if isinstance(x, fmpq) else 10**6 for x in sample.point.values()]
    return sum(map(math.log10, sizes))


def _hidden(sample: Sample, inequality: Inequality) -> float:
    """The decimal places in which the two sides agree, past those that a glance takes in."""
    gap = abs(sample.value(inequality.margin))
    if not gap > 0:
        return 2
    larger = max([abs(sample.value(side)).mid() for side in inequality.sides] + [gap.mid() * 0 + 0.1])
    return max(0, min(50, float((_VISIBLE * larger / gap).log()) / 2.3))
