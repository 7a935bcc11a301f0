"""Proofs in one parameter by enclosures, on the simplest number that has the same sign."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import div, log, product, scale, sub
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Node, Number, is_constant, parameters_of
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import RELATIONS, Argument, kept_product
from rsa_exact.prover.charts import ChartMaker, Piece, SignChart, Stretch
from rsa_exact.prover.clearing import Clearing, exponentials
from rsa_exact.prover.numerator import Numerator
from rsa_exact.prover.reasons import Enclosures, Factorisation, Reason, Tail
from rsa_exact.query.conditions import NEGATIVE, POSITIVE
from rsa_exact.support.deadline import OutOfTimeError

_MOST_CLEARED_TERMS = 60


class Reduction(NamedTuple):
    """The number is rest * core * square**2, where the rest has an evident sign."""

    number: Number
    rest: Number
    core: Number
    square: Number = ONE
    whole: Collection[Node] = ()
    factorisation: Factorisation | None = None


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
                rest, factorisation = clearing.form(without=doubtful), clearing.factorisation(doubtful)
                yield Reduction(number, rest, core, square, clearing.whole, factorisation)
    if numerator and argument.signs(numerator.divisor) in (POSITIVE, NEGATIVE) and numerator.divisor != ONE:
        yield Reduction(
            number, kept_product([(numerator.divisor, -1)]), numerator.total, whole=numerator.whole
        )
    yield Reduction(number, ONE, number)


def by_enclosures(
    argument: Argument, candidates: Iterator[Reduction]
) -> tuple[Reason | None, SignChart | None]:
    best = None
    for reduction in candidates:
        try:
            argument.deadline.check()
            if (found := _charted(argument, reduction)) is None:
                continue
            chart, maker = found
            if best is None or chart.is_complete:
                best = chart
            if chart.is_complete and chart.signs not in RELATIONS:
                break
            certify = partial(_certify, argument, reduction, maker)
            if chart.is_complete and (reason := argument.attempt(certify)):
                return reason, chart
        except OutOfTimeError:
            break
    return None, best


def _charted(argument: Argument, reduction: Reduction) -> tuple[SignChart, ChartMaker | None] | None:
    _, rest, core, square, *_ = reduction
    signs = argument.signs(product([rest, core]) if is_constant(core) else rest)
    if signs not in (POSITIVE, NEGATIVE):
        return None
    maker = None if is_constant(core) else ChartMaker(argument, core)
    chart = (maker.chart() if maker else SignChart([Stretch(None, None, 1)], [])).times(min(signs))
    if is_constant(square):
        return chart, maker
    touching = ChartMaker(argument, square).chart()
    if len(touching.roots) == 1:
        touching.roots[0].formula = argument.attempt(lambda: _only_root(square))
    merged = _with_roots(chart, touching) if chart.is_complete and touching.is_complete else None
    return (merged, maker) if merged else None


def _only_root(number: Number) -> Number | None:
    """The root of a * b**x - c * d**x, in closed form."""
    terms = exponentials(number)
    require(len(terms) == 2, "it has more terms")
    (first_rate, _, first), (second_rate, _, second) = terms
    return div(log(div(scale(MINUS_ONE, second), first)), sub(first_rate, second_rate))


def _with_roots(chart: SignChart, touching: SignChart) -> SignChart | None:
    """The chart with further roots, at which the sign does not change."""
    for root in (*chart.roots, *touching.roots):
        root.refine(40)
    new = [
        root
        for root in touching.roots
        if not any(root.exact is not None and root.exact == r.exact for r in chart.roots)
    ]
    roots = sorted([*chart.roots, *new], key=lambda root: root.lower)
    if any(a.upper >= b.lower for a, b in pairwise(roots)):
        return None
    signs, stretches = iter(stretch.sign for stretch in chart.stretches), list[Stretch]()
    for lower, upper in zip([None, *roots], [*roots, None]):
        stretches.append(Stretch(lower, upper, stretches[-1].sign if lower in new else next(signs)))
    return SignChart(stretches, roots)


def _certify(argument: Argument, reduction: Reduction, maker: ChartMaker | None) -> Reason | None:
    number, rest, core, square, whole, factorisation = reduction
    if maker and not maker.certify(maker.chart().signs):
        return None
    if not is_constant(square) and not (touching := ChartMaker(argument, square)).chart().roots:
        touching.certify(touching.chart().signs)
    signs = argument.rewrite(number, kept_product([(rest, 1), (core, 1), (square, 2)]), whole)
    if not signs:
        return None
    pieces = maker.pieces if maker else []
    tails = [Tail(piece.lower, piece.upper, piece.method["near"]) for piece in pieces if _is_tail(piece)]
    (name,) = parameters_of([number])
    return Enclosures(signs, factorisation, not is_constant(square), name, tails, len(pieces) - len(tails))


def _is_tail(piece: Piece) -> bool:
    """An expansion at infinity also serves on bounded pieces, which do not reach it."""
    near = piece.method.get("near")
    return bool(near) and (None in (piece.lower, piece.upper) or "inf" not in near)
