from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import note, show_as


@click.command("prove")
@options.model_argument
@click.argument("claim")
@options.range_option
@options.with_option
@click.option("--solve", metavar="NAME", help="If it is refuted, find the exact condition on this parameter.")
@click.option("--why", is_flag=True, help="Decide it again without each cost, prior and utterance.")
@options.output_option("--certificate", "Save the certificate of a proved claim.")
@click.option("--timeout", default=60.0, metavar="S", help="Give up after so many seconds (60).")
@options.digits_option
@options.format_option(*options.FOR_PEOPLE, "json")
def command(model: options.ModelArgument, certificate: str | None, format: str, **asked: Any) -> int:
    """Prove or refute a claim for every value of its parameters.

    \b
    Example:
      rsa-exact prove scope "L1(scope=inverse | all-not) > 1/2"
    """
    from rsa_exact.commands.prove import prove

    proof = prove(model.load(), **asked)
    if certificate and proof:
        proof.save(certificate)
    show_as(proof, format)
    if proof.verdict == "undecided" and format == "json":
        note("undecided: try a narrower range with --for, fewer parameters with --set, or a longer --timeout")
    if certificate and not proof:
        note(f"{certificate} was not written: only a proved claim has a certificate")
    return {"proved": 0, "refuted": 1, "undecided": 3}[proof.verdict]
