"""Edits of how a speaker scores an utterance: alpha, the logarithm, her question and her belief."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rsa_exact.equations.language import Leaf, Quantity, Question, dimensions, shape_of, walk
from rsa_exact.verifier.arrays import Tensor, log_normalised, log_pooled, log_total, raised
from rsa_exact.verifier.editable import Fitted, Input
from rsa_exact.verifier.edits.cells import Coordinates, mask_of, names, reorderings, said, taken
from rsa_exact.verifier.edits.edit import ALPHA, EPSILON, FACTOR, KNOWN, NUMBER, Edit, Editor, replaced
from rsa_exact.verifier.edits.level import LevelView

LEFT_OUT = "as if it were left out"
_SHARE = Fitted("weight", [(0.1,), (0.4,), (0.6,), (0.9,)], most=1)


def speaker_edits(at: LevelView) -> Iterator[Edit]:
    for alpha in at.leaves("alpha"):
        yield from _alpha(alpha, at.tables[alpha].item())
        for weight in at.leaves("informativity"):
            yield from _trade_off(at, weight)
        for step in at.own:
            if step.op == "pooled" or (step.op == "total" and at.equations.in_logs[step]):
                part, what = ("qud", "the QUD") if step.op == "pooled" else ("sum", names(step.over))
                story = f"L is raised to alpha before the sum over {what}, and not after it"
                yield Editor(part, Input(step))(7, story, raised, alpha).also(step, np.divide, alpha)
            if step.op == "power" and alpha in walk(step.operands[1:], lambda x: x.op == "named"):
                yield from _informativity(at, step, alpha)
            elif step.op == "pooled":
                yield from _question(at, step)
            elif step.op == "geometric_mean":
                yield from _expectation(at, step, alpha)


def _alpha(alpha: Leaf, value: float) -> Iterator[Edit]:
    edit = Editor("alpha", alpha)
    yield edit(KNOWN - 1, "", replaced, ALPHA, cause="other-alpha")
    for bits, story, power in (
        (KNOWN, LEFT_OUT, 0),
        (6, "1/alpha, as for a temperature", -1),
        (6, "as if it were applied twice", 2),
    ):
        settings = (("alpha", f"{np.power(value, float(power)):.6g}"),)
        yield edit(bits, story, np.power, power, cause="other-alpha")._replace(settings=settings)
    only_truth = edit(8, "as if only truth counted", np.full_like, 1e-30, cause="other-alpha")
    yield only_truth._replace(settings=(("alpha", "0"),))
    yield edit(8, "the whole utility has the wrong sign", np.negative)


def _informativity(at: LevelView, power: Quantity, alpha: Leaf) -> Iterator[Edit]:
    """They change log L, which stands inside an expectation if she has one."""
    base = power.operands[0]
    edit = Editor("informativity", Input(base if base.op == "geometric_mean" else power))

    def if_true(logs: Tensor, link: Callable[[Tensor], Tensor]) -> Tensor:
        return np.where(logs > -np.inf, link(logs), logs)

    def guarded(bits: float, story: str, join: Callable[[Tensor, Tensor], Tensor]) -> Edit:
        return edit(bits, story, lambda x, epsilon: join(x, np.log(epsilon)), EPSILON, cause="epsilon")

    yield edit(KNOWN, "", np.exp, cause="missing-log")
    yield edit(5, "among true utterances", if_true, np.exp, cause="missing-log")
    yield edit(9, "and without alpha on L", lambda x, a: np.exp(x) / a, alpha, cause="missing-log")
    yield guarded(5, "in log(L + epsilon)", np.logaddexp)
    yield guarded(5, "in place of L = 0", lambda x, small: np.where(x > -np.inf, x, small))
    yield guarded(6, "as a floor under L", np.maximum)
    yield edit(6, "log L is taken to base 2, where it should be natural", np.divide, math.log(2))
    yield edit(6, "log L is taken to base 10, where it should be natural", np.divide, math.log(10))
    story = "log 0 counts as 0, where it should rule the utterance out"
    yield edit(6, story, lambda x: np.where(x > -np.inf, x, 0))
    yield edit(7, "log L has the wrong sign: surprisal for informativity?", if_true, np.negative)
    yield edit(8, "log L is left out, so that only truth and cost count", if_true, np.zeros_like)
    yield edit(10, "log L is left out, and false utterances are said too", np.zeros_like)
    yield edit(10, "log(1 + L) stands for log L", np.logaddexp, 0)
    yield edit(10, "L log L stands for log L", if_true, lambda x: x * np.exp(x))
    yield edit(8, f"log L is multiplied by {NUMBER}", np.multiply, FACTOR)
    yield edit(6, "alpha does not reach log L: a bracket out of place?", np.divide, alpha, part="alpha")
    yield edit(8, "alpha is applied to log L twice", np.multiply, alpha, part="alpha")
    for cost in at.leaves("cost"):
        story = "the cost is subtracted from L, and not from log L"
        inside = edit(
            9, story, lambda x, c: np.log(np.maximum(np.exp(x) - c, 0)), at.tables[cost], part="cost"
        )
        yield inside.also(cost, np.zeros_like)


def _trade_off(at: LevelView, weight: Leaf) -> Iterator[Edit]:
    """Between informing, with a weight phi, and a utility whose weight is 1 - phi."""
    phi, utilities = at.tables[weight], [leaf for leaf in at.leaves("utility") if leaf.name != "value"]
    edit, along = Editor("informativity", *utilities), dimensions(weight.axes)

    def weighed(utility: Tensor, share: Tensor) -> Tensor:
        return np.where(phi < 1, utility / (1 - phi), -np.inf).max(along, keepdims=True) * share

    if utilities and phi.min() < 1:
        story = "informativity and the utility have each other's weights"
        yield edit(6, story, weighed, phi).also(weight, replaced, 1 - phi)
        yield edit(8, "the utility has the weight of informativity, and not 1 minus it", weighed, phi)
        yield edit(7, "the utility lacks its weight, 1 minus that of informativity", weighed, 1)
        story = f"informativity has the weight {NUMBER}, and the utility the rest"
        yield edit(6, story, lambda x, share: weighed(x, 1 - share), _SHARE).also(weight, replaced, _SHARE)
    for cost in at.leaves("cost"):
        story = "the cost has the weight of {} too: a bracket out of place?"
        yield Editor("cost", cost)(8, story.format("informativity"), np.multiply, phi)
        yield Editor("cost", cost)(8, story.format("the utility"), np.multiply, 1 - phi)


def _question(at: LevelView, step: Quantity) -> Iterator[Edit]:
    question: Question = step.detail
    edit, afresh = Editor("qud", step), Editor("qud", step, start=step.operands[0])
    goals, answers = [axis for axis in question.axes if axis not in step.over], question.answers

    def asking(logs: Tensor, other: Tensor) -> Tensor:
        changed = question._replace(answers=np.broadcast_to(other, answers.shape))
        return log_pooled(logs, Quantity("pooled", step.operands, step.over, changed))

    def for_goal(bits: float, goal: Coordinates, story: str, *change: Any, editor: Editor = afresh) -> Edit:
        return editor(
            bits, f"the QUD{f' for {said(goal)}' * bool(goal)} {story}", *change, where=mask_of(goal)
        )

    alike, sizes = "the worlds that answer the QUD alike", log_pooled(np.zeros((1, *answers.shape)), step)
    yield afresh(5, "the QUD is ignored: the speaker conveys the whole world", np.positive)
    yield afresh(
        7, f"{alike} give their maximum, and not their sum", lambda x: log_pooled(x, step, np.maximum)
    )
    yield afresh(10, f"{alike} have their logarithms summed", lambda x: log_pooled(x, step, np.add))
    yield edit(7, f"{alike} are averaged, and not summed", np.subtract, sizes)
    yield edit(7, "the answer's probability is normalised again over the worlds", log_normalised, step.over)
    for goal in goals:
        for bits, story, order in reorderings(goal, at.clues.most):
            yield edit(bits, f"the QUD is {story}", taken, goal, order)
        cells = list(at.suspects([goal]))
        yield from at.among(
            edit(6, f"the QUD is always that for {said(x)}", taken, goal, [x[goal]]) for x in cells
        )
        pairs = itertools.permutations(cells, 2)
        yield from at.among(
            for_goal(7, x, f"is that for {said(y)}", taken, goal, [y[goal]], editor=edit) for x, y in pairs
        )
    subsets = [axes for count in range(1, 5) for axes in itertools.combinations(step.over, count)]
    yield from at.among(
        for_goal(
            7,
            goal,
            f"asks for {names(axes)}",
            asking,
            np.arange(math.prod(map(len, axes))).reshape(shape_of(axes)),
        )
        for goal, axes in itertools.product(at.suspects(goals), subsets)
    )

    def moved_worlds() -> Iterator[Edit]:
        for cell in at.suspects(question.axes):
            goal, world = ({axis: cell[axis] for axis in axes} for axes in (goals, step.over))
            others, firsts = np.unique(
                answers[np.broadcast_to(mask_of(goal), answers.shape)], return_index=True
            )
            places = zip(*np.unravel_index(firsts, [len(axis) for axis in step.over]))
            fellows = [f"the answer of {said(dict(zip(step.over, place)))}" for place in places]
            for answer, fellow in zip([*others, others[-1] + 1], [*fellows, "an answer of its own"]):
                if answer != answers[mask_of(cell)][0]:
                    yield for_goal(
                        6,
                        goal,
                        f"gives {said(world)} {fellow}",
                        asking,
                        np.where(mask_of(cell), answer, answers),
                    )

    yield from at.among(moved_worlds(), answers.size)


def _expectation(at: LevelView, step: Quantity, alpha: Leaf) -> Iterator[Edit]:
    """Over her belief, or over what the channel lets through."""
    (values, weights), along = step.operands, dimensions(step.over)
    afresh, weighing = Editor("sum", step, start=values), Editor("sum", weights)

    def mean(logs: Tensor, chances: Tensor, power: Tensor = 1.0) -> Tensor:
        return log_total(raised(logs, power) + chances, step.over) / power

    def evenly(chosen: Tensor) -> Tensor:
        return chosen / np.maximum(chosen.sum(along, keepdims=True), 1)

    yield afresh(6, "the log of the expected L stands for the expected log L", mean, weights)
    yield afresh(8, "L**alpha is averaged, where log L should be", mean, weights, alpha)
    yield weighing(8, "the expectation is a plain sum, without its weights", np.sign)
    yield weighing(8, "the expectation is a plain mean, without its weights", lambda x: evenly(x > 0))
    story = "only the likeliest case counts in the expectation"
    yield weighing(8, story, lambda x: evenly(x == x.max(along, keepdims=True)))
    story = "the speaker knows the truth: the expectation is left out"
    yield afresh(6, story, replaced, values.operands[0], part="informativity")
    story = "the speaker draws one case and speaks as if she knew it, where she should average log L"
    yield afresh(6, story, np.positive).also(at.agent, mean, weights)
