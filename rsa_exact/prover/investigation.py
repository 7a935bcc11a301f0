"""The search on each case of a claim, and what it adds up to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, pairwise
from typing import Any, cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale
from rsa_exact.algebra.nodes import Number, is_whole
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.certificate import FORMAT, VERSION
from rsa_exact.prover.argument import FormulaWriter
from rsa_exact.prover.cases import Decision
from rsa_exact.prover.charts.chart import SignChart
from rsa_exact.prover.charts.ends import limits_of
from rsa_exact.prover.charts.roots import Root
from rsa_exact.prover.findings import FailingPoint, Findings, Limits, Place, Segment
from rsa_exact.prover.hints import HintSearch
from rsa_exact.prover.theorems.decision import TheoremDecision, settle
from rsa_exact.prover.theorems.samples import Sample
from rsa_exact.query.claim_syntax import TRENDS
from rsa_exact.query.conditions import NOUGHT, Condition, Inequality, negated
from rsa_exact.query.ranges import plain
from rsa_exact.query.statement import Case, Statement
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError

_TANGENT_DIGITS = 250  # to which a point of tangency is followed, in case it is a fraction


def investigate(statement: Statement, deadline: Deadline, digits: int) -> Findings:
    """Look for a certificate or a counterexample. Crossovers are enclosed to more than `digits` digits."""
    writer = FormulaWriter(HintSearch(deadline))
    if len(statement.main.box) > 1 or not statement.main.is_plain:
        return _theorem(statement, writer, deadline)
    decisions = [Decision(case, writer, deadline) for case in statement.cases()]
    certificate = _certificate(statement, writer, [decision.entry for decision in decisions])
    deadline.end += deadline.grace  # what has been settled is still worth reporting
    summary = _Summary(statement, decisions, digits)
    return Findings(
        certificate,
        decisions[0].reason,
        any(decision.is_refuted for decision in decisions),
        summary.counterexample(),
        summary.name,
        summary.crossovers(),
        summary.segments(),
        summary.limits(),
        doubt=next((decision.doubt for decision in decisions if decision.doubt), None),
        is_out_of_time=any(decision.is_out_of_time for decision in decisions),
        is_level=decisions[0].is_level,
    )


def _theorem(statement: Statement, writer: FormulaWriter, deadline: Deadline) -> Findings:
    decisions = [TheoremDecision(case, writer, deadline) for case in statement.cases()]
    settle(decisions)
    for decision in decisions:
        if decision.witness:
            return Findings(is_refuted=True, counterexample=_counterexample(decision.case, decision.witness))
    is_met = not statement.hypotheses or any(decision.refuter.example for decision in decisions)
    if not is_met and all(decision.is_empty() for decision in decisions):
        raise RSAError(
            f"nothing meets the hypotheses {' and '.join(statement.describe_ranges())}",
            "a claim about no values says nothing; drop or weaken one of them",
        )
    certificate = (
        _certificate(statement, writer, [decision.entry for decision in decisions]) if is_met else None
    )
    reason = decisions[0].reason if certificate else None
    return Findings(
        certificate,
        reason,
        crossovers=[] if reason and 0 not in reason.signs and len(decisions) == 1 else None,
        doubt=next((decision.doubt for decision in decisions if decision.doubt), None),
        is_out_of_time=deadline.left < 0,
        is_unmet=not is_met,
    )


def _certificate(statement: Statement, writer: FormulaWriter, entries: list[Any]) -> dict[str, Any] | None:
    hints = cast(HintSearch, writer.formulas.hints)
    heading = {
        "format": FORMAT,
        "version": VERSION,
        "claim": statement.text,
        "for": statement.describe_ranges(),
    }
    return (
        heading | {"hints": hints.json(), "formulas": writer.entries, "cases": entries}
        if all(entries)
        else None
    )


def _counterexample(case: Case, sample: Sample) -> FailingPoint:
    """With the comparisons that make the claim fail there. Where one is enough, it is the first."""

    def decisive(failure: Condition) -> Iterator[Inequality]:
        if isinstance(failure, Inequality):
            yield failure
        else:
            met = (part for part in failure.parts if sample.meets(part, finds_ties=True))
            yield from chain.from_iterable(map(decisive, met if failure.needs_all else islice(met, 1)))

    parts = [(found, _values(found, sample.point)) for found in decisive(negated(case.claim))]
    point = {**sample.point, **case.at}
    return FailingPoint(point, parts[0][1]) if case.is_plain else FailingPoint(point, parts=tuple(parts))


def _values(inequality: Inequality, point: Mapping[str, Number]) -> tuple[Number, ...]:
    """Of the two sides, or of a trend's slope."""
    if inequality.relation not in TRENDS:
        return tuple(substitute(inequality.sides, point))
    direction = fmpq(1 if inequality.relation == "increasing" else -1)
    return tuple(substitute([scale(direction, inequality.margin)] if inequality.trend else [], point))


class _Summary:
    def __init__(self, statement: Statement, decisions: Sequence[Decision], digits: int) -> None:
        self.statement, self.decisions, self.main = statement, decisions, decisions[0]
        box = self.main.case.box
        moving = {*box, *(name for d in decisions for name in d.case.at if name not in statement.points)}
        self.name = next(iter(box)) if len(box) == len(moving) == 1 else ""  # if just one parameter is free
        self.chart = self.main.chart if self.name else None
        self.roots = self.chart.roots if self.chart else []
        self._is_refined = False
        progress.report("enclosing the crossovers")
        with self.main.deadline.share(1):
            self._refine(max(digits + 3, 22))
            self._is_refined = True

    def counterexample(self) -> FailingPoint | None:
        """In integers if some case has them. A point of tangency can be irrational."""
        found = [
            (d.counterexample | dict(d.case.at), d) for d in self.decisions if d.counterexample is not None
        ]
        for root in self.roots if self.main.is_refuted and not found else ():
            if root.exact is not None:
                found.append(({self.name: root.exact, **self.main.case.at}, self.main))
        if found:
            point, decision = min(found, key=lambda pair: not all(map(is_whole, pair[0].values())))
            return FailingPoint(dict(point), _values(decision.case.first, point))
        formulas = [root.formula for root in self.roots if root.formula is not None and self.main.is_refuted]
        return FailingPoint({self.name: formulas[0]}) if formulas else None

    def crossovers(self) -> list[Place] | None:
        reason, chart = self.main.reason, self.chart
        if not self.name:
            return [] if reason and 0 not in reason.signs and len(self.decisions) == 1 else None
        if not (chart and chart.is_complete and self._is_refined) or chart.signs == NOUGHT:
            return None
        places = [Place(root.lower, root.upper) for root in self.roots]
        for decision in self.decisions[1:]:
            point, margin = decision.case.at[self.name], decision.case.margin
            try:
                if self.statement.trend:
                    (margin,) = substitute([self.main.case.margin], {self.name: point})
                signs = decision.argument.signs(margin)
            except RSAError:
                return None
            if len(signs) > 1:
                return None
            places += [Place(point, point)] * (signs == NOUGHT)
        return sorted(places)

    def segments(self) -> list[Segment] | None:
        """Each as long as it can be."""
        if not self.chart:
            return None
        runs = [list(run) for _, run in groupby(self._parts(self.chart), lambda part: part.holds)]
        return [run[0]._replace(upper=run[-1].upper, has_upper=run[-1].has_upper) for run in runs]

    def limits(self) -> list[Limits]:
        """For each end of the range at which they were found."""
        progress.report("finding the limits")
        with self.main.deadline.share(1 / 6):
            for lower, upper in self.main.case.box.values() if self.name else ():
                ends = ["-inf" if lower is None else plain(lower), "inf" if upper is None else plain(upper)]
                sides = [limits_of(self.main.argument, side) for side in self.main.case.sides]
                return [Limits(end, values) for end, *values in zip(ends, *sides) if None not in values]
        return []

    def _refine(self, digits: int) -> None:
        """Until each root is also far narrower than the gap to its neighbours."""
        is_tangent = self.main.is_refuted and self.main.counterexample is None
        for root in self.roots:
            root.refine(max(digits, _TANGENT_DIGITS) if is_tangent and root.formula is None else digits)
        for first, second in pairwise(self.roots):
            while (second.upper - first.lower) * fmpq(999, 1000) > second.lower - first.upper:
                digits *= 2
                first.refine(digits)
                second.refine(digits)

    def _parts(self, chart: SignChart) -> Iterator[Segment]:
        """Each point and each open stretch."""
        domain = self.main.case.box[self.name]
        truths = [None if sign is None else sign in self.main.case.wanted for *_, sign in chart.stretches]
        yield from self._edge(domain.lower, truths[0])
        for (lower, upper, _), truth, following in zip(chart.stretches, truths, [*truths[1:], None]):
            stop = _place(upper, domain.upper)
            yield Segment(_place(lower, domain.lower), stop, False, False, truth)
            if upper in chart.roots:  # a trend holds on both sides of a pause, or not at the pause
                holds = (truth and following) if self.main.case.trend else self.main.allows(0)
                yield Segment(stop, stop, True, True, holds)
            elif upper:
                yield Segment(stop, stop, True, True, None)
        yield from self._edge(domain.upper, truths[-1])

    def _edge(self, end: fmpq | None, beside: bool | None) -> Iterator[Segment]:
        for decision in self.decisions[1:]:
            if end is not None and decision.case.at[self.name] == end:
                holds = False if decision.is_refuted else None
                if decision.entry:
                    holds = beside if self.main.case.trend else True
                yield Segment(Place(end, end), Place(end, end), True, True, holds)


def _place(root: Root | None, end: fmpq | None) -> Place | None:
    return Place(root.lower, root.upper) if root else None if end is None else Place(end, end)
