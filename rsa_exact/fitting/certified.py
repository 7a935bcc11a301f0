"""In one parameter, every optimum by exact means.

The prover charts the sign of the score over the whole range. Each fall from + to -, and each end towards
which the likelihood rises, is a candidate. Balls rule out the lower ones, and algebra shows that others tie.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq

from rsa_exact.algebra.arithmetic import add, div, mul, scale, sub
from rsa_exact.algebra.balls import enclose, precision
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.guards import singularities
from rsa_exact.algebra.nodes import Number, is_constant, parameters_of
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.algebra.signs import compare
from rsa_exact.algebra.simplifying import vanishes
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.distributions.context import Context
from rsa_exact.fitting.likelihood import Likelihood
from rsa_exact.prover.charts.chart import Stretch
from rsa_exact.prover.charts.ends import limits_of
from rsa_exact.prover.charts.roots import Root
from rsa_exact.prover.hints import scratch
from rsa_exact.prover.search import Search
from rsa_exact.query.conditions import NOT_NOUGHT, NOUGHT, Inequality, satisfies
from rsa_exact.query.statement import Case
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import LimitError

_DIGITS, _BITS = 40, 512
_HILL = fmpq(1, 10**20)  # the relative width of the part of a hill that is looked at


class ProvedOptima(NamedTuple):
    values: list[float]
    log_likelihood: float


class _Candidate(NamedTuple):
    value: float
    height: arb
    exact: Number | None  # the height, where the value is a fraction or an end
    root: Root | None


def certified_optima(likelihood: Likelihood, deadline: Deadline) -> ProvedOptima | None:
    """All the values at which the likelihood has its supremum, or None if that was not proved."""
    if len(likelihood.names) == 1:
        progress.report("proving that no other value is as good")
        with suppress(UnprovenError, LimitError, RecursionError):
            return _Proof(likelihood, deadline).optima()
    return None


class _Proof:
    def __init__(self, likelihood: Likelihood, deadline: Deadline) -> None:
        self.likelihood, (self.parameter,) = likelihood, likelihood.parameters
        self.name = self.parameter.name
        seen = {index: number for index, number in enumerate(likelihood.exact) if likelihood.counts[index]}
        self.predictions = {index: number for index, number in seen.items() if not is_constant(number)}
        self.rest = add(likelihood.exact_term(at, seen[at]) for at in seen if at not in self.predictions)
        self.height = self._height(list(self.predictions.values()))
        self.score = derivative(self.height, self.name)
        box = {self.name: self.parameter.range}
        case = Case({}, box, Inequality(self.score, NOT_NOUGHT), [], [], Context(box))
        self.argument = scratch(case, deadline)

    def optima(self) -> ProvedOptima:
        self._require_smooth()
        candidates = list(self._candidates(self._stretches()))
        best = [one for one in candidates if not any(other.height > one.height for other in candidates)]
        require(
            len(best) == 1 or self._tie_exactly(best) or self._tie_in_one_prediction(best), "no tie shows"
        )
        total = float(best[0].height) + float(enclose([self.rest], _BITS)[0])
        return ProvedOptima([candidate.value for candidate in best], float(self.likelihood.of_loss(-total)))

    def _height(self, predictions: Sequence[Number]) -> Number:
        return add(map(self.likelihood.exact_term, self.predictions, predictions))

    def _require_smooth(self) -> None:
        assumed = [guard for item in self.likelihood.items for guard in item.source.context.guards.values()]
        for guard in [*assumed, *singularities([self.height])]:
            if parameters_of([guard.number]) == [self.name] and not satisfies(
                self.argument.signs(guard.number), guard
            ):
                Search(self.argument, guard.number).run()
                require(satisfies(self.argument.signs(guard.number), guard), "it may be undefined somewhere")

    def _stretches(self) -> list[Stretch]:
        chart = Search(self.argument, self.score).run().chart
        require(chart and chart.is_complete, "the score's sign is not known everywhere")
        require(chart and chart.signs != NOUGHT, "every value is as good")
        assert chart
        return chart.stretches

    def _candidates(self, stretches: list[Stretch]) -> Iterator[_Candidate]:
        if stretches[0].sign == -1:
            yield self._at_end(0)
        for (_, root, before), (_, _, after) in pairwise(stretches):
            if root and (before, after) == (1, -1):
                root.refine(_DIGITS)
                exact = None if root.exact is None else substitute([self.height], {self.name: root.exact})[0]
                yield _Candidate(as_float(root.lower), self._ball(self.height, root), exact, root)
        if stretches[-1].sign == 1:
            yield self._at_end(1)

    def _at_end(self, side: int) -> _Candidate:
        limits = [limits_of(self.argument, prediction)[side] for prediction in self.predictions.values()]
        finite = [limit for limit in limits if limit is not None and not isinstance(limit, str)]
        require(len(finite) == len(limits), "a limit was not found")
        height = self._height(finite)
        return _Candidate(self.parameter.ends[side], enclose([height], _BITS)[0], height, None)

    def _ball(self, number: Number, root: Root) -> arb:
        with precision(_BITS):
            return enclose([number], _BITS, {self.name: arb(root.lower).union(arb(root.upper))})[0]

    def _tie_exactly(self, best: Sequence[_Candidate]) -> bool:
        heights = [candidate.exact for candidate in best if candidate.exact is not None]
        return len(heights) == len(best) and all(compare(heights[0], other) == 0 for other in heights[1:])

    def _tie_in_one_prediction(self, best: Sequence[_Candidate]) -> bool:
        """Let the height be a function of one prediction, q. Then the top of a hill is as high as any point
        whose value of q is also taken on that hill."""
        q, *others = self.predictions.values()
        roots, bend = [one.root for one in best if one.root], derivative(self.score, self.name)
        values = [self._ball(q, root) for root in roots]
        for root in roots:
            ends = root.lower - _HILL * abs(root.lower), root.upper + _HILL * abs(root.upper)
            first, last = (self._ball(q, Root(end, end)) for end in ends)
            is_taken = all(first < value < last or last < value < first for value in values)
            require(is_taken and self._ball(bend, Root(*ends)) < 0, "the hills differ")
        return len(roots) == len(best) and all(self._is_function_of(q, other) for other in others)

    def _is_function_of(self, q: Number, other: Number) -> bool:
        """Whether it is (a*q + b) / (c*q + d), as under another prior: its Schwarzian derivative is 0."""
        slopes = [other]
        for _ in range(3):
            slopes.append(div(derivative(slopes[-1], self.name), derivative(q, self.name)))
        _, first, second, third = slopes
        return vanishes(second) or vanishes(sub(mul(first, third), scale(fmpq(3, 2), mul(second, second))))
