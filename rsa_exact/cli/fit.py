from __future__ import annotations

from collections.abc import Sequence

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show


@click.command("fit")
@options.model_argument
@click.argument("pairs", nargs=-1, required=True, metavar="QUERY DATA [QUERY DATA ...]")
@click.option("--for", "ranges", multiple=True, metavar="RANGE", help='Narrow, as in "0 < alpha < 10".')
@click.option("--prior", multiple=True, metavar="NAME=PRIOR", help='As in "alpha=gamma(2, 1)".')
@click.option("--lapse", is_flag=False, flag_value="", metavar="[RATE]", help="Fit a lapse rate, or fix one.")
@click.option("--ratings", metavar="HEADER", help="Fit this column by least squares.")
@click.option("--with", "others", multiple=True, metavar="NAME=MODEL", help="A model to compare.")
@options.output_option("--plot", "Draw the fit in a .png, .svg or .pdf file.")
@click.option("--timeout", default=10.0, metavar="S", help="Seconds for the proofs (10).")
@options.digits_option
@options.format_option(*options.FOR_PEOPLE, "json", "csv")
def command(
    model: options.ModelArgument,
    pairs: Sequence[str],
    ranges: Sequence[str],
    prior: Sequence[str],
    lapse: str | None,
    ratings: str | None,
    others: Sequence[str],
    plot: str | None,
    timeout: float,
    digits: int,
    format: str,
) -> None:
    """Fit a model to choices or ratings. With --format csv, print its predictions.

    \b
    Example:
      rsa-exact fit scope "L1(scope | all-not)" responses.csv
    """
    from rsa_exact.fitting.fit import Method

    if plot:
        from rsa_exact.render.plots import image_format

        image_format(plot)
    priors = options.pairs(prior, "--prior", 'NAME=PRIOR, as in --prior "alpha=gamma(2, 1)"')
    models = {"": model.name, **options.pairs(others, "--with", "NAME=MODEL, as in --with other=scope")}
    method = Method(ranges, priors, lapse or lapse is not None, ratings, dict(model.columns), digits, timeout)
    found = method.fit(models, pairs, model.settings())
    if plot:
        found.plot(plot)
    if format == "json":
        show(found.json())
    else:
        show(found.csv() if format == "csv" else found.document.render(format))
