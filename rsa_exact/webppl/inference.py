"""Enumeration: every path of a model once, depth first, each resumed from its last choice."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from flint import fmpq

from rsa_exact.algebra.nodes import ONE
from rsa_exact.support import progress
from rsa_exact.support.errors import ImpossibleError, LimitError, RSAError
from rsa_exact.webppl import drift, quotas
from rsa_exact.webppl.calculators import Amount
from rsa_exact.webppl.conversions import describe, truthy
from rsa_exact.webppl.distributions import FiniteDistribution, in_table_order
from rsa_exact.webppl.keys import key_of
from rsa_exact.webppl.machine import Choice, ImpossiblePath, Machine, Value, outside_infer, running
from rsa_exact.webppl.numbers import LogSum, times, weight_of
from rsa_exact.webppl.values import NUMBERS

_LOOK_AHEAD = 1 << 17  # paths between two estimates of how many there are
_FEWER = "make the model smaller, or sum out a group of choices with an Infer of its own"


def factor(score: Value = None, *_: Value) -> None:
    machine = running()
    if not machine.is_inferring:
        raise outside_infer("factor, condition or observe")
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
        weight = (kind is LogSum and score.weight) or weight_of(score)
        machine.weight = weight if machine.weight is ONE else times(machine.weight, weight)


def condition(holds: Value = None, *_: Value) -> None:
    machine = running()
    if not machine.is_inferring:
        raise outside_infer("factor, condition or observe")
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


class _Enumeration:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.paths, self.next_look = 0, _LOOK_AHEAD
        self.outcomes: list[Value] = []
        self.places: dict[Hashable, int] = {}  # of the outcomes, by key
        self.ends: list[int] = []  # the place of each path's outcome
        self.weights: list[Amount] = []  # of each path

    def run(self, model: Callable[[], Value]) -> FiniteDistribution:
        machine = self.machine
        factors, machine.weight = machine.factors, ONE
        try:
            first = model()
        except ImpossiblePath:
            first = Choice([])
        if type(first) is not Choice:
            first = Choice([first])
        self.follow(first, None, machine.weight)
        if not self.outcomes:
            raise ImpossibleError(
                "every path of this Infer has probability 0", "check its conditions and the arguments given"
            )
        weights, total = self.weights, None
        if len(weights) > len(self.outcomes):
            weights = machine.calculator.add_groups(weights, self.ends, len(self.outcomes))
        if machine.factors == factors:  # the paths only share out the weight of the first choice
            total = first.distribution.named_total() if first.distribution else fmpq(len(first.values))
        return FiniteDistribution("Marginal", *in_table_order(self.outcomes, self.places, weights), total)

    def follow(
        self, choice: Choice, later: Any, reached: Amount, depth: int = 0, done: float = 0, share: float = 1
    ) -> None:
        """Every path from a choice, which was reached with this weight, and from its last value to its first.

        What is left to do after the choice's own steps is a linked list: (step, later steps).
        Its paths are about this `share` of all, and those before it about `done`.
        """
        machine, values, source, places = self.machine, choice.values, choice.distribution, self.places
        store, remembered, count = machine.store, machine.remembered, len(values)
        if depth >= quotas.CHOICES:
            raise LimitError(
                f"a path has more than {quotas.CHOICES:,} random choices, and may never end",
                "bound the recursion with a depth argument",
            )
        for step in choice.steps[::-1]:
            later = step, later
        if source:
            if not source.is_enclosed and not machine.calculator.is_exact:
                source.enclose()
            chances = source.probabilities if depth else source.weights  # the first normaliser would cancel
        else:
            chances, reached = [times(reached, fmpq(1, count)) if depth else reached] * count, ONE

        for index in range(count - 1, -1, -1):
            if not (weight := chances[index]):
                continue
            machine.weight, machine.store, machine.remembered = ONE, store, remembered
            machine.paths += 1
            value, steps = values[index], later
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
                part = share / count
                self.follow(value, steps, weight, depth + 1, done + part * (count - 1 - index), part)
                continue
            key = value if type(value) is str or type(value) is int else key_of(value)
            if (place := places.get(key)) is None:
                place = places[key] = len(places)
                self.outcomes.append(value)
            elif type(value) is fmpq:
                drift.merged(value, self.outcomes[place])
            self.ends.append(place)
            self.weights.append(weight)

        self.paths += count
        machine.spend(count)
        if self.paths > self.next_look and depth:
            self.look_ahead(done + share)

    def look_ahead(self, done: float) -> None:
        """Stop at the limit, and the sooner the further past it the share done so far points."""
        self.next_look += _LOOK_AHEAD
        progress.report(f"enumerating: {self.paths:,} paths")
        if self.paths > quotas.PATHS or self.paths**2 > done * (2 * quotas.PATHS) ** 2:
            raise LimitError(f"this Infer is on course for more than {quotas.PATHS:,} paths", _FEWER)
