"""Arithmetic on arrays of logarithms, along a model's axes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from rsa_exact.equations.language import Axis, Quantity, dimensions, pool

Array: TypeAlias = Any


def spread(array: Array, axes: Iterable[Axis]) -> Array:
    """At full length along these axes."""
    shape = list(array.shape)
    for axis in axes:
        shape[axis.dimension] = len(axis)
    return array if tuple(shape) == array.shape else np.broadcast_to(array, shape)


def raised(logs: Array, exponent: Array) -> Array:
    """0 stays 0 under any power."""
    return logs * exponent if np.min(exponent) > 0 else np.where(logs == -np.inf, logs, logs * exponent)


def log_total(logs: Array, over: Iterable[Axis]) -> Array:
    along = dimensions(over)
    top = logs.max(along, keepdims=True, initial=-1e300)
    return np.log(np.exp(logs - top).sum(along, keepdims=True)) + top


def log_ratio(logs: Array, totals: Array) -> Array:
    """0/0 is 0."""
    return logs - np.where(totals == -np.inf, 0, totals)


def log_normalised(logs: Array, over: Iterable[Axis]) -> Array:
    return log_ratio(logs, log_total(logs, over))


def log_pooled(logs: Array, step: Quantity, join: Any = np.logaddexp) -> Array:
    return pool(step, logs, lambda runs, starts: join.reduceat(runs, starts, -1))
