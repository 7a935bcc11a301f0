"""The signs that are evident on an open box, from the structure of a number and from earlier lemmas."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import reduce

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, log, mul, scale, sub
from rsa_exact.algebra.nodes import (
    MINUS_ONE,
    ONE,
    ZERO,
    Call,
    E,
    Node,
    Number,
    Parameter,
    Product,
    Sum,
    factors_of,
    is_constant,
    split,
    walk,
)
from rsa_exact.algebra.rationals import TooLargeError, as_rational
from rsa_exact.checker.hints import Hints
from rsa_exact.checker.identities import Ring
from rsa_exact.checker.intervals import sign_of
from rsa_exact.checker.taylor import Taylor
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.distributions.context import Domain
from rsa_exact.query.conditions import ANY, NEGATIVE, NOUGHT, POSITIVE, Signs
from rsa_exact.support.deadline import Deadline

DIGITS = 30
MOST_DIGITS = 2_000
_MOST_RATIONAL_DIGITS = 200_000

Lemmas = dict[Node, Signs]


class Facts:
    """Under assumptions that no point meets, a number may be left with no sign at all."""

    def __init__(self, box: Mapping[str, Domain], deadline: Deadline, hints: Hints) -> None:
        self.box, self.deadline, self.hints = box, deadline, hints
        self.lemmas: Lemmas = {}
        self._known: dict[Node, Signs] = {}
        self._evaluators: dict[int, Taylor] = {}

    def signs(self, number: Number) -> Signs:
        """The signs that it may have. It refuses a number that is not evidently defined on the whole box."""
        coefficient, node = split(number)
        if node is None:
            return _sign(coefficient)
        for inner in () if node in self._known else walk([node], self._known.__contains__):
            found = self._node(inner) & self.lemmas.get(inner, ANY)
            self._known[inner] = found if inner.parameters or len(found) < 2 else self._constant(inner)
        return _times(_sign(coefficient), self._known[node])

    def is_positive(self, number: Number) -> bool:
        return self.signs(number) == POSITIVE

    def possible(self, number: Number) -> Signs:
        """The same, but a number that may be undefined can have any sign."""
        try:
            return self.signs(number)
        except UnprovenError:
            return ANY

    def sign(self, constant: Number) -> int:
        found = self.signs(constant)
        require(len(found) == 1, "the sign of a constant is not settled")
        return min(found)

    def learn(self, number: Number, signs: Signs) -> None:
        coefficient, node = split(number)
        if node is not None:
            self.restore(self.lemmas | {node: _times(_sign(coefficient), signs) & self.lemmas.get(node, ANY)})

    def restore(self, lemmas: Lemmas) -> None:
        """Take these as the lemmas, and forget the signs that may rest on a change."""
        changed = {node for node, _ in lemmas.items() ^ self.lemmas.items()}
        if any(node in self._known for node in changed):
            self._known = {n: signs for n, signs in self._known.items() if not (n.parameters or n in changed)}
        self.lemmas = lemmas

    def are_equal(self, first: Number, second: Number, whole: Collection[Node] = ()) -> bool:
        def cancels(bases: Sequence[int]) -> bool:
            rings = (Ring(whole, self.is_positive, bases, opens, self.deadline) for opens in (False, True))
            return any(ring.equates(first, second) for ring in rings)

        with suppress(UnprovenError):
            return self.hints.with_bases([first, second], cancels)
        return False

    def taylor(self, digits: int = DIGITS) -> Taylor:
        if digits not in self._evaluators:
            self._evaluators[digits] = Taylor(digits, self.deadline)
        return self._evaluators[digits]

    def _node(self, node: Node) -> Signs:
        self.deadline.check()
        if isinstance(node, Parameter):
            return self._linear(ZERO, [(ONE, node)])
        if isinstance(node, Sum):
            return self._sum(node)
        if isinstance(node, Product):
            return reduce(_times, [self._factor(base, exponent) for base, exponent in node.factors])
        if isinstance(node, Call):
            require(self.is_positive(node.argument), f"the argument of a {node.function} may not be positive")
            return self.signs(sub(node.argument, ONE)) if node.function == "log" else POSITIVE
        return POSITIVE  # E, pi or a held rational

    def _factor(self, base: Number, exponent: int | Number) -> Signs:
        signs = self.signs(base)
        if not isinstance(exponent, int):
            require(signs == POSITIVE, "the base of a power may not be positive")
            return POSITIVE
        require(exponent > 0 or 0 not in signs, "a denominator may be 0")
        return signs if exponent % 2 else frozenset(map(abs, signs))

    def _sum(self, node: Sum) -> Signs:
        linear = [(c, term) for c, term in node.terms if isinstance(term, Parameter)]
        others = {self.signs(scale(c, term)) for c, term in node.terms if not isinstance(term, Parameter)}
        found = reduce(_plus, others, self._linear(node.constant, linear))
        parts = [node.constant] * bool(node.constant) + [scale(c, term) for c, term in node.terms]
        if found == ANY and node.parameters and len(parts) == 2:
            return self._difference(parts[0], scale(MINUS_ONE, parts[1]))
        return found

    def _linear(self, constant: fmpq, terms: list[tuple[fmpq, Parameter]]) -> Signs:
        """A constant plus multiples of distinct parameters never reaches its bounds, as the box is open."""
        require(all(x.name in self.box for _, x in terms), "a formula has a parameter that the claim lacks")
        for side, signs in ((0, POSITIVE), (1, NEGATIVE)):
            ends = [(c, self.box[term.name][side if c > ZERO else 1 - side]) for c, term in terms]
            if ends and all(end is not None for _, end in ends):
                bound = sum((c * end for c, end in ends if end is not None), constant)
                if _sign(bound) <= signs | NOUGHT:
                    return signs
        return ANY if terms else _sign(constant)

    def _difference(self, x: Number, y: Number) -> Signs:
        """x - y, where x / y is a product of powers: the logarithm of that ratio has the sign."""
        signs = self.signs(x)
        if signs not in (POSITIVE, NEGATIVE) or signs != self.signs(y):
            return ANY
        ratio = div(x, y)
        coefficient, factors = split(ratio)[0], factors_of(ratio)
        whole = [base for base, exponent in factors if isinstance(exponent, int)]
        if coefficient < ZERO or not all(is_constant(base) and self.is_positive(base) for base in whole):
            return ANY
        return _times(signs, self.signs(add([log(coefficient), *(logarithm(*f) for f in factors)])))

    def _constant(self, node: Node) -> Signs:
        for digits in (DIGITS, 120, 500, MOST_DIGITS):
            with suppress(UnprovenError):
                if found := sign_of(self.taylor(digits).constant(node)):
                    return frozenset([found])
            if digits == DIGITS and node.is_rational:
                with suppress(TooLargeError):
                    return _sign(*as_rational([node], _MOST_RATIONAL_DIGITS))
            if digits == 120 and self.are_equal(node, ZERO):
                return NOUGHT
        return ANY


def logarithm(base: Number, exponent: int | Number) -> Number:
    """Of a power with a positive base."""
    return mul(fmpq(exponent) if isinstance(exponent, int) else exponent, ONE if base is E else log(base))


def _sign(value: fmpq) -> Signs:
    return POSITIVE if value > ZERO else NEGATIVE if value else NOUGHT


def _times(first: Signs, second: Signs) -> Signs:
    return second if first is POSITIVE else frozenset(a * b for a in first for b in second)


def _plus(first: Signs, second: Signs) -> Signs:
    sums = [ANY if a * b < 0 else frozenset([a or b]) for a in first for b in second]
    return frozenset[int]().union(*sums)
