"""What would tell apart two findings that both reproduce the results."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from rsa_exact.equations.language import Quantity
from rsa_exact.model.model import Model
from rsa_exact.model.queries import Subject
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.edits.level import Clues
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.games import GAMES, LISTENER
from rsa_exact.verifier.inquiry import Finding
from rsa_exact.verifier.rivals import equations_of
from rsa_exact.verifier.slips import Slip, Slips

_PLAIN = 2e-3  # a difference that shows at three decimals
_FAINT = 1e-9


def distinct(findings: Sequence[Finding]) -> list[Finding]:
    """Without those that change the same part in the same way as an earlier one, in other words.

    Each part has its say before any has a second.
    """
    kept: list[Finding] = []
    for finding in map(_trimmed, findings):
        alike = (x for x in kept if (x.place, x.reading.undone) == (finding.place, finding.reading.undone))
        if all(finding.causes) or all(any(_levels(x, finding, _FAINT)) for x in alike):
            kept.append(finding)
    parts = [finding.place[1] for finding in kept]
    return [kept[at] for at in sorted(range(len(kept)), key=lambda at: parts[at] in parts[:at])]


def telling_apart(findings: Sequence[Finding]) -> str:
    """Advice that separates the first from each of the others."""
    first, *others = findings
    tests = dict.fromkeys(next(_tests(first, other), "") for other in others)
    advice = [f"To tell them apart, verify {', or '.join(filter(None, tests))}."] * any(tests)
    alike = f"{'Some' if advice else 'They'} give the same numbers at every level: only your code can tell."
    return " ".join(advice + [alike] * ("" in tests))


def _trimmed(finding: Finding) -> Finding:
    """Without the levels at which its edit changes nothing."""
    for slip in finding.slips if len(finding.slips) == 1 < len(finding.slips[0].edits) < 4 else ():
        for level, edit in slip.edits.items():
            alone = finding._replace(slips=(dataclasses.replace(slip, edits={level: edit}),))
            if not any(_levels(finding, alone, _FAINT)) and finding.reading.fits(alone.predicted)[0]:
                return alone
    return finding


def _tests(first: Finding, second: Finding) -> Iterator[str]:
    equations = first.rival.equations
    frame, source = equations.frame, equations.frame.source
    for name, agent in _levels(first, second, _PLAIN):
        if isinstance(source, Model) and agent.op == "named":
            needs = ", ".join(Subject.named(source.recursion, name).needs)
            query = f"{name}({', '.join(axis.name for axis in agent.over)}{f' | {needs}' * bool(needs)})"
            yield f'your "{query}" as ' + ("it is first computed" if query == frame.title else "well")
    if first.reading.undone != second.reading.undone:
        yield "your numbers as they are first computed"
    if _differ(_PLAIN / 1000, first.predicted, second.predicted):
        yield "these results with more digits"
    if first.rival is second.rival and (edits := first.rival.slips.alike.get(("other-alpha", ""))):
        for alpha in (2.0, 3.0):
            trials = [[(Slip(edits), (alpha,)), *x.trial] for x in (first, second)]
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
        equations = equations_of(frame, frame.source, frame.expression)
        slips = Slips(equations, Clues(np.zeros([1] * (1 + equations.rank)), np.array(False), 0))
        trials = [
            [
                (other, numbers)
                for slip, (_, numbers) in zip(x.slips, x.trial)
                for other in slips.like(slip)[:1]
            ]
            for x in findings
        ]
        is_made = all(len(trial) == len(x.slips) and len(x.numbers) < 2 for trial, x in zip(trials, findings))
        if is_made and _differ(_PLAIN, *equations.predict(trials)):
            yield f'your code on the game "{name}" of `rsa-exact games write`'


def _differ(by: float, *pair: Tensor) -> bool:
    return bool((abs(pair[0] - pair[1]) > by).any())
