"""What a document is made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rsa_exact.render.formula import Formula

Inline: TypeAlias = str | Formula  # a str is plain text, and is always escaped


class Line(NamedTuple):
    kind: str  # heading, paragraph or equation
    parts: Sequence[Inline]
    note: Sequence[Inline] = ()  # says what an equation is


class Grid(NamedTuple):
    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    keys: int  # how many columns name the rows; a table too wide for its page repeats them
    kind: str = "table"


Block: TypeAlias = Line | Grid
