"""The Model that users write."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from flint import fmpq

from rsa_exact.algebra.exact import Exact, current_scope
from rsa_exact.algebra.nodes import Number, is_always_positive, parameter, parameters_of
from rsa_exact.algebra.nudges import Nudge
from rsa_exact.algebra.reading import computed_in
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import by_name
from rsa_exact.distributions.deferred import Numbers
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label, Values, quoted
from rsa_exact.model.definition import Definition
from rsa_exact.model.queries import Givens, Subject, consult
from rsa_exact.model.recursion import Recursion
from rsa_exact.query.answers import Consultation, answer, query
from rsa_exact.query.syntax import Agent, agents_in, parse_query
from rsa_exact.support.errors import RSAError, shorten, unknown

if TYPE_CHECKING:
    from rsa_exact.equations.answers import Equations
    from rsa_exact.equations.numerics import Numerics
    from rsa_exact.render.document import Document

_MANY_CELLS = 5_000  # over all levels, from which exact numbers are derived only when they are read
_CELLS_A_LEVEL = 100  # what setting up a level costs


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Model(Definition):
    """An RSA model. Every function receives the variables that it names. docs/models.md has each part."""

    def L0(self, utterance: Label, **latents: Label) -> Distribution:
        return self._ask("L0", {"utterance": utterance, **latents})

    def S1(self, /, **given: Label) -> Distribution:
        return self._ask("S1", given)

    def L1(self, utterance: Label, **given: Label) -> Distribution:
        return self._ask("L1", {"utterance": utterance, **given})

    def listener(self, n: Any = None, utterance: Any = None, /, **given: Label) -> Distribution:
        """The listener at depth n. Variables that he need not be given condition him further."""
        n = given.pop("n", n) if n is None else n  # by name too, though a variable may be called n
        return self._ask(f"L{n}", {"utterance": utterance, **given})

    def speaker(self, n: Any = None, /, **given: Label) -> Distribution:
        n = given.pop("n", n) if n is None else n
        return self._ask(f"S{n}", given)

    def prior(self, /, **given: Label) -> Distribution:
        """The pragmatic listener's prior over the world and the latents."""
        return self._ask("prior", given)

    def query(self, text: str) -> Any:
        """A sympy number, a Distribution or a Table, as the text asks."""
        with self._lock:
            return query(self._unburdened(), text)

    def steps(self, text: str, digits: int = 6) -> Document:
        """The worked derivation of a query. Print it, or show it in a notebook."""
        from rsa_exact.explain.derivations.steps import derivation

        with self._lock:
            return derivation(self, text, digits)

    def subs(self, pairs: Mapping[Any, object] | None = None, /, **parameters: object) -> Self:
        """The model with these parameters set, to numbers or to formulas in other parameters."""
        parameters, values = by_name(pairs, parameters), {}
        for name, value in parameters.items():
            if name in self.all_settings:
                raise RSAError(f"{name} is already set", "set it on the model in which it is still symbolic")
            if (number := self.context.setting(name, value)) is not parameter(name):
                values[name] = number
        for name in set(parameters_of(values.values())) & {*values, *self.all_settings}:
            raise RSAError(
                f"{name} is set, so no other setting can use it", "use a parameter of another name"
            )
        earlier = dict(zip(self.settings, substitute(self.settings.values(), values)))
        computed = {name: found for name in values if (found := computed_in(parameters[name]))}
        result = dataclasses.replace(self, settings=earlier | values, computed={**self.computed, **computed})
        if unmet := [name for name in parameters if name not in self.context.parameters]:
            # With the values set, a model is quicker to derive, and a maximising speaker can choose.
            result.subs()._require(unmet)
        return result

    def replace(self, **arguments: Any) -> Self:
        """A variant of the model, with these arguments changed."""
        names = [field.name for field in dataclasses.fields(self)]
        for name in arguments.keys() - set(names):
            raise unknown("argument", name, names, " of Model")
        if "alpha" in arguments:  # the keyword no longer says what alpha is
            arguments.setdefault("keywords", {n: v for n, v in self.keywords.items() if n != "alpha"})
        return dataclasses.replace(self, **arguments)

    def nudged(self, direction: int, spared: Collection[str] = ()) -> Self:
        """For the package's own use: the model with its computed floats moved a little."""
        return dataclasses.replace(self, nudge=Nudge(direction, frozenset(spared)))

    @property
    def parameters(self) -> list[str]:
        """The names of the free parameters. Finding them all calls each of its functions."""
        self._explore()
        return sorted(
            self.context.parameters - self.all_settings.keys(), key=lambda name: (name != "alpha", name)
        )

    @property
    def fixed(self) -> dict[str, str]:
        """The values of its keywords, of its settings and of an alpha of its own, as text."""
        own = {} if self.alpha is None else {"alpha": self.alpha}
        values = {**self.keywords, **own, **{name: Exact(number) for name, number in self.settings.items()}}
        texts = {name: _spelled(value) for name, value in values.items() if value is not None}
        return {name: shorten(text) for name, text in texts.items() if text != name}

    def parameter(self, name: str) -> Number:
        if name in self.all_settings:
            return self.all_settings[name]
        if self.keywords.get(name) is not None:
            return self.priors.reader.number(self.keywords[name], f"the keyword {name}")
        self._require([name])
        return parameter(name)

    def consult(self, agent: Agent) -> Consultation:
        with self._lock:
            return consult(self.recursion, agent)

    def deferred(self, text: str) -> Cells:
        """For the package's own use: a query's cells, whose floats and decimals need no exact numbers."""
        with self._lock:
            subjects = [Subject.named(self.recursion, agent.name) for agent in agents_in(parse_query(text))]
            if not all(map(_has_shortcut, subjects)):
                return answer(self, text)

            def numerics() -> Numerics | None:
                return self.equations.numerics(self.equations.of_query(text))

            if any(map(_is_large, subjects)) and (found := numerics()):
                return self.equations.deferred_cells(found, partial(answer, self, text))
            cells = answer(self, text)
            return cells._replace(numbers=Numbers.at_hand(cells.numbers, numerics))

    @cached_property
    def equations(self) -> Equations:
        from rsa_exact.equations.answers import Equations

        return Equations(self, self.recursion)

    @cached_property
    def recursion(self) -> Recursion:
        self._guards_of_priors  # noqa: B018
        return Recursion(self)

    def __repr__(self) -> str:
        shown = {name: ", ".join(map(quoted, labels[:40])) for name, labels in self._values().items()}
        return "Model with" + "".join(f"\n  {name}: {shorten(text, 90)}" for name, text in shown.items())

    def _explore(self, until: Collection[str] = ()) -> None:
        """Read each level that has parts of its own, or as much as it takes to meet these parameters."""
        with self._lock:
            met, deepest = self.context.parameters, Subject(self.recursion, "L", self.agents_by_level.deepest)
            if _is_large(deepest) and _has_shortcut(deepest):
                copy = dataclasses.replace(self)  # so that no verdict has to answer for the equations' guards
                if copy.equations.reads(deepest.depth):
                    met.update(copy.context.parameters)
                    return
            for depth in range(1, deepest.depth + 1):
                for heard, given in self.recursion.hearings(depth):
                    if until and met.issuperset(until):
                        return
                    self.recursion.listener(depth, heard, given)

    def _require(self, names: Collection[str]) -> None:
        met = self.context.parameters
        try:
            if not met.issuperset(names):
                self._explore(until=names)
        except RSAError:  # it is for the query that runs into it to report
            if not met.issuperset(names):
                raise
        for name in names:
            if name not in met:
                raise unknown("parameter", name, sorted({*met, *self.settings} - {name}))

    def _values(self) -> dict[str, Values]:
        with self._lock:
            return self.priors.joint.values | {"utterance": self.priors.values["utterance"]}

    def _unburdened(self) -> Self:
        """The model, or a fresh copy if earlier questions have left guards that the next may not need."""
        if current_scope.get():  # an agent is asking, and the guards belong to the question under way
            return self
        shared = self._guards_of_priors
        later = list(self.context.guards.values())[shared:]
        return self if all(is_always_positive(guard.number) for guard in later) else dataclasses.replace(self)

    @cached_property
    def _guards_of_priors(self) -> int:
        """How many guards every question shares. It is first asked for before anything else is derived."""
        self._values()
        return len(self.context.guards)

    def _ask(self, agent: str, given: Mapping[str, Label]) -> Distribution:
        with self._lock:
            model = self._unburdened()
            subject, values = Subject.named(model.recursion, agent), model._values()
            for name in given.keys() - values.keys():
                raise unknown("variable", name, values, f" given to {subject.name}")
            subject.require(list(given))
            setting = {name: values[name].position(label) for name, label in given.items()}

            def derive() -> Distribution:
                with model._lock:
                    distribution = subject.distribution(setting, Givens.fixing(setting))
                    return distribution if current_scope.get() else distribution.detached()

            def numerics() -> Numerics | None:
                return model.equations.numerics(model.equations.of_agent(subject, setting))

            if not _has_shortcut(subject):
                return derive()
            if _is_large(subject) and (found := numerics()):
                return model.equations.deferred_distribution(found, derive)
            exact = derive()
            weights = Numbers.at_hand(exact.weights, numerics)
            return exact.from_weights(exact.space, weights, exact.total, exact.context, exact.title)


def _has_shortcut(subject: Subject) -> bool:
    """Whether the equations may stand in for exact numbers, which the model's own functions need."""
    return not current_scope.get() and subject.has_equations


def _is_large(subject: Subject) -> bool:
    """Whether deriving the agent exactly takes longer than writing its equations."""
    priors = subject.recursion.priors
    cells = priors.joint.size * len(priors.values["utterance"])
    return subject.kind != "prior" and (cells + _CELLS_A_LEVEL) * max(subject.depth, 1) >= _MANY_CELLS


def _spelled(value: Any) -> str:
    if not isinstance(value, Exact) or isinstance(value.exact_number, fmpq):
        return quoted(value)
    from rsa_exact.render.closed_forms import closed_form
    from rsa_exact.render.notations.text import as_text

    return as_text(formula) if (formula := closed_form(value.exact_number)) else "a long formula"
