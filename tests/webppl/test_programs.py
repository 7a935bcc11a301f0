"""Exact results, settings, and a program as the model of a query."""

import math
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pandas
import pytest
import sympy

import rsa_exact
from rsa_exact import RSAError
from rsa_exact.algebra.exact import Exact, symbol
from rsa_exact.webppl import quotas
from rsa_exact.webppl.program import Program

EXAMPLE = Path(__file__).parents[2] / "examples" / "scope.wppl"
INVERSE = 'pragmaticListener(scope=inverse | "all-not")'
THRESHOLD = """
var alpha = 2.5
var sizes = _.range(1, 7)
var size = function() { categorical(map(function(s) { Math.exp(Gaussian({mu: 3, sigma: 2}).score(s)) }, sizes), sizes) }
var literal = function(word, theta) { Infer(function() { var s = size(); condition(!word || s >= theta); s }) }
var speaker = function(s, theta) {
  Infer(function() { var word = uniformDraw(["", "big"]); factor(alpha * (literal(word, theta).score(s) - word.length / 3)); word })
}
var listener = function(word) { Infer(function() { var s = size(); observe(speaker(s, uniformDraw(sizes)), word); s }) }
listener("big")
"""  # noqa: E501


def threshold_in_floats(alpha):
    prior = {s: math.exp(-((s - 3) ** 2) / 8) for s in range(1, 7)}
    odds = {
        t: (sum(prior.values()) / sum(prior[s] for s in prior if s >= t) / math.e) ** alpha for t in prior
    }
    weights = [prior[s] * sum(odds[t] / (1 + odds[t]) for t in prior if t <= s) for s in prior]
    return [weight / sum(weights) for weight in weights]


def shown(text, **settings):
    return Program(text, settings).run().shown[-1].content


@pytest.fixture
def run(cli, tmp_path):
    def command(text, *options):
        (tmp_path / "p.wppl").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("run", tmp_path / "p.wppl", *options)

    return command


@pytest.mark.parametrize(
    "claim",
    [
        "0.1 + 0.2 == 0.3",
        "Poisson({mu: 2}).score(Math.log(8) / Math.log(2)) == Poisson({mu: 2}).score(3)",
        "expectation(Infer(function() { flip(); _.assign(globalStore, {n: !globalStore.n}).n })) == 1",
        "_.range(1, 1.3, 0.1).length == 3",
        "Math.exp(-800) > 0",
        "1 * Math.exp(-1e7).toPrecision(4) > 0",
        "Math.sqrt(2) * Math.sqrt(2) == 2",
        "Math.exp(Math.log(0.3)) === 0.3",
        "Math.log(6) == Math.log(2) + Math.log(3)",
        "Math.exp(2 * sum(mapN(function(i) { 1 + Math.log((i + 3) / (i + 2)) }, 40)) - 80) == 21 * 21",
        "Math.floor(Math.log(1000) / Math.log(10)) == 3",
        "1 + Math.exp(-300) > 1",
        "Math.pow(3, 900) + 1 - Math.pow(3, 900) == 1",
        "Math.pow(3, 900) % 2 == 1",
        "Math.round(Math.exp(100)) - Math.exp(100) < 0.5",
        "1 / (1 + Math.E) + 1 / (1 + Math.exp(-1)) == 1",
    ],
)
def test_what_floats_get_wrong(claim):
    assert shown(claim) == "true"


def test_equal_numbers_are_one_outcome_however_they_are_written():
    text = """Infer(function() {
      uniformDraw([1, 1 / (1 + Math.E) + 1 / (1 + Math.exp(-1)), Math.log(4), 2 * Math.log(2), Math.log(3)])
    })"""
    assert sorted(shown(text).values()) == [sympy.Rational(n, 5) for n in (1, 2, 2)]


def test_the_example_is_the_catalogues_model():
    program = rsa_exact.load(EXAMPLE, alpha=symbol("alpha"))
    model = rsa_exact.load("scope")
    assert sympy.simplify(program.query(INVERSE) - model.query("L1(scope=inverse | all-not)")) == 0
    assert program.subs(alpha=1).query(INVERSE) == sympy.Rational(8, 13)
    assert program.subs(alpha=2, pInverse=0).query(INVERSE) == 0


def test_symbolic_set_and_plain_runs_agree_with_floats():
    symbolic = Program(THRESHOLD, {"alpha": rsa_exact.alpha})
    for distribution, alpha in [
        (shown(THRESHOLD), 2.5),
        (shown(THRESHOLD, alpha=3), 3),
        (shown(THRESHOLD, alpha=Fraction(1, 3)), 1 / 3),
        (symbolic.query("listener(value | big)").subs(alpha=4), 4),
        (symbolic.subs(alpha=0.7).query("listener(value | big)"), 0.7),
    ]:
        assert [float(distribution[s]) for s in range(1, 7)] == pytest.approx(
            threshold_in_floats(alpha), 1e-12
        )


def test_a_run_that_outgrows_its_formulas_gives_the_same_digits(run, monkeypatch):
    options = "--format", "json", "--digits", "40"
    (exact,) = run(THRESHOLD, *options).json["outputs"]
    monkeypatch.setattr(quotas, "TERMS", 10)
    (rounded,) = run(THRESHOLD, *options).json["outputs"]
    assert rounded["rows"] == [row | {"exact": None} for row in exact["rows"]] != exact["rows"]
    assert "correctly rounded" in run(THRESHOLD).out


def test_a_sum_of_many_huge_powers_has_decimals(run):
    text = """Infer(function() {
      var a = randomInteger(60), b = randomInteger(60)
      factor(10000 * Math.log((a + 1) / (a + b + 2)))
      return a % 3 == 2
    })"""
    weights = {(a, b): ((a + 1) / (a + b + 2) * 61 / 60) ** 10000 for a in range(60) for b in range(60)}
    chance = sum(w for (a, _), w in weights.items() if a % 3 != 2) / sum(weights.values())
    (output,) = run(text, "--format", "json").json["outputs"]
    assert min(float(row["decimal"]) for row in output["rows"]) == pytest.approx(chance, 1e-5)


def test_fractions_stay_exact_beside_balls(run, monkeypatch):
    monkeypatch.setattr(quotas, "TERMS", 0)
    text = f"var e = Math.exp(2), p = 1 / {3**600}; Discrete({{ps: [p, 1 - p, {5**600}]}})"
    (output,) = run(text, "--format", "json").json["outputs"]
    assert Fraction(output["rows"][0]["exact"]) == Fraction(1, 3**600 * (1 + 5**600))


def test_a_tie_that_balls_cannot_decide_goes_back_to_formulas(run, monkeypatch):
    monkeypatch.setattr(quotas, "TERMS", 1)
    assert run("Math.sqrt(2) * Math.sqrt(3) == Math.sqrt(6)").out.strip() == "true"


@pytest.mark.parametrize(
    ("expression", "guarded"),
    [
        ("flip(p)", "1 - p"),
        ("categorical([2 - p, 1], [true, false])", "2 - p"),
        ("flip(Math.exp(-1 / (p - 3)) / (1 + Math.exp(-1 / (p - 3))))", "p - 3"),
        ("factor(flip() ? Math.log(4 - p) : 0)", "4 - p"),
        ("factor(flip() ? (5 - p) * -Infinity : 0)", "5 - p"),
        ("factor(flip() ? p * -Infinity : 0)", "p"),
        ("factor(Math.pow(6 - p, 0.5))", "6 - p"),
        ("factor(flip() ? Math.log(Math.pow(0, 7 - p)) : 0)", "7 - p"),
        ("p > 0", "p"),
        ("observe(Gaussian({mu: 0, sigma: 8 - p}), 1)", "8 - p"),
    ],
)
def test_each_assumed_sign_is_a_guard(expression, guarded):
    program = Program(f"var p = 0.5; Infer(function() {{ {expression} }})", {"p": symbol("p")})
    guards = {str(sympy.sympify(Exact(guard.number))) for guard in program.run().context.guards.values()}
    assert guarded in guards


def test_formulas_refuse_a_setting_that_breaks_a_guard():
    scope = rsa_exact.load(EXAMPLE, pInverse=symbol("p")).query('pragmaticListener(scope | "all-not")')
    assert scope.subs(p=0.5)["inverse"] == sympy.Rational(8, 13)
    with pytest.raises(RSAError, match="negative"):
        scope.subs(p=2)


@pytest.mark.parametrize(
    "use",
    [
        "a > 1",
        "Math.round(a)",
        "[1, 2][a]",
        '"x" + a == "x1"',
        "_.includes([1], a)",
        "_.uniq([a, 1])",
        "Categorical({vs: [a, 1]}).score(1)",
        "Categorical({vs: [2, 1]}).score(a)",
        "Categorical({vs: [[a], [1]]}).support()",
        "Infer(function() { var f = mem(function(x) { flip() }); f(a) == f(1) })",
    ],
)
def test_nothing_branches_on_a_parameter(use):
    with pytest.raises(RSAError, match=r"line 2: .* depends on the value of a"):
        shown(f"var a = 1;\n{use}", a=symbol("a"))


def test_a_parameter_may_be_shown_and_averaged():
    text = 'var a = 1; display("a is " + a); expectation(Infer(function() { flip() ? a : 3 * a }))'
    caption, mean = Program(text, {"a": symbol("a")}).run().shown
    assert caption.content == "a is (a formula in a)"
    assert Exact(mean.content) == 2 * symbol("a")


def test_settings_keep_the_kind_of_the_var():
    text = 'var n = 1, word = "a", on = false; [n, word, on]'
    assert shown(text, n="3/4", word=10, on="true") == '[0.75,"10",true]'
    for settings in ({"n": "many"}, {"m": 1}):
        with pytest.raises(RSAError):
            shown(text, **settings)
    with pytest.raises(RSAError, match="it is an array"):
        rsa_exact.load(EXAMPLE, states=1)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("speaker(all-not | 0, surface)", "3/4"),
        ('speaker(value="all-not" | scope=surface, state=0)', "3/4"),
        ("speaker(all-not | 2, surface)", "0"),
        ("pragmaticListener(state=2 | all-not)", "0"),
        ("pragmaticListener(state=0 | all-not, scope=inverse)", "1/2"),
        ("E[pragmaticListener(state | all-not)] * alpha + pInverse", "21/26"),
    ],
)
def test_queries(query, expected):
    assert rsa_exact.load(EXAMPLE).query(query) == sympy.Rational(expected)


def test_an_argument_ranges_over_the_array_named_after_it(cli):
    rows = cli("derive", EXAMPLE, "speaker(all-not | state, surface)", "--format", "json").json["rows"]
    assert [(row["values"], row["exact"]) for row in rows] == [
        ({"state": s}, p) for s, p in enumerate(["3/4", "0", "0"])
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("listener(state | all-not)", "unknown function listener"),
        ("pragmaticListener(scope=invrese | all-not)", "did you mean inverse"),
        ("pragmaticListener(state | all-not, 1)", "too many arguments"),
        ('pragmaticListener(state | "some")', "probability 0"),
        ("states(value)", "states is an array"),
    ],
)
def test_bad_queries(query, cause):
    with pytest.raises(RSAError, match=cause):
        rsa_exact.load(EXAMPLE).query(query)


def test_a_query_runs_only_what_it_needs():
    program = Program("""
      var toys = [{kind: "ball"}, {kind: "kite"}]
      var ball = toys[0]
      var isFirst = function(toy) { Delta({v: toy == toys[0]}) }
      var prior = function() { flip(0.25) }
      var broken = neverDefined()
    """)
    assert program.query("prior(true)") == sympy.Rational(1, 4)
    assert program.query("isFirst(true | ball)") == 0  # "ball" is one of the program's strings
    changing = Program("var xs = [1]; var draw = function() { uniformDraw(xs) }; xs.push(2)")
    assert changing.query("draw(2)") == sympy.Rational(1, 2)


def test_programs_and_their_results_pickle():
    program = Program("var a = 1; var f = function() { flip(1 / (1 + a)) ? {x: [{y: true}]} : {x: []} }")
    result = pickle.loads(pickle.dumps(program.subs(a=symbol("a")))).query("f(x)")
    assert dict(pickle.loads(pickle.dumps(result)).subs(a=3))[()] == sympy.Rational(3, 4)


def test_threads_get_the_same_answers_and_the_recursion_limit_back():
    limit, program = sys.getrecursionlimit(), rsa_exact.load(EXAMPLE)
    with ThreadPoolExecutor(4) as pool:
        found = list(
            pool.map(lambda p: p.query(INVERSE), [program, program.subs(), program, program.subs()] * 3)
        )
    assert set(found) == {sympy.Rational(8, 13)}
    assert sys.getrecursionlimit() == limit


def test_a_program_says_what_it_fixed():
    text = "var a = 2, cost = -1 / 4, p = 0.5, word = 'x', q = p * 2, xs = [1], far = 1 / 0"
    assert Program(text, {"p": symbol("p"), "a": 3}).fixed == {"a": "3", "cost": "-0.25"}
    assert Program("var n = " + " + ".join("1" * 900)).fixed == {"n": "900"}


def test_run_in_python_is_the_command(cli):
    result = rsa_exact.run(EXAMPLE, pInverse=0.25, digits=9)
    assert (
        result.json()
        == cli("run", EXAMPLE, "--set", "pInverse=1/4", "--digits", "9", "--format", "json").json
    )
    assert str(rsa_exact.run(rsa_exact.load(EXAMPLE))) == cli("run", EXAMPLE).out.rstrip()
    assert rsa_exact.run(EXAMPLE).distributions[0].marginal("scope")["inverse"] == sympy.Rational(8, 13)
    with pytest.raises(RSAError, match="cannot run a Model"):
        rsa_exact.run(rsa_exact.load("scope"))


def test_the_stack_is_one_that_windows_grants(monkeypatch):
    sizes, usual = [], threading.stack_size
    monkeypatch.setattr(threading, "stack_size", lambda size: sizes.append(size) or usual(size))
    assert shown("1") == "1"
    assert 0x8000 <= max(sizes) < 0x10000000  # the bounds in CPython's Python/thread_nt.h


def test_what_is_shown(run):
    text = """
      display("<b>"); console.log("P =", 0.5, [1]); viz.bar(["a"], [1 / 2]); print(1 / 3)
      display([Delta({v: 1})].length)
      Infer({method: "MCMC"}, function() { flip(0.25) ? {a: Math.sqrt(2)} : undefined })
    """
    outcome = run(text, "--format", "json")
    assert outcome.json["outputs"] == [
        {"text": "<b>"},
        {"text": "P = 0.5 [1]"},
        {"table": [["x", "y"], ["a", "0.5"]]},
        {"exact": "1/3", "decimal": "0.333333"},
        {"text": "1"},
        {
            "rows": [
                {"value": {"a": math.sqrt(2)}, "exact": "1/4", "decimal": "0.250000"},
                {"value": None, "exact": "3/4", "decimal": "0.750000"},
            ]
        },
    ]
    assert "MCMC" in outcome.err
    assert run(text, "--format", "csv").out.splitlines()[-1] == "1,null,3/4,0.750000,"
    assert all("MCMC" not in run(text, "--format", format).out for format in ("text", "markdown", "latex"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(run, encoding):
    assert run('// é\r\nvar word = "café"\r\nword\r\n'.encode(encoding)).out.strip() == "café"


def test_figures_are_saved(run, tmp_path):
    text = "viz(Bernoulli({p: 0.5})); display(Delta({v: 1})); viz.hist(RandomInteger({n: 3}))"
    assert run(text, "--figures", tmp_path / "f.svg").status == 0
    assert sorted(path.name for path in tmp_path.glob("*.svg")) == ["f-1.svg", "f-2.svg"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("f(true)", "lacks the argument word"),
        ("f(true | some)", "lacks the argument scope"),
        ("f(true | some, scpe=surface)", "lacks the argument scope"),
        ("f(true | some, surfce)", "did you mean surface"),
    ],
)
def test_a_slip_in_the_arguments_is_not_taken_for_the_other_case(query, cause):
    program = Program(
        'var f = function(word, scope) { flip(word == "some" && scope == "surface" ? 1 : 0.5) }'
    )
    with pytest.raises(RSAError) as caught:
        program.query(query)
    assert cause in f"{caught.value.message} {caught.value.hint}"
    assert program.query("f(true | some, undefined)") == sympy.Rational(1, 2)
    assert not program.notes
    assert program.query('f(true | some, "surfce")') == sympy.Rational(1, 2)
    assert "surfce" in program.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "globalStore.n = 1; var f = function(k) { flip(1 / (globalStore.n = globalStore.n + 1)) }",
        "var seen = [0]; var f = function(k) { seen.push(k); flip(1 / seen.length) }",
        "var seen = [0]; var f = function(k) { seen.push(k); Bernoulli({p: 1 / seen.length}) }",
    ],
)
def test_each_call_of_a_query_starts_from_the_top_levels_state(text):
    program = Program(f"var ks = [1, 2, 3]; {text}")
    for _ in range(2):
        assert program.query("f(true | 1)") == sympy.Rational(1, 2)
    assert list(program.query("f(true | k)").values()) == [sympy.Rational(1, 2)] * 3


def test_a_negative_var_made_symbolic_gets_a_note():
    text = "var cost = -1; var alpha = 1"
    assert "cost is negative" in Program(text, {"cost": symbol("cost")}).notes[0]
    assert not Program(text, {"alpha": symbol("alpha"), "cost": -2}).notes


def test_a_cached_draw_is_refused_for_arguments_that_may_be_equal():
    text = "var a = 1; var f = cache(function(x) { flip() }); Infer(function() { f(1) == f(a) })"
    with pytest.raises(RSAError, match="depends on the value of a"):
        shown(text, a=symbol("a"))


def test_an_argument_that_is_only_handed_on_may_be_left_out():
    program = Program(
        "var g = cache(function(p, item) { p }); var f = function(item, p) { flip(g(p, item)) }"
    )
    assert program.query("f(true | p=1/4)") == sympy.Rational(1, 4)
    with pytest.raises(RSAError, match="lacks the argument p"):
        program.query("f(true | item=1)")


@pytest.mark.parametrize("utility", ["-1000000", "-1e300"])
def test_a_tiny_remainder_is_decided_by_algebra(utility):
    text = f"""var d = Infer(function() {{ var u = uniformDraw([0, -1, {utility}]); factor(u); u }})
      var P = function(u) {{ Math.exp(d.score(u)) }}, rest = 1 - (P(0) + P(-1));
      [rest > 0, rest == P({utility}), sum([1, -P(0), -P(-1)]) > 0, Math.log(rest) < {utility}]"""
    assert shown(text) == "[true,true,true,true]"


def test_outcomes_whose_keys_differ_in_order_are_two_in_print_and_one_to_a_query(run):
    text = "var d = Infer(function() { flip(0.25) ? {x: 1, y: 2} : {y: 2, x: 1} }); d"
    rows = [line.split()[:2] for line in run(text).out.splitlines()[2:]]
    assert [row[1] for row in rows] == ["1/4", "3/4"]
    assert rows[0][0] != rows[1][0]
    assert Program(text).query("d(x=1, y=2)") == 1


@pytest.mark.parametrize(
    "text",
    [
        "display('one draw: ' + flip(0.25))",
        "var x = gaussian(0, 1); var y = x > 0 ? 'up' : 'down'; console.log(y); viz.hist(repeat(9, flip))",
        "var report = function() { print(sample(Infer(flip))); 2 }; var kept = report() * kept0",
        "var geometric = function() { flip() ? 0 : 1 + geometric() }; geometric()",
    ],
)
def test_a_draw_that_is_only_shown_is_left_out(text):
    program = Program(f"var kept0 = 1, kept = 2;\n{text}\nvar d = Infer(function() {{ flip(kept / 8) }}); d")
    transcript = program.run()
    assert [shown.content[True] for shown in transcript.shown] == [sympy.Rational(1, 4)]
    assert [note[:30] for note in transcript.notes] == ["program, line 2: a draw outsid"]
    assert program.query("d(true)") == sympy.Rational(1, 4)


@pytest.mark.parametrize(
    "text",
    [
        "var p = uniformDraw([0.2, 0.4])",
        "var f = function() { p }; var x = flip(); var p = x ? 0.2 : 0.4",
        "var f = function() { var x = flip(); display(x); x ? 0.2 : 0.4 }; var p = f()",
        "var f = cache(function() { flip() }); display(f()); var p = f() ? 0.2 : 0.4",
        "var f = mem(function() { flip() }); display(f()); var p = f() ? 0.2 : 0.4",
        "var ps = [0.2, 0.4]; display(flip(0.99) ? 0 : ps.pop()); var p = last(ps)",
        "globalStore.p = 0.2; if (flip()) { globalStore.p = 0.4 }; var p = globalStore.p",
    ],
)
def test_no_answer_rests_on_a_draw_outside_infer(text):
    program = Program(f"display(1);\n{text}\nvar d = Infer(function() {{ flip(p) }}); d")
    for ask in (program.run, lambda: program.query("d(true)")):
        with pytest.raises(RSAError, match="line 2: a random draw outside Infer"):
            ask()


SHAPES = """
var states = [{shape: "square", color: "blue"}, {shape: "circle", color: "blue"}, {shape: "square", color: "green"}]
var L0 = function(u) { Infer(function() { var s = uniformDraw(states); condition(s.shape == u || s.color == u); s }) }
var S1 = function(state) { Infer(function() { var u = uniformDraw(["blue", "circle"]); factor(L0(u).score(state)); u }) }
var joint = Infer(function() { return {world: {wet: flip(0.25), pair: [flip(), -1]}, goal: flip()} })
var coin = function(options) { flip(options.ps[1] * -options.k) }
"""  # noqa: E501


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('S1(circle | {shape: "circle", color: "blue"})', "2/3"),
        ("S1(circle | state={color:blue,shape:circle})", "2/3"),
        ("L0({color: 'blue', shape: circle} | blue)", "1/2"),
        ("L0(value={shape: square, color: green} | blue)", "0"),
        ("coin(true | {ps: [0, 0.1], k: -2})", "1/5"),
        ("joint(world.wet=true)", "1/4"),
        ("joint(world.pair.0=true, goal=true | world.wet=false)", "1/4"),
        ("joint(world={pair: [true, -1], wet: true})", "1/8"),
        ("E[joint(world.pair.1)]", "-1"),
    ],
)
def test_nested_fields_and_objects(query, expected):
    assert Program(SHAPES).query(query) == sympy.Rational(expected)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("joint(world.wte)", "unknown variable world.wte"),
        ("L0({shape: circel, color: blue} | blue)", "unknown value"),
        ("L0({shape: circle} | blue)", "unknown value"),
        ("S1(circle | {shape: 1 + 1})", "only plain values"),
        ("S1(circle | {shape: [1})", "closing bracket|syntax error|cannot read"),
    ],
)
def test_bad_fields_and_objects(query, cause):
    with pytest.raises(RSAError, match=cause):
        Program(SHAPES).query(query)


def test_verify_selects_rows_by_arguments_given_in_order():
    program = Program("var L = function(word, item) { flip(word == 'a' && item == 'hi' ? 0.25 : 0.5) }")
    rows = [("b", "hi", 0.5), ("a", "hi", 0.25), ("a", "lo", 0.5)]
    results = pandas.DataFrame(rows, columns=["word", "item", "prob"])
    assert rsa_exact.verify(program, "L(value=true | a, hi)", results)
