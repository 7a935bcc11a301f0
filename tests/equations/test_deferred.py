"""A large model gives floats and decimals without its exact numbers, and the same ones."""

import math
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from rsa_exact import ImpossibleError, Listener, Model, RSAError, Speaker, load, log, symbol
from rsa_exact.algebra.floats import TOLERANCE
from rsa_exact.algebra.literals import read_float
from rsa_exact.equations.language import FloatLeaf, Leaf, walk
from rsa_exact.equations.meaning import as_read
from rsa_exact.model.recursion import Recursion
from rsa_exact.query.answers import answer

FACES = Path(__file__).parents[2] / "examples" / "faces.csv"


@pytest.fixture
def no_engine(monkeypatch):
    def refuse(*_):
        raise AssertionError("the exact engine ran")

    return lambda: monkeypatch.setattr(Recursion, "listener", refuse)


def thresholds(bins=60, **changes):
    return Model(
        world={"price": {price: min(price + 1, bins - price) for price in range(bins)}},
        latents={"theta": range(bins)},
        utterances=["dear", "null", "never"],
        meaning=lambda utterance, price, theta: (
            utterance == "null" or (utterance == "dear" and price >= theta)
        ),
        cost={"dear": 1},
    ).replace(**changes)


def test_floats_and_decimals_need_no_exact_numbers(no_engine):
    exact = answer(thresholds().subs(alpha=2.5), "L2(price | dear)")
    rounded, joint = exact.decimals(30), answer(thresholds().subs(alpha=2.5), "L1(price | dear)").decimals(6)
    no_engine()
    model = thresholds()
    assert list(model.subs(alpha=2.5).query("L2(price | dear)").decimals(30).values()) == rounded
    assert list(model.L1("dear").marginal("price").subs(alpha=2.5).decimals().values()) == joint
    floats = np.array(rounded, dtype=float)
    np.testing.assert_allclose(model.listener(2, "dear").sweep(alpha=[1, 2.5])[1], floats, rtol=TOLERANCE)
    table = np.array(model.subs(alpha=2.5).query("L2(price | utterance)"))
    assert table.shape == (2, 60) and np.allclose(table[0], floats, rtol=TOLERANCE)


def test_parameters_are_found_without_exact_numbers(no_engine):
    no_engine()
    model = thresholds(cost=lambda utterance: symbol("c") * len(utterance))
    assert model.subs(c=1).parameters == ["alpha"] and model.parameters == ["alpha", "c"]
    with pytest.raises(RSAError, match="unknown parameter d"):
        model.subs(d=1)


def test_one_row_of_a_maximising_speaker_needs_no_other():
    asked = set()
    model = thresholds(alpha=math.inf, cost=lambda price: asked.add(price) or 0)
    assert model.S1(price=7, theta=3)["dear"] == 1 and asked == {7}


def test_exact_numbers_come_when_they_are_read_and_pickle():
    prices = thresholds().L1("dear").given(theta=0).marginal("price").subs(alpha=1)
    again = pickle.loads(pickle.dumps(thresholds().query("L1(price | dear, theta=0)").subs(alpha=1)))
    assert prices[0] == again[0] and prices[0] * 930 == 1


def test_errors_come_at_once_and_in_the_engines_words():
    with pytest.raises(ImpossibleError, match="nobody would say never"):
        thresholds().L1("never")
    with pytest.raises(RSAError, match="S1 has nothing true to say when price=0, theta=1"):
        thresholds(utterances=["dear"]).query("L1(price | dear)")
    with pytest.raises(RSAError, match="is negative"):
        thresholds(meaning=lambda utterance, price, theta: price - 5).query("L1(price | dear)")
    with pytest.raises(RSAError, match="name each variable of a marginal once"):
        thresholds().query("L1(price, price | dear)")
    with pytest.raises(RSAError, match="need a value for alpha"):
        thresholds().L1("dear").decimals()


def test_a_tie_and_a_hidden_zero_go_to_the_exact_numbers():
    model = Model(world={"s": range(512)}, utterances=range(12), meaning=lambda s: True, alpha=1)
    assert set(model.L1(0).decimals(6).values()) == {"0.00195312"}  # 0.001953125
    assert set(model.query("L1(s | 0) - prior(s)").decimals().values()) == {"0"}
    assert not np.array(model.query("L1(s | 0) - prior(s)")).any()


def test_a_deep_listener(no_engine):
    expected = answer(load(FACES, alpha=4), "L120(state | face)").decimals(6)
    no_engine()
    assert list(load(FACES, alpha=4).listener(120, "face").decimals().values()) == expected


@pytest.mark.parametrize("source", ["file", "function"])
def test_a_large_graded_meaning_stays_in_floats(source, tmp_path, monkeypatch):
    monkeypatch.setattr("rsa_exact.equations.meaning._FEW_CELLS", 100)
    chance = random.Random(0)
    fits = [[chance.choice([0, 1, round(chance.random(), 4)]) for _ in range(180)] for _ in range(30)]
    model = Model(
        world={"state": range(180)},
        utterances=range(30),
        meaning=lambda utterance, state: fits[utterance][state],
    )
    if source == "file":
        rows = [["", *range(180)], *([u, *row] for u, row in enumerate(fits))]
        (tmp_path / "game.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        model = load(tmp_path / "game.csv").replace(utterances=range(29, -1, -1))
    model = model.subs(alpha=1.5)
    assert any(isinstance(step, FloatLeaf) for step in walk([model.equations.agents.listener(0)]))
    for digits in (6, 20):
        assert list(model.L1(3).decimals(digits).values()) == answer(model, "L1(state | 3)").decimals(digits)


@pytest.mark.parametrize("odd", [1 - 0.999999999, float(np.float32(0.1)), 10**400])
def test_a_large_meaning_reads_its_floats_as_a_small_one_does(odd, monkeypatch):
    monkeypatch.setattr("rsa_exact.equations.meaning._FEW_CELLS", 100)
    fits = [odd, 0.3]
    model = Model({"s": range(80)}, range(80), lambda utterance, s: fits[s == utterance], alpha=1)
    assert list(model.L0(0).decimals(10).values()) == answer(model, "L0(s | 0)").decimals(10)


def test_a_large_meaning_is_remembered_to_have_a_computed_float(monkeypatch):
    monkeypatch.setattr("rsa_exact.equations.meaning._FEW_CELLS", 100)
    model = Model({"s": range(80)}, range(80), lambda utterance, s: math.pi if s == 7 else 0.3, alpha=1)
    assert model.L0(0)[0].computed == repr(math.pi)


def test_floats_are_within_their_error_of_what_they_are_read_as():
    chance = random.Random(0)
    shorts = [round(10 ** chance.uniform(-9, 1), chance.randint(1, 9)) for _ in range(300)]
    shorts += [chance.randint(1, 5) / chance.randint(250, 1000) for _ in range(300)]
    floats = [
        x for short in shorts for x in (short, 1 - (1 - short), float(np.float32(short)), short / 7 * 7)
    ]
    expected = [float(read_float(x)) for x in floats]
    np.testing.assert_allclose(as_read(np.array(floats)), expected, rtol=2e-14)


def test_functions_are_not_called_where_nobody_can_be():
    def meaning(utterance, a, k):
        assert a == k
        return utterance <= a

    def cost(utterance, a):
        return 1 / (a - utterance + 1)  # undefined for some that she cannot say

    model = Model(
        world={"a": range(4)}, latents={"k": lambda a: [a]}, utterances=range(4), meaning=meaning, cost=cost
    )
    model = model.replace(agents={"L0": Listener(prior={"a": lambda k: [k], "k": range(4)})})
    steps = walk([model.equations.of_query("L1(a | 1)").answer])
    assert "agent" not in {step.part for step in steps if isinstance(step, Leaf)}


def test_a_sum_of_small_probabilities_survives_a_large_alpha():
    def shame(listener):
        return log(listener.p(state=1) + listener.p(state=2)) * symbol("b")

    model = Model(
        world={"state": range(3)},
        utterances=["low", "high"],
        meaning=lambda utterance, state: [[9, 2, 1], [1, 5, 9]][utterance == "high"][state],
        agents={"S2": Speaker(informativity=False, utility=shame)},
    )
    query, at = "S2(utterance | state=0)", {"alpha": 1075, "b": 1e-6}
    assert model.equations.numerics(model.equations.of_query(query))
    expected = np.array(answer(model.subs(**at), query).decimals(15), dtype=float)
    np.testing.assert_allclose(model.query(query).sweep(**at)[0], expected, rtol=TOLERANCE)
