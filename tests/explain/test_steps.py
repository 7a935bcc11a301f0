"""A worked derivation must add up: each matrix, read back from the text, follows its own equation."""

import re
from itertools import product

import pytest

from rsa_exact import Model, load
from tests.explain.cases import AT, CASES, truth
from tests.explain.reading import Reading

NUMERIC = ("metaphor", "politeness", "knowledge", "noise", "maximises", "thresholds")


@pytest.mark.parametrize(("case", "alpha"), [*product(CASES, [None]), *product(NUMERIC, [AT["alpha"]])])
def test_each_matrix_follows_its_equation(case, alpha):
    make, query = CASES[case]
    model = make().subs(alpha=alpha) if alpha else make()
    text = str(model.steps(query, digits=12))
    reading, checked = Reading(text, model, AT), 0
    for signature in reading.tables.keys() & reading.equations.keys():
        title, names, entries = reading.tables[signature]
        for cell, entry in list(entries.items())[:: 1 + len(entries) // 12]:
            others = {name: reading.domain(name)[0] for name in reading.values}
            scope = {**others, **dict(zip(names, cell))}
            assert reading.evaluate(entry, {}) == pytest.approx(reading.evaluate(title, scope), rel=1e-7), (
                title
            )
            checked += 1
    assert checked > 3
    head = re.findall(r"^  (.*?) ∝", text, re.MULTILINE)[-1]
    for scope, value in truth(model, query):
        assert reading.evaluate(head, scope) == pytest.approx(value, rel=1e-7, abs=0)


def test_the_model_comes_first_and_like_rows_are_merged():
    text = str(load("scope").steps("L1(scope | all-not)"))
    headings = re.findall(r"^(.*)\n=+$", text, re.MULTILINE)
    assert headings == [
        "The model",
        "L0, the literal listener",
        "S1, a speaker",
        "L1(scope | all-not)",
        "The answer",
    ]
    assert re.search(r"^0, 1 +inverse +s2 = 1/\(1 \+ \(3/2\)\*\*alpha\)", text, re.MULTILINE)
    assert "2*s4/(s3 + 2*s4)" in text and "2*(1 + 3**alpha)/(2**alpha + 3*3**alpha + 2)" in text


def test_the_metaphor_is_worked_out_in_short_numbers():
    text = str(load("metaphor").steps("L1(large | whale)"))
    assert len(text) < 6_000 and not re.search(r"\d{9}|too long|too many", text)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("E[L1(state | all-not)]", "= sum_{state} state*L1(state | all-not)"),
        ("L1(state>0 | all-not)", "= sum_{state} L1(state | all-not)*[state >= 1]"),
        ("L1(state=0 | all-not) - prior(state=0)", "prior(state) ∝"),
        ("S1(null | state=0, scope=surface)", "S1(null | state=0, scope=surface) = 1/4"),
        ("entropy(L1(state | all-not))", "entropy(L1(state | all-not)) = "),
        ("L9(state | all-not)", "for n = 6..9"),
        ("2 + 2", "2 + 2 = 4"),
    ],
)
def test_each_kind_of_query_has_steps(query, words):
    assert words in str(load("scope", alpha=1).steps(query))


def test_a_model_without_equations_has_the_engines_tables():
    names = tuple(f"x{k}" for k in range(16))
    worlds = {tuple(int(k < n) for k in range(16)): 1 for n in range(3)} | {(1,) * 16: 1, (0,) * 16: 1}
    model = Model({names: worlds}, ["a", "b"], lambda utterance, x1: utterance == "a" or x1 == 1)
    assert model.equations.of_query("L1(x0 | a)") is None
    assert re.findall(r"^(.*)\n=+$", str(model.steps("L1(x0 | a)")), re.MULTILINE) == [
        "L0",
        "S1",
        "The answer",
    ]


def test_steps_are_those_of_one_model(cli):
    assert "--with" in cli("derive", "scope", "L1(scope | all-not)", "--with", "other=scope", "--steps").err
