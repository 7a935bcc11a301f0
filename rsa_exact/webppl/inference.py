"""Enumeration: every path of a model once, depth first, each resumed from its last choice."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import length_hint
from typing import Any

from flint import fmpq

from rsa_exact.algebra.nodes import ONE
from rsa_exact.support import progress
from rsa_exact.support.errors import ImpossibleError, LimitError, RSAError
from rsa_exact.webppl import drift, quotas
from rsa_exact.webppl.calculators import Amount
from rsa_exact.webppl.distributions import FiniteDistribution, in_table_order
from rsa_exact.webppl.keys import key_of
from rsa_exact.webppl.machine import Choice, ImpossiblePath, Machine, OutsideInferError, Value, running
from rsa_exact.webppl.numbers import LogSum, times, weight_of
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
    if kind is LogSum or score:
        weight = score.weight if kind is LogSum and score.weight is not None else weight_of(score)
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
        return _Enumeration().run(machine, model)
    finally:
        machine.is_inferring, machine.weight, machine.store, machine.remembered, machine.factors = outer


# A choice on the current path, and the state in which the path reached it: the places not yet tried, the
# values, their chances, what is left to do as a linked list (step, later steps), the weight, the two dicts.
_Fork = tuple[Iterator[int], Sequence[Value], Any, Any, Amount, dict[str, Value], dict[Hashable, Value]]


class _Enumeration:
    first: Choice | None = None
    paths, next_look = 0, _LOOK_AHEAD

    def run(self, machine: Machine, model: Callable[[], Value]) -> FiniteDistribution:
        factors, start = machine.factors, (lambda _: model(), None)
        forks: list[_Fork] = [(iter((0,)), (None,), None, start, ONE, machine.store, machine.remembered)]
        places: dict[Hashable, int] = {}
        outcomes: list[Value] = []
        weights: list[Amount] = []
        groups: list[int] = []
        while forks:
            untried, values, chances, first_steps, reached, store, remembered = forks[-1]
            for index in untried:
                if (weight := ONE if chances is None else chances[index]) is not ONE and not weight:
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
                if reached is not ONE:
                    weight = times(reached, weight)
                if machine.weight is not ONE:
                    weight = times(weight, machine.weight)
                if type(value) is Choice:
                    forks.append(self._fork(machine, value, steps, weight))
                    if len(forks) > quotas.CHOICES + 1:
                        raise LimitError(
                            f"a path has more than {quotas.CHOICES:,} random choices, and may never end",
                            "bound the recursion with a depth argument",
                        )
                    break
                key = value if type(value) is str or type(value) is int else key_of(value)
                if (place := places.get(key)) is None:
                    place = places[key] = len(outcomes)
                    outcomes.append(value)
                elif type(value) is fmpq:
                    drift.merged(value, outcomes[place])
                groups.append(place)
                weights.append(weight)
            else:
                forks.pop()
                self.paths += len(values)
                machine.fuel -= len(values)
                if machine.fuel < 0:
                    machine.refuel()
                if self.paths > self.next_look and forks:
                    self._look_ahead(forks)

        if not outcomes:
            raise ImpossibleError(
                "every path of this Infer has probability 0", "check its conditions and the arguments given"
            )
        if len(weights) > len(outcomes):
            weights = machine.calculator.add_groups(weights, groups, len(outcomes))
        total = self._total() if machine.factors == factors else None
        return FiniteDistribution("Marginal", *in_table_order(outcomes, places, weights), total)

    def _fork(self, machine: Machine, choice: Choice, steps: Any, weight: Amount) -> _Fork:
        for step in choice.steps[::-1]:
            steps = step, steps
        values, source = choice.values, choice.distribution
        if source and not source.is_enclosed and not machine.calculator.is_exact:
            source.enclose()
        if self.first is None:  # all paths share its normaliser, which cancels
            self.first, chances = choice, source and source.weights
        elif source:
            chances = source.probabilities
        else:
            chances, weight = None, times(weight, fmpq(1, len(values)))
        untried = iter(range(len(values) - 1, -1, -1))
        return untried, values, chances, steps, weight, machine.store, machine.remembered

    def _total(self) -> Amount:
        """Without a factor, the paths share out the weight of the first choice."""
        if not self.first or not (source := self.first.distribution):
            return fmpq(len(self.first.values)) if self.first else ONE
        source.name_total()
        return source.total

    def _look_ahead(self, forks: list[_Fork]) -> None:
        """Stop at the limit, and the sooner the further past it the share done so far points."""
        done, share = 0.0, 1.0
        for untried, values, *_ in forks:
            share /= len(values)
            done += share * (len(values) - length_hint(untried) - 1)
        self.next_look += _LOOK_AHEAD
        progress.report(f"enumerating: {self.paths:,} paths")
        if self.paths > quotas.PATHS or self.paths**2 > (done + share) * (2 * quotas.PATHS) ** 2:
            raise LimitError(f"this Infer is on course for more than {quotas.PATHS:,} paths", _FEWER)
