"""Why a number has its sign, as plain data. explain/proofs/reasons.py has a function for each class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.prover.weights import Exponential, Weights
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


@dataclass(frozen=True)
class PartialSums(Reason):
    """In a sum of terms c * b**x with falling bases, the running totals of the coefficients keep one sign."""

    terms: list[Exponential]
    totals: list[Number]
    method = "Laguerre's rule of signs"


@dataclass(frozen=True)
class Enclosures(Reason):
    """Pieces cover the range of the one parameter, and on each an enclosure excludes 0."""

    pieces: int
    method = "enclosures"


@dataclass(frozen=True)
class Boxes(Enclosures):
    """The same, in several parameters."""

    method = "interval arithmetic"
