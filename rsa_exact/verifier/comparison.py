"""The verdict: each result against a certified enclosure of its exact value."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from flint import arb, fmpq

from rsa_exact.algebra.balls import as_fraction, enclose, precision, precisions
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.algebra.signs import compare, undefined
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.entries import Reading
from rsa_exact.tables.matching import Results
from rsa_exact.tables.written import ABSENT, Written, parse
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.precision import DOUBLE, SINGLE, precision_of, shortest

_BITS = 128
OMITTED = Written("omitted", 0.0)


def certified(numbers: Sequence[Number], at: Mapping[str, fmpq] | None = None) -> list[arb]:
    """Balls that are narrower than a float can tell."""
    for bits in precisions(_BITS):
        balls = enclose(numbers, bits, at)
        if all(ball.rel_accuracy_bits() > 64 or not float(ball.abs_upper()) for ball in balls):
            return balls
    raise undefined()


class Comparison:
    def __init__(
        self, frame: Frame, reading: Reading, results: Results, tolerance: fmpq | None, dtype: Any = None
    ) -> None:
        """With the `dtype` of their arithmetic, the numbers are known not to be rounded."""
        self.frame, cells = frame, list(map(cache(parse), results.texts()))
        self.tolerance, self.notes = tolerance, reading.notes
        self.exact: list[Number] = [number or ZERO for number in frame.numbers()]
        self.balls = certified(self.exact)
        self.results = shortest(
            [
                OMITTED if cell is None or (cell.text == ABSENT and not number) else cell
                for cell, number in zip(cells, self.exact)
            ]
        )
        if frame.is_probability and self._are_percentages():
            reading.note("The numbers were read as percentages.")
            texts = (number.text.removesuffix(".0") for number in self.results)  # a float spells 78 as 78.0
            self.results = [parse(f"{text}%") or number for text, number in zip(texts, self.results)]
        distinct = list({number.text: number for number in self.results if number is not OMITTED}.values())
        self.precision = precision_of(frame, distinct, is_rounded=dtype is None)
        if dtype is not None:
            self.precision = self.precision._replace(arithmetic=SINGLE if dtype == "float32" else DOUBLE)
        allowances = {number.text: self._allowance(number) for number in (*distinct, OMITTED)}
        self.allowances = [allowances[number.text] for number in self.results]
        with precision(_BITS):
            self.errors = [
                abs(ball - number.exact) if math.isfinite(number.value) else arb.pos_inf()
                for ball, number in zip(self.balls, self.results)
            ]
            self.wrong = [cell for cell in range(len(cells)) if self._is_wrong(cell)]
        self._require_cells(reading.place)

    def _allowance(self, number: Written) -> float:
        if not math.isfinite(number.value):
            return 0.0
        rounding = self.precision.rounding(number) if self.tolerance is None else float(arb(self.tolerance))
        return rounding + self.precision.drift(number.value)

    def _is_wrong(self, cell: int) -> bool:
        error, tolerance = self.errors[cell], self.tolerance
        allowed = arb(self.allowances[cell] if tolerance is None else tolerance)
        if error <= allowed or error > allowed:
            return bool(error > allowed)
        margin = as_fraction(allowed) if tolerance is None else tolerance  # too close for these balls to tell
        exact, result = self.exact[cell], self.results[cell].exact
        return compare(exact, result + margin) == 1 or compare(exact, result - margin) == -1

    def _sums(self) -> tuple[list[float], list[float]]:
        """Of the rows, and of the columns."""
        values, width = [number.value for number in self.results], self.frame.shape[1]
        rows = [sum(values[start : start + width]) for start in range(0, len(values), width)]
        return rows, [sum(values[column::width]) for column in range(width)]

    def _are_percentages(self) -> bool:
        values = [number.value for number in self.results if math.isfinite(number.value)]
        if not 1.01 < max(values, default=0) <= 100.01 or min(values) < 0:
            return False
        if any("%" in number.text for number in self.results):
            return False
        slack = 1 + self.frame.shape[1] / 2
        sums = [[total for total in totals if not math.isnan(total)] for totals in self._sums()]
        return not self.frame.is_distribution or any(
            totals and all(abs(total - 100) <= min(slack, 50) for total in totals) for totals in sums
        )

    def _require_cells(self, place: str) -> None:
        """A cell that is left out is a zero only if the others leave no room for it."""
        missing = [cell for cell in self.wrong if self.results[cell] is OMITTED]
        if missing and self.frame.is_distribution:
            (rows, columns), width = self._sums(), self.frame.shape[1]
            slack = [sum(self.allowances[row * width : (row + 1) * width]) for row in range(len(rows))]
            missing = [cell for cell in missing if not abs(rows[cell // width] - 1) <= slack[cell // width]]
            if len(rows) == width > 1 and all(abs(total - 1) <= max(slack) for total in columns):
                return
        if missing:
            others = f" and {len(missing) - 1} more" * (len(missing) > 1)
            raise RSAError(
                f"{place} is missing {self.frame.describe(missing[0])}{others}, "
                f"where the exact value is {self.balls[missing[0]].str(3, radius=False)}",
                "only zeros may be left out; to verify some rows alone, narrow the query",
            )
