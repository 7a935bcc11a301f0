"""Edits of how a speaker scores an utterance: alpha, the logarithm, her trade-off and her belief."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rsa_exact.equations.language import Leaf, Quantity, dimensions, walk
from rsa_exact.verifier.arrays import Tensor, log_mean, raised
from rsa_exact.verifier.edits.cells import names
from rsa_exact.verifier.edits.edit import (
    ALPHA,
    EPSILON,
    FACTOR,
    KNOWN,
    LEFT_OUT,
    NUMBER,
    Edit,
    Editor,
    Fitted,
    Input,
    replaced,
)
from rsa_exact.verifier.edits.level import LevelView

_SHARE = Fitted("weight", [(0.1,), (0.4,), (0.6,), (0.9,)], most=1)
_COST_INSIDE: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "the cost is subtracted from L, and not from log L": lambda x, c: np.log(np.maximum(np.exp(x) - c, 0)),
    "log L is multiplied by the cost, in place of subtracting it": raised,
}


def speaker_edits(at: LevelView) -> Iterator[Edit]:
    for alpha in at.leaves("alpha"):
        yield from _alpha(at, alpha)
        for weight in at.leaves("informativity"):
            yield from _trade_off(at, weight)
        for step in at.own:
            if step.op == "pooled" or (step.op == "total" and at.equations.in_logs[step]):
                part, what = ("qud", "the QUD") if step.op == "pooled" else ("sum", names(step.over))
                story = f"L is raised to alpha before the sum over {what}, and not after it"
                yield Editor(part, Input(step))(7, story, raised, alpha).also(step, np.divide, alpha)
            if len(at.below) == 1 and step.operands[:1] == (at.below[0].agent,):
                for meaning in at.leaves("meaning", anywhere=True):
                    story = "the meaning itself is used in place of the literal listener"
                    yield Editor("informativity", Input(step))(7, story, replaced, meaning)
            if step.op == "power" and alpha in walk(step.operands[1:], lambda x: x.op == "named"):
                yield from _informativity(at, step, alpha)
            elif step.op == "geometric_mean":
                yield from _expectation(at, step, alpha)


def _alpha(at: LevelView, alpha: Leaf) -> Iterator[Edit]:
    edit, value = Editor("alpha", alpha), at.tables[alpha].item()
    yield at.definer("alpha", alpha)(KNOWN - 1, "", replaced, ALPHA, cause="other-alpha")
    for bits, story, change, setting in (
        (KNOWN, LEFT_OUT, np.ones_like, 1),
        (6, "1/alpha, as for a temperature", np.reciprocal, 1 / value),
        (6, "as if it were applied twice", np.square, value * value),
        (8, "as if only truth counted", lambda x: np.full_like(x, 1e-30), 0),
    ):
        yield edit(bits, story, change, cause="other-alpha")._replace(settings=(("alpha", f"{setting:.6g}"),))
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
        for story, join in _COST_INSIDE.items():
            yield edit(9, story, join, at.tables[cost], part="cost").also(cost, np.zeros_like)


def _trade_off(at: LevelView, weight: Leaf) -> Iterator[Edit]:
    """Between informing, with a weight phi, and a utility whose weight is 1 - phi."""
    phi, utilities = at.tables[weight], [leaf for leaf in at.leaves("utility") if leaf.name != "value"]

    def weighed(utility: Tensor, share: Tensor) -> Tensor:
        unweighed = np.where(phi < 1, utility / (1 - phi), -np.inf)
        return unweighed.max(dimensions(weight.axes), keepdims=True) * share

    def edit(bits: float, story: str, *change: Any) -> Edit:
        first = Editor("informativity", utilities[0])(bits, story, *change)
        return first._replace(changes=dict.fromkeys(utilities, first.changes[utilities[0]]))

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


def _expectation(at: LevelView, step: Quantity, alpha: Leaf) -> Iterator[Edit]:
    """Over her belief, or over what the channel lets through."""
    (values, weights), along = step.operands, step.dimensions
    afresh, weighing = Editor("sum", step, start=values), Editor("sum", weights)

    def mean(logs: Tensor, chances: Tensor, power: Tensor = 1.0) -> Tensor:
        return log_mean(raised(logs, power), chances, step.over) / power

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
