"""What the decisions on a claim's cases add up to: crossovers, where it holds, limits, a counterexample."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.decimals import round_outwards
from rsa_exact.algebra.nodes import Number
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.prover.cases import Decision
from rsa_exact.prover.limits import Limit, limits_of
from rsa_exact.prover.portrait import Portrait
from rsa_exact.prover.proof import Crossover
from rsa_exact.prover.roots import Root
from rsa_exact.query.ranges import describe_interval, plain
from rsa_exact.query.statement import NOUGHT, Statement
from rsa_exact.support import progress
from rsa_exact.support.errors import RSAError


class _Part(NamedTuple):
    """A point or an open stretch of the range, and whether the claim holds there."""

    lower: str | None
    upper: str | None
    is_point: bool
    holds: bool | None


class Summary:
    def __init__(self, statement: Statement, decisions: Sequence[Decision], digits: int) -> None:
        self.statement, self.decisions, self.digits = statement, decisions, digits
        self.main = decisions[0]
        box = self.main.case.box
        moving = {*box, *(name for d in decisions for name in d.case.at if name not in statement.points)}
        self.name = next(iter(box)) if len(box) == len(moving) == 1 else ""  # if just one parameter is free
        self.portrait = self.main.portrait if self.name else None
        self._is_refined = False
        progress.report("enclosing the crossovers")
        with self.main.deadline.share(1):
            for root in self.portrait.roots if self.portrait else ():
                root.refine(max(digits + 3, 22))
            self._is_refined = True

    def counterexample(self) -> dict[str, Number] | None:
        """In integers if some case has them. A point of tangency can be irrational."""
        found = [d.counterexample | dict(d.case.at) for d in self.decisions if d.counterexample is not None]
        if found:
            return dict(min(found, key=lambda point: any(x.q != 1 for x in point.values())))
        roots = self.portrait.roots if self.portrait and self.main.is_refuted else []
        return next(({self.name: root.formula} for root in roots if root.formula is not None), None)

    def crossovers(self) -> list[Crossover] | None:
        reason, portrait = self.main.finding.reason, self.portrait
        if not self.name:
            return [] if reason and 0 not in reason.signs and len(self.decisions) == 1 else None
        if not (portrait and portrait.is_complete and self._is_refined) or portrait.signs == NOUGHT:
            return None
        roots = list(portrait.roots)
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
            roots += [Root(point, point)] * (signs == NOUGHT)
        return [self._enclosure(root) for root in sorted(roots, key=lambda root: root.lower)]

    def where(self, holds: bool | None) -> list[str] | None:
        """The intervals on which the claim is true, false, or (None) not settled."""
        if not self.portrait:
            return None
        runs: list[list[_Part]] = [[]]
        for part in self._parts(self.portrait):
            if part.holds is holds:
                runs[-1].append(part)
            else:
                runs.append([])
        ends = [(run[0], run[-1]) for run in runs if run]
        return [describe_interval(self.name, a.lower, b.upper, a.is_point, b.is_point) for a, b in ends]

    def limits(self) -> list[tuple[str, list[Limit]]]:
        """Each end of the range at which they were found, with the limit of each side."""
        progress.report("finding the limits")
        with self.main.deadline.share(1 / 6):
            for lower, upper in self.main.case.box.values() if self.name else ():
                ends = ["-inf" if lower is None else plain(lower), "inf" if upper is None else plain(upper)]
                sides = [limits_of(self.main.argument, side) for side in self.main.case.sides]
                return [(end, values) for end, *values in zip(ends, *sides) if None not in values]
        return []

    def _enclosure(self, root: Root) -> Crossover:
        lower = round_outwards(root.lower, self.digits, up=False)
        upper = round_outwards(root.upper, self.digits, up=True)
        return Crossover(lower, upper, None if root.exact is None else str(root.exact))

    def _parts(self, portrait: Portrait) -> Iterator[_Part]:
        domain = self.main.case.box[self.name]
        truths = [None if sign is None else sign in self.main.case.wanted for *_, sign in portrait.stretches]
        yield from self._edge(domain.lower, truths[0])
        for (lower, upper, _), truth, following in zip(portrait.stretches, truths, [*truths[1:], None]):
            stop = self._label(upper, domain.upper)
            yield _Part(self._label(lower, domain.lower), stop, False, truth)
            if upper in portrait.roots:  # a trend holds on both sides of a pause, or not at the pause
                yield _Part(
                    stop, stop, True, (truth and following) if self.main.trend else self.main.allows(0)
                )
            elif upper:
                yield _Part(stop, stop, True, None)
        yield from self._edge(domain.upper, truths[-1])

    def _edge(self, end: fmpq | None, beside: bool | None) -> Iterator[_Part]:
        for decision in self.decisions[1:]:
            if end is not None and decision.case.at[self.name] == end:
                holds = False if decision.is_refuted else None
                if decision.entry:
                    holds = beside if self.main.trend else True
                yield _Part(plain(end), plain(end), True, holds)

    def _label(self, root: Root | None, end: fmpq | None) -> str | None:
        if root and root.exact is None:
            return str(self._enclosure(root))
        point = root.exact if root else end
        return None if point is None else plain(point)
