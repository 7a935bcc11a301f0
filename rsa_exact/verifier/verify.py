"""verify: read the results, compare them with the query's numbers, and look for the slip."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rsa_exact.loading.load import is_lexicon, load
from rsa_exact.query.answers import Source
from rsa_exact.query.syntax import agents_in
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.support.files import FilePath
from rsa_exact.tables.columns import using
from rsa_exact.verifier.causes import hidden_by_form
from rsa_exact.verifier.comparison import Allowing, CellComparison, compared
from rsa_exact.verifier.measuring import measured
from rsa_exact.verifier.report import Report

_LARGE = 1_000  # cells times depth, past which right results are not put to each known cause
_BY_FORM = "The model is large, so only mistakes that its form hides were sought; --thorough tries them all."


def verify(
    model: Source | FilePath,
    query: str,
    /,
    *results: Any,
    formula: str | None = None,
    tolerance: object = None,
    samples: int | None = None,
    thorough: bool = False,
    columns: Any = None,
    **settings: object,
) -> Report:
    """Whether the results are the query's numbers and, if not, which edit of the model gives them.

    The results are a file's path, a number, a dict, a list, an array or a pandas object. More queries may
    follow, each with its results, and the report is then on the lowest level that differs. A `formula` stands
    in place of results. By default their spelling sets the tolerance; one that is given is absolute, and
    `samples` says that each row is so many draws. `thorough` tries every edit however large the model is.
    `columns` maps roles to headers. Other keywords set parameters, as in alpha=3.
    """
    if not isinstance(model, str | os.PathLike) and not hasattr(model, "consult"):
        raise RSAError(
            f"verify needs a model, not {shorten(repr(model))}", "call verify(model, query, results)"
        )
    if formula is None and not len(results) % 2:
        raise RSAError("each query needs its results", "give a query and then its results, or a formula")
    if formula is not None and (results or tolerance is not None or samples is not None):
        raise RSAError(
            "a formula is verified exactly, and by itself", "leave out the results, tolerance and samples"
        )
    if not isinstance(columns, Mapping | None):  # a keyword of the model
        columns, settings["columns"] = None, columns
    allowing = Allowing.of(tolerance, samples)
    with using(columns) as chosen:
        if is_lexicon(model):
            settings["columns"] = chosen
        source, tables = load(model, **settings), zip((query, *results[1::2]), results[::2])
        comparisons = [compared(source, text, numbers, allowing, chosen) for text, numbers in tables]
        chosen.require_found()
    if formula is not None:
        from rsa_exact.verifier.formula import formula_report

        return formula_report(source, query, formula, thorough)
    return diagnosed(comparisons, thorough)


def diagnosed(comparisons: Sequence[CellComparison], is_thorough: bool = False) -> Report:
    """The report on the lowest level that differs, or else on the first."""
    rising = sorted(comparisons, key=lambda comparison: _level(comparison)[0])
    wrong = [comparison for comparison in rising if not comparison]
    report = measured(comparison := (wrong or comparisons)[0])
    if len(rising) > 1:
        levels = {x.frame.title: "agrees" if x else "differs" for x in rising}
        report = replace(report, levels=levels, first_wrong=_level(wrong[0])[1] if wrong else None)
    if report:
        return _with_hidden(report, rising, is_thorough)
    from rsa_exact.verifier.diagnosis import located  # which is slow to import

    at = rising.index(comparison)
    return located(report, comparison, rising[:at], rising[at + 1 :], is_thorough)


def _with_hidden(report: Report, rising: Sequence[CellComparison], is_thorough: bool) -> Report:
    """With the known causes that none of these right tables could have shown."""
    *lower, top = [hidden_by_form(x.frame) for x in rising]
    found = {cause: reason for cause, reason in top.items() if all(cause in x for x in lower)}
    if not is_thorough and any(x.frame.size * max(x.frame.depth, 1) > _LARGE for x in rising):
        return replace(report, hidden=found, notes=[*report.notes, _BY_FORM])
    from rsa_exact.verifier.diagnosis import hidden

    alike = sorted(set.intersection(*map(hidden, rising)) - found.keys())
    return replace(report, hidden=found | dict.fromkeys(alike, "equal numbers, at this precision"))


def _level(comparison: CellComparison) -> tuple[int, str]:
    """The rank and the name of the query's highest agent. A program's agents stay in the order given."""
    names = [agent.name for agent in agents_in(comparison.frame.expression)]
    ranks = [2 * int(name[1:]) - (name[0] == "S") if name[1:].isdecimal() else -1 for name in names]
    return max(zip(ranks, names), default=(-1, comparison.frame.title))
