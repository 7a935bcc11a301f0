"""Long fractions in formulas for people: as the exact decimals that were typed, or else under a name."""

from __future__ import annotations

from collections.abc import Collection

from flint import fmpq

from rsa_exact.algebra.decimals import decimals
from rsa_exact.distributions.labels import number_text
from rsa_exact.render.composing import NamedTerm
from rsa_exact.render.formula import Formula, free_family, name, number, ratio

_PLAIN = 9  # characters of a fraction that is easily read
_LONG = 14  # characters of a fraction that is named
_LONGEST_DECIMAL = 24


def spelled(fraction: str) -> tuple[str, str]:
    """The number exactly, and rounded too if that is hard to read."""
    if len(fraction) <= _PLAIN:
        return fraction, ""
    value = fmpq(fraction)
    if len(typed := number_text(value)) <= _LONGEST_DECIMAL and "/" not in typed:
        return min(fraction, typed, key=len), ""
    return fraction, decimals([value], 6)[0] if len(fraction) > _LONG else ""


class Constants:
    def __init__(self, taken: Collection[str]) -> None:
        self.family = free_family("c", taken)
        self.definitions: list[NamedTerm] = []
        self._names: dict[str, Formula] = {}

    def shortened(self, leaf: Formula) -> Formula:
        if leaf.kind != "number":
            return leaf
        shown = self._positive(leaf.label.lstrip("-"))
        if not leaf.label.startswith("-"):
            return shown
        return number("-" + shown.label) if shown.kind == "number" else ratio(-1, [shown])

    def _positive(self, fraction: str) -> Formula:
        if fraction not in self._names:
            written, rounded = spelled(fraction)
            if not rounded:
                return number(written)
            self._names[fraction] = symbol = name(self.family, len(self._names) + 1)
            self.definitions.append(NamedTerm(symbol, number(written), f"about {rounded}"))
        return self._names[fraction]
