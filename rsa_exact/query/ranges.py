"""The range of a parameter that a claim is about."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.literals import as_python, read_text
from rsa_exact.distributions.context import Domain
from rsa_exact.distributions.labels import label_text
from rsa_exact.query.claim_syntax import Claim, Comparison
from rsa_exact.support.errors import RSAError

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_ENDLESS = {"<": r"\+?(inf|oo|infinity|∞)", ">": r"-(inf|oo|infinity|∞)"}


class Range(NamedTuple):
    """An interval whose ends may belong to it. None is an infinite end."""

    lower: fmpq | None
    upper: fmpq | None
    has_lower: bool = False
    has_upper: bool = False

    @property
    def inside(self) -> Domain | None:
        """Its interior, unless it is a single point."""
        return None if self.lower is not None and self.lower == self.upper else Domain(self.lower, self.upper)

    @property
    def ends(self) -> list[fmpq]:
        """The ends that belong to it."""
        closed = [self.lower] * self.has_lower + [self.upper] * (self.has_upper and self.inside is not None)
        return [end for end in closed if end is not None]

    def describe(self, name: str) -> str:
        lower, upper = (None if end is None else plain(end) for end in self[:2])
        return describe_interval(name, lower, upper, self.has_lower, self.has_upper)


def describe_interval(
    name: str, lower: str | None, upper: str | None, has_lower: bool, has_upper: bool
) -> str:
    if lower is None:
        return name if upper is None else f"{name} <{'=' * has_upper} {upper}"
    if lower == upper and has_lower:
        return f"{name} = {lower}"
    if upper is None:
        return f"{name} >{'=' * has_lower} {lower}"
    return f"{lower} <{'=' * has_lower} {name} <{'=' * has_upper} {upper}"


def is_bound(claim: Claim) -> bool:
    return any(_bounds(claim))


def narrowed(claims: Iterable[Claim], domain_of: Callable[[str], Domain]) -> dict[str, Range]:
    """The range of each parameter that the claims bound. It can take in an edge of its domain, no more."""
    bounds: dict[str, list[tuple[str, fmpq | None]]] = {}
    for claim in claims:
        for name, relation, value in _bounds(claim):
            bounds.setdefault(name, []).append((relation, value))
    return {name: _range(name, domain_of(name), found) for name, found in bounds.items()}


def _range(name: str, domain: Domain, bounds: list[tuple[str, fmpq | None]]) -> Range:
    def tightest(edge: fmpq | None, side: str, direction: int) -> tuple[fmpq | None, bool]:
        stated = [(value, "=" in relation) for relation, value in bounds if relation[0] in (side, "=")]
        ends = [(value, is_closed) for value, is_closed in stated if value is not None]
        if stated and edge is not None and all((value - edge) * direction < 0 for value, _ in ends):
            raise RSAError(
                f"that range reaches outside the domain of {name}, {domain}",
                "a range only narrows a domain; a model sets a wider one in its `domains`",
            )
        return max(ends, key=lambda end: (end[0] * direction, not end[1]), default=(edge, False))

    (lower, has_lower), (upper, has_upper) = tightest(domain.lower, ">", 1), tightest(domain.upper, "<", -1)
    is_point = lower == upper and has_lower and has_upper
    if lower is not None and upper is not None and lower >= upper and not is_point:
        raise RSAError(
            f"no value of {name} is in that range",
            f"it would lie above {plain(lower)} and below {plain(upper)}",
        )
    return Range(lower, upper, has_lower, has_upper)


def _bounds(claim: Claim) -> Iterator[tuple[str, str, fmpq | None]]:
    """The parameter, its relation to a fraction, and the fraction, if that is all that the claim says."""
    if isinstance(claim, Comparison) and claim.relation in _MIRRORED:
        relation, left, right, left_text, right_text = claim
        for name, order, end in ((left, relation, right_text), (right, _MIRRORED[relation], left_text)):
            value = read_text(end)
            is_endless = order != "==" and re.fullmatch(_ENDLESS[order[0]], end, re.IGNORECASE)
            if isinstance(name, str) and name not in ("E", "pi") and (value is not None or is_endless):
                yield name, order, value


def plain(value: fmpq) -> str:
    return str(value) if value.q <= 20 else label_text(as_python(value))
