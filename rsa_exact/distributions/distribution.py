"""Exact distributions, and the operations from which agents are built."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, cast

from rsa_exact.algebra.arithmetic import add, div, exp, mul
from rsa_exact.algebra.exact import Exact, current_scope
from rsa_exact.algebra.guards import singularities
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.algebra.reading import computed_in, is_infinite, is_sympy, is_truth, read_number, read_utility
from rsa_exact.algebra.weights import add_groups, divide, multiply, relative
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.containers import listed_outcomes
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.deferred import Change, Deferred, changed
from rsa_exact.distributions.functions import Function, Then
from rsa_exact.distributions.labels import Label, label_number, quoted
from rsa_exact.distributions.space import Positions, Space
from rsa_exact.distributions.table import Table
from rsa_exact.support.errors import ImpossibleError, RSAError, shorten

if TYPE_CHECKING:
    import sympy

Allowed = Mapping[str, Collection[int]]  # for some variables, the positions of the values that count


class Distribution(Table):
    """A mapping from outcome to probability. Outcomes of probability zero stay in it.

    `Distribution("state", {"a": 2, "b": 1})` normalises weights; a list is uniform, and a tuple of
    names takes tuples as outcomes. Functions passed to its methods receive the variables they name.
    """

    space: Space
    weights: Sequence[Number]
    _totals: Sequence[Number]  # only one, but it may be deferred along with the weights
    context: Context
    title: str

    def __init__(
        self, variables: str | Sequence[str], weights: Mapping[Label, object] | Iterable[Label]
    ) -> None:
        is_tupled = isinstance(variables, Iterable) and not isinstance(variables, str)
        names = tuple(variables) if is_tupled else (cast(str, variables),)
        _require_names(names, "a distribution", 'Distribution("state", [0, 1])')
        pairs = weighted_outcomes(names, weights, "a distribution", is_tupled)
        space, groups = Space.of(names, [outcome for outcome, _ in pairs]).project(names)
        vars(self).update(space=space, context=Context(), title="P")
        if isinstance(weights, Distribution):
            vars(self).update(context=weights.context.extended())
        numbers = [self._read_weight(weight, f"the weight of {quoted(outcome)}") for outcome, weight in pairs]
        summed = add_groups(numbers, groups, space.size)
        vars(self).update(weights=summed, _totals=[_total(summed, "every weight of this distribution is 0")])

    @classmethod
    def from_weights(
        cls,
        space: Space,
        weights: Sequence[Number],
        total: Number | Sequence[Number],
        context: Context,
        title: str = "P",
    ) -> Self:
        """For the package's own use: checked weights over distinct outcomes, and their sum."""
        self = cls.__new__(cls)
        totals = total if isinstance(total, list | Deferred) else [total]
        vars(self).update(space=space, weights=weights, _totals=totals, context=context, title=title)
        return self

    @property
    def total(self) -> Number:
        return self._totals[0]

    @property
    def variables(self) -> tuple[str, ...]:
        return self.space.variables

    @cached_property
    def cells(self) -> Cells:
        numbers = changed(self.weights, len(self), lambda weights: divide(weights, self.total))
        return Cells(self.title, (), self.variables, self.space.outcomes(), numbers, self.context)

    def __len__(self) -> int:
        return self.space.size

    def marginal(self, *names: str) -> Distribution:
        """The distribution of these variables alone."""
        _require_names(names, "a marginal", f"marginal({''.join(self.variables[:1])!r})")
        space, groups = self.space.project(names)
        weights = self.weights
        if space is not self.space:
            summed = partial(add_groups, groups=groups, count=space.size)
            weights = changed(weights, space.size, summed, lambda numerics: numerics.marginal(space.values))
        return self.from_weights(space, weights, self._totals, self.context, self.title)

    def given(self, /, **values: Label) -> Distribution:
        """Conditioned on these values. The variables stay, with probability zero elsewhere."""
        return self.restricted(self._allowed(values))

    def expectation(self, name: str | None = None) -> sympy.Expr:
        """The expected value of a numeric variable."""
        return self._handed(self.mean(name).exact_number)

    def p(self, /, **values: Label) -> Exact:
        """The probability of these values, as a number to compute with."""
        return self._exact(self.mass(self._allowed(values)))

    def mean(self, of: str | Callable[..., object] | None = None) -> Exact:
        """The expected value of a variable or of a function, as a number to compute with."""
        if callable(of):
            own = self.detached()
            values = [own._read(value, "a mean") for value in own._apply(of, "the function of a mean")]
            return own._exact(div(add(multiply(values, self.weights)), self.total))
        if of is None and len(self.variables) > 1:
            raise RSAError("an expectation needs one variable", f"name one of {', '.join(self.variables)}")
        name = of or self.variables[0]
        numbers = [
            self.context.rounded(numeric_value(name, label), computed_in(label), f"a value of {name}")
            for label in self.space.values_of(name)
        ]
        values = list(map(numbers.__getitem__, self.space.columns[name]))
        return self._exact(div(add(multiply(values, self.weights)), self.total))

    def weight(self, function: Callable[..., object]) -> Distribution:
        """Each probability times the function's weight, normalised again."""
        own = self.detached()
        raw = own._apply(function, "a weight")
        factors = [own._read_weight(w, f"the weight of {self.space.describe(i)}") for i, w in enumerate(raw)]
        return own._reweighted(relative(multiply(self.weights, factors)), "every outcome has weight 0")

    def condition(self, predicate: Callable[..., object]) -> Distribution:
        """Conditioned on the predicate being true."""
        own = self.detached()
        truths = own._apply(predicate, "a condition", _is_true)
        kept = [weight if is_true else ZERO for weight, is_true in zip(self.weights, truths)]
        return own._reweighted(kept, "the condition has probability 0")

    def softmax(self, utility: Callable[..., object], alpha: object = None) -> Distribution:
        """Each probability times exp(alpha * utility), normalised again. A utility of -inf rules out."""
        own = self.detached()
        scope = current_scope.get() or own.context
        raw = own._apply(utility, "a utility")
        utilities = [
            None if not weight or read_utility(value, "a utility") is None else own._read(value, "a utility")
            for weight, value in zip(self.weights, raw)
        ]
        rationality = (
            scope.alpha if alpha is None else None if is_infinite(alpha) else own._read(alpha, "alpha")
        )
        if rationality is None:
            scores = [None if u is None else Exact(value) for u, value in zip(utilities, raw)]
            best = max((score for score in scores if score is not None), default=None)
            factors: list[Number] = [ONE if score is not None and score == best else ZERO for score in scores]
        else:
            scope.require_alpha(rationality, "the alpha of softmax")
            factors = [ZERO if value is None else exp(mul(rationality, value)) for value in utilities]
        for guard in singularities(filter(None, utilities), self.context.terms.__contains__):
            own.context.assume(guard, "a utility")
        return own._reweighted(relative(multiply(self.weights, factors)), "every utility is -inf")

    def map(self, /, **functions: Callable[..., Label]) -> Distribution:
        """The distribution of new variables that are functions of the old: `map(big=lambda n: n > 1)`."""
        _require_names(functions, "a map", "map(big=lambda n: n > 1)")
        own = self.detached()
        calls = [own._function(function, f"the function for {name}") for name, function in functions.items()]
        outcomes, weights = [], []
        for cell, weight in enumerate(self.weights):
            try:
                outcomes.append([call(self.space.outcome(cell)) for call in calls])
                weights.append(weight)
            except RSAError:
                if weight:  # a function need not be defined on what is impossible
                    raise
        space = Space.of(list(functions), outcomes)
        return self.from_weights(space, weights, self.total, own.context).marginal(*functions)

    def mix(self, function: Callable[..., Distribution]) -> Distribution:
        """The average of the distributions that the function gives for the outcomes of this one."""
        possible = self._possible().detached()
        parts, context = possible._apply(function, "the function of a mixture"), possible.context
        if not all(isinstance(part, Distribution) and part.variables == parts[0].variables for part in parts):
            raise RSAError("mix needs a function that returns Distributions over the same variables")
        outcomes, weights = [], []
        for weight, part in zip(possible.weights, parts):
            context.guards.update(dict(part.context.guards))
            context.computed.update(part.context.computed)
            outcomes += part.cells.keys
            weights += [mul(weight, number) for number in part.cells.numbers]
        space = Space.of(parts[0].variables, outcomes)
        mixture = self.from_weights(space, weights, _total(weights, "the mixture is empty"), context)
        return mixture.marginal(*space.variables)

    def detached(self) -> Distribution:
        """The same with a context of its own, so that later guards pass neither way."""
        return self.from_weights(self.space, self.weights, self._totals, self.context.extended(), self.title)

    def mass(self, allowed: Allowed) -> Number:
        return div(add(map(self.weights.__getitem__, self.space.matching(allowed))), self.total)

    def masked(self, allowed: Allowed) -> Distribution:
        """With weight zero outside what is allowed, and not normalised again."""
        weights: list[Number] = [ZERO] * self.space.size
        for cell in self.space.matching(allowed):
            weights[cell] = self.weights[cell]
        return self.from_weights(self.space, weights, self.total, self.context, self.title)

    def restricted(self, allowed: Allowed) -> Distribution:
        if not allowed:
            return self
        values = self.space.values
        shown = ", ".join(
            f"{name}={' or '.join(quoted(values[name][i]) for i in sorted(kept)) or 'nothing'}"
            for name, kept in allowed.items()
        )
        result = self._reweighted(
            self.masked(allowed).weights, f"{shorten(shown)} has probability 0 in {self.title}"
        )
        self.context.name(result.total, "Z", f"the normaliser of {self.title} given {shorten(shown)}")
        return result

    def parts(self, names: Sequence[str]) -> list[tuple[Positions, Distribution]]:
        """Conditioned on each possible outcome of these variables."""
        if not names:
            return [((), self)]
        space, groups = self.space.project(names)
        members: list[list[int]] = [[] for _ in range(space.size)]
        for cell, group in enumerate(groups):
            members[group].append(cell)
        parts = []
        for positions, cells in zip(space.rows(), members):
            weights = [self.weights[cell] for cell in cells]
            if total := add(weights):
                part = self.space.subset(cells, self.variables)
                parts.append((positions, self.from_weights(part, weights, total, self.context, self.title)))
        return parts

    def _allowed(self, values: Mapping[str, Label]) -> Allowed:
        return {name: {self.space.values_of(name).position(label)} for name, label in values.items()}

    def _possible(self) -> Distribution:
        cells = [cell for cell, weight in enumerate(self.weights) if weight]
        space = self.space.subset(cells, self.variables)
        return self.from_weights(space, [self.weights[cell] for cell in cells], self.total, self.context)

    def _function(self, function: Callable[..., Any], role: str, then: Then = None) -> Function:
        return Function(function, role, self.variables, current_scope.get() or self.context, then)

    def _apply(self, function: Callable[..., Any], role: str, then: Then = None) -> list[Any]:
        """The function's result for each possible outcome, and 0 for the others."""
        results = iter(self._function(function, role, then).over(self._possible().space))
        return [next(results) if weight else 0 for weight in self.weights]

    def _reweighted(self, weights: Sequence[Number], impossible: str) -> Distribution:
        return self.from_weights(self.space, weights, _total(weights, impossible), self.context, self.title)

    def _read(self, value: object, what: str) -> Number:
        self.context.absorb(value, what)
        return read_number(value, what)

    def _read_weight(self, value: object, what: str) -> Number:
        return self.context.weight(self._read(value, what), what)

    def _context(self) -> Context:
        return self.context

    def _numbers(self) -> list[Number]:
        derived = self.cells.numbers if "cells" in vars(self) else ()
        return [*self.weights, self.total, *derived, *self.context.guarded()]

    def _changed(self, change: Change, context: Context) -> Self:
        return self.from_weights(self.space, change(self.weights), change(self._totals), context, self.title)


def weighted_outcomes(
    names: Sequence[str], prior: object, what: str, tupled: bool
) -> list[tuple[tuple[Label, ...], object]]:
    """The (outcome, weight) pairs of a Distribution, a dict or a list."""
    if not isinstance(prior, Distribution):
        return listed_outcomes(names, prior, what, tupled)
    if len(names) != len(prior.variables) and not set(names) <= set(prior.variables):
        raise RSAError(f"{what} is over {', '.join(prior.variables)}", f"it must be over {', '.join(names)}")
    source = prior.marginal(*names) if set(names) <= set(prior.variables) else prior
    weights = [source.context.exact(weight, guarded=False) for weight in source.weights]
    return list(zip(source.space.outcomes(), weights))


def _require_names(names: Collection[object], what: str, example: str) -> None:
    if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise RSAError(f"name each variable of {what} once, as a string", f"as in {example}")


def _is_true(value: object) -> bool:
    """To sympy any formula is true, even where it is 0."""
    return bool(Exact(value) if is_sympy(value) else value)


def _total(weights: Sequence[Number], impossible: str) -> Number:
    if total := add(weights):
        return total
    raise ImpossibleError(impossible, "one cannot condition on what is impossible")


def numeric_value(name: str, label: Label) -> Number:
    if is_truth(label):
        return ONE if label else ZERO
    if (number := label_number(label)) is not None:
        return number
    if not isinstance(label, str):
        return read_number(label, f"the expectation of {name}")
    raise RSAError(
        f"{name} has no expectation: its value {quoted(label)} is not a number", "ask for a probability"
    )
