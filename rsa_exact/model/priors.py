"""The variables of a model, the outcomes that their priors list, and those priors' weights."""

from __future__ import annotations

import graphlib
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from functools import cached_property
from typing import Any

from rsa_exact.algebra.arithmetic import add, div
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.algebra.weights import add_groups, multiply
from rsa_exact.distributions.distribution import weighted_outcomes
from rsa_exact.distributions.functions import Function
from rsa_exact.distributions.labels import Values, assignments, label_key
from rsa_exact.distributions.space import Positions, Space
from rsa_exact.model.reader import Reader
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, unknown

RESERVED = ("utterance", "model", "listener", "understood", "depth")
Setting = Mapping[str, int]  # the position of some variables' values


class Prior:
    """The prior of one variable, or of a tuple of them, perhaps given others."""

    def __init__(
        self, name: Any, prior: Any, owner: Priors, role: str = "prior", defines: bool = False
    ) -> None:
        self.names = names_of(name)
        self.what = f"the {role} of {', '.join(self.names)}"
        self.owner, self.source, self.tupled, self.defines = owner, prior, not isinstance(name, str), defines
        self.function = owner.function(prior, self.what, owner.variables) if callable(prior) else None
        if self.function and self.function.takes_all:
            earlier = list(itertools.takewhile(self.names[0].__ne__, owner.variables))
            self.function = owner.function(prior, self.what, earlier)
        self.parents = self.function.names if self.function else ()
        self._tables: dict[Positions, dict[Positions, Number]] = {}

    def table(self, parents: Positions = (), needed: bool = True) -> dict[Positions, Number]:
        """Outcome -> weight. A conditional prior is normalised; a constant factor would only cancel."""
        if parents not in self._tables:
            self._tables[parents] = self._read(parents)
        table = self._tables[parents]
        if needed and not any(table.values()):
            raise RSAError(
                f"{self.what}{self._given(parents)} is 0 everywhere", "give some value a positive weight"
            )
        return table

    def weight(self, place: Setting) -> Number:
        return self.table(pick(place, self.parents)).get(pick(place, self.names), ZERO)

    def lists_all(self) -> bool:
        return len(self.table()) == math.prod(len(self.owner.values[name]) for name in self.names)

    def _given(self, parents: Positions) -> str:
        labels = [self.owner.values[name][position] for name, position in zip(self.parents, parents)]
        return f" given {assignments(self.parents, labels)}" if parents else ""

    def _read(self, parents: Positions) -> dict[Positions, Number]:
        values, reader, given = self.owner.values, self.owner.reader, self._given(parents)
        prior = self.source
        if self.function:
            prior = self.function({name: values[name][at] for name, at in zip(self.parents, parents)})
        if isinstance(prior, Sized):
            require_cells(_size(prior))
        finders = [values[name].include if self.defines else values[name].position for name in self.names]
        table: dict[Positions, Number] = {}
        outcomes = weighted_outcomes(self.names, reader.adopt(prior), self.what + given, self.tupled)
        for outcome, weight in outcomes:
            positions = tuple([find(label) for find, label in zip(finders, outcome)])
            if positions in table:
                shown = assignments(self.names, outcome)
                raise RSAError(
                    f"{self.what}{given} lists {shown} twice", "list it once, with a weight in a dict"
                )
            table[positions] = reader.weight(
                weight,
                lambda: f"{self.what.rpartition(' of ')[0]} of {assignments(self.names, outcome)}{given}",  # noqa: B023
            )
        total = add(table.values()) if self.function else None
        return {outcome: div(weight, total) for outcome, weight in table.items()} if total else table


class Priors:
    def __init__(
        self,
        world: Mapping[Any, Any],
        latents: Mapping[Any, Any],
        utterances: Any,
        reader: Reader,
        replaced: Collection[str],
    ) -> None:
        """`replaced` names the variables for which some listener has a prior of his own."""
        self.world = tuple(name for names in world for name in names_of(names))
        self.latents = tuple(name for names in latents for name in names_of(names))
        self.variables = self.world + self.latents
        self.reader, self._replaced = reader, replaced
        for name in self.variables:
            if self.variables.count(name) > 1:
                raise RSAError(f"the variable {name} is declared twice", "keep it in world or in latents")
            if name in RESERVED and name != "depth":  # a variable of that name hides the level's depth
                raise RSAError(
                    f"a variable cannot be called {name}", f"these are taken: {', '.join(RESERVED[:-1])}"
                )
        sources = (*world.values(), *latents.values(), utterances)
        require_cells(math.prod(_size(prior) for prior in sources if isinstance(prior, Sized)))
        self.values = {name: Values(name) for name in (*self.variables, "utterance")}
        declared = [*world.items(), *latents.items()]
        self.priors = _in_order([Prior(name, prior, self, defines=True) for name, prior in declared])
        self.utterances = Prior("utterance", utterances, self, defines=True)
        for prior in (*self.priors, self.utterances):
            if not prior.function:
                prior.table()

    @cached_property
    def joint(self) -> Space:
        """Every combination of values that the priors list, in the order that `Space.project` gives."""
        space = Space(self.values, {}, 1)
        for prior in self.priors:
            space = self._extended(space, prior)
        for parents in set(space.rows(self.utterances.parents)) if self.utterances.parents else [()]:
            self.utterances.table(parents, needed=False)
        require_cells(space.size * len(self.values["utterance"]))
        if space.variables != self.variables:
            space = space.project(self.variables)[0]
        return space

    @cached_property
    def worlds(self) -> Space:
        return self.space(())

    def space(self, latents: Collection[str]) -> Space:
        """The outcomes of the world and of these latents."""
        names = self.world + tuple(name for name in self.latents if name in latents)
        return self.joint if names == self.variables else self.joint.project(names)[0]

    @cached_property
    def sayable(self) -> Space:
        count = len(self.values["utterance"])
        return Space(self.values, {"utterance": range(count)}, count)

    def settings(self, latents: Sequence[str]) -> list[Positions]:
        """The combinations of these latents' values that the priors list."""
        return list(self.joint.project(latents)[0].rows()) if latents else [()]

    def read(self, prior: object, space: Space, what: str) -> dict[int, Number]:
        """The positive weights that a Distribution, a dict or a list gives to cells of the space."""
        names, weights = space.variables, dict[int, Number]()
        for outcome, value in weighted_outcomes(names, self.reader.adopt(prior), what, len(names) > 1):
            if not (weight := self.reader.weight(value, lambda: f"{what}, at {assignments(names, outcome)}")):  # noqa: B023
                continue
            positions = [
                space.values[name].positions.get(label_key(v), -1) for name, v in zip(names, outcome)
            ]
            if (cell := space.cell(tuple(positions))) is None:
                listed = map(space.describe, range(space.size))
                raise unknown("outcome", assignments(names, outcome), listed, f" in {what}")
            weights[cell] = add([weights[cell], weight]) if cell in weights else weight
        return weights

    def chances(self, prior: object, space: Space, what: str) -> dict[int, Number]:
        """The same, normalised."""
        if not (weights := self.read(prior, space, what)):
            raise RSAError(f"{what} is 0 everywhere", "give some value a positive weight")
        total = add(weights.values())
        return {cell: div(weight, total) for cell, weight in weights.items()}

    def function(self, function: Callable[..., Any], role: str, available: Collection[str]) -> Function:
        """One of the model's functions, whose comparisons see its settings and domains."""
        return Function(function, role, available, self.reader)

    def labels(self, setting: Setting) -> dict[str, Any]:
        return {name: self.values[name][position] for name, position in setting.items()}

    def describe(self, setting: Setting) -> str:
        return assignments(list(setting), list(self.labels(setting).values()))

    def located(self, what: str, setting: Setting) -> str:
        return f"{what} for {self.describe(setting)}" if setting else what

    def replacing(self, own: Mapping[Any, Any], role: str) -> list[Prior]:
        """The priors, with a listener's own in place of the model's."""
        if not own:
            return self.priors
        for name in (name for names in own for name in names_of(names)):
            if name not in self.variables:
                raise unknown("variable", name, self.variables, f" in the {role}")
        new = [Prior(name, prior, self, role) for name, prior in own.items()]
        names = {name for prior in new for name in prior.names}
        for prior in self.priors:
            if not names.isdisjoint(prior.names) and not names.issuperset(prior.names):
                together = ", ".join(prior.names)
                raise RSAError(
                    f"the {role} replaces only part of ({together})", "replace those variables together"
                )
        return _in_order([prior for prior in self.priors if names.isdisjoint(prior.names)] + new)

    def marginal(self, priors: Sequence[Prior], space: Space) -> Sequence[Number]:
        """The weight of each cell of the space, with the variables that it lacks summed out."""
        needed = relevant_to(priors, space.variables)
        wider = self.space({name for prior in needed for name in prior.names})
        weights = weigh(needed, wider, {})
        if wider is space:
            return weights
        return add_groups(weights, wider.project(space.variables)[1], space.size)

    def _extended(self, space: Space, prior: Prior) -> Space:
        parents = list(space.rows(prior.parents)) if prior.parents else []
        lists = {given: sorted(prior.table(given, needed=False)) for given in dict.fromkeys(parents or [()])}
        if any(name in self._replaced for name in prior.names):  # he may weigh what this prior does not list
            sizes = [len(self.values[name]) for name in prior.names]
            require_cells(math.prod(sizes))
            everything = list(itertools.product(*map(range, sizes)))
            lists = dict.fromkeys(lists, everything)
        counts = [len(lists[given]) for given in parents] if parents else [len(lists[()])] * space.size
        require_cells(sum(counts))
        columns = {
            name: _flat(map(itertools.repeat, column, counts)) for name, column in space.columns.items()
        }
        for place, name in enumerate(prior.names):
            parts = {given: [outcome[place] for outcome in outcomes] for given, outcomes in lists.items()}
            columns[name] = _flat(map(parts.__getitem__, parents)) if parents else parts[()] * space.size
        return Space(self.values, columns, sum(counts))


def relevant_to(priors: Sequence[Prior], names: Collection[str]) -> list[Prior]:
    """The priors of these variables, and of all on which they depend."""
    needed = set(names)
    for prior in reversed(priors):
        if not needed.isdisjoint(prior.names):
            needed.update(prior.names, prior.parents)
    return [prior for prior in priors if needed.issuperset(prior.names)]


def weigh(priors: Iterable[Prior], space: Space, fixed: Setting) -> Sequence[Number]:
    """The product of the priors in each cell. Variables that the space lacks are fixed."""

    def rows(names: Sequence[str]) -> Iterable[Positions]:
        return zip(*[[fixed[n]] * space.size if n in fixed else space.columns[n] for n in names])

    weights: Sequence[Number] | None = None
    for prior in priors:
        if not prior.parents:
            table = prior.table()
            if all(weight is ONE for weight in table.values()) and prior.lists_all():
                continue
            factors = list(map(table.get, rows(prior.names), itertools.repeat(ZERO)))
        else:
            cells = zip(rows(prior.names), rows(prior.parents), weights or itertools.repeat(ONE))
            factors = [
                prior.table(given).get(outcome, ZERO) if live else ZERO for outcome, given, live in cells
            ]
        weights = factors if weights is None else multiply(weights, factors)
    return [ONE] * space.size if weights is None else weights


def pick(setting: Setting, names: Sequence[str]) -> Positions:
    return tuple([setting[name] for name in names])


def setting_of(space: Space, cell: int) -> Setting:
    return {name: column[cell] for name, column in space.columns.items()}


def names_of(name: Any) -> tuple[str, ...]:
    names = name if isinstance(name, tuple) else (name,)
    if not names or not all(isinstance(part, str) and part.isidentifier() for part in names):
        raise RSAError(f"{name!r} cannot name a variable", "use a Python identifier, or a tuple of them")
    return names


def require_cells(cells: int) -> None:
    quotas.require(
        cells, quotas.CELLS, "worlds x latent values x utterances", "use coarser scales or fewer variables"
    )


def _size(prior: Sized) -> int:
    if isinstance(prior, range):  # `len` overflows on a huge one
        return max(0, -((prior.start - prior.stop) // prior.step))
    return len(prior)


def _flat(parts: Iterable[Iterable[int]]) -> list[int]:
    return list(itertools.chain.from_iterable(parts))


def _in_order(priors: Sequence[Prior]) -> list[Prior]:
    """As declared, except that parents come first."""
    owners = {name: prior for prior in priors for name in prior.names}
    graph = {prior: [owners[name] for name in prior.parents] for prior in priors}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join(", ".join(prior.names) for prior in error.args[1])
        role = next(
            (prior.what for prior in error.args[1] if not prior.defines), "the priors of every listener"
        )
        raise RSAError(
            f"there is a cycle among {role}: {cycle}", "let one of them name no variable"
        ) from None
    ordered: list[Prior] = []
    while len(ordered) < len(priors):
        ordered.append(next(p for p in priors if p not in ordered and all(q in ordered for q in graph[p])))
    return ordered
