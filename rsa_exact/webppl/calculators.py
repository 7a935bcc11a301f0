"""Two ways to work with what is not a short fraction: as formulas, or as balls that contain the value.

A run uses formulas. If they outgrow what could be printed, and only decimals are wanted, it goes on with
balls, which are far quicker. Where a ball cannot decide something, the formulas must after all.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeAlias

from flint import arb, fmpq

from rsa_exact.algebra import arithmetic, weights
from rsa_exact.algebra.balls import Balls
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import ZERO, Node, Number, key, nodes_of, split

Amount: TypeAlias = Any  # a Number, or under `BallCalculator` an arb

PLAIN_BITS = 2048  # a longer fraction is no longer worked out
_REMEMBERED = 100_000


class UndecidedError(Exception):
    """A ball is too wide for what is asked of it."""


class FormulaCalculator:
    is_exact = True

    def __init__(self, most_terms: int | None = None, outgrown: Callable[[], None] = lambda: None) -> None:
        self.terms_left, self.outgrown = most_terms, outgrown
        self._counted: set[Node] = set()
        self._results: dict[Hashable, tuple[Amount, object]] = {}  # each with its operands

    def mul(self, a: Amount, b: Amount) -> Amount:
        """Path after path multiplies the very same objects, or else multiples of the same nodes."""
        if known := self._results.get(identity := (id(a), id(b))):
            return known[0]
        (first, left), (second, right) = split(a), split(b)
        if left is None or right is None:
            product = arithmetic.mul(a, b)
        elif a is left and b is right:
            product = self._count(arithmetic.mul(a, b))
        else:
            product = arithmetic.mul(first * second, self.mul(left, right))
        return self._keep(identity, product, a, b)

    def add(self, terms: Iterable[Amount]) -> Amount:
        return self._count(arithmetic.add(terms))

    def add_groups(self, terms: Sequence[Amount], groups: Sequence[int], count: int) -> list[Amount]:
        return list(map(self._count, weights.add_groups(terms, groups, count)))

    def power(self, base: Amount, exponent: Amount | int) -> Amount:
        if type(exponent) is int and type(base) is fmpq and abs(exponent) < 64:
            return self._count(arithmetic.power(base, exponent))
        return self._once(("power", key(base), key(exponent)), arithmetic.power, base, exponent)

    def call(self, function: str, argument: Amount) -> Amount:
        """exp, log or gamma"""
        return self._once((function, key(argument)), getattr(arithmetic, function), argument)

    def stand_in(self, number: Number) -> Number:
        """The number if it is a formula, or else one that certainly has the same digits."""
        return number

    def _once(self, identity: Hashable, operation: Callable[..., Number], *operands: object) -> Amount:
        if known := self._results.get(identity):
            return known[0]
        return self._keep(identity, self._count(operation(*operands)), *operands)

    def _keep(self, identity: Hashable, result: Amount, *operands: object) -> Amount:
        if len(self._results) > _REMEMBERED:
            self._results.clear()
        self._results[identity] = result, operands
        return result

    def _count(self, number: Number) -> Number:
        if self.terms_left is not None:
            pending = nodes_of([number])
            while pending:
                if (node := pending.pop()) not in self._counted:
                    self._counted.add(node)
                    self.terms_left -= len(node.children) or 1
                    pending += node.children
            if self.terms_left < 0:
                self.outgrown()
        return number


class BallCalculator(FormulaCalculator):
    """Use inside `precision`. Short fractions stay exact, zero above all."""

    is_exact = False

    def __init__(self, digits: int) -> None:
        super().__init__()
        self.digits = digits
        self._balls = Balls({})

    def stand_in(self, number: Amount) -> Number:
        ball = self.ball(number)
        if type(number) is fmpq:
            return number
        if not (ball > 0 or ball < 0) or ball.rel_accuracy_bits() < 3 * self.digits:
            raise UndecidedError
        ends = [_point(ball.lower()), _point(ball.upper())]
        if len(set(decimals(ends, self.digits))) > 1:
            raise UndecidedError
        return ends[0]

    def ball(self, number: Amount) -> arb:
        if type(number) is arb:
            return number
        if type(number) is fmpq:
            return arb(number)
        known = self._results.get(id(number))  # a formula from before
        ball: arb = known[0] if known else self._keep(id(number), self._balls([number])[0], number)
        return ball

    def mul(self, a: Amount, b: Amount) -> Amount:
        return self.ball(a) * self.ball(b) if a and b else ZERO

    def add(self, terms: Iterable[Amount]) -> Amount:
        fraction, balls = ZERO, []
        for term in terms:
            if type(term) is arb:
                balls.append(term)
            elif type(term) is not fmpq:
                balls.append(self.ball(term))
            elif (fraction := fraction + term).height_bits() > PLAIN_BITS:
                balls.append(arb(fraction))
                fraction = ZERO
        return sum(balls, arb(fraction)) if balls else fraction

    def add_groups(self, terms: Sequence[Amount], groups: Sequence[int], count: int) -> list[Amount]:
        members: list[list[Amount]] = [[] for _ in range(count)]
        for term, group in zip(terms, groups):
            members[group].append(term)
        return [group[0] if len(group) == 1 else self.add(group) for group in members]

    def power(self, base: Amount, exponent: Amount | int) -> Amount:
        if type(exponent) is not int:
            return (self.ball(base).log() * self.ball(exponent)).exp()
        if type(base) is fmpq and (base.height_bits() * abs(exponent) <= PLAIN_BITS or not base):
            return base**exponent
        ball = base if type(base) is arb else self.ball(base)
        return quick if (quick := ball**exponent).is_finite() else self._balls.whole_power(ball, exponent)

    def call(self, function: str, argument: Amount) -> Amount:
        return getattr(self.ball(argument), function)()


def _point(end: arb) -> Number:
    mantissa, exponent = end.man_exp()
    return arithmetic.mul(fmpq(mantissa), arithmetic.power(fmpq(2), int(exponent)))
