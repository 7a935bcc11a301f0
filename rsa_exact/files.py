"""Reading users' files, and writing ours whole or not at all."""

from __future__ import annotations

import csv
import io
import os
import re
import signal
import threading
from pathlib import Path
from typing import NamedTuple

from flint import fmpq

from rsa_exact import limits
from rsa_exact.algebra.reading import read_text as read_typed
from rsa_exact.errors import RSAError

FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath, most: int = limits.FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise RSAError(f"cannot read {path}: {getattr(error, 'strerror', error)}", "check the path") from None
    limits.require(len(data), most, f"bytes in {path}", "use a smaller file")
    return data


def read_text(path: FilePath) -> str:
    """A file that a spreadsheet may have saved, in any of the encodings that they use."""
    import chardet

    data = read_bytes(path)
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    try:
        return data.decode(
            chardet.detect(data, max_bytes=len(data) + 1, include_encodings=encodings)["encoding"] or ""
        )
    except (LookupError, UnicodeError):
        raise RSAError(f"{path} is not a text file", "save it as CSV, in UTF-8") from None


def write(path: FilePath, data: bytes) -> None:
    """Replace the file in one step. Ctrl-C waits for the moment that this takes."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}-{threading.get_ident()}.partial")
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
    try:
        if target.exists() and not target.is_file():  # a pipe or a device, such as /dev/stdout
            Path(path).write_bytes(data)
        else:
            partial.write_bytes(data)
            partial.replace(target)
    except OSError as error:
        raise RSAError(f"cannot write {path}: {error.strerror}", "check that its folder exists") from None
    finally:
        if partial.exists():
            partial.unlink()
        if blocked is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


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
        return read_typed(self.decimal(cell))


_COMMA_DECIMAL = re.compile(r"[-+−]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?\s*%?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def read_grid(path: FilePath) -> Grid:
    text = read_text(path)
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
