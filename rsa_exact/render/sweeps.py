"""A sweep's floats in each format."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import assignments, label_json
from rsa_exact.render.answers import as_csv, csv_label
from rsa_exact.render.document import Document

if TYPE_CHECKING:
    from rsa_exact.algebra.floats import Floats


def sweep_output(cells: Cells, points: Floats, table: Floats, name: str, digits: int, format: str) -> object:
    """Data for JSON, and otherwise text."""
    if format == "json":
        columns = [[None if math.isnan(value) else value for value in column] for column in table.T.tolist()]
        labels = [dict(zip(cells.names, map(label_json, key))) for key in cells.keys]
        rows = [{"values": values, "floats": column} for values, column in zip(labels, columns)]
        return {"query": cells.title, "sweep": {name: points.tolist()}, "rows": rows}
    header = [name, *(assignments(cells.names, key) or cells.title for key in cells.keys)]
    lines = [[point, *row] for point, row in zip(points.tolist(), table.tolist())]
    if format == "csv":
        return as_csv([list(map(csv_label, header)), *lines])
    rounded = [[f"{x:.{min(digits, 10)}g}" for x in line] for line in lines]
    return Document().table(header, rounded).render(format)
