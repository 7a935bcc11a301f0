from __future__ import annotations

import click

from rsa_exact.cli import options
from rsa_exact.cli.options import Sweep
from rsa_exact.cli.terminal import pass_on_notes, show
from rsa_exact.model.model import Model
from rsa_exact.query.answers import answer
from rsa_exact.render import answers
from rsa_exact.render.sweeps import sweep_output
from rsa_exact.support import progress
from rsa_exact.support.errors import RSAError


@click.command("derive")
@options.model_argument
@click.argument("query")
@click.option("--steps", is_flag=True, help="Show the worked derivation, from L0 up.")
@options.sweep_option
@options.digits_option
@options.max_digits_option
@options.format_option(*options.FOR_PEOPLE, "json", "csv")
def command(
    model: options.ModelArgument,
    query: str,
    steps: bool,
    sweep: Sweep | None,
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
    source = model.load(*([sweep.name] if sweep else []))
    if steps:
        if not isinstance(source, Model):
            raise RSAError("a WebPPL program has no levels to show", "derive each of its functions in turn")
        show(source.steps(query, digits).render(format))
    elif sweep:
        from rsa_exact.query.sweeping import sweep_query

        show(sweep_output(*sweep_query(source, query, *sweep), sweep.name, digits, format))
    else:
        cells = answer(source, query)
        progress.report("writing the answer")
        if format in options.FOR_PEOPLE:
            show(answers.answer_document(cells, digits, max_digits).render(format))
        else:
            show((answers.answer_json if format == "json" else answers.answer_csv)(cells, digits, max_digits))
    pass_on_notes(source)
