"""Sums as tables: the varying factor of each term, with its constant weight."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from functools import reduce
from typing import NamedTuple, cast

from rsa_exact.algebra.arithmetic import add, div, from_factors, mul, product, scale
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import (
    ONE,
    ZERO,
    Factor,
    Number,
    Sum,
    factors_of,
    is_constant,
    parameters_of,
    split,
)
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.unproven import require

_MOST_UNDER = 100  # terms under one line

Weights = dict[Number, Number]  # the constant term has the factor 1


class Exponential(NamedTuple):
    """coefficient * power, where the power is base**x."""

    base: Number
    power: Number
    coefficient: Number


def sums_in(number: Number) -> list[tuple[Sum, int]]:
    """Its factors that are whole powers of sums which vary."""
    return [
        (b, e) for b, e in factors_of(number) if isinstance(b, Sum) and b.parameters and isinstance(e, int)
    ]


def separate(number: Number) -> tuple[Number, Number]:
    """The product of its constant factors, and that of the others."""
    coefficient, node = split(number)
    if node is None or not node.parameters:
        return number, ONE
    fixed: list[Factor] = []
    varying: list[Factor] = []
    for base, exponent in factors_of(node):
        is_fixed = is_constant(base) and (isinstance(exponent, int) or is_constant(exponent))
        (fixed if is_fixed else varying).append((base, exponent))
    return scale(coefficient, from_factors(fixed)), from_factors(varying) if fixed else node


def collected(terms: Iterable[tuple[Number, Number]]) -> Weights:
    """Pairs of a weight and a factor, with like terms added up."""
    found: dict[Number, list[Number]] = {}
    for weight, factor in terms:
        found.setdefault(factor, []).append(weight)
    totals = {factor: ws[0] if len(ws) == 1 else add(ws, opens_sums=False) for factor, ws in found.items()}
    return {factor: total for factor, total in totals.items() if total}


def combined(sums: Iterable[tuple[Number, Weights]]) -> Weights:
    """The total of constants times sums."""
    return collected((mul(times, w), factor) for times, weights in sums for factor, w in weights.items())


def multiplied(first: Weights, second: Weights) -> Weights:
    def term(x: Number, y: Number) -> tuple[Number, Number]:
        constant, factor = (ONE, y) if x == ONE else (ONE, x) if y == ONE else separate(mul(x, y))
        return product([first[x], second[y], constant]), factor

    return collected(term(x, y) for x in first for y in second)


def terms_of(number: Number) -> Weights:
    """Those of a sum, with nothing multiplied out."""
    coefficient, node = split(number)
    terms = [node.constant, *(scale(c, t) for c, t in node.terms)] if isinstance(node, Sum) else [node or ONE]
    return collected((mul(coefficient, weight), factor) for weight, factor in map(separate, terms))


def exponentials(number: Number) -> list[Exponential]:
    """The terms of a sum in one parameter."""
    (name,), terms = parameters_of([number]), []
    for factor, weight in terms_of(number).items():
        for base, exponent in factors_of(factor):
            is_power = is_constant(base) and not isinstance(exponent, int)
            require(
                is_power and is_constant(derivative(cast(Number, exponent), name)), "it is no exponential"
            )
        (start,) = substitute([factor], {name: ZERO})
        (base,) = substitute([power := div(factor, start)], {name: ONE})
        terms.append(Exponential(base, power, mul(weight, start)))
    return terms


def under(factor: Number) -> Weights | None:
    """If its sums are all below the line, as a speaker term's are: 1 over it, multiplied out."""
    sums = sums_in(factor)
    if not sums or any(e != -1 for _, e in sums) or math.prod(len(b.terms) for b, _ in sums) > _MOST_UNDER:
        return None

    def flattened(number: Number) -> Weights:
        terms = terms_of(number).items()
        return combined((w, flattened(part) if isinstance(part, Sum) else {part: ONE}) for part, w in terms)

    below = [flattened(div(from_factors(sums), factor)), *(flattened(total) for total, _ in sums)]
    return reduce(multiplied, below) if math.prod(map(len, below)) <= _MOST_UNDER else None


def are_plain(factors: Iterable[Number]) -> bool:
    """Whether each has no sum, or is a probability 1/(1 + odds), and not that times a parameter."""
    return all(not sums_in(factor) or ONE in (under(factor) or ()) for factor in factors)


def rival_odds(factor: Number) -> Number | None:
    """The odds, if it is 1/(1 + odds) for a single term."""
    below = under(factor) or {}
    others = [mul(weight, power) for power, weight in below.items() if power != ONE]
    return others[0] if len(others) == 1 and below.get(ONE) == ONE else None


def identity(factor: Number) -> Hashable:
    """The same for speaker terms that differ only in how they are written."""
    return frozenset(below.items()) if (below := under(factor)) else factor
