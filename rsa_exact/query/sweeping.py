"""A query's floats on a grid of parameters, edges included."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import label_key
from rsa_exact.distributions.points import checked_points, edges
from rsa_exact.query.answers import Source, deferred_answer
from rsa_exact.support import quotas
from rsa_exact.support.errors import ImpossibleError


def sweep_query(
    source: Source, text: str, grid: Mapping[str, Sequence[Any]]
) -> tuple[Cells, dict[str, Floats], Floats]:
    """The answer, each combination of the values with the last varying fastest, and a row for each."""
    quotas.require(
        math.prod(map(np.size, grid.values())), quotas.SWEEP_POINTS, "points in a sweep", "sweep fewer"
    )
    cells = deferred_answer(source, text)
    for name in grid:
        source.parameter(name)
    points, count = checked_points(dict(zip(grid, np.meshgrid(*grid.values(), indexing="ij"))), cells.context)
    quotas.require(count * len(cells.keys), quotas.SWEEP_CELLS, "points x rows", "sweep fewer points")
    return cells, points, _floats(source, cells, points, count)


def _floats(source: Source, cells: Cells, at: Mapping[str, Floats], count: int) -> Floats:
    """Where a weight vanishes, other worlds are possible, so the model is derived afresh."""
    found = [setting for setting, _ in edges(at, count, cells.context)]
    if not found:
        return cells.sweep(at)
    table, pending = np.full((count, len(cells.keys)), np.nan), np.ones(count, bool)
    columns = {label_key(key): column for column, key in enumerate(cells.keys)}
    for setting in found:
        here = np.flatnonzero(
            pending & np.all([at[name] == value for name, value in setting.items()], axis=0)
        )
        pending[here] = False
        others = {name: values[here] for name, values in at.items() if name not in setting}
        with suppress(ImpossibleError):
            if len(here):
                edge = deferred_answer(afresh := source.subs(**setting), cells.title)
                floats = _floats(afresh, edge, others, len(here) if others else 1)
                for key, column in zip(map(label_key, edge.keys), floats.T):
                    if key in columns:
                        table[here, columns[key]] = column
    table[pending] = cells.sweep({name: values[pending] for name, values in at.items()})
    return table
