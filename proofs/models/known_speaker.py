"""The politeness model for a speaker whose weight on informing, phi, is known."""

from typing import Any

from rsa_exact import Distribution, Model, Speaker, load


def model(phi: Any = 0.5) -> Model:
    def kindness(listener: Distribution) -> object:
        return listener.mean("state") * 5 * (1 - phi) / 4

    speaker = Speaker(informativity=phi, utility=kindness)
    return load("politeness").replace(latents={}, agents={"S1": speaker}, domains={"phi": (0, 1)})
