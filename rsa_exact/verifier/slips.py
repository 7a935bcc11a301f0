"""All that may have gone wrong in a set of equations: each edit, at some of the levels that it suits."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rsa_exact.equations.language import shape_of
from rsa_exact.verifier.comparison import CellComparison
from rsa_exact.verifier.editable import OUTPUT, Alteration, Editable, Site
from rsa_exact.verifier.edits.agents import agent_edits
from rsa_exact.verifier.edits.edit import KNOWN, Edit
from rsa_exact.verifier.edits.level import Clues, LevelView
from rsa_exact.verifier.edits.meanings import meaning_edits
from rsa_exact.verifier.edits.normalisers import normaliser_edits
from rsa_exact.verifier.edits.output import output_edits
from rsa_exact.verifier.edits.speakers import LEFT_OUT, speaker_edits
from rsa_exact.verifier.edits.tables import table_edits
from rsa_exact.verifier.frame import has_equations

_MAKERS = table_edits, meaning_edits, speaker_edits, normaliser_edits, agent_edits, output_edits
_DEEP = 8  # levels past which only the known causes are tried


@dataclass(frozen=True, eq=False)
class Slip:
    edits: Mapping[str, Edit]  # alike, by level
    is_everywhere: bool = True  # at each level that it applies to
    extra: float = 0  # bits, for the choice of levels

    @cached_property
    def edit(self) -> Edit:
        return next(iter(self.edits.values()))

    @cached_property
    def changes(self) -> Mapping[tuple[str, Site], Alteration]:
        return {
            (level, site): change
            for level, edit in self.edits.items()
            for site, change in edit.changes.items()
        }

    @cached_property
    def key(self) -> tuple[str, str]:
        return self.edit.cause, self.edit.story

    @cached_property
    def count(self) -> int:
        """Of the numbers that are fitted."""
        return len(self.edit.fitted.starts[0]) if self.edit.fitted else 0

    @cached_property
    def bits(self) -> float:
        """To state it, without what is fitted."""
        return self.edit.bits + self.extra + math.log2(self.edit.siblings)

    @cached_property
    def turn(self) -> float:
        """The lower, the sooner it is tried."""
        return self.edit.bits + self.extra + math.log2(1 + self.edit.place) + 3 * bool(self.edit.fitted)

    @cached_property
    def cause(self) -> str:
        if self.key == ("other-alpha", LEFT_OUT) and "S1" not in self.edits and not self.is_everywhere:
            return "alpha-skipped-at-depth"
        return self.edit.cause


class Slips:
    def __init__(self, equations: Editable, clues: Clues, only_known: bool = False) -> None:
        self.equations, self.alike = equations, defaultdict[tuple[str, str], dict[str, Edit]](dict)
        only_known = only_known or len(equations.stages) > _DEEP
        for rank in range(len(equations.stages)):
            level = LevelView(equations, rank, clues._replace(most=0) if only_known else clues)
            for edit in itertools.chain.from_iterable(make(level) for make in _MAKERS):
                if edit.cause or not only_known:
                    name = OUTPUT if None in edit.changes else level.name
                    self.alike[edit.cause, edit.story].setdefault(name, edit)

    def __iter__(self) -> Iterator[Slip]:
        for edits in self.alike.values():
            yield Slip(edits)
            for levels in _choices(list(edits)):
                extra = 1 if edits[levels[0]].bits <= KNOWN else 2
                yield Slip({level: edits[level] for level in levels}, False, extra)

    def like(self, slip: Slip) -> list[Slip]:
        """The ways in which a slip of other equations may have been made in these. None may apply."""
        edits = self.alike.get(slip.key, {})
        same = {level: edit for level, edit in edits.items() if level in slip.edits}
        return [Slip(found) for found in ([edits] * slip.is_everywhere + [same]) if found]


def clues_of(comparison: CellComparison, equations: Editable, most: int) -> Clues:
    """The results' cells, laid along the axes of the query."""
    system, values, right = equations.system, np.nan_to_num(comparison.values), comparison.expected
    shape = (1, *(shape_of(system.axes) or [1] * equations.rank))
    suspicion, is_positive = np.zeros(shape), np.zeros(shape, bool)
    if has_equations(system) and most:
        sources = comparison.frame.sources(system)
        places, is_listed = system.places(system.axes)[sources], sources >= 0
        relative = abs(values - right) / (abs(values) + abs(right) + 10 * comparison.slack + 1e-300)
        suspicion.flat[places[is_listed]] = relative[is_listed] ** 2
        is_positive.flat[places[is_listed]] = values[is_listed] > 0
    return Clues(suspicion, is_positive, most)


def _choices(levels: Sequence[str]) -> list[Sequence[str]]:
    """Some of the levels: each alone, all but the first or the last, and the speakers or the listeners."""
    kinds = [[level for level in levels if level[0] == kind] for kind in "LS"]
    alone = levels if len(levels) <= _DEEP else [levels[0], levels[-1]]
    found = [*([level] for level in alone), levels[1:], levels[:-1], *kinds, kinds[0][1:]]
    return [some for some in dict.fromkeys(map(tuple, found)) if 0 < len(some) < len(levels)]
