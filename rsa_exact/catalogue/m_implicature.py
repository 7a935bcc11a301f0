"""A costlier synonym comes to mean the rarer state, by lexical uncertainty. Bergen, Levy & Goodman (2016)."""

from fractions import Fraction
from typing import Any

from rsa_exact.catalogue import Entry
from rsa_exact.model.model import Model

SENSES = ["both", "frequent", "rare"]


def meaning(utterance: str, state: str, short_means: str, long_means: str) -> bool:
    return {"short": short_means, "long": long_means, "null": "both"}[utterance] in ("both", state)


def model(p_frequent: Any = Fraction(2, 3), cost_long: Any = 2, cost_null: Any = 5) -> Model:
    return Model(
        world={"state": {"frequent": p_frequent, "rare": 1 - p_frequent}},
        latents={"short_means": SENSES, "long_means": SENSES},
        utterances=["short", "long", "null"],
        meaning=meaning,
        cost={"short": 1, "long": cost_long, "null": cost_null},
        domains={"p_frequent": (0, 1)},
    )


ENTRIES = {
    "m-implicature": Entry(
        model,
        "a marked form for a marked meaning",
        "Bergen, Levy & Goodman (2016), Pragmatic reasoning through semantic inference, "
        "with the settings of cgpotts/pypragmods",
        {"alpha": 3},
        "L2(state | long)",
    )
}
