"""A model function's keywords compute as on paper, whether `load` calls it or its author does."""

from __future__ import annotations

import gc
import inspect
import io
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from rsa_exact.algebra.paper import on_paper
from rsa_exact.algebra.reading import computed_in
from rsa_exact.distributions.containers import snapshot
from rsa_exact.distributions.labels import map_parts
from rsa_exact.distributions.sight import words

_is_calling: ContextVar[bool] = ContextVar("is_calling", default=False)
_REPEATED = "<the call, repeated>"  # among a frame's locals, since one call may make many models


def keywords_of(function: Callable[..., Any]) -> dict[str, Any]:
    """A model function's keywords, with their defaults."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def keyword_on_paper(value: Any) -> Any:
    """With each number in it on paper."""
    if type(value) is dict:
        return {key: keyword_on_paper(item) for key, item in value.items()}
    if type(value) is list:
        return list(map(keyword_on_paper, value))
    return map_parts(on_paper, value)


def called(function: Callable[..., Any], keywords: Mapping[str, Any]) -> Any:
    """What a model function gives for just these keywords."""
    entered = _is_calling.set(True)
    try:
        return function(**keywords)
    finally:
        _is_calling.reset(entered)


def as_loaded(model: Any) -> Any:
    """For a model that a file's `model(cut=0.3)` is making, the one that `load` makes. Otherwise None.

    Python has by now computed with plain floats, so the call is repeated. If that gives this very model, then
    the function is repeatable and this is what it returns, and it is called once more, on paper.
    """
    if _is_calling.get() or not (frame := _model_functions_frame()):
        return None
    with suppress(Exception):  # it cannot be repeated, or its model cannot be compared
        if _REPEATED not in frame.f_locals:
            frame.f_locals[_REPEATED] = None
            frame.f_locals[_REPEATED] = _repeated(frame, type(model))
        if (repeated := frame.f_locals[_REPEATED]) and repeated[0] == _fingerprint(model):
            return repeated[1]
    return None


def _model_functions_frame() -> FrameType | None:
    """The outermost call of a module's own `model`."""
    found, frame = None, inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code.co_name == "model" == frame.f_code.co_qualname:
            found = frame
    return found


def _repeated(frame: FrameType, kind: type) -> tuple[bytes, Any] | None:
    """The fingerprint of the call's model, and its model on paper."""
    function = inspect.unwrap(frame.f_globals["model"])
    given = {name: frame.f_locals[name] for name in keywords_of(function)}
    alpha = {} if given.get("alpha") is None else {"alpha": on_paper(given["alpha"])}  # there is one alpha
    if function.__code__ is not frame.f_code or not (alpha or _may_round(given, frame.f_code)):
        return None
    if not isinstance(plain := called(function, snapshot(given)), kind):
        return None
    loaded = called(function, keyword_on_paper(snapshot(given)))
    return _fingerprint(plain), called(loaded.replace, {"keywords": {**loaded.keywords, **alpha}})


def _may_round(value: Any, code: CodeType) -> bool:
    """Whether it holds a typed float, or an int that the code may make a float of."""
    if isinstance(value, dict | list | tuple):
        return any(_may_round(part, code) for part in (value.values() if isinstance(value, dict) else value))
    if isinstance(value, float):
        return not computed_in(value)
    return type(value) is int and not words(code).isdisjoint({"/", "**"})


def _fingerprint(model: Any) -> bytes:
    """Equal for models that the same code has made from the same values."""
    _Fingerprinter(written := io.BytesIO()).dump(model)
    return written.getvalue()


class _Fingerprinter(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        return repr(value) if isinstance(value, type | ModuleType | CodeType) else None

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, FunctionType):
            return NotImplemented
        return dict, (), (value.__code__, value.__defaults__, gc.get_referents(*value.__closure__ or ()))
