"""Models and queries that between them use every part of the equations."""

import math
from fractions import Fraction

from rsa_exact import Listener, Model, Speaker, catalogue, load, log, symbol
from rsa_exact.distributions.labels import quoted
from rsa_exact.query.answers import answer

AT = {"alpha": Fraction(7, 5), "p_inverse": Fraction(1, 3), "beta": Fraction(3, 4), "c": Fraction(1, 2)}


def noise(utterance):
    return {"null": 1, "all-not": 9} if utterance == "all-not" else {"null": 1}


def scope(**agents):
    agents = {name.replace("up", "+"): agent for name, agent in agents.items()}
    return load("scope", p_inverse=symbol("p_inverse")).replace(agents=agents)


def seeming(listener):
    return listener.mean("state") / 3 + symbol("beta") * log(listener.p(phi=0.35))


def thresholds(bins):
    return Model(
        world={"h": {h: 1 + min(h, bins - 1 - h) ** 2 for h in range(bins)}},
        latents={"low": range(bins), "high": range(bins)},
        utterances=["tall", "middling", "far", "null"],
        cost={"tall": symbol("c"), "far": 2},
        meaning=lambda utterance, h, low, high: {
            "tall": h >= high + 1,
            "middling": low <= h < high,
            "far": not 2 <= h <= 4,
            "null": True,
        }[utterance],
    )


def counting():
    """Its question is about a sum, and so about neither variable by itself."""
    return Model(
        world={"a": {0: 1, 1: 2, 2: 3}, "b": [0, 1]},
        latents={"goal": ["sum", "a"]},
        utterances=["some", "it's big", "any"],
        meaning=lambda utterance, a, b: {"some": a + b > 0, "it's big": a > b, "any": True}[utterance],
        qud=lambda goal, a, b: a + b if goal == "sum" else a,
    )


def entry(name, **settings):
    return lambda: load(name, **settings), catalogue.entry(name).query


CASES = {
    **{name: entry(name) for name in ("scope-qud", "metaphor", "expensive-book", *catalogue.LITERATURE)},
    "comparison-class": entry("comparison-class", bins=1),
    "disjunction": entry("disjunction", beta=symbol("beta")),
    "chooses": (lambda: scope(S1=Speaker(chooses=["scope"])), "L1(state | all-not)"),
    "infers": (lambda: scope(L0=Listener(given=[])), "L1(state | utterance)"),
    "told": (lambda: scope(L1=Listener(given=["scope"])), "L1(state | all-not, scope=inverse)"),
    "conditioned": (scope, "L1(scope | all-not, state<2)"),
    "noise": (lambda: scope(S1=Speaker(channel=noise), L1=Listener(channel=noise)), "L2(state | all-not)"),
    "maximises": (lambda: scope(S1=Speaker(alpha=math.inf)), "L2(state | null)"),
    "costs": (
        lambda: scope(S1=Speaker(cost={"null": 2}), S3up=Speaker(cost={"null": 3})),
        "S7(utterance | state)",
    ),
    "deep": (
        lambda: load("scope-qud").replace(agents={"S2+": Speaker(given=["qud"])}),
        "L9(state | all-not)",
    ),
    "seeming": (
        lambda: (m := load("politeness")).replace(agents={**m.agents, "S2": Speaker(utility=seeming)}),
        "S2(utterance | state=1)",
    ),
    "thresholds": (lambda: thresholds(7), "L1(h | middling)"),
    "counting": (counting, "L1(a, b | some)"),
}


def truth(model, query):
    """The engine's floats at AT, each with its variables' values as they are printed."""
    cells = answer(model, query)
    floats = cells.sweep({name: AT[name] for name in cells.parameters})[0]
    return [(dict(zip(cells.names, map(quoted, key))), value) for key, value in zip(cells.keys, floats)]
