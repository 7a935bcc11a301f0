from __future__ import annotations

from pathlib import Path

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import note, show
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.support import files, progress
from rsa_exact.support.errors import RSAError
from rsa_exact.webppl.run import Run, run


@click.command("run")
@options.model_argument
@click.option(
    "--figures", metavar="FILE", help="Save each viz of a distribution: viz.png gives viz-1.png, ..."
)
@options.digits_option
@options.max_digits_option
@options.format_option(*options.FOR_PEOPLE, "json", "csv")
def command(
    model: options.ModelArgument,
    figures: str | None,
    digits: int,
    max_digits: int | None,
    format: str,
) -> None:
    """Run a WebPPL program exactly, and show what it shows.

    \b
    Example:
      rsa-exact run examples/scope.wppl --symbolic alpha
    """
    if figures:
        _paths(Path(figures), 1)
    model.columns.require_found()
    result = run(model.name, digits=digits, max_digits=max_digits, **model.settings())
    progress.report("writing the answer")
    if format in options.FOR_PEOPLE:
        report: object = result.document.render(format)
    else:
        report = result.json() if format == "json" else result.csv()
    for text in [*result.notes, *(_saved(result, Path(figures)) if figures else ())]:
        note(f"note: {text}")
    show(report)


def _paths(pattern: Path, count: int) -> list[Path]:
    """Those of the first figures, checked."""
    from rsa_exact.render import plots

    plots.image_format(pattern)
    paths = [pattern.with_stem(f"{pattern.stem}-{number}") for number in range(1, count + 1)]
    for path in paths:
        files.check_output(path)
    return paths


def _saved(result: Run, pattern: Path) -> list[str]:
    """Draws all the figures before it saves any."""
    from rsa_exact.render import plots

    drawn = [
        shown.content for shown in result.shown if shown.is_figure and isinstance(shown.content, Distribution)
    ]
    if not drawn:
        raise RSAError(
            "the program gives no distribution to viz", "add viz(...) to it, or leave out --figures"
        )
    figures = [plots.plot_cells(distribution.cells, {}) for distribution in drawn]
    paths = _paths(pattern, len(figures))
    for figure, path in zip(figures, paths):
        plots.save(figure, path)
    return [f"saved {path}" for path in paths]
