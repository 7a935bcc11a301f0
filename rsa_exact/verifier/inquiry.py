"""One table of results with all that may have gone wrong in it, and what is found there."""

from __future__ import annotations

import itertools
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.verifier.causes import CAUSES
from rsa_exact.verifier.comparison import CellComparison
from rsa_exact.verifier.editable import OUTPUT, EditTrial
from rsa_exact.verifier.fitting import trial_of
from rsa_exact.verifier.observed import Observed, readings
from rsa_exact.verifier.rivals import Rival, equations_of, rivals_of
from rsa_exact.verifier.slips import Slip, clues_of

_TABLES = ("prior", "latent-prior", "utterance-prior", "cost", "alpha")
_SMALL = 5_000  # cells of a trial, up to which the model's freedom is counted


class Finding(NamedTuple):
    rival: Rival
    slips: tuple[Slip, ...]
    numbers: tuple[float, ...]
    reading: Observed
    bits: float  # with those of the reading
    spare: float  # those that the results show beyond it
    unexplained: tuple[str, ...] = ()  # the queries of higher levels that it does not reproduce

    @property
    def trial(self) -> EditTrial:
        return trial_of(self.slips, self.numbers)

    @property
    def predicted(self) -> Floats:
        if not self.slips:
            return self.reading.comparison.expected.reshape(1, -1)
        return self.rival.equations.predict([self.trial])

    @property
    def place(self) -> tuple[str, str]:
        """The level and the part: of the first edit, if there are two."""
        if not self.slips:
            return OUTPUT, CAUSES[self.reading.undone[0]].part
        level, *others = self.slips[0].edits
        return "model" if others else level, self.slips[0].edit.part

    @property
    def keys(self) -> set[object]:
        """What it claims, whatever the form of a cause and the levels."""
        return {*(slip.edit.cause or slip.key for slip in self.slips), *self.reading.undone}

    @property
    def causes(self) -> list[str]:
        return [*(slip.cause for slip in self.slips), *self.reading.undone]


class Inquiry:
    """One table of results, with all that may have gone wrong in it."""

    def __init__(
        self, comparison: CellComparison, lead: Inquiry | None = None, is_thorough: bool = False
    ) -> None:
        self.comparison, self.frame, self.plain = comparison, comparison.frame, Observed.of(comparison)
        equations = equations_of(self.frame, self.frame.source, self.frame.expression)
        most = 2_000 if is_thorough else min(max(300_000 // equations.size, 4), 64)
        self.own: Rival = Rival(equations, lead.own.clues if lead else clues_of(comparison, equations, most))

    @cached_property
    def rivals(self) -> list[Rival]:
        return list(rivals_of(self.frame, self.own.equations, self.own.clues))

    @cached_property
    def readings(self) -> list[Observed]:
        return readings(self.plain)

    def evidence(self, finding: Finding) -> list[float]:
        """Results that other priors or costs could give have no more freedom than those do."""
        shown = [finding.reading.evidence, *[self.plain.evidence] * ("permuted" in finding.reading.undone)]
        bits = sorted(min(shown, key=sum), reverse=True)
        if (span := self._span) is None or not finding.slips:
            return bits
        (moved,) = self._moved(finding.predicted)
        return bits[: len(span)] if abs(moved - moved @ span.T @ span).max() < 1e-7 else bits

    @cached_property
    def _span(self) -> Floats | None:
        """A basis of the ways in which other numbers in the model's tables move the ratios within rows."""
        if not self.frame.is_distribution or self.own.equations.cost > _SMALL:
            return None
        slips = [x for x in self.own.slips if x.count == 1 and x.edit.part in _TABLES]
        trials = [trial_of([x], x.edit.fitted.starts[1]) for x in slips if x.edit.fitted]
        moved = self._moved(self.own.equations.predict([[], *trials]))
        _, sizes, basis = np.linalg.svd(moved[np.isfinite(moved).all(axis=1)], full_matrices=False)
        return np.asarray(basis[sizes > 1e-9])

    def _moved(self, predicted: Floats) -> Floats:
        right = self.comparison.expected
        tables = predicted.reshape(-1, *right.shape)
        moved = np.log(tables / right)
        moved -= np.take_along_axis(moved, right.argmax(axis=1)[None, :, None], 2)
        return np.where(tables + right == 0, 0, moved).reshape(len(tables), -1)

    def bears_out(self, finding: Finding) -> bool:
        """Whether what was found in another table gives this one too. A slip in that output need not."""
        made = [(slip, numbers) for slip, (_, numbers) in zip(finding.slips, finding.trial)]
        lead = [slip.key for slip in finding.rival.lead]
        rivals = [rival for rival in self.rivals if [slip.key for slip in rival.lead] == lead] if lead else []
        for rival in [*rivals, self.own]:
            levels = {stage.name for stage in rival.equations.stages}
            ways = [[[(slip, made[0][1])]] for slip in rival.lead]
            for slip, numbers in made[len(lead) :]:
                alike = [[(other, numbers)] for other in rival.slips.like(slip)]
                ways.append(alike + [[]] * (levels.isdisjoint(slip.edits) or not alike))
            trials = [[*itertools.chain(*parts)] for parts in itertools.product(*ways)]
            predicted, undone = rival.equations.predict(trials), ((), finding.reading.undone)
            if any(reading.fits(predicted).any() for reading in self.readings if reading.undone in undone):
                return True
        return False
