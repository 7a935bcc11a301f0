"""Equations in NumPy's floats, with a bound on the error of every cell.

The bounds take NumPy's exp and log to be right within two units in the last place.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rsa_exact.algebra.balls import enclose, precision
from rsa_exact.equations.language import FloatLeaf, Indices, Leaf, Quantity, moved, pool, walk

Array = NDArray[np.floating[Any]]
DOUBLE = 2.0**-53  # the relative error of rounding to a double
_UNITS: dict[Any, float] = {kind: float(np.finfo(kind).eps) / 2 for kind in (np.float64, np.longdouble)}
_SHORT_SUM = 100
_EXPONENT = 600  # up to which exp neither overflows nor underflows
_FEW_CELLS = 100_000
_TINY = 1e-300  # stands for whatever underflows


class Bounded(NamedTuple):
    """Each cell is -inf exactly, or is at most `size` in magnitude and within `error` of its true value."""

    cells: Any
    size: float
    error: float


Known: TypeAlias = dict[Any, dict[Quantity, Bounded]]  # by the kind of float


class FloatProgram:
    """Quantities in log space, ready to run. What has no parameters is worked out once, into `known`."""

    known: dict[Quantity, Bounded]

    def __init__(self, roots: Sequence[Quantity], kind: type[np.floating[Any]], known: Known) -> None:
        self.roots, self.kind, self.unit = roots, kind, _UNITS[kind]
        steps = walk(roots, lambda quantity: not quantity.parameters)
        inputs = {*roots, *(operand for step in steps for operand in step.operands)} - set(steps)
        self.rank = max((axis.rank for quantity in (*steps, *inputs) for axis in quantity.axes), default=0)
        self.parameters = [step for step in steps if step.op == "parameter"]
        self.plan = self._planned([step for step in steps if step.op != "parameter"], set(roots))
        if steps and kind is np.float64 and sum(quantity.size for quantity in inputs) < _FEW_CELLS:
            wide = FloatProgram(list(inputs), np.longdouble, known)  # cheap, and leaves less error to grow
            self.known = {
                quantity: Bounded(np.asarray(cells, kind)[()], size, error + DOUBLE * size + _TINY)
                for quantity, (cells, size, error) in wide.known.items()
            }
            return
        values = known.setdefault(kind, {})
        steady = walk(inputs, values.__contains__)
        self._run(self._planned(steady, inputs | {x for x in steady if x.op == "named"}), values)
        self.known = {quantity: values[quantity] for quantity in inputs}

    def __call__(self, at: Mapping[str, Array]) -> list[Bounded]:
        """Several points get a dimension before those of the axes."""
        values = self.known | {step: self._parameter(at[step.detail]) for step in self.parameters}
        self._run(self.plan, values)
        return [values[root] for root in self.roots]

    def _parameter(self, points: Array) -> Bounded:
        if len(points) == 1:
            return Bounded(self.kind(value := points.item()), abs(value), abs(value) * DOUBLE)
        size = float(abs(points).max())
        return Bounded(points.astype(self.kind).reshape(-1, *[1] * self.rank), size, size * DOUBLE)

    def _planned(
        self, order: Sequence[Quantity], wanted: set[Quantity]
    ) -> list[tuple[Quantity, Callable[..., Bounded], list[Quantity]]]:
        """Each step, its operation, and the values that nothing needs after it."""
        last_use = {operand: step for step in order for operand in step.operands}
        spent: dict[Quantity, list[Quantity]] = {step: [] for step in order}
        for step in order:
            if step not in wanted:
                spent[last_use[step]].append(step)
        return [(step, getattr(self, step.op), spent[step]) for step in order]

    def _run(self, plan: Sequence[Any], values: dict[Quantity, Bounded]) -> None:
        with np.errstate(all="ignore"):
            for step, operation, spent in plan:
                values[step] = operation(step, *map(values.__getitem__, step.operands))
                for quantity in spent:
                    del values[quantity]

    def leaf(self, step: Quantity) -> Bounded:
        return self._table(step.detail, is_log=False)

    def logs(self, step: Quantity) -> Bounded:
        return self._table(step.detail, is_log=True)

    def cases(self, step: Quantity, *cases: Bounded) -> Bounded:
        cells, sizes, errors = zip(*cases)
        if np.ndarray in map(type, cells):  # there are many points
            table = np.reshape(np.broadcast_arrays(*cells), (len(cells), -1)).T[:, step.detail.index]
        else:
            table = np.array(cells)[step.detail.index]
        return Bounded(table, _largest(sizes), _largest(errors))

    def named(self, step: Quantity, x: Bounded) -> Bounded:
        """The size that the steps add up is measured afresh where it has grown, for the agents above."""
        is_close = step.parameters and (x.size < _EXPONENT or step in self.roots)
        return x if is_close else Bounded(x.cells, _size(x.cells), x.error)

    def at(self, step: Quantity, x: Bounded) -> Bounded:
        return Bounded(moved(step, x.cells), x.size, x.error)

    primed = at

    def finite(self, _: Quantity, x: Bounded) -> Bounded:
        return Bounded(np.where(x.cells == -np.inf, 0, x.cells), x.size, x.error)

    def sum(self, _: Quantity, first: Bounded, *rest: Bounded) -> Bounded:
        cells, size, error = first
        for x in rest:
            size += x.size
            cells, error = cells + x.cells, error + x.error + self.unit * size
        return Bounded(cells, size, error)

    def product(self, _: Quantity, first: Bounded, *rest: Bounded) -> Bounded:
        cells, size, error = first
        for x in rest:
            error = size * x.error + (x.size + x.error) * error + self.unit * size * x.size + _TINY
            cells, size = cells * x.cells, size * x.size
        return Bounded(cells, size, error)

    def raised(self, step: Quantity, x: Bounded, exponent: Bounded) -> Bounded:
        cells, size, error = self.product(step, x, exponent)
        return Bounded(np.where(x.cells == -np.inf, x.cells, cells), size, error)

    def weighted(self, step: Quantity, x: Bounded, weight: Bounded) -> Bounded:
        cells, size, error = self.product(step, x, weight)
        leaf = step.operands[1].detail  # a weight that is 0 only by rounding would hide a -inf
        is_sure = isinstance(leaf, Leaf) and ((weight.cells != 0) == leaf.support).all()
        return Bounded(np.where(weight.cells == 0, 0, cells), size, error if is_sure else math.inf)

    def power(self, step: Quantity, x: Bounded) -> Bounded:
        cells, times = x.cells ** self.kind(step.detail), abs(step.detail)
        size = _size(cells, is_log=False)
        return Bounded(cells, size, size * _expm1(times * (2 * _relative(x) + 4 * self.unit)) + _TINY)

    def total(self, step: Quantity, x: Bounded) -> Bounded:
        count, cells = step.count, x.cells.sum(step.dimensions, keepdims=True)
        return Bounded(cells, count * x.size, count * (x.error + count * self.unit * x.size))

    def exp(self, _: Quantity, x: Bounded) -> Bounded:
        cells = np.exp(x.cells)
        size = float(cells.max())
        return Bounded(cells, size, size * _expm1(x.error + 5 * self.unit) + _TINY)

    def log(self, step: Quantity, x: Bounded) -> Bounded:
        cells = np.log(x.cells)
        relative = DOUBLE if step.operands[0].op == "parameter" and np.min(x.cells) > _TINY else _relative(x)
        size = _size(cells, is_log=False)
        return Bounded(cells, size, 2 * relative + 4 * self.unit * size)

    def lgamma(self, _: Quantity, x: Bounded) -> Bounded:
        return Bounded(x.cells, math.inf, math.inf)  # NumPy has none

    def logaddexp(self, _: Quantity, *terms: Bounded) -> Bounded:
        size = _largest([x.size for x in terms]) + math.log(len(terms))
        error = _largest([x.error for x in terms]) + len(terms) * self.unit * (size + 12)
        return Bounded(reduce(np.logaddexp, [x.cells for x in terms]), size, error)

    def logsumexp(self, step: Quantity, x: Bounded) -> Bounded:
        if x.size < _EXPONENT:
            return self._summed(step, x, np.log(self._total_of_exps(step, x.cells)), 4)
        top = np.maximum.reduce(x.cells, step.dimensions, keepdims=True, initial=-1e308)
        return self._summed(step, x, np.log(self._total_of_exps(step, x.cells - top)) + top, 1)

    def log_normalised(self, step: Quantity, x: Bounded) -> Bounded:
        total, size, error = self.logsumexp(step, x)
        size += x.size
        return Bounded(x.cells - np.maximum(total, -1e308), size, x.error + error + self.unit * size)

    def log_pooled(self, step: Quantity, x: Bounded) -> Bounded:
        def add_runs(runs: Array, starts: Indices) -> Array:
            top = np.maximum(np.maximum.reduceat(runs, starts, -1), -np.finfo(self.kind).max)
            shifted = runs - top.repeat(np.diff(starts, append=runs.shape[-1]), -1)
            totals = np.add.reduceat(np.exp(shifted), starts, -1, self._adder(step))
            return np.log(totals.astype(self.kind)) + top

        return self._summed(step, x, pool(step, x.cells, add_runs), 1)

    def _total_of_exps(self, step: Quantity, cells: Array) -> Any:
        totals = np.add.reduce(np.exp(cells), step.dimensions, self._adder(step), keepdims=True)
        return totals.astype(self.kind, copy=False)

    def _adder(self, step: Quantity) -> type[np.floating[Any]]:
        """A long sum is kept in the widest float, since its error grows with its length."""
        return np.longdouble if step.count > _SHORT_SUM else self.kind

    def _summed(self, step: Quantity, x: Bounded, cells: Any, roundings: int) -> Bounded:
        """The logarithm of a total moves no further than those of its terms, but for its own rounding."""
        spread, adding = math.log(step.count), step.count * _UNITS[self._adder(step)]
        error = x.error + adding + self.unit * (roundings * x.size + 7 * spread + 6)
        return Bounded(cells, x.size + spread, error if x.size < 1e300 else math.inf)

    def _table(self, leaf: Leaf, is_log: bool) -> Bounded:
        if isinstance(leaf, FloatLeaf):
            cells = np.log(leaf.floats, dtype=self.kind) if is_log else leaf.floats.astype(self.kind)
            size, is_normal = _size(cells), leaf.floats.min(where=leaf.support, initial=1) > _TINY
            error = 2 * leaf.error + 4 * self.unit * size if is_log else leaf.error * size
            return Bounded(cells, size, error if is_normal else math.inf)
        with precision(128):
            balls = enclose(leaf.numbers[1:], 128)
            balls = [ball.log() for ball in balls] if is_log else balls
            high = [float(ball) for ball in balls]
            low = [float(ball - part) for ball, part in zip(balls, high)]
            radius = max([0.0, *(float(ball.rad()) if ball.is_finite() else math.inf for ball in balls)])
        numbers = np.array([-np.inf if is_log else 0, *high], self.kind) + np.array([0, *low], self.kind)
        size = _size(numbers[1:], is_log=False)
        return Bounded(numbers[leaf.index], size, 2 * radius + 1.01 * self.unit * size + _TINY)


def _size(cells: Any, is_log: bool = True) -> float:
    """The largest magnitude. For a logarithm, -inf does not count. NaN gives infinity."""
    size = float(np.max(np.abs(cells), where=cells != -np.inf if is_log else True, initial=0))
    return math.inf if math.isnan(size) else size


def _largest(bounds: Sequence[float]) -> float:
    return math.inf if math.isnan(sum(bounds)) else max(bounds)


def _relative(x: Bounded) -> float:
    """The largest relative error, or infinity if that is not small."""
    smallest = float(np.min(np.abs(x.cells)))
    return x.error / smallest if x.error < smallest / 4 else math.inf


def _expm1(x: float) -> float:
    return math.expm1(x) if x < 1 else math.inf
