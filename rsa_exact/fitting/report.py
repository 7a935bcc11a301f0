"""A fit in words and tables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rsa_exact.fitting.estimates import Estimates
from rsa_exact.fitting.items import EMPTY, UNASKED
from rsa_exact.fitting.likelihood import Ratings
from rsa_exact.fitting.maximum import STARTS
from rsa_exact.fitting.posterior import MOST_PARAMETERS
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.typed import typed, typed_settings

_WORST = 5


def report(found: Estimates, digits: int) -> Document:
    document = _data(found)
    for part in (_maximum, _posterior):
        document.extend(part(found, digits))
    return document.extend(_cells(found))


def comparison(models: Mapping[str, Estimates]) -> Document:
    """Each Bayes factor is against the model with the most evidence."""
    evidence = {name: found.posterior.log_evidence for name, found in models.items() if found.posterior}
    header = ["model", "parameters", "log-likelihood", "AIC", "BIC", "r²"]
    rows = []
    for name, found in models.items():
        row = [name, str(found.freedom), *(f"{x:.2f}" for x in (found.log_likelihood, found.aic, found.bic))]
        row.append("" if found.r_squared is None else f"{found.r_squared:.3f}")
        if name in evidence:
            row += [f"{evidence[name]:.6f}", _exponential(evidence[name] - max(evidence.values()))]
        rows.append(row + [""] * (8 - len(row)) * bool(evidence))
    return (
        Document()
        .heading("Comparison")
        .table(header + ["log evidence", "Bayes factor"] * bool(evidence), rows)
    )


def _data(found: Estimates) -> Document:
    likelihood = found.likelihood
    kind = "ratings" if isinstance(likelihood, Ratings) else "choices"
    queries = list(dict.fromkeys(item.query for item in likelihood.items))
    parts = [
        *_listed(queries),
        f", fitted to {likelihood.size:,} {kind}",
        " by least squares" * (kind == "ratings"),
        ".",
    ]
    if keywords := dict.fromkeys(name for item in likelihood.items for name in item.keywords):
        parts += [" Set by the data: ", *_listed(list(keywords)), "."]
    if found.fixed:
        parts += [" Fixed: ", *typed_settings(found.fixed), "."]
    for reason, words in ((EMPTY, "Empty responses"), (UNASKED, "Responses to other queries")):
        parts += [f" {words}, left out: {found.left_out[reason]:,}."] * bool(found.left_out[reason])
    return Document().paragraph(*parts)


def _maximum(found: Estimates, digits: int) -> Document:
    document, count = Document(), len(found.optima)
    if found.names:
        rows = [
            [
                typed(each.name),
                typed(each.describe()) if any(map(math.isfinite, each.ends)) else "any",
                *(typed(f"{optimum.values[index]:.{digits}g}") for optimum in found.optima),
                ", ".join(_interval(*part) for part in found.intervals[each.name]),
            ]
            for index, each in enumerate(found.likelihood.parameters)
        ]
        document.table(["parameter", "range", "best", *["or"] * (count - 1), "95% likelihood interval"], rows)
        ties = f"These {count} fit equally well. " * (count > 1)
        proved = "It is proved that no other value in the range fits as well."
        searched = f"This is the best of {STARTS} starts. It is not proved that nothing fits better."
        document.paragraph(ties, proved if found.certified else searched)
    else:
        document.paragraph("No parameter is free. To fit a keyword or a var, name it with --symbolic.")
    for name in found.edges:
        ends = {each.values[at] for each in found.optima for at in each.edges if found.names[at] == name}
        limits = _listed([f"{name} -> {end:g}" for end in sorted(ends)])
        document.paragraph(
            "The fit is best at an edge, as ", *limits, ". Its interval is only a guide there."
        )
    if found.unidentified:
        document.paragraph(
            "The data do not fix ",
            *_listed(found.unidentified),
            ": other values than those shown fit just as well.",
        )
    summary = f"Log-likelihood {found.log_likelihood:.6f}, AIC {found.aic:.2f}, BIC {found.bic:.2f}."
    if isinstance(ratings := found.likelihood, Ratings):
        summary += f" Sum of squares {ratings.squares(found.residuals @ found.residuals / 2):.{digits}g}."
    return document.paragraph(summary)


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
    document = Document().table(header, rows) if rows else Document()
    error = f", with an estimated error of {posterior.error:.0e}" * bool(rows)
    doubt = " The integral did not settle: fix a parameter, or narrow the ranges." * (posterior.error > 1e-3)
    return document.paragraph(f"Log evidence {posterior.log_evidence:.8f}{error}.{doubt}")


def _cells(found: Estimates) -> Document:
    likelihood, document = found.likelihood, Document()
    lower, upper = likelihood.margins
    worst = [
        at
        for at in np.argsort(-abs(found.residuals).round(9), kind="stable")[:_WORST]
        if abs(found.residuals[at]) > 1e-6 * likelihood.scale
    ]
    if found.r_squared is not None:
        count = found.is_informative.sum()
        document.paragraph(f"Observed against predicted, r² = {found.r_squared:.3f} over {count:,} cells.")
    if not worst:
        return document.paragraph("Each prediction matches what was observed.")
    rows = [
        [
            cell_name(found, at),
            f"{likelihood.observed[at]:.3g}",
            "" if math.isnan(lower[at]) else _interval(lower[at], upper[at], 3),
            f"{found.predicted[at]:.3g}",
            f"{found.residuals[at]:.3g}",
        ]
        for at in worst
    ]
    return document.table(["cells that fit worst", "observed", "95% interval", "predicted", "residual"], rows)


def cell_name(found: Estimates, index: int) -> str:
    cell = found.likelihood.cells[index]
    is_one_of_several = len({item.query for item in found.likelihood.items}) > 1
    labels = cell.name
    return (
        f"{cell.query.partition('(')[0]}: {labels}" if labels and is_one_of_several else labels or cell.query
    )


def _interval(lower: float, upper: float, digits: int = 4) -> str:
    """With enough digits to tell the ends apart."""
    if lower < upper and math.isfinite(upper - lower):
        digits = max(digits, math.ceil(math.log10(max(abs(lower), abs(upper)) / (upper - lower))) + 1)
    return f"{lower:.{digits}g} to {upper:.{digits}g}"


def _listed(texts: Sequence[str]) -> list[Inline]:
    parts: list[Inline] = []
    for at, text in enumerate(texts):
        parts += [" and " if at == len(texts) - 1 else ", "] * bool(at) + [typed(text)]
    return parts


def _exponential(logarithm: float) -> str:
    """Also where a float would be 0."""
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{math.exp(logarithm):.4g}" if exponent > -300 else f"{10**fraction:.4g}e{exponent:.0f}"
