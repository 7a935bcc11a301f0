"""A claim's sides against its parameter, with the crossovers marked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Domain
from rsa_exact.explain.proofs.places import Crossover
from rsa_exact.render.plots import add_legend, default_range, new_axes
from rsa_exact.support.errors import RSAError


def plot_claim(
    title: str, sides: Cells, box: Mapping[str, Domain], crossovers: Sequence[Crossover], points: Any
) -> Any:
    if len(box) != 1:
        free = " and ".join(box) or "none"
        raise RSAError(
            f"a claim is drawn against one free parameter, and this has {free}", "leave exactly one unset"
        )
    ((name, domain),) = box.items()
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
