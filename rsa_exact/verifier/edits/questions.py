"""Edits of a speaker's question under discussion."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rsa_exact.equations.language import Quantity, shape_of
from rsa_exact.verifier.arrays import Tensor, log_normalised, log_pooled
from rsa_exact.verifier.edits.cells import Coordinates, mask_of, names, said, taken
from rsa_exact.verifier.edits.edit import MODEL, Edit, Editor
from rsa_exact.verifier.edits.level import LevelView
from rsa_exact.verifier.edits.misplacing import reordered, stuck


def question_edits(at: LevelView) -> Iterator[Edit]:
    for step in at.own:
        if step.op == "pooled":
            yield from _pooling(step)
            yield from _other_questions(at, step)


def _pooling(step: Quantity) -> Iterator[Edit]:
    after, instead = Editor("qud", step), Editor("qud", step, start=step.operands[0])
    alike = "the worlds that answer the QUD alike"
    sizes = log_pooled(np.zeros((1, *step.detail.answers.shape)), step)
    yield instead(5, "the QUD is ignored: the speaker conveys the whole world", np.positive)
    yield instead(
        7, f"{alike} give their maximum, and not their sum", lambda x: log_pooled(x, step, np.maximum)
    )
    yield instead(10, f"{alike} have their logarithms summed", lambda x: log_pooled(x, step, np.add))
    yield after(7, f"{alike} are averaged, and not summed", np.subtract, sizes)
    yield after(7, "the answer's probability is normalised again over the worlds", log_normalised, step.over)


def _other_questions(at: LevelView, step: Quantity) -> Iterator[Edit]:
    axes, answers, _ = step.detail
    goals = [axis for axis in axes if axis not in step.over]
    is_shared = any(x.op == "pooled" for stage in at.below + at.above for x in stage.steps)
    edit = Editor("qud", step, elsewhere="" if is_shared else MODEL)

    def for_goal(bits: float, goal: Coordinates, story: str, *change: Any) -> Edit:
        name = f"the QUD for {said(goal)}" if goal else "the QUD"
        return edit(bits, f"{name} {story}", *change, where=mask_of(goal))

    def asking(bits: float, goal: Coordinates, story: str, others: Tensor) -> Edit:
        question = step.detail._replace(answers=np.broadcast_to(others, answers.shape))

        def pooled(_: Tensor, logs: Tensor) -> Tensor:
            return log_pooled(logs, Quantity("pooled", step.operands, step.over, question))

        return for_goal(bits, goal, story, pooled, step.operands[0])

    def other_variables() -> Iterator[Edit]:
        subsets = [some for count in range(1, 5) for some in itertools.combinations(step.over, count)]
        for goal, some in itertools.product(at.suspects(goals), subsets):
            cells = np.arange(math.prod(map(len, some))).reshape(shape_of(some))
            yield asking(7, goal, f"asks for {names(some)}", cells)

    def moved_worlds() -> Iterator[Edit]:
        for cell in at.suspects(axes):
            goal, world = ({axis: cell[axis] for axis in some} for some in (goals, step.over))
            others, firsts = np.unique(
                answers[np.broadcast_to(mask_of(goal), answers.shape)], return_index=True
            )
            places = zip(*np.unravel_index(firsts, [len(axis) for axis in step.over]))
            fellows = [f"the answer of {said(dict(zip(step.over, place)))}" for place in places]
            for answer, fellow in zip([*others, others[-1] + 1], [*fellows, "an answer of its own"]):
                if answer != answers[mask_of(cell)][0]:
                    yield asking(
                        6, goal, f"gives {said(world)} {fellow}", np.where(mask_of(cell), answer, answers)
                    )

    for goal in goals:
        yield from reordered(edit, "the QUD", [goal], at.clues.most)
        yield from stuck(at, edit, 6, "the QUD", goal)
        pairs = itertools.permutations(at.suspects([goal]), 2)
        yield from at.among(
            for_goal(7, x, f"is that for {said(y)}", taken, goal, [y[goal]]) for x, y in pairs
        )
    yield from at.among(other_variables())
    yield from at.among(moved_worlds(), answers.size)
