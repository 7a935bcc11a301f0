"""What floats say of the highest hills: which values are arbitrary, and which are at an edge."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from rsa_exact.fitting.surface import FAR, Spot, Surface
from rsa_exact.support import progress

_NUDGE = 0.05  # a move that a parameter cannot make unnoticed, if the data fix it
_PUSH = 3  # a move towards infinity, which multiplies a large value by 20


class Optimum(NamedTuple):
    values: dict[str, float]  # infinity among them
    spot: Spot  # where floats come nearest to it
    edges: list[str]
    unidentified: list[str]

    def is_like(self, other: Optimum) -> bool:
        """Whether they differ only in what is arbitrary."""
        fixed = self.values.keys() - {*self.unidentified, *other.unidentified}
        return all(np.isclose(self.values[name], other.values[name], 1e-5, 1e-7) for name in fixed)


def optima_among(surface: Surface, hills: Sequence[Spot], spare: int) -> list[Optimum]:
    """`spare` is by how many the parameters outnumber the combinations of them that bear on the data."""
    progress.report("looking at the edges")
    tops: list[Optimum] = []
    for hill in (hill for hill in hills if hill.height > hills[0].height - 1e-3):
        here = Optimum(dict(zip(surface.likelihood.names, surface.point(hill.position))), hill, [], [])
        if not any(here.is_like(top) and _ties(hill.height, top.spot.height) for top in tops):  # on its ridge
            tops.append(_Top(surface, hill, spare).optimum())
    best, optima = max(top.spot.height for top in tops), list[Optimum]()
    for top in tops:
        if _ties(top.spot.height, best) and not any(map(top.is_like, optima)):
            optima.append(top)
    return sorted(optima, key=lambda optimum: [round(value, 6) for value in optimum.values.values()])


def known_optimum(surface: Surface, value: float, height: float) -> Optimum:
    """The one parameter is proved to have it at this value."""
    (name,) = surface.likelihood.names
    spot = surface.spot(np.clip(surface.position(np.array([value])), *surface.box))
    spot = _in_the_limit(surface, spot, 0) if math.isinf(value) else spot
    return Optimum({name: value}, Spot(spot.position, height), [name] if value in surface.ends else [], [])


class _Top:
    """The top of one hill. As many parameters as can be are held at ordinary values, at no loss. Any other
    that can then go to an end of its range is at an edge."""

    def __init__(self, surface: Surface, spot: Spot, spare: int) -> None:
        self.surface, self.spot, self.spare = surface, spot, spare
        # Those that the slopes alone do not pin down:
        self.slack: list[int] = np.flatnonzero(surface.standard_errors(spot) > 10).tolist()
        self.arbitrary: list[int] = []  # those that are held
        self.limits: dict[int, float] = {}  # an end of the range, or 0

    def optimum(self) -> Optimum:
        surface, names = self.surface, self.surface.likelihood.names
        self._hold_the_arbitrary()
        for index in range(surface.size):
            if index not in self.arbitrary and index not in self.limits:
                self._seek_limit(index)
        loose = self._loose()
        values = surface.point(self.spot.position)
        values[(abs(values) < 1e-11) & (surface.ends[0] < 0) & (surface.ends[1] > 0)] = 0  # rounding
        for index, limit in self.limits.items():
            values[index] = limit
            if math.isinf(limit):
                self.spot = _in_the_limit(surface, self.spot, index)
        edges = [names[index] for index, limit in self.limits.items() if limit in surface.ends[:, index]]
        return Optimum(dict(zip(names, values.tolist())), self.spot, edges, [names[at] for at in loose])

    def _hold_the_arbitrary(self) -> None:
        """Of a product, one factor is enough for a limit. Alpha comes last here, and so it is that one."""
        for index in reversed(self.slack):
            if all(self._tie(index, to, self.arbitrary) for to in self._ordinary(index)):
                self._hold(index, self._tie(index, self.surface.middle[index], self.arbitrary))
        for index in reversed(self.slack):  # a ridge may not reach ordinary values
            if index not in self.arbitrary and len(self.arbitrary) < self.spare:
                self._hold(index, self._stepped(index, self._felt_steps(index), self.arbitrary))

    def _seek_limit(self, index: int) -> None:
        is_slack, position = index in self.slack, self.spot.position[index]
        if is_slack and any(map(math.isinf, self.limits.values())):  # a maximiser heeds no small cost
            ties = (self._tie(index, to, [*self.arbitrary, *self.limits]) for to in self._ordinary(index)[:2])
            self._hold(index, next(filter(None, ties), None))
        if index not in self.arbitrary:
            for side in (1, 0) if position > self.surface.usual[:, index].mean() else (0, 1):
                is_near = abs(self.surface.box[side, index] - position) < _NUDGE
                if (is_near or is_slack) and self._push(index, side):
                    return

    def _push(self, index: int, side: int) -> bool:
        """Go to one end, or a long way towards it, if that loses nothing."""
        surface, held = self.surface, [*self.arbitrary, *self.limits]
        end, stop, start = surface.ends[side, index], surface.box[side, index], self.spot
        if math.isinf(end):
            stop = np.clip(stop, start.position[index] - _PUSH, start.position[index] + _PUSH)
            start = surface.walked(start, index, stop - math.copysign(_PUSH, end), held)
        found = surface.walked(start, index, stop, held)
        if not _ties(found.height, self.spot.height):
            return False
        self.spot, self.limits[index] = found, end
        before, after = surface.point(start.position), surface.point(found.position)
        for other in range(surface.size) if math.isinf(end) else ():  # as a cost falls to make up for alpha
            limit = _heading(before[other], after[other], surface.ends[:, other].tolist())
            if limit is not None and other not in self.limits and not self._nudged(other, self.limits):
                self.limits[other] = limit
        return True

    def _loose(self) -> list[int]:
        """Those that can move, and those that move along with them."""
        loose = set(self.arbitrary)
        for index in self.slack:
            if index not in self.limits and (spot := self._nudged(index, self.limits)):
                shifts = abs(spot.position - self.spot.position)
                loose.update(other for other in self.slack if shifts[other] > 1e-6)
        return sorted(loose)

    def _nudged(self, index: int, held: Collection[int]) -> Spot | None:
        """Another spot that is as high, if this parameter can move."""
        return self._stepped(index, [-_NUDGE, _NUDGE, *self._felt_steps(index)], held)

    def _felt_steps(self, index: int) -> list[float]:
        """A ridge may be short, so any step counts that the other parameters must make up for."""
        surface, steps = self.surface, np.outer(_NUDGE / 4 ** np.arange(6), [-1, 1]).ravel()
        moved = np.clip(self.spot.position + np.outer(steps, np.eye(surface.size)[index]), *surface.box)
        return steps[surface.heights(moved) < self.spot.height - 1e-6].tolist() if self.spare else []

    def _stepped(self, index: int, steps: list[float], held: Collection[int]) -> Spot | None:
        lower, upper = self.surface.box[:, index]
        places = (to for to in self.spot.position[index] + steps if lower < to < upper)
        return next(filter(None, (self._tie(index, to, held) for to in places)), None)

    def _tie(self, index: int, to: float, held: Collection[int]) -> Spot | None:
        found = self.surface.moved(self.spot, index, to, held)
        return found if _ties(found.height, self.spot.height) else None

    def _ordinary(self, index: int) -> list[float]:
        """Three places, the one nearest to 0 first."""
        lower, upper = self.surface.usual[:, index]
        return sorted(np.linspace(lower, upper, 5)[1:-1].tolist(), key=abs)

    def _hold(self, index: int, spot: Spot | None) -> None:
        if spot:
            self.spot = spot
            self.arbitrary.append(index)


def _heading(before: float, after: float, ends: Sequence[float]) -> float | None:
    """The end, or 0, to which a value has come ten times nearer."""
    if abs(after) > 10 * max(abs(before), 1) and math.copysign(math.inf, after) in ends:
        return math.copysign(math.inf, after)
    return next((limit for limit in (*ends, 0.0) if abs(after - limit) < abs(before - limit) / 10), None)


def _in_the_limit(surface: Surface, spot: Spot, index: int) -> Spot:
    """Further out, where the height has come to rest and rounding has not yet set in."""
    positions = np.tile(spot.position, (12, 1))
    positions[:, index] = np.sign(spot.position[index]) * (math.log(FAR) + np.arange(-4, 20, 2))
    heights = surface.heights(positions)
    at = int(np.argmin(abs(np.diff(heights))))
    return Spot(positions[at], float(heights[at])) if _ties(heights[at], spot.height) else spot


def _ties(height: float, best: float) -> bool:
    """Whether it is as high, as far as floats can tell."""
    return height >= best - 1e-8 - 1e-13 * abs(best)
