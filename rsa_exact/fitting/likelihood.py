"""How well the parameters' values account for the responses, in floats and for many points at once.

Both kinds of data are fitted through residuals. The loss is half the sum of their squares.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from scipy.special import stdtrit

from rsa_exact.algebra.arithmetic import add, log, mul, power, scale, sub
from rsa_exact.algebra.floats import Floats
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameter
from rsa_exact.algebra.rationals import as_float
from rsa_exact.equations.language import Leaf, shape_of, walk
from rsa_exact.fitting.items import FittedItem
from rsa_exact.fitting.parameters import LAPSE, FreeParameter
from rsa_exact.query.answers import answer
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError

Z_95 = 1.959963984540054  # a normal variable lies within so many standard deviations with probability 0.95
_FLOATS_AT_ONCE = 4_000_000
_MOST_EXACT_COST = 100_000  # of a model whose exact numbers are worth deriving


class Likelihood(ABC):
    """A point is the parameters' values in order."""

    size: int  # the number of observations
    observed: Floats
    margins: Floats  # the two ends of a 95% interval for each of those
    scale: float  # of the residuals
    noises = 0  # further parameters, which are fitted in closed form
    evidence_term = 0.0  # what integrating over those adds to the log-likelihood

    def __init__(self, items: Sequence[FittedItem], parameters: Sequence[FreeParameter]) -> None:
        self.items, self.parameters = items, parameters
        self.names = [each.name for each in parameters]
        self.queries = list(dict.fromkeys(item.query for item in items))
        self.cells = [cell for item in items for cell in item.cells]
        self.counts = np.array([float(cell.tally.count) for cell in self.cells])
        varying = (x for x in walk(item.system.answer for item in items) if x.parameters)
        sizes = (math.prod(shape_of(x.axes)) * (10 if isinstance(x, Leaf) else 1) for x in varying)
        self.cost = len(self.cells) + sum(sizes)  # about how many floats one point takes

    def evaluated(self, points: Floats) -> Floats:
        """What the items give for each cell, with a row for each point."""
        values = dict(zip(self.names, points.T))
        return np.concatenate([item.predict(values, len(points)) for item in self.items], 1)

    @np.errstate(all="ignore")
    def residuals(self, points: Floats) -> Floats:
        found = self._residuals(self.evaluated(points))
        found[~np.isfinite(found)] = 1e30
        return found

    def logs(self, points: Floats) -> Floats:
        """The log-likelihood at each point."""
        step = max(1, _FLOATS_AT_ONCE // self.cost)
        parts = (self.residuals(points[at : at + step]) for at in range(0, len(points), step))
        losses = np.concatenate([np.einsum("ij,ij->i", part, part) / 2 for part in parts])
        return np.asarray(self.of_loss(losses))

    @np.errstate(all="ignore")
    def predicted(self, point: Floats) -> Floats:
        return np.asarray(self.evaluated(point[None])[0])

    @cached_property
    def exact(self) -> list[Number]:
        """Each cell's prediction, as an exact number."""
        quotas.require(self.cost, _MOST_EXACT_COST, "numbers in the model", "do without a proof")
        found = []
        for item in self.items:
            numbers = [*answer(item.source, item.query).numbers, ZERO]
            found += [self._exact(numbers[cell.row], cell.options) for cell in item.cells]
        return found

    def telling(self, cells: Iterable[int]) -> list[Number]:
        """The exact predictions for these cells, less any that the others evidently settle."""
        return [self.exact[index] for index in cells]

    def deviation(self, loss: float) -> float:
        """Of the residuals."""
        return 1.0

    @abstractmethod
    def of_loss(self, loss: Any) -> Any:
        """The log-likelihood."""

    @abstractmethod
    def exact_term(self, index: int, prediction: Number) -> Number:
        """A cell's part in minus the loss. It is strictly concave in the prediction."""

    @abstractmethod
    def _residuals(self, evaluated: Floats) -> Floats: ...

    def _exact(self, number: Number, options: int) -> Number:
        return number


class Choices(Likelihood):
    """The sum of count * log(p), by the residuals of the deviance. `lapse` is None if it is fitted."""

    def __init__(
        self, items: Sequence[FittedItem], parameters: Sequence[FreeParameter], lapse: fmpq | None
    ) -> None:
        super().__init__(items, parameters)
        self._lapse, self._options = lapse, np.array([cell.options for cell in self.cells], float)
        self._trials = trials = np.array([cell.trials for cell in self.cells], float)
        self.size, self.observed = int(self.counts.sum()), self.counts / trials
        self.scale, self._is_seen = math.sqrt(self.size), self.counts > 0
        self._logs = -np.log1p((trials - self.counts) / np.maximum(self.counts, 1)) * self._is_seen
        self._saturated = math.fsum(self.counts * self._logs)
        reach = Z_95 * np.sqrt(self.counts * (1 - self.observed) + Z_95**2 / 4)  # Wilson's interval
        self.margins = ((self.counts + Z_95**2 / 2 + [-reach, reach]) / (trials + Z_95**2)).round(14)

    @np.errstate(all="ignore")
    def require_possible(self, points: Floats) -> None:
        for cell, is_impossible in zip(self.cells, (self.evaluated(points) == -np.inf).all(0)):
            if is_impossible and cell.tally.count:
                raise RSAError(
                    f"{cell.tally.place}: the model rules out {cell.name}",
                    "allow for slips with a lapse rate: --lapse, or in Python lapse=True",
                )

    def evaluated(self, points: Floats) -> Floats:
        """Logarithms."""
        logs = super().evaluated(points)
        if self._lapse == 0:
            return logs
        rate = points[:, [self.names.index(LAPSE)]] if self._lapse is None else as_float(self._lapse)
        return np.asarray(np.logaddexp(np.log1p(-rate) + logs, np.log(rate / self._options)))

    def predicted(self, point: Floats) -> Floats:
        return np.exp(super().predicted(point))

    def telling(self, cells: Iterable[int]) -> list[Number]:
        varying = {index for index, number in enumerate(self.exact) if not is_constant(number)}
        kept, conditions = varying.intersection(cells), defaultdict[Hashable, set[int]](set)
        for index in varying:
            conditions[self.cells[index].condition].add(index)
        sums_to_one = {max(outcomes) for outcomes in conditions.values() if outcomes <= kept}
        return super().telling(sorted(kept - sums_to_one))

    def of_loss(self, loss: Any) -> Any:
        return self._saturated - loss

    def exact_term(self, index: int, prediction: Number) -> Number:
        cell = self.cells[index]
        return scale(cell.tally.count, sub(log(prediction), log(cell.tally.count / cell.trials)))

    def _residuals(self, evaluated: Floats) -> Floats:
        seen, found = self._is_seen, np.empty_like(evaluated)
        gap = evaluated[:, seen] - self._logs[seen]
        found[:, seen] = np.copysign(np.sqrt(2 * self.counts[seen] * abs(np.expm1(gap) - gap)), -gap)
        found[:, ~seen] = -np.sqrt(2 * self._trials[~seen]) * np.exp(evaluated[:, ~seen] / 2)
        return found

    def _exact(self, number: Number, options: int) -> Number:
        rate = parameter(LAPSE) if self._lapse is None else self._lapse
        return add([mul(sub(ONE, rate), number), scale(fmpq(1, options), rate)])


class Ratings(Likelihood):
    """Least squares: normal errors, of the variance that fits best. A count is a weight."""

    noises = 1

    def __init__(self, items: Sequence[FittedItem], parameters: Sequence[FreeParameter]) -> None:
        super().__init__(items, parameters)
        tallies = [cell.tally for cell in self.cells]
        rows = np.array([tally.rows for tally in tallies])
        within = np.array([as_float(t.squares - t.total**2 / t.count) for t in tallies])
        self.size, self.observed = int(rows.sum()), np.array([as_float(t.total / t.count) for t in tallies])
        self.scale = math.sqrt(sum(as_float(tally.squares) for tally in tallies)) or 1.0
        self._within = within.sum() + (1e-8 * self.scale) ** 2  # a perfect fit has a finite likelihood
        reach = stdtrit(rows - 1, 0.975) * np.sqrt(within / self.counts / np.maximum(rows - 1, 1))
        self.margins = np.array([self.observed - reach, self.observed + reach])
        half = self.size / 2
        self._weights = float(rows @ np.log(self.counts / rows)) / 2
        self.evidence_term = math.lgamma(half) - math.log(2) + half * (1 - math.log(half))

    def squares(self, loss: Any) -> Any:
        return self._within + 2 * loss

    def deviation(self, loss: float) -> float:
        return math.sqrt(self.squares(loss) / self.size)

    def of_loss(self, loss: Any) -> Any:
        return self._weights - self.size / 2 * (np.log(2 * math.pi * self.squares(loss) / self.size) + 1)

    def exact_term(self, index: int, prediction: Number) -> Number:
        tally = self.cells[index].tally
        return scale(-tally.count / 2, power(sub(prediction, tally.total / tally.count), 2))

    def _residuals(self, evaluated: Floats) -> Floats:
        return np.asarray(np.sqrt(self.counts) * (self.observed - evaluated))
