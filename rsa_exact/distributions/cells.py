"""The answer to a query as plain data, which the renderers, the prover and the verifier read."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from rsa_exact.algebra.decimals import check_digits, decimals
from rsa_exact.algebra.nodes import Number, parameters_of
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.deferred import Approximations, Numbers
from rsa_exact.distributions.labels import Label, label_key
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError

if TYPE_CHECKING:
    from rsa_exact.algebra.floats import Floats


class Cells(NamedTuple):
    """Labelled numbers. A single number has no variables and the key ()."""

    title: str
    given: tuple[str, ...]  # the variables that range after the bar
    variables: tuple[str, ...]  # those before it
    keys: Sequence[tuple[Label, ...]]  # values of given + variables
    numbers: Sequence[Number]
    context: Context

    @property
    def names(self) -> tuple[str, ...]:
        return self.given + self.variables

    @property
    def parameters(self) -> list[str]:
        numerics = self.shortcut()
        return [] if numerics and not numerics.parameters else parameters_of(self.numbers)

    def count_given(self) -> int:
        """How many different rows of values stand after the bar."""
        if numerics := self.shortcut():
            return numerics.count_given()
        return len({label_key(key[: len(self.given)]) for key in self.keys})

    def decimals(self, digits: int) -> list[str]:
        """Each number, correctly rounded to so many significant digits."""
        check_digits(digits)
        if not (numerics := self.shortcut()) or numerics.parameters:
            return decimals(self.numbers, digits)
        found = numerics.decimals(int(digits))
        ties = iter(decimals([self.numbers[row] for row, text in enumerate(found) if text is None], digits))
        return [text or next(ties) for text in found]

    def sweep(self, points: Mapping[str, Any]) -> Floats:
        """Floats, with a row for each point. Each parameter has an array of values, or one value."""
        import numpy as np

        from rsa_exact.algebra.floats import sweep
        from rsa_exact.distributions.points import checked_points, edges

        at, count = checked_points(points, self.context)
        quotas.require(count * len(self.numbers), quotas.SWEEP_CELLS, "points x rows", "sweep fewer points")
        numerics = self.numbers.numerics() if isinstance(self.numbers, Numbers) and at else self.shortcut()
        if numerics and not (at.keys() >= set(numerics.parameters) and numerics.is_quicker(count)):
            numerics = None
        if not numerics and (missing := [name for name in self.parameters if name not in at]):
            raise RSAError(f"floats need a value for {' and '.join(missing)}", f"set or sweep {missing[0]}")
        for _, error in edges(at, count, self.context):
            raise error
        if not numerics:
            return sweep(self.numbers, at, count)
        table = numerics.floats(at, count)
        if math.isnan(table.sum()):
            unsettled = np.isnan(table).any(axis=1)
            table[unsettled] = sweep(self.numbers, {n: at[n][unsettled] for n in at}, int(unsettled.sum()))
        return table

    def shortcut(self) -> Approximations | None:
        """The equations, if they spare deriving the exact numbers."""
        is_deferred = isinstance(self.numbers, Numbers) and not self.numbers.is_made
        return cast(Numbers, self.numbers).numerics() if is_deferred else None
