"""How far a right number may be off: by half its last digit, plus the error of its arithmetic."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.floats import Floats
from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.equations.language import Leaf
from rsa_exact.model.model import Model
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.spellings import BLANK, FRACTION, PERCENTAGE, spellings
from rsa_exact.verifier.frame import Frame, has_equations

Spelled: TypeAlias = NDArray[Any]  # of SPELLING

_COARSEST = 2  # decimals: 0.5 and 1 are more often exact than rounded
_OWN_DIGITS = 6  # a number with so many shows its own precision, whatever its neighbours have
_SAMPLE = 2_000  # numbers that show the type of their arithmetic
_HALF_BITS = 7  # of coincidence, past which numbers are taken to be in half precision


class Arithmetic(NamedTuple):
    name: str
    unit: float  # of rounding
    steps: int  # the roundings that are allowed for before alpha amplifies them
    worst: float  # the largest relative error that is ever allowed
    floor: float  # the absolute error that 1 - p leaves
    tiny: float  # below this, a step on the way may have underflowed
    growth: float  # the power of a sum's length by which its error grows


HALF = Arithmetic("half precision", 2.0**-11, 1, 0.03, 2e-5, 2e-5, 0.5)
SINGLE = Arithmetic("single precision", 2.0**-24, 16, 1e-3, 2.0**-22, 1e-28, 0.5)
DOUBLE = Arithmetic("double precision", 2.0**-53, 256, 1e-8, 2.0**-51, 1e-270, 1)
ARITHMETICS = {"float16": HALF, "float32": SINGLE}


class Precision(NamedTuple):
    arithmetic: Arithmetic
    gain: float  # by how much the model amplifies an error
    decimals: int | None = None  # the most that any number has, and likewise its significant digits
    digits: int = 17
    is_relative: bool = True  # false where the query may subtract, so that errors do not shrink with it

    def __str__(self) -> str:
        if self.decimals is None or self.digits > {HALF: 0, SINGLE: 7, DOUBLE: 14}[self.arithmetic]:
            return self.arithmetic.name
        if self.digits < self.decimals - 1:
            return f"{self.digits} significant digits"
        return f"{self.decimals} decimal{'s' * (self.decimals != 1)}"

    @property
    def least_drift(self) -> float:
        """Relatively."""
        return min(self.arithmetic.unit * self.gain * self.arithmetic.steps, self.arithmetic.worst)

    def rounding(self, numbers: Spelled) -> Floats:
        """Half a unit in the last place. Trailing zeros may have been dropped."""
        if self.decimals is None:
            return np.zeros(numbers.shape)
        last, digits = numbers["last"], numbers["digits"]
        leading = np.where(digits > 0, last + digits - (abs(numbers["value"]) == 1), -400)
        return _half_unit(
            np.where(digits < _OWN_DIGITS, np.maximum(leading - self.digits, -self.decimals), last)
        )

    def drift(self, values: Floats) -> Floats:
        """The error of floating-point arithmetic."""
        _, unit, steps, worst, floor, tiny, _ = self.arithmetic
        size = abs(values) if self.is_relative else np.maximum(abs(values), 1.0)
        relative = unit * self.gain * (steps + 2 * abs(np.log(np.where(size > 0, size, 1))))
        is_tiny = (size > 0) & (size < unit / 2)  # what 1 - p leaves is never that small
        return np.asarray(size * np.minimum(relative, worst) + np.where(is_tiny, tiny, floor))


def precision_of(frame: Frame, numbers: Spelled, dtype: str, is_rounded: bool) -> Precision:
    """What the spelling of the numbers shows, and their `dtype`. Unless `is_rounded`, 0.25 is a quarter."""
    sample = _sample(numbers)
    if dtype == "float16" or not is_rounded:
        arithmetic = ARITHMETICS.get(dtype, DOUBLE)
    else:
        arithmetic = HALF if _are_half(sample) else SINGLE if _may_be(np.float32, sample) else DOUBLE
    gain = _gain(frame, arithmetic) * (0.5 if arithmetic is HALF else 1)
    exact = Precision(arithmetic, gain, is_relative=frame.is_probability)
    kinds = numbers["kind"]
    is_typed = np.isfinite(numbers["value"]) & (kinds != BLANK) & (kinds != FRACTION)
    if not is_rounded or dtype == "float16":
        return exact
    if (kinds == FRACTION).any() and not (numbers["value"][is_typed] % 1).any():
        return exact
    decimals = -int(numbers["last"].min(where=is_typed, initial=0))
    digits = int(numbers["digits"].max(where=is_typed, initial=0))
    if decimals != 1 or len(set(numbers["value"][is_typed].tolist()) - {0, 0.5, 1}) < 3:
        decimals, digits = max(decimals, _COARSEST), max(digits, _COARSEST)
    return exact._replace(decimals=decimals, digits=digits)


def shortest(numbers: Spelled) -> Spelled:
    """Numbers that were rounded and then printed long, as 0.780000 or 0.7799999713897705, spelled short."""
    is_typed = np.isfinite(numbers["value"]) & (numbers["last"] != 0) & (numbers["kind"] != FRACTION)
    long = numbers["value"][is_typed & (numbers["digits"] >= _OWN_DIGITS)]

    def is_short(values: Floats, stored: Any) -> bool:
        return all(math.isclose(stored(float(f"{x:.4g}")), x, rel_tol=2.0**-52) for x in values.tolist())

    for stored in (np.float64, np.float32):
        if is_short(long[:20], stored) and len(set(long.tolist()) - {0.5, 1}) > 2 and is_short(long, stored):
            typed, numbers = numbers[is_typed], numbers.copy()
            digits = np.where(typed["digits"] >= _OWN_DIGITS, 4, 5).tolist()
            numbers[is_typed] = spellings([f"{x:.{n}g}" for x, n in zip(typed["value"].tolist(), digits)])
            break
    return numbers


def _half_unit(last: NDArray[Any]) -> Floats:
    return np.asarray((10.0 ** np.arange(-400, 301) / 2)[np.clip(last, -400, 300) + 400])


def _sample(numbers: Spelled) -> Spelled:
    """Different numbers from all over the table."""
    places = np.flatnonzero(np.isfinite(numbers["value"]) & (numbers["value"] != 0))
    some = numbers.ravel()[places[:: 1 + len(places) // _SAMPLE]]
    return np.asarray(some[np.unique(some["value"], return_index=True)[1]])


def _may_be(stored: Any, numbers: Spelled) -> bool:
    """Whether numbers of this type could have been printed like these."""
    values, room = numbers["value"], _half_unit(numbers["last"]) + abs(numbers["value"]) * 2.0**-51
    scales = (np.float64(1), np.where(numbers["kind"] == PERCENTAGE, 100, 1))
    errors = [abs((values * scale).astype(stored).astype(float) / scale - values) for scale in scales]
    return bool((np.minimum(*errors) <= room).all())


def _are_half(numbers: Spelled) -> bool:
    """Any short decimal could be, and so could 3/8. So it takes a coincidence among the others."""
    values = numbers["value"]
    gaps = np.spacing(abs(values).astype(np.float16)).astype(float)
    bits = np.log2(np.clip(gaps / (2 * _half_unit(numbers["last"]) + 1e-300), 1, 8))
    return _may_be(np.float16, numbers) and bits[values % (16 * gaps) != 0].sum() >= _HALF_BITS


def _gain(frame: Frame, arithmetic: Arithmetic) -> float:
    """Each speaker multiplies a relative error by her alpha, and exp(-alpha * cost) has one that large."""
    source, depth = frame.source, frame.depth
    if not isinstance(source, Model) or not has_equations(frame.system):
        with suppress(RSAError):
            return 4 * (1 + _largest([source.parameter("alpha")]))
        return 16.0
    leaves = [step for step in frame.steps if isinstance(step, Leaf)]
    alpha, cost = (
        _largest(number for leaf in leaves if leaf.part == part for number in leaf.numbers)
        for part in ("alpha", "cost")
    )
    terms = max(source.priors.joint.size, len(source.priors.values["utterance"]))
    growth = (1 + min(alpha, 1e50)) ** min(depth, 3) * max(1, depth - 2)
    return float(growth * max(1, cost / 8, terms**arithmetic.growth / 16))


def _largest(numbers: Iterable[Number]) -> float:
    return max((abs(float(ball)) for ball in enclose(list(filter(is_constant, numbers)), 64)), default=0.0)
