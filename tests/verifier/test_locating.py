import json
import math
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from rsa_exact import Model, RSAError, Speaker, catalogue, load, verify
from rsa_exact.verifier import comparison, search
from rsa_exact.verifier.inquiry import Inquiry
from tests.verifier import slips
from tests.verifier.slips import Game, Reference, Threshold, normal

L0, S1, L1 = "L0(state | utterance, reading=1)", "S1(utterance | state, reading=1)", "L1(state | utterance)"
MODEL, SCALE = Reference().model().subs(alpha=2.5), Threshold().model().subs(alpha=2)
AT_LEAST = Threshold(meaning=slips.thresholds(np.greater_equal, np.less_equal))
SOME = list({name.partition(" (")[0]: (name, *rest) for name, *rest in slips.SLIPS}.values())[::3]


@pytest.mark.parametrize(("name", "model", "query", "settings", "numbers", "levels", "parts"), SOME)
def test_slips(name, model, query, settings, numbers, levels, parts):
    first = verify(model, query, numbers().round(4), **settings).faults[0]
    assert first.part in parts
    assert first.level in (levels or [first.level])


@pytest.mark.parametrize("name", ["knowledge", "politeness", "disjunction", "irony", "every-not"])
def test_every_edit_can_be_made_in_a_published_model(name):
    entry = catalogue.entry(name)
    model = load(name, **entry.settings)
    right = comparison.compared(model, entry.query, model.query(entry.query))
    with np.errstate(all="ignore"):
        own = Inquiry(right).own
        trials = [([x], x.edit.fitted.starts[0] if x.edit.fitted else ()) for x in own.slips]
        plain, *edited = own.equations.predict([((), ()), *trials])
    np.testing.assert_allclose(plain, right.expected.ravel(), rtol=1e-12)
    assert len(np.unique(np.nan_to_num(edited).round(9), axis=0)) > 50


def test_it_speaks_in_the_model_s_words():
    (fault,) = verify(SCALE, L1, AT_LEAST.numbers().round(3)).slips
    assert fault[:3] == (
        "L0",
        "meaning",
        "In L0, your 'u0' is also true where state equals reading: >= for >?",
    )


def test_a_tie_comes_with_the_query_that_breaks_it():
    game = Reference(speaker=Game.score)
    report = verify(MODEL, L1, game.numbers())
    assert len(report.faults) > 1
    assert '"S1(utterance | state, reading)"' in report.telling_apart
    (fault,) = verify(MODEL, L1, game.numbers(), S1, game.speaker(game.literal(), 1)[0, 0].T).faults[:1]
    assert "not divided" in fault.text


def test_a_tie_that_only_another_alpha_breaks():
    game = Reference(cost=(0, 0, 0, 0), alpha=2)
    report = verify(game.model(), L1, game.numbers().round(3), alpha=round(2 * np.log(2), 6))
    assert [fault.part for fault in report.slips] == ["informativity", "alpha"]
    assert "your results for alpha" in report.telling_apart


def test_a_rarer_slip_with_the_same_numbers_ties():
    game = Reference(literal=lambda g: normal(g.meaning) * g.prior)
    report = verify(MODEL, L1, game.numbers())
    assert [fault[:2] for fault in report.faults] == [("L0", "prior"), ("L0", "normaliser")]
    assert not any(fault.is_sure or fault.may_be_chance for fault in report.faults)
    (fault,) = verify(MODEL, L1, game.numbers(), L0, game.literal()[0, 0]).faults[:1]
    assert fault.part == "normaliser"


@pytest.mark.parametrize(
    ("game", "change", "places"),
    [
        (Reference, {"cost": (0, 0.3, 1.8, 1.2)}, ["S1 cost", "model cost"]),
        (slips.Deep, {"cost": (0, 0.3, 1.8, 1.2)}, ["model cost"]),
        (slips.Deep, {"literal": lambda g: normal(g.meaning * g.prior**2)}, ["L0 prior"]),
        (Reference, {"output": lambda g, x: x[:, ::-1]}, ["L1 labels", "output labels"]),
    ],
)
def test_one_edit_is_given_at_each_level_whose_code_could_make_it(game, change, places):
    report = verify(
        game().model(), f"L{game.depth}(state | utterance)", game(**change).numbers(), alpha=game.alpha
    )
    assert [f"{fault.level} {fault.part}" for fault in report.faults] == places
    text = " ".join(repr(report).split())
    assert (text.count(report.faults[0].text), text.count("The slip may be in")) == (1, len(places) - 1)


@pytest.mark.parametrize("table", [lambda g, x: x, lambda g, x: g.meaning])
def test_a_skipped_speaker_is_not_surely_a_pair_of_causes(table):
    report = verify(MODEL, L1, Reference(speaker=lambda g, x, n: normal(table(g, x), -2)).numbers())
    assert ("S1", "depth") in [fault[:2] for fault in report.faults]


def test_a_speaker_who_consults_no_listener():
    model = MODEL.replace(agents={"S1": Speaker(informativity=0, weight=lambda state: state)})
    query = "S1(utterance | state, reading=1)"
    assert verify(model, query, model.replace(cost=None).query(query)).causes[0] == "cost-ignored"


def test_a_pair_in_one_part_concerns_the_model():
    fault = verify(MODEL, L1, Reference(prior=(1,) * 5).numbers()).faults[0]
    assert (fault.level, fault.cause) == ("model", "no-prior-in-L0+no-prior-in-L1")


def test_a_slip_in_one_output_leaves_the_other_tables_right():
    game = Reference(output=lambda g, x: normal(x * (x >= 0.1)))
    report = verify(MODEL, L1, game.numbers(), L0, game.literal()[0, 0])
    assert report.faults[0][:2] == ("output", "output")


@pytest.mark.parametrize("alpha", [4, 5, 12])
def test_a_larger_alpha_at_depth_two(alpha):
    meaning = ((1, 0, 0, 0), (0, 1, 1, 1), (0, 0, 1, 1), (0, 0, 0, 1), (1, 1, 1, 1))
    parts = {"prior": (1, 3, 4, 2), "cost": (0.5, 0.2, 0.6, 0.3, 1.5), "bias": (2, 3, 1, 2, 1)}
    game = type("Scale", (slips.Deep,), {"meaning": meaning, **parts})(alpha=alpha)
    report = verify(game.model(), "L2(state | utterance)", game.numbers(), alpha=3)
    assert report.faults[0].settings == {"alpha": str(alpha)}


def test_the_first_level_that_goes_wrong():
    game = Reference(cost=(0, 0, 0, 0), listener=lambda g, x, n: normal(x))
    literal, speaker = game.literal()[0, 0], game.speaker(game.literal(), 1)[0, 0].T
    report = verify(MODEL, L1, game.numbers(), S1, speaker, L0, literal)
    assert (report.first_wrong, report.causes) == ("S1", ["cost-ignored"])
    assert list(report.levels.values()) == ["agrees", "differs", "differs"]
    assert "another slip above" in repr(report)


@pytest.mark.parametrize("decimals", [2, 3, 12])
def test_noise_is_not_explained(decimals):
    rng = np.random.default_rng(decimals)
    noisy = normal(Reference().numbers() * np.exp(rng.normal(0, 0.15, (4, 5))))
    report = verify(MODEL, L1, noisy.round(decimals))
    assert (report.verdict, report.faults) == ("differs", [])
    assert "tolerance" not in repr(report)


def test_a_refit_may_not_use_up_the_freedom():
    results = {"0": 0.0, "1": 0.4371982731, "2": 0.4102117653, "3": 0.1525899616}
    assert not verify("scalar", "L1(state | some)", results, alpha=1).faults


def test_an_epsilon_in_a_normaliser():
    game = Reference(listener=lambda g, x, n: x * g.prior / ((x * g.prior).sum(-1, keepdims=True) + 1e-8))
    fault = verify(MODEL, L1, game.numbers()).faults[0]
    assert (fault.level, fault.part, fault.cause) == ("L1", "normaliser", "epsilon")
    assert fault.settings == {"epsilon": "1e-08"}


def test_one_epsilon_in_every_normaliser():
    def guarded(weights, axis):
        return weights / (weights.sum(axis, keepdims=True) + 1e-9)

    game = Threshold(reading_prior=(1,) * 5)
    speaker = guarded(game.score(guarded(game.meaning * game.prior, -1), 1), -2)
    fault = verify(game.model(), L1, guarded(speaker.sum((0, 1)) * game.prior, -1), alpha=2).faults[0]
    assert (fault.level, fault.part, fault.settings) == ("model", "normaliser", {"epsilon": "1e-09"})


def test_half_precision():
    game = Threshold()
    game.meaning, game.prior, game.cost, game.latent_prior, game.bias = (
        x.astype("float16") for x in (game.meaning, game.prior, game.cost, game.latent_prior, game.bias)
    )
    half = game.numbers()
    assert half.dtype == "float16"
    for results in (half, half.tolist(), half.astype(str).tolist()):
        assert verify(SCALE, L1, results).tolerance == "half precision"
        assert verify(SCALE, L1, results)
    assert verify(SCALE, L1, AT_LEAST.numbers().astype("float16")).faults[0].part == "meaning"
    assert not verify(SCALE, L1, Threshold().numbers().round(4) + np.eye(3, 6) * 0.0003)


def chain(rng, chances, draws):
    """Shares of a Markov chain that stays where it is four times in five."""
    moves = rng.random(draws) < 0.2
    return (
        np.bincount(rng.choice(len(chances), draws, p=chances)[moves.cumsum()], minlength=len(chances))
        / draws
    )


def test_samples_from_a_chain():
    rng = np.random.default_rng(0)
    for _ in range(10):
        shares = [chain(rng, row, 20_000) for row in Threshold().numbers()]
        assert comparison.compared(SCALE, L1, shares, comparison.Allowing(samples=20_000))
    assert not verify(SCALE, L1, shares)
    wrong = [chain(rng, row, 20_000) for row in Threshold(cost=(0, 0, 0)).numbers()]
    assert verify(SCALE, L1, wrong, samples=20_000).causes[0] == "cost-ignored"
    for samples in (0, 2.5, "many"):
        with pytest.raises(RSAError, match="samples"):
            verify(SCALE, L1, shares, samples=samples)


def test_samples_excuse_no_row_that_does_not_sum_to_one():
    right = np.array(load("scope", alpha=2).query(L1))
    assert verify("scope", L1, right, samples=50, alpha=2)
    assert verify("scope", L1, right * 0.8, samples=1000, alpha=2).causes[0] == "unnormalised"
    assert not verify("scope", L1, right * 0, samples=50, alpha=2)


def test_few_samples_leave_the_slip_in_doubt():
    report = verify("scope", L1, [[1 / 3] * 3, [0.5, 0.5, 0]], samples=1000, alpha=2)
    assert not report
    assert not any(fault.is_sure for fault in report.faults)


@pytest.mark.parametrize("maximising", [{"alpha": math.inf}, {"agents": {"S1": Speaker(alpha=math.inf)}}])
def test_edits_reach_through_a_speaker_who_maximises(maximising):
    yours = np.array(AT_LEAST.model().subs(alpha=2).replace(**maximising).query(L1))
    assert ">= for >?" in verify(SCALE.replace(**maximising), L1, yours).faults[0].text
    assert verify(SCALE.replace(**maximising), L1, Threshold().numbers()).causes == ["other-alpha"]
    hidden = verify(AT_LEAST.model().subs(alpha=2).replace(**maximising), L1, yours).hidden
    assert "other-alpha" not in hidden
    assert hidden.get("cost-ignored") != "no costs"


@pytest.mark.parametrize(
    ("cause", "change"), [("exp-meaning", math.exp), ("epsilon", lambda truth: truth or 0.001)]
)
def test_a_meaning_below_a_speaker_of_one_s_own(cause, change):
    def model(read):
        def speaker(state, model):
            return {word: model.L0(word).p(state=state) ** 2 for word in truths}

        truths = {"a": [1, 1, 0], "b": [0, 1, 1], "c": [1, 1, 1]}
        return Model(
            {"state": {0: 1, 1: 2, 2: 4}},
            list(truths),
            lambda utterance, state: read(truths[utterance][state]),
            agents={"S1": speaker},
        )

    assert verify(model(bool), L1, np.array(model(change).query(L1))).causes[0] == cause
    assert "no-prior-in-L0" not in verify(model(bool), L1, model(bool).query(L1)).hidden


@pytest.mark.parametrize(
    ("formula", "verdict", "causes"),
    [
        ("(1 + 2^alpha)/(3 + 2^alpha)", "agrees", []),
        ("3/5 + (alpha - 1)*4/35", "differs", []),  # right at 1 and at 2
        ("1/(1 + 2/(1 + exp(alpha/2)))", "differs", ["missing-log"]),
        ("3/5", "differs", ["other-alpha"]),
        ("(1 + 2^alpha)/(3 + 2^alpha) + 10^-40", "differs", []),
        ("10^400", "differs", []),
    ],
)
def test_a_formula(formula, verdict, causes):
    report = verify("reference-game", "L1(referent=blue-square | blue)", formula=formula)
    assert (report.verdict, report.causes[:1]) == (verdict, causes)
    assert json.loads(json.dumps(report.json()))["verdict"] == repr(report).partition(":")[0]


def test_a_formula_without_a_proof_is_undecided(cli, monkeypatch):
    monkeypatch.setattr(
        "rsa_exact.verifier.formula.prove",
        lambda *_: Mock(verdict="undecided", counterexample=None, __bool__=lambda _: False),
    )
    query, right = "L1(referent=blue-square | blue)", "(1 + 2^alpha)/(3 + 2^alpha)"
    result = cli("verify", "reference-game", query, "--formula", right)
    assert (result.status, result.out.partition(":")[0]) == (3, "undecided")
    assert cli("verify", "reference-game", query, "--formula", "3/5").status == 1


def test_what_the_command_refuses(cli):
    assert "is a table" in cli("verify", "scope", "L1(state=0 | null)", "--formula", "L1(state | null)").err
    query = ["verify", "scope", "L1(scope | all-not)"]
    assert "needs its results" in cli(*query).err
    assert "is a table" in cli(*query, "--formula", "1/2").err
    assert "by itself" in cli(*query, "a.csv", "--formula", "1/2").err


def test_a_large_table_is_compared_in_floats_and_as_exactly(monkeypatch):
    monkeypatch.setattr(comparison, "_FEW", 0)
    right = Reference().numbers()
    assert repr(verify(MODEL, L1, right)).startswith("agrees: 20 cells, largest error under")
    right[0, 0] += 1e-10
    assert verify(MODEL, L1, right).differing == 1
    query = "L0(state=0 | null, scope=surface) * 3 / 10"
    assert verify("scope", query, [0.3], tolerance="0.2")
    assert not verify("scope", query, [0.3], tolerance="0.1" + "9" * 50)


def test_a_large_model_hides_only_what_all_its_tables_hide(monkeypatch):
    monkeypatch.setattr(sys.modules[verify.__module__], "_LARGE", 0)
    hidden = verify(MODEL, L0, MODEL.query(L0), L1, MODEL.query(L1)).hidden
    assert hidden.keys() == {"latent-prior-ignored", "alpha-skipped-at-depth"}


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(search, "_WORK", (1, 1))
    results = Reference(prior=Reference.prior[::-1]).numbers()
    assert "--thorough" in repr(verify(MODEL, L1, results))
    assert verify(MODEL, L1, results, thorough=True).faults[0].part == "prior"


def test_a_program_s_alpha():
    program = "examples/verifying/faces.wppl"
    query = "listener(value | face)"
    results = load(program, alpha=1.5).query(query)
    assert verify(program, query, results, alpha=3).explanations[0].settings == {"alpha": "1.5"}
