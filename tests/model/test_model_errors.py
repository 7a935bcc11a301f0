import math

import pytest

from rsa_exact import LimitError, Listener, Model, RSAError, Speaker

BASE = {
    "world": {"state": [0, 1, 2]},
    "latents": {"mood": ["calm", "cross"]},
    "utterances": ["any", "some"],
    "meaning": lambda utterance, state: utterance == "any" or state > 0,
}


def first(**parts):
    return {"agents": {"S1": Speaker(**parts)}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"world": {"state": {0: -1, 1: 1}}}, "the prior of state=0 is negative"),
        ({"world": {"state": {0: math.nan, 1: 1}}}, "the prior of state=0: NaN"),
        ({"world": {"state": {0: 0, 1: 0}}}, "the prior of state is 0 everywhere"),
        ({"world": {"state": [0, 0]}}, "lists state=0 twice"),
        ({"world": {"state": "abc"}}, "the prior of state is 'abc'"),
        ({"world": [0, 1]}, "world must be a dict"),
        ({"latents": {"state": [0]}}, "state is declared twice"),
        ({"latents": {"mood": lambda state: {"calm": state}}}, "the prior of mood given state=0 is 0"),
        ({"latents": {"a": lambda b: [0], "b": lambda a: [0]}}, "cycle .* every listener: a -> b -> a"),
        ({"literal_prior": {"state": lambda mood: [0], "mood": lambda state: ["calm"]}}, "cycle .* L0"),
        ({"literal_prior": {"stat": [0]}}, "unknown variable stat in the L0 prior\nhint: did you mean state"),
        ({"meaning": lambda utterance, stat: True}, "did you mean state"),
        ({"meaning": lambda state: None}, "the meaning of any for state=0: None .*\nhint: .* every path"),
        ({"meaning": lambda state: state - 1}, "the meaning of any for state=0 is negative"),
        ({"meaning": lambda state: 1 / state}, r"test_model_errors.py, line \d+: the meaning for state=0"),
        ({"meaning": lambda state: state > 0}, "S1 has nothing true to say when state=0, mood=calm"),
        ({"meaning": lambda utterance: utterance == "any"}, "nobody would say some"),
        ({"qud": lambda state: None if state else 0}, "the qud of S1 gave None for state=1"),
        ({"cost": {"sum": 1}}, "unknown utterance sum in the cost of S1"),
        ({"cost": [0, 1]}, "give a dict or a function"),
        ({"cost": lambda mood: 1}, "the cost of S2 uses the latent mood, which S2 does not know"),
        ({"alpha": -1}, "the alpha of S1 is negative"),
        ({"domains": {"p": (1, 0)}}, "the domain of p is empty"),
        (first(utility=lambda mood: "big"), "the utility of S1 for mood=calm: 'big' is not a number"),
        (first(utility=lambda utterance: math.nan), "the utility of S1 for utterance=any: NaN"),
        (
            first(belief=lambda mood: {0: "x"}),
            "the belief of S1 for mood=calm, at state=0: 'x' is not a number",
        ),
        (first(belief=lambda mood: {7: 1}), "unknown outcome state=7 in the belief of S1"),
        (first(belief=lambda mood: {0: 0}), "the belief of S1 for mood=calm is 0 everywhere"),
        (first(weight=-1), "the weight of S1 is negative"),
        (first(given=[]), "L0 uses the latent mood, which S1 does not know"),
        (first(chooses=["mod"]), "unknown latent mod in what S1 chooses"),
        (first(channel=lambda utterance: ["noise"]), "unknown outcome utterance=noise in the channel of S1"),
        (first(utility=lambda model: model.L1("any").p(state=0)), "defined in terms of itself"),
        (
            {"world": {"state": lambda mood: [0, 1]}, **first(chooses=["mood"])},
            "the prior of state involves mood, which S1 chooses",
        ),
        ({"agents": {"S2": Speaker(utility=lambda mood: 1)}}, "the utility of S2 uses the latent mood"),
        ({"agents": {"S1": lambda state: None}}, "the result of agent S1 for state=0 is None"),
        ({"agents": {"S1": Listener()}}, "agent S1 must be a Speaker"),
        ({"agents": {"S0": Speaker()}}, "no agent is called 'S0'"),
        ({"agents": {"L1": Listener(prior=[0, 1])}}, "the prior of L1 must be a dict"),
    ],
)
def test_a_bad_model_names_its_fault(arguments, message):
    with pytest.raises(RSAError, match=message):
        Model(**BASE | arguments).listener(2, "some")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.L0("some"), "L0 needs a value for mood"),
        (lambda model: model.L1("sume"), "did you mean some"),
        (lambda model: model.S1(state=7, mood="calm"), "unknown value 7 of state"),
        (lambda model: model.listener(2, "some", mood="calm"), "L2 is not given mood and does not infer it"),
        (lambda model: model.L1("some", state=0), "state=0 has probability 0"),
        (lambda model: model.speaker(0, state=0), "unknown agent S0"),
        (lambda model: model.subs(alpah=1), "did you mean alpha"),
        (lambda model: model.subs(alpha=1).subs(alpha=2), "alpha is already set"),
        (lambda model: model.replace(costs={}), "did you mean cost"),
    ],
)
def test_a_bad_question_names_its_fault(ask, message):
    with pytest.raises(RSAError, match=message):
        ask(Model(**BASE))


@pytest.mark.parametrize("states", [range(10**7), range(10**30), lambda: range(10**30)])
def test_too_many_cells_are_refused_at_once(states):
    with pytest.raises(LimitError):
        Model(**BASE | {"world": {"state": states}}).L1("some")
