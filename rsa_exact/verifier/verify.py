"""verify: read the results, match them to the query's cells, compare, and diagnose."""

from __future__ import annotations

import dataclasses
import heapq
import math
import os
from collections.abc import Mapping
from typing import Any

from flint import arb, fmpq

from rsa_exact.algebra.balls import as_fraction
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.reading import read_number
from rsa_exact.loading.load import is_lexicon, load
from rsa_exact.query.answers import Source
from rsa_exact.support import progress
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.support.files import FilePath
from rsa_exact.tables.columns import Columns, using
from rsa_exact.tables.entries import Reading
from rsa_exact.tables.results import read_results
from rsa_exact.verifier.candidates import LARGE, hidden_by_form, work
from rsa_exact.verifier.comparison import OMITTED, Comparison
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.report import Cell, Report, correct_digits

_WORST = 5


def verify(
    model: Source | FilePath,
    query: str,
    results: Any,
    /,
    *,
    tolerance: object = None,
    thorough: bool = False,
    columns: Any = None,
    **settings: object,
) -> Report:
    """Whether the results are the query's numbers and, if not, which mistake gives them.

    `results` is a file's path, a number, a dict, a list, an array or a pandas object. By default their
    spelling sets the tolerance; one that is given is absolute. `thorough` tries every mistake however large
    the model is. `columns` maps roles to headers. Other keywords set parameters, as in alpha=3.
    """
    if not isinstance(model, str | os.PathLike) and not hasattr(model, "consult"):
        raise RSAError(
            f"verify needs a model, not {shorten(repr(model))}", "call verify(model, query, results)"
        )
    if not isinstance(columns, Mapping | None):  # a keyword of the model
        columns, settings["columns"] = None, columns
    with using(columns) as chosen:
        if isinstance(model, str | os.PathLike) and is_lexicon(model):
            settings["columns"] = chosen
        comparison = compared(load(model, **settings), query, results, tolerance, columns=chosen)
        chosen.require_found()
    return diagnosed(comparison, thorough)


def compared(
    source: Any,
    query: str,
    results: Any,
    tolerance: object = None,
    dtype: Any = None,
    columns: Columns | None = None,
) -> Comparison:
    allowed = None if tolerance is None else read_number(tolerance, "the tolerance")
    if not isinstance(allowed, fmpq | None) or (allowed is not None and allowed < 0):
        raise RSAError(
            f"the tolerance is {shorten(str(tolerance))}", "give a number that is 0 or more, as 1e-6"
        )
    is_file = isinstance(results, str | os.PathLike)
    frame = Frame(source, query)
    reading = Reading(frame, str(results) if is_file else "the result", columns or Columns())
    progress.report("comparing")
    return Comparison(frame, reading, read_results(reading, results), allowed, dtype)


def diagnosed(comparison: Comparison, is_thorough: bool = False) -> Report:
    report, frame = _measured(comparison), comparison.frame
    if report and not is_thorough and work(frame) > LARGE:
        note = (
            "The model is large, so only mistakes that its form hides were sought; --thorough tries them all."
        )
        return dataclasses.replace(report, hidden=hidden_by_form(frame), notes=[*report.notes, note])
    from rsa_exact.verifier.diagnosis import Diagnosis  # NumPy

    diagnosis = Diagnosis(comparison, is_thorough)
    if report:
        alike = dict.fromkeys(diagnosis.hidden(), "equal numbers, at this precision")
        return dataclasses.replace(report, hidden=hidden_by_form(frame) | alike)
    explanations, notes = diagnosis.explanations(), list(report.notes)
    if diagnosis.is_cut_short and not explanations:
        notes.append("The model is large, so not every mistake was tried; --thorough tries them all.")
    if not explanations and report.max_error == "inf":
        notes.append("Some are NaN or infinite, and the others are wrong as well.")
    elif not explanations and report.digits > 4:
        notes.append(f"If part of your code is less precise, allow for it: --tolerance 1e-{report.digits}.")
    return dataclasses.replace(report, explanations=explanations, notes=notes)


def _measured(comparison: Comparison) -> Report:
    frame, results, errors = comparison.frame, comparison.results, comparison.errors
    sizes = list(map(float, errors))
    largest = max(range(len(sizes)), key=sizes.__getitem__)
    worst = heapq.nlargest(_WORST, comparison.wrong or range(len(sizes)), key=sizes.__getitem__)
    digits = correct_digits(
        sizes[largest], 1 if frame.is_probability else max(abs(float(ball)) for ball in comparison.balls)
    )
    notes = list(comparison.notes)
    if omitted := [cell for cell in comparison.wrong if results[cell] is OMITTED]:
        notes.append(f"What is missing, such as {frame.describe(omitted[0])}, was read as 0.")
    cells = [
        Cell(
            shorten(frame.describe(cell) or frame.cells.title, 100),
            shorten(results[cell].text, 30),
            _exact(comparison, cell, min(max(digits + 3, 6), 18)),
            _brief(errors[cell]),
        )
        for cell in worst
    ]
    tolerance = comparison.tolerance
    return Report(
        shorten(frame.cells.title),
        len(results),
        len(comparison.wrong),
        _brief(errors[largest]),
        digits,
        str(comparison.precision) if tolerance is None else f"an error of {_brief(arb(tolerance))}",
        cells,
        notes=notes,
    )


def _exact(comparison: Comparison, cell: int, digits: int) -> str:
    return decimals([comparison.exact[cell]], digits)[0]


def _brief(error: arb) -> str:
    if not error.is_finite():
        return "inf"
    size = float(error)
    if 0 in error or not size:
        return "0"
    return f"{size:.3g}" if math.isfinite(size) else decimals([as_fraction(error)], 3)[0]
