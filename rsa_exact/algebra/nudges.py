"""Moving the numbers that came from computed floats, to see what hangs on their rounding."""

from __future__ import annotations

import zlib
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import mul
from rsa_exact.algebra.literals import TYPED_FLOAT_DIGITS, significant_digits
from rsa_exact.algebra.nodes import Number, digest


class Nudge(NamedTuple):
    direction: int = 0  # 1 or -1, and 0 moves nothing
    spared: frozenset[str] = frozenset()  # floats that stay as they print

    def moved(self, number: Number, computed: str | None) -> Number:
        """By a relative 1e-13 to 1e-12 (in single precision 1e-6 to 1e-5) that varies with the number."""
        if not self.direction or not computed or computed in self.spared:
            return number
        step = fmpq(self.direction, 10**15 if significant_digits(computed) > TYPED_FLOAT_DIGITS else 10**8)
        steps, is_back = divmod(zlib.crc32(str(digest(number)).encode()) % 1800, 2)
        return mul(1 + step * (100 + steps) * (-1 if is_back else 1), number)
