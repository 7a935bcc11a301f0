"""Figures: bars for a distribution, a heat map for a table or a joint, curves against a parameter."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Domain
from rsa_exact.distributions.labels import Label, Values
from rsa_exact.render.answers import shown_label
from rsa_exact.render.escaping import terminal
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError, optional, shorten

FORMATS = ("png", "svg", "pdf")
_MOST_CURVES = 10
_MOST_TICKS = 24
_LONGEST_CAPTION = 2_000
_STYLE = {
    "text.parse_math": False,  # a label with dollar signs is text
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "rsa-exact",
    "svg.fonttype": "none",
}


@contextmanager
def new_axes(title: str) -> Iterator[Any]:
    """The axes of a new figure, which is `axes.figure`. It shows in a notebook, without pyplot."""
    with optional("matplotlib", "plot").rc_context(_STYLE):
        figure = optional("matplotlib.figure", "plot").Figure(figsize=(6.4, 4), layout="constrained")
        figure._repr_png_ = partial(image_bytes, figure, "png", dpi=100)
        axes = figure.subplots()
        _make_room(figure, figure.suptitle(_wrapped(title, 60), fontsize=10).get_text().count("\n"))
        yield axes


def add_legend(axes: Any, lines: Sequence[Any], labels: Sequence[str], title: str | None = None) -> None:
    """Below the axes, where it covers nothing."""
    labels = [" " * label.startswith("_") + _wrapped(label, 70) for label in labels]  # or matplotlib drops it
    columns = max(1, min(len(labels), 80 // (max(map(len, labels)) + 10)))
    options = {"ncols": columns, "fontsize": 8, "title_fontsize": 9, "frameon": False}
    axes.figure.legend(
        lines, labels, title=title and _wrapped(title, 60), loc="outside lower center", **options
    )
    _make_room(axes.figure, sum(label.count("\n") + 1 for label in labels) / columns)


def plot_cells(cells: Cells, ranges: Mapping[str, Any]) -> Any:
    """`ranges` gives a parameter one value, or the array of values to plot against."""
    shortcut = cells.shortcut()
    free = _free(shortcut.parameters if shortcut else cells.parameters, ranges)
    if len(free) > 1:
        free = _free(cells.parameters, ranges)  # some may cancel in the exact numbers
    if len(free) > 1:
        raise RSAError(f"a plot has one free parameter, and this has {' and '.join(free)}", "set all but one")
    if not free:
        return (_plot_bars if len(cells.names) < 2 else _plot_grid)(cells, cells.sweep(ranges)[0])
    points = np.asarray(ranges.get(free[0], default_range(cells.context.domain(free[0]))), dtype=float)
    return plot_curves(cells, free[0], points, cells.sweep({**ranges, free[0]: points}))


def default_range(domain: Domain) -> Floats:
    """Points inside the domain, over a stretch of 10 where it has no end."""
    lower, upper = (None if end is None else float(end) for end in domain)
    lower = lower if lower is not None else -5 if upper is None else upper - 10
    return np.linspace(lower, lower + 10 if upper is None else upper, 402)[1:-1]


def _free(parameters: Sequence[str], ranges: Mapping[str, Any]) -> list[str]:
    return [name for name in dict.fromkeys([*parameters, *ranges]) if np.ndim(ranges.get(name, [])) > 0]


def _plot_bars(cells: Cells, values: Floats) -> Any:
    with new_axes(cells.title) as axes:
        bars = axes.bar(range(len(values)), values, color="#3b6ea5")
        if len(values) <= _MOST_CURVES:
            axes.bar_label(bars, fmt="%.3g", fontsize=8)
            axes.set_xlim(-1, len(values))
            axes.margins(y=0.1)
        _ticks(axes.xaxis, cells.names, cells.keys)
        axes.set_ylabel(_quantity(cells))
        return axes.figure


def _plot_grid(cells: Cells, values: Floats) -> Any:
    """What is given goes down, or else half of the variables do."""
    cut = len(cells.given) if cells.given and cells.variables else len(cells.names) // 2
    down, across = Values("down"), Values("across")
    rows = [down.include(key[:cut]) for key in cells.keys]
    columns = [across.include(key[cut:]) for key in cells.keys]
    grid = np.full((len(down), len(across)), np.nan)
    grid[rows, columns] = values
    with new_axes(cells.title) as axes:
        image = axes.imshow(
            grid, cmap="Blues", vmin=min(0, values.min()), aspect="auto", interpolation="none"
        )
        axes.figure.colorbar(image, label=_quantity(cells))
        _ticks(axes.yaxis, cells.names[:cut], down)
        _ticks(axes.xaxis, cells.names[cut:], across)
        for row, column, value in zip(rows, columns, values) if max(grid.shape) <= 10 else ():
            colour = "white" if image.norm(value) > 0.6 else "black"
            axes.text(column, row, f"{value:.2g}", ha="center", va="center", color=colour, fontsize=8)
        return axes.figure


def plot_curves(cells: Cells, parameter: str, points: Floats, table: Floats) -> Any:
    with new_axes(cells.title) as axes:
        axes.set_xlabel(parameter)
        if len(cells.keys) <= _MOST_CURVES:
            lines = axes.plot(points, table)
            axes.set_ylabel(_quantity(cells))
            if cells.names:
                add_legend(axes, lines, list(map(_name, cells.keys)), ", ".join(cells.names))
        else:
            mesh = axes.pcolormesh(points, range(len(cells.keys)), table.T, cmap="Blues", rasterized=True)
            axes.figure.colorbar(mesh, label=_quantity(cells))
            _ticks(axes.yaxis, cells.names, cells.keys)
        return axes.figure


def image_format(path: files.FilePath) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise RSAError(f"cannot tell which kind of figure {path} is", "end its name in .png, .svg or .pdf")
    return suffix


def image_bytes(figure: Any, format: str, dpi: int = 150) -> bytes:
    """The same bytes in every run."""
    data = io.BytesIO()
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}.get(format)
    with optional("matplotlib", "plot").rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(data, format=format, dpi=dpi, metadata=undated)
    return data.getvalue()


def save(figure: Any, path: files.FilePath) -> None:
    files.write(path, image_bytes(figure, image_format(path)))


def _quantity(cells: Cells) -> str:
    return "probability" if cells.variables else "value"


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(shorten(terminal(text), _LONGEST_CAPTION), width, break_on_hyphens=False)


def _make_room(figure: Any, lines: float) -> None:
    figure.set_figheight(figure.get_figheight() + lines / 6)


def _name(key: Sequence[Label]) -> str:
    return ", ".join(map(shown_label, key))


def _ticks(axis: Any, names: Sequence[str], keys: Sequence[Sequence[Label]]) -> None:
    places = range(0, len(keys), -(-len(keys) // _MOST_TICKS))
    labels = [shorten(terminal(_name(keys[place])), 32) for place in places]
    is_crowded = axis.axis_name == "x" and len(labels) * max(map(len, labels)) > 60
    axis.set_ticks(places, labels, fontsize=8, **({"rotation": 45, "ha": "right"} if is_crowded else {}))
    axis.set_label_text(_wrapped(", ".join(names) or "query", 40))
