import math
from fractions import Fraction

import pytest

from benchmarks.random_theorems import any_claim, contradiction, posed, true_claim
from rsa_exact import Model, RSAError, Speaker, derive, load, plot, prove, symbol

p, q, phi, cost = map(symbol, ["p", "q", "phi", "cost"])
SOME = Model(
    world={"state": {"part": 1 - p, "whole": p}},
    utterances=["some", "all"],
    meaning=lambda utterance, state: utterance == "some" or state == "whole",
    cost={"all": cost},
    domains={"p": (0, 1)},
)
THREE = SOME.replace(world={"state": {"part": 1 - p - q, "half": q, "whole": p}})
NOISY = Model(
    world={"state": {0: 1 - p, 1: p}},
    utterances=["bad", "good"],
    meaning=lambda utterance, state: 1 - q if state == (utterance == "good") else q,
    domains={"p": (0, 1), "q": (0, Fraction(1, 2))},
)
KIND = NOISY.replace(
    agents={"S1": Speaker(informativity=phi, utility=lambda listener: (1 - phi) * listener.mean("state"))},
    domains={"p": (0, 1), "q": (0, Fraction(1, 2)), "phi": (0, 1)},
)
INVERSE = "L1(scope=inverse | all-not)"
WINS = f"{INVERSE} > L1(scope=surface | all-not)"


@pytest.mark.parametrize(
    ("model", "claim", "hypotheses"),
    [
        (SOME, "p**alpha > (1 - p)**alpha", "p > 1/2"),
        (SOME, "S1(all | state=whole) > 1/2 iff cost < -log(p)", ()),
        (SOME, "S1(all | state=whole) = 1/2 iff cost = -log(p)", ()),
        (SOME, "S1(all | state=whole) == 1/2", "cost == -log(p)"),
        (SOME, "S1(all | state=whole) > 1/2", "cost < 1 - p"),
        (SOME, "L1(state=part | some) > 1/2", "p < 2/3, cost < log(3/2)"),
        (SOME, "0 < L3(state=whole | some) < L2(state=whole | some) < p", ()),
        (SOME, "decreasing(L2(state=whole | some), alpha)", "cost < -log(p)"),
        (SOME, "cost < -log(p) iff decreasing(L1(state=whole | some), alpha)", ()),
        (SOME, "L1(state | some) != L0(state | some)", ()),
        (SOME, "argmax(L1(state | some)) == part", "p <= 1/2"),
        (SOME, "KL(L1(state | some), L0(state | some)) >= 0", ()),
        (SOME, "KL(L2(state | some), prior(state)) > KL(L1(state | some), prior(state)) > 0", ()),
        (SOME, "entropy(L1(state | some)) < entropy(L0(state | some))", "p <= 1/2"),
        (THREE, "entropy(L1(state | some)) <= log(3)", "p + q < 1"),
        (SOME, "S1(all | state=whole) != 1/2", "cost != -log(p)"),
        (SOME, "sqrt(p/4) + cost > p/2", ()),
        (SOME, "1/KL(L1(state | some), prior(state)) > 0", ()),
        (SOME, "p > 2 implies 1 > 2", ()),
        (THREE, "L1(state=whole | some) < p", "p + q < 1"),
        (NOISY, "L1(state=1 | good) > L0(state=1 | good) iff alpha > 1", "p = 1/2"),
        (KIND, "S1(good | state=1) > S1(good | state=0)", ()),
        (KIND, "S1(good | state=1) > 1/2", "p <= 1/2"),
        ("scope", f"{INVERSE} > 8/13 iff (alpha < 1 or alpha > 3)", ()),
        ("scope", f"{INVERSE} > 0.62 or alpha > 0.7", ()),
        ("scope", f"{INVERSE} > 0.62 or 2**alpha > 3/2", ()),
        ("scalar", "entropy(L1(state | some)) < entropy(L0(state | some))", "1 <= alpha <= 10"),
    ],
)
def test_theorems(model, claim, hypotheses):
    assert prove(model, claim, hypotheses).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        ("S1(all | state=whole) > 1/2 iff cost <= -log(p)", []),
        ("S1(all | state=whole) > 1/2 iff cost < 1/1000 - log(p)", []),
        ("S1(all | state=whole) > 1/2", ["cost <= -log(p)"]),
        ("L1(state=part | some) > 1/2", ["p < 0.7", "cost < log(3/2)"]),
        ("L1(state | some) >= L0(state | some)", []),
        ("entropy(L1(state | some)) < entropy(L0(state | some))", ["p < 0.51"]),
        ("p < cost or p > cost", []),
    ],
)
def test_a_counterexample_is_short_and_can_be_tried(claim, hypotheses):
    point = prove(SOME, claim, hypotheses).counterexample
    assert all(len(value) <= 9 for value in point.values())
    values = {name: load(SOME).query(value) for name, value in point.items()}
    assert prove(SOME, claim, **values).verdict == "refuted"
    assert all(prove(SOME, hypothesis, **values) for hypothesis in hypotheses)


@pytest.mark.parametrize(
    ("model", "claim", "hypotheses", "complaint"),
    [
        (SOME, "1 > 2", ["cost > alpha", "cost < alpha"], "nothing meets"),
        (SOME, "p > 0", ["p**2 > 2"], "nothing meets"),
        (SOME, "p > 0", ["1 > 2"], "nothing meets"),
        (SOME, "p > cost", ["log(cost - 1) > p"], "argument of .* is negative"),
        (THREE, "L1(state=whole | some) < p", ["p + q < 2"], "is negative at"),
        (SOME, "increasing(p*cost, p) iff cost > 0", ["p >= 1/2"], "no condition at an end"),
        (SOME, "argmax(L1(state | utterance)) == part", [], "needs one variable"),
        (SOME, "other.L1(state=part | some) > 0", [], "unknown"),
    ],
)
def test_bad_input(model, claim, hypotheses, complaint):
    with pytest.raises(RSAError, match=complaint):
        prove(model, claim, hypotheses)


def test_too_many_closed_ranges_are_refused_at_once():
    weights = [f"w{state}" for state in range(12)]
    model = SOME.replace(world={"state": dict(enumerate(map(symbol, weights)))}, meaning=lambda: True)
    with pytest.raises(RSAError, match="531,441 is past the limit"):
        prove(model, "prior(state=0) < 1", [f"1 <= {weight} <= 2" for weight in weights])


def test_a_counterexample_to_an_argmax_names_its_agents():
    text = " ".join(str(prove(SOME, "argmax(L1(state | some)) == argmax(prior(state))")).split())
    assert "L1(state=part | some)" in text and "prior(state=whole)" in text


def test_running_out_of_time_is_no_error():
    claim = "L1(state=whole | some) < p"
    assert prove(SOME, claim, ["p <= 1/2", "cost >= 1"], timeout=1e-9).verdict == "undecided"


def test_each_end_is_tried_before_any_proof(monkeypatch):
    monkeypatch.delattr("rsa_exact.prover.theorems.decision.Logic")
    assert prove(SOME, "cost * p < cost / 2", "p <= 1/2").counterexample["p"] == "1/2"


def test_a_hypothesis_with_a_connective_is_printed_in_brackets():
    assert "and (cost < p or cost > 1)" in str(prove(SOME, "cost != p", "cost < p or cost > 1"))


def test_a_pause_refutes_no_trend():
    assert prove(SOME, "increasing((alpha - 2)**3 + cost, alpha)", timeout=3).verdict != "refuted"
    assert prove(SOME, "increasing(alpha * (cost - 2)**2, alpha)").counterexample["cost"] == "2"


def test_a_divergence_is_positive_only_where_the_distributions_differ():
    claim = "KL(L1(state | good), L0(state | good)) > 0"
    assert "log sum inequality" in str(prove(NOISY, claim, "p = 1/2, alpha > 1"))
    assert prove(NOISY, claim, "p = 1/2").counterexample["alpha"] == "1"


def test_a_numerator_of_thousands_of_terms_is_factored():
    free = {name: symbol(name) for name in ("p_frequent", "cost_long")}
    claim = "L1(state=rare | long) > L1(state=rare | short)"
    assert prove("m-implicature", claim, "1 < cost_long < 5, p_frequent > 1/2", timeout=300, **free)


def test_a_mixture_is_taken_apart_by_its_weight():
    """One part is plain, and the other is a product of two factors that change sign together."""
    claim = "(1 - phi) * (p**alpha + q**alpha) + phi * (p - q) * (p**alpha - q**alpha) / (1 + p**alpha) > 0"
    assert prove(KIND, claim)


def test_a_proof_names_its_terms():
    text = str(prove(SOME, "L2(state=whole | some) < L1(state=whole | some)"))
    assert "# the normaliser of L1( . | some)" in text
    assert "# S1(some | state=whole)" in text and "by taking roots" in text


@pytest.mark.parametrize(
    ("model", "claim", "name", "relation", "bound"),
    [
        (load("scope", p_inverse=symbol("p_inverse")), WINS, "p_inverse", ">", 13 / 33),
        (SOME.subs(p=Fraction(1, 2)), "L1(state=part | some) > 9/10", "cost", "<", -math.log(2) / 2),
        (SOME.subs(cost=1), "S1(all | state=whole) >= 1/2", "p", "<=", math.exp(-1)),
        ("scope", "S1(all-not | state=0, scope=surface) > 9/10", "alpha", ">", 2),
    ],
)
def test_solving(model, claim, name, relation, bound):
    condition = prove(model, claim, solve=name).json()["condition"]
    assert (condition["parameter"], condition["relation"]) == (name, relation)
    assert float(load("scope", alpha=2).query(condition["bound"])) == pytest.approx(bound)


def test_a_deeper_listener_keeps_the_bound():
    free = {name: symbol(name) for name in ("cost_and", "cost_not")}
    proof = prove("exhaustivity", "L2(state=both | a) > 1/2", solve="cost_and", p_both=0.5, **free)
    assert proof.condition == {"parameter": "cost_and", "relation": ">", "bound": "cost_not"}


def test_a_range_that_is_barely_too_wide_is_refuted_at_a_glance(monkeypatch):
    monkeypatch.delattr("rsa_exact.prover.theorems.decision.Logic")
    assert prove(SOME, "p < 1/2 + cost / 10**6", ["p < 0.5001", "cost < 2"]).verdict == "refuted"


def test_no_condition_is_given_where_there_are_two_sides():
    assert prove("scope", f"{INVERSE} > 8/13", solve="alpha").condition is None


def test_two_models():
    same = "L1(state | all-not) == other.L1(state | all-not)"
    others = {"other": "scope-qud"}
    assert prove("scope", same, others=others, p_inverse=symbol("p_inverse"), **{"other.p_all_red": 0})
    assert prove("scope", same, others=others).verdict == "refuted"
    proof = prove("scope", same, others=others, alpha=2, p_all_red=0)
    assert proof and proof.fixed["other.p_all_red"] == "0"


def test_the_likeliest_value_on_each_range():
    found = derive(SOME, "argmax(L1(state | some))", p=Fraction(3, 4), cost=0).json()["ranges"]
    crossover = math.log(2) / math.log(4 / 3)  # where 3/(1 + (4/3)**alpha) is 1
    assert [(row["for"], *row["values"]) for row in found] == [
        (f"0 < alpha < {str(crossover)[:7]}...", "whole"),
        (f"alpha > {str(crossover)[:7]}...", "part"),
    ]
    assert derive("scalar", "argmax(L1(state | some))", alpha=1).value == [("", [1, 2])]


@pytest.mark.parametrize("solve", [None, "cost"])
def test_each_cell_of_a_phase_diagram_is_right(solve):
    proof = prove(SOME.subs(alpha=2), "S1(all | state=whole) > 1/2", "cost < 2, cost > p/2", solve=solve)
    window, cells, *_ = proof.phases()
    assert {name: tuple(map(float, ends)) for name, ends in window.items()} == {"cost": (0, 2), "p": (0, 1)}
    for row, phases in enumerate(cells):
        for column, phase in enumerate(phases):
            x, y = 2 * (column + 0.5) / len(phases), (row + 0.5) / len(cells)
            truth = "outside the hypotheses" if x <= y / 2 else "holds" if x < -math.log(y) else "fails"
            assert phase in (truth, "not certified")
    assert 0 < sum(phases.count("not certified") for phases in cells) < len(cells) ** 2 / 12


def test_a_phase_diagram_names_its_parts():
    figure = plot("scope", WINS, p_inverse=symbol("p_inverse"))
    labels = [text.get_text() for legend in figure.legends for text in legend.get_texts()]
    assert labels[:3] == ["holds", "fails", "not certified"] and labels[3].startswith("p_inverse = ")


@pytest.mark.parametrize("seed", [*range(8), 1063])  # the last needs a split on two weights
def test_true_claims_about_random_games(seed):
    drawn = true_claim(seed, 1)
    proof = prove(*posed(*drawn))
    assert proof.verdict != "undecided" and not contradiction(*drawn, proof)


@pytest.mark.parametrize("seed", range(24))
def test_ball_arithmetic_contradicts_no_verdict(seed):
    drawn = any_claim(seed)
    try:
        assert not contradiction(*drawn, prove(*posed(*drawn), timeout=3))
    except RSAError as error:
        assert "nothing meets" in error.message
