"""What a document is made of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from rsa_exact.render.formula import Formula

Inline: TypeAlias = str | Formula  # a str is plain text, and is always escaped
_SHORTEST_FOLD = 8  # rows


def separated(between: str, phrases: Iterable[Iterable[Inline]]) -> list[Inline]:
    return [part for phrase in phrases for part in (between, *phrase)][1:]


class Line(NamedTuple):
    kind: str  # heading, paragraph or equation
    parts: Sequence[Inline]
    note: Sequence[Inline] = ()  # says what an equation is


class Tabular(NamedTuple):
    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    keys: int  # how many columns name the rows; a table too wide for its page repeats them
    may_fold: bool = False  # whether a long list may go on in columns side by side
    kind: str = "table"

    def folded(self, most: int = 3) -> Tabular:
        """In at most so many parts, side by side."""
        times = max(1, min(most, len(self.rows) // _SHORTEST_FOLD)) if self.may_fold else 1
        height, blank = -(-len(self.rows) // times), [""] * len(self.header)
        rows = [*self.rows, *[blank] * (times * height - len(self.rows))]
        joined = [[cell for row in rows[start::height] for cell in row] for start in range(height)]
        return Tabular([*self.header] * times, joined, self.keys)


Block: TypeAlias = Line | Tabular
