from __future__ import annotations

import math
from collections.abc import Sequence

import click

from rsa_exact import progress
from rsa_exact.cli import options
from rsa_exact.cli.options import Sweep
from rsa_exact.cli.terminal import show
from rsa_exact.errors import RSAError
from rsa_exact.labels import assignments, label_json
from rsa_exact.loading import load
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source, answer
from rsa_exact.render import answers
from rsa_exact.render.document import Document


@click.command("derive")
@click.argument("model")
@click.argument("query")
@options.setting_options
@click.option("--steps", is_flag=True, help="Show the worked derivation, from L0 up.")
@options.sweep_option
@options.digits_option
@options.max_digits_option
@options.format_option(*options.FOR_PEOPLE, "json", "csv")
def command(
    model: str,
    query: str,
    assigned: Sequence[str],
    symbolic: Sequence[str],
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
    source = load(model, **options.settings_from(assigned, [*symbolic, *([sweep.name] if sweep else [])]))
    if steps:
        if not isinstance(source, Model):
            raise RSAError("a WebPPL program has no levels to show", "derive each of its functions in turn")
        show(source.steps(query, digits).render(format))
    elif sweep:
        show(_swept(source, query, sweep, digits, format))
    else:
        cells = answer(source, query)
        progress.report("writing the answer")
        if format in options.FOR_PEOPLE:
            show(answers.answer_document(cells, digits, max_digits).render(format))
        else:
            show((answers.answer_json if format == "json" else answers.answer_csv)(cells, digits, max_digits))


def _swept(source: Source, query: str, sweep: Sweep, digits: int, format: str) -> object:
    from rsa_exact.query.sweeping import sweep_query

    cells, points, table = sweep_query(source, query, *sweep)
    if format == "json":
        columns = [[None if math.isnan(value) else value for value in column] for column in table.T.tolist()]
        labels = [dict(zip(cells.names, map(label_json, key))) for key in cells.keys]
        rows = [{"values": values, "floats": column} for values, column in zip(labels, columns)]
        return {"query": cells.title, "sweep": {sweep.name: points.tolist()}, "rows": rows}
    header = [sweep.name, *(assignments(cells.names, key) or cells.title for key in cells.keys)]
    lines = [[point, *row] for point, row in zip(points.tolist(), table.tolist())]
    if format == "csv":
        return answers.as_csv([list(map(answers.csv_label, header)), *lines])
    return (
        Document()
        .table(header, [[f"{x:.{min(digits, 10)}g}" for x in line] for line in lines])
        .render(format)
    )
