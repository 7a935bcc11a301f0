"""The finite distributions that a program can make."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import combinations_with_replacement

from flint import fmpq, fmpz

from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.support.errors import RSAError
from rsa_exact.support.quotas import require
from rsa_exact.webppl import numbers, quotas
from rsa_exact.webppl.calculators import Amount
from rsa_exact.webppl.conversions import describe, elements
from rsa_exact.webppl.distributions import Delta, FiniteDistribution, in_table_order
from rsa_exact.webppl.keys import key_of
from rsa_exact.webppl.library.javascript import is_integer, scalars
from rsa_exact.webppl.library.members import get
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.values import is_finite

_SLACK = fmpq(1, 10**8)  # that WebPPL allows a sum of probabilities
_TRUTHS = [True, False]
_TRUTH_PLACES = {key_of(True): 0, key_of(False): 1}


def weight(value: Value, what: str) -> Amount:
    if type(value) is int and value >= 0:
        return fmpq(value)
    if not is_finite(value):
        raise RSAError(f"{what} is {describe(value)}", "it must be a finite number, 0 or more")
    number = numbers.exact(value)
    if not numbers.is_symbolic(number) and numbers.sign(number) > 0:
        return number
    return running().context.weight(numbers.formula(number), what)


def _weights(values: Value, name: str) -> list[Amount]:
    weights = [weight(value, f"a weight of {name}") for value in scalars(values)]
    if not any(weights):
        raise RSAError(f"{name} has no positive weight", "give it at least one")
    running().spend(len(weights))
    return weights


def _chances(p: Value, name: str) -> list[Amount]:
    return [weight(p, f"the p of {name}"), weight(numbers.subtract(1, p), f"1 - p in {name}")]


def _count(params: Value, name: str) -> int:
    if not is_integer(n := get(params, "n")) or numbers.sign(n) < 1:
        raise RSAError(f"the n of {name} is {describe(n)}", "it must be a whole number, 1 or more")
    count: int = numbers.floor(n)
    require(count, quotas.LENGTH, f"the n of {name}", "use a smaller one")
    return count


def _numbered(
    name: str, weights: Sequence[Amount], params: Value, total: Amount | None = None
) -> FiniteDistribution:
    values = list(range(len(weights)))
    return FiniteDistribution(name, values, dict(zip(values, values)), weights, total, params)


def _pooled(
    name: str, values: Sequence[Value], weights: Sequence[Amount], params: Value
) -> FiniteDistribution:
    places: dict[Hashable, int] = {}
    groups = [places.setdefault(key_of(value), len(places)) for value in values]
    firsts = dict(zip(groups[::-1], values[::-1]))
    if len(places) < len(values):
        weights = running().calculator.add_groups(weights, groups, len(places))
    table = [firsts[place] for place in range(len(places))], places, weights
    if name == "Categorical":
        table = in_table_order(*table)
    return FiniteDistribution(name, *table, None, params)


def bernoulli(params: Value) -> FiniteDistribution:
    chances = _chances(get(params, "p"), "Bernoulli")
    return FiniteDistribution("Bernoulli", _TRUTHS, _TRUTH_PLACES, chances, ONE, params)


def categorical(params: Value) -> FiniteDistribution:
    """Models make the same prior on every path, so it is remembered by its two arrays."""
    given = params if type(params) is dict else {}
    ps, vs = given.get("ps"), given.get("vs")
    distribution = running().recalled(_categorical, (ps, vs), (_identity(ps), _identity(vs)))
    distribution.uses += 1
    return distribution


def _categorical(arrays: tuple[Value, Value]) -> FiniteDistribution:
    ps, vs = arrays
    values = elements(vs, "the vs of Categorical")
    ps = [1] * len(values) if ps is None else ps
    weights = _weights(ps, "Categorical")
    if len(weights) != len(values):
        raise RSAError(
            f"Categorical has {len(weights)} ps and {len(values)} vs", "give one weight for each value"
        )
    return _pooled("Categorical", values, weights, {"ps": ps, "vs": vs})


def _identity(values: Value) -> Hashable:
    """A short array is often made anew from the same elements."""
    return tuple(map(id, values)) if type(values) is list and len(values) < 20 else id(values)


def discrete(params: Value) -> FiniteDistribution:
    return _numbered("Discrete", _weights(get(params, "ps"), "Discrete"), params)


def random_integer(params: Value) -> FiniteDistribution:
    running().spend(count := _count(params, "RandomInteger"))
    return _numbered("RandomInteger", [ONE] * count, params, fmpq(count))


def delta(params: Value) -> FiniteDistribution:
    return Delta("Delta", [value := get(params, "v")], {key_of(value): 0}, [ONE], ONE, params)


def _chance_of_counts(chances: Sequence[Amount], counts: Sequence[int]) -> Amount:
    ways, trials = fmpz(1), 0
    for count in counts:
        trials += count
        ways *= fmpz.bin_uiui(trials, count)
    running().spend(10 + trials // 8)
    return reduce(numbers.times, map(numbers.raised, chances, counts), fmpq(ways))


def binomial(params: Value) -> FiniteDistribution:
    chances, n = _chances(get(params, "p"), "Binomial"), _count(params, "Binomial")
    running().spend(n)
    return _numbered("Binomial", _Binomial(chances, n), params, ONE)


class _Binomial(Sequence[Amount]):
    """Each weight is worked out when it is needed: to observe a count takes only one."""

    def __init__(self, chances: Sequence[Amount], trials: int) -> None:
        self.chances, self.trials = chances, trials
        self.weights: dict[int, Amount] = {}

    def __len__(self) -> int:
        return self.trials + 1

    def __getitem__(self, count: Value) -> Value:
        if count > self.trials:
            raise IndexError(count)
        if count not in self.weights:
            self.weights[count] = _chance_of_counts(self.chances, (count, self.trials - count))
        return self.weights[count]


def multinomial(params: Value) -> FiniteDistribution:
    weights, n = _weights(get(params, "ps"), "Multinomial"), _count(params, "Multinomial")
    kinds, total = range(len(weights)), numbers.sum_of(weights)
    excess = numbers.subtract(total, 1)
    if not numbers.is_symbolic(total) and numbers.compare(numbers.absolute(excess), _SLACK) != -1:
        raise RSAError(f"the ps of Multinomial add up to {describe(numbers.real(total))}", "normalize them")
    running().allocate(n * len(kinds))
    running().allocate(math.comb(n + len(kinds) - 1, n) * n * len(kinds))
    values = [
        [draws.count(kind) for kind in sorted(kinds, key=str)]
        for draws in combinations_with_replacement(kinds, n)
    ]
    chances = [numbers.times(share, numbers.raised(total, -1)) for share in weights]
    return _pooled("Multinomial", values, [_chance_of_counts(chances, counts) for counts in values], params)


def mixture(params: Value) -> FiniteDistribution:
    parts, shares = elements(get(params, "dists"), "Mixture"), _weights(get(params, "ps"), "Mixture")
    if len(parts) != len(shares) or not all(isinstance(part, FiniteDistribution) for part in parts):
        raise RSAError("Mixture needs finite distributions, and one weight for each")
    weights = [
        numbers.times(share, p) if p else ZERO
        for part, share in zip(parts, shares)
        for p in part.probabilities
    ]
    return _pooled("Mixture", [value for part in parts for value in part.values], weights, params)


# Each with the parameters that its lower-case function takes in order, as in binomial(p, n).
FAMILIES = {
    "Bernoulli": (bernoulli, ("p",)),
    "Binomial": (binomial, ("p", "n")),
    "Categorical": (categorical, ("ps", "vs")),
    "Delta": (delta, ("v",)),
    "Discrete": (discrete, ("ps",)),
    "Mixture": (mixture, ("dists", "ps")),
    "Multinomial": (multinomial, ("ps", "n")),
    "RandomInteger": (random_integer, ("n",)),
}
