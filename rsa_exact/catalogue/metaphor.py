"""Calling John a whale, to convey one of his features."""

from typing import Any

from rsa_exact.catalogue import Entry, data
from rsa_exact.model.model import Model

FEATURES = ("large", "graceful", "majestic")


def features(category: str) -> dict[tuple[int, ...], str]:
    rows = [row for row in data("features.csv") if row["category"] == category]
    return {tuple(int(row[name]) for name in FEATURES): row["weight"] for row in rows}


def meaning(utterance: str, category: str) -> bool:
    return utterance == category


def question(goal: str, large: int, graceful: int, majestic: int) -> int:
    return (large, graceful, majestic)[FEATURES.index(goal)]


def model(p_whale: Any = 0.01, w_large: Any = 1, w_graceful: Any = 1, w_majestic: Any = 1) -> Model:
    return Model(
        world={"category": {"whale": p_whale, "person": 1 - p_whale}, FEATURES: features},
        latents={"goal": dict(zip(FEATURES, (w_large, w_graceful, w_majestic)))},
        utterances=["whale", "person"],
        meaning=meaning,
        qud=question,
        literal_prior={"category": ["whale", "person"]},
        domains={"p_whale": (0, 1)},
    )


ENTRIES = {
    "metaphor": Entry(
        model,
        "John is a whale",
        "Kao, Bergen & Goodman (2014), as presented by Ashqar, Sizemore, Telahun & Torres",
        {"alpha": 3},
        "L1(category, large, graceful, majestic | whale)",
    )
}
