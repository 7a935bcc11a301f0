from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show
from rsa_exact.exporter.export import export
from rsa_exact.exporter.language import LANGUAGES


@click.command("export")
@options.model_argument
@click.argument("query")
@click.option("--to", type=click.Choice(LANGUAGES, case_sensitive=False), required=True, help="The language.")
@click.option("--name", default="rsa", metavar="NAME", help="What R, Stan and JavaScript know it by (rsa).")
@options.output_option("--out", "The file to write. Without it, the code is printed.")
def command(model: options.ModelArgument, out: str | None, **asked: Any) -> None:
    """Write a query as a function of its parameters, in another language.

    \b
    Example:
      rsa-exact export scope "L1(scope | all-not)" --to stan --out scope.stan
    """
    exported = export(model.load(), out=out, **asked)
    if not out:
        show(str(exported))
