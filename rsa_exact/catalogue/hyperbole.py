"""The kettle "cost 10,000 dollars": a price, or a feeling about it? Kao, Wu, Bergen & Goodman (2014)."""

from typing import Any

from rsa_exact.catalogue import TEXTBOOK, Entry
from rsa_exact.model.model import Model

PRICES = {
    **{50: 0.4205, 51: 0.3865, 500: 0.0533, 501: 0.0538, 1000: 0.0223, 1001: 0.0211},
    **{5000: 0.0112, 5001: 0.0111, 10000: 0.0083, 10001: 0.0120},
}
TOO_DEAR = {50: 3173, 500: 7920, 1000: 8933, 5000: 9524, 10000: 9864}  # of 10,000 buyers


def affect(price: int) -> dict[int, int]:
    upset = TOO_DEAR[round(price, -1)]
    return {0: 10_000 - upset, 1: upset}


def question(goal: str, price: int, affect: int) -> object:
    rough = round(price, -1)
    return {
        "exact": price,
        "rough": rough,
        "feeling": affect,
        "exact-feeling": (price, affect),
        "rough-feeling": (rough, affect),
    }[goal]


def model(cost: Any = 1) -> Model:
    return Model(
        world={"price": PRICES, "affect": affect},
        latents={"goal": ["exact", "rough", "feeling", "exact-feeling", "rough-feeling"]},
        utterances=list(PRICES),
        meaning=lambda utterance, price: utterance == price,
        qud=question,
        cost={price: cost for price in PRICES if price % 10},
    )


ENTRIES = {
    "hyperbole": Entry(
        model,
        "exaggerated and round prices",
        f"Kao, Wu, Bergen & Goodman (2014), Nonliteral understanding of number words, as in {TEXTBOOK}, "
        "chapter 3",
        {"alpha": 1},
        "L1(price, affect | 10000)",
    )
}
