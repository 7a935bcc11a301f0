"""The answer to a query, for people (a Document) and for programs (JSON and CSV)."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from flint import fmpq

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import Number, parameters_of
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.labels import Label, label_json, label_text
from rsa_exact.render import escaping
from rsa_exact.render.closed_forms import closed_forms, size
from rsa_exact.render.constants import spelled
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS, Formula, number, operator, row
from rsa_exact.render.indexing import Indexed, with_indices
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed, with_agents
from rsa_exact.support import quotas
from rsa_exact.support.errors import LimitError, shorten

READABLE_DIGITS = 120  # of a fraction that is shown to a person, unless --max-digits raises it
_READABLE_TERMS = 3_000  # of the exact forms that are shown beside decimals
_GLANCE = 12  # rows, and named terms, that str() shows
_GLANCE_CHARACTERS = 400  # of a formula that it shows
_LEFT_OUT = "Exact forms too long to read are left out: raise --max-digits, or use --format json."
_NOT_ALL = "Not all is shown: rsa-exact derive --full prints every term, and subs(...) gives numbers."


def shown_label(label: Label) -> str:
    written = label_text(label)
    return written if written.strip() == written != "" else f'"{written}"'


def answer_document(cells: Cells, digits: int = 6, max_digits: int | None = None) -> Document:
    rounded = None if cells.parameters else cells.decimals(digits)
    if rounded and max_digits is None and size(cells.numbers) > _READABLE_TERMS:
        indexed = Indexed(
            [number(x) if isinstance(x, fmpq) and x.height_bits() < 99 else None for x in cells.numbers]
        )
    else:
        indexed = _indexed(cells, max_digits or READABLE_DIGITS)
    document = _rows(cells, indexed.rows, rounded)
    if None in indexed.rows:
        document.paragraph(_LEFT_OUT)
    return document.extend(_where(indexed))


def decimals_document(cells: Cells, digits: int) -> Document:
    """Without the exact numbers, which are not derived."""
    return _rows(cells, [None] * len(cells.keys), cells.decimals(digits)).paragraph(_LEFT_OUT)


def glance(cells: Cells, is_exact: bool = True) -> Document:
    """A screenful at most, however large the answer is. Exact numbers are derived only if it `is_exact`."""
    count = len(cells.keys) if len(cells.keys) <= 2 * _GLANCE else _GLANCE
    head = cells._replace(keys=cells.keys[:count], numbers=cells.numbers[:count] if is_exact else [])
    try:
        rounded = None if head.parameters else (head if is_exact else cells).decimals(6)[:count]
    except LimitError:
        rounded = None
    indexed = _indexed(head, 40) if is_exact and size(head.numbers) < 4 * _READABLE_TERMS else None
    if not indexed or (rounded and indexed.terms) or _longest(indexed) > _GLANCE_CHARACTERS:
        indexed = Indexed([None] * count)
    document = _rows(head, indexed.rows, rounded, longest=60)
    if more := len(cells.keys) - count:
        document.paragraph(f"... and {more} more rows")
    document.extend(_where(Indexed(indexed.rows, indexed.terms[:_GLANCE])))
    if indexed.columns or len(indexed.terms) > _GLANCE or (None in indexed.rows and not rounded):
        document.paragraph(_NOT_ALL)
    return document


def _indexed(cells: Cells, max_digits: int) -> Indexed:
    return with_indices(closed_forms(cells.numbers, cells.context, max_digits), cells.parameters)


def _longest(indexed: Indexed) -> int:
    forms = [*indexed.rows, *(term.form for term in indexed.terms)]
    return max((len(as_text(form)) for form in forms if form), default=0)


def _rows(
    cells: Cells, forms: Sequence[Formula | None], rounded: Sequence[str] | None, longest: int = 10**9
) -> Document:
    """Labels are cut to `longest`."""
    title = typed(shorten(cells.title, longest))
    if not cells.names:
        return Document().equation(title, *_right_side(forms[0], rounded[0] if rounded else None))
    columns: list[Sequence[Inline]] = [rounded] if rounded else []
    if any(forms) or not rounded:
        columns.insert(0, [form or "..." for form in forms])
    titles: list[Inline] = [title, "decimal"]
    header = [*(shorten(name, longest) for name in cells.names), *titles[: len(columns)]]
    labels = [[shorten(shown_label(label), longest) for label in key] for key in cells.keys]
    rows = [[*key, *values] for key, *values in zip(labels, *columns)]
    return Document().table(header, rows, len(cells.names))


def _right_side(form: Formula | None, decimal: str | None) -> list[Inline]:
    """Of a single number: = 2, or = 1/8 = 0.125000, or = 1/3 ~ 0.333333."""
    fraction = form.label if form and form.kind == "number" else ""
    if not decimal or fraction.lstrip("-").isdigit():
        return [EQUALS, form or "..."]
    is_exact = fraction and len(fraction + decimal) < 1000 and fmpq(fraction) == read_text(decimal)
    return [*([EQUALS, form] if form else []), EQUALS if is_exact else operator("~"), number(decimal)]


def _where(indexed: Indexed) -> Document:
    """The list of named terms, and the tables of their constants."""
    document = Document()
    if indexed.terms or indexed.columns:
        document.paragraph("where")
    for term in indexed.terms:
        document.equation(term.name, EQUALS, term.form, note=with_agents(term.meaning))
    for start in range(0, len(indexed.columns), 3):
        names, columns = zip(*indexed.columns[start : start + 3])
        indices = sorted(set[int]().union(*columns))
        rows = [[str(k), *(_constant(found[k]) if k in found else "" for found in columns)] for k in indices]
        document.table([names[0].label[1], *names], rows)
    return document


def _constant(value: str) -> Formula:
    """An entry in a table of constants. A long one has its decimal beside it."""
    written, rounded = spelled(value)
    return row(typed(written), "~", number(rounded)) if rounded else typed(written)


def numbers_json(
    numbers: Sequence[Number], context: Context, digits: int, max_digits: int | None = None
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The keys `parameters` and `terms`; for each number `exact` and, without parameters, `decimal`."""
    parameters = parameters_of(numbers)
    rounded = None if parameters else decimals(numbers, digits)
    forms = closed_forms(numbers, context, max_digits or quotas.PRINTED_DIGITS)
    rows: list[dict[str, Any]] = [{"exact": form and as_text(form)} for form in forms.rows]
    for entry, decimal in zip(rows, rounded or ()):
        entry["decimal"] = decimal
    terms = {as_text(term.name): as_text(term.form) for term in forms.terms}
    meanings = {as_text(term.name): term.meaning for term in forms.terms if term.meaning}
    return {"parameters": parameters, "terms": terms, "meanings": meanings}, rows


def answer_json(cells: Cells, digits: int = 6, max_digits: int | None = None) -> dict[str, Any]:
    head, rows = numbers_json(cells.numbers, cells.context, digits, max_digits)
    labelled = [
        {"values": dict(zip(cells.names, map(label_json, key))), **row} for key, row in zip(cells.keys, rows)
    ]
    return {"query": cells.title, **head, "rows": labelled}


def answer_csv(cells: Cells, digits: int = 6, max_digits: int | None = None) -> str:
    """A row for each outcome. Named terms follow, in rows whose `term` column has their name."""
    head, rows = numbers_json(cells.numbers, cells.context, digits, max_digits)
    keys = ["exact"] if head["parameters"] else ["exact", "decimal"]
    padding = [""] * bool(head["terms"])
    lines = [[*cells.names, *keys, *["term"] * len(padding)]]
    lines += [
        [*map(csv_label, key), *(row[k] or "" for k in keys), *padding] for key, row in zip(cells.keys, rows)
    ]
    lines += [
        [*[""] * len(cells.names), form, *[""] * len(keys[1:]), name] for name, form in head["terms"].items()
    ]
    return as_csv(lines)


def csv_label(label: Label) -> str:
    return escaping.spreadsheet(label_text(label))


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """The writer quotes only the line breaks that it ends its rows with, so it is left to use both."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append)).writerows(rows)
    return "\n".join(line.removesuffix("\r\n") for line in lines)
