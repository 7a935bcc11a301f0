"""A sum regrouped into gaps: each term is set against a bound, or against a term of the other sign.

A speaker term is 1 over a sum of powers. Two of them compare as those sums do, which are regrouped too.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache

from rsa_exact.algebra.arithmetic import add, div, log, mul, scale, sub
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, ZERO, Number, is_constant, parameter, parameters_of, walk
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.reasons import Gap
from rsa_exact.prover.weights import Weights, combined, under
from rsa_exact.query.conditions import NEGATIVE, POSITIVE
from rsa_exact.support.errors import RSAError

Bounds = dict[Number, tuple[Number, Number | None]]  # of each factor; None stands for infinity
Flows = dict[tuple[Number, Number], Number]  # how much of a positive term covers a smaller negative one

_MOST_BOUNDS, _MOST_PAIRED = 100, 24  # terms
_MOST_NODES = 12  # that vary, in a power that is compared or bounded


class Regrouper:
    def __init__(self, argument: Argument) -> None:
        self.argument, self.sign, self.by_size = argument, argument.sign, argument.by_size
        self.bounds, self.because = cache(self._bounds), cache(self._because)

    def gaps(self, weights: Weights) -> list[Gap] | None:
        """Positive gaps that add up to the sum. They are a plan, which `accepted` puts to the checker."""
        factors = [factor for factor in weights if factor != ONE]
        if any(self.argument.signs(factor) != POSITIVE for factor in factors):
            return None
        if all(self.sign(weight) > 0 for weight in weights.values()):
            return [Gap(weight, factor, ZERO, ()) for factor, weight in weights.items()] or None
        if len(factors) > _MOST_BOUNDS:
            return None
        plain: Bounds = {f: (ZERO, ONE if under(f) and self.because(ONE, f) else None) for f in factors}
        plans = [
            self._planned(weights, bounds, plain) for bounds in (plain, {f: self.bounds(f) for f in factors})
        ]
        return min(filter(None, plans), key=lambda gaps: sum(bool(gap.smaller) for gap in gaps), default=None)

    def accepted(self, gaps: Collection[Gap]) -> Number:
        """The sum of the gaps, once the checker has found each positive for the reason that it gives."""
        argument = self.argument
        for _, larger, smaller, because in gaps:
            if because:
                form = kept_product([(larger, 1), (smaller, 1), (self.accepted(because), 1)])
            else:
                form = (
                    kept_product([(smaller, 1), (sub(div(larger, smaller), ONE), 1)]) if smaller else larger
                )
            if argument.rewrite(gap := sub(larger, smaller), form) != POSITIVE and not because:
                self._by_an_end(larger, smaller)
            require(argument.signs(gap) == POSITIVE, "a gap is not positive")
        return kept_sum(kept_product([(gap.weight, 1), (sub(gap.larger, gap.smaller), 1)]) for gap in gaps)

    def _by_an_end(self, larger: Number, smaller: Number) -> None:
        """A power against its value at an end of the range: the logarithm of their ratio is linear."""
        logarithm = sub(log(larger), log(smaller))
        for name in parameters_of([logarithm]):
            for end in (end for end in self.argument.case.box[name] if end is not None):
                form = kept_product([(derivative(logarithm, name), 1), (sub(parameter(name), end), 1)])
                if self.argument.signs(form) == POSITIVE and self.argument.rewrite(logarithm, form):
                    return self.argument.by_logarithms(sub(larger, smaller), larger, smaller)

    def _planned(self, weights: Weights, bounds: Bounds, plain: Bounds) -> list[Gap] | None:
        """Terms are paired until bounds suffice for the rest. Plain bounds stand wherever they will do."""
        spare = {f: weights[f] for f in bounds if self.sign(weights[f]) > 0}
        owed = {f: scale(MINUS_ONE, weights[f]) for f in bounds if f not in spare}
        ends, flows = {f: bounds[f][f in owed] for f in bounds}, Flows()

        def rest(ends: dict[Number, Number | None]) -> Number | None:
            """What is left with each unpaired term at its worst, unless that is negative."""
            left = [(w, ends[f]) for f, w in spare.items()]
            left += [(scale(MINUS_ONE, w), ends[f]) for f, w in owed.items() if w]
            worst = [mul(w, end) for w, end in left if end is not None]
            total = add([weights.get(ONE, ZERO), *worst])
            return total if len(worst) == len(left) and self.sign(total) >= 0 else None

        highest = sorted(owed, key=lambda f: (ends[f] is None, self.by_size(ends[f] or ZERO)), reverse=True)
        for small in highest if len(bounds) <= _MOST_PAIRED else ():
            while owed[small] and rest(ends) is None and (path := self._path(small, spare, flows, bounds)):
                self._pair(path, spare, owed, flows)
        for factor in bounds:
            if (
                ends[factor] != (end := plain[factor][factor in owed])
                and rest(ends | {factor: end}) is not None
            ):
                ends[factor] = end
        if (constant := rest(ends)) is None:
            return None
        found = [(weight, *pair) for pair, weight in flows.items()]
        found += [(w, f, ends[f] or ZERO) for f, w in spare.items()]
        found += [(w, ends[f] or ZERO, f) for f, w in owed.items()]
        return [Gap(w, a, b, self.because(a, b) or ()) for w, a, b in [*found, (constant, ONE, ZERO)] if w]

    def _path(self, small: Number, spare: Weights, flows: Flows, bounds: Bounds) -> list[Number]:
        """From a negative term to a larger one, to one that this covers, and on to the least missed."""
        paths, high = [[small]], bounds[small][1]
        for path in paths:  # breadth first
            if len(path) % 2:
                steps = [large for large in spare if self.because(large, path[-1]) is not None]
            else:
                steps = [other for (large, other), flow in flows.items() if flow and large == path[-1]]
            paths += [[*path, step] for step in steps if all(step != known[-1] for known in paths)]
        useful = [
            p
            for p in paths
            if spare.get(p[-1]) and (high is None or self.sign(sub(high, bounds[p[-1]][0])) > 0)
        ]
        return min(useful, key=lambda path: self.by_size(bounds[path[-1]][0]), default=[])

    def _pair(self, path: list[Number], spare: Weights, owed: Weights, flows: Flows) -> None:
        small, large, undone = path[0], path[-1], list(zip(path[1::2], path[2::2]))
        amount = min([owed[small], spare[large], *(flows[pair] for pair in undone)], key=self.by_size)
        owed[small], spare[large] = self._less(owed[small], amount), self._less(spare[large], amount)
        flows.update({pair: self._less(flows[pair], amount) for pair in undone})
        flows.update({pair: add([flows.get(pair, ZERO), amount]) for pair in zip(path[1::2], path[::2])})

    def _less(self, first: Number, second: Number) -> Number:
        return difference if self.sign(difference := sub(first, second)) else ZERO

    def _because(self, larger: Number, smaller: Number) -> tuple[Gap, ...] | None:
        """The gaps between the sums under the two, or none if their ratio is plainly above 1."""
        self.argument.deadline.check()
        if not smaller:
            return ()
        below: list[Weights | None] = [
            {ONE: div(ONE, x)} if is_constant(x) else under(x) for x in (smaller, larger)
        ]
        is_bound = is_constant(larger) or is_constant(smaller)
        if not (is_bound and all(below)) and self.argument.signs(sub(div(larger, smaller), ONE)) == POSITIVE:
            return ()
        if not (below[0] and below[1]) or (is_constant(larger) and is_constant(smaller)):
            return None
        if larger != ONE and not all(map(_is_simple, (*below[0], *below[1]))):
            return None
        gaps = self.gaps(combined([(ONE, below[0]), (MINUS_ONE, below[1])]))
        return tuple(gaps) if gaps else None

    def _bounds(self, factor: Number) -> tuple[Number, Number | None]:
        if factor == ONE:
            return ONE, ONE
        if not (below := under(factor)):
            return self._corner(factor, -1) or ZERO, self._corner(factor, 1)
        if any(self.sign(w) < 0 or self.argument.signs(power) != POSITIVE for power, w in below.items()):
            return ZERO, None
        lows, highs = zip(*map(self.bounds, below))
        least = add(map(mul, below.values(), lows))
        low = ZERO if any(high is None for high in highs) else div(ONE, add(map(mul, below.values(), highs)))
        return low, div(ONE, least) if least else None

    def _corner(self, power: Number, side: int) -> Number | None:
        """Its value at the corner of the box towards which it rises (1) or falls (-1)."""

        def ends() -> Iterator[tuple[str, Number]]:
            for name in parameters_of([power]):
                slope = self.argument.signs(derivative(power, name))
                end = self.argument.case.box[name][(slope == POSITIVE) == (side > 0)]
                if slope in (POSITIVE, NEGATIVE) and end is not None:
                    yield name, end

        try:
            (value,) = substitute([power], dict(ends())) if _is_simple(power) else [power]
        except RSAError:
            return None
        return value if is_constant(value) else None


def _is_simple(power: Number) -> bool:
    return sum(bool(node.parameters) for node in walk([power])) <= _MOST_NODES
