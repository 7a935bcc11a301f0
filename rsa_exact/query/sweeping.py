"""A query's floats along a parameter, edges included."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from flint import fmpq

from rsa_exact.algebra.floats import Floats
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import EdgeError
from rsa_exact.distributions.labels import label_key
from rsa_exact.query.answers import Source, answer
from rsa_exact.support.errors import ImpossibleError


def sweep_query(source: Source, text: str, name: str, points: Sequence[fmpq]) -> tuple[Cells, Floats, Floats]:
    """The answer, the points as floats, and a row for each. Where a weight vanishes it derives afresh."""
    cells = answer(source, text)
    floats = np.array([int(point.p) / int(point.q) for point in points])

    def rows(start: int, stop: int) -> Floats:
        try:
            return cells.sweep({name: floats[start:stop]})
        except EdgeError:
            if stop - start > 1:
                return np.vstack([rows(start, (start + stop) // 2), rows((start + stop) // 2, stop)])
        try:
            edge = answer(source.subs(**{name: points[start]}), text)
        except ImpossibleError:
            return np.full((1, len(cells.keys)), np.nan)
        values = dict(zip(map(label_key, edge.keys), edge.sweep({})[0]))
        return np.array([[values.get(label_key(key), np.nan) for key in cells.keys]])

    return cells, floats, rows(0, len(points))
