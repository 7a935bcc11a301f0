"""The checker's arithmetic contains the true values, which Arb and mpmath supply independently."""

import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from flint import arb, fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rsa_exact.algebra.arithmetic import add, div, exp, gamma, log, mul, power, sub
from rsa_exact.algebra.balls import Balls, enclose, precision
from rsa_exact.algebra.nodes import ONE, PI, is_constant, parameter
from rsa_exact.algebra.simplifying import tidy
from rsa_exact.checker.facts import Facts
from rsa_exact.checker.germs import End, Germs
from rsa_exact.checker.intervals import Intervals
from rsa_exact.checker.units import UnitEnclosures
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.distributions.context import Domain
from rsa_exact.prover.charts.ends import position
from rsa_exact.prover.charts.series import GermFunction, NumberFunction
from rsa_exact.prover.hints import HintSearch
from rsa_exact.prover.points import sign_of, simplest
from rsa_exact.support.deadline import Deadline

X = parameter("x")
ratios = st.builds(fmpq, st.integers(1, 6), st.integers(1, 4))
positives = st.recursive(
    ratios | st.builds(power, ratios, st.just(X)) | st.builds(lambda c: exp(mul(-c, X)), ratios),
    lambda parts: st.one_of(
        st.builds(lambda a, b: add([a, b]), parts, parts),
        st.builds(mul, parts, parts),
        st.builds(lambda a, b: div(a, add([a, b])), parts, parts),
        st.builds(lambda a, b: power(add([a, b]), X), parts, parts),
        st.builds(lambda a, e: power(add([a, ONE]), e), parts, ratios),
        st.builds(lambda a: log(add([a, ONE])), parts),
    ),
    max_leaves=6,
)
numbers = st.builds(sub, positives, positives) | st.builds(
    lambda a, b: sub(mul(X, a), b), positives, positives
)


def facts(lower=0, upper=None):
    return Facts({"x": Domain(fmpq(lower), upper and fmpq(upper))}, Deadline(60), HintSearch(Deadline(60)))


def contains(interval, ball):
    with precision(400):
        lower, upper = (arb(str(end).replace("Infinity", "inf")) for end in interval)
        return not (ball < lower or ball > upper)


ends = st.sampled_from(
    ["-Infinity", "-7", "-0.3333333333333", "0", "1e-9", "2.718281828459", "1e30", "Infinity"]
)
intervals = st.tuples(ends, ends).map(lambda pair: tuple(sorted(map(Decimal, pair))))


@settings(max_examples=500)
@given(intervals, intervals)
def test_products_and_sums_of_intervals(x, y):
    assume(all(a != math.inf and b != -math.inf for a, b in (x, y)))
    arithmetic = Intervals(10)
    inside = [[Fraction(max(min(end, 10**40), -(10**40))) for end in interval] for interval in (x, y)]
    for a in inside[0]:
        for b in inside[1]:
            assert arithmetic.mul(x, y)[0] <= a * b <= arithmetic.mul(x, y)[1]
            assert arithmetic.add(x, y)[0] <= a + b <= arithmetic.add(x, y)[1]


@given(ratios)
def test_pi_and_gamma(x):
    number = sub(gamma(x), PI)
    interval = facts().taylor(40).constant(number)
    assert contains(interval, enclose([number], 300)[0]) and interval[1] - interval[0] < 1e-30


@settings(max_examples=200)
@given(numbers, ratios, st.sampled_from([fmpq(1, 1000), fmpq(1, 10), ONE]), st.integers(0, 6))
def test_taylor_enclosures(number, lower, width, order):
    assume(not is_constant(number))
    values = [enclose([number], 300, {"x": lower + width * k / 4})[0] for k in range(5)]
    with suppress(UnprovenError):
        interval = facts().taylor(20).enclosure(number, "x", (lower, lower + width), lower + width / 2, order)
        assert all(contains(interval, value) for value in values)
    sign = NumberFunction(number, Deadline(60)).shape(lower, lower + width).sign
    assert not sign or {sign_of(value) for value in values} == {sign}


@settings(max_examples=300)
@given(
    numbers,
    st.sampled_from([End(None, 1), End(fmpq(0), 1), End(fmpq(2), -1)]),
    st.integers(1, 20),
    st.booleans(),
    st.none() | st.randoms(),
)
def test_a_germ_is_exactly_its_number(number, end, start, is_endless, chance):
    """Also if the sizes that lead are picked at random."""
    known = facts()
    with suppress(UnprovenError):
        (term,) = Germs(end, known, chance.choice if chance else known.hints.leading)([number])
        interval = UnitEnclosures(known, fmpq(start), None if is_endless else fmpq(start + 1)).units(
            term.units
        )
        for t in map(fmpq, (start, start + 1, *([3 * start] * is_endless))):
            (value,) = enclose([number], 4000, {"x": position(end, t)})
            if not term.coefficient:
                assert 0 in value
                continue
            with precision(4000):
                coefficient, *rates = Balls({})([term.coefficient, *term.size.rates])
                size = sum(
                    (rate * t ** (i + 1) for i, rate in enumerate(rates)), arb(t).log() * term.size.k
                ).exp()
                unit, scaled = value / size / coefficient, value / size
            assert contains(interval, unit)
            assert end.point is not None or GermFunction(term, 1, Deadline(60)).value(t).overlaps(scaled)


@settings(max_examples=300)
@given(numbers, st.sampled_from([(0, None), (0, 1), (2, None), (-3, 1)]))
def test_evident_signs(number, span):
    lower, upper = span
    points = [lower + step for step in (fmpq(1, 100), fmpq(1, 2), fmpq(99, 100), fmpq(3), fmpq(9))]
    with suppress(UnprovenError):
        signs = facts(*span).signs(number)
        assert {
            sign_of(enclose([number], 300, {"x": x})[0]) for x in points if not upper or x < upper
        } <= signs | {0}


@settings(max_examples=200)
@given(numbers, numbers)
def test_identities(first, second):
    known = facts()
    if (cleared := tidy(first)) is not None:
        assert not known.are_equal(first, add([cleared, fmpq(1, 10**50)]))
    assert known.are_equal(mul(first, add([second, ONE])), add([mul(first, second), first]))
    assert not known.are_equal(first, second) or 0 in enclose([sub(first, second)], 300, {"x": fmpq(7, 5)})[0]


@given(st.fractions(-5, 5, max_denominator=40), st.fractions(-5, 5, max_denominator=40))
def test_simplest_fraction(a, b):
    assume(a < b)
    found = simplest(fmpq(a.numerator, a.denominator), fmpq(b.numerator, b.denominator))
    assert a < Fraction(int(found.p), int(found.q)) < b
    assert not any(Fraction(math.floor(a * q) + 1, q) < b for q in range(1, int(found.q)))
