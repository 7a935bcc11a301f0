"""Likelihood intervals: the values whose profile a likelihood-ratio test does not reject at 5%."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.optimize import brentq

from rsa_exact.fitting.likelihood import Z_95
from rsa_exact.fitting.surface import Spot, Surface
from rsa_exact.support import progress

DROP = Z_95**2 / 2  # of the log-likelihood, at an interval's end
Interval = tuple[float, float]


def intervals(surface: Surface, hills: Sequence[Spot], best: float) -> dict[str, list[Interval]]:
    """For each parameter, one around each hill that is high enough. Those that overlap are joined."""
    tops = [(hill, surface.standard_errors(hill)) for hill in hills if hill.height > best - DROP]
    found = {}
    for index, name in enumerate(surface.likelihood.names):
        progress.report(f"finding the interval of {name}")
        parts: list[Interval] = []
        for hill, errors in tops:
            if not any(lower <= surface.point(hill.position)[index] <= upper for lower, upper in parts):
                lower, upper = (_end(surface, hill, index, side, errors[index], best) for side in (0, 1))
                apart = [part for part in parts if part[1] < lower or upper < part[0]]
                joined = [end for part in parts if part not in apart for end in part] + [lower, upper]
                parts = sorted([*apart, (min(joined), max(joined))])
        found[name] = parts
    return found


def _end(surface: Surface, hill: Spot, index: int, side: int, error: float, best: float) -> float:
    """Walk outwards until the profile has dropped too far, and find the place in that last step."""
    spots, limit = [hill], surface.box[side, index]

    @cache
    def excess(to: float) -> float:
        """Nearly linear, where the drop itself is quadratic."""
        nearest = min(spots, key=lambda spot: abs(spot.position[index] - to))
        if nearest.position[index] != to:
            spots.append(nearest := surface.profile(nearest, index, to))
        return math.sqrt(2 * max(best - nearest.height, 0)) - Z_95

    inner, step = float(hill.position[index]), min(1.1 * Z_95 * error, 0.3) * (2 * side - 1)
    while (limit - inner) * step > 0:
        outer = float(np.clip(inner + step, *surface.box[:, index]))
        if excess(outer) > 0:
            end = brentq(excess, inner, outer, xtol=1e-5 * abs(outer - inner))
            return float(surface.point(np.full(surface.size, end))[index])
        inner, step = outer, 1.5 * step
    return float(surface.ends[side, index])
