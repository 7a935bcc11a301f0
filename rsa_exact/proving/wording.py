"""Numbers as they appear in a proof for people."""

from __future__ import annotations

from collections.abc import Sequence

from rsa_exact.algebra.arithmetic import div, mul
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import ONE, Node, Number, parameters_of
from rsa_exact.claims.statement import Signs
from rsa_exact.context import Context
from rsa_exact.proving.argument import RELATIONS
from rsa_exact.proving.numerator import Speaker, Terms, separate, speakers
from rsa_exact.render import formula
from rsa_exact.render.document import EQUALS, Document, Inline, Math
from rsa_exact.render.forms import closed_forms, size

_LONGEST = 110  # characters of a formula inside a proof
_MOST_SPEAKERS = 12

_WORDS = {">": "positive", "<": "negative", ">=": "never negative", "<=": "never positive", "==": "0"}


def in_words(signs: Signs) -> str:
    return _WORDS[RELATIONS[signs]]


def relation(symbol: str) -> Math:
    return Math(f" {symbol} ", {"<=": r"\le", ">=": r"\ge", "==": "="}.get(symbol, symbol))


def short(number: Number, longest: int = _LONGEST, digits: int = 20) -> Math | None:
    """The number's formula, if it is short enough to read."""
    if size([number]) > longest:
        return None
    (form,), terms = closed_forms([number], Context(), max_digits=digits)
    return Math.of(form) if form and not terms and len(formula.text(form)) <= longest else None


def value(constant: Number, digits: int = 6) -> Math:
    """Exact if that is short, and otherwise a decimal that is marked as rounded."""
    if exact := short(constant, 24):
        return exact
    (rounded,) = decimals([constant], digits)
    return Math(f"~{rounded}", rf"{{\approx}}\,\mathrm{{{rounded}}}")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class SpeakerNames:
    """s1, s2, ... for the speaker terms of a linear combination, in the model's order."""

    def __init__(self, terms: Terms, context: Context) -> None:
        self.speakers: dict[Node | None, Speaker] = {p: s for p, s in speakers(context).items() if p in terms}
        self.is_linear = all(part is None or part in self.speakers for part in terms)
        self.is_listable = self.is_linear and len(self.speakers) <= _MOST_SPEAKERS
        family = formula.free_family("s", parameters_of(part for part in terms if part))
        self.forms = {part: formula.name(family, index) for index, part in enumerate(self.speakers, 1)}

    def name(self, part: Node | None) -> Math:
        return Math.of(self.forms[part])

    def weights(self, terms: Terms) -> Terms:
        """The coefficient of each speaker's whole probability."""
        return {p: div(c, separate(self.speakers[p].probability)[0]) if p else c for p, c in terms.items()}

    def definitions(self, document: Document) -> Document:
        for part, (probability, meaning) in self.speakers.items():
            form = short(probability, 70)
            document.equation(self.name(part), EQUALS, meaning, *([EQUALS, form] if form else []))
        return document


def combination(weights: Sequence[tuple[Number, Inline | None]], signs: Sequence[int]) -> list[Inline]:
    """A sum of constants times names, the positive terms first. None is the name of 1."""
    parts: list[Inline] = []
    for (weight, name), sign in sorted(zip(weights, signs), key=lambda pair: -pair[1]):
        magnitude = mul(weight, ONE * sign)
        if parts or sign < 0:
            parts.append(Math(" - " if parts else "-", "-") if sign < 0 else Math(" + ", "+"))
        if name is None or magnitude != ONE:
            shown = value(magnitude)
            is_sum = " " in shown.text and name is not None
            parts.append(Math(f"({shown.text})", rf"\left({shown.latex}\right)") if is_sum else shown)
            parts += [Math("*", r"\cdot")] * (name is not None)
        parts += [name] if name else []
    return parts
