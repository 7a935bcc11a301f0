"""A claim's sides against its parameter, with the crossovers marked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rsa_exact.algebra.nodes import is_constant
from rsa_exact.distributions.cells import Cells
from rsa_exact.explain.proofs.places import Crossover
from rsa_exact.query.conditions import inequalities
from rsa_exact.query.statement import Case
from rsa_exact.render.plots import add_legend, default_range, new_axes

_MOST_CURVES = 10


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
