import pickle
from dataclasses import replace

import numpy as np
import pytest
import sympy

from rsa_exact import Listener, Model, RSAError, Speaker, load, verify
from rsa_exact.algebra.exact import symbol
from tests.verifier import oracle

GAME = oracle.Game(
    np.array([[[1, 1, 1], [0, 1, 1], [0, 0, 1.0]]]),
    *map(np.array, ([5, 3, 2], [1], [1, 1, 1], [0, 0.5, 1.25])),
    *(3, 2.37, "L1"),
)
FACE = "L1(state | u0)"


def planted(causes, precision="double", seed=0):
    game, rng = oracle.revealing(np.random.default_rng(seed), causes, 0.02)
    return verify(game.model(), game.query, oracle.at_precision(game, causes, precision, rng))


@pytest.mark.parametrize("cause", oracle.CAUSES)
def test_each_cause_is_named(cause):
    index = oracle.CAUSES.index(cause)
    report = planted([cause], oracle.PRECISIONS[index % 2], seed=index)
    assert not report
    assert report.causes[0] == cause


@pytest.mark.parametrize(
    "pair",
    [
        "cost-ignored+no-prior-in-L0",
        "cost-ignored+other-depth",
        "other-alpha+other-depth",
        "cost-outside-alpha+cost-sign",
        "missing-log+unnormalised-L0",
        "cost-sign+other-alpha",
        "log-probabilities+permuted",
        "log-probabilities+unnormalised",
        "nan+no-prior-in-L1",
        "nan+unnormalised",
        "other-depth+permuted",
    ],
)
def test_pairs(pair):
    assert verify(GAME.model(), GAME.query, oracle.table(GAME, pair.split("+"))).causes == [pair]


@pytest.mark.parametrize("precision", oracle.PRECISIONS)
def test_right_results_agree(precision):
    rng = np.random.default_rng(5)
    for game in (oracle.random_game(rng) for _ in range(6)):
        report = verify(game.model(), game.query, oracle.at_precision(game, [], precision))
        assert report
        assert (report.causes, report.tolerance.split()[0]) == ([], precision.split()[0])


@pytest.mark.parametrize(("precision", "error"), [("double", 1e-11), ("single", 3e-5), ("2 decimals", 0.01)])
def test_an_error_beyond_the_precision_differs(precision, error):
    results = oracle.at_precision(GAME, [], precision)
    results[0, 0] += error
    report = verify(GAME.model(), GAME.query, results)
    assert (report.differing, report.worst[0].where) == (1, "state=w0, utterance=u0")


def test_short_numbers_are_not_taken_for_coarse_ones():
    assert not verify("scope", "L1(scope | all-not)", {"surface": 0.4, "inverse": 0.6}, alpha=1)  # 5/13
    assert not verify("scope", "L1(scope | all-not)", {"surface": 0, "inverse": 1}, alpha=1)
    assert verify(GAME.model(), GAME.query, oracle.table(GAME).round(1))


def test_rounded_numbers_printed_in_full():
    assert verify(GAME.model(), GAME.query, oracle.table(GAME, dtype=np.float32).round(3).tolist())
    rounded = oracle.table(replace(GAME, alpha=9)).round(3)
    for spelling in ("%.6f", "%.6E", "%.18e"):
        assert verify(replace(GAME, alpha=9).model(), GAME.query, np.char.mod(spelling, rounded))


def test_a_tolerance_is_exact():
    def check(tolerance):
        return verify("scope", "L0(state=0 | null, scope=surface) * 3 / 10", [0.3], tolerance=tolerance)

    assert check("0.2")
    assert not check("0.1999999999999999999999999999999999999999999999999")
    with pytest.raises(RSAError, match="tolerance"):
        check(-1)


def test_the_other_alpha_is_given():
    (explanation,) = verify(GAME.model(), GAME.query, oracle.table(GAME, ["other-alpha"])).explanations
    assert explanation.settings == {"alpha": "2.37"}


def test_an_epsilon_shows_however_small_its_effect():
    results = oracle.table(GAME, ["epsilon"])
    assert results[2, 0] < 1e-14
    assert verify(GAME.model(), GAME.query, results).explanations[0].settings == {"epsilon": "1e-06"}


def test_no_cause_is_made_up():
    results = oracle.normalised(oracle.table(GAME) ** 0.9 * [1, 1.3, 0.7], 1)
    report = verify(GAME.model(), GAME.query, results)
    assert (report.verdict, report.causes) == ("differs", [])
    assert "No edit" in repr(report)


def test_hidden_mistakes():
    report = verify(
        "scope", "L1(state | all-not)", load("scope", alpha=1).query("L1(state | all-not)"), alpha=1
    )
    assert {"no-prior-in-L0", "cost-outside-alpha", "latent-prior-ignored"} <= report.hidden.keys()
    assert not {"missing-log", "other-alpha", "other-depth"} & report.hidden.keys()
    rounded = verify(GAME.model(), GAME.query, oracle.table(GAME).round(2))
    assert "epsilon" in rounded.hidden
    assert "cost-outside-alpha" not in rounded.hidden


@pytest.mark.parametrize("cause", ["cost-sign", "wrong-axis", "no-prior-in-L1"])
def test_one_row_and_one_number(cause):
    row = oracle.table(GAME, [cause])[0]
    assert verify(GAME.model(), FACE, row).causes[0] == cause
    assert verify(GAME.model(), "L1(state=w1 | u0)", row[1]).causes[0] == cause


def test_an_expectation():
    model = load("expensive-book", alpha=2)
    flat = model.replace(literal_prior={"price": list(model.world["price"])})
    query = "E[L1(price | expensive)]"
    assert verify(model, query, round(float(model.query(query)), 1))
    assert verify(model, query, float(flat.query(query))).causes[0] == "no-prior-in-L0"


def test_a_literal_listener_who_is_not_normalised():
    results = GAME.meaning[0] * GAME.prior / 10
    causes = verify(GAME.model(), "L0(state | utterance, lexicon=k0)", results).causes
    assert causes == ["unnormalised-L0"]


def test_alpha_left_out_at_depth():
    model, query = GAME.model(), "L2(state | utterance)"
    results = model.replace(agents={"S2": Speaker(alpha=1)}).query(query)
    assert verify(model, query, results).causes == ["alpha-skipped-at-depth"]


def test_agents_of_a_published_model_keep_their_parts():
    model, query = load("disjunction", alpha=2), "L2(state, lexicon | a-or-x)"
    assert verify(model, query, model.replace(utterances=list(model.utterances)).query(query)).causes == [
        "utterance-prior-ignored"
    ]
    model, query = load("knowledge", alpha=2), "L1(state | some, access)"
    flat = model.replace(agents={**model.agents, "L1": Listener(prior={"state": range(4)})})
    assert verify(model, query, flat.query(query)).causes == ["no-prior-in-L1"]


def test_a_larger_table():
    game = oracle.random_game(np.random.default_rng(3), ["L1"], size=(16, 15))
    assert verify(game.model(), game.query, oracle.table(game, ["other-alpha"])).causes == ["other-alpha"]


def test_an_agent_that_is_a_function():
    model = Model(
        {"x": {0: 1, 1: 3}}, ["a", "b"], lambda: True, agents={"S1": lambda x: {"a": 1 + x, "b": 1}}
    )
    assert verify(model, "L1(x | a)", [3 / 7, 4 / 7]).causes == ["no-prior-in-L1"]


def test_the_report_is_plain_data():
    report = verify(GAME.model(), GAME.query, oracle.table(GAME, ["no-prior-in-L0"]))
    assert pickle.loads(pickle.dumps(report)) == report
    assert repr(report).startswith("differs: 5 of 9 cells, worst 0.116 at state=w0, utterance=u0")
    assert "| --- |" in report._repr_markdown_()
    assert report.worst[0].exact == "0.778023"


def test_a_cost_whose_sign_depends_on_a_parameter():
    model = GAME.model().replace(cost={"u1": symbol("c") - 1, "u2": 1.25})
    assert verify(model, GAME.query, oracle.table(GAME), c=1.5)
    assert verify(model, GAME.query, oracle.table(GAME, ["cost-sign"]), c=1.5).causes == ["cost-sign"]


def test_a_model_that_compares_what_depends_on_alpha_is_still_diagnosed():
    picky = Speaker(utility=lambda understood: 1 if understood > 0.4 else 0)
    model, query = GAME.model().replace(agents={"S2": picky}), "L2(state | utterance)"
    costless = np.array(model.replace(cost=None).query(query))
    assert verify(model, query, costless).causes == ["cost-ignored"]


def test_rounded_counts_that_only_the_rows_together_show():
    counts = np.array([[3461, 739, 244], [0, 3343, 1101], [0, 0, 4444]])
    assert verify(GAME.model(), GAME.query, (counts / 4444).round(6)).causes == ["sampling-noise"]


def test_samples_beside_a_row_of_nan():
    shares = [np.array([781, 174, 58]) / 1013, [np.nan] * 3, [0, 0, 1]]
    assert verify(GAME.model(), GAME.query, shares).causes[0] == "nan+sampling-noise"


def test_an_alpha_that_fits_every_digit_is_not_also_noise():
    results = np.array(load("scope", alpha=2).query("L1(state | utterance)"))
    assert verify("scope", "L1(state | utterance)", results, alpha=3).causes == ["other-alpha"]


@pytest.mark.parametrize("infinity", [float("inf"), sympy.oo])
def test_a_speaker_who_maximises(infinity):
    model = load("scope").replace(alpha=infinity)
    assert verify(model, "L1(scope | all-not)", {"surface": 1 / 3, "inverse": 2 / 3})
