"""What the search finds, in words, and what it could not have found."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from rsa_exact.verifier.causes import CAUSES
from rsa_exact.verifier.comparison import CellComparison
from rsa_exact.verifier.edits.edit import NUMBER, Edit
from rsa_exact.verifier.inquiry import TIE, Finding, Inquiry
from rsa_exact.verifier.observed import transposed
from rsa_exact.verifier.report import Fault, Report, correct_digits, in_words
from rsa_exact.verifier.rivals import Rival
from rsa_exact.verifier.search import SlipSearch
from rsa_exact.verifier.slips import numbered
from rsa_exact.verifier.ties import telling_apart, tied

_EXAMPLES = {"alpha": [(0.7,), (2.3,)], "epsilon": [(1e-10,)]}  # at which right results are put to the test
_LITTLE = 30  # bits
_ABOVE = "That alone does not give your {}, so there is another slip above it."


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
    search.run()
    if not search.found:
        return dataclasses.replace(report, notes=[*report.notes, *_hints(report, search)])
    first, *others = findings = tied(search.found)
    loose = [x.reading.undone for x in search.found if not x.slips and "sampling-noise" not in x.causes]
    is_named = not first.slips or any(slip.cause for slip in first.slips)
    faults = [_fault(first, () if is_named or not loose else loose[0]), *map(_fault, others)]
    faults[0] = faults[0]._replace(is_sure=not (others or first.may_be_chance))
    likely = sum(finding.bits <= first.bits + TIE for finding in findings)
    faults[likely:] = [*_repeats(faults[:1], faults), *faults[likely:], *_repeats(faults[1:], faults)]
    above = [_ABOVE.format(query) for query in first.unexplained[:1]]
    advice = telling_apart(findings) if others else ""
    return dataclasses.replace(report, faults=faults, telling_apart=advice, notes=report.notes + above)


def _repeats(some: Sequence[Fault], faults: Sequence[Fault]) -> Iterator[Fault]:
    """At their other levels, where no fault is yet."""
    for fault in some:
        if fault.elsewhere and all((x.level, x.part) != (fault.elsewhere, fault.part) for x in faults):
            yield fault._replace(level=fault.elsewhere, elsewhere=fault.level, is_repeat=True)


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
def hidden(comparison: CellComparison) -> set[str]:
    """The known causes that would have given these same results, which are right."""
    table, usual, found = Inquiry(comparison), set[str](), set[str]()
    for rival in [*table.rivals, Rival(table.own.equations)]:
        for slip in rival.lead or rival.slips:
            if slip.cause and slip.cause not in usual:
                usual.add(slip.cause)
                examples = _EXAMPLES[slip.edit.fitted.name] if slip.edit.fitted else [()]
                if table.plain.fits(rival.equations.predict([([slip], x) for x in examples])).all():
                    found.add(slip.cause)
    right = comparison.expected.reshape(1, -1)
    return found | {"transposed" for reading in transposed(table.plain) if reading.fits(right)[0]}


def _fault(finding: Finding, implied: tuple[str, ...] = ()) -> Fault:
    """`implied` are known causes that it is a case of."""
    reading, settings, details, sentences = finding.reading, dict[str, str](), list[str](), list[str]()
    for slip, numbers in numbered(finding.trial):
        levels, (story, values) = _listed(list(slip.edits)), _filled(slip.edit, numbers)
        settings |= values
        if slip.cause:
            details += [*map(" = ".join, values.items()), story]
            details += [] if slip.is_everywhere else [f"in {levels} alone"]
        else:
            clause = story if f" {levels} " in f" {story} " else f"in {in_words(levels)}, {story}"
            sentences.append(clause[0].upper() + clause[1:] + ("" if clause.endswith("?") else "."))
    known = list(dict.fromkeys(filter(None, [*finding.causes, *implied])))
    story = ", with ".join(CAUSES[name].story for name in known)
    detail = ", ".join(filter(None, [*details, reading.detail]))
    cause = "+".join(sorted(known)) if implied or not sentences else ""
    if known:
        form = f" ({detail})" if detail else ""
        sentences.append(f"Your numbers are {'also ' if sentences else ''}those of {story}{form}.")
    fix = "; ".join(CAUSES[name].fix for name in known)
    text, doubt = " ".join(sentences), finding.may_be_chance
    fault = Fault(*finding.place, text, cause, story, detail, fix, settings)
    return fault._replace(digits=_digits(finding), may_be_chance=doubt, elsewhere=finding.elsewhere)


def _digits(finding: Finding) -> int:
    reading, predicted = finding.reading, finding.predicted
    size = abs(np.nan_to_num(predicted)).max()
    return correct_digits(reading.error(predicted), size) if reading.samples is None else 0


def _filled(edit: Edit, numbers: Sequence[float]) -> tuple[str, dict[str, str]]:
    """Its story with the fitted numbers in it, and the settings that it amounts to."""
    if not edit.fitted:
        return edit.story, dict(edit.settings)
    if edit.fitted.spell:
        return edit.story.replace(NUMBER, edit.fitted.spell(numbers)), {}
    return edit.story.replace(NUMBER, f"{numbers[0]:.6g}"), {edit.fitted.name: f"{numbers[0]:.12g}"}


def _listed(levels: Sequence[str]) -> str:
    *first, last = levels
    return f"{', '.join(first if len(first) < 4 else [*first[:2], '...'])} and {last}" if first else last
