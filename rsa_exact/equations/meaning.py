"""The meaning of each utterance, over the variables that it names. A large one can stay in floats."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.algebra.literals import read_float
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.algebra.paper import PaperFloat
from rsa_exact.equations.language import Axis, Indices, Mask, ordered, projected, shape_of
from rsa_exact.model.recursion import Recursion

_READING_ERROR = 2e-14  # a float may stand for a short number that is a few roundings away


class MeaningTable:
    """It is 0 outside its `mask`, where no listener needs it."""

    def __init__(self, recursion: Recursion, axis: Mapping[str, Axis], needed: Mask) -> None:
        self._source: Any = recursion.model.meaning
        self._function, self._reader = recursion.semantics.meaning, recursion.priors.reader
        self.axes = ordered(axis[name] for name in ("utterance", *self._function.names))
        self.mask = np.broadcast_to(projected(needed, self.axes[1:]), shape_of(self.axes))
        self._results: list[Any] = []

    def exactly(self) -> tuple[Indices, list[Number]]:
        """As a Leaf has it."""
        index, results = np.zeros(self.mask.shape, np.intp), self._called()
        numbers: dict[int, Number] = {id(ZERO): ZERO, id(ONE): ONE}
        if set(map(type, results)) == {bool}:
            index[self.mask] = np.frombuffer(bytes(results), np.uint8)
        else:  # the reader keeps equal weights as one object
            weights = self._reader.weights(results, lambda _: self._function.role)
            numbers.update(zip(map(id, weights), weights))
            index[self.mask] = list(map(dict(zip(numbers, count())).__getitem__, map(id, weights)))
        return index, list(numbers.values())

    def floats(self) -> tuple[Floats, float] | None:
        """With their relative error, if a lexicon has them at hand or the function gives them."""
        if hasattr(lexicon := self._source, "floats") and len(self.axes) == 2:
            rows = list(map(lexicon.utterances.position, self.axes[0].labels))
            columns = list(map(lexicon.states.position, self.axes[1].labels))
            return lexicon.floats()[np.ix_(rows, columns)].reshape(self.mask.shape) * self.mask, 2.0**-53
        results = self._called()
        if {bool, int} < {bool, int, *map(type, results)} <= {bool, int, float, np.float64, PaperFloat}:
            with suppress(OverflowError):
                floats = np.zeros(self.mask.shape)
                floats[self.mask] = results
                if floats.min() >= 0 and floats.max() < np.inf:
                    return as_read(floats), _READING_ERROR
        return None

    def _called(self) -> list[Any]:
        """The function's result in each cell of the mask."""
        if not self._results:
            utterance, *others = self.axes
            positions = np.nonzero(self.mask[:1]) if others else ()
            columns = {
                axis.name: np.fromiter(axis.labels, object, len(axis))[positions[axis.dimension]].tolist()
                for axis in others
            }
            size = int(self.mask[0].sum())
            for said in utterance.labels:
                self._results += self._function.column(columns, size, {"utterance": said})
        return self._results


def as_read(floats: Floats) -> Floats:
    """Within `_READING_ERROR` of what `read_float` takes them for. It is slow, so it sees only a few."""
    with np.errstate(all="ignore"):
        unit = 10 ** (np.floor(np.log10(floats)) - 5)
        is_far = (np.rint(floats / unit) * unit).astype(np.float32) == floats  # a decimal in single precision
        for short in (floats.round(9), 6 / np.rint(6 / floats)):  # so small a fraction is 1, 2 or 3 over q
            is_far |= (floats < 2**-8) & (1 - (1 - short) == floats)  # a remainder, as 1 - 0.99999
    distinct, places = np.unique(floats[is_far], return_inverse=True)
    floats[is_far] = np.array([float(read_float(x)) for x in distinct])[places]
    return floats
