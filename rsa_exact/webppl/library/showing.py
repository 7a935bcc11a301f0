"""What a program shows: display, print and viz."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from rsa_exact.algebra.nodes import Number
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label
from rsa_exact.support.quotas import require
from rsa_exact.webppl import numbers, quotas
from rsa_exact.webppl.distributions import FiniteDistribution
from rsa_exact.webppl.exporting import exported
from rsa_exact.webppl.library.natives import JavaScriptFunction, Namespace
from rsa_exact.webppl.machine import Procedure, Value, running, stray_draw
from rsa_exact.webppl.serialising import readable
from rsa_exact.webppl.values import is_finite


class Shown(NamedTuple):
    """A distribution, a number that is not whole, a table of texts with its header, or a text."""

    content: Distribution | Number | list[list[str]] | str
    is_figure: bool = False
    values: Sequence[Label] = ()  # of a distribution: each outcome as the program has it
    is_exact: bool = True  # otherwise its numbers only have the right digits


def show(is_figure: bool, *values: Value) -> None:
    machine = running()
    machine.effects += 1
    require(len(machine.shown), quotas.OUTPUTS, "things shown", "move display out of the model")
    distributions = [value for value in values if isinstance(value, FiniteDistribution)]
    if machine.drawn_at:
        if distributions:
            raise stray_draw(machine.drawn_at)
    elif distributions:
        for finite in distributions:
            distribution, outcomes, is_exact = exported(finite)
            machine.shown.append(Shown(distribution, is_figure, outcomes, is_exact))
    elif is_figure and (rows := _table(*values)):
        machine.shown.append(Shown(rows))
    elif values and is_finite(values[0]) and type(numbers.real(values[0])) is not int:
        number = machine.calculator.stand_in(value := numbers.exact(values[0]))
        machine.shown.append(Shown(number, is_exact=number is value))
    elif values:
        machine.shown.append(Shown(_text(values[0])))


def before_showing() -> int:
    return running().drawn_at


def after_showing(drawn_at: int) -> None:
    """What was drawn only to be shown is gone."""
    running().drawn_at = drawn_at


def _text(value: Value) -> str:
    return value if type(value) is str else readable(value)


def _table(first: Value = None, second: Value = None, *_: Value) -> list[list[str]]:
    """Of the data of a chart: two arrays, or an array of objects."""
    if type(first) is not list or not first:
        return []
    if type(second) is list:
        return [["x", "y"], *([_text(x), _text(y)] for x, y in zip(first, second))]
    if all(type(row) is dict and row.keys() == first[0].keys() for row in first) and first[0]:
        return [list(first[0]), *([_text(row[name]) for name in first[0]] for row in first)]
    return []


class _Output(Namespace):
    """viz or console, all of whose methods show what they are given."""

    def __init__(self, name: str, method: Procedure) -> None:
        self.name, self.members, self.method = name, {}, method

    def member(self, name: str) -> Value:
        return JavaScriptFunction(f"{self.name}.{name}", self.method)


class _Viz(_Output):
    def __call__(self, *values: Value) -> Value:
        return self.method(*values)


def _log(*values: Value) -> None:
    """One line, but for each distribution, which is a table."""
    for is_table, run in groupby(values, lambda value: isinstance(value, FiniteDistribution)):
        parts = list(run)
        show(False, *(parts if is_table or len(values) == 1 else [" ".join(map(_text, parts))]))


NAMES = {
    "display": partial(show, False),
    "print": partial(show, False),
    "viz": _Viz("viz", partial(show, True)),
    "console": _Output("console", _log),
}
