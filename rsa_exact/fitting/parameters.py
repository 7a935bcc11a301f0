"""What is fitted: each parameter's range and prior."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.floats import Floats, sweep
from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.nodes import ZERO, Sum, is_always_positive, parameters_of, split
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.distributions.context import Domain, overlap
from rsa_exact.fitting.priors import NamedPrior
from rsa_exact.query.claim_syntax import Claim, parse_hypotheses, written
from rsa_exact.query.ranges import Range, is_bound, narrowed
from rsa_exact.support.errors import RSAError

LAPSE = "lapse"


class FreeParameter(NamedTuple):
    name: str
    range: Domain
    prior: NamedPrior | None  # None is uniform

    @property
    def ends(self) -> tuple[float, float]:
        return self.range.floats

    @property
    def is_bounded(self) -> bool:
        return None not in self.range

    def describe(self) -> str:
        return Range(*self.range).describe(self.name)


def bounds_in(domain: str | Iterable[str]) -> list[Claim]:
    claims = parse_hypotheses(domain)
    for claim in claims:
        if not is_bound(claim):
            raise RSAError(f"{written(claim)} is not a range", 'a fit takes ranges such as "0 < alpha < 10"')
    return claims


def parameters_from(
    domains: Mapping[str, Domain],
    guards: Sequence[Guard],
    bounds: Sequence[Claim],
    priors: Mapping[str, NamedPrior],
) -> list[FreeParameter]:
    """Each range is what the model's domain, the bounds, the prior and the model's weights all allow."""
    ranges = narrowed(bounds, lambda name: domains.get(name, Domain(None, None)))
    found = []
    for name in sorted(domains, key=lambda name: (name != "alpha", name == LAPSE, name)):
        allowed = [Domain(*ranges.get(name, domains[name])[:2]), *(_allowed(guard, name) for guard in guards)]
        allowed += [priors[name].support] if name in priors else []
        if not (shared := overlap(*allowed)):
            raise RSAError(f"{name} is left with no range", f"widen it, or fix it with --set {name}=VALUE")
        found.append(FreeParameter(name, shared, priors.get(name)))
    return found


def require_defined(guards: Sequence[Guard], points: Mapping[str, Floats]) -> None:
    """Refuse ranges in which a weight turns negative."""
    for guard in guards:
        names = parameters_of([guard.number])
        if guard.positive and not is_always_positive(guard.number) and names and points.keys() >= set(names):
            values = sweep([guard.number], {name: points[name] for name in names}, len(points[names[0]]))
            for point in np.flatnonzero(values < 0)[:1]:
                place = ", ".join(f"{name} = {points[name][point]:.3g}" for name in names)
                raise RSAError(
                    f"{guard.what} is negative at {place}",
                    "narrow the ranges with --for, or give each parameter a range of its own in the model",
                )


def _allowed(guard: Guard, name: str) -> Domain:
    """Where a weight such as 1 - p is positive."""
    number = guard.number
    if guard.positive and isinstance(split(number)[1], Sum) and parameters_of([number]) == [name]:
        if not isinstance(slope := derivative(number, name), fmpq) or not slope:
            return Domain(None, None)
        if isinstance(start := substitute([number], {name: ZERO})[0], fmpq):
            return Domain(-start / slope, None) if slope > 0 else Domain(None, -start / slope)
    return Domain(None, None)
