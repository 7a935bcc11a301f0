"""Proofs in several parameters: by Bernstein coefficients, and by cutting the box."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, mul, power, product, scale, sub
from rsa_exact.algebra.nodes import ONE, ZERO, Number, parameters_of
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.distributions.context import Domain
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.clearing import ClearedFactor, Clearing
from rsa_exact.prover.points import Probe, grid, near
from rsa_exact.prover.reasons import Bernstein, Bounded, Boxes, Reason
from rsa_exact.query.conditions import NEGATIVE, POSITIVE
from rsa_exact.support.errors import RSAError

_MOST_COEFFICIENTS = 150
_MOST_BOXES = 4_000

Coefficients = dict[tuple[int, ...], Number]


def by_bernstein(
    clearing: Clearing, factor: ClearedFactor, lemma: Callable[[Number], object]
) -> Reason | None:
    """Write the polynomial in (g - lower) and (upper - g) for each generator g with a further parameter."""
    argument = clearing.argument
    for main in parameters_of([factor.number]):
        for raised in (0, 2, 6):
            if reason := argument.attempt(lambda: _bernstein(clearing, factor, main, raised, lemma)):  # noqa: B023
                return reason
    return None


def _bernstein(
    clearing: Clearing, factor: ClearedFactor, main: str, raised: int, lemma: Callable[[Number], object]
) -> Reason | None:
    argument, cleared = clearing.argument, clearing.cleared
    degrees = [int(degree) for degree in factor.polynomial.degrees()]
    numbers = {i: generator.raised(1) for i, generator in enumerate(cleared.generators) if degrees[i]}
    bounded = {i: _bounds(argument, g, main) for i, g in numbers.items() if set(parameters_of([g])) - {main}}
    degrees = [degrees[i] + (raised if b.upper is not None else 0) for i, b in bounded.items()]
    require(math.prod(degree + 1 for degree in degrees) <= _MOST_COEFFICIENTS, "too many coefficients")
    require(not raised or any(b.upper is not None for b in bounded.values()), "nothing to raise")
    found: dict[tuple[int, ...], list[Number]] = {}
    for exponents, weight in factor.polynomial.terms():
        rest = cleared.monomial([0 if i in bounded else e for i, e in enumerate(exponents)])
        found.setdefault(tuple(int(exponents[i]) for i in bounded), []).append(scale(weight, rest))
    coefficients = {index: add(terms) for index, terms in found.items()}
    for axis, (generator, degree) in enumerate(zip(bounded.values(), degrees)):
        coefficients = _rebased(coefficients, axis, generator, degree)
    points = grid({main: argument.case.box[main]}, 9)
    seen = {Probe(c, argument.deadline).sign(point) for c in coefficients.values() for point in points}
    require(not {1, -1} <= seen, "the coefficients differ in sign")
    terms = []
    for index, c in coefficients.items():
        lemma(c)
        require(argument.signs(c) <= seen | {0}, "a coefficient's sign is not settled")
        parts: list[tuple[Number, int]] = [(c, 1)]
        for (g, lower, upper), times, degree in zip(bounded.values(), index, degrees):
            parts.append((sub(g, lower), times))
            parts += [] if upper is None else [(sub(upper, g), degree - times), (sub(upper, lower), -degree)]
        terms.append(kept_product(parts))
    signs = argument.rewrite(factor.number, kept_sum(terms))
    found_signs = [(c, argument.signs(c)) for c in coefficients.values()]
    return Bernstein(signs, list(bounded.values()), found_signs, main) if signs else None


def _bounds(argument: Argument, generator: Number, main: str) -> Bounded:
    """The generator's values at the ends of a further parameter's range, where they evidently bound it."""
    candidates: list[Number] = []
    for name in set(parameters_of([generator])) - {main}:
        for end in argument.case.box[name]:
            with suppress(RSAError):
                candidates += [] if end is None else substitute([generator], {name: end})
    candidates = [c for c in (*candidates, ONE, ZERO) if set(parameters_of([c])) <= {main}]
    lower, upper = (
        next((c for c in candidates if argument.signs(sub(generator, c)) == side), None)
        for side in (POSITIVE, NEGATIVE)
    )
    if lower is None:
        raise UnprovenError("a generator has no lower bound")
    return Bounded(generator, lower, upper)


def _rebased(coefficients: Coefficients, axis: int, generator: Bounded, degree: int) -> Coefficients:
    """With u = g - lower and v = upper - g, g is (upper*u + lower*v) / (u + v), or u + lower."""
    _, lower, upper = generator
    found: dict[tuple[int, ...], list[Number]] = {}
    for index, c in coefficients.items():
        k, spare = index[axis], 0 if upper is None else degree - index[axis]
        for i in range(k + 1):
            term = product([c, power(ONE if upper is None else upper, i), power(lower, k - i)])
            for j in range(spare + 1):
                place = (*index[:axis], i + j, *index[axis + 1 :])
                found.setdefault(place, []).append(mul(fmpq(math.comb(k, i) * math.comb(spare, j)), term))
    return {index: total for index, terms in found.items() if (total := add(terms))}


def by_cutting(argument: Argument, number: Number, sign: int) -> Reason | None:
    """Cut the box until a plain enclosure shows the sign on each part."""
    names = parameters_of([number])
    cuts: list[Any] = []
    pending = [(dict(argument.case.box), 0)]
    while pending:
        box, depth = pending.pop()
        with suppress(UnprovenError):
            if argument.kernel.box(number, box) == sign:
                cuts.append(None)
                continue
        require(len(cuts) < _MOST_BOXES and depth < 16 * len(names), "too many boxes")
        name = names[depth % len(names)]
        point = _middle(box[name])
        cuts.append([name, str(point)])
        pending += [
            (box | {name: box[name]._replace(**{end: point})}, depth + 1) for end in ("lower", "upper")
        ]
    signs = frozenset([sign])
    return Boxes(signs, cuts.count(None)) if argument.propose(number, signs, "boxes", lambda: cuts) else None


def _middle(domain: Domain) -> fmpq:
    step = ONE if None not in domain else max([ONE, *(abs(end) for end in domain if end is not None)])
    step = 1 / step if domain.lower is None and domain.upper is not None else step
    return near(domain, step)
