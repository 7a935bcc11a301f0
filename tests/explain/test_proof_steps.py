"""Each step that a verdict prints is read back from its text, and tried on the model's own numbers."""

import itertools
import operator
import re
from fractions import Fraction

import mpmath
import pytest

from benchmarks.claims import random_claim
from benchmarks.suite import SUITE
from rsa_exact import load, prove, symbol
from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.literals import read_text
from rsa_exact.query.answers import answer
from rsa_exact.query.statement import Statement

ORDERS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
SIGNS = {"positive": {1}, "negative": {-1}, "never negative": {0, 1}, "never positive": {0, -1}}
QUICK = [case for case in SUITE if case.name not in ("politeness", "comparison-class", "disjunction")]
SCOPE_CLAIMS = [
    "L1(state=0 | all-not) < L1(state=1 | all-not)",
    "1/(L1(state=0 | all-not) - 1) < L1(state=1 | all-not)",
    "1/(-L1(state=0 | all-not) - 1) < 0",
    "(1 - exp(-1)) * S1(all-not | state=0, scope=inverse) < 2 - exp(-1)",
    "S1(all-not | state=0, scope=surface) > 1 - exp(-1/2)",
    "(3**alpha - 2**alpha - 1/2*(2**alpha - 1)) * (5**alpha + 1 - 2*2**alpha) > 0",
    "log(2/3) * 2**alpha / (1 + 3**alpha) < 1/(1 + 3**alpha) - 1/(1 + 3**alpha)**2",
    "(alpha**2 - 2)*(alpha**2 - 2.0000001) > 0",
    "(2**alpha - 3)*(2**alpha - 3 - 1e-40) > 0",
    "(alpha - 0.12345678901)**2 > 0",
]


def value(formula, names):
    """By Python's own parser."""
    text = re.sub(
        r"(?<![\w.])\d+(\.\d*)?(e[-+]?\d+)?", r"mpf('\g<0>')", formula.replace("~", "").replace("...", "")
    )
    return eval(text, vars(mpmath) | {"E": mpmath.e}, names)


def sign(x):
    return 0 if abs(x) < 1e-80 else int(mpmath.sign(x))


def is_close(first, second):
    return abs(first - second) <= 1e-5 * abs(first) + 1e-80


def is_inside(interval, names):
    terms = re.split(r" ([<>]=?|=) ", interval)
    return all(
        ORDERS.get(relation, operator.eq)(value(a, names), value(b, names))
        for a, relation, b in zip(terms[::2], terms[1::2], terms[2::2])
    )


class Sample:
    """A claim at one point."""

    def __init__(self, model, statement, point):
        self.model, self.point = model, {name: read_text(str(x)) for name, x in point.items()}
        self.names = {name: value(str(x), {}) for name, x in point.items()}
        self.margin, *self.sides = map(self.number, [statement.main.margin, *statement.main.sides])
        self.holds = sign(self.margin) in statement.main.wanted

    def number(self, number):
        return mpmath.mpf(enclose([number], 600, self.point)[0].mid().str(150, radius=False))

    def check_equation(self, line, before):
        """Returns the kind of step that it is."""
        formula, _, note = line.partition("    # ")
        if match := re.fullmatch(r"(s_*\d+) = (S\d+\(.*?\))(?: = (.*))?", formula):
            name, agent, closed = match.groups()
            self.names[name] = self.number(answer(self.model, agent).numbers[0])
            situation = agent.partition(" | ")[2]
            assert answer(self.model, f"prior({situation}").numbers[0], f"{agent} never arises"
            assert not closed or is_close(self.names[name], value(closed, self.names))
            return "definition"
        if before == "Let":
            name, closed = formula.split(" = ")
            self.names[name] = value(closed, self.names)
            return "definition"
        if len(terms := re.split(r" ([<>]=?|=) ", formula)) > 1:
            for a, relation, b in zip(terms[::2], terms[1::2], terms[2::2]):
                assert ORDERS.get(relation, is_close)(value(a, self.names), value(b, self.names)), line
            if before == "and so":
                assert sign(value(terms[-1], self.names)) in (0, sign(self.margin))
            return "bound"
        found = sign(value(formula, self.names))
        if note or before == "One factor is":
            assert found in SIGNS[note or "positive"], line
            return "factor"
        assert found == sign(self.margin) * (-1 if "a negative factor" in before else 1), line
        return "sign"


def check_steps(model, claim, domain=()):
    """Returns the kinds of step that it has checked."""
    proof, statement = prove(model, claim, domain, timeout=20), Statement(model, claim, domain)
    blocks = str(proof).replace("where\n", "where\n\n").split("\n\n")[2:]
    prose = " ".join(" ".join(block.split()) for block in blocks if not block.startswith("  "))
    steps = [
        (line.strip(), " ".join(before.split()))
        for before, block in zip(["", *blocks], blocks)
        for line in block.splitlines() * block.startswith("  ")
        if not line.strip().startswith("a sum of")
    ]
    steps.sort(key=lambda step: step[1] != "where")
    axes = [
        [
            x
            for x in map(Fraction, ("1/7", "5/7", "13/7", "31/7"))
            if is_inside(found.describe(name), {name: x + mpmath.mpf(0)})
        ]
        for name, found in statement.ranges.items()
    ]
    kinds = set()
    for point in itertools.product(*axes):
        sample = Sample(model, statement, dict(zip(statement.ranges, point)))
        kinds |= {sample.check_equation(*step) for step in steps}
        for words in re.findall(
            r"(?:coefficient|the whole|enclosure|left|right|alpha) is ((?:never )?\w+tive)", prose
        ):
            assert sign(sample.margin) in SIGNS[words], prose
        for holds, intervals in {True: proof.holds, False: proof.fails}.items():
            if intervals and len(point) == 1 and not proof.unsettled:
                assert any(is_inside(interval, sample.names) for interval in intervals) == (
                    sample.holds == holds
                )
    if match := re.search(r"the left side is (\S.*?) and the right side is (.*?)(?:;|\.(?: |$))", prose):
        sample = Sample(model, statement, proof.counterexample)
        assert not sample.holds and all(map(is_close, sample.sides, (value(x, {}) for x in match.groups())))
        kinds.add("counterexample")
    for count in re.findall(r"it has (\d+) terms", prose):
        assert "a sum of" not in prose or f"sum of {count} terms" in prose
    for interval in (proof.holds or []) + (proof.fails or []):
        ends = re.findall(r"[\d.]+\.\.\.", interval)
        assert len(set(ends)) == len(ends)
    return kinds


@pytest.fixture(autouse=True)
def digits():
    with mpmath.workdps(150):
        yield


@pytest.mark.parametrize("case", QUICK, ids=lambda case: f"{case.name}: {case.claim}"[:70])
def test_the_catalogue(case):
    check_steps(case.model(), case.claim, case.domain)


def test_negative_margins_and_divisors_and_near_ties():
    kinds = set().union(*(check_steps(load("scope"), claim) for claim in SCOPE_CLAIMS))
    assert kinds >= {"definition", "bound", "sign", "counterexample"}


def test_random_games():
    claims = [random_claim(seed, 1) for seed in range(50)]
    kinds = set().union(*(check_steps(claim.game.model(), claim.text) for claim in claims))
    assert kinds >= {"definition", "bound", "sign", "counterexample"}


def test_a_narrow_interval_is_no_point():
    proof = prove("scope", "(alpha**2 - 2)*(alpha**2 - 2.0000001) > 0")
    assert proof.fails == ["1.41421356... <= alpha <= 1.41421359..."]


def test_a_crossover_next_to_a_short_decimal_has_the_right_digits():
    assert prove("scope", "2**alpha > 4 + 1e-40").holds == ["alpha > 2.00000..."]
    assert prove("scope", "2**alpha > 4 - 1e-40").holds == ["alpha > 1.99999..."]


def test_a_tangency_is_never_said_to_be_irrational():
    assert prove("scope", "(alpha - 0.12345678901)**2 > 0").counterexample == {
        "alpha": "12345678901/100000000000"
    }
    far = prove("scope", f"(alpha - 1.{'0123456789' * 30}7)**2 > 0")
    assert far.verdict == "refuted" and "irrational" not in str(far)


def test_a_term_that_is_asked_for_is_named_as_it_was_asked():
    agent = "S1(some | state=3, access=3, observed=3)"
    assert f"s1 = {agent}" in str(prove("knowledge", f"{agent} < 1/2"))


@pytest.mark.parametrize(
    ("name", "claim", "free"),
    [
        ("scope", "L3(state=0 | all-not) > 1/2", ["p_inverse"]),
        ("scope-qud", "L1(scope=inverse | all-not) > p_inverse", ["p_inverse", "p_all_red"]),
        ("exhaustivity", "increasing(L2(state=both | a), cost_and)", ["p_both", "cost_and"]),
        ("generics", "S2(generic | prevalence=3/4) > S2(generic | prevalence=1/2)", ["w_few"]),
    ],
)
def test_theorems(name, claim, free):
    assert "bound" in check_steps(load(name, **{keyword: symbol(keyword) for keyword in free}), claim)
