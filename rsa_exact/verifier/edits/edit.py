"""What an edit is.

Its `bits` say how unusual the slip is: 4 for a known cause, 6 if it is common, 8 if it is likely, and 10 if
it is rare. It is believed only if the results show more bits than that.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from rsa_exact.equations.language import Axes, Mask, Quantity
from rsa_exact.verifier.arrays import Tensor

KNOWN, RARE = 4, 10  # bits
MODEL, OUTPUT = "model", "output"  # the levels that are no agent
NUMBER = "\0"  # in a story, stands for what is fitted
LEFT_OUT = "as if it were left out"  # the story of an alpha of 1


class Fitted(NamedTuple):
    """Numbers that are sought."""

    name: str
    starts: Sequence[tuple[float, ...]]
    is_positive: bool = True
    most: float = math.inf
    spell: Callable[[Sequence[float]], str] | None = None  # for a whole table


ALPHA = Fitted("alpha", [(0.1,), (0.4,), (1.3,), (3.3,), (8,), (25,), (200,)], most=1e4)
FACTOR = Fitted("factor", [(0.3,), (0.8,), (1.3,), (3,)])
EPSILON = Fitted("epsilon", [(10.0**-power,) for power in (1, 2, 4, 6, 8, 10, 13, 16, 30, 100)], most=0.5)


class Input(NamedTuple):
    """The first operand of a step, as that step alone sees it."""

    step: Quantity


Site: TypeAlias = Quantity | Input | None  # None is the output, as [trial, given, outcome]


class Product(NamedTuple):
    """Of some of a step's factors, which are kept as logarithms."""

    factors: Sequence[Quantity]


class Change(NamedTuple):
    """To function(value, *arguments). There a Quantity, a Product or a Fitted stands for its value."""

    function: Callable[..., Tensor]
    arguments: Sequence[Any]
    where: Mask | None = None  # the cells that change
    start: Quantity | None = None  # whose value it takes in place of the site's own
    normalising: Axes = ()  # over which the result is then normalised


class Edit(NamedTuple):
    """A change to one level. Edits of different levels are alike if their cause and story are."""

    part: str
    bits: float
    story: str  # in the model's own words. Under a known cause it only tells which form this is
    changes: Mapping[Site, Change]
    cause: str = ""
    fitted: Fitted | None = None
    elsewhere: str = ""  # another level whose code could make this very change
    siblings: int = 1  # the edits like it, as in one for each cell
    place: int = 0  # among those, the most suspect first
    settings: tuple[tuple[str, str], ...] = ()  # the values that it amounts to

    def also(self, site: Site, function: Callable[..., Tensor], *arguments: Any) -> Edit:
        return self._replace(changes={**self.changes, site: Change(function, arguments)})


class Editor(NamedTuple):
    """Makes edits of one site. It holds what they, and their changes, have in common."""

    part: str
    site: Site
    start: Quantity | None = None
    normalising: Axes = ()
    elsewhere: str = ""

    def __call__(
        self,
        bits: float,
        story: str,
        function: Callable[..., Tensor],
        *arguments: Any,
        where: Mask | None = None,
        cause: str = "",
        part: str = "",
    ) -> Edit:
        change = Change(function, arguments, where, self.start, self.normalising)
        fitted = next((argument for argument in arguments if isinstance(argument, Fitted)), None)
        return Edit(part or self.part, bits, story, {self.site: change}, cause, fitted, self.elsewhere)


def replaced(_: Tensor, other: Tensor) -> Tensor:
    return other
