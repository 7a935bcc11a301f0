"""What a user's function can see: its constants, defaults and outer variables, and whatever those hold."""

from __future__ import annotations

import dis
import functools
import gc
import numbers
import os
import sys
from collections.abc import Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from flint import fmpq

from rsa_exact.distributions.labels import label_number

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD_LIBRARY = os.path.dirname(functools.__file__) + os.sep
_MOST_ITEMS = 20_000  # of all containers together
_FEW = 16
_CONTAINERS = (dict, list, tuple, set, frozenset)
_WRAPPERS = (
    MethodType,
    SimpleNamespace,
    functools.partial,
    type(functools.cache(len)),
    property,
    classmethod,
    staticmethod,
)
_WHOLE = {int, bool, str, type(None), range}
_MAKE_FLOATS = {"/", "/=", "**", "**=", "float", "pow", "eval", "IMPORT_NAME"}


class _Rows(list[Any]):
    """Many containers of one kind, which are quicker to open all at once."""


class Sight:
    def __init__(self, function: Any) -> None:
        self.meets_floats = False  # so long as it sees only whole numbers and text, and divides nothing
        self.keys: dict[fmpq, Any] = {}  # by value, the fractional numbers that it may look up
        self.functions: list[FunctionType] = []  # itself and its helpers, where they are the user's
        self._home = function.__code__.co_filename if isinstance(function, FunctionType) else None
        self._seen: dict[Hashable, Any] = {}
        self.names: set[str] = set()  # all that its code uses
        self._items_left = _MOST_ITEMS
        self.extend(function)

    def extend(self, root: Any) -> None:
        pending = [root]
        for value in pending:
            # A module is looked at again once there are more names to look for.
            identity = (id(value), len(self.names)) if type(value) is ModuleType else id(value)
            if type(value) not in _WHOLE and identity not in self._seen:
                self._seen[identity] = value
                pending += self._parts(value)

    def _parts(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if kind is FunctionType:
            return self._parts_of_function(value)
        if kind is CodeType:
            self.meets_floats |= not _MAKE_FLOATS.isdisjoint(words(value))
            self._note_keys(value.co_consts)
            return list(value.co_consts)
        if kind is CellType:
            return gc.get_referents(value)
        if kind is _Rows:
            return self._items(value)
        self.meets_floats |= kind not in _CONTAINERS
        if isinstance(value, _CONTAINERS):
            return [*self._items([value]), kind] if is_users(kind) else self._items([value])
        if kind is ModuleType and is_users(value):
            return _named(vars(value), self.names)
        is_open = isinstance(value, _WRAPPERS) or is_users(value)
        return gc.get_referents(value) if is_open else ()

    def _parts_of_function(self, function: FunctionType) -> Iterable[Any]:
        code = function.__code__
        if code.co_filename != self._home and is_library(code.co_filename):
            self.meets_floats = True
            return function.__closure__ or ()  # a decorator's has the user's function
        if not code.co_filename.startswith(_PACKAGE):
            self.functions.append(function)
        self.names |= words(code)
        outer = _named(function.__globals__, words(code))
        return [code, function.__defaults__, function.__kwdefaults__, *(function.__closure__ or ()), *outer]

    def _items(self, containers: Sequence[Any]) -> list[Any]:
        """Those that may hold something more, from containers of one kind."""
        self.meets_floats |= sum(map(len, containers)) > self._items_left
        items = list(islice(chain.from_iterable(containers), self._items_left))
        self._items_left -= len(items)
        if isinstance(containers[0], dict | set | frozenset):
            self._note_keys(items)
        values = chain.from_iterable(map(dict.values, containers)) if isinstance(containers[0], dict) else ()
        return self._holders(items) + self._holders(list(islice(values, len(items))))

    def _holders(self, items: list[Any]) -> list[Any]:
        if (kinds := set(map(type, items))) <= _WHOLE | {float}:
            self.meets_floats |= float in kinds
            return []
        return [_Rows(items)] if len(items) > _FEW and len(kinds) == 1 and kinds <= {*_CONTAINERS} else items

    def _note_keys(self, keys: Collection[Any]) -> None:
        keys = set(chain.from_iterable(keys)) if set(map(type, keys)) == {tuple} else keys
        for key in () if set(map(type, keys)) <= _WHOLE else keys:
            for part in key if isinstance(key, tuple) else [key]:
                if type(part) in _WHOLE or isinstance(part, numbers.Integral):
                    continue
                if isinstance(part, numbers.Real | Decimal) and (number := label_number(part)) is not None:
                    self.keys[number] = part


def _named(variables: dict[str, Any], names: Iterable[str]) -> list[Any]:
    return [variables[name] for name in sorted(names) if name in variables]


@functools.lru_cache(maxsize=1024)
def words(code: CodeType) -> frozenset[str]:
    """The names, operators and instructions in some code, and in the code that it defines."""
    steps = list(dis.get_instructions(code))
    operators = [step.argrepr for step in steps if step.opname == "BINARY_OP"]
    inner = [words(part) for part in code.co_consts if isinstance(part, CodeType)]
    return frozenset(code.co_names).union(operators, (step.opname for step in steps), *inner)


def is_users(value: Any) -> bool:
    """Whether it is a module, a class or a function that is no library's, or an instance of such a class."""
    if isinstance(value, ModuleType):
        return _is_users_module(value.__name__)
    owner = value if isinstance(value, type | FunctionType) else type(value)
    return _is_users_module(str(owner.__module__))


@functools.lru_cache(maxsize=1024)
def _is_users_module(name: str) -> bool:
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return name not in sys.builtin_module_names and not is_library(file)


def is_library(file: str) -> bool:
    is_installed = "site-packages" in file or "dist-packages" in file
    return is_installed or file.startswith((_PACKAGE, _STANDARD_LIBRARY, "<frozen"))
