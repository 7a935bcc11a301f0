"""Equations in log space as code: one printer, which a language's table tells how to spell."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from flint import fmpq

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import Number
from rsa_exact.distributions.labels import label_text
from rsa_exact.equations.language import Axes, Axis, FloatLeaf, Indices, Leaf, Quantity, ordered
from rsa_exact.equations.system import System
from rsa_exact.exporter.language import Language, Names
from rsa_exact.exporter.loops import Loop, loops_in
from rsa_exact.exporter.statements import Statements
from rsa_exact.exporter.text import WIDTH, joined, shortest
from rsa_exact.support import quotas
from rsa_exact.support.graphs import after_children

_MOST_OPERANDS = 40  # of one sum or product: compilers recurse on them
_REDUCTIONS = ("total", "logsumexp", "log_normalised", "log_pooled")


class CodePrinter:
    """`constants` are the statements that need no parameter, `body` the others, and `answer` the rows.

    Users' text reaches these only as identifiers made by `Names`.
    """

    def __init__(self, system: System, root: Quantity, language: Language, names: Names) -> None:
        self.spell, self.loops = language, loops_in(root)
        self.parameters = {name: names.fresh(name) for name in system.parameters}
        order = after_children([root], lambda _: False, self._inputs)
        loops = [self.loops[x] for x in order if x in self.loops]
        steps = dict.fromkeys([*order, *(step for loop in loops for step in loop.steps)])
        used = {axis for x in steps for axis in x.axes}
        axes = dict.fromkeys([*(axis for axis in system.axes if axis in used), *ordered(used)])
        self.code = Statements(language, names, axes)

        self.agents = {x.operands[0]: x.detail for x in steps if x.op == "named"}
        uses = Counter(operand for x in steps for operand in x.operands)
        self.kept = {x for x in uses if uses[x] > 1} | {x for loop in loops for x in loop.inputs}
        self.kept |= {y for x in steps if x.parameters for y in x.operands if y.axes and not y.parameters}

        self.constants: list[str] = []
        self.body: list[str] = []
        self._level: list[str] | None = None  # the statements of a loop, while it is printed
        self._texts: dict[Quantity, str] = {}
        self._known: dict[object, str] = {}  # tables and positions
        for x in order:
            self._texts[x] = self._loop(x, self.loops[x]) if x in self.loops else self._text(x)
        self.answer = self._rows(system, root)

    def _inputs(self, x: Quantity) -> Sequence[Quantity]:
        return self.loops[x].inputs if x in self.loops else x.operands

    def _text(self, x: Quantity) -> str:
        """The code for a cell. What is shared, long, or the same in every call is given a variable."""
        operands = [self._texts[operand] for operand in x.operands]
        if x.op in _REDUCTIONS:
            return self._reduction(x, operands[0])
        if x.op == "named":
            is_stated = self.code.arrays.get(operands[0], ("", None))[1] == self._layout(x)
            return operands[0] if is_stated else self._variable(x, x.detail, operands[0])
        text = self._expression(x, operands)
        is_simple = text in self.code.arrays or not (x.operands or x.axes)
        if is_simple or (x not in self.kept and len(text) < 1.5 * WIDTH):
            return text
        parts = [y.detail.part for y in x.operands if isinstance(y.detail, Leaf)]
        name = f"log_{_name(x.detail)}" if x.op == "logs" else " ".join([*parts[:1], "term"])
        return self._variable(x, name, text)

    def _expression(self, x: Quantity, operands: list[str]) -> str:
        match x.op:
            case "parameter":
                return self.parameters[x.detail]
            case "leaf" | "logs":
                return self._leaf(x.detail, is_log=x.op == "logs")
            case "cases":
                name = "log_" * (operands[0] == "log(0)") + _name(x.detail)
                return self.code.table(self._block(x), "cases", name, x.axes, x.detail.index, operands)
            case "sum" | "product":
                while len(operands) > _MOST_OPERANDS:
                    part = self._variable(x, "term", joined(x.op, operands[:_MOST_OPERANDS]))
                    operands = [part, *operands[_MOST_OPERANDS:]]
                return joined(x.op, operands)
            case "power":
                base = operands[0] if re.fullmatch(r"\w+", operands[0]) else f"({operands[0]})"
                return self.spell("power", base=base, exponent=x.detail)
            case "logaddexp":
                return self.spell("logaddexp", terms=", ".join(operands))
            case "at" | "primed":
                return self._moved(x, operands[0])
        return f"{x.op}({', '.join(operands)})"

    def _moved(self, x: Quantity, text: str) -> str:
        """A language with indices changes those, and one without has a helper."""
        names = self.code.axes
        if x.op == "at":
            moves = {names[axis]: self._position(axis, place) for axis, place in zip(x.over, x.detail)}
        else:
            moves = {names[axis]: names[axis.twin] for axis in x.over if {axis, axis.twin} & set(x.axes)}
        if self.spell.has_indices:
            moves |= {place: axis for axis, place in moves.items() if x.op == "primed"}
            return re.sub(r"\w+", lambda word: moves.get(word[0], word[0]), text)
        for axis, place in moves.items():
            text = f"{x.op}({text}, {axis}, {place})"
        return text

    def _position(self, axis: Axis, place: int) -> str:
        if (axis, place) not in self._known:
            name, value = f"{axis.name} {label_text(axis.labels[place])}", place + self.spell.origin
            self._known[axis, place] = self.code.add(self.constants, "integer", name, (), value=value)
        return self._known[axis, place]

    def _reduction(self, x: Quantity, text: str) -> str:
        over = self.code.in_order(set(x.over) & {*x.axes, *x.operands[0].axes})
        if not over:
            return f"raised({text}, 0)" if x.op == "log_normalised" else text
        kept = self.code.in_order(set(x.axes) - set(over))
        parts: dict[str, Any] = self.code.parts(kept=kept, over=over, terms=kept + over)
        name = "_".join(["sum" if x.op == "total" else "log_sum", *(axis.name for axis in over)])
        if x.op == "log_normalised":
            return self._variable(x, self.agents.get(x, name), text, "normalised", **parts)
        if x.op != "log_pooled":
            return self._variable(x, name, text, "reduced", function=x.op, **parts)
        axes, answers, _ = x.detail
        count, question = answers.max() + 1, (axes, answers.tobytes())
        if question not in self._known:
            numbers = [str(answer + self.spell.origin) for answer in range(count)]
            self._known[question] = self._table("answer", axes, answers, numbers, "integers")
        parts |= {"answer": self._known[question], "count": count}
        return self._variable(x, "log_understood", text, "pooled", **parts)

    def _loop(self, listener: Quantity, loop: Loop) -> str:
        layout, outside, name = self._layout(listener), self._texts, self.code.names.fresh(listener.detail)
        self._texts, self._level = outside | {loop.previous: self.code.cell(name, layout)}, []
        for step in loop.steps:
            self._texts[step] = self._text(step)
        (start, _), (last, _) = self.code.arrays[outside[loop.start]], self.code.arrays[self._texts[listener]]
        body, self._texts, self._level = "\n".join(self._level), outside, None
        parts = {"name": name, "start": start, "last": last, "times": loop.times, "body": body}
        self._block(listener).append(self.spell("loop", **parts, **self.code.parts(all=layout)))
        return self.code.cell(name, layout)

    def _rows(self, system: System, root: Quantity) -> str:
        text = self._texts[root]
        name, layout = self.code.arrays.get(text) or self.code.arrays[self._variable(root, "result", text)]
        places = np.zeros(system.size, np.intp)
        for axis in layout if self.spell.has_indices else self.code.in_order(layout):
            places = places * len(axis) + (system.places([axis]) if axis in system.axes else 0)
        text = self.spell("flat" if layout else "single", name=name, rank=self.code.rank)
        if np.array_equal(places, np.arange(root.size)):
            return text
        return self.spell("picked", name=text, places=", ".join(map(str, places + self.spell.origin)))

    def _leaf(self, leaf: Leaf, is_log: bool) -> str:
        """A table stands as it was typed, unless only its logarithms are within the range of floats."""
        quotas.require(leaf.size, quotas.EXPORTED_CELLS, "cells of an exported table", "use a smaller model")
        if leaf in self._known:
            text = self._known[leaf]
        elif isinstance(leaf, FloatLeaf):
            floats, index = np.unique(leaf.floats, return_inverse=True)
            numbers = list(map(shortest, floats.tolist()))
            text = self._table(_name(leaf), leaf.axes, index.reshape(leaf.floats.shape), numbers)
        else:
            values = list(map(Decimal, decimals(leaf.numbers, 25)))
            if is_log and (not leaf.axes or any(abs(value.adjusted()) > 300 for value in values[1:])):
                logs = [shortest(float(value.ln())) for value in values]
                return self._table(f"log_{_name(leaf)}", leaf.axes, leaf.index, logs)
            text = self._table(
                _name(leaf), leaf.axes, leaf.index, list(map(self._number, values, leaf.numbers))
            )
        self._known[leaf] = text
        return f"log({text})" if is_log else text

    def _table(self, name: str, axes: Axes, index: Indices, texts: list[str], template: str = "table") -> str:
        return self.code.table(self.constants, template, name, axes, index, texts)

    def _number(self, value: Decimal, exact: Number) -> str:
        """A fraction stands for a long decimal, where it gives the same float."""
        text = shortest(float(value))
        if len(text) > 8 and isinstance(exact, fmpq) and exact.height_bits() < 30:
            return min(text, self.spell("fraction", above=exact.p, below=exact.q), key=len)
        return text

    def _variable(self, x: Quantity, name: str, value: str, template: str = "", **parts: Any) -> str:
        name = name if self._level is None else name.rstrip("0123456789")
        template = template or ("cells" if x.axes else "scalar")
        return self.code.add(self._block(x), template, name, self._layout(x), value=value, **parts)

    def _block(self, x: Quantity) -> list[str]:
        return self._level if self._level is not None else self.body if x.parameters else self.constants

    def _layout(self, x: Quantity) -> Axes:
        """The order of its indices. As in S1(utterance | state), those before the bar vary fastest."""
        over = set(x.over) & set(x.axes) if x.op in ("named", *_REDUCTIONS) else set()
        return self.code.in_order(set(x.axes) - over) + self.code.in_order(over)


def _name(leaf: Leaf) -> str:
    if leaf.part == "labels":
        return f"{leaf.name}_value"
    return "_".join([leaf.name, *(axis.name for axis in leaf.over if leaf.part.endswith("prior"))])
