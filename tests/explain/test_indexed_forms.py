"""Printed equations are true: read back from their text, they give the engine's numbers."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsa_exact import Model, Speaker, catalogue, derive, load, symbol
from rsa_exact.explain.derivations.indexed import indexed_form
from rsa_exact.model.queries import Subject
from rsa_exact.model.recursion import Recursion
from tests.explain.cases import AT, CASES, thresholds, truth
from tests.explain.reading import Reading
from tests.model.test_random_models import PARTS, SEEDS, draw_story, model_of


def printed(model, query, digits=6):
    return indexed_form(query, model.equations.of_query(query).answer, digits).text()


def assert_true_as_printed(model, query):
    text = printed(model, query, digits=14)
    reading, head = Reading(text, model, AT), text.partition(" ∝")[0].strip()
    for scope, value in truth(model, query):
        assert reading.evaluate(head, scope) == pytest.approx(value, rel=1e-9, abs=0), text


@pytest.mark.parametrize("case", CASES)
def test_the_printed_equations_give_the_answer(case):
    make, query = CASES[case]
    assert_true_as_printed(make(), query)


@given(SEEDS, st.sets(st.sampled_from(PARTS), max_size=4))
@settings(max_examples=15)
def test_so_do_those_of_random_models(seed, parts):
    model = model_of(draw_story(seed, parts))
    for name in ("L1", "L2") if "maximise" in parts else ("L1", "S2", "L2"):
        subject = Subject.named(model.recursion, name)
        query = f"{name}({subject.infers[0]} | {', '.join(subject.needs)})"
        if model.equations.of_query(query):
            assert_true_as_printed(model, query)


def graded(**parts):
    truths = {"warm": [0.2, 0.5, 0.9], "hot": [0.1, 0.3, 0.95]}
    model = Model(
        {"state": {0: 1, 1: 2, 2: 5}}, list(truths), lambda utterance, state: truths[utterance][state]
    )
    return model.replace(**parts)


@pytest.mark.parametrize(
    "parts",
    [
        {"cost": {"hot": symbol("c")}, "utterances": {"warm": 3, "hot": 1}},
        {"alpha": 1},
        {"agents": {"S1": Speaker(utility=lambda listener: listener.mean("state"))}},
    ],
)
@pytest.mark.parametrize("said", ["warm", "hot"])
def test_a_speaker_with_two_utterances_is_given_by_her_odds(parts, said):
    assert f"S1({said} | state) = 1/(1 + " in printed(graded(**parts), f"L1(state | {said})")
    for query in (f"L1(state | {said})", "L1(state | utterance)", f"L2(state | {said})"):
        assert_true_as_printed(graded(**parts), query)


def test_there_are_no_odds_against_what_may_be_false():
    assert "1/(1 + " not in printed(load("scope"), "L1(state | all-not)")


def test_a_meaning_that_was_never_asked_for_is_not_passed_off_as_false():
    remark = "what the priors rule out is given the meaning 0"
    for chance, is_remarked in ((0, True), (0.5, False)):
        text = printed(load("scope", p_inverse=chance), "L1(state | all-not)")
        assert (remark in " ".join(text.split())) == is_remarked


def test_an_expectation_is_a_sum():
    model, query = load("politeness"), "E[L1(state | good)]"
    ((_, value),) = truth(model, query)
    text = printed(model, query)
    assert Reading(text, model, AT).evaluate(text.split("\n")[0].partition(" = ")[2], {}) == pytest.approx(
        value
    )


@pytest.mark.parametrize("name", catalogue.NAMES)
def test_every_catalogue_model_fits_a_screen(name):
    document = derive(name, catalogue.entry(name).query).document
    for text in (document.text(), document.latex(), document.markdown(), document.mathjax()):
        assert len(text) <= 4_000 and not re.search(r"\d{17}", text)


def test_a_variable_that_no_table_lists_has_its_values_stated():
    text = " ".join(str(derive("politeness", "L1(state | good)")).split())
    assert "; phi in {0.05, 0.1, ..., 0.9}." in text and "state in" not in text


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "metaphor",
            [
                "S1(whale | w, goal) = 1/(1 + (L0(Q(w, goal) | person)/L0(Q(w, goal) | whale))**alpha)",
                "large +~0.754109 +~0.469192",
            ],
        ),
        ("expensive-sweater", ["expensive +[price >= theta]", "1.5 +~0.00482838"]),
        (
            "politeness",
            ["**(alpha*phi)*exp(1.25*alpha*(1 - phi)*sum_{state'} state'*L0(state' | utterance))"],
        ),
        ("hyperbole", ["rough +price in {50, 51} or {500, 501} or"]),
    ],
)
def test_it_speaks_in_the_models_own_names(name, lines):
    text = printed(load(name), catalogue.entry(name).query)
    for line in lines:
        assert re.search(re.sub(r"\\ \\\+(?!\\ )", " +", re.escape(line)), text)


def test_a_query_without_an_equation_has_those_of_its_agents():
    text = str(derive("politeness", "KL(L1(state | good), prior(state))"))
    assert "L1(state | good) ∝ sum_{phi} S1(good | state, phi)" in text and "prior(state) ∝ 1\n" in text


def test_a_deep_recursion_is_stated_once():
    shallow, deep = (str(derive("scope", f"L{depth}(state | all-not)")) for depth in (20, 30))
    assert "L[n](state | utterance) ∝ S[n](utterance | state)  for n = 2..19" in shallow
    assert len(deep) == len(shallow) < 1_000


def test_a_large_model_is_never_solved(monkeypatch):
    model = thresholds(40)
    monkeypatch.setattr(Model, "consult", None)
    assert len(str(derive(model, "L1(h | middling)"))) < 4_000


def test_nor_is_a_large_graded_game_at_a_set_alpha(monkeypatch):
    model = Model(
        {"s": range(150)}, range(150), lambda utterance, s: (1 + utterance * s % 97) / 100, alpha=2.5
    )
    listener = model.L1(0)
    monkeypatch.setattr(Recursion, "listener", None)
    assert listener.decimals(6)[0] in str(listener) and "138 more rows" in str(listener)
    for query in ("E[L1(s | 0)]", "L1(s=3 | 0)"):
        assert str(derive(model, query)).startswith(f"  {query} ~ ")


def test_a_table_that_would_not_fit_is_named():
    model = Model(
        {"d": {d: 1 + d * d for d in range(600)}}, ["a", "b"], lambda utterance, d: utterance == "a" or d > 9
    )
    assert "P(d) has 600 entries, which are too many to show here." in str(derive(model, "L1(d | a)"))


def test_the_closed_form_stays_if_it_is_small_and_comes_back_on_request(cli):
    assert "3**alpha" in cli("derive", "scope", "L1(scope | all-not)").out
    arguments = "derive", "metaphor", "L1(category | whale)"
    assert "∝" in cli(*arguments).out
    assert "c1 = 117298093446089988270190655391/" in cli(*arguments, "--full").out
    assert "117298093446089988270190655391" in cli(*arguments, "--format", "csv").out


def test_a_result_shows_its_equations():
    result = load("metaphor").L1("whale").marginal("category")
    assert "sum_{" in str(result) and r"\propto" in result._repr_latex_()
    assert "~0.754109" in str(load("metaphor").query("L1(large | whale)"))


def test_so_does_one_for_an_utterance_that_no_query_could_spell():
    model = Model(
        world={"h": {h: 1 + h * h for h in range(30)}},
        latents={"low": range(30)},
        utterances=[("very", "tall"), ()],
        meaning=lambda utterance, h, low: not utterance or h >= low,
    )
    assert str(model.L1(("very", "tall"))).startswith("  L1(h, low | (very, tall)) ∝ P(h)*S1((very, tall) | ")
