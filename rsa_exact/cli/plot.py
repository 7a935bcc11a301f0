from __future__ import annotations

from collections.abc import Sequence

import click

from rsa_exact.cli import options
from rsa_exact.cli.options import Sweep
from rsa_exact.query.answers import answer
from rsa_exact.query.syntax import parse_claim
from rsa_exact.support.errors import RSAError


@click.command("plot")
@options.model_argument
@click.argument("query")
@options.output_option("--out", "A .png, .svg or .pdf file.", required=True)
@options.sweep_option
@options.range_option
def command(
    model: options.ModelArgument,
    query: str,
    out: str,
    sweep: Sweep | None,
    ranges: Sequence[str],
) -> None:
    """Draw a query as bars, a heat map or curves, or a claim with its crossovers.

    \b
    Example:
      rsa-exact plot scope "L1(scope | all-not)" --out scope.png
    """
    from rsa_exact.query.sweeping import sweep_query
    from rsa_exact.render import plots

    plots.image_format(out)
    source = model.load(*([sweep.name] if sweep else []))
    if _is_claim(query):
        from rsa_exact.verdicts.prove import prove

        figure = prove(source, query, ranges).plot(sweep and [float(point) for point in sweep.points])
    elif ranges:
        raise RSAError("--for narrows a claim, and this is a query", "choose the range with --sweep")
    elif sweep:
        cells, points, table = sweep_query(source, query, *sweep)
        figure = plots.plot_curves(cells, sweep.name, points, table)
    else:
        figure = plots.plot_cells(answer(source, query), {})
    plots.save(figure, out)


def _is_claim(text: str) -> bool:
    try:
        parse_claim(text)
    except RSAError:
        return False
    return True
