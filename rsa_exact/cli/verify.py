from __future__ import annotations

from collections.abc import Sequence

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show
from rsa_exact.loading.load import load
from rsa_exact.verifier.verify import verify

tolerance_option = click.option(
    "--tolerance",
    metavar="T",
    help="The largest absolute error; by default, what the numbers' precision explains.",
)


@click.command("verify")
@click.argument("model")
@click.argument("query")
@click.argument("file")
@options.setting_options
@tolerance_option
@click.option("--thorough", is_flag=True, help="Try every mistake, however large the model is.")
@options.format_option(*options.FOR_PEOPLE, "json")
def command(
    model: str,
    query: str,
    file: str,
    assigned: Sequence[str],
    symbolic: Sequence[str],
    tolerance: str | None,
    thorough: bool,
    format: str,
) -> int:
    """Check another implementation's numbers, and name its mistake.

    FILE is a wide or long table (CSV or TSV), JSON (WebPPL's too), or a .npy array.

    \b
    Example:
      rsa-exact verify game.csv "L1(state | utterance)" results.csv --set alpha=3
    """
    source = load(model, **options.settings_from(assigned, symbolic))
    report = verify(source, query, file, tolerance=tolerance, thorough=thorough)
    show(report.json() if format == "json" else report.document().render(format))
    return 0 if report else 1
