"""Users' lists, dicts, arrays and Series: copying them, and reading what they hold."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, KeysView, Mapping, Sequence, ValuesView
from typing import Any

from rsa_exact.algebra.literals import read_text
from rsa_exact.distributions.labels import Label, quoted
from rsa_exact.distributions.table import Table
from rsa_exact.support.errors import RSAError, shorten

_GIVE = "give a list of values or a dict of weights"


def snapshot(value: Any) -> Any:
    """A copy that no later change to the user's containers reaches. Labels and functions are not copied."""
    if isinstance(value, str | int | float | Table) or callable(value):
        return value
    if isinstance(value, Mapping):
        copied = copy.copy(value) if isinstance(value, dict) else {}
        for key, item in value.items():
            copied[key] = snapshot(item)
        return copied
    if isinstance(value, list | Iterator | KeysView | ValuesView):
        return list(map(snapshot, value))
    if type(value) is tuple:
        return tuple(map(snapshot, value))
    return value.copy() if isinstance(value, Iterable) and hasattr(value, "copy") else value


def items_of(weights: Any, what: str) -> list[tuple[Label, object]]:
    """The pairs of a dict or a pandas Series, in which a single-precision number keeps its own spelling."""
    if not hasattr(weights, "iloc"):
        return list(weights.items())
    if weights.ndim != 1 or _is_column(weights):
        raise RSAError(
            f"{what} is a pandas column or table, which may list values or weights",
            "write column.tolist() for values, or dict(zip(values, weights)) for weights",
        )
    return list(zip(_labels(weights.index), weights.to_numpy()))


def listed_outcomes(
    names: Sequence[str], prior: Any, what: str, tupled: bool
) -> list[tuple[tuple[Label, ...], object]]:
    """The (outcome, weight) pairs of a dict of weights, or of a list of equally likely outcomes."""
    if hasattr(prior, "items") and not _is_column_of_words(prior):
        pairs = items_of(prior, what)
    elif isinstance(prior, Iterable) and not isinstance(prior, str | bytes):
        pairs = [(outcome, 1) for outcome in _labels(prior)]
    else:
        raise RSAError(f"{what} is {shorten(repr(prior))}", _GIVE)
    if not pairs:
        raise RSAError(f"{what} has no values", _GIVE)
    if not tupled:
        return [((outcome,), weight) for outcome, weight in pairs]
    for outcome, _ in pairs:
        if not isinstance(outcome, tuple | list) or len(outcome) != len(names):
            raise RSAError(
                f"{what} has the outcome {shorten(repr(outcome))}", f"give tuples ({', '.join(names)})"
            )
    return [(tuple(outcome), weight) for outcome, weight in pairs]


def _labels(values: Any) -> Iterable[Label]:
    if isinstance(values, set | frozenset):
        return sorted(values, key=quoted)
    if str(getattr(values, "dtype", "")).lower() in ("float16", "float32"):  # each keeps its short spelling
        import numpy as np

        values = np.asarray(values, str(values.dtype).lower()).astype(str).astype(float)
    labels: Iterable[Label] = values.tolist() if hasattr(values, "tolist") else values
    return labels


def _is_column(series: Any) -> bool:
    """Whether its index may be only row numbers."""
    index = series.index
    if index.name is not None or index.dtype.kind not in "iu":
        return False
    return series.name is not None or sorted(index) == list(range(len(index)))


def _is_column_of_words(prior: Any) -> bool:
    if not hasattr(prior, "iloc") or prior.ndim != 1 or not _is_column(prior):
        return False
    return all(isinstance(cell, str) and read_text(cell) is None for cell in prior)
