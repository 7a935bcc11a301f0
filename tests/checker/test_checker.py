"""Mostly certificates that must fail."""

import copy
import json
import random
import time
from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.suite import scope_variant
from rsa_exact import RSAError, check, load, prove, symbol
from rsa_exact.algebra.balls import enclose
from rsa_exact.checker.certificate import SIGNS, FormulaReader
from rsa_exact.checker.hints import Hints
from rsa_exact.prover.points import grid, sign_of
from rsa_exact.query.statement import Statement

INVERSE = "L1(scope=inverse | all-not)"
WINS = f"{INVERSE} > L1(scope=surface | all-not)"
SCOPE = load("scope")
TOUCHING = scope_variant(all_red=2, weight=Fraction(1, 8))
ANY_PRIOR = load("scope", p_inverse=symbol("p_inverse"))
BOOK = load("expensive-book", alpha=1, cost=symbol("cost"))
BUMP = "exp(alpha*p_inverse) + 1/(1 + alpha + p_inverse**2)"

# A true (model, claim, domain), and a false neighbour that differs as little as it can.
PAIRS = {
    "bounds": ((SCOPE, WINS, ()), (load("scope", p_inverse=0.39), WINS, ())),
    "pieces": ((SCOPE, f"{INVERSE} > 0.6", ()), (SCOPE, f"{INVERSE} > 0.606", ())),
    "depth 2": (
        (SCOPE, "L2(state=0 | all-not) < 0.65", "alpha < 1"),
        (SCOPE, "L2(state=0 | all-not) < 0.63", "alpha < 1"),
    ),
    "open end": ((SCOPE, f"{INVERSE} > 8/13", "alpha > 3"), (SCOPE, f"{INVERSE} > 8/13", "alpha > 2.999")),
    "closed end": ((SCOPE, f"{INVERSE} >= 8/13", "alpha >= 3"), (SCOPE, f"{INVERSE} > 8/13", "alpha >= 3")),
    "square": ((TOUCHING, WINS.replace(">", ">="), ()), (TOUCHING, WINS, ())),
    "tangent": ((SCOPE, "exp(alpha - 2) >= alpha - 1", ()), (SCOPE, "exp(alpha - 2) > alpha - 1", ())),
    "pause": ((SCOPE, "increasing((alpha - 2)**3, alpha)", ()), (SCOPE, "increasing(0*alpha, alpha)", ())),
    "identity": (
        (SCOPE, f"{INVERSE} == (2*3**alpha + 2)/(2**alpha + 3*3**alpha + 2)", ()),
        (SCOPE, f"{INVERSE} == (2*3**alpha + 2)/(2**alpha + 3*3**alpha + 2) + 1e-60", ()),
    ),
    "ordering": (
        (BOOK, "increasing(E[L1(price | expensive)], cost)", ()),
        (BOOK, "decreasing(E[L1(price | expensive)], cost)", ()),
    ),
    "substitution": ((ANY_PRIOR, WINS, "1/2 <= p_inverse"), (ANY_PRIOR, WINS, "0.39 <= p_inverse")),
    "boxes": ((ANY_PRIOR, f"{BUMP} > 1.4", "alpha < 1"), (ANY_PRIOR, f"{BUMP} > 1.6", "alpha < 1")),
}
CERTIFICATES = {name: prove(*true).certificate for name, (true, _) in PAIRS.items()}


def retitled(certificate, model, claim, domain):
    """As a forger would have it: every label says that it is for this claim."""
    statement = Statement(model, claim, domain)
    forged = copy.deepcopy(certificate) | {"claim": claim, "for": statement.describe_ranges()}
    for case, proof in zip(statement.cases(), forged["cases"]):
        proof["at"] = {name: str(value) for name, value in case.at.items()}
    return forged


def is_valid(model, claim, domain, certificate):
    try:
        return bool(check(model, claim, certificate, domain, timeout=20))
    except RSAError:
        return False


def replacements(value):
    if isinstance(value, list):
        return [[], value[1:], value[:-1], value[::-1], value + value[-1:]]
    if isinstance(value, dict):
        return [{}, value | {"extra": 1}]
    if isinstance(value, int):
        return [value + 1, value - 1, -value, 0, str(value), True]
    if value in SIGNS:
        return list(SIGNS)
    try:
        number = Fraction(value)
    except (TypeError, ValueError):
        return [
            "claim",
            "inf",
            "-inf",
            "alpha",
            "rewriting",
            "pieces",
            "boxes",
            "ordering",
            "log",
            "1",
            None,
            0,
        ]
    return [*map(str, (-number, number + 1, number - 1, number * 2, number / 2, 0)), "inf", None, 1.5]


def places(value, path=()):
    yield path, value
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def changed(certificate, path, new):
    mutant = part = copy.deepcopy(certificate)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = new
    return mutant


def mutants(certificate):
    """Every single-field mutation. Of a long certificate's many like formulas, a seeded sample."""
    changes = [(p, new) for p, old in places(certificate) if p for new in replacements(old) if new != old]
    of_formulas = [change for change in changes if change[0][0] == "formulas"]
    sample = random.Random(0).sample(of_formulas, min(len(of_formulas), 250))
    return (
        changed(certificate, *change) for change in [*(c for c in changes if c[0][0] != "formulas"), *sample]
    )


def lemmas_hold(model, claim, domain, certificate):
    """By ball arithmetic, which the checker does not use."""
    formulas = FormulaReader(Hints())
    for entry in certificate["formulas"]:
        formulas.append(entry)
    for case, proof in zip(Statement(model, claim, domain).cases(), certificate["cases"]):
        for lemma in proof["lemmas"]:
            number = case.margin if lemma["of"] == "claim" else formulas.number(lemma["of"])
            signs = {sign_of(enclose([number], 200, point)[0]) for point in grid(case.box, 16)}
            if not signs - {0} <= SIGNS[lemma["is"]] or (signs == {0} and 0 not in SIGNS[lemma["is"]]):
                return False
    return True


def test_every_rule_is_exercised():
    """But for tangents and splits, which test_scopes.py has."""
    rules = {value for path, value in places(list(CERTIFICATES.values())) if path[-1:] == ("by",)}
    assert rules == {"rewriting", "pieces", "ordering", "boxes", "logarithm", "aside"}


@pytest.mark.parametrize("name", PAIRS)
def test_a_certificate_proves_its_claim_and_not_the_neighbour(name):
    true, false = PAIRS[name]
    assert is_valid(*true, CERTIFICATES[name])
    assert prove(*false).verdict == "refuted"
    assert not is_valid(*false, CERTIFICATES[name])
    assert not is_valid(*false, retitled(CERTIFICATES[name], *false))


@pytest.mark.parametrize("name", PAIRS)
def test_no_mutation_proves_the_false_neighbour(name):
    false = PAIRS[name][1]
    for mutant in mutants(retitled(CERTIFICATES[name], *false)):
        assert not is_valid(*false, mutant), json.dumps(mutant)


@pytest.mark.parametrize("name", PAIRS)
def test_a_mutation_is_refused_unless_all_its_lemmas_are_still_true(name):
    true = PAIRS[name][0]
    verdicts = [(mutant, is_valid(*true, mutant)) for mutant in mutants(CERTIFICATES[name])]
    assert all(lemmas_hold(*true, mutant) for mutant, valid in verdicts if valid)
    assert sum(valid for _, valid in verdicts) < len(verdicts) / 2


def forged(claim, lemmas, formulas=(), witness=None):
    cases = [{"at": {}, "lemmas": lemmas, "witness": witness}]
    blank = {"format": "rsa-exact certificate", "version": 1, "formulas": list(formulas), "cases": cases}
    return check(SCOPE, claim, retitled(blank, SCOPE, claim, ()))


def pieces(*parts):
    return [{"of": "claim", "is": ">", "by": "pieces", "with": list(map(list, parts))}]


TAYLOR = {"order": 4, "digits": 20}


@pytest.mark.parametrize(
    ("claim", "lemmas"),
    [
        ("alpha > 1", []),
        ("alpha > 1", pieces((None, {"near": "inf"}))),
        ("alpha > 1", pieces(("2", {"near": "inf"}), (None, {"near": "inf"}))),
        ("alpha > 1", pieces(("2", {"near": "2"}), (None, {"near": "inf"}))),
        ("alpha > 1", pieces(("-1", TAYLOR), (None, {"near": "inf"}))),
        ("alpha < 10", pieces(("1", TAYLOR), (None, TAYLOR))),
        ("alpha < 10", pieces(("1", TAYLOR), (None, {"near": "1"}))),
        ("alpha < 10", pieces(("1", TAYLOR), (None, {"near": "-inf"}))),
        ("(alpha - 1)**2 > 0", pieces(("1", {"near": "1"}), ("2", {"near": "1"}), (None, {"near": "inf"}))),
        ("alpha < 10", [{"of": "claim", "is": ">", "by": "boxes", "with": [["alpha", "5"], None]}]),
        ("alpha < 10", [{"of": "claim", "is": ">", "by": "boxes", "with": []}]),
        ("alpha > 1", [{"of": "claim", "is": ">", "by": "rewriting", "with": {"form": "1", "whole": []}}]),
        ("alpha > 1", [{"of": "claim", "is": ">", "by": "ordering", "with": {"terms": [], "whole": []}}]),
        ("1/(alpha - 1)**2 > 0", []),
        ("(alpha - 1)/(alpha - 1) > 0", []),
        ("exp(log(alpha - 1)) + 1 > 0", []),
        (
            "((alpha - 1)**2)**(1/2) == alpha - 1",
            [{"of": "claim", "is": "==", "by": "rewriting", "with": {"form": "0", "whole": []}}],
        ),
    ],
)
def test_forgeries(claim, lemmas):
    assert forged(claim, lemmas).verdict == "invalid"


def test_a_repeated_factor_cannot_cancel():
    formulas = [["parameter", "alpha"], ["product", [[0, 1], [0, 1]]]]
    lemma = {"of": "claim", "is": ">", "by": "rewriting", "with": {"form": ["1", 1], "whole": []}}
    assert "each factor once" in forged("alpha > 1", [lemma], formulas).reason


def test_a_hand_written_certificate_and_false_witnesses():
    assert forged(
        "alpha + 1/(1 + alpha) > 1/2", pieces(("1/4", TAYLOR), ("1", TAYLOR), (None, {"near": "inf"}))
    )
    assert not forged("increasing(0*alpha, alpha)", [], witness="1")
    assert not forged("increasing((alpha - 2)**3, alpha)", [], witness="2")
    assert not forged("(alpha - 2)**2 > 0", [], witness="1")
    assert forged("increasing((alpha - 2)**3, alpha)", [], witness="1")


WHOLE = json.dumps(CERTIFICATES["pieces"])


@pytest.mark.parametrize(
    "content",
    [
        "",
        "{}",
        "null",
        WHOLE[: len(WHOLE) // 2],
        WHOLE.replace('"version": 2', '"version": 3'),
        WHOLE.replace('"version": 2', '"version": true'),
        "[" * 1_000_000,
        WHOLE + " " * 20_000_000,
        WHOLE.replace('"version": 2', '"version": 2' + "0" * 100_000),
    ],
    ids=range(9),
)
def test_what_is_no_certificate_is_bad_input(content, cli, tmp_path):
    (tmp_path / "c.json").write_text(content)
    assert cli("check", "scope", PAIRS["pieces"][0][1], tmp_path / "c.json").status == 2


@pytest.mark.parametrize(
    "growth",
    [
        lambda i: ["product", [[i, 10**99]]],
        lambda i: ["product", [[["1", i], ["1", i]]]],
        lambda i: ["sum", {"constant": "-1", "terms": [["7", i]]}],
        lambda i: ["log", ["1", i]],
        lambda i: ["gamma", ["1", i]],
    ],
)
@pytest.mark.parametrize("start", [["rational", "3/2"], ["parameter", "alpha"]])
def test_explosive_formulas_are_refused_in_time(start, growth):
    formulas = [start, *map(growth, range(3000))]
    lemma = {"of": "claim", "is": ">", "by": "rewriting", "with": {"form": ["1", 3000], "whole": []}}
    blank = {"format": "rsa-exact certificate", "version": 1, "formulas": formulas}
    certificate = retitled(blank | {"cases": [{"lemmas": [lemma], "witness": None}]}, SCOPE, "alpha > 1", ())
    began = time.monotonic()
    try:
        assert not check(SCOPE, "alpha > 1", certificate, timeout=1)
    except RSAError as error:
        assert error.exit_status == 3
    assert time.monotonic() - began < 60


anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 12)
    | st.floats()
    | st.sampled_from(["1", "-1/2", "inf", "sum", ""]),
    lambda parts: (
        st.lists(parts, max_size=3) | st.dictionaries(st.sampled_from(["near", "form", "of"]), parts)
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.sampled_from(sorted(PAIRS)), st.integers(0, 10**6), anything)
def test_fuzzed_certificates(name, choice, junk):
    false = PAIRS[name][1]
    certificate = retitled(CERTIFICATES[name], *false)
    paths = [path for path, _ in places(certificate) if path]
    assert not is_valid(*false, changed(certificate, paths[choice % len(paths)], junk))


def test_the_checker_does_without_arb(monkeypatch):
    monkeypatch.setattr("rsa_exact.algebra.balls.Balls.rational", None)
    assert is_valid(*PAIRS["depth 2"][0], CERTIFICATES["depth 2"])
    with pytest.raises(TypeError):
        enclose([fmpq(1)], 64)
