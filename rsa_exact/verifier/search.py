"""The slips, alone or in pairs, that reproduce all of the results.

A finding takes some bits to state: for its edits, and for the digits that are fitted. It is kept only if the
results show more bits than that, since one of many edits would otherwise fit by chance.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.support import progress
from rsa_exact.verifier.edits.edit import KNOWN, RARE
from rsa_exact.verifier.fitting import digits_of, fits
from rsa_exact.verifier.inquiry import LEAST, SURE, TIE, Finding, Inquiry
from rsa_exact.verifier.observed import Observed
from rsa_exact.verifier.rivals import Rival
from rsa_exact.verifier.slips import NO_SLIP, Slip

_CONCLUSIVE = 40  # bits to spare, past which only an equivalent slip can fit too
_WORK = 22_000_000, 55_000_000  # cells of all trials together: for a small table of results, and a large one
_KNOWN_WORK = 300_000_000  # more, for the usual form of each known cause
_FIRST = 6  # the turn up to which slips are tried before any pair
_USUAL = 9  # and up to which they are tried in pairs
_PAIR = 2  # bits, for there being two
_LAST_PAIRS = 14, 13  # the turns of the last pairs that are tried: without a fitted number, and with one


class _Problem:
    def __init__(self, rival: Rival, *slips: Slip) -> None:
        self.rival, self.slips, pair = rival, slips, _PAIR * (len(slips) > 1)
        self.count = sum([slip.count for slip in slips])  # of the numbers that are fitted
        self.bits = sum([slip.bits for slip in slips]) + pair
        self.least = self.bits + self.count * _bits_of(1)  # with the shortest numbers
        self.turn = sum([slip.turn for slip in slips]) - pair + math.log2(self.count or 1)
        self.is_known = len(slips) == 1 and slips[0].edit.bits <= KNOWN + 1 and bool(slips[0].cause)
        is_plain = len(slips) == 1 and not self.count and self.bits <= RARE
        self.is_always_tried = self.is_known or is_plain


class SlipSearch:
    """A finding must bear out the `binding` tables too, and had better bear out the `higher` ones."""

    def __init__(
        self, table: Inquiry, binding: Sequence[Inquiry], higher: Sequence[Inquiry], is_thorough: bool
    ) -> None:
        self.table, self.binding, self.higher = table, binding, higher
        least, most = _WORK
        work = min(max(least, 400 * table.own.equations.cost + 2_500 * table.plain.values.size), most)
        self.allowed, self.is_cut_short = 1e15 if is_thorough else work, False
        self.found: list[Finding] = []
        self._seen: set[bytes] = set()  # predictions
        self._repeats: set[Slip] = set()  # those that give one of them again
        right = table.comparison.expected.reshape(1, -1)
        for reading in table.readings:
            if reading.undone and not self._is_settled(reading) and reading.fits(right)[0]:
                self._keep(_Problem(table.own), (), reading)
        self.open = [
            reading
            for reading in table.readings
            if (reading.is_normalised or not reading.undone) and not self._is_settled(reading)
        ]

    def run(self) -> None:
        own = self.table.own
        self._seen.add(_fingerprint(own.equations.predict([NO_SLIP])[0]))
        singles = [_Problem(own, slip) for slip in own.slips]
        singles += [_Problem(rival, *rival.lead) for rival in self.table.rivals]
        self._solve(x for x in singles if x.turn <= _FIRST)
        self._solve([*(x for x in singles if x.turn > _FIRST), *self._known_pairs()])
        is_cut_short = self.is_cut_short
        if not any(x.spare > _CONCLUSIVE and x.bits < _CONCLUSIVE for x in self.found):
            usual = [x for x in own.slips if x.turn <= _USUAL and (x.cause or x not in self._repeats)]
            pairs = (pair for pair in itertools.combinations(usual, 2) if not _are_known(*pair))
            self._solve(self._likely(own, pairs))
        self.is_cut_short = is_cut_short  # the rarer pairs are only ever tried in part

    def _known_pairs(self) -> Iterator[_Problem]:
        own = self.table.own
        pairs = itertools.combinations([slip for slip in own.slips if slip.cause], 2)
        yield from self._likely(own, (pair for pair in pairs if _are_known(*pair)))
        for rival in self.table.rivals:
            for lead in rival.lead:
                if lead.bits < KNOWN + 1 and lead.bits + KNOWN + _PAIR < self._ceiling():
                    usual = (slip for slip in rival.slips if slip.is_everywhere and slip.bits <= KNOWN)
                    yield from self._likely(rival, ((lead, slip) for slip in usual))

    def _likely(self, rival: Rival, pairs: Iterable[tuple[Slip, Slip]]) -> Iterator[_Problem]:
        ceiling = self._ceiling()
        for first, second in pairs:
            last = _LAST_PAIRS[bool(first.count or second.count)]
            is_likely = first.turn + second.turn <= last and first.bits + second.bits < ceiling
            if is_likely and not _overlap(first, second):
                yield _Problem(rival, first, second)

    def _solve(self, problems: Iterable[_Problem]) -> None:
        """The likeliest first, in ever larger rounds, each of which may lower the ceiling for the next."""
        waiting, size = sorted(problems, key=lambda problem: problem.turn)[::-1], 100
        while waiting:
            progress.report("looking for the slip")
            chosen, ceiling = dict[Rival, list[_Problem]](), self._ceiling()
            left = self.allowed - sum(rival.equations.work for rival in [self.table.own, *self.table.rivals])
            room = left
            for problem in (waiting.pop() for _ in range(min(size, len(waiting)))):
                cost = problem.rival.equations.cost * (1 + 10 * problem.count)
                is_likely = problem.is_always_tried or problem.least <= ceiling
                is_due = problem.is_known and problem.turn <= min(ceiling, _FIRST)
                if is_likely and cost <= room + _KNOWN_WORK * is_due:
                    chosen.setdefault(problem.rival, []).append(problem)
                    room -= cost
                    if left - room > self.allowed / 4:
                        break
                elif cost > room:
                    self.is_cut_short = True
            for rival, some in chosen.items():
                self._try(rival, [problem for problem in some if not problem.count])
                self._fit(rival, [problem for problem in some if problem.count])
            size *= 3

    def _try(self, rival: Rival, problems: list[_Problem]) -> None:
        rest = iter(problems)
        for predicted in rival.equations.predictions([(problem.slips, ()) for problem in problems]):
            batch = list(itertools.islice(rest, len(predicted)))
            for problem, row in zip(batch, predicted):
                if len(problem.slips) == 1 and problem.turn <= _USUAL:
                    if (key := _fingerprint(row)) in self._seen:
                        self._repeats.update(problem.slips)
                    self._seen.add(key)
            for reading in self.open:
                rows = [at for at, problem in enumerate(batch) if not reading.is_loose or problem.is_known]
                for at in itertools.compress(rows, reading.fits(predicted[rows])):
                    self._keep(batch[at], (), reading)

    def _fit(self, rival: Rival, problems: list[_Problem]) -> None:
        best = min((x.bits for x in self.found if x.spare >= LEAST), default=math.inf)
        problems = [problem for problem in problems if problem.least <= best + TIE]
        for reading in self.open:
            most = max(len(reading.evidence) + sum(len(x.plain.evidence) for x in self.binding), 1)
            chosen = [x.slips for x in problems if (x.is_known or not reading.is_loose) and x.count <= most]
            for slips, numbers in fits(rival.equations, reading, chosen):
                self._keep(_Problem(rival, *slips), numbers, reading)

    def _keep(self, problem: _Problem, numbers: Sequence[float], reading: Observed) -> None:
        digits = list(map(digits_of, numbers))
        bits = problem.bits + sum(map(_bits_of, digits))
        finding = Finding(problem.rival, problem.slips, numbers, reading, bits + reading.bits, 0)
        if reading.is_loose and problem.slips and self.table.plain.fits(finding.predicted)[0]:
            return  # it needs no shuffle and no noise
        if not all(table.bears_out(finding) for table in self.binding):
            return
        borne = [table for table in self.higher if table.bears_out(finding)]
        evidence = self.table.evidence(finding)
        evidence += [bits for table in (*self.binding, *borne) for bits in table.plain.evidence]
        if 0 < len(numbers) >= len(evidence) and max(digits) > 4 and finding.causes != ["other-alpha"]:
            return  # a free number can be made to fit any one result
        surprise = float(reading.surprise(finding.predicted)[0]) / 2 if reading.samples is not None else 0.0
        spare = sum(evidence) - bits - surprise if problem.slips else math.inf
        is_usual = problem.is_known and problem.slips[0].is_everywhere and not reading.is_loose
        if spare >= LEAST or (is_usual and sum(evidence) - surprise >= problem.bits + SURE * len(numbers)):
            unexplained = tuple(table.frame.title for table in self.higher if table not in borne)
            bits = finding.bits + surprise + 2 * TIE * len(unexplained)
            self.found.append(finding._replace(bits=bits, spare=spare, unexplained=unexplained))

    def _ceiling(self) -> float:
        """The bits past which a slip could neither be believed nor tie with what has been found."""
        others = sum(sum(table.plain.evidence) for table in (*self.binding, *self.higher))
        shown = max((sum(reading.evidence) for reading in self.open), default=0) + others
        stated = [
            _Problem(x.rival, *x.slips).bits + 6 for x in self.found if x.spare > _CONCLUSIVE and x.numbers
        ]
        return min([shown - LEAST, *(bits + TIE for bits in [*stated, *(x.bits for x in self.found)])])

    def _is_settled(self, reading: Observed) -> bool:
        """Whether the right numbers fit a part of it, or a stricter reading."""
        return any(
            set(x.reading.undone) <= set(reading.undone)
            or (reading.is_loose and x.reading.bits < reading.bits)
            for x in self.found
        )


def _bits_of(digits: int) -> float:
    return 1 + 3.3 * digits


def _are_known(first: Slip, second: Slip) -> bool:
    """Whether they are the usual forms of two known causes, and one is made at every level."""
    is_known = bool(first.cause and second.cause) and max(first.edit.bits, second.edit.bits) <= KNOWN
    return is_known and (first.is_everywhere or second.is_everywhere)


def _overlap(first: Slip, second: Slip) -> bool:
    """Whether they are one edit, or two forms of one cause."""
    return first.key == second.key or bool(first.cause and first.cause == second.cause)


def _fingerprint(predicted: Floats) -> bytes:
    return predicted[:: 1 + len(predicted) // 500].astype(np.float32).tobytes()
