from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show, show_as
from rsa_exact.commands.derive import derive
from rsa_exact.render.sweeps import Sweep
from rsa_exact.support.errors import RSAError


@click.command("derive")
@options.model_argument
@click.argument("query")
@click.option("--steps", is_flag=True, help="Show the worked derivation, from L0 up.")
@click.option("--full", is_flag=True, help="Print the closed form however long, and not the equations.")
@options.with_option
@options.sweep_option
@click.option("--long", is_flag=True, help="Write a sweep as CSV with one number a row, as R likes it.")
@options.digits_option
@options.max_digits_option
@options.format_option(*options.FOR_PEOPLE, "json", "csv")
def command(model: options.ModelArgument, query: str, long: bool, format: str, **asked: Any) -> None:
    """Derive the exact answer to a query.

    MODEL is a catalogue name, or a .py, .csv or .wppl file.

    \b
    Example:
      rsa-exact derive scope "L1(scope | all-not)" --set alpha=1
    """
    sweep = asked["sweep"]
    if asked["steps"] and (sweep or format not in options.FOR_PEOPLE):
        raise RSAError(
            "--steps is for reading", "use it without --sweep, in the format text, markdown or latex"
        )
    if long and not (sweep and format in ("text", "csv")):
        raise RSAError("--long writes a sweep as CSV", "add --sweep, and leave out --format")
    result = derive(model.load(*sweep), query, **asked)
    if isinstance(result, Sweep) and (long or format not in options.FOR_PEOPLE):
        for lines in result.lines("long" if long else format):
            show(lines)
    else:
        show_as(result, format)
