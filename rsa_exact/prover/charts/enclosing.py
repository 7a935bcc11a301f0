"""Proofs in one parameter by enclosures, on the simplest numbers that decide the sign."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import div, log, scale, sub
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Node, Number, is_constant, walk
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover.argument import RELATIONS, Argument, kept_product
from rsa_exact.prover.charts.chart import SignChart, product_chart
from rsa_exact.prover.charts.pieces import ChartMaker
from rsa_exact.prover.reasons import Enclosures, Reason, TermSigns
from rsa_exact.prover.theorems.atoms import Atoms
from rsa_exact.prover.weights import exponentials
from rsa_exact.query.conditions import NEGATIVE, POSITIVE
from rsa_exact.support.deadline import OutOfTimeError

# Of a number whose denominators are cleared:
_MOST_NODES, _BUDGET = 1_500, 30_000
_MOST_TERMS, _SHORT = 400, 60


class SignFinding(NamedTuple):
    reason: Reason | None  # if the number has one sign, which the checker has accepted
    chart: SignChart | None

    @classmethod
    def of(cls, reason: Reason | None) -> SignFinding:
        """For a reason that is not weak."""
        return cls(reason, SignChart.throughout(min(reason.signs)) if reason else None)


class Reduction(NamedTuple):
    """The number is a rest whose sign is evident, times powers of factors."""

    rest: Number
    factors: list[tuple[Number, int]]
    whole: Collection[Node] = ()  # sums that the checker need not open to see that


def by_enclosures(argument: Argument, number: Number) -> SignFinding:
    best = None
    with suppress(OutOfTimeError):
        for reduction in _reductions(argument, number):
            argument.deadline.check()
            if any(is_constant(factor) for factor, _ in reduction.factors):
                continue
            makers = [ChartMaker(argument, factor) for factor, _ in reduction.factors]
            charts = [(_chart(maker), times) for maker, (_, times) in zip(makers, reduction.factors)]
            chart = product_chart(min(argument.signs(reduction.rest)), charts)
            if not (chart and chart.is_complete):
                best = best or chart
                continue
            best = chart
            if chart.signs not in RELATIONS:
                break
            if reason := argument.attempt(partial(_certified, argument, number, reduction, makers)):
                return SignFinding(reason, chart)
    return SignFinding(None, best)


def _reductions(argument: Argument, number: Number) -> Iterator[Reduction]:
    """Factors come first, since no enclosure can tell a double root from a near miss."""
    factored = argument.attempt(partial(_factored, argument, number, ()))
    if factored and sum(times for _, times in factored.factors) != 1:
        yield factored
    if number == argument.case.margin:
        whole = argument.attempt(lambda: argument.expander.inner_sums(number))
        if whole is not None and (outer := argument.attempt(partial(_factored, argument, number, whole))):
            yield outer
        numerator = argument.attempt(lambda: argument.expander.numerator(number))
        if numerator and numerator.divisor != ONE and _is_signed(argument, numerator.divisor):
            yield Reduction(kept_product([(numerator.divisor, -1)]), [(numerator.total, 1)], numerator.whole)
    yield Reduction(ONE, [(number, 1)])


def _factored(argument: Argument, number: Number, whole: Collection[Node]) -> Reduction:
    """Over one denominator. Long factors, or ones with powers of powers, are of use only beside a square."""
    require(len(walk([number])) <= _MOST_NODES, "too large to clear")
    atoms = Atoms(argument, [number], whole, _BUDGET)
    require(all(len(atoms.polynomials[i]) <= _MOST_TERMS for i in atoms.results[0].exponents), "too long")
    signed, doubtful, terms = [], [], 0
    for factor, times, polynomial in atoms.factorised():
        if _is_signed(argument, factor):
            signed.append((factor, times))
        elif polynomial and times > 0:
            doubtful.append((atoms.number(polynomial), times))
            terms += len(polynomial)
        else:
            raise UnprovenError("a denominator is in doubt")
    is_shallow = all(is_constant(base) or exponent == ONE for base, exponent in atoms.generators)
    has_square = any(times > 1 for _, times in doubtful)
    require(has_square or (terms <= _SHORT and (is_shallow or whole)), "it is no simpler")
    return Reduction(kept_product(signed), doubtful, whole)


def _is_signed(argument: Argument, number: Number) -> bool:
    return argument.signs(number) in (POSITIVE, NEGATIVE)


def _chart(maker: ChartMaker) -> SignChart:
    """With a closed form for the root of a * b**x - c * d**x."""
    chart = maker.chart()
    with suppress(UnprovenError):
        if len(chart.roots) == 1 and len(terms := exponentials(maker.number)) == 2:
            first, second = terms
            ratio = div(scale(MINUS_ONE, second.coefficient), first.coefficient)
            chart.roots[0].formula = div(log(ratio), sub(log(first.base), log(second.base)))
    return chart


def _certified(
    argument: Argument, number: Number, reduction: Reduction, makers: list[ChartMaker]
) -> Reason | None:
    """A factor that changes its sign needs no lemma, as it must be squared."""
    steady = [maker for maker in makers if maker.chart().signs in RELATIONS]
    require(all(maker.certify() for maker in steady), "an enclosure is too wide")
    form = kept_product([(reduction.rest, 1), *reduction.factors])
    if not (signs := argument.rewrite(number, form, reduction.whole)):
        return None
    return Enclosures(signs, sum(len(maker.pieces) for maker in steady)) if steady else TermSigns(signs, form)
