"""What travels with derived numbers: their parameters' domains, what was assumed, and what terms mean."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import sub
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.literals import NotANumberError
from rsa_exact.algebra.nodes import ZERO, Node, Number, is_constant, key, parameters_of, split
from rsa_exact.algebra.reading import read
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.algebra.signs import sign
from rsa_exact.support.errors import RSAError


class Domain(NamedTuple):
    """An open interval. None is an infinite end."""

    lower: fmpq | None = ZERO
    upper: fmpq | None = None

    def __str__(self) -> str:
        return (
            f"({'-inf' if self.lower is None else self.lower}, {'inf' if self.upper is None else self.upper})"
        )


class Guard(NamedTuple):
    """The formulas hold only where this symbolic number is positive, or at least nonzero."""

    number: Number
    what: str  # "the prior of scope=inverse"
    positive: bool = True


class Term(NamedTuple):
    """What coefficient * node is in the model. Formulas name it after its family: s1, s2, Z.

    The name of a sum may stand for any convenient multiple of it.
    """

    family: str
    coefficient: fmpq
    meaning: str


class EdgeError(RSAError):
    """A setting makes a weight zero, and formulas derived for positive weights may not hold there."""


class Context:
    def __init__(self, domains: Mapping[str, Domain] | None = None) -> None:
        self.domains = dict(domains or {})
        self.guards: dict[Hashable, Guard] = {}
        self.terms: dict[Node, Term] = {}
        self.parameters: set[str] = set()  # all that the model has met, whether or not a result has them
        self.fixed: set[str] = set()  # those that have been set

    def extended(self) -> Context:
        """A context whose further guards leave this one as it is."""
        context = Context(self.domains)
        context.guards, context.terms, context.parameters = dict(self.guards), self.terms, self.parameters
        context.fixed = self.fixed
        return context

    def domain(self, name: str) -> Domain:
        return self.domains.get(name, Domain())

    def signed(self) -> set[str]:
        """The parameters that may be negative."""
        return {name for name, (lower, _) in self.domains.items() if lower is None or lower < 0}

    def guard(self, number: Number, what: str, positive: bool = True) -> None:
        self.guards.setdefault((key(number), positive), Guard(number, what, positive))

    def guarded(self) -> list[Number]:
        return [guard.number for guard in list(self.guards.values())]

    def lacks_name(self, number: Number) -> bool:
        node = split(number)[1]
        return node is not None and node not in self.terms

    def name(self, number: Number, family: str, meaning: str) -> None:
        coefficient, node = split(number)
        if node is not None:
            self.terms.setdefault(node, Term(family, coefficient, meaning))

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
        context.fixed = self.fixed | set(substitution.settings)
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
