"""A model's own numbers as leaves. Its functions are called only on the cells that an agent can reach."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_positive, key, parameters_of
from rsa_exact.distributions.distribution import numeric_value
from rsa_exact.distributions.functions import Function
from rsa_exact.distributions.space import Space
from rsa_exact.equations.language import (
    Axes,
    Axis,
    Leaf,
    Mask,
    NoEquationsError,
    Quantity,
    Question,
    ordered,
    product,
    projected,
    shape_of,
)
from rsa_exact.equations.meaning import meaning_leaf
from rsa_exact.model.agents import Listener
from rsa_exact.model.memory import remembered
from rsa_exact.model.priors import Prior, pick
from rsa_exact.model.recursion import Recursion
from rsa_exact.support import quotas

Cell = Mapping[str, int]  # a position on each of some axes
WEIGHTS = ("meaning", "prior", "latent-prior", "utterance-prior", "weight", "belief", "channel", "agent")
_MOST_AXES = 30  # NumPy 1 has 32 dimensions
_FEW_CELLS = 20_000
_MOST_WASTE = 8  # cells of a dense array for each one that the priors list


class Leaves:
    def __init__(self, recursion: Recursion) -> None:
        self.recursion, self.priors, self.reader = recursion, recursion.priors, recursion.priors.reader
        listed, values = self.priors.joint.size, self.priors.values
        doubled = ("utterance", *self.priors.world)
        names = [*doubled, *self.priors.latents, *(f"{name}'" for name in doubled)]
        cells = math.prod(len(values[name]) for name in self.priors.variables)
        if len(names) > _MOST_AXES or cells > max(_FEW_CELLS, _MOST_WASTE * listed):
            raise NoEquationsError("there are too many variables, or the priors list few of their cells")
        self.axis = {
            name: Axis(name, values[name.rstrip("'")].labels, place - len(names), len(names))
            for place, name in enumerate(names)
        }
        for name in doubled:
            self.axis[name].twin, self.axis[f"{name}'"].twin = self.axis[f"{name}'"], self.axis[name]
        self.utterance, self.world = self.axis["utterance"], self.axes(self.priors.world)
        self._known: dict[Hashable, Leaf] = {}

    def axes(self, names: Iterable[str]) -> Axes:
        return tuple([self.axis[name] for name in names])

    def table(
        self, name: str, part: str, axes: Axes, entries: Iterable[tuple[Cell, Number]], over: Axes = ()
    ) -> Leaf:
        """The leaf with these entries, and 0 elsewhere. Levels that have the same table share one."""
        axes, numbers = ordered(axes), {key(ZERO): (0, ZERO)}
        index = np.zeros([len(axis) for axis in axes], np.intp)
        for cell, number in entries:
            place = tuple([cell[axis.name] for axis in axes])
            index[place] = numbers.setdefault(key(number), (len(numbers), number))[0]  # type: ignore[arg-type]
        identity = name, part, axes, over, index.tobytes(), *numbers
        if identity not in self._known:
            index, distinct = index.reshape(shape_of(axes)), [number for _, number in numbers.values()]
            is_weight = part in WEIGHTS or all(map(self.is_positive, distinct[1:]))
            self._known[identity] = Leaf(name, part, axes, index, distinct, is_weight=is_weight, over=over)
        return self._known[identity]

    def indicator(self, name: str, part: str, axes: Axes, cells: Iterable[Cell]) -> Leaf:
        return self.table(name, part, axes, [(cell, ONE) for cell in cells])

    def values(self, axis: Axis) -> Leaf:
        """A numeric variable's own values."""
        entries = [({axis.name: at}, numeric_value(axis.name, label)) for at, label in enumerate(axis.labels)]
        return self.table(axis.name, "labels", (axis,), entries)

    def weights(self, priors: Sequence[Prior], live: Mask, owner: str = "") -> Quantity:
        """The product of priors that come after their parents. An agent's own are named after that owner."""
        found = []
        for prior in priors:
            name = "P" if prior.defines else f"P_{owner}"
            found.append(self._prior(prior, name, live) if prior.parents else self._plain_prior(prior, name))
            live = live & found[-1].support
        return product(found)

    @remembered
    def _plain_prior(self, prior: Prior, name: str) -> Leaf:
        return self._prior(prior, name, np.array(True))

    def _prior(self, prior: Prior, name: str, live: Mask) -> Leaf:
        over, parents = self.axes(prior.names), self.axes(prior.parents)
        entries = [
            ({**given, **dict(zip(prior.names, outcome))}, weight)
            for given in cells_of(live, parents)
            for outcome, weight in prior.table(pick(given, prior.parents)).items()
        ]
        kind = "utterance" if self.utterance in over else "" if set(over) & set(self.world) else "latent"
        return self.table(name, f"{kind}-prior".lstrip("-"), over + parents, entries, over)

    @cached_property
    def possible(self) -> Mask:
        """The worlds and latents to which some pragmatic listener gives a chance."""
        agents = [agent for name, agent in self.recursion.model.agents.items() if name != "L0"]
        own = [agent.prior for agent in agents if isinstance(agent, Listener) and agent.prior]
        mask = np.array(False)
        for priors in [{}, *own]:
            mask = mask | self.weights(self.priors.replacing(priors, "prior"), np.array(True)).support
        return mask

    def listed(self, space: Space) -> Mask:
        """The outcomes of a space, whatever their weights."""
        axes = ordered(self.axes(space.variables))
        mask = np.ones([len(axis) for axis in axes], bool)
        if space.size < mask.size:
            mask[...] = False
            mask[tuple(np.asarray(space.columns[axis.name]) for axis in axes)] = True
        return mask.reshape(shape_of(axes))

    def meaning(self, needed: Mask) -> Leaf:
        return meaning_leaf(self.recursion, self.axis, needed)

    def question(self, function: Function, partition: Callable[[Cell], Sequence[int]]) -> Question:
        """`partition` gives each listed world's answer, for the latents that the function names."""
        latents = self.axes(name for name in self.priors.latents if name in function.names)
        axes = ordered(self.world + latents)
        answers = np.zeros([len(axis) for axis in axes], np.intp)
        worlds: list[Any] = [np.asarray(column) for column in self.priors.worlds.columns.values()]
        for cell in cells_of(self.possible, latents):
            answers[tuple(worlds + list(cell.values()))] = partition(cell)
        return Question(axes, answers.reshape(shape_of(axes)), function)

    def is_positive(self, number: Number) -> bool:
        return is_positive(number) and self.reader.context.signed().isdisjoint(parameters_of([number]))


def cells_of(mask: Mask, axes: Sequence[Axis]) -> Iterator[dict[str, int]]:
    """Each cell of the axes for which the mask holds somewhere."""
    axes = ordered(axes)
    compact = projected(mask, axes).reshape([len(axis) for axis in axes])
    names = [axis.name for axis in axes]
    return (dict(zip(names, positions)) for positions in np.argwhere(compact).tolist())


def require_room(axes: set[Axis]) -> None:
    if math.prod(map(len, axes)) > quotas.CELLS:
        raise NoEquationsError("a sum has too many cells")
