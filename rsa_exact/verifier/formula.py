"""A formula against a query. Only a proof makes it agree; its values at a few points show its slip."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress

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
from rsa_exact.verifier.report import Report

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
    report = Report(
        cells.title, 1, int(proof.verdict == "refuted"), "0", 15, "nothing", [], proof=proof.verdict
    )
    if proof:
        return report
    names = {*cells.parameters, *claimed.parameters}
    box = {name: source.context.domain(name) for name in sorted(names)}
    points = [*_points(box), *filter(None, [proof.counterexample])]
    tried = dict(pair for point in points for pair in _compared(source, query, formula, point))
    wrong = {where: measured(comparison) for where, comparison in tried.items() if not comparison}
    if not wrong:
        note = f"It agrees to double precision at {'; '.join(tried)}." if any(tried) else ""
        places = ", ".join(map(" = ".join, (proof.counterexample or {}).items()))
        return dataclasses.replace(report, notes=[*filter(None, [note, places and f"It fails at {places}."])])
    first = max(wrong, key=lambda where: float(wrong[where].max_error))
    report = dataclasses.replace(
        wrong[first],
        tolerance="nothing",
        worst=[
            x.worst[0]._replace(
                where=where or cells.title, result=f"{float(x.worst[0].result):.{max(6, x.digits + 3)}g}"
            )
            for where, x in wrong.items()
        ],
        proof="refuted",
    )
    others = [comparison for where, comparison in tried.items() if where != first]
    return dataclasses.replace(located(report, tried[first], others, (), is_thorough), notes=[])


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
            where = ", ".join(map(" = ".join, point.items()))
            yield where, compared(model, query, [value], Allowing(is_rounded=False))
