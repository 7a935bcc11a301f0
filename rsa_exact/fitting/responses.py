"""A table of trials, counts or ratings, reduced to a tally for each kind of row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

from flint import fmpq

from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.support.errors import RSAError, shorten, unknown
from rsa_exact.tables.columns import Columns
from rsa_exact.tables.sheet import is_pandas, read_sheet
from rsa_exact.tables.written import is_empty

EMPTY, UNASKED = "empty", "unasked"  # why a response is left out


@dataclass
class Tally:
    """All the rows that have the same labels."""

    place: str = ""  # of the first
    rows: int = 0
    count: fmpq = ZERO
    total: fmpq = ZERO  # of the ratings, each as often as its count says
    squares: fmpq = ZERO

    def add(self, other: Tally) -> None:
        self.place = self.place or other.place
        self.rows += other.rows
        self.count += other.count
        self.total += other.total
        self.squares += other.squares


Record = tuple[dict[str, str], Tally]  # the labels are by column, as they were written


class DataTable:
    """A file or a data frame, which is read once for all the models. `ratings` is a column's title."""

    def __init__(self, source: Any, columns: Columns, ratings: str | None) -> None:
        self.sheet, self.columns, self.ratings = read_sheet(source), columns, ratings
        self.place, self._index = self.sheet.place, source.index if is_pandas(source) else None
        if not self.sheet.rows:
            raise RSAError(f"{self.place} has no rows below its header")

    def find(self, names: Collection[str]) -> dict[str, int]:
        """The column of each name that has one."""
        sheet = replace(self.sheet, header=self.columns.renamed(self.sheet.header, names))
        return {name: index for name in names if (index := sheet.find(name)) is not None}

    def first(self, names: Collection[str]) -> dict[str, str]:
        """What the first row has in these columns."""
        _, cells = next(self.sheet.records())
        return {name: cells[index] for name, index in self.find(names).items()}

    def records(
        self, required: Sequence[str], optional: Sequence[str], left_out: Counter[str]
    ) -> list[Record]:
        sheet, rated = self.sheet, [self.ratings] if self.ratings else []
        found = self.find([*required, *optional, *rated, "count"])
        if missing := next((name for name in [*required, *rated] if name not in found), None):
            hint = unknown("column", missing, filter(None, sheet.header)).hint
            advice = f"; name another with --column {missing}=HEADER" if missing in required else ""
            raise RSAError(f"{self.place} has no column {missing}", hint + advice)
        names = [name for name in dict.fromkeys([*required, *optional]) if name in found]
        has_counts = "count" in found and "count" not in [*names, *rated]
        counts = sheet.column(found["count"]) if has_counts else repeat("1", len(sheet.rows))
        ratings = sheet.column(found[self.ratings]) if self.ratings else repeat("0")
        rows = list(zip(counts, ratings, *(sheet.column(found[name]) for name in names)))
        first_lines, tallies = dict(zip(reversed(rows), reversed(sheet.lines))), dict[Any, Tally]()
        left_out[EMPTY] += sheet.blanks if len(sheet.header) == 1 else 0
        for row, times in Counter(rows).items():
            place = self._place(first_lines[row])
            if is_empty(row[1]):
                left_out[EMPTY] += times
            elif weight := times * _count(row[0], place):
                value = _number(row[1], "rating", place)
                tally = Tally(place, times, weight, weight * value, weight * value**2)
                tallies.setdefault(row[2:], Tally()).add(tally)
        return [(dict(zip(names, labels)), tally) for labels, tally in tallies.items()]

    def _place(self, line: int) -> str:
        row = f"line {line}" if self._index is None else f"row {self._index[line - 2]}"
        return f"{self.place}, {row}"


def _count(text: str, place: str) -> fmpq:
    count = ONE if text == "1" else _number(text, "count", place)
    if count < 0 or count.q != 1:
        raise RSAError(
            f"{place}: the count {text} is {'negative' if count < 0 else 'not a whole number'}",
            "a count is a number of trials; proportions and means are fitted with --ratings COLUMN",
        )
    return count


def _number(text: str, what: str, place: str) -> fmpq:
    if (number := read_text(text)) is None or abs(number) > 10**15:
        raise RSAError(
            f"{place}: the {what} {shorten(text) or 'is empty, and so'} is not a number of up to 15 digits",
            "correct it, or remove the row",
        )
    return number
