"""The table in a CSV or TSV file, as people save it."""

from __future__ import annotations

import csv
import io
import re
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.literals import read_text
from rsa_exact.support.errors import RSAError
from rsa_exact.support.files import FilePath


class Line(NamedTuple):
    number: int
    cells: list[str]


class Grid(NamedTuple):
    """The table in a CSV or TSV file: trimmed cells, without empty rows and columns, titles or comments."""

    path: str
    lines: list[Line]  # the header first; none is padded
    decimal_comma: bool

    def decimal(self, cell: str) -> str:
        """The cell with a decimal point, if it is a number with a decimal comma."""
        return cell.replace(",", ".") if self.decimal_comma and _COMMA_DECIMAL.fullmatch(cell) else cell

    def number(self, cell: str) -> fmpq | None:
        return read_text(self.decimal(cell))


_COMMA_DECIMAL = re.compile(r"[-+−]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?\s*%?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def grid_of(text: str, path: FilePath) -> Grid:
    """The path is for messages."""
    declared = re.match(r'"?sep=(.)"?[^\S\r\n]*(?=[\r\n])', text, re.IGNORECASE)
    body = text[declared.end() :] if declared else text
    separator = declared[1] if declared else max("\t;|,", key=lambda mark: _regularity(body, mark, path))
    lines = [line for line in _lines(body, separator, path) if any(line.cells)]
    while lines and _is_caption(lines[0], lines[1:]):
        del lines[0]
    lines[1:] = [
        line for line in lines[1:] if any(line.cells[1:]) or not line.cells[0].startswith(("#", "```"))
    ]
    if not lines:
        raise RSAError(
            f"{path} has no table", "it needs a header and rows, separated by commas, semicolons or tabs"
        )
    used = sorted({column for line in lines for column, cell in enumerate(line.cells) if cell})
    lines = [Line(number, [cells[c] for c in used if c < len(cells)]) for number, cells in lines]
    commas = [(line.number, cell) for line in lines for cell in line.cells if _COMMA_DECIMAL.fullmatch(cell)]
    if commas and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        raise RSAError(
            f"{path}, line {commas[0][0]}: {commas[0][1]} may have a decimal comma or a thousands separator",
            "write numbers with a decimal point and no separator",
        )
    return Grid(str(path), lines, bool(commas))


def _lines(text: str, separator: str, path: FilePath) -> list[Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return [Line(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise RSAError(
            f"{path}, line {reader.line_num}: {error}", "look for a quote that is not closed"
        ) from None


def _regularity(text: str, separator: str, path: FilePath) -> int:
    """How many of the first lines this separator splits."""
    return sum(len(line.cells) > 1 for line in _lines(text[:100_000], separator, path)[:50])


def _is_caption(line: Line, rest: list[Line]) -> bool:
    """Whether a line above the table is a title or a note: a comment, or one that fills few columns."""

    def width(cells: list[str]) -> int:
        return max(column for column, cell in enumerate(cells) if cell) + 1

    widest = max((width(other.cells) for other in rest[:50]), default=1)
    filled = sum(map(bool, line.cells))
    if line.cells[0].startswith("#") and width(line.cells) != widest:
        return True
    return width(line.cells) == 1 or (filled <= 2 and width(line.cells) < widest - 1)
