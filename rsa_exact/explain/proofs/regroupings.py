"""Proofs that regroup a sum of speaker terms into positive gaps, with every term and every reason shown."""

from __future__ import annotations

import re
from collections.abc import Sequence

from flint import fmpq

from rsa_exact.algebra.arithmetic import div, mul, product
from rsa_exact.algebra.nodes import ONE, Number, is_constant
from rsa_exact.explain.proofs.means import bounded_mean
from rsa_exact.explain.proofs.speaker_sums import (
    BAYES,
    Notation,
    approximately,
    constant,
    one_over,
    summed,
    unit_of,
)
from rsa_exact.explain.proofs.wording import in_words, prose
from rsa_exact.prover.reasons import Gap, Gaps, Odds, Regrouping
from rsa_exact.prover.weights import combined
from rsa_exact.query.statement import Statement
from rsa_exact.query.syntax import agents_in, parse_query
from rsa_exact.render import formula
from rsa_exact.render.blocks import separated
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS, Formula, row
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed

_MOST_REASONS = 3  # on one line
_LINE = 90  # characters
_TWO_CHOICES = (
    "The priors cancel. Each x is in proportion to the likelihood of her choice, summed over what her "
    "listener infers, and each y to that of the rival. What the sides share, such as his normalisers, is {}."
)
_CROSSED = "So the first is the larger if {}. Multiplied out, the products of speaker terms cancel, and {} is"


def regrouping(reason: Regrouping, subject: str, statement: Statement) -> Document:
    sums = [reason.normaliser, *(side.weights for side in reason.sides), reason.weights]
    notation, document, unit = Notation(sums, statement), Document(), unit_of(reason.weights)
    if mean := bounded_mean(reason, notation):
        return mean
    total, scale = formula.name(formula.free_family("Z", statement.main.box)), unit_of(reason.normaliser)
    for label, weights, is_over in reason.sides:
        shown = (
            formula.ratio(1, [notation.total(weights, scale)], [total])
            if is_over
            else notation.total(weights)
        )
        is_fixed = weights.keys() <= {ONE} and not is_over and re.fullmatch(r"L[1-9]\d*\([^()]*\)", label)
        is_named = as_text(shown) in map(as_text, notation.names.values())
        if any(agents_in(parse_query(label))) and not is_named:
            document.equation(typed(label), EQUALS, shown, note="no parameter changes it" * bool(is_fixed))
    opening: list[Inline] = [f"Apart from a {in_words(reason.signs)} factor, {subject} is"]
    if is_normalised := any(side.is_normalised for side in reason.sides):
        document = Document().paragraph(BAYES if notation.situations else "Written out,").extend(document)
        document.equation(total, EQUALS, notation.total(reason.normaliser, scale))
        unit = scale if constant(div(scale, unit)).kind == "rounded" else unit
        times = summed([(div(scale, mul(unit, fmpq(min(reason.signs)))), total)])
        opening = [*prose(f"Times {{}}, which is {in_words(reason.signs)}, ", times), f"{subject} is"]
    elif reason.sides and 1 in reason.signs and reason.normaliser == {ONE: ONE}:
        unit, opening = ONE, [f"{subject[0].upper()}{subject[1:]} is"]
    if notation.names:
        has_constant = is_normalised and ONE in reason.normaliser
        document.paragraph("where" if document.blocks else "Let").extend(notation.definitions(has_constant))
    return document.paragraph(*opening).extend(_regrouped(reason, notation, unit))


def odds(reason: Odds, subject: str, statement: Statement) -> Document:
    notation, document = Notation([*reason.choices, *reason.rivals], statement), Document()
    x, y, shared = (formula.free_family(family, statement.main.box) for family in "xyC")
    xs, ys = ([formula.name(family, i) for i in (1, 2)] for family in (x, y))
    document.paragraph("On each side the speaker has two choices, so")
    for label, below, above in zip(reason.labels, xs, ys):
        base = formula.ratio(1, [formula.name(shared), above], [below])
        rival = formula.power(base, notation.factor(reason.exponent))
        document.equation(typed(label), EQUALS, one_over(formula.total([formula.number(1), rival])))
    document.paragraph(*prose(_TWO_CHOICES, shared))
    units = [unit_of(choice) for choice in reason.choices]
    rival_unit = unit_of(combined([(div(ONE, units[0]), reason.rivals[0])]))
    for i, unit in enumerate(units):
        document.equation(xs[i], EQUALS, notation.total(reason.choices[i], unit))
        document.equation(ys[i], EQUALS, notation.total(reason.rivals[i], mul(unit, rival_unit)))
    document.paragraph("where").extend(notation.definitions())
    first, second = formula.ratio(1, [xs[0], ys[1]]), formula.ratio(1, [xs[1], ys[0]])
    document.paragraph(*prose(_CROSSED, row(first, ">", second), row(first, "-", second)))
    return document.extend(_regrouped(reason, notation, product([*units, rival_unit])))


def _regrouped(reason: Gaps, notation: Notation, unit: Number) -> Document:
    def bracket(gap: Gap) -> Formula | None:
        if not gap.smaller:
            return None if gap.larger == ONE else notation.factor(gap.larger)
        return formula.brackets(
            "()", summed([(ONE, notation.factor(gap.larger)), (-ONE, notation.factor(gap.smaller))])
        )

    whole, compared = notation.total(reason.weights, unit), [gap for gap in reason.gaps if gap.smaller]
    if not compared:
        return Document().equation(whole).paragraph("Each of its terms is positive.")
    document, gaps = Document(), summed((div(gap.weight, unit), bracket(gap)) for gap in reason.gaps)
    if len(reason.gaps) == 1 and reason.gaps[0].weight == unit:
        document.equation(whole)
    elif len(as_text(row(whole, gaps))) < _LINE:
        document.equation(whole, EQUALS, gaps)
    else:
        document.equation(whole).equation(EQUALS, gaps)
    is_rounded = any(leaf.kind == "rounded" for leaf in formula.leaves(whole))
    if (
        is_rounded
        and compared == reason.gaps
        and not any(map(is_constant, (x for g in compared for x in g[1:3])))
    ):
        document.paragraph(
            "The exact weights add up to 0, since equal speaker terms would make the sides equal."
        )
    document.paragraph("That is positive, since")
    for gap in compared:
        document.equation(_stated(gap, notation), note=_why(gap, notation))
    return document


def _stated(gap: Gap, notation: Notation) -> Formula:
    larger, smaller = notation.factor(gap.larger), notation.factor(gap.smaller)
    return row(smaller, "<", larger) if is_constant(gap.larger) else row(larger, ">", smaller)


def _why(gap: Gap, notation: Notation) -> Sequence[Inline]:
    _, larger, smaller, because = gap
    if not because:
        ratio = div(larger, smaller)
        if larger in notation.names and smaller in notation.names:
            shown = Notation([[ratio]], notation.statement).factor(ratio)
            return [
                "because the normaliser cancels in their ratio, which is ",
                row(shown, ">", formula.number(1)),
            ]
        if is_constant(larger) or is_constant(smaller):
            return [] if ONE in (larger, smaller) else ["that is its value at the end of the range"]
        bases = [
            approximately(notation.bases[power]) for power in (larger, smaller) if power in notation.bases
        ]
        return ["because its base is the larger"] * (len(bases) == 2 and bases[0] > bases[1])
    if not any(inner.smaller for inner in because):
        is_plain = larger == ONE and notation.situations
        if larger in notation.names and smaller in notation.names:
            return prose(
                "because the denominator of {} has all of that of {}, and more",
                *map(notation.factor, (smaller, larger)),
            )
        return ["because she has something else to say" if is_plain else "because every power is positive"]
    pairs = [inner for inner in because if inner.smaller]
    if len(pairs) > _MOST_REASONS and is_constant(smaller) and all(inner.larger == ONE for inner in pairs):
        return ["because each power in its denominator is below 1"]
    if len(pairs) <= _MOST_REASONS or is_constant(larger) or is_constant(smaller):
        facts = separated(" and ", ([_stated(inner, notation)] for inner in pairs))
        is_at_an_end = any(is_constant(x) and x != ONE for inner in pairs for x in inner[1:3])
        return ["because ", *facts, ", its value at the end of the range" * is_at_an_end]
    matched = "because each term in the denominator of {} has a match in that of {} that is at least as large"
    return prose(matched, notation.factor(larger), notation.factor(smaller))
