"""Distributions as a program sees them: finite ones, and those that have only a density."""

from __future__ import annotations

import copy
import operator
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from flint import arb, fmpq

from rsa_exact.algebra import arithmetic, nodes
from rsa_exact.algebra.nodes import ONE
from rsa_exact.algebra.weights import all_rational, relative
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.webppl import drift, numbers
from rsa_exact.webppl.calculators import Amount
from rsa_exact.webppl.conversions import to_text
from rsa_exact.webppl.keys import Key, doubt_in, key_of
from rsa_exact.webppl.machine import Value, choose, running, stand_in
from rsa_exact.webppl.numbers import INFINITY, LogSum, Real
from rsa_exact.webppl.operators import identical
from rsa_exact.webppl.serialising import readable, serialize
from rsa_exact.webppl.values import Native, in_key_order, is_object

Shares = tuple[Amount, Sequence[Amount]]  # each probability is the first times one of the second
_FEW = 12  # outcomes of a distribution that is likely to come again, up to a factor


class FiniteDistribution(Native):
    """Distinct values with weights that are zero or known to be positive. Nothing is divided until needed."""

    def __init__(
        self,
        name: str,
        values: list[Value],
        places: dict[Hashable, int],
        weights: Sequence[Amount],
        total: Amount | None = None,
        params: Value = None,
    ) -> None:
        self.name, self.values, self.places, self.weights = name, values, places, weights
        self.params = params
        self.origin: tuple[str, Sequence[Value]] | None = None  # the function that made it, and its arguments
        self.doubt = doubt_in(places) if running().has_doubts else None
        self.is_enclosed = False
        self._total = total
        self._shares: Shares | None = (ONE, weights) if total is ONE else None
        self._probabilities = weights if total is ONE else None
        self._scores: dict[int, Real] = {}  # by place
        self._support: list[Value] | None = None

    @property
    def total(self) -> Amount:
        self._total = self._total or numbers.sum_of(self.weights)
        return self._total

    @property
    def probabilities(self) -> Sequence[Amount]:
        if self._probabilities is None:
            unit, shares = self._shares or self._divide()
            self._probabilities = [numbers.times(unit, share) for share in shares]
        return self._probabilities

    @cached_property
    def title(self) -> str:
        if not self.origin:
            return ""
        name, arguments = self.origin[0], list(self.origin[1])
        while arguments and arguments[-1] is None:
            arguments.pop()
        return f"{name}({shorten(', '.join(map(brief, arguments)), 60)})"

    def named_total(self) -> Amount:
        context = running().context
        if self.origin and running().calculator.is_exact and context.lacks_name(self.total):
            context.name(self.total, "Z", f"the normaliser of {self.title}")
        return self.total

    def draw(self) -> Value:
        if self._support is not None and len(self._support) != len(self.values):
            raise RSAError("the support of this distribution was changed in place", "change a copy of it")
        return choose(self.values, self)

    def enclose(self) -> None:
        """Once a run goes on with balls, formulas become balls here, and not on every path."""
        self.is_enclosed = True
        if type(self.weights) is list and not {fmpq, arb}.issuperset(map(type, self.weights)):
            self.weights = [numbers.sum_of([weight]) for weight in self.weights]
            self._shares = self._probabilities = None

    def renewed(self, values: list[Value]) -> FiniteDistribution:
        """The same distribution over copies of its values."""
        twin = copy.copy(self)
        twin.values, twin._support, twin._probabilities = values, None, self.probabilities
        return twin

    def outcomes(self) -> list[Value]:
        if self.doubt:
            raise self.doubt
        return self.values

    def score(self, value: Value) -> Real:
        key = value if type(value) is str or type(value) is int else key_of(value)
        if doubt := self.doubt or (type(key) is Key and key.doubt):
            raise doubt
        if (place := self.places.get(key)) is None:
            return -INFINITY
        if type(value) is fmpq and value is not self.values[place]:
            drift.compared(operator.eq, value, self.values[place], verdict=True, is_tie=True)
        if (score := self._scores.get(place)) is None:
            score = self._scores[place] = self._score(place)
        return score

    def support(self) -> list[Value]:
        if self.params and self.name != "Categorical":
            return list(self.outcomes())
        if self._support is None:  # WebPPL hands out one array, so a sort of it lasts
            self._support = list(self.outcomes())
        return self._support

    def most_probable(self) -> Value:
        best, is_tied = 0, False
        for place in range(1, len(self.weights)):
            if (order := numbers.compare(self.weights[place], self.weights[best])) == 1:
                best, is_tied = place, False
            is_tied |= order == 0
        if is_tied:
            drift.tied()
        return {"val": self.outcomes()[best], "score": self._score(best)}

    def entropy(self) -> Real:
        chances = [p for _, p in zip(self.outcomes(), self.probabilities) if p]
        terms = [numbers.times(p, numbers.exact(numbers.score_of(p))) for p in chances]
        return numbers.negate(numbers.real(numbers.sum_of(terms)))

    def member(self, name: str) -> Value:
        if name == "params":
            return self.params or {"dist": self.table()}
        if name == "supp" and self.name == "Marginal":
            return self.support()
        if name in ("normalizationConstant", "samples", "sample"):
            raise RSAError(f"{name} belongs to sampling, and this distribution is enumerated")
        if name in ("supp", "marginal", "meta", "norm", "dim"):
            raise RSAError(f"{name} is private to WebPPL's distributions", "use .support() and .score(value)")
        return False if name == "isContinuous" else None

    def text(self) -> str:
        rows = [
            f"    {readable(v)} : {readable(numbers.real(p))}"
            for v, p in zip(self.values, self.probabilities)
        ]
        return "\n".join([f"{self.name}:", *rows])

    def plain(self) -> Value:
        return {"probs": [numbers.real(p) for p in self.probabilities], "support": list(self.outcomes())}

    def table(self) -> Value:
        pairs = zip(self.outcomes(), self.probabilities)
        return in_key_order({to_text(serialize(v)): {"val": v, "prob": numbers.real(p)} for v, p in pairs})

    def _divide(self) -> Shares:
        weights, machine = self.weights, running()
        if machine.calculator.is_exact and len(weights) <= _FEW and not all_rational(weights):
            self._shares = machine.recalled(_in_lowest_terms, weights, tuple(map(id, weights)))
        else:
            self._shares = numbers.raised(self.total, -1), weights
        return self._shares

    def _score(self, place: int) -> Real:
        if not self.weights[place]:
            return -INFINITY
        if len(self.weights) == 1:
            return 0
        unit, shares = self._shares or self._divide()
        probability = numbers.times(unit, shares[place])
        if type(probability) is fmpq:
            return numbers.score_of(probability)
        if type(probability) is not arb and self.origin:
            running().scored[nodes.split(probability)[1]] = probability, self, place
        return LogSum(1, probability, 0, probability)


class Delta(FiniteDistribution):
    """Its score compares with ===, unlike the others'."""

    def score(self, value: Value) -> Real:
        return 0 if identical(value, self.values[0]) else -INFINITY


class Density(Native):
    """A distribution over infinitely many values. It can score one, but not be enumerated."""

    def __init__(self, name: str, params: Value, score: Callable[..., Real] | None) -> None:
        self.name, self.params, self._score = name, params, score

    def draw(self) -> Value:
        if not running().is_inferring and running().stand_ins:
            return stand_in([numbers.HALF])
        raise RSAError(
            f"a draw from {self.name} ({self.name[0].lower() + self.name[1:]}) has infinitely many outcomes",
            f"choose among finitely many values, weighted by Math.exp({self.name}({{...}}).score(value))",
        )

    def score(self, value: Value) -> Real:
        if not self._score:
            raise RSAError(f"the score of {self.name} is not supported")
        return self._score(value)

    def member(self, name: str) -> Value:
        return {"params": self.params, "isContinuous": self.name != "Poisson"}.get(name)


def in_table_order(
    values: list[Value], places: dict[Hashable, int], weights: Sequence[Amount]
) -> tuple[list[Value], dict[Hashable, int], Sequence[Amount]]:
    """WebPPL keeps outcomes in an object, so whole numbers from 0 up come first, and then the others."""
    if int not in map(type, places):
        return values, places, weights
    indices = sorted([key for key in places if type(key) is int and 0 <= key < 2**32 - 1])
    first: dict[Hashable, int] = dict.fromkeys(indices, 0)
    order = (places := first | places).values()
    return [values[at] for at in order], dict(zip(places, range(len(places)))), [weights[at] for at in order]


def brief(value: Value) -> str:
    parts = value.values() if type(value) is dict else value if type(value) is list else ()
    is_long = len(parts) > 5 or any(map(is_object, parts))
    return ("[...]" if type(value) is list else "{...}") if is_long else shorten(readable(value), 50)


def _in_lowest_terms(weights: Sequence[Amount]) -> Shares:
    """Speakers in like situations have proportional weights, and get one formula."""
    weights = relative(_cancelled(weights))
    unit = ONE / next(nodes.split(weight)[0] for weight in weights if weight)
    weights = [arithmetic.scale(unit, weight) for weight in weights]
    return running().recalled(_over_their_sum, weights, tuple(map(nodes.key, weights)))


def _over_their_sum(weights: Sequence[Amount]) -> Shares:
    running().context.name(total := numbers.sum_of(weights), "D", "a normaliser")
    return numbers.raised(total, -1), weights


def _cancelled(weights: Sequence[Amount]) -> Sequence[Amount]:
    """Without the whole powers that all of them have, such as a state's prior."""
    first, *others = [nodes.factors_of(node) if node else () for c, node in map(nodes.split, weights) if c]
    common = [power for power in first if type(power[1]) is int and all(power in other for other in others)]
    if not common:
        return weights
    inverse = numbers.raised(arithmetic.from_factors(common), -1)
    return [numbers.times(weight, inverse) for weight in weights]
