"""Numbers as they appear in a proof for people."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property, reduce
from typing import cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import div, scale
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import ONE, Node, Number, parameters_of
from rsa_exact.algebra.weights import all_rational
from rsa_exact.distributions.context import Context
from rsa_exact.prover.argument import RELATIONS
from rsa_exact.prover.numerator import Terms, separate, speakers
from rsa_exact.query.statement import Signs
from rsa_exact.render import formula
from rsa_exact.render.closed_forms import closed_forms, size
from rsa_exact.render.document import EQUALS, Document, Inline, Math
from rsa_exact.render.notations.text import as_text

_LONGEST = 110  # characters of a formula inside a proof
MOST_LISTED = 12

_WORDS = {">": "positive", "<": "negative", ">=": "never negative", "<=": "never positive", "==": "0"}


def in_words(signs: Signs) -> str:
    return _WORDS[RELATIONS[signs]]


def order(sign: int) -> Math:
    symbol = ">" if sign > 0 else "<"
    return Math(f" {symbol} ", symbol)


def cancellation(subject: str) -> Document:
    return Document().paragraph(f"Over a common denominator, every term of {subject} cancels.")


def short(number: Number, longest: int = _LONGEST, digits: int = 20) -> Math | None:
    """The number's formula, if it is short enough to read."""
    if size([number]) > longest:
        return None
    (form,), terms = closed_forms([number], Context(), max_digits=digits)
    return Math.of(form) if form and not terms and len(as_text(form)) <= longest else None


def value(constant: Number, digits: int = 6) -> Math:
    """Exact if that is short, and otherwise a decimal that is marked as rounded."""
    if exact := short(constant, 24):
        return exact
    (rounded,) = decimals([constant], digits)
    return Math(f"~{rounded}", rf"{{\approx}}\,\mathrm{{{rounded}}}")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def sentence(text: str) -> str:
    """With a full stop, unless it ends in the dots of a decimal."""
    return text if text.endswith("...") else text + "."


class LinearForm:
    """A sum of speaker terms, called s1, s2, ... in the model's order, and scaled to be read."""

    def __init__(self, terms: Terms, context: Context, sign_of: Callable[[Number], int]) -> None:
        self.terms, self.sign_of = {part: c for part, c in terms.items() if sign_of(c)}, sign_of
        self.speakers = {part: s for part, s in speakers(context).items() if part in self.terms}
        self.is_linear = all(part is None or part in self.speakers for part in self.terms)
        self.is_listable = self.is_linear and len(self.speakers) <= MOST_LISTED
        # The coefficient of each speaker's whole probability, and last the constant.
        self.weights = {
            part: div(terms[part], separate(s.probability)[0]) for part, s in self.speakers.items()
        }
        self.weights |= {None: terms[None]} if None in self.terms else {}
        family = formula.free_family("s", parameters_of(part for part in terms if part))
        self.names = {part: Math.of(formula.name(family, i)) for i, part in enumerate(self.speakers, 1)}

    @cached_property
    def unit(self) -> Number:
        """What the weights are divided by: down to small integers, or else to a first weight of 1."""
        first = next(iter(self.weights.values()))
        first = scale(fmpq(self.sign_of(first)), first)
        ratios = [div(weight, first) for weight in self.weights.values()]
        content = reduce(fmpq.gcd, cast(list[fmpq], ratios)) if all_rational(ratios) else ONE
        return scale(content, first) if content.q < 10_000 else first

    def written(self, values: Mapping[Node | None, Math] | None = None) -> list[Inline]:
        """The positive terms first. `values` stand in for the names."""
        parts: list[Inline] = []
        for part, weight in sorted(self.weights.items(), key=lambda pair: -self.sign_of(pair[1])):
            sign = self.sign_of(weight)
            magnitude = scale(fmpq(sign), div(weight, self.unit))
            if parts or sign < 0:
                parts.append(Math(" - " if parts else "-", "-") if sign < 0 else Math(" + ", "+"))
            if part is None:
                parts.append(value(magnitude))
                continue
            parts += [] if magnitude == ONE else [_factor(value(magnitude)), Math("*", r"\cdot")]
            parts.append(_factor(values[part]) if values else self.names[part])
        return parts

    def stated(self, subject: str) -> Document:
        opening = f"Apart from a positive factor, {subject} is"
        if not self.is_listable:
            kind = "speaker term" if self.is_linear else "term"
            return Document().paragraph(
                f"{opening} a sum of {count(len(self.terms), kind)} with fixed coefficients."
            )
        document = Document().paragraph(opening).equation(*self.written())
        for part, (probability, meaning) in self.speakers.items():
            if len(document.blocks) == 2:
                document.paragraph("where")
            form = short(probability, 70)
            document.equation(self.names[part], EQUALS, meaning, *([EQUALS, form] if form else []))
        return document


def _factor(shown: Math) -> Math:
    if " " in shown.text.lstrip("~"):
        return Math(f"({shown.text})", rf"\left({shown.latex}\right)")
    return Math(f"({shown.text})", shown.latex) if "/" in shown.text else shown
