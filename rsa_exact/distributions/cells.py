"""The answer to a query as plain data, which the renderers, the prover and the verifier read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rsa_exact.algebra.nodes import Number, parameters_of
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.labels import Label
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
        return parameters_of(self.numbers)

    def sweep(self, points: Mapping[str, Any]) -> Floats:
        """Floats, with a row for each point. Each parameter has an array of values, or one value."""
        import numpy as np

        from rsa_exact.algebra.floats import sweep

        if missing := [name for name in self.parameters if name not in points]:
            raise RSAError(f"floats need a value for {' and '.join(missing)}", f"set or sweep {missing[0]}")
        try:
            arrays = np.broadcast_arrays(
                *(np.atleast_1d(np.asarray(v, dtype=float)) for v in points.values())
            )
        except (TypeError, ValueError):
            raise RSAError("sweep takes arrays of numbers, all of one length") from None
        at = {name: array.ravel() for name, array in zip(points, arrays)}
        count = arrays[0].size if arrays else 1
        quotas.require(count * len(self.numbers), quotas.SWEEP_CELLS, "points x rows", "sweep fewer points")
        for name, values in at.items() if count else ():
            self.context.setting(name, values.min())
            self.context.setting(name, values.max())
        guards = [
            g for g in list(self.context.guards.values()) if set(parameters_of([g.number])) <= at.keys()
        ]
        table = sweep([*self.numbers, *(guard.number for guard in guards)], at, count)
        guarded = table[:, len(self.numbers) :]
        holding = np.where([guard.positive for guard in guards], guarded, abs(guarded)) > 0
        for point in np.flatnonzero(~holding.all(axis=1)):
            settings = {name: self.context.setting(name, values[point]) for name, values in at.items()}
            self.context.substituted(Substitution(settings))  # raises if a guard really fails there
        return table[:, : len(self.numbers)]
