from __future__ import annotations

from collections.abc import Sequence

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show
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
def command(
    model: options.ModelArgument,
    query: str,
    steps: bool,
    full: bool,
    others: Sequence[str],
    sweep: dict[str, list[float]],
    long: bool,
    digits: int,
    max_digits: int | None,
    format: str,
) -> None:
    """Derive the exact answer to a query.

    MODEL is a catalogue name, or a .py, .csv or .wppl file.

    \b
    Example:
      rsa-exact derive scope "L1(scope | all-not)" --set alpha=1
    """
    if steps and (sweep or format not in options.FOR_PEOPLE):
        raise RSAError(
            "--steps is for reading", "use it without --sweep, in the format text, markdown or latex"
        )
    if long and not (sweep and format in ("text", "csv")):
        raise RSAError("--long writes a sweep as CSV", "add --sweep, and leave out --format")
    source = model.load(*sweep, others=others)
    result = derive(source, query, steps=steps, full=full, sweep=sweep, digits=digits, max_digits=max_digits)
    if format in options.FOR_PEOPLE and not long:
        show(result.document.render(format))
    elif isinstance(result, Sweep):
        for lines in result.lines("long" if long else format):
            show(lines)
    else:
        show(result.json() if format == "json" else result.csv())
