"""Custom agents, and what the random models do not reach."""

import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import pytest
import sympy

from rsa_exact import Distribution, Listener, Model, RSAError, Speaker, exp, load, log, symbol
from rsa_exact.distributions.context import EdgeError

WORDS = ["none", "some", "all"]
ALPHA, P = symbol("alpha"), symbol("p")


def meaning(utterance, state):
    return {"none": state == 0, "some": state > 0, "all": state == 2}[utterance]


SCALAR = Model(world={"state": {0: 1, 1: 2, 2: 4}}, utterances=WORDS, meaning=meaning)
BELIEFS = {"sure": {0: 1}, "unsure": {1: 1, 2: 3}}


def numbers(distribution, **parameters):
    return (distribution.subs(**parameters) if parameters else distribution).decimals(25)


def own_speaker(model, state, depth):
    def utility(utterance):
        understood = model.listener(depth - 1, utterance).p(state=state)
        return log(understood) if understood else -math.inf

    return Distribution("utterance", WORDS).softmax(utility)


def own_listener(model, utterance, depth):
    if depth == 0:
        return model.prior().condition(partial(meaning, utterance))
    return model.prior().weight(lambda state: model.speaker(depth, state=state).p(utterance=utterance))


@pytest.mark.parametrize("alpha", [0, 1, Fraction(7, 3)])
@pytest.mark.parametrize("agents", [["S1+"], ["L0+"], ["S1+", "L0+"], ["S2"], ["L1"]])
def test_the_standard_agents_can_be_built_from_public_operations(agents, alpha):
    own = SCALAR.replace(agents={name: own_speaker if name[0] == "S" else own_listener for name in agents})
    expected = numbers(SCALAR.subs(alpha=alpha).listener(3, "some"))
    assert numbers(own.listener(3, "some"), alpha=alpha) == expected
    assert numbers(own.subs(alpha=alpha).listener(3, "some")) == expected


def test_the_three_ways_of_being_unsure():
    def belief(mind):
        return Distribution("state", BELIEFS[mind])

    def mean_power(listener, mind):
        return belief(mind).mean(lambda state: listener.p(state=state) ** ALPHA)

    ways = {
        Speaker(belief=belief): 0,  # she cannot rule out state 1, of which "all" is false
        lambda mind: belief(mind).mix(lambda state: SCALAR.S1(state=state)): Fraction(3, 4)
        / (1 + Fraction(4, 9)),
        Speaker(informativity=False, weight=mean_power): Fraction(3, 4)
        / (Fraction(3, 4) + Fraction(1 + 12, 36)),
    }
    for agent, expected in ways.items():
        model = SCALAR.replace(latents={"mind": list(BELIEFS)}, agents={"S1": agent})
        assert model.S1(state=2, mind="unsure").subs(alpha=2)["all"] == expected
        assert model.subs(alpha=2).S1(state=2, mind="unsure")["all"] == expected


def test_understood_is_the_probability_of_her_answer():
    model = SCALAR.replace(agents={"S1": Speaker(informativity=False, utility=lambda understood: understood)})
    chance = model.subs(alpha=3).S1(state=2).p(utterance="all")
    assert chance == exp(3) / (1 + exp(2) + exp(3))


def test_a_chosen_latent_can_set_the_literal_prior():
    model = SCALAR.replace(
        latents={"frame": ["even", "high"]},
        literal_prior={"state": lambda frame: {1: 1, 2: 1 if frame == "even" else 3}},
        agents={"S1": Speaker(chooses=["frame"])},
        alpha=1,
    )
    assert model.S1(state=2)["some", "high"] == Fraction(3, 4) / (Fraction(1, 2) + Fraction(3, 4) + 2)


def test_a_speaker_whose_function_finds_nothing_may_be_silent():
    def speaker(state):
        return Distribution("utterance", WORDS).condition(lambda utterance: state > 0 and utterance == "some")

    with pytest.raises(RSAError, match="probability 0"):
        SCALAR.replace(agents={"S1": speaker}).L1("some")
    assert SCALAR.replace(agents={"S1": speaker}, allow_silence=True).L1("some")[2] == Fraction(2, 3)


def test_each_level_can_have_a_symbolic_alpha():
    model = SCALAR.replace(agents={"S2": Speaker(alpha=symbol("beta"))})
    assert model.parameters == ["alpha", "beta"]
    assert model.speaker(2, state=2).subs(alpha=1, beta=2)["all"] == 1 / (1 + Fraction(4, 9) ** 2)


def test_the_costs_of_a_maximising_speaker_can_be_set():
    model = SCALAR.replace(alpha=math.inf, cost=lambda utterance: P if utterance == "all" else symbol("q"))
    with pytest.raises(RSAError, match=r"S1 maximises.*depend on p and q"):
        model.L1("some")
    assert model.subs(p=1, q=0).S1(state=2)["some"] == 1
    assert dict(model.subs(p=log(1.5), q=0).S1(state=2)) == {
        "none": 0,
        "some": Fraction(1, 2),
        "all": Fraction(1, 2),
    }


def test_a_maximising_speaker_does_not_assume_that_a_parameter_is_positive():
    model = SCALAR.replace(
        alpha=math.inf, meaning=lambda utterance, state: 1 + P * (state == 2 and utterance == "all")
    )
    assert model.S1(state=2)["all"] == 1
    with pytest.raises(EdgeError):
        model.S1(state=2).subs(p=0)
    assert model.subs(p=0).S1(state=2)["all"] == Fraction(1, 3)
    with pytest.raises(RSAError, match="may depend on p"):
        model.replace(domains={"p": (-1, 1)}).S1(state=2)


def uneven(utterance):
    return 1 - P if utterance == "some" else 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"world": {"state": {0: 1, 1: 1 - P, 2: 1}}},
        {"literal_prior": {"state": {0: 1, 1: 1 - P, 2: 1}}},
        {"latents": {"unused": {0: 1 - P, 1: 1}}},
        {"utterances": {word: uneven(word) for word in WORDS}},
        {"meaning": lambda utterance, state: uneven(utterance) * meaning(utterance, state)},
        {"cost": lambda utterance: log(uneven(utterance))},
        {"cost": lambda utterance: uneven(utterance) ** 0.5},
        {"agents": {"S1": Speaker(weight=uneven)}},
        {"agents": {"S1": Speaker(utility=lambda utterance: log(uneven(utterance)))}},
        {"agents": {"S1": Speaker(belief=lambda state: {1: 1 - P, 2: 1})}},
        {"agents": {"L1": Listener(prior={"state": {0: 1, 1: 1 - P, 2: 1}})}},
        {"agents": {"L1": Listener(channel=lambda utterance: {word: uneven(word) for word in WORDS})}},
        {"agents": {"S1": lambda: Distribution("utterance", WORDS).weight(uneven)}},
        {
            "agents": {
                "S1": lambda: Distribution("utterance", WORDS).softmax(
                    lambda utterance: log(uneven(utterance))
                )
            }
        },
    ],
)
def test_every_symbolic_weight_is_guarded(arguments):
    formulas = SCALAR.replace(**arguments).L1("some")
    assert sum(map(float, formulas.subs(p=0.5, alpha=2).decimals(15).values())) == pytest.approx(1)
    with pytest.raises(RSAError, match="negative"):
        formulas.subs(p=2, alpha=2)


def test_a_users_own_symbol_is_the_parameter():
    model = SCALAR.replace(cost={"all": sympy.Symbol("c")}, alpha=2 * sympy.Symbol("alpha"))
    assert numbers(model.subs(alpha=1, c=0).L1("some")) == numbers(SCALAR.subs(alpha=2).L1("some"))


def test_a_model_keeps_its_own_copy_of_a_list():
    states = [0, 1, 2]
    model = SCALAR.replace(world={"state": states})
    states.append(3)
    assert list(model.subs(alpha=1).L1("some")) == [0, 1, 2]


def test_depth_needs_no_deep_python_recursion():
    # x = L(state=2 | some) goes to 4x / (2 + 6x) at each level, and so tends to 1/3.
    assert SCALAR.subs(alpha=1).listener(300, "some").decimals(6)[2] == "0.333333"


def test_models_and_results_pickle():
    model = SCALAR.replace(agents={"S2": own_speaker}).subs(alpha=2)
    result = model.listener(2, "some")
    assert dict(pickle.loads(pickle.dumps(model)).listener(2, "some")) == dict(result)
    assert dict(pickle.loads(pickle.dumps(result))) == dict(result)


def test_threads_can_share_a_model():
    queries = [f"L{n}(state | some)" for n in (1, 2, 3)]
    queries += [f"S1(utterance | state=3, access={n}, observed={n})" for n in (1, 2, 3)]

    def ask(model, query):
        return model.query(query).subs(alpha=2).decimals(20)

    expected = [ask(load("knowledge"), query) for query in queries]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for _ in range(3):
            with ThreadPoolExecutor(6) as pool:
                assert (
                    list(pool.map(partial(ask, load("knowledge")), queries * 2, timeout=60)) == expected * 2
                )
    finally:
        sys.setswitchinterval(interval)


def test_the_prior_of_utterances_may_take_all_the_variables():
    model = SCALAR.replace(utterances=lambda **world: {"none": 1, "some": 1, "all": 1 + world["state"]})
    assert model.subs(alpha=0).S1(state=2)["all"] == Fraction(3, 4)
