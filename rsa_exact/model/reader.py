"""Reads the numbers that a model's parts give, with its parameters set, and guards what they assume."""

from __future__ import annotations

import numbers
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

from flint import fmpq

from rsa_exact.algebra.exact import guards_of
from rsa_exact.algebra.guards import singularities
from rsa_exact.algebra.literals import NotANumberError
from rsa_exact.algebra.nodes import ONE, ZERO, Node, Number, is_constant, key, parameters_of, walk
from rsa_exact.algebra.reading import computed_in, is_truth, read, read_number
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.context import Context, EdgeError
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.support.errors import RSAError


class Reader:
    """It is also the `Scope` of the model's functions."""

    def __init__(self, context: Context, settings: Mapping[str, Number], alpha: Number | None) -> None:
        self.context, self.settings, self.alpha = context, settings, alpha
        self._substitution = Substitution(settings)
        self._weights: dict[Hashable, Number] = {key(ONE): ONE, key(ZERO): ZERO}
        # By type first, since 0.1 and Fraction(0.1) are equal in Python and are read differently.
        self._typed: dict[type, dict[Any, Number]] = defaultdict(dict)
        self._guarded: set[Node] = set()

    def number(self, value: object, what: str) -> Number:
        number = self._absorbed(value, read_number(value, what), lambda: what)
        if is_constant(number):
            return number
        result = self._set(number, what)
        for guard in singularities([number, result], self._is_guarded):
            self.context.assume(guard._replace(number=self._set(guard.number, what)), what)
        self._guarded.update(walk([number, result], self._is_guarded))
        return result

    def settle_sign(self, number: Number) -> int | None:
        return self.context.settle_sign(self._set(number, "a comparison"))

    def rounded(self, number: Number, computed: str | None, what: str) -> Number:
        return self.context.rounded(number, computed, what)

    def require_alpha(self, alpha: Number, what: str) -> None:
        self.context.require_alpha(self._set(alpha, what), what)

    def weight(self, value: object, what: Callable[[], str]) -> Number:
        """A checked weight. Equal weights are one object, so `id` tells them apart quickly."""
        typed = self._typed.get(type(value))
        if typed and (known := typed.get(value)) is not None:
            return known
        try:
            number = self._absorbed(value, read(value), what)
        except NotANumberError:
            number = read_number(value, what())  # raises, and says where
        if (known := self._weights.get(key(number))) is None:
            is_plain = isinstance(number, fmpq) and number > ZERO
            known = number if is_plain else self.context.weight(self.number(number, what()), what())
            known = self._weights[key(number)] = self._weights.setdefault(key(known), known)
        if isinstance(value, str | numbers.Number) or is_truth(value):
            self._typed[type(value)][value] = known
        return known

    def weights(self, values: Sequence[object], what: Callable[[int], str]) -> list[Number]:
        kinds = set(map(type, values))
        if len(kinds) == 1 and (typed := self._typed.get(kinds.pop())):
            try:
                return list(map(typed.__getitem__, values))
            except KeyError:
                pass  # a value that has not been read before
        return [self.weight(value, partial(what, index)) for index, value in enumerate(values)]

    def adopt(self, value: object) -> object:
        """Take on the assumptions and the names of a distribution that was made elsewhere."""
        if not isinstance(value, Distribution) or value.context is self.context:
            return value
        theirs, ours = value.context, self.context
        for name, (number, what, positive) in list(theirs.guards.items()):
            if name not in ours.guards:
                number = self.number(number, what)
                if positive and not ours.weight(number, what):
                    raise EdgeError(
                        f"{what} is 0 at these settings, in a distribution derived for a positive one",
                        "give the number where that distribution is made, in place of a symbol",
                    )
                if not positive and not is_constant(number):
                    ours.guard(number, what, positive=False)
        if not ours.nudge.direction:
            ours.computed.update(theirs.computed)
        if theirs.terms is not ours.terms:
            for node, term in list(theirs.terms.items()):
                ours.terms.setdefault(node, term)
        return value

    def _absorbed(self, value: object, number: Number, what: Callable[[], str]) -> Number:
        """The value's number, once its own guards and its computed float are on record."""
        for guard in guards_of(value):
            if (key(guard.number), guard.positive) not in self.context.guards:
                self.context.assume(guard._replace(number=self._set(guard.number, what())), what())
        computed = computed_in(value)
        return self.context.rounded(number, computed, what()) if computed else number

    def _is_guarded(self, node: Node) -> bool:
        return not node.parameters or node in self._guarded or node in self.context.terms

    def _set(self, number: Number, what: str) -> Number:
        names = parameters_of([number])
        if self.alpha is None and "alpha" in names:
            raise RSAError(f"{what} uses alpha, which is infinite", "use a parameter of another name there")
        self.context.parameters.update(filter(str.isidentifier, names))  # no placeholders of the equations
        try:
            return self._substitution([number])[0] if self.settings else number
        except RSAError as error:
            raise type(error)(f"{what}: {error.message}", error.hint) from None
