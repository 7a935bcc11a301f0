"""Edits of the model's own tables: priors, costs and the other terms of a utility."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from rsa_exact.equations.language import Leaf
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.edits.cells import Coordinates, mask_of, names, said, taken
from rsa_exact.verifier.edits.edit import FACTOR, KNOWN, NUMBER, Change, Edit, Editor, Fitted, replaced
from rsa_exact.verifier.edits.level import LevelView
from rsa_exact.verifier.edits.misplacing import recycled, refilled, reordered, stuck, transposed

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
    "the score is multiplied by 1 - cost": lambda x: -np.log1p(-x),
}
_MOST_REFITTED = 120  # cells


def table_edits(at: LevelView) -> Iterator[Edit]:
    for part in PRIORS:
        yield from _ignored_priors(at, part)
    for leaf in at.leaves(*PRIORS, *_OTHERS):
        part, name = called(leaf)
        use, definition = Editor(part, leaf), at.definer(part, leaf)
        if leaf.part in ("cost", "utility"):
            yield from _term(at, leaf, use, definition, name)
        elif leaf.part == "labels":
            positions = np.arange(leaf.size).reshape(at.tables[leaf].shape)
            for first in (0, 1):
                story = f"{leaf.name} counts as its position from {first}, and not its value"
                yield use(8, story, replaced, positions + first)
        elif at.is_uneven(leaf) or leaf.part == "informativity":
            yield from _factor(at, leaf, use, name)
        yield from _borrowed(at, leaf, use, name)
        if at.is_uneven(leaf):
            yield from _misplaced(at, leaf, definition, name)
        if leaf.part != "meaning" and leaf.size > 1:
            yield from _lacking(at, leaf, definition)
            yield from _mistyped(at, leaf, definition, name)
    for leaf in at.leaves("condition"):
        yield Editor("sum", leaf)(6, f"the query's condition on {names(leaf.axes)} is left out", np.ones_like)


def called(leaf: Leaf) -> tuple[str, str]:
    """Its part in a report, and its name in a sentence."""
    return _OTHERS.get(leaf.part) or (leaf.part, f"the prior over {names(leaf.over)}")


def _ignored_priors(at: LevelView, part: str) -> Iterator[Edit]:
    """The uneven ones: together, and then one at a time. What a parent rules out usually stays out."""

    def evened(table: Tensor, prior: Leaf, is_usual: bool) -> Tensor:
        has_parents = set(prior.axes) != set(prior.over)
        even = table > 0 if is_usual == has_parents else np.ones_like(table)
        return even / np.maximum(even.sum(prior.dimensions, keepdims=True), 1)

    def ignoring(bits: float, story: str, leaves: Sequence[Leaf], is_usual: bool) -> Edit:
        changes = (Change(partial(evened, prior=leaf, is_usual=is_usual), ()) for leaf in leaves)
        return Edit(part, bits, story, dict(zip(leaves, changes)), cause)

    uneven = list(filter(at.is_uneven, at.leaves(part)))
    cause = _IGNORED.get(part, "no-prior-in-L0" if at.name == "L0" else "no-prior-in-L1")
    choices = [(KNOWN, "", uneven)] if uneven else []
    choices += [(KNOWN + 1, f"that of {names(leaf.over)}", [leaf]) for leaf in uneven if len(uneven) > 1]
    for bits, story, leaves in choices:
        yield ignoring(bits, story, leaves, True)
        if not all(at.tables[leaf].all() for leaf in leaves):
            form = f"{story}, with its zeros read the other way".lstrip(", ")
            yield ignoring(bits + 1, form, leaves, False)


def _factor(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    table, is_prior = at.tables[leaf], leaf.part in PRIORS
    mass = np.maximum(table.sum(leaf.dimensions, keepdims=True), 1e-300) if is_prior else 1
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


def _term(at: LevelView, leaf: Leaf, use: Editor, definition: Editor, name: str) -> Iterator[Edit]:
    is_cost = leaf.part == "cost"
    for alpha in at.leaves("alpha") if at.tables[leaf].any() else ():
        for edit, cause, story, *change in (
            (use, "cost-ignored", "is left out", np.zeros_like),
            (definition, "cost-sign", "has the wrong sign", np.negative),
            (use, "cost-outside-alpha", "stands outside alpha", np.divide, alpha),
        ):
            yield edit(KNOWN, "", *change, cause=cause) if is_cost else edit(6, f"{name} {story}", *change)
        yield use(8, f"{name} is multiplied by alpha twice", np.multiply, alpha)
        yield use(8, f"{name} counts twice: inside alpha, and outside it", lambda x, a: x + x / a, alpha)
        yield definition(6, f"{name} is {NUMBER} times what the model has", np.multiply, FACTOR)
        yield use(9, f"{name} is squared", np.square)
        yield definition(10, f"{name} loses its fractions: an array of integers?", np.trunc)
        for story, form in _COSTS.items() if is_cost else ():
            yield use(9, f"{story}, in place of subtracting the cost", form)
            yield use(10, f"{story} outside alpha", lambda x, f, a: f(x) / a, form, alpha)


def _borrowed(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    for other in at.leaves(leaf.part, anywhere=True):
        if other.name != leaf.name and (other.over, other.axes) == (leaf.over, leaf.axes):
            yield edit(5, f"{name} is the one that another level has", replaced, at.tables[other])


def _misplaced(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    axes = [axis for axis in leaf.axes if len(axis) > 1]
    yield from reordered(edit, name, axes, at.clues.most)
    if len(axes) > 1:
        for axis in axes:
            if axis not in leaf.over and axis.name != "utterance":
                yield from stuck(at, edit, 6, name, axis)
        yield from transposed(edit, name, axes)
        if len(axes) == 2 and len(axes[0]) != len(axes[1]):
            yield from refilled(edit, 9, name, at.tables[leaf].shape[1:])
        return
    (axis,) = axes
    for order in itertools.permutations(range(len(axis))) if 2 < len(axis) < 5 else ():
        story = f"{name} has its numbers in the order {', '.join(said({axis: x}) for x in order)}"
        yield edit(7 + math.log2(math.factorial(len(axis))), story, taken, axis, order)
    for along in at.agent.axes:
        if along is not axis and {along, axis}.isdisjoint(at.latents):
            story = f"{name} runs along {along.name}: a vector recycled or broadcast the wrong way?"
            yield Editor(edit.part, leaf)(7, story, recycled, axis, along)


def _lacking(at: LevelView, leaf: Leaf, edit: Editor) -> Iterator[Edit]:
    """A prior without one of its values, or with only one."""
    for axis in leaf.over if leaf.part in PRIORS else ():
        ends = [{axis: len(axis) - 1}, {axis: 0}]
        others = [cell for cell in at.suspects([axis]) if cell not in ends]
        story = "{} is left out: does a range stop one short?" if len(axis) > 3 else "{} is left out"
        yield from at.among(edit(6, story.format(said(x)), np.multiply, ~mask_of(x)) for x in ends)
        lacking = (edit(7, f"{said(x)} is left out", np.multiply, ~mask_of(x)) for x in others)
        yield from at.among(lacking, len(axis))
        if leaf.part == "latent-prior" and len(axis) > 2:
            alone = (edit(7, f"{said(x)} alone counts", np.multiply, mask_of(x)) for x in ends + others)
            yield from at.among(alone, len(axis))


def _mistyped(at: LevelView, leaf: Leaf, edit: Editor, name: str) -> Iterator[Edit]:
    """Other numbers: in one cell, or in all."""
    table, is_weight = at.tables[leaf], at.equations.in_logs[leaf]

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
        found = found / found.sum(leaf.dimensions, keepdims=True) if leaf.part in PRIORS else found
        return ", ".join(f"{x:.3g}" for x in found.flat[:12]) + (", ..." if table.size > 12 else "")

    if 1 < len(free) < _MOST_REFITTED:
        whole = Fitted(leaf.part, [tuple(table.flat[free])], is_weight, spell=spell)
        yield edit(7, f"{name} has other numbers, about {NUMBER}", filled, whole)
