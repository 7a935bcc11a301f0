"""The rule behind a table, such as [price >= theta] or 1 - phi. It is confirmed on every cell."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, mul, sub
from rsa_exact.algebra.nodes import Number, parameter, parameters_of
from rsa_exact.algebra.simplifying import vanishes
from rsa_exact.distributions.labels import label_key, label_number, number_text, quoted
from rsa_exact.equations.language import Axis, Mask
from rsa_exact.explain.derivations.matrices import Array, is_range, numbers_of
from rsa_exact.render.formula import Formula, brackets, listing, name, number, row, total, words

_ORDERS = {"=": operator.eq, ">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_MOST_VALUES = 20  # that are listed


def label(axis: Axis, position: int) -> Formula:
    text = quoted(axis.labels[position])
    return words(text) if label_number(axis.labels[position]) is None else number(text)


def value_set(axis: Axis) -> Formula:
    """Its values between braces. Of many, or of evenly spaced ones, only the first two and the last."""
    is_even = len(axis) > 4 and len({b - a for a, b in pairwise(numbers_of(axis))}) == 1
    if not is_even and len(axis) <= _MOST_VALUES:
        return _set(axis, range(len(axis)))
    rest = words("..." if is_even else f"{len(axis) - 3} more")
    return brackets("{}", listing([label(axis, 0), label(axis, 1), rest, label(axis, len(axis) - 1)]))


def line_through(array: Array, numbers: Sequence[Number]) -> Number | None:
    """The entries as a + b*x, in a parameter that is named like the array's one axis."""
    axis, *others = array.axes
    if others or not (xs := numbers_of(axis)) or axis.name in parameters_of(numbers):
        return None
    ys = [numbers[place] for place in array.places.tolist()]
    slope = div(sub(ys[1], ys[0]), xs[1] - xs[0])

    def line(x: Number) -> Number:
        return add([ys[0], mul(slope, sub(x, xs[0]))])

    return line(parameter(axis.name)) if all(vanishes(sub(line(x), y)) for x, y in zip(xs, ys)) else None


def indicator(array: Array) -> Formula | None:
    """An array of 0 and 1 as [a condition], or as 1 - [a condition]."""
    array = array.varying()
    truth = array.places != 0
    if not array.axes:
        return number(int(truth))
    if condition := _conjunction(array, truth):
        return brackets("[]", condition)
    condition = _conjunction(array, ~truth)
    return condition and row(number(1), "-", brackets("[]", condition))


def distinctions(array: Array) -> Formula | None:
    """What a question tells apart, if it asks of each variable by itself. The array numbers its answers."""
    array, asked, count = array.varying(), [], 1
    for place, axis in enumerate(array.axes):
        slices = np.moveaxis(array.places, place, 0).reshape(len(axis), -1)
        kinds = np.unique(slices, axis=0, return_inverse=True)[1].ravel()
        groups = [np.flatnonzero(kinds == kind).tolist() for kind in dict.fromkeys(kinds.tolist())]
        if len(groups) == len(axis):
            asked.append(name(axis.name))
        else:
            asked.append(row(name(axis.name), "in", listing([_set(axis, group) for group in groups], "or")))
        count *= len(groups)
    if count != len(np.unique(array.places)):
        return None
    return listing(asked) if asked else number(1)


def _conjunction(array: Array, truth: Mask) -> Formula | None:
    """Of the simple conditions that hold wherever the array does, those that it takes to give the array."""

    def give_it(conditions: Sequence[tuple[Formula, Mask]]) -> bool:
        return bool((reduce(operator.and_, (mask for _, mask in conditions), np.array(True)) == truth).all())

    implied = [(formula, mask) for formula, mask in _conditions(array, truth) if not (truth & ~mask).any()]
    if not give_it(implied):
        return None
    for place in reversed(range(len(implied))):
        if give_it(rest := implied[:place] + implied[place + 1 :]):
            implied = rest
    return listing([formula for formula, _ in implied], "and")


def _conditions(array: Array, truth: Mask) -> Iterator[tuple[Formula, Mask]]:
    """The plainest first."""

    def along(axis: Axis, values: Any) -> Any:
        return np.array(values).reshape([-1 if other is axis else 1 for other in array.axes])

    for x, y in combinations(array.axes, 2):
        left, right = name(x.name), name(y.name)
        if (xs := numbers_of(x)) and (ys := numbers_of(y)):
            unit = math.lcm(*(int(value.q) for value in xs + ys))
            exact = (np.array([int((value * unit).p) for value in values], object) for values in (xs, ys))
            gaps = along(x, next(exact)) - along(y, next(exact))
            yield from ((row(left, sign, right), holds(gaps, 0)) for sign, holds in _ORDERS.items())
            met = np.broadcast_to(gaps, truth.shape)[truth]
            for sign, gap in ((">=", met.min()), ("<=", met.max())):
                shifted = total([right, number(number_text(fmpq(gap, unit)))])
                yield row(left, sign, shifted), _ORDERS[sign](gaps, gap)
        else:
            places = {label_key(value): place for place, value in enumerate(y.labels)}
            matches = [places.get(label_key(value), -1) for value in x.labels]
            yield row(left, "=", right), along(x, matches) == along(y, range(len(y)))
    for place, axis in enumerate(array.axes):
        mask = np.moveaxis(truth, place, 0).reshape(len(axis), -1).any(axis=1)
        yield _among(axis, np.flatnonzero(mask).tolist()), along(axis, mask)


def _among(axis: Axis, positions: list[int]) -> Formula:
    first, last, variable = positions[0], positions[-1], name(axis.name)
    if first == last:
        return row(variable, "=", label(axis, first))
    if not is_range(axis, positions):
        return row(variable, "in", _set(axis, positions))
    if last == len(axis) - 1:
        return row(variable, ">=", label(axis, first))
    at_most = row(variable, "<=", label(axis, last))
    return row(label(axis, first), "<=", at_most) if first else at_most


def _set(axis: Axis, positions: Sequence[int]) -> Formula:
    return brackets("{}", listing([label(axis, position) for position in positions]))
