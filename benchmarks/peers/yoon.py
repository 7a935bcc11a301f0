"""The polite speaker of Yoon, Tessler, Goodman & Frank (2020).

S1 weighs informing (phi) against pleasing. S2 informs, pleases, and wants L1 to infer a certain phi.
The meanings are made up, in the shape of the paper's: 8 utterances by 4 states.
"""

from fractions import Fraction

from benchmarks.peers.yoon_numpy import PERCENT, PHIS, SHOWN, STATES
from rsa_exact import Model, Speaker, exp, log, symbol

QUERY = "S2(utterance | state)"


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
