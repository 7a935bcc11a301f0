"""A formula against a query. Only a proof makes it agree; its values at a few points show its slip."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from rsa_exact.algebra.decimals import decimals
from rsa_exact.commands.prove import prove
from rsa_exact.distributions.context import Domain
from rsa_exact.distributions.labels import number_text
from rsa_exact.query.answers import Source, answer
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.comparison import Allowing, CellComparison, compared
from rsa_exact.verifier.diagnosis import located
from rsa_exact.verifier.measuring import measured
from rsa_exact.verifier.report import Discrepancy, Report

_SHARES = [fmpq(n, 100) for n in (71, 37, 58, 23, 82, 44, 65)]  # of a domain: none is special in any model
_POINTS = 3
_DIGITS = 20


def formula_report(source: Source, query: str, formula: str, is_thorough: bool) -> Report:
    cells, claimed = answer(source, query), answer(source, formula)
    for side in (cells, claimed):
        if side.names:
            raise RSAError(
                f"a formula is one number, and {side.title} is a table",
                f"give {' and '.join(side.names)} a value, as in L1(state=2 | some)",
            )
    proof = prove(source, f"({query}) == ({formula})")
    report = Report(cells.title, 1, int(proof.verdict == "refuted"), "0", 15, "nothing", [])
    if proof:
        return replace(report, proof=proof.verdict)
    box = {name: source.context.domain(name) for name in sorted({*cells.parameters, *claimed.parameters})}
    points = [*_points(box), *filter(None, [proof.counterexample])]
    tried = dict(pair for point in points for pair in _compared(source, query, formula, point))
    wrong = {where: measured(comparison) for where, comparison in tried.items() if not comparison}
    if not wrong:
        notes = [f"It agrees to double precision at {'; '.join(tried)}."] if any(tried) else []
        notes += [f"It fails at {_spelled(proof.counterexample)}."] if proof.counterexample else []
        return replace(report, proof=proof.verdict, notes=notes)
    first = max(wrong, key=lambda where: float(wrong[where].max_error))
    worst = [_row(where or cells.title, each) for where, each in wrong.items()]
    report = replace(wrong[first], tolerance="nothing", worst=worst, proof="refuted")
    others = [comparison for where, comparison in tried.items() if where != first]
    return replace(located(report, tried[first], others, (), is_thorough), notes=[])


def _row(where: str, report: Report) -> Discrepancy:
    (cell,) = report.worst
    return cell._replace(where=where, result=f"{float(cell.result):.{max(6, report.digits + 3)}g}")


def _spelled(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _points(box: Mapping[str, Domain]) -> Iterator[dict[str, str]]:
    def inside(domain: Domain, share: fmpq) -> fmpq:
        lower, upper = domain
        if lower is None:
            return 4 * share if upper is None else upper - 4 * share
        return lower + share * (4 if upper is None else upper - lower)

    for point in range(_POINTS):
        shares = (_SHARES[(point + 3 * at) % len(_SHARES)] for at in range(len(box)))
        yield {name: number_text(inside(domain, share)) for (name, domain), share in zip(box.items(), shares)}


def _compared(
    source: Source, query: str, formula: str, point: Mapping[str, str]
) -> Iterator[tuple[str, CellComparison]]:
    with suppress(RSAError):  # the formula or the model is undefined there
        model = source.subs(**point)
        (value,) = decimals(answer(model, formula).numbers, _DIGITS)
        if math.isfinite(float(value)):
            yield _spelled(point), compared(model, query, [value], Allowing(is_rounded=False))
