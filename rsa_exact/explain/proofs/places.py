"""Crossovers and the intervals between them, with as many digits as it takes to tell them apart."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from rsa_exact.algebra.decimals import round_outwards
from rsa_exact.prover.findings import Findings, Place
from rsa_exact.query.ranges import describe_interval, plain

_MOST_DIGITS = 1_000


class Crossover(NamedTuple):
    """Decimals that enclose a point at which the two sides are equal, or the slope is 0."""

    lower: str
    upper: str
    exact: str | None = None

    def __str__(self) -> str:
        mantissa, e, exponent = (self.upper if self.lower.startswith("-") else self.lower).partition("e")
        return self.exact or (f"{mantissa}... * 10**{int(exponent)}" if e else f"{mantissa}...")


class Places:
    def __init__(self, findings: Findings, digits: int) -> None:
        self.findings, self.digits = findings, digits
        ends = [end for segment in findings.segments or () for end in (segment.lower, segment.upper) if end]
        self._apart = digits
        for first, second in pairwise(sorted({*ends, *(findings.crossovers or ())})):
            while self._apart < _MOST_DIGITS and _look_alike(first, second, self._apart):
                self._apart += 1

    def crossovers(self) -> list[Crossover] | None:
        places = self.findings.crossovers
        return None if places is None else [_enclosure(place, self.digits) for place in places]

    def intervals(self, holds: bool | None) -> list[str] | None:
        """Where the claim is true, false, or (None) not settled."""
        if self.findings.segments is None:
            return None
        return [
            describe_interval(
                self.findings.parameter, lower and self.label(lower), upper and self.label(upper), *closed
            )
            for lower, upper, *closed, found in self.findings.segments
            if found is holds
        ]

    def label(self, place: Place) -> str:
        return str(_enclosure(place, self._apart)) if place.exact is None else plain(place.exact)


def _enclosure(place: Place, digits: int) -> Crossover:
    lower, upper = round_outwards(place.lower, digits, up=False), round_outwards(place.upper, digits, up=True)
    return Crossover(lower, upper, None if place.exact is None else str(place.exact))


def _look_alike(first: Place, second: Place, digits: int) -> bool:
    if first.exact is not None and second.exact is not None:
        return False
    return len({str(_enclosure(place, digits)._replace(exact=None)) for place in (first, second)}) == 1
