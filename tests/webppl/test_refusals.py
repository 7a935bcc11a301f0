"""Bad programs get a line and a cause, endless ones stop, and no text at all gets a traceback."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsa_exact.algebra.exact import symbol
from rsa_exact.support.errors import LimitError, RSAError
from rsa_exact.webppl import library, quotas
from rsa_exact.webppl.library import methods
from rsa_exact.webppl.library.natives import Namespace
from rsa_exact.webppl.operators import BINARY
from rsa_exact.webppl.program import Program
from rsa_exact.webppl.run import run


@pytest.fixture
def low_limits(monkeypatch):
    for name, limit in {"STEPS": 200_000, "ALL_STEPS": 500_000, "LENGTH": 20_000, "FRAMES": 5_000}.items():
        monkeypatch.setattr(quotas, name, limit)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("flip(0.5 0.5)", "syntax error"),
        ("for (var i = 0; i < 2; i++) {}", "for loop"),
        ("map(x => x, [])", "arrow function"),
        ("function f() {}", "function declaration"),
        ("ok = 2", "assignment to ok"),
        ("2 ** 3", "Math.pow"),
        ("[1, , 2]", "hole"),
        ("1_000", "the number 1_000"),
        ("new Date()", "new expression"),
        ("uniformDrw([1])", "did you mean uniformDraw"),
        ("require('fs')", "require is not defined"),
        ("if (ok) { var inner = 1 }; inner", "inner is not defined"),
        ("var f = cache(function(n) { f(n) }); f(1)", "dp.cache"),
        ("ok.a.b", 'cannot read "b" of undefined'),
        ("ok(1)", "not a function"),
        ("map([1], idF)", "map needs an array"),
        ("Math.sin(1)", "Math.sin"),
        ("flip()", "outside Infer"),
        ("condition(true)", "outside Infer"),
        ("Infer(function() { beta(1, 1) })", "beta"),
        ("Infer({method: 'forward'}, flip)", "forward"),
        ("Infer(function() { Infer(function() { condition(false) }) })", "probability 0"),
        ("Infer(function() { factor(0 * -Infinity) })", "NaN"),
        ("Infer(function() { flip(1.5) })", "negative"),
        ("Infer(function() { sort([1, 2], flip) })", "random choice"),
        # WebPPL gives each of these another meaning than JavaScript does, or none.
        ("_.filter([0, 1], function(x) { x })", "given to lodash"),
        ("[2, 1].sort(function(a, b) { a - b })", "given to lodash or to a method"),
        ("[1].map(idF)", "given to lodash or to a method"),
        ("var meanings = {some: idF}; meanings['some'](1)", "called as a method"),
        ("idF.apply(null, [1])", "called as a method"),
        ("map(Math.exp, [1])", "Math.exp is a function of JavaScript's"),
        ("Number('1')", "_top.Number(x)"),
        ("map(Delta({v: 1}).score, [1])", "only as a method"),
        ("_.map(['1', '2'], parseInt)", "place as its second"),
        ("Delta({v: 1}).score([], 1)", "score takes one argument"),
        ("var f = function() { Infer(function() { flip() }) }; f() === f()", "two distributions"),
        ("var f = function() { Infer(function() { flip() }) }; f() != f()", "two distributions"),
        ("var f = function() { Infer(function() { flip() }) }; _.isEqual(f(), f())", "two distributions"),
        ("Categorical({vs: [1]}) === Categorical({vs: [1]})", "two distributions"),
        ("Gaussian({mu: 0, sigma: 1}).score()", "score takes one argument"),
        ("('' + Delta({v: 1})).length", "used as a string"),
        ("Binomial({p: 0.5, n: 2}, 3)", "one argument"),
        ("Multinomial({ps: [1, 1], n: 1})", "add up to 2"),
        ("var f = function() { return globalStore }; f()", "neither return globalStore"),
        ("'a' in 'abc'", "keys of an object"),
        ("var reduce = function() { 0 }; normalize([1])", "the program's var reduce"),
        ("Categorical({ps: [1], vs: [1, 2]})", "1 ps and 2 vs"),
        ("Gaussian({mu: 0, sigma: 0})", "sigma of Gaussian"),
        ("error('no such word')", "no such word"),
    ],
)
def test_an_error_has_its_line_and_cause(line, cause):
    with pytest.raises(RSAError) as caught:
        Program(f"// one\nvar ok = 1;\n{line}\n// four").run()
    assert str(caught.value).startswith("program, line 3: ")
    assert cause in str(caught.value)
    assert caught.value.exit_status == 2


@pytest.mark.parametrize(
    "text",
    [
        "var f = function(n) { 1 + f(n + 1) }; f(0)",
        "var f = function() { flip() ? 0 : 1 + f() }; Infer(f)",
        "var f = function() { Infer(f) }; f()",
        "var f = function(n) { n < 2 ? n : f(n - 1) + f(n - 2) }; f(200)",
        "Infer(function() { repeat(60, flip).length })",
        "var f = function(s) { f(s + s) }; f('a')",
        "var f = function(xs) { f(xs.concat(xs)) }; f([1])",
        "var f = function(x) { f(x * x) }; f(3)",
        "JSON.stringify(reduce(function(i, x) { [x, x] }, 0, _.range(80)))",
        "Delta({v: reduce(function(i, x) { [x, x] }, 0, _.range(80))})",
        "var xs = []; xs.push(xs); xs + ''",
        "_.range(1e15)",
        "Infer(function() { randomInteger(1e12) })",
        "Math.floor(Math.exp(Math.exp(50)))",
        "[" * 5000 + "]" * 5000,
        "Infer(function() { [" + "flip(), " * 5000 + "] })",
    ],
    ids=lambda text: text[:50],
)
def test_what_would_not_end_is_stopped(text, low_limits):
    with pytest.raises(LimitError):
        Program(text).run()


def test_deep_and_long_programs_run():
    deep = "var f = function(n) { n ? 1 + sum(map(f, [n - 1])) : 0 }; f(5000)"
    long = "expectation(Infer(function() { sum([" + "delta(1), " * 150 + "]) }))"
    chain = "var n = 299; " + "".join(f"n == {i} ? {i} : " for i in range(300)) + "0"
    assert [Program(text).run().shown[0].content for text in (deep, long, chain)] == ["5000", "150", "299"]


def test_pythons_attributes_and_names_are_only_words():
    owners = ["[]", "''", "1", "0.5", "Math.E", "map", "Delta({v: 1})", "Vector([])", "null || {}"]
    for owner in owners:
        text = (
            f"map(function(name) {{ ({owner})[name] }}, ['__class__', '__dict__', 'values', 'constructor'])"
        )
        assert Program(text).run().shown[0].content == "[null,null,null,null]"
    for name in ("__builtins__", "machine", "result", "v0", "len", "None"):
        with pytest.raises(RSAError, match=f"{name} is not defined"):
            Program(name).run()
    assert Program("var None = '\"\\n#', def = None; def").run().shown[0].content == '"\n#'


def survives(text, symbolic=False):
    with suppress(RSAError):
        result = run(Program(f"var a = 2;\n{text}", {"a": symbol("a")} if symbolic else {}))
        result.json()
        result.document.render("latex")


FUNCTIONS = [
    *library.NAMES,
    *(
        f"{name}.{m}"
        for name, value in library.NAMES.items()
        if isinstance(value, Namespace)
        for m in value.members
    ),
]
METHODS = sorted({name for table in methods.METHODS.values() for name in table})
ATOMS = st.sampled_from(
    [
        *(
            "0",
            "1",
            "-1",
            "3",
            "0.5",
            "1e30",
            "1e-400",
            "NaN",
            "Infinity",
            "-Infinity",
            "Math.E",
            "Math.log(3)",
        ),
        *(
            "a",
            "x",
            "true",
            "null",
            "undefined",
            "''",
            "'a'",
            "'1'",
            "[]",
            "[1, 2]",
            "[0.5, a]",
            "{}",
            "flip",
        ),
        *(
            "idF",
            "Bernoulli({p: 0.25})",
            "flip()",
            "globalStore",
            "arguments",
            "Vector([1])",
            "('' + a)",
            "Math",
        ),
    ]
)


def compound(parts):
    arguments = st.lists(parts, max_size=3).map(", ".join)
    keys = st.sampled_from(["p", "ps", "vs", "n", "a", "mu", "model", "0"])
    return st.one_of(
        st.builds("{}({})".format, st.sampled_from(FUNCTIONS), arguments),
        st.builds("({}).{}({})".format, parts, st.sampled_from(METHODS), arguments),
        st.builds("({} {} {})".format, parts, st.sampled_from([*BINARY, "&&", "||", "!=", "in"]), parts),
        st.builds("({} ? {} : {})".format, parts, parts, parts),
        st.builds("({})[{}]".format, parts, parts),
        st.builds("[{}]".format, arguments),
        st.builds("({{{}: {}, {}: {}}})".format, keys, parts, keys, parts),
        st.builds("(globalStore.x = {})".format, parts),
        st.builds("(function(x) {{ var y = {}; if ({}) {{ return y }}; {} }})".format, parts, parts, parts),
    )


@pytest.mark.usefixtures("low_limits")
@settings(max_examples=400)
@given(st.recursive(ATOMS, compound, max_leaves=8), st.booleans())
def test_random_programs(expression, symbolic):
    survives(f"Infer(function(x) {{ return {expression} }})", symbolic)


TOKENS = (
    "var function return if else ( ) { } [ ] , ; : ? . = + - ! ' \" ` / \\ // /* x a 1 flip Infer => \n é \0"
)


@pytest.mark.usefixtures("low_limits")
@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS.split(" ")), max_size=12).map(" ".join) | st.text(max_size=20))
def test_random_text(text):
    survives(text)


@pytest.mark.filterwarnings("error")
def test_python_says_nothing_about_a_call_of_a_number():
    with pytest.raises(RSAError, match="not a function"):
        Program("var x = 1\n(2)").run()
