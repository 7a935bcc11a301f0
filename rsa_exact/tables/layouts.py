"""The layouts of a table of results: wide either way up, long, or bare numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.tables.columns import corner_name
from rsa_exact.tables.entries import NUMBER_TITLE, Block, Reading, Slot, slots_of
from rsa_exact.tables.sheet import GAP, MADE_UP, Sheet
from rsa_exact.tables.written import is_number


def sheet_block(reading: Reading, sheet: Sheet) -> Block:
    grid, width = reading.grid, len(sheet.header)
    quotas.require((width - 1) * len(sheet.rows), quotas.CELLS, f"cells in {reading.place}", "verify a part")
    header = reading.renamed(sheet.header)
    if header == sheet.header and (bare := _bare_numbers(reading, sheet)):
        return reading.unlabelled((len(bare), bare[0].count(GAP) + 1), bare)
    starts_with_entry = header[0] and all(map(grid.knows, header[:-1])) and is_number(header[-1])
    is_one_row = len(sheet.rows) == 1 and all(map(grid.knows, header))
    if width == len(grid.names) + 1 and starts_with_entry and not is_one_row:  # long, without a header
        sheet = replace(sheet, rows=[GAP.join(header), *sheet.rows], lines=[1, *sheet.lines])
        header = [""] * (width - 1) + ["prob"]
    if header[-3:] == ["exact", "decimal", "term"]:  # rsa-exact derive lists named terms below its rows
        sheet = sheet.with_rows([not term for term in sheet.column(width - 1)])
    if not sheet.rows:
        raise RSAError(f"{reading.place} has a header and no numbers", "write a row for each result")
    if grid.variable(corner := corner_name(header[0])):
        header[0] = corner
    sheet = _selected(reading, replace(sheet, header=header))
    header, named = sheet.header, {grid.variable(title) for title in sheet.header}
    numeric = _number_columns(reading, sheet)
    if reading.has_value(header) or not any(_is_label(reading, header[index], named) for index in numeric):
        value = _value_column(reading, sheet)
        return Block(_down(reading, sheet, [value], 1), [cell or "NA" for cell in sheet.column(value)])
    reading.is_ordered = False
    totals = [index for index in numeric if reading.is_total(header[index])]
    kept = [index for index in numeric if index not in totals]
    across = slots_of(reading, [reading.labels(header[index]) for index in kept])
    blank = GAP.join(["nan"] * len(kept))  # pandas leaves NaN blank
    rows = [row if row.strip(GAP) else blank for row in sheet.with_columns(kept).rows]
    return Block(_down(reading, sheet, numeric, len(kept)) + across, rows)


def _sample(sheet: Sheet) -> list[Sequence[str]]:
    """The top of each column, which is enough to tell what it holds."""
    return list(zip(*(row.split(GAP) for row in sheet.rows[: max(10, 20_000 // len(sheet.header))])))


def _bare_numbers(reading: Reading, sheet: Sheet) -> Sequence[str]:
    """The rows of numbers, if there are no labels but those that R and pandas make up."""
    grid, is_counted = reading.grid, not sheet.header[0]
    titles = sheet.header[is_counted:]
    is_made_up = all(map(MADE_UP.fullmatch, titles)) or (is_counted and _is_counter(titles))
    if is_made_up and (not is_counted or _is_counter(sheet.column(0))) and not all(map(grid.knows, titles)):
        sheet = sheet.with_columns(range(is_counted, len(sheet.header)))
    elif len(sheet.header) > 1 or is_number(sheet.header[0]):  # otherwise it is one column, under a title
        if not all(map(is_number, sheet.header)):
            return []
        sheet = replace(sheet, rows=[GAP.join(sheet.header), *sheet.rows])
    if not (sheet.rows and sheet.header and all(all(map(is_number, part)) for part in _sample(sheet))):
        return []
    is_labelled = all(map(grid.knows, sheet.rows[0].split(GAP))) or all(map(grid.knows, sheet.column(0)))
    has_every_cell = len(sheet.rows) * len(sheet.header) == math.prod(grid.shape)
    return sheet.rows if has_every_cell or not is_labelled else []


def _selected(reading: Reading, sheet: Sheet) -> Sheet:
    """The rows for the values that are set. A column such as `cost` may only describe its row instead."""
    grid = reading.grid
    for name, axis in grid.settings.items():
        has_other_numbers = any(NUMBER_TITLE.fullmatch(title) for title in sheet.header if title != name)
        is_taken = grid.knows(name) or grid.variable(name)
        holds_results = NUMBER_TITLE.fullmatch(name) and not has_other_numbers
        if is_taken or holds_results or (index := sheet.find(name)) is None or len(sheet.header) == 1:
            continue
        column = sheet.column(index)
        if name == "alpha" or _has_repeats(reading, sheet, index):
            is_wanted = {text: axis.find(text) is not None for text in dict.fromkeys(column)}
            if not any(is_wanted.values()):
                raise RSAError(
                    f"{reading.place} has no rows for {axis.describe(0)}",
                    f"set {name} to a value that it has: {shorten(', '.join(is_wanted))}",
                )
            sheet = sheet.with_rows(list(map(is_wanted.__getitem__, column)))
        sheet = sheet.with_columns([other for other in range(len(sheet.header)) if other != index])
    return sheet


def _has_repeats(reading: Reading, sheet: Sheet, setting: int) -> bool:
    """Whether two rows have the same labels."""
    grid = reading.grid
    labels = [
        index
        for index, (title, top) in enumerate(zip(sheet.header, _sample(sheet)))
        if index != setting
        and (grid.variable(title) or (all(map(grid.knows, top)) and not grid.knows(title)))
    ]
    return len(set(sheet.with_columns(labels).rows)) < len(sheet.rows)


def _is_label(reading: Reading, title: str, named: set[str | None]) -> bool:
    """Whether a column's title is a value that the query asks about, of a variable without its own column."""
    grid = reading.grid
    return any(
        (position := grid.axes[name].find(label)) is not None and position == grid.fixed.get(name, position)
        for _, label in reading.labels(title)
        for name in {*grid.names, *grid.fixed} - named
    )


def _is_numeric(column: Sequence[str]) -> bool:
    """Whether most cells are numbers, so that a stray word is reported as one."""
    filled = [cell for cell in column if cell]
    return 2 * sum(map(is_number, filled)) > len(filled) or not filled


def _is_counter(column: Sequence[str]) -> bool:
    return any(all(cell == str(n) for n, cell in enumerate(column, first)) for first in (0, 1))


def _number_columns(reading: Reading, sheet: Sheet) -> list[int]:
    """Those of a wide table. Labels that are numbers themselves must come before them."""
    grid, found = reading.grid, list[int]()
    for index, (title, top) in enumerate(zip(sheet.header, _sample(sheet))):
        if grid.variable(title) or (not title and index == 0 and len(grid.names) > 1):
            continue
        if title and _is_label(reading, title, set()):
            found += [index] * bool(index or _is_numeric(top))
        elif _is_numeric(top) and (found or not (all(map(grid.knows, top)) or _is_counter(top))):
            found.append(index)
    return found


def _value_column(reading: Reading, sheet: Sheet) -> int:
    grid, header, tops = reading.grid, sheet.header, _sample(sheet)
    if reading.has_value(header):
        return header.index("value")
    others = [i for i, title in enumerate(header) if not grid.variable(title) and _is_numeric(tops[i])]
    unlike_labels = [i for i in others if not _is_counter(tops[i]) and not all(map(grid.knows, tops[i]))]
    title = reading.number_title([header[i] for i in (unlike_labels if len(unlike_labels) == 1 else others)])
    return max(index for index in others if header[index] == title)


def _down(reading: Reading, sheet: Sheet, numeric: Sequence[int], each: int) -> list[Slot]:
    """The labels of the rows."""
    slots, is_named = [], any(map(reading.grid.variable, sheet.header))
    indices = sorted(set(range(len(sheet.header))).difference(numeric))
    for title, column in zip((sheet.header[index] for index in indices), sheet.columns(indices)):
        if is_named and not title and _is_counter(column):  # R's row names
            continue
        paths = {cell: reading.labels(cell, title) for cell in dict.fromkeys(column)}
        if len(set(map(len, paths.values()))) > 1:
            paths = {cell: ((title, cell),) for cell in paths}
        for slot in slots_of(reading, list(paths.values())):
            slots.append(Slot(slot.title, list(map(dict(zip(paths, slot.labels)).__getitem__, column)), each))
    return slots
