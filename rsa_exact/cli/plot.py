from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options


@click.command("plot")
@options.model_argument
@click.argument("query")
@options.output_option("--out", "A .png, .svg or .pdf file.", required=True)
@options.sweep_option
@options.range_option
@options.with_option
def command(model: options.ModelArgument, query: str, sweep: dict[str, list[float]], **asked: Any) -> None:
    """Draw a query as bars, a heat map or curves, or a claim with its crossovers.

    \b
    Example:
      rsa-exact plot scope "L1(scope | all-not)" --out scope.png
    """
    from rsa_exact.commands.plot import plot

    plot(model.load(*sweep), query, sweep=sweep, **asked)
