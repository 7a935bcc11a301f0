"""A program's values as the rest of the world gets them: as text, and as labels of a Distribution."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping

from flint import fmpq

from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.literals import as_python
from rsa_exact.distributions.labels import Label, label_key
from rsa_exact.webppl import numbers
from rsa_exact.webppl.keys import as_plain_rational
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.values import NULL, NUMBERS, Caption, Native, join, to_caption, to_text


class Record(Mapping[str, Label]):
    """An object as a label: immutable and hashable. The order of its fields does not matter."""

    def __init__(self, fields: dict[str, Label]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Label:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and self._identity() == Record(dict(other))._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return repr(self._fields)

    def _identity(self) -> frozenset[object]:
        return frozenset((name, label_key(label)) for name, label in self._fields.items())


def label_of(value: Value) -> Label:
    """As JSON has it, but exact: undefined and NaN are None, and an array is a tuple."""
    kind = type(value)
    if kind is str or kind is int or kind is bool:
        return value
    running().spend(4)
    if kind is list:
        running().spend(len(value))
        return tuple([label_of(element) for element in value])
    if kind is dict:
        return Record({name: label_of(field) for name, field in value.items() if _is_in_json(field)})
    if kind is float:
        return None if value != value else to_text(value)
    if kind in NUMBERS:
        number = numbers.formula(value)
        fraction = number if isinstance(number, fmpq) else as_plain_rational(number)
        return Exact(number) if fraction is None else as_python(fraction)
    return label_of(value.plain()) if isinstance(value, Native) and _is_in_json(value) else None


def stringified(value: Value, unknown: list[Value], indent: str = "", margin: str = "\n") -> str:
    """JSON.stringify. What the text only mentions, such as a symbolic number, is added to `unknown`."""
    kind, inner = type(value), margin + indent

    def listed(parts: list[str]) -> str:
        return inner + join(parts, f",{inner}") + margin if indent and parts else join(parts, ",")

    if kind is list:
        return f"[{listed([stringified(element, unknown, indent, inner) for element in value])}]"
    if kind is dict:
        colon = ": " if indent else ":"
        fields = [(_quoted(name) + colon, field) for name, field in value.items() if _is_in_json(field)]
        return f"{{{listed([name + stringified(field, unknown, indent, inner) for name, field in fields])}}}"
    if kind is float or value is NULL or not _is_in_json(value):
        return "null"
    if isinstance(value, Native):
        return stringified(value.plain(), unknown, indent, margin)
    text = to_caption(value)
    if isinstance(text, Caption):
        unknown.append(text.unknown)
        return text.text
    return _quoted(text) if kind is str else text


def readable(value: Value) -> str:
    if isinstance(value, Native) or callable(value):
        return getattr(value, "name", "function")
    return to_text(value) if type(value) is float or value is None else stringified(value, [])


def _is_in_json(value: Value) -> bool:
    return value is not None and not callable(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
