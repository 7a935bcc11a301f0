"""Many written numbers at once: their values, and what their spelling shows of their precision."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.rationals import as_float
from rsa_exact.tables import written
from rsa_exact.tables.sheet import GAP

BLANK, DECIMAL, PERCENTAGE, FRACTION, NOT_AVAILABLE, NO_NUMBER = range(6)  # NaN and infinity are decimals
# `digits` are the significant ones, and the last of them counts the power of ten that `last` gives.
SPELLING = np.dtype([("value", "f8"), ("digits", "i2"), ("last", "i2"), ("kind", "i1")])
_WIDTH, _CHUNK = 40, 50_000
_IN_MANTISSAS = b"0123456789.+-"


class ArrayRows(Sequence[str]):
    """A matrix of numbers as rows of text, each written only when it is read."""

    def __init__(self, table: NDArray[Any]) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return ArrayRows(self.table[at])
        row = self.table[at]
        return GAP.join(map(str, row.tolist() if row.dtype == float else row))


def spellings(rows: Sequence[str]) -> NDArray[Any]:
    """A record for each cell of the rows, which are equally wide."""
    if isinstance(rows, ArrayRows) and rows.table.size > _CHUNK and rows.table.dtype.kind == "f":
        values, full = rows.table.ravel(), np.finfo(rows.table.dtype).precision
        sample = spellings(ArrayRows(values[None, :: len(values) // 997]))
        if sample["digits"].max() > full:  # none is rounded
            return _floats(values, full + 2)
    step = max(1, _CHUNK // (rows[0].count(GAP) + 1))
    return np.concatenate([_chunk(GAP.join(rows[at : at + step])) for at in range(0, len(rows), step)])


def _floats(values: NDArray[Any], digits: int) -> NDArray[Any]:
    found, is_usual = np.zeros(len(values), SPELLING), np.isfinite(values) & (values != 0)
    found["value"], found["kind"], found["digits"] = values, DECIMAL, is_usual * digits
    found["last"] = np.floor(np.log10(np.where(is_usual, abs(values), 1))) + 1 - digits
    return found


def _chunk(joined: str) -> NDArray[Any]:
    encoded = joined.encode("ascii", "replace").lower().replace(b"\0", b"?")
    texts = np.array(encoded.split(GAP.encode()), f"S{_WIDTH}")
    found, lengths = np.zeros(len(texts), SPELLING), np.char.str_len(texts)
    is_plain = (lengths > 0) & (lengths < _WIDTH)
    if encoded.translate(None, _IN_MANTISSAS + b"e" + GAP.encode()):
        is_plain &= np.char.lstrip(texts, _IN_MANTISSAS + b"e") == b""
    with suppress(ValueError, OverflowError):  # something like 1-2 is among them
        plain = slice(None) if is_plain.all() else is_plain
        found[plain] = _decimals(texts[plain], lengths[plain])
    if others := np.flatnonzero((found["kind"] == BLANK) & (lengths > 0)).tolist():
        cells = joined.split(GAP)
        records = {text: _record(text) for text in {cells[at] for at in others}}
        found[others] = [records[cells[at]] for at in others]
    return found


def _decimals(texts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    found = np.zeros(len(texts), SPELLING)
    found["value"], found["kind"] = texts.astype(float), DECIMAL
    point, mark = np.char.find(texts, b"."), np.char.find(texts, b"e")
    end, exponents = np.where(mark < 0, lengths, mark), np.zeros(len(texts), int)
    exponents[mark >= 0] = np.char.lstrip(np.char.lstrip(texts[mark >= 0], _IN_MANTISSAS), b"e").astype(int)
    start = lengths - np.char.str_len(np.char.lstrip(texts, b"+-0."))
    found["digits"] = end - start - (point >= start)
    found["last"] = exponents - np.where(point < 0, 0, end - point - 1)
    found["kind"][abs(exponents) > 999] = BLANK  # `read_text` knows the limit
    return found


def _record(text: str) -> tuple[float, int, int, int]:
    if (exact := read_text(text)) is not None:
        if match := written.DECIMAL.fullmatch(text):
            whole, fraction, exponent, percent = match.groups("")
            digits, last = len((whole + fraction).lstrip("0")), int(exponent or 0) - len(fraction)
            return as_float(exact), digits, last - 2 * len(percent), PERCENTAGE if percent else DECIMAL
        if written.FRACTION.fullmatch(text):
            return as_float(exact), 17, -400, FRACTION
    if written.INFINITY.fullmatch(text):
        return -np.inf if text[0] in "-−" else np.inf, 0, 0, DECIMAL
    if written.NAN.fullmatch(text):
        return np.nan, 0, 0, DECIMAL
    return np.nan, 0, 0, NOT_AVAILABLE if written.ABSENT.fullmatch(text) else NO_NUMBER
