"""Python functions as a program's functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from rsa_exact.support.errors import RSAError, unknown
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.values import Native

Function = Callable[..., Value]
_TAKES_ANY_NUMBER = 0x04  # inspect.CO_VARARGS


def native(function: Any) -> Value:
    """Missing arguments are undefined, and extra ones are dropped. Any other value stays as it is."""
    if not hasattr(function, "__code__"):
        return function
    count, is_open = function.__code__.co_argcount, function.__code__.co_flags & _TAKES_ANY_NUMBER
    if is_open and len(function.__defaults__ or ()) == count:
        return function
    padding = (None,) * count

    def call(*arguments: Value) -> Value:
        if len(arguments) < count or (len(arguments) > count and not is_open):
            arguments = (arguments + padding)[:count]
        result = function(*arguments)
        if (type(result) is list or type(result) is dict or type(result) is str) and len(result) > 32:
            running().allocate(len(result))
        return result

    return call


def natives(functions: Mapping[str, Any]) -> dict[str, Value]:
    return {name: native(function) for name, function in functions.items()}


def refused(what: str, hint: str) -> Function:
    def refuse(*_: Value) -> Value:
        raise RSAError(what, hint)

    return refuse


class Module(Native):
    """An object such as Math. A member that we lack is an error, since WebPPL may well have it."""

    def __init__(self, name: str, members: Mapping[str, Any]) -> None:
        self.name, self.members = name, natives(members)

    def member(self, name: str) -> Value:
        if name not in self.members:
            raise unknown(
                "or unsupported name", f"{self.name}.{name}", (f"{self.name}.{m}" for m in self.members)
            )
        return self.members[name]


class CallableModule(Module):
    """A function that has members too, such as Number."""

    def __init__(self, name: str, function: Function, members: Mapping[str, Any]) -> None:
        super().__init__(name, members)
        self.function = native(function)

    def __call__(self, *arguments: Value) -> Value:
        return self.function(*arguments)
