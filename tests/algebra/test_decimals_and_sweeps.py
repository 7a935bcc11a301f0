import csv
import decimal
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rsa_exact import Exact, LimitError, RSAError, derive, exp, load, log, sqrt, symbol
from rsa_exact.algebra.decimals import decimals, round_outwards
from rsa_exact.algebra.floats import TOLERANCE, sweep
from rsa_exact.algebra.rewriting import substitute
from tests.core.samples import POINT, close, game, mp, rational, real, samples

HIDDEN_ZERO = 1 / (1 + exp(1)) + 1 / (1 + exp(-1)) - 1


def rounded(value, digits):
    return decimals([Exact(value).exact_number], digits)[0]


def by_decimal(fraction, digits, rounding=decimal.ROUND_HALF_EVEN):
    return decimal.Context(digits, rounding).divide(fraction.numerator, fraction.denominator)


fractions = st.builds(
    lambda x, shift: x * Fraction(10) ** shift,
    st.fractions() | st.integers(-9999, 9999).map(lambda n: Fraction(10 * n + 5)),
    st.integers(-30, 30),
)


@given(fractions, st.integers(1, 8))
def test_rationals_round_as_the_decimal_module_does(fraction, digits):
    assert Decimal(rounded(fraction, digits)) == by_decimal(fraction, digits)
    assert Decimal(rounded(fraction + HIDDEN_ZERO, digits)) == by_decimal(fraction, digits)
    for up, rounding in ((True, decimal.ROUND_CEILING), (False, decimal.ROUND_FLOOR)):
        assert Decimal(round_outwards(rational(fraction), digits, up)) == by_decimal(
            fraction, digits, rounding
        )


def test_random_numbers_round_as_mpmath_does():
    for number, at in (sample for seed in range(10) for sample in samples(seed)):
        (printed,) = decimals(substitute([number], {n: rational(v) for n, v in POINT.items()}), 25)
        assert Decimal(printed) == (0 if close(at(POINT), 0) else Decimal(mp.nstr(at(POINT), 25)))


@pytest.mark.parametrize(
    ("value", "digits", "printed"),
    [
        (0.125, 2, "0.12"),
        (0.375, 2, "0.38"),
        (0.125 + exp(-3000), 2, "0.13"),
        (0.375 - exp(-3000), 2, "0.37"),
        (0.125 + Exact(2) ** -100_000, 2, "0.13"),
        (0.99995, 4, "1.000"),
        (-1234.5, 4, "-1234"),
        (123456, 2, "1.2e+5"),
        (HIDDEN_ZERO, 6, "0"),
        (log(6) - log(2) - log(3), 6, "0"),
        (sqrt(2) * sqrt(3) / sqrt(24), 1, "0.5"),
        (Exact(10) ** -(10**12), 3, "1.00e-1000000000000"),
        (Exact(2) ** 10**9, 6, "4.61298e+301029995"),
        (exp(-(10**6)), 5, "3.2968e-434295"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ties_zeros_and_huge_exponents(value, digits, printed):
    assert rounded(value, digits) == printed


def test_a_tie_that_algebra_cannot_see_is_not_guessed():
    with pytest.raises(LimitError, match="cannot decide"):
        rounded(sqrt(3 + 2 * sqrt(2)) - sqrt(2) - 0.875, 2)


def test_threads_do_not_disturb_each_others_precision():
    models = [game(seed).model.subs(alpha=2.5) for seed in range(3)]
    jobs = [(seed, depth, digits) for digits in (5, 120, 40) for depth in (1, 3) for seed in range(3)]
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda job: models[job[0]].query(f"L{job[1]}(state | u0)").decimals(job[2]), jobs)
    for (seed, depth, digits), printed in zip(jobs, found):
        for text, true in zip(printed.values(), game(seed).listener(depth, "2.5")):
            assert close(mp.mpf(text), true, digits - 1)


def assert_floats(floats, true):
    np.testing.assert_allclose(floats, np.array(true, dtype=float), rtol=TOLERANCE, atol=1e-320)


@pytest.mark.parametrize(("seed", "depth"), [(s, 1) for s in range(6)] + [(0, 2), (1, 3), (2, 12), (3, 30)])
def test_sweeps_are_right_from_0_to_1075(seed, depth):
    model, listener = game(seed, 3 if depth > 3 else None)
    alphas = ["0", "1e-9", "0.5", "1", "2.5", "4", "10", "30", "200", "1075"][: 10 if depth <= 3 else 6]
    floats = model.query(f"L{depth}(state | u0)").sweep(alpha=[*map(float, alphas)])
    assert_floats(floats, [listener(depth, alpha) for alpha in alphas])


def test_sweeps_of_random_numbers():
    for at in ({"alpha": Fraction(7, 5), "p": Fraction(3, 10)}, {"alpha": Fraction(3), "p": Fraction(-5, 4)}):
        points = {name: np.array([float(value)]) for name, value in at.items()}
        for number, true in (sample for seed in range(8) for sample in samples(seed, at)):
            assert_floats(sweep([number], points), [[0 if close(true(at), 0) else true(at)]])


def test_sweeps_survive_cancellation_underflow_and_overflow():
    x, alphas = symbol("alpha"), ["0", "1e-12", "0.001", "1", "40", "800"] * 4
    cases = [
        (exp(x) - 1, mp.expm1),
        (log(1 + exp(-x)), lambda a: mp.log1p(mp.exp(-a))),
        (1 - 1 / (1 + 3**-x), lambda a: 1 / (1 + 3**a)),
        (exp(x) / (1 + exp(x)), lambda a: 1 / (1 + mp.exp(-a))),
        (Exact("1e-400") * exp(x), lambda a: mp.exp(a) / 10**400),
    ]
    for ours, theirs in cases:
        floats = sweep([ours.exact_number], {"alpha": np.array(alphas, dtype=float)}, len(alphas))
        assert_floats(floats[:, 0], [theirs(real(alpha)) for alpha in alphas])


def test_a_sweep_takes_several_parameters_and_names_what_it_lacks():
    scope = load("scope", p_inverse=symbol("p_inverse")).query("L1(scope | all-not)")
    assert_floats(scope.sweep(alpha=1, p_inverse=[0.5, 0.25]), [[5 / 13, 8 / 13], [15 / 23, 8 / 23]])
    assert scope.sweep(alpha=[], p_inverse=0.5).shape == (0, 2)
    for points, words in [
        ({"alpha": [1]}, "value for p_inverse"),
        ({"alpha": [-1], "p_inverse": 0.5}, "outside"),
        ({"alpha": [np.nan], "p_inverse": 0.5}, "NaN"),
        ({"alpha": [1, 2, 3], "p_inverse": [0.1, 0.2]}, "one length"),
        ({"alpha": 1, "p_inverse": [0.5, 1]}, "Model.subs"),
        ({"alpha": 1, "p_inverse": 0.5, "aplha": 2}, "did you mean alpha"),
    ]:
        with pytest.raises(RSAError, match=words):
            scope.sweep(**points)


def test_the_command_line_sweeps_up_to_an_edge(cli):
    arguments = "--set", "alpha=1", "--sweep", "p_inverse=0:1:3", "--format", "json"
    printed = cli("derive", "scope", "L1(scope | all-not)", *arguments).json
    assert printed["sweep"] == {"p_inverse": [0, 0.5, 1]}
    assert_floats([row["floats"] for row in printed["rows"]], [[1, 5 / 13, 0], [0, 8 / 13, 1]])


def test_a_grid_has_every_combination_and_derives_each_edge_afresh(cli):
    grid = "--sweep", "p_inverse=0:1:3", "--sweep", "alpha=1:2:2"
    header, *rows = csv.reader(
        cli("derive", "scope", "L1(scope | all-not)", *grid, "--long").out.splitlines()
    )
    assert header == ["p_inverse", "alpha", "scope", "probability"]
    assert [row[:3] for row in rows[:3]] == [
        ["0.0", "1.0", "surface"],
        ["0.0", "1.0", "inverse"],
        ["0.0", "2.0", "surface"],
    ]
    assert_floats([float(row[3]) for row in rows[1::2]], [0, 0, 8 / 13, 20 / 33, 1, 1])
    swept = derive("scope", "L1(scope=inverse | all-not)", sweep={"p_inverse": [0, 0.5, 1], "alpha": [1, 2]})
    assert (
        swept.json() == cli("derive", "scope", "L1(scope=inverse | all-not)", *grid, "--format", "json").json
    )
    assert swept.csv().splitlines()[0] == "p_inverse,alpha,L1(scope=inverse | all-not)"


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--sweep alpha=0:1:2 --sweep alpha=2:3:2", 2, "given twice"),
        ("--long", 2, "add --sweep"),
        ("--sweep aplha=0:1:2", 2, "did you mean alpha"),
        ("--sweep alpha=0:1:2000 --sweep p_inverse=0:1:2000", 3, "points in a sweep"),
        ("--sweep alpha=0:1:1000 --sweep p_inverse=0.1:0.9:1000", 3, "--format csv"),
    ],
)
def test_bad_sweeps(cli, options, status, words):
    outcome = cli("derive", "scope", "L1(scope | all-not)", *options.split())
    assert outcome.status == status and words in outcome.err
