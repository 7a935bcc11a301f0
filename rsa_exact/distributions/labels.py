"""Labels: the values of variables, and utterances. Numbers match by value, and True is not 1."""

from __future__ import annotations

import copy
import dataclasses
import enum
import json
import numbers
import re
import unicodedata
from collections.abc import Callable, Hashable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq

from rsa_exact.algebra.literals import as_python, read_text
from rsa_exact.algebra.paper import on_paper
from rsa_exact.algebra.reading import is_truth, read
from rsa_exact.support.errors import RSAError, unknown

Label: TypeAlias = Any

WORD = r"""(?:[^\s,|()\[\]=<>!"']|!(?!=))(?:[^\s,|()\[\]=<>!"]|!(?!=))*"""


def label_key(label: Label) -> Hashable:
    """Equal for labels that are the same."""
    key: Hashable = label
    if type(label) in (str, int):
        return key
    if is_truth(label):
        return bool, bool(label)
    if isinstance(label, tuple):
        return tuple(map(label_key, label))
    if isinstance(label, frozenset):
        return frozenset(map(label_key, label))
    if (number := label_number(label)) is not None:
        return as_python(number)
    try:
        hash(label)
    except TypeError:
        raise RSAError(f"the value {label!r:.60} is not hashable", "use a tuple or a frozenset") from None
    return key


def map_parts(function: Callable[[Any], Any], label: Label) -> Label:
    """The label with each of its innermost parts changed."""
    if is_record(label):
        changed = copy.copy(label)
        for field in dataclasses.fields(label):
            object.__setattr__(changed, field.name, map_parts(function, getattr(label, field.name)))
        return changed if changed == label and hash(changed) == hash(label) else label
    if not isinstance(label, tuple | frozenset):
        return function(label)
    parts = [map_parts(function, part) for part in label]
    if all(new is old for new, old in zip(parts, label)):
        return label
    return getattr(label, "_make", type(label))(parts)


def is_record(label: Label) -> bool:
    """Whether it is an instance of a frozen dataclass."""
    options = getattr(type(label), "__dataclass_params__", None)
    return options is not None and options.frozen and options.eq


def _as_kept(part: Label) -> Label:
    """A whole number is a plain int, and any other number computes as on paper."""
    if type(part) in (str, int) or is_truth(part) or isinstance(part, enum.Enum):
        return part
    if not isinstance(part, numbers.Number) and (number := label_number(part)) is not None:
        part = as_python(number)
    return int(part) if isinstance(part, numbers.Integral) else on_paper(part)


def label_number(label: Label) -> fmpq | None:
    """The value of a label that is a rational number."""
    if is_truth(label) or not (isinstance(label, numbers.Number | Decimal) or hasattr(label, "exact_number")):
        return None
    try:
        number = read(label)
    except RSAError:
        return None
    return number if isinstance(number, fmpq) else None


def read_label(text: str) -> Label:
    """A label from a file or the command line: a number if it reads as one."""
    number = None if text.endswith("%") else read_text(text)
    return text if number is None else as_python(number)


def composed(text: str) -> str:
    """With each accent in one piece, however it was typed."""
    return unicodedata.normalize("NFC", text)


def label_text(label: Label) -> str:
    if isinstance(label, str):
        return label
    if label is None or is_truth(label):
        return json.dumps(label and bool(label), default=bool)
    if (number := label_number(label)) is not None:
        return number_text(number)
    if isinstance(label, tuple):
        return f"({', '.join(map(quoted, label))})"
    if isinstance(label, frozenset):
        return f"{{{', '.join(sorted(map(quoted, label)))}}}"
    if isinstance(label, Mapping):
        return f"{{{', '.join(f'{name}: {quoted(value)}' for name, value in label.items())}}}"
    return str(label)


def quoted(label: Label) -> str:
    """The label as a query would have it."""
    text = label_text(label)
    plain = not isinstance(label, str) or (re.fullmatch(WORD, text) and read_text(text) is None)
    return text if plain else json.dumps(text, ensure_ascii=False)


def assignments(names: Sequence[str], labels: Sequence[Label]) -> str:
    return ", ".join(f"{name}={quoted(label)}" for name, label in zip(names, labels))


def label_json(label: Label) -> Any:
    if label is None or isinstance(label, str):
        return label
    if is_truth(label):
        return bool(label)
    if (number := label_number(label)) is not None:
        value = as_python(number)
        if number.height_bits() < 1000:
            return value if isinstance(value, int) else float(value)
    if isinstance(label, tuple):
        return [label_json(part) for part in label]
    if isinstance(label, Mapping):
        return {str(name): label_json(value) for name, value in label.items()}
    return label_text(label)


class Values(Sequence[Label]):
    """The values of one variable, in order."""

    def __init__(self, variable: str, labels: Sequence[Label] = ()) -> None:
        self.variable = variable
        self.labels: list[Label] = []
        self.positions: dict[Hashable, int] = {}
        for label in labels:
            self.include(label)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, position: Any) -> Label:
        return self.labels[position]

    def include(self, label: Label) -> int:
        position = self.positions.setdefault(label_key(label), len(self.labels))
        if position == len(self.labels):
            self.labels.append(map_parts(_as_kept, label))
        return position

    def position(self, label: Label) -> int:
        position = self.positions.get(label_key(label))
        if position is None and isinstance(label, str):
            alike = (
                at
                for at, x in enumerate(self.labels)
                if isinstance(x, str) and composed(x) == composed(label)
            )
            position = next(alike, None)
        if position is None:
            raise self._unknown(quoted(label))
        return position

    def spelled(self, text: str, is_quoted: bool = False) -> int:
        """The position of the value that someone wrote like this."""
        as_written = [text, read_label(text)]
        for label in as_written if is_quoted else reversed(as_written):
            if label in self.positions:
                return self.positions[label]
        for position, label in enumerate(self.labels):
            if composed(label_text(label)) == composed(
                text.lower() if label is None or is_truth(label) else text
            ):
                return position
        raise self._unknown(quoted(text) if is_quoted else text)

    def _unknown(self, text: str) -> RSAError:
        if self.variable == "utterance":
            return unknown("utterance", text, map(quoted, self.labels))
        return unknown("value", text, map(quoted, self.labels), f" of {self.variable}")


def number_text(number: fmpq) -> str:
    """A decimal if the number has a short one, and otherwise a fraction."""
    if number.q == 1 or 10**40 % number.q or number.height_bits() > 300:
        return str(number)
    value = Fraction(int(number.p), int(number.q))
    figures = str(abs(value) * 10**40).zfill(41)
    return f"{'-' * (value < 0)}{figures[:-40]}.{figures[-40:].rstrip('0')}"
