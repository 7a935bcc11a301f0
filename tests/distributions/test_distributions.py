import copy
import pickle
import subprocess
import sys
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sympy import Rational, Symbol

from rsa_exact import Distribution, ImpossibleError, Model, RSAError, load, log, symbol

EXAMPLES = Path(__file__).parents[2] / "examples"
JOINT = Distribution(("n", "word"), {(0, "a"): 1, (0.5, "a"): 2, (0.5, "b"): 5, (2, "b"): 0})


def test_it_is_an_immutable_mapping():
    assert isinstance(JOINT, Mapping) and len(JOINT) == 4
    assert list(JOINT.values()) == [Rational(1, 8), Rational(1, 4), Rational(5, 8), 0]
    assert JOINT[Fraction(1, 2), "b"] == JOINT[Rational(1, 2), "b"] == JOINT[np.float64(0.5), "b"]
    assert (False, "a") not in JOINT and JOINT.get("missing") is None
    with pytest.raises(KeyError, match="unknown outcome"):
        JOINT[1, "a"]
    with pytest.raises(TypeError):
        JOINT[0, "a"] = 1
    before = dict(JOINT)
    JOINT.decimals().clear()
    np.asarray(JOINT).fill(0)
    JOINT.given(word="a")
    assert dict(JOINT) == before and np.asarray(JOINT).tolist() == [0.125, 0.25, 0.625, 0]


def test_its_operations():
    eighths = lambda *counts: [Rational(count, 8) for count in counts]  # noqa: E731
    assert JOINT.marginal("word") == dict(zip("ab", eighths(3, 5)))
    assert JOINT.marginal("word", "n")["b", 0.5] == Rational(5, 8)
    assert JOINT.given(word="a").marginal("n") == {0: Rational(1, 3), 0.5: Rational(2, 3), 2: 0}
    assert JOINT.condition(lambda n: n > 0)[0.5, "a"] == Rational(2, 7)
    assert JOINT.expectation("n") == Rational(7, 16) and JOINT.mean(lambda n: n * n) == Fraction(7, 32)
    assert JOINT.p(word="a") == 0.375
    assert JOINT.weight(lambda n: 1 + 2 * n)[0, "a"] == Rational(1, 15)
    assert JOINT.softmax(lambda n: log(1 + 2 * n)).subs(alpha=2)[0, "a"] == Rational(1, 29)
    assert JOINT.map(big=lambda n: n > 0) == dict(zip((False, True), eighths(1, 7)))
    assert JOINT.mix(lambda word: Distribution("x", [word, "c"]))["a"] == Rational(3, 16)


@pytest.mark.parametrize(
    ("work", "kind", "words"),
    [
        (lambda: Distribution("x", {"a": -1}), RSAError, "negative"),
        (lambda: Distribution("x", {"a": 0}), ImpossibleError, "is 0"),
        (lambda: Distribution("x", {"a": float("nan")}), RSAError, "NaN"),
        (lambda: JOINT.given(n=2), ImpossibleError, "n=2 has probability 0"),
        (lambda: JOINT.marginal("wrod"), RSAError, "did you mean word"),
        (lambda: JOINT.expectation(), RSAError, "one variable"),
        (lambda: JOINT.subs(beta=1), RSAError, "unknown parameter beta"),
        (
            lambda: JOINT.softmax(lambda n: log(symbol("p") + n)).subs(p=0, alpha=0),
            RSAError,
            "argument of a log",
        ),
        (lambda: JOINT.decimals(0), RSAError, "positive integer"),
        (lambda: JOINT.weight(lambda n: 1 / n), RSAError, r"test_distributions.py, line \d+.*n=0"),
        (lambda: load("scope").L1("null").decimals(), RSAError, "value for alpha"),
    ],
)
def test_misuse_says_why(work, kind, words):
    with pytest.raises(kind, match=words) as caught:
        work()
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_subs_refuses_an_edge_that_changes_the_support():
    model = load("scope", p_inverse=symbol("p_inverse"))
    scope = model.L1("all-not").marginal("scope")
    assert scope.subs(p_inverse=0.5).subs(alpha=1)["inverse"] == Rational(8, 13)
    assert scope.subs(alpha=0, p_inverse="1/2")["inverse"] == Rational(2, 3)
    with pytest.raises(RSAError, match=r"Model\.subs"):
        scope.subs(p_inverse=0)
    with pytest.raises(RSAError, match="outside"):
        scope.subs(p_inverse=2)


def test_a_table_is_an_array_and_a_series():
    table = load("scope", alpha=1).query("L1(state | utterance)")
    np.testing.assert_allclose(np.asarray(table), [[13 / 81, 28 / 81, 40 / 81], [9 / 13, 4 / 13, 0]])
    assert table.to_pandas()["null", 0] == Rational(13, 81)


@pytest.fixture(scope="module")
def deep():
    return load(EXAMPLES / "faces.csv").listener(150, "face")


def test_a_deep_result_pickles_and_copies(deep):
    assert list(copy.deepcopy(deep).cells.numbers) == list(deep.cells.numbers)
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).subs(alpha=1).decimals(20))"
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(deep), capture_output=True, check=True
    )
    assert done.stdout.decode().strip() == str(deep.subs(alpha=1).decimals(20))


def test_displays_are_a_screenful(deep):
    wide = Model(
        {"n": range(300), "m": range(30)}, ["a", "b"], lambda utterance, n: utterance == "a" or n > 9
    )
    long = Distribution("x" * 5000, {"y" * 5000: "1" * 3000, "z": 1})
    sweater = load("expensive-sweater")
    shown = [deep, deep.subs(alpha=4), wide.L1("b"), long, sweater.L1("expensive").marginal("price")]
    for value in [*shown, sweater.query("S1(utterance | price=4.5, theta)")]:
        assert repr(value) == str(value) and str(value).count("\n") < 45
        assert len(str(value)) < 4000 and len(value._repr_latex_()) < 8000
    assert "8/13" in str(load("scope", alpha=1).query("L1(scope | all-not)"))


@pytest.mark.parametrize(
    ("script", "printed"), [("scope.py", "8/13"), ("grid.py", "p_inverse=1/2  alpha=1  0.615385")]
)
def test_the_examples_run(script, printed):
    done = subprocess.run([sys.executable, EXAMPLES / script], capture_output=True, text=True, check=True)
    assert printed in done.stdout


@pytest.mark.parametrize(
    "make",
    [
        lambda: Distribution(("a", "a"), [(1, 2)]),
        lambda: Distribution(3, [1]),
        lambda: Distribution("a", [1]).map(),
        lambda: Distribution("a", [1]).marginal("a", "a"),
    ],
)
def test_variables_have_distinct_names(make):
    with pytest.raises(RSAError, match="name each variable"):
        make()


@pytest.mark.parametrize(
    "predicate",
    [lambda n: Symbol("p") - n, lambda n: Symbol("p") > n, lambda n: np.arange(2) > n],
)
def test_a_condition_without_one_truth_value_is_refused(predicate):
    with pytest.raises(RSAError, match=r"set (p|that parameter)|ambiguous"):
        Distribution("n", [0, 1]).condition(predicate)


def test_equal_irrational_values_are_one_outcome():
    pairs = Distribution(("a", "b"), [(2, 6), (3, 4), (1, 1)])
    assert sorted(pairs.map(total=lambda a, b: log(a) + log(b)).values()) == [Fraction(1, 3), Fraction(2, 3)]


def test_a_probability_can_be_rounded_and_formatted():
    third = Distribution("n", [0, 1, 2]).p(n=0)
    assert (round(third, 2), f"{third:.3f} {third:.0%} {third}") == (0.33, "0.333 33% Exact(1/3)")
