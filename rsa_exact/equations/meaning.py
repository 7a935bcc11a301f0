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
from rsa_exact.distributions.functions import Function
from rsa_exact.equations.language import Axes, Axis, FloatLeaf, Leaf, Mask, ordered, projected, shape_of
from rsa_exact.model.recursion import Recursion

_FEW_CELLS = 20_000
_READING_ERROR = 2e-14  # a float may stand for a short number that is a few roundings away


def meaning_leaf(recursion: Recursion, axis: Mapping[str, Axis], needed: Mask) -> Leaf:
    """It is 0 where no listener needs it."""
    function, reader = recursion.semantics.meaning, recursion.priors.reader
    axes = ordered(axis[name] for name in ("utterance", *function.names))
    mask = np.broadcast_to(projected(needed, axes[1:]), shape_of(axes))

    def exact(results: list[Any], kinds: set[type] | None = None) -> Leaf:
        index = np.zeros(mask.shape, np.intp)
        numbers: dict[int, Number] = {id(ZERO): ZERO, id(ONE): ONE}
        if (kinds or set(map(type, results))) == {bool}:
            index[mask] = np.frombuffer(bytes(results), np.uint8)
        else:  # the reader keeps equal weights as one object
            weights = reader.weights(results, lambda _: function.role)
            numbers.update(zip(map(id, weights), weights))
            index[mask] = list(map(dict(zip(numbers, count())).__getitem__, map(id, weights)))
        return Leaf("meaning", "meaning", axes, index, list(numbers.values()))

    lexicon: Any = recursion.model.meaning
    if mask.size > _FEW_CELLS and hasattr(lexicon, "floats") and len(axes) == 2:
        rows = list(map(lexicon.utterances.position, axes[0].labels))
        columns = list(map(lexicon.states.position, axes[1].labels))
        floats = lexicon.floats()[np.ix_(rows, columns)].reshape(mask.shape) * mask
        return FloatLeaf(axes, floats, 2.0**-53, lambda: exact(_results(function, axes, mask)))
    results = _results(function, axes, mask)
    kinds = set(map(type, results))
    if (
        mask.size > _FEW_CELLS
        and kinds <= {bool, int, float, np.float64, PaperFloat}
        and not kinds <= {bool, int}
    ):
        with suppress(OverflowError):
            floats = np.zeros(mask.shape)
            floats[mask] = results
            if floats.min() >= 0 and floats.max() < np.inf:
                moderate = np.minimum(floats[mask], 1e9)
                long = np.flatnonzero(moderate.round(12) != moderate)  # some go on record, if computed
                reader.weights([results[i] for i in long[:: len(long) // 50 + 1]], lambda _: function.role)
                return FloatLeaf(axes, as_read(floats), _READING_ERROR, lambda: exact(results))
    return exact(results, kinds)


def _results(function: Function, axes: Axes, mask: Mask) -> list[Any]:
    """In each cell of the mask, which is the same for each utterance."""
    utterance, *others = axes
    positions = np.nonzero(mask[:1]) if others else ()
    columns = {
        axis.name: np.fromiter(axis.labels, object, len(axis))[positions[axis.dimension]].tolist()
        for axis in others
    }
    results, size = [], int(mask[0].sum())
    for said in utterance.labels:
        results += function.column(columns, size, {"utterance": said})
    return results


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
