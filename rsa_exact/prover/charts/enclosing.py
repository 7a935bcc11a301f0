"""Proofs in one parameter by enclosures, on the simplest numbers that decide the sign."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from rsa_exact.algebra.arithmetic import div, log, scale, sub
from rsa_exact.algebra.cleared import Cleared
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Node, Number, is_constant, walk
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover.argument import RELATIONS, Argument, kept_product
from rsa_exact.prover.charts.chart import SignChart, product_chart
from rsa_exact.prover.charts.pieces import ChartMaker
from rsa_exact.prover.reasons import Enclosures, Reason, TermSigns
from rsa_exact.prover.weights import exponentials
from rsa_exact.query.conditions import NEGATIVE, POSITIVE
from rsa_exact.support.deadline import OutOfTimeError
from rsa_exact.support.errors import LimitError

# Of a number whose denominators are cleared:
_MOST_NODES, _BUDGET = 1_500, 30_000
_MOST_TERMS, _SHORT, _MOST_DEGREE = 400, 60, 200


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
    try:
        cleared = Cleared([number], _BUDGET, whole)
    except LimitError:
        raise UnprovenError("too large to clear") from None
    (coefficient, exponents), powers, lengths = cleared.results[0], Counter[Number](), {}
    for index, exponent in exponents.items():
        content, parts = _irreducible(cleared.polynomials[index])
        coefficient *= content**exponent
        for part, times in parts:
            powers[factor := cleared.number(part)] += exponent * int(times)
            lengths[factor] = len(part)
    doubtful = {
        factor: times for factor, times in powers.items() if times and not _is_signed(argument, factor)
    }
    require(coefficient and all(times > 0 for times in doubtful.values()), "a denominator is in doubt")
    is_shallow = all(is_constant(base) or exponent == ONE for base, exponent in cleared.generators)
    is_simple = sum(map(lengths.__getitem__, doubtful)) <= _SHORT and (is_shallow or whole)
    require(is_simple or any(times > 1 for times in doubtful.values()), "it is no simpler")
    rest = kept_product([(coefficient, 1), *(pair for pair in powers.items() if pair[0] not in doubtful)])
    return Reduction(rest, list(doubtful.items()), whole)


def _irreducible(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """Factoring would only spoil a polynomial of one sign."""
    require(len(polynomial) <= _MOST_TERMS, "too many terms")
    if min(polynomial.coeffs()) < 0 < max(polynomial.coeffs()) and polynomial.total_degree() < _MOST_DEGREE:
        return polynomial.factor()
    return ONE, [(polynomial, 1)]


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
