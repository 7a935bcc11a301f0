"""How far each slider goes, and where it starts."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.literals import read_float
from rsa_exact.algebra.nodes import parameters_of
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.context import Context
from rsa_exact.query.ranges import Range
from rsa_exact.render.notations.html import as_html
from rsa_exact.render.typed import typed
from rsa_exact.support.errors import RSAError

_STRETCH = 10  # of a slider whose range has no end


class Sliders:
    def __init__(self, context: Context, guards: Sequence[Guard]) -> None:
        self.context = Context(context.domains)
        self.context.guards.update(enumerate(guards))

    def __call__(
        self, ranges: Mapping[str, Range | None], start: Mapping[str, float], crossovers: Sequence[float]
    ) -> list[dict[str, Any]]:
        """The crossovers are those of the first parameter."""
        sliders = {
            name: self._slider(name, found, start.get(name), () if place else crossovers)
            for place, (name, found) in enumerate(ranges.items())
        }
        # Weights such as p, q and 1 - p - q leave no room for each to start in the middle.
        guarded = parameters_of([guard.number for guard in self.context.guards.values() if guard.positive])
        movable = [slider for name, slider in sliders.items() if name in guarded and name not in start]
        for share in (1, 1 / 2, 1 / 5, 1 / 10, 1 / 50):
            moved = {x["name"]: x["low"] + share * (x["start"] - x["low"]) for x in movable}
            if self._allows({name: slider["start"] for name, slider in sliders.items()} | moved):
                for name, value in moved.items():
                    sliders[name]["start"] = value
                break
        return list(sliders.values())

    def _slider(
        self, name: str, narrowed: Range | None, start: float | None, crossovers: Sequence[float]
    ) -> dict[str, Any]:
        """It spans the parameter's range, or as much of that as takes in the crossovers and the start."""
        lower, upper = (
            None if x is None else as_float(x) for x in (narrowed or self.context.domain(name))[:2]
        )
        if (lower, upper) == (0, None) and self._allows({name: 0.5}) and not self._allows({name: 1.001}):
            upper = 1  # a probability, though its model does not say so
        reach = [1.5 * x for x in [*crossovers, start or 0]]
        low = min(*reach, -_STRETCH / 2 if upper is None else upper - _STRETCH) if lower is None else lower
        high = max(*reach, low + _STRETCH) if upper is None else upper
        if not math.isfinite(high - low):
            raise RSAError(f"the slider of {name} would go past the largest float", "give it a smaller range")
        if start is not None and not low <= start <= high:
            raise RSAError(f"{name} cannot start at {start:g}", "choose a value within its range")
        return {
            "name": name,
            "html": as_html(typed(name)),
            "low": low,
            "high": high,
            "limits": [lower, upper],
            "reaches": [end is None or self._allows({name: end}) for end in (lower, upper)],
            "start": start if start is not None else 1 if low < 1 < high else (low + high) / 2,
        }

    def _allows(self, point: Mapping[str, float]) -> bool:
        try:
            self.context.substituted(Substitution({name: read_float(float(x)) for name, x in point.items()}))
        except RSAError:
            return False
        return True
