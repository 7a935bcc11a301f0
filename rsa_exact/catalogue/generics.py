"""A generic says that a prevalence passes an unknown threshold. Tessler & Goodman (2019)."""

from fractions import Fraction
from typing import Any

from rsa_exact.catalogue import Entry
from rsa_exact.model.model import Model

PREVALENCES = [Fraction(quarters, 4) for quarters in range(5)]


def meaning(utterance: str, prevalence: Fraction) -> object:
    """With a threshold that is uniform from 0 to 1, the chance of passing it is the prevalence itself."""
    return prevalence if utterance == "generic" else 1


def model(w_none: Any = 1, w_few: Any = 1, w_half: Any = 1, w_most: Any = 1, w_all: Any = 1) -> Model:
    return Model(
        world={"prevalence": dict(zip(PREVALENCES, [w_none, w_few, w_half, w_most, w_all]))},
        utterances=["generic", "silence"],
        meaning=meaning,
    )


ENTRIES = {
    "generics": Entry(
        model,
        "endorsing a generic, given what is usual",
        "Tessler & Goodman (2019), The language of generalization",
        {"alpha": 1},
        "S1(utterance | prevalence=1/4)",
    )
}
