"""What LaTeX and MathML share: mathematics in two dimensions, with scripts and stacked fractions."""

from __future__ import annotations

import copy
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence

from rsa_exact.render import formula as tree
from rsa_exact.render.formula import GREEK, Formula
from rsa_exact.render.notations.printer import ATOM, POWER, PRODUCT, SUM, Printed, Printer

_SUBSCRIPTED = re.compile(rf"([^_]|{'|'.join(sorted(GREEK))})_(.+)|([A-Za-z]+)([0-9]+)")  # p_inverse, L1


class Typesetter(Printer):
    # For str.format: number, sub, sup, frac, sqrt, function, series, sum, lim, max.
    templates: Mapping[str, str]
    reaching = ("over", "series")
    rather_not_break = ""  # marks a place where a line ends if it must
    is_small = False  # in a script, where a fraction takes a slash

    @abstractmethod
    def letters(self, word: str) -> str:
        """A variable's name."""

    @abstractmethod
    def upright(self, text: str) -> str: ...

    def fits(self, formula: Formula) -> bool:
        """Whether it may be set in one piece, which no line can break."""
        return True

    def fill(self, template: str, *parts: object) -> str:
        return self.templates[template].format(*parts)

    def script(self, formula: Formula) -> str:
        small = copy.copy(self)
        small.is_small = True
        return small(formula)

    def number(self, formula: Formula) -> Printed:
        digits = formula.label
        if "/" in digits or digits[0] == "-":
            return self.ratio(tree.ratio(digits, []))
        mantissa, _, exponent = digits.partition("e")
        if exponent:
            scale = tree.power(tree.number(10), tree.number(int(exponent)))
            return self.product([tree.number(mantissa), scale])
        return Printed(self.fill("number", digits.removesuffix("...")) + self.sign("...") * ("..." in digits))

    def name(self, formula: Formula) -> Printed:
        family, index = formula.label
        stem = family.rstrip("'")
        if index is None and (match := _SUBSCRIPTED.fullmatch(stem)):
            code = self.fill("sub", self._word(match[1] or match[3]), self._word(match[2] or match[4]))
        elif index is None:
            code = self._word(stem)
        else:
            below = self.script(index if isinstance(index, Formula) else tree.number(index))
            code = self.fill("sub", self._word(stem), below)
        primes = self.sign("'") * (len(family) - len(stem))
        return Printed(self.fill("sup", code, primes), POWER) if primes else Printed(code)

    def euler(self, formula: Formula) -> Printed:
        return Printed(self.letters("e"))

    def words(self, formula: Formula) -> Printed:
        return Printed(self.upright(formula.label))

    def power(self, formula: Formula) -> Printed:
        base, exponent = formula.parts
        if not self.fits(exponent):
            return Printed(self(base, ATOM) + self.sign("**") + self(exponent, ATOM), POWER)
        return Printed(self.fill("sup", self(base, ATOM), self.script(exponent)), POWER)

    def call(self, formula: Formula) -> Printed:
        (argument,) = formula.parts
        if formula.label == "exp" and self.fits(argument) and _is_plain(argument):
            return self.power(tree.power(tree.EULER, argument))
        if formula.label == "sqrt" and self.fits(argument):
            return Printed(self.fill("sqrt", self(argument)), POWER)
        if formula.label == "sqrt":
            return self.power(tree.power(argument, tree.number("1/2")))
        head = self.sign("Gamma") if formula.label == "gamma" else self.fill("function", formula.label)
        return Printed(head + self(tree.brackets("()", argument)), POWER)

    def series(self, formula: Formula) -> Printed:
        index, first, last = formula.label
        under = self.script(tree.row(tree.name(index), "=", tree.number(first)))
        return Printed(self.fill("series", under, last) + self.term(formula.parts[0]), SUM)

    def over(self, formula: Formula) -> Printed:
        term, under = formula.parts
        if len(under.parts) > 1 and not self.fits(tree.row(under, under)):  # a sign for each half
            commas = [at for at, part in enumerate(under.parts) if part == tree.operator(",")]
            if commas and formula.label != "lim":
                cut = commas[len(commas) // 2]
                inner = tree.over([tree.row(*under.parts[cut + 1 :])], term, formula.label)
                return self.over(tree.over([tree.row(*under.parts[:cut])], inner, formula.label))
        gap = self.rather_not_break * (not self.fits(formula))
        return Printed(self.fill(formula.label, self.script(under)) + gap + self.term(term), SUM)

    def quotient(self, above: Sequence[Formula], below: Sequence[Formula]) -> Printed:
        top, bottom = tree.ratio(1, above), tree.ratio(1, below)
        if self.is_small or not (self.fits(top) and self.fits(bottom)):
            return super().quotient(above, below)
        return Printed(self.fill("frac", self(top), self(bottom)), PRODUCT)

    def _word(self, word: str) -> str:
        if word.isascii() and word.isdigit():
            return self.fill("number", word)
        return self.letters(word) if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", word) else self.upright(word)


def _is_plain(formula: Formula) -> bool:
    """Whether it reads well as an exponent."""
    return formula.kind not in ("over", "applied") and all(map(_is_plain, formula.parts))
