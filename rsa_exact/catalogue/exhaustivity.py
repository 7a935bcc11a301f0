"""Whether "A" conveys "and not B", or the opposite. Cremers, Wilcox & Spector (2023)."""

from fractions import Fraction
from typing import Any

from rsa_exact.catalogue import Entry
from rsa_exact.catalogue.keywords import word
from rsa_exact.model.agents import Speaker
from rsa_exact.model.model import Model

TRUE_IN = {"a": {"only-a", "both"}, "a-and-b": {"both"}, "a-not-b": {"only-a"}}


def meaning(utterance: str, state: str, parse: str) -> bool:
    return state in TRUE_IN["a-not-b" if utterance == "a" and parse == "exhaustive" else utterance]


def model(
    p_both: Any = Fraction(1, 2), cost_and: Any = 1, cost_not: Any = 2, variant: str = "baseline"
) -> Model:
    """Under lexical uncertainty the speaker is given a parse, and under lexical intentions she picks one."""
    variant = word("variant", variant, "baseline", "uncertainty", "intentions")
    return Model(
        world={"state": {"only-a": 1 - p_both, "both": p_both}},
        latents={"parse": ["literal"] if variant == "baseline" else ["literal", "exhaustive"]},
        utterances=list(TRUE_IN),
        meaning=meaning,
        cost={"a-and-b": cost_and, "a-not-b": cost_not},
        agents={"S1": Speaker(chooses=["parse"])} if variant == "intentions" else {},
        domains={"p_both": (0, 1)},
    )


ENTRIES = {
    "exhaustivity": Entry(
        model,
        "exhaustivity, and its reversal by the prior",
        "Cremers, Wilcox & Spector (2023), Exhaustivity and anti-exhaustivity in the RSA framework",
        {"alpha": 1},
        "L1(state | a)",
    )
}
