"""Claims about the catalogue and its variants. The crossovers come from a sign scan, not the prover."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from rsa_exact import load, symbol

TRUE_IN = {"null": (0, 1, 2), "none": (0,), "not-all": (0, 1), "some": (1, 2), "all": (2,)}


def scope_variant(extra=(), all_red=1, weight=1, cost=0, p_inverse=Fraction(1, 2)):
    """The scope model with further utterances, or with other priors and costs."""
    plain = load("scope", p_inverse=p_inverse)

    def meaning(utterance, state, scope):
        return state in TRUE_IN[utterance] if utterance in TRUE_IN else plain.meaning(utterance, state, scope)

    return plain.replace(
        world={"state": {0: 1, 1: 1, 2: all_red}},
        utterances={"null": 1, "all-not": weight, **dict.fromkeys(extra, 1)},
        meaning=meaning,
        cost={"all-not": cost},
    )


class Case(NamedTuple):
    name: str
    model: Callable
    claim: str
    verdict: str
    crossovers: tuple | None
    domain: tuple


def case(name, claim, *crossovers, verdict=None, domain=(), complete=True, **settings):
    model = partial(scope_variant, **settings) if name == "scope variant" else partial(load, name, **settings)
    verdict = verdict or ("refuted" if crossovers else "proved")
    return Case(name, model, claim, verdict, crossovers if complete else None, domain)


INVERSE = "L1(scope=inverse | all-not)"
WINS = f"{INVERSE} > L1(scope=surface | all-not)"
MEAN = "E[L1(price | expensive)]"
TANGENT = {"all_red": 2, "weight": Fraction(1, 8)}
SQUARE = "L1(referent=blue-square | blue) > L1(referent=blue-circle | blue)"
IRONY = "L1(state=amazing | terrible) > L1(state=terrible | terrible)"
COST, P = symbol("cost"), symbol("p_inverse")

SUITE = [
    case("scope", WINS),
    case("scope", f"{INVERSE} < 2/3"),
    case("scope", f"{INVERSE} > 0.6"),
    case("scope", f"increasing({INVERSE}, alpha)", "1.8185626"),
    case("scope", f"{INVERSE} > 8/13", 1, 3),
    case("scope", f"{INVERSE} == (2*3**alpha + 2) / (2**alpha + 3**(alpha + 1) + 2)", complete=False),
    case("scope", "increasing(S1(all-not | state=0, scope=surface), alpha)"),
    case("scope", WINS, domain=("1/2 <= p_inverse < 1",), complete=False, p_inverse=P),
    case("expensive-book", f"increasing({MEAN}, cost)", cost=COST),
    case("scope variant", WINS.replace(">", ">="), 2, verdict="proved", **TANGENT),
    case("metaphor", "L1(category=person | whale) > 0.98"),
    case("metaphor", "L1(large=1 | whale) > prior(large=1)"),
    case("scope", "L1(state=2 | null) > 1/3"),
    case("scope", "S2(all-not | state=0) > S2(all-not | state=1)"),
    case("scope", WINS, "8.6564087e-5", "25.684832", p_inverse=Fraction("0.33334")),
    case("scope variant", WINS, extra=["none"]),
    case("scope variant", WINS, "3.2377141", extra=["not-all"]),
    case("scope variant", WINS, "2.2271266", extra=["none", "not-all", "some", "all"]),
    case("scope variant", WINS, 2, **TANGENT),
    case("scope variant", WINS, "1.9959252", "2.0040863", all_red=2, weight=Fraction("0.124999")),
    case("scope variant", WINS, "1.2218303", cost=2),
    case("scope variant", WINS, verdict="refuted", complete=False, weight=symbol("weight")),
    case("scope-qud", WINS),
    case("scope-qud", "S2(all-not | state=0) > S2(all-not | state=1)"),
    case("scope-qud", 'L1(qud="all red?" | all-not) > 1/2'),
    case("scope-qud", f'L1(qud="all red?" | all-not) == {INVERSE}', complete=False),
    case("metaphor", "L1(graceful=1 | whale) > L1(large=1 | whale)", "0.88805679", "10.870616"),
    case("expensive-book", f"{MEAN} > E[prior(price)]"),
    case("expensive-sweater", f"{MEAN} > E[prior(price)]"),
    case("expensive-sweater", f"increasing({MEAN}, alpha)", "1.8274615"),
    case("expensive-sweater", f"increasing({MEAN}, cost)", cost=COST),
    case("reference-game", SQUARE),
    case("reference-game", SQUARE, "1.528100", salience="measured"),
    case("scalar", "L1(state=3 | some) < L0(state=3 | some)"),
    case("scalar", "decreasing(L1(state=3 | some), alpha)"),
    case("knowledge", "L1(state=3 | some, access=3) < L1(state=3 | some, access=2)"),
    case("knowledge", "L1(state=3 | one, access=2) < L1(state=1 | one, access=2)", words="numerals"),
    case("hyperbole", "L1(affect=1 | 10000) > prior(affect=1)"),
    case("hyperbole", "L1(price<10000 | 10000) > 1/2"),
    case("hyperbole", "L1(price=501 | 501) > L1(price=500 | 500)"),
    case("irony", IRONY),
    case("irony", IRONY, "0.681364", w_arousal=0),
    case("politeness", "E[L1(state | amazing, phi=0.1)] < E[L1(state | amazing, phi=0.9)]"),
    case("politeness", "E[L1(phi | good, state=1)] < E[L1(phi | good, state=4)]"),
    case("m-implicature", "L1(state=rare | long) > prior(state=rare)"),
    case("m-implicature", "L1(state=rare | long) > 1/2", verdict="refuted"),
    case("m-implicature", "L2(state=rare | long) > 1/2", "2.994832"),
    case("disjunction", "L2(lexicon=exclusive | a-or-x) > L2(lexicon=synonym | a-or-x)"),
    case("disjunction", "L2(lexicon=synonym | a-or-x) > 1/2", "2.796908", "15.71327", beta=7, cost_or=0.01),
    case("every-not", "S2(every-not | state=0) > S2(every-not | state=1)"),
    case(
        "every-not", "increasing(S2(every-not | state=1), p_success)", alpha=1, p_success=symbol("p_success")
    ),
    case("overinformative", "S1(small-blue | referent=small-blue) > S1(small | referent=small-blue)"),
    case("overinformative", "S1(big-red | referent=big-red) < S1(red | referent=big-red)"),
    case("comparison-class", "L1(comparison=people | tall) > 1/2"),
    case("comparison-class", "L1(comparison=group | short) > 1/2"),
]
