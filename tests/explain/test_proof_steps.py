"""Each step that a verdict prints is read back from its text, and tried on the model's own numbers."""

import functools
import itertools
import operator
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import mpmath
import pytest

from benchmarks.claims import random_claim
from benchmarks.suite import SUITE
from rsa_exact import load, prove, symbol
from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.literals import read_text
from rsa_exact.catalogue import ITEMS
from rsa_exact.distributions.labels import assignments, quoted
from rsa_exact.prover.numerator import Expander
from rsa_exact.query.answers import answer
from rsa_exact.query.statement import Statement
from rsa_exact.render.choices import with_choices
from rsa_exact.render.composing import Composer

ORDERS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
SIGNS = {"positive": {1}, "negative": {-1}, "never negative": {0, 1}, "never positive": {0, -1}}
VALUES = ("1/7", "5/7", "13/7", "31/7")
QUICK = [case for case in SUITE if case.name not in ("politeness", "comparison-class", "disjunction")]


class Headline(NamedTuple):
    name: str
    claim: str
    size: int  # at most, in characters
    is_by_hand: bool = True
    settings: Mapping = {}


DEARER = "E[L1(price | expensive)] > E[prior(price)]"
HEADLINES = [
    Headline("scope", "L1(scope=inverse | all-not) > L1(scope=surface | all-not)", 1200),
    Headline("scope-qud", 'L1(qud="all red?" | all-not) > 1/2', 1200),
    Headline("metaphor", "L1(large=1 | whale) > prior(large=1)", 2100),
    Headline("metaphor", "L1(category=person | whale) > 0.98", 1100),
    *(Headline(f"expensive-{item}", DEARER, 1100) for item in ITEMS),
    Headline(
        "expensive-book", "increasing(E[L1(price | expensive)], cost)", 1600, True, {"cost": symbol("cost")}
    ),
    Headline("reference-game", "L1(referent=blue-square | blue) > L1(referent=blue-circle | blue)", 1100),
    Headline("scalar", "L1(state=3 | some) < L0(state=3 | some)", 1000),
    Headline("scalar", "decreasing(L1(state=3 | some), alpha)", 1100),
    Headline("knowledge", "L1(state=3 | some, access=3) < L1(state=3 | some, access=2)", 1200),
    Headline("hyperbole", "L1(affect=1 | 10000) > prior(affect=1)", 1800),
    Headline("irony", "L1(state=amazing | terrible) > L1(state=terrible | terrible)", 1700),
    Headline("m-implicature", "L1(state=rare | long) > prior(state=rare)", 500, False),
    Headline("disjunction", "L1(state=either | a-or-b) > L1(state=w1 | a-or-b)", 1700),
    Headline("every-not", "S2(every-not | state=0) > S2(every-not | state=1)", 1700),
    Headline(
        "overinformative", "S1(small-blue | referent=small-blue) > S1(small | referent=small-blue)", 1000
    ),
    Headline("politeness", "S1(amazing | state=1, phi=0.1) > S1(terrible | state=1, phi=0.1)", 1100),
    Headline("comparison-class", "L1(comparison=people | tall) > 1/2", 500, False),
]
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


def agrees(text, number, names):
    """Exactly, or if it has rounded numbers, to within what the rounding of its terms explains."""
    size = abs(value(text.replace(" - ", " + "), names))
    is_rounded = "~" in text or names.get("is_rounded")
    return abs(value(text, names) - number) <= (4e-3 if is_rounded else 1e-70) * (size + abs(number)) + 1e-80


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
        self.is_within, self.denominators = False, {}
        self.holds = sign(self.margin) in statement.main.wanted

    def number(self, number):
        return mpmath.mpf(enclose([number], 600, self.point)[0].mid().str(150, radius=False))

    def query(self, text):
        return self.number(answer(self.model, text).numbers[0])

    def chances(self, speaker, said, conditions):
        """Hers in some of the possible situations that meet the conditions: the first and the last few."""
        known = [*self.model.priors.world, *self.model.recursion.speaker_level(int(speaker[1:])).given]
        places = [place for place, _ in situations_in(self.model, conditions)]
        assert places, f"{conditions} never arises"
        given = [assignments(known, [place[name] for name in known]) for place in places]
        return [self.query(f"{speaker}({said} | {text})") for text in dict.fromkeys(given[:3] + given[-3:])]

    def with_numbers(self, term):
        """A term that is a speaker's, or a side of the claim, is asked of the model."""
        if match := re.fullmatch(r"(S\d+)\(([^()|]*) \| ([^()]*)\)", term):
            first, *others = self.chances(*match.groups())
            assert all(sign(other - first) == 0 for other in others), term
            return f"({first})"
        return f"({self.query(term)})" if re.search(r"\b([LS]\d+|prior)\(", term) else term

    def check_chain(self, line):
        """A name that is still unknown is defined by it."""
        terms = re.split(r" ([<>]=?|=) ", line)
        terms[::2], is_definition = map(self.with_numbers, terms[::2]), False
        if re.fullmatch(r"\w+", terms[0]) and terms[0] not in self.names and not terms[0][0].isdigit():
            self.names[terms[0]], is_definition = value(terms[2], self.names), True
            self.names["is_rounded"] = self.names.get("is_rounded") or "~" in terms[2]
        for a, relation, b in zip(terms[::2], terms[1::2], terms[2::2]):
            if relation == "=":
                a, b = sorted((a, b), key=lambda term: ("~" in term, len(term)))
                assert agrees(b, value(a, self.names), self.names), line
            else:
                assert ORDERS[relation](value(a, self.names), value(b, self.names)), line
        return "definition" if is_definition else "bound"

    def check_gap(self, line):
        """The new gap stands above the line or below it, and must come out positive."""
        atom, formula = line.split(" = ")
        (gap,) = set(re.findall(r"\bg\d+", formula)) - self.names.keys()
        wanted, ends = value(atom, self.names), [value(formula, self.names | {gap: g}) for g in (1, 2)]
        guesses = [1 + (wanted**e - ends[0] ** e) / (ends[1] ** e - ends[0] ** e) for e in (1, -1)]
        self.names[gap] = next(g for g in guesses if is_close(wanted, value(formula, self.names | {gap: g})))
        assert sign(self.names[gap]) >= 0, line
        return "gap"

    def check_equation(self, line, before):
        """Returns the kinds of step that it has."""
        formula, _, note = line.partition("    # ")
        if "s_next" in formula:
            return {self.check_chain(formula)} if "s_next" in self.names else set()
        if "(C*y" in formula and "C" not in self.names:  # it is what makes the first side right
            odds = 1 / value(self.with_numbers(formula.split(" = ")[0]), {}) - 1
            self.names["C"] = odds ** (1 / self.names["alpha"]) * self.names["x1"] / self.names["y1"]
        if before.startswith("So for some"):
            return {self.check_gap(formula)}
        kinds, first = set(), re.split(r" [<>=]+ ", formula)[0]
        if first != formula:
            kinds.add(self.check_chain(formula))
        if match := re.search(r"denominator of (\w+) has a match in that of (\w+)", note):
            below = [sorted(value(term, self.names) for term in self.denominators[s]) for s in match.groups()]
            assert len(below[0]) <= len(below[1]) and all(map(operator.le, below[0][::-1], below[1][::-1]))
        if match := re.fullmatch(r"(s\d+) = .* = 1/\((.*)\)", formula):
            terms = [re.fullmatch(r"(?:(\d+)(?:\*(?!\*)|$))?(.*)", term) for term in match[2].split(" + ")]
            self.denominators[match[1]] = [t[2] or "1" for t in terms for _ in range(int(t[1] or 1))]
        for fact in re.findall(r"(?:because|and|which is) (\S+ [<>] [^\s,]+)", note):
            self.check_chain(fact)
            kinds.add("reason")
        if "it regroups as" not in before and first == formula:
            self.last = value(first, self.names)
        if self.is_within:  # the sides that it speaks of are those of another line
            if "it regroups as" in before:
                assert agrees(first, self.last, self.names), line
            elif "apart from a positive factor" in before:
                assert sign(self.last) >= 0, line
                kinds.add("sign")
            return kinds
        if match := re.match(r"Times (\S+), which is (\w+)", before):
            assert sign(value(match[1], self.names)) in SIGNS[match[2]]
            assert agrees(first, value(match[1], self.names) * self.margin, self.names), line
        elif match := re.search(r"cancel, and (.*) is$", before):
            assert agrees(first, value(match[1], self.names), self.names), line
        elif re.fullmatch(r"The (left|right) side minus the \w+ is", before):
            assert agrees(first, self.margin, self.names), line
        elif "it regroups as" in before:
            assert agrees(first, self.last, self.names), line
        elif "Over one denominator and apart" in before:  # it is about what was shown, if the claim is false
            assert sign(self.last) >= 0, line
        elif re.search(r"[Aa]part from a|every term of|each factor of", before):
            turn = -1 if "a negative factor" in before else 1
            assert sign(value(first, self.names)) == sign(self.margin) * turn, line
        else:
            return kinds
        return kinds | {"sign"}

    def check_mean(self, table, prose):
        """Each row's m and chance against the model, and if no row is left out, the whole mean."""
        label, depth, said = re.search(
            r"rule, ((?:E\[)?L(\d+)\(.*?) is a weighted.*?saying (.*?)\. ", prose
        ).groups()
        rows = [re.split(r"  +", line) for line in table.splitlines()[2:] if not line.startswith("and so on")]
        asked, _, told = re.fullmatch(r"(?:E\[)?L\d+\((.*?) \| ([^,]*)(.*)\)]?", label).groups()
        weighted, last = [], None
        for situations, m, *x in rows:
            boxes = situations.split(" or ")
            found = {id(pair): pair for box in boxes for pair in situations_in(self.model, box + told)}
            inside = [(place, self.number(p)) for place, p in found.values()]
            values = [float(place[asked]) if label[0] == "E" else meets(place, asked) for place, _ in inside]
            mass = sum(p for _, p in inside)
            mean = sum(v * p for v, (_, p) in zip(values, inside)) / mass
            chances = [s for box in boxes for s in self.chances(f"S{depth}", said, box)]
            assert agrees(m, mean, {}) and all(sign(s - chances[0]) == 0 for s in chances), situations
            weighted.append((mean, mass * chances[0]))
            if x:
                t = value(re.search(r"and t = (\S+)\.", prose)[1], self.names)
                exact = (1 / chances[0] - 1) / t
                assert agrees(x[0], exact, self.names), situations
                if last:
                    assert (exact < last[0]) == ("x falls" in prose) and mean >= weighted[-2][0]
                    self.names |= {"x": last[0], "s": last[1], "x_next": exact, "s_next": chances[0], "t": t}
                    self.names["r"] = last[0] / exact
                last = exact, chances[0]
        if "and so on" not in table:
            whole = sum(m * w for m, w in weighted) / sum(w for _, w in weighted)
            assert sign(whole - self.query(label)) == 0
        if match := re.search(r"Each m is (above|below) (?:\S+ = )?(\S+?)(?: or equal|\. )", prose):
            side, bound = 1 if match[1] == "above" else -1, match[2]
            assert all(agrees(bound, m, {}) or sign(m - value(bound, {})) == side for m, _ in weighted)


@functools.cache
def situations_in(model, conditions):
    """The possible ones that meet the conditions, each with its prior."""
    if conditions:
        others, last = "", conditions
        if "{" not in conditions and '"' not in conditions:  # it is quicker to narrow them one by one
            last, _, others = conditions.partition(", ")
        return [pair for pair in situations_in(model, others) if meets(pair[0], last)]
    cells = answer(model, f"prior({', '.join(model.priors.variables)})")
    return [(dict(zip(cells.names, key)), p) for key, p in zip(cells.keys, cells.numbers) if p]


def meets(place, conditions):
    """By comparing labels as they are printed."""
    return all(
        ORDERS[relation](float(place[name]), float(Fraction(text)))
        if relation in ORDERS
        else quoted(place[name]) in (text[1:-1].split(", ") if relation == " in " else [text])
        for name, relation, text in re.findall(r'(\w+)(<=|>=|<|>|=| in )(\{.*?\}|".*?"|[^,]+)', conditions)
    )


def check_steps(model, claim, domain=(), values=VALUES):
    """Returns the kinds of step that it has checked."""
    proof, statement = prove(model, claim, domain, timeout=20), Statement(model, claim, domain)
    text = re.sub(r"\n +=\s", " = ", str(proof).replace("where\n", "where\n\n"))
    blocks = text.split("\n\n")[2:]
    prose = " ".join(" ".join(block.split()) for block in blocks if not block.startswith("  "))
    steps = [
        (line.strip(), " ".join(before.split()))
        for before, block in zip(["", *blocks], blocks)
        for line in block.splitlines() * block.startswith("  ")
    ]
    definitions = [step for step in steps if step[1] in ("where", "Let")]
    others = [step for step in steps if step not in definitions]
    steps = definitions + sorted(others, key=lambda step: not re.match(r"(Z|[xy]\d) = ", step[0]))
    axes = [
        [x for x in map(Fraction, values) if is_inside(found.describe(name), {name: x + mpmath.mpf(0)})]
        for name, found in statement.ranges.items()
    ]
    kinds = set()
    for point in itertools.product(*axes):
        sample = Sample(model, statement, dict(zip(statement.ranges, point)))
        sample.is_within = bool(re.search("comes down to|follows from", prose))
        for table in (block for block in blocks if block.startswith("situations ")):
            sample.check_mean(table, prose)
            kinds.add("mean")
        kinds = kinds.union(*(sample.check_equation(*step) for step in steps))
        for verb in re.findall(r"and the mean (rises|falls)", prose):
            assert (verb == "rises") == (claim.startswith("increasing") == sample.holds)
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
    values = VALUES[2:3] if "sweater" in case.name else VALUES  # it has 6,400 situations
    check_steps(case.model(), case.claim, case.domain, values)


@pytest.mark.parametrize(
    "headline", HEADLINES, ids=lambda headline: f"{headline.name}: {headline.claim}"[:70]
)
def test_a_headline_is_proved_on_one_screen(headline):
    model = load(headline.name, **headline.settings)
    text = str(proof := prove(model, headline.claim))
    assert proof and len(text) <= headline.size <= 4_000 and not re.search(r"\d{9}", text)
    assert ("Only the computer" not in text) == headline.is_by_hand
    if headline.is_by_hand:
        assert check_steps(model, headline.claim, values=["13/7"]) & {"sign", "mean", "definition"}


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("politeness", "E[L1(state | amazing, phi=0.1)] < E[L1(state | amazing, phi=0.9)]"),
        ("disjunction", "L2(lexicon=exclusive | a-or-x) > L2(lexicon=synonym | a-or-x)"),
    ],
)
def test_a_proof_by_intervals_says_so(name, claim):
    assert "Only the computer can check this proof: it encloses" in str(prove(name, claim))


def test_bounds_from_the_end_of_a_range():
    assert check_steps(load("scope"), "L1(scope=inverse | all-not) > 0.6", "alpha > 4") >= {"sign", "reason"}


def test_a_second_model_has_its_situations_too():
    both = load("scope", others={"other": load("scope", p_inverse=0.6)})
    assert "other.S1(all-not | state<=1, scope=inverse)" in str(
        prove(both, "other.L1(scope=inverse | all-not) > 1/2")
    )


def test_a_slope_at_depth_two_is_shown_with_its_choices():
    model = load("every-not", alpha=1, p_success=symbol("p_success"))
    case = Statement(model, "increasing(S2(every-not | state=1), p_success)").main
    total = Expander(case).numerator(case.margin).total
    assert Composer(*with_choices([total], case.context.terms)).definitions


def test_negative_margins_and_divisors_and_near_ties():
    kinds = set().union(*(check_steps(load("scope"), claim) for claim in SCOPE_CLAIMS))
    assert kinds >= {"definition", "bound", "sign", "counterexample"}


def test_random_games():
    claims = [random_claim(seed, 1) for seed in range(50)]
    kinds = set().union(*(check_steps(claim.game.model(), claim.text) for claim in claims))
    assert kinds >= {"definition", "bound", "sign", "counterexample"}


def test_substitutions_are_shown_with_what_they_leave():
    model = load("scope", p_inverse=symbol("p_inverse"))
    assert check_steps(model, HEADLINES[0].claim, "p_inverse > 1/2") >= {"bound", "gap", "sign"}


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("hyperbole", "L1(price=501 | 501) > L1(price=500 | 500)"),
        ("scope", "exp(alpha) > 1 + alpha + alpha**2/2"),
    ],
)
def test_a_step_that_is_not_shown_is_left_to_the_computer(name, claim):
    text = str(prove(name, claim))
    assert "Only the computer can check" in text and not re.search("a sum of|by taking roots", text)


@pytest.mark.parametrize("settings", [{}, {"cost": symbol("cost")}])
def test_a_slope_whose_sign_is_evident_is_still_shown(settings):
    claim = "increasing(2**alpha + 3**alpha*cost, alpha)"
    assert "sign" in check_steps(load("expensive-book", **settings), claim)


def test_many_comparisons_alike_are_not_all_told():
    claim = " and ".join(f"L1(scope=inverse | all-not) > 1/{n}" for n in range(2, 12))
    text = str(prove("scope", claim))
    assert "The rest goes the same way" in text and len(text) < 4_000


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
    ("name", "claim", "free", "kind"),
    [
        ("scope", "L3(state=0 | all-not) > 1/2", ["p_inverse"], "bound"),
        ("scope-qud", "L1(scope=inverse | all-not) > p_inverse", ["p_inverse", "p_all_red"], "sign"),
        ("exhaustivity", "increasing(L2(state=both | a), cost_and)", ["p_both", "cost_and"], "bound"),
        ("generics", "S2(generic | prevalence=0.75) > S2(generic | prevalence=0.5)", ["w_few"], "sign"),
    ],
)
def test_theorems(name, claim, free, kind):
    assert kind in check_steps(load(name, **{keyword: symbol(keyword) for keyword in free}), claim)
