"""What the data cannot fix, by exact means: from the Jacobian of the predictions at a rational point.

A pivot is an entry whose ball excludes 0 there, and algebra shows that a row without one is 0 everywhere.
So the rank is constant around the point, and a smooth ridge through it follows each direction of the kernel.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

from flint import fmpq

from rsa_exact.algebra.arithmetic import div, mul, sub
from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.floats import Floats
from rsa_exact.algebra.guards import singularities
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.algebra.simplifying import vanishes
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.fitting.optima import Optimum
from rsa_exact.fitting.parameters import FreeParameter
from rsa_exact.fitting.surface import Surface
from rsa_exact.support import progress
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import LimitError

_BITS = 256
_Row = dict[str, Number]  # a slope for each parameter


def rank_of(surface: Surface, deadline: Deadline) -> int:
    """How many combinations of the parameters bear on the data. Floats' count stands if no proof is found."""
    likelihood, ordinary = surface.likelihood, (surface.spread(6) + 3 * surface.middle) / 4
    position = max(ordinary, key=surface.rank)
    if (rank := surface.rank(position)) < surface.size:
        with suppress(UnprovenError, LimitError):
            at, predictions = _point(surface, position), likelihood.telling(range(len(likelihood.cells)))
            _require_smooth(predictions, at)
            return len(_echelon(predictions, likelihood.names, at, deadline))
    return rank


def proved_ridge(surface: Surface, optimum: Optimum, deadline: Deadline) -> set[str]:
    """Those that floats find unidentified, and that provably move without changing the likelihood."""
    likelihood, names = surface.likelihood, optimum.unidentified
    held = _exact_values(likelihood.parameters, optimum)
    with suppress(UnprovenError, LimitError):
        require(names, "there is nothing to prove")
        at = _point(surface, optimum.spot.position) | held
        predictions = likelihood.telling(index for index, count in enumerate(likelihood.counts) if count)
        _require_smooth(predictions, at)
        pivots = _echelon(substitute(predictions, held), names, at, deadline)
        free = set(names) - pivots.keys()
        return free | {name for name, row in pivots.items() if any(_is_nonzero(row[x], at) for x in free)}
    return set()


def _exact_values(parameters: Sequence[FreeParameter], optimum: Optimum) -> dict[str, fmpq]:
    """Those at an end or at 0, which may silence another. Beside infinity, they are only limits."""
    if any(map(math.isinf, optimum.values.values())):
        return {}
    found = {}
    for each in parameters:
        exact = ({0.0: ZERO} | dict(zip(each.ends, each.range))).get(optimum.values[each.name])
        if exact is not None and each.name not in optimum.unidentified:
            found[each.name] = exact
    return found


def _echelon(
    predictions: Sequence[Number], names: Sequence[str], at: Mapping[str, fmpq], deadline: Deadline
) -> dict[str, _Row]:
    """The Jacobian's reduced rows, each under the parameter of its pivot."""
    progress.report("proving what the data do not fix")
    pivots: dict[str, _Row] = {}
    for prediction in predictions:
        if len(pivots) == len(names):
            break
        deadline.check()
        row = {name: derivative(prediction, name) for name in names}
        for name, pivot in pivots.items():
            row = _without(row, name, pivot)
        if chosen := next((name for name in names if _is_nonzero(row[name], at)), None):
            row = {name: div(slope, row[chosen]) for name, slope in row.items()}
            pivots = {name: _without(pivot, chosen, row) for name, pivot in pivots.items()} | {chosen: row}
        else:
            require(all(map(vanishes, row.values())), "a slope may be 0 at this point alone")
    return pivots


def _without(row: _Row, name: str, pivot: _Row) -> _Row:
    return {x: ZERO if x == name else sub(row[x], mul(row[name], pivot[x])) for x in row}


def _require_smooth(numbers: Sequence[Number], at: Mapping[str, fmpq]) -> None:
    guards = list(singularities(numbers))
    for guard, ball in zip(guards, enclose([guard.number for guard in guards], _BITS, at)):
        require(ball > 0 or (ball < 0 and not guard.positive), "it may be undefined there")


def _is_nonzero(number: Number, at: Mapping[str, fmpq]) -> bool:
    (ball,) = enclose([number], _BITS, at)
    return ball > 0 or ball < 0


def _point(surface: Surface, position: Floats) -> dict[str, fmpq]:
    values = surface.point(position).tolist()
    return {name: fmpq(*value.as_integer_ratio()) for name, value in zip(surface.likelihood.names, values)}
