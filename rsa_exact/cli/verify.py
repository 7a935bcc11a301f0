from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show_as
from rsa_exact.verifier.verify import verify

tolerance_option = click.option(
    "--tolerance",
    metavar="T",
    help="The largest absolute error; by default, what the numbers' precision explains.",
)


@click.command("verify")
@options.model_argument
@click.argument("query")
@click.argument("files", nargs=-1, metavar="[FILE [QUERY FILE]...]")
@click.option(
    "--formula", metavar="TEXT", help="A formula in place of FILE. It agrees only if that is proved."
)
@tolerance_option
@click.option("--samples", type=int, metavar="N", help="Each row is N draws, from MCMC or otherwise.")
@click.option("--thorough", is_flag=True, help="Try every edit, however large the model is.")
@options.format_option(*options.FOR_PEOPLE, "json")
def command(
    model: options.ModelArgument, query: str, files: tuple[str, ...], format: str, **asked: Any
) -> int:
    """Check another implementation's numbers, or a formula, and find its slip.

    FILE is a wide or long table (CSV, TSV or a workbook), JSON (WebPPL's too), or a .npy array. With more
    queries, each followed by its file, the report names the first level that goes wrong.

    \b
    Example:
      rsa-exact verify game.csv "L1(state | utterance)" results.csv --set alpha=3
    """
    report = verify(model.load(more_tables=True), query, *files, columns=model.columns, **asked)
    show_as(report, format)
    return {"agrees": 0, "differs": 1, "undecided": 3}[report.verdict]
