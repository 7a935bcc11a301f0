"""A speaker who gives weight phi to informing and the rest to pleasing. Yoon et al. (2016).

V(u)                =  scale * E[state] under L0( . | u)
S1(u | state, phi)  ~  L0(state | u)**(alpha * phi) * exp(alpha * (1 - phi) * V(u))
"""

from fractions import Fraction
from typing import Any

from rsa_exact.catalogue import TEXTBOOK, Entry
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.model.agents import Speaker
from rsa_exact.model.model import Model

FIT = {  # to one, two, ... five hearts
    "terrible": (0.95, 0.85, 0.02, 0.02, 0.02),
    "bad": (0.85, 0.95, 0.02, 0.02, 0.02),
    "okay": (0.02, 0.25, 0.95, 0.65, 0.35),
    "good": (0.02, 0.05, 0.55, 0.95, 0.93),
    "amazing": (0.02, 0.02, 0.02, 0.65, 0.95),
}


def model(scale: Any = 1.25) -> Model:
    def kindness(listener: Distribution, phi: Fraction) -> object:
        return listener.mean("state") * scale * (1 - phi)

    return Model(
        world={"state": [1, 2, 3, 4, 5]},
        latents={"phi": [Fraction(k, 20) for k in range(1, 19)]},
        utterances=list(FIT),
        meaning=lambda utterance, state: FIT[utterance][state - 1],
        agents={"S1": Speaker(informativity=lambda phi: phi, utility=kindness)},
    )


ENTRIES = {
    "politeness": Entry(
        model,
        "white lies, between informing and pleasing",
        f"Yoon, Tessler, Goodman & Frank (2016), Talking with tact, as in {TEXTBOOK}, chapter 9",
        {"alpha": 10},
        "L1(state | good)",
    )
}
