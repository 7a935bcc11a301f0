"""The packages webppl-json and webppl-csv. What a program would write is shown instead."""

from __future__ import annotations

import csv
import io
import os
from itertools import pairwise

from rsa_exact.support.errors import RSAError
from rsa_exact.support.files import read_decoded
from rsa_exact.webppl import serialising
from rsa_exact.webppl.conversions import elements, to_text
from rsa_exact.webppl.library.javascript import parse_float
from rsa_exact.webppl.library.members import get
from rsa_exact.webppl.library.natives import Namespace, natives
from rsa_exact.webppl.library.showing import show
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.values import in_key_order


def _text(name: Value) -> str:
    machine = running()
    if os.path.normpath(name := to_text(name)) in machine.unwritten:
        raise RSAError(f"the program reads {name} after writing it, and nothing is written", "use a var")
    return read_decoded(machine.project.locate(name))


def _read_json(name: Value) -> Value:
    return serialising.data(_text(name), name)


def _read_csv(name: Value) -> list[list[str]]:
    """Rows of strings, as Papa Parse gives them: the header is one, and a last line break makes another."""
    text = _text(name)
    try:
        rows = max((_rows(text, mark) for mark in ",\t|;"), key=_width)
    except csv.Error as error:
        raise RSAError(f"cannot read {name}: {error}", "save it as CSV") from None
    running().allocate(sum(map(len, rows)))
    running().strings.update(*rows)
    return rows


def _rows(text: str, delimiter: str) -> list[list[str]]:
    rows = [row or [""] for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)]
    return rows + [[""]] * text.endswith(("\n", "\r"))


def _width(rows: list[list[str]]) -> tuple[int, ...]:
    """The delimiter is the one that splits the first rows most evenly, into two fields or more on average."""
    widths = list(map(len, rows[:10]))
    if sum(widths) < 2 * len(widths):
        return (0,)
    return 1, -sum(abs(a - b) for a, b in pairwise(widths)), sum(widths)


def _data_frame(rows: Value, numeric: Value) -> list[Value]:
    header, names = elements(get(rows, 0), "dataFrame"), numeric if type(numeric) is list else []
    records = [{name: get(row, place) for place, name in enumerate(header)} for row in rows[1:-1]]
    return [in_key_order({k: parse_float(v) if k in names else v for k, v in r.items()}) for r in records]


def _write(name: Value, *contents: Value) -> Value:
    machine = running()
    machine.unwritten.add(os.path.normpath(name := to_text(name)))
    machine.note(f"{name} was not written: what would go into it is shown")
    show(False, *contents)
    return name


def _save(content: Value, name: Value) -> None:
    _write(name, content)


_JSON = {"read": _read_json, "write": lambda name, content: _save(content, name)}
_CSV: dict[str, Value] = {
    **dict.fromkeys(["read", "readCSV"], _read_csv),
    **dict.fromkeys(["write", "writeCSV", "writeLine", "writeMarginals", "writeJoint"], _save),
    **dict.fromkeys(["open", "openFile"], lambda name: _write(name)),
    **dict.fromkeys(["close", "closeFile"], lambda: None),
    "writeDistTable": lambda distribution, _, name: _save(distribution, name),
    "wpParseFloat": parse_float,
}
WRITING = {name for name in _CSV if name.startswith(("write", "open"))}
NAMES = natives(
    {
        # Each package's own .wppl files reach its JavaScript by the longer name.
        **{name: Namespace(name, _JSON) for name in ("json", "webpplJson")},
        **{name: Namespace(name, _CSV) for name in ("csv", "webpplCsv")},
        "dataFrame": _data_frame,
        "removeExtraRow": lambda rows: elements(rows)[:-1],
    }
)
