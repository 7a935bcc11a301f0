"""From the decisions on a claim's cases to the verdict, its facts and its words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact import progress
from rsa_exact.algebra.arithmetic import scale
from rsa_exact.algebra.decimals import decimals, round_outwards
from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.cells import Cells
from rsa_exact.claims.ranges import describe_interval, plain
from rsa_exact.claims.statement import NOUGHT, Statement
from rsa_exact.errors import RSAError
from rsa_exact.proving import wording
from rsa_exact.proving.cases import Decision
from rsa_exact.proving.limits import Limit, limits_of
from rsa_exact.proving.proof import Crossover, Proof
from rsa_exact.proving.roots import Root
from rsa_exact.render.document import Document, Inline


class _Part(NamedTuple):
    """A point or an open stretch of the range, and whether the claim holds there."""

    lower: str | None
    upper: str | None
    is_point: bool
    holds: bool | None


class Report:
    def __init__(self, statement: Statement, decisions: Sequence[Decision], digits: int) -> None:
        self.statement, self.decisions, self.digits = statement, decisions, digits
        self.main = decisions[0]
        box = self.main.case.box
        self.name = next(iter(box)) if len(box) == 1 else None
        self.portrait = self.main.portrait if self.name else None
        progress.report("enclosing the crossovers")
        self.is_refined = False
        with self.main.deadline.share(1):
            for root in self.portrait.roots if self.portrait else ():
                root.refine(max(digits + 3, 22))
            self.is_refined = True

    def proof(self, certificate: dict[str, Any] | None) -> Proof:
        refutations = [decision for decision in self.decisions if decision.is_refuted]
        verdict = "proved" if certificate else "refuted" if refutations else "undecided"
        points = [d.counterexample | dict(d.case.at) for d in refutations if d.counterexample is not None]
        point = min(points, key=lambda p: any(x.q != 1 for x in p.values()), default=None)
        ranges, crossovers, limits = self.statement.describe_ranges(), self._crossovers(), self._limits()
        holds, fails, unsettled = (self._where(truth) for truth in (True, False, None))
        if certificate and not self.portrait:
            holds, fails = [" and ".join(ranges)] * bool(ranges), []
        reason = self.main.finding.reason

        scope = f" for every {' and '.join(ranges)}" if ranges else ""
        document = (
            Document().paragraph(f"proved{scope}" if certificate else verdict).equation(self.statement.text)
        )
        if reason and (certificate or not reason.signs & self.main.case.wanted):
            document.extend(reason.explain(self._subject()))
        if certificate and len(self.decisions) > 1:
            document.paragraph("The ends that belong to the range are derived and checked on their own.")
        if refutations:
            document.paragraph(*self._counterexample(point))
        if not certificate:
            for words, places in (
                ("It holds for", holds),
                ("It fails for", fails),
                ("It is not settled for", unsettled),
            ):
                if places:
                    document.paragraph(f"{words} {', and for '.join(places)}.")
        if verdict == "undecided":
            document.paragraph(self._advice())
        if crossovers:
            event = "The slope is 0" if self.statement.trend else "The two sides are equal"
            document.paragraph(
                f"{event} at {self.name} = {' and '.join(map(str, crossovers))}, and nowhere else."
            )
        for end, values in limits:
            document.paragraph(*self._tends(end, values))
        texts = self.statement.claim[3 : 3 + len(self.main.case.sides)]
        return Proof(
            verdict,
            self.statement.text,
            ranges,
            document,
            method=reason.method if reason and certificate else None,
            certificate=certificate,
            counterexample=None if point is None else {name: str(x) for name, x in point.items()},
            crossovers=crossovers,
            holds=holds,
            fails=fails,
            unsettled=unsettled or [],
            limits=[{"at": end, "values": [self._limit_json(v) for v in values]} for end, values in limits],
            sides=Cells(
                "", ("side",), (), [(text,) for text in texts], self.main.case.sides, self.main.case.context
            ),
            box=dict(self.main.case.box),
        )

    def _subject(self) -> str:
        relation = self.statement.claim.relation
        if self.statement.trend:
            return f"the rate of {'increase' if relation == 'increasing' else 'decrease'} in {self.statement.trend}"
        return "the right side less the left" if relation[0] == "<" else "the left side less the right"

    def _enclosure(self, root: Root) -> Crossover:
        lower, upper = (
            round_outwards(root.lower, self.digits, False),
            round_outwards(root.upper, self.digits, True),
        )
        return Crossover(lower, upper, None if root.exact is None else str(root.exact))

    def _end(self, value: fmpq | None) -> Decision | None:
        return next((d for d in self.decisions[1:] if self.name and d.case.at.get(self.name) == value), None)

    def _crossovers(self) -> list[Crossover] | None:
        reason = self.main.finding.reason
        if not self.name:
            is_strict = reason and 0 not in reason.signs and len(self.decisions) == 1
            return [] if is_strict else None
        if (
            not self.portrait
            or not self.portrait.is_complete
            or self.portrait.signs == NOUGHT
            or not self.is_refined
        ):
            return None
        roots = list(self.portrait.roots)
        for decision in self.decisions[1:]:
            point, margin = decision.case.at[self.name], decision.case.margin
            try:
                margin = (
                    substitute([self.main.case.margin], {self.name: point})[0]
                    if self.statement.trend
                    else margin
                )
                signs = decision.argument.signs(margin)
            except RSAError:
                return None
            if len(signs) > 1:
                return None
            roots += [Root(point, point)] * (signs == NOUGHT)
        return [self._enclosure(root) for root in sorted(roots, key=lambda root: root.lower)]

    def _parts(self) -> Iterator[_Part]:
        assert self.portrait and self.name
        domain = self.main.case.box[self.name]

        def label(root: Root | None, end: fmpq | None) -> str | None:
            if root and root.exact is None:
                return str(self._enclosure(root))
            point = root.exact if root else end
            return None if point is None else plain(point)

        def edge(end: fmpq | None, beside: bool | None) -> Iterator[_Part]:
            if end is not None and (decision := self._end(end)):
                truth = (
                    (beside if self.statement.trend else True)
                    if decision.entry
                    else False
                    if decision.is_refuted
                    else None
                )
                yield _Part(plain(end), plain(end), True, truth)

        truths = [
            None if s.sign is None else s.sign in self.main.case.wanted for s in self.portrait.stretches
        ]
        yield from edge(domain.lower, truths[0])
        for (lower, upper, _), truth, following in zip(self.portrait.stretches, truths, [*truths[1:], None]):
            yield _Part(label(lower, domain.lower), label(upper, domain.upper), False, truth)
            if upper:
                is_tie = upper in self.portrait.roots
                at = (truth and following) if self.statement.trend else self.main.allows(0)
                yield _Part(label(upper, None), label(upper, None), True, at if is_tie else None)
        yield from edge(domain.upper, truths[-1])

    def _where(self, truth: bool | None) -> list[str] | None:
        if not self.portrait or not self.name:
            return None
        runs: list[list[_Part]] = [[]]
        for part in self._parts():
            if part.holds is truth:
                runs[-1].append(part)
            else:
                runs.append([])
        name = self.name
        return [
            describe_interval(name, r[0].lower, r[-1].upper, r[0].is_point, r[-1].is_point) for r in runs if r
        ]

    def _limits(self) -> list[tuple[str, list[Limit]]]:
        if not self.name:
            return []
        progress.report("finding the limits")
        lower, upper = self.main.case.box[self.name]
        ends = ["-inf" if lower is None else plain(lower), "inf" if upper is None else plain(upper)]
        with self.main.deadline.share(1 / 6):
            sides = [limits_of(self.main.argument, side) for side in self.main.case.sides]
            return [(end, list(values)) for end, *values in zip(ends, *sides) if None not in values]
        return []

    def _tends(self, end: str, values: list[Limit]) -> list[Inline]:
        shown = [wording.value(v, self.digits) if isinstance(v, Number) else str(v) for v in values]
        varying = [i for i, side in enumerate(self.main.case.sides) if not is_constant(side)]
        subject = "it" if self.statement.trend else "the left side" if varying == [0] else "the right side"
        if len(shown) == 2 and len(varying) != 1:
            return [f"As {self.name} -> {end}, the two sides tend to ", shown[0], " and ", shown[1], "."]
        return [f"As {self.name} -> {end}, {subject} tends to ", shown[(varying or [0])[0]], "."]

    def _limit_json(self, value: Limit) -> dict[str, str | None]:
        if not isinstance(value, Number):
            return {"exact": value}
        exact = wording.short(value, 2000, digits=1000)
        return {"exact": exact.text if exact else None, "decimal": decimals([value], self.digits)[0]}

    def _counterexample(self, point: dict[str, fmpq] | None) -> list[Inline]:
        if point is None:
            return ["The two sides touch at an irrational value, so no fraction is a counterexample."]
        place = "At " + ", ".join(f"{name} = {x}" for name, x in point.items()) if point else "In fact"
        if self.statement.trend:
            sign = 1 if self.statement.claim.relation == "increasing" else -1
            slope = scale(fmpq(sign), substitute([self.main.case.margin], point)[0])
            return [
                f"{place} the slope in {self.statement.trend} is ",
                wording.value(slope, self.digits),
                ".",
            ]
        left, right = (wording.value(side, self.digits) for side in self.statement.case_at(point).sides)
        return [f"{place} the left side is ", left, " and the right side is ", right, "."]

    def _advice(self) -> str:
        obstacle = next((d.obstacle for d in self.decisions if d.obstacle), "")
        advice = "Try a narrower range with --for, or a longer --timeout."
        if len(self.main.case.box) > 1:
            advice = "Try --set on all parameters but one, or bounded ranges with --for."
        elif not self.main.search.samples:
            obstacle = (
                obstacle
                or "the two sides agree to hundreds of digits where tried, but algebra did not show it"
            )
            advice = "Try it at one value with --set."
        return f"No proof and no counterexample was found{': ' + obstacle if obstacle else ''}. {advice}"
