"""The still figure that stands for sliders. A slider that has a --start is held there."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from proofs.builder.commands import Command
from rsa_exact import Model, plot
from rsa_exact.commands.plot import is_claim
from rsa_exact.render import plots


def figure_of(command: Command) -> Any:
    options = command.options
    held = [f"{name}={value}" for name, value in options["start"].items()]
    flags = [
        *(f"--set={setting}" for setting in [*options["assigned"], *held]),
        *(f"--symbolic={name}" for name in options["symbolic"] if name not in options["start"]),
        *(f"--with={name}={other}" for name, other in options["others"].items()),
    ]
    source, starts = replace(command, flags=tuple(flags)).source(), ", ".join(held)
    if isinstance(source, Model) and not source.parameters:
        return _beside_the_prior(source, command.text, starts)
    figure = plot(source, command.text, domain=options["domain"] if is_claim(command.text) else ())
    figure.suptitle(figure.get_suptitle() + f"\nat {starts}" * bool(starts), fontsize=10)
    return figure


def _beside_the_prior(model: Model, query: str, settings: str) -> Any:
    """What the listener of the query believes of each numeric variable, before and after."""
    heard = query.partition(" | ")[2].removesuffix(")")
    with plots.new_axes(f'Before and after "{heard}", at {settings}') as whole:
        figure, variables = whole.figure, model.prior().variables
        whole.remove()
        for axes, name in zip(figure.subplots(1, len(variables)), variables):
            before, after = model.query(f"prior({name})"), model.query(f"L1({name} | {heard})")
            values = np.array(list(before), dtype=float)
            width = values[1] - values[0]
            prior = axes.bar(values, np.array(before), width, color="#b9b2a3")
            posterior = axes.bar(values, np.array(after), width, color="#2f6b9a", alpha=0.7)
            axes.set(xlabel=name, ylabel="probability")
        plots.add_legend(axes, [prior, posterior], ["prior", "pragmatic listener"])
    return figure
