"""Sums of speaker terms as they are shown: as s1, s2, ..., each defined, and with short numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import add, div, scale
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.literals import as_python
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameters_of, split
from rsa_exact.algebra.signs import sign
from rsa_exact.algebra.weights import all_rational
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.distributions.labels import label_text
from rsa_exact.explain.derivations.entries import TooLongError
from rsa_exact.explain.proofs.situations import described, situations_of
from rsa_exact.explain.proofs.wording import MOST_LISTED, short
from rsa_exact.prover.weights import Weights, exponentials, under
from rsa_exact.query.statement import Statement
from rsa_exact.render import formula
from rsa_exact.render.document import Document
from rsa_exact.render.formula import Formula
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed

_DIGITS, _MOST_DIGITS = 4, 12
_MOST_BOXES = 3
BAYES = (
    "By Bayes' rule, the listener weighs each situation by its prior times the speaker's chance of the "
    "utterance there. With equal chances collected, and the weights scaled alike,"
)
_SCORES = (
    "A denominator has each utterance's score over that of the one she says. In plain RSA, a score is the "
    "chance that her listener understands her, to the power alpha."
)


class Notation:
    """Its methods raise TooLongError at what nobody could follow."""

    def __init__(self, sums: Iterable[Iterable[Number]], statement: Statement) -> None:
        factors = dict.fromkeys(factor for found in sums for factor in found)
        self.below = {factor: found for factor in factors if (found := under(factor))}
        self.statement, self.situations = statement, situations_of(self.below, statement)
        family = formula.free_family("s", statement.main.box)
        self.names = {factor: formula.name(family, i) for i, factor in enumerate(self.below, 1)}
        powers = [*factors, *(power for found in self.below.values() for power in found)]
        self.bases = {power: base for power in powers if power not in self.below and (base := _base(power))}
        self.digits = digits_between([ONE, *self.bases.values()])

    def factor(self, factor: Number) -> Formula:
        """A power has one base, so that powers can be compared at a glance."""
        if factor in self.names or is_constant(factor):
            return self.names.get(factor) or constant(factor, self.digits)
        shown, base = short(factor, digits=_MOST_DIGITS), self.bases.get(factor)
        if base and not (shown and re.fullmatch(r"exp\([^()]*\)", as_text(shown)) and len(self.bases) == 1):
            return formula.power(constant(base, self.digits), formula.name(parameters_of([factor])[0]))
        if not shown:
            raise TooLongError
        return shown

    def total(self, weights: Weights, unit: Number = ONE) -> Formula:
        return summed(
            (div(weight, unit), None if f == ONE else self.factor(f)) for f, weight in weights.items()
        )

    def definitions(self, has_constant: bool = False) -> Document:
        """`has_constant` asks also for the chances that no parameter changes."""
        if len(self.names) > MOST_LISTED:
            raise TooLongError
        document, has_rule = Document(), False
        for factor, name in self.names.items():
            closed: list[Formula] = []
            with suppress(TooLongError):
                closed = [one_over(self.under(factor))]
            if not (meanings := self._agents(factor) or self._meaning(factor)) and not closed:
                raise TooLongError
            document.equation(formula.listing([name, *meanings, *closed], "="))
            has_rule |= bool(meanings and closed)
        for chance in self.situations.constants[:_MOST_BOXES] if self.situations and has_constant else ():
            if agents := self._agents(chance):
                document.equation(formula.listing([*agents, constant(chance)], "="))
        rule = _SCORES + " A variable that is not named may have any value." * bool(self.situations)
        return document.paragraph(rule) if has_rule else document

    def _agents(self, chance: Number) -> list[Formula]:
        found = self.situations
        boxes = list(islice(found.boxes(chance), _MOST_BOXES + 1)) if found else []
        if not found or len(boxes) > _MOST_BOXES or not all(boxes):
            return []
        return [typed(f"{found.speaker}({found.said} | {described(box)})") for box in boxes]

    def _meaning(self, factor: Number) -> list[Formula]:
        coefficient, node = split(factor)
        term = self.statement.main.context.terms.get(node) if node else None
        return [typed(term.meaning)] if term and term[:2] == ("s", coefficient) else []

    def under(self, factor: Number) -> Formula:
        """The constant first, and then the largest bases."""
        below = self.below[factor]
        sizes = {power: approximately(self.bases[power]) for power in below if power in self.bases}
        return self.total({p: below[p] for p in sorted(below, key=lambda p: (p != ONE, -sizes.get(p, 0)))})


def approximately(number: Number) -> float:
    """For the order in which things are listed."""
    return float(decimals([number], 15)[0])


def one_over(below: Formula) -> Formula:
    return formula.ratio(1, [formula.number(1)], [below])


def summed(terms: Iterable[tuple[Number, Formula | None]]) -> Formula:
    """Constants times formulas, the positive terms first."""
    shown = []
    for weight, factor in sorted(terms, key=lambda term: -(sign(term[0]) or 0)):
        size = scale(fmpq(direction := sign(weight) or 1), weight)
        times = [] if factor and size == ONE else [constant(size)]
        if factor and times and "/" in as_text(times[0]):
            times = [formula.brackets("()", times[0])]
        shown.append(formula.ratio(direction, [*times, *filter(None, [factor])]))
    return formula.total(shown) if shown else formula.number(0)


def constant(number: Number, digits: int = _DIGITS, longest: int = 5) -> Formula:
    """Exact if it is a short decimal or has so few characters, and otherwise marked as rounded."""
    if shown := short(number, longest, digits=longest):
        return shown
    text = label_text(as_python(number)) if isinstance(number, fmpq) and number.height_bits() < 40 else ""
    is_short = re.fullmatch(r"-?[\d.]{1,8}", text)
    return formula.number(text) if is_short else formula.rounded(decimals([number], digits)[0])


def digits_between(numbers: Iterable[Number]) -> int:
    """Enough to tell them apart."""
    different = list(dict.fromkeys(numbers))
    for digits in range(_DIGITS, _MOST_DIGITS):
        if len(set(decimals(different, digits))) == len(different):
            return digits
    raise TooLongError


def unit_of(weights: Weights) -> Number:
    """What to divide weights by: down to small integers, or to a total size of 1."""
    total = add(scale(fmpq(sign(weight) or 0), weight) for weight in weights.values())
    shares = [div(weight, total) for weight in weights.values()]
    content = abs(reduce(fmpq.gcd, cast(list[fmpq], shares), ZERO)) if all_rational(shares) else ZERO
    return scale(content, total) if content and content.q < 100_000 else total or ONE


def _base(power: Number) -> Number | None:
    """b, if it is b**x for a parameter x."""
    if len(parameters_of([power])) == 1 and short(power):
        with suppress(UnprovenError):
            first, *others = exponentials(power)
            return None if others or first.coefficient != ONE else first.base
    return None
