"""A claim's sides against its parameter, with the crossovers marked."""

from __future__ import annotations

from typing import Any

import numpy as np

from rsa_exact.render.escaping import terminal
from rsa_exact.render.plots import default_range, new_axes
from rsa_exact.support.errors import RSAError, shorten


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
        axes.legend(lines, [" " + shorten(terminal(text), 70) for (text,) in proof.sides.keys], fontsize=8)
        axes.set_xlabel(name)
        for crossover, mark in zip(proof.crossovers or (), marks):
            if is_whole or points.min() <= mark <= points.max():
                axes.axvline(mark, color="grey", linestyle=":")
                place = {
                    "xycoords": axes.get_xaxis_transform(),
                    "xytext": (3, 0),
                    "textcoords": "offset points",
                }
                axes.annotate(str(crossover), (mark, 0.02), fontsize=8, rotation=90, **place)
        return axes.figure
