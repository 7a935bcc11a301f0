"""A claim's sides against its parameter, with the crossovers marked."""

from __future__ import annotations

from typing import Any

import numpy as np

from rsa_exact.render.plots import add_legend, default_range, new_axes
from rsa_exact.support.errors import RSAError


def plot_claim(proof: Any, points: Any) -> Any:
    if len(proof.box) != 1 or proof.sides is None:
        free = " and ".join(proof.box) or "none"
        raise RSAError(
            f"a claim is drawn against one free parameter, and this has {free}", "leave exactly one unset"
        )
    ((name, domain),) = proof.box.items()
    marks = [float(crossover.lower) for crossover in proof.crossovers or ()]
    if is_whole := points is None:
        points = default_range(domain)
        if domain.upper is None and marks and 1.3 * marks[-1] > points[-1]:
            points = np.linspace(points[0], 1.5 * marks[-1], 400)
    points = np.asarray(points, dtype=float)
    with new_axes(f"{proof.verdict}: {proof.claim}") as axes:
        lines = axes.plot(points, proof.sides.sweep({name: points}))
        labels = [text for (text,) in proof.sides.keys]
        axes.set(xlabel=name, ylabel="value")
        crossovers = zip(proof.crossovers or (), marks)
        if shown := {str(c): x for c, x in crossovers if is_whole or points.min() <= x <= points.max()}:
            lines += [axes.axvline(x, color="grey", linestyle=":") for x in shown.values()][:1]
            labels.append(f"{name} = {' and '.join(shown)}")
        add_legend(axes, lines, labels)
        return axes.figure
