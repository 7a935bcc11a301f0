"""Printed formulas evaluate back to the true numbers, and read as an author would write them."""

import json
from fractions import Fraction

import pytest
import sympy

from rsa_exact import LimitError, Model, load, symbol
from rsa_exact.algebra.nodes import parameter, product_node
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context
from rsa_exact.query.answers import answer
from rsa_exact.render.answers import answer_document, answer_json
from rsa_exact.render.choices import with_choices
from rsa_exact.render.composing import Composer
from rsa_exact.render.notations.text import as_text
from tests.core.samples import POINT, SIGNED_POINT, close, game, json_values, mp, samples, text_values

SWEATER = "expensive-sweater", "L1(price | expensive)"


def assert_printed(cells, at, true):
    printed = answer_json(cells, max_digits=10**5)
    text = answer_document(cells, max_digits=10**5).text()
    for values in (json_values(printed, at), text_values(text, at)):
        assert len(values) == len(true)
        assert all(map(close, values, true)), text


@pytest.mark.parametrize("seed", range(16))
def test_forms_of_random_models(seed):
    model, listener = game(seed)
    for depth, alpha, is_set in [
        (1, "7/5", False),
        (1, 1, True),
        (1, "5/2", True),
        (2 + seed % 2, "7/5", False),
    ]:
        cells = answer(model.subs(alpha=alpha) if is_set else model, f"L{depth}(state | u0)")
        assert_printed(cells, {"alpha": Fraction(alpha)}, listener(depth, Fraction(alpha)))
    assert_printed(answer(model, "L1(state | u1)"), POINT, listener(1, POINT["alpha"], 1))


@pytest.mark.parametrize("point", [POINT, SIGNED_POINT], ids=["positive", "signed"])
def test_forms_of_random_numbers(point):
    for seed in range(15):
        pool = samples(seed, point)
        for chosen in (pool, pool[-1:], pool[5:7]):
            keys = [(index,) for index in range(len(chosen))]
            cells = Cells("x", (), ("n",), keys, [sample.number for sample in chosen], Context())
            assert_printed(cells, point, [sample.at(point) for sample in chosen])


@pytest.mark.parametrize("names", [("s1", "Z", "k"), ("c1", "a", "R"), ("s", "t", "a1")])
def test_named_terms_avoid_the_models_parameters(names):
    first, second, third = map(symbol, names)
    model, at = game(0, 12).model, dict(zip(names, map(Fraction, (2, 3, 5))))
    model = model.replace(alpha=first, cost={"u0": second}, utterances={"u0": third, "u1": 1})
    true = model.subs(**at).query("L1(state | u0)").decimals(60).values()
    assert_printed(answer(model, "L1(state | u0)"), at, [*map(mp.mpf, true)])


@pytest.mark.parametrize(
    ("name", "query", "most"),
    [
        ("scope", "L1(scope=inverse | all-not)", 60),
        ("scope", "L2(state | all-not)", 400),
        ("metaphor", "L1(category | whale)", 2000),
        (*SWEATER, 15_000),
        ("expensive-sweater", 'L1(price | "")', 15_000),
    ],
)
def test_forms_are_short(cli, name, query, most):
    printed = cli("derive", name, query, "--format", "json").json
    assert sum(map(len, [*printed["terms"].values(), *(row["exact"] for row in printed["rows"])])) <= most


def test_a_small_table_is_over_one_denominator(cli):
    printed = cli("derive", "scope", "L1(scope | all-not)").out
    assert printed.endswith("inverse  2*(1 + 3**alpha)/(2**alpha + 3*3**alpha + 2)\n")


def test_a_choice_has_its_odds_once(cli):
    printed = cli("derive", "scope", "S1(utterance | state=1, scope=inverse)", "--format", "json").json
    assert [row["exact"] for row in printed["rows"]] == ["1/(1 + (3/2)**alpha)", "1/(1 + (2/3)**alpha)"]


def test_the_sweater_is_one_run_in_its_own_weights(cli):
    printed = cli("derive", *SWEATER, "--full").out
    assert "0.0173774790108894*sum(s[k], k = 1..4)/Z" in printed
    assert "s[k] = 1/(1 + E*a[k]**alpha)  for k = 1..80" in printed
    assert "Z = sum(a[k]*s[k], k = 1..80)" in printed


def test_choices_keep_their_names_when_their_common_factor_cancels(cli):
    printed = cli("derive", "expensive-book", "L1(price | expensive)", "--set", "alpha=1").out
    assert "s2 = 1/(1 + 19*E/20)    # S1(expensive | price=6, theta=6)" in printed


def test_long_constants_are_named_and_rounded(cli):
    printed = cli("derive", "metaphor", "L1(category | whale)", "--full").out
    assert "s1 = 1/(1 + c1**alpha)" in printed and "# about 0.622181" in printed


@pytest.mark.parametrize(
    ("query", "ending"),
    [
        ("1/8", "= 1/8 = 0.125000"),
        ("1/3", "= 1/3 ~ 0.333333"),
        ("3 - 1", "3 - 1 = 2"),
        ("exp(1)", "= E ~ 2.71828"),
    ],
)
def test_only_a_rounded_decimal_is_called_approximate(cli, query, ending):
    assert cli("derive", "scope", query).out.strip().endswith(ending)


def test_a_long_fraction_is_left_out_until_the_limit_is_raised(cli):
    arguments = "derive", "scope", "L1(scope | all-not)", "--set", "alpha=30000", "--format", "json"
    assert cli(*arguments).json["rows"][1] == {
        "values": {"scope": "inverse"},
        "exact": None,
        "decimal": "0.666667",
    }
    assert len(json.loads(cli(*arguments, "--max-digits", 20000).out)["rows"][1]["exact"]) > 28_000


def test_sympy_gets_the_tidy_formula():
    inverse = load("scope").L1("all-not").marginal("scope")["inverse"]
    assert str(inverse) == "(2*3**alpha + 2)/(2**alpha + 3*3**alpha + 2)"


@pytest.mark.parametrize(("seed", "size", "depth"), [(0, 12, 1), (1, 40, 1), (2, 3, 2), (3, 3, 3), (4, 2, 5)])
def test_large_sympy_formulas_are_right(seed, size, depth):
    model, listener = game(seed, size)
    known = {sympy.Symbol("alpha", positive=True): mp.mpf(2.5), sympy.E: +mp.e}
    rules = {
        sympy.Add: lambda *v: mp.fsum(v),
        sympy.Mul: lambda *v: mp.fprod(v),
        sympy.Pow: pow,
        sympy.exp: mp.exp,
    }

    def value(x):
        if x not in known:
            known[x] = mp.mpf(x.p) / x.q if x.is_Rational else rules[x.func](*map(value, x.args))
        return known[x]

    for source in (model, model.subs(alpha=2.5)):
        found = map(value, source.query(f"L{depth}(state | u0)").values())
        assert all(map(close, found, listener(depth, 2.5)))


def test_sympy_is_not_left_to_factor_long_numbers():
    model = load("scope", alpha=1075)
    power = model.query("L1(state=0 | null) ** L1(state=0 | null) * L1(state=0 | all-not) ** (17/5)")
    assert power.is_Mul and all(factor.is_Pow for factor in power.args)
    assert model.query("exp(exp(alpha**alpha))").func is sympy.exp


@pytest.mark.parametrize("alpha", [4, 2.5, None])
def test_a_number_too_large_to_write_out_points_to_decimals(alpha):
    model = Model({"n": [0, 1, 2]}, [0, 1, 2], lambda utterance, n: n >= utterance, alpha=alpha)
    deep = model.listener(50, 0)
    with pytest.raises(LimitError, match="decimals"):
        deep[1]
    assert (deep if alpha else deep.subs(alpha=4)).decimals(3)[0] == "1.00"


def test_a_small_form_is_factored_as_an_author_would():
    p = symbol("p")
    model = Model(
        {"state": {"some": 1 - p, "all": p}},
        ["some", "all"],
        lambda utterance, state: utterance in ("some", state),
        domains={"p": (0, 1)},
    )
    assert "(1 - p)*(1 + p**alpha)/(1 - p + p**alpha)" in str(model.L1("some"))


def test_powers_that_the_prover_kept_apart_are_merged_for_reading():
    p, q, alpha = map(parameter, ("p", "q", "alpha"))
    apart = product_node([(p, alpha), (q, alpha)])
    assert as_text(Composer(*with_choices([apart], {})).rows[0]) == "(p*q)**alpha"
