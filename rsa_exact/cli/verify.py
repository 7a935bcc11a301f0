from __future__ import annotations

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show
from rsa_exact.verifier.verify import verify

tolerance_option = click.option(
    "--tolerance",
    metavar="T",
    help="The largest absolute error; by default, what the numbers' precision explains.",
)


@click.command("verify")
@options.model_argument
@click.argument("query")
@click.argument("file")
@tolerance_option
@click.option("--thorough", is_flag=True, help="Try every mistake, however large the model is.")
@options.format_option(*options.FOR_PEOPLE, "json")
def command(
    model: options.ModelArgument,
    query: str,
    file: str,
    tolerance: str | None,
    thorough: bool,
    format: str,
) -> int:
    """Check another implementation's numbers, and name its mistake.

    FILE is a wide or long table (CSV, TSV or a workbook), JSON (WebPPL's too), or a .npy array.

    \b
    Example:
      rsa-exact verify game.csv "L1(state | utterance)" results.csv --set alpha=3
    """
    source = model.load(more_tables=True)
    report = verify(source, query, file, tolerance=tolerance, thorough=thorough, columns=model.columns)
    show(report.json() if format == "json" else report.document().render(format))
    return 0 if report else 1
