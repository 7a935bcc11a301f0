"""Whether results are counts out of some N, and whether that N explains their error."""

from __future__ import annotations

import math

import numpy as np

from rsa_exact.algebra.floats import Floats

_FEWEST, _MOST = 20, 2_000_000  # samples that are looked for
_RARITY = 5  # noise that comes less than once in about exp(this) times is no explanation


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


def surprise(shares: Floats, expected: Floats, samples: Floats, is_whole: bool) -> Floats:
    """The root of the G statistic over a bound on its tail (Laurent and Massart's, for chi-squared)."""
    freedom = np.count_nonzero(expected * samples > 0.1, axis=-1)
    if is_whole:
        freedom = np.maximum(freedom - round(shares.sum()), 1)
    else:
        shares, expected = (np.concatenate([x, 1 - x], axis=-1) for x in (shares, expected))
        samples = np.tile(samples, 2)
    terms = np.where(shares > 0, shares * np.log(shares / expected), 0) + expected - shares
    ratio = 2 * (samples * terms).sum(axis=-1) / (freedom + 2 * np.sqrt(freedom * _RARITY) + 2 * _RARITY)
    return np.where(np.isnan(ratio), np.inf, np.sqrt(abs(ratio)))


def _denominator(rows: Floats, slack: Floats, is_whole: bool) -> int:
    """The least N for which the rows are whole counts, or 0 if chance would give one so small."""
    inside = (rows > 0) & (rows < 1)
    if not inside.any():
        return 1
    shares, room = np.unique(rows[inside]), float(slack[inside].max())
    rows = rows[inside.any(axis=1)]
    # Chance gives about N * (2 * room * N)**freedom such numbers up to N. That should be under 1 in 100.
    freedom = max(len(shares) - is_whole * len(rows), 1)
    reach = min(_MOST, 0.01 ** (1 / (freedom + 1)) / (2 * room) ** (freedom / (freedom + 1)))
    start = 1
    while start <= reach:
        sizes = np.arange(start, min(int(reach) + 1, 32 * start))
        for share in shares:
            sizes = sizes[abs(share * sizes - np.round(share * sizes)) <= room * sizes]
            if not len(sizes):
                break
        if len(sizes):
            return int(sizes[0])
        start *= 32
    for size in 10 ** np.arange(1, 9):  # the decimals may be the counts themselves, or those of more, rounded
        counts = rows * size
        if abs(counts - np.round(counts)).max() < 1e-6:
            if is_whole and (counts.sum(axis=1).round() != size).any():
                return 3 * int(size)
            return int(size) // math.gcd(size, *map(round, counts.flat))
    return 0
