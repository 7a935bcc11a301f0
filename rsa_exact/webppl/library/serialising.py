"""Values to JSON text, and back."""

from __future__ import annotations

import json
from collections.abc import Callable

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.numbers import INFINITY
from rsa_exact.webppl.outcomes import stringified
from rsa_exact.webppl.values import (
    NULL,
    NUMBERS,
    Caption,
    Native,
    in_key_order,
    is_nan,
    to_integer,
    to_number,
    to_text,
)

_INFINITIES = {"Infinity": INFINITY, "-Infinity": -INFINITY}


def stringify(value: Value, keys: Value = None, indent: Value = None) -> Value:
    _refuse_function(keys)
    if value is None or callable(value):
        return None
    if type(keys) is list:
        names = [to_text(key) for key in keys if type(key) is str or type(key) in NUMBERS]
        value = _rebuilt(value, lambda v: {n: v[n] for n in names if n in v} if type(v) is dict else v)
    if type(indent) in NUMBERS:
        indent = " " * min(to_integer(indent), 10)
    unknown: list[Value] = []
    text = stringified(value, unknown, indent[:10] if type(indent) is str else "")
    return Caption(text, unknown[0]) if unknown else text


def parse(text: Value, reviver: Value = None, name: str = "the text given to JSON.parse") -> Value:
    _refuse_function(reviver)
    try:
        value = json.loads(to_text(text), parse_float=to_number, parse_int=to_number, parse_constant=int)
    except ValueError as error:
        raise RSAError(f"{name} is not JSON", getattr(error, "msg", "") and str(error)) from None
    return _rebuilt(value, lambda v: in_key_order(v) if type(v) is dict else NULL if v is None else v)


def data(text: str, name: str) -> Value:
    """JSON from outside the program, whose strings a query may use like the program's own."""
    strings = running().strings

    def noted(value: Value) -> Value:
        strings.update(value if type(value) is dict else [value] * (type(value) is str))
        return value

    return _rebuilt(parse(text, name=name), noted)


def serialize(value: Value) -> Value:
    """WebPPL's own JSON, which keeps infinities."""
    return stringify(_rebuilt(value, lambda v: to_text(v) if type(v) is float and not is_nan(v) else v))


def deserialize(text: Value) -> Value:
    return _rebuilt(parse(text), lambda v: _INFINITIES.get(v, v) if type(v) is str else v)


def _rebuilt(value: Value, change: Callable[[Value], Value]) -> Value:
    """With the change made to every part, from the outside in."""
    running().spend(1)
    value = change(value.plain() if isinstance(value, Native) and not callable(value) else value)
    if type(value) is dict:
        return {name: _rebuilt(field, change) for name, field in value.items()}
    return [_rebuilt(element, change) for element in value] if type(value) is list else value


def _refuse_function(value: Value) -> None:
    if callable(value):
        raise RSAError(
            "a function given to JSON.stringify or JSON.parse is not supported", "use map on the value"
        )
