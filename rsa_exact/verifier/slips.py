"""A slip is an edit, made at some of the levels that it suits."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from rsa_exact.verifier.edits.edit import KNOWN, LEFT_OUT, Edit

DEEP = 8  # levels, past which only the known causes are tried, and alone only at the ends


class Slip:
    def __init__(self, edit: Edit, edits: Mapping[str, Edit], is_everywhere: bool = True) -> None:
        """`edits` are those like `edit`, by level. `is_everywhere` says that it suits no other level."""
        self.edit, self.edits, self.is_everywhere = edit, edits, is_everywhere
        self.key = edit.cause, edit.story
        self.count = len(edit.fitted.starts[0]) if edit.fitted else 0  # of the numbers that are fitted
        choice = 0 if is_everywhere else 1 if edit.bits <= KNOWN else 2  # of levels
        self.bits = edit.bits + choice + math.log2(edit.siblings)  # to state it, without what is fitted
        self.turn = edit.bits + choice + math.log2(1 + edit.place) + 3 * bool(edit.fitted)  # lowest first
        is_skipped = self.key == ("other-alpha", LEFT_OUT) and not is_everywhere and "S1" not in edits
        self.cause = "alpha-skipped-at-depth" if is_skipped else edit.cause


Trial: TypeAlias = tuple[Sequence[Slip], Sequence[float]]  # slips, and all their fitted numbers in turn
NO_SLIP: Trial = (), ()


def numbered(trial: Trial) -> Iterator[tuple[Slip, Sequence[float]]]:
    """Each slip with its own numbers."""
    slips, numbers = trial
    for slip in slips:
        yield slip, numbers[: slip.count]
        numbers = numbers[slip.count :]


def slips_of(edits: Mapping[str, Edit]) -> Iterator[Slip]:
    """At all levels, each alone, all but the first or the last, and the speakers or the listeners."""
    levels = list(edits)
    listeners, speakers = ([level for level in levels if level[0] == kind] for kind in "LS")
    alone = [[level] for level in (levels if len(levels) <= DEEP else [levels[0], levels[-1]])]
    choices = [levels, *alone, levels[1:], levels[:-1], listeners, speakers, listeners[1:]]
    for some in dict.fromkeys(map(tuple, filter(None, choices))):
        yield Slip(edits[some[0]], {level: edits[level] for level in some}, len(some) == len(levels))
