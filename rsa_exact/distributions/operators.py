"""Running users' functions with operators that compute as on paper.

Python never asks the label in `STEP[u] * n`, since a float takes any int. So while a function runs, it and
its helpers have code that puts a float on paper just before an operator takes it, wherever it came from.
"""

from __future__ import annotations

import functools
import math
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from fractions import Fraction
from types import CodeType, FunctionType
from typing import Any

from flint import fmpq

from rsa_exact.algebra.literals import is_computed
from rsa_exact.algebra.paper import PaperNumber, are_apart, on_paper
from rsa_exact.algebra.reading import is_sympy, is_truth
from rsa_exact.distributions.labels import map_parts
from rsa_exact.distributions.sight import Sight, words

_OPERATIONS = ("BINARY_OP", "COMPARE_OP")
_keys: ContextVar[Mapping[fmpq, Any] | None] = ContextVar("keys", default=None)  # of the running function
_swapping = threading.Lock()
_runs: Counter[FunctionType] = Counter()
_own_code: dict[FunctionType, CodeType] = {}


@contextmanager
def paper_operators(sight: Sight) -> Iterator[None]:
    """Each function stays the same object, and gets its own code back when the last run of it ends."""
    functions = list(sight.functions) if sight.meets_floats else []
    with _swapping:
        codes = [_rewritten(function.__code__, function.__code__.co_filename) for function in functions]
        for function, code in zip(functions, codes):
            _own_code.setdefault(function, function.__code__)
            function.__code__ = code
            _runs[function] += 1
    entered = _keys.set(sight.keys)
    try:
        yield
    finally:
        _keys.reset(entered)
        with _swapping:
            for function in functions:
                _runs[function] -= 1
                if not _runs[function]:
                    del _runs[function]
                    function.__code__ = _own_code.pop(function)


class _Hook:
    """Stands before an operator. `hook @ (left, right)` gives its operands back, in the stack's order."""

    def __init__(self, operator: str) -> None:
        self.operator = operator

    def __matmul__(self, operands: tuple[Any, Any]) -> tuple[Any, Any]:
        left, right = operands
        if self.operator == "POWER" and is_sympy(right) and right.free_symbols and not _is_data(left):
            left = on_paper(int(left) if is_truth(left) else left)  # or sympy would make 0 of 0 ** alpha
        elif isinstance(left, float) or isinstance(right, float):
            if self.operator == "COMPARE_OP":
                left, right = operands if are_apart(left, right) else _with_one_on_paper(left, right)
            elif not _is_data(left) and not _is_data(right):
                left, right = _with_one_on_paper(left, right)
        return right, left


def _with_one_on_paper(left: Any, right: Any) -> tuple[Any, Any]:
    """That is enough to make an operator exact. A library's number stays, to keep its own rules."""
    if isinstance(left, PaperNumber):
        return left, right
    if type(left) not in (int, float, Fraction, Decimal, list, tuple) or type(right) is float:
        return left, on_paper(right, _keys.get())
    return on_paper(left, _keys.get()), right


def _is_data(value: Any) -> bool:
    """Whether it is a computed float, which has nothing exact to keep."""
    return isinstance(value, float) and not isinstance(value, PaperNumber) and is_computed(value)


@functools.lru_cache(maxsize=1024)
def _rewritten(code: CodeType, file: str) -> CodeType:
    """The file tells equal code apart, for the sake of errors' lines."""
    if any(isinstance(constant, _Hook) for constant in code.co_consts):
        return code  # a function that rewritten code has defined
    code = code.replace(co_consts=_constant(code.co_consts))
    if words(code).isdisjoint(_OPERATIONS):
        return code
    from bytecode import BinaryOp, Bytecode, Instr

    program = Bytecode.from_code(code)
    steps: list[Any] = []
    for step in program:
        if isinstance(step, Instr) and step.name in _OPERATIONS:
            hook = [
                ("BUILD_TUPLE", 2),
                ("LOAD_CONST", _Hook("POWER" if step.arg is BinaryOp.POWER else step.name)),
                ("SWAP", 2),
                ("BINARY_OP", BinaryOp.MATRIX_MULTIPLY),
                ("UNPACK_SEQUENCE", 2),
            ]
            steps += [Instr(name, argument, location=step.location) for name, argument in hook]
        steps.append(step)
    program[:] = steps
    return program.to_code()


def _constant(value: Any) -> Any:
    """On paper from the start, for what no operator takes: `math.prod(0.9 for word in words)`."""
    if isinstance(value, CodeType):
        return _rewritten(value, value.co_filename)
    if isinstance(value, tuple | frozenset):
        return map_parts(_constant, value)
    if type(value) is not float or not math.isfinite(value) or is_computed(value):
        return value
    is_same = isinstance(paper := on_paper(value), float) and float(paper) == value  # 0.1 * 3 may be a key
    return paper if is_same else value
