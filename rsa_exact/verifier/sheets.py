"""The layouts of a table: wide either way up, long, or bare numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.entries import Entry, Path, Reading
from rsa_exact.verifier.written import is_number

_PLACEHOLDER = re.compile(r"|V[0-9]+|Unnamed: [0-9]+|\.\.\.[0-9]+")  # titles that R and pandas make up


def sheet_entries(reading: Reading, lines: Sequence[list[str]]) -> Iterator[Entry]:
    frame, width = reading.frame, max(map(len, lines))
    quotas.require(width * len(lines), quotas.CELLS, f"cells in {reading.place}", "verify a part of it")
    if len(lines) > 1 and lines[0][0] and all(len(line) == len(lines[0]) + 1 for line in lines[1:]):
        lines = [["", *lines[0]], *lines[1:]]  # R's write.table leaves the corner out
    header, *body = lines = [line + [""] * (width - len(line)) for line in lines]
    if bare := _bare_numbers(reading, lines):
        return reading.unlabelled((len(bare), len(bare[0])), (cell for line in bare for cell in line))
    starts_with_entry = header[0] and all(map(frame.knows, header[:-1])) and is_number(header[-1])
    is_one_row = len(body) == 1 and all(map(frame.knows, header))
    if width == len(frame.names) + 1 and starts_with_entry and not is_one_row:  # long, without a header
        header, body = [""] * (width - 1) + ["prob"], list(lines)
    if header[-3:] == ["exact", "decimal", "term"]:  # rsa-exact derive lists named terms below its rows
        body = [line for line in body if not line[-1]]
    if not body:
        raise RSAError(f"{reading.place} has a header and no numbers", "write a row for each result")
    corner = re.split(r"\s*[\\/]\s*", header[0])[0]
    header = [corner if frame.variable(corner) else header[0], *header[1:]]
    columns = list(zip(*body))
    named = {frame.variable(title) for title in header}
    numeric = _number_columns(reading, header, columns)
    if not any(_is_label(reading, header[index], named) for index in numeric):
        return _long(reading, header, columns)
    reading.is_ordered = False
    across = [reading.labels(header[index]) for index in numeric]
    down = _paths(reading, header, columns, set(numeric))
    rows = ([line[index] for index in numeric] for line in body)
    return (
        (row + column, cell)
        for row, cells in zip(down, rows)
        for column, cell in zip(across, cells if any(cells) else ["nan"] * width)  # pandas leaves NaN blank
    )


def _bare_numbers(reading: Reading, lines: Sequence[list[str]]) -> Sequence[list[str]]:
    """The numbers, if there are no labels but those that R and pandas make up."""
    titles = lines[0][not lines[0][0] :]
    is_made_up = all(map(_PLACEHOLDER.fullmatch, titles)) or (not lines[0][0] and _is_counter(titles))
    is_counted = lines[0][0] or _is_counter([line[0] for line in lines[1:]])
    if is_made_up and is_counted and not all(map(reading.frame.knows, titles)):
        lines = [line[not lines[0][0] :] for line in lines[1:]]
    if not all(is_number(cell) for line in lines for cell in line) or not (lines and lines[0]):
        return []
    is_labelled = all(map(reading.frame.knows, lines[0])) or all(reading.frame.knows(x[0]) for x in lines)
    return lines if len(lines) * len(lines[0]) == math.prod(reading.frame.shape) or not is_labelled else []


def _is_label(reading: Reading, title: str, named: set[str | None]) -> bool:
    """Whether a column's title is a value that the query asks about, of a variable without its own column."""
    frame = reading.frame
    return any(
        (position := frame.axes[name].find(label)) is not None and position == frame.fixed.get(name, position)
        for _, label in reading.labels(title)
        for name in {*frame.names, *frame.fixed} - named
    )


def _is_numeric(column: Sequence[str]) -> bool:
    """Whether most cells are numbers, so that a stray word is reported as one."""
    filled = [cell for cell in column if cell]
    return 2 * sum(map(is_number, filled)) > len(filled) or not filled


def _is_counter(column: Sequence[str]) -> bool:
    counts = ([str(first + row) for row in range(len(column))] for first in (0, 1))
    return list(column) in counts


def _number_columns(reading: Reading, header: Sequence[str], columns: Sequence[Sequence[str]]) -> list[int]:
    """Those of a wide table. Labels that are numbers themselves must come before them."""
    frame, found = reading.frame, list[int]()
    for index, (title, column) in enumerate(zip(header, columns)):
        if frame.variable(title) or (not title and index == 0 and len(frame.names) > 1):
            continue
        if title and _is_label(reading, title, set()):
            found += [index] * bool(index or _is_numeric(column))
        elif _is_numeric(column) and (found or not (all(map(frame.knows, column)) or _is_counter(column))):
            found.append(index)
    return found


def _long(reading: Reading, header: Sequence[str], columns: Sequence[Sequence[str]]) -> Iterator[Entry]:
    frame = reading.frame
    others = [i for i, title in enumerate(header) if not frame.variable(title) and _is_numeric(columns[i])]
    unlike_labels = [
        i for i in others if not _is_counter(columns[i]) and not all(map(frame.knows, columns[i]))
    ]
    titles = [header[index] for index in (unlike_labels if len(unlike_labels) == 1 else others)]
    title = reading.number_title(titles)
    chosen = max(index for index in others if header[index] == title)
    paths = _paths(reading, header, columns, {chosen})
    return ((path, cell or "NA") for path, cell in zip(paths, columns[chosen]))


def _paths(
    reading: Reading, header: Sequence[str], columns: Sequence[Sequence[str]], numeric: set[int]
) -> list[Path]:
    """The labels of each row."""
    paths: list[Path] = [()] * len(columns[0])
    named = {reading.frame.variable(title) for title in header} - {None}
    for index, (title, column) in enumerate(zip(header, columns)):
        if index in numeric or (named and not title and _is_counter(column)):  # R's row names
            continue
        labels = {cell: reading.labels(cell, title) for cell in set(column)}
        if len(set(map(len, labels.values()))) > 1:
            labels = {cell: ((title, cell),) for cell in labels}
        paths = [path + labels[cell] for path, cell in zip(paths, column)]
    return paths
