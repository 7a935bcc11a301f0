"""Whether a verdict hangs on the rounding of a computed float.

A verdict is reached for the floats as they print. Here the model is derived again with them nudged each way,
and the margins are compared at a few points. That can withhold a verdict, and never gives one.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, partial

from flint import arb, fmpq

from rsa_exact.algebra.balls import enclose, precision
from rsa_exact.algebra.boxes import Box, inside, probes
from rsa_exact.algebra.nodes import Number, parameters_of
from rsa_exact.query.conditions import (
    ANY,
    FALSE,
    NEGATIVE,
    NOUGHT,
    POSITIVE,
    TRUE,
    Signs,
    inequalities,
    remaining,
)
from rsa_exact.query.statement import Case, Statement
from rsa_exact.support.errors import RSAError

_BITS = 700
_MOST_NAMED = 3
_PLACES = [step + 0.125 for step in range(-8, 9)]  # powers of 2 that span a range


def rounding_doubt(statement: Statement, counterexample: Mapping[str, Number] | None = None) -> str:
    """A clause that names the floats on which the verdict hangs, or "". A refutation needs only its point."""
    cases = list(statement.cases()) if statement.main.context.computed else []
    if counterexample:
        fitting = [case for case in cases if case.at.items() <= counterexample.items()]
        cases = sorted(fitting, key=lambda case: len(case.at))[-1:]
    for case in cases:
        if floats := floats_to_blame(case.context.computed, partial(_hangs, statement, case, counterexample)):
            return f"the verdict hangs on the rounding of {floats}"
    return ""


def floats_to_blame(places: Mapping[str, str], hangs: Callable[[Collection[str]], bool]) -> str:
    """The computed floats that an answer hangs on, or "". `hangs` nudges all but those that it is given."""
    if not places or not hangs(()):
        return ""
    suspects = list(places)
    while len(suspects) > 1:  # halved for as long as one half is enough to shake the answer
        middle = len(suspects) // 2
        for half in (suspects[:middle], suspects[middle:]):
            if hangs(places.keys() - half):
                suspects = half
                break
        else:
            break
    named = ", ".join(f"{value} ({places[value]})" for value in suspects[:_MOST_NAMED])
    others = " and others" * (len(suspects) > _MOST_NAMED)
    return f"the computed {'floats' if suspects[1:] else 'float'} {named}{others}"


def _hangs(
    statement: Statement, case: Case, point: Mapping[str, Number] | None, spared: Collection[str]
) -> bool:
    goal, nudged = case.goal, copy.copy(statement)
    goals = [goal]
    for direction in (1, -1):
        nudged.source = statement.source.nudged(direction, spared)
        try:
            goals.append(nudged.case_at(case.at).goal)
        except RSAError:
            return True
    margins = [[found.margin for found in inequalities(each) if not found.guard] for each in goals]
    if len(set(map(len, margins))) > 1:
        return True

    centre, *near_faces = probes(case.box)
    points: list[Mapping[str, fmpq | arb]]
    if point:
        points = [{**centre, **dict(zip(point, enclose(point.values(), _BITS)))}]
    else:
        points = [centre, *near_faces, *_narrows(margins[0], case.box, centre)]
    for at in points:
        with precision(_BITS):
            balls = zip(*(enclose(numbers, _BITS, at) for numbers in margins))
            signs = {margin: _signs(ball, at is points[0]) for margin, ball in zip(margins[0], balls)}
        if remaining(goal, lambda margin: signs.get(margin, POSITIVE)) not in (TRUE, FALSE):  # noqa: B023
            return True
    return False


def _narrows(margins: Sequence[Number], box: Box, centre: dict[str, fmpq]) -> Iterator[dict[str, fmpq]]:
    """Along each parameter from the centre, the points at which the least margin has a local minimum."""

    def at(name: str, place: float) -> dict[str, fmpq]:
        return centre | {name: inside(box[name], fmpq(*(2.0**place).as_integer_ratio()))}

    def least(name: str, place: float) -> float:
        sizes = (float(ball.abs_lower()) for ball in enclose(margins, 128, at(name, place)))
        return min((size for size in sizes if size > 0), default=0)

    for name in parameters_of(margins):
        size = cache(partial(least, name))
        for place in _PLACES:
            if size(place - 1) > size(place) < size(place + 1):
                for halving in range(1, 28):
                    place = min(place, place - 0.5**halving, place + 0.5**halving, key=size)
                yield at(name, place)


def _signs(balls: Sequence[arb], is_central: bool) -> Signs:
    """Any sign, if a nudge turns the margin round, or away from the faces moves it by half its size."""
    printed, *moved = balls
    if any(ball > 0 for ball in balls) and any(ball < 0 for ball in balls):
        return ANY
    if is_central and any(2 * abs(ball - printed) > abs(printed) for ball in moved):
        return ANY
    return POSITIVE if printed > 0 else NEGATIVE if printed < 0 else NOUGHT
