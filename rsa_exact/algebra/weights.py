"""Sums and ratios of many weights, arranged as a person would write them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import Terms, add, collect, from_factors, join, mul, power, pull_common
from rsa_exact.algebra.nodes import ONE, ZERO, E, Factor, Number, Sum, digest, factors_of, split

_SHORTEST_RUN = 3


def all_rational(numbers: Sequence[Number]) -> bool:
    return set(map(type, numbers)) <= {fmpq}


def multiply(left: Sequence[Number], right: Sequence[Number]) -> list[Number]:
    """The products, cell by cell."""
    if all_rational(left) and all_rational(right):
        return list(map(operator.mul, left, right))
    return [mul(a, b) if a and b else ZERO for a, b in zip(left, right)]


def add_groups(numbers: Sequence[Number], groups: Sequence[int], count: int) -> list[Number]:
    """The sum of each group. One that contains a smaller one extends it, as a running sum."""
    members: list[list[Number]] = [[] for _ in range(count)]
    for number, group in zip(numbers, groups):
        if number:
            members[group].append(number)
    totals: list[Number] = [ZERO] * count
    earlier: Terms = {}
    earlier_total: Number = ZERO
    for group in sorted(range(count), key=lambda group: len(members[group])):
        if len(members[group]) < _SHORTEST_RUN:
            totals[group] = members[group][0] if len(members[group]) == 1 else add(members[group])
            continue
        common, constant, terms = pull_common(*collect(members[group]))
        if not terms:
            totals[group] = mul(common, add([constant]))
            continue
        total = join(constant, _extend(terms, earlier, earlier_total))
        earlier, earlier_total = ({} if constant else terms), total
        totals[group] = mul(common, total)
    return totals


def _extend(terms: Terms, earlier: Terms, earlier_total: Number) -> Terms:
    """The terms, with a multiple of the earlier sum in place of that sum's own terms."""
    coefficient, node = split(earlier_total)
    if len(earlier) < _SHORTEST_RUN or not isinstance(node, Sum) or not earlier.keys() <= terms.keys():
        return terms
    first = next(iter(earlier))
    ratio = terms[first] / earlier[first]
    if node in terms or any(terms[term] != ratio * times for term, times in earlier.items()):
        return terms
    return {node: ratio * coefficient} | {term: c for term, c in terms.items() if term not in earlier}


def relative(weights: Sequence[Number]) -> Sequence[Number]:
    """The weights over the powers in the best of them: 1 and (2/3)**alpha, for 2**-alpha and 3**-alpha.

    What the weights share under an exponent cancels, so speakers in like situations get one formula.
    """
    if all_rational(weights):
        return weights
    powers = [_powers(weight) for weight in weights if weight]
    if all(base is E for factors in powers for base, _ in factors):
        return weights
    best = from_factors(max(powers, key=_rank))
    if best is ONE:
        return weights
    inverse = power(best, -1)
    return [mul(weight, inverse) for weight in weights]


def _powers(weight: Number) -> list[Factor]:
    node = split(weight)[1]
    return [factor for factor in factors_of(node) if not isinstance(factor[1], int)] if node else []


def _rank(factors: list[Factor]) -> tuple[bool, fmpq, int]:
    bases = [base for base, _ in factors if base is not E]
    if not all_rational(bases):
        return True, ZERO, 0
    size = ONE
    for base in bases:
        size *= cast(fmpq, base)
    return False, size, sum(digest(exponent) for base, exponent in factors if base is E)
