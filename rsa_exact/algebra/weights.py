"""Sums and ratios of many weights, arranged as a person would write them."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, filterfalse
from typing import Any, cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import (
    Terms,
    add,
    collect,
    from_factors,
    mul,
    power,
    scale,
)
from rsa_exact.algebra.nodes import ONE, ZERO, E, Factor, Number, digest, factors_of, nodes_of, split

_SHORTEST_RUN = 3


def all_rational(numbers: Sequence[Number]) -> bool:
    return set(map(type, numbers)) <= {fmpq}


def multiply(left: Sequence[Number], right: Sequence[Number]) -> list[Number]:
    """The products, cell by cell."""
    if all_rational(left) and all_rational(right):
        return list(map(operator.mul, left, right))
    return [mul(a, b) if a and b else ZERO for a, b in zip(left, right)]


class Products(Sequence[Number]):
    """Priors times likelihoods, which many cells share. They are multiplied out only if a cell is read."""

    def __init__(self, prior: Sequence[Number], likelihood: Sequence[Number]) -> None:
        self.prior, self.likelihood = prior, likelihood

    def __len__(self) -> int:
        return len(self.prior)

    def __getitem__(self, cell: Any) -> Any:
        return self._cells[cell]

    def __iter__(self) -> Iterator[Number]:
        return iter(self._cells)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._cells,)

    def total(self) -> Number:
        numbers = dict(zip(map(id, self.likelihood), self.likelihood))
        if 2 * len(numbers) > len(self) or not all_rational(self.prior):
            return add(self)
        weights: dict[int, list[Number]] = {known: [] for known in numbers}
        for weight, known in compress(zip(self.prior, map(id, self.likelihood)), self.likelihood):
            weights[known].append(weight)
        return add(mul(add(weights[known]), number) for known, number in numbers.items())

    @cached_property
    def _cells(self) -> list[Number]:
        return multiply(self.prior, self.likelihood)


def divide(numbers: Sequence[Number], total: Number) -> list[Number]:
    """Each number over the total. Many are multiples of one node, which is divided once."""
    inverse = power(total, -1)
    shares = {node: mul(node, inverse) for node in dict.fromkeys(nodes_of(numbers))}

    def share(number: Number) -> Number:
        coefficient, node = split(number)
        return mul(coefficient, shares[node] if node else inverse)

    return [share(number) if number else ZERO for number in numbers]


def add_groups(numbers: Sequence[Number], groups: Sequence[int], count: int) -> list[Number]:
    """The sum of each group. One that contains a smaller one extends it, as a running sum."""
    if isinstance(numbers, Products):
        priors = dict(zip(groups, numbers.prior))
        if all(map(operator.is_, map(priors.__getitem__, groups), numbers.prior)):  # one prior for each group
            totals = add_groups(numbers.likelihood, groups, count)
            return [mul(priors.get(group, ZERO), total) for group, total in enumerate(totals)]
    members: list[list[Number]] = [[] for _ in range(count)]
    for number, group in compress(zip(numbers, groups), numbers):
        members[group].append(number)
    totals = [cast(Number, ZERO)] * count
    earlier: Terms = {}
    earlier_total: Number = ZERO
    for group in sorted(range(count), key=lambda group: len(members[group])):
        if len(members[group]) < _SHORTEST_RUN:
            totals[group] = members[group][0] if len(members[group]) == 1 else add(members[group])
            continue
        constant, terms = collect(members[group])
        ratio = _ratio(terms, earlier)
        new = [
            scale(terms[n], n) for n in (terms if ratio is None else filterfalse(earlier.__contains__, terms))
        ]
        if ratio is None:
            total = add(new)
            totals[group] = add([constant, *new]) if constant else total
        else:
            total = add([mul(ratio, earlier_total), *new], opens_sums=False)
            totals[group] = add([constant, total], opens_sums=False) if constant else total
        if terms:
            earlier, earlier_total = terms, total
    return totals


def _ratio(terms: Terms, earlier: Terms) -> fmpq | None:
    """The multiple of all the earlier terms that is among these, if one is."""
    first = next(iter(earlier), None)
    if len(earlier) < _SHORTEST_RUN or first not in terms:
        return None
    ratio = terms[first] / earlier[first]
    return ratio if [*map(terms.get, earlier)] == [*map(ratio.__mul__, earlier.values())] else None


def relative(weights: Sequence[Number]) -> Sequence[Number]:
    """The weights over the powers in the best of them: 1 and (2/3)**alpha, for 2**-alpha and 3**-alpha.

    What the weights share under an exponent cancels, so speakers in like situations get one formula.
    """
    if all_rational(weights):
        return weights
    powers = [_powers(weight) for weight in weights if weight]
    if len(powers) == 1:
        return [ONE if weight else ZERO for weight in weights]
    if all(base is E for factors in powers for base, _ in factors):
        return weights
    best = from_factors(max(powers, key=_rank))
    if best is ONE:
        return weights
    inverse = power(best, -1)
    return [c if node is best else mul(weight, inverse) for weight in weights for c, node in [split(weight)]]


def _powers(weight: Number) -> list[Factor]:
    return [factor for factor in factors_of(weight) if not isinstance(factor[1], int)]


def _rank(factors: list[Factor]) -> tuple[bool, fmpq, int]:
    bases = [base for base, _ in factors if base is not E]
    if not all_rational(bases):
        return True, ZERO, 0
    size = ONE
    for base in bases:
        size *= cast(fmpq, base)
    return False, size, sum(digest(exponent) for base, exponent in factors if base is E)
