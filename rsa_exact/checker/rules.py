"""The rules by which a lemma gives a number its sign throughout a scope: a box, under assumptions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, log, mul, sub
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import ONE, Number, is_constant, parameters_of
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.certificate import FormulaReader, fields, integer, pairs, rational, relation, typed
from rsa_exact.checker.facts import MOST_DIGITS, Facts, Lemmas
from rsa_exact.checker.germs import End, Germ, Germs
from rsa_exact.checker.intervals import sign_of
from rsa_exact.checker.units import UnitEnclosures
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.distributions.context import Domain
from rsa_exact.query.conditions import (
    NEGATIVE,
    NOT_NEGATIVE,
    NOUGHT,
    POSITIVE,
    TRUE,
    Inequality,
    Signs,
    inequalities,
    mapped,
    remaining,
    satisfies,
)
from rsa_exact.query.statement import Case
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError

MOST_ORDER = 8


class Kernel:
    """Checks the lemmas of one scope in turn, and then its conclusion. Nothing leaves a scope."""

    def __init__(self, case: Case, formulas: FormulaReader, deadline: Deadline) -> None:
        self.case, self.trend, self.formulas = case, case.trend, formulas
        self.facts = Facts(case.box, deadline, formulas.hints)
        self.unassumed: Lemmas | None = None  # the lemmas before the first assumption, if any
        self._germs: dict[tuple[Number, End], Germ] = {}
        self._pieces: dict[Any, int] = {}

    def accept(self, lemma: Any) -> None:
        subject, sign, rule, data = fields(lemma, "of", "is", "by", "with")
        number = self.case.margin if subject == "claim" else self.formulas.number(subject)
        rules = {"rewriting": self._rewriting, "logarithm": self._logarithm, "aside": self._aside}
        rules["tangent"] = self._tangent
        if self.unassumed is None:  # these reason about the whole box
            rules |= {"pieces": self._cover, "boxes": self._boxes, "ordering": self._ordering}
        require(typed(rule, str) in rules, "an unknown rule, or one that cannot be used under assumptions")
        self.facts.signs(number)  # it is defined
        require(rules[rule](number, data) <= relation(sign), f"its rule does not give the sign {sign} 0")
        self.facts.learn(number, relation(sign))

    def conclude(self, witness: Any = None) -> None:
        """A slope that is never negative, and is positive at the witness, makes an analytic function rise."""
        case = self.case
        if witness is not None:
            is_trend = case.is_plain and list(case.box) == [self.trend] and self.unassumed is None
            require(is_trend, "only a trend in one parameter has a witness")
            ((name, domain),), point = case.box.items(), rational(witness)
            require(_is_inside(point, domain), "the witness is out of range")
            require(self.facts.is_positive(*substitute([case.margin], {name: point})), "a false witness")
            case = case._replace(claim=case.first._replace(wanted=NOT_NEGATIVE))
        if remaining(case.goal, self.facts.possible) != TRUE:
            doubts = [g for g in case.guards if not satisfies(self.facts.possible(g.number), g)]
            require(not doubts or case.hypotheses, f"{doubts and doubts[0].what} is not shown to be in range")
            raise UnprovenError("the lemmas do not give the claim")

    def assuming(self, number: Number, signs: Signs) -> Kernel:
        """The scope in which the number has one of these signs."""
        inner = self._inner(self.case, self.facts.lemmas, self._unassumed_lemmas())
        inner.facts.learn(number, signs)
        return inner

    def cut(self, name: str, point: fmpq) -> list[Kernel]:
        """The scopes in which the parameter is below the point, at it, and above it."""
        below, above = (
            self._inner(self.case._replace(box=half), self.facts.lemmas, self.unassumed)
            for half in halves(self.case.box, name, point)
        )

        def at_point(inequality: Inequality) -> Inequality:
            try:
                margin, *sides = substitute([inequality.margin, *inequality.sides], {name: point})
            except RSAError:
                return Inequality(ONE, NEGATIVE)
            return inequality._replace(margin=margin, sides=tuple(sides), trend=None)

        others = {other: domain for other, domain in self.case.box.items() if other != name}
        at = self.case.about(mapped(self.case.goal, at_point))._replace(box=others)
        return [below, self._inner(at, {}), above]

    def aside(self, claim: Inequality) -> Kernel:
        """The scope with no assumptions, and just this to show."""
        return self._inner(self.case.about(claim), self._unassumed_lemmas())

    def about(self, number: Number) -> Inequality:
        """The claim's comparison that has this margin, if there is one."""
        found = (inequality for inequality in inequalities(self.case.claim) if inequality.margin == number)
        return next(found, Inequality(number, POSITIVE))

    def _unassumed_lemmas(self) -> Lemmas:
        return self.facts.lemmas if self.unassumed is None else self.unassumed

    def _inner(self, case: Case, lemmas: Lemmas, unassumed: Lemmas | None = None) -> Kernel:
        inner = Kernel(case, self.formulas, self.facts.deadline)
        inner.facts.restore(lemmas)
        inner.unassumed = unassumed
        return inner

    def germ(self, number: Number, end: End) -> Germ:
        """Each number is expanded on its own, so that its enclosures do not depend on earlier work."""
        if (number, end) not in self._germs:
            (self._germs[number, end],) = Germs(end, self.facts, self.facts.hints.leading)([number])
        return self._germs[number, end]

    def piece(self, number: Number, lower: fmpq | None, upper: fmpq | None, method: Any) -> int:
        """The sign on [lower, upper], less the point that an expansion is about. 0 if it is not shown."""
        known = number, lower, upper, repr(method)
        if known not in self._pieces:
            is_exact = set(typed(method, dict)) == {"near"}
            self._pieces[known] = (self._near if is_exact else self._taylor)(number, lower, upper, method)
        return self._pieces[known]

    def vanishes(self, number: Number, point: fmpq, zeros: int) -> bool:
        """Whether its first Taylor coefficients are exactly 0 at a point where it is smooth."""
        (name,) = parameters_of([number])
        for order in range(zeros):
            number = derivative(number, name) if order else number
            if self.facts.signs(substitute([number], {name: point})[0]) != NOUGHT:
                return False
        return True

    def box(self, number: Number, box: dict[str, Domain]) -> int:
        """By a plain enclosure, or if the box is bounded, by the mean value theorem."""
        taylor = self.facts.taylor()
        ends = {name: (a, b) for name, (a, b) in box.items() if a is not None and b is not None}
        sign = sign_of(taylor.plain(number, {name: taylor.intervals.between(*box[name]) for name in box}))
        names = parameters_of([number])
        if sign or not ends.keys() >= set(names):
            return sign
        return sign_of(taylor.centred(number, {name: ends[name] for name in names}))

    def _taylor(self, number: Number, lower: fmpq | None, upper: fmpq | None, method: Any) -> int:
        """About the middle, or about an end at which the first coefficients are 0."""
        if lower is None or upper is None:
            raise UnprovenError("a Taylor piece is unbounded")
        if "near" in method:
            order, digits, near, zeros = fields(method, "order", "digits", "near", "zeros")
            centre = rational(near)
            require(centre in (lower, upper), "an expansion is not about an end of its piece")
        else:
            (order, digits), centre, zeros = fields(method, "order", "digits"), (lower + upper) / 2, 0
        taylor, order = self.facts.taylor(integer(digits, 10, MOST_DIGITS)), integer(order, 0, MOST_ORDER)
        (name,), zeros = parameters_of([number]), integer(zeros, 0, order)
        sign = sign_of(taylor.enclosure(number, name, (lower, upper), centre, order, zeros))
        require(not sign or self.vanishes(number, centre, zeros), "a coefficient is not shown to be 0")
        return -sign if centre == upper and zeros % 2 else sign

    def _near(self, number: Number, lower: fmpq | None, upper: fmpq | None, method: Any) -> int:
        point = None if method["near"] in ("inf", "-inf") else rational(method["near"])
        is_upper = method["near"] == "inf" or (point is not None and point == upper)
        far, close = (lower, upper) if is_upper else (upper, lower)
        require(point is None or point == close, "an expansion is not about an end of its piece")
        if far is None:
            raise UnprovenError("a piece has no finite end")
        side = 1 if is_upper == (point is None) else -1
        if point is None:
            units = UnitEnclosures(self.facts, side * far, None if close is None else side * close)
        else:
            units = UnitEnclosures(self.facts, side / (far - point), None)
        germ = self.germ(number, End(point, side))
        return self.facts.sign(germ.coefficient) * sign_of(units.units(germ.units))

    def _rewriting(self, number: Number, data: Any) -> Signs:
        """The number equals a form whose sign is evident."""
        form, whole = fields(data, "form", "whole")
        form, whole = self.formulas.number(form), self.formulas.whole(whole)
        signs = self.facts.signs(form)
        require(self.facts.are_equal(number, form, whole), "a rewriting is not an identity")
        return signs

    def _logarithm(self, number: Number, data: Any) -> Signs:
        """For positive x and y, x - y and log(x) - log(y) have one sign."""
        x, y = map(self.formulas.number, *pairs([data]))
        require(self.facts.is_positive(x) and self.facts.is_positive(y), "a side may not be positive")
        plain, logarithmic = sub(x, y), sub(log(x), log(y))
        require(number in (plain, logarithmic), "the subject is neither of the two differences")
        return self.facts.signs(logarithmic) & self.facts.signs(plain)

    def _tangent(self, number: Number, data: Any) -> Signs:
        """log(x) lies under x - 1, and touches it only at 1."""
        x = self.formulas.number(data)
        require(self.facts.is_positive(x) and number == sub(sub(x, ONE), log(x)), "it is no tangent")
        return NOT_NEGATIVE if 0 in self.facts.signs(sub(x, ONE)) else POSITIVE

    def _aside(self, number: Number, data: Any) -> Signs:
        """Lemmas that use no assumption, and are about this number as if it were the claim."""
        inner = self.aside(self.about(number))
        for lemma in typed(data, list):
            inner.accept(lemma)
        return inner.facts.signs(number)

    def _cover(self, number: Number, data: Any) -> Signs:
        """Consecutive pieces cover the range of the one parameter."""
        names = parameters_of([number])
        require(len(names) == 1 and pairs(data), "pieces need exactly one parameter")
        domain, signs = self.case.box[names[0]], set[int]()
        points = [domain.lower, *(rational(end) for end, _ in data[:-1]), domain.upper]
        require(data[-1][0] is None, "the last piece ends where the range does")
        require(all(a is None or b is None or a < b for a, b in pairwise(points)), "pieces are out of order")
        for (lower, upper), (_, method) in zip(pairwise(points), data):
            found = self.piece(number, lower, upper, method)
            require(found, f"the enclosure from {lower} to {upper} contains 0")
            signs.add(found)
            near = method.get("near")
            if near not in (None, "inf", "-inf") and _is_inside(rational(near), domain):
                signs |= self.facts.signs(substitute([number], {names[0]: rational(near)})[0])
        return frozenset(signs)

    def _boxes(self, number: Number, data: Any) -> Signs:
        """A tree of cuts in preorder, lower part first. Each leaf, written null, has a plain enclosure."""
        pending, signs = [dict(self.case.box)], set[int]()
        for cut in typed(data, list):
            require(pending, "there are more cuts than boxes")
            box = pending.pop()
            if cut is None:
                signs.add(self.box(number, box))
                require(0 not in signs, "the enclosure on a box contains 0")
                continue
            ((name, point),) = pairs([cut])
            pending += halves(box, typed(name, str), rational(point))[::-1]
        require(not pending, "some boxes are left over")
        return frozenset(signs)

    def _ordering(self, number: Number, data: Any) -> Signs:
        """A weighted mean rises if weight keeps moving towards its larger values."""
        terms, whole = fields(data, "terms", "whole")
        if not self.trend or number != self.case.margin:
            raise UnprovenError("an ordering is for the claim of a trend")
        values, weights = ([self.formulas.number(pair[i]) for pair in pairs(terms)] for i in (0, 1))
        require(all(map(self.facts.is_positive, weights)), "a weight may not be positive")
        require(all(is_constant(v) and self.facts.signs(v) for v in values), "a value is not constant")
        require(len(values) > 1, "a mean has several terms")
        mean = div(add(map(mul, values, weights)), add(weights))
        is_mean = self.facts.are_equal(self.case.sides[0], mean, self.formulas.whole(whole))
        require(is_mean, "the quantity is not that mean")
        rises = self._steps([sub(b, a) for a, b in pairwise(values)])
        shifts = self._steps([derivative(div(b, a), self.trend) for a, b in pairwise(weights)])
        is_reversed = number != derivative(self.case.sides[0], self.trend)
        return POSITIVE if (rises == shifts) != is_reversed else NEGATIVE

    def _steps(self, steps: Sequence[Number]) -> Signs:
        """The sign of steps that never go the other way, and of which one is strict."""
        found = [self.facts.signs(step) for step in steps]
        for direction in (POSITIVE, NEGATIVE):
            if direction in found and all(signs <= direction | NOUGHT for signs in found):
                return direction
        raise UnprovenError("the terms are not in order")


def halves(box: Mapping[str, Domain], name: str, point: fmpq) -> list[dict[str, Domain]]:
    """The parts of the box in which the parameter is below the point, and above it."""
    require(name in box and _is_inside(point, box[name]), "a cut is outside its box")
    return [{**box, name: half} for half in (Domain(box[name].lower, point), Domain(point, box[name].upper))]


def _is_inside(point: fmpq, domain: Domain) -> bool:
    return (domain.lower is None or domain.lower < point) and (domain.upper is None or point < domain.upper)
