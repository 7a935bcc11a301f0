"""`export`: a query as a function of its parameters, in a file of code or at hand in Python."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.equations.answers import system_of
from rsa_exact.equations.system import System
from rsa_exact.exporter.language import Language
from rsa_exact.exporter.module import Module, rows_of
from rsa_exact.loading.load import load
from rsa_exact.query.answers import Source
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError, unknown

if TYPE_CHECKING:
    from rsa_exact.render.document import Document


def export(
    model: Source | files.FilePath,
    query: str,
    *,
    to: str = "numpy",
    out: files.FilePath | None = None,
    name: str = "rsa",
    **settings: object,
) -> Export:
    """The query as code in numpy, jax, r, stan or js, written to `out` if that is given.

    `name` is what R, Stan and JavaScript know the code by. Other keywords are settings, as for `load`.
    """
    language = Language(to)
    with files.reserved(out or None):
        system = system_of(load(model, **settings), query)
        exported = Export(system, language, name, str(out).endswith(".stanfunctions"))
        if out:
            files.write(out, exported.code.encode())
    return exported


class Export:
    """It prints as its `code`. Whatever the language, `predict` and `log_predict` run the NumPy version.

    Their results are plain floats, with no certified error.
    """

    def __init__(
        self, system: System, language: Language | None = None, name: str = "rsa", is_bare: bool = False
    ) -> None:
        self.system, self.parameters = system, system.parameters
        self._module = Module(system, language or Language("numpy"), name)
        self._template = "bare" if is_bare and "bare" in self._module.language.templates else "file"
        self._ranges = {name: system.context.domain(name).floats for name in self.parameters}

    @cached_property
    def code(self) -> str:
        return self._module.file(self._template)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return rows_of(self.system)

    def predict(self, /, **parameters: Any) -> Floats:
        """The last axis follows `rows`. Parameters that are arrays broadcast, and give the axes before it."""
        return self.functions["predict"](*self._in_order(parameters))

    __call__ = predict

    def log_predict(self, /, **parameters: Any) -> Floats:
        """The logarithms, which stay right where a probability is too small for a float."""
        return self.functions["log_predict"](*self._in_order(parameters))

    @cached_property
    def functions(self) -> dict[str, Callable[..., Floats]]:
        """`predict` and `log_predict` as exported: they take the `parameters` in order, and check nothing."""
        is_numpy = self._module.language.name == "numpy"
        module = self._module if is_numpy else Module(self.system, Language("numpy"))
        scope: dict[str, Any] = {"math": math, "np": np}
        exec(compile(module.functions(), "<exported>", "exec"), scope)
        return {name: scope[name] for name in ("predict", "log_predict")}

    def json(self) -> dict[str, Any]:
        head = {"query": self.system.title, "language": self._module.language.name}
        return head | {"parameters": self.parameters, "rows": self.rows, "code": self.code}

    @property
    def document(self) -> Document:
        """What the function takes and gives."""
        from rsa_exact.render.document import Document, Inline
        from rsa_exact.render.typed import typed

        system = self.system
        document = Document().paragraph(typed(system.title), f" as a function, with {system.size} rows.")
        ranges: list[list[Inline]] = [
            [typed(name), str(system.context.domain(name))] for name in self.parameters
        ]
        return document.table(["parameter", "range"], ranges) if ranges else document

    def __repr__(self) -> str:
        return self.code.rstrip()

    def _in_order(self, parameters: dict[str, Any]) -> list[Any]:
        if parameters.keys() != self._ranges.keys():
            for name in parameters.keys() - self._ranges.keys() - self.system.context.parameters:
                raise unknown("parameter", name, self.parameters)
        values, shape = [], tuple[int, ...]()
        for name, (lower, upper) in self._ranges.items():
            if (value := parameters.get(name)) is None:
                raise RSAError(f"{name} needs a value", f"give one, as in {name}=1")
            if not (isinstance(value, float) and lower <= value < upper):
                try:
                    value = np.asarray(value, float)
                    shape = np.broadcast_shapes(shape, value.shape)
                except (TypeError, ValueError):
                    raise RSAError(
                        f"{name} is not a number, or an array that fits the others",
                        "give floats, or arrays that broadcast",
                    ) from None
                for outside in value[~((lower <= value) & (value <= upper) & np.isfinite(value))]:
                    self.system.context.setting(name, outside)  # it raises
            values.append(value)
        return values
