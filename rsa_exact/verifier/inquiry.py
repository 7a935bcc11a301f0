"""One table of results with all that may have gone wrong in it, and what is found there."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.equations.language import shape_of
from rsa_exact.verifier.causes import CAUSES
from rsa_exact.verifier.comparison import CellComparison
from rsa_exact.verifier.editable import Editable
from rsa_exact.verifier.edits.edit import MODEL, OUTPUT
from rsa_exact.verifier.edits.level import Clues
from rsa_exact.verifier.frame import has_equations
from rsa_exact.verifier.observed import Observed, readings
from rsa_exact.verifier.rivals import Rival, rivals_of
from rsa_exact.verifier.slips import NO_SLIP, Slip, Trial

SURE = 6  # bits to spare, past which a fit is no coincidence
LEAST = 1  # bits to spare, under which only a known cause is mentioned
TIE = 3.5  # bits within which two findings are equally good
_TABLES = ("prior", "latent-prior", "utterance-prior", "cost", "alpha")
_SMALL = 5_000  # cells of a trial, up to which the model's freedom is counted


class Finding(NamedTuple):
    rival: Rival
    slips: Sequence[Slip]
    numbers: Sequence[float]
    reading: Observed
    bits: float  # with those of the reading
    spare: float  # those that the results show beyond it
    unexplained: tuple[str, ...] = ()  # the queries of higher levels that it does not reproduce

    @property
    def trial(self) -> Trial:
        return self.slips, self.numbers

    @property
    def predicted(self) -> Floats:
        if not self.slips:
            return self.reading.comparison.expected.reshape(1, -1)
        return self.rival.equations.predict([self.trial])

    @property
    def place(self) -> tuple[str, str]:
        """The part of the first edit, and the level at which that part is edited."""
        if not self.slips:
            return OUTPUT, CAUSES[self.reading.undone[0]].part
        part = self.slips[0].edit.part
        level, *others = {level for slip in self.slips if slip.edit.part == part for level in slip.edits}
        return MODEL if others else level, part

    @property
    def may_be_chance(self) -> bool:
        singled_out = self.reading.sharpness - self.bits + self.reading.bits
        return bool(self.slips) and min(self.spare, singled_out) < SURE

    @property
    def elsewhere(self) -> str:
        """Another level whose code could make its one edit."""
        edits = [edit for slip in self.slips for edit in slip.edits.values()]
        return edits[0].elsewhere if len(edits) == 1 else ""

    @property
    def keys(self) -> set[object]:
        """What it claims, whatever the form of a cause and the levels."""
        return {*(slip.edit.cause or slip.key for slip in self.slips), *self.reading.undone}

    @property
    def causes(self) -> list[str]:
        return [*(slip.cause for slip in self.slips), *self.reading.undone]


class Inquiry:
    """Beside a `lead`, it suspects the same cells, and so has the same edits."""

    def __init__(
        self, comparison: CellComparison, lead: Inquiry | None = None, is_thorough: bool = False
    ) -> None:
        self.comparison, self.frame, self.plain = comparison, comparison.frame, Observed.of(comparison)
        equations = Editable(self.frame, self.frame.source, self.frame.expression)
        self.own: Rival = Rival(equations, lead.own.clues if lead else self._clues(equations, is_thorough))

    @cached_property
    def rivals(self) -> list[Rival]:
        return list(rivals_of(self.own.equations))

    @cached_property
    def readings(self) -> list[Observed]:
        return readings(self.plain)

    def bears_out(self, finding: Finding) -> bool:
        """Whether what was found in another table gives this one too. A slip in that output need not."""
        lead = [slip.key for slip in finding.rival.lead]
        rivals = [rival for rival in self.rivals if [slip.key for slip in rival.lead] == lead] if lead else []
        readings = [x for x in self.readings if x.undone in ((), finding.reading.undone)]
        for rival in [*rivals, self.own]:
            leads = [rival.lead or (Slip(slip.edit, {}),) for slip in finding.rival.lead]
            ways = itertools.product(*leads, *map(rival.like, finding.slips[len(lead) :]))
            predicted = rival.equations.predict([(slips, finding.numbers) for slips in ways])
            if any(reading.fits(predicted).any() for reading in readings):
                return True
        return False

    def evidence(self, finding: Finding) -> list[float]:
        """Results that other priors or costs could give have no more freedom than those do."""
        shown = finding.reading.evidence
        if "permuted" in finding.reading.undone:
            shown = min(shown, self.plain.evidence, key=sum)
        bits = sorted(shown, reverse=True)
        if not finding.slips or (span := self._span) is None:
            return bits
        (moved,) = self._moved(finding.predicted)
        return bits[: len(span)] if abs(moved - moved @ span.T @ span).max() < 1e-7 else bits

    @cached_property
    def _span(self) -> Floats | None:
        """A basis of the ways in which other numbers in the model's tables move the ratios within rows."""
        if not self.frame.is_distribution or self.own.equations.cost > _SMALL:
            return None
        slips = [x for x in self.own.slips if x.count == 1 and x.edit.part in _TABLES]
        trials = [([x], x.edit.fitted.starts[1]) for x in slips if x.edit.fitted]
        moved = self._moved(self.own.equations.predict([NO_SLIP, *trials]))
        _, sizes, basis = np.linalg.svd(moved[np.isfinite(moved).all(axis=1)], full_matrices=False)
        return np.asarray(basis[sizes > 1e-9])

    def _moved(self, predicted: Floats) -> Floats:
        right = self.comparison.expected
        tables = predicted.reshape(-1, *right.shape)
        moved = np.log(tables / right)
        moved -= np.take_along_axis(moved, right.argmax(axis=1)[None, :, None], 2)
        return np.where(tables + right == 0, 0, moved).reshape(len(tables), -1)

    def _clues(self, equations: Editable, is_thorough: bool) -> Clues:
        """The results' cells, laid along the axes of the query."""
        system, values, right = (
            equations.system,
            np.nan_to_num(self.comparison.values),
            self.comparison.expected,
        )
        shape = (1, *(shape_of(system.axes) or [1] * equations.rank))
        suspicion, is_positive = np.zeros(shape), np.zeros(shape, bool)
        if has_equations(system):
            sources = self.frame.sources(system)
            places, is_listed = system.places(system.axes)[sources], sources >= 0
            relative = abs(values - right) / (abs(values) + abs(right) + 10 * self.comparison.slack + 1e-300)
            suspicion.flat[places[is_listed]] = relative[is_listed] ** 2
            is_positive.flat[places[is_listed]] = values[is_listed] > 0
        most = 2_000 if is_thorough else min(max(300_000 // equations.size, 4), 64)
        return Clues(suspicion, is_positive, most)
