"""A variant's numbers, and the search for the alpha or epsilon at which they are the results.

Rough floats lead the search. What it finds counts only when certified values confirm it.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from flint import arb, fmpq

from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.floats import Floats
from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import Number, parameters_of, walk
from rsa_exact.verifier.comparison import certified
from rsa_exact.verifier.mistakes import ALPHA, EPSILON
from rsa_exact.verifier.symptoms import Observed

Fit = dict[str, str]  # each parameter's value, as a decimal

_GRIDS = {
    ALPHA: np.unique([0, *np.geomspace(1e-3, 1e4, 57), *np.arange(0.25, 12, 0.25)]),
    EPSILON: np.array([10.0**-power for power in (300, 200, 100, 50, 40, *range(30, 0, -1))]),
}
_USUAL_EPSILONS = [f"1e-{power}" for power in (10, 6, 8, 9, 12, 5, 7, 4, 3, 2, 15, 16, 20, 30)]
_ZOOM = 25  # points in each closer look
_LOOKS = 16
_VALLEYS = 3


class Curve:
    """Some cells' numbers, which may depend on the parameters that are searched for."""

    def __init__(self, numbers: Sequence[Number], cells: slice) -> None:
        self.numbers, self.cells = numbers, cells
        self.parameters = parameters_of(numbers)
        self._order = walk(numbers) if self.parameters else []
        self._certified: dict[tuple[str, ...], Floats] = {}

    def values(self, fit: Fit) -> Floats:
        key = tuple(fit.get(name, "") for name in self.parameters)
        if key not in self._certified:
            at = {name: read_text(text) or fmpq(0) for name, text in fit.items()}
            self._certified[key] = np.array([float(ball) for ball in certified(self.numbers, at)])
        return self._certified[key]

    def matches(self, observed: Observed, fit: Fit) -> bool:
        return bool(observed.misfit(self.values(fit), self.cells) <= 1)

    def fit(self, observed: Observed) -> Fit | None:
        """The shortest values of the parameters at which the numbers are those observed."""
        if not self.parameters:
            return {} if self.matches(observed, {}) else None
        name, *others = self.parameters
        for fixed in [{EPSILON: value} for value in _USUAL_EPSILONS] if others else [{}]:
            for text in self._search(observed, name, fixed):
                if self.matches(observed, fit := {name: text, **fixed}):
                    return fit
        return None

    def _search(self, observed: Observed, name: str, fixed: Fit) -> Iterator[str]:
        def misfits(points: Floats) -> Floats:
            rough = _Rough({name: points, **{other: np.float64(text) for other, text in fixed.items()}})
            rough.run(self._order)
            table = np.empty((len(self.numbers), len(points)))
            for row, number in zip(table, self.numbers):
                row[:] = rough.value(number)
            return observed.misfit(table.T, self.cells, is_smooth=True)

        grid = _GRIDS[name]
        first = misfits(grid)
        for start in _valleys(first)[:_VALLEYS]:
            points, found, index = grid, first, start
            for _ in range(_LOOKS):
                around = slice(max(index - 1, 0), index + 2)
                if found[index] <= 1 or 3 * found[index] - 2 * found[around].max() > 1:
                    break  # it is found, or the valley's sides are too gentle for it to reach so low
                low, high = points[around][[0, -1]]
                points = (np.geomspace if 0 < 4 * low < high else np.linspace)(low, high, _ZOOM)
                found = misfits(points)
                index = int(found.argmin())
            if found[index] <= 1:
                near = [points[index], *points[found <= 1][[0, -1]]]
                texts = list(dict.fromkeys(f"{x:.{digits}g}" for digits in range(1, 17) for x in near))
                texts = [f"{float(text):.16g}" if "e+" in text else text for text in texts]
                yield from itertools.islice(
                    itertools.compress(texts, misfits(np.array(texts, float)) <= 1), 3
                )


def _valleys(misfits: Floats) -> list[int]:
    """The local minima, lowest first."""
    padded = np.pad(misfits, 1, constant_values=np.inf)
    lowest = np.flatnonzero((misfits < padded[:-2]) & (misfits <= padded[2:]))
    return sorted(map(int, lowest), key=misfits.__getitem__)


class _Rough(Evaluator[Any]):
    def __init__(self, at: Mapping[str, Any]) -> None:
        super().__init__()
        self.at = at

    def rational(self, value: fmpq) -> Any:
        return np.float64(float(arb(value)))

    def parameter(self, name: str) -> Any:
        return self.at[name]

    def pi(self) -> Any:
        return np.float64(np.pi)

    def whole_power(self, base: Any, exponent: int) -> Any:
        return base ** float(arb(exponent))

    def call(self, function: str, argument: Any) -> Any:
        if function == "gamma":
            return np.vectorize(lambda x: float(arb(x).gamma()))(argument)
        return getattr(np, function)(argument)
