import math

import pytest

from rsa_exact import RSAError, load
from rsa_exact.query.claim_syntax import parse_claim, parse_hypotheses, written

SCALAR = load("scalar", alpha=1)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("a > 0 or b > 0 and c > 0", "a > 0 or (b > 0 and c > 0)"),
        ("a > 0 and b > 0 implies c > 0 or d > 0", "(a > 0 and b > 0) implies (c > 0 or d > 0)"),
        ("(a > 0 or b > 0) and (a + b) * 2 > ((1))", "(a > 0 or b > 0) and (a + b) * 2 > ((1))"),
        ("((a) > 0) iff ((b > 0 iff c > 0))", "(a) > 0 iff (b > 0 iff c > 0)"),
        ("0 ≤ a = b ≠ c", "0 <= a and a == b and b != c"),
        ("order > android or increasing(x, α)", "order > android or increasing(x, alpha)"),
        ("(increasing(L1(x=1 | u), a)) or (a > 0)", "increasing(L1(x=1 | u), a) or a > 0"),
        ("L1(word=and | or) > 0", "L1(word=and | or) > 0"),
        (
            '(argmax(L1(x | u)) == "a b") or argmax(S1(u)) in {1, 2}',
            'argmax(L1(x | u)) = "a b" or argmax(S1(u)) in {1, 2}',
        ),
        ('argmax(L1(x | u)) != "é b"', 'argmax(L1(x | u)) != "é b"'),
    ],
)
def test_how_a_claim_is_read(text, reading):
    assert written(parse_claim(text)) == reading
    assert written(parse_claim(reading)) == reading


def test_hypotheses_come_apart():
    found = parse_hypotheses("0 < p < 1, c1 <= c2 and (a > 1 or b > 1)")
    assert list(map(written, found)) == ["0 < p", "p < 1", "c1 <= c2", "a > 1 or b > 1"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a > 0 iff b > 0 iff c > 0", "needs brackets"),
        ("(a > 0 or b > ) and c > 0", "expected a number"),
        ("(a + ) > 0", "expected a number"),
        ("a > 0 and b", "expected <"),
        ("abs(L1(x=1 | u) - 1) > 0", "unknown function abs"),
        ("(max(a + 1, b) > 0)", "unknown function max"),
    ],
)
def test_what_is_no_claim(text, complaint):
    with pytest.raises(RSAError, match=complaint):
        parse_claim(text)


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("L1(state in {1, 3} | some)", 5 / 9),
        ("L1(state=1 | some, state in {1,3})", 4 / 5),
        ("L1(state≥2 | some) · α", 5 / 9),
        ("entropy(L1(state | some))", 8 / 9 * math.log(9 / 4) + math.log(9) / 9),
        ("entropy(L1(state | all))", 0),
        ("KL(L1(state | some), L0(state | some))", 8 / 9 * math.log(4 / 3) - math.log(3) / 9),
        ("KL(L1(state | all) || L0(state | some))", math.log(3)),
        ("KL(L1(state | all), prior(state))", math.log(4)),
    ],
)
def test_sets_and_information(query, value):
    assert float(SCALAR.query(query)) == pytest.approx(value)


def test_information_has_a_row_for_each_given():
    table = SCALAR.query("KL(L1(state | utterance), prior(state))")
    assert table["some"] == SCALAR.query("KL(L1(state | some), prior(state))")


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("sin(alpha)", "unknown function sin"),
        ("entropy(alpha)", "entropy is a function of distributions"),
        ("KL(prior(state), L1(state | some))", "infinite"),
        ("KL(prior(state), S1(utterance | state=1))", "different variables"),
        ("entropy(L1(state=1 | some))", "not a distribution"),
        ("L1(state in {1, 7} | some)", "unknown value 7"),
        ("1 + argmax(L1(state | some))", "not a number"),
    ],
)
def test_refusals(query, complaint):
    with pytest.raises(RSAError, match=complaint):
        SCALAR.query(query)
