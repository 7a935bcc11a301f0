"""The polite speaker of yoon.py in NumPy, as one would write it for a fit."""

from fractions import Fraction

import numpy as np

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

# What has no parameter is worked out once.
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
