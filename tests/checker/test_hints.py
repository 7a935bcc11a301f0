"""The checker follows a certificate's hints, and no hint makes it accept what is false."""

import itertools
import random

import pytest

from rsa_exact import check, prove

INVERSE = "L1(scope=inverse | all-not)"
NO_HINTS = {"bases": [], "formulas": [], "sizes": []}


def lemma(rule, data, sign=">"):
    return {"of": "claim", "is": sign, "by": rule, "with": data}


def is_valid(claim, lemma, ranges="alpha > 0", **hints):
    case = {"at": {}, "example": None, "lemmas": [lemma], "split": None, "witness": None}
    head = {"format": "rsa-exact certificate", "version": 2, "claim": claim, "for": [ranges]}
    certificate = head | {"hints": NO_HINTS | hints, "formulas": [], "cases": [case]}
    return bool(check("scope", claim, certificate, ranges))


IS_ZERO = lemma("rewriting", {"form": "0", "whole": []}, "==")
IDENTITY = "(2**alpha + 1) * (3**alpha + 1) == 6**alpha + 2**alpha + 3**alpha + 1"


def test_the_checker_looks_for_no_bases():
    assert is_valid(IDENTITY, IS_ZERO, bases=["2", "3"])
    for bases in ([], ["2"], ["6", "2", "3"]):
        assert not is_valid(IDENTITY, IS_ZERO, bases=bases)


@pytest.mark.parametrize(
    "bases",
    [
        ["2", "3"],
        ["4", "2", "3"],
        ["6", "3", "2"],
        ["2", "2", "3"],
        ["1"],
        ["0"],
        ["-2", "3"],
        ["-1"],
        ["3/2"],
        [2],
    ],
)
@pytest.mark.parametrize(
    "claim",
    [
        IDENTITY.replace("6**", "12**"),
        "4**alpha == 2**alpha",
        "log(6)*alpha == log(2)*alpha",
        "8**(1/2) == 4",
    ],
)
def test_no_bases_make_a_false_identity(claim, bases):
    assert not is_valid(claim, IS_ZERO, bases=bases)


def test_the_checker_does_not_compare_sizes():
    claim, tail = "alpha**2 + 100 > 15*alpha", lemma("pieces", [[None, {"near": "inf"}]])
    assert is_valid(claim, tail, "alpha > 20", sizes=[["2"], ["1"], ["0"]])
    assert not is_valid(claim, tail, "alpha > 20", sizes=[["0"], ["1"], ["2"]])


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (f"{INVERSE} < 0.667", f"{INVERSE} < 0.666"),
        ("alpha**2 + 1000 > 10*alpha", "alpha**2 + 1000 > 10*alpha + alpha**3/1e9"),
        ("(1 + 2**-alpha)**alpha > 1 + 3**-alpha", "(1 + 2**-alpha)**alpha > 1 + 1.9**-alpha"),
    ],
)
def test_no_order_of_sizes_hides_a_failure_at_infinity(true, false):
    """Each false claim holds at alpha = 10, so a size that leads there would seem to prove it."""
    assert prove("scope", false, alpha=10) and prove("scope", false, "alpha > 10").verdict == "refuted"
    hints = prove("scope", true, "alpha > 10").certificate["hints"]
    tail = lemma("pieces", [[None, {"near": "inf"}]])
    sizes, chance = [*hints["sizes"], *([str(k)] for k in range(-2, 4))], random.Random(0)
    for _ in range(40):
        chance.shuffle(sizes)
        assert not is_valid(false, tail, "alpha > 10", **hints | {"sizes": sizes})


@pytest.mark.parametrize("sizes", [[[]], ["1"], [["x"]], [["0", ["1", 7]]], [[None]], None])
def test_malformed_sizes(sizes):
    assert not is_valid(IDENTITY, IS_ZERO, bases=["2", "3"], sizes=sizes)


def about(near, zeros, order=5):
    return lemma("pieces", [[None, {"near": near, "zeros": zeros, "order": order, "digits": 30}]])


def test_coefficients_that_vanish():
    assert is_valid("exp(alpha) > 1 + alpha + alpha**2/2", about("0", 3), "0 < alpha < 1")
    assert is_valid("exp(alpha - 1) < alpha + (alpha - 1)**2/2", about("1", 3), "0 < alpha < 1")


@pytest.mark.parametrize(
    "claim",
    [
        "exp(alpha) > 1 + alpha + alpha**2/2 + 1e-300",
        "exp(alpha) > 1 + alpha + alpha**2/2 + 1e-3000*alpha",
        "exp(alpha) > 1 + alpha + alpha**2/2 + alpha**2/1e50",
        "exp(alpha) > 1 + alpha + alpha**2/2 + alpha**(5/2)/1e50",
        "exp(alpha - 1) > alpha + (alpha - 1)**2/2",
        "alpha**3 > 2*alpha**4",
        "alpha**3 > 2*alpha**9",
    ],
)
def test_coefficients_that_are_only_said_to_vanish(claim):
    for near, zeros in itertools.product(("0", "1", "1/2", "inf"), range(-1, 6)):
        for order in (zeros - 1, zeros, 8):
            assert not is_valid(claim, about(near, zeros, order), "0 < alpha < 1")


def test_a_zero_inside_the_range_is_not_passed_over():
    method = {"near": "1", "zeros": 2, "order": 4, "digits": 30}
    pieces = [["1", method], [None, method]]
    assert is_valid("exp(alpha - 1) >= alpha", lemma("pieces", pieces, ">="), "0 < alpha < 2")
    assert not is_valid("exp(alpha - 1) > alpha", lemma("pieces", pieces), "0 < alpha < 2")
