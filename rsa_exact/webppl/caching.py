"""Results that are worked out once: `cache`, `mem`, and functions that return a distribution."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from flint import fmpq

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl.conversions import describe
from rsa_exact.webppl.distributions import FiniteDistribution
from rsa_exact.webppl.keys import doubt_in, keys_of
from rsa_exact.webppl.machine import Choice, Procedure, Value, after, current_line, running, stray_draw
from rsa_exact.webppl.values import is_object

_ONE_DRAW = "a cached function makes a random choice, and keeps one value for all paths"


def cache(function: Value = None, *_: Value) -> Procedure:
    """As in WebPPL, one result serves all paths, even if the function draws or reads the store."""
    results: dict[Hashable, Value] = {}
    name, function = getattr(checked(function, "cache"), "unmemoised", ("", function))

    def cached(*arguments: Value) -> Value:
        for argument in arguments:
            if type(argument) is not str and type(argument) is not int:
                key = keys_of(arguments)
                break
        else:
            key = arguments
        if (result := results.get(key)) is not None or key in results:
            return result
        result = function(*arguments) if running().is_inferring else _undrawn(function, arguments)
        if type(result) is Choice:
            if doubt := doubt_in(keys_of(arguments)):  # equal arguments must share the draw
                raise doubt
            running().note(_ONE_DRAW)
            return result.then(lambda value: keep(key, value))
        results[key] = _signed(result, name, arguments)
        return result

    def keep(key: Hashable, value: Value) -> Value:
        running().mutated()
        results[key] = value
        return value

    return cached


def mem(function: Value = None, *_: Value) -> Procedure:
    """One result on each path."""
    checked(function, "mem")

    def remembering(*arguments: Value) -> Value:
        machine, key = running(), (remembering, keys_of(arguments))
        machine.effects += 1
        if doubt := doubt_in(key[1]):
            raise doubt
        if key in machine.remembered:
            return machine.remembered[key]

        def keep(value: Value) -> Value:
            machine.spend(len(machine.remembered) // 64)
            machine.remembered = {**machine.remembered, key: value}
            return value

        return after(_undrawn(function, arguments), keep)

    return remembering


def memoised(name: str, function: Procedure) -> Procedure:
    """A function with an Infer in it. Calls are skipped only where the program cannot tell.

    Objects differ by identity. So a result with objects in it is worked out twice, which shows the ones
    that each call makes anew, and later calls get copies of those.
    """

    def call(*arguments: Value) -> Value:
        machine = running()
        identity = (call, *[a if type(a) is str or type(a) is int else _identity(a) for a in arguments])
        first, second, _ = machine.known.get(identity) or (None, None, None)
        if first and second:
            first.uses += first is second
            return _renewed(first, second)
        before = machine.effects, machine.factors
        result = _signed(function(*arguments), name, arguments)
        if type(result) is FiniteDistribution and before == (machine.effects, machine.factors):
            if not first and not any(map(is_object, result.values)):
                first = result
                first.uses += 1
            machine.know(identity, (first or result, first and result, arguments))
        return result

    wrapper: Any = call
    wrapper.unmemoised = name, function
    return call


def checked(function: Value, user: str) -> Value:
    if not callable(function):
        raise RSAError(
            f"{user} needs a function, and got {describe(function)}", "check the order of arguments"
        )
    return function


def _undrawn(function: Procedure, arguments: tuple[Value, ...]) -> Value:
    """A result to be kept, which therefore must not be a stand-in."""
    draws = (machine := running()).draws
    result = function(*arguments)
    if machine.draws != draws:
        raise stray_draw(machine.drawn_at or current_line())
    return result


def _identity(value: Value) -> Hashable:
    return (value.p, value.q) if type(value) is fmpq else (id(value),)


def _signed(result: Value, name: str, arguments: tuple[Value, ...]) -> Value:
    if name and type(result) is FiniteDistribution and not result.origin:
        result.origin = name, arguments
    return result


def _renewed(first: Value, second: Value) -> Value:
    if first is second:
        return first
    running().spend(1)
    if type(first) is list:
        return list(map(_renewed, first, second))
    if type(first) is dict:
        return dict(zip(first, map(_renewed, first.values(), second.values())))
    if type(first) is FiniteDistribution:
        return first.renewed(_renewed(first.values, second.values))
    return first
