"""What the search finds, in words, and what it could not have found."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np

from rsa_exact.verifier.causes import CAUSES
from rsa_exact.verifier.comparison import Comparison
from rsa_exact.verifier.editable import OUTPUT
from rsa_exact.verifier.edits.edit import NUMBER
from rsa_exact.verifier.fitting import trial_of
from rsa_exact.verifier.observed import transposed
from rsa_exact.verifier.report import Fault, Report, correct_digits
from rsa_exact.verifier.search import SURE, Finding, Search, Table
from rsa_exact.verifier.ties import distinct, telling_apart

_EXAMPLES = {"alpha": (0.7, 2.3), "epsilon": (1e-10,)}  # values at which right results are put to the test
_SHOWN = 4


@np.errstate(all="ignore")
def located(
    report: Report,
    comparison: Comparison,
    binding: Sequence[Comparison] = (),
    higher: Sequence[Comparison] = (),
    is_thorough: bool = False,
) -> Report:
    """The report on results that differ, with the faults that give them and the `binding` results too."""
    table = Table(comparison, None, is_thorough)
    search = Search(table, [Table(x, table) for x in binding], [Table(x, table) for x in higher], is_thorough)
    findings, notes = distinct(search.findings()[: 3 * _SHOWN])[:_SHOWN], list(report.notes)
    plain = [x.reading.undone for x in search.found if not x.slips and "sampling-noise" not in x.causes]
    faults = [
        _fault(x, plain[0] if plain and not any(findings[0].causes) and x is findings[0] else ())
        for x in findings
    ]
    if findings and findings[0].unexplained:
        notes.append(
            f"That alone does not give your {findings[0].unexplained[0]}, so there is another slip above it."
        )
    if not findings:
        if search.is_cut_short:
            notes.append("The model is large, so not every edit was tried; --thorough tries them all.")
        if report.max_error == "inf":
            notes.append("Some are NaN or infinite, and the others are wrong as well.")
        elif report.digits > 4:
            notes.append(
                f"If part of your code is less precise, allow for it: --tolerance 1e-{report.digits}."
            )
        elif sum(table.plain.evidence) < 30 and not comparison.samples:
            notes.append("These numbers show little: more digits, or more cells, may reveal the slip.")
        if len(table.own.equations.stages) > 1 and not binding:
            notes.append("Give your L0 and S1 as well, to learn the first level that goes wrong.")
    advice = telling_apart(findings) if len(findings) > 1 else ""
    return dataclasses.replace(report, faults=faults, telling_apart=advice, notes=notes)


@np.errstate(all="ignore")
def hidden(comparison: Comparison) -> list[str]:
    """The known causes that would have given these same results, which are right."""
    table, usual = Table(comparison), set[str]()
    table.own.only_known, found = True, []
    for rival in [*table.rivals, table.own]:
        for slip in rival.lead or rival.slips:
            if slip.cause not in usual:
                usual.add(slip.cause)
                examples = [(x,) for x in _EXAMPLES[slip.edit.fitted.name]] if slip.edit.fitted else [()]
                predicted = rival.equations.predict([trial_of([slip], numbers) for numbers in examples])
                found += [slip.cause] * bool(table.plain.fits(predicted).all())
    right = comparison.expected.reshape(1, -1)
    return found + ["transposed" for reading in transposed(table.plain) if reading.fits(right)[0]]


def _fault(finding: Finding, implied: tuple[str, ...]) -> Fault:
    """`implied` are known causes that it is a case of."""
    reading, settings = finding.reading, dict[str, str]()
    details, clauses = list[str](), list[str]()
    for slip, (_, numbers) in zip(finding.slips, finding.trial):
        edit, levels = slip.edit, _listed(list(slip.edits))
        story, values = edit.story, dict(edit.settings)
        if edit.fitted and edit.fitted.spell:
            story = story.replace(NUMBER, edit.fitted.spell(numbers))
        elif edit.fitted:
            values[edit.fitted.name] = f"{numbers[0]:.16g}"
            story = story.replace(NUMBER, f"{numbers[0]:.6g}")
        settings |= values
        if slip.cause:
            details += [
                *map(" = ".join, values.items()),
                story,
                f"in {levels} alone" * (not slip.is_everywhere),
            ]
        else:
            place = "the output" if levels == OUTPUT else levels
            clauses.append(story if f" {levels} " in story else f"in {place}, {story}")
    known = [*filter(None, finding.causes), *implied]
    story = ", with ".join(CAUSES[name].story for name in known)
    detail = ", ".join(filter(None, [*details, reading.detail]))
    predicted = finding.predicted
    digits = (
        0
        if reading.samples is not None
        else correct_digits(reading.error(predicted), abs(np.nan_to_num(predicted)).max())
    )
    sentences = [clause[0].upper() + clause[1:] + "." * (clause[-1] != "?") for clause in clauses]
    if known:
        sentences.append(
            f"Your numbers are {'also ' * bool(clauses)}those of {story}{f' ({detail})' * bool(detail)}."
        )
    cause = "+".join(sorted(known)) if implied or not clauses else ""
    fix = "; ".join(CAUSES[name].fix for name in known)
    return Fault(
        *finding.place,
        " ".join(sentences),
        cause,
        story,
        detail,
        fix,
        digits,
        settings,
        finding.spare >= SURE,
    )


def _listed(levels: Sequence[str]) -> str:
    *first, last = levels
    return f"{', '.join(first if len(first) < 4 else [*first[:2], '...'])} and {last}" if first else last
