"""The best values by floats: the tops of many climbs, and which of their values are edges or arbitrary."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.fitting.surface import FAR, Spot, Surface, ties
from rsa_exact.support import progress

STARTS = 16
_GLANCES = 400  # points from which the starts are chosen
_NUDGE = 0.05  # a move that a parameter cannot make unnoticed, if the data fix it
_NEGLIGIBLE = 40  # a hill that is so much lower than the best matters to nothing


class Optimum(NamedTuple):
    values: list[float]  # infinity among them
    spot: Spot  # where floats come nearest to it
    edges: list[int]
    unidentified: list[int]


class Maximum:
    def __init__(self, surface: Surface) -> None:
        self.surface, tops = surface, []
        self._ordinary = (surface.spread(6) + 3 * surface.middle) / 4
        # How many combinations of the parameters bear on the data:
        self.rank = surface.size - min(len(surface.loose(position)) for position in self._ordinary)
        starts = self._starts()
        for number, start in enumerate(starts, 1):
            progress.report(f"climbing from start {number} of {len(starts)}")
            tops.append(surface.climb(start, tolerance=1e-6))
        self.hills = self._distinct([surface.climb(top.position) for top in self._distinct(tops)])
        self.optima: list[Optimum] = []
        progress.report("looking at the edges")
        settled = [self._settled(hill) for hill in self.hills if hill.height > self.hills[0].height - 1e-3]
        height = max(optimum.spot.height for optimum in settled)
        for optimum in settled:
            if ties(optimum.spot.height, height) and not any(_alike(optimum, o) for o in self.optima):
                self.optima.append(optimum)
        self.optima.sort(key=lambda optimum: np.round(optimum.values, 6).tolist())

    def known(self, value: float, height: float) -> Optimum:
        """The optimum that the one parameter is known to have at this value."""
        spot = self.surface.spot(np.clip(self.surface.position(np.array([value])), *self.surface.box))
        spot = self._in_the_limit(spot, 0) if math.isinf(value) else spot
        return Optimum([value], Spot(spot.position, height), [0] * (value in self.surface.ends), [])

    def _starts(self) -> Floats:
        """The glances that beat their neighbours, and then the best of the rest."""
        positions = self.surface.spread(_GLANCES if self.surface.size else 1)
        heights, squares = self.surface.heights(positions), (positions**2).sum(1)
        distances = squares[:, None] + squares - 2 * positions @ positions.T
        neighbours = np.argsort(distances)[:, 1 : 3 + 2 * self.surface.size]
        is_peak = (heights[:, None] > heights[neighbours] + 1e-9).all(1)
        return positions[np.lexsort([self._oddness(positions), -heights.round(6), ~is_peak])[:STARTS]]

    def _oddness(self, positions: Floats) -> Any:
        """Among equally good values, ordinary ones are shown."""
        return abs(positions - self.surface.middle).sum(-1)

    def _distinct(self, spots: list[Spot]) -> list[Spot]:
        """One spot for each hill, the highest first. Two hills have a dip between them."""
        kept: list[Spot] = []
        spots = sorted(spots, key=lambda spot: (-round(spot.height, 6), self._oddness(spot.position)))
        for spot in spots:
            ways = (np.linspace(spot.position, other.position, 9) for other in kept)
            dips = (self.surface.heights(way).min() < spot.height - 1e-7 for way in ways)
            if spot.height > spots[0].height - _NEGLIGIBLE - 1e-5 * abs(spot.height) and all(dips):
                kept.append(spot)
        return kept

    def _settled(self, spot: Spot) -> Optimum:
        """A parameter that can move is unidentified, unless it only creeps towards an end of its range."""
        surface, edges = self.surface, dict[int, int]()  # the side of each: 0 or 1
        errors = standard_errors(surface, spot)
        loose = [at for at in range(surface.size) if errors[at] > 10 and self._nudged(spot, at, edges)]
        for index in (index for index in range(surface.size) if index not in loose):
            side = int(np.argmin(gaps := abs(surface.box[:, index] - spot.position[index])))
            if gaps[side] < _NUDGE and (found := self._pushed(spot, index, side, edges)):
                spot, edges[index] = found, side
        for index in self._creeping(spot, loose, bool(edges)):
            side = int(spot.position[index] > surface.usual[:, index].mean())
            if found := self._pushed(spot, index, side, edges):
                edges[index] = side
                before, after = (abs(surface.ends - surface.point(x.position)) for x in (spot, found))
                for end, other in np.argwhere(after < before / 10).tolist():  # as a cost does, for alpha
                    edges |= {} if self._nudged(found, other, edges) else {other: end}
                spot = found
        nudged = filter(None, (self._nudged(spot, index, edges) for index in loose if index not in edges))
        shifts = sum((abs(other.position - spot.position) for other in nudged), np.zeros(surface.size))
        loose = np.flatnonzero((shifts > 1e-6) & (errors > 10)).tolist()  # with those that move along
        values = surface.point(spot.position)
        for index, side in edges.items():
            values[index] = surface.ends[side, index]
            spot = self._in_the_limit(spot, index) if math.isinf(values[index]) else spot
        return Optimum(values.tolist(), spot, sorted(edges), loose)

    def _creeping(self, spot: Spot, loose: list[int], has_edge: bool) -> list[int]:
        """Those that are loose only because the predictions have all but reached a limit."""
        surface = self.surface

        def is_free(index: int) -> bool:
            places = np.linspace(surface.usual[0, index], surface.usual[1, index], 5)[1:-1]
            return all(ties(surface.moved(spot, index, to).height, spot.height) for to in places)

        def matters(index: int, position: Floats) -> bool:
            return bool(abs(surface.slopes(position, [index])[1]).max() > 1e-7 * surface.likelihood.scale)

        def further(index: int) -> Floats:
            outwards = np.sign(spot.position - surface.usual.mean(0)) * np.eye(surface.size)[index]
            return np.asarray(np.clip(spot.position + outwards, *surface.box))

        def leads(index: int) -> bool:
            """Where each can make up for the other, as in a product, one is still enough for the limit."""
            return ties(surface.spot(further(index)).height, spot.height) and matters(
                index, self._ordinary[0]
            )

        def silences_another(index: int) -> bool:
            """As a factor of 0 does."""
            others = (other for other in loose if other != index and matters(other, self._ordinary[0]))
            return any(not matters(other, further(index)) for other in others)

        if not loose or surface.size - len(surface.loose(spot.position)) == self.rank < surface.size:
            # On a ridge, the slopes are like those anywhere else.
            return [index for index in loose if not has_edge and leads(index) and silences_another(index)][:1]
        return [index for index in loose if not is_free(index)] or (
            [] if has_edge else list(filter(leads, loose))[:1]
        )

    def _nudged(self, spot: Spot, index: int, held: Collection[int]) -> Spot | None:
        """Another spot that is as high, if this parameter can move."""
        surface, along = self.surface, np.eye(self.surface.size)[index]
        lower, upper = surface.box[:, index]
        steps = [-_NUDGE, _NUDGE]
        if self.rank < surface.size:  # a ridge may be short: take any step that the others must make up for
            shorter = np.outer(0.25 ** np.arange(1, 6), steps).ravel()
            heights = surface.heights(np.clip(spot.position + np.outer(shorter, along), *surface.box))
            steps += shorter[heights < spot.height - 1e-6].tolist()
        places = (to for to in spot.position[index] + steps if lower < to < upper)
        others = (surface.moved(spot, index, to, held) for to in places)
        return next((other for other in others if ties(other.height, spot.height)), None)

    def _pushed(self, spot: Spot, index: int, side: int, held: Collection[int]) -> Spot | None:
        """The spot moved to one end, or a long way towards it, if that loses nothing."""
        start, end = spot.position[index], self.surface.box[side, index]
        stop = np.clip(end, start - 3, start + 3) if math.isinf(self.surface.ends[side, index]) else end
        found = spot
        for to in np.linspace(start, stop, 2 + int(2 * abs(stop - start)))[1:]:
            found = self.surface.moved(found, index, to, held)
        return found if ties(found.height, spot.height) else None

    def _in_the_limit(self, spot: Spot, index: int) -> Spot:
        """Further out, where the height has come to rest and rounding has not yet set in."""
        positions = np.tile(spot.position, (12, 1))
        positions[:, index] = np.sign(spot.position[index]) * (math.log(FAR) + np.arange(-4, 20, 2))
        heights = self.surface.heights(positions)
        at = int(np.argmin(abs(np.diff(heights))))
        return Spot(positions[at], float(heights[at])) if ties(heights[at], spot.height) else spot


def standard_errors(surface: Surface, spot: Spot) -> Floats:
    """Of the coordinates, from the slopes alone. They are large where those leave a direction open."""
    residuals, slopes = surface.slopes(spot.position, list(range(surface.size)))
    loss, of_loss = residuals @ residuals / 2, surface.likelihood.of_loss
    step = 1e-6 * (loss + surface.likelihood.scale**2 * 1e-6)
    weight = (of_loss(loss) - of_loss(loss + step)) / step or 1.0
    _, sizes, directions = np.linalg.svd(
        np.vstack([slopes, np.zeros((surface.size,) * 2)]), full_matrices=False
    )
    sizes = np.where(sizes < 1e-7 * surface.likelihood.scale, 1e-6, sizes * math.sqrt(weight))
    return np.asarray(np.sqrt(((directions / sizes[:, None]) ** 2).sum(0)))


def _alike(first: Optimum, second: Optimum) -> bool:
    """Whether they differ only in what is arbitrary."""
    fixed = [
        index for index in range(len(first.values)) if index not in first.unidentified + second.unidentified
    ]
    return np.allclose(np.take(first.values, fixed), np.take(second.values, fixed), 1e-5, 1e-7)
