"""What the search finds, in words, and what it could not have found."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from rsa_exact.verifier.causes import CAUSES
from rsa_exact.verifier.comparison import CellComparison
from rsa_exact.verifier.editable import OUTPUT
from rsa_exact.verifier.edits.edit import NUMBER
from rsa_exact.verifier.fitting import trial_of
from rsa_exact.verifier.inquiry import Finding, Inquiry
from rsa_exact.verifier.observed import transposed
from rsa_exact.verifier.report import Fault, Report, correct_digits
from rsa_exact.verifier.rivals import Rival
from rsa_exact.verifier.search import SURE, SlipSearch
from rsa_exact.verifier.ties import distinct, telling_apart

_EXAMPLES = {"alpha": (0.7, 2.3), "epsilon": (1e-10,)}  # values at which right results are put to the test
_SHOWN = 4  # faults
_LITTLE = 30  # bits


@np.errstate(all="ignore")
def located(
    report: Report,
    comparison: CellComparison,
    binding: Sequence[CellComparison] = (),
    higher: Sequence[CellComparison] = (),
    is_thorough: bool = False,
) -> Report:
    """The report on results that differ, with the faults that give them and the `binding` results too."""
    table = Inquiry(comparison, None, is_thorough)
    bound, higher_up = ([Inquiry(x, table) for x in group] for group in (binding, higher))
    search = SlipSearch(table, bound, higher_up, is_thorough)
    findings = distinct(search.findings()[: 3 * _SHOWN])[:_SHOWN]
    if not findings:
        return dataclasses.replace(report, notes=[*report.notes, *_hints(report, search)])
    first, *tied = findings
    loose = [x.reading.undone for x in search.found if not x.slips and "sampling-noise" not in x.causes]
    faults = [_fault(first, loose[0] if loose and not any(first.causes) else ()), *map(_fault, tied)]
    above = [
        f"That alone does not give your {x}, so there is another slip above it." for x in first.unexplained
    ]
    advice = telling_apart(findings) if tied else ""
    return dataclasses.replace(report, faults=faults, telling_apart=advice, notes=report.notes + above[:1])


def _hints(report: Report, search: SlipSearch) -> Iterator[str]:
    """Where nothing fits."""
    table = search.table
    if search.is_cut_short:
        yield "The model is large, so not every edit was tried; --thorough tries them all."
    if report.max_error == "inf":
        yield "Some are NaN or infinite, and the others are wrong as well."
    elif report.digits > 4:
        yield f"If part of your code is less precise, allow for it: --tolerance 1e-{report.digits}."
    elif counts := [x.detail for x in table.readings if x.undone == ("sampling-noise",)]:
        yield f"They look like counts, {counts[0]}. If they come from MCMC, pass --samples."
    elif sum(table.plain.evidence) < _LITTLE and not table.comparison.samples:
        yield "They show too little to tell a slip from chance: give more digits, or more cells."
    if len(table.own.equations.stages) > 2 and not search.binding:
        yield "Give your L0 and S1 as well, to learn the first level that goes wrong."


@np.errstate(all="ignore")
def hidden(comparison: CellComparison) -> list[str]:
    """The known causes that would have given these same results, which are right."""
    table, usual, found = Inquiry(comparison), set[str](), list[str]()
    for rival in [*table.rivals, Rival(table.own.equations, table.own.clues, only_known=True)]:
        for slip in rival.lead or rival.slips:
            if slip.cause not in usual:
                usual.add(slip.cause)
                examples = [(x,) for x in _EXAMPLES[slip.edit.fitted.name]] if slip.edit.fitted else [()]
                predicted = rival.equations.predict([trial_of([slip], numbers) for numbers in examples])
                found += [slip.cause] * bool(table.plain.fits(predicted).all())
    right = comparison.expected.reshape(1, -1)
    return found + ["transposed" for reading in transposed(table.plain) if reading.fits(right)[0]]


def _fault(finding: Finding, implied: tuple[str, ...] = ()) -> Fault:
    """`implied` are known causes that it is a case of."""
    reading, settings = finding.reading, dict[str, str]()
    details, clauses = list[str](), list[str]()
    for slip, (_, numbers) in zip(finding.slips, finding.trial):
        edit, levels = slip.edit, _listed(list(slip.edits))
        story, values = edit.story, dict(edit.settings)
        if edit.fitted and edit.fitted.spell:
            story = story.replace(NUMBER, edit.fitted.spell(numbers))
        elif edit.fitted:
            values[edit.fitted.name] = f"{numbers[0]:.12g}"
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
    size = abs(np.nan_to_num(predicted)).max()
    is_sure = not finding.slips or min(finding.spare, reading.sharpness - finding.bits + reading.bits) >= SURE
    digits = correct_digits(reading.error(predicted), size) if reading.samples is None else 0
    sentences = [clause[0].upper() + clause[1:] + "." * (clause[-1] != "?") for clause in clauses]
    if known:
        sentences.append(
            f"Your numbers are {'also ' * bool(clauses)}those of {story}{f' ({detail})' * bool(detail)}."
        )
    cause = "+".join(sorted(known)) if implied or not clauses else ""
    fix = "; ".join(CAUSES[name].fix for name in known)
    return Fault(*finding.place, " ".join(sentences), cause, story, detail, fix, digits, settings, is_sure)


def _listed(levels: Sequence[str]) -> str:
    *first, last = levels
    return f"{', '.join(first if len(first) < 4 else [*first[:2], '...'])} and {last}" if first else last
