"""How labels are handed to one function, given the numbers that its code can see.

A whole label stays a plain, quick int for a function that can meet no float. And 0.3, 0.1 + 0.2 and
Fraction(3, 10) hash differently, so a label takes the hash of the key that the function would look it up by.
"""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from types import CodeType, FunctionType, MethodType
from typing import Any

from flint import fmpq

from rsa_exact.algebra.paper import PaperNumber, keyed_like, on_paper
from rsa_exact.distributions.constants import contents, usage
from rsa_exact.distributions.labels import Label, is_record, label_number, map_parts

_MOST_SEEN = 20_000
_CONTAINERS = (dict, list, tuple, set, frozenset)
_MAKE_FLOATS = ("/", "/=", "**", "**=", "float", "pow", "eval", "IMPORT_NAME")
_WHOLE = (int, bool, str, type(None), range, FunctionType, *_CONTAINERS)


class Arguments:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._handed: dict[int, tuple[Label, Label]] = {}  # by id, with the label that keeps it taken
        self._columns: dict[int, tuple[Sequence[Label], Sequence[Label]]] = {}

    def handed(self, label: Label) -> Label:
        if not isinstance(label, int | PaperNumber | tuple | frozenset) and not is_record(label):
            return label
        if id(label) not in self._handed:
            self._handed[id(label)] = label, map_parts(self._number, label)
        return self._handed[id(label)][1]

    def column(self, labels: Sequence[Label]) -> Sequence[Label]:
        """The same column comes once for each utterance and each value of a latent, so the last are kept."""
        if id(labels) not in self._columns:
            if len(self._columns) > 16:
                self._columns.clear()
            is_plain = set(map(type, labels)) <= ({str} if self.meets_floats else {str, int})
            self._columns[id(labels)] = labels, labels if is_plain else list(map(self.handed, labels))
        return self._columns[id(labels)][1]

    @functools.cached_property
    def meets_floats(self) -> bool:
        """False only if all that it can see is whole numbers and text, and it divides nothing."""
        for count, value in enumerate(_in_sight(self._function)):
            is_whole = (
                usage(value).steps.isdisjoint(_MAKE_FLOATS)
                if type(value) is CodeType
                else type(value) in _WHOLE
            )
            if not is_whole or count > _MOST_SEEN:
                return True
        return False

    def _number(self, part: Label) -> Label:
        if isinstance(part, PaperNumber) and not isinstance(part, int):
            return keyed_like(part, self._keys) if self._keys else part
        return on_paper(part) if type(part) is int and self.meets_floats else part

    @functools.cached_property
    def _keys(self) -> dict[fmpq, Any]:
        """By value, the fractional numbers among its constants and the keys of its dicts and sets."""
        seen = list(islice(_in_sight(self._function), _MOST_SEEN))
        keys = [key for code in seen if isinstance(code, CodeType) for key in code.co_consts]
        keys += [key for keyed in seen if isinstance(keyed, dict | set | frozenset) for key in keyed]
        parts = [part for key in keys for part in (key if isinstance(key, tuple) else [key])]
        return {
            number: part
            for part in parts
            if not isinstance(part, numbers.Integral)
            and isinstance(part, numbers.Real | Decimal)
            and (number := label_number(part)) is not None
        }


def _in_sight(function: Callable[..., Any]) -> Iterator[Any]:
    """The function, its constants, defaults and outer variables, and in turn whatever those hold."""
    pending: list[Any] = [function]
    seen: set[int] = set()
    for value in pending:
        if id(value) in seen:
            continue
        seen.add(id(value))
        yield value
        if isinstance(value, FunctionType):
            names = usage(value.__code__).names
            pending += [
                value.__code__,
                value.__defaults__,
                value.__kwdefaults__,
                *contents(value.__closure__ or ()),
            ]
            pending += [value.__globals__[name] for name in names if name in value.__globals__]
        elif isinstance(value, CodeType):
            pending += value.co_consts
        elif isinstance(value, functools.partial):
            pending += [value.func, value.args, value.keywords]
        elif isinstance(value, MethodType):
            pending += [value.__func__, value.__self__]
        elif isinstance(value, _CONTAINERS):
            pending += islice(value, _MOST_SEEN + 1)
            pending += islice(value.values(), _MOST_SEEN) if isinstance(value, dict) else ()
