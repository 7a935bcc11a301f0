"""Python functions as a program's functions."""

from __future__ import annotations

from collections.abc import Mapping
from types import FunctionType
from typing import Any

from rsa_exact.support.errors import RSAError, unknown
from rsa_exact.webppl.machine import Procedure, Value, running
from rsa_exact.webppl.values import Native

_TAKES_ANY_NUMBER = 0x04  # inspect.CO_VARARGS
_SIZED = frozenset([list, dict, str])


def native(function: Any) -> Value:
    """Missing arguments are undefined, and extra ones are dropped. Any other value stays as it is."""
    if not isinstance(function, FunctionType):
        return function
    count, is_open = function.__code__.co_argcount, function.__code__.co_flags & _TAKES_ANY_NUMBER
    if is_open and len(function.__defaults__ or ()) == count:  # written so, to save this call
        return function
    padding = (None,) * count

    def call(*arguments: Value) -> Value:
        if len(arguments) != count and (not is_open or len(arguments) < count):
            arguments = (arguments + padding)[:count]
        result = function(*arguments)
        if type(result) in _SIZED and len(result) > 32:
            running().allocate(len(result))
        return result

    return call


def natives(functions: Mapping[str, Any]) -> dict[str, Value]:
    return {name: native(function) for name, function in functions.items()}


def refused(what: str, hint: str) -> Procedure:
    def refuse(*_: Value) -> Value:
        raise RSAError(what, hint)

    return refuse


class Namespace(Native):
    """An object such as Math. A member that we lack is an error, since WebPPL may well have it."""

    def __init__(self, name: str, members: Mapping[str, Any]) -> None:
        self.name, self.members = name, dict(members)
        for key, value in members.items():
            if isinstance(value, FunctionType):
                self.members[key] = JavaScriptFunction(f"{name}.{key}".removeprefix("_top."), value)

    def member(self, name: str) -> Value:
        if name not in self.members:
            known = [f"{self.name}.{key}" for key in self.members]
            raise unknown("or unsupported name", f"{self.name}.{name}", known)
        return self.members[name]


class JavaScriptFunction(Namespace):
    """WebPPL hands a plain call its store, continuation and address first, so only a method call works."""

    def __init__(self, name: str, function: Any, members: Mapping[str, Any] | None = None) -> None:
        super().__init__(name, members or {})
        self.function, self.run = function, native(function)

    def __call__(self, *_: Value) -> Value:
        method = self.name if "." in self.name else f"_top.{self.name}"
        raise RSAError(
            f"{self.name} is a function of JavaScript's, which WebPPL can call only as a method",
            f"write {method}(x), or hand on function(x) {{ return {method}(x) }}",
        )


def callback(function: Value) -> Procedure:
    """A function for lodash or a method to call."""
    if not isinstance(function, JavaScriptFunction):
        raise RSAError(
            "WebPPL does not run its own functions when they are given to lodash or to a method",
            "use WebPPL's map, filter, find, any, all, reduce or sort",
        )
    run: Procedure = function.run
    return run


def iteratee(function: Value) -> Procedure:
    """A callback that is given an element. JavaScript would give it the element's place too."""
    run, code = callback(function), getattr(function.function, "__code__", None)
    reads_rest = code and code.co_flags & _TAKES_ANY_NUMBER and "_" not in code.co_varnames
    if not code or code.co_argcount != 1 or reads_rest:
        raise RSAError(
            f"{function.name} takes several arguments, and may be given each element's place as its second",
            f"use map(function(x) {{ return {function.name}(x) }}, ...)",
        )
    return run
