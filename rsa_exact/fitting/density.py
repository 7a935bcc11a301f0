"""The posterior's density, with each parameter stretched over the whole line, and its modes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from rsa_exact.algebra.floats import Floats
from rsa_exact.fitting.likelihood import Likelihood
from rsa_exact.fitting.parameters import FreeParameter
from rsa_exact.support.errors import RSAError

REACH = 300  # of a stretched parameter
_NEGLIGIBLE = 30  # below the top of the log density
_THIN = 0.01


class Mode(NamedTuple):
    centre: Floats
    height: float
    covariance: Floats
    log_mass: float  # roughly
    powers: tuple[float, ...] = ()  # of the likelihood, which guide the integral along a ridge

    @property
    def thinness(self) -> float:
        """The variance across a long ridge, relative to that along it."""
        spreads = np.sqrt(self.covariance.diagonal())
        correlations = self.covariance / np.outer(spreads, spreads)
        return float(np.linalg.eigvalsh(correlations)[0]) if spreads.max() > 0.3 else 1.0

    def as_ridge(self) -> Mode:
        """A ridge may bend out of a rule's sight. Low powers of the likelihood are broad, and show it."""
        powers = 10.0 ** -np.arange(1, 1 - math.log10(self.thinness))
        return self._replace(covariance=np.diag(self.covariance.diagonal()), powers=tuple(powers))

    def distances(self, stretched: Floats) -> Floats:
        """Squared, in standard deviations."""
        gaps = stretched - self.centre
        return np.asarray(((gaps @ np.linalg.inv(self.covariance)) * gaps).sum(-1))


class Density:
    """Prior times likelihood. `tops` are the points at which the likelihood has its hills."""

    def __init__(self, likelihood: Likelihood, tops: Sequence[Floats]) -> None:
        self.likelihood, self.parameters = likelihood, likelihood.parameters
        self._constant = likelihood.evidence_term - sum(math.log(_prior_mass(x)) for x in self.parameters)
        self.modes = self._modes(tops)  # the heaviest first
        self.sizes = np.maximum(abs(self.points(self.modes[0].centre[None])[0][0]), 1e-3)  # of the values

    def points(self, stretched: Floats) -> tuple[Floats, Floats, Floats]:
        """The parameters' values, and the logarithms of the prior and the likelihood there."""
        points, priors = np.empty_like(stretched), np.full(len(stretched), self._constant)
        for index, parameter in enumerate(self.parameters):
            points[:, index], log_slope = squeezed(parameter, stretched[:, index])
            priors += log_slope
            if parameter.prior:
                priors += parameter.prior.distribution.logpdf(points[:, index])
        return points, priors, self.likelihood.logs(points.clip(-1e12, 1e12))

    def _modes(self, tops: Sequence[Floats]) -> list[Mode]:
        starts: list[Any] = list(tops)
        if any(parameter.prior for parameter in self.parameters):
            pairs = zip(self.parameters, tops[0])
            starts.append([each.prior.distribution.median() if each.prior else x for each, x in pairs])
        found = [self._mode(list(map(_stretched, self.parameters, start))) for start in starts]
        found.sort(key=lambda mode: -mode.log_mass)
        kept: list[Mode] = []
        for mode in found:
            is_new = all(other.distances(mode.centre) > 4 for other in kept)
            if is_new and mode.log_mass > found[0].log_mass - _NEGLIGIBLE:
                kept.append(mode)
        return [mode.as_ridge() for mode in kept if mode.thinness < _THIN][:1] or kept

    def _mode(self, start: list[float]) -> Mode:
        steps, bounds = 1e-4 * np.eye(len(start)), [(-30, 30)] * len(start)

        def descent(at: Floats) -> tuple[float, Floats]:
            _, priors, logs = self.points(np.vstack([at, at + steps / 10, at - steps / 10]))
            here, *around = -priors - logs
            return here, np.subtract(*np.split(np.array(around), 2)) / 2e-5

        top = minimize(descent, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-13)
        bends = np.array([descent(top.x + step)[1] - descent(top.x - step)[1] for step in steps]) / 2e-4
        sizes, directions = np.linalg.eigh((bends + bends.T) / 2)
        sizes, height = np.maximum(sizes, 0.25), -float(top.fun)
        return Mode(top.x, height, directions / sizes @ directions.T, height - np.log(sizes).sum() / 2)


def squeezed(parameter: FreeParameter, stretched: Floats) -> tuple[Floats, Floats]:
    """The values in the range, and the logarithm of their slope."""
    lower, upper = parameter.ends
    if parameter.is_bounded:
        values = lower + (upper - lower) * expit(stretched)
        log_slope = math.log(upper - lower) - abs(stretched) - 2 * np.log1p(np.exp(-abs(stretched)))
    elif math.isfinite(lower):
        values, log_slope = lower + np.exp(stretched), stretched
    elif math.isfinite(upper):
        values, log_slope = upper - np.exp(-stretched), -stretched
    else:
        values, log_slope = np.sinh(stretched), np.log(np.cosh(stretched))
    return values.clip(np.nextafter(lower, upper), np.nextafter(upper, lower)), log_slope


def _prior_mass(parameter: FreeParameter) -> float:
    """Within the range. A prior that floats cannot follow would give a wrong evidence."""
    (lower, upper), prior = parameter.ends, parameter.prior
    if not prior:
        return upper - lower
    if not (mass := prior.mass(lower, upper)) > 0:
        raise RSAError(f"the prior of {parameter.name} has no weight in its range", "move one of them")
    if prior.mass(*squeezed(parameter, np.array([-REACH, REACH], float))[0]) < mass * (1 - 1e-8):
        raise RSAError(
            f"{prior.text} has weight too near an end of the range of {parameter.name} to be integrated",
            "choose a prior that is less steep there, or keep away from that end with --for",
        )
    return mass


def _stretched(parameter: FreeParameter, value: float) -> float:
    """The inverse, kept within a moderate reach."""
    target = np.clip(value, *squeezed(parameter, np.array([-15.0, 15.0]))[0])
    return float(brentq(lambda at: squeezed(parameter, np.array([at]))[0][0] - target, -15, 15))
