"""The posterior and the evidence, by SciPy's adaptive cubature.

A million trials leave a needle that no rule would hit. So the integral is taken around each mode, in
coordinates in which that mode is round and of size 1.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legfit, leggauss, legint, legval
from scipy.integrate import cubature
from scipy.optimize import brentq

from rsa_exact.algebra.floats import Floats
from rsa_exact.fitting.density import REACH, Density, Mode, squeezed
from rsa_exact.fitting.likelihood import Likelihood
from rsa_exact.fitting.parameters import FreeParameter
from rsa_exact.support import progress

MOST_PARAMETERS = 3
_WORK = 1.2e9  # points times their cost, for the evidence. A further parameter's quantiles get a quarter.
_NODES, _WEIGHTS = leggauss(16)


class Marginal(NamedTuple):
    mean: float | None  # None under a prior that has none
    median: float
    lower: float
    upper: float


class ParameterPosterior(NamedTuple):
    log_evidence: float
    error: float  # an estimate of that number's
    marginals: dict[str, Marginal]
    cumulatives: list[Cumulative]


def posterior_of(likelihood: Likelihood, tops: Sequence[Floats]) -> ParameterPosterior:
    """`tops` are the points at which the likelihood has its hills."""
    if not (size := len(likelihood.names)):
        return ParameterPosterior(
            likelihood.logs(np.zeros((1, 0))).item() + likelihood.evidence_term, 0.0, {}, []
        )
    density, cumulatives = Density(likelihood, tops), []
    best = density.modes[0]
    # The rule's estimate of its error is cautious. Ridges and volumes cost much more than the rest.
    fine = 1e-6 if size > 2 else np.clip(1e-10 * abs(best.height), 1e-9, 1e-5 if best.powers else 1e-8)
    rough = 1e-3 if size > 2 or best.powers else 1e-5  # which is enough for quantiles
    for index, parameter in enumerate(likelihood.parameters):  # the first gives the evidence and the means
        progress.report(f"integrating the posterior of {parameter.name}")
        patches = [_Patch(density, mode, index, rough if index else fine) for mode in density.modes]
        cumulatives.append(Cumulative(parameter, patches))
    (mass, *moments), *others = (np.sum([x.integral.estimate for x in c.patches], 0) for c in cumulatives)
    error = max(sum(patch.error for patch in cumulatives[0].patches) / mass, 1e-15 * abs(best.height))
    if (discord := max((abs(other[0] / mass - 1) for other in others), default=0)) > 10 * rough:
        error = max(error, discord)
    means = (moments[:size] * density.sizes / mass).tolist()
    marginals = dict(zip(likelihood.names, map(Cumulative.marginal, cumulatives, means)))
    return ParameterPosterior(math.log(mass) + float(best.log_mass), float(error), marginals, cumulatives)


class Cumulative(NamedTuple):
    """One parameter's distribution function."""

    parameter: FreeParameter
    patches: Sequence[_Patch]

    def marginal(self, mean: float) -> Marginal:
        prior = self.parameter.prior
        has_mean = self.parameter.is_bounded or not (prior and prior.family == "cauchy")
        quantiles = np.array([self._quantile(share) for share in (0.5, 0.025, 0.975)])
        return Marginal(mean if has_mean else None, *squeezed(self.parameter, quantiles)[0].tolist())

    def curve(self) -> tuple[Floats, Floats]:
        """Some values, and the density at them."""
        places = np.linspace(self._quantile(0.001), self._quantile(0.999), 201)
        values, masses = squeezed(self.parameter, places)[0], np.diff(list(map(self._below, places)))
        return (values[1:] + values[:-1]) / 2, masses / self._below(REACH) / np.diff(values)

    def _below(self, stretched: float) -> float:
        return sum(patch.mass_below(stretched) for patch in self.patches)

    def _quantile(self, share: float) -> float:
        mass = share * self._below(REACH)
        return float(brentq(lambda at: self._below(at) - mass, -REACH, REACH))


class _Patch:
    """One mode's share of the integral, over t, where the stretched point is centre + shear @ sinh(t).

    The parameter `first` depends on the first coordinate alone, so that its marginal can be read off.
    """

    def __init__(self, density: Density, mode: Mode, first: int, tolerance: float) -> None:
        self.density, self.mode, self.tolerance, self.size = density, mode, tolerance, len(mode.centre)
        order = np.roll(np.arange(self.size), -first)
        self.shear = 2 * np.linalg.cholesky(mode.covariance[np.ix_(order, order)])[np.argsort(order)]
        self.centre, self.unit = mode.centre[first], self.shear[first, 0]
        self.top = density.points(mode.centre[None])[2][0]
        self._latest = np.empty(0), np.empty(0)
        work = _WORK / len(density.modes) / (4 if first else 1)
        splits = work / (density.likelihood.cost + 100) / 42**self.size  # each has 2 x 21 nodes each way
        options = {"rtol": tolerance, "atol": tolerance, "max_subdivisions": int(np.clip(splits, 2, 3000))}
        self.integral = integral = cubature(self._once, *self._extent(), **options)
        self.error = integral.error[0]
        if mode.powers and integral.status != "converged":  # the guides show how much of the ridge is lost
            shares = integral.error / np.maximum(abs(integral.estimate), 1e-300)
            self.error = shares.max() * integral.estimate[0]
        # Within a region the density is smooth, so its mass up to a value is a polynomial's integral.
        boxes = np.array([(region.a, region.b) for region in self.integral.regions])
        self._middles, self._halves = boxes[:, :, 0].mean(1), np.ptp(boxes[:, :, 0], 1) / 2
        densities = np.array([self._along(*box) for box in boxes]).T
        self._masses = legint(legfit(_NODES, densities, len(_NODES) - 1), lbnd=-1)

    def moments(self, t: Floats) -> Floats:
        """The density, its product with each parameter, and faintly its broader kin along a ridge."""
        mode, modes = self.mode, self.density.modes
        stretched = mode.centre + np.sinh(t) @ self.shear.T
        points, priors, logs = self.density.points(stretched.clip(-REACH, REACH))
        priors += np.log(np.cosh(t)).sum(1) + math.log(abs(np.linalg.det(self.shear))) - modes[0].log_mass
        priors[(abs(stretched) > REACH).any(1)] = -np.inf
        values = np.exp(priors + logs)
        if len(modes) > 1:  # each point is shared out among the modes, nearly all to the nearest
            own = 9 + mode.distances(stretched)
            values /= sum((own / (9 + other.distances(stretched))) ** 6 for other in modes)
        guides = [
            1e3 * self.tolerance * p**0.5 * np.exp(priors + self.top + p * (logs - self.top))
            for p in mode.powers
        ]
        return np.column_stack([values, values[:, None] * points / self.density.sizes, *guides])

    def mass_below(self, stretched: float) -> float:
        t = math.asinh((stretched - self.centre) / self.unit)
        places = np.clip((t - self._middles) / self._halves, -1, 1)
        return float(legval(places, self._masses, tensor=False).sum())

    def _once(self, t: Floats) -> Floats:
        """`moments`. For its error, the rule asks again at the points of its estimate, and at some more."""
        asked, found = self._latest
        if len(t) > len(asked) > 0 and np.array_equal(t[: len(asked)], asked):
            return np.vstack([found, self.moments(t[len(asked) :])])
        self._latest = t, self.moments(t)
        return self._latest[1]

    def _extent(self) -> tuple[Floats, Floats]:
        """The box outside which a grid sees nothing of weight."""
        reach = np.arcsinh(REACH / abs(self.shear).max(0))
        axes = [np.linspace(-end, end, (0, 201, 81, 33)[self.size]) for end in reach]
        grid = _grid(axes)
        found = self.moments(grid)
        is_guided = (found[:, 1 + self.size :] > 1e-9 * self.tolerance).any(1)
        heavy = grid[(found[:, 0] > 1e-5 * self.tolerance) | is_guided | (abs(grid) < 1e-9).all(1)]
        step = np.array([axis[1] - axis[0] for axis in axes])
        return heavy.min(0) - step, heavy.max(0) + step

    def _along(self, lower: Floats, upper: Floats) -> Floats:
        """A region's density at the nodes of the first coordinate, summed over the others."""
        halves = (upper - lower) / 2
        axes = [start + half * (_NODES + 1) for start, half in zip(lower, halves)]
        values = self.moments(_grid(axes))[:, 0].reshape([len(_NODES)] * self.size)
        return np.asarray(reduce(np.matmul, [_WEIGHTS] * (self.size - 1), values) * halves.prod())


def _grid(axes: Sequence[Floats]) -> Floats:
    return np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, len(axes))
