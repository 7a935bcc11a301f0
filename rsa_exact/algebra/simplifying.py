"""What clearing denominators shows: that a number is 0, or that it has a plainer form."""

from __future__ import annotations

import math
from collections.abc import Hashable

from flint import fmpq, fmpq_mpoly

from rsa_exact.algebra.arithmetic import div, power, product
from rsa_exact.algebra.cleared import MOST_BITS, Cleared
from rsa_exact.algebra.generators import Generator
from rsa_exact.algebra.nodes import ZERO, Node, Number, Sum, factors_of, key, walk
from rsa_exact.support.errors import LimitError


def vanishes(number: Number, budget: int = 2_000_000) -> bool:
    """True only if the number is 0 wherever it is defined. Inner denominators are opened last."""
    if isinstance(number, fmpq):
        return not number
    for whole in inner_denominators(number):
        try:
            cleared = Cleared([number], budget, whole)
        except LimitError:
            return False
        coefficient, exponents = cleared.results[0]
        above = [cleared.polynomials[index] for index, times in exponents.items() if times > 0]
        if not coefficient or any(_roots_cancel(polynomial, cleared.generators) for polynomial in above):
            return True
    return False


def tidy(number: Number, is_factored: bool = False) -> Number | None:
    """The number as one ratio of polynomials in lowest terms, if that is quick to find."""
    if len(walk([number])) > 80:
        return None
    try:
        cleared = Cleared([number], budget=2000)
        above, below = cleared.ratio(cleared.results[0])
    except LimitError:
        return None
    is_small = math.prod(int(max(a, b)) + 1 for a, b in zip(above.degrees(), below.degrees())) < 100_000
    if is_small:
        shared = above.gcd(below)
        above, below = above / shared, below / shared
    if len(above) + len(below) > 24:
        return None
    if is_factored and is_small and max(above.total_degree(), below.total_degree()) < 50:
        return div(cleared.factored(above), cleared.factored(below))
    return div(cleared.number(above), cleared.number(below))


def uncancelled(number: Number) -> Number | None:
    """A constant over one denominator, so that algebra cancels what no precision could, as in 1 - (p + q)."""
    try:
        cleared = Cleared([number], budget=200_000, most_degree=math.inf)
        coefficient, exponents = cleared.results[0]
        factors = [power(cleared.number(cleared.polynomials[i]), times) for i, times in exponents.items()]
    except LimitError:
        return None
    return product([coefficient, *factors])


def inner_denominators(number: Number) -> list[frozenset[Node]]:
    """Sets of sums to leave whole when clearing: first all but the outermost denominators, at last none."""
    levels: dict[Node, int] = {}  # how deeply divisions by sums nest in each node
    below: set[Node] = set()
    for node in walk([number]):
        sums = [b for b, e in factors_of(node) if isinstance(b, Sum) and isinstance(e, int) and e < 0]
        levels[node] = max([0, *(levels[child] for child in node.children), *(levels[b] + 1 for b in sums)])
        below.update(sums)
    floors = range(min(max((levels[node] for node in below), default=0), 4), -1, -1)
    return list(dict.fromkeys(frozenset(node for node in below if levels[node] < floor) for floor in floors))


def _roots_cancel(polynomial: fmpq_mpoly, generators: list[Generator]) -> bool:
    """Whether the polynomial is 0 once whole powers leave its radicals: 2**(3/2) is 2 * 2**(1/2)."""
    roots = {i: (b, e) for i, (b, e) in enumerate(generators) if isinstance(b, fmpq) and isinstance(e, fmpq)}
    totals: dict[Hashable, fmpq] = {}
    for degrees, coefficient in polynomial.terms() if roots else ():
        reduced: list[Hashable] = list(degrees)
        for index, (base, exponent) in roots.items():
            whole = (exponent * degrees[index]).floor()
            if abs(whole) * base.height_bits() > MOST_BITS:
                return False
            coefficient *= base ** int(whole)
            reduced[index] = key(exponent * degrees[index] - whole)
        totals[tuple(reduced)] = totals.get(tuple(reduced), ZERO) + coefficient
    return bool(roots) and not any(totals.values())
