"""A gradable adjective: "expensive" is true from a threshold on, and the listener infers the threshold."""

from fractions import Fraction
from functools import partial
from typing import Any

from rsa_exact.algebra.exact import exp
from rsa_exact.catalogue import ITEMS, TEXTBOOK, Entry, data
from rsa_exact.model.model import Model


def meaning(utterance: str, price: float, theta: float) -> bool:
    return utterance == "" or price >= theta


def model(item: str, cost: Any = 1) -> Model:
    prior = {
        _label(Fraction(row["price"])): row["weight"] for row in data("prices.csv") if row["item"] == item
    }
    prices = list(prior)
    # A measured price is the middle of its bin, and a threshold is a bin's lower edge.
    offset = 0 if item == "book" else Fraction(prices[1] - prices[0]) / 2
    return Model(
        world={"price": prior},
        latents={"theta": [_label(Fraction(price) - offset) for price in prices]},
        utterances={"expensive": exp(-cost), "": 1},
        meaning=meaning,
    )


def _label(price: Fraction) -> float:
    """Prices are whole or halves, which floats hold exactly."""
    return int(price) if price.denominator == 1 else float(price)


ENTRIES = {
    f"expensive-{item}": Entry(
        partial(model, item),
        f"a threshold adjective, with {item.replace('-', ' ')} prices",
        f"Lassiter & Goodman (2013), as in {TEXTBOOK}",
        {"alpha": 1},
        "L1(price | expensive)",
    )
    for item in ITEMS
}
