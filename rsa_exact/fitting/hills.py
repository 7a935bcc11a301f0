"""The hills of the likelihood, as the tops of many climbs."""

from __future__ import annotations

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.fitting.surface import Spot, Surface
from rsa_exact.support import progress

STARTS = 16
_GLANCES = 400  # points from which the starts are chosen
_NEGLIGIBLE = 40  # a hill that is so much lower than the best matters to nothing


def hills_of(surface: Surface) -> list[Spot]:
    """The highest first."""
    starts, tops = _starts(surface), []
    for number, start in enumerate(starts, 1):
        progress.report(f"climbing from start {number} of {len(starts)}")
        tops.append(surface.climb(start, tolerance=1e-6))
    return _distinct(surface, [surface.climb(top.position) for top in _distinct(surface, tops)])


def _starts(surface: Surface) -> Floats:
    """The glances that beat their neighbours, and then the best of the rest."""
    positions = surface.spread(_GLANCES if surface.size else 1)
    heights, squares = surface.heights(positions), (positions**2).sum(1)
    distances = squares[:, None] + squares - 2 * positions @ positions.T
    neighbours = np.argsort(distances)[:, 1 : 3 + 2 * surface.size]
    is_peak = (heights[:, None] > heights[neighbours] + 1e-9).all(1)
    oddness = abs(positions - surface.middle).sum(1)
    return positions[np.lexsort([oddness, -heights.round(6), ~is_peak])[:STARTS]]


def _distinct(surface: Surface, spots: list[Spot]) -> list[Spot]:
    """One spot for each hill: its highest, or of those the most ordinary. Two hills have a dip between."""
    kept: list[Spot] = []
    spots = sorted(spots, key=lambda x: (-round(x.height, 6), abs(x.position - surface.middle).sum()))
    for spot in spots:
        ways = (np.linspace(spot.position, other.position, 9) for other in kept)
        dips = (surface.heights(way).min() < spot.height - 1e-7 for way in ways)
        if spot.height > spots[0].height - _NEGLIGIBLE - 1e-5 * abs(spot.height) and all(dips):
            kept.append(spot)
    return kept
