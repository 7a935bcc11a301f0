"""Where in a rectangle of two parameters a claim holds, cell by cell, each certified by ball arithmetic."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple

from flint import arb, fmpq

from rsa_exact.algebra.balls import Balls, precision
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import Number
from rsa_exact.prover.points import sign_of
from rsa_exact.query.conditions import ANY, FALSE, TRUE, Condition, Inequality, Signs, all_of, remaining
from rsa_exact.query.statement import Case
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import LimitError

SIDE = 128  # cells, a power of two
_STRETCH = 10  # of a range that has no end

Phase = Literal["holds", "fails", "outside the hypotheses", "not certified"]
Window = Mapping[str, tuple[fmpq, fmpq]]


class Phases(NamedTuple):
    """`cells[row][column]`, from the lower ends. The first parameter runs along a row."""

    window: Window
    cells: list[list[Phase]]
    claim: Condition  # the plainest form of it that is known, whose margins are 0 on the boundary
    premise: Condition


def default_window(case: Case, around: Mapping[str, fmpq]) -> Window:
    """The ranges, of which an endless one is cut to a stretch that takes in the point."""
    window = {}
    for name, (lower, upper) in case.box.items():
        origin = lower if lower is not None else upper if upper is not None else fmpq(0)
        stretch = max(_STRETCH, int((2 * abs(around.get(name, origin) - origin)).ceil()))
        window[name] = (
            origin - stretch if lower is None else lower,
            origin + stretch if upper is None else upper,
        )
    return window


def phases(case: Case, claim: Condition, window: Window, deadline: Deadline) -> Phases:
    """Squares are quartered until they are settled. `claim` is the case's own, or a proved equivalent."""
    cells: list[list[Phase]] = [["not certified"] * SIDE for _ in range(SIDE)]
    guarded = all_of(map(Inequality.of, case.guards)) if claim is case.claim else TRUE
    slope = cache(derivative)
    pending = deque([((0, 0), SIDE, case.premise, guarded, claim)])
    with deadline.share(1), precision(64):
        while pending:
            deadline.check()
            corner, size, *conditions = pending.popleft()
            ends = {
                name: [lower + (upper - lower) * fmpq(start + step, SIDE) for step in (0, size)]
                for (name, (lower, upper)), start in zip(window.items(), corner)
            }
            signs = _signs_on(ends, slope)
            premise, guards, left = (remaining(condition, signs) for condition in conditions)
            if premise == FALSE or (premise == guards == TRUE and left in (TRUE, FALSE)):
                phase: Phase = (
                    "outside the hypotheses" if premise == FALSE else "holds" if left == TRUE else "fails"
                )
                for row in cells[corner[1] : corner[1] + size]:
                    row[corner[0] : corner[0] + size] = [phase] * size
            elif half := size // 2:
                corners = [(corner[0] + i, corner[1] + j) for i in (0, half) for j in (0, half)]
                pending += [(inner, half, premise, guards, left) for inner in corners]
    return Phases(window, cells, claim, case.premise)


def _signs_on(
    ends: Mapping[str, list[fmpq]], slope: Callable[[Number, str], Number]
) -> Callable[[Number], Signs]:
    """By a plain enclosure, or by the mean value theorem. Use inside `precision`."""
    centre = Balls({name: (a + b) / 2 for name, (a, b) in ends.items()})
    whole = Balls({name: arb(a).union(arb(b)) for name, (a, b) in ends.items()})

    def signs(number: Number) -> Signs:
        (value,) = whole([number])
        if not sign_of(value) and value.is_finite():
            with suppress(LimitError):
                steps = (
                    whole([slope(number, name)])[0] * arb(0, arb((b - a) / 2).upper())
                    for name, (a, b) in ends.items()
                )
                value = sum(steps, centre([number])[0])
        return frozenset([sign_of(value)]) if sign_of(value) else ANY

    return signs
