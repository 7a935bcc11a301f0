"""Values to JSON text, and back."""

from __future__ import annotations

import json
from collections.abc import Callable

from rsa_exact.support.errors import RSAError
from rsa_exact.webppl.conversions import Caption, join, to_caption, to_integer, to_number, to_text
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.numbers import INFINITY
from rsa_exact.webppl.values import NULL, NUMBERS, Native, in_key_order, is_nan

_quoted = json.JSONEncoder(ensure_ascii=False).encode
_INFINITIES = {"Infinity": INFINITY, "-Infinity": -INFINITY}


def stringify(value: Value, keys: Value = None, indent: Value = None) -> Value:
    _refuse_function(keys)
    if not is_in_json(value):
        return None
    if type(keys) is list:
        names = [to_text(key) for key in keys if type(key) is str or type(key) in NUMBERS]
        value = _rebuilt(value, lambda v: {n: v[n] for n in names if n in v} if type(v) is dict else v)
    if type(indent) in NUMBERS:
        indent = " " * min(to_integer(indent), 10)
    unknown: list[Value] = []
    text = _written(value, unknown, indent[:10] if type(indent) is str else "")
    return Caption(text, unknown[0]) if unknown else text


def readable(value: Value) -> str:
    """For people: as JSON, if that has a word for it."""
    if isinstance(value, Native) or callable(value):
        return getattr(value, "name", "function")
    return to_text(value) if type(value) is float or value is None else _written(value, [])


def is_in_json(value: Value) -> bool:
    return value is not None and not callable(value)


def parse(text: Value, reviver: Value = None) -> Value:
    _refuse_function(reviver)
    return _rebuilt(_loaded(text, "the text given to JSON.parse"), _from_json)


def data(text: str, name: str) -> Value:
    """JSON from outside the program, whose strings a query may use like the program's own."""
    strings = running().strings

    def noted(value: Value) -> Value:
        if type(value) in (dict, str):
            strings.update(value if type(value) is dict else [value])
        return _from_json(value)

    return _rebuilt(_loaded(text, name), noted)


def serialize(value: Value) -> Value:
    """WebPPL's own JSON, which keeps infinities."""
    return stringify(_rebuilt(value, lambda v: to_text(v) if type(v) is float and not is_nan(v) else v))


def deserialize(text: Value) -> Value:
    return _rebuilt(parse(text), lambda v: _INFINITIES.get(v, v) if type(v) is str else v)


def _written(value: Value, unknown: list[Value], indent: str = "", margin: str = "\n") -> str:
    """What the text only mentions, such as a symbolic number, is added to `unknown`."""
    inner = margin + indent

    def listed(parts: list[str]) -> str:
        return inner + join(parts, f",{inner}") + margin if indent and parts else join(parts, ",")

    if type(value) is list:
        return "[" + listed([_written(element, unknown, indent, inner) for element in value]) + "]"
    if type(value) is dict:
        colon = ": " if indent else ":"
        fields = [(_quoted(name) + colon, field) for name, field in value.items() if is_in_json(field)]
        return "{" + listed([name + _written(field, unknown, indent, inner) for name, field in fields]) + "}"
    if type(value) is float or not is_in_json(value):
        return "null"
    if isinstance(value, Native):
        return _written(value.plain(), unknown, indent, margin)
    if isinstance(text := to_caption(value), Caption):
        unknown.append(text.unknown)
        return text.text
    return _quoted(text) if type(value) is str else text


def _loaded(text: Value, name: str) -> Value:
    try:
        return json.loads(to_text(text), parse_float=to_number, parse_int=to_number, parse_constant=int)
    except ValueError as error:
        raise RSAError(f"{name} is not JSON", getattr(error, "msg", "") and str(error)) from None


def _from_json(value: Value) -> Value:
    return in_key_order(value) if type(value) is dict else NULL if value is None else value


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
