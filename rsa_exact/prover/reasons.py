"""Why a number has its sign, as plain data. explain/proofs/reasons.py has a function for each class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.prover.numerator import Weights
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


@dataclass(frozen=True)
class TermSigns(Reason):
    """The number is a positive multiple of a sum whose sign is evident."""

    total: Number
    method = "term by term"


class Gap(NamedTuple):
    """weight * (larger - smaller), which is positive. Either of the two may be a constant."""

    weight: Number
    larger: Number
    smaller: Number
    because: tuple[Gap, ...]  # they add up to 1/smaller - 1/larger; none if the ratio is plainly above 1


class Side(NamedTuple):
    label: str
    weights: Weights
    is_normalised: bool


@dataclass(frozen=True)
class Gaps(Reason):
    """The number's absolute value is a positive multiple of a sum, which the gaps add up to."""

    weights: Weights
    gaps: list[Gap]

    @property
    def method(self) -> str:
        return "bounds on the speaker terms" if any(gap.smaller for gap in self.gaps) else "term by term"


@dataclass(frozen=True)
class Regrouping(Gaps):
    """If the sides are listed, the sum is the gap between them times the normaliser."""

    sides: Sequence[Side] = ()
    normaliser: Weights = field(default_factory=dict)


@dataclass(frozen=True)
class Odds(Gaps):
    """The odds against each side are (shared * rival / choice)**exponent. The sum is x1*y2 - x2*y1."""

    labels: list[str]  # the likelier side first
    choices: list[Weights]  # x1 and x2
    rivals: list[Weights]  # y1 and y2
    exponent: Number
    method = "comparing likelihoods"


class SharedFactor(NamedTuple):
    """Each factor is 1/(1 + t*x), and only t depends on the parameter."""

    t: Number
    x_way: int  # 1 if x rises with the values, and -1 if it falls
    t_way: int  # as the parameter grows


@dataclass(frozen=True)
class Ordering(Reason):
    """The quantity is a weighted mean, whose weight moves steadily as the parameter grows."""

    label: str
    values: Weights  # that of each factor, in rising order
    weights: Weights
    parameter: str
    direction: int  # 1 if weight moves to the larger values
    # Why it moves, if that is plain:
    drifts: list[int] | None  # whether each factor rises, stays or falls
    shared: SharedFactor | None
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
