from __future__ import annotations

from collections.abc import Sequence

import click

from rsa_exact.cli import options
from rsa_exact.cli.options import Sweep
from rsa_exact.loading import load
from rsa_exact.query.answers import answer


@click.command("plot")
@click.argument("model")
@click.argument("query")
@click.option("--out", required=True, metavar="FILE", help="A .png, .svg or .pdf file.")
@options.setting_options
@options.sweep_option
def command(
    model: str, query: str, out: str, assigned: Sequence[str], symbolic: Sequence[str], sweep: Sweep | None
) -> None:
    """Draw a query as bars, a heat map or curves.

    \b
    Example:
      rsa-exact plot scope "L1(scope | all-not)" --out scope.png
    """
    from rsa_exact.query.sweeping import sweep_query
    from rsa_exact.render import plots

    plots.image_format(out)
    source = load(model, **options.settings_from(assigned, [*symbolic, *([sweep.name] if sweep else [])]))
    if sweep:
        cells, points, table = sweep_query(source, query, *sweep)
        figure = plots.plot_curves(cells, sweep.name, points, table)
    else:
        figure = plots.plot_cells(answer(source, query), {})
    plots.save(figure, out)
