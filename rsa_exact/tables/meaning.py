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
# Rows, with a gap after each cell, of decimals that have up to 15 digits, and of any that are not extreme:
_SHORT = re.compile(rf"(?:[0-9]{{1,3}}+(?:\.[0-9]{{0,12}}+)?+{GAP})++")
_MODERATE = re.compile(rf"(?:[0-9]{{1,99}}+(?:\.[0-9]{{0,99}}+)?+(?:[eE][-+]?[0-9]{{1,2}}+|%)?+{GAP})++")
_WORTH_NUMPY = 1_500  # characters in a row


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
    if len(row) > _WORTH_NUMPY and _SHORT.fullmatch(row + GAP):
        return array("d", _quotients(row + GAP).tobytes())
    if "." in row and _MODERATE.fullmatch(row + GAP):  # decimals seldom repeat
        return array("d", map(float, row.replace("%", "e-2").split(GAP)))
    return array("d", map(_weight, row.split(GAP)))


def _quotients(row: str) -> Floats:
    """Each short decimal's digits over a power of ten. Both are exact, so it is correctly rounded."""
    import numpy as np

    characters = np.frombuffer(row.encode(), np.uint8)
    ends, points = (np.flatnonzero(characters == ord(mark)) for mark in (GAP, "."))
    places, pointed = np.zeros(len(ends), np.int64), ends.searchsorted(points)
    places[pointed] = ends[pointed] - points - 1
    return np.fromstring(row[:-1].replace(".", ""), np.int64, sep=GAP) / 10**places


@lru_cache(10_000)
def _weight(text: str) -> float:
    number = cell_number(text)
    if number is None or number < 0:
        raise ValueError(text)
    return max(as_float(number), math.ulp(0)) if number else 0.0
