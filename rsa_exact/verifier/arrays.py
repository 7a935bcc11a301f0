"""Arithmetic on arrays of logarithms, along a model's axes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from rsa_exact.equations.language import Axes, Axis, Quantity, dimensions, pool

Tensor: TypeAlias = Any


def spread(array: Tensor, axes: Iterable[Axis]) -> Tensor:
    """At full length along these axes."""
    shape = list(array.shape)
    for axis in axes:
        shape[axis.dimension] = len(axis)
    return array if tuple(shape) == array.shape else np.broadcast_to(array, shape)


def raised(logs: Tensor, exponent: Tensor) -> Tensor:
    """0 stays 0 under any power."""
    return logs * exponent if np.min(exponent) > 0 else np.where(logs == -np.inf, logs, logs * exponent)


def log_total(logs: Tensor, over: Iterable[Axis]) -> Tensor:
    along = dimensions(over)
    top = logs.max(along, keepdims=True, initial=-1e300)
    return np.log(np.exp(logs - top).sum(along, keepdims=True)) + top


def log_mean(logs: Tensor, chances: Tensor, over: Axes) -> Tensor:
    return log_total(logs + chances, over)


def log_ratio(logs: Tensor, totals: Tensor) -> Tensor:
    """0/0 is 0."""
    return logs - np.where(totals == -np.inf, 0, totals)


def log_normalised(logs: Tensor, over: Axes) -> Tensor:
    logs = spread(logs, over)
    return log_ratio(logs, log_total(logs, over))


def log_scaled(logs: Tensor, over: Axes) -> Tensor:
    """Divided by the largest."""
    return log_ratio(logs, logs.max(dimensions(over), keepdims=True))


def log_pooled(logs: Tensor, step: Quantity, join: Any = np.logaddexp) -> Tensor:
    return pool(step, logs, lambda runs, starts: join.reduceat(runs, starts, -1))
