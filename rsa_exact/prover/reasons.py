"""Why a number has its sign, as plain data. explain/proofs/reasons.py has a function for each class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.query.conditions import Signs


@dataclass(frozen=True)
class Reason:
    signs: Signs

    @property
    def method(self) -> str:
        """Its name in `Proof.method`."""
        raise NotImplementedError


@dataclass(frozen=True)
class Evident(Reason):
    """The checker needs no lemma."""

    number: Number

    @property
    def method(self) -> str:
        return "exact evaluation" if is_constant(self.number) else "inspection"


@dataclass(frozen=True)
class Cancellation(Reason):
    method = "an identity"


class Summand(NamedTuple):
    """A constant weight times a factor, which is 1, a speaker's probability, or some other formula."""

    weight: Number
    sign: int  # of the weight
    factor: Number
    meaning: str | None  # which probability it is, if it is a speaker's


@dataclass(frozen=True)
class TermSigns(Reason):
    """The number is a positive multiple of a sum whose sign is evident."""

    summands: list[Summand]
    method = "term by term"


class Bound(NamedTuple):
    value: Number
    side: int  # 1 if what it bounds lies above it, and -1 if below


@dataclass(frozen=True)
class TermBounds(Reason):
    """The number is a positive multiple of a sum, which bounds on its speaker terms keep beyond `worst`."""

    summands: list[Summand]
    bounds: dict[Number, Bound]  # for each speaker's probability
    worst: Number
    method = "bounds on the speaker terms"


@dataclass(frozen=True)
class Ordering(Reason):
    """The quantity is a weighted mean, whose weight moves steadily as the parameter grows."""

    values: list[Number]  # rising
    meanings: list[str | None]  # the speaker's probability that each weight is a multiple of, if there is one
    parameter: str
    direction: int  # 1 if weight moves to the larger values
    method = "monotone likelihood ratio"


class Polynomial(NamedTuple):
    number: Number
    exponent: int
    terms: int  # with like powers collected


class Factorisation(NamedTuple):
    """Over one denominator, a number is these powers times a rest of one sign."""

    factors: list[Polynomial]
    rest: int


@dataclass(frozen=True)
class CommonDenominator(Reason):
    """The factorisation names only the factors whose terms are not all positive."""

    form: Number
    factorisation: Factorisation
    reasons: list[Reason]  # for each of these factors, unless their signs are evident

    @property
    def method(self) -> str:
        return self.reasons[0].method if self.reasons else "one common denominator"


@dataclass(frozen=True)
class PartialSums(Reason):
    """In a sum of terms c * b**x with falling bases, the running totals of the coefficients keep one sign."""

    powers: list[Number]
    totals: list[Number]
    parameter: str
    method = "Laguerre's rule of signs"


@dataclass(frozen=True)
class Boxes(Reason):
    """On each part of the box, an enclosure excludes 0."""

    parts: int
    method = "interval arithmetic"


class Tail(NamedTuple):
    """A piece that reaches a point, on which the sign is that of the leading term there."""

    lower: fmpq | None
    upper: fmpq | None
    near: str


@dataclass(frozen=True)
class Enclosures(Reason):
    """Pieces cover the range of the one parameter. A squared factor needs none."""

    factorisation: Factorisation | None
    has_square: bool
    parameter: str
    tails: list[Tail]
    intervals: int  # the other pieces

    @property
    def method(self) -> str:
        return "enclosures" if self.tails or self.intervals else "a square"
