"""Tall for a basketball player, or for a person? Tessler et al. (2017).

Height is counted in steps of 1/bins of people's standard deviation, and `mean` is the group's.
"""

from fractions import Fraction
from typing import Any

from rsa_exact.algebra.exact import exp
from rsa_exact.catalogue import TEXTBOOK, Entry
from rsa_exact.catalogue.keywords import count
from rsa_exact.model.model import Model
from rsa_exact.model.priors import require_cells


def meaning(utterance: str, height: int, tall_from: int, short_to: int) -> bool:
    if utterance == "silence":
        return True
    return height >= tall_from if utterance == "tall" else height <= short_to


def model(bins: int = 3, mean: Any = 1) -> Model:
    bins = count("bins", bins)
    heights = range(-3 * bins, 3 * bins)
    require_cells(len(heights) ** 3)
    classes = {
        "group": {height: exp(-2 * (Fraction(height, bins) - mean) ** 2) for height in heights},
        "people": {height: exp(-(Fraction(height, bins) ** 2) / 2) for height in heights},
    }
    return Model(
        world={"height": classes["group"]},
        latents={"comparison": list(classes), "tall_from": heights, "short_to": heights},
        utterances=["tall", "short", "silence"],
        meaning=meaning,
        literal_prior={"height": lambda comparison: classes[comparison]},
        domains={"mean": (None, None)},
    )


ENTRIES = {
    "comparison-class": Entry(
        model,
        "tall compared with whom",
        f"Tessler et al. (2017), as in {TEXTBOOK}, chapter 5",
        {"alpha": 5},
        "L1(comparison | tall)",
    )
}
