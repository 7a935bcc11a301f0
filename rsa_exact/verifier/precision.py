"""How far a right number may be off: by half its last digit, plus the error of its arithmetic."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.model.model import Model
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.written import Written, parse
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.variants import Variant

_COARSEST = 2  # decimals: 0.5 and 1 are more often exact than rounded
_OWN_DIGITS = 6  # a number with so many shows its own precision, whatever its neighbours have


class Arithmetic(NamedTuple):
    name: str
    unit: float  # of rounding
    steps: int  # the roundings that are allowed for before alpha amplifies them
    worst: float  # the largest relative error that is ever allowed
    tiny: float  # below this, a step on the way may have underflowed


SINGLE = Arithmetic("single precision", 2.0**-24, 16, 1e-3, 1e-28)
DOUBLE = Arithmetic("double precision", 2.0**-53, 256, 1e-8, 1e-270)


class Precision(NamedTuple):
    arithmetic: Arithmetic
    gain: float  # by how much the model amplifies an error
    decimals: int | None = None  # the most that any number has, and likewise its significant digits
    digits: int = 17
    is_relative: bool = True  # false where the query may subtract, so that errors do not shrink with it

    def __str__(self) -> str:
        if self.decimals is None or self.digits > (7 if self.arithmetic is SINGLE else 14):
            return self.arithmetic.name
        if self.digits < self.decimals - 1:
            return f"{self.digits} significant digits"
        return f"{self.decimals} decimal{'s' * (self.decimals != 1)}"

    def rounding(self, number: Written) -> float:
        """Half a unit in the last place. Trailing zeros may have been dropped."""
        if self.decimals is None:
            return 0.0
        last = number.last
        if number.digits < _OWN_DIGITS:
            leading = number.last + number.digits - (abs(number.value) == 1) if number.digits else -400
            last = max(-self.decimals, leading - self.digits)
        return 10.0 ** min(last, 300) / 2

    def drift(self, value: float) -> float:
        """The error of floating-point arithmetic."""
        _, unit, steps, worst, tiny = self.arithmetic
        size = abs(value) if self.is_relative else max(abs(value), 1.0)
        floor = tiny if 0 < size < unit / 2 else 4 * unit  # what 1 - p leaves is never that small
        if not size:
            return floor
        return size * min(unit * self.gain * (steps + 2 * abs(math.log(size))), worst) + floor


def precision_of(frame: Frame, numbers: Sequence[Written], is_rounded: bool = True) -> Precision:
    """What the spelling of the numbers shows. Unless `is_rounded`, 0.25 is exactly a quarter."""
    finite = [number for number in numbers if math.isfinite(number.value)]
    is_single = all(map(_may_be_single, finite))
    exact = Precision(SINGLE if is_single else DOUBLE, _gain(frame), is_relative=frame.is_probability)
    has_fractions = any("/" in number.text for number in finite)
    finite = [number for number in finite if "/" not in number.text]
    if not is_rounded or (has_fractions and all(number.value.is_integer() for number in finite)):
        return exact
    decimals = max((-number.last for number in finite), default=0)
    digits = max((number.digits for number in finite), default=0)
    if decimals != 1 or len({number.value for number in finite} - {0, 0.5, 1}) < 3:
        decimals, digits = max(decimals, _COARSEST), max(digits, _COARSEST)
    return exact._replace(decimals=decimals, digits=digits)


def shortest(numbers: Sequence[Written]) -> list[Written]:
    """Numbers that were rounded and then printed long, as 0.780000 or 0.7799999713897705, spelled short."""
    typed = [x for x in numbers if math.isfinite(x.value) and x.last and "/" not in x.text]
    long = {x.value for x in typed if x.digits >= _OWN_DIGITS}
    if len(long - {0.5, 1}) > 2:
        for stored in (float, single):
            if all(math.isclose(stored(float(f"{x:.4g}")), x, rel_tol=2.0**-52) for x in long):
                short = {x.text: parse(f"{x.value:.{4 if x.value in long else 5}g}") for x in typed}
                return [short.get(number.text) or number for number in numbers]
    return list(numbers)


def single(value: float) -> float:
    """The nearest number in single precision."""
    return float(struct.unpack("f", struct.pack("f", value))[0]) if abs(value) < 3e38 else math.inf


def _may_be_single(number: Written) -> bool:
    """Whether a number in single precision could have been printed like this."""
    room = 10.0 ** min(number.last, 300) / 2 + abs(number.value) * 2.0**-51
    scales = (1, 100) if "%" in number.text else (1,)
    return any(abs(single(number.value * scale) / scale - number.value) <= room for scale in scales)


def _gain(frame: Frame) -> float:
    """Each speaker multiplies a relative error by her alpha, and exp(-alpha * cost) has one that large."""
    source, question = frame.source, Variant(frame.source, frame.expression)
    if not isinstance(source, Model):
        with suppress(RSAError):
            return 4 * (1 + _largest([source.parameter("alpha")]))
        return 16.0
    speakers, depth = question.speakers, question.depth
    costs = [
        speaker.number(speaker.cost.value({"utterance": utterance}))
        for speaker in speakers
        if speaker.has_cost and set(speaker.cost.names) <= {"utterance"}
        for utterance in source.priors.values["utterance"]
    ]
    growth = (1 + min(_largest([speaker.alpha for speaker in speakers]), 1e50)) ** min(depth, 3)
    return growth * max(1, depth - 2) * max(1, _largest(costs) / 8, math.sqrt(source.priors.joint.size) / 16)


def _largest(numbers: Sequence[Number | None]) -> float:
    known = [number for number in numbers if number is not None and is_constant(number)]
    return max((abs(float(ball)) for ball in enclose(known, 64)), default=0.0)
