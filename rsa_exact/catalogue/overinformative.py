"""Saying "small blue" where "small" would do, since size words are noisier. Degen et al. (2020).

The paper's equation has the meaning f, and its continuous tables have exp(f): `link` chooses.
"""

from math import prod
from typing import Any

from rsa_exact.algebra.exact import exp
from rsa_exact.catalogue import Entry
from rsa_exact.catalogue.keywords import word
from rsa_exact.model.model import Model

REFERENTS = ["big-blue", "big-red", "small-blue"]
UTTERANCES = ["big", "small", "blue", "red", *REFERENTS]


def model(size: Any = 0.8, color: Any = 0.99, cost: Any = 0, link: str = "exp") -> Model:
    is_exponential = word("link", link, "exp", "identity") == "exp"
    fidelity = {"big": size, "small": size, "blue": color, "red": color}

    def meaning(utterance: str, referent: str) -> object:
        fit = prod(fidelity[w] if w in referent.split("-") else 1 - fidelity[w] for w in utterance.split("-"))
        return exp(fit) if is_exponential else fit

    return Model(
        world={"referent": REFERENTS},
        utterances={u: exp(-cost * len(u.split("-"))) for u in UTTERANCES},
        meaning=meaning,
        domains={"size": (0, 1), "color": (0, 1)},
    )


ENTRIES = {
    "overinformative": Entry(
        model,
        "redundant adjectives, from graded meanings",
        "Degen, Hawkins, Graf, Kreiss & Goodman (2020), When redundancy is useful, Psychological Review 127",
        {"alpha": 30},
        "S1(utterance | referent=small-blue)",
    )
}
