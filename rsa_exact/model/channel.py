"""What is heard when something is said."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rsa_exact.algebra.arithmetic import add, mul
from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.distributions.labels import quoted
from rsa_exact.model.priors import Priors


class Channel:
    def __init__(self, source: Callable[..., Any] | None, agent: str, priors: Priors) -> None:
        self.is_noisy = source is not None
        self.heard: list[Mapping[int, Number]] = []  # for each utterance, the chance of each that is heard
        if source is not None:
            function = priors.function(source, f"the channel of {agent}", ["utterance"])
            for said in priors.values["utterance"]:
                what = f"{function.role} for {quoted(said)}"
                self.heard.append(priors.chances(function({"utterance": said}), priors.sayable, what))

    def likelihood(self, heard: int, of_saying: Callable[[int], Sequence[Number]]) -> Sequence[Number]:
        """In each cell, the sum over what may have been said."""
        if not self.is_noisy:
            return of_saying(heard)
        sources = [(chances[heard], said) for said, chances in enumerate(self.heard) if heard in chances]
        if not sources:
            return [ZERO] * len(of_saying(heard))
        columns = [[mul(chance, value) for value in of_saying(said)] for chance, said in sources]
        return list(map(add, zip(*columns)))
