"""What a model's own code says is what is derived, or the model is refused."""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy

from rsa_exact import Distribution, Listener, Model, RSAError, Speaker, exp, load, log, prove, sqrt, symbol

WORDS = ["none", "some", "all"]
ALL = "S1(all | state=2)"
b, p = symbol("b"), symbol("p")


def meaning(utterance, state):
    return {"none": state == 0, "some": state > 0, "all": state == 2}[utterance]


def speaker(model, depth, state):
    def utility(utterance):
        understood = model.listener(depth - 1, utterance).p(state=state)
        return log(understood) if understood else -math.inf

    return Distribution("utterance", WORDS).softmax(utility)


def scalar(agent=None, **arguments):
    standard = {"world": {"state": [0, 1, 2]}, "agents": {"S1+": agent} if agent else {}}
    return Model(utterances=WORDS, meaning=meaning, **standard | arguments)


@pytest.mark.parametrize(
    "utility",
    [
        lambda understood: math.log(understood),
        lambda understood: np.log(understood),
        lambda understood: float(1 - understood / 2),
        lambda listener, state: math.log(listener[state]),
        lambda listener: math.exp(listener.expectation("state")),
        lambda listener: np.array(listener).max(),
        lambda listener: np.array(list(listener.values()), dtype=float).max(),
        lambda listener: listener.to_pandas().astype(float).max(),
        lambda listener: listener.sweep().max(),
        lambda model: math.sqrt(model.query("L0(state=2 | some)")),
    ],
)
def test_a_probability_never_becomes_a_float_in_a_users_function(utility):
    with pytest.raises(RSAError, match=r"(?s)test_as_written.py, line \d+.*rsa_exact\.log"):
        scalar(Speaker(utility=utility), alpha=1).query(ALL)


def test_outside_a_function_it_may():
    assert float(scalar().L0("some").p(state=2)) == 0.5


@pytest.mark.parametrize(
    "agent", [speaker, Speaker(informativity=False, weight=lambda understood: understood ** symbol("alpha"))]
)
def test_there_is_one_alpha(agent):
    for model in (scalar(agent, alpha=3), scalar(agent).subs(alpha=3), scalar(agent, alpha=b).subs(b=3)):
        assert [model.query(text) for text in ("alpha", ALL, "alpha")] == [3, Fraction(8, 9), 3]
        assert model.parameters == []


def test_softmax_follows_an_alpha_that_is_a_formula_or_infinite():
    assert scalar(speaker, alpha=3 * symbol("alpha")).subs(alpha=1).query(ALL) == Fraction(8, 9)
    assert scalar(speaker, alpha=math.inf).query(ALL) == 1


@pytest.mark.parametrize(
    "model",
    [
        scalar(alpha=b - 1),
        scalar(alpha=log(b)),
        scalar(domains={"alpha": (None, None)}),
        scalar(Speaker(alpha=1 - p), domains={"p": (0, 2)}),
        scalar(lambda state: Distribution("utterance", WORDS).softmax(lambda: 1, alpha=b - 1)),
    ],
)
def test_an_alpha_that_could_be_negative_is_refused(model):
    with pytest.raises(RSAError, match="negative for some values"):
        model.query(ALL)


def test_an_alpha_that_its_domain_keeps_positive_is_not():
    assert scalar(alpha=b - 1, domains={"b": (1, None)}).L1("some").subs(b=2)[2] == Fraction(1, 4)
    with pytest.raises(RSAError, match="negative for some values"):
        scalar().L1("some").subs(alpha=b - 1)


def test_a_power_of_zero_is_derived_afresh_at_a_closed_end():
    model = scalar(Speaker(informativity=False, weight=lambda understood: understood**b), alpha=1)
    claim = "S1(none | state=2) == 0"
    assert model.subs(b=0).query("S1(none | state=2)") == Fraction(1, 3)
    assert (prove(model, claim).verdict, prove(model, claim, "b >= 0").verdict) == ("proved", "refuted")
    with pytest.raises(RSAError, match="0 at this b"):
        model.S1(state=2).subs(b=0)
    with pytest.raises(RSAError, match="exponent of a power of 0"):
        scalar(world={"state": {state: state**b for state in range(3)}}).subs(b=0).prior()


@pytest.mark.parametrize("function", [log, sqrt, lambda x: x**b])
def test_a_negative_number_has_no_logarithm_or_root(function):
    with pytest.raises(RSAError, match="negative"):
        function(exp(-1) - 0.5)
    with pytest.raises(RSAError, match="negative"):
        scalar(cost={"all": function(exp(-p) - 0.5)}).subs(p=1).query(ALL)


@pytest.mark.parametrize("cost", [exp(log(b - 1)), sqrt(b - 1) ** 2, (2 * b - 1) / (2 * b - 1)])
def test_what_has_cancelled_must_still_be_defined(cost):
    with pytest.raises(RSAError, match="at these settings"):
        scalar(cost={"all": cost}).subs(b="1/2").query(ALL)


def test_a_comparison_is_settled_by_the_domain_or_by_the_setting():
    model = scalar(speaker, world={"state": {0: 1, 1: 1 - p, 2: p}}, domains={"p": (0, 1)})
    standard = model.replace(agents={})
    assert model.listener(2, "some").subs(alpha=2, p="1/3") == standard.listener(2, "some").subs(
        alpha=2, p="1/3"
    )
    branching = scalar(cost=lambda utterance: log(2) * (utterance == "all" and p > 0), alpha=1)
    assert (branching.query(ALL), branching.subs(p=0).query(ALL)) == (Fraction(1, 2), Fraction(2, 3))
    with pytest.raises(RSAError, match="comparison"):
        branching.S1(state=2).subs(p=0)
    with pytest.raises(RSAError, match="depends on the value of p"):
        scalar(cost=lambda: p > 0.5, domains={"p": (0, 1)}).query(ALL)


def test_arguments_are_copied_whole():
    cost, weights, states, known = (
        {"all": 0},
        pd.Series([1, 1, 1], pd.RangeIndex(3, name="n")),
        np.arange(3),
        [],
    )
    inner = {0: 1, 1: 1, 2: 1}
    agents = {"S1": Speaker(cost=cost, given=known), "L0": Listener(prior={"state": inner})}
    models = [
        scalar(world={"state": prior}, agents=agents, alpha=1) for prior in (weights, states, inner.keys())
    ]
    cost["all"], weights[2], states[2], inner[1] = 5, 98, 7, 9
    known.append("nothing")
    assert [model.subs().query("L1(state=2 | some)") for model in models] == [Fraction(1, 4)] * 3


def test_a_cost_with_a_default():
    assert scalar(cost=defaultdict(lambda: log(2), some=0), alpha=1).query(ALL) == Fraction(1, 2)


def test_sympy_formulas_are_held_to_the_same_rules():
    exponent = sympy.Symbol("b")
    with pytest.raises(RSAError, match="negative"):
        scalar(cost={"all": (sympy.exp(-1) - sympy.S.Half) ** exponent}).query(ALL)
    with pytest.raises(RSAError, match="exponent of a power of 0"):
        scalar(world={"state": {state: state**exponent for state in range(3)}}).subs(b=0).prior()


def test_guards_stay_with_the_question_that_needs_them():
    weight = Speaker(weight=lambda utterance: symbol("alpha") - 1 if utterance == "all" else 1)
    model = scalar(agents={"S2": weight})
    before, deeper = model.L1("some"), model.speaker(2, state=2)
    for listener in (before, model.L1("some"), model.query("L1(state | some)")):
        assert listener.subs(alpha="1/2").decimals() == scalar().L1("some").subs(alpha="1/2").decimals()
    for result in (deeper, model.speaker(2, state=2)):
        with pytest.raises(RSAError, match="negative"):
            result.subs(alpha="1/2")


def test_map_keeps_impossible_outcomes_where_its_function_is_defined():
    listener = scalar().L0("some")
    assert dict(listener.map(empty=lambda state: state == 0)) == {True: 0, False: 1}
    assert list(listener.map(share=lambda state: 1 / state)) == [1, 0.5]


def test_a_long_formula_is_shown_in_brief_and_stays_exact():
    table = load("politeness").query("L1(state | good, phi < 0.3)")
    assert str(table[3]) == "<a long formula in alpha>" and table[3]._repr_latex_() is None
    series = table.subs(alpha=4.47).to_pandas()
    assert len(series.to_csv()) < 400
    assert table.subs(alpha=4.47).decimals(15)[3] in repr(series)
    assert float(sympy.sympify(sympy.sstr(series[3]))) == pytest.approx(float(series[3]), rel=1e-12)


@pytest.mark.parametrize(
    "world",
    [
        {"s": [0, 1, 2], "t": lambda s: {s: 1, 9: 2}},
        {("s", "t"): {(0, 0): 1, (0, 9): 2, (1, 1): 1, (1, 9): 2, (2, 2): 1, (2, 9): 2}},
    ],
)
def test_the_order_in_which_a_prior_lists_its_outcomes_does_not_matter(world):
    model = Model(world, ["any", "low"], lambda utterance, t: utterance == "any" or t < 5, alpha=2)
    possible = {outcome: p for outcome, p in model.query("L1(s, t | low)").items() if p}
    assert possible == dict.fromkeys([(0, 0), (1, 1), (2, 2)], Fraction(1, 3))
