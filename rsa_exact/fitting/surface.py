"""The likelihood in coordinates that suit a search, and SciPy's way up it."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from rsa_exact.algebra.floats import Floats
from rsa_exact.fitting.likelihood import Likelihood

FAR = 1e6  # stands for infinity. Much further out, rounding would look like a better fit.
_USUAL = 30  # how far the starts reach into a range that has no end
_GLANCE_WORK = 50_000  # points times their cost


class Spot(NamedTuple):
    position: Floats
    height: float  # the log-likelihood


class Surface:
    """A coordinate is linear near 0, or the end of its range nearest to that, and logarithmic far away."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.size = likelihood, len(likelihood.names)
        self.ends = ends = np.array([each.ends for each in likelihood.parameters]).reshape(-1, 2).T
        self._anchor, self._unit = np.clip(0, *ends), np.minimum(ends[1] - ends[0], 1) / 4
        inwards = np.array([[1], [-1]])
        self.box, self.usual = (
            self.position(np.where(np.isinf(ends), self._anchor - inwards * reach, ends))
            for reach in (FAR, _USUAL)
        )
        self.box += inwards * 1e-13 * np.maximum(abs(self._anchor) / self._unit, 1)  # a range is open

    @property
    def middle(self) -> Floats:
        """Values of 1, or well inside a range that is narrower."""
        lower, upper = self.usual
        return np.asarray(np.clip(math.asinh(4), 0.75 * lower + 0.25 * upper, 0.25 * lower + 0.75 * upper))

    def reach_past(self, values: Collection[float]) -> None:
        """Where the one parameter's range has no end, widen the box to hold these values with room."""
        furthest = max((abs(value) for value in values if math.isfinite(value)), default=0)
        wider = self.position(np.array([[-1e3], [1e3]]) * furthest)
        is_short = np.isinf(self.ends) & np.array([wider[0] < self.box[0], wider[1] > self.box[1]])
        self.box = np.where(is_short, wider, self.box)

    def point(self, position: Floats) -> Floats:
        return np.asarray(self._anchor + self._unit * np.sinh(position))

    def position(self, point: Floats) -> Floats:
        return np.asarray(np.arcsinh((point - self._anchor) / self._unit))

    def spread(self, count: int) -> Floats:
        """Positions that fill the usual part of the ranges evenly, and are the same in every run."""
        ratio = 2.0
        for _ in range(30):  # the golden ratio's kin for this many dimensions
            ratio = (1 + ratio) ** (1 / (self.size + 1)) if self.size else ratio
        shares = (0.5 + np.arange(1, count + 1)[:, None] / ratio ** np.arange(1, self.size + 1)) % 1
        return np.asarray(self.usual[0] + shares * (self.usual[1] - self.usual[0]))

    def heights(self, positions: Floats) -> Floats:
        return self.likelihood.logs(self.point(positions))

    def spot(self, position: Floats) -> Spot:
        return Spot(position, float(self.heights(position[None])[0]))

    def slopes(self, position: Floats, free: list[int]) -> tuple[Floats, Floats]:
        """The residuals, and their derivatives in these coordinates, from one call of the model."""
        room = np.minimum(position - self.box[0], self.box[1] - position)
        steps = np.diag(np.clip(room / 1000, 1e-9, 1e-5))[free]
        above, below = np.minimum(position + steps, self.box[1]), np.maximum(position - steps, self.box[0])
        found = self.likelihood.residuals(self.point(np.concatenate([position[None], above, below])))
        return found[0], (found[1 : 1 + len(free)] - found[1 + len(free) :]).T / (above - below).sum(1)

    def climb(self, start: Floats, held: Collection[int] = (), tolerance: float = 1e-15) -> Spot:
        """The top of the hill, with some coordinates held."""
        position, scale = np.clip(start, *self.box), self.likelihood.scale
        if not (free := [index for index in range(self.size) if index not in held]):
            return self.spot(position)
        latest: list[Floats] = []

        def residuals(moved: Floats) -> Floats:
            position[free] = moved
            latest[:] = self.slopes(position, free)
            return latest[0] / scale

        with np.errstate(all="ignore"):
            found = least_squares(
                residuals,
                position[free],
                lambda _: latest[1] / scale,  # it asks at the point that it has just tried
                self.box[:, free],
                ftol=tolerance,
                xtol=tolerance,
                gtol=max(tolerance**1.5, 1e-15),
                max_nfev=300 if tolerance < 1e-9 else 50,
            )
        position[free] = found.x
        return Spot(position, float(self.likelihood.of_loss(found.cost * scale**2)))

    def moved(
        self, spot: Spot, index: int, to: float, held: Collection[int] = (), tolerance: float = 1e-15
    ) -> Spot:
        """The best that the other parameters can do nearby when this one is moved."""
        start = spot.position.copy()
        start[index] = to
        return self.climb(start, {index, *held}, tolerance)

    def profile(self, spot: Spot, index: int, to: float) -> Spot:
        """The same, unless a glance at their whole ranges shows something better."""
        found = self.moved(spot, index, to, tolerance=1e-9)
        glances = self.spread(int(np.clip(_GLANCE_WORK / self.likelihood.cost, 1, 200)))
        glances[:, index] = to
        if (heights := self.heights(glances)).max() > found.height + 1e-6:
            return self.climb(glances[heights.argmax()], [index], 1e-9)
        return found

    def walked(self, spot: Spot, index: int, to: float, held: Collection[int]) -> Spot:
        """`moved` in short steps, so as to stay on a ridge."""
        start = spot.position[index]
        for place in np.linspace(start, to, 1 + math.ceil(2 * abs(to - start)))[1:]:
            spot = self.moved(spot, index, place, held)
        return spot

    def rank(self, position: Floats) -> int:
        """In how many directions the predictions change, to first order."""
        sizes, _ = self._singular(self.slopes(position, list(range(self.size)))[1])
        return int(np.count_nonzero(sizes))

    def standard_errors(self, spot: Spot) -> Floats:
        """Of the coordinates, roughly. They are large where the responses leave a direction open."""
        residuals, slopes = self.slopes(spot.position, list(range(self.size)))
        sizes, directions = self._singular(slopes[self.likelihood.counts > 0])
        deviation = self.likelihood.deviation(float(residuals @ residuals / 2))
        sizes = np.where(sizes > 0, sizes / deviation, 1e-6)
        return np.asarray(np.sqrt(((directions / sizes[:, None]) ** 2).sum(0)))

    def _singular(self, slopes: Floats) -> tuple[Floats, Floats]:
        """The singular values, with 0 for what may be rounding, and their directions."""
        padded = np.vstack([slopes, np.zeros((self.size, self.size))])
        _, sizes, directions = np.linalg.svd(padded, full_matrices=False)
        return sizes * (sizes > 1e-7 * sizes.max(initial=self.likelihood.scale)), directions
