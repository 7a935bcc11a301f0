"""Edits of what an agent takes from the others, and of what it passes on."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rsa_exact.equations.language import Quantity, dimensions, factors_of
from rsa_exact.verifier.arrays import Tensor, log_normalised, log_total, raised, spread
from rsa_exact.verifier.editable import Input
from rsa_exact.verifier.edits.cells import all_and_each, names, reorderings, said, taken
from rsa_exact.verifier.edits.edit import EPSILON, FACTOR, NUMBER, Edit, Editor, replaced
from rsa_exact.verifier.edits.level import LevelView


def agent_edits(at: LevelView) -> Iterator[Edit]:
    if at.agent.op == "named":
        if (definition := at.agent.operands[0]).op == "normalised":
            yield from _factors(at, definition)
        yield from _passed_on(at)
        yield from _misread(at)


def _factors(at: LevelView, step: Quantity) -> Iterator[Edit]:
    """A factor that belongs to another level, or that comes in another way."""
    edit, factors = Editor("prior", Input(step)), factors_of(step.operands[0])
    for meaning in at.leaves("meaning", anywhere=True) if at.below else ():
        if set(meaning.axes) <= set(step.axes):
            story = "only true utterances are said" if at.is_speaker else "the utterance is taken to be true"
            yield edit(7, f"the meaning is applied again: {story}", np.add, meaning, part="meaning")
    priors = [leaf for leaf in at.leaves("prior") if leaf in factors]
    rest = [factor for factor in factors if factor not in priors]
    if not (priors and rest and all(map(at.equations.in_logs.get, rest))):
        return

    def joined(
        bits: float, story: str, join: Callable[..., Tensor], *others: Quantity, by: Editor = edit
    ) -> Edit:
        count = len(priors)
        return by(
            bits,
            story,
            lambda _, *xs: join(sum(xs[:count]), spread(sum(xs[count:]), step.over)),
            *priors,
            *rest,
            *others,
        )

    yield joined(9, "the prior is added where it should multiply", np.logaddexp)
    story, last = "the prior is applied after normalising, and not before", Editor("normaliser", step)
    yield joined(8, story, lambda prior, x: prior + log_normalised(x, step.over), by=last)
    for lower in at.below[-2:-1]:
        yield joined(8, "the listener below stands for the prior", replaced, lower.agent)
    if at.below:
        if (alpha := at.alpha) is not None:
            story = "the speaker's probability is raised to alpha: is alpha applied here as well?"
            yield edit(
                7,
                story,
                lambda x, s: x + np.nan_to_num(s, neginf=0) * (alpha - 1),
                at.below[-1].agent,
                part="alpha",
            )
        story = "the speaker's probability counts as exp(S): is its log missing?"
        yield joined(8, story, lambda prior, x: prior + np.exp(x))._replace(part="informativity")


def _passed_on(at: LevelView) -> Iterator[Edit]:
    """Changes to the agent's probabilities, which are then normalised again."""
    over, editor = at.agent.over, Editor("", at.agent)

    def edit(part: str, bits: float, story: str, change: Callable[..., Tensor], *arguments: Any) -> Edit:
        return editor(bits, story, lambda *xs: log_normalised(change(*xs), over), *arguments, part=part)

    def lapsing(logs: Tensor, share: Tensor) -> Tensor:
        return np.logaddexp(logs + np.log1p(-share), np.log(share / math.prod(map(len, over))))

    def best(logs: Tensor) -> Tensor:
        return np.where(logs >= logs.max(dimensions(over), keepdims=True) - 1e-12, logs, -np.inf)

    if not at.is_speaker:
        yield edit(
            "alpha", 8, f"the listener's weights are raised to the power {NUMBER}", np.multiply, FACTOR
        )
        if at.alpha is not None:
            yield edit("alpha", 6, "the listener's weights are raised to alpha too", raised, at.alpha)
    yield edit("alpha", 7, "only the best choice is kept: argmax for softmax?", best)
    yield edit("normaliser", 8, "a softmax is applied to what are probabilities already", np.exp)
    yield edit("normaliser", 9, f"a share of {NUMBER} is spread evenly over all choices", lapsing, EPSILON)
    for axes in all_and_each([axis for axis in at.latents if axis not in over]):
        story = f"the probabilities are averaged over {names(axes)}, which should be passed down from above"
        yield edit("sum", 7, story, lambda x, p, some: log_total(x + p, some), at.log_prior(axes), axes)
        yield edit("sum", 8, f"{story}, without its prior", log_total, axes)
    if not at.is_top:
        story = "the probabilities lose their fractions: an array of integers?"
        yield editor(10, story, lambda x: np.where(x > -1e-12, 0, -np.inf), part="output")
        for places in (1, 2, 3, 4):
            story = f"the probabilities are rounded to the nearest {10.0**-places} before they are used"
            yield editor(9, story, lambda x, n: np.log(np.exp(x).round(n)), places, part="output")


def _misread(at: LevelView) -> Iterator[Edit]:
    """Another agent, or another of its cells."""
    agent, edit, name = at.agent, Editor("labels", at.agent), f"the table of {at.name}"
    for lower in at.below[-2:]:
        yield edit(7, f"{lower.name} is used where {at.name} should be", replaced, lower.agent, part="depth")
    axes = [axis for axis in agent.axes if len(agent.axes) > 1 and len(axis) > 1]
    for axis in axes:
        for bits, story, order in reorderings(axis, at.clues.most // 4):
            yield edit(bits + 1, f"{name} is {story}", taken, axis, order)
        if axis not in agent.over:
            story = ": a stale variable, or a cache?"
            held = (
                edit(8, f"{name} is always that for {said(x)}{story}", taken, axis, [x[axis]])
                for x in at.suspects([axis])
            )
            yield from at.among(held, len(axis))
    for first, second in itertools.combinations(axes, 2):
        if len(first) == len(second) and (not at.is_top or len(axes) > 2):
            story = f"{name} has {first.name} and {second.name} swapped: a transpose too many or too few?"
            yield edit(7, story, np.swapaxes, first.dimension, second.dimension)
