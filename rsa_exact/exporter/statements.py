"""The statements of exported code, and the arrays that they make."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rsa_exact.equations.language import Axes, Axis, Indices, shape_of
from rsa_exact.exporter.language import Language, Names
from rsa_exact.exporter.text import WIDTH, wrapped


class Statements:
    """A method that adds a statement to a `block` gives the code for a cell of the new variable."""

    def __init__(self, language: Language, names: Names, axes: Iterable[Axis]) -> None:
        self.language, self.names = language, names
        self.axes = {axis: names.fresh(axis.name or "row") for axis in axes}
        self.rank = max(len(self.axes), 1)
        self.arrays: dict[str, tuple[str, Axes]] = {}  # by the code for a cell: the name, and the indices

    def add(self, block: list[str], template: str, name: str, layout: Axes, **parts: Any) -> str:
        name = self.names.fresh(name)
        statement = self.language(template, name=name, **self.parts(all=layout), **parts)
        block.append("\n".join(map(wrapped, statement.splitlines())))
        return self.cell(name, layout)

    def table(
        self, block: list[str], template: str, name: str, axes: Axes, index: Indices, texts: Sequence[str]
    ) -> str:
        """A row on each line, or if that is much shorter, each run of like cells once."""
        if not axes:
            return texts[int(index)]
        layout = self.in_order(axes)
        index = np.broadcast_to(index, shape_of(axes)).reshape([len(axis) for axis in axes])
        cells = [texts[i] for i in index.transpose([axes.index(axis) for axis in layout]).ravel().tolist()]
        runs = [(text, str(len(list(run)))) for text, run in itertools.groupby(cells)]
        if template != "integers" and len(cells) > max(WIDTH, 3 * len(runs)):
            values, counts = (self._list([column]) for column in zip(*runs))
            listed = self.language("runs", values=values, counts=counts)
        else:
            width = len(layout[-1]) if len(layout[-1]) > 2 else math.prod(map(len, layout[1:] or layout))
            listed = self._list(cells[start : start + width] for start in range(0, len(cells), width))
        template = template if template in self.language.templates else "table"
        return self.add(block, template, name, layout, values=listed, count=len(cells))

    def cell(self, name: str, layout: Axes) -> str:
        text = name + self.parts(all=layout)["all.index"]
        self.arrays[text] = name, layout
        return text

    def parts(self, **roles: Axes) -> dict[str, str]:
        """What templates say of some axes, as $all.sizes or $over.loops."""
        spell, found = self.language, dict[str, str]()
        for role, axes in roles.items():
            lengths = {self.axes[axis]: len(axis) for axis in axes}
            sizes = ", ".join(spell("size", axis=name, size=size) for name, size in lengths.items())
            parts = {
                "names": ", ".join(lengths),
                "quoted": ", ".join(f'"{name}"' for name in lengths),
                "sizes": sizes,
                "loops": "".join(spell("for", axis=name, size=size) for name, size in lengths.items()),
                "index": spell("index", axes=spell.templates["between"].join(lengths)) if axes else "",
                "array": f"array[{sizes}] " if axes else "",
            }
            found |= {f"{role}.{part}": text for part, text in parts.items()}
        return found

    def in_order(self, axes: Iterable[Axis]) -> Axes:
        return tuple(sorted(axes, key=list(self.axes).index))

    def _list(self, rows: Iterable[Sequence[str]]) -> str:
        text = ",\n".join(wrapped(", ".join(row), depth=1, indent="") for row in rows)
        is_short = len(text) < WIDTH / 2 and "\n" not in text
        return self.language("list", items=text if is_short else f"\n{textwrap.indent(text, '    ')}\n")
