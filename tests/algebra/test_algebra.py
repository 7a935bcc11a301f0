"""Each rule of the algebra against mpmath, on random numbers."""

import pickle
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq

from rsa_exact import Exact, LimitError, RSAError, exp, log, sqrt, symbol
from rsa_exact.algebra import arithmetic, weights
from rsa_exact.algebra.arithmetic import add, div, mul, power, sub
from rsa_exact.algebra.balls import as_fraction, enclose
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import ONE, ZERO, is_positive, is_rational, parameter, walk
from rsa_exact.algebra.rationals import CoprimeBasis, as_rational
from rsa_exact.algebra.reading import read
from rsa_exact.algebra.rewriting import expand, substitute
from rsa_exact.algebra.signs import sign
from rsa_exact.algebra.simplifying import tidy, vanishes
from rsa_exact.algebra.symbolic import Sympifier
from tests.core.samples import POINT, SIGNED_POINT, close, mp, rational, real, samples, value_of

ALPHA, P = parameter("alpha"), parameter("p")
POINTS = pytest.mark.parametrize("point", [POINT, SIGNED_POINT], ids=["positive", "signed"])


def many(seeds, point=POINT):
    return [sample for seed in range(seeds) for sample in samples(seed, point)]


def settings(point):
    return {name: rational(value) for name, value in point.items()}


@POINTS
def test_arithmetic_keeps_the_value(point):
    for number, at in many(80, point):
        assert close(value_of(number, point), at(point))


@POINTS
def test_substitution_keeps_the_value_at_once_and_in_turn(point):
    values = settings(point)
    for number, at in many(30, point):
        assert close(value_of(substitute([number], values)[0], {}), at(point))
        partial = substitute([number], {"p": values["p"]})
        assert close(value_of(substitute(partial, {"alpha": values["alpha"]})[0], {}), at(point))


def test_a_ball_contains_the_value():
    for number, at in many(20):
        (ball,) = enclose([number], 64, settings(POINT))
        assert abs(real(as_fraction(ball)) - at(POINT)) <= real(as_fraction(ball.rad())) + 1e-100


def test_derivatives_match_difference_quotients():
    step = Fraction(1, 10**40)
    for number, at in many(15):
        for name, value in POINT.items():
            slope = (at({**POINT, name: value + step}) - at({**POINT, name: value - step})) / real(2 * step)
            assert abs(value_of(derivative(number, name)) - slope) < 1e-40 * (1 + abs(slope))


@POINTS
def test_tidy_and_expand_keep_the_value(point):
    tidied = [(tidy(number), number, at(point)) for number, at in many(20, point)]
    assert sum(found is not None for found, *_ in tidied) > len(tidied) / 2
    for found, number, value in tidied:
        assert found is None or close(value_of(found, point), value)
        assert close(mp.fsum(value_of(term, point) for term in expand(number)), value)


@POINTS
def test_only_zeros_vanish(point):
    for number, at in many(20, point):
        assert not vanishes(number, 5000) or close(at(point), 0)


def test_identities_vanish_and_near_identities_do_not():
    for seed in range(25):
        a, b, c = (s.number for s in random.Random(seed).sample(samples(seed, steps=6), 3))
        below = add([ONE, mul(c, c)])
        difference = sub(
            div(mul(add([a, b]), sub(a, b)), below), sub(div(mul(a, a), below), div(mul(b, b), below))
        )
        assert vanishes(difference)
        assert not vanishes(add([difference, fmpq(1, 10**80)]))


def test_signs_are_right():
    for number, at in many(20):
        value = at(POINT)
        true = 0 if close(value, 0) else int(mp.sign(value))
        assert not is_positive(number) or true == 1
        assert sign(number) in (None, true)
        assert sign(substitute([number], settings(POINT))[0]) == true


@POINTS
def test_sympy_gets_the_value_and_gives_it_back(point):
    for number, at in many(3, point):
        expression = Sympifier(signed={"p"}).convert(number)
        assert close(value_of(read(expression), point), at(point))


def test_equal_nodes_are_one_object_even_after_pickling():
    for (first, _), (second, _) in zip(samples(0), samples(0)):
        assert first == second == pickle.loads(pickle.dumps(first))


def test_long_rationals_stay_exact():
    chance, ours, theirs = random.Random(0), fmpq(2, 3), Fraction(2, 3)
    for _ in range(6):
        other, times = Fraction(chance.getrandbits(300), chance.getrandbits(300)), chance.choice([-3, 2, 3])
        ours, theirs = power(sub(ours, rational(other)), times), (theirs - other) ** times
    assert is_rational(ours) and not isinstance(ours, fmpq)
    assert as_rational([ours], 10**6) == [rational(theirs)]


def test_sums_of_groups_products_and_shares():
    for seed in range(20):
        chance, pool = random.Random(seed), samples(seed, steps=8)
        common = chance.choice([ONE, ALPHA, pool[0].number])
        cells = [(g, mul(fmpq(g + 1), mul(common, s.number))) for g in range(8) for s in pool[: g + 1]]
        cells += [(chance.randrange(8), chance.choice(pool).number) for _ in range(seed % 3)]
        groups, numbers = zip(*cells)
        for group, total in enumerate(weights.add_groups(numbers, groups, 9)):
            assert close(value_of(total), mp.fsum(value_of(x) for g, x in cells if g == group))
        for x, g, product, share in zip(
            numbers, groups, weights.multiply([*map(fmpq, groups)], numbers), weights.divide(numbers, P)
        ):
            assert close(value_of(product), g * value_of(x))
            assert close(value_of(share), value_of(x) / value_of(P))


def test_running_sums_stay_linear_when_a_parameter_is_set():
    terms = [mul(P, power(fmpq(k + 2), ALPHA)) for k in range(200)]
    groups, numbers = zip(*[(g, term) for g in range(200) for term in terms[: g + 1]])
    totals = weights.add_groups(numbers, groups, 200)
    for sums in (totals, substitute(totals, {"p": fmpq(3)})):
        assert sum(len(node.children) for node in walk(sums)) < 2000


def test_relative_weights_keep_their_ratios():
    given = [mul(P, power(fmpq(1, 2), ALPHA)), ZERO, power(fmpq(1, 3), ALPHA)]
    first, zero, last = weights.relative(given)
    assert (first, zero, last) == (P, ZERO, power(fmpq(2, 3), ALPHA))


def test_a_running_sum_with_a_constant_can_be_an_exponent():
    exponent = add([ONE, ALPHA, add([P, power(P, 2)])], opens_sums=False)
    assert close(value_of(power(fmpq(2), exponent)), 2 ** value_of(exponent))


def test_a_coprime_basis_gives_its_rationals_back():
    chance = random.Random(0)
    values = [fmpq(chance.randint(1, 400), chance.randint(1, 400)) ** chance.randint(1, 3) for _ in range(40)]
    basis = CoprimeBasis(values)
    for value in values:
        assert arithmetic.product(fmpq(m) ** k for m, k in basis.exponents(value).items()) == value


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (0.62, "31/50"),
        (1 / 3, "1/3"),
        (1 - 0.7, "3/10"),
        (0.1 + 0.2, "3/10"),
        (0.333333333333333, "0.333333333333333"),
        (1e-320, "1e-320"),
        (1e22, "1e22"),
        (np.float32(0.1), "1/10"),
        (np.int64(7), "7"),
        (np.True_, "1"),
        (Decimal("2.50"), "5/2"),
        (" 12.5 %", "1/8"),
        ("−1/3", "-1/3"),
        (sympy.Float(0.62), "31/50"),
        (sympy.Rational(2, 6), "1/3"),
    ],
)
def test_a_number_means_what_was_typed(typed, meant):
    assert read(typed) == rational(meant)


@pytest.mark.parametrize(
    "value",
    [float("nan"), float("inf"), Decimal("NaN"), "1/0", "x", None, 1j, [1], sympy.I, sympy.oo, sympy.nan],
)
def test_what_is_no_number_is_refused(value):
    with pytest.raises(RSAError, match="not a"):
        read(value)


def test_exact_numbers_have_operators():
    alpha = symbol("alpha")
    assert 1 / (1 + 3**alpha) + 1 / (1 + 3**-alpha) == 1
    assert exp(alpha * log(2)) == 2**alpha != 2**alpha + 3**alpha
    assert sqrt(8) == 2 * sqrt(2) and abs(1 - sqrt(2)) == sqrt(2) - 1
    assert Exact("1/3") < exp(-1) <= 0.37 and float(exp(1)) == 2.718281828459045
    assert hash(Exact(0.5)) == hash(Fraction(1, 2))
    assert sympy.sympify(alpha / 2) == sympy.Symbol("alpha", positive=True) / 2


@pytest.mark.parametrize(
    ("work", "kind", "words"),
    [
        (lambda: Exact(1) / 0, RSAError, "division by zero"),
        (lambda: Exact(0) ** -0.5, RSAError, "division by zero"),
        (lambda: log(0), RSAError, "logarithm"),
        (lambda: sqrt(-2), RSAError, "negative"),
        (lambda: symbol("p") < 1, RSAError, "depends on the value of p"),
        (lambda: float(symbol("p")), RSAError, "symbolic"),
        (lambda: symbol("E"), RSAError, "cannot be called"),
        (lambda: Exact("1e99999"), LimitError, "digits"),
        (lambda: 9 ** Exact(9) ** 9**9, LimitError, "exponent"),
    ],
)
def test_undefined_arithmetic_says_why(work, kind, words):
    with pytest.raises(kind, match=words):
        work()
