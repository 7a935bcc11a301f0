"""How well the parameters' values account for the responses, in floats and for many points at once.

Both kinds of data are fitted through residuals, whose sum of squares falls as the likelihood rises.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.floats import Floats
from rsa_exact.algebra.nodes import ONE, ZERO, Number, parameter
from rsa_exact.algebra.rationals import as_float
from rsa_exact.equations.language import Leaf, shape_of, walk
from rsa_exact.fitting.items import FittedItem
from rsa_exact.fitting.parameters import LAPSE, FreeParameter
from rsa_exact.query.answers import answer
from rsa_exact.support.errors import RSAError

Z_95 = 1.959963984540054  # a normal variable lies within so many standard deviations with probability 0.95
_FLOATS_AT_ONCE = 4_000_000


class Likelihood:
    """A point is the parameters' values in order. `lapse` is a rate, or None if it is one of them."""

    def __init__(
        self, items: Sequence[FittedItem], parameters: Sequence[FreeParameter], lapse: fmpq | None
    ) -> None:
        self.items, self.parameters, self.lapse = items, parameters, lapse
        self.names = [each.name for each in parameters]
        self.cells = [cell for item in items for cell in item.cells]
        self.counts = np.array([float(cell.tally.count) for cell in self.cells])
        self._options = np.array([cell.options for cell in self.cells], float)
        quantities = walk(item.system.answer for item in items)
        self.cost = len(self.cells) + sum(  # about how many floats one point takes
            math.prod(shape_of(x.axes)) * (10 if isinstance(x, Leaf) else 1)
            for x in quantities
            if x.parameters
        )

    def evaluated(self, points: Floats) -> Floats:
        """What the items give for each cell, with a row for each point."""
        values = dict(zip(self.names, points.T))
        with np.errstate(all="ignore"):
            found = np.concatenate([item.predict(values, len(points)) for item in self.items], 1)
            if self.lapse == 0:
                return found
            return self._lapsed(found, values[LAPSE][:, None] if self.lapse is None else as_float(self.lapse))

    def losses(self, points: Floats) -> Floats:
        """Half the sum of the squared residuals."""
        step = max(1, _FLOATS_AT_ONCE // self.cost)
        parts = (self.residuals(points[at : at + step]) for at in range(0, len(points), step))
        return np.concatenate([np.einsum("ij,ij->i", part, part) / 2 for part in parts])

    def residuals(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            found = self._residuals(self.evaluated(points))
        found[~np.isfinite(found)] = 1e30
        return found

    def exact(self) -> list[Number]:
        """Each cell's prediction, as an exact number."""
        rate, found = parameter(LAPSE) if self.lapse is None else self.lapse, []
        for item in self.items:
            numbers = [*answer(item.source, item.query).numbers, ZERO]
            for cell in item.cells:
                kept = arithmetic.mul(arithmetic.sub(ONE, rate), numbers[cell.row])
                found.append(arithmetic.add([kept, arithmetic.scale(fmpq(1, cell.options), rate)]))
        return found

    # What each kind of data defines:
    size: int  # the number of observations
    observed: Floats
    margins: Floats  # the two ends of a 95% interval for each of those
    scale: float  # of the residuals
    noises = 0  # further parameters, which are fitted in closed form
    evidence_term = 0.0  # what integrating over those adds to the log-likelihood

    def of_loss(self, loss: Any) -> Any:
        """The log-likelihood."""
        raise NotImplementedError

    def predicted(self, point: Floats) -> Floats:
        raise NotImplementedError

    def exact_term(self, index: int, prediction: Number) -> Number:
        """A cell's part in a sum that rises with the likelihood. It is concave in the prediction."""
        raise NotImplementedError

    def of_terms(self, total: float) -> float:
        """The log-likelihood, from that sum."""
        raise NotImplementedError

    def _residuals(self, evaluated: Floats) -> Floats:
        raise NotImplementedError

    def _lapsed(self, evaluated: Floats, rate: Any) -> Floats:
        raise NotImplementedError


class Choices(Likelihood):
    """The sum of count * log(p). The residuals are those of the deviance."""

    def __init__(
        self, items: Sequence[FittedItem], parameters: Sequence[FreeParameter], lapse: fmpq | None
    ) -> None:
        super().__init__(items, parameters, lapse)
        self._trials = trials = np.array([cell.trials for cell in self.cells], float)
        self.size, self.observed = int(self.counts.sum()), self.counts / trials
        self.scale, self._is_seen = math.sqrt(self.size), self.counts > 0
        self._logs = np.log(np.where(self._is_seen, self.observed, 1))
        self._saturated = math.fsum(self.counts * self._logs)
        reach = Z_95 * np.sqrt(self.counts * (1 - self.observed) + Z_95**2 / 4)  # Wilson's interval
        self.margins = ((self.counts + Z_95**2 / 2 + [-reach, reach]) / (trials + Z_95**2)).round(14)

    def require_possible(self, points: Floats) -> None:
        for cell, is_impossible in zip(self.cells, (self.evaluated(points) == -np.inf).all(0)):
            if is_impossible and cell.tally.count:
                raise RSAError(
                    f"{cell.tally.place}: the model rules out {cell.name}",
                    "allow for slips with a lapse rate: --lapse, or in Python lapse=True",
                )

    def of_loss(self, loss: Any) -> Any:
        return self._saturated - loss

    def predicted(self, point: Floats) -> Floats:
        return np.asarray(np.exp(self.evaluated(point[None])[0]))

    def exact_term(self, index: int, prediction: Number) -> Number:
        return arithmetic.scale(self.cells[index].tally.count, arithmetic.log(prediction))

    def of_terms(self, total: float) -> float:
        return total

    def _residuals(self, evaluated: Floats) -> Floats:
        gap = evaluated - self._logs
        excess = np.expm1(gap)
        seen = np.copysign(np.sqrt(2 * self.counts * abs(excess - gap)), -gap)
        return np.asarray(np.where(self._is_seen, seen, -np.sqrt(2 * self._trials) * np.exp(evaluated / 2)))

    def _lapsed(self, evaluated: Floats, rate: Any) -> Floats:
        return np.asarray(np.logaddexp(np.log1p(-rate) + evaluated, np.log(rate / self._options)))


class Ratings(Likelihood):
    """Least squares: normal errors, of the variance that fits best. A count is a weight."""

    noises = 1

    def __init__(
        self, items: Sequence[FittedItem], parameters: Sequence[FreeParameter], lapse: fmpq | None
    ) -> None:
        from scipy.special import stdtrit

        super().__init__(items, parameters, lapse)
        tallies = [cell.tally for cell in self.cells]
        rows = np.array([tally.rows for tally in tallies])
        within = np.array([as_float(t.squares - t.total**2 / t.count) for t in tallies])
        self.size, self.observed = int(rows.sum()), np.array([as_float(t.total / t.count) for t in tallies])
        self.scale = math.sqrt(sum(as_float(tally.squares) for tally in tallies)) or 1.0
        self._within = (
            within.sum() + (1e-8 * self.scale) ** 2
        )  # so that a perfect fit has a finite likelihood
        reach = stdtrit(rows - 1, 0.975) * np.sqrt(within / self.counts / np.maximum(rows - 1, 1))
        self.margins = np.array([self.observed - reach, self.observed + reach])
        half = self.size / 2
        self._weights = float(rows @ np.log(self.counts / rows)) / 2
        self.evidence_term = math.lgamma(half) - math.log(2) + half * (1 - math.log(half))

    def squares(self, loss: Any) -> Any:
        return self._within + 2 * loss

    def of_loss(self, loss: Any) -> Any:
        return self._weights - self.size / 2 * (np.log(2 * math.pi * self.squares(loss) / self.size) + 1)

    def predicted(self, point: Floats) -> Floats:
        return np.asarray(self.evaluated(point[None])[0])

    def exact_term(self, index: int, prediction: Number) -> Number:
        tally = self.cells[index].tally
        return arithmetic.scale(
            -tally.count, arithmetic.power(arithmetic.sub(prediction, tally.total / tally.count), 2)
        )

    def of_terms(self, total: float) -> float:
        return float(self.of_loss(-total / 2))

    def _residuals(self, evaluated: Floats) -> Floats:
        return np.asarray(np.sqrt(self.counts) * (self.observed - evaluated))
