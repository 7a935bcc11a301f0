"""Levels of the recursion that repeat, so that a loop can stand for them."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import NamedTuple

from rsa_exact.algebra.nodes import key
from rsa_exact.equations.language import Leaf, Quantity, Question, walk

_FEWEST = 3  # levels that are worth a loop


class Loop(NamedTuple):
    """`steps` lead from the listener `previous` to the next one, and are taken `times` times from `start`."""

    start: Quantity
    times: int
    previous: Quantity
    steps: list[Quantity]

    @property
    def inputs(self) -> list[Quantity]:
        inside = {self.previous, *self.steps}
        return [self.start, *(x for step in self.steps for x in step.operands if x not in inside)]


def loops_in(root: Quantity) -> dict[Quantity, Loop]:
    """The listeners, in log space, that end a run of levels with the same form."""
    forms: dict[Hashable, int] = {}
    form: dict[Quantity, int] = {}
    below: dict[Quantity, set[Quantity]] = {}  # the nearest listeners
    runs: dict[Quantity, tuple[Quantity, int]] = {}
    loops = {}
    for quantity in walk([root]):
        operands = [(x.axes, x.over) if _is_listener(x) else form[x] for x in quantity.operands]
        identity = quantity.op, quantity.over, _detail(quantity), *operands
        form[quantity] = forms.setdefault(identity, len(forms))
        below[quantity] = set().union(*[{x} if _is_listener(x) else below[x] for x in quantity.operands])
        if not _is_listener(quantity) or len(below[quantity]) != 1:
            continue
        (previous,) = below[quantity]
        if (previous.axes, previous.over) == (quantity.axes, quantity.over):
            start, times = runs[previous] if form[previous] == form[quantity] else (previous, 0)
            runs[quantity] = start, times + 1
            if times + 1 >= _FEWEST:
                steps = walk(quantity.operands, lambda x: _is_listener(x) or not below[x])
                loops[quantity] = Loop(start, times + 1, previous, [*steps, quantity])
    return loops


def _is_listener(quantity: Quantity) -> bool:
    return quantity.op == "named" and quantity.detail.startswith("log_L")


def _detail(quantity: Quantity) -> Hashable:
    detail = quantity.detail
    if isinstance(detail, Question):
        return detail.axes, detail.answers.tobytes()
    if isinstance(detail, Leaf) and not detail.axes:
        return key(detail.numbers[-1])
    return re.sub(r"\d", "", detail) if quantity.op == "named" else detail
