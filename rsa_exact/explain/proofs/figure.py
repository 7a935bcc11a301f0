"""A claim as a figure: its sides and crossovers along one parameter, or a phase diagram in two."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rsa_exact.algebra.floats import Floats, sweep
from rsa_exact.algebra.nodes import is_constant
from rsa_exact.distributions.cells import Cells
from rsa_exact.explain.proofs.places import Crossover
from rsa_exact.prover.phases import Phase, Phases
from rsa_exact.query.conditions import Condition, Inequality, inequalities
from rsa_exact.query.statement import Case
from rsa_exact.render.plots import add_legend, default_range, new_axes
from rsa_exact.support.errors import optional

_MOST_CURVES = 10
COLOURS: dict[Phase, str] = {
    "holds": "#9cc3e6",
    "fails": "#f4c095",
    "outside the hypotheses": "#ffffff",
    "not certified": "#8c8c8c",
}
_POINTS = 200  # along each side, for the boundary


def plot_claim(title: str, case: Case, crossovers: Sequence[Crossover], points: Any) -> Any:
    ((name, domain),) = case.box.items()
    curves = {
        side: text + f" at {found.row}" * bool(found.row and not is_constant(side))
        for found in inequalities(case.claim)
        for side, text in zip(found.sides, found.labels)
    }
    shown_curves = list(curves.items())[:_MOST_CURVES]
    sides = Cells(
        "", ("side",), (), [(text,) for _, text in shown_curves], [x for x, _ in shown_curves], case.context
    )
    marks = [float(crossover.lower) for crossover in crossovers]
    if is_whole := points is None:
        points = default_range(domain)
        if domain.upper is None and marks and 1.3 * marks[-1] > points[-1]:
            points = np.linspace(points[0], 1.5 * marks[-1], 400)
    points = np.asarray(points, dtype=float)
    with new_axes(title) as axes:
        lines = axes.plot(points, sides.sweep({name: points}))
        labels = [text for (text,) in sides.keys]
        axes.set(xlabel=name, ylabel="value")
        marked = zip(crossovers, marks)
        if shown := {str(c): x for c, x in marked if is_whole or points.min() <= x <= points.max()}:
            lines += [axes.axvline(x, color="grey", linestyle=":") for x in shown.values()][:1]
            labels.append(f"{name} = {' and '.join(shown)}")
        add_legend(axes, lines, labels)
        return axes.figure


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
