"""A verdict in words: what was fixed, the reason or the counterexample, and where the claim holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flint import fmpq

from rsa_exact.algebra.arithmetic import sub
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.algebra.weights import all_rational
from rsa_exact.explain.proofs import wording
from rsa_exact.explain.proofs.inequalities import stated
from rsa_exact.explain.proofs.places import Places
from rsa_exact.explain.proofs.reasons import explain
from rsa_exact.explain.proofs.theorems import theorem
from rsa_exact.prover.findings import Findings, Limit, Limits
from rsa_exact.prover.reasons import Reason
from rsa_exact.prover.theorems.steps import Theorem
from rsa_exact.query.claim_syntax import TRENDS
from rsa_exact.query.conditions import POSITIVE, Inequality
from rsa_exact.query.statement import Statement
from rsa_exact.render.blocks import separated
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed


class Account:
    def __init__(
        self, verdict: str, statement: Statement, findings: Findings, digits: int, objection: str = ""
    ) -> None:
        """`objection` is why the checker did not accept a certificate that the search proposed."""
        self.verdict, self.statement, self.findings = verdict, statement, findings
        self.digits, self.objection = digits, objection
        self.places, self.fixed = Places(findings, digits), wording.fixed_in(statement)

    def document(self) -> Document:
        statement, reason, case = self.statement, self.findings.reason, self.statement.main
        is_proved, ranges = self.verdict == "proved", statement.describe_ranges()
        opening: list[Inline] = [self.verdict]
        if ranges and is_proved:
            opening += [f" for{' every' * bool(case.box)} ", typed(" and ".join(ranges))]
        document = Document().paragraph(*opening).equation(typed(statement.text))
        document.extend(wording.fixed(statement))
        if reason and (is_proved or not reason.signs & case.wanted):
            if case.box and not is_proved:
                document.paragraph("It fails everywhere inside the range, for this reason.")
            document.extend(self._why(reason))
        if is_proved and any(found.ends and found.inside for found in statement.ranges.values()):
            document.paragraph("The ends that belong to the range are derived and checked on their own.")
        if self.verdict == "refuted":
            document.paragraph(*self._refutation())
        for fact in self._facts():
            document.paragraph(*fact)
        limits = self.findings.limits
        if statement.is_narrowed:
            limits = [limit for limit in limits if limit.end in ("0", "inf", "-inf")]
        if limits:
            document.paragraph(*separated(" ", map(self._tends, limits)))
        return document.paragraph(self._advice()) if self.verdict == "undecided" else document

    def where(self, holds: bool | None) -> list[str] | None:
        """The intervals on which the claim is true, false, or (None) not settled. A proof settles all."""
        found, ranges = self.places.intervals(holds), self.statement.describe_ranges()
        if self.verdict == "proved" and (found is None or self.places.intervals(None)):
            return [" and ".join(ranges)] if holds and ranges else []
        return found

    def counterexample(self) -> dict[str, str] | None:
        found = self.findings.counterexample
        return None if found is None else {name: _exact(x) or "" for name, x in found.point.items()}

    def limits(self) -> list[dict[str, Any]]:
        def described(value: Limit) -> dict[str, str | None]:
            if isinstance(value, Number):
                return {"exact": _exact(value), "decimal": decimals([value], self.digits)[0]}
            return {"exact": value}

        return [{"at": end, "values": list(map(described, values))} for end, values in self.findings.limits]

    def _why(self, reason: Reason) -> Document:
        if isinstance(reason, Theorem):
            return theorem(reason.scope, self.statement)
        return explain(reason, stated(self.statement.main.first).margin(POSITIVE), self.statement)

    def _refutation(self) -> list[Inline]:
        if self.findings.counterexample is None:
            return ["It is false where the two sides touch, but no exact value of that point was found."]
        point, values, parts = self.findings.counterexample
        settings = ", ".join(f"{name} = {_exact(x)}" for name, x in point.items())
        place: list[Inline] = ["At ", typed(settings)] if point else ["In fact"]
        if not (values or parts or all_rational(list(point.values()))):
            return [*place, " the two sides touch."]
        if self.statement.main.is_plain:
            return [*place, *self._values(self.statement.main.first, values), "."]
        listed = parts[: wording.MOST_LISTED]
        facts = ([*stated(found).words, ", as", *self._values(found, x)] for found, x in listed)
        return [*place, ", " if listed else " it is false", *separated("; and ", facts), "."]

    def _values(self, inequality: Inequality, values: tuple[Number, ...]) -> list[Inline]:
        if not values:
            return [" it jumps the wrong way"]
        shown = [wording.value(value, self.digits) for value in values]
        if inequality.relation in TRENDS:
            return [f" the slope in {inequality.labels[1]} is ", *shown]
        left, right = shown
        gap: list[Inline] = []
        if left == right and as_text(left).startswith("~"):
            gap = ["; left minus right is ", wording.value(sub(*values), self.digits)]
        return [" the left side is ", left, " and the right side is ", right, *gap]

    def _facts(self) -> Iterator[list[Inline]]:
        for verb, holds in {"holds": True, "fails": False, "is not settled": None}.items():
            if self.verdict != "proved" and (found := self.where(holds)):
                yield wording.sentence(f"It {verb} for ", found, ", and for ")
        if self.findings.crossovers:
            event = "The slope is 0" if self.statement.trend else "The two sides are equal"
            places = " and ".join(map(self.places.label, self.findings.crossovers))
            yield [f"{event} at ", typed(f"{self.findings.parameter} = {places}"), ", and nowhere else."]

    def _tends(self, limits: Limits) -> list[Inline]:
        shown = [
            wording.value(v, self.digits) if isinstance(v, Number) else typed(str(v)) for v in limits.values
        ]
        varying = [index for index, side in enumerate(self.statement.main.sides) if not is_constant(side)]
        opening: list[Inline] = ["As ", typed(f"{self.findings.parameter} -> {limits.end}")]
        if len(shown) == 1:
            return [*opening, ", it tends to ", shown[0], "."]
        if len(varying) == 1:
            return [*opening, f", the {('left', 'right')[varying[0]]} side tends to ", shown[varying[0]], "."]
        return [*opening, ", the sides tend to ", shown[0], " and ", shown[1], "."]

    def _advice(self) -> str:
        findings, box = self.findings, self.statement.main.box
        obstacle, advice = "", "Try a narrower range with --for, or a longer --timeout."
        if findings.is_unmet:
            return (
                "No values were found that meet the hypotheses. If there are some, narrow the ranges to them."
            )
        if findings.rounding:
            return f"Here {findings.rounding}. Use Fractions, or exp, log and sqrt from rsa_exact."
        if self.objection:
            return (
                f"The search proposed a proof, but the checker did not confirm it: {self.objection}. {advice}"
            )
        if doubt := findings.doubt:
            obstacle = f"{doubt.what} was not shown to stay {'positive' if doubt.positive else 'away from 0'}"
        elif findings.is_out_of_time:
            obstacle = "the time limit has passed"
        if self.where(True) and not self.where(None):
            obstacle = "the search covered the whole range, but the checker did not finish confirming it"
        elif not box:
            advice = (
                "The numbers may be too close or too extreme for the checker; derive gives their decimals."
            )
        elif len(box) > 1:
            advice = "Try --set on all parameters but one, or narrow, bounded ranges with --for."
        elif not obstacle and findings.is_level:
            obstacle = (
                "the sides agree to hundreds of digits where they were compared, but algebra did not show it"
            )
            advice = "Try it at a small integer value, with --set."
        return f"No proof and no counterexample was found{': ' + obstacle if obstacle else ''}. {advice}"


def _exact(constant: Number) -> str | None:
    shown = wording.short(constant, 2000, digits=1000)
    return str(constant) if isinstance(constant, fmpq) else as_text(shown) if shown else None
