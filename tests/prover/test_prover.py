import pickle
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.claims import random_claim
from benchmarks.suite import SUITE
from rsa_exact import Model, RSAError, check, load, prove, symbol

INVERSE = "L1(scope=inverse | all-not)"
WINS = f"{INVERSE} > L1(scope=surface | all-not)"


@pytest.mark.parametrize("case", SUITE, ids=lambda case: f"{case.name}: {case.claim}"[:70])
def test_known_claims(case):
    proof = prove(case.model(), case.claim, case.domain, digits=25)
    assert proof.verdict == case.verdict
    assert bool(proof) == (case.verdict == "proved")
    if case.crossovers is not None:
        assert len(proof.crossovers) == len(case.crossovers)
        for found, known in zip(proof.crossovers, map(Fraction, case.crossovers)):
            assert Fraction(found.lower) * 0.999999 <= known <= Fraction(found.upper) * 1.000001
    if proof:
        assert len(str(proof)) < 3000
        assert check(case.model(), case.claim, proof.certificate, case.domain)
    elif not case.claim.startswith(("increasing", "decreasing")):
        assert prove(case.model().subs(**proof.counterexample), case.claim).verdict == "refuted"


def test_the_reason_is_in_the_models_words():
    text = str(prove(load("scope"), WINS))
    for line in ("proved for every alpha > 0", "S1(all-not | state<=1, scope=inverse)", "s1 < 1", "s2 > 1/2"):
        assert line in text


def test_crossovers_limits_and_ranges():
    proof = prove(load("scope"), f"{INVERSE} > 8/13")
    assert [c.exact for c in proof.crossovers] == ["1", "3"]
    assert proof.counterexample == {"alpha": "2"}
    assert (proof.holds, proof.fails) == (["0 < alpha < 1", "alpha > 3"], ["1 <= alpha <= 3"])
    assert [[v["exact"] for v in end["values"]] for end in proof.limits] == [["2/3", "8/13"]] * 2


def test_a_crossover_to_many_digits():
    (found,) = prove(load("scope"), f"increasing({INVERSE}, alpha)", digits=300).crossovers
    with mpmath.workdps(330):  # the slope of (1 + 3**a)/(2**a + 3**a) is 0 there

        def slope(a):
            return 3**a * mpmath.log(3) * (2**a - 1) - (1 + 3**a) * 2**a * mpmath.log(2)

        assert slope(mpmath.mpf(found.lower)) < 0 < slope(mpmath.mpf(found.upper))
    assert Fraction(found.upper) - Fraction(found.lower) < Fraction(1, 10**298)


@pytest.mark.parametrize(
    ("claim", "domain", "verdict", "counterexample"),
    [
        (f"{INVERSE} > 8/13", "alpha > 3", "proved", None),
        (f"{INVERSE} > 8/13", "alpha >= 3", "refuted", {"alpha": "3"}),
        (f"{INVERSE} >= 8/13", "3 <= alpha < inf", "proved", None),
        (f"{INVERSE} < 2/3", "alpha >= 0", "refuted", {"alpha": "0"}),
        (f"{INVERSE} < 2/3", "alpha > -1, alpha > 0", "proved", None),
        (f"{INVERSE} == 8/13", "alpha = 3", "proved", None),
        (f"{INVERSE} < 8/13", ["alpha > 1", "3 > alpha"], "proved", None),
        (f"decreasing({INVERSE}, alpha)", "0 <= alpha <= 1.8", "proved", None),
        (f"decreasing({INVERSE}, alpha)", "0 < alpha < 1.82", "refuted", {"alpha": "91/50"}),
        ("increasing(prior(state=0), alpha)", (), "refuted", {"alpha": "1"}),
        ("increasing((alpha - 2)**3, alpha)", (), "proved", None),
        ("(2**alpha - 3)**2 > 0", (), "refuted", {"alpha": "log(3)/log(2)"}),
        ("exp(alpha - 2) >= alpha - 1", (), "proved", None),
        ("exp(alpha - 2) > alpha - 1", (), "refuted", {"alpha": "2"}),
        ("exp(alpha) > 1 + alpha + alpha**2/2 + alpha**3/6", (), "proved", None),
        ("log(1 + alpha) < alpha", "alpha < 1000", "proved", None),
        ("sqrt(alpha) < 1 + alpha", (), "proved", None),
        (f"{INVERSE} > {INVERSE}", (), "refuted", {"alpha": "1"}),
        (f"{INVERSE} >= {INVERSE}", (), "proved", None),
        (f"{INVERSE} < 2/3", "0 < alpha <= 20000", "proved", None),
        (f"{INVERSE} > 0.6666", "alpha >= 1e15", "proved", None),
        ("L2(state=0 | all-not) < 0.8", "0 < alpha <= 1000", "proved", None),
    ],
)
def test_ranges_and_ties(claim, domain, verdict, counterexample):
    proof = prove(load("scope"), claim, domain)
    if counterexample == {"alpha": "91/50"}:
        assert 1.81856 < Fraction(proof.counterexample["alpha"]) < 1.82
    else:
        assert proof.counterexample == counterexample
    assert proof.verdict == verdict
    assert not proof or check(load("scope"), claim, proof.certificate, domain)


@pytest.mark.parametrize("domain", ["-1 < alpha < 1", "alpha > -inf", "alpha = -2"])
def test_a_range_wider_than_the_domain_is_refused(domain):
    with pytest.raises(RSAError, match="outside the domain of alpha"):
        prove(load("scope"), WINS, domain)


def test_a_certificate_does_not_depend_on_what_the_search_expanded_first():
    claim = "S2(all-not | state=0) > S2(all-not | state=1)"
    assert check(load("scope"), claim, prove(load("scope"), claim).certificate)


def test_an_edge_that_changes_the_support_is_derived_afresh():
    model = load("scope", p_inverse=symbol("p_inverse"))
    assert prove(model, f"increasing({INVERSE}, p_inverse)", "0 <= p_inverse <= 1")
    refuted = prove(model, f"{INVERSE} > 0", "0 <= p_inverse < 1")
    assert refuted.counterexample["p_inverse"] == "0"


def test_a_formula_without_a_value_at_an_edge_refutes_nothing():
    model = load("m-implicature", p_frequent=symbol("p_frequent"), alpha=1)
    claim = "increasing(L1(long_means=rare | short), p_frequent)"
    assert prove(model, claim) and prove(model, claim, "0 <= p_frequent <= 1").verdict != "refuted"


def test_two_parameters_at_depth_two():
    model, ranges = load("scope", p_inverse=symbol("p_inverse")), ["0.3 < p_inverse < 0.7", "1 < alpha < 3/2"]
    assert prove(model, "S2(all-not | state=0) > S2(all-not | state=1)", ranges).method == "comparing powers"
    bump = "exp(alpha*p_inverse) + 1/(1 + alpha + p_inverse**2) > 1.4"
    assert prove(model, bump, "alpha < 1").method == "interval arithmetic"


def test_a_proof_leaves_nothing_unsettled_though_its_chart_does():
    model = Model(world={"s": [0]}, utterances=["u"], meaning=lambda: True, cost={"u": symbol("c")})
    proof = prove(model.replace(domains={"c": (None, None)}), "log(exp(c) - c) >= 0", "c < 100")
    assert proof and (proof.holds, proof.fails, proof.unsettled) == (["c < 100"], [], [])


def test_roots_of_different_factors_are_told_apart_or_found_equal():
    close = prove("scope", "(2**alpha - 3)*(2**alpha - 3 - 1e-40) > 0")
    assert close.verdict == "refuted" and len(close.crossovers) == 2
    same = prove("scope", "(alpha - 2)*(2**alpha - 4)*(alpha - 3) < 0")
    assert same.holds == ["0 < alpha < 2", "2 < alpha < 3"]


def test_a_double_root_is_found_across_factors():
    assert prove("scope", "(4**alpha - 9)*(2**alpha - 3) > 0").counterexample == {"alpha": "log(3)/log(2)"}


def test_a_trend_whose_speakers_share_a_score():
    """No expansion at infinity shows this slope's sign, until their denominators are cleared."""
    claim = random_claim(1045, 2)
    assert prove(claim.game.model(), claim.text)


def test_zero_to_a_power_that_may_be_negative():
    model = Model(world={"s": [0]}, utterances=["u"], meaning=lambda: True, cost={"u": symbol("c")})
    assert prove(model, "0**c == 0")
    with pytest.raises(RSAError, match="exponent"):
        prove(model.replace(domains={"c": (None, None)}), "0**c == 0")


def test_a_jump_at_an_edge_is_not_passed_over():
    """As w -> 0 the speaker of state 0 still has only `a`, but at w = 0 nobody could say it there."""
    w = symbol("w")
    model = Model(
        world={"state": [0, 1]},
        utterances=["a", "b"],
        meaning=lambda utterance, state: (w if state == 0 else 1) if utterance == "a" else state == 1,
        alpha=1,
        allow_silence=True,
    )
    assert prove(model, "L1(state=0 | a) > 1/2")
    assert prove(model, "L1(state=0 | a) > 1/2", "w >= 0").counterexample == {"w": "0"}


@pytest.mark.parametrize(
    ("claim", "domain", "words"),
    [
        (INVERSE, (), "expected <"),
        (WINS, "3 < alpha < 2", "no value of alpha"),
        (WINS, "alhpa > 1", "did you mean alpha"),
        (WINS, "alpha > two", "unknown parameter two"),
        (WINS, "p_inverse < 1/2", "--symbolic p_inverse"),
        ("(alpha - 1)/(alpha - 1) == 1", (), "can be 0"),
        ("log(alpha - 1) - log(alpha - 1) == 0", (), "is negative at"),
        (f"increasing({INVERSE}, alpha)", "alpha = 1", "single value"),
    ],
)
def test_bad_claims(claim, domain, words):
    with pytest.raises(RSAError, match=words) as error:
        prove(load("scope"), claim, domain)
    assert error.value.exit_status == 2


WORDS = [
    "alpha",
    INVERSE,
    "0",
    "1/2",
    "1e30",
    "inf",
    "-",
    "+",
    "**",
    "/",
    "(",
    ")",
    "log(",
    "exp(",
    ",",
    "and",
]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
relations = st.sampled_from(["<", "<=", ">", ">=", "==", "="])
comparisons = st.builds("{} {} {}".format, texts, relations, texts)


@settings(max_examples=400)
@given(
    st.just(WINS) | comparisons | texts.map("increasing({}, alpha)".format), st.lists(comparisons, max_size=1)
)
def test_any_text_gets_a_verdict_or_an_error_of_ours(claim, domain):
    with suppress(RSAError):
        proof = prove(load("scope"), claim, domain, timeout=1)
        assert not proof or check(load("scope"), claim, proof.certificate, domain)


def test_a_weight_that_can_be_negative_is_refused_even_if_it_cancels():
    p = symbol("p")
    model = Model(world={"state": {0: 1 - p, 1: 1 - p}}, utterances=["u"], meaning=lambda: True)
    with pytest.raises(RSAError, match="prior of state=0 is negative"):
        prove(model, "L1(state=0 | u) == 1/2")
    assert prove(model, "L1(state=0 | u) == 1/2", "p < 1")


def test_a_timeout_says_what_is_open(cli):
    start = time.monotonic()
    outcome = cli("prove", "politeness", "L3(state=4 | good) > 1e-99", "--timeout", "0.3", "--format", "json")
    assert outcome.status in (1, 3) and time.monotonic() - start < 60
    assert outcome.json["crossovers"] is None


def test_undecided_is_falsy_and_has_no_certificate(tmp_path):
    proof = prove(
        load("scope"), "exp(exp(alpha)) > exp(alpha) + alpha**alpha - alpha**(alpha + 1)", timeout=2
    )
    assert proof.verdict == "undecided" and not proof and proof.unsettled and "--for" in str(proof)
    with pytest.raises(RSAError, match="no certificate"):
        proof.save(tmp_path / "proof.json")


def test_proofs_pickle_and_agree_across_threads():
    claims = [WINS, f"{INVERSE} > 0.6", f"{INVERSE} > 8/13", f"increasing({INVERSE}, alpha)"] * 3
    model = load("scope")
    with ThreadPoolExecutor(4) as pool:
        proofs = list(pool.map(lambda claim: pickle.loads(pickle.dumps(prove(model, claim))), claims))
    for claim, proof in zip(claims, proofs):
        alone = prove(model, claim)
        assert (proof.json(), proof.certificate) == (alone.json(), alone.certificate)


def test_command_line(cli, tmp_path):
    file = tmp_path / "proof.json"
    assert cli("prove", "scope", WINS, "--certificate", file).status == 0
    assert cli("check", "scope", WINS, file).status == 0
    assert cli("check", "scope", WINS, file, "--set", "p_inverse=0.1").status == 1
    kept = file.read_bytes()
    assert cli("prove", "scope", f"{INVERSE} > 8/13", "--certificate", file).status == 1
    assert file.read_bytes() == kept
    assert cli("plot", "scope", f"{INVERSE} > 0.61", "--out", tmp_path / "claim.svg").status == 0
    marks = prove(load("scope"), f"{INVERSE} > 0.61").crossovers
    assert len(marks) == 2 and all(str(mark) in (tmp_path / "claim.svg").read_text() for mark in marks)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_proofs_compile(tmp_path):
    document = prove(load("scope"), WINS).document
    for case in SUITE[:12]:
        document.extend(prove(case.model(), case.claim, case.domain).document)
    (tmp_path / "proofs.tex").write_text(document.latex(), encoding="utf-8")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "proofs.tex"], cwd=tmp_path, check=True, capture_output=True
    )
