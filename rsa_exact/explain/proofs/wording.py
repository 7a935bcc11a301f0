"""Numbers as they appear in a proof for people."""

from __future__ import annotations

from collections.abc import Sequence

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import Node, Number, walk
from rsa_exact.query.conditions import Signs
from rsa_exact.query.ranges import plain
from rsa_exact.query.statement import Statement
from rsa_exact.render.blocks import separated
from rsa_exact.render.closed_forms import closed_form, size
from rsa_exact.render.composing import Composer
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import Formula, rounded
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed, typed_settings

_LONGEST = 110  # characters of a formula inside a proof
_LONGEST_IN_FULL = 2_000
MOST_LISTED = 12

_WORDS = {(1,): "positive", (-1,): "negative", (0, 1): "never negative", (-1, 0): "never positive", (0,): "0"}


def in_words(signs: Signs) -> str:
    return _WORDS[tuple(sorted(signs))]


def short(number: Number, longest: int = _LONGEST, digits: int = 20) -> Formula | None:
    """The number's formula, if it is short enough to read."""
    if size([number]) > longest:
        return None
    form = closed_form(number, digits)
    return form if form and len(as_text(form)) <= longest else None


def in_full(number: Number) -> str | None:
    """As a claim can state it, with no named terms, unless that is far too long."""
    lengths: dict[Node, int] = {}
    for node in walk([number]):
        lengths[node] = 1 + sum(lengths[child] for child in node.children)
    if max(lengths.values(), default=0) > _LONGEST_IN_FULL:
        return None
    return as_text(short(number, _LONGEST_IN_FULL, digits=1000) or Composer([number], None).rows[0])


def value(constant: Number, digits: int = 6) -> Formula:
    """Exact if that is short, and otherwise a decimal that is marked as rounded."""
    return short(constant, 24, digits=6) or rounded(decimals([constant], digits)[0])


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def prose(text: str, *formulas: Formula | str) -> list[Inline]:
    """The text with a formula at each {}. One that is a str is typed."""
    first, *rest = text.split("{}")
    shown = (typed(found) if isinstance(found, str) else found for found in formulas)
    return [first, *(part for pair in zip(shown, rest, strict=True) for part in pair)]


def sentence(opening: str, formulas: Sequence[str], between: str) -> list[Inline]:
    """It lists the formulas, and has a full stop unless it ends in the dots of a decimal."""
    listed = separated(between, ([typed(text)] for text in formulas))
    return [opening, *listed, "." * (not formulas[-1].endswith("..."))]


def fixed_in(statement: Statement) -> dict[str, str]:
    """What has one value in the model, or is given one by the ranges."""
    return {**statement.source.fixed, **{name: plain(x) for name, x in statement.points.items()}}


def fixed(statement: Statement) -> Document:
    """What a verdict rests on. It is empty if nothing is fixed, and something is free."""
    sentences: list[Inline] = []
    if values := fixed_in(statement):
        sentences += ["Fixed: ", *typed_settings(values), "."]
    if len(statement.ranges) == len(statement.points):
        sentences.append(" " * bool(sentences) + "The claim has no free parameter.")
    return Document().paragraph(*sentences) if sentences else Document()
