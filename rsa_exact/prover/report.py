"""The verdict on a claim, with its facts and its words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale, sub
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.algebra.weights import all_rational
from rsa_exact.distributions.cells import Cells
from rsa_exact.prover import wording
from rsa_exact.prover.limits import Limit
from rsa_exact.prover.proof import Proof
from rsa_exact.prover.summary import Summary
from rsa_exact.query.statement import Statement
from rsa_exact.render.document import Document, Inline


def report(summary: Summary, certificate: dict[str, Any] | None) -> Proof:
    statement, case, reason = summary.statement, summary.main.case, summary.main.finding.reason
    is_refuted = any(decision.is_refuted for decision in summary.decisions)
    verdict = "proved" if certificate else "refuted" if is_refuted else "undecided"
    ranges, point, limits = statement.describe_ranges(), summary.counterexample(), summary.limits()
    holds, fails, unsettled = map(summary.where, (True, False, None))
    if certificate and holds is None:
        holds, fails = [" and ".join(ranges)] * bool(ranges), []
    proof = Proof(
        verdict,
        statement.text,
        ranges,
        Document(),
        method=reason.method if reason and certificate else None,
        certificate=certificate,
        counterexample=None if point is None else {name: _exact(x) or "" for name, x in point.items()},
        crossovers=summary.crossovers(),
        holds=holds,
        fails=fails,
        unsettled=unsettled or [],
        limits=[
            {"at": end, "values": [_limit_json(v, summary.digits) for v in values]} for end, values in limits
        ],
        sides=Cells(
            "",
            ("side",),
            (),
            [(text,) for text in statement.claim[3:]][: len(case.sides)],
            case.sides,
            case.context,
        ),
        box=dict(case.box),
    )
    scope = f" for{' every' * bool(case.box)} {' and '.join(ranges)}" if ranges and certificate else ""
    document = proof.document.paragraph(verdict + scope).equation(statement.text)
    if reason and (certificate or not reason.signs & case.wanted):
        document.extend(reason.explain(_subject(statement)))
    if certificate and len(summary.decisions) > 1:
        document.paragraph("The ends that belong to the range are derived and checked on their own.")
    if is_refuted:
        document.paragraph(*_refutation(summary, point))
    for fact in _facts(summary, proof):
        document.paragraph(fact)
    limits = [limit for limit in limits if limit[0] in ("0", "inf", "-inf") or not statement.is_narrowed]
    if limits:
        parts = [part for end, values in limits for part in (" ", *_tends(summary, end, values))]
        document.paragraph(*parts[1:])
    if verdict == "undecided":
        document.paragraph(_advice(summary))
    return proof


def _subject(statement: Statement) -> str:
    relation = statement.claim.relation
    if statement.trend:
        return f"the rate of {'increase' if relation == 'increasing' else 'decrease'} in {statement.trend}"
    return "the right side minus the left" if relation[0] == "<" else "the left side minus the right"


def _refutation(summary: Summary, point: Mapping[str, Number] | None) -> list[Inline]:
    statement = summary.statement
    if point is None:
        return ["The two sides touch at an irrational value, so no fraction is a counterexample."]
    place = "At " + ", ".join(f"{name} = {_exact(x)}" for name, x in point.items()) if point else "In fact"
    if not all_rational(list(point.values())):
        return [f"{place} the two sides touch."]
    if not statement.trend:
        sides = statement.case_at(cast(Mapping[str, fmpq], point)).sides
        left, right = (wording.value(side, summary.digits) for side in sides)
        gap: list[Inline] = []
        if left == right and left.text.startswith("~"):
            gap = ["; left minus right is ", wording.value(sub(*sides), summary.digits)]
        return [f"{place} the left side is ", left, " and the right side is ", right, *gap, "."]
    if point[statement.trend] in statement.ranges[statement.trend].ends:
        return [f"{place} it jumps the wrong way."]
    case = next(
        d.case for d in summary.decisions if d.is_refuted and all(point[n] == x for n, x in d.case.at.items())
    )
    (slope,) = substitute(
        [scale(fmpq(1 if statement.claim.relation == "increasing" else -1), case.margin)], point
    )
    return [f"{place} the slope in {statement.trend} is ", wording.value(slope, summary.digits), "."]


def _facts(summary: Summary, proof: Proof) -> list[str]:
    places = {"holds": proof.holds, "fails": proof.fails, "is not settled": proof.unsettled}
    facts = [
        f"It {verb} for {', and for '.join(found)}" for verb, found in places.items() if found and not proof
    ]
    if proof.crossovers:
        event = "The slope is 0" if summary.statement.trend else "The two sides are equal"
        facts.append(
            f"{event} at {summary.name} = {' and '.join(map(str, proof.crossovers))}, and nowhere else"
        )
    return [wording.sentence(fact) for fact in facts]


def _tends(summary: Summary, end: str, values: list[Limit]) -> list[Inline]:
    shown = [wording.value(v, summary.digits) if isinstance(v, Number) else str(v) for v in values]
    varying = [index for index, side in enumerate(summary.main.case.sides) if not is_constant(side)]
    opening = f"As {summary.name} -> {end},"
    if len(shown) == 1:
        return [f"{opening} it tends to ", shown[0], "."]
    if len(varying) == 1:
        return [f"{opening} the {('left', 'right')[varying[0]]} side tends to ", shown[varying[0]], "."]
    return [f"{opening} the sides tend to ", shown[0], " and ", shown[1], "."]


def _advice(summary: Summary) -> str:
    obstacle = next((decision.obstacle for decision in summary.decisions if decision.obstacle), "")
    advice = "Try a narrower range with --for, or a longer --timeout."
    if summary.where(True) and not summary.where(None):
        obstacle = "the search covered the whole range, but the checker did not finish confirming it"
    elif not summary.main.case.box:
        advice = "The numbers may be too close or too extreme for the checker; derive gives their decimals."
    elif len(summary.main.case.box) > 1:
        advice = "Try --set on all parameters but one, or narrow, bounded ranges with --for."
    elif not obstacle and not summary.main.search.samples:
        obstacle = (
            "the sides agree to hundreds of digits where they were compared, but algebra did not show it"
        )
        advice = "Try it at a small integer value, with --set."
    return f"No proof and no counterexample was found{': ' + obstacle if obstacle else ''}. {advice}"


def _exact(constant: Number) -> str | None:
    shown = wording.short(constant, 2000, digits=1000)
    return str(constant) if isinstance(constant, fmpq) else shown.text if shown else None


def _limit_json(value: Limit, digits: int) -> dict[str, str | None]:
    if isinstance(value, Number):
        return {"exact": _exact(value), "decimal": decimals([value], digits)[0]}
    return {"exact": value}
