"""A lexicon's meaning. It keeps the text of its cells, and makes an exact number only when asked."""

from __future__ import annotations

import math
import re
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from flint import fmpq

from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.algebra.rationals import as_float
from rsa_exact.distributions.labels import Label, Values
from rsa_exact.tables.sheet import GAP

if TYPE_CHECKING:
    from rsa_exact.algebra.floats import Floats

_TRUTH = {"true": ONE, "false": ZERO}
_IN_DECIMALS = dict.fromkeys(map(ord, f"0123456789.e+-{GAP}"))


class Meaning:
    def __init__(
        self, utterances: Values, states: Values, rows: Sequence[str], weights: array[float]
    ) -> None:
        self.utterances, self.states = utterances, states
        self._rows, self._weights = rows, weights
        self._cells: dict[int, list[str]] = {}

    def __call__(self, utterance: Label, state: Label) -> bool | fmpq:
        row, column = self.utterances.position(utterance), self.states.position(state)
        if not self._weights[row * len(self.states.labels) + column]:
            return False
        if row not in self._cells:
            self._cells[row] = self._rows[row].split(GAP)
        number = cell_number(self._cells[row][column])
        assert number is not None
        return True if number == ONE else number

    def floats(self) -> Floats:
        """[utterance, state], read-only and correctly rounded, except that only 0 becomes 0."""
        import numpy as np

        return np.frombuffer(memoryview(self._weights).toreadonly()).reshape(len(self.utterances), -1)


@lru_cache(10_000)
def cell_number(text: str) -> fmpq | None:
    return _TRUTH.get(text.casefold(), read_text(text))


def row_weights(row: str) -> array[float]:
    """A row's floats. ValueError means that a cell is negative, or no number."""
    if "." in row:  # decimals seldom repeat, and `float` reads them rightly unless they are extreme
        plain = GAP + row.replace("E", "e").replace("%", "e-2")
        is_extreme = "0" * 200 in plain or ("e" in plain and re.search("e[-+]?[0-9]{3}", plain))
        is_odd = plain.translate(_IN_DECIMALS) or ("-" in plain and GAP + "-" in plain)
        if not (is_extreme or is_odd or ("%" in row and "e" in row.lower())):
            return array("d", list(map(float, plain[1:].split(GAP))))
    return array("d", list(map(_weight, row.split(GAP))))


@lru_cache(10_000)
def _weight(text: str) -> float:
    number = cell_number(text)
    if number is None or number < 0:
        raise ValueError(text)
    return max(as_float(number), math.ulp(0)) if number else 0.0
