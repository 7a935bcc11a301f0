"""What a program showed, for people (a Document) and for programs (JSON)."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import Number, is_positive
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label, label_json
from rsa_exact.render.answers import answer_document, as_csv, numbers_json, shown_label
from rsa_exact.render.closed_forms import closed_forms
from rsa_exact.render.document import Document
from rsa_exact.render.formula import Formula, brackets, number, row, words
from rsa_exact.render.notations.text import as_text
from rsa_exact.webppl.program import Run

_MOST_ASSUMPTIONS = 5


def run_document(run: Run, digits: int, max_digits: int | None) -> Document:
    document = Document()
    for content, _, _, is_exact in run.shown:
        if isinstance(content, str):
            for line in filter(str.strip, content.split("\n")):
                document.paragraph(line)
        elif isinstance(content, list):
            document.table(content[0], content[1:])
        elif is_exact:
            if (
                document.blocks
                and document.blocks[-1].kind == "equation"
                and not isinstance(content, Distribution)
            ):
                document.paragraph("and then")  # or it would join the list of terms above
            document.extend(answer_document(_cells(content, run.context), digits, max_digits))
        else:
            cells = _cells(content, run.context)
            rows = zip(cells.keys, decimals(cells.numbers, digits))
            document.table([*cells.names, cells.title], [[*map(shown_label, key), p] for key, p in rows])
    if not all(shown.is_exact for shown in run.shown):
        document.paragraph("The exact forms are too long to print. The decimals are correctly rounded.")
    for assumption in _assumptions(run.context):
        document.paragraph("assuming ", assumption)
    return document if document.blocks else document.paragraph("The program shows nothing.")


def run_json(run: Run, digits: int, max_digits: int | None) -> dict[str, Any]:
    numeric = [s.content for s in run.shown if s.is_exact and not isinstance(s.content, str | list)]
    numbers = [number for content in numeric for number in _cells(content, run.context).numbers]
    head, rows = numbers_json(numbers, run.context, digits, max_digits)
    exact = iter(rows)
    outputs: list[dict[str, Any]] = []
    for content, _, values, is_exact in run.shown:
        if isinstance(content, str | list):
            outputs.append({"text" if isinstance(content, str) else "table": content})
            continue
        rounded = [] if is_exact else decimals(_cells(content, run.context).numbers, digits)
        forms = exact if is_exact else ({"exact": None, "decimal": decimal} for decimal in rounded)
        if isinstance(content, Distribution):
            outputs.append({"rows": [{"value": _json(value), **next(forms)} for value in values]})
        else:
            outputs.append(next(forms))
    assumed = [as_text(assumption) for assumption in _assumptions(run.context)]
    return {**head, "outputs": outputs, "notes": run.notes, "assuming": assumed}


def run_csv(run: Run, digits: int, max_digits: int | None) -> str:
    """A row for each outcome of each distribution, with its value as JSON. Named terms follow."""
    report = run_json(run, digits, max_digits)
    tables = [output["rows"] for output in report["outputs"] if "rows" in output]
    lines: list[list[object]] = [["distribution", "value", "exact", "decimal", "term"]]
    for place, rows in enumerate(tables, 1):
        lines += [
            [place, json.dumps(r["value"], ensure_ascii=False), r["exact"], r.get("decimal"), ""]
            for r in rows
        ]
    return as_csv(lines + [["", "", form, "", name] for name, form in report["terms"].items()])


def _cells(content: Distribution | Number, context: Context) -> Cells:
    return (
        content.cells
        if isinstance(content, Distribution)
        else Cells("value", (), (), [()], [content], context)
    )


def _json(label: Label) -> Any:
    if isinstance(label, tuple):
        return [_json(part) for part in label]
    if isinstance(label, Mapping):
        return {name: _json(value) for name, value in label.items()}
    if isinstance(label, Exact) or (isinstance(label, Fraction) and abs(label) < 1e300):
        return float(label)
    return label_json(label)


def _assumptions(context: Context) -> Iterator[Formula]:
    """The guards that do not follow from the parameters being positive."""
    guards = [guard for guard in context.guards.values() if not is_positive(guard.number)]
    for guard in guards[:_MOST_ASSUMPTIONS]:
        forms = closed_forms([guard.number], Context())
        (form,) = forms.rows
        subject = form if form and not forms.terms else brackets("()", words(guard.what))
        yield row(subject, ">" if guard.positive else "!=", number(0))
    if (more := len(guards) - _MOST_ASSUMPTIONS) > 0:
        yield words(f"{more} more such conditions")
