"""A sweep's floats in each format. JSON and CSV come in pieces, since the text may not fit in memory."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import assignments, label_json
from rsa_exact.render.answers import as_csv, csv_label
from rsa_exact.render.document import Document, Result
from rsa_exact.render.typed import typed
from rsa_exact.support import quotas

if TYPE_CHECKING:
    from rsa_exact.algebra.floats import Floats

_PIECE = 100_000  # numbers


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    cells: Cells
    points: Mapping[str, Floats]  # each parameter's value at each point
    floats: Floats  # a row for each point, and a column for each outcome; NaN where the query is undefined
    digits: int
    quantity: str  # what the floats are, which names their column in the long format

    @cached_property
    def document(self) -> Document:
        what = "points x rows in a table for reading"
        quotas.require(self.floats.size, quotas.SHOWN_CELLS, what, "use --format csv")
        rows = [[f"{x:.{min(self.digits, 10)}g}" for x in (*point, *row)] for point, row in self._rows()]
        return Document().table([*map(typed, self.points), *self._titles()], rows, len(self.points))

    def json(self) -> Any:
        return json.loads("".join(self.lines("json")))

    def csv(self, long: bool = False) -> str:
        """A row for each point, or if `long` for each number."""
        return "\n".join(self.lines("long" if long else "csv"))

    def lines(self, format: str) -> Iterator[str]:
        """The text of `json`, `csv` or `long`, some lines at a time."""
        return {"json": self._json, "csv": self._wide, "long": self._long}[format]()

    def _json(self) -> Iterator[str]:
        cells, swept = self.cells, {name: values.tolist() for name, values in self.points.items()}
        yield f'{{"query": {json.dumps(cells.title)}, "sweep": {json.dumps(swept)}, "rows": ['
        for index, (key, column) in enumerate(zip(cells.keys, self.floats.T)):
            values = json.dumps(dict(zip(cells.names, map(label_json, key))))
            floats = json.dumps(column.tolist())  # with two words that JSON does not have
            floats = floats.replace("NaN", "null").replace("Infinity", "1e999")
            yield f' {{"values": {values}, "floats": {floats}}}{"," * (index + 1 < len(cells.keys))}'
        yield "]}"

    def _wide(self) -> Iterator[str]:
        yield as_csv([[csv_label(title) for title in (*self.points, *self._titles())]])
        for point, row in self._rows():
            yield _spelled([*point, *row])

    def _long(self) -> Iterator[str]:
        names, quantity = [*self.points, *self.cells.names], self.quantity
        while quantity in names:
            quantity += "_"
        yield as_csv([[csv_label(title) for title in (*names, quantity)]])
        labels = [as_csv([["", *map(csv_label, key), ""]]) for key in self.cells.keys]
        for point, row in self._rows():
            start, numbers = _spelled(point), _spelled(row).split(",")
            yield "\n".join([start + label + number for label, number in zip(labels, numbers)])

    def _titles(self) -> list[str]:
        return [assignments(self.cells.names, key) or self.cells.title for key in self.cells.keys]

    def _rows(self) -> Iterator[tuple[tuple[float, ...], list[float]]]:
        """Each point, and the floats there."""
        step = max(1, _PIECE // self.floats.shape[1])
        for start in range(0, len(self.floats), step):
            piece = slice(start, start + step)
            points = zip(*(values[piece].tolist() for values in self.points.values()))
            yield from zip(points, self.floats[piece].tolist())


def _spelled(floats: Sequence[float]) -> str:
    return ",".join(map(repr, floats)).replace("nan", "NaN")  # as R reads it
