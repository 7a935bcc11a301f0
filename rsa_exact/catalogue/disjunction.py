"""Does "a or x" set x apart from a, or define it? Levy & Potts (2015), as their code has it.

From depth 2 on the speaker also wants to convey her lexicon:

    Sn(u | state, lexicon)  ~  P(u) * Ln-1(state | u)**alpha * Ln-1(lexicon | u)**beta
"""

from typing import Any

from rsa_exact.algebra.exact import exp
from rsa_exact.catalogue import Entry
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.model.agents import Speaker
from rsa_exact.model.model import Model

STATES = {"w1": {1}, "w2": {2}, "either": {1, 2}}  # the worlds that the speaker cannot rule out
X_DENOTES = {"general": {1, 2}, "exclusive": {2}, "synonym": {1}}
DISJUNCTIONS = ["a", "b", "x", "a-or-b", "a-or-x", "b-or-x", "a-or-b-or-x"]


def meaning(utterance: str, state: str, lexicon: str) -> bool:
    denotes = {"a": {1}, "b": {2}, "x": X_DENOTES[lexicon], "null": {1, 2}}
    return STATES[state] <= {world for word in utterance.split("-or-") for world in denotes[word]}


def model(beta: Any = 1, cost_or: Any = 1) -> Model:
    def teaching(listener: Distribution, lexicon: str) -> object:
        return listener.p(lexicon=lexicon) ** beta

    return Model(
        world={"state": list(STATES)},
        latents={"lexicon": list(X_DENOTES)},
        utterances={**{u: exp(-cost_or * u.count("-or-")) for u in DISJUNCTIONS}, "null": exp(-5)},
        meaning=meaning,
        agents={"S2+": Speaker(given=["lexicon"], weight=teaching)},
        domains={"beta": (0, None)},
    )


ENTRIES = {
    "disjunction": Entry(
        model,
        "disjunctions that exclude or define",
        "Levy & Potts (2015), Negotiating lexical uncertainty and expertise with disjunction, LSA poster",
        {"alpha": 2},
        "L2(lexicon, state | a-or-x)",
    )
}
