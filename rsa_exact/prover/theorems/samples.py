"""Points that meet a condition, many near its edges. They guide the search and refute, but never prove."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice

from flint import arb, fmpq

from rsa_exact.algebra.arithmetic import div, scale, sub
from rsa_exact.algebra.balls import Balls, enclose, precision
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import MINUS_ONE, ZERO, Number, factors_of, parameters_of, walk
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.algebra.signs import is_zero, sign
from rsa_exact.distributions.context import Domain
from rsa_exact.prover.points import grid, near, scattered, sign_of, simplest
from rsa_exact.query.conditions import ANY, NOUGHT, TRUE, Condition, Inequality, Signs, remaining
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError

_BITS = (128, 640)
SMALL = 40  # nodes in a number whose ties are always worked out
_GRID_WORK = 1_000  # nodes times points
_MOST_MISSES = 3_000  # in a row


class Sample:
    """A point that remembers what it has evaluated. Its values are fractions, unless it is on an edge."""

    def __init__(self, point: Mapping[str, Number]) -> None:
        self.point = dict(point)
        self._balls: dict[int, Balls] = {}

    def value(self, number: Number) -> arb:
        for bits in _BITS:
            if bits not in self._balls:
                self._balls[bits] = Balls(dict(zip(self.point, enclose(self.point.values(), bits))))
            with precision(bits):
                (value,) = self._balls[bits]([number])
            if value.rel_accuracy_bits() > 20:
                break
        return value

    def sign(self, number: Number) -> int:
        """0 if the sign does not show."""
        return sign_of(self.value(number))

    def signs(self, number: Number, finds_ties: bool = False) -> Signs:
        """Certified: one sign, or else ANY."""
        value = self.value(number)
        if sign_of(value):
            return frozenset([sign_of(value)])
        if value.is_finite() and (finds_ties or len(walk([number])) <= SMALL) and self._is_tame(number):
            with suppress(RSAError):
                if is_zero(substitute([number], self.point)[0]):
                    return NOUGHT
        return ANY

    def meets(self, condition: Condition, finds_ties: bool = False) -> bool:
        return remaining(condition, lambda number: self.signs(number, finds_ties)) == TRUE

    def _is_tame(self, number: Number) -> bool:
        """Whether its exponents are small enough here for exact arithmetic."""
        exponents = [e for node in walk([number]) for _, e in factors_of(node) if not isinstance(e, int)]
        values = [self.point[name] for name in parameters_of(exponents)]
        return all(not isinstance(value, fmpq) or value.height_bits() <= 4 for value in values)

    def moved(self, name: str, value: Number) -> Sample:
        return Sample(self.point | {name: value})


def simple_points(number: Number, box: Mapping[str, Domain], deadline: Deadline) -> dict[int, Sample]:
    """For each sign that the number shows on a grid, the simplest point that shows it."""
    found: dict[int, Sample] = {}
    axes = {name: box[name] for name in parameters_of([number])}
    for sample in map(Sample, grid(axes, max(9, _GRID_WORK // (len(walk([number])) + 1)))):
        deadline.check()
        if sign := sample.sign(number):
            found.setdefault(sign, sample)
        if len(found) == 2:
            break
    return found


def samples_where(
    box: Mapping[str, Domain],
    condition: Condition,
    edges: Sequence[Inequality],
    deadline: Deadline,
    leads: Sequence[Sample] = (),
) -> Iterator[Sample]:
    """Simple points first, then ones at all scales, and ones beside or on a zero of an edge's margin.

    Many differ in just one value from one of the `leads`, which the caller may change as it goes.
    """
    chance, misses = random.Random(0), 0
    simple = {name: [*(p[name] for p in grid({name: box[name]}, 9)), *_at_ends(box[name])] for name in box}
    plain = iter(lambda: {name: chance.choice(values) for name, values in simple.items()}, None)
    fresh = chain.from_iterable(zip(plain, plain, scattered(box)))
    edges = [edge for edge in edges if parameters_of([edge.margin])]
    equations = [edge.margin for edge in edges if len(walk([edge.margin])) <= SMALL]
    found: list[Sample] = []

    def wandering() -> Iterator[Sample]:
        while True:
            yield (start := Sample(next(fresh)))
            starts = [start] * bool(edges) + [*leads] * 2
            if edges and found and (misses > 3 or chance.random() < 0.3):
                starts[0] = chance.choice(found)
            for start in starts:
                edge = chance.choice(edges).margin if edges else ZERO
                name = chance.choice(parameters_of([edge]) if edges and chance.random() < 0.6 else list(box))
                yield (stop := start.moved(name, next(fresh)[name]))
                if start.sign(edge) * stop.sign(edge) < 0:
                    yield from _beside(edge, name, start, stop, chance.choice([2, 4, 8, 16, 30]))

    for index, drawn in enumerate(chain(map(Sample, grid(box, 9)), wandering() if box else ())):
        for sample in (drawn, *(_on(equations, drawn, box, chance) if misses > 20 or index % 8 == 0 else ())):
            deadline.check()
            misses += 1
            if sample.meets(condition):
                found.append(sample)
                del found[:-40]
                misses = 0
                yield sample
        if misses > _MOST_MISSES:
            return


def _at_ends(domain: Domain) -> Iterator[fmpq]:
    """Values just inside an end that was stated, since a range that is too wide fails there first."""
    for end, side in zip(domain, (-1, 1)):
        if end not in (None, 0, 1):
            yield from (near(domain, fmpq(step) ** side) for step in (10**3, 10**5, 10**7))


def _beside(edge: Number, name: str, first: Sample, second: Sample, steps: int) -> Iterator[Sample]:
    """Two points on either side of a zero of the edge, by bisection."""
    for _ in range(steps):
        a, b = first.point[name], second.point[name]
        if not (isinstance(a, fmpq) and isinstance(b, fmpq)):
            break
        a, b = min(a, b), max(a, b)
        middle = first.moved(name, simplest((2 * a + b) / 3, (a + 2 * b) / 3))
        if not middle.sign(edge):
            yield middle
            break
        first, second = (middle, second) if middle.sign(edge) == first.sign(edge) else (first, middle)
    yield from (first, second)


def _on(
    equations: Sequence[Number], sample: Sample, box: Mapping[str, Domain], chance: random.Random
) -> Iterator[Sample]:
    """The point moved to where a margin is 0, and then another, along parameters they are linear in."""
    for margin in islice(chance.sample(equations, len(equations)), 3):
        names = parameters_of([margin])
        for name in chance.sample(names, len(names)):
            with suppress(RSAError):
                if (zero := linear_zero(margin, name)) is None:
                    continue
                (value,), (lower, upper) = substitute([zero], sample.point), box[name]
                is_above = lower is None or sign(sub(value, lower)) == 1
                if is_above and (upper is None or sign(sub(upper, value)) == 1):
                    yield (sample := sample.moved(name, value))
                    break


def linear_zero(number: Number, name: str) -> Number | None:
    """The parameter's value at which the number is 0, if the number is linear in it."""
    slope = derivative(number, name)
    if name in parameters_of([slope]):
        return None
    return substitute([scale(MINUS_ONE, div(number, slope))], {name: ZERO})[0]
