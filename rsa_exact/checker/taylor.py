"""Enclosures of a number on a box, from its Taylor coefficients in interval arithmetic."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import reduce
from itertools import zip_longest

from flint import fmpq

from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import ZERO, E, Node, Number, is_constant, key
from rsa_exact.checker.intervals import ONES, ZEROS, Interval, Intervals, negated
from rsa_exact.checker.unproven import require
from rsa_exact.support.deadline import Deadline

Series = list[Interval]  # f, f', f''/2, ...; the coefficients that are left out are 0


class Taylor(Evaluator[Series]):
    """Keeps the values of constants from one box to the next."""

    def __init__(self, digits: int, deadline: Deadline) -> None:
        super().__init__()
        self.intervals, self.deadline = Intervals(digits), deadline
        self._at: Mapping[str, Series] = {}
        self._length = 1
        self._varying: list[Node] = []
        self._rationals: dict[Hashable, Series] = {}
        self._logs: dict[Hashable, Series] = {}

    def constant(self, number: Number) -> Interval:
        return self([number])[0][0]

    def plain(self, number: Number, box: Mapping[str, Interval]) -> Interval:
        return self._series(number, {name: [x] for name, x in box.items()}, 1)[0]

    def centred(self, number: Number, box: Mapping[str, tuple[fmpq, fmpq]]) -> Interval:
        """The value in the middle, plus each partial derivative on the box times the reach from there."""
        intervals = self.intervals
        total = self.plain(number, {name: intervals.rational((a + b) / 2) for name, (a, b) in box.items()})
        whole = {name: [intervals.between(*ends)] for name, ends in box.items()}
        for name, (a, b) in box.items():
            slope = self._series(number, whole | {name: [*whole[name], ONES]}, 2)[1]
            total = intervals.add(total, intervals.mul(slope, intervals.between((a - b) / 2, (b - a) / 2)))
        return total

    def enclosure(
        self, number: Number, name: str, ends: tuple[fmpq, fmpq], centre: fmpq, order: int, start: int = 0
    ) -> Interval:
        """Taylor's polynomial and Lagrange's remainder, from term `start` on and over (x - centre)**start."""
        intervals = self.intervals
        remainder = self._series(number, {name: [intervals.between(*ends), ONES]}, order + 1)[order]
        exact = self._series(number, {name: [intervals.rational(centre), ONES]}, order) if order else []
        total, *coefficients = [*exact, remainder][start:]
        for degree, coefficient in enumerate(coefficients, 1):
            steps = [ZERO, *((end - centre) ** degree for end in ends)]
            reach = intervals.between(min(steps), max(steps))
            total = intervals.add(total, intervals.mul(coefficient, reach))
        return total

    def _series(self, number: Number, at: Mapping[str, Series], length: int) -> Series:
        self._at, self._length = at, length
        try:
            return (self([number])[0] + [ZEROS] * length)[:length]
        finally:
            while self._varying:
                self.values.pop(self._varying.pop(), None)

    def node(self, node: Node) -> Series:
        self.deadline.check()
        if node.parameters:
            self._varying.append(node)
        return super().node(node)

    def rational(self, value: fmpq) -> Series:
        known = key(value)
        if known not in self._rationals:
            self._rationals[known] = [self.intervals.rational(value)]
        return self._rationals[known]

    def parameter(self, name: str) -> Series:
        return self._at[name][: self._length]

    def pi(self) -> Series:
        return [self.intervals.special("pi")]

    def sum(self, terms: list[Series]) -> Series:
        return [reduce(self.intervals.add, column) for column in zip_longest(*terms, fillvalue=ZEROS)]

    def product(self, factors: list[Series]) -> Series:
        return reduce(self._times, factors)

    def whole_power(self, base: Series, exponent: int) -> Series:
        if exponent < 0:  # f * g = 1
            inverse = [self.intervals.inverse(base[0])]
            for k in self._degrees(base):
                earlier = self._convolution(base, inverse, k, 1)
                inverse.append(self.intervals.mul(negated(inverse[0]), earlier))
            base = inverse
        result = base
        for bit in bin(abs(exponent))[3:]:
            result = self._times(result, result)
            result = self._times(result, base) if bit == "1" else result
        return result

    def factor(self, base: Number, exponent: int | Number) -> Series:
        if isinstance(exponent, int) or base is E or not is_constant(base):
            return super().factor(base, exponent)
        if key(base) not in self._logs:
            self._logs[key(base)] = self.call("log", self.value(base))
        return self.exp(self._times(self.value(exponent), self._logs[key(base)]))

    def call(self, function: str, argument: Series) -> Series:
        intervals = self.intervals

        def times(value: fmpq, x: Interval) -> Interval:
            return intervals.mul(self.rational(value)[0], x)

        if function == "gamma":
            require(len(argument) == 1, "gamma has no Taylor series here")
            return [intervals.special("gamma", argument[0])]
        slope = [ZEROS, *(times(fmpq(k), x) for k, x in enumerate(argument[1:], 1))]  # x times the derivative
        if function == "exp":  # g' = f' * g
            result = [intervals.exp(argument[0])]
            for k in self._degrees(argument):
                result.append(times(fmpq(1, k), self._convolution(slope, result, k, 1)))
            return result
        result = [intervals.log(argument[0])]  # g' = f' / f
        inverse = self.whole_power(argument, -1) if len(argument) > 1 else []
        return result + [
            times(fmpq(1, k), self._convolution(slope, inverse, k, 1)) for k in self._degrees(argument)
        ]

    def _degrees(self, series: Series) -> range:
        return range(1, self._length if len(series) > 1 else 1)

    def _times(self, f: Series, g: Series) -> Series:
        if len(f) == 1:
            return [self.intervals.mul(f[0], x) for x in g]
        return [self._convolution(f, g, k, 0) for k in range(min(self._length, len(f) + len(g) - 1))]

    def _convolution(self, f: Series, g: Series, k: int, start: int) -> Interval:
        """The sum of f[i] * g[k - i] from i = start on."""
        places = range(max(start, k - len(g) + 1), min(k + 1, len(f)))
        return reduce(self.intervals.add, [self.intervals.mul(f[i], g[k - i]) for i in places] or [ZEROS])
