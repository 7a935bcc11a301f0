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
from rsa_exact.render.closed_forms import ClosedForms, closed_forms, size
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


def shown_label(label: Label) -> str:
    written = label_text(label)
    return written if written.strip() == written != "" else f'"{written}"'


def answer_document(cells: Cells, digits: int = 6, max_digits: int | None = None) -> Document:
    document = Document()
    rounded = None if cells.parameters else cells.decimals(digits)
    if rounded and max_digits is None and size(cells.numbers) > _READABLE_TERMS:
        forms = ClosedForms(
            [number(x) if isinstance(x, fmpq) and x.height_bits() < 99 else None for x in cells.numbers], []
        )
    else:
        forms = closed_forms(cells.numbers, cells.context, max_digits or READABLE_DIGITS)
    indexed = with_indices(forms, cells.parameters)
    _add_rows(document, cells, indexed, rounded)
    return document.extend(_left_out(indexed)).extend(where(indexed))


def decimals_document(cells: Cells, digits: int) -> Document:
    """Without the exact numbers, which are not derived."""
    document, indexed = Document(), Indexed([None] * len(cells.keys), [], [])
    _add_rows(document, cells, indexed, cells.decimals(digits))
    return document.extend(_left_out(indexed))


def _left_out(indexed: Indexed) -> Document:
    advice = "Exact forms too long to read are left out: raise --max-digits, or use --format json."
    return Document().paragraph(advice) if None in indexed.rows else Document()


def glance(cells: Cells) -> Document:
    """A screenful at most, however large the answer is."""
    document, more = Document(), len(cells.keys) - 2 * _GLANCE
    if more > 0:
        cells = cells._replace(keys=cells.keys[:_GLANCE], numbers=cells.numbers[:_GLANCE])
    try:
        rounded = None if cells.parameters else decimals(cells.numbers, 6)
    except LimitError:
        rounded = None
    indexed = Indexed([None] * len(cells.keys), [], [])
    if size(cells.numbers) < 4 * _READABLE_TERMS:
        found = with_indices(closed_forms(cells.numbers, cells.context, 40), cells.parameters)
        lengths = [
            len(as_text(form)) for form in (*found.rows, *(term.form for term, _ in found.terms)) if form
        ]
        if max(lengths, default=0) <= 400 and (not rounded or not found.terms):
            indexed = found
    _add_rows(document, cells, indexed, rounded, longest=60)
    if more > 0:
        document.paragraph(f"... and {more + _GLANCE} more rows")
    document.extend(where(indexed._replace(terms=indexed.terms[:_GLANCE], columns=[])))
    if indexed.columns or len(indexed.terms) > _GLANCE or (None in indexed.rows and not rounded):
        document.paragraph(
            "Not all is shown: rsa-exact derive --full prints every term, and subs(...) gives numbers."
        )
    return document


def where(indexed: Indexed) -> Document:
    """The list of named terms, and the tables of their constants."""
    document = Document()
    if indexed.terms or indexed.columns:
        document.paragraph("where")
    for term, span in indexed.terms:
        ranging = (
            [row("for", term.name.label[1], "=", number(span[0]), "..", number(span[-1]))] if span else []
        )
        document.equation(term.name, EQUALS, term.form, *ranging, note=with_agents(term.meaning))
    for start in range(0, len(indexed.columns), 3):
        columns = indexed.columns[start : start + 3]
        values = [column.values for column in columns]
        rows = [
            [str(k), *(_constant(v[k]) if k in v else "" for v in values)]
            for k in sorted(set[int]().union(*values))
        ]
        document.table([columns[0].name.label[1], *(column.name for column in columns)], rows)
    return document


def _constant(value: str) -> Formula:
    """An entry in a table of constants. A long one has its decimal beside it."""
    written, rounded = spelled(value)
    return row(typed(written), "~", number(rounded)) if rounded else typed(written)


def _add_rows(
    document: Document, cells: Cells, indexed: Indexed, rounded: Sequence[str] | None, longest: int = 10**9
) -> None:
    exact: list[Inline] = [form or "..." for form in indexed.rows]
    if not cells.names:
        (form,) = indexed.rows
        parts: list[Inline] = [EQUALS, exact[0]] if form or not rounded else []
        if rounded and not (form and form.kind == "number" and form.label.lstrip("-").isdigit()):
            is_exact = form and form.kind == "number" and _is_spelled(form.label, rounded[0])
            parts += [EQUALS if is_exact else operator("~"), number(rounded[0])]
        document.equation(typed(shorten(cells.title, longest)), *parts)
        return
    header: list[Inline] = [
        *(shorten(name, longest) for name in cells.names),
        typed(shorten(cells.title, longest)),
    ]
    columns: list[Sequence[Inline]] = [exact]
    if rounded:
        columns = [exact, rounded] if any(indexed.rows) else [rounded]
        header += ["decimal"] * (len(columns) - 1)
    labels = [[shorten(shown_label(label), longest) for label in key] for key in cells.keys]
    document.table(header, [[*key, *values] for key, *values in zip(labels, *columns)], len(cells.names))


def _is_spelled(fraction: str, decimal: str) -> bool:
    return len(fraction + decimal) < 1000 and fmpq(fraction) == read_text(decimal)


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
    head = {
        "parameters": parameters,
        "terms": {as_text(term.name): as_text(term.form) for term in forms.terms},
    }
    return {
        **head,
        "meanings": {as_text(term.name): term.meaning for term in forms.terms if term.meaning},
    }, rows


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
