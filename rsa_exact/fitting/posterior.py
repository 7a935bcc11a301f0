"""The posterior and the evidence, by SciPy's adaptive cubature.

A million trials leave a needle that no rule would hit. So each parameter is stretched over the whole line,
and the integral is taken around each mode, in coordinates in which that mode is round and of size 1.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.legendre import legfit, leggauss, legint, legval
from scipy.integrate import cubature
from scipy.optimize import brentq, minimize
from scipy.special import expit

from rsa_exact.algebra.floats import Floats
from rsa_exact.fitting.likelihood import Likelihood
from rsa_exact.fitting.parameters import FreeParameter
from rsa_exact.support import progress
from rsa_exact.support.errors import RSAError

MOST_PARAMETERS = 3
_NEGLIGIBLE = 30  # below the top of the log density
_REACH = 300  # of a stretched parameter
_WORK = 1.5e9  # points times their cost, for one integral
_THIN = 0.01
_NODES, _WEIGHTS = leggauss(16)


class Marginal(NamedTuple):
    mean: float | None  # None under a prior that has none
    median: float
    lower: float
    upper: float
    curve: Callable[[], Floats]  # some values, and the density at them


class ParameterPosterior(NamedTuple):
    log_evidence: float
    error: float  # an estimate of that number's
    marginals: dict[str, Marginal]


def posterior_of(likelihood: Likelihood, tops: Sequence[Floats]) -> ParameterPosterior:
    """`tops` are the points at which the likelihood has its hills."""
    density = _Density(likelihood)
    if not likelihood.names:
        return ParameterPosterior(float(density.log(np.zeros((1, 0)))[0]), 0.0, {})
    modes, orders = density.modes(tops), []
    # Ten digits of the log evidence, by an estimate that is cautious. Ridges and volumes cost much more.
    tolerance = np.clip(1e-10 * abs(modes[0].height), 1e-9, 1e-5 if modes[0].powers else 1e-8)
    tolerance *= 10 if len(likelihood.names) > 2 else 1
    rough = 1e-3 if len(likelihood.names) > 2 or modes[0].powers else 1e-5  # which is enough for quantiles
    for index, name in enumerate(likelihood.names):  # the first order gives the evidence and all the means
        progress.report(f"integrating the posterior of {name}")
        orders.append([_Patch(density, modes, mode, index, rough if index else tolerance) for mode in modes])
    total, *others = (np.sum([patch.integral.estimate for patch in patches], 0) for patches in orders)
    discord = max((abs(other[0] / total[0] - 1) for other in others), default=0)
    errors = [
        sum(patch.error for patch in orders[0]) / total[0],
        discord * (discord > 10 * rough),
        1e-15 * abs(modes[0].height),
    ]
    means = (total[1 : 1 + len(orders)] / total[0] * density.sizes).tolist()
    marginals = dict(zip(likelihood.names, map(_marginal, likelihood.parameters, orders, means)))
    return ParameterPosterior(math.log(total[0]) + float(modes[0].log_mass), float(max(errors)), marginals)


class _Mode(NamedTuple):
    centre: Floats
    height: float
    covariance: Floats
    log_mass: float  # roughly
    powers: tuple[float, ...] = ()

    @property
    def thinness(self) -> float:
        """The variance across a long ridge, relative to that along it."""
        spreads = np.sqrt(self.covariance.diagonal())
        correlations = self.covariance / np.outer(spreads, spreads)
        return float(np.linalg.eigvalsh(correlations)[0]) if spreads.max() > 0.3 else 1.0

    def as_ridge(self) -> _Mode:
        """A ridge may bend out of a rule's sight. Low powers of the likelihood are broad, and show it."""
        powers = 10.0 ** -np.arange(1, 1 - math.log10(self.thinness))
        return self._replace(covariance=np.diag(self.covariance.diagonal()), powers=tuple(powers))

    def distances(self, stretched: Floats) -> Floats:
        """Squared, in standard deviations."""
        gaps = stretched - self.centre
        return np.asarray(((gaps @ np.linalg.inv(self.covariance)) * gaps).sum(-1))


class _Density:
    """NamedPrior times likelihood, over the stretched parameters."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.parameters = likelihood, likelihood.parameters
        for parameter in (each for each in self.parameters if not each.prior_mass() > 0):
            raise RSAError(f"the prior of {parameter.name} has no weight in its range", "move one of them")
        self._constant = likelihood.evidence_term - sum(math.log(p.prior_mass()) for p in self.parameters)
        self.sizes = np.ones(len(self.parameters))  # of the values at the best mode

    def points(self, stretched: Floats) -> tuple[Floats, Floats, Floats]:
        """The parameters' values, and the logarithms of the prior and the likelihood there."""
        points, priors = np.empty_like(stretched), np.full(len(stretched), self._constant)
        for index, parameter in enumerate(self.parameters):
            points[:, index], log_slope = _squeezed(parameter, stretched[:, index])
            priors += log_slope + parameter.log_prior(points[:, index])
        return points, priors, self.likelihood.of_loss(self.likelihood.losses(points.clip(-1e12, 1e12)))

    def log(self, stretched: Floats) -> Floats:
        return np.asarray(np.add(*self.points(stretched)[1:]))

    def modes(self, tops: Sequence[Floats]) -> list[_Mode]:
        """The heaviest first."""
        starts = [list(map(_stretched, self.parameters, top)) for top in tops]
        if any(parameter.prior for parameter in self.parameters):
            medians = [
                p.prior.distribution.median() if p.prior else x for p, x in zip(self.parameters, tops[0])
            ]
            starts.append(list(map(_stretched, self.parameters, medians)))
        found = sorted(map(self._mode, starts), key=lambda mode: -mode.log_mass)
        kept: list[_Mode] = []
        for mode in found:
            is_new = all(other.distances(mode.centre) > 4 for other in kept)
            kept += [mode] * bool(is_new and mode.log_mass > found[0].log_mass - _NEGLIGIBLE)
        self.sizes = np.maximum(abs(self.points(kept[0].centre[None])[0][0]), 1e-3)
        return [mode.as_ridge() for mode in kept if mode.thinness < _THIN][:1] or kept

    def _mode(self, start: list[float]) -> _Mode:
        steps = 1e-4 * np.eye(len(start))

        def descent(at: Floats) -> tuple[float, Floats]:
            here, *around = -self.log(np.vstack([at, at + steps / 10, at - steps / 10]))
            return here, np.subtract(*np.split(np.array(around), 2)) / 2e-5

        top = minimize(
            descent, start, jac=True, method="L-BFGS-B", bounds=[(-30, 30)] * len(start), tol=1e-13
        )
        bends = np.array([descent(top.x + step)[1] - descent(top.x - step)[1] for step in steps]) / 2e-4
        sizes, directions = np.linalg.eigh((bends + bends.T) / 2)
        sizes, height = np.maximum(sizes, 0.25), -float(top.fun)
        return _Mode(top.x, height, directions / sizes @ directions.T, height - np.log(sizes).sum() / 2)


class _Patch:
    """One mode's share of the integral, over t, where the stretched point is centre + shear @ sinh(t).

    The parameter `first` depends on the first coordinate alone, so that its marginal can be read off.
    """

    def __init__(
        self, density: _Density, modes: list[_Mode], mode: _Mode, first: int, tolerance: float
    ) -> None:
        self.density, self.modes, self.mode, self.size = density, modes, mode, len(mode.centre)
        order = np.roll(np.arange(self.size), -first)
        self.shear = 2 * np.linalg.cholesky(mode.covariance[np.ix_(order, order)])[np.argsort(order)]
        self.centre, self.unit = mode.centre[first], self.shear[first, 0]
        budget = (
            _WORK / max(density.likelihood.cost, 300) / 42**self.size
        )  # a split has 2 regions of 21 nodes each way
        self.tolerance, self.top = tolerance, density.points(mode.centre[None])[2][0]
        self._latest = np.empty(0), np.empty(0)
        self.integral = cubature(
            self._once,
            *self._extent(),
            rtol=tolerance,
            atol=tolerance,
            max_subdivisions=int(np.clip(budget, 2, 3000)),
        )
        errors = self.integral.error / np.maximum(abs(self.integral.estimate), 1e-300)
        has_lost_ridge = self.integral.status != "converged" and mode.powers
        self.error = float(
            errors.max() * self.integral.estimate[0] if has_lost_ridge else self.integral.error[0]
        )
        # Within a region the density is smooth, so its mass up to a value is a polynomial's integral.
        boxes = np.array([(region.a, region.b) for region in self.integral.regions])
        self._middles, self._halves = boxes[:, :, 0].mean(1), np.ptp(boxes[:, :, 0], 1) / 2
        densities = np.array([self._along(*box) for box in boxes]).T
        self._masses = legint(legfit(_NODES, densities, len(_NODES) - 1), lbnd=-1)

    def moments(self, t: Floats) -> Floats:
        """The density, its product with each parameter, and faintly its broader kin along a ridge."""
        mode, stretched = self.mode, self.mode.centre + np.sinh(t) @ self.shear.T
        points, priors, logs = self.density.points(stretched.clip(-_REACH, _REACH))
        priors += (
            np.log(np.cosh(t)).sum(1) + math.log(abs(np.linalg.det(self.shear))) - self.modes[0].log_mass
        )
        priors[(abs(stretched) > _REACH).any(1)] = -np.inf
        values = np.exp(priors + logs)
        if len(self.modes) > 1:  # each point is shared out among the modes, nearly all to the nearest
            own = 9 + mode.distances(stretched)
            values /= sum((own / (9 + other.distances(stretched))) ** 6 for other in self.modes)
        guides = [
            1e3 * self.tolerance * p**0.5 * np.exp(priors + self.top + p * (logs - self.top))
            for p in mode.powers
        ]
        return np.column_stack([values, values[:, None] * points / self.density.sizes, *guides])

    def share_below(self, stretched: float) -> float:
        t = math.asinh((stretched - self.centre) / self.unit)
        return float(
            legval(np.clip((t - self._middles) / self._halves, -1, 1), self._masses, tensor=False).sum()
        )

    def _once(self, t: Floats) -> Floats:
        """`moments`. For its error, the rule asks again at the points of its estimate, and at some more."""
        asked, found = self._latest
        if len(t) > len(asked) > 0 and np.array_equal(t[: len(asked)], asked):
            return np.vstack([found, self.moments(t[len(asked) :])])
        self._latest = t, self.moments(t)
        return self._latest[1]

    def _extent(self) -> tuple[Floats, Floats]:
        """The box outside which a grid sees nothing of weight."""
        reach = np.arcsinh(_REACH / abs(self.shear).max(0))
        axes = [np.linspace(-end, end, (0, 201, 81, 33)[self.size]) for end in reach]
        grid = _grid(axes)
        found = self.moments(grid)
        is_heavy = (found[:, 0] > 1e-5 * self.tolerance) | (
            found[:, 1 + self.size :] > 1e-9 * self.tolerance
        ).any(1)
        heavy = grid[is_heavy | (abs(grid) < 1e-9).all(1)]
        step = np.array([axis[1] - axis[0] for axis in axes])
        return heavy.min(0) - step, heavy.max(0) + step

    def _along(self, lower: Floats, upper: Floats) -> Floats:
        """A region's density at the nodes of the first coordinate, summed over the others."""
        halves = (upper - lower) / 2
        axes = [start + half * (_NODES + 1) for start, half in zip(lower, halves)]
        values = self.moments(_grid(axes))[:, 0].reshape([len(_NODES)] * self.size)
        return np.asarray(reduce(np.matmul, [_WEIGHTS] * (self.size - 1), values) * halves.prod())


def _marginal(parameter: FreeParameter, patches: Sequence[_Patch], mean: float) -> Marginal:
    def below(stretched: float) -> float:
        return sum(patch.share_below(stretched) for patch in patches)

    total = below(_REACH)
    first, lower, median, upper, last = (
        brentq(lambda at, share=share: below(at) / total - share, -_REACH, _REACH)
        for share in (1e-3, 0.025, 0.5, 0.975, 0.999)
    )
    median, lower, upper = _squeezed(parameter, np.array([median, lower, upper]))[0].tolist()
    has_mean = parameter.is_bounded or not (parameter.prior and parameter.prior.family == "cauchy")
    places = np.linspace(first, last, 201)

    def curve() -> Floats:
        at = _squeezed(parameter, places)[0]
        return np.array([(at[1:] + at[:-1]) / 2, np.diff(list(map(below, places))) / total / np.diff(at)])

    return Marginal(mean if has_mean else None, median, lower, upper, curve)


def _grid(axes: Sequence[Floats]) -> Floats:
    return np.stack(np.meshgrid(*axes, indexing="ij"), -1).reshape(-1, len(axes))


def _squeezed(parameter: FreeParameter, stretched: Floats) -> tuple[Floats, Any]:
    """The values in the range, and the logarithm of their slope."""
    lower, upper = parameter.ends
    if parameter.is_bounded:
        values = lower + (upper - lower) * expit(stretched)
        log_slope = math.log(upper - lower) - abs(stretched) - 2 * np.log1p(np.exp(-abs(stretched)))
    elif math.isinf(lower) and math.isinf(upper):
        values, log_slope = np.sinh(stretched), np.log(np.cosh(stretched))
    else:
        values, log_slope = (
            upper - np.exp(-stretched) if math.isinf(lower) else lower + np.exp(stretched),
            stretched,
        )
        log_slope = -log_slope if math.isinf(lower) else log_slope
    return values.clip(np.nextafter(lower, upper), np.nextafter(upper, lower)), log_slope


def _stretched(parameter: FreeParameter, value: float) -> float:
    """The inverse, kept within a moderate reach."""
    ends = _squeezed(parameter, np.array([-15.0, 15.0]))[0]
    target = np.clip(value, *ends)
    return float(brentq(lambda at: _squeezed(parameter, np.array([at]))[0][0] - target, -15, 15))
