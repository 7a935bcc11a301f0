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
        return Record({name: label_of(field) for name, field in value.items() if _is_written(field)})
    if kind is float:
        return None if value != value else to_text(value)
    if kind in NUMBERS:
        number = numbers.formula(value)
        fraction = number if isinstance(number, fmpq) else as_plain_rational(number)
        return Exact(number) if fraction is None else as_python(fraction)
    return label_of(value.plain()) if isinstance(value, Native) and _is_written(value) else None


def stringified(value: Value, formulas: list[Value]) -> str:
    """JSON.stringify. The symbolic numbers that the text only mentions are added to `formulas`."""
    kind = type(value)
    if kind is list:
        return f"[{join([stringified(element, formulas) for element in value], ',')}]"
    if kind is dict:
        fields = [(name, field) for name, field in value.items() if _is_written(field)]
        return f"{{{join([f'{_quoted(name)}:{stringified(v, formulas)}' for name, v in fields], ',')}}}"
    if kind is float or value is NULL or not _is_written(value):
        return "null"
    if isinstance(value, Native):
        return stringified(value.plain(), formulas)
    text = to_caption(value)
    if isinstance(text, Caption):
        formulas.append(text.formula)
        return text.text
    return _quoted(text) if kind is str else text


def written(value: Value) -> str:
    """For a person to read."""
    if isinstance(value, Native):
        return value.name
    return to_text(value) if type(value) is float or not _is_written(value) else stringified(value, [])


def _is_written(value: Value) -> bool:
    return value is not None and not callable(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
