"""A table of trials, counts or ratings, reduced to totals for the cells of a query."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, shorten, unknown
from rsa_exact.tables.columns import Columns
from rsa_exact.tables.sheet import is_pandas, read_sheet
from rsa_exact.tables.written import is_empty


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


class Responses(NamedTuple):
    """As the table has them. `tallies` is by the labels in the columns that `names` lists."""

    place: str
    names: list[str]
    tallies: dict[tuple[str, ...], Tally]
    unrated: int  # how many rows had an empty rating
    has_counts: bool

    def records(self) -> Iterator[tuple[dict[str, str], Tally]]:
        return ((dict(zip(self.names, labels)), tally) for labels, tally in self.tallies.items())


class DataTable:
    """A file or a data frame, which is read once for all the models. `ratings` is a column's title."""

    def __init__(self, source: Any, columns: Columns, ratings: str | None) -> None:
        self.sheet, self.columns, self.ratings = read_sheet(source), columns, ratings
        self._index = source.index if is_pandas(source) else None
        if not self.sheet.rows:
            raise RSAError(f"{self.sheet.place} has no rows below its header")

    def find(self, names: Collection[str]) -> dict[str, int]:
        """The column of each name that has one."""
        header = self.columns.renamed(self.sheet.header, names)
        sheet = type(self.sheet)(self.sheet.place, header, [], [])
        return {name: index for name in names if (index := sheet.find(name)) is not None}

    def first(self, names: Collection[str]) -> dict[str, str]:
        """What the first row has in these columns."""
        _, cells = next(self.sheet.records())
        return {name: cells[index] for name, index in self.find(names).items()}

    def responses(self, required: Sequence[str], optional: Sequence[str]) -> Responses:
        rated = [self.ratings] if self.ratings else []
        found = self.find([*required, *optional, *rated, "count"])
        for name in (name for name in [*required, *rated] if name not in found):
            error = unknown("column", name, filter(None, self.sheet.header))
            advice = f"; name another with --column {name}=HEADER" * (name in required)
            raise RSAError(f"{self.sheet.place} has no column {name}", error.hint + advice)
        names = [name for name in dict.fromkeys([*required, *optional]) if name in found]
        has_counts = "count" in found and "count" not in [*names, *rated]
        fields = [*names, "count" if has_counts else None, self.ratings]
        rows = list(
            zip(*(self.sheet.column(found[f]) if f else [None] * len(self.sheet.rows) for f in fields))
        )
        lines = dict(zip(reversed(rows), reversed(self.sheet.lines)))
        tallies, unrated = defaultdict[Any, Tally](Tally), 0
        for row, times in Counter(rows).items():
            *labels, count, rating = row
            place = self._place(lines[row])
            if rating is not None and is_empty(rating):
                unrated += times
            elif weight := times * _count(count, place):
                value = ZERO if rating is None else _number(rating, "rating", place)
                tallies[tuple(labels)].add(Tally(place, times, weight, weight * value, weight * value**2))
        return Responses(self.sheet.place, names, dict(tallies), unrated, has_counts)

    def _place(self, line: int) -> str:
        row = f"line {line}" if self._index is None else f"row {self._index[line - 2]}"
        return f"{self.sheet.place}, {row}"


def by_item(
    responses: Responses, keywords: Collection[str]
) -> Mapping[Any, list[tuple[dict[str, str], Tally]]]:
    """The records for each setting of the keywords."""
    items = defaultdict(list)
    for labels, tally in responses.records():
        for name in (name for name in keywords if not labels[name]):
            raise RSAError(f"{tally.place} has no {name}", "fill it in, or remove the row")
        items[tuple((name, labels[name]) for name in keywords)].append((labels, tally))
    quotas.require(len(items), quotas.FITTED_ITEMS, "settings of the keywords", "round or bin the column")
    return items


def _count(text: str | None, place: str) -> fmpq:
    count = ONE if text is None else _number(text, "count", place)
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
