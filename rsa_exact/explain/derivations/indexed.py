"""An answer as its equations, with the model's tables beside them, on one screen."""

from __future__ import annotations

import dataclasses
from contextlib import suppress

import numpy as np

from rsa_exact.algebra.nodes import is_whole
from rsa_exact.equations.language import FloatLeaf, Leaf, Quantity, walk
from rsa_exact.equations.numerics import Numerics
from rsa_exact.equations.system import System
from rsa_exact.explain.derivations.entries import TooLongError
from rsa_exact.explain.derivations.equations import PrintedEquations
from rsa_exact.explain.derivations.formulas import agents_under
from rsa_exact.explain.derivations.tables import left_out
from rsa_exact.render.document import Document
from rsa_exact.render.plots import default_range
from rsa_exact.render.typed import typed

_MOST_CHARACTERS = 4_000
_MANY_FORMULAS, _MANY_NUMBERS, _MANY_CELLS = 150, 1_000, 20_000
_ARBITRARY = 137  # the place in a parameter's range of a value at which different terms should differ


def indexed_form(query: str, answer: Quantity | list[Quantity], digits: int) -> Document | None:
    """None if some of the model's numbers have no short formulas."""
    with suppress(TooLongError):
        equations = PrintedEquations(query, answer, digits)
        lines = [line for agent in equations.asked for line in equations.definition(agent)]
        head = equations.arithmetic()
        if not equations.answer:
            head.paragraph(typed(query), " follows from")
        for line in dict.fromkeys(lines):
            head.equation(line)
        if (recursion := equations.recursion(equations.agents)).blocks:
            head.paragraph("where").extend(recursion)
        tables = equations.tables()
        constants = [equations.constants(agent) for agent in [*equations.agents[:2], *equations.asked]]

        def whole() -> Document:
            document = Document().extend(head).extend(equations.legend(head, *constants, *tables.values()))
            for part in (*constants, *tables.values()):
                document.extend(part)
            return document

        for table in sorted(tables, key=lambda table: -len(tables[table].text())):
            if len(whole().text()) >= _MOST_CHARACTERS:
                tables[table] = left_out(table.title, table.source.size)
        return whole()
    return None


def has_many_terms(system: System) -> bool:
    """Whether the exact form is sure to be too long to read, by how many different numbers it is made of."""
    most = _MANY_FORMULAS if system.parameters else _MANY_NUMBERS
    if system.size > _MANY_FORMULAS and (system.parameters or _has_roots(system)):
        return True
    if _has_large_graded_speaker(system):
        return True
    weights = [agent.operands[0] for agent in agents_under(system.answer)]
    steps = walk(weights, lambda q: q.op == "named")
    terms = [q for step in steps if step.op in ("product", "total", "normalised") for q in step.operands]
    read = [q for q in terms if q.op in ("at", "named", "power") and any(agents_under(q))]
    read = [q for q in read if bool(q.parameters) == bool(system.parameters)]
    if not read or (widest := max(read, key=lambda q: q.size)).size <= most:
        return False
    widest_only = dataclasses.replace(system, axes=widest.axes, listed=widest.support, answer=widest)
    point = {name: default_range(system.context.domain(name))[[_ARBITRARY]] for name in widest.parameters}
    return len(np.unique(Numerics(widest_only).floats(point, 1).astype(np.float32))) > most


def _has_large_graded_speaker(system: System) -> bool:
    """Even one of her probabilities is then a long sum."""
    quantities = walk([system.answer])
    meanings = [q for q in quantities if isinstance(q, Leaf) and q.part == "meaning"]
    is_graded = any(isinstance(meaning, FloatLeaf) or len(meaning.numbers) > 3 for meaning in meanings)
    return is_graded and any(
        q.op == "named" and q.detail[0] == "S" and q.size > _MANY_CELLS for q in quantities
    )


def _has_roots(system: System) -> bool:
    """Whether an alpha is no whole number, so that the exact numbers are formulas and not fractions."""
    alphas = [q.numbers[-1] for q in walk([system.answer]) if isinstance(q, Leaf) and q.part == "alpha"]
    return not all(map(is_whole, alphas))
