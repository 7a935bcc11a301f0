"""What an edit is.

Its `bits` say how unusual the slip is: 4 for a known cause, 6 if it is common, 8 if it is likely, and 10 if
it is rare. It is believed only if the results show more bits than that.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rsa_exact.equations.language import Mask, Quantity
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.editable import Alteration, Fitted, Site

KNOWN = 4
NUMBER = "\0"  # in a story, stands for what is fitted

ALPHA = Fitted("alpha", [(0.1,), (0.4,), (1.3,), (3.3,), (8,), (25,), (200,)], most=1e4)
FACTOR = Fitted("factor", [(0.3,), (0.8,), (1.3,), (3,)])
EPSILON = Fitted("epsilon", [(10.0**-power,) for power in (1, 2, 4, 6, 8, 10, 13, 16, 30, 100)], most=0.5)


class Edit(NamedTuple):
    """A change to one level. Edits of different levels are alike if their cause and story are."""

    part: str
    bits: float
    story: str  # in the model's own words. Under a known cause it only tells which form this is
    changes: Mapping[Site, Alteration]
    cause: str = ""
    fitted: Fitted | None = None
    siblings: int = 1  # the edits like it, as in one for each cell
    place: int = 0  # among those, the most suspect first
    settings: tuple[tuple[str, str], ...] = ()  # the values that it amounts to

    def also(self, site: Site, function: Callable[..., Tensor], *arguments: Any) -> Edit:
        return self._replace(changes={**self.changes, site: Alteration(function, arguments)})


class Editor:
    """Makes edits of these sites. With a `start`, they work on that quantity, and not a site's value."""

    def __init__(self, part: str, *sites: Site, start: Quantity | None = None) -> None:
        self.part, self.sites, self.start = part, sites, start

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
        """The value becomes function(value, *arguments), in the cells `where` it does. See `Alteration`."""
        changes = dict.fromkeys(self.sites, Alteration(function, arguments, where, self.start))
        fitted = next((argument for argument in arguments if isinstance(argument, Fitted)), None)
        return Edit(part or self.part, bits, story, changes, cause, fitted)


def replaced(_: Tensor, other: Tensor) -> Tensor:
    return other
