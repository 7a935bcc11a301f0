"""The polite speaker of Yoon, Tessler, Goodman & Frank (2020).

S1 weighs informing (phi) against pleasing. S2 informs, pleases, and wants L1 to infer a certain phi.
The meanings are made up, in the shape of the paper's: 8 utterances by 4 states.
"""

from fractions import Fraction

import numpy as np

from rsa_exact import Model, Speaker, exp, log, symbol

QUERY = "S2(utterance | state)"
POINT = {"alpha": 4.5, "negation": 2.5, "informing": 0.4, "pleasing": 0.1, "seeming": 0.5}
PERCENT = {
    "terrible": (97, 50, 2, 3),
    "bad": (96, 90, 3, 1),
    "good": (3, 6, 92, 98),
    "amazing": (2, 4, 15, 95),
    "not-terrible": (5, 45, 88, 86),
    "not-bad": (7, 16, 94, 89),
    "not-good": (95, 91, 6, 4),
    "not-amazing": (93, 94, 75, 2),
}
STATES = [0, 1, 2, 3]
PHIS = [Fraction(k, 40) for k in range(40)]
SHOWN = PHIS[14]  # the phi that S2 wants to seem to have


def model():
    negation, informing, pleasing, seeming = map(symbol, ["negation", "informing", "pleasing", "seeming"])

    def kindness(listener, phi):
        return (1 - phi) * listener.mean("state")

    def social_goals(listener):
        return pleasing * listener.mean("state") + seeming * log(listener.p(phi=SHOWN))

    return Model(
        world={"state": STATES},
        latents={"phi": PHIS},
        utterances={word: exp(-negation if word.startswith("not") else -1) for word in PERCENT},
        meaning=lambda utterance, state: Fraction(PERCENT[utterance][state], 100),
        agents={
            "S1": Speaker(informativity=lambda phi: phi, utility=kindness),
            "S2": Speaker(informativity=informing, utility=social_goals),
        },
    )


# The same in NumPy, as one would write it for a fit: what has no parameter is worked out once.
_states, _phi = np.array(STATES, float), np.array(PHIS, float)
_L0 = np.array(list(PERCENT.values()), float)
_L0 /= _L0.sum(1, keepdims=True)
_U1 = _phi * np.log(_L0)[..., None] + (1 - _phi) * (_L0 @ _states)[:, None, None]  # utterance, state, phi
_is_negated, _shown = np.array([word.startswith("not") for word in PERCENT]), PHIS.index(SHOWN)


def _softmax(scores):
    weights = np.exp(scores - scores.max(0))
    return weights / weights.sum(0)


def by_hand(alpha, negation, informing, pleasing, seeming):
    cost = np.where(_is_negated, negation, 1.0)
    s1 = _softmax(alpha * _U1 - cost[:, None, None])
    l1 = s1 / s1.sum((1, 2), keepdims=True)
    of_state = l1.sum(2)
    social = pleasing * (of_state @ _states) + seeming * np.log(l1[:, :, _shown].sum(1))
    return _softmax(alpha * (informing * np.log(of_state) + social[:, None]) - cost[:, None]).T.ravel()
