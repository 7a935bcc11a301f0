"""The floats of the equations lie within their stated errors, and decimals are never guessed."""

import random
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from rsa_exact.algebra.balls import enclose, precision
from rsa_exact.algebra.literals import read_float
from rsa_exact.equations.numerics import Numerics, _rounded
from rsa_exact.query.answers import answer
from tests.equations.test_against_the_engine import queries
from tests.model.test_random_models import PARTS, SEEDS, draw_story, model_of

SYMBOLIC_PARTS = [part for part in PARTS if part != "maximise"]


def as_ball(value):
    numerator, denominator = value.as_integer_ratio()
    return arb(numerator) / denominator


@given(
    SEEDS, st.sets(st.sampled_from(SYMBOLIC_PARTS), max_size=4), st.sampled_from([0, 1e-9, 0.7, 4.47, 1075])
)
@settings(max_examples=25)
def test_each_bound_contains_the_exact_number(seed, parts, alpha):
    story = draw_story(seed, parts)
    model = model_of(story)
    for query in list(queries(story, random.Random(seed)))[-8:]:
        if not (system := model.equations.of_query(query)):
            continue
        truths = enclose(
            answer(model, query).numbers, 20_000 if alpha > 5 else 300, {"alpha": read_float(alpha)}
        )
        for found in Numerics(system)._in_floats({"alpha": np.array([alpha])}):
            rows = zip(truths, *(np.broadcast_to(x, (1, len(truths)))[0] for x in found))
            with precision(300):
                for truth, sign, log, error in rows:
                    if error < 1 and log == -np.inf:
                        assert 0 in truth, query
                    elif error < 1:
                        assert abs((truth * int(sign)).log() - as_ball(log)) <= as_ball(error), query


@pytest.mark.parametrize("kind", [np.float64, np.longdouble])
@given(
    st.integers(1, 10**7),
    st.integers(-40, 40),
    st.sampled_from([0, 1, -1, 10**4, -(10**4), 10**9]),
    st.integers(1, 8),
)
def test_a_rounding_is_right_or_left_open(kind, mantissa, exponent, nudge, digits):
    value = Fraction(5 * mantissa * (10**16 + nudge), 10**16) * Fraction(10) ** exponent
    log = np.log(kind(str(Context(30).divide(value.numerator, value.denominator))))
    error = 8 * np.finfo(kind).eps * (1 + abs(log))
    is_sure, spelled = _rounded(np.ones(1), np.array([log]), np.array([error]), digits)
    assert (
        list(map(Decimal, spelled))
        == [Context(digits).divide(value.numerator, value.denominator)][: int(is_sure[0])]
    )
    assert is_sure[0] or abs(nudge) < 10**9
