"""Fields and methods: all that `a.b` and `a[b]` can reach."""

from __future__ import annotations

from functools import partial

from flint import fmpq

from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.webppl import drift
from rsa_exact.webppl.conversions import Caption, describe, has, to_text
from rsa_exact.webppl.distributions import FiniteDistribution
from rsa_exact.webppl.library.methods import METHODS
from rsa_exact.webppl.library.natives import JavaScriptFunction
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.values import Native, in_key_order, is_index, is_missing, is_object


def get(owner: Value, key: Value) -> Value:
    kind = type(owner)
    if kind is dict and type(key) is str:
        return owner.get(key)
    if type(key) is fmpq:
        drift.used_as_key(key)
    if kind is dict:
        return owner.get(to_text(key))
    if kind is list or kind is str:
        if type(key) is not int:
            if key == "length":
                return len(owner)
            if not is_index(key := to_text(key)):
                return _method(owner, key)
            key = int(key)
        return owner[key] if 0 <= key < len(owner) else None
    if kind is Caption:
        raise owner.refusal()
    if is_missing(owner):
        raise RSAError(
            f"cannot read {describe(key)} of {describe(owner)}",
            "look for a misspelt field, a missing argument, or a var that is used in its own declaration",
        )
    return _method(owner, key := to_text(key)) or (owner.member(key) if isinstance(owner, Native) else None)


def _method(owner: Value, name: str) -> Value:
    method = METHODS.get(type(owner), {}).get(name)
    return method and JavaScriptFunction(f"(...).{name}", partial(method, owner))


def invoke(owner: Value, key: Value, *arguments: Value) -> Value:
    """owner.key(arguments), which WebPPL leaves to JavaScript."""
    kind, name = type(owner), key if type(key) is str else to_text(key)
    if kind in METHODS and (method := METHODS[kind].get(name)) and not (kind is dict and name in owner):
        return method(owner, *arguments)
    if isinstance(function := get(owner, name), JavaScriptFunction):
        return function.run(*arguments)
    if callable(function) or callable(owner):
        raise RSAError(
            f"WebPPL does not run its own function when it is called as a method, as {shorten(name)} is here",
            "bind it to a var and call that: var f = object.name; f(x)",
        )
    raise RSAError(
        f"{describe(owner)} has no method {shorten(name)}", "docs/webppl.md lists the supported methods"
    )


def score(owner: Value, value: Value) -> Value:
    """owner.score(value), which models call more than anything else."""
    return owner.score(value) if type(owner) is FiniteDistribution else invoke(owner, "score", value)


def is_in(key: Value, owner: Value) -> bool:
    """key in owner"""
    if not is_object(owner):
        raise RSAError(f"`in` looks among the keys of an object, not in {describe(owner)}", "use _.includes")
    return has(key, owner) or get(owner, key) is not None


def store() -> dict[str, Value]:
    machine = running()
    machine.effects += 1
    return machine.store


def put(key: Value, value: Value) -> Value:
    """globalStore[key] = value"""
    machine, name = running(), to_text(key)
    machine.spend(len(machine.store) // 64)
    changed = {**store(), name: value}
    machine.store = in_key_order(changed) if is_index(name) else changed
    return value


def stray_return() -> None:
    raise RSAError("return stands outside a function", "a program's value is that of its last statement")
