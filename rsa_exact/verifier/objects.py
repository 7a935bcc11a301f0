"""The entries of parsed JSON and of Python objects: dicts, lists, arrays and pandas."""

from __future__ import annotations

import math
from collections.abc import ItemsView, Iterator, Mapping, Sequence
from typing import Any

from rsa_exact.distributions.labels import label_text
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.entries import DEEPEST, Entry, Path, Reading, frozen
from rsa_exact.verifier.sheets import sheet_entries
from rsa_exact.verifier.written import is_number, spell


def object_entries(reading: Reading, data: Any, path: Path = (), depth: int = 0) -> Iterator[Entry]:
    if depth > DEEPEST:
        raise RSAError(f"{reading.place} is nested too deeply", "nest it one level for each variable")
    if _is_pandas(data):
        yield from _pandas(reading, data, path)
    elif isinstance(data, Mapping):
        yield from _mapping(reading, data, path, depth + 1)
    elif hasattr(data, "__array__") and len(getattr(data, "shape", ())):
        import numpy as np

        array = np.asarray(data)
        if array.dtype.names:  # records
            yield from _sheet(reading, [array.dtype.names, *array.flat], path)
        elif array.dtype.kind in "OU":  # it may hold labels
            yield from _list(reading, array.tolist(), path, depth + 1)
        else:
            yield from reading.unlabelled(array.shape, array.flat, path)
    elif isinstance(data, list | tuple | Iterator | ItemsView):
        yield from _list(reading, list(data), path, depth + 1)
    else:
        yield path, spell(data)


def _mapping(reading: Reading, data: Mapping[Any, Any], path: Path, depth: int) -> Iterator[Entry]:
    lists = {key: value for key, value in data.items() if isinstance(value, list)}
    if "probs" in lists and "support" in lists:  # WebPPL
        if len(lists["probs"]) != len(lists["support"]):
            raise RSAError(f"{reading.place}: probs and support differ in length", "write the whole result")
        for outcome, number in zip(lists["support"], lists["probs"]):
            yield path + reading.labels(outcome), spell(number)
    elif lists.keys() == {"columns", "index", "data"}:  # pandas
        rows = [row if isinstance(row, list) else [row] for row in data["data"]]
        yield from _sheet(
            reading, [["", *data["columns"]], *([x, *row] for x, row in zip(data["index"], rows))], path
        )
    elif "rows" in lists and not reading.frame.knows("rows"):  # rsa-exact derive
        yield from _list(reading, lists["rows"], path, depth)
    elif len(lists) == len(data) > 1 and any(isinstance(k, str) and reading.frame.variable(k) for k in data):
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
    frame = reading.frame
    names = [item.name for item in data if _is_pandas(item) and item.ndim == 1 and item.name is not None]
    if len(names) == len(data) and all(frame.knows(label_text(name)) for name in names):
        for name, item in zip(names, data):
            yield from object_entries(reading, item, path + reading.labels(name), depth)
    elif len(data) == len(frame.rows) and all(_is_labelled_row(reading, item) for item in data):
        for labels, item in zip(reading.in_order([(frame.given, list(frame.rows))]), data):
            yield from object_entries(reading, item, path + labels, depth)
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
    is_long = len(shape) == 2 and shape[1] == len(reading.frame.names) + 1 > 1
    is_array = math.prod(shape) == math.prod(reading.frame.shape) and all(is_number(spell(x)) for x in flat)
    if is_long and not is_array:  # rows of labels, each with its number last
        for *labels, number in data:
            yield path + tuple(("", label_text(frozen(label))) for label in labels), spell(number)
    else:
        yield from reading.unlabelled(shape, flat, path)


def _record(reading: Reading, record: Mapping[Any, Any], path: Path, depth: int) -> Iterator[Entry]:
    fields = {str(title): value for title, value in record.items()}
    others = [title for title in fields if not reading.frame.variable(title)]
    numeric = [t for t in others if _holds_results(fields[t]) or is_number(spell(fields[t]))]
    numbers = fields.pop(reading.number_title(numeric))
    for title in sorted(fields):
        path += reading.labels(fields[title], title) if title != "exact" else ()
    yield from object_entries(reading, numbers, path, depth)


def _pandas(reading: Reading, data: Any, path: Path) -> Iterator[Entry]:
    def labels(index: Any) -> list[Path]:
        titles = [str(name or "") for name in index.names]
        if len(titles) == 1:
            return [reading.labels(key, titles[0]) for key in index]
        return [tuple(zip(titles, map(label_text, key))) for key in index]

    def is_default(index: Any) -> bool:
        return type(index).__name__ == "RangeIndex" and index.name is None

    if all(map(is_default, data.axes)):
        yield from reading.unlabelled(data.shape, data.to_numpy().flat, path)
    elif data.ndim == 1:
        yield from ((path + key, spell(x)) for key, x in zip(labels(data.index), data.to_numpy()))
    elif data.columns.nlevels > 1 or data.columns.name:
        for column, key in enumerate(labels(data.columns)):
            yield from _pandas(reading, data.iloc[:, column], path + key)
    else:
        table = data if is_default(data.index) else data.reset_index(allow_duplicates=True)
        titles = [] if table is data else [str(name or "") for name in data.index.names]
        header = [*titles, *map(label_text, data.columns)]
        columns = [table.iloc[:, column].to_numpy() for column in range(len(header))]
        yield from _sheet(reading, [header, *zip(*columns)], path)


def _sheet(reading: Reading, lines: Sequence[Sequence[Any]], path: Path) -> Iterator[Entry]:
    if lines[0]:
        entries = sheet_entries(reading, [list(map(spell, line)) for line in lines])
        yield from ((path + labels, number) for labels, number in entries)


def _is_pandas(value: object) -> bool:
    return hasattr(value, "axes") and hasattr(value, "to_numpy")


def _is_item(value: Any) -> bool:
    """Whether this is a (key, value) pair that an array or a long table could not hold."""
    if not isinstance(value, list | tuple) or len(value) != 2:
        return False
    key, held = value
    is_joint = isinstance(key, list | tuple) and not isinstance(held, list | tuple)
    return is_joint or isinstance(held, Mapping) or _is_pandas(held)


def _is_labelled_row(reading: Reading, value: Any) -> bool:
    """Whether this is one given's distribution, with labels for its outcomes alone."""
    if _holds_results(value) or _is_pandas(value):
        return True
    frame = reading.frame
    return isinstance(value, Mapping) and all(
        not frame.variable(str(key))
        and len(labels := reading.labels(key)) == len(frame.variables)
        and all(frame.knows(label) for _, label in labels)
        and is_number(spell(number))
        for key, number in value.items()
    )


def _holds_results(value: object) -> bool:
    return isinstance(value, Mapping) and "probs" in value and "support" in value
