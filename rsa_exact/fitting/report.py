"""A fit in words and tables."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rsa_exact.fitting.estimates import Estimates, log_bayes_factors
from rsa_exact.fitting.hills import STARTS
from rsa_exact.fitting.likelihood import Ratings
from rsa_exact.fitting.posterior import MOST_PARAMETERS
from rsa_exact.fitting.responses import EMPTY, UNASKED
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.typed import typed, typed_settings

_WORST = 5


def report(found: Estimates, digits: int) -> Document:
    document = Document().paragraph(*_data(found))
    for part in (_maximum(found, digits), _caveats(found), _scores(found, digits), _posterior(found, digits)):
        document.extend(part)
    return document.extend(_cells(found))


def comparison(models: Mapping[str, Estimates]) -> Document:
    factors, rows = log_bayes_factors(models), []
    header = ["model", "parameters", "log-likelihood", "AIC", "BIC", "r²"]
    header += ["log evidence", "Bayes factor"] if factors else []
    for name, found in models.items():
        row = [name, str(found.freedom), *(f"{x:.2f}" for x in (found.log_likelihood, found.aic, found.bic))]
        row.append("" if found.r_squared is None else f"{found.r_squared:.3f}")
        if found.posterior:
            row += [f"{found.posterior.log_evidence:.6f}", _exponential(factors[name])]
        rows.append(row + [""] * (len(header) - len(row)))
    return Document().heading("Comparison").table(header, rows)


def _data(found: Estimates) -> Iterator[Inline]:
    likelihood = found.likelihood
    kind = "ratings by least squares" if isinstance(likelihood, Ratings) else "choices"
    yield from (*_listed(likelihood.queries), f", fitted to {likelihood.size:,} {kind}.")
    if keywords := dict.fromkeys(name for item in likelihood.items for name in item.keywords):
        yield from (" Set by the data: ", *_listed(list(keywords)), ".")
    if found.fixed:
        yield from (" Fixed: ", *typed_settings(found.fixed), ".")
    for reason, words in ((EMPTY, "Empty responses"), (UNASKED, "Responses to other queries")):
        if count := found.left_out[reason]:
            yield f" {words}, left out: {count:,}."


def _maximum(found: Estimates, digits: int) -> Document:
    if not found.names:
        return Document().paragraph(
            "No parameter is free. To fit a keyword or a var, name it with --symbolic."
        )
    count = len(found.optima)
    header = ["parameter", "range", "best", *["or"] * (count - 1), "95% likelihood interval"]
    rows = [
        [
            typed(each.name),
            typed(each.describe()) if any(map(math.isfinite, each.ends)) else "any",
            *(typed(f"{optimum.values[each.name]:.{digits}g}") for optimum in found.optima),
            ", ".join(_interval(*part) for part in found.intervals[each.name]),
        ]
        for each in found.likelihood.parameters
    ]
    ties = f"These {count} fit equally well. " if count > 1 else ""
    proved = "It is proved that no other value in the range fits as well."
    searched = f"This is the best of {STARTS} starts, in floats. It is not proved that nothing fits better."
    if len(found.names) == 1 and not found.unidentified:
        searched += " A longer --timeout may prove it."
    return Document().table(header, rows).paragraph(ties, proved if found.certified else searched)


def _caveats(found: Estimates) -> Document:
    """Edges, and what the data do not fix. Each says whether it is proved."""
    document, numerically = Document(), "Numerically, and without proof, the"
    if found.edges:
        ends = sorted({(name, each.values[name]) for each in found.optima for name in each.edges})
        document.paragraph(
            "The" if found.certified else numerically,
            " fit is best at an edge, as ",
            *_listed([f"{name} -> {end:g}" for name, end in ends]),
            ". An interval is only a guide there.",
        )
    if proved := found.proved_unidentified:
        reason = ": it is proved that other values give the same likelihood as those shown."
        document.paragraph("The data do not fix ", *_listed(proved), reason)
    if others := [name for name in found.unidentified if name not in proved]:
        reason = ": other values than those shown fit as well, to 8 decimals."
        document.paragraph(numerically, " data do not fix ", *_listed(others), reason)
    return document


def _scores(found: Estimates, digits: int) -> Document:
    summary = f"Log-likelihood {found.log_likelihood:z.6f}, AIC {found.aic:.2f}, BIC {found.bic:.2f}."
    if isinstance(ratings := found.likelihood, Ratings):
        summary += f" Sum of squares {ratings.squares(found.residuals @ found.residuals / 2):.{digits}g}."
    return Document().paragraph(summary)


def _posterior(found: Estimates, digits: int) -> Document:
    if len(found.names) > MOST_PARAMETERS:
        return Document().paragraph(
            f"The posterior is integrated in up to {MOST_PARAMETERS} parameters. For more, or for effects by "
            "participant, take the model to Stan with rsa-exact export, as examples/hierarchical does."
        )
    if not (posterior := found.posterior):
        return Document().paragraph(
            "For the posterior and the evidence, give ",
            *_listed(found.improper),
            " a bounded range with --for, or a --prior.",
        )
    rows = [
        [
            typed(each.name),
            each.prior.text if each.prior else "uniform",
            *("none" if x is None else typed(f"{x:.{digits}g}") for x in (marginal.mean, marginal.median)),
            _interval(marginal.lower, marginal.upper),
        ]
        for each, marginal in zip(found.likelihood.parameters, posterior.marginals.values())
    ]
    header = ["parameter", "prior", "posterior mean", "median", "95% credible interval"]
    summary = f"Log evidence {posterior.log_evidence:.8f}"
    if not rows:
        return Document().paragraph(f"{summary}.")
    summary += f", with an estimated error of {posterior.error:.0e}."
    if posterior.error > 1e-3:
        summary += " The integral did not settle: fix a parameter, or narrow the ranges."
    return Document().table(header, rows).paragraph(summary)


def _cells(found: Estimates) -> Document:
    likelihood, document = found.likelihood, Document()
    lower, upper = likelihood.margins
    order = np.argsort(-abs(found.residuals).round(9), kind="stable")
    worst = [at for at in order[:_WORST] if abs(found.residuals[at]) > 1e-6 * likelihood.scale]
    if found.r_squared is not None:
        count = found.is_informative.sum()
        document.paragraph(f"Observed against predicted, r² = {found.r_squared:.3f} over {count:,} cells.")
    if not worst:
        return document.paragraph("Each prediction matches what was observed.")
    rows = [
        [
            _cell_name(found, at),
            f"{likelihood.observed[at]:.3g}",
            "" if math.isnan(lower[at]) else _interval(lower[at], upper[at], 3),
            f"{found.predicted[at]:.3g}",
            f"{found.residuals[at]:.3g}",
        ]
        for at in worst
    ]
    return document.table(["cells that fit worst", "observed", "95% interval", "predicted", "residual"], rows)


def _cell_name(found: Estimates, index: int) -> str:
    cell = found.likelihood.cells[index]
    if cell.name and len(found.likelihood.queries) > 1:
        return f"{cell.query.partition('(')[0]}: {cell.name}"
    return cell.name or cell.query


def _interval(lower: float, upper: float, digits: int = 4) -> str:
    """With enough digits to tell the ends apart."""
    if lower < upper and math.isfinite(upper - lower):
        digits = max(digits, math.ceil(math.log10(max(abs(lower), abs(upper)) / (upper - lower))) + 1)
    return f"{lower:.{digits}g} to {upper:.{digits}g}"


def _listed(texts: Sequence[str]) -> list[Inline]:
    *others, last = map(typed, texts)
    parts: list[Inline] = [part for other in others for part in (", ", other)]
    return [*parts[1:], " and ", last] if others else [last]


def _exponential(logarithm: float) -> str:
    """Also where a float would be 0."""
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{math.exp(logarithm):.4g}" if exponent > -300 else f"{10**fraction:.4g}e{exponent:.0f}"
