"""Verdicts against an independent evaluator. `python -m benchmarks prove` does this for thousands more."""

import re
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.claims import contradiction, near_ties, random_claim
from rsa_exact import Model, RSAError, check, prove, symbol

FREE = Model(
    world={"state": [0]},
    utterances=["u"],
    meaning=lambda: True,
    cost={"u": symbol("x") + symbol("y")},
    domains={"y": (None, None)},
)


@pytest.mark.parametrize(("depth", "seeds"), [(1, range(150)), (2, range(25)), (3, range(16, 24))])
def test_random_games(depth, seeds):
    verdicts = []
    for seed in seeds:
        claim = random_claim(seed, depth)
        proof = prove(claim.game.model(), claim.text, digits=15, timeout=12)
        assert contradiction(claim, proof) is None, (seed, claim.text)
        assert not proof or check(claim.game.model(), claim.text, proof.certificate)
        verdicts.append(proof.verdict)
    assert verdicts.count("undecided") < depth and {"proved", "refuted"} <= set(verdicts)


@pytest.mark.parametrize(("depth", "seed"), [(3, 11), (3, 46), (4, 3), (4, 18), (4, 23)])
def test_deep_listeners_that_meet_at_alpha_0(depth, seed):
    claim = random_claim(seed, depth)
    proof = prove(claim.game.model(), claim.text, "alpha < 1/2")
    assert proof.verdict != "undecided" and proof.crossovers is not None
    with mpmath.workdps(200):
        holds = claim.margin(mpmath.mpf("1e-20")) > 0
    assert (proof.holds if holds else proof.fails)[0].startswith("0 < alpha")


def test_bounds_just_past_an_extremum():
    verdicts = []
    for seed in range(80):
        trend = random_claim(seed, 1)._replace(kind="trend")
        for claim, _, is_false in near_ties(trend, prove(trend.game.model(), trend.text, digits=20)):
            proof = prove(claim.game.model(), claim.text, digits=20)
            assert contradiction(claim, proof) is None, (seed, claim.text)
            assert proof.verdict == "refuted" or not is_false
            verdicts.append(proof.verdict)
    assert verdicts.count("proved") > 3 and "undecided" not in verdicts


fractions = st.builds(Fraction, st.integers(1, 9), st.integers(1, 4))
scales = st.sampled_from([Fraction(1, 10**9), Fraction(1, 1000), 1, 1, 1, 50, 3000])


@settings(max_examples=60)
@given(
    st.dictionaries(st.builds(Fraction.__mul__, fractions, scales), st.integers(1, 3), min_size=1, max_size=3)
)
def test_planted_roots_of_any_multiplicity_near_and_far(roots):
    factors = [f"(1/(1 + exp({root} - x)) - 1/2)**{times}" for root, times in roots.items()]
    proof = prove(FREE, " * ".join(factors) + " >= 0", digits=25)
    assert proof.verdict == ("refuted" if _is_ever_negative(roots) else "proved")
    if proof.crossovers is not None:
        assert len(proof.crossovers) == len(roots)
        for root, found in zip(sorted(roots), proof.crossovers):
            assert Fraction(found.lower) <= root <= Fraction(found.upper)


def _is_ever_negative(roots):
    return any(times % 2 for times in roots.values())


def formulas(names):
    leaves = st.one_of(st.sampled_from(names), fractions.map("({})".format))
    leaves |= st.builds("({})**{}".format, fractions, st.sampled_from(names))

    def grown(parts):
        shapes = ["({} + {})", "({} - {})", "({} * {})", "({} / (1 + ({})**2))", "(exp(-({})**2) * {})"]
        return st.builds(str.format, st.sampled_from(shapes), parts, parts)

    return st.recursive(leaves, grown, max_leaves=5)


def value(formula, **point):
    """By Python's own parser, with every integer made an mpf."""
    numbers = {name: mpmath.mpf(x.numerator) / x.denominator for name, x in point.items()}
    return eval(re.sub(r"\d+", r"mpf(\g<0>)", formula), {"mpf": mpmath.mpf, "exp": mpmath.exp, **numbers})


@settings(max_examples=100)
@given(
    st.sampled_from([["x"], ["y"], ["x", "y"]]).flatmap(
        lambda names: st.tuples(formulas(names), formulas(names))
    ),
    st.sampled_from([">", ">="]),
    st.sampled_from([(0, None), (0, 1), (1, 3), (2, None)]),
)
def test_random_formulas(sides, relation, span):
    lower, upper = span
    claim, domain = f"{sides[0]} {relation} {sides[1]}", f"{lower} < x" + (f" <= {upper}" if upper else "")
    try:
        proof = prove(FREE, claim, domain, timeout=0.5)
    except RSAError as error:
        assert error.exit_status == 3
        return
    with mpmath.workdps(80):
        if proof.verdict == "refuted" and all(
            "(" not in x for x in (proof.counterexample or {"": "("}).values()
        ):
            point = {"x": Fraction(1), "y": Fraction(1)} | {
                n: Fraction(x) for n, x in proof.counterexample.items()
            }
            assert value(sides[0], **point) - value(sides[1], **point) < 1e-60
        steps = (
            [Fraction(1, 1000), Fraction(1, 7), Fraction(1, 2), Fraction(9, 10), 1, 2, 5, 11] if proof else []
        )
        for x in (lower + Fraction(step) for step in steps if not upper or lower + step <= upper):
            for y in map(Fraction, (-7, -1, -0.25, 0, 0.5, 1, 2, 6)):
                left, right = (value(side, x=x, y=y) for side in sides)
                assert left - right > -1e-60 * (1 + abs(left))
