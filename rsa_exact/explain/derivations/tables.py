"""The model's own tables: meanings, priors, costs, and questions under discussion."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from rsa_exact.algebra.nodes import ONE, ZERO, Number, key
from rsa_exact.distributions.labels import quoted
from rsa_exact.equations.language import Axes, Axis, Leaf, Question
from rsa_exact.explain.derivations.entries import entries
from rsa_exact.explain.derivations.matrices import MOST_CELLS, MOST_ENTRIES, Array, matrix, shortest
from rsa_exact.explain.derivations.rules import distinctions, indicator
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS, Formula, name, number
from rsa_exact.render.notations.text import as_text

_MOST_RULES = 60  # rows of a table of rules


def leaf_table(title: Formula, leaf: Leaf, digits: int) -> Document:
    """Its rule, if it is crisp and has a shorter one, or else its entries."""
    array = Array.of(leaf.axes, leaf.index).varying(leaf.over)
    if len(leaf.numbers) > MOST_ENTRIES:
        return left_out(title, array.places.size)
    found = []
    if not leaf.over and all(key(x) == key(ONE) for x in leaf.numbers[1:]):
        found.append(_rules(title, array, [a for a in array.axes if a.name == "utterance"], indicator))
    found.append(number_table(title, array, leaf.numbers, leaf.over or leaf.axes[1:2], digits))
    return shortest(found) or left_out(title, array.places.size)


def question_table(title: Formula, question: Question, world: Axes) -> Document:
    """What it asks about. Failing that, a number for each answer."""
    array = Array.of(question.axes, question.answers + 1).varying()
    rules = _rules(title, array, [axis for axis in array.axes if axis not in world], distinctions)
    numbered = [number(answer) for answer in range(array.places.max() + 1)]
    return rules or matrix(title, array, numbered, ()) or left_out(title, array.places.size)


def number_table(
    title: Formula, array: Array, numbers: Sequence[Number], over: Axes, digits: int
) -> Document | None:
    array, numbers = distinct(array, numbers)
    if len(numbers) > MOST_ENTRIES or array.places.size > MOST_CELLS:
        return None
    return matrix(title, array.varying(over), entries(numbers, digits), over)


def distinct(array: Array, numbers: Sequence[Number]) -> tuple[Array, list[Number]]:
    """The same with only the numbers in use, each once, in the order in which they are met."""
    places, found = np.zeros(len(numbers), np.intp), {key(ZERO): (0, ZERO)}
    for place in dict.fromkeys(array.places.ravel().tolist()):
        places[place] = found.setdefault(key(numbers[place]), (len(found), numbers[place]))[0]  # type: ignore[arg-type]
    return array._replace(places=np.asarray(places[array.places])), [value for _, value in found.values()]


def left_out(title: Formula, size: int) -> Document:
    return Document().paragraph(title, f" has {size:,} entries, which are too many to show here.")


def _rules(
    title: Formula, array: Array, cases: Sequence[Axis], rule: Callable[[Array], Formula | None]
) -> Document | None:
    """One rule, or one for each value of the `cases`."""
    whole = rule(array) if not cases or rule is indicator else None
    is_plain = whole and (not cases or " and " not in as_text(whole))
    if is_plain or not 1 < np.prod([len(axis) for axis in cases]) <= _MOST_RULES:
        return whole and Document().equation(title, EQUALS, whole)
    rows: list[list[Inline]] = []
    for positions in product(*(range(len(axis)) for axis in cases)):
        part = array
        for axis, position in zip(cases, positions):
            part = part.at(axis, position)
        if not (found := rule(part)):
            return None
        rows.append([*(quoted(axis.labels[position]) for axis, position in zip(cases, positions)), found])
    return Document().table([*(name(axis.name) for axis in cases), title], rows, len(cases))
