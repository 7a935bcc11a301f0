from __future__ import annotations

from typing import Any

import click

from rsa_exact.cli import options
from rsa_exact.cli.terminal import show_as


@click.command("fit")
@options.model_argument
@click.argument("pairs", nargs=-1, required=True, metavar="QUERY DATA [QUERY DATA ...]")
@click.option("--for", "domain", multiple=True, metavar="RANGE", help='Narrow, as in "0 < alpha < 10".')
@options.pairs_option("--prior", "priors", "NAME=PRIOR", '"alpha=gamma(2, 1)"', 'As in "alpha=gamma(2, 1)".')
@click.option("--lapse", is_flag=False, flag_value="", metavar="[RATE]", help="Fit a lapse rate, or fix one.")
@click.option("--ratings", metavar="HEADER", help="Fit this column by least squares.")
@options.pairs_option("--with", "others", "NAME=MODEL", "other=scope", "A model to compare.")
@options.output_option("--plot", "Draw the fit in a .png, .svg or .pdf file.")
@click.option("--timeout", default=10.0, metavar="S", help="Seconds for the proofs (10).")
@options.digits_option
@options.format_option(*options.FOR_PEOPLE, "json", "csv")
def command(
    model: options.ModelArgument, pairs: Any, lapse: str | None, plot: str | None, format: str, **asked: Any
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
    method = Method(lapse=lapse or lapse is not None, columns=dict(model.columns), **asked)
    found = method.fit({"": model.name, **model.others}, pairs, model.settings())
    if plot:
        found.plot(plot)
    show_as(found, format)
