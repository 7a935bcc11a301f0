"""What all notations share: where a formula needs brackets, and the order of its terms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from rsa_exact.render.formula import Formula, row, sides

SUM, PRODUCT, POWER, ATOM = range(4)


class Printed(NamedTuple):
    code: str
    binding: int = ATOM  # how tightly it holds together


class Printer(ABC):
    """It has a method for each kind of formula."""

    reaching: tuple[str, ...] = ("over",)  # the kinds that take in all the factors after them

    def __call__(self, formula: Formula, binding: int = SUM) -> str:
        """In brackets, if it binds less tightly than this."""
        printed = self.printed(formula)
        return printed.code if printed.binding >= binding else self.enclosed("()", printed.code, formula)

    def printed(self, formula: Formula) -> Printed:
        printed: Printed = getattr(self, formula.kind)(formula)
        return printed

    @abstractmethod
    def enclosed(self, pair: str, code: str, inside: Formula) -> str: ...

    @abstractmethod
    def sign(self, spelling: str) -> str:
        """An operator between its operands. "neg" and "about" are the minus and the ~ before one."""

    @abstractmethod
    def times(self, factors: Sequence[str]) -> str: ...

    def sum(self, formula: Formula) -> Printed:
        """It starts with a positive term, if it has one."""
        terms, negation = list(map(self, formula.parts)), self.sign("neg")
        if terms[0].startswith(negation):
            terms.sort(key=lambda term: term.startswith(negation))
        minus, plus = self.sign("-"), self.sign("+")
        signed = (minus + t.removeprefix(negation) if t.startswith(negation) else plus + t for t in terms[1:])
        return Printed(terms[0] + "".join(signed), SUM)

    def ratio(self, formula: Formula) -> Printed:
        is_negative, above, below = sides(formula)
        if not is_negative and not below and len(above) == 1:
            return self.printed(above[0])
        printed = self.quotient(above, below) if below else self.product(above)
        return Printed(self.sign("neg") + printed.code, SUM) if is_negative else printed

    def product(self, factors: Sequence[Formula]) -> Printed:
        """A sum over a variable needs no brackets as the last factor, and then reaches to the end."""
        *others, last = factors
        is_open = last.kind in self.reaching
        codes = [*(self(factor, PRODUCT) for factor in others), self(last, SUM if is_open else PRODUCT)]
        return Printed(self.times(codes), SUM if is_open else PRODUCT)

    def quotient(self, above: Sequence[Formula], below: Sequence[Formula]) -> Printed:
        """With a slash."""
        dividend = self.times([self(factor, PRODUCT) for factor in above])
        divisor = self.times([self(factor, POWER) for factor in below])
        if len(below) > 1:
            divisor = self.enclosed("()", divisor, row(*below))
        return Printed(dividend + self.sign("/") + divisor, PRODUCT)

    def term(self, formula: Formula) -> str:
        """What follows a sign such as Σ."""
        is_negative, above, below = sides(formula) if formula.kind == "ratio" else (False, [formula], [])
        return self(formula, PRODUCT) if is_negative or below else self.product(above).code

    def rounded(self, formula: Formula) -> Printed:
        return Printed(self.sign("about") + self(formula._replace(kind="number")), PRODUCT)

    def operator(self, formula: Formula) -> Printed:
        return Printed(self.sign(formula.label))

    def brackets(self, formula: Formula) -> Printed:
        return Printed(self.enclosed(formula.label, self(formula.parts[0]), formula.parts[0]))

    def applied(self, formula: Formula) -> Printed:
        return Printed("".join(map(self, formula.parts)))

    def row(self, formula: Formula) -> Printed:
        if len(formula.parts) == 1:
            return self.printed(formula.parts[0])
        return Printed("".join(map(self, formula.parts)), SUM)
