"""The note on floats that branch otherwise. Python's floats are JavaScript's, and so the oracle."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsa_exact.webppl.program import Program

NUMBERS = st.sampled_from(["0.1", "0.2", "0.3", "0.5", "0.7", "1", "3", "10"])
TERMS = st.recursive(
    NUMBERS,
    lambda parts: st.tuples(parts, st.sampled_from("+-*"), parts) | st.tuples(parts, st.just("/"), NUMBERS),
    max_leaves=4,
)


def spelled(term, number="{}"):
    if isinstance(term, str):
        return number.format(term)
    return f"({spelled(term[0], number)} {term[1]} {spelled(term[2], number)})"


def notes(text):
    return Program(text).run().notes


@settings(max_examples=200)
@given(TERMS, st.sampled_from(["<", ">=", "=="]))
def test_there_is_a_note_exactly_where_floats_disagree(term, relation):
    exact, rounded = eval(spelled(term, "Fraction('{}')")), eval(spelled(term, "float({})"))
    tied = f"{exact.numerator} / {exact.denominator}"
    differs = eval(f"rounded {relation} {tied}") != eval(f"exact {relation} exact")
    assert bool(notes(f"{spelled(term)} {relation} {tied}")) == differs
    assert bool(notes(f"Math.floor({spelled(term)})")) == (math.floor(rounded) != math.floor(Fraction(exact)))


@pytest.mark.parametrize(
    ("line", "wording"),
    [
        ("0.3 < 1 - 0.7", "take"),
        ("_.range(1, 1.3, 0.1)", "take"),
        ("_.includes(_.range(0, 1, 0.1), 0.3)", "take"),
        ("sum([0.1, 0.2, 0.7]) == 1", "take"),
        ("_.range(5)[(0.1 + 0.2) * 10]", "take"),
        ("Categorical({vs: [0.3, 1]}).score(0.1 + 0.2)", "take"),
        ("0.1 + 0.2 - 0.3 ? 1 : 2", "take"),
        ("Math.sign(0.1 + 0.2 - 0.3)", "take"),
        ("(0.7 + 0.1) * 10 | 0", "take"),
        ("_top.parseInt((0.7 + 0.1) * 10)", "take"),
        ("_.uniq([0.3, 0.1 + 0.2])", "take"),
        ("_.sortBy([0.1 + 0.2, 0.3])", "take"),
        ("_.inRange(0.3, 0.1 + 0.2, 1)", "take"),
        ("Infer(function() { flip() ? 0.3 : 0.1 + 0.2 })", "take"),
        ("(1.005).toFixed(2)", "give"),
        ("Math.exp(Infer(function() { flip(0.9) }).score(true)) >= 0.9", "may"),
        ("Math.log(6) > Math.log(2) + Math.log(3)", "may"),
        ("Math.exp(-800) > 0", "may"),
        ("MAP(Multinomial({ps: [0.5, 0.25, 0.25], n: 2}))", "may"),
    ],
)
def test_the_note_has_the_line(line, wording):
    (note,) = notes(f"var first = 1;\n{line}")
    assert note.startswith(f"program, line 2: WebPPL's floats {wording} ")


@pytest.mark.parametrize(
    "text",
    [
        "0.5 < 1 - 0.5",
        "0.3 <= 1 - 0.7",
        "MAP(Discrete({ps: [1, 1, 2]}))",
        "[(0.1 + 0.2).toFixed(3), (0.1005).toPrecision(2), _.uniq([0.5, 0.25 + 0.25]), 0.5 - 0.5 ? 1 : 2]",
        "var xs = _.range(0, 1, 0.1); map(function(x) { map(function(y) { x >= y }, xs) }, xs)",
        "_.includes(map(function(x) { Math.round(x * 10) / 10 }, _.range(0, 1, 0.1)), 0.3)",
        "var d = Infer(function() { flip(0.9) }); Math.exp(d.score(true)) == Math.exp(d.score(true))",
        "Math.exp(Infer(function() { flip(0.9) }).score(true)) > 0.5",
    ],
)
def test_no_note_where_floats_agree(text):
    assert not notes(text)


def test_a_whole_number_that_drifted_is_still_that_number():
    text = """var n = (0.1 + 0.2) * 10;
      [n, _.uniq([n, 3]), Categorical({vs: [n, 3]}).support(), Math.pow(-2, n),
       repeat(n, trueF), n.toString(2)]"""
    assert Program(text).run().shown[0].content == '[3,[3],[3],-8,[true,true,true],"11"]'


def test_a_float_outlives_many_others():
    text = "var kept = 1 - 0.7; mapN(function(i) { i * 0.1 > 0 }, 60000); kept > 0.3"
    assert len(notes(text)) == 1
