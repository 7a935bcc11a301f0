"""Calling users' functions: each receives the variables that it names, and its errors show its line."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from rsa_exact.algebra.exact import Scope, current_scope, float_refusal, has_converted
from rsa_exact.algebra.reading import computed_in
from rsa_exact.distributions.arguments import Arguments
from rsa_exact.distributions.context import Context, Domain
from rsa_exact.distributions.labels import Label, assignments
from rsa_exact.distributions.operators import paper_operators
from rsa_exact.distributions.sight import Sight, is_library
from rsa_exact.distributions.space import Space
from rsa_exact.support.errors import LimitError, RSAError, shorten, unknown

Then: TypeAlias = Callable[[Any], Any] | None


class Function:
    def __init__(
        self,
        function: Callable[..., Any],
        role: str,
        available: Collection[str],
        scope: Scope | None = None,
        then: Then = None,
    ) -> None:
        """`scope` settles the comparisons that it makes with parameters: for a model's part, its `Reader`.

        `then` is applied to each result, as if it were the function's last step.
        """
        self.role, self._scope, self._function, self._then = role, scope, function, then
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            raise RSAError(
                f"{role} must be a function, not {shorten(repr(function))}",
                f"write a def or a lambda whose parameters are among: {', '.join(available)}",
            ) from None
        for p in parameters:
            if (
                p.name not in available
                and p.default is p.empty
                and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
            ):
                raise unknown("variable", p.name, available, f" among the parameters of {role}")
        named = [p for p in parameters if p.name in available]
        self.takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
        self.names = tuple(available) if self.takes_all else tuple(p.name for p in named)
        self._call = function
        if (
            self.takes_all
            or named != parameters[: len(named)]
            or any(p.kind is p.KEYWORD_ONLY for p in named)
        ):
            self._call = lambda *values: function(**dict(zip(self.names, values)))

    def __call__(self, variables: Mapping[str, Any]) -> Any:
        values = [variables[name] for name in self.names]
        try:
            return self._results([[self._arguments.handed(value)] for value in values])[0]
        except Exception as error:
            shown = {name: v for name, v in zip(self.names, values) if name not in ("model", "listener")}
            where = f" for {assignments(list(shown), list(shown.values()))}" if shown else ""
            raise failure(error, f"{self.role}{where}") from error

    def column(
        self, columns: Mapping[str, Sequence[Label]], size: int, fixed: Mapping[str, Any]
    ) -> list[Any]:
        """Its result in each of `size` cells. A variable has a column of values, or one fixed value."""
        if all(name in fixed for name in self.names):
            return [self(fixed)] * size
        handed = [
            [self._arguments.handed(fixed[n])] * size if n in fixed else self._arguments.column(columns[n])
            for n in self.names
        ]
        try:
            return self._results(handed)
        except Exception:  # find the cell, to name it
            return [self(dict(zip(self.names, values))) for values in zip(*handed)]

    def over(self, space: Space) -> list[Any]:
        return self.column({name: space.labels(name) for name in self.names}, space.size, {})

    def uses(self, words: Collection[str]) -> bool:
        """Whether it or a helper has one of these names or instructions."""
        return not self._arguments.sight.names.isdisjoint(words)

    @cached_property
    def _arguments(self) -> Arguments:
        return Arguments(Sight(self._function))

    def _results(self, columns: Sequence[Sequence[Any]]) -> list[Any]:
        entered = current_scope.set(self._scope or current_scope.get() or _anywhere())
        watched = has_converted.set(False)
        try:
            with paper_operators(self._arguments.sight):
                results = list(map(self._call, *columns)) if columns else [self._call()]
            results = list(map(self._then, results)) if self._then else results
            if has_converted.get() and any(isinstance(x, float) and computed_in(x) for x in results):
                raise float_refusal(f"an exact number in {self.role}")
            return results
        finally:
            has_converted.reset(watched)
            current_scope.reset(entered)


def _anywhere() -> Context:
    """The scope of a function whose model is unknown, so that a parameter may have any value."""
    return Context(unlisted=Domain(None, None))


def failure(error: BaseException, what: str) -> RSAError:
    """An error in a user's code, with the innermost file and line that is theirs."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [f for f in frames if (f.filename, f.name) != ("<string>", "__init__")]  # a dataclass's
    places = [(f.filename, f.lineno) for f in frames if not is_library(f.filename)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    place = f"{places[-1][0]}, line {places[-1][1]}: " if places else ""
    if isinstance(error, RSAError):
        located = type(error).__new__(type(error))
        RSAError.__init__(
            located, error.message if ", line " in error.message else place + error.message, error.hint
        )
        return located
    if isinstance(error, MemoryError):
        return LimitError(f"{place}{what} ran out of memory", "make the model smaller")
    hint = "mend that line"
    if isinstance(error, TypeError) and any(w in str(error) for w in ("Relational", "to float", "ufunc")):
        hint = "numbers here are exact, or symbolic with no order: use rsa_exact.log, exp and sqrt"
    return RSAError(f"{place}{what} raised {type(error).__name__}: {shorten(str(error), 300)}", hint)
