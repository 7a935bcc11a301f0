"""The threshold model with its cost inside alpha. The catalogue's has it outside."""

from typing import Any

from rsa_exact import Model, load


def model(item: str = "book", cost: Any = 1) -> Model:
    return load(f"expensive-{item}").replace(utterances=["expensive", ""], cost={"expensive": cost})
