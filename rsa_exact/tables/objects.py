"""The entries of parsed JSON and of Python objects: dicts, lists, arrays and pandas."""

from __future__ import annotations

import math
from collections.abc import ItemsView, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rsa_exact.distributions.labels import label_text
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.entries import DEEPEST, Entry, Path, Reading, frozen, path_at
from rsa_exact.tables.layouts import sheet_block
from rsa_exact.tables.sheet import GAP, frame_sheet, is_default, is_pandas, object_sheet
from rsa_exact.tables.spellings import ArrayRows
from rsa_exact.tables.written import is_number, spell


def object_entries(reading: Reading, data: Any, path: Path = (), depth: int = 0) -> Iterator[Entry]:
    if depth > DEEPEST:
        raise RSAError(f"{reading.place} is nested too deeply", "nest it one level for each variable")
    if is_pandas(data):
        yield from _pandas(reading, data, path)
    elif isinstance(data, Mapping):
        yield from _mapping(reading, data, path, depth + 1)
    elif hasattr(data, "__array__") and len(getattr(data, "shape", ())):
        array = np.asarray(data)
        if array.dtype.names:  # records
            yield from _sheet(reading, [array.dtype.names, *array.flat], path)
        elif array.dtype.kind in "OU":  # it may hold labels
            yield from _list(reading, array.tolist(), path, depth + 1)
        else:
            table = array.reshape(-1, array.shape[-1]) if array.size else array[:0]
            yield path, reading.unlabelled(array.shape, ArrayRows(table), bool(path))
    elif isinstance(data, list | tuple | Iterator | ItemsView):
        yield from _list(reading, list(data), path, depth + 1)
    else:
        yield path, spell(data)


def _mapping(reading: Reading, data: Mapping[Any, Any], path: Path, depth: int) -> Iterator[Entry]:
    lists = {key: value for key, value in data.items() if isinstance(value, list)}
    are_columns = len(lists) == len(data) > 1
    if "probs" in lists and "support" in lists:  # WebPPL
        if len(lists["probs"]) != len(lists["support"]):
            raise RSAError(f"{reading.place}: probs and support differ in length", "write the whole result")
        for outcome, number in zip(lists["support"], lists["probs"]):
            yield path + reading.labels(outcome), spell(number)
    elif lists.keys() == {"columns", "index", "data"}:  # pandas
        rows = [row if isinstance(row, list) else [row] for row in data["data"]]
        labelled = [[label, *row] for label, row in zip(data["index"], rows)]
        yield from _sheet(reading, [["", *data["columns"]], *labelled], path)
    elif "rows" in lists and not reading.grid.knows("rows"):  # rsa-exact derive
        yield from _list(reading, lists["rows"], path, depth)
    elif are_columns and any(map(reading.grid.variable, reading.renamed(list(map(str, data))))):
        if len(set(map(len, lists.values()))) > 1:
            raise RSAError(f"{reading.place} has columns of different lengths", "give each row every column")
        yield from _list(reading, [dict(zip(data, row)) for row in zip(*data.values())], path, depth)
    elif hasattr(data, "cells") and hasattr(data, "decimals"):  # a Table of ours
        for key, number in zip(data.cells.keys, data.decimals(30).values()):
            yield path + tuple(zip(data.cells.names, map(label_text, key))), number
    else:
        for key, value in data.items():
            yield from object_entries(reading, value, path + reading.labels(key), depth)


def _list(reading: Reading, data: Sequence[Any], path: Path, depth: int) -> Iterator[Entry]:
    grid = reading.grid
    names = [item.name for item in data if is_pandas(item) and item.ndim == 1 and item.name is not None]
    if len(names) == len(data) and all(grid.knows(label_text(name)) for name in names):
        for name, item in zip(names, data):
            yield from object_entries(reading, item, path + reading.labels(name), depth)
    elif len(data) == len(grid.rows) and all(_is_labelled_row(reading, item) for item in data):
        slots = reading.in_order([(grid.given, list(grid.rows))])
        for at, item in enumerate(data):
            yield from object_entries(reading, item, path + path_at(slots, at), depth)
    elif all(map(_is_item, data)):
        for key, item in data:
            yield from object_entries(reading, item, path + reading.labels(key), depth)
    elif not all(isinstance(item, Mapping) for item in data):
        yield from _nested_lists(reading, data, path)
    elif any(isinstance(value, Mapping | list | tuple) for item in data for value in item.values()):
        for item in data:
            yield from _record(reading, item, path, depth)
    else:
        titles = list(dict.fromkeys(title for item in data for title in item))
        quotas.require(len(titles) * len(data), quotas.CELLS, f"cells in {reading.place}", "verify a part")
        yield from _sheet(reading, [titles, *([item.get(t, "") for t in titles] for item in data)], path)


def _nested_lists(reading: Reading, data: Sequence[Any], path: Path) -> Iterator[Entry]:
    shape, flat = [len(data)], list(data)
    while flat and all(isinstance(item, list | tuple) or getattr(item, "ndim", 0) for item in flat):
        if len(set(map(len, flat))) > 1 or len(shape) > DEEPEST:
            raise RSAError(f"{reading.place} has lists of different lengths", "give every row every number")
        shape.append(len(flat[0]))
        flat = [item for row in flat for item in row]
    is_long = len(shape) == 2 and shape[1] == len(reading.grid.names) + 1 > 1
    is_array = math.prod(shape) == math.prod(reading.grid.shape) and all(is_number(spell(x)) for x in flat)
    if is_long and not is_array:  # rows of labels, each with its number last
        for *labels, number in data:
            yield path + tuple(("", label_text(frozen(label))) for label in labels), spell(number)
    else:
        yield path, reading.unlabelled(shape, [spell(x).replace(GAP, " ") for x in flat], bool(path))


def _record(reading: Reading, record: Mapping[Any, Any], path: Path, depth: int) -> Iterator[Entry]:
    fields = dict(zip(reading.renamed(list(map(str, record))), record.values()))
    others = [title for title in fields if not reading.grid.variable(title)]
    numeric = [t for t in others if _holds_results(fields[t]) or is_number(spell(fields[t]))]
    numbers = fields.pop(reading.number_title(numeric))
    for title in sorted(fields):
        path += reading.labels(fields[title], title) if title != "exact" else ()
    yield from object_entries(reading, numbers, path, depth)


def _pandas(reading: Reading, data: Any, path: Path) -> Iterator[Entry]:
    def labels(index: Any) -> list[Path]:
        titles = reading.renamed([str(name or "") for name in index.names])
        if len(titles) == 1:
            return [reading.labels(key, titles[0]) for key in index]
        return [tuple(zip(titles, map(label_text, key))) for key in index]

    if all(map(is_default, data.axes)):
        yield from object_entries(reading, data.to_numpy(), path)
    elif data.ndim == 1:
        yield from ((path + key, spell(x)) for key, x in zip(labels(data.index), data.to_numpy()))
    elif data.columns.nlevels > 1 or data.columns.name:
        for column, key in enumerate(labels(data.columns)):
            yield from _pandas(reading, data.iloc[:, column], path + key)
    elif data.size:
        yield path, sheet_block(reading, frame_sheet(data.rename(columns=label_text), reading.place))


def _sheet(reading: Reading, lines: Sequence[Sequence[Any]], path: Path) -> Iterator[Entry]:
    if lines[0]:
        yield path, sheet_block(reading, object_sheet(lines[0], lines[1:], reading.place))


def _is_item(value: Any) -> bool:
    """Whether this is a (key, value) pair that an array or a long table could not hold."""
    if not isinstance(value, list | tuple) or len(value) != 2:
        return False
    key, held = value
    is_joint = isinstance(key, list | tuple) and not isinstance(held, list | tuple)
    return is_joint or isinstance(held, Mapping) or is_pandas(held)


def _is_labelled_row(reading: Reading, value: Any) -> bool:
    """Whether this is one given's distribution, with labels for its outcomes alone."""
    if _holds_results(value) or is_pandas(value):
        return True
    grid = reading.grid
    return isinstance(value, Mapping) and all(
        not grid.variable(str(key))
        and len(labels := reading.labels(key)) == len(grid.variables)
        and all(grid.knows(label) for _, label in labels)
        and is_number(spell(number))
        for key, number in value.items()
    )


def _holds_results(value: object) -> bool:
    return isinstance(value, Mapping) and "probs" in value and "support" in value
