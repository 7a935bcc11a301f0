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

    @property
    def chain(self) -> list[Step]:
        """The step, and for as long as it rests on just one other with the same sign, that one."""
        is_link = len(self.parts) == 1 and (self.kind == "peeled" or self.exponents == (1,))
        return [self, *(self.parts[0].chain if is_link else ())]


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
        """That of the last step's reason, if one chain of steps is all that it took."""
        steps = [] if self.scope.cases else [step for _, step in self.scope.shown]
        if len(steps) == 1 and (reason := steps[0].chain[-1].reason):
            return reason.method
        return "comparing powers"
