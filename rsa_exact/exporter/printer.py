"""Equations in log space as statements: one printer, which a language's table tells how to spell."""

from __future__ import annotations

import itertools
import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from flint import fmpq

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import Number
from rsa_exact.distributions.labels import label_text
from rsa_exact.equations.language import Axes, Axis, Leaf, Quantity, ordered, shape_of
from rsa_exact.equations.system import System
from rsa_exact.exporter.language import Language, Names
from rsa_exact.exporter.loops import Loop, loops_in
from rsa_exact.support import quotas
from rsa_exact.support.graphs import after_children

_WIDTH = 100
_MOST_OPERANDS = 40  # of one sum or product: compilers recurse on them
_REDUCTIONS = ("total", "logsumexp", "log_normalised", "log_pooled")


class Printer:
    """`constants` are the statements that need no parameter, `body` the others, and `answer` the rows.

    Users' text reaches these only as identifiers made by `Names`.
    """

    def __init__(self, system: System, root: Quantity, language: Language, names: Names) -> None:
        self.language, self.names, self.loops = language, names, loops_in(root)
        self.parameters = {name: names.fresh(name) for name in system.parameters}
        order = after_children([root], lambda _: False, self._inputs)
        steps = [*order, *(step for x in order if x in self.loops for step in self.loops[x].steps[:-1])]
        used = {axis for step in steps for axis in step.axes}
        used |= {axis.twin for step in steps if step.op == "primed" for axis in step.over}
        axes = dict.fromkeys([*(axis for axis in system.axes if axis in used), *ordered(used)])
        self.axes = {axis: names.fresh(axis.name or "row") for axis in axes}
        self.uses = Counter(operand for step in set(steps) for operand in step.operands)
        self.agents = {step.operands[0]: step for step in steps if step.op == "named"}
        self.hoisted = {x for step in steps if step.parameters for x in step.operands if not x.parameters}
        self.hoisted |= {x for step in order if step in self.loops for x in self.loops[step].inputs}
        self.constants: list[str] = []
        self.body: list[str] = []
        self.texts: dict[Quantity, str] = {}
        self.arrays: dict[str, tuple[str, Axes]] = {}  # by the text for a cell: its name, and its layout
        self._known: dict[object, str] = {}
        self._level: list[str] | None = None  # the statements of a loop, while it is printed
        for quantity in order:
            loop = self.loops.get(quantity)
            self.texts[quantity] = self._loop(quantity, loop) if loop else self._text(quantity)
        self.answer = self._rows(system, root)

    def _inputs(self, quantity: Quantity) -> Sequence[Quantity]:
        return self.loops[quantity].inputs if quantity in self.loops else quantity.operands

    def _text(self, x: Quantity) -> str:
        """The code for a cell. What is shared, long, or the same in every call is given a variable."""
        operands = [self.texts[operand] for operand in x.operands]
        if x.op in _REDUCTIONS:
            return self._reduction(x, operands[0])
        if x.op == "named":
            is_stated = self.arrays.get(operands[0], ("", None))[1] == self._layout(x)
            return operands[0] if is_stated else self._state("cells", x, x.detail, operands[0])
        text = self._expression(x, operands)
        is_wanted = self.uses[x] > 1 or len(text) > 1.5 * _WIDTH or (x in self.hoisted and x.axes)
        if not is_wanted or text in self.arrays or not (x.operands or x.axes):
            return text
        parts = [y.detail.part for y in x.operands if isinstance(y.detail, Leaf)]
        name = f"log_{_name(x.detail)}" if x.op == "logs" else " ".join([*parts[:1], "term"])
        return self._state("cells", x, name, text)

    def _expression(self, x: Quantity, operands: list[str]) -> str:
        spell = self.language
        match x.op:
            case "parameter":
                return self.parameters[x.detail]
            case "leaf" | "logs":
                return self._leaf(x)
            case "cases":
                name = "log_" * (operands[0] == "log(0)") + _name(x.detail)
                return self._table("cases", x, name, x.axes, x.detail.index, operands)
            case "sum" | "product":
                while len(operands) > _MOST_OPERANDS:
                    part = _joined(x.op, operands[:_MOST_OPERANDS])
                    operands = [self._state("cells", x, "term", part), *operands[_MOST_OPERANDS:]]
                return _joined(x.op, operands)
            case "power":
                base = operands[0] if re.fullmatch(r"\w+", operands[0]) else f"({operands[0]})"
                return spell("power", base=base, exponent=x.detail)
            case "logaddexp":
                return spell("logaddexp", terms=", ".join(operands))
            case "at" | "primed":
                return self._moved(x, operands[0])
        return f"{x.op}({', '.join(operands)})"

    def _moved(self, x: Quantity, text: str) -> str:
        """A language with indices changes those, and one without has a helper."""
        places = (
            map(self._position, x.over, x.detail) if x.op == "at" else (self.axes[a.twin] for a in x.over)
        )
        moves = {self.axes[axis]: place for axis, place in zip(x.over, places) if axis in self.axes}
        if self.language.templates["index"]:
            moves |= {place: axis for axis, place in moves.items() if x.op == "primed"}
            return re.sub(r"\w+", lambda word: moves.get(word[0], word[0]), text)
        for axis, place in moves.items():
            text = f"{x.op}({text}, {axis}, {place})"
        return text

    def _position(self, axis: Axis, position: int) -> str:
        if (axis, position) not in self._known:
            name = self._known[axis, position] = self.names.fresh(
                f"{axis.name} {label_text(axis.labels[position])}"
            )
            self.constants.append(self.language("integer", name=name, value=position + self.language.origin))
        return self._known[axis, position]

    def _reduction(self, x: Quantity, text: str) -> str:
        over = self._sorted(set(x.over) & {*x.axes, *x.operands[0].axes})
        if not over:
            return f"raised({text}, 0)" if x.op == "log_normalised" else text
        name = "_".join(["sum" if x.op == "total" else "log_sum", *(axis.name for axis in over)])
        kept = self._sorted(set(x.axes) - set(over))
        parts = self._parts("kept", kept) | self._parts("over", over) | self._parts("terms", kept + over)
        if x.op == "log_normalised":
            return self._state(
                "normalised", x, self.agents[x].detail if x in self.agents else name, text, parts
            )
        if x.op != "log_pooled":
            return self._state("reduced", x, name, text, parts | {"function": x.op})
        answers = x.detail.answers
        if (known := answers.tobytes()) not in self._known:
            numbers = [str(answer + self.language.origin) for answer in range(answers.max() + 1)]
            self._known[known] = self._table("integers", None, "answer", x.detail.axes, answers, numbers)
        parts |= {"answer": self._known[known], "count": answers.max() + 1}
        return self._state("pooled", x, "log_understood", text, parts)

    def _loop(self, listener: Quantity, loop: Loop) -> str:
        layout, outside = self._layout(listener), self.texts
        name = self.names.fresh(listener.detail)
        self.texts, self._level = outside | {loop.previous: self._cell(name, layout)}, []
        for step in loop.steps:
            self.texts[step] = self._text(step)
        start, last = self.arrays[outside[loop.start]][0], self.arrays[self.texts[listener]][0]
        level, self.texts, self._level = "\n".join(self._level), outside, None
        parts = self._parts("all", layout) | {"start": start, "last": last, "times": loop.times}
        self._add(listener, self.language("loop", name=name, body=level, **parts))
        return self._cell(name, layout)

    def _rows(self, system: System, root: Quantity) -> str:
        text = self.texts[root]
        name, layout = self.arrays[
            text if text in self.arrays else self._state("cells", root, "result", text)
        ]
        places = np.zeros(system.size, np.intp)
        for axis in layout if self.language.templates["index"] else self._sorted(layout):
            places = places * len(axis) + (system.places([axis]) if axis in system.axes else 0)
        text = self.language("flat" if layout else "single", name=name, rank=self.rank)
        if np.array_equal(places, np.arange(root.size)):
            return text
        return self.language("picked", name=text, places=", ".join(map(str, places + self.language.origin)))

    def _leaf(self, x: Quantity) -> str:
        """A table is printed as it was typed, unless only its logarithms are within the range of floats."""
        leaf, is_log = x.detail, x.op == "logs"
        if leaf not in self._known:
            quotas.require(
                leaf.size, quotas.EXPORTED_CELLS, "cells of an exported table", "use a smaller model"
            )
            if leaf.floats is not None:
                numbers = list(map(_shortest, leaf.floats.tolist()))
            else:
                values = list(map(Decimal, decimals(leaf.numbers, 25)))
                if is_log and any(abs(value.adjusted()) > 300 for value in values[1:]):
                    logs = ["log(0)", *(_shortest(float(value.ln())) for value in values[1:])]
                    return self._table("table", x, f"log_{_name(leaf)}", x.axes, leaf.index, logs)
                numbers = list(map(self._number, map(float, values), leaf.numbers))
            self._known[leaf] = self._table("table", x, _name(leaf), x.axes, leaf.index, numbers)
        text = self._known[leaf]
        return text if not is_log else "0" if text == "1" else f"log({text})"

    def _number(self, value: float, exact: Number) -> str:
        """A fraction stands for a long decimal, where it gives the same float."""
        text = _shortest(value)
        if len(text) > 8 and isinstance(exact, fmpq) and exact.height_bits() < 30:
            return min(text, self.language("fraction", above=exact.p, below=exact.q), key=len)
        return text

    def _table(
        self, template: str, x: Quantity | None, name: str, axes: Axes, index: Any, texts: Sequence[str]
    ) -> str:
        """A row of the table on each line, or if that is much shorter, each run of like cells once."""
        if not axes:
            return texts[int(index)]
        layout, name = self._sorted(axes), self.names.fresh(name)
        index = np.broadcast_to(index, shape_of(axes)).reshape([len(axis) for axis in axes])
        cells = [texts[i] for i in index.transpose([axes.index(axis) for axis in layout]).ravel().tolist()]
        runs = [(text, str(len(list(run)))) for text, run in itertools.groupby(cells)]
        if template != "integers" and len(cells) > max(_WIDTH, 3 * len(runs)):
            values, counts = (self._list([column]) for column in zip(*runs))
            listed = self.language("runs", values=values, counts=counts)
        else:
            width = len(layout[-1]) if len(layout[-1]) > 2 else math.prod(map(len, layout[1:] or layout))
            listed = self._list([cells[start : start + width] for start in range(0, len(cells), width)])
        parts, template = (
            self._parts("all", layout),
            template if template in self.language.templates else "table",
        )
        self._add(x, self.language(template, name=name, values=listed, count=len(cells), **parts))
        return self._cell(name, layout)

    def _list(self, rows: Iterable[Sequence[str]]) -> str:
        text = ",\n".join(_wrapped(", ".join(row), depth=1, indent="") for row in rows)
        is_short = len(text) < _WIDTH / 2 and "\n" not in text
        return self.language("list", items=text if is_short else f"\n{textwrap.indent(text, '    ')}\n")

    def _state(
        self, template: str, x: Quantity, name: str, text: str, parts: dict[str, Any] | None = None
    ) -> str:
        """Adds a statement, and gives the code for a cell of its variable."""
        name, layout = (
            self.names.fresh(name if self._level is None else name.rstrip("0123456789")),
            self._layout(x),
        )
        parts = self._parts("all", layout) | (parts or {})
        statement = self.language(
            template if layout or parts.get("function") else "scalar", name=name, value=text, **parts
        )
        self._add(x, "\n".join(map(_wrapped, statement.splitlines())))
        return self._cell(name, layout)

    def _add(self, x: Quantity | None, statement: str) -> None:
        varying = self.body if x and x.parameters else self.constants
        (self._level if x and self._level is not None else varying).append(statement)

    def _cell(self, name: str, layout: Axes) -> str:
        text = name + self._parts("all", layout)["all.index"]
        self.arrays[text] = name, layout
        return text

    def _parts(self, role: str, axes: Axes) -> dict[str, Any]:
        """What templates say of some axes, as $all.sizes or $over.loops."""
        spell, names = self.language, [self.axes[axis] for axis in axes]
        sizes = ", ".join(spell("size", axis=name, size=len(axis)) for name, axis in zip(names, axes))
        index = spell("index", axes=spell.templates["between"].join(names))
        parts = {
            "names": ", ".join(names),
            "quoted": ", ".join(f'"{name}"' for name in names),
            "sizes": sizes,
            "loops": "".join(spell("for", axis=name, size=len(axis)) for name, axis in zip(names, axes)),
            "index": index if axes else "",
            "array": f"array[{sizes}] " if axes else "",
        }
        return {f"{role}.{part}": text for part, text in parts.items()}

    def _layout(self, x: Quantity) -> Axes:
        """The order of its indices. As in S1(utterance | state), those before the bar vary fastest."""
        over = set(x.over) & set(x.axes) if x.op in ("named", *_REDUCTIONS) else set()
        return self._sorted(set(x.axes) - over) + self._sorted(over)

    def _sorted(self, axes: Iterable[Axis]) -> Axes:
        return tuple(sorted(axes, key=list(self.axes).index))

    @property
    def rank(self) -> int:
        return max(len(self.axes), 1)


def _shortest(value: float) -> str:
    """Only a small number is written as an integer, since those of Stan overflow."""
    if math.isinf(value):
        return "-log(0)" if value > 0 else "log(0)"
    return str(int(value)) if value.is_integer() and abs(value) < 1000 else repr(value)


def _name(leaf: Leaf) -> str:
    if leaf.part == "labels":
        return f"{leaf.name}_value"
    return (
        "_".join([leaf.name, *(axis.name for axis in leaf.over if leaf.part.endswith("prior"))]) or "constant"
    )


def _joined(op: str, operands: Sequence[str]) -> str:
    if op == "sum":
        return " + ".join(operands).replace("+ -", "- ")
    text = " * ".join(f"({x})" if _has_terms(x) else x for x in operands if x != "-1") or "1"
    return (text[1:] if text[0] == "-" else f"-{text}") if operands.count("-1") % 2 else text


def _depths(text: str) -> list[int]:
    """How many brackets are open after each character."""
    return list(itertools.accumulate((c in "([{") - (c in ")]}") for c in text))


def _has_terms(text: str) -> bool:
    depths = _depths(text)
    return any(depths[sign.start()] == 0 for sign in re.finditer(" [-+] ", text))


def _wrapped(line: str, depth: int = 0, indent: str = "    ") -> str:
    """Broken inside brackets, where every language allows it, and as far out as it can be."""
    if len(line) <= _WIDTH:
        return line
    depths, indent = _depths(line), line[: len(line) - len(line.lstrip())] + indent
    spaces = [space.start() for space in re.finditer(r"(?<=[,>]) | (?=[-+*] )", line)]
    lines, start, near = [], 0, list[int]()
    for place in [
        *(
            place
            for place in spaces
            if depths[place] + depth > 0 and not re.match(r"[\w, ]+\]", line[place:])
        ),
        len(line),
    ]:
        if place - start > _WIDTH and near:
            end = min(near, key=lambda at: (at - start < _WIDTH / 4, depths[at], line[at + 1] == "*", -at))
            lines.append(line[start:end])
            start, near = end + 1, [at for at in near if at > end]
        near.append(place)
    return f"\n{indent}".join([*lines, line[start:]])
