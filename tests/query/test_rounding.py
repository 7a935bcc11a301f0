"""A verdict that hangs on a computed float is withheld, and any other is given."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

from rsa_exact import Distribution, LimitError, Model, Speaker, check, derive, exp, load, prove, sqrt, symbol

ROOT = math.sqrt(2)  # 1.4142135623730951, a little too large


def with_prior(prior, **arguments):
    meaning = lambda utterance, s: utterance == "any" or s == 1  # noqa: E731
    return Model(world={"s": prior}, utterances=["any", "one"], meaning=meaning, **arguments)


def own_speaker(s):
    return Distribution("utterance", ["any", "one"]).weight(lambda utterance: ROOT ** (utterance == "one"))


ROOTED = Distribution("s", {0: 1, 1: ROOT})
ODDS, SAID = "prior(s=1) / prior(s=0)", "S1(one | s=1) / S1(any | s=1)"


@pytest.mark.parametrize(
    ("model", "quantity"),
    [
        (with_prior({0: 1, 1: ROOT}), ODDS),
        (with_prior({0: 1, 1: np.float64(ROOT), 2: math.pi, 3: math.e}), ODDS),
        (with_prior({0: 1, 1: np.float32(ROOT)}), ODDS),
        (with_prior({0: exp(1), 1: exp(1) * ROOT}), ODDS),
        (with_prior({0: sympy.pi, 1: sympy.pi * ROOT}), ODDS),
        (with_prior(Distribution("s", {0: 1, 1: ROOT})), ODDS),
        (with_prior(dict(ROOTED)), ODDS),
        (with_prior(pickle.loads(pickle.dumps({0: 2 - 2 * ROOTED[1], 1: ROOTED[1] * 2}))), ODDS),
        (with_prior(dict(Distribution("s", {0: 1, 1: ROOT * symbol("w")}))).subs(w=1), ODDS),
        (with_prior({0: 1, 1: symbol("w")}).subs(w=ROOT), ODDS),
        (with_prior(Distribution("s", {0: 1, 1: symbol("w")}).subs(w=ROOT)), ODDS),
        (with_prior([0, 1], agents={"S1": own_speaker}), SAID),
        (
            with_prior([1], agents={"S1": Speaker(weight=lambda utterance: ROOT ** (utterance == "one"))}),
            SAID,
        ),
        (
            with_prior(
                [1], alpha=1, agents={"S1": Speaker(utility=lambda utterance: ROOT * (utterance == "one"))}
            ),
            f"log({SAID})",
        ),
        (with_prior([0, ROOT]), "2 * E[prior(s)]"),
        (with_prior([0, 1], alpha=ROOT), f"log({SAID}) / log(2)"),
    ],
)
def test_a_tie_is_undecided_and_a_clear_lead_is_not(model, quantity):
    for relation in ("==", ">", "<="):
        proof = prove(model, f"{quantity} {relation} sqrt(2)")
        assert proof.verdict == "undecided" and "computed float 1.414213" in str(proof)
    assert prove(model, f"{quantity} > 1.414").verdict == "proved"
    assert prove(model, f"{quantity} > 1.415").verdict == "refuted"


def test_a_number_that_remembers_its_float_is_an_ordinary_sympy_number():
    root, w = sympy.Rational(repr(ROOT)), sympy.Symbol("w", positive=True)
    formula = Distribution("s", {0: 1, 1: ROOT * symbol("w")})[1]
    assert {root / (1 + root): "found"}[ROOTED[1]] and sum(ROOTED.values()) == 1
    assert formula == sympy.cancel(root * w / (1 + root * w)) == sympy.sympify(str(formula), {"w": w})
    assert formula.subs(w, 1) == ROOTED[1] and sympy.limit(formula, w, sympy.oo) == 1
    assert sympy.lambdify(w, formula)(1.0) == pytest.approx(float(ROOTED[1]))


def test_a_keyword_that_is_computed():
    assert prove("scope", "prior(scope=inverse) > 1/sqrt(2)", p_inverse=ROOT / 2).verdict == "undecided"
    assert prove(load("scope", p_inverse=ROOT / 2), "prior(scope=inverse) > 0.7071").verdict == "proved"


def test_a_tie_at_the_end_of_a_range_is_undecided():
    model = with_prior({0: 1, 1: ROOT})
    assert prove(model, f"{ODDS} + alpha > sqrt(2)").verdict == "undecided"
    assert prove(model, f"{ODDS} - alpha < sqrt(2)").verdict == "undecided"
    assert prove(model, f"{ODDS} + alpha > sqrt(2)", "alpha > 0.001").verdict == "proved"


@pytest.mark.parametrize("place", ["1", "1/30", "70"])
def test_a_claim_that_touches_its_bound_inside_the_range_is_undecided(place):
    model, claim = with_prior({0: 1, 1: ROOT}), f"(alpha - {place})**2 + {ODDS} > "
    assert prove(model, claim + "sqrt(2)").verdict == "undecided"
    assert prove(model, claim + "1.414").verdict == "proved"


@pytest.mark.parametrize(("rival", "verdict"), [(ROOT, "undecided"), (math.sqrt(3), "proved")])
def test_a_choice_that_hangs_on_a_computed_float(rival, verdict):
    def maximiser(s):
        utility = {"any": sqrt(2), "one": rival}
        return Distribution("utterance", list(utility)).softmax(
            lambda utterance: utility[utterance], math.inf
        )

    comparer = Speaker(weight=lambda utterance: utterance == "one" or sqrt(2) >= rival)
    for speaker in (maximiser, comparer):
        assert prove(with_prior([1], agents={"S1": speaker}), "S1(one | s=1) == 1").verdict == verdict


@pytest.mark.parametrize(
    ("labels", "meaning", "verdict"),
    [
        ([1, 2], lambda s: s == 1 or math.sqrt(s) > math.sqrt(3 * s) / math.sqrt(3), "undecided"),
        ([1, ROOT], lambda s: s <= 2 / np.sqrt(2), "undecided"),
        ([1, ROOT], lambda s: s <= math.sqrt(2), "refuted"),  # they print alike
        ([1, ROOT], lambda s: s <= 1.414213562, "proved"),
    ],
)
def test_a_meaning_that_compares_computed_floats(labels, meaning, verdict):
    assert prove(Model({"s": labels}, ["u"], meaning), "L0(s=1 | u) == 1").verdict == verdict


def test_check_agrees_with_prove():
    claim = f"{ODDS} > sqrt(2)"
    certificate = prove(with_prior({0: 1, 1: Fraction(repr(ROOT))}), claim).certificate
    result = check(with_prior({0: 1, 1: ROOT}), claim, certificate)
    assert certificate and not result and repr(ROOT) in result.reason


def test_claims_about_normal_densities_are_decided():
    heights = np.linspace(-1, 1, 5)
    model = Model(
        world={"height": dict(zip(heights, np.exp(-(heights**2) / 2) / np.sqrt(2 * np.pi)))},
        latents={"theta": heights},
        utterances=["tall", ""],
        meaning=lambda utterance, height, theta: utterance == "" or height >= theta,
    )
    claim = "L1(height=1 | tall) > L1(height=-1 | tall)"
    proof = prove(model, claim)
    assert proof and check(model, claim, proof.certificate)
    assert prove(model, "E[L1(height | tall)] < 0.1").verdict == "refuted"
    assert prove(model, "prior(height=1) == prior(height=-1)").verdict == "proved"  # they print alike
    assert derive(model, "argmax(L1(height | tall))").value == [("alpha > 0", [0.5])]


@pytest.mark.parametrize("query", ["argmax(prior(s))", "argmax(L1(s | any))"])
def test_a_likeliest_value_that_hangs_on_a_computed_float_is_withheld(query):
    with pytest.raises(LimitError, match=rf"hangs on the rounding of the computed float {ROOT} \(the prior"):
        derive(with_prior({0: sqrt(2), 1: 1, 2: ROOT, 3: 1 / math.e}), query)
    assert derive(with_prior({0: 1.414, 1: 1, 2: ROOT}), query).value[0].values == [2]
    assert derive(with_prior({0: ROOT, 1: 1, 2: ROOT}), query).value[0].values == [0, 2]  # they print alike


def test_a_program_remembers_the_computed_floats_set_in_it(tmp_path):
    (path := tmp_path / "odds.wppl").write_text(
        "var w = 1, other = 1\n"
        "var f = function() { Infer(function() { categorical({ps: [1, w], vs: [0, 1]}) }) }"
    )
    for program in load(path, w=ROOT).subs(other=2), load(path, w=symbol("x")).subs(x=ROOT):
        proof = prove(program, "(f(1) / f(0))**2 == 2")
        assert proof.verdict == "undecided" and f"{ROOT} (the setting of w)" in str(proof)
        assert prove(program, "f(1) > f(0)").verdict == "proved"
        assert prove(program, "f(1) < f(0)").verdict == "refuted"
