from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import note


@click.command("explore")
@options.model_argument
@click.argument("text", metavar="QUERY-OR-CLAIM")
@options.range_option
@options.with_option
@options.pairs_option("--start", "start", "NAME=VALUE", "alpha=3", "Where a slider stands at first.")
@click.option("--timeout", default=60.0, metavar="S", help="Give up on a proof after so many seconds (60).")
@options.output_option("--out", "The HTML file to write.", required=True)
def command(model: options.ModelArgument, **asked: Any) -> None:
    """Write a page with a slider for each parameter. It needs no install and no network.

    \b
    Example:
      rsa-exact explore scope "L1(scope | all-not)" --symbolic p_inverse --out scope.html
    """
    from rsa_exact.commands.explore import explore

    if not explore(model.load(), **asked).json()["sliders"]:
        note("the page has no slider, since nothing is free; add one with --symbolic NAME")
