"""Enumeration: every path of a model once, depth first, each resumed from its last choice."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import length_hint
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.nodes import ONE
from rsa_exact.support import progress
from rsa_exact.support.errors import ImpossibleError, LimitError, RSAError
from rsa_exact.webppl import quotas
from rsa_exact.webppl.calculators import Amount
from rsa_exact.webppl.distributions import FiniteDistribution, merged
from rsa_exact.webppl.keys import key_of
from rsa_exact.webppl.machine import Choice, ImpossiblePath, Machine, OutsideInferError, Value, running
from rsa_exact.webppl.numbers import Score, times, weight_of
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
            "a score is a number or -Infinity; NaN comes of undefined, or of 0 * -Infinity as at alpha = 0",
        )
    if score:
        weight = (kind is Score and score.weight) or weight_of(score)
        machine.weight = weight if machine.weight is ONE else times(machine.weight, weight)


def condition(holds: Value = None, *_: Value) -> None:
    machine = running()
    if not machine.is_inferring:
        raise OutsideInferError.of("factor, condition or observe")
    if holds is not True and (holds is False or not truthy(holds)):
        machine.factors += 1
        raise ImpossiblePath


def enumerate_paths(model: Callable[[], Value]) -> FiniteDistribution:
    machine = running()
    outer = machine.is_inferring, machine.weight, machine.store, machine.remembered, machine.factors
    machine.is_inferring = True
    try:
        return _Enumeration(machine).run(model)
    finally:
        machine.is_inferring, machine.weight, machine.store, machine.remembered, machine.factors = outer


class _Fork(NamedTuple):
    """A choice on the current path, and the state in which the path reached it."""

    untried: Iterator[int]
    values: Sequence[Value]
    chances: Sequence[Amount] | None
    steps: Any  # what is left to do, as a linked list: (step, later steps) or None
    weight: Amount
    store: dict[str, Value]
    remembered: dict[Hashable, Value]


class _Enumeration:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.forks: list[_Fork] = []
        self.first: Choice | None = None
        self.paths = 0
        self.next_look = _LOOK_AHEAD

    def run(self, model: Callable[[], Value]) -> FiniteDistribution:
        machine, forks, factors = self.machine, self.forks, self.machine.factors
        places: dict[Hashable, int] = {}
        outcomes: list[Value] = []
        weights: list[Amount] = []
        groups: list[int] = []
        self._push([None], None, (lambda _: model(), None), ONE)
        while forks:
            untried, values, chances, first_steps, reached, store, remembered = forks[-1]
            for index in untried:
                if not (chance := ONE if chances is None else chances[index]):
                    continue
                machine.weight, machine.store, machine.remembered = ONE, store, remembered
                machine.paths += 1
                value, steps = values[index], first_steps
                try:
                    while steps and type(value) is not Choice:
                        step, steps = steps
                        value = step(value)
                except ImpossiblePath:
                    continue
                weight = times(times(reached, chance), machine.weight)
                if type(value) is Choice:
                    self._fork(value, steps, weight)
                    break
                key = value if type(value) is str or type(value) is int else key_of(value)
                if (place := places.get(key)) is None:
                    place = places[key] = len(outcomes)
                    outcomes.append(value)
                groups.append(place)
                weights.append(weight)
            else:
                forks.pop()
                self.paths += len(values)
                machine.spend(len(values))
                if self.paths > self.next_look and forks:
                    self._look_ahead()

        if not outcomes:
            raise ImpossibleError(
                "every path of this Infer has probability 0", "check its conditions and the arguments given"
            )
        if len(weights) > len(outcomes):
            weights = machine.calculator.add_groups(weights, groups, len(outcomes))
        total = self._total() if machine.factors == factors else None
        return merged("Marginal", dict(zip(places, zip(outcomes, weights))), total)

    def _fork(self, choice: Choice, steps: Any, weight: Amount) -> None:
        for step in reversed(choice.steps):
            steps = step, steps
        source = choice.distribution
        if self.first is None:  # all paths share its normaliser, which cancels
            self.first = choice
            self._push(choice.values, source and source.weights, steps, weight)
        elif source:
            self._push(choice.values, source.probabilities, steps, weight)
        else:
            self._push(choice.values, None, steps, times(weight, fmpq(1, len(choice.values))))
        if len(self.forks) > quotas.CHOICES + 1:
            raise LimitError(
                f"a path has more than {quotas.CHOICES:,} random choices, so the enumeration may never end",
                "bound the recursion with a depth argument",
            )

    def _push(self, values: Sequence[Value], chances: Any, steps: Any, weight: Amount) -> None:
        untried, machine = reversed(range(len(values))), self.machine
        self.forks.append(_Fork(untried, values, chances, steps, weight, machine.store, machine.remembered))

    def _total(self) -> Amount:
        """Without a factor, the paths share out the weight of the first choice."""
        if not self.first or not (source := self.first.distribution):
            return fmpq(len(self.first.values)) if self.first else ONE
        source.name_total()
        return source.total

    def _look_ahead(self) -> None:
        """Stop at the limit, and the sooner the further past it the share done so far points."""
        done, share = 0.0, 1.0
        for fork in self.forks:
            share /= len(fork.values)
            done += share * (len(fork.values) - length_hint(fork.untried) - 1)
        self.next_look += _LOOK_AHEAD
        progress.report(f"enumerating: {self.paths:,} paths")
        if self.paths > quotas.PATHS or self.paths**2 > (done + share) * (2 * quotas.PATHS) ** 2:
            raise LimitError(f"this Infer is on course for more than {quotas.PATHS:,} paths", _FEWER)
