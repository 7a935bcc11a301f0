"""The sentence "All of the apples aren't red" says that none are (surface), or that not all are (inverse).

The state is how many of two apples are red.
"""

from typing import Any

from rsa_exact.catalogue import TEXTBOOK, Entry
from rsa_exact.model.model import Model


def meaning(utterance: str, state: int, scope: str) -> bool:
    if utterance == "null":
        return True
    return state == 0 if scope == "surface" else state < 2


def question(qud: str, state: int) -> int:
    return state == 2 if qud == "all red?" else state


def model(p_inverse: Any = 0.5) -> Model:
    return Model(
        world={"state": [0, 1, 2]},
        latents={"scope": {"surface": 1 - p_inverse, "inverse": p_inverse}},
        utterances=["null", "all-not"],
        meaning=meaning,
        domains={"p_inverse": (0, 1)},
    )


def with_quds(p_inverse: Any = 0.5, p_all_red: Any = 0.5) -> Model:
    plain = model(p_inverse)
    return plain.replace(
        latents={**plain.latents, "qud": {"how many?": 1 - p_all_red, "all red?": p_all_red}},
        qud=question,
        domains={**plain.domains, "p_all_red": (0, 1)},
    )


SOURCE = f"{TEXTBOOK}, chapter 4"
ENTRIES = {
    "scope": Entry(model, "an ambiguous quantifier scope", SOURCE, {"alpha": 1}, "L1(scope | all-not)"),
    "scope-qud": Entry(
        with_quds, "scope, with an unknown question", SOURCE, {"alpha": 1}, "L1(qud | all-not)"
    ),
}
