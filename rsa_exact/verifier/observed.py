"""The results as the search sees them, and the readings of them that undo a mistake in the output."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.equations.language import Mask
from rsa_exact.verifier.comparison import CellComparison
from rsa_exact.verifier.frame import HUGE_ALPHA, softened
from rsa_exact.verifier.sampling import STICKINESS, deviance, sample_sizes, usual_deviance


@dataclass(frozen=True, eq=False)
class Observed:
    """The results, a row for each given, with how far each may be from the number that it stands for.

    Its methods take predictions as [trial, cell].
    """

    comparison: CellComparison
    values: Floats
    slack: Floats  # infinite in a cell that says nothing
    samples: Floats | None = None  # how many independent draws lie behind each cell
    undone: tuple[str, ...] = ()  # the causes that this reading undoes
    detail: str = ""
    bits: float = 0  # to state those causes, and all that they leave unexplained

    @classmethod
    def of(cls, comparison: CellComparison) -> Observed:
        """Wrong code may amplify its rounding more than the model does, so a gross error widens the slack."""
        values, slack, samples = comparison.values, comparison.slack, comparison.samples
        gross = np.max(comparison.errors / slack, where=np.isfinite(values), initial=0)
        drift = comparison.precision.drift(np.nan_to_num(values, posinf=0, neginf=0))
        slack = slack + drift * min(gross * 1e-4, 100)
        if softened(source := comparison.frame.source) is not source:
            slack = slack + HUGE_ALPHA * 1e-14  # the search's own floats split a tie by that much
        independent = np.full(values.shape, samples / STICKINESS) if samples else None
        return cls(comparison, values, slack, independent)

    def undoing(self, cause: str, bits: float, **changes: Any) -> Observed:
        return replace(self, undone=(*self.undone, cause), bits=self.bits + bits, **changes)

    @property
    def is_loose(self) -> bool:
        """Whether many different tables would fit it."""
        return not {"permuted", "sampling-noise"}.isdisjoint(self.undone)

    @cached_property
    def is_normalised(self) -> bool:
        """Whether these could be the query's numbers on some model."""
        frame, values, slack = self.comparison.frame, self.values, self.slack
        is_outside = frame.is_probability and (abs(values - 0.5) > 0.5 + slack).any()
        if is_outside or not np.isfinite(values).all():
            return False
        if "permuted" in self.undone or not frame.is_distribution:
            return True
        return bool(((abs(values.sum(1) - 1) <= slack.sum(1)) | ~values.any(1)).all())

    def fits(self, predicted: Floats) -> Mask:
        values, slack = self._cells
        if self.samples is not None:
            usual = usual_deviance(values, self._is_whole)
            return np.asarray(self.surprise(predicted) * 2 * math.log(2) <= usual)
        return np.asarray((abs(self._aligned(predicted) - values) <= slack).all(axis=-1))

    def surprise(self, predicted: Floats) -> Floats:
        """In bits, at the samples. It is 0 for numbers that are not sampled."""
        if self.samples is None:
            return np.zeros(len(predicted))
        return deviance(self._cells[0], predicted, self.samples.ravel(), self._is_whole) / (2 * math.log(2))

    def residuals(self, predicted: Floats) -> Floats:
        """Like the logarithms of ratios, which lead a fit from afar."""
        scale, scaled, _ = self._scales
        return np.fmax(np.fmin(np.arcsinh(self._aligned(predicted) / scale) - scaled, 1e3), -1e3)

    @property
    def weights(self) -> Floats:
        """They turn small residuals into errors, in units of the slack."""
        return self._scales[2]

    def error(self, predicted: Floats) -> float:
        values, slack = self._cells
        return float(np.max(abs(self._aligned(predicted) - values), where=np.isfinite(slack), initial=0))

    @cached_property
    def evidence(self) -> list[float]:
        """The bits shown by each independent way in which the results depart from the right numbers.

        Cells that moved by the same factor count once, and a row's sum accounts for one of them.
        """
        right = self._aligned(self.comparison.expected.reshape(1, -1))
        values, slack = self._cells
        if self.samples is not None:
            return [float(self.surprise(right)[0]) / 2]
        height = 1 if "permuted" in self.undone else len(self.values)
        shape, found = (height, -1), dict[tuple[float, ...], list[float]]()
        bits = np.nan_to_num(np.log2(np.maximum(abs(values - right) / slack, 1)), nan=0).reshape(shape)
        ratios = np.where(right > 0, values / right, -values).reshape(shape)
        widths = np.where(right > 0, slack / right, slack).reshape(shape)
        for row, ratio, width in zip(bits[:200], ratios, widths):
            order = np.flatnonzero(row)[np.argsort(ratio[row > 0])]
            gaps, room = np.diff(ratio[order], prepend=-np.inf), width[order]
            starts = np.flatnonzero(~(gaps <= np.minimum(room, np.roll(room, 1))))
            shown = sorted(np.maximum.reduceat(row[order], starts).tolist()) if len(order) else []
            is_bound = self._is_whole and self.is_normalised and len(shown) > 1
            found[tuple(np.round(shown, 3))] = shown[is_bound:]
        return [bits for shown in found.values() for bits in shown]

    @property
    def sharpness(self) -> float:
        """The bits in which samples single out one wrong table. Far fewer show that they are wrong."""
        if self.samples is None:
            return math.inf
        errors = abs(self.values - self.comparison.expected).ravel() * np.sqrt(self.samples.ravel())
        return float(np.log2(1 + errors).sum())

    def _aligned(self, predicted: Floats) -> Floats:
        return np.sort(predicted) if "permuted" in self.undone else predicted

    @property
    def _is_whole(self) -> bool:
        return self.comparison.frame.is_distribution

    @cached_property
    def _cells(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.values.ravel()) if "permuted" in self.undone else slice(None)
        return self.values.ravel()[order], self.slack.ravel()[order]

    @cached_property
    def _scales(self) -> tuple[Floats, Floats, Floats]:
        values, slack = self._cells
        if self.samples is not None:
            slack = 2 * np.sqrt((values + 1 / self.samples.ravel()) / self.samples.ravel())
        # Under its scale a cell's residual stops growing, so a number that is clearly not 0 has a tiny one.
        scale = np.where(values > 20 * slack, 1e-290 * np.maximum(values, 1), np.minimum(20 * slack, 1e300))
        return scale, np.arcsinh(values / scale), np.hypot(scale, values) / slack


def readings(plain: Observed) -> list[Observed]:
    """The results as they are, and with one or two mistakes undone."""
    found = [plain]
    for undo in (_logarithms, _not_numbers, transposed, _unnormalised, _permuted, _sampled):
        found += [result for reading in found if len(reading.undone) < 2 for result in undo(reading)]
    return [reading for reading in found if np.isfinite(reading.values).all()]


def _logarithms(observed: Observed) -> Iterator[Observed]:
    comparison = observed.comparison
    bases = {"": 1.0, "to base 2": math.log(2), "to base 10": math.log(10), "negated": -1.0}
    for detail, factor in bases.items():
        if (observed.values * factor < 0).any() and (factor > 0 or observed.values.max() > 1):
            values = np.where(comparison.is_omitted, 0, np.exp(observed.values * factor))
            drift = comparison.precision.drift(np.nan_to_num(values))
            slack = values * np.expm1(observed.slack * abs(factor)) + drift
            bits = 3 if detail else 2
            yield observed.undoing("log-probabilities", bits, values=values, slack=slack, detail=detail)


def _not_numbers(observed: Observed) -> Iterator[Observed]:
    broken = ~np.isfinite(observed.values)
    if broken.any():  # beside an overflow, the rest of a row is divided down to 0
        broken |= broken.any(axis=1, keepdims=True) & (observed.values == 0)
        values, slack = np.where(broken, 0, observed.values), np.where(broken, np.inf, observed.slack)
        yield observed.undoing("nan", 4, values=values, slack=slack)


def transposed(observed: Observed) -> Iterator[Observed]:
    frame = observed.comparison.frame
    shape = [len(frame.axes[name]) for name in frame.names] if len(frame.names) == 2 else list(frame.shape)
    if shape[0] == shape[1] > 1 and math.prod(shape) == observed.values.size:
        values, slack = (x.reshape(shape).T.reshape(frame.shape) for x in (observed.values, observed.slack))
        yield observed.undoing("transposed", 4, values=values, slack=slack)


def _unnormalised(observed: Observed) -> Iterator[Observed]:
    if observed.comparison.frame.is_distribution and not observed.is_normalised:
        totals, spread = (x.sum(axis=1, keepdims=True) for x in (observed.values, observed.slack))
        if (totals >= 0).all() and totals.any():
            bits = 4 + float(np.log2(1 + abs(totals - 1) / spread).sum())
            totals = np.where(totals > 0, totals, 1)  # a row of zeros stays
            values = observed.values / totals
            slack = (observed.slack * (1 - values) + values * (spread - observed.slack)) / totals
            slack = np.where(np.isinf(spread), np.inf, slack + values * 2.0**-44)
            yield observed.undoing("unnormalised", bits, values=values, slack=slack)


def _permuted(observed: Observed) -> Iterator[Observed]:
    if observed.values.size > 1 and np.isfinite(observed.slack).all() and observed.samples is None:
        yield observed.undoing("permuted", 11 + math.log2(observed.values.size))


def _sampled(observed: Observed) -> Iterator[Observed]:
    frame = observed.comparison.frame
    if frame.is_probability and observed.is_normalised and not observed.is_loose and observed.samples is None:
        shape: Any = frame.shape if frame.is_distribution else (-1, 1)
        drift = observed.comparison.precision.drift(observed.values)
        slack = np.maximum(observed.comparison.slack - drift, 0) + drift / 64  # one division drifts little
        slack = observed.slack if observed.undone and observed.undone != ("nan",) else slack
        sizes = sample_sizes(observed.values.reshape(shape), slack.reshape(shape), frame.is_distribution)
        if sizes is not None:
            samples = np.where(np.isinf(observed.slack.reshape(shape)), 0, sizes[:, None])
            detail = f"about {int(sizes.max()):,} of them"
            yield observed.undoing("sampling-noise", 20, samples=samples, detail=detail)
