"""The M-implicature model without silence, so with only the lexicons that have a word for each state."""

from itertools import product
from typing import Any

from rsa_exact import Model
from rsa_exact.catalogue.m_implicature import SENSES, meaning

LEXICONS = [(short, long) for short, long in product(SENSES, SENSES) if short != long or short == "both"]


def model(p: Any = 0.25, cost: Any = 1) -> Model:
    return Model(
        world={"state": {"frequent": 1 - p, "rare": p}},
        latents={("short_means", "long_means"): LEXICONS},
        utterances=["short", "long"],
        meaning=meaning,
        cost={"long": cost},
        domains={"p": (0, 1)},
    )
