"""Mistakes made after the model has done its work. Each is undone on the results, or loosens their match."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.verifier.comparison import OMITTED, Comparison
from rsa_exact.verifier.sampling import sample_sizes, surprise


@dataclass(frozen=True, eq=False)
class Observed:
    """The results, a row for each given, with how far each may be from the number that it stands for."""

    comparison: Comparison
    values: Floats
    slack: Floats  # infinite in a cell that says nothing
    is_shuffled: bool = False
    samples: Floats | None = None  # how many lie behind each cell
    detail: str = ""

    @classmethod
    def of(cls, comparison: Comparison) -> Observed:
        shape = comparison.frame.shape
        values = np.reshape([number.value for number in comparison.results], shape)
        return cls(comparison, values, np.reshape(comparison.allowances, shape))

    @property
    def is_normalised(self) -> bool:
        """Whether these could be the query's numbers on some model."""
        frame, values, slack = self.comparison.frame, self.values, self.slack
        if not np.isfinite(values).all() or (
            frame.is_probability and (abs(values - 0.5) > 0.5 + slack).any()
        ):
            return False
        if self.is_shuffled or not frame.is_distribution:
            return True
        return bool(((abs(values.sum(1) - 1) <= slack.sum(1)) | ~values.any(1)).all())

    def misfit(self, expected: Floats, cells: slice, is_smooth: bool = False) -> Floats:
        """For each row of `expected`, a distance from these cells that is at most 1 where they match."""
        values, slack = self.values.ravel()[cells], self.slack.ravel()[cells]
        if self.samples is not None:
            is_whole = self.comparison.frame.is_distribution
            return surprise(values, expected, self.samples.ravel()[cells], is_whole)
        if self.is_shuffled:
            order = np.argsort(self.values.ravel())
            ranked = self.values.ravel()[order]
            if len(values) == len(order):
                expected = np.sort(expected)
            else:  # a part can only be sought among them all
                order = order[np.searchsorted((ranked[1:] + ranked[:-1]) / 2, expected)]
            values, slack = self.values.ravel()[order], self.slack.ravel()[order]
        distance = abs(expected - values)
        if is_smooth:  # a ratio where the two are far apart, which leads a search from afar
            scale = 100 * slack
            distance = abs(np.arcsinh(expected / scale) - np.arcsinh(values / scale)) * np.hypot(
                scale, values
            )
        ratios = np.where(np.isinf(slack), 0, distance / slack)
        worst: Floats = np.where(np.isnan(ratios), np.inf, ratios).max(axis=-1)
        return worst


class Symptom(NamedTuple):
    name: str
    undo: Callable[[Observed], Iterator[Observed]]
    story: str
    fix: str


def logarithms(observed: Observed) -> Iterator[Observed]:
    comparison = observed.comparison
    omitted = np.reshape([number is OMITTED for number in comparison.results], observed.values.shape)
    bases = {"": 1.0, "to base 2": math.log(2), "to base 10": math.log(10), "negated": -1.0}
    for detail, factor in bases.items():
        if (observed.values * factor < 0).any() and (factor > 0 or observed.values.max() > 1):
            values = np.where(omitted, 0, np.exp(observed.values * factor))
            drift = np.vectorize(comparison.precision.drift)(np.nan_to_num(values))
            slack = values * np.expm1(observed.slack * abs(factor)) + drift
            yield replace(observed, values=values, slack=slack, detail=detail)


def not_numbers(observed: Observed) -> Iterator[Observed]:
    broken = ~np.isfinite(observed.values)
    if broken.any():  # beside an overflow, the rest of a row is divided down to 0
        broken |= broken.any(axis=1, keepdims=True) & (observed.values == 0)
        yield replace(
            observed,
            values=np.where(broken, 0, observed.values),
            slack=np.where(broken, np.inf, observed.slack),
        )


def transposed(observed: Observed) -> Iterator[Observed]:
    frame = observed.comparison.frame
    shape = [len(frame.axes[name]) for name in frame.names] if len(frame.names) == 2 else list(frame.shape)
    if shape[0] == shape[1] > 1 and math.prod(shape) == observed.values.size:
        values, slack = (x.reshape(shape).T.reshape(frame.shape) for x in (observed.values, observed.slack))
        yield replace(observed, values=values, slack=slack)


def unnormalised(observed: Observed) -> Iterator[Observed]:
    if observed.comparison.frame.is_distribution and not observed.is_normalised:
        totals, spread = (x.sum(axis=1, keepdims=True) for x in (observed.values, observed.slack))
        if (totals >= 0).all() and totals.any():
            totals = np.where(totals > 0, totals, 1)  # a row of zeros stays
            values = observed.values / totals
            slack = (observed.slack * (1 - values) + values * (spread - observed.slack)) / totals
            slack = np.where(np.isinf(spread), np.inf, slack + values * 2.0**-44)
            yield replace(observed, values=values, slack=slack)


def permuted(observed: Observed) -> Iterator[Observed]:
    if observed.values.size > 1 and np.isfinite(observed.slack).all():
        yield replace(observed, is_shuffled=True)


def sampled(observed: Observed) -> Iterator[Observed]:
    frame = observed.comparison.frame
    if frame.is_probability and observed.is_normalised and not observed.is_shuffled:
        shape: Any = frame.shape if frame.is_distribution else (-1, 1)
        drift = np.vectorize(observed.comparison.precision.drift)(observed.values)
        slack = np.maximum(observed.slack - drift, 0) + drift / 16  # one division drifts little
        sizes = sample_sizes(observed.values.reshape(shape), slack.reshape(shape), frame.is_distribution)
        if sizes is not None:
            samples = np.where(np.isinf(observed.slack.reshape(shape)), 0, sizes[:, None])
            yield replace(observed, samples=samples, detail=f"about {int(sizes.max()):,} of them")


SYMPTOMS = (  # in the order in which a pair is undone
    Symptom("log-probabilities", logarithms, "logarithms of probabilities", "exponentiate them"),
    Symptom(
        "nan",
        not_numbers,
        "arithmetic that broke down into NaN or infinity",
        "work with logarithms less their maximum, and guard 0 * log(0) and 0 / 0",
    ),
    Symptom("transposed", transposed, "a transposed table", "swap its rows and columns, or their labels"),
    Symptom("unnormalised", unnormalised, "weights that are not normalised", "divide each row by its sum"),
    Symptom(
        "permuted", permuted, "a table with its labels in the wrong order", "look for a sort, or for a set"
    ),
    Symptom("sampling-noise", sampled, "counts of random samples", "enumerate, or pass a tolerance"),
)
