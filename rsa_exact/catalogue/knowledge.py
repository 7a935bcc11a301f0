"""Implicature from a speaker who has seen only some of three objects. Goodman & Stuhlmüller (2013).

B(s | access, observed)          ~  P(s) * H(observed | s, access)
S1(u | state, access, observed)  ~  exp(alpha * E_B[log L0(s | u)])
"""

from math import comb
from typing import Any

from rsa_exact.catalogue import Entry
from rsa_exact.catalogue.keywords import word
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.model.agents import Speaker
from rsa_exact.model.model import Model

STATES = range(4)
TRUE_OF = {
    "quantifiers": {"none": [0], "some": [1, 2, 3], "all": [3]},
    "numerals": {"one": [1, 2, 3], "two": [2, 3], "three": [3]},
}


def hypergeometric(state: int, access: int) -> dict[int, int]:
    return {k: comb(state, k) * comb(3 - state, access - k) if k <= access else 0 for k in STATES}


def belief(model: Model, access: int, observed: int) -> Distribution:
    return model.prior(access=access, observed=observed)


def model(base_rate: Any = 0.62, words: str = "quantifiers") -> Model:
    true_of = TRUE_OF[word("words", words, *TRUE_OF)]
    return Model(
        world={"state": {s: comb(3, s) * base_rate**s * (1 - base_rate) ** (3 - s) for s in STATES}},
        latents={"access": [1, 2, 3], "observed": hypergeometric},
        utterances=list(true_of),
        meaning=lambda utterance, state: state in true_of[utterance],
        literal_prior={"state": STATES},
        agents={"S1": Speaker(belief=belief)},
        allow_silence=True,
        domains={"base_rate": (0, 1)},
    )


ENTRIES = {
    "knowledge": Entry(
        model,
        "implicature from a speaker with partial knowledge",
        "Goodman & Stuhlmüller (2013), Knowledge and implicature, Topics in Cognitive Science 5",
        {"alpha": 3.4},
        "L1(state | some, access=2)",
    )
}
