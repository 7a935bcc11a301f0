from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show_as
from rsa_exact.commands.check import TIMEOUT, check


@click.command("check")
@options.model_argument
@click.argument("claim")
@click.argument("certificate")
@options.range_option
@options.with_option
@click.option(
    "--timeout", default=float(TIMEOUT), metavar="S", help=f"Give up after so many seconds ({TIMEOUT})."
)
@options.format_option(*options.FOR_PEOPLE, "json")
def command(model: options.ModelArgument, format: str, **asked: Any) -> int:
    """Check that a certificate proves a claim about a model.

    \b
    Example:
      rsa-exact check scope "L1(scope=inverse | all-not) > 1/2" proof.json
    """
    show_as(result := check(model.load(), **asked), format)
    return 0 if result else 1
