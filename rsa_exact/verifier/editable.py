"""A query's equations in plain floats, with any of their steps changed. Many trials are run at once.

Nothing here is certified, and no verdict rests on it. An array has a dimension of trials, and then one for
each axis. Weights are kept as logarithms, but a change to a leaf gets its numbers as they were typed.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rsa_exact.algebra.balls import enclose
from rsa_exact.algebra.floats import Floats
from rsa_exact.equations import language
from rsa_exact.equations.language import FloatLeaf, Indices, Leaf, Quantity, dimensions, walk
from rsa_exact.equations.leaves import WEIGHTS
from rsa_exact.equations.queries import Queries
from rsa_exact.equations.system import System
from rsa_exact.model.queries import Subject
from rsa_exact.query.answers import evaluate
from rsa_exact.query.syntax import Expression
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.arrays import Tensor, log_normalised, log_pooled, log_total, raised, spread
from rsa_exact.verifier.edits.edit import MODEL, OUTPUT, Change, Fitted, Input, Product, Site
from rsa_exact.verifier.frame import Frame, softened
from rsa_exact.verifier.slips import Slip, Trial, numbered

_BATCH = 200_000  # trials x cells that are run together
_CALL = 1_500  # cells that take as long as making one change
_TRIAL = 200  # and as setting up one trial
_LOGARITHMIC = ("exp", "normalised", "pooled", "geometric_mean")


class Stage(NamedTuple):
    """An agent's own steps, operands first. The last level also has the query's."""

    name: str
    agent: Quantity
    steps: list[Quantity]


class Editable:
    def __init__(self, frame: Frame, source: Any, expression: Expression) -> None:
        """The equations of any question, read in the frame's cells."""
        self.frame, full_meaning = frame, None
        if frame.agents:
            self.system, full_meaning = _with_whole_agents(softened(source), expression)
        elif source is frame.source and expression is frame.expression:
            self.system = frame.system
        else:
            self.system = System.of(evaluate(source, expression))
        self.answer = self.system.answer
        steps = walk([self.answer])
        self.rank = max((axis.rank for step in steps for axis in step.axes), default=0)
        self.size, self.stages = max(step.size for step in steps), _stages(steps)
        self.cost = (self.size + _TRIAL) * len(self.stages)  # of one trial, in cells
        self.work = 0  # in cells, so far
        self.tables = {step: self._table(step, full_meaning) for step in steps if isinstance(step, Leaf)}
        self.in_logs: dict[Quantity, bool] = {}
        for step in steps:
            self.in_logs[step] = self._is_in_logs(step)
        sources = frame.sources(self.system).ravel()
        self._places, self._is_listed = self.system.places(self.answer.axes)[sources], sources >= 0

    def predictions(self, trials: Sequence[Trial]) -> Iterator[Floats]:
        """As [trial, cell], a batch at a time."""
        step = max(1, _BATCH // self.size)
        return (self.run(trials[start : start + step])[0] for start in range(0, len(trials), step))

    def predict(self, trials: Sequence[Trial]) -> Floats:
        return np.concatenate(list(self.predictions(trials)))

    def run(self, trials: Sequence[Trial]) -> tuple[Floats, dict[Quantity, Tensor]]:
        """The predictions, and the value of each step."""
        count, values, uses = len(trials), dict[Quantity, Tensor](), _by_site(trials)
        self.work += count * self.cost + _CALL * (sum(map(len, uses.values())) + 10 * len(self.stages))

        def changed(level: str, site: Site, array: Tensor) -> Tensor:
            result = array
            for use in uses.get((level, site), ()):
                new = use.made(array if use.is_first else result, values)
                shape = np.broadcast_shapes((count, *result.shape[1:]), new.shape[1 - array.ndim :])
                if result is array or result.shape != shape:  # many trials are quickest side by side
                    result = np.array(np.broadcast_to(result, shape), order="F" if count > 16 else "C")
                result[use.trials] = new
            return result

        for name, _, steps in self.stages:
            for step in steps:
                if isinstance(step, Leaf):
                    table = changed(name, step, self.tables[step])
                    values[step] = np.log(table / self.mass(step)) if self.in_logs[step] else table
                else:
                    first, *rest = (values[operand] for operand in step.operands)
                    first = changed(name, Input(step), first)
                    values[step] = changed(name, step, self._step(step, [first, *rest]))
        return changed(OUTPUT, None, self._read(values[self.answer], count)).reshape(count, -1), values

    def mass(self, leaf: Leaf) -> float:
        """A listener's prior is taken to sum to 1, however it was typed."""
        is_scaled = leaf.part in ("prior", "latent-prior") and set(leaf.axes) == set(leaf.over)
        return float(self.tables[leaf].sum()) if is_scaled else 1.0

    def _is_in_logs(self, step: Quantity) -> bool:
        if isinstance(step, Leaf):
            return step.part in (*WEIGHTS, "condition")
        if step.op == "power":
            return step.operands[0].is_weight
        return step.op in _LOGARITHMIC or (step.op != "log" and all(map(self.in_logs.get, step.operands)))

    def _step(self, step: Quantity, operands: list[Tensor]) -> Tensor:
        in_logs = self.in_logs[step]

        def logs(at: int) -> Tensor:
            return operands[at] if self.in_logs[step.operands[at]] else np.log(operands[at])

        def plain(at: int) -> Tensor:
            return np.exp(operands[at]) if self.in_logs[step.operands[at]] else operands[at]

        match step.op:
            case "product" | "sum":
                times, plus, form = (np.add, np.logaddexp, logs) if in_logs else (np.multiply, np.add, plain)
                parts = sorted(map(form, range(len(operands))), key=np.size)
                return reduce(plus if step.op == "sum" else times, parts)
            case "power":
                return raised(logs(0), plain(1)) if in_logs else plain(0) ** plain(1)
            case "exp":
                return plain(0)
            case "log":
                return np.nan_to_num(logs(0), nan=np.nan, neginf=0)
            case "total":
                terms = spread(operands[0], step.over)
                return log_total(terms, step.over) if in_logs else terms.sum(step.dimensions, keepdims=True)
            case "normalised":
                return log_normalised(logs(0), step.over)
            case "pooled":
                return log_pooled(logs(0), step)
            case "geometric_mean":
                weights = plain(1)
                return np.where(weights > 0, logs(0) * weights, 0).sum(step.dimensions, keepdims=True)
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


def _stages(steps: Sequence[Quantity]) -> list[Stage]:
    """Of the last of these steps. Alpha comes first, since edits of other tables use it."""
    agents = {step for step in steps if step.op == "named"}
    stages = [Stage(x.detail, x, [*walk(x.operands, agents.__contains__), x]) for x in steps if x in agents]
    stages = stages or [Stage(MODEL, steps[-1], [])]
    stages[-1].steps.extend(walk(steps[-1:], {*agents, *stages[-1].steps}.__contains__))
    for stage in stages:
        stage.steps.sort(key=lambda step: not (isinstance(step, Leaf) and step.part == "alpha"))
    return stages


def _with_whole_agents(source: Any, expression: Expression) -> tuple[System, Leaf | None]:
    """A query's own equations work out only what it asks, and the meaning only in possible worlds.

    These keep the agents whole. They come with the whole meaning, which counts once a prior is left out.
    """
    agents = source.equations.agents
    queries, meaning = _WholeAgents(source, agents), None
    system = queries.system("", queries.rows(expression))
    if not agents.leaves.possible.all():
        with suppress(RSAError):
            meaning = agents.leaves.meaning(np.array(True))
    return dataclasses.replace(system, answer=language.rewritten(system.answer, queries.unwrapped)), meaning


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


class _Use(NamedTuple):
    """A change, in all the trials that make it."""

    change: Change
    trials: Indices
    numbers: Floats  # that each of them fits
    is_first: bool  # in those trials, so that they still share the site's value

    def made(self, array: Tensor, values: Mapping[Quantity, Tensor]) -> Tensor:
        function, arguments, where, start, normalising = self.change

        def chosen(array: Tensor) -> Tensor:
            return array if len(array) == 1 else array[self.trials]

        def resolved(x: Any) -> Any:
            if isinstance(x, Fitted):
                return self.numbers if x.spell else self.numbers.reshape(-1, *[1] * (array.ndim - 1))
            if isinstance(x, Product):
                return sum(map(resolved, x.factors))
            return chosen(values[x]) if isinstance(x, Quantity) else x

        first = spread(resolved(start), start.axes) if start else chosen(array)
        new = function(first, *map(resolved, arguments))
        new = log_normalised(new, normalising) if normalising else new
        return new if where is None else np.where(where, new, chosen(array))


def _by_site(trials: Sequence[Trial]) -> dict[tuple[str, Site], list[_Use]]:
    """By level and site, in the order in which they are made."""
    rows: dict[tuple[int, Slip], list[Any]] = defaultdict(list)
    for row, trial in enumerate(trials):
        for turn, (slip, numbers) in enumerate(numbered(trial)):
            rows[turn, slip].append((row, numbers))
    uses = defaultdict(list)
    for turn, slip in sorted(rows, key=lambda key: key[0]):
        chosen, fitted = map(np.array, zip(*rows[turn, slip]))
        for level, edit in slip.edits.items():
            for site, change in edit.changes.items():
                uses[level, site].append(_Use(change, chosen, fitted, not turn))
    return uses
