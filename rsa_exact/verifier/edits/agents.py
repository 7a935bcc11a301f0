"""Edits of what an agent takes from the others, and of what it passes on."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rsa_exact.equations.language import Quantity, factors_of
from rsa_exact.verifier.arrays import Tensor, log_mean, log_normalised, log_total, raised
from rsa_exact.verifier.edits.cells import all_and_each, names
from rsa_exact.verifier.edits.edit import EPSILON, FACTOR, NUMBER, Edit, Editor, Input, Product, replaced
from rsa_exact.verifier.edits.level import LevelView
from rsa_exact.verifier.edits.misplacing import reordered, stuck, transposed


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
    priors = Product([leaf for leaf in at.leaves("prior") if leaf in factors])
    rest = Product([factor for factor in factors if factor not in priors.factors])
    if not (priors.factors and rest.factors and all(map(at.equations.in_logs.get, rest.factors))):
        return
    story = "the prior is added where it should multiply"
    yield edit(9, story, lambda _, prior, x: np.logaddexp(prior, x), priors, rest)
    story = "the prior is applied after normalising, and not before"
    yield Editor("normaliser", step)(
        8, story, lambda _, prior, x: prior + log_normalised(x, step.over), priors, rest
    )
    for lower in at.below[-2:-1]:
        story = "the listener below stands for the prior"
        yield edit(8, story, lambda _, prior, x: prior + x, lower.agent, rest)
    if at.below:
        story = "the speaker's probability counts as exp(S): is its log missing?"
        yield edit(8, story, lambda _, prior, x: prior + np.exp(x), priors, rest, part="informativity")
    if at.below and (alpha := at.alpha) is not None:
        story = "the speaker's probability is raised to alpha: is alpha applied here as well?"
        speaker = at.below[-1].agent
        yield edit(7, story, lambda x, s: x + np.nan_to_num(s, neginf=0) * (alpha - 1), speaker, part="alpha")


def _passed_on(at: LevelView) -> Iterator[Edit]:
    """Changes to the agent's probabilities, which it or its reader may have made."""
    agent = at.agent
    edit = Editor("alpha", agent, normalising=agent.over, elsewhere=at.reader)

    def lapsing(logs: Tensor, share: Tensor) -> Tensor:
        return np.logaddexp(logs + np.log1p(-share), np.log(share / agent.count))

    def best(logs: Tensor) -> Tensor:
        return np.where(logs >= logs.max(agent.dimensions, keepdims=True) - 1e-12, logs, -np.inf)

    if not at.is_speaker:
        yield edit(8, f"the listener's weights are raised to the power {NUMBER}", np.multiply, FACTOR)
        if at.alpha is not None:
            yield edit(6, "the listener's weights are raised to alpha too", raised, at.alpha)
    yield edit(7, "only the best choice is kept: argmax for softmax?", best)
    edit = edit._replace(part="normaliser")
    yield edit(8, "a softmax is applied to what are probabilities already", np.exp)
    yield edit(9, f"a share of {NUMBER} is spread evenly over all choices", lapsing, EPSILON)
    edit = edit._replace(part="sum")
    for axes in all_and_each([axis for axis in at.latents if axis not in agent.over]):
        story = f"the probabilities are averaged over {names(axes)}, which should be passed down from above"
        yield edit(7, story, log_mean, at.log_prior(axes), axes)
        yield edit(8, f"{story}, without its prior", log_total, axes)
    if at.above:
        edit = Editor("output", agent, elsewhere=at.reader)
        story = "the probabilities lose their fractions: an array of integers?"
        yield edit(10, story, lambda x: np.where(x > -1e-12, 0, -np.inf))
        for places in (1, 2, 3, 4):
            story = f"the probabilities are rounded to the nearest {10.0**-places} before they are used"
            yield edit(9, story, lambda x, n: np.log(np.exp(x).round(n)), places)


def _misread(at: LevelView) -> Iterator[Edit]:
    """Another table, or another of its cells."""
    agent, name = at.agent, f"the table of {at.name}"
    edit = Editor("labels", agent, elsewhere=at.reader)
    for lower in at.below[-2:]:
        yield edit(7, f"{lower.name} is used where {at.name} should be", replaced, lower.agent, part="depth")
    for lower in at.below[-1:] if at.is_speaker else ():
        skipping = Editor("depth", agent, normalising=agent.over, elsewhere=at.reader)
        story = f"{lower.name}, normalised over the utterances, stands for {at.name}"
        yield skipping(10, story, replaced, lower.agent)
        for meaning in at.leaves("meaning", anywhere=True):
            yield skipping(
                10, f"a speaker who says any true utterance stands for {at.name}", replaced, meaning
            )
    axes = [axis for axis in agent.axes if len(agent.axes) > 1 and len(axis) > 1]
    yield from reordered(edit, name, axes, at.clues.most // 4)
    for axis in axes:
        if axis not in agent.over:
            yield from stuck(at, edit, 8, name, axis)
    if at.above or len(axes) > 2:  # else it is the output that is transposed, which is a known cause
        yield from transposed(edit, name, axes)
