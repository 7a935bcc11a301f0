"""Closed forms as an author would write them: one tidy formula if it is short, else with named terms."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple, cast

from flint import fmpq

from rsa_exact.algebra.nodes import Node, Number, Sum, is_rational, parameters_of, walk
from rsa_exact.algebra.rationals import Rationals, TooLargeError
from rsa_exact.algebra.simplifying import tidy
from rsa_exact.distributions.context import Context
from rsa_exact.render.choices import as_odds, with_choices
from rsa_exact.render.composing import Composer, NamedTerm
from rsa_exact.render.formula import Formula, number
from rsa_exact.render.notations.text import as_text
from rsa_exact.support import quotas

_SHORT = 80  # characters of a formula that needs no named terms


class ClosedForms(NamedTuple):
    rows: list[Formula | None]  # None where a number is too long to print
    terms: list[NamedTerm]  # each uses only parameters and earlier terms


def closed_forms(
    numbers: Sequence[Number], context: Context, max_digits: int = quotas.PRINTED_DIGITS
) -> ClosedForms:
    quotas.require(max_digits, quotas.NUMBER_DIGITS, "--max-digits", "use --digits for a decimal")
    rows: list[Formula | None] = [None] * len(numbers)
    rationals, bits = Rationals(max(4 * max_digits, 40_000)), max_digits * 10 // 3
    pending, hopeless = [], False
    for index, value in enumerate(numbers):
        if not is_rational(value):
            pending.append(index)
        elif isinstance(value, fmpq) or not hopeless:
            try:
                (fraction,) = [value] if isinstance(value, fmpq) else rationals([value])
                rows[index] = number(fraction) if fraction.height_bits() <= bits else None
            except TooLargeError:
                hopeless = True
    named = _in_one_style([numbers[index] for index in pending], context)
    for index, form in zip(pending, named.rows):
        rows[index] = form
    return ClosedForms(rows, named.terms)


def closed_form(number: Number, max_digits: int = quotas.PRINTED_DIGITS) -> Formula | None:
    """None if it is too long without named terms."""
    (formula,), terms = closed_forms([number], Context(), max_digits)
    return None if terms else formula


def size(numbers: Sequence[Number]) -> int:
    """The number of terms in the numbers' formulas, counting shared ones once."""
    return sum(len(node.children) for node in walk(numbers))


def _length(form: Formula | None) -> int:
    return len(as_text(form)) if form else 0


def _total_length(forms: ClosedForms) -> int:
    return sum(map(_length, forms.rows)) + sum(_length(term.form) + 6 for term in forms.terms)


def _in_one_style(numbers: Sequence[Number], context: Context) -> ClosedForms:
    alone = ClosedForms(_standing_alone(numbers) if len(numbers) <= 60 else [], [])
    if alone.rows and max(map(_length, alone.rows)) <= _SHORT:
        return alone
    named = _named(numbers, context)
    return alone if alone.rows and _total_length(alone) <= _total_length(named) else named


def _standing_alone(numbers: Sequence[Number]) -> list[Formula | None]:
    """Formulas without names, if all are small: the shortest of expanded, factored and as derived."""
    leaves: dict[Node, int] = {}
    for node in walk(numbers):
        leaves[node] = 1 + sum(leaves[child] for child in node.children)
        if leaves[node] > 150:
            return []
    cleared = list(takewhile(lambda tidied: tidied is not None, map(tidy, numbers)))
    styles = [Composer([x if _is_nested(x) else as_odds(x) for x in numbers], None).rows]
    if len(cleared) == len(numbers):
        factored = [tidy(x, is_factored=True) for x in numbers]
        both = (Composer(cast(list[Number], style), None).rows for style in (cleared, factored))
        styles.insert(0, [min(pair, key=_length) for pair in zip(*both)])
    return list(min(styles, key=lambda forms: sum(map(_length, forms))))


def _is_nested(value: Number) -> bool:
    return sum(isinstance(node, Sum) for node in walk([value])) > 1


def _named(numbers: Sequence[Number], context: Context) -> ClosedForms:
    terms = size(numbers)
    if terms > quotas.FORMULA_TERMS and not parameters_of(numbers):
        return ClosedForms([None] * len(numbers), [])
    quotas.require(
        terms, quotas.FORMULA_TERMS, "terms in these formulas", "set the parameters, or use --sweep"
    )
    composer = Composer(*with_choices(numbers, context.terms))
    return ClosedForms(list(composer.rows), composer.definitions)
