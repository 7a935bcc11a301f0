"""A comparison as a report, before any slip is sought."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from flint import arb

from rsa_exact.algebra.balls import as_fraction, precision
from rsa_exact.algebra.decimals import decimals, round_ball, spell
from rsa_exact.algebra.floats import Floats
from rsa_exact.support.errors import shorten
from rsa_exact.verifier.comparison import CellComparison
from rsa_exact.verifier.report import Discrepancy, Report, correct_digits
from rsa_exact.verifier.sampling import STICKINESS

_WORST = 5


def measured(comparison: CellComparison) -> Report:
    frame, errors, notes = comparison.frame, comparison.errors.ravel().copy(), list(comparison.notes)
    for cell in comparison.balls:
        errors[cell] = float(comparison.error(cell))
    largest = comparison.error(at := int(errors.argmax()))
    is_exact = at in comparison.balls or largest.rel_accuracy_bits() > 10 or not largest.is_finite()
    if not is_exact:
        largest = arb(1.01 * float((errors + comparison.radii.ravel()).max()))
    size = 1 if frame.is_probability else float(abs(comparison.expected).max())
    digits, count = correct_digits(float(largest), size), int(comparison.is_wrong.sum())
    for cell in np.flatnonzero(comparison.is_wrong & comparison.is_omitted)[:1].tolist():
        notes.append(f"What is missing, such as {frame.describe(cell)}, was read as 0.")
    ranks = errors if comparison else np.where(comparison.is_wrong.ravel(), errors, -1)
    worst = list(_worst(comparison, ranks, min(max(digits + 3, 6), 18)))
    title, allowed = shorten(frame.title), _allowed(comparison)
    return Report(title, errors.size, count, _brief(largest), digits, allowed, worst, notes, is_exact)


def _worst(comparison: CellComparison, ranks: Floats, digits: int) -> Iterator[Discrepancy]:
    frame = comparison.frame
    for _ in range(min(_WORST, int((ranks >= 0).sum()))):
        ranks[cell := int(ranks.argmax())] = -1
        where = shorten(frame.describe(cell) or frame.title, 100)
        result = "omitted" if comparison.is_omitted.flat[cell] else shorten(comparison.results.text(cell), 30)
        yield Discrepancy(where, result, _exact(comparison, cell, digits), _brief(comparison.error(cell)))


def _allowed(comparison: CellComparison) -> str:
    tolerance, samples = comparison.tolerance, comparison.samples
    allowed = str(comparison.precision) if tolerance is None else f"an error of {_brief(arb(tolerance))}"
    if samples:
        allowed += f", and {samples:,} draws a row, of which one in {STICKINESS} is independent"
    return allowed


def _exact(comparison: CellComparison, cell: int, digits: int) -> str:
    """Correctly rounded. A large table has only as many digits as its floats certify."""
    with precision(128):
        for count in range(digits, digits - 1 if cell in comparison.balls else 3, -1):
            if rounded := round_ball(comparison.ball(cell), count):
                return spell(*rounded)
    return decimals([comparison.frame.exact(cell)], digits)[0] if comparison.expected.flat[cell] else "0"


def _brief(error: arb) -> str:
    if not error.is_finite():
        return "inf"
    size = float(error)
    if 0 in error or not size:
        return "0"
    return f"{size:.3g}" if math.isfinite(size) else decimals([as_fraction(error)], 3)[0]
