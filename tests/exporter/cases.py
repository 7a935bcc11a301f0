"""Queries to export, each with points and its certified values there."""

import random
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import sympy

from benchmarks.peers import yoon, yoon_numpy
from rsa_exact import Model, RSAError, Speaker, alpha, catalogue, exp, export, load, symbol
from rsa_exact.algebra.balls import enclose, precision
from rsa_exact.algebra.reading import read
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.query.answers import answer
from tests.equations.test_against_the_engine import queries
from tests.model.test_random_models import PARTS, draw_story, model_of

ROOT = Path(__file__).parents[2]
ALPHAS = (0.0, 2.5, 1075.5)
AWKWARD = [
    "a\"]); raise SystemExit(9) #\n'''",
    "*/ } `${1}` </script><!-- \\",
    "é 😀\u2028",
    "#include x\r$y",
]
# Reserved somewhere, or the name of a helper, or no identifier at all.
PARAMETERS = ["lambda_", "λ", "function", "raised", "c", "θ", "real", "np", "rsa_raised", "x__", "cells"]


class Case(NamedTuple):
    model: Any
    query: str
    points: list[dict[str, float]]
    signs: Any  # for each point and row
    logs: Any

    def export(self, to, **options):
        return export(self.model, self.query, to=to, **options)

    def check(self, numbers, logs):
        """`predict` and `log_predict` at each point. A signed number is held to an absolute error."""
        numbers, logs = np.array(numbers, float), np.array(logs, float)
        is_chance = self.query[0] in "LSp" and self.query.count("(") == 1
        expected = self.signs * np.exp(self.logs)
        np.testing.assert_allclose(
            numbers, expected, 1e-9, 1e-300 if is_chance else 1e-11, err_msg=self.query
        )
        if is_chance:
            np.testing.assert_allclose(logs, self.logs, 1e-9, 1e-9, err_msg=self.query)


def case(model, query, alphas=ALPHAS, **others):
    cells = answer(model := load(model), query)
    parameters = export(model, query).parameters
    points = [{"alpha": value, **others} for value in (alphas if "alpha" in parameters else alphas[:1])]
    signs, logs = [], []
    for point in points:
        numbers = substitute(cells.numbers, {name: read(value) for name, value in point.items()})
        balls = enclose(numbers, 2048)
        with precision(2048):
            signs.append([1 if ball > 0 else -1 if ball < 0 else 0 for ball in balls])
            logs.append([float(abs(ball).log()) if s else -np.inf for s, ball in zip(signs[-1], balls)])
    points = [{name: point[name] for name in parameters} for point in points]
    return Case(model, query, points, np.array(signs), np.array(logs))


def awkward():
    weights = dict(zip(range(len(PARAMETERS)), map(symbol, PARAMETERS)))
    model = Model(
        world={"for": AWKWARD, "state": weights},
        utterances=["coding: utf-7", AWKWARD[0]],
        meaning=lambda utterance, state: state > 3 or utterance.startswith("c"),
    )
    values = {name: 1 + place / 4 for place, name in enumerate(PARAMETERS)}
    return case(model, 'L1(for, state | "coding: utf-7")', **values)


def custom():
    """A speaker who branches on the listener has no equation."""

    def utility(listener):
        return 1 if listener.p(state=2) > 0.4 else 0

    def meaning(utterance, state):
        return state >= utterance

    return Model(
        world={"state": [0, 1, 2]},
        utterances=[0, 1, 2],
        meaning=meaning,
        agents={"S1": Speaker(utility=utility)},
    )


def tiny():
    """Its prior is out of the range of floats."""
    prior = {0: 1, 1: read("1e-400"), 2: 1}
    return Model(
        world={"state": prior}, utterances=[0, 1], meaning=lambda utterance, state: state >= utterance
    )


def with_gamma():
    prior = {0: 1, 1: sympy.gamma(alpha), 2: 1 / (1 + alpha)}
    return Model(
        world={"state": prior}, utterances=[0, 1], meaning=lambda utterance, state: state >= utterance
    )


def with_negated_powers():
    b = symbol("b")
    prior = {0: 1, 1: exp(-(b**2)), 2: exp(-1 / b)}
    return Model({"state": prior}, [0, 1], lambda utterance, state: state >= utterance)


def drawn(seed):
    chance = random.Random(seed)
    story = draw_story(seed, {PARTS[seed % len(PARTS)], *chance.sample(PARTS, 2)} - {"maximise"})
    model, asked = model_of(story), list(queries(story, chance))
    for query in chance.sample(asked[len(asked) // 2 :], 3):
        try:
            return case(model, query, (0.0, 2.5, 30.0))
        except RSAError:
            continue
    return case(model, "prior(a)")


SMALL = ["scope", "scope-qud", "metaphor", "knowledge", "politeness", "m-implicature", "expensive-book"]
MAKERS = {
    **{name: lambda name=name: case(name, catalogue.entry(name).query) for name in SMALL},
    "table": lambda: case("scope", "S2(utterance | state)"),
    "one number": lambda: case("scalar", "L1(state=1 | some)"),
    "no parameter": lambda: case("scalar", "L0(state | utterance)"),
    "signed": lambda: case("scalar", "E[L1(state | utterance)] - E[prior(state)]"),
    "a symbolic prior": lambda: case(load("scope", p_inverse=symbol("p")), "L2(state | all-not)", p=0.25),
    "deep": lambda: case(
        "reference-game", "L40(referent | utterance) - L7(referent | utterance)", (0.0, 0.9)
    ),
    "yoon": lambda: case(
        yoon.model(), yoon.QUERY, (0.0, 4.5), **{k: v for k, v in yoon_numpy.POINT.items() if k != "alpha"}
    ),
    "webppl": lambda: case(
        load(ROOT / "examples/scope.wppl", alpha=symbol("alpha")), "pragmaticListener(state | all-not)"
    ),
    "awkward": awkward,
    "custom": lambda: case(custom(), "L2(state | 1)", (0.0, 2.5)),
    "tiny": lambda: case(tiny(), "L1(state | 1)", (0.0, 2.5)),
    "gamma": lambda: case(with_gamma(), "L1(state | 1)", (0.5, 2.5, 50.0)),
    "negated powers": lambda: case(with_negated_powers(), "L1(state | 1)", b=1.5),
    **{f"random {seed}": lambda seed=seed: drawn(seed) for seed in range(len(PARTS))},
}


@cache
def named(name):
    return MAKERS[name]()
