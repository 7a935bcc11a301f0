"""A claim in two parameters as a phase diagram."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from rsa_exact.algebra.floats import Floats, sweep
from rsa_exact.prover.phases import Phase, Phases
from rsa_exact.query.conditions import Condition, Inequality
from rsa_exact.render.plots import add_legend, new_axes
from rsa_exact.support.errors import optional

COLOURS: dict[Phase, str] = {
    "holds": "#9cc3e6",
    "fails": "#f4c095",
    "outside the hypotheses": "#ffffff",
    "not certified": "#8c8c8c",
}
_POINTS = 200  # along each side, for the boundary


def plot_phases(title: str, phases: Phases, boundary: str = "") -> Any:
    """The cells are certified. The line is drawn from floats, and `boundary` is its formula, if known."""
    (across, xs), (up, ys) = ((name, [float(end) for end in ends]) for name, ends in phases.window.items())
    codes = [[list(COLOURS).index(phase) for phase in row] for row in phases.cells]
    x, y = np.meshgrid(*(np.linspace(a, b, _POINTS + 2)[1:-1] for a, b in (xs, ys)))
    at = {across: x.ravel(), up: y.ravel()}
    slack = np.where(_slack(phases.premise, at) >= 0, _slack(phases.claim, at), np.nan).reshape(x.shape)
    with new_axes(title) as axes:
        palette = optional("matplotlib.colors", "plot").ListedColormap(list(COLOURS.values()))
        style = {
            "origin": "lower",
            "aspect": "auto",
            "interpolation": "nearest",
            "vmin": 0,
            "vmax": len(COLOURS),
        }
        axes.imshow(codes, cmap=palette, extent=(*xs, *ys), **style)
        axes.set(xlabel=across, ylabel=up)
        present = [phase for phase in COLOURS if any(phase in row for row in phases.cells)]
        patch = optional("matplotlib.patches", "plot").Patch
        keys, labels = (
            [patch(facecolor=COLOURS[phase], edgecolor="grey") for phase in present],
            list[str](present),
        )
        if "fails" in present and (slack > 0).any() and (slack < 0).any():
            line = axes.contour(x, y, np.ma.masked_invalid(slack), [0], colors="black", linewidths=1.2)
            keys += line.legend_elements()[0]
            labels.append(boundary or "the boundary")
        add_legend(axes, keys, labels)
        return axes.figure


def _slack(condition: Condition, at: Mapping[str, Floats]) -> Floats:
    """Positive where it holds, and negative where it fails."""
    count = _POINTS**2
    if isinstance(condition, Inequality):
        margin = sweep([condition.margin], at, count)[:, 0]
        above, below = (1 if sign in condition.wanted else -1 for sign in (1, -1))
        return np.asarray(np.where(margin > 0, above, below) * abs(margin))
    slacks = [
        np.full(count, np.inf if condition.needs_all else -np.inf),
        *(_slack(p, at) for p in condition.parts),
    ]
    return np.asarray((np.min if condition.needs_all else np.max)(slacks, axis=0))
