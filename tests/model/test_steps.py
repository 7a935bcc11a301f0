"""A worked derivation must add up: each table is checked against its own equation."""

import itertools
import math
import shutil
import subprocess

import pytest
import sympy

from rsa_exact import Listener, Speaker, catalogue, load
from rsa_exact.render.notations.text import as_text


def tables(document):
    """Each table's rows, as dicts of texts."""
    for block in document.blocks:
        if block.kind == "table":
            header, *rows = (list(map(as_text, row)) for row in (block.header, *block.rows))
            yield [dict(zip(header, row)) for row in rows]


def value(text):
    return float(text[1:]) if text.startswith("~") else float(sympy.sympify(text))


def check_arithmetic(document, alpha):
    checked = 0
    for rows in (rows for rows in tables(document) if "normaliser" in rows[0]):
        *_, weight, _, agent = rows[0]
        for row in rows:
            numbers = {name: value(text) for name, text in row.items() if name in PARTS or name[0] in "LS"}
            if agent[0] == "L":
                expected = math.prod(value(text) for text in list(row.values())[-5:-3])
            else:
                (understood,) = [value(text) for name, text in row.items() if name.startswith(("L", "exp("))]
                gain = numbers.get("utility", 0) - numbers.get("cost", 0)
                expected = understood ** (alpha * numbers.get("informativity", 1)) * math.exp(alpha * gain)
                expected *= numbers.get("P", 1) * numbers.get("weight", 1)
            assert value(row[weight]) == pytest.approx(expected, rel=1e-7, abs=0)
        starts = [index for index, row in enumerate(rows) if row["normaliser"]]
        for start, end in itertools.pairwise([*starts, len(rows)]):
            total = value(rows[start]["normaliser"])
            for row in rows[start:end]:
                assert value(row[agent]) == pytest.approx(value(row[weight]) / total, rel=1e-7, abs=0)
            if end - start < 40:
                assert sum(value(row[weight]) for row in rows[start:end]) == pytest.approx(total, rel=1e-7)
            checked += 1
    assert checked > 2


PARTS = ("P", "weight", "informativity", "utility", "cost")


@pytest.mark.parametrize("name", ["scope-qud", "metaphor", "expensive-book", *catalogue.LITERATURE])
def test_the_tables_follow_their_equations(name):
    entry = catalogue.entry(name)
    check_arithmetic(load(name, **entry.settings).steps(entry.query, digits=12), entry.settings["alpha"])


def noise(utterance):
    return {"null": 1, "all-not": 9} if utterance == "all-not" else {"null": 1}


@pytest.mark.parametrize(
    ("agents", "equations"),
    [
        (
            {"S1": Speaker(chooses=["scope"])},
            ["S1(u, scope | w) = P(scope) * L0(w | u, scope)**alpha", "= P(w) * S1(u, scope | w)"],
        ),
        (
            {"L0": Listener(given=[])},
            ["L0(w, scope | u) = P(w, scope) * meaning(u, w, scope)", "S1(u | w) = L0(w | u)**alpha"],
        ),
        ({"L1": Listener(given=["scope"])}, ["L1(w | u, scope) = P(w | scope) * S1(u | w, scope)"]),
        (
            {"S1": Speaker(channel=noise), "L1": Listener(channel=noise)},
            ["exp(alpha * E[log L0(w | v, scope)])", "sum over v of channel(u | v) * S1(v | w, scope)"],
        ),
    ],
)
def test_each_part_shows(agents, equations):
    model = load("scope", alpha=2, p_inverse=0.25).replace(agents=agents)
    document = model.steps(
        "L1(state | all-not, scope=inverse)" if "L0" not in agents else "L1(state | all-not)", 12
    )
    for equation in equations:
        assert equation in str(document)
    check_arithmetic(document, 2)


@pytest.mark.parametrize(
    ("name", "equation"),
    [
        ("scalar", "S1(u | w) = L0(w | u)**alpha / normaliser"),
        ("knowledge", "exp(alpha * E[log L0(s | u)])"),
        ("hyperbole", "L0(qud(w, goal) | u)**alpha * exp(-alpha * cost(u))"),
        ("politeness", "L0(w | u)**(alpha * informativity(phi)) * exp(alpha * utility(u, phi))"),
        ("disjunction", "S2(u | w, lexicon) = P(u) * weight(u, lexicon) * L1(w | u)**alpha"),
        ("comparison-class", "P0(w | comparison) * meaning(u, w, tall_from, short_to)"),
    ],
)
def test_equations_have_the_parts_in_use(name, equation):
    settings = {"bins": 1} if name == "comparison-class" else {}
    assert equation in str(load(name, **settings).steps(catalogue.entry(name).query))


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("L1(scope | all-not)", "add up the probabilities of the rows that agree on scope"),
        ("L1(state, scope | all-not)", "read off the probabilities"),
        ("L1(state>0 | all-not)", "add up the probabilities of the rows with state>0"),
        ("L1(state | all-not, scope=inverse)", "keep the rows with scope=inverse, then divide"),
        ("L1(state | all-not, scope)", "group the rows by scope, then divide"),
        ("E[L1(state | all-not)]", "multiply each row's state by its probability"),
        ("S1(null | state=0, scope=surface)", "the rows with utterance=null"),
        ("L1(state=0 | all-not) - prior(state=0)", "In the table of the prior"),
        ("L9(state | all-not)", "The same is done for S3 to L8"),
    ],
)
def test_the_last_step_says_what_is_done(query, words):
    assert words in " ".join(str(load("scope", alpha=1).steps(query)).split())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    document = load("m-implicature").steps("L1(state | long)")
    document.extend(load("politeness", alpha=10).steps("E[L1(state | good)]"))
    (tmp_path / "steps.tex").write_text(document.latex(), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "steps.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]
