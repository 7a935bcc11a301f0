"""A query's equations in plain floats, with any of their steps changed. Many trials are run at once.

Nothing here is certified, and no verdict rests on it. An array has a dimension of trials, and then one for
each axis. Weights are kept as logarithms, but a change to a leaf gets its numbers as they were typed.
"""

from __future__ import annotations

import dataclasses
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.floats import Floats
from rsa_exact.equations import language
from rsa_exact.equations.language import FloatLeaf, Indices, Leaf, Mask, Quantity, dimensions, walk
from rsa_exact.equations.leaves import WEIGHTS
from rsa_exact.equations.queries import Queries
from rsa_exact.equations.system import System
from rsa_exact.model.queries import Subject
from rsa_exact.query.syntax import Expression
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.arrays import Tensor, log_normalised, log_pooled, log_total, raised, spread
from rsa_exact.verifier.frame import Frame

OUTPUT = "output"
_BATCH = 200_000  # trials x cells that are run together
_CALL = 1_500  # cells that take as long as making one change
_TRIAL = 200  # and as setting up one trial
_LOGARITHMIC = ("exp", "normalised", "pooled", "geometric_mean")


class Input(NamedTuple):
    """The first operand of a step, as that step alone sees it."""

    step: Quantity


class Fitted(NamedTuple):
    """Numbers that are sought."""

    name: str
    starts: Sequence[tuple[float, ...]]
    is_positive: bool = True
    most: float = math.inf
    spell: Callable[[Sequence[float]], str] | None = None  # for a whole table


class Alteration(NamedTuple):
    """To function(value, *arguments). There a Quantity stands for its value, a Fitted for its number."""

    function: Callable[..., Tensor]
    arguments: Sequence[Any]
    where: Mask | None = None
    start: Quantity | None = None  # whose value it takes in place of the site's own

    def made(
        self, array: Tensor, values: Mapping[Quantity, Tensor], trials: Indices, fitted: Floats
    ) -> Tensor:
        def chosen(array: Tensor) -> Tensor:
            return array if len(array) == 1 else array[trials]

        def resolved(x: Any) -> Any:
            if isinstance(x, Fitted):
                return fitted if x.spell else fitted.reshape(-1, *[1] * (array.ndim - 1))
            return chosen(values[x]) if isinstance(x, Quantity) else x

        first = spread(resolved(self.start), self.start.axes) if self.start else chosen(array)
        new = self.function(first, *map(resolved, self.arguments))
        return new if self.where is None else np.where(self.where, new, chosen(array))


Site: TypeAlias = Quantity | Input | None  # None is the output, as [trial, given, outcome]


class Changing(Protocol):
    @property
    def changes(self) -> Mapping[tuple[str, Site], Alteration]:
        """By level and site."""


EditTrial: TypeAlias = Sequence[tuple[Changing, Sequence[float]]]  # edits, with their fitted numbers


class Stage(NamedTuple):
    """An agent's own steps, operands first. The last level also has the query's."""

    name: str
    agent: Quantity
    steps: list[Quantity]


class Editable:
    def __init__(self, frame: Frame, system: System, full_meaning: Leaf | None = None) -> None:
        self.frame, self.system, self.answer = frame, system, system.answer
        steps = walk([self.answer])
        self.rank = max((axis.rank for step in steps for axis in step.axes), default=0)
        self.size = max(step.size for step in steps)
        self.work = 0  # in cells, so far
        agents = {step for step in steps if step.op == "named"}
        self.stages = [
            Stage(step.detail, step, [*walk(step.operands, agents.__contains__), step])
            for step in steps
            if step in agents
        ] or [Stage("model", self.answer, [])]
        self.cost = (self.size + _TRIAL) * len(self.stages)  # of one trial, in cells
        own = set(self.stages[-1].steps)
        self.stages[-1].steps.extend(walk([self.answer], lambda step: step in agents or step in own))
        self.tables = {step: self._table(step, full_meaning) for step in steps if isinstance(step, Leaf)}
        self.in_logs: dict[Quantity, bool] = {}
        for step in steps:
            logs = [self.in_logs[operand] for operand in step.operands]
            if isinstance(step, Leaf):
                self.in_logs[step] = step.part in (*WEIGHTS, "condition")
            elif step.op == "power":
                self.in_logs[step] = step.operands[0].is_weight
            else:
                self.in_logs[step] = step.op in _LOGARITHMIC or (step.op != "log" and all(logs))
        sources = frame.sources(system).ravel()
        self._places, self._is_listed = system.places(self.answer.axes)[sources], sources >= 0

    @classmethod
    def of(cls, frame: Frame, source: Any, expression: Expression) -> Editable:
        """With the agents kept whole, where the query's own equations work out only what it asks."""
        agents = source.equations.agents
        queries, meaning = _WholeAgents(source, agents), None
        system = queries.system(frame.title, queries.rows(expression))
        if not agents.leaves.possible.all():
            with suppress(RSAError):  # without a prior, impossible worlds come into play
                meaning = agents.leaves.meaning(np.array(True))
        answer = language.rewritten(system.answer, queries.unwrapped)
        return cls(frame, dataclasses.replace(system, answer=answer), meaning)

    def predictions(self, trials: Sequence[EditTrial]) -> Iterator[Floats]:
        """As [trial, cell], a batch at a time."""
        step = max(1, _BATCH // self.size)
        return (self.run(trials[start : start + step])[0] for start in range(0, len(trials), step))

    def predict(self, trials: Sequence[EditTrial]) -> Floats:
        return np.concatenate(list(self.predictions(trials)))

    def run(self, trials: Sequence[EditTrial]) -> tuple[Floats, dict[Quantity, Tensor]]:
        """The predictions, and the value of each step."""
        count, values, made = len(trials), dict[Quantity, Tensor](), _by_site(trials)
        self.work += count * self.cost + _CALL * sum(map(len, made.values()))
        self.work += 10 * _CALL * len(self.stages)

        def changed(level: str, site: Site, array: Tensor) -> Tensor:
            result = array
            for is_first, change, rows, fitted in made.get((level, site), ()):
                new = change.made(array if is_first else result, values, rows, fitted)
                shape = np.broadcast_shapes((count, *result.shape[1:]), new.shape[1 - array.ndim :])
                if result is array or result.shape != shape:  # many trials are quickest side by side
                    result = np.array(np.broadcast_to(result, shape), order="F" if count > 16 else "C")
                result[rows] = new
            return result

        for name, _, steps in self.stages:
            for step in sorted(steps, key=lambda step: getattr(step, "part", "") != "alpha"):
                if isinstance(step, Leaf):
                    table = changed(name, step, self.tables[step])
                    values[step] = np.log(table / self.mass(step)) if self.in_logs[step] else table
                else:
                    first = changed(name, Input(step), values[step.operands[0]])
                    operands = [first, *(values[operand] for operand in step.operands[1:])]
                    values[step] = changed(name, step, self._step(step, operands))
        return changed(OUTPUT, None, self._read(values[self.answer], count)).reshape(count, -1), values

    def _step(self, step: Quantity, operands: list[Tensor]) -> Tensor:
        in_logs = self.in_logs[step]

        def get(at: int, as_log: bool) -> Tensor:
            if self.in_logs[step.operands[at]] == as_log:
                return operands[at]
            return np.log(operands[at]) if as_log else np.exp(operands[at])

        match step.op:
            case "product" | "sum":
                join = (np.multiply, np.add, np.logaddexp)[in_logs + (step.op == "sum")]
                return reduce(join, sorted((get(at, in_logs) for at in range(len(operands))), key=np.size))
            case "power":
                return raised(get(0, True), get(1, False)) if in_logs else get(0, False) ** get(1, False)
            case "exp":
                return get(0, False)
            case "log":
                return np.nan_to_num(get(0, True), nan=np.nan, neginf=0)
            case "total":
                terms = spread(operands[0], step.over)
                return (
                    log_total(terms, step.over)
                    if in_logs
                    else terms.sum(dimensions(step.over), keepdims=True)
                )
            case "normalised":
                return log_normalised(spread(get(0, True), step.over), step.over)
            case "pooled":
                return log_pooled(get(0, True), step)
            case "geometric_mean":
                weights = get(1, False)
                return np.where(weights > 0, get(0, True) * weights, 0).sum(
                    dimensions(step.over), keepdims=True
                )
        return language.moved(step, operands[0])

    def _read(self, answer: Tensor, count: int) -> Tensor:
        answer = np.exp(answer) if self.in_logs[self.answer] else answer
        others = tuple(set(range(-self.rank, 0)) - set(dimensions(self.answer.axes)))
        if any(answer.shape[dimension] > 1 for dimension in others):  # an edit brought in another axis
            answer = answer.mean(others, keepdims=True)
        cells = spread(answer, self.answer.axes).reshape(len(answer), -1)[:, self._places] * self._is_listed
        return np.broadcast_to(cells, (count, cells.shape[1])).reshape(count, *self.frame.shape)

    def _table(self, leaf: Leaf, full_meaning: Leaf | None) -> Tensor:
        leaf = full_meaning if full_meaning and leaf.part == "meaning" else leaf
        if isinstance(leaf, FloatLeaf):
            return leaf.floats[None]
        balls = [] if leaf.parameters else enclose(leaf.numbers, 64)
        numbers = np.array([float(ball) for ball in balls] or [np.nan] * len(leaf.numbers))
        if leaf.part == "alpha":  # 0 is taken as a limit, since an edit may divide by it
            numbers[numbers == 0] = 1e-30
        return numbers[leaf.index].reshape(1, *(leaf.index.shape if leaf.axes else [1] * self.rank))

    def mass(self, leaf: Leaf) -> float:
        """A listener's prior is taken to sum to 1, however it was typed."""
        is_scaled = leaf.part in ("prior", "latent-prior") and set(leaf.axes) == set(leaf.over)
        return float(self.tables[leaf].sum()) if is_scaled else 1.0


class _WholeAgents(Queries):
    whole: frozenset[Quantity] = frozenset()  # the steps of the agents that have been asked for

    def agent(self, subject: Subject) -> Quantity:
        """Under a second name, which hides its definition."""
        agent = super().agent(subject)
        self.whole |= set(walk([agent]))
        return language.named("", agent, agent.over)

    def unwrapped(self, old: Quantity, new: Quantity) -> Quantity:
        """Without the second names, or a second normalising that would hide a slip in the first."""
        if old in self.whole or old.op not in ("named", "normalised"):
            return new
        if old.op == "named":
            return new.operands[0]
        steps = walk(new.operands, lambda step: step.op == "named")
        (agent,) = {x for step in [new, *steps] for x in step.operands if x.op == "named"}
        is_conditioned = any(isinstance(step, Leaf) for step in steps)
        return new if is_conditioned or set(new.axes) & set(agent.over) - set(new.over) else new.operands[0]


def _by_site(
    trials: Sequence[EditTrial],
) -> dict[tuple[str, Site], list[tuple[bool, Alteration, Indices, Floats]]]:
    """Each change, whether it is its trials' first, those trials, and their fitted numbers."""
    uses: dict[tuple[int, Changing], list[Any]] = defaultdict(list)
    for row, trial in enumerate(trials):
        for turn, (edit, numbers) in enumerate(trial):
            uses[turn, edit].append((row, numbers))
    made = defaultdict(list)
    for (turn, edit), pairs in sorted(uses.items(), key=lambda use: use[0][0]):
        rows, fitted = map(np.array, zip(*pairs))
        for site, change in edit.changes.items():
            made[site].append((not turn, change, rows, fitted))
    return made
