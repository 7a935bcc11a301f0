"""One model, written in many everyday ways, has one answer: that of plain Fractions, worked out here."""

import functools
import math
import operator
import pickle
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from types import ModuleType, SimpleNamespace

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import rsa_exact
from rsa_exact import Distribution, Model, RSAError, Speaker, load, log, symbol
from rsa_exact.algebra.paper import on_paper
from rsa_exact.algebra.reading import computed_in, read

WORDS = ["tall", "null"]
NUMBERS = {
    "float": float,
    "fraction": Fraction,
    "numpy": lambda x: np.float64(float(x)),
    "single": lambda x: np.float32(float(x)),
    "decimal": lambda x: Decimal(x.numerator) / x.denominator,
    "summed": lambda x: sum([0.05] * int(20 * x)) if 0 < x < 1 else float(x),
}
SCALES = {
    **{name: lambda xs, spell=spell: list(map(spell, xs)) for name, spell in NUMBERS.items()},
    "linspace": lambda xs: np.linspace(float(xs[0]), float(xs[-1]), len(xs)),
    "arange": lambda xs: np.arange(float(xs[0]), float(xs[-1]) + 0.01, float(xs[1] - xs[0])),
    "single array": lambda xs: np.array(xs, dtype="float32"),
    "index": lambda xs: pd.Index(np.array(xs, dtype="float32")),
}
PRIORS = {
    "dict": lambda xs, ws: dict(zip(xs, ws)),
    "quotients": lambda xs, ws: {x: w / sum(ws) for x, w in zip(xs, ws)},
    "normalised": lambda xs, ws: dict(zip(xs, np.array(ws) / np.sum(ws))),
    "text": lambda xs, ws: {x: f"{w}/7" for x, w in zip(xs, ws)},
    "series": lambda xs, ws: pd.Series(np.array(ws) / 10, index=pd.Index(xs), dtype="float32"),
    "distribution": lambda xs, ws: Distribution("degree", dict(zip(xs, ws))),
    "function": lambda xs, ws: lambda: dict(zip(xs, ws)),
}
TESTS = {  # each says that degree >= theta + margin
    "sum": lambda degree, theta, margin: degree >= theta + margin,
    "difference": lambda degree, theta, margin: not margin > degree - theta,
    "scaled": lambda degree, theta, margin: 0.1 * degree * 3 >= (theta + margin) * 0.3,
    "floor": lambda degree, theta, margin: math.floor((degree - theta - margin) / 0.05) >= 0,
    "ufuncs": lambda degree, theta, margin: np.subtract(degree, theta) >= margin,
    "array": lambda degree, theta, margin: (np.array([0.0, 0.1]) + degree - theta >= margin).all(),
    "extreme": lambda degree, theta, margin: max(degree, theta + margin) == degree,
    "rounded": lambda degree, theta, margin: round(degree - theta, 2) - margin >= 0,
}


def own_speaker(model, degree, theta):
    def utility(utterance):
        understood = model.L0(utterance, theta=theta)[degree]
        return log(understood) if understood else -math.inf

    return (
        Distribution("utterance", WORDS)
        .condition(lambda utterance: can_say(model, utterance, theta))
        .softmax(utility)
    )


def can_say(model, utterance, theta):
    return any(model.meaning(utterance, degree, theta) for degree in model.prior().marginal("degree"))


SPEAKERS = {
    "standard": Speaker(),
    "weight": Speaker(informativity=False, weight=lambda understood: understood ** symbol("alpha")),
    "utility": Speaker(informativity=0, utility=lambda listener, degree: log(listener.p(degree=degree))),
    "own": own_speaker,
}


def on_paper_by_hand(degrees, weights, margin, alpha):
    """L1(degree | tall), where the thresholds are the degrees."""
    scores = dict.fromkeys(degrees, Fraction(0))
    for theta in degrees:
        tall = {degree: weight for degree, weight in zip(degrees, weights) if degree >= theta + margin}
        for degree, weight in tall.items():
            scores[degree] += weight / (1 + Fraction(sum(tall.values()), sum(weights)) ** alpha)
    return [score / sum(scores.values()) for score in scores.values()]


def one_of(ways):
    return st.sampled_from(sorted(ways))


@settings(max_examples=100, phases=[Phase.generate])
@given(
    st.lists(st.integers(1, 40), min_size=4, max_size=6),
    st.tuples(st.integers(1, 9), st.integers(1, 3), st.integers(0, 2), st.integers(1, 3)),
    st.tuples(
        one_of(SCALES), one_of(SCALES), one_of(NUMBERS), one_of(PRIORS), one_of(TESTS), one_of(SPEAKERS)
    ),
    st.sampled_from(["argument", "model", "result"]),
)
def test_one_answer_however_the_model_is_written(weights, sizes, ways, alpha_is_set_on):
    (start, step, steps, alpha), (scale, thresholds, number, prior, test, speaker) = sizes, ways
    degrees = [Fraction(start + step * k, 20) for k in range(len(weights))]
    margin = Fraction(step * steps, 20)
    spelled = NUMBERS[number](margin)

    def meaning(utterance, degree, theta):
        return utterance == "null" or TESTS[test](degree, theta, spelled)

    model = Model(
        world={"degree": PRIORS[prior](SCALES[scale](degrees), weights)},
        latents={"theta": SCALES[thresholds](degrees)},
        utterances=WORDS,
        meaning=meaning,
        agents={"S1": SPEAKERS[speaker]},
        alpha=alpha if alpha_is_set_on == "argument" else None,
    )
    model = model.subs(alpha=alpha) if alpha_is_set_on == "model" else model
    found = model.L1("tall").marginal("degree")
    found = found.subs(alpha=alpha) if alpha_is_set_on == "result" else found
    assert [found[degree] for degree in degrees] == on_paper_by_hand(degrees, weights, margin, alpha)


OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod]
OPERATIONS += [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]
DECIMALS = st.integers(-8, 8).filter(bool).map(lambda n: Fraction(n, 10))


@settings(max_examples=300, phases=[Phase.generate])
@given(DECIMALS, DECIMALS, st.sampled_from(OPERATIONS), one_of(NUMBERS), one_of(NUMBERS))
def test_a_label_computes_as_a_fraction_does(a, b, operation, own, other):
    label, plain = on_paper(NUMBERS[own](a)), NUMBERS[other](b)
    assert as_fraction(operation(label, plain)) == operation(a, b)
    if other != "decimal":  # a Decimal compares itself with a float's binary value
        assert as_fraction(operation(plain, label)) == operation(b, a)


def as_fraction(number):
    return Fraction(bool(number) if isinstance(number, np.bool_) else number)


def true_of(meaning, labels):
    model = Model(world={"x": labels}, utterances=["u"], meaning=meaning)
    return [position for position, p in enumerate(model.L0("u").values()) if p]


def at_rate(rate, cut):
    return lambda x: rate * x == cut


@dataclass(frozen=True)
class Thing:
    width: float


LINSPACE = np.linspace(0.1, 0.4, 4)
BY_LINSPACE = dict(zip(LINSPACE, [0, 0, 1, 0]))
TENTHS = [Fraction(k, 10) for k in range(1, 5)]


@pytest.mark.parametrize(
    ("meaning", "labels"),
    [
        (lambda x: x * 0.1 == 0.3, [1, 2, 3, 4]),
        (lambda x: 0.1 * x == 0.3, [1, 2, 3, 4]),
        (at_rate(0.1, 0.3), [1, 2, 3, 4]),
        (lambda x: float(x) + 0.6 == 0.9 == np.sum([x, 0.6]), LINSPACE),
        (lambda x: x + math.pi == math.pi + 0.3, LINSPACE),
        (lambda x: np.sum(x >= LINSPACE) == 3, LINSPACE),
        (lambda x: x / 10 + 0.4 == 0.7, np.arange(1, 5)),
        (lambda x: x == 0.1 * 3 * 10, range(1, 5)),
        (lambda x: x[0] + x[1] == 0.3, [(0.1, 0.1), (0, 0), (0.1, 0.2)]),
        (lambda x: sum(x) == 0.3, [frozenset([1]), frozenset([0.2]), frozenset([0.1, 0.2])]),
        (lambda x: {0.1: 0, 0.2: 0, 0.3: 1, 0.4: 0}[x], LINSPACE),
        (lambda x: {0.1: 0, 0.2: 0, 0.3: 1, 0.4: 0}[x], TENTHS),
        (lambda x: x + 0.1 in {0.4}, LINSPACE),
        (lambda x: x in {0.3, 7.1}, TENTHS),
        (lambda x: x in TENTHS[2:3], LINSPACE),
        (lambda x: BY_LINSPACE[x], LINSPACE),
        (lambda x: f"{x} {x:.2f}" == "0.3 0.30", LINSPACE),
        (lambda x: math.isclose(np.exp(x), math.exp(0.3)), TENTHS),
        (lambda x: statistics.mean([x, x + 0.2]) == 0.4, LINSPACE),
        (lambda x: (LINSPACE > 0)[0] * x + 0.4 == 0.7, LINSPACE),
        (lambda x: x == 0.3, list(map(sympy.Rational, TENTHS))),
        (lambda x: x.width + 0.4 == 0.7, [Thing(k / 10) for k in range(1, 5)]),
        (lambda x: x**2 == 0.09 and (x * x) ** 0.5 == 0.3, LINSPACE),
        (lambda x: Fraction(1, 30001) + x == Fraction(90013, 300010), LINSPACE),
        (lambda x: sympy.Rational(1, 3) * x == sympy.Rational(1, 10), LINSPACE),
        (lambda x: -math.inf < x == 0.3 < math.inf, LINSPACE),
    ],
)
def test_labels_in_everyday_code(meaning, labels):
    assert true_of(meaning, labels) == [2]


def test_answers_to_a_question_and_mapped_values_are_equal_on_paper():
    pairs = [(0.1, 0.2), (0.3, 0.0), (0.5, 0.5)]
    model = Model(
        world={("a", "b"): pairs},
        utterances=["first", "any"],
        meaning=lambda utterance, a: utterance == "any" or a == 0.1,
        qud=lambda a, b: (a + b, "sum"),
        alpha=1,
    )
    assert model.S1(a=0.3, b=0)["first"] == Fraction(3, 5)
    assert dict(model.prior().map(total=lambda a, b: a + b)) == {0.3: Fraction(2, 3), 1: Fraction(1, 3)}
    assert model.prior().condition(lambda a, b: a + b <= 0.3).mean(lambda a, b: a + b) == Fraction(3, 10)
    assert dict(pickle.loads(pickle.dumps(Distribution("x", TENTHS).map(y=lambda x: x / 3)))).keys() == {
        x / 3 for x in TENTHS
    }


FILE = """
from math import comb
from rsa_exact import Model

def model(cut=0.3, rate=0.62, n=3, fits={0.3: 1, 0.4: 0.5}):
    return Model(
        world={"x": {k / 10 + 0.1: comb(n, k) * rate**k * (1 - rate) ** (n - k) for k in range(n + 1)}},
        utterances=["tall", "null"],
        meaning=lambda utterance, x: utterance == "null" or x - 0.1 >= cut - 0.1 and fits[x] * fits[cut],
        alpha=1,
    )
"""


def test_a_file_gives_one_answer_imported_loaded_or_with_its_defaults_set(tmp_path):
    (path := tmp_path / "m.py").write_text(FILE)
    exec(FILE, imported := {})
    models = [imported["model"](), load(path), load(path, cut="0.3", rate=Fraction(31, 50), n="3")]
    expected = 3 * Fraction("0.38") / (3 * Fraction("0.38") + Fraction("0.62") / 2)
    assert [model.query("L0(x=0.3 | tall)") for model in models] == [expected] * 3


def test_a_loaded_functions_own_body_computes_on_paper_and_a_direct_call_runs_it_once(tmp_path):
    source = """
from rsa_exact import Model
calls = []
def model(top=1.2, step=0.1, extra={"cut": 0.7}):
    calls.append(top)
    return Model({"k": range(int(top / step))}, ["u"], lambda k: k / 10 <= extra["cut"] + 0.1)
"""
    (path := tmp_path / "m.py").write_text(source)
    assert len(load(path).prior()) == 12 and load(path).query("L0(k=8 | u)") == Fraction(1, 9)
    exec(source, imported := {})
    assert len(imported["model"]().prior()) == 11 and imported["calls"] == [1.2]


def test_every_typed_quotient_is_recovered_and_a_computed_float_is_as_it_prints():
    for q in range(1, 101):
        assert all(str(read(p / q)) == str(Fraction(p, q)) for p in range(3 * q))
    for value in (math.pi, math.exp(-1), 1e7 * math.e, math.exp(-40)):
        assert (str(read(value)), computed_in(value)) == (str(Fraction(repr(value))), repr(value))
    assert not any(map(computed_in, [0.1 + 0.2, 1 / 30001, 123456789.25, 2.0**53, np.float32(0.1)]))


@pytest.mark.parametrize("base", [Fraction(12, 19), Fraction(1, 30001), Fraction(10**20 + 1, 3**41)])
def test_a_fraction_to_a_symbolic_power_stays_that_fraction(base):
    assert sympy.sympify(base ** symbol("alpha")).subs(rsa_exact.alpha, 1) == base


def test_pandas_columns():
    frame = pd.DataFrame({"price": [50, 500, 1000], "word": ["a", "b", "c"], "n": [1, 1, 2]})
    for column in (frame.price, frame[frame.price > 50].price, pd.Series([0.2, 0.8]), frame):
        with pytest.raises(RSAError, match="values or weights"):
            Distribution("x", column)
    assert list(Distribution("x", frame.word)) == ["a", "b", "c"]
    assert Distribution("x", frame.set_index("price").n)[1000] == Fraction(1, 2)


STEP, CUT = 0.1, 0.3


def is_low(n, step=0.1):
    return step * n <= 0.3


@functools.cache
def is_known_low(n):
    return 0.1 * n <= 0.3


def logged(function):
    return functools.wraps(function)(lambda *values, **named: function(*values, **named))


class Scale:
    def __call__(self, n):
        return 0.1 * n <= 0.3


def possible(labels, meaning):
    return [n for n, p in Model({"n": labels}, ["u"], meaning).L0("u").items() if p]


@pytest.mark.parametrize(
    "meaning",
    [
        lambda n: is_low(n),
        lambda n: is_known_low(n),
        lambda n: STEP * n <= CUT,
        functools.partial(is_low, step=0.1),
        logged(is_low),
        is_known_low,
        Scale(),
        Scale().__call__,
    ],
)
def test_a_float_left_of_a_whole_label_is_exact_in_helpers_too(meaning):
    assert possible([2, 3, 4], meaning) == [2, 3]


STEPS, CUTS = {"u": 0.1}, [0.3]
FRAME, ARRAY = pd.DataFrame({"step": [0.1], "cut": [0.3]}, index=["u"]), np.array([0.1, 0.3])
SETTINGS = SimpleNamespace(step=0.1, cut=0.3)
RULES = {"u": lambda n: STEPS["u"] * n <= CUTS[0]}
BY_STEPS = {STEPS["u"] * n for n in (2, 3)}


class Ruler:
    cut = 0.3

    def __init__(self, step):
        self.step = step

    def fits(self, n):
        return self.step * n <= self.cut


RULER = Ruler(0.1)
HELPERS = ModuleType("helpers")
HELPERS.fits = lambda n: RULER.step * n <= RULER.cut


def summed(n):
    total = 0
    for step in [STEPS["u"]] * n:
        total += step
    try:
        return 1 / (total - CUTS[0]) < 0
    except ZeroDivisionError:
        return True


@pytest.mark.parametrize(
    "meaning",
    [
        lambda utterance, n: STEPS[utterance] * n <= CUTS[0],
        lambda utterance, n: len(utterance * n) * STEPS[utterance] - CUTS[0] <= 0,
        lambda n: math.ceil(STEPS["u"] * n * 10) < 4,
        lambda n: SETTINGS.step * n <= SETTINGS.cut,
        lambda n: float("0.1") * n <= float("0.3"),
        lambda n: FRAME.loc["u", "step"] * len(range(n)) <= FRAME.cut.iloc[0],
        lambda n: ~(ARRAY[0] * len(range(n)) > ARRAY[1]),
        lambda n: ~(STEPS["u"] * n > ARRAY[1]),
        lambda n: (ARRAY[0] + ARRAY[0] * (n - 1)).round(3).item() <= 0.3,
        lambda n: all(step * n <= cut for step in STEPS.values() for cut in CUTS),
        lambda n: STEPS["u"] * n in BY_STEPS,
        lambda utterance, n: RULES[utterance](n),
        lambda n: RULER.fits(n),
        RULER.fits,
        lambda n: HELPERS.fits(n),
        summed,
    ],
)
def test_a_float_is_on_paper_wherever_it_comes_from(meaning):
    assert possible([2, 3, 4], meaning) == [2, 3]


class Degree(float):
    def __add__(self, other):
        return min(super().__add__(other), 1)


K = sympy.Symbol("k")


@pytest.mark.parametrize(
    "meaning",
    [
        lambda n: ~(ARRAY[0] * n > 0.3),
        lambda n: ~(round(-ARRAY.sum() / n, 2) > -0.11),
        lambda n: ~(np.abs(n / 10) > 0.3),
        lambda n: ~(np.sum(ARRAY > 0) * n > 6),
        lambda n: (ARRAY[0] * n - [0.35, 0] < 0).any() and (ARRAY[0] * n > [0, 9]).any(),
        lambda n: ([n, 0] / ARRAY[1]).sum() < 11,
        lambda n: np.log(np.where(ARRAY * n < 1, 1, 1e-300)).sum() + np.log([1e-310, 1])[1] == 0,
        lambda n: Degree(0.5) + n / 4 + 0.5 == 1.5 and Degree(0.9) + 0.5 == 1 and n < 4,
        lambda n: sympy.Sum(0.5**K, (K, 0, n)).doit() < 1.9,
        lambda n: (n**K + 0**K).subs(K, 2) < 10,
        lambda n: (sympy.Rational(1, 3) * 0.9).evalf() * n < 1,
        lambda n: (mpmath.mpf(1) / 4 * 0.5 * n).sqrt() < 0.7,
    ],
)
def test_a_librarys_numbers_keep_their_own_ways(meaning):
    assert possible([2, 3, 4], meaning) == [2, 3]


def test_labels_that_are_objects_or_functions_compute_on_paper():
    rulers, rules = [Ruler(0.1), Ruler(0.2)], [RULES["u"], lambda n: False]
    assert (
        possible(rulers, lambda n: n.step * 3 <= n.cut) == possible(rulers, lambda n: n.fits(3)) == rulers[:1]
    )
    assert possible(rules, lambda n: n(3)) == rules[:1]


def test_a_function_is_left_as_it_was_and_its_error_has_its_own_line():
    def meaning(n):
        seen.append(STEPS["u"] * n)
        return CUTS[n]

    seen, code = [], meaning.__code__
    with pytest.raises(RSAError, match=f"line {code.co_firstlineno + 2}: the meaning for n=1"):
        possible([0, 1], meaning)
    assert meaning.__code__ is code and seen[:2] == [0, 0.1] and not RULER.fits(3)


def test_threads_share_a_function():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: possible(range(2, 400), RULER.fits), range(12)))
    assert found == [[2, 3]] * 12 and not RULER.fits(3)


def test_the_keys_and_helpers_of_a_large_table_are_seen():
    pairs, rows = {(k, k * 0.1): k < 4 for k in range(50)}, [{"fits": RULES["u"]} for _ in range(50)]
    assert possible([0.2, 0.3, 0.4], lambda n: pairs[round(10 * n), n]) == [0.2, 0.3]
    assert possible([2, 3, 4], lambda n: rows[n]["fits"](len(range(n)))) == [2, 3]


def test_a_helper_that_is_a_label_stays_itself():
    assert possible([is_low, is_known_low], lambda n: n is is_low and is_low(1)) == [is_low]


def test_arithmetic_on_a_label_finds_a_key_of_another_kind():
    tenths, keys = [Fraction(6, 10), Fraction(7, 10)], {Fraction(4, 5)}
    assert possible(tenths, lambda n: n + Fraction(1, 10) in {0.8, 0.9}) == tenths[1:]
    assert possible([0.6, 0.7], lambda n: n + 0.1 in keys) == [0.7]


def test_an_iteration_on_a_label_does_not_grow_without_bound():
    def settled(n):
        for _ in range(100):
            n = 0.9 * n * n + 0.05
        return n < 0.06

    assert possible([0.3, 0.7], settled) == [0.3, 0.7]


def test_a_result_too_small_for_a_float_is_not_zero():
    assert possible([0, 0.1], lambda n: bool(n**400)) == [0.1]


def test_a_remainder_is_the_number_that_was_meant():
    for rest in [Fraction(1, 10**k) for k in range(10)] + [Fraction(1, q) for q in range(1, 1000)]:
        assert Fraction(str(read(1 - float(1 - rest)))) == rest


ALPHA = rsa_exact.alpha


@pytest.mark.parametrize(
    "meaning", [lambda n: n**ALPHA, lambda n: pow(n, ALPHA), lambda n: (n == 1) ** (2 * ALPHA)]
)
def test_zero_to_the_power_of_a_sympy_symbol_is_derived_afresh_at_zero(meaning):
    model = Model({"n": [0, 1]}, ["u"], meaning)
    assert (model.L0("u")[0], model.subs(alpha=0).L0("u")[0]) == (0, Fraction(1, 2))
    assert rsa_exact.prove(model, "L0(n=0 | u) == 0", "alpha >= 0").verdict == "refuted"


@pytest.mark.parametrize(
    "utility",
    [
        lambda understood: math.log(sympy.Rational(1, 2) * understood),
        lambda listener: math.log(float(listener.decimals()[0])),
    ],
)
def test_a_probability_does_not_become_a_float_by_a_detour(utility):
    with pytest.raises(RSAError, match=r"rsa_exact\.log"):
        Model({"n": [0, 1]}, ["u"], lambda: True, agents={"S1": Speaker(utility=utility)}).S1(n=0)


def test_a_utility_keeps_what_it_assumes():
    b = symbol("b")
    model = Model({"n": [0]}, ["u", "v"], lambda: True, agents={"S1": Speaker(utility=0**b)})
    with pytest.raises(RSAError, match="power of 0"):
        model.S1(n=0).subs(b=0)


def series(x, is_done):
    total, term, k = 1.0, x, 1
    while not is_done(total, total + term):
        total, term, k = total + term, term * x / (k + 1), k + 1
    return total


def bisection(x, is_done):
    low, high = 0.0, 4.0
    while not is_done(low, middle := (low + high) / 2):
        low, high = (middle, high) if middle * middle < x else (low, middle)
    return low


def halving(x, is_done):
    while not is_done(0, x):
        x /= 2
    return 1


@pytest.mark.parametrize("loop", [series, bisection, halving])
def test_a_loop_that_waits_for_floats_to_round_is_refused_and_one_with_a_tolerance_ends(loop):
    def is_near(old, new):
        return abs(new - old) < 1e-15

    with pytest.raises(rsa_exact.LimitError, match=r"line \d+: two numbers(?s:.*)tolerance"):
        Model({"x": [0.5, 1.5]}, ["u"], lambda x: loop(x, operator.eq)).L0("u")
    found = Model({"x": [0.5, 1.5]}, ["u"], lambda x: loop(x, is_near)).L0("u")
    assert float(found[0.5] / found[1.5]) == pytest.approx(loop(0.5, is_near) / loop(1.5, is_near))
