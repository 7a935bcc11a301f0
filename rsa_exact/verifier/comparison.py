"""The verdict: each result against a certified enclosure of its exact value.

A large table is compared in floats whose error is bounded. Balls settle the cells that those leave open, and
exact numbers the cells that balls do.
"""

from __future__ import annotations

import os
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from rsa_exact.algebra.balls import as_fraction, precision
from rsa_exact.algebra.floats import TOLERANCE
from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import ZERO, is_whole
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.reading import read_number
from rsa_exact.algebra.signs import compare
from rsa_exact.equations.language import Mask
from rsa_exact.query.answers import Source
from rsa_exact.support import progress
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.tables.columns import Columns
from rsa_exact.tables.entries import Reading
from rsa_exact.tables.matching import Results
from rsa_exact.tables.results import read_results
from rsa_exact.tables.spellings import BLANK, DECIMAL, NOT_AVAILABLE, PERCENTAGE
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.precision import precision_of, shortest
from rsa_exact.verifier.sampling import sampling_error

_BITS = 128
_FEW = 2_000  # cells of a model that is compared in balls throughout


class Allowing(NamedTuple):
    """What the caller knows of the results."""

    tolerance: fmpq | None = None
    samples: int | None = None
    is_rounded: bool = True

    @classmethod
    def of(cls, tolerance: object, samples: object = None, is_rounded: bool = True) -> Allowing:
        allowed = None if tolerance is None else read_number(tolerance, "the tolerance")
        if not isinstance(allowed, fmpq | None) or (allowed is not None and allowed < 0):
            raise RSAError(
                f"the tolerance is {shorten(str(tolerance))}", "give a number that is 0 or more, as 1e-6"
            )
        count = None if samples is None else read_number(samples, "the number of samples")
        if count is not None and not (is_whole(count) and 0 < count < 10**18):
            raise RSAError(
                f"there cannot be {shorten(str(samples))} samples", "give the draws behind each row"
            )
        return cls(allowed, None if count is None else int(count.p), is_rounded)


def compared(
    source: Source, query: str, results: Any, allowing: Allowing | None = None, columns: Columns | None = None
) -> CellComparison:
    allowing = allowing or Allowing()
    frame, is_file = Frame(source, query), isinstance(results, str | os.PathLike)
    if allowing.samples and not frame.is_probability:
        raise RSAError(f"samples are shares, and {frame.title} is no probability", "give a tolerance instead")
    reading = Reading(frame, str(results) if is_file else "the result", columns or Columns())
    progress.report("comparing")
    return CellComparison(
        frame, reading, read_results(reading, results), allowing, str(getattr(results, "dtype", ""))
    )


class CellComparison:
    """Its arrays are [given, outcome]. `expected` is within `radii` of the truth, as `errors` is."""

    @np.errstate(all="ignore")
    def __init__(
        self, frame: Frame, reading: Reading, results: Results, allowing: Allowing, dtype: str
    ) -> None:
        self.frame, self.results, self.notes = frame, results, reading.notes
        self.tolerance, self.samples, is_rounded = allowing
        self._numbers = numbers = shortest(results.numbers)
        self.values, self.balls = numbers["value"], dict[int, arb]()
        if frame.is_probability and self._are_percentages():
            reading.note("The numbers were read as percentages.")
            self._read_as_percentages()
        self.precision = precision_of(frame, self._numbers, dtype, is_rounded)
        self._enclose()
        kinds = numbers["kind"]
        self.is_omitted = (kinds == BLANK) | ((kinds == NOT_AVAILABLE) & (self.expected == 0))
        self.values = np.where(self.is_omitted, 0, self.values)
        self.errors = np.where(np.isfinite(self.values), abs(self.values - self.expected), np.inf)

        rounding = self.precision.rounding(self._numbers) if self.tolerance is None else float(self.tolerance)
        self.slack = np.where(np.isfinite(self.values), rounding + self.precision.drift(self.values), 0)
        self._allowed = self.slack if self.tolerance is None else np.full(frame.shape, rounding)
        if self.samples:
            self._allowed = self._allowed + sampling_error(self.expected, self.samples) * self._are_shares()
        self.is_wrong = self.errors > self._allowed
        self._settle()
        self._require_cells(reading.place)

    def __bool__(self) -> bool:
        return not self.is_wrong.any()

    def ball(self, cell: int) -> arb:
        return self.balls.get(cell, arb(self.expected.flat[cell], self.radii.flat[cell]))

    def error(self, cell: int) -> arb:
        if not np.isfinite(self.values.flat[cell]):
            return arb("inf")
        with precision(_BITS):
            return abs(self.ball(cell) - self._result(cell))

    def _enclose(self) -> None:
        frame, is_strict = self.frame, self.tolerance is not None and self.tolerance < fmpq(1, 10**10)
        if frame.size > _FEW:
            tolerance = min(self.precision.least_drift / 2, TOLERANCE * (1 if is_strict else 100))
            self.expected = frame.floats(tolerance)
            self.radii = abs(self.expected) * tolerance + 1e-300
        else:
            self.expected, self.radii = np.full(frame.shape, np.nan), np.zeros(frame.shape)
        self._narrow(np.flatnonzero(~np.isfinite(self.expected)).tolist())

    def _narrow(self, cells: list[int]) -> None:
        if cells := [cell for cell in cells if cell not in self.balls]:
            self.balls.update(zip(cells, self.frame.balls(cells)))
            self.expected.flat[cells] = [float(self.balls[cell]) for cell in cells]
            self.radii.flat[cells] = abs(self.expected.flat[cells]) * 2.0**-51 + 1e-300

    def _settle(self) -> None:
        """The cells that are too near their limit for floats to tell."""
        doubt = self.radii + (abs(self.values) + self._allowed) * 2.0**-50
        is_open = ~(abs(self.errors - self._allowed) > doubt) & np.isfinite(self.values)
        self._narrow(cells := np.flatnonzero(is_open).tolist())
        with precision(_BITS):
            for cell in cells:
                margin = self.tolerance
                if margin is None or self.samples:
                    margin = as_fraction(arb(self._allowed.flat[cell]))
                if (error := self.error(cell)) <= margin or error > margin:
                    self.is_wrong.flat[cell] = error > margin
                else:
                    exact, result = self.frame.exact(cell), self._result(cell)
                    is_above = compare(exact, result + margin) == 1
                    self.is_wrong.flat[cell] = is_above or compare(exact, result - margin) == -1

    def _result(self, cell: int) -> fmpq:
        """As it was written, unless it was read as a percentage or spelled shorter."""
        value, written = float(self.values.flat[cell]), read_text(self.results.text(cell))
        if written is None or as_float(written) != value:
            written = read_text(f"{value:.15g}")
        return written or ZERO

    def _are_shares(self) -> Mask:
        """For each row. However few the draws of a distribution are, their shares sum to 1."""
        excess, room = abs(self.values.sum(1, keepdims=True) - 1), self._allowed.sum(1, keepdims=True)
        return np.asarray((excess <= room) | (not self.frame.is_distribution))

    def _are_percentages(self) -> bool:
        finite = self.values[np.isfinite(self.values)]
        if not 1.01 < finite.max(initial=0) <= 100.01 or finite.min() < 0:
            return False
        if (self._numbers["kind"] == PERCENTAGE).any():
            return False
        slack = min(1 + self.frame.shape[1] / 2, 50)
        sums = [totals[~np.isnan(totals)] for totals in (self.values.sum(1), self.values.sum(0))]
        return not self.frame.is_distribution or any(
            len(totals) and (abs(totals - 100) <= slack).all() for totals in sums
        )

    def _read_as_percentages(self) -> None:
        self._numbers = numbers = self._numbers.copy()
        is_decimal = numbers["kind"] == DECIMAL
        is_whole = is_decimal & (numbers["last"] == -1) & (numbers["value"] % 1 == 0)  # 78.0 is a float's 78
        numbers["digits"] -= is_whole & (numbers["value"] != 0)
        numbers["last"] += is_whole - 2 * is_decimal.astype(np.int16)
        numbers["value"] /= 100
        numbers["kind"][is_decimal] = PERCENTAGE
        self.values = numbers["value"]

    def _require_cells(self, place: str) -> None:
        """A cell that is left out is a zero only if the others leave no room for it."""
        is_missing = self.is_wrong & self.is_omitted
        if is_missing.any() and self.frame.is_distribution:
            slack, (height, width) = self.slack.sum(1, keepdims=True), self.frame.shape
            is_missing &= ~(abs(self.values.sum(1, keepdims=True) - 1) <= slack)
            if height == width > 1 and (abs(self.values.sum(0) - 1) <= slack.max()).all():
                return
        if missing := np.flatnonzero(is_missing).tolist():
            others = f" and {len(missing) - 1} more" * (len(missing) > 1)
            raise RSAError(
                f"{place} is missing {self.frame.describe(missing[0])}{others}, "
                f"where the exact value is {self.ball(missing[0]).str(3, radius=False)}",
                "only zeros may be left out; to verify some rows alone, narrow the query",
            )
