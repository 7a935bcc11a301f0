"""Edits of an agent's normalising, and of the sums over its variables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rsa_exact.equations.language import Axes, Axis, Leaf, Quantity, dimensions, factors_of
from rsa_exact.verifier.arrays import (
    Tensor,
    log_mean,
    log_normalised,
    log_ratio,
    log_scaled,
    log_total,
    raised,
    spread,
)
from rsa_exact.verifier.edits.cells import all_and_each, names, said, taken
from rsa_exact.verifier.edits.edit import EPSILON, KNOWN, Edit, Editor, Product, replaced
from rsa_exact.verifier.edits.level import LevelView
from rsa_exact.verifier.edits.misplacing import recycled
from rsa_exact.verifier.edits.tables import PRIORS, called

_AS_TYPED = {
    (): "",
    ("latent-prior",): ", with the latents' weights as typed",
    ("prior", "latent-prior"): ", with the priors' weights as typed",
}


def normaliser_edits(at: LevelView) -> Iterator[Edit]:
    for step in at.steps:
        if step.op == "normalised" and step in at.own:
            instead = Editor("normaliser", step, start=step.operands[0])
            before = instead._replace(normalising=step.over)
            yield from _other_axes(at, step, instead, before)
            yield from _latents(at, step, instead, before)
            yield from _other_divisors(at, step, instead, before)
        elif step.op == "total" and at.equations.in_logs[step]:
            yield from _sums(at, step)


def _other_axes(at: LevelView, step: Quantity, instead: Editor, before: Editor) -> Iterator[Edit]:
    over, own, normal = step.over, names(step.over), "the weights are normalised over"
    given = tuple(axis for axis in step.axes if axis not in over and len(axis) > 1)
    across = tuple(axis for axis in given if axis not in at.latents)  # the utterance, or the world
    inferred = tuple(axis for axis in over if axis in at.latents)
    if not across:
        return
    for axes in dict.fromkeys([across, given]):
        if axes == across and not at.is_speaker:
            yield instead(KNOWN, "", log_normalised, axes + inferred, cause="wrong-axis")
            if inferred:
                story = f"for each {names(inferred)} apart"
                yield instead(5, story, log_normalised, axes, cause="wrong-axis")
        else:
            story = f"{normal} {names(axes)}, and not over {own}: the wrong axis?"
            yield instead(5 if axes == across else 8, story, log_normalised, axes)
        yield before(8, f"{normal} {names(axes)} first, and then over {own}", log_normalised, axes)
        story = f"{normal} {names(over + axes)} at once: no axis given?"
        yield instead(8, story, log_normalised, over + axes)
    story = f"the maximum that guards the softmax is taken over {names(across)}, and not over {own}"
    yield before(9, story, log_scaled, across)
    if len(across) == 1 == len(plain := [axis for axis in over if axis not in inferred]):
        story = "each weight is divided by another row's sum: a vector recycled or broadcast the wrong way?"
        yield instead(6, story, lambda x: log_ratio(x, recycled(log_total(x, over), *across, *plain)))


def _latents(at: LevelView, step: Quantity, instead: Editor, before: Editor) -> Iterator[Edit]:
    """One that is given is normalised over, or one that is inferred is not."""
    over, normal = step.over, "the weights are normalised"

    def weighed(logs: Tensor, first: Axes, prior: Tensor) -> Tensor:
        return log_normalised(logs, first) + prior

    for axes in all_and_each([axis for axis in step.axes if axis in at.latents and axis not in over]):
        story, prior = f"{normal} over {names(axes)} as well as {names(over)}", at.log_prior(axes)
        jointly = instead._replace(normalising=over + axes)
        yield jointly(7, story, np.positive)
        yield jointly(8, f"{story}, with its prior", np.add, prior)
        story = f"the weights are averaged over {names(axes)} before they are normalised"
        yield before(8, story, log_mean, prior, axes, part="sum")
    for axes in all_and_each([axis for axis in over if axis in at.latents]) if len(over) > 1 else ():
        story, rest = f"{normal} for each {names(axes)} apart", tuple(x for x in over if x not in axes)
        yield before(6, f"{story}, before the sum over it", weighed, rest, at.log_prior(axes))
        yield before(7, f"{story}, and then count equally", log_normalised, rest)
        yield instead(9, f"{story}, and not again", log_normalised, rest)
        yield instead(10, f"{normal} over {names(axes)} alone", log_normalised, axes)


def _other_divisors(at: LevelView, step: Quantity, instead: Editor, before: Editor) -> Iterator[Edit]:
    over, factors = step.over, factors_of(step.operands[0])

    def divided(logs: Tensor, terms: Tensor) -> Tensor:
        return log_ratio(logs, log_total(spread(terms, over), over))

    def guarded(logs: Tensor, scale: float, epsilon: Tensor) -> Tensor:
        return logs - np.logaddexp(log_total(logs, over), np.log(epsilon / scale))

    if at.name == "L0":
        yield instead(KNOWN - 0.5, "", np.positive, cause="unnormalised-L0")
    else:
        yield instead(5, "the weights are not divided by their sum", np.positive)
    story = "the weights are divided by their {}, and not their sum"
    yield instead(8, story.format("maximum"), log_scaled, over)
    yield instead(10, story.format("Euclidean length"), lambda x: log_ratio(x, log_total(2 * x, over) / 2))
    for parts, story in _AS_TYPED.items():  # an epsilon weighs the less, the larger the weights are
        scale = math.prod(map(at.equations.mass, at.leaves(*parts)))
        story = f"added to the sum that normalises{story}"
        yield instead(5 + bool(parts), story, guarded, scale, EPSILON, cause="epsilon")
    story = "added to each weight before normalising"
    yield before(6, story, lambda x, epsilon: np.logaddexp(x, np.log(epsilon)), EPSILON, cause="epsilon")
    yield before(8, "where all weights are 0, the result is uniform", np.maximum, -1e6)
    yield before(7, "a softmax stands for dividing by the sum: exp of what is no logarithm?", np.exp)
    story = "a softmax over the weights that are not 0 stands for dividing by the sum"
    yield before(10, story, lambda x: np.where(x > -np.inf, np.exp(x), x))
    for factor in factors if len(factors) > 1 and all(map(at.equations.in_logs.get, factors)) else ():
        if factor.op == "exp" or (isinstance(factor, Leaf) and factor.part in (*PRIORS, "meaning")):
            name = called(factor)[1] if isinstance(factor, Leaf) else "the cost"
            rest = Product([other for other in factors if other is not factor])
            yield instead(8, f"the sum that normalises leaves out {name}", divided, rest)
    for alpha in at.leaves("alpha"):
        yield instead(9, "the sum that normalises leaves out alpha", lambda x, a: divided(x, x / a), alpha)
        story = "alpha is applied after normalising, and not before"
        yield instead(7, story, lambda x, a: raised(log_normalised(x / a, over), a), alpha, part="alpha")


def _sums(at: LevelView, step: Quantity) -> Iterator[Edit]:
    (terms,), name, along = step.operands, names(step.over), step.dimensions
    kept = tuple(axis for axis in step.axes if axis in (terms.over if terms.op == "named" else at.agent.over))
    is_heard = terms.op == "named" and terms is not at.agent  # the listener below may have summed it himself
    instead = Editor("sum", step, start=terms, elsewhere=terms.detail if is_heard else "")

    def either_way(bits: float, story: str, join: Callable[..., Tensor], *arguments: Any) -> Iterator[Edit]:
        yield instead._replace(normalising=kept)(bits, story, join, *arguments)
        yield instead(bits + 1, f"{story}, and nothing is normalised after it", join, *arguments)

    def largest(logs: Tensor, axes: Axes) -> Tensor:
        return log_total(logs.max(dimensions(axes), keepdims=True), set(step.over) - set(axes))

    def only(logs: Tensor, axis: Axis, position: int) -> Tensor:
        return log_total(taken(logs, axis, [position]), step.over)

    def likeliest(logs: Tensor) -> Tensor:
        marginal = log_total(logs, kept)
        return log_total(np.where(marginal == marginal.max(along, keepdims=True), logs, -np.inf), step.over)

    for axes in all_and_each(step.over):
        story = f"the maximum over {names(axes)} stands for the sum"
        yield from either_way(6 + (axes != step.over), story, largest, axes)
    for axis in (axis for axis in step.over if len(axis) > 1):
        for end, slip in ((len(axis) - 1, "= for += in a loop"), (0, "an index in its place")):
            story = f"the sum over {names([axis])} has only {said({axis: end})}: {slip}?"
            yield from either_way(8, story, only, axis, end)
    story = f"over {name}, where probabilities should be summed"
    yield from either_way(8, f"logarithms are summed {story}", lambda x: x.sum(along, keepdims=True))
    yield from either_way(8, f"logarithms are averaged {story}", lambda x: x.mean(along, keepdims=True))
    yield from either_way(9, f"only the likeliest {name} counts, and the sum is left out", likeliest)
    story = f"the mean over {name} stands for the sum"
    yield instead(8, story, lambda x: log_total(x, step.over) - math.log(step.count))
    if at.is_speaker and step in at.own and set(step.over).isdisjoint(at.agent.axes):
        joint = instead(
            7, f"the sum over {name} is left out, so that the speaker conveys it too", replaced, terms
        )
        apart = instead(
            7, f"the listener below is told {name}, and does not sum it out", log_normalised, kept
        )
        for each in (joint, apart):
            yield each.also(at.agent, log_mean, at.log_prior(step.over), step.over)
