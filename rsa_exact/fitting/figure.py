"""A fit as a figure: observed against predicted, and each parameter's posterior or profile likelihood."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rsa_exact.fitting.estimates import Estimates
from rsa_exact.fitting.intervals import DROP
from rsa_exact.render import plots
from rsa_exact.render.escaping import terminal

_BLUE, _GREY = "#3b6ea5", "#888888"
_POINTS = 60  # of a profile


def figure_of(found: Estimates) -> Any:
    queries = found.likelihood.queries
    with plots.new_axes(", ".join(queries)) as whole:
        figure, panels = whole.figure, 1 + len(found.names)
        whole.remove()
        across = 2 if panels == 4 else min(panels, 3)
        down = math.ceil(panels / across)
        figure.set_size_inches(max(3.2 * across, 4.5), 3 * down + 0.6)
        first, *others = (figure.add_subplot(down, across, at + 1) for at in range(panels))
        _scatter(first, found, queries)
        for index, axes in enumerate(others):
            (_density if found.posterior else _profile)(axes, found, index)
            axes.set_xlabel(terminal(found.names[index]))
            axes.locator_params(axis="x", nbins=5)
        return figure


def _scatter(axes: Any, found: Estimates, queries: list[str]) -> None:
    likelihood, marks = found.likelihood, []
    reach = np.nan_to_num(abs(likelihood.margins - likelihood.observed))
    for query in queries:
        shown = found.is_informative & [cell.query == query for cell in likelihood.cells]
        predicted, observed = found.predicted[shown], likelihood.observed[shown]
        marks.append(axes.errorbar(predicted, observed, reach[:, shown], fmt="o", ms=3.5, lw=0.8))
    limits = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
    axes.plot(limits, limits, color=_GREY, lw=0.8, zorder=0)
    axes.set(xlim=limits, ylim=limits, xlabel="predicted", ylabel="observed, with 95% interval")
    if found.r_squared is not None:
        axes.text(0.05, 0.92, f"r² = {found.r_squared:.3f}", transform=axes.transAxes)
    if len(queries) > 1:
        plots.add_legend(axes, marks, queries)


def _density(axes: Any, found: Estimates, index: int) -> None:
    assert found.posterior
    marginal = found.posterior.marginals[found.names[index]]
    values, density = found.posterior.cumulatives[index].curve()
    axes.plot(values, density, color=_BLUE)
    is_inside = (marginal.lower <= values) & (values <= marginal.upper)
    axes.fill_between(values, density, where=is_inside, color=_BLUE, alpha=0.2, lw=0)
    axes.set(ylabel="posterior density, with 95%", ylim=(0, None))


def _profile(axes: Any, found: Estimates, index: int) -> None:
    """Over the likelihood interval and somewhat beyond. The other parameters are at their best."""
    surface, name, tops = found.surface, found.names[index], [optimum.spot for optimum in found.optima]
    ends = np.array([found.intervals[name][0][0], found.intervals[name][-1][1]])
    lower, upper = surface.position(ends[:, None])[:, index]
    lower = min(upper, 0) - 4 if math.isinf(lower) else lower
    upper = max(lower, 0) + 4 if math.isinf(upper) else upper
    start, stop = np.clip([1.4 * lower - 0.4 * upper, 1.4 * upper - 0.4 * lower], *surface.box[:, index])
    places = np.linspace(start, stop, _POINTS)
    places = np.sort([*places, *(top.position[index] for top in tops if lower < top.position[index] < upper)])
    heights = [max(surface.profile(top, index, to).height for top in tops) for to in places]
    axes.plot(surface.point(places[:, None])[:, index], np.array(heights) - found.log_likelihood, color=_BLUE)
    axes.axhline(-DROP, color=_GREY, lw=0.8, ls="--")
    best = [each.values[name] for each in found.optima if name not in each.unidentified]
    axes.plot(best, np.zeros(len(best)), "o", color=_BLUE, ms=4)  # infinity is not drawn
    axes.set(ylabel="log-likelihood, from the best", ylim=(-4 * DROP, 0.4))
