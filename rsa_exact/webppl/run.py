"""The command `run`: what a program shows, for people and for programs."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from rsa_exact.algebra.decimals import check_digits, decimals
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import Number, is_positive
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label, label_json
from rsa_exact.render.answers import answer_document, as_csv, numbers_json, shown_label
from rsa_exact.render.closed_forms import closed_form
from rsa_exact.render.document import Document
from rsa_exact.render.formula import Formula, brackets, number, row, words
from rsa_exact.render.notations.text import as_text
from rsa_exact.support.errors import LimitError, RSAError
from rsa_exact.support.files import FilePath
from rsa_exact.webppl.library.showing import Shown
from rsa_exact.webppl.program import Program, load_program

_MOST_ASSUMPTIONS = 5


def run(
    program: FilePath | Program, /, *, digits: int = 6, max_digits: int | None = None, **settings: Any
) -> Run:
    """Run a WebPPL program exactly. The settings are those of `load`."""
    check_digits(digits)
    if isinstance(program, Program):
        program = program.subs(**settings) if settings else program
    elif isinstance(program, str | os.PathLike):
        program = load_program(program, **settings)
    else:
        raise RSAError(f"cannot run a {type(program).__name__}", "give a WebPPL program, or its path")
    return Run(*program.run(None if max_digits else digits), digits, max_digits)


@dataclass(frozen=True, repr=False)
class Run:
    """All that a program showed, and then its final value."""

    shown: list[Shown]
    notes: list[str]
    context: Context
    digits: int
    max_digits: int | None

    @property
    def distributions(self) -> list[Distribution]:
        """Those that were shown. A run that gave only decimals has none to hand out."""
        if not all(shown.is_exact for shown in self.shown):
            raise LimitError("this run kept only decimals", "read them from json(), or give max_digits")
        return [shown.content for shown in self.shown if isinstance(shown.content, Distribution)]

    def __repr__(self) -> str:
        return self._with_notes().text()

    def _repr_markdown_(self) -> str:
        return self._with_notes().markdown()

    def _with_notes(self) -> Document:
        document = Document().extend(self.document)
        for note in self.notes:
            document.paragraph(f"note: {note}")
        return document

    @cached_property
    def document(self) -> Document:
        digits, max_digits = self.digits, self.max_digits
        document = Document()
        for content, _, _, is_exact in self.shown:
            if isinstance(content, str):
                for line in filter(str.strip, content.split("\n")):
                    document.paragraph(line)
            elif isinstance(content, list):
                document.table(content[0], content[1:])
            elif is_exact:
                follows_terms = document.blocks and document.blocks[-1].kind == "equation"
                if follows_terms and not isinstance(content, Distribution):
                    document.paragraph("and then")  # or it would join the list of terms above
                document.extend(answer_document(_cells(content, self.context), digits, max_digits))
            else:
                cells = _cells(content, self.context)
                rows = zip(cells.keys, decimals(cells.numbers, digits))
                document.table([*cells.names, cells.title], [[*map(shown_label, key), p] for key, p in rows])
        if not all(shown.is_exact for shown in self.shown):
            document.paragraph("The exact forms are too long to print. The decimals are correctly rounded.")
        for assumption in _assumptions(self.context):
            document.paragraph("assuming ", assumption)
        return document if document.blocks else document.paragraph("The program shows nothing.")

    def json(self) -> dict[str, Any]:
        numeric = [s.content for s in self.shown if s.is_exact and not isinstance(s.content, str | list)]
        numbers = [number for content in numeric for number in _cells(content, self.context).numbers]
        head, rows = numbers_json(numbers, self.context, self.digits, self.max_digits)
        exact = iter(rows)
        outputs: list[dict[str, Any]] = []
        for content, _, values, is_exact in self.shown:
            if isinstance(content, str | list):
                outputs.append({"text" if isinstance(content, str) else "table": content})
                continue
            rounded = [] if is_exact else decimals(_cells(content, self.context).numbers, self.digits)
            forms = exact if is_exact else ({"exact": None, "decimal": decimal} for decimal in rounded)
            if isinstance(content, Distribution):
                outputs.append({"rows": [{"value": _json(value), **next(forms)} for value in values]})
            else:
                outputs.append(next(forms))
        assumed = [as_text(assumption) for assumption in _assumptions(self.context)]
        return {**head, "outputs": outputs, "notes": self.notes, "assuming": assumed}

    def csv(self) -> str:
        """A row for each outcome of each distribution, with its value as JSON. Named terms follow."""
        report = self.json()
        tables = [output["rows"] for output in report["outputs"] if "rows" in output]
        lines: list[list[object]] = [["distribution", "value", "exact", "decimal", "term"]]
        for place, rows in enumerate(tables, 1):
            lines += [
                [place, json.dumps(r["value"], ensure_ascii=False), r["exact"], r.get("decimal"), ""]
                for r in rows
            ]
        return as_csv(lines + [["", "", form, "", name] for name, form in report["terms"].items()])


def _cells(content: Distribution | Number, context: Context) -> Cells:
    if isinstance(content, Distribution):
        return content.cells
    return Cells("value", (), (), [()], [content], context)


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
        subject = closed_form(guard.number) or brackets("()", words(guard.what))
        yield row(subject, ">" if guard.positive else "!=", number(0))
    if (more := len(guards) - _MOST_ASSUMPTIONS) > 0:
        yield words(f"{more} more such conditions")
