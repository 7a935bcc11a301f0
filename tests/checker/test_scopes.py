"""Certificates with assumptions, nearly all of which must fail."""

import copy
import random

import pytest

from rsa_exact import check, load, prove, symbol
from rsa_exact.query.statement import Statement

MODEL = load("exhaustivity", p_both=symbol("p"), cost_and=symbol("a"), cost_not=symbol("b"))
MODEL = MODEL.replace(domains={"p": (0, 1)})
FORMULAS = [
    ["parameter", "a"],
    ["parameter", "b"],
    ["sum", {"constant": "0", "terms": [["1", 0], ["-1", 1]]}],
    ["log", ["1", 0]],
    ["log", ["1", 1]],
    ["sum", {"constant": "0", "terms": [["1", 3], ["-1", 4]]}],
    ["sum", {"constant": "-1", "terms": [["1", 0], ["-1", 3]]}],
    ["sum", {"constant": "-1", "terms": [["1", 0]]}],
    ["constant", "E"],
    ["sum", {"constant": "-3", "terms": [["1", 8]]}],
]
A, B, GAP, LOG_GAP, TANGENT, A_LESS_1, E_LESS_3 = (["1", index] for index in (0, 1, 2, 5, 6, 7, 9))
LOGS, EXAMPLE = "log(a) > log(b)", {"a": "2", "b": "1"}


def lemma(subject, sign, rule, data):
    return {"of": subject, "is": sign, "by": rule, "with": data}


def by_logarithm(sign=">"):
    return lemma(LOG_GAP, sign, "logarithm", [A, B])


def part(sign, *lemmas, split=None):
    return {"is": sign, "lemmas": list(lemmas), "split": split}


def on(number, *parts):
    return {"on": number, "parts": list(parts)}


def cut(name, point, *parts):
    return {"cut": [name, point], "parts": [{"lemmas": lemmas, "split": None} for lemmas in parts]}


def verdict(claim, hypotheses=(), lemmas=(), split=None, example=None, witness=None):
    case = {"at": {}, "example": example, "lemmas": list(lemmas), "split": split, "witness": witness}
    certificate = {
        "format": "rsa-exact certificate",
        "version": 2,
        "claim": claim,
        "for": Statement(MODEL, claim, hypotheses).describe_ranges(),
        "hints": {"bases": ["2", "3"], "formulas": [], "sizes": []},
        "formulas": FORMULAS,
        "cases": [case],
    }
    return str(check(MODEL, claim, certificate, hypotheses))


BY_CASES = on(GAP, part("<="), part(">", by_logarithm()))
PIECES = lemma(A_LESS_1, ">", "pieces", [[None, {"near": "inf"}]])
VALID = {
    "an implication": (f"a > b implies {LOGS}", (), (), BY_CASES),
    "an equivalence": (
        f"a > b iff {LOGS}",
        (),
        (),
        on(GAP, part("<=", by_logarithm("<=")), part(">", by_logarithm())),
    ),
    "a tangent": ("a - 1 - log(a) >= 0", (), [lemma(TANGENT, ">=", "tangent", A)]),
    "a cut": ("a > 1 or a <= 1", (), (), cut("a", "1", [], [], [])),
}
INVALID = {
    "an assumption used in its sibling": (
        "a > b or log(a) > log(b)",
        (),
        (),
        on(GAP, part(">"), part("<=", by_logarithm())),
    ),
    "an assumption used before it is made": (LOGS, (), [by_logarithm()], BY_CASES),
    "a lemma used in a later case": (LOGS, (), (), on(GAP, part(">", by_logarithm()), part("<="))),
    "an assumption used in an aside": (
        f"a > b implies {LOGS}",
        (),
        (),
        on(GAP, part("<="), part(">", lemma(LOG_GAP, ">", "aside", [by_logarithm()]))),
    ),
    "an assumption used in an aside, two scopes down": (
        f"a > b implies {LOGS}",
        (),
        (),
        on(
            GAP, part("<="), part(">", split=on(A, part(">", lemma(LOG_GAP, ">", "aside", [by_logarithm()]))))
        ),
    ),
    "a false constant assumed, and used later": (
        "E > 3 or a > b",
        (),
        (),
        on(E_LESS_3, part(">"), part("<")),
    ),
    "enclosures under an assumption": ("a > b implies a > 1", (), (), on(GAP, part("<="), part(">", PIECES))),
    "a case left out": (LOGS, (), (), on(GAP, part(">", by_logarithm()))),
    "the tie left out": ("a != b", (), (), on(GAP, part(">"), part("<"))),
    "no cases at all": (LOGS, (), (), on(GAP)),
    "an unknown sign": (LOGS, (), (), on(GAP, part("any", by_logarithm()))),
    "a weak assumption taken as strict": (
        f"a >= b implies {LOGS}",
        (),
        (),
        on(GAP, part("<"), part(">=", by_logarithm())),
    ),
    "a weak lemma for a strict claim": (
        f"a >= b implies {LOGS}",
        (),
        (),
        on(GAP, part("<"), part(">=", by_logarithm(">="))),
    ),
    "a strict tangent": ("a - 1 - log(a) > 0", (), [lemma(TANGENT, ">", "tangent", A)]),
    "a tangent at another point": ("a - 1 - log(a) >= 0", (), [lemma(TANGENT, ">=", "tangent", B)]),
    "half of an equivalence": ("a > b iff a > 0", (), (), on(GAP, part("<="), part(">"))),
    "half of a conjunction": (f"a > b implies {LOGS} and a > 1", (), (), BY_CASES),
    "logarithms of another pair": (
        "a > b implies a > 1",
        (),
        (),
        on(GAP, part("<="), part(">", lemma(A_LESS_1, ">", "logarithm", [A, B]))),
    ),
    "logarithms the wrong way": (
        f"a < b implies {LOGS}",
        (),
        (),
        on(GAP, part(">="), part("<", by_logarithm())),
    ),
    "the logarithm of what may be negative": (
        "a > 1",
        (),
        [lemma(A_LESS_1, ">", "logarithm", [A_LESS_1, "0"])],
    ),
    "the point of a cut": ("a > 1 or a < 1", (), (), cut("a", "1", [], [], [])),
    "a cut with two parts": ("a <= 1", (), (), cut("a", "1", [], [])),
    "a cut outside the range": ("a < 0", (), (), cut("a", "0", [], [], [])),
    "a witness among connectives": ("increasing(0*a, a) and a > 0", (), (), None, None, "1"),
}


@pytest.mark.parametrize("name", VALID)
def test_by_hand(name):
    assert verdict(*VALID[name]).startswith("valid")


@pytest.mark.parametrize("name", INVALID)
def test_what_must_fail(name):
    assert verdict(*INVALID[name]).startswith("invalid: case 0")


def test_hypotheses_need_an_example():
    names = Statement(MODEL, LOGS, "a > b").main.box
    point = dict.fromkeys(names, "1/2") | EXAMPLE
    assert verdict(LOGS, "a > b", (), BY_CASES, point).startswith("valid")
    assert "no example" in verdict(LOGS, "a > b", (), BY_CASES)
    assert "does not meet" in verdict(LOGS, "a > b", (), BY_CASES, point | {"b": "2"})
    assert "too small" in verdict(LOGS, "a > b", (), BY_CASES, point | {"b": "0"})
    assert verdict(LOGS, "a > b", (), BY_CASES, point | {"a": B}).startswith("invalid")
    contradictory = ("1 > 2", ["a > b", "a < b"], (), on(GAP, part("<="), part(">")))
    assert "no example" in verdict(*contradictory)
    assert "does not meet" in verdict(*contradictory, point)


RAISES = "L1(state=both | a) > p"
LOWERS = RAISES.replace(">", "<")
# A true claim with its hypotheses, and false neighbours.
NEIGHBOURS = [
    (
        (LOWERS, ["p < 1/2", "a <= b"]),
        [(LOWERS, ["p < 1/2"]), (LOWERS, ["a <= b"]), (LOWERS, ["p < 1/2", "a <= b + 1e-9"])],
    ),
    (
        (f"{RAISES} iff log(p/(1 - p)) > b - a", []),
        [(f"{RAISES} iff log(p/(1 - p)) >= b - a", []), (f"{RAISES} or log(p/(1 - p)) > b - a", [])],
    ),
    (("L1(state | a) > 0", []), [("L1(state | a-and-b) > 0", [])]),
]


def places(value, path=()):
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def mutated(certificate, chance):
    """With one sign changed, or one item of a list dropped."""
    mutant = holder = copy.deepcopy(certificate)
    paths = [
        path
        for path in places(certificate)
        if path[0] == "cases" and (path[-1] == "is" or path[-2:-1] in [("parts",), ("lemmas",)])
    ]
    for key in (path := chance.choice(paths or [("cases", 0, "witness")]))[:-1]:
        holder = holder[key]
    if isinstance(holder, list):
        del holder[path[-1]]
    else:
        holder[path[-1]] = chance.choice([">", "<", ">=", "<=", "==", "!="])
    return mutant


@pytest.mark.parametrize(("true", "falsehoods"), NEIGHBOURS)
def test_no_certificate_serves_a_false_neighbour(true, falsehoods):
    certificate, chance = prove(MODEL, *true).certificate, random.Random(0)
    assert check(MODEL, true[0], certificate, true[1])
    for claim, hypotheses in falsehoods:
        forged = certificate | {"claim": claim, "for": Statement(MODEL, claim, hypotheses).describe_ranges()}
        for attempt in [forged, *(mutated(forged, chance) for _ in range(12))]:
            assert not check(MODEL, claim, attempt, hypotheses)
