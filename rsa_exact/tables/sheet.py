"""A header and records, from a text file, a workbook or a data frame, as people keep them."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

from rsa_exact.support import files
from rsa_exact.support.errors import RSAError, remark, shorten
from rsa_exact.tables.columns import is_called, using
from rsa_exact.tables.written import is_number, spell

GAP = "\x1f"  # between the cells of a row
MADE_UP = re.compile(r"|V[0-9]+|Unnamed: [0-9]+|\.\.\.[0-9]+")  # titles that R and pandas make up
_COMMA_DECIMAL = re.compile(r"[-+−]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?\s*%?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_COMMENTS = ("#", "```")
_GLANCE = 50  # lines


@dataclass(frozen=True)
class Sheet:
    """Trimmed text, as wide in each row as in the header. A row is one string, to save memory."""

    place: str  # for messages
    header: list[str]
    rows: list[str]
    lines: Sequence[int]  # where each row stands in the file
    overflow: int = 0  # the first line with cells that the header does not reach
    blanks: int = 0  # the empty rows that were left out from among the others

    def records(self) -> Iterator[tuple[int, list[str]]]:
        return ((line, row.split(GAP)) for line, row in zip(self.lines, self.rows))

    def column(self, index: int) -> list[str]:
        after = len(self.header) - index
        if index < after:  # a long row is split from its nearer end
            return [row.split(GAP, index + 1)[index] for row in self.rows]
        return [row.rsplit(GAP, after)[-after] for row in self.rows]

    def columns(self, indices: Sequence[int]) -> Iterable[Sequence[str]]:
        if len(indices) < 10:
            return map(self.column, indices)
        return zip(*(row.split(GAP) for row in self.with_columns(indices).rows))

    def find(self, role: str) -> int | None:
        """The column with this title: exactly, or else in any case and number."""
        found = [index for index, title in enumerate(self.header) if title == role]
        found = found or [index for index, title in enumerate(self.header) if is_called(title, role)]
        if len(found) > 1:
            raise RSAError(f"{self.place} has two {role} columns", "remove one, or rename it")
        return found[0] if found else None

    def with_columns(self, indices: Sequence[int]) -> Sheet:
        """The indices ascend."""
        if indices and indices[-1] - indices[0] == len(indices) - 1:  # neighbours, cut out in one piece
            before, after = indices[0], len(self.header) - 1 - indices[-1]
            rows = [row.split(GAP, before)[-1].rsplit(GAP, after)[0] for row in self.rows]
        else:
            kept = list(map(set(indices).__contains__, range(len(self.header))))
            rows = [GAP.join(compress(row.split(GAP), kept)) for row in self.rows]
        return replace(self, header=[self.header[index] for index in indices], rows=rows)

    def with_rows(self, kept: Sequence[bool]) -> Sheet:
        return replace(self, rows=list(compress(self.rows, kept)), lines=list(compress(self.lines, kept)))


def read_sheet(source: Any, columns: Mapping[str, str] | None = None, roles: Collection[str] = ()) -> Sheet:
    """The table in a file or a data frame. A column that `columns` gives one of the roles has it as title."""
    if is_pandas(source) and source.ndim == 2:
        sheet = frame_sheet(source, "the data frame")
    elif not isinstance(source, str | os.PathLike):
        raise RSAError(f"a {type(source).__name__} is not a table", "give a file's path or a data frame")
    elif is_workbook(source):
        sheet = workbook_sheet(source)
    else:
        sheet = text_sheet(files.read_decoded(source), source)
    if sheet.overflow:
        raise RSAError(
            f"{sheet.place}, line {sheet.overflow} has more cells than the header",
            "give each column a title, and quote any decimal comma",
        )
    with using(columns) as chosen:
        return replace(sheet, header=chosen.renamed(sheet.header, roles))


def is_workbook(path: files.FilePath) -> bool:
    return Path(path).suffix.lower() in files.WORKBOOKS


def is_pandas(value: object) -> bool:
    return hasattr(value, "axes") and hasattr(value, "to_numpy")


def object_sheet(header: Iterable[Any], records: Iterable[Iterable[Any]], place: str) -> Sheet:
    titles = list(map(spell, header))
    rows = [_joined(map(spell, record), len(titles)) for record in records]
    return Sheet(place, titles, rows, range(2, len(rows) + 2))


def frame_sheet(frame: Any, place: str) -> Sheet:
    """The index comes first, unless it only counts the rows."""
    titles = [] if is_default(frame.index) else [name or "" for name in frame.index.names]
    columns = [*map(frame.index.get_level_values, range(len(titles))), *(part for _, part in frame.items())]
    return object_sheet([*titles, *frame.columns], zip(*(part.to_numpy() for part in columns)), place)


def is_default(index: Any) -> bool:
    return type(index).__name__ == "RangeIndex" and index.name is None


def workbook_sheet(path: files.FilePath) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(files.read_bytes(path)))
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        pages = [page for page in sheets if page.start]
        pages.sort(key=lambda page: page.width < 2)  # a cover comes last
        records = pages[0].to_python(skip_empty_area=False) if pages else []
    except CalamineError as error:
        raise RSAError(f"cannot read the workbook {path}: {shorten(str(error))}", "save it as CSV") from None
    if pages[1:]:
        remark(f"{path} has several sheets, and {pages[0].name} was read")
    cells = ([spell(x).removesuffix(".0" * isinstance(x, float)) for x in record] for record in records)
    rows = [_joined(row, len(row)) for row in cells]
    return _tidied(rows, range(1, len(rows) + 1), str(path))


def text_sheet(text: str, path: files.FilePath) -> Sheet:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace(GAP, " ").split("\n")
    if declared := re.match(r'"?sep=(.)"?[\s,;]*$', lines[0], re.IGNORECASE):
        lines[0] = ""
    separator = declared[1] if declared else _separator(lines)
    if separator != " " and '"' not in text:  # nothing is quoted, so there is no need to look at each cell
        rows = [line.replace(separator, GAP) for line in lines]
        if not text.isascii() or any(space in text for space in " \t\v\f".replace(separator, "")):
            rows = [GAP.join(map(str.strip, row.split(GAP))) for row in rows]
        return _tidied(rows, range(1, len(rows) + 1), str(path))
    if separator == " ":
        lines = ["" if line.startswith("#") else line.strip() for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, numbers = [], []
    try:
        for cells in reader:
            rows.append(GAP.join(map(str.strip, cells)))
            numbers.append(reader.line_num)
    except csv.Error as error:
        raise RSAError(f"{path}, line {reader.line_num}: {error}", "look for an unclosed quote") from None
    return _tidied(rows, numbers, str(path))


def _separator(lines: Iterable[str]) -> str:
    """The mark that splits most of the first lines. Spaces come last, as write.table and savetxt use them."""
    filled = (line for line in lines if line.strip() and not line.startswith(_COMMENTS))
    first = [line[:2_000].strip(" ") for line in islice(filled, _GLANCE)]

    def split(mark: str) -> list[list[str]]:
        records = (next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in first)
        return [cells for cells in records if len(cells) > 1]

    best, spaced = max("\t;|,", key=lambda mark: len(split(mark))), split(" ")
    if any(re.match(r'"[^"]*" +["0-9]', line) for line in first[:2]):
        return " "
    has_numbers = all(any(is_number(x) or x.lower() in ("true", "false") for x in row) for row in spaced[-1:])
    return " " if not split(best) and has_numbers and 2 * len(spaced) > len(first) else best


def _tidied(rows: Sequence[str], lines: Sequence[int], place: str) -> Sheet:
    """Without empty rows and columns, titles and comments, and with decimal points."""
    blanks = [line for line, row in zip(lines, rows) if not row]
    kept = [bool(row.strip(GAP)) and not (row.startswith(_COMMENTS) and _width(row) == 1) for row in rows]
    rows, lines = list(compress(rows, kept)), list(compress(lines, kept))
    starts = (at for at, row in enumerate(rows) if not _is_caption(row, rows[at + 1 : at + _GLANCE]))
    if (start := next(starts, None)) is None:
        raise RSAError(
            f"{place} has no table", "it needs a header and rows, with commas or tabs between cells"
        )
    top, *rows = _with_points(rows[start:], lines[start:], place)
    sheet = _squared(Sheet(place, top.split(GAP), rows, lines[start + 1 :]))
    return replace(sheet, blanks=sum(lines[start] < line < lines[-1] for line in blanks))


def _squared(sheet: Sheet) -> Sheet:
    """As wide in each row as in the header, and without the columns that are empty throughout."""
    header, rows, overflow = sheet.header, sheet.rows, 0
    widths = {row.count(GAP) + 1 for row in rows}
    if header[0] and widths == {len(header) + 1} and any(not row.endswith(GAP) for row in rows):
        header = ["", *header]  # R's write.table leaves the corner out
    width = max([len(header), *widths])
    if widths != {len(header)}:
        overflow = next((line for line, row in zip(sheet.lines, rows) if _width(row) > len(header)), 0)
        rows = [row + GAP * (width - 1 - row.count(GAP)) for row in rows]
    sheet = replace(sheet, header=header + [""] * (width - len(header)), rows=rows, overflow=overflow)
    untitled = [index for index, title in enumerate(sheet.header) if not title]
    empty = set(untitled).difference(compress(untitled, map(any, sheet.columns(untitled))))
    return sheet.with_columns([index for index in range(width) if index not in empty])


def _is_caption(row: str, rest: Sequence[str]) -> bool:
    """Whether a row above the table is a title or a note: a comment, or one that fills few columns."""
    width, widest = _width(row), max(map(_width, rest), default=0)
    if rest and row.startswith("#") and width != widest:
        return True
    return width == 1 < widest or (sum(map(bool, row.split(GAP))) <= 2 and width < widest - 1)


def _with_points(rows: Sequence[str], lines: Sequence[int], place: str) -> Sequence[str]:
    parted = ((line, row.split(GAP)) for line, row in zip(lines, rows) if "," in row)
    commas = ((line, cell) for line, cells in parted for cell in filter(_COMMA_DECIMAL.fullmatch, cells))
    if (first := next(commas, None)) is None:
        return rows
    if _THOUSANDS.fullmatch(first[1]) and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        raise RSAError(
            f"{place}, line {first[0]}: {first[1]} may have a decimal comma or a thousands separator",
            "write numbers with a decimal point and no separator",
        )

    def pointed(cell: str) -> str:
        return cell.replace(",", ".") if _COMMA_DECIMAL.fullmatch(cell) else cell

    return [GAP.join(map(pointed, row.split(GAP))) for row in rows]


def _width(row: str) -> int:
    """Up to its last filled cell."""
    return row.rstrip(GAP).count(GAP) + 1


def _joined(cells: Iterable[str], width: int) -> str:
    texts = [cell.replace(GAP, " ") for cell in cells]
    return GAP.join(texts[:width] + [""] * (width - len(texts)))
