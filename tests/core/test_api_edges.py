"""Calls that people make, and settings that could silently go wrong."""

import pickle

import joblib
import mpmath
import numpy as np
import pytest
import sympy

from rsa_exact import Model, RSAError, alpha, load, prove, symbol

GAME = """
from rsa_exact import Model
print("loading")
def meaning(utterance, s):
    return utterance == "b" or s == %d
def model(noise=0):
    weight = noise if noise else 1
    return Model(world={"s": {0: weight, 1: 1}}, utterances=["a", "b"], meaning=meaning, alpha=1)
"""


def test_two_model_files_keep_their_own_functions(tmp_path):
    for state in (0, 1):
        (tmp_path / f"{state}.py").write_text(GAME % state)
    models = [load(tmp_path / f"{state}.py") for state in (0, 1)]
    found = joblib.Parallel(2)(joblib.delayed(Model.query)(model, "L1(s=0 | b)") for model in models)
    assert found == [sympy.Rational(1, 4), sympy.Rational(3, 4)]


def test_a_branch_on_a_symbolic_keyword_and_a_print(cli, tmp_path):
    (tmp_path / "m.py").write_text(GAME % 0)
    swept = cli("derive", tmp_path / "m.py", "L1(s | b)", "--sweep", "noise=0:1:2")
    assert swept.status == 2 and "depends on the value of noise" in swept.err
    assert (
        cli("derive", tmp_path / "m.py", "L1(s=0 | b)", "--format", "json").json["rows"][0]["exact"] == "1/4"
    )


def test_comparisons_that_no_parameter_changes():
    x = symbol("x")
    assert 2**x / (1 + 2**x) > 0 and x + 1 > x and (x + 1) ** 2 == x**2 + 2 * x + 1
    for undecided in (lambda: x > 0, lambda: abs(x), lambda: x == 1, lambda: bool(x)):
        with pytest.raises(RSAError, match="depends on the value of x"):
            undecided()


def test_a_parameter_is_set_once():
    heard = load("scope").L1(utterance="all-not")
    assert heard.subs({alpha: 1}) == heard.subs(alpha=1) == load("scope").subs({alpha: 1}).L1("all-not")
    with pytest.raises(RSAError, match="already set"):
        heard.subs(alpha=1).subs(alpha=2)
    with pytest.raises(RSAError, match="alpha is already set"):
        load("scope").replace(alpha=1).L1("all-not").sweep(alpha=[1, 5])
    assert load("scope").L0("all-not", scope="surface").subs(alpha=2)[0] == 1
    with pytest.raises(AttributeError):
        heard.total = 5


def test_zero_to_the_alpha_is_zero_in_any_order_of_setting():
    prior = {0: symbol("p") ** symbol("alpha"), 1: 1}
    model = Model(world={"s": prior}, utterances=["a"], meaning=lambda: True)
    assert model.subs(p=0, alpha=0).L1("a")[0] == model.subs(p=0).L1("a").subs(alpha=0)[0] == 0


def test_a_keyword_that_is_set_can_stand_in_a_claim():
    claim = 'L1(qud="all red?" | all-not) < p_all_red'
    point = prove(load("scope-qud", p_all_red=symbol("p_all_red")), claim).counterexample
    assert prove(load("scope-qud", **point), claim).verdict == "refuted"


@pytest.mark.parametrize("depth", [3, 4, 5])
def test_deep_constants_have_floats(depth):
    heard = load("scope", alpha=2.5).listener(n=depth, utterance="all-not")
    number, digits = heard[1], heard.decimals(np.int64(40))[1]
    assert float(number) == pytest.approx(float(digits), rel=1e-15)
    assert str(pickle.loads(pickle.dumps(number)).evalf(35))[:30] == str(sympy.Float(digits, 35))[:30]
    if depth == 3:  # and the formula itself, evaluated without us
        with mpmath.workdps(50):
            plain = sympy.lambdify([], number, "mpmath")()
            assert abs(plain / mpmath.mpf(digits) - 1) < 1e-35


def test_labels_and_names():
    model = Model(
        world={"depth": np.array([0.1, 0.3], dtype="float32")},
        utterances=["deep", "null"],
        meaning=lambda utterance, depth: utterance == "null" or depth > 0.2,
        cost=lambda utterance, depth: depth * 10 * (utterance == "deep"),
    )
    assert model.query("S1(deep | depth=0.3)").subs(alpha, 1).equals(2 / (2 + sympy.exp(3)))
    with pytest.raises(RSAError, match="cannot tell True from 1"):
        model.replace(world={"depth": [1, True]}).L1("null").decimals()
    with pytest.raises(RSAError, match="exactly one value of depth"):
        model.query("S1(deep | depth>0)")


def test_a_state_called_total_is_not_dropped(cli, tmp_path):
    (tmp_path / "l.csv").write_text(",none,partial,total\ndark,0,1,1\nlight,1,0,1\n")
    outcome = cli("derive", tmp_path / "l.csv", "L1(state | dark)")
    assert outcome.status == 2 and "total could be a sum" in outcome.err
