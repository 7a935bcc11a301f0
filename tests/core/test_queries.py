from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from rsa_exact import Distribution, LimitError, Model, RSAError, Table, load
from rsa_exact.distributions.labels import quoted
from rsa_exact.query.answers import answer
from rsa_exact.query.claim_syntax import parse_claim
from rsa_exact.render.answers import answer_document, answer_json
from rsa_exact.support import quotas

SCOPE = load("scope", alpha=1)


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("L1(scope=inverse | all-not)", "8/13"),
        (" L1 ( scope == 'inverse'|\"all-not\" )\n", "8/13"),
        ("L1(scope!=inverse | utterance=all-not)", "5/13"),
        ("L1(state=0, scope=inverse | all-not)", "4/13"),
        ("L1(state>=1, state<2 | all-not)", "4/13"),
        ("L1(state=1.0 | all-not) - L1(state=2/2 | all-not)", "0"),
        ("L1(state=0, state=1 | all-not)", "0"),
        ("L1(state=0 | all-not, scope=inverse)", "1/2"),
        ("L1(scope=inverse | all-not, state>-1, state<=0)", "4/9"),
        ("L0(state=0 | all-not, scope=inverse)", "1/2"),
        ("S1(all-not | state=0, scope=surface)", "3/4"),
        ("prior(state=0)", "1/3"),
        ("E[L1(state | all-not)] * 13", "4"),
        ("1 - 2 - 3 + 12 / 2 / 3", "-2"),
        ("-2**2 + 2**3**2 + 2^-1", "1017/2"),
        ("exp(log(3) * alpha) + sqrt(0.25) + log(E)", "9/2"),
        ("0**0 + 0**0.5", "1"),
    ],
)
def test_numbers(query, value):
    assert SCOPE.query(query) == Rational(value)


def test_distributions_and_tables():
    assert isinstance(SCOPE.query("L1(scope, state | all-not)"), Distribution)
    assert SCOPE.query("L1(scope, state | all-not)")["inverse", 1] == Rational(4, 13)
    table = SCOPE.query("L1(state | utterance) - prior(state)")
    assert type(table) is Table and table.variables == ("utterance", "state")
    assert table["all-not", 0] == Rational(9, 13) - Rational(1, 3)
    assert SCOPE.query("L1(state, scope=inverse | all-not)") == {0: Rational(4, 13), 1: Rational(4, 13), 2: 0}
    assert list(SCOPE.query("L1(scope=inverse | all-not, state)")) == [0, 1]


def test_a_value_may_look_like_a_variable_or_a_number():
    model = Model(
        {"kind": ["kind", "1", 1, True]},
        ["kind", ""],
        lambda utterance, kind: not utterance or kind == "kind",
    )
    assert model.query('L0(kind=kind | "kind")') == 1
    weighted = model.replace(world={"kind": {"kind": 4, "1": 1, 1: 2, False: 3}})
    found = [weighted.query(f'L0(kind={value} | "")') for value in ('"1"', "1", "false")]
    assert found == [Rational(1, 10), Rational(2, 10), Rational(3, 10)]


@given(st.text(max_size=8))
def test_any_label_can_be_asked_for(label):
    model = Model({"x": {label: 1, 0.5: 2}}, ["some word"], lambda: True)
    assert model.query(f'L1(x={quoted(label)} | "some word")') == Rational(1, 3)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("", "expected a number"),
        ("L1(scope | all-not", "expected a comma or"),
        ("L1(scope | all-not) 2", "expected the end"),
        ("L1(scope=inverse | all-not) > 0", "this is a claim"),
        ("__import__('math').pi", "cannot read"),
        ("L1(scoop | all-not)", "did you mean scope"),
        ("L1(scope | allnot)", "did you mean all-not"),
        ("L1(scope=invers | all-not)", "did you mean inverse"),
        ("L1(inverse | all-not)", "write scope=inverse"),
        ("L1(scope>1 | all-not)", "not a number"),
        ("L1(scope | all-not, scope)", "both sides"),
        ("L1(scope, scope | all-not)", "once"),
        ("L1(scope | all-not, state=2)", "probability 0"),
        ("E[L1(scope | all-not)]", "no expectation"),
        ("E[L1(state=0 | all-not)]", "one variable"),
        ("L1(scope | all-not) + L1(state | all-not)", "same rows"),
        ("1 / L1(state=2 | all-not)", "is 0"),
        ("log(1 - E)", "is negative"),
        ("0**log(1/2)", "is 0"),
        ("aplha", "did you mean alpha"),
    ],
)
def test_a_bad_query_says_why(cli, query, words):
    status, out, err = cli("derive", "scope", query, "--set", "alpha=1")
    assert (status, out) == (2, "") and words in err


def test_a_query_is_guarded_where_it_is_undefined():
    table = load("scope").query("L1(scope | all-not) / (alpha - 1)")
    assert table.subs(alpha=0)["inverse"] == Rational(-2, 3)
    assert table.sweep(alpha=[0])[0] == pytest.approx([-1 / 3, -2 / 3])
    for work in (table.subs, table.sweep):
        with pytest.raises(RSAError, match="denominator"):
            work(alpha=1)


@pytest.mark.parametrize(
    "query", ["(" * 60 + "1" + ")" * 60, "-" * 5000 + "1", "1+" * quotas.QUERY_CHARACTERS]
)
def test_a_query_has_limits(query):
    with pytest.raises(LimitError):
        SCOPE.query(query)


def test_claims():
    assert parse_claim("L1(state>=1 | u) >= 1/2")[::3] == (">=", "L1(state>=1 | u)")
    assert parse_claim("decreasing(prior(x=1), cost)")[::2] == ("decreasing", "cost", "cost")


WORDS = "state scope utterance all-not null inverse 0 1 2.5 state=0 state>0 scope=inverse scope!=x '' \" ="
items = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3).map(", ".join)
agents = st.builds(
    "{}({} | {})".format, st.sampled_from(["L0", "L1", "S1", "S2", "L3", "prior", "S0"]), items, items
)
atoms = [
    "0",
    "1",
    "-2",
    "0.5",
    "1e300",
    "9**99",
    "alpha",
    "E",
    "pi",
    "L1(state | null)",
    "L1(state=0 | utterance)",
]
queries = st.recursive(
    agents | agents.map("E[{}]".format) | st.sampled_from(atoms) | st.sampled_from(atoms[::-1]),
    lambda inner: (
        st.builds("({}) {} ({})".format, inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner)
        | st.builds("{}({})".format, st.sampled_from(["exp", "log", "sqrt", "-"]), inner)
    ),
    max_leaves=5,
)


@settings(max_examples=300)
@given(queries | st.text("L1S0E[]()|,=<>!\"'\\-+*/^. e9\n٣²", max_size=20), st.booleans())
def test_any_text_gives_an_answer_or_an_error_of_ours(query, is_set):
    with suppress(RSAError):
        parse_claim(query)
    with suppress(RSAError):
        cells = answer(SCOPE if is_set else load("scope"), query)
        assert len(answer_json(cells)["rows"]) == len(cells.keys)
        assert answer_document(cells).latex()
