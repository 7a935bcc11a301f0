"""Results that are shares of random draws: how far they may be off, and whether they show their number."""

from __future__ import annotations

import math

import numpy as np

from rsa_exact.algebra.floats import Floats

STICKINESS = 10  # draws of a Markov chain that are worth one independent draw
_FEWEST, _MOST = 100, 2_000_000  # samples that are looked for
_SPAN = 10_000  # of them that are tried together
_CHANCE = 1e-3  # of a denominator that is a coincidence
_RARITY = 5  # noise that comes less than once in about exp(this) times is no explanation


def sampling_error(chances: Floats, samples: int) -> Floats:
    """Bernstein's bound, which at most 1 right table in 100 passes. What is impossible stays 0."""
    scale = math.log(200 * chances.size) * STICKINESS / samples
    variance = np.clip(chances * (1 - chances), 0, None)
    return np.where(variance > 0, np.sqrt(2 * scale * variance) + 2 * scale / 3, 0)


def deviance(shares: Floats, expected: Floats, samples: Floats, is_whole: bool) -> Floats:
    """The G statistic, for each row of `expected`. Unless `is_whole`, each share has a complement."""
    sides = [(shares, expected), (1 - shares, 1 - expected)][: 2 - is_whole]
    terms = sum(np.where(seen > 0, seen * np.log(seen / due), 0) + due - seen for seen, due in sides)
    statistic: Floats = 2 * np.where(samples > 0, samples * terms, 0).sum(axis=-1)
    return np.where(np.isnan(statistic), np.inf, statistic)


def usual_deviance(shares: Floats, is_whole: bool) -> float:
    """A bound on the tail of the G statistic (Laurent and Massart's, for chi-squared)."""
    freedom = max(np.count_nonzero(shares) - is_whole * round(shares.sum()), 1)
    return float(freedom + 2 * math.sqrt(freedom * _RARITY) + 2 * _RARITY)


def sample_sizes(rows: Floats, slack: Floats, is_whole: bool) -> Floats | None:
    """Each row's N. Rejection sampling gives each its own; one that they share shows in fewer digits."""
    shared, sizes = _denominator(rows, slack, is_whole), list[int]()
    for at in range(len(rows)):
        own = _denominator(rows[[at]], slack[[at]], is_whole)
        if not (own or shared):
            return None
        sizes.append(min(filter(None, (own, shared))))
    least = max(_FEWEST, max(sizes) // 50)  # counts with a common factor hide a part of N
    if max(sizes) < _FEWEST:
        return None
    return np.array([size * math.ceil(least / size) for size in sizes], dtype=float)


def _denominator(rows: Floats, slack: Floats, is_whole: bool) -> int:
    """The least N for which the rows are whole counts, or 0 if chance or rounding would give one so small."""
    inside = (rows > 0) & (rows < 1)
    if not inside.any():
        return 1
    shares, room = np.unique(rows[inside]), float(slack[inside].max())
    # Chance gives about N * (2 * room * N)**freedom such numbers up to N.
    freedom = max(len(shares) - is_whole * int(inside.any(axis=1).sum()), 1)
    reach = min(_MOST, _CHANCE ** (1 / (freedom + 1)) / (2 * room) ** (freedom / (freedom + 1)))
    for start in range(1, int(reach) + 1, _SPAN):
        sizes = np.arange(start, min(int(reach) + 1, start + _SPAN), dtype=float)
        for share in shares:
            counts = share * sizes
            if not len(sizes := sizes[abs(counts - np.rint(counts)) <= room * sizes]):
                break
        else:
            return int(sizes[0])
    return 0
