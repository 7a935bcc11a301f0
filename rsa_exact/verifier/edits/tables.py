"""Edits of the model's own tables: priors, costs and the other terms of a utility."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rsa_exact.equations.language import Leaf, dimensions
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.editable import Fitted
from rsa_exact.verifier.edits.cells import (
    Coordinates,
    mask_of,
    names,
    recycled,
    refillings,
    reorderings,
    said,
    taken,
)
from rsa_exact.verifier.edits.edit import FACTOR, KNOWN, NUMBER, Edit, Editor, replaced
from rsa_exact.verifier.edits.level import LevelView

PRIORS = ("prior", "latent-prior", "utterance-prior")
_OTHERS = {  # for each kind of leaf, its part in a report and what it is called
    "meaning": ("meaning", "the meaning"),
    "channel": ("meaning", "the channel"),
    "cost": ("cost", "the cost"),
    "utility": ("informativity", "the utility"),
    "weight": ("informativity", "the speaker's weight"),
    "belief": ("informativity", "the speaker's belief"),
    "informativity": ("informativity", "the weight on informativity"),
    "labels": ("labels", "the list of values"),
}
_IGNORED = {"latent-prior": "latent-prior-ignored", "utterance-prior": "utterance-prior-ignored"}
_COSTS: dict[str, Callable[[Tensor], Tensor]] = {
    "exp(-cost) is added to the utility": lambda x: -np.exp(-x),
    "exp(-cost) is subtracted from the utility": lambda x: np.exp(-x),
    "exp(cost) is subtracted from the utility": np.exp,
    "the score is divided by the cost": np.log,
    "the score is multiplied by the cost": lambda x: -np.log(x),
    "the score is divided by 1 + cost": np.log1p,
}
_MOST_REFITTED = 120  # cells


def table_edits(at: LevelView) -> Iterator[Edit]:
    for part in PRIORS:
        yield from _ignored_priors(at, part)
    for leaf in at.leaves(*PRIORS, *_OTHERS):
        part, name = called(leaf)
        edit = Editor(part, leaf)
        if leaf.part in ("cost", "utility"):
            yield from _term(at, leaf, edit, name)
        elif leaf.part == "labels":
            positions = np.arange(leaf.size).reshape(at.tables[leaf].shape)
            for first in (0, 1):
                story = f"{leaf.name} counts as its position from {first}, and not its value"
                yield edit(8, story, replaced, positions + first)
        elif at.is_uneven(leaf) or leaf.part == "informativity":
            yield from _factor(at, leaf, edit, name)
        yield from _misplaced(at, leaf, edit, name)
        if leaf.part != "meaning" and leaf.size > 1:
            yield from _mistyped(at, leaf, edit, name)
    for leaf in at.leaves("condition"):
        yield Editor("sum", leaf)(6, f"the query's condition on {names(leaf.axes)} is left out", np.ones_like)


def called(leaf: Leaf) -> tuple[str, str]:
    """Its part in a report, and its name in a sentence."""
    return _OTHERS.get(leaf.part) or (leaf.part, f"the prior over {names(leaf.over)}")


def _ignored_priors(at: LevelView, part: str) -> Iterator[Edit]:
    """The uneven ones: together, and then one at a time. What a parent rules out usually stays out."""

    def evened(table: Tensor, prior: Leaf, is_usual: bool) -> Tensor:
        even = (table > 0) | (is_usual == (set(prior.axes) == set(prior.over)))
        return even / np.maximum(even.sum(dimensions(prior.over), keepdims=True), 1)

    uneven = list(filter(at.is_uneven, at.leaves(part)))
    cause = _IGNORED.get(part, "no-prior-in-L0" if at.name == "L0" else "no-prior-in-L1")
    each = [([leaf], f"that of {names(leaf.over)}") for leaf in uneven if len(uneven) > 1]
    for leaves, story in [(uneven, "")] * bool(uneven) + each:
        for is_usual in (True, False)[: 2 - all(at.tables[leaf].all() for leaf in leaves)]:
            form = story if is_usual else f"{story}, with its zeros read the other way".lstrip(", ")
            edit = Edit(part, KNOWN + bool(story) + (not is_usual), form, {}, cause)
            for leaf in leaves:
                edit = edit.also(leaf, lambda x, prior=leaf, usual=is_usual: evened(x, prior, usual))
            yield edit


def _factor(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    table, is_prior = at.tables[leaf], leaf.part in PRIORS
    mass = np.maximum(table.sum(dimensions(leaf.over), keepdims=True), 1e-300) if is_prior else 1
    if not is_prior and leaf.part != "meaning":
        yield edit(6, f"{name} is left out", np.ones_like)
    yield edit(8, f"{name} is turned round: 1 - p for p?", lambda x: np.maximum(mass - x, 0))
    if leaf.axes and ((table == 0) | (table == table.max())).all():
        return
    yield edit(6, f"{name} counts twice: is it applied in two places?", lambda x: x * x / mass)
    yield edit(9, f"{name} divides where it should multiply", lambda x: np.where(x > 0, mass / x, 0))
    yield edit(8, f"{name} is raised to the power {NUMBER}", np.power, FACTOR)
    for places in (1, 2, 3):
        story = f"{name} is rounded to the nearest {10.0**-places}"
        yield edit(10, story, lambda x, n: np.round(x / mass, n) * mass, places)
    if is_prior:
        yield edit(7, f"{name} counts as exp(p): is its log missing?", lambda x: np.exp(x / mass))
        yield edit(10, f"{name} counts as exp(weight): is its log missing?", np.exp)
        yield edit(10, f"{name} is cumulative", np.cumsum, leaf.over[0].dimension)
    if leaf.part == "utterance-prior" and (alphas := at.leaves("alpha")):
        yield edit(KNOWN, "", np.power, alphas[0], cause="utterance-prior-inside-alpha")
    elif at.alpha not in (None, 1):
        yield edit(7, f"{name} is raised to alpha as well", lambda x: (x / mass) ** at.alpha)


def _term(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    is_cost = leaf.part == "cost"

    def known(cause: str, story: str, function: Callable[..., Tensor], *arguments: Leaf) -> Edit:
        return (
            edit(KNOWN, "", function, *arguments, cause=cause)
            if is_cost
            else edit(6, story, function, *arguments)
        )

    for alpha in at.leaves("alpha") if at.tables[leaf].any() else ():
        yield known("cost-ignored", f"{name} is left out", np.zeros_like)
        yield known("cost-sign", f"{name} has the wrong sign", np.negative)
        yield known("cost-outside-alpha", f"{name} stands outside alpha", np.divide, alpha)
        yield edit(8, f"{name} is multiplied by alpha twice", np.multiply, alpha)
        yield edit(8, f"{name} counts twice: inside alpha, and outside it", lambda x, a: x + x / a, alpha)
        yield edit(6, f"{name} is {NUMBER} times what the model has", np.multiply, FACTOR)
        yield edit(10, f"{name} loses its fractions: an array of integers?", np.trunc)
        for story, form in _COSTS.items() if is_cost else ():
            yield edit(9, f"{story}, in place of subtracting the cost", form)
            yield edit(10, f"{story} outside alpha", lambda x, f, a: f(x) / a, form, alpha)


def _misplaced(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    """The right numbers in the wrong cells, or at the wrong level."""
    for other in at.leaves(leaf.part, anywhere=True):
        if (
            other is not leaf
            and (other.over, other.axes) == (leaf.over, leaf.axes)
            and leaf.name != other.name
        ):
            yield edit(5, f"{name} is the one that another level has", replaced, at.tables[other])
    table, axes = at.tables[leaf], [axis for axis in leaf.axes if len(axis) > 1 and at.is_uneven(leaf)]
    for axis in axes:
        for bits, story, order in reorderings(axis, at.clues.most):
            yield edit(bits + (len(axes) > 1), f"{name} is {story}", taken, axis, order)
        if axis not in leaf.over and len(axes) > 1 and axis.name != "utterance":
            story, cells = f"{name} is always that for ", at.suspects([axis])
            yield from at.among((edit(6, story + said(x), taken, axis, [x[axis]]) for x in cells), len(axis))
    for axis in axes if len(axes) == 1 else ():
        for order in itertools.permutations(range(len(axis))) if 2 < len(axis) < 5 else ():
            story = f"{name} has its numbers in the order {', '.join(said({axis: x}) for x in order)}"
            yield edit(7 + math.log2(math.factorial(len(axis))), story, taken, axis, order)
        for along in at.agent.axes:
            if along is not axis and {along, axis}.isdisjoint(at.latents):
                story = f"{name} runs along {along.name}: a vector recycled or broadcast the wrong way?"
                yield edit(7, story, recycled, axis, along)
    for first, second in itertools.combinations(axes, 2):
        if len(first) == len(second):
            story = f"{name} has {first.name} and {second.name} swapped: is it transposed?"
            yield edit(7, story, np.swapaxes, first.dimension, second.dimension)
        elif len(axes) == 2:
            for story, places in refillings(table.shape):
                yield edit(9, f"{name} is {story}", lambda _, cells: table.ravel()[cells], places)


def _mistyped(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    """Other numbers: in one cell, or in all."""
    table, is_weight = at.tables[leaf], at.equations.in_logs[leaf]
    for axis in leaf.over if leaf.part in PRIORS else ():
        ends = [{axis: len(axis) - 1}, {axis: 0}]
        others = [cell for cell in at.suspects([axis]) if cell not in ends]
        story = " is left out" + ": does a range stop one short?" * (len(axis) > 3)
        yield from at.among(edit(6, said(x) + story, np.multiply, ~mask_of(x)) for x in ends)
        lacking = (edit(7, f"{said(x)} is left out", np.multiply, ~mask_of(x)) for x in others)
        yield from at.among(lacking, len(axis))
        if leaf.part == "latent-prior" and len(axis) > 2:
            story = " alone counts: = for += in a loop, or no sum at all?"
            yield from at.among(
                (edit(7, said(x) + story, np.multiply, mask_of(x)) for x in ends + others), len(axis)
            )

    def one_cell(cell: Coordinates) -> Edit:
        own = float(table[0][mask_of(cell)][0])
        starts = np.array([0.2, 0.8, 4]) * (own or table.max()) if is_weight else own + np.array([-0.7, 0.7])
        story = f"{name} has {NUMBER} for {said(cell)}, where the model has {own:.4g}"
        return edit(6, story, replaced, Fitted(leaf.part, list(zip(starts)), is_weight), where=mask_of(cell))

    yield from at.among(map(one_cell, at.suspects(leaf.axes)), leaf.size)

    # One cell stays, since a factor or a term that all share has no effect. So do the zeros of a weight.
    free = np.flatnonzero(table if is_weight else np.ones(table.size))
    free = np.delete(free, np.argmax(table.flat[free]) if is_weight else np.argmin(abs(table.flat[free])))

    def filled(_: object, numbers: Tensor) -> Tensor:
        tables = np.repeat(table.reshape(1, -1), len(numbers), 0)
        tables[:, free] = numbers
        return tables.reshape(-1, *table.shape[1:])

    def spell(numbers: Sequence[float]) -> str:
        found = filled(None, np.array([numbers]))
        found = found / found.sum(dimensions(leaf.over), keepdims=True) if leaf.part in PRIORS else found
        return ", ".join([f"{x:.3g}" for x in found.flat[:12]] + ["..."] * (table.size > 12))

    if 1 < len(free) < _MOST_REFITTED:
        whole = Fitted(leaf.part, [tuple(table.flat[free])], is_weight, spell=spell)
        yield edit(7, f"{name} has other numbers, about {NUMBER}", filled, whole)
