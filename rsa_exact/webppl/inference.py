"""Enumeration: every path of a model once, depth first, each resumed from its last choice."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from flint import fmpq

from rsa_exact import progress
from rsa_exact.algebra.nodes import ONE
from rsa_exact.errors import ImpossibleError, LimitError, RSAError
from rsa_exact.webppl import limits
from rsa_exact.webppl.distributions import Finite, merged
from rsa_exact.webppl.keys import key_of
from rsa_exact.webppl.machine import Choice, ImpossiblePath, Machine, OutsideInferError, Value, running
from rsa_exact.webppl.numbers import times, weight_of
from rsa_exact.webppl.reckoning import Amount
from rsa_exact.webppl.values import NUMBERS, describe, truthy

_LOOK_AHEAD = 1 << 17  # paths between two estimates of how many there are
_FEWER = "make the model smaller, or sum out a group of choices with an Infer of its own"


def factor(score: Value = None, *_: Value) -> None:
    machine = running()
    if not machine.is_inferring:
        raise OutsideInferError.of("factor, condition or observe")
    machine.factors += 1
    kind = type(score)
    if kind is float and score < 0:
        raise ImpossiblePath
    if kind is float or kind not in NUMBERS:
        raise RSAError(
            f"the score given to factor is {describe(score)}",
            "a score is a number or -Infinity; 0 * -Infinity and arithmetic on undefined give NaN",
        )
    if score:
        machine.weight = times(machine.weight, weight_of(score))


def condition(holds: Value = None, *_: Value) -> None:
    machine = running()
    if not machine.is_inferring:
        raise OutsideInferError.of("factor, condition or observe")
    if holds is not True and (holds is False or not truthy(holds)):
        machine.factors += 1
        raise ImpossiblePath


def enumerate_paths(model: Callable[[], Value]) -> Finite:
    machine = running()
    outer = machine.is_inferring, machine.weight, machine.store, machine.remembered, machine.factors
    machine.is_inferring, machine.weight = True, ONE
    try:
        return _Enumeration(machine).run(model)
    finally:
        machine.is_inferring, machine.weight, machine.store, machine.remembered, machine.factors = outer


class _Fork:
    """A choice on the current path, with the values that are still to be tried: the first `left`."""

    __slots__ = ("left", "remembered", "steps", "store", "values", "weight", "weights")

    left: int
    values: Sequence[Value]
    weights: Sequence[Amount] | None
    weight: Amount
    steps: Any  # a linked list: (step, later steps) or None
    store: dict[str, Value]
    remembered: dict[Hashable, Value]


class _Enumeration:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.forks: list[_Fork] = []
        self.first: Choice | None = None

    def run(self, model: Callable[[], Value]) -> Finite:
        machine, forks, factors = self.machine, self.forks, self.machine.factors
        places: dict[Hashable, int] = {}
        values: list[Value] = []
        weights: list[Amount] = []
        groups: list[int] = []
        value: Value = None
        steps: Any = (lambda _: model(), None)
        paths = 0
        reached: Amount
        chance: Amount
        reached = chance = ONE  # the weight up to the last choice, and that of its value
        while True:
            try:
                while steps and type(value) is not Choice:
                    step, steps = steps
                    value = step(value)
            except ImpossiblePath:
                pass
            else:
                weight = times(times(reached, chance), machine.weight)
                if type(value) is Choice:
                    self._fork(value, steps, weight)
                else:
                    key = value if type(value) is str or type(value) is int else key_of(value)
                    if (place := places.get(key)) is None:
                        place = places[key] = len(values)
                        values.append(value)
                    groups.append(place)
                    weights.append(weight)

            while forks:
                fork = forks[-1]
                if not fork.left:
                    forks.pop()
                    continue
                fork.left = index = fork.left - 1
                if chance := ONE if fork.weights is None else fork.weights[index]:
                    break
            else:
                break
            value, steps, reached, machine.weight = fork.values[index], fork.steps, fork.weight, ONE
            machine.store, machine.remembered = fork.store, fork.remembered
            paths += 1
            if not paths % _LOOK_AHEAD:
                self._look_ahead(paths)
            machine.paths += 1

        if not values:
            raise ImpossibleError(
                "every path of this Infer has probability 0", "check its conditions and the arguments given"
            )
        machine.spend(1 + paths)
        if len(weights) > len(values):
            weights = machine.reckoning.add_groups(weights, groups, len(values))
        total = self._total() if machine.factors == factors else None
        return merged("Marginal", dict(zip(places, zip(values, weights))), total)

    def _fork(self, choice: Choice, steps: Any, weight: Amount) -> None:
        machine, fork, source = self.machine, _Fork(), choice.distribution
        for step in reversed(choice.steps):
            steps = step, steps
        fork.values, fork.left, fork.steps = choice.values, len(choice.values), steps
        fork.weight, fork.store, fork.remembered = weight, machine.store, machine.remembered
        if self.first is None:  # all paths share its normaliser, which cancels
            self.first, fork.weights = choice, source and source.weights
        elif source:
            fork.weights = source.probabilities
        else:
            fork.weights, fork.weight = None, times(weight, fmpq(1, fork.left))
        self.forks.append(fork)
        if len(self.forks) > limits.CHOICES:
            raise LimitError(
                f"a path has more than {limits.CHOICES:,} random choices, so the enumeration may never end",
                "bound the recursion with a depth argument",
            )

    def _total(self) -> Amount:
        """Without a factor, the paths share out the weight of the first choice."""
        if not self.first or not (source := self.first.distribution):
            return fmpq(len(self.first.values)) if self.first else ONE
        source.name_total()
        return source.total

    def _look_ahead(self, paths: int) -> None:
        """Stop at the limit, and the sooner the further past it the share done so far points."""
        done, share = 0.0, 1.0
        for fork in self.forks:
            share /= len(fork.values)
            done += share * (len(fork.values) - fork.left - 1)
        progress.report(f"enumerating: {paths:,} paths")
        self.machine.refuel()
        if paths > limits.PATHS or paths**2 > done * (2 * limits.PATHS) ** 2:
            raise LimitError(f"this Infer is on course for more than {limits.PATHS:,} paths", _FEWER)
