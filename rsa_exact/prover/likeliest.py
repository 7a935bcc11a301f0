"""The likeliest value of a distribution, on each range of its one parameter."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import sub
from rsa_exact.algebra.guards import singularities
from rsa_exact.algebra.nodes import Number, parameters_of
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.algebra.signs import compare
from rsa_exact.distributions.cells import Cells
from rsa_exact.prover.argument import FormulaWriter
from rsa_exact.prover.cases import Decision
from rsa_exact.prover.findings import Place
from rsa_exact.prover.hints import HintSearch
from rsa_exact.prover.points import simplest
from rsa_exact.query.conditions import NOT_NEGATIVE, Inequality
from rsa_exact.query.statement import Case
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import LimitError, RSAError


class Reign(NamedTuple):
    """On an open interval, these rows tie for the largest probability. An end of None is the range's own."""

    lower: Place | None
    upper: Place | None
    rows: tuple[int, ...]


def reigns(cells: Cells, deadline: Deadline, digits: int) -> list[Reign]:
    """Each winner is charted against all the others, which shows where it wins, and so who wins next."""
    guards = [*cells.context.guards.values(), *singularities(cells.numbers)]
    names = parameters_of([*cells.numbers, *(guard.number for guard in guards)])
    if len(moving := cells.parameters) > 1:
        raise RSAError(
            f"the likeliest value is found along one parameter, and this has {' and '.join(moving)}",
            "set all but one, or prove or plot a claim such as argmax(...) == VALUE",
        )
    if not moving:
        return [Reign(None, None, _winners(cells.numbers))]
    (name,), box = moving, {free: cells.context.domain(free) for free in names}
    writer, places, charted = FormulaWriter(HintSearch(deadline)), list[Place](), set[int]()
    while True:
        ends = [None, *_merged(places), None]
        found = []
        for lower, upper in pairwise(ends):
            point = simplest(
                lower.upper if lower else box[name].lower, upper.lower if upper else box[name].upper
            )
            found.append(Reign(lower, upper, _winners(substitute(cells.numbers, {name: point}))))
        new = next((reign.rows[0] for reign in found if reign.rows[0] not in charted), None)
        if new is None:
            break
        charted.add(new)
        for other in dict.fromkeys(number for number in cells.numbers if number != cells.numbers[new]):
            gap = Inequality(sub(cells.numbers[new], other), NOT_NEGATIVE)
            chart = Decision(Case({}, box, gap, guards, [], cells.context), writer, deadline).chart
            if not (chart and chart.is_complete):
                raise LimitError(
                    f"the likeliest value was not settled for every {name}", f"set {name}, or sweep it"
                )
            for root in chart.roots:
                root.refine(max(digits + 3, 30))
                places.append(Place(root.lower, root.upper))
    runs = [list(run) for _, run in groupby(found, lambda reign: reign.rows)]
    return [run[0]._replace(upper=run[-1].upper) for run in runs]


def _merged(places: Sequence[Place]) -> list[Place]:
    """Enclosures that overlap are of one point, to more digits than are shown."""
    merged: list[Place] = []
    for place in sorted(places):
        if merged and place.lower <= merged[-1].upper:
            merged[-1] = Place(merged[-1].lower, max(place.upper, merged[-1].upper))
        else:
            merged.append(place)
    return merged


def _winners(constants: Sequence[Number]) -> tuple[int, ...]:
    rows = [0]
    for row, number in enumerate(constants[1:], 1):
        order = compare(number, constants[rows[0]])
        rows = [row] if order == 1 else [*rows, row] if order == 0 else rows
    return tuple(rows)
