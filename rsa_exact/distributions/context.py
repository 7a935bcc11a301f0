"""What travels with derived numbers: their parameters' domains, what was assumed, and what terms mean."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale, sub
from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.boxes import probes, sign_within
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.exact import Exact, guards_of
from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.literals import NotANumberError
from rsa_exact.algebra.nodes import (
    ZERO,
    Node,
    Number,
    is_always_positive,
    is_constant,
    key,
    parameter,
    parameters_of,
    split,
)
from rsa_exact.algebra.nudges import Nudge
from rsa_exact.algebra.rationals import as_float
from rsa_exact.algebra.reading import computed_in, read
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.algebra.signs import sign
from rsa_exact.support.errors import RSAError


class Domain(NamedTuple):
    """An open interval. None is an infinite end."""

    lower: fmpq | None = ZERO
    upper: fmpq | None = None

    def __str__(self) -> str:
        lower, upper = self
        return f"({'-inf' if lower is None else lower}, {'inf' if upper is None else upper})"

    @property
    def floats(self) -> tuple[float, float]:
        lower, upper = self
        return -math.inf if lower is None else as_float(lower), math.inf if upper is None else as_float(upper)


def overlap(*domains: Domain) -> Domain | None:
    lower = max((end for end, _ in domains if end is not None), default=None)
    upper = min((end for _, end in domains if end is not None), default=None)
    return None if lower is not None and upper is not None and lower >= upper else Domain(lower, upper)


_POSITIVE = Domain()


class TermName(NamedTuple):
    """What coefficient * node is in the model. Formulas name it after its family: s1, s2, Z.

    The name of a sum may stand for any convenient multiple of it.
    """

    family: str
    coefficient: fmpq
    meaning: str


class EdgeError(RSAError):
    """A setting makes a weight zero, and formulas derived for positive weights may not hold there."""


class Context:
    def __init__(self, domains: Mapping[str, Domain] | None = None, unlisted: Domain = _POSITIVE) -> None:
        self.domains, self._unlisted = dict(domains or {}), unlisted
        self.guards: dict[Hashable, Guard] = {}
        self.terms: dict[Node, TermName] = {}
        self.parameters: set[str] = set()  # all that the model has met, whether or not a result has them
        self.fixed: set[str] = set()  # those that have been set
        self.computed: dict[str, str] = {}  # each computed float that has been read, as it prints, and where
        self.nudge = Nudge()

    def extended(self) -> Context:
        """A context whose further guards leave this one as it is."""
        context = Context(self.domains)
        context.guards, context.computed = dict(self.guards), dict(self.computed)
        context.terms, context.parameters, context.fixed = self.terms, set(self.parameters), self.fixed
        return context

    def domain(self, name: str) -> Domain:
        return self.domains.get(name, self._unlisted)

    def signed(self) -> set[str]:
        """The parameters that may be negative."""
        return {name for name, (lower, _) in self.domains.items() if lower is None or lower < 0}

    def guard(self, number: Number, what: str, positive: bool = True) -> None:
        self.guards.setdefault((key(number), positive), Guard(number, what, positive))

    def assume(self, guard: Guard, where: str) -> None:
        """Record what a user's formula needs, or refuse it. A root or a logarithm may have cancelled at 0."""
        what = f"{guard.what} in {where}"
        if not is_constant(guard.number):
            self.guard(guard.number, what, guard.positive)
        elif sign(guard.number) == (-1 if guard.positive else 0):
            raise RSAError(
                f"{what} is {'negative' if guard.positive else 0} at these settings",
                "choose other values, or leave that end out of the range",
            )

    def absorb(self, value: object, what: str) -> None:
        """Take on the guards and the computed float that a user's number brings."""
        for guard in guards_of(value):
            self.assume(guard, what)
        if computed := computed_in(value):
            self.computed.setdefault(computed, what)

    def rounded(self, number: Number, computed: str | None, what: str) -> Number:
        """A number that may come from a computed float: put on record, or moved if the model is nudged."""
        if computed and not self.nudge.direction:
            self.computed.setdefault(computed, what)
        return self.nudge.moved(number, computed)

    def exact(self, number: Number, guarded: bool = True) -> Exact:
        """One of its numbers for a user to compute with, which `absorb` can take back."""
        return Exact(number, list(self.guards.values()) if guarded else (), next(iter(self.computed), None))

    @property
    def alpha(self) -> Number | None:
        return parameter("alpha")

    def sign(self, number: Number) -> int | None:
        """The sign throughout the domains, if it has an evident one."""
        return sign(number) if is_constant(number) else sign_within(number, self._box(number))

    def settle_sign(self, number: Number) -> int | None:
        """The same, guarded for the sake of the domains' edges."""
        found = self.sign(number)
        if found and not is_constant(number) and not is_always_positive(lead := scale(fmpq(found), number)):
            self.guard(lead, "the margin of a comparison in the model's code")
        return found

    def require_alpha(self, alpha: Number, what: str) -> None:
        """Refuse an alpha that is or can be negative, and guard one of which that is unknown."""
        box, found = self._box(alpha), self.sign(alpha)
        if not box and found == -1:
            raise RSAError(f"{what} is negative", "alpha is 0 or more")
        if found == -1 or (found is None and any(enclose([alpha], 256, at)[0] < 0 for at in probes(box))):
            raise RSAError(
                f"{what} is negative for some values of {' and '.join(box)}",
                "alpha is 0 or more: set them, or narrow them with the model's domains",
            )
        if found is None:
            self.guard(alpha, what)

    def guarded(self) -> list[Number]:
        return [guard.number for guard in list(self.guards.values())]

    def lacks_name(self, number: Number) -> bool:
        node = split(number)[1]
        return node is not None and node not in self.terms

    def name(self, number: Number, family: str, meaning: str) -> None:
        coefficient, node = split(number)
        if node is not None:
            self.terms.setdefault(node, TermName(family, coefficient, meaning))

    def weight(self, number: Number, what: str) -> Number:
        """The number as a weight: refused if negative, an exact 0 if zero, and guarded if symbolic."""
        if not is_constant(number):
            if not self.signed() and (evident := sign(number)) is not None and evident <= 0:
                return self._not_positive(evident, number, what)
            self.guard(number, what)
            return number
        found = sign(number) or 0
        return number if found > 0 else self._not_positive(found, number, what)

    def setting(self, name: str, value: object) -> Number:
        """A value for a parameter, which may lie on the edge of its domain."""
        try:
            number = read(value)
        except NotANumberError as error:
            raise RSAError(
                f"cannot set {name}: {error.message}", f"give a finite number, as in {name}=3/2"
            ) from None
        lower, upper = domain = self.domain(name)
        if is_constant(number):
            below = lower is not None and sign(sub(number, lower)) == -1
            if below or (upper is not None and sign(sub(number, upper)) == 1):
                raise RSAError(
                    f"{name} = {_brief(number)} is outside the range {domain} of {name}",
                    "choose a value in that range or on its edge, or widen it with the model's domains",
                )
        return number

    def substituted(self, substitution: Substitution) -> Context:
        """This context with parameters set, provided that its guards still hold."""
        context = Context(self.domains)
        context.parameters = self.parameters | set(parameters_of(substitution.settings.values()))
        context.fixed, context.computed = self.fixed | set(substitution.settings), dict(self.computed)
        if "alpha" in substitution.settings and "alpha" not in self.signed():
            context.require_alpha(substitution.settings["alpha"], "alpha")
        for guard in list(self.guards.values()):  # another thread may be adding some
            (number,) = substitution([guard.number])
            if guard.positive:
                number = context.weight(number, guard.what)
            elif not is_constant(number):
                context.guard(number, guard.what, positive=False)
            elif not sign(number):
                raise RSAError(f"{guard.what} is 0 at these settings")
            if not number:
                names = " and ".join(n for n in parameters_of([guard.number]) if n in substitution.settings)
                raise EdgeError(
                    f"{guard.what} is 0 at this {names}, and these formulas were derived for a positive one",
                    "set it on the model, with Model.subs or --set, and ask again",
                )
        return context

    def rename(self, source: Context, substitution: Substitution) -> None:
        """Take over the names of the terms that a substitution has reached."""
        for node, term in list(source.terms.items()):
            if node in substitution.values:
                coefficient, image = split(substitution.values[node])
                if image is not None:
                    self.terms.setdefault(image, term._replace(coefficient=term.coefficient * coefficient))

    def _box(self, number: Number) -> dict[str, Domain]:
        return {name: self.domain(name) for name in parameters_of([number])}

    @staticmethod
    def _not_positive(found: int, number: Number, what: str) -> Number:
        if found < 0:
            shown = f" ({_brief(number)})" if is_constant(number) else ""
            raise RSAError(f"{what} is negative{shown}", "a weight is 0 or more")
        return ZERO


def by_name(pairs: Mapping[Any, object] | None, named: Mapping[str, object]) -> dict[str, object]:
    """Settings given as sympy takes them, {alpha: 1}, together with those given as alpha=1."""
    if not isinstance(pairs, Mapping | None):
        raise RSAError("subs takes keywords or a dict", "as in subs(alpha=1) or subs({alpha: 1})")
    names = [key if isinstance(key, str) else getattr(read(key), "name", str(key)) for key in pairs or ()]
    return {**dict(zip(names, (pairs or {}).values())), **named}


def _brief(number: Number) -> str:
    return str(number) if isinstance(number, fmpq) and number.height_bits() < 40 else decimals([number], 6)[0]
