"""Edits of the finished table, as [trial, given, outcome]."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.edits.edit import EPSILON, FACTOR, NUMBER, Edit, Editor
from rsa_exact.verifier.edits.level import LevelView
from rsa_exact.verifier.edits.misplacing import refilled

_edit = Editor("output", None)


def output_edits(at: LevelView) -> Iterator[Edit]:
    frame = at.equations.frame
    if at.above:
        return
    for places in (2, 3, 4):
        story = f"the numbers are cut off at {places} decimals, and not rounded"
        yield _edit(8, story, lambda x, scale: np.floor(x * scale + 1e-9) / scale, 10**places)
    if frame.is_probability:
        yield _edit(8, "the numbers are 1 - p", lambda x: 1 - x)
    if not frame.is_distribution:
        return
    for count in (count for count in (1, 2, 3, 4, 5, 10, 20) if count < frame.shape[1]):
        story = f"only the top {count} of each row {'are' if count > 1 else 'is'} kept"
        yield from _either_way(8, story, _top, count)
    for least in (0.1, 0.05, 0.02, 0.01, 1e-3, 1e-4):
        yield from _either_way(9, f"what is under {least:g} is cut to 0", lambda x, c: x * (x >= c), least)
    if at.alpha is not None:
        yield from _either_way(6.5, "the result is raised to alpha", np.power, at.alpha)
    yield from _either_way(7.5, f"the result is raised to the power {NUMBER}", np.power, FACTOR)
    yield from _either_way(8, f"{NUMBER} is added to each number", np.add, EPSILON)
    yield from _either_way(10, f"what is under {NUMBER} is raised to that", np.maximum, EPSILON)
    story = f"the numbers are clipped to stay {NUMBER} clear of 0 and 1"
    yield from _either_way(
        10, story, lambda x, margin: np.clip(x, margin, 1 - margin), EPSILON._replace(most=0.1)
    )
    story = f"a share of {NUMBER} is spread evenly over each row"
    yield _edit(9, story, lambda x, share: x * (1 - share) + share / frame.shape[1], EPSILON)
    yield from _either_way(8, "the result is exponentiated, as by a softmax", np.exp)
    yield _edit(10, "the numbers are cumulative", np.cumsum, -1)
    if frame.shape[0] > 1:
        yield from _either_way(8, "the result is normalised once more, down its columns", _normalised, 1)
        yield from refilled(Editor("labels", None), 8, "the table", frame.shape)


def _either_way(bits: float, story: str, change: Callable[..., Tensor], *arguments: Any) -> Iterator[Edit]:
    again = f"{story}, and each row is normalised again"
    yield _edit(bits, again, lambda *xs: _normalised(change(*xs)), *arguments)
    yield _edit(bits + 1, story, change, *arguments)


def _top(rows: Tensor, count: int) -> Tensor:
    return rows * (np.argsort(-rows, kind="stable").argsort() < count)


def _normalised(weights: Tensor, along: int = -1) -> Tensor:
    return np.nan_to_num(weights / weights.sum(along, keepdims=True))
