"""Labelled exact numbers as users hold them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from rsa_exact.algebra.exact import Exact, current_scope, has_converted, refuse_floats
from rsa_exact.algebra.nodes import Number, parameters_of, walk
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context, by_name
from rsa_exact.distributions.deferred import Change, changed
from rsa_exact.distributions.labels import Label, label_key, quoted
from rsa_exact.support.errors import RSAError, optional, unknown

if TYPE_CHECKING:
    import sympy

    from rsa_exact.algebra.floats import Floats
    from rsa_exact.algebra.symbolic import Sympifier
    from rsa_exact.render.document import Document


class Table(Mapping[Label, "sympy.Expr"]):
    """An immutable mapping from a value, or a tuple in the order of `variables`, to a sympy number."""

    _cells: Cells

    def __init__(self, cells: Cells) -> None:
        vars(self)["_cells"] = cells

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    @property
    def cells(self) -> Cells:
        return self._cells

    @property
    def variables(self) -> tuple[str, ...]:
        return self.cells.names

    @property
    def parameters(self) -> list[str]:
        """The names of the free parameters."""
        return self.cells.parameters

    def __len__(self) -> int:
        return len(self.cells.keys)

    def __iter__(self) -> Iterator[Label]:
        return iter([key[0] for key in self.cells.keys] if len(self.variables) == 1 else self.cells.keys)

    def __contains__(self, outcome: object) -> bool:
        return label_key(outcome) in self._positions

    def __getitem__(self, outcome: Label) -> sympy.Expr:
        if (position := self._positions.get(label_key(outcome))) is None:
            raise unknown("outcome", quoted(outcome), map(quoted, self), f" of ({', '.join(self.variables)})")
        return self._handed(self.cells.numbers[position])

    def subs(self, pairs: Mapping[Any, object] | None = None, /, **parameters: object) -> Self:
        """The same with parameters set. It refuses a value that makes a weight 0: use `Model.subs` there."""
        parameters = by_name(pairs, parameters)
        self._require_known(parameters)
        context = self._context()
        substitution = Substitution(
            {name: context.setting(name, value) for name, value in parameters.items()}
        )
        result = context.substituted(substitution)
        for name, value in parameters.items():
            result.absorb(value, f"the setting of {name}")

        def exactly(numbers: Sequence[Number]) -> Sequence[Number]:
            values = substitution(numbers)
            result.rename(context, substitution)
            return values

        return self._changed(
            lambda x: changed(x, len(x), exactly, lambda it: it.substituted(substitution)), result
        )

    def decimals(self, digits: int = 6) -> dict[Label, str]:
        """Each number, correctly rounded to so many significant digits."""
        has_converted.set(True)
        rounded = dict(zip(self, self.cells.decimals(digits)))
        if len(rounded) < len(self):
            raise RSAError(
                "a dict cannot tell True from 1, or False from 0", "give those values other labels"
            )
        return rounded

    def sweep(self, **points: Any) -> Floats:
        """A float array with a row for each value of the parameters, and a column for each outcome."""
        refuse_floats("a probability")
        self._require_known(points)
        return self.cells.sweep(points)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """Floats in the order of the outcomes. A table has a row for each given."""
        refuse_floats("a probability")
        values: Floats = self.cells.sweep({})[0].astype(dtype or float, copy=False)
        rows = self.cells.count_given()
        if not (self.cells.given and self.cells.variables):
            return values
        if len(values) % rows:
            raise RSAError("this table's rows have different outcomes, so it is no array", "use to_pandas()")
        return values.reshape(rows, -1)

    def to_pandas(self) -> Any:
        """A Series of sympy numbers, indexed by outcome. Add `.astype(float)` for floats."""
        pandas = optional("pandas", "pandas")
        if len(self.variables) > 1:
            index = pandas.MultiIndex.from_tuples(list(self), names=self.variables)
        else:
            index = pandas.Index(list(self), name=self.variables[0], tupleize_cols=False)
        return pandas.Series(list(self.values()), index=index, name=self.cells.title, dtype=object)

    def plot(self, **ranges: Any) -> Any:
        """A matplotlib Figure: bars, a heat map, or curves against the free parameter (`alpha=array`)."""
        from rsa_exact.render.plots import plot_cells

        self._require_known(ranges)
        return plot_cells(self.cells, ranges)

    def __str__(self) -> str:
        return self._document().text()

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return self._document().mathjax()

    def __getstate__(self) -> object:
        state = {
            name: value for name, value in vars(self).items() if name not in ("_sympifier", "_positions")
        }
        nodes = walk([*self._numbers(), *self._context().terms])
        return nodes, state  # children first, so that pickle never recurses deeply

    def __setstate__(self, state: tuple[object, dict[str, Any]]) -> None:
        vars(self).update(state[1])

    def _require_known(self, names: Iterable[str]) -> None:
        """A parameter that merely cancelled can still be set."""
        context = self._context()
        free = context.parameters - context.fixed
        for name in names:
            if name not in free and name not in (held := parameters_of(self._numbers())):
                if name in context.fixed:
                    raise RSAError(f"{name} is already set", "start from the result in which it is symbolic")
                raise unknown("parameter", name, sorted(free.union(held)))

    def _handed(self, number: Number) -> sympy.Expr:
        """Inside a user's function it is an `Exact`, since a sympy number would pass for a float."""
        return self._exact(number) if current_scope.get() else self._sympifier.convert(number)

    def _exact(self, number: Number) -> Exact:
        """A running model knows its own guards; those of any other go with the number."""
        context, running = self._context(), getattr(current_scope.get(), "context", None)
        return context.exact(number, guarded=context is not running)

    def _context(self) -> Context:
        return self.cells.context

    def _numbers(self) -> list[Number]:
        """All that it holds."""
        return [*self.cells.numbers, *self._context().guarded()]

    def _changed(self, change: Change, context: Context) -> Self:
        return type(self)(self.cells._replace(numbers=change(self.cells.numbers), context=context))

    def _document(self) -> Document:
        from rsa_exact.explain.derivations.forms import AnswerForms

        return AnswerForms(self.cells, 6).glance()

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {label_key(outcome): position for position, outcome in enumerate(self)}

    @cached_property
    def _sympifier(self) -> Sympifier:
        from rsa_exact.algebra.symbolic import Sympifier

        context = self._context()
        return Sympifier(context.signed(), next(iter(context.computed), None))
