"""The findings that the results cannot tell apart, and what would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from rsa_exact.equations.language import Quantity
from rsa_exact.model.model import Model
from rsa_exact.model.queries import Subject
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.editable import Editable
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.games import GAMES, LISTENER
from rsa_exact.verifier.inquiry import LEAST, TIE, Finding
from rsa_exact.verifier.rivals import Rival
from rsa_exact.verifier.slips import Slip

_PLAIN = 2e-3  # a difference that shows at three decimals
_FAINT = 1e-9
_SHOWN = 4  # findings


def tied(found: Sequence[Finding]) -> list[Finding]:
    """The simplest and those as good, each part before any has a second; then rarer ones with its numbers."""
    best, *others = sorted(found, key=lambda finding: (finding.spare < LEAST, finding.bits))
    kept, claims = [_trimmed(best)], [best.keys]
    for finding in others:
        if len(claims) == 3 * _SHOWN or any(keys <= finding.keys for keys in claims):
            continue
        alike = [x for x in kept if (x.place, x.reading.undone) == (finding.place, finding.reading.undone)]
        if finding.bits <= best.bits + TIE or (not alike and _is_equivalent(finding, best)):
            claims.append(finding.keys)
            if all(finding.causes) or all(any(_levels(x, finding, _FAINT)) for x in alike):
                kept.append(_trimmed(finding))
    parts = [finding.place[1] for finding in kept]
    ranks = [(x.bits > best.bits + TIE, parts[at] in parts[:at], at) for at, x in enumerate(kept)]
    return [kept[at] for *_, at in sorted(ranks)[:_SHOWN]]


def telling_apart(findings: Sequence[Finding]) -> str:
    """Advice that separates the first from each of the others."""
    first, *others = findings
    tests = dict.fromkeys(next(_tests(first, other), "") for other in others)
    alike = "give the same numbers at every level: only your code can tell."
    if not any(tests):
        return f"They {alike}"
    advice = f"To tell them apart, verify {', or '.join(filter(None, tests))}."
    return advice if all(tests) else f"{advice} Some {alike}"


def _is_equivalent(finding: Finding, best: Finding) -> bool:
    """Whether it is one edit, with nothing fitted, that gives the very same numbers."""
    is_plain = len(finding.slips) == 1 and not finding.numbers and finding.reading is best.reading
    return is_plain and np.allclose(finding.predicted, best.predicted, _FAINT, 0)


def _trimmed(finding: Finding) -> Finding:
    """Without the levels at which its edit changes nothing."""
    for slip in finding.slips if len(finding.slips) == 1 < len(finding.slips[0].edits) < 4 else ():
        for level, edit in slip.edits.items():
            alone = finding._replace(slips=[Slip(edit, {level: edit}, slip.is_everywhere)])
            if not any(_levels(finding, alone, _FAINT)) and finding.reading.fits(alone.predicted)[0]:
                return alone
    return finding


def _tests(first: Finding, second: Finding) -> Iterator[str]:
    equations = first.rival.equations
    frame, source = equations.frame, equations.frame.source
    for name, agent in _levels(first, second, _PLAIN):
        if isinstance(source, Model) and agent.op == "named":
            sides = [axis.name for axis in agent.over], Subject.named(source.recursion, name).needs
            query = f"{name}({' | '.join(', '.join(side) for side in sides if side)})"
            yield f'your "{query}" as ' + ("it is first computed" if query == frame.title else "well")
    if first.reading.undone != second.reading.undone:
        yield "your numbers as they are first computed"
    if _differ(_PLAIN / 1000, first.predicted, second.predicted):
        yield "these results with more digits"
    if first.rival is second.rival and (edits := first.rival.edits.get(("other-alpha", ""))):
        setting = Slip(next(iter(edits.values())), edits)
        for alpha in (2.0, 3.0):
            trials = [([setting, *x.slips], [alpha, *x.numbers]) for x in (first, second)]
            if _differ(_PLAIN, *equations.predict(trials)):
                yield f"your results for alpha = {alpha:g}"
    yield from _games(first, second)


def _levels(first: Finding, second: Finding, by: float) -> Iterator[tuple[str, Quantity]]:
    """The agents whose probabilities the two make differ."""
    ours, theirs = (x.rival.equations.run([x.trial])[1] for x in (first, second))
    others = {name: theirs[agent] for name, agent, _ in second.rival.equations.stages}
    for name, agent, _ in first.rival.equations.stages:
        if name in others and _differ(by, np.exp(ours[agent]), np.exp(others[name])):
            yield name, agent


def _games(*findings: Finding) -> Iterator[str]:
    for name in ("uneven", "square", "graded"):
        frame = Frame(GAMES[name].game.model(), LISTENER)
        game = Rival(Editable(frame, frame.source, frame.expression))
        trials = [([game.like(slip)[0] for slip in x.slips], x.numbers) for x in findings]
        is_made = all(len(numbers) < 2 and all(slip.edits for slip in slips) for slips, numbers in trials)
        if is_made and _differ(_PLAIN, *game.equations.predict(trials)):
            yield f'your code on the game "{name}" of `rsa-exact games write`'


def _differ(by: float, *pair: Tensor) -> bool:
    return bool((abs(pair[0] - pair[1]) > by).any())
