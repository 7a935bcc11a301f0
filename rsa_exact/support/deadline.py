"""How long a search or a check may take."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rsa_exact.support.errors import LimitError, RSAError


class OutOfTimeError(LimitError):
    pass


class Deadline:
    def __init__(self, seconds: float) -> None:
        if not isinstance(seconds, int | float) or math.isnan(seconds) or seconds <= 0:
            raise RSAError(f"the timeout must be a positive number of seconds, not {seconds!r}")
        self.seconds, self.end = seconds, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self.end - time.monotonic()

    @property
    def grace(self) -> float:
        """The seconds past the end that finishing off may take."""
        return 1 + self.seconds / 10

    def check(self) -> None:
        if time.monotonic() > self.end:
            raise OutOfTimeError(
                f"the time limit of {self.seconds:g} s has passed", "raise it with --timeout"
            )

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Leave optional work once it has had this part of the whole time."""
        end, self.end = self.end, min(self.end, time.monotonic() + fraction * self.seconds)
        try:
            with suppress(OutOfTimeError):
                yield
        finally:
            self.end = end
