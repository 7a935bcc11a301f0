"""The exact engine and the equations give the same rows and the same numbers, in every interpreter."""

import random
from contextlib import suppress
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsa_exact import Listener, Model, RSAError, Speaker, catalogue, exp, load, log
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.floats import TOLERANCE, sweep
from rsa_exact.algebra.reading import read
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.equations.cellwise import Exactly
from rsa_exact.equations.language import Leaf, walk
from rsa_exact.equations.numerics import Numerics
from rsa_exact.equations.system import System
from rsa_exact.query.answers import answer
from tests.model.test_random_models import PARTS, SEEDS, Table, draw_story, model_of


def assert_same(model, query, alphas=("0", "2.5", "1075")):
    """False if the query has no equations."""
    system = model.equations.of_query(query)
    try:
        cells = answer(model, query)
    except RSAError:
        assert system is None, query
        return True
    if system is None:
        return False
    assert (system.given, system.variables, system.keys()) == (cells.given, cells.variables, list(cells.keys))
    at = {"alpha": np.array(alphas, dtype=float)}
    expected = sweep(cells.numbers, at, len(alphas))
    for each in (system, System.of(cells)):
        found = Numerics(each).floats(at, len(alphas))
        np.testing.assert_allclose(found, expected, rtol=2 * TOLERANCE, atol=1e-300, err_msg=query)
    exact = Exactly().rows(system.answer, system.places(system.answer.axes))
    setting = {"alpha": read(alphas[1])}
    assert decimals(substitute(exact, setting), 25) == decimals(substitute(cells.numbers, setting), 25), query
    if not system.parameters:
        for digits in (3, 13, 30):
            for ours, theirs in zip(Numerics(system).decimals(digits), decimals(cells.numbers, digits)):
                assert ours in (theirs, None), query
    return True


def queries(story, chance):
    """Each agent's whole table, and some questions to it with values fixed, summed out or compared."""
    for name, level in story.levels.items():
        if name[0] == "S":
            about, needs = ["utterance", *level["chooses"]], ["a", "b", *level["given"]]
        else:
            speaker = story.levels.get("S" + name[1:], {"given": story.latents, "chooses": []})
            about = [
                "a",
                "b",
                *(n for n in [*speaker["given"], *speaker["chooses"]] if n not in level["given"]),
            ]
            needs = ["utterance", *level["given"]]

        def spelled(variable, relations=("", "=")):
            relation = chance.choice(relations)
            return variable + (relation and f"{relation}{chance.choice(story.values[variable])}")

        yield f"{name}({', '.join(about)} | {', '.join(needs)})"
        for _ in range(2):
            first, *others = chance.sample(about, len(about))
            cut = chance.randint(0, len(others))
            asked = [spelled(v, ("", "", "=", "!=")) for v in [first, *others[:cut]]]
            told = [
                *map(spelled, needs),
                *(spelled(v, ("", "=", "!=")) for v in others[cut:] if chance.random() < 0.5),
            ]
            yield f"{name}({', '.join(asked)} | {', '.join(chance.sample(told, len(told)))})"
        if name[0] == "L":
            yield f"E[{name}(a | {', '.join(needs)})] - E[prior(a)] / 2"
            yield f"log(1 + {name}(a | {', '.join(needs)})) * sqrt(2)"


def check_story(seed, parts, alpha):
    story = draw_story(seed, parts)
    model = model_of(story)
    model = model.subs(alpha=alpha) if "maximise" in parts or seed % 2 else model
    return [assert_same(model, query) for query in queries(story, random.Random(seed))]


@pytest.mark.parametrize("part", PARTS)
def test_each_part(part):
    written = [found for seed in range(3) for found in check_story(seed, [part], Fraction(3, 2))]
    assert sum(written) > 0.7 * len(written)


@given(SEEDS, st.sets(st.sampled_from(PARTS), max_size=6), st.sampled_from([0, 2, Fraction(1, 2)]))
@settings(max_examples=20)
def test_parts_compose(seed, parts, alpha):
    assert check_story(seed, parts, alpha)


@given(SEEDS, st.sets(st.sampled_from(["choose", "carry", "sum", "own prior"])), st.booleans())
@settings(max_examples=15)
def test_a_distribution_sweeps_in_its_own_order(seed, parts, is_large):
    story = draw_story(seed, parts)
    story.priors["b"] = Table(random.Random(seed), ["a"], lambda r: dict.fromkeys(r.sample([0, 1], 2), 1))
    story.is_tupled, story.values["b"] = False, [0, 1]
    model, heard = model_of(story), story.values["utterance"][0]
    told = {name: {k: story.values[k][0] for k in level["given"]} for name, level in story.levels.items()}
    with patch("rsa_exact.model.model._MANY_CELLS", 0 if is_large else 10**9):
        for ask in (lambda: model.L1(heard, **told["L1"]), lambda: model.S1(a=0, b=0, **told["S1"])):
            with suppress(RSAError):
                whole = ask()
                for found in (whole, whole.marginal(*whole.variables[::-1])):
                    floats = found.sweep(alpha=1.5)
                    np.testing.assert_allclose(
                        floats, sweep(found.cells.numbers, {"alpha": np.array([1.5])}), 1e-10
                    )


@pytest.mark.parametrize("many_cells", [0, 10**9])
def test_a_marginal_of_a_query_keeps_each_number_with_its_label(many_cells, monkeypatch):
    monkeypatch.setattr("rsa_exact.model.model._MANY_CELLS", many_cells)
    model = Model({("a", "b"): {(0, 0): 1, (1, 1): 5, (2, 0): 2}}, ["x"], lambda: True)
    found = model.query("L1(b, a | x)").marginal("a")
    assert dict(zip(found, found.sweep(alpha=1)[0].round(3))) == {0: 0.125, 1: 0.625, 2: 0.25}
    assert found.subs(alpha=1).decimals(20) == {a: f"{p:.20f}" for a, p in enumerate([0.125, 0.625, 0.25])}


def test_an_unsure_speaker_says_nothing_that_her_listener_cannot_interpret():
    def belief(utterance, s):
        return [s]

    unsure = Speaker(belief=belief, utility=lambda listener: listener.mean("s"))
    model = Model(
        {"s": [0, 1]}, ["any", "never"], lambda utterance: utterance == "any", agents={"S1": unsure}
    )
    assert assert_same(model, "S1(utterance | s)")


def forgiving(listener, s):
    try:
        return listener[s]
    except Exception:
        return 0


@pytest.mark.parametrize(
    "utility",
    [
        forgiving,
        lambda understood: understood in {0, 1},
        lambda understood: f"{understood:.1f}" == "0.5",
        lambda listener: hasattr(listener, "items") and listener.p(s=0),
    ],
)
def test_a_utility_that_would_not_fail_on_placeholders_is_left_to_the_engine(utility):
    model = Model({"s": [0, 1]}, [0, 1], lambda utterance, s: s <= utterance, alpha=1)
    assert assert_same(model.replace(agents={"S1": Speaker(utility=utility)}), "L1(s | 1)")


@pytest.mark.parametrize(
    ("cancelling", "has_equations"),
    [
        (lambda p: p / p, True),
        (lambda p: exp(log(p)), True),
        (lambda p: 0 * log(3 * p), True),
        (lambda p: (1 - p) / (1 - p), False),
    ],
)
def test_a_utility_is_undefined_where_what_has_cancelled_is(cancelling, has_equations):
    def large(meaning):
        speaker = Speaker(utility=lambda listener: cancelling(listener.p(s=0)))
        return Model({"s": range(80)}, range(80), meaning, alpha=1, agents={"S1": speaker})

    with pytest.raises(RSAError):
        large(lambda utterance, s: s == utterance).L1(1).decimals()
    defined = large(lambda utterance, s: 1 + (s == utterance))
    assert assert_same(defined, "L1(s | 1)")
    steps = walk([defined.equations.of_query("L1(s | 1)").answer])
    assert has_equations != any(isinstance(step, Leaf) and step.part == "agent" for step in steps)


def test_a_latent_that_she_knows_is_still_summed_out_in_her_listener():
    model = load("scope").replace(agents={"L0": Listener(given=[]), "S1": Speaker(given=["scope"])})
    assert assert_same(model, "S1(utterance | state=0, scope=surface)")


@pytest.mark.parametrize("name", [name for name in catalogue.NAMES if name != "comparison-class"])
def test_the_catalogue_has_equations_with_no_agent_left_to_the_engine(name):
    model, query = load(name), catalogue.entry(name).query
    assert assert_same(model, query, ("0", "2", "30"))
    steps = walk([model.equations.of_query(query).answer])
    assert not any(isinstance(step, Leaf) and step.part == "agent" for step in steps)
