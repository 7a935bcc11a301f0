"""All that the search hands back, as plain data. None of it says "proved": that is for the checker."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.nodes import Number
from rsa_exact.prover.reasons import Reason
from rsa_exact.query.conditions import Inequality

Limit = Number | str | None  # a number, "inf" or "-inf", or not found


class Place(NamedTuple):
    """A value of the parameter that lies between two fractions. They are equal if it is known exactly."""

    lower: fmpq
    upper: fmpq

    @property
    def exact(self) -> fmpq | None:
        return self.lower if self.lower == self.upper else None


class Segment(NamedTuple):
    """An interval on which the claim holds, fails, or (None) is not settled. An end of None is infinite."""

    lower: Place | None
    upper: Place | None
    has_lower: bool
    has_upper: bool
    holds: bool | None


class FailingPoint(NamedTuple):
    """It has no `values` if it is irrational, or is an end at which a trend jumps."""

    point: dict[str, Number]
    values: tuple[Number, ...] = ()  # of the two sides there, or of a trend's slope
    parts: tuple[tuple[Inequality, tuple[Number, ...]], ...] = ()  # the same for each of several comparisons


class Limits(NamedTuple):
    end: str
    values: list[Limit]  # of each side


@dataclass(frozen=True)
class Findings:
    certificate: dict[str, Any] | None = None
    reason: Reason | None = (
        None  # for the margin's sign inside the ranges, whether it is the claimed one or not
    )
    is_refuted: bool = False
    counterexample: FailingPoint | None = None
    # If just one parameter is free:
    parameter: str = ""
    crossovers: list[Place] | None = None  # None unless the list is complete
    segments: list[Segment] | None = None
    limits: list[Limits] = field(default_factory=list)
    # What stood in the way:
    doubt: Guard | None = None  # it was not shown to hold
    rounding: str = ""  # the computed floats that the verdict would hang on
    is_out_of_time: bool = False
    is_unmet: bool = False  # no point was found that meets the hypotheses
    is_level: bool = False  # no sample told the sides apart
