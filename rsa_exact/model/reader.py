"""Reads the numbers that a model's parts give, with its parameters set."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any

from flint import fmpq

from rsa_exact.algebra.nodes import ONE, ZERO, Number, key, parameters_of
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.context import Context
from rsa_exact.distribution import Distribution, read_number

_PLAIN = (int, float, str, Fraction)


class Reader:
    def __init__(self, context: Context, settings: Mapping[str, Number]) -> None:
        self.context = context
        self.settings = settings
        self._substitution = Substitution(settings)
        self._weights: dict[Hashable, Number] = {key(ONE): ONE, key(ZERO): ZERO}
        self._plain: dict[tuple[type, Any], Number] = {}

    def number(self, value: object, what: str) -> Number:
        number = read_number(value, what)
        if isinstance(number, fmpq):
            return number
        self.context.parameters.update(parameters_of([number]))
        return self._substitution([number])[0] if self.settings else number

    def weight(self, value: object, what: Callable[[], str]) -> Number:
        """A checked weight. Equal weights are one object, so `id` tells them apart quickly."""
        is_plain = isinstance(value, _PLAIN)
        if is_plain and (known := self._plain.get((type(value), value))) is not None:
            return known
        place = what()
        number = self.number(value, place)
        if (known := self._weights.get(key(number))) is None:
            known = self._weights[key(number)] = self.context.weight(number, place)
        if is_plain:
            self._plain[type(value), value] = known
        return known

    def adopt(self, value: object) -> object:
        """A distribution made elsewhere, with this model's settings, and its assumptions made this model's."""
        if not isinstance(value, Distribution) or value.context is self.context:
            return value
        for guard in value.context.guards.values():
            if guard.positive and not self.weight(guard.number, lambda: guard.what):  # noqa: B023
                value.context.substituted(self._substitution)  # raises: its formulas may not hold here
        if value.context.terms is not self.context.terms:
            self.context.terms.update(value.context.terms)
        return value
