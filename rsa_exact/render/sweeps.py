"""A sweep's floats in each format. JSON and CSV come in pieces, since the text may not fit in memory."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import assignments, label_json
from rsa_exact.render.answers import as_csv, csv_label
from rsa_exact.render.document import Document
from rsa_exact.render.typed import typed
from rsa_exact.support import quotas

if TYPE_CHECKING:
    from rsa_exact.algebra.floats import Floats

_PIECE = 100_000  # numbers


def sweep_document(cells: Cells, points: Mapping[str, Floats], table: Floats, digits: int) -> Document:
    quotas.require(table.size, quotas.SHOWN_CELLS, "points x rows in a table for reading", "use --format csv")
    lines = ([f"{x:.{min(digits, 10)}g}" for x in (*point, *row)] for point, row in _lines(points, table))
    return Document().table([*map(typed, points), *_titles(cells)], list(lines), len(points))


def sweep_json(cells: Cells, points: Mapping[str, Floats], table: Floats) -> Iterator[str]:
    swept = {name: values.tolist() for name, values in points.items()}
    yield f'{{"query": {json.dumps(cells.title)}, "sweep": {json.dumps(swept)}, "rows": ['
    for index, (key, column) in enumerate(zip(cells.keys, table.T)):
        values = json.dumps(dict(zip(cells.names, map(label_json, key))))
        floats = json.dumps(column.tolist()).replace("NaN", "null")
        yield f' {{"values": {values}, "floats": {floats}}}{"," * (index + 1 < len(cells.keys))}'
    yield "]}"


def sweep_csv(cells: Cells, points: Mapping[str, Floats], table: Floats) -> Iterator[str]:
    yield as_csv([[csv_label(title) for title in (*points, *_titles(cells))]])
    for point, row in _lines(points, table):
        yield _spelled([*point, *row])


def sweep_long(cells: Cells, points: Mapping[str, Floats], table: Floats, quantity: str) -> Iterator[str]:
    """One number a row, in the column `quantity`."""
    while quantity in (*points, *cells.names):
        quantity += "_"
    yield as_csv([[csv_label(title) for title in (*points, *cells.names, quantity)]])
    labels = [as_csv([["", *map(csv_label, key), ""]]) for key in cells.keys]
    for point, row in _lines(points, table):
        start = _spelled(point)
        yield "\n".join([start + label + number for label, number in zip(labels, _spelled(row).split(","))])


def _titles(cells: Cells) -> list[str]:
    return [assignments(cells.names, key) or cells.title for key in cells.keys]


def _lines(points: Mapping[str, Floats], table: Floats) -> Iterator[tuple[tuple[float, ...], list[float]]]:
    step = max(1, _PIECE // table.shape[1])
    for start in range(0, len(table), step):
        piece = slice(start, start + step)
        yield from zip(zip(*(values[piece].tolist() for values in points.values())), table[piece].tolist())


def _spelled(floats: Sequence[float]) -> str:
    return ",".join(map(repr, floats)).replace("nan", "NaN")  # as R reads it
