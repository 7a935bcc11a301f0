"""A user's function with its constants on paper, and those of the helpers that it calls.

Python never asks the int in `0.1 * n`, and sympy makes 0 of `0 ** alpha`. So the function is copied, with
numbers that stay exact in place of such floats and symbols.
"""

from __future__ import annotations

import dis
import functools
import math
import operator
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.literals import is_computed, read_float
from rsa_exact.algebra.paper import keyed_like

_CACHED = type(functools.cache(len))
_DEEPEST = 5  # calls from the function to a helper
_NULL = 1 if sys.version_info >= (3, 13) else -1  # from the load of a function to the PUSH_NULL of its call


class Usage(NamedTuple):
    """What some code does with its outer variables."""

    names: frozenset[str]  # the global ones that it reads
    passed: frozenset[str]  # those, global or not, that it does more with than call
    steps: frozenset[str]  # the names and the arguments of its instructions


@functools.lru_cache(maxsize=1024)
def usage(code: CodeType) -> Usage:
    steps = list(dis.get_instructions(code))

    def is_called(place: int) -> bool:
        has_null = "NULL" in steps[place].argrepr.split() or steps[place + _NULL].opname == "PUSH_NULL"
        return has_null and steps[place + 1].opname not in ("LOAD_ATTR", "LOAD_METHOD")

    loads = {place: step for place, step in enumerate(steps) if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")}
    own = Usage(
        frozenset(step.argval for step in loads.values() if step.opname == "LOAD_GLOBAL"),
        frozenset(step.argval for place, step in loads.items() if not is_called(place)),
        frozenset(word for step in steps for word in (step.opname, *step.argrepr.split()[:3])),
    )
    inner = [usage(part) for part in code.co_consts if isinstance(part, CodeType)]
    return Usage(*(frozenset().union(*parts) for parts in zip(own, *inner)))


@functools.cache
def libraries() -> tuple[str, ...]:
    """How the names of files begin that are not the user's."""
    return str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib")), "<frozen"


def with_paper_constants(function: Any, callers: tuple[int, ...] = ()) -> Any:
    """It is the same object if there is nothing to change."""
    within = (*callers, id(function))
    if id(function) in callers or len(callers) > _DEEPEST:
        return function
    if type(function) is FunctionType:
        is_foreign = callers and function.__code__.co_filename.startswith(libraries())
        return function if is_foreign else _copied(function, within)
    if type(function) is functools.partial:
        keywords = {name: _constant(value) for name, value in function.keywords.items()}
        inner = with_paper_constants(function.func, within)
        return functools.partial(inner, *_constant(function.args), **keywords)
    if type(function) is _CACHED:
        inner = with_paper_constants(function.__wrapped__, within)
        return function if inner is function.__wrapped__ else functools.lru_cache(None, typed=True)(inner)
    method = function if type(function) is MethodType else getattr(function, "__call__", None)  # noqa: B004
    if type(method) is not MethodType:
        return function
    inner = with_paper_constants(method.__func__, within)
    return function if inner is method.__func__ else MethodType(inner, method.__self__)


def contents(cells: Iterable[CellType]) -> Iterator[Any]:
    for cell in cells:
        try:
            yield cell.cell_contents
        except ValueError:  # not assigned yet
            yield None


class _Globals(dict[str, Any]):
    """Some of a module's variables, replaced. The others are looked up in the module."""

    def __init__(self, module: dict[str, Any], replaced: dict[str, Any]) -> None:
        super().__init__({name: value for name, value in module.items() if name.startswith("__")} | replaced)
        self._module = module

    def __missing__(self, name: str) -> Any:
        return self._module[name]


def _copied(function: FunctionType, callers: tuple[int, ...]) -> FunctionType:
    code, module, cells = function.__code__, function.__globals__, function.__closure__ or ()
    used = usage(code)

    def changed(variables: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        return {name: new for name, value in variables if (new := outer(name, value)) is not value}

    def outer(name: str, value: Any) -> Any:
        if type(value).__module__ == "sympy.core.symbol" and used.steps & {"**", "pow"}:
            return Exact(value)
        # A function that is passed around may be a label, and has to stay the same object.
        return _constant(value) if name in used.passed else with_paper_constants(value, callers)

    enclosed = changed(zip(code.co_freevars, contents(cells)))
    read = () if used.steps & {"STORE_GLOBAL", "LOAD_NAME", "globals", "eval"} else used.names & module.keys()
    replaced = changed((name, module[name]) for name in read)
    paper, defaults = _constant(code), _constant(function.__defaults__)
    if not enclosed and not replaced and paper is code and defaults is function.__defaults__:
        return function
    closure = [CellType(enclosed[n]) if n in enclosed else cell for n, cell in zip(code.co_freevars, cells)]
    scope = _Globals(module, replaced) if replaced else module
    copy = FunctionType(paper, scope, function.__name__, defaults, tuple(closure))
    copy.__kwdefaults__, copy.__dict__ = function.__kwdefaults__, function.__dict__
    return copy


def _constant(value: Any) -> Any:
    if type(value) is CodeType:
        constants = _constant(value.co_consts)
        return value if constants is value.co_consts else value.replace(co_consts=constants)
    if type(value) in (tuple, frozenset):
        parts = list(map(_constant, value))
        return value if all(map(operator.is_, parts, value)) else type(value)(parts)
    is_typed = type(value) is float and math.isfinite(value) and not is_computed(value)
    return keyed_like(value, {read_float(value): value}) if is_typed else value
