"""How labels are handed to one function, given the numbers that its code can see.

A whole label stays a plain, quick int for a function that can meet no float. And 0.3, 0.1 + 0.2 and
Fraction(3, 10) hash differently, so a label takes the hash of the key that the function would look it up by.
"""

from __future__ import annotations

import dis
import functools
import numbers
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from types import CellType, CodeType, FunctionType
from typing import Any

from rsa_exact.algebra.literals import is_computed
from rsa_exact.algebra.paper import PaperNumber, keyed_like, on_paper
from rsa_exact.distributions.labels import Label, is_record, label_key, map_parts

_MOST_SEEN = 20_000
_CONTAINERS = (dict, list, tuple, set, frozenset)
_MAKE_FLOATS = ("/", "/=", "**", "**=", "float", "pow", "eval")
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
            is_whole = _keeps_whole(value) if isinstance(value, CodeType) else type(value) in _WHOLE
            if not is_whole or count > _MOST_SEEN:
                return True
        return False

    def _number(self, part: Label) -> Label:
        if isinstance(part, PaperNumber) and not isinstance(part, int):
            return keyed_like(self._keys.get(label_key(part), part))
        return on_paper(part) if type(part) is int and self.meets_floats else part

    @functools.cached_property
    def _keys(self) -> dict[Hashable, Any]:
        """By value, the fractional numbers among its constants and the keys of its dicts and sets."""
        seen = list(islice(_in_sight(self._function), _MOST_SEEN))
        keys = [key for code in seen if isinstance(code, CodeType) for key in code.co_consts]
        keys += [key for keyed in seen if isinstance(keyed, dict | set | frozenset) for key in keyed]
        parts = [part for key in keys for part in (key if isinstance(key, tuple) else [key])]
        return {
            label_key(part): part
            for part in parts
            if isinstance(part, numbers.Real | Decimal) and not isinstance(part, numbers.Integral)
        }


def with_paper_constants(function: Any) -> Any:
    """The function with the floats that it spells or encloses on paper, as `0.1 * n` never asks the int n."""
    if type(function) is not FunctionType:
        return function
    closure = tuple(map(_paper_cell, function.__closure__ or ()))
    code = _paper_code(function.__code__)
    defaults = tuple(map(_paper_constant, function.__defaults__ or ())) or None
    copy = FunctionType(code, function.__globals__, function.__name__, defaults, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _paper_constant(value: Any) -> Any:
    if isinstance(value, CodeType):
        return _paper_code(value)
    return keyed_like(value) if type(value) is float and not is_computed(value) else value


def _paper_code(code: CodeType) -> CodeType:
    constants = map_parts(_paper_constant, code.co_consts)
    return code if constants is code.co_consts else code.replace(co_consts=constants)


def _paper_cell(cell: CellType) -> CellType:
    floats = [value for value in _contents([cell]) if type(value) is float]
    return CellType(_paper_constant(*floats)) if floats else cell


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
            names = _names(value.__code__)
            pending += [
                value.__code__,
                value.__defaults__,
                value.__kwdefaults__,
                *_contents(value.__closure__ or ()),
            ]
            pending += [value.__globals__[name] for name in names if name in value.__globals__]
        elif isinstance(value, CodeType):
            pending += value.co_consts
        elif isinstance(value, functools.partial):
            pending += [value.func, value.args, value.keywords]
        elif isinstance(value, _CONTAINERS):
            pending += islice(value, _MOST_SEEN + 1)
            pending += islice(value.values(), _MOST_SEEN) if isinstance(value, dict) else ()


def _contents(cells: Iterable[CellType]) -> Iterator[Any]:
    for cell in cells:
        try:
            yield cell.cell_contents
        except ValueError:  # not assigned yet
            continue


def _names(code: CodeType) -> list[str]:
    inner = [name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part)]
    return [*code.co_names, *inner]


@functools.lru_cache(maxsize=1024)
def _keeps_whole(code: CodeType) -> bool:
    """Whether the code has no way of its own to make a float."""
    return not any(
        step.opname == "IMPORT_NAME"
        or step.argrepr.removeprefix("NULL + ").removesuffix(" + NULL") in _MAKE_FLOATS
        for step in dis.get_instructions(code)
    )
