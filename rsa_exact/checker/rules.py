"""The rules by which a lemma gives a number its sign on the whole box."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, mul, sub
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import Number, is_constant, parameters_of
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.certificate import SIGNS, FormulaReader, fields, integer, pairs, rational, typed
from rsa_exact.checker.facts import MOST_DIGITS, Facts
from rsa_exact.checker.germs import End, Germ, Germs
from rsa_exact.checker.intervals import sign_of
from rsa_exact.checker.units import UnitEnclosures
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.distributions.context import Domain
from rsa_exact.query.statement import NEGATIVE, NOT_NEGATIVE, NOUGHT, POSITIVE, Case, Signs, satisfies
from rsa_exact.support.deadline import Deadline

MOST_ORDER = 8


class Kernel:
    """Checks the lemmas of one case in turn, and then its conclusion."""

    def __init__(self, case: Case, formulas: FormulaReader, deadline: Deadline) -> None:
        self.case, self.trend, self.formulas = case, case.trend, formulas
        self.facts = Facts(case.box, deadline)
        self._germs: dict[tuple[Number, End], Germ] = {}
        self._pieces: dict[Any, int] = {}

    def accept(self, lemma: Any) -> None:
        subject, relation, rule, data = fields(lemma, "of", "is", "by", "with")
        number = self.case.margin if subject == "claim" else self.formulas.number(subject)
        rules = {
            "rewriting": self._rewriting,
            "pieces": self._cover,
            "boxes": self._boxes,
            "ordering": self._ordering,
        }
        require(typed(relation, str) in SIGNS and typed(rule, str) in rules, "an unknown sign or rule")
        self.facts.signs(number)  # it is defined
        require(rules[rule](number, data) <= SIGNS[relation], f"its rule does not give the sign {relation} 0")
        self.facts.learn(number, SIGNS[relation])

    def conclude(self, witness: Any) -> None:
        """A slope that is never negative, and is positive at the witness, makes an analytic function rise."""
        for guard in self.case.guards:
            require(
                satisfies(self.facts.signs(guard.number), guard),
                f"{guard.what} is not shown to be in range",
            )
        wanted = self.case.wanted
        if witness is not None:
            require(
                self.trend and list(self.case.box) == [self.trend],
                "only a trend in one parameter has a witness",
            )
            ((name, domain),), point = self.case.box.items(), rational(witness)
            require(_is_inside(point, domain), "the witness is out of range")
            require(
                self.facts.signs(substitute([self.case.margin], {name: point})[0]) == POSITIVE,
                "a false witness",
            )
            wanted = NOT_NEGATIVE
        require(self.facts.signs(self.case.margin) <= wanted, "the lemmas do not give the claim")

    def germ(self, number: Number, end: End) -> Germ:
        """Each number is expanded on its own, so that its enclosures do not depend on earlier work."""
        if (number, end) not in self._germs:
            (self._germs[number, end],) = Germs(end, self.facts)([number])
        return self._germs[number, end]

    def piece(self, number: Number, lower: fmpq | None, upper: fmpq | None, method: Any) -> int:
        """The sign on [lower, upper], less the point that an expansion is about. 0 if it is not shown."""
        known = number, lower, upper, repr(method)
        if known not in self._pieces:
            (name,) = parameters_of([number])
            if "near" in typed(method, dict):
                self._pieces[known] = self._near(number, lower, upper, *fields(method, "near"))
            else:
                order, digits = fields(method, "order", "digits")
                if lower is None or upper is None:
                    raise UnprovenError("a Taylor piece is unbounded")
                taylor = self.facts.taylor(integer(digits, 10, MOST_DIGITS))
                self._pieces[known] = sign_of(
                    taylor.enclosure(number, name, lower, upper, integer(order, 0, MOST_ORDER))
                )
        return self._pieces[known]

    def box(self, number: Number, box: dict[str, Domain]) -> int:
        """By a plain enclosure, or if the box is bounded, by the mean value theorem."""
        taylor = self.facts.taylor()
        ends = {name: (a, b) for name, (a, b) in box.items() if a is not None and b is not None}
        sign = sign_of(taylor.plain(number, {name: taylor.intervals.between(*box[name]) for name in box}))
        names = parameters_of([number])
        return sign or (
            sign_of(taylor.centred(number, {n: ends[n] for n in names})) if ends.keys() >= set(names) else 0
        )

    def _near(self, number: Number, lower: fmpq | None, upper: fmpq | None, where: Any) -> int:
        if where in ("inf", "-inf"):
            end = End(None, 1 if where == "inf" else -1)
            far, close = (lower, upper) if end.side > 0 else (upper, lower)
        else:
            end = End(rational(where), 1 if rational(where) == lower else -1)
            far, close = (upper, lower) if end.side > 0 else (lower, upper)
            require(close == end.point, "an expansion is not about an end of its piece")
        start = end.t(far)
        if start is None:
            raise UnprovenError("a piece has no finite end")
        term = self.germ(number, end)
        return self.facts.sign(term.coefficient) * sign_of(
            UnitEnclosures(self.facts, start, end.t(close)).units(term.units)
        )

    def _rewriting(self, number: Number, data: Any) -> Signs:
        """The number equals a form whose sign is evident."""
        form, whole = fields(data, "form", "whole")
        form, whole = self.formulas.number(form), {self.formulas.node(index) for index in typed(whole, list)}
        signs = self.facts.signs(form)
        require(self.facts.are_equal(number, form, whole), "a rewriting is not an identity")
        return signs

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
            require(
                typed(name, str) in box and _is_inside(rational(point), box[name]), "a cut is outside its box"
            )
            pending.append(box | {name: box[name]._replace(lower=rational(point))})
            pending.append(box | {name: box[name]._replace(upper=rational(point))})
        require(not pending, "some boxes are left over")
        return frozenset(signs)

    def _ordering(self, number: Number, data: Any) -> Signs:
        """A weighted mean rises if weight keeps moving towards its larger values."""
        terms, whole = fields(data, "terms", "whole")
        if not self.trend or number != self.case.margin:
            raise UnprovenError("an ordering is for the claim of a trend")
        values, weights = ([self.formulas.number(pair[i]) for pair in pairs(terms)] for i in (0, 1))
        require(
            all(self.facts.signs(weight) == POSITIVE for weight in weights), "a weight may not be positive"
        )
        require(
            all(is_constant(v) and self.facts.signs(v) for v in values) and len(values) > 1,
            "a value is not constant",
        )
        mean = div(add(map(mul, values, weights)), add(weights))
        whole = {self.formulas.node(index) for index in typed(whole, list)}
        require(self.facts.are_equal(self.case.sides[0], mean, whole), "the quantity is not that mean")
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


def _is_inside(point: fmpq, domain: Domain) -> bool:
    return (domain.lower is None or domain.lower < point) and (domain.upper is None or point < domain.upper)
