"""The signs that are evident on an open box, from the structure of a number and from earlier lemmas."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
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
from rsa_exact.checker.intervals import sign_of
from rsa_exact.checker.taylor import Taylor
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.distributions.context import Domain
from rsa_exact.query.conditions import ANY, NEGATIVE, NOUGHT, POSITIVE, Signs
from rsa_exact.support.deadline import Deadline

DIGITS = 30
MOST_DIGITS = 2_000
_MOST_RATIONAL_DIGITS = 200_000


class Facts:
    """Under assumptions that no point meets, a number may be left with no sign at all."""

    def __init__(self, box: Mapping[str, Domain], deadline: Deadline, hints: Hints) -> None:
        self.box, self.deadline, self.hints = box, deadline, hints
        self.lemmas: dict[Node, Signs] = {}
        self._constants: dict[Node, Signs] = {}
        self._varying: dict[Node, Signs] = {}
        self._evaluators: dict[int, Taylor] = {}

    def signs(self, number: Number) -> Signs:
        """The signs that it may have. It refuses a number that is not evidently defined on the whole box."""
        coefficient, node = split(number)
        if node is None:
            return _sign(coefficient)
        for inner in walk([node], lambda n: n in self._constants or n in self._varying):
            found = self._node(inner) & self.lemmas.get(inner, ANY)
            if not inner.parameters and len(found) > 1:
                found = self._constant(inner)
            (self._varying if inner.parameters else self._constants)[inner] = found
        return _times(_sign(coefficient), self._known(node))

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

    def restore(self, lemmas: dict[Node, Signs]) -> None:
        for node in {*lemmas, *self.lemmas}:
            if lemmas.get(node) != self.lemmas.get(node) and (
                node in self._varying or node in self._constants
            ):
                self._varying = {}
                self._constants.pop(node, None)
        self.lemmas = lemmas

    def are_equal(self, first: Number, second: Number, whole: Collection[Node] = ()) -> bool:
        with suppress(UnprovenError):
            return self.hints.equate(first, second, whole, lambda x: self.signs(x) == POSITIVE, self.deadline)
        return False

    def taylor(self, digits: int = DIGITS) -> Taylor:
        if digits not in self._evaluators:
            self._evaluators[digits] = Taylor(digits, self.deadline)
        return self._evaluators[digits]

    def _known(self, number: Number) -> Signs:
        coefficient, node = split(number)
        if node is None:
            return _sign(coefficient)
        known = self._varying if node.parameters else self._constants
        found = known[node] if node in known else self.signs(node)
        return found if coefficient > ZERO else _times(_sign(coefficient), found)

    def _node(self, node: Node) -> Signs:
        self.deadline.check()
        if isinstance(node, Parameter):
            return self._linear(ZERO, [(ONE, node)])
        if isinstance(node, Sum):
            return self._sum(node)
        if isinstance(node, Product):
            return reduce(_times, [self._factor(base, exponent) for base, exponent in node.factors])
        if isinstance(node, Call):
            require(
                self._known(node.argument) == POSITIVE,
                f"the argument of a {node.function} may not be positive",
            )
            return self.signs(sub(node.argument, ONE)) if node.function == "log" else POSITIVE
        return POSITIVE  # E, pi or a held rational

    def _factor(self, base: Number, exponent: int | Number) -> Signs:
        signs = self._known(base)
        if not isinstance(exponent, int):
            require(signs == POSITIVE, "the base of a power may not be positive")
            return POSITIVE
        require(exponent > 0 or 0 not in signs, "a denominator may be 0")
        return signs if exponent % 2 else frozenset(map(abs, signs))

    def _sum(self, node: Sum) -> Signs:
        linear = [(c, term) for c, term in node.terms if isinstance(term, Parameter)]
        others = [
            _times(_sign(c), self._known(term)) for c, term in node.terms if not isinstance(term, Parameter)
        ]
        found = reduce(_plus, set(others), self._linear(node.constant, linear))
        parts = [node.constant] * bool(node.constant) + [scale(c, term) for c, term in node.terms]
        if found == ANY and node.parameters and len(parts) == 2:
            return self._difference(parts[0], scale(MINUS_ONE, parts[1]))
        return found

    def _linear(self, constant: fmpq, terms: Iterable[tuple[fmpq, Parameter]]) -> Signs:
        """A constant plus multiples of distinct parameters never reaches its bounds, as the box is open."""
        terms = list(terms)
        require(
            all(term.name in self.box for _, term in terms), "a formula has a parameter that the claim lacks"
        )
        for side, signs in ((0, POSITIVE), (1, NEGATIVE)):
            ends = [(c, self.box[term.name][side if c > ZERO else 1 - side]) for c, term in terms]
            if ends and all(end is not None for _, end in ends):
                bound = sum((c * end for c, end in ends if end is not None), constant)
                if _sign(bound) <= signs | NOUGHT:
                    return signs
        return ANY if terms else _sign(constant)

    def _difference(self, x: Number, y: Number) -> Signs:
        """x - y, where x / y is a product of powers: the logarithm of that ratio has the sign."""
        signs = self._known(x)
        if signs not in (POSITIVE, NEGATIVE) or signs != self._known(y):
            return ANY
        coefficient, node = split(div(x, y))
        factors = factors_of(node) if node else ()
        if coefficient < ZERO or any(
            isinstance(e, int) and not _is_positive_constant(b, self) for b, e in factors
        ):
            return ANY
        logs = [mul(fmpq(e) if isinstance(e, int) else e, ONE if b is E else log(b)) for b, e in factors]
        return _times(signs, self.signs(add([log(coefficient), *logs])))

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


def _is_positive_constant(number: Number, facts: Facts) -> bool:
    return is_constant(number) and facts.signs(number) == POSITIVE


def _sign(value: fmpq) -> Signs:
    return POSITIVE if value > ZERO else NEGATIVE if value else NOUGHT


def _times(first: Signs, second: Signs) -> Signs:
    return second if first is POSITIVE else frozenset(a * b for a in first for b in second)


def _plus(first: Signs, second: Signs) -> Signs:
    sums = [ANY if a * b < 0 else frozenset([a or b]) for a in first for b in second]
    return frozenset[int]().union(*sums)
