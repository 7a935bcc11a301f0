"""Proofs in one parameter by enclosures, on the simplest number that has the same sign."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import div, log, product, scale, sub
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Node, Number, is_constant
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import RELATIONS, Argument, Reason, kept_product
from rsa_exact.prover.clearing import Clearing, exponentials
from rsa_exact.prover.numerator import Numerator
from rsa_exact.prover.portrait import Painter, Piece, Portrait, Stretch
from rsa_exact.prover.wording import count, in_words
from rsa_exact.query.statement import NEGATIVE, POSITIVE
from rsa_exact.render.document import Document
from rsa_exact.support.deadline import OutOfTimeError

_MOST_CLEARED_TERMS = 60


class Reduction(NamedTuple):
    """The number is rest * core * square**2, where the rest has an evident sign."""

    number: Number
    rest: Number
    core: Number
    square: Number = ONE
    whole: Collection[Node] = ()
    introduce: Callable[[Document, str], object] | None = None


def reductions(
    argument: Argument, number: Number, clearings: Iterable[Clearing | None], numerator: Numerator | None
) -> Iterator[Reduction]:
    for clearing in filter(None, clearings):
        doubtful = clearing.doubtful()
        if doubtful and all(factor.exponent > 0 for factor in doubtful):
            core = product(factor.number for factor in doubtful if factor.exponent % 2)
            square = product(factor.number for factor in doubtful for _ in range(factor.exponent // 2))
            is_plain = all(is_constant(base) or times == ONE for base, times in clearing.cleared.generators)
            is_short = sum(len(factor.polynomial) for factor in doubtful) <= _MOST_CLEARED_TERMS
            if square != ONE or (is_short and (is_plain or clearing.whole)):
                introduce = partial(clearing.introduce, factors=doubtful)
                yield Reduction(
                    number, clearing.form(without=doubtful), core, square, clearing.whole, introduce
                )
    if numerator and argument.signs(numerator.divisor) in (POSITIVE, NEGATIVE) and numerator.divisor != ONE:
        yield Reduction(
            number, kept_product([(numerator.divisor, -1)]), numerator.total, whole=numerator.whole
        )
    yield Reduction(number, ONE, number)


def by_enclosures(
    argument: Argument, candidates: Iterator[Reduction]
) -> tuple[Reason | None, Portrait | None]:
    best = None
    for reduction in candidates:
        try:
            argument.deadline.check()
            if (found := _portray(argument, reduction)) is None:
                continue
            portrait, painter = found
            if best is None or portrait.is_complete:
                best = portrait
            if portrait.is_complete and portrait.signs not in RELATIONS:
                break
            certify = partial(_certify, argument, reduction, painter)
            if portrait.is_complete and (reason := argument.attempt(certify)):
                return reason, portrait
        except OutOfTimeError:
            break
    return None, best


def _portray(argument: Argument, reduction: Reduction) -> tuple[Portrait, Painter | None] | None:
    _, rest, core, square, *_ = reduction
    signs = argument.signs(product([rest, core]) if is_constant(core) else rest)
    if signs not in (POSITIVE, NEGATIVE):
        return None
    painter = None if is_constant(core) else Painter(argument, core)
    portrait = (painter.portrait() if painter else Portrait([Stretch(None, None, 1)], [])).times(min(signs))
    if is_constant(square):
        return portrait, painter
    touching = Painter(argument, square).portrait()
    if len(touching.roots) == 1:
        touching.roots[0].formula = argument.attempt(lambda: _only_root(square))
    merged = _with_roots(portrait, touching) if portrait.is_complete and touching.is_complete else None
    return (merged, painter) if merged else None


def _only_root(number: Number) -> Number | None:
    """The root of a * b**x - c * d**x, in closed form."""
    terms = exponentials(number)
    require(len(terms) == 2, "it has more terms")
    (first_rate, _, first), (second_rate, _, second) = terms
    return div(log(div(scale(MINUS_ONE, second), first)), sub(first_rate, second_rate))


def _with_roots(portrait: Portrait, touching: Portrait) -> Portrait | None:
    """The portrait with further roots, at which the sign does not change."""
    for root in (*portrait.roots, *touching.roots):
        root.refine(40)
    new = [
        root
        for root in touching.roots
        if not any(root.exact is not None and root.exact == r.exact for r in portrait.roots)
    ]
    roots = sorted([*portrait.roots, *new], key=lambda root: root.lower)
    if any(a.upper >= b.lower for a, b in pairwise(roots)):
        return None
    signs, stretches = iter(stretch.sign for stretch in portrait.stretches), list[Stretch]()
    for lower, upper in zip([None, *roots], [*roots, None]):
        stretches.append(Stretch(lower, upper, stretches[-1].sign if lower in new else next(signs)))
    return Portrait(stretches, roots)


def _certify(argument: Argument, reduction: Reduction, painter: Painter | None) -> Reason | None:
    number, rest, core, square, whole, introduce = reduction
    if painter and not painter.certify(painter.portrait().signs):
        return None
    if not is_constant(square) and not (touching := Painter(argument, square)).portrait().roots:
        touching.certify(touching.portrait().signs)
    signs = argument.rewrite(number, kept_product([(rest, 1), (core, 1), (square, 2)]), whole)

    def explain(subject: str) -> Document:
        document = Document()
        if introduce:
            introduce(document, subject)
        if not is_constant(square):
            document.paragraph("A square is never negative.")
        if painter and signs:
            document.paragraph(_describe(painter.name, painter.pieces, "it" if introduce else subject))
            document.paragraph(f"So {subject} is {in_words(signs)} inside the range.")
        return document

    return Reason(signs, "enclosures" if painter else "a square", explain) if signs else None


def _describe(name: str, pieces: list[Piece], subject: str) -> str:
    sentences = []
    middle = len(pieces)
    for piece in pieces:
        near = piece.method.get("near")
        if near and (piece.lower is None or piece.upper is None or "inf" not in near):
            middle -= 1
            if "inf" in near:
                place = (
                    f"From {name} = {piece.lower} on" if near == "inf" else f"Up to {name} = {piece.upper}"
                )
            else:
                place = f"Between {name} = {piece.lower} and {piece.upper}"
            sentences.append(f"{place}, its leading term as {name} -> {near} outweighs all the rest.")
    opening = f"Exact expansions and interval arithmetic follow {subject} over the whole range."
    rest = f"{'What is left' if sentences else 'The range'} is cut into {count(middle, 'interval')}"
    closing = f"{rest}, and on each an enclosure of all its values stays on one side of 0."
    return " ".join([opening, *sentences, closing])
