"""A theorem's proof as plain data, which explain/proofs/theorems.py puts into words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from flint import fmpq

from rsa_exact.algebra.nodes import Number
from rsa_exact.prover.reasons import Reason
from rsa_exact.query.conditions import Inequality, Signs

Kind = Literal[
    "evident",
    "assumed",  # a hypothesis, or another form of one
    "tangent",  # log(x) <= x - 1, once or twice
    "log sum",  # by that inequality: the parts are the bound that it gives, and what makes it strict
    "factors",  # it is a product of the parts and of what is evident
    "peeled",  # it has the sign of its one part, by logarithms
    "dominance",  # written in the parts, its terms have one sign
    "coefficients",  # written in the first `facts` parts, it has the others as its coefficients
    "aside",  # by `reason`
]


class Step(NamedTuple):
    """Why a number has its signs."""

    kind: Kind
    number: Number
    signs: Signs
    parts: tuple[Step, ...] = ()
    exponents: tuple[int, ...] = ()  # of the parts, as factors
    gaps: Sequence[tuple[Number, Number]] = ()  # for each fact: an atom, and its value in terms of a new gap
    form: Number | None = None  # a positive multiple of the number, in its factors or in the gaps
    facts: int = 0
    reason: Reason | None = None


class Scope(NamedTuple):
    """What is shown under an assumption, and the cases that are told apart after that."""

    assumed: Inequality | tuple[str, str, fmpq] | None  # or as in ("alpha", "<", 3)
    shown: list[tuple[Inequality, Step]]
    cases: list[Scope]


@dataclass(frozen=True)
class Theorem(Reason):
    scope: Scope

    @property
    def method(self) -> str:
        """That of an older method, if that was all that it took."""
        steps = [step for _, step in self.scope.shown]
        if len(steps) == 1 and not self.scope.cases and steps[0].reason:
            return steps[0].reason.method
        return "comparing powers"
