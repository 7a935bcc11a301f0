"""All that is found for one model, as plain data."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from rsa_exact.distributions.labels import label_json
from rsa_exact.fitting.certified import certified_optima
from rsa_exact.fitting.hills import hills_of
from rsa_exact.fitting.intervals import intervals
from rsa_exact.fitting.optima import known_optimum, optima_among
from rsa_exact.fitting.posterior import MOST_PARAMETERS, ParameterPosterior, posterior_of
from rsa_exact.fitting.responses import EMPTY, UNASKED
from rsa_exact.fitting.ridges import proved_ridge, rank_of
from rsa_exact.fitting.surface import Surface
from rsa_exact.support.deadline import Deadline

COLUMNS = ("count", "observed", "lower", "upper", "predicted", "residual")  # of the predictions


class Estimates:
    def __init__(
        self, surface: Surface, fixed: Mapping[str, str], left_out: Counter[str], timeout: float
    ) -> None:
        self.surface, self.fixed, self.left_out = surface, fixed, left_out
        self.likelihood = likelihood = surface.likelihood
        self.names = names = likelihood.names
        if proved := certified_optima(likelihood, Deadline(timeout)):
            surface.reach_past(proved.values)
            hills, rank = hills_of(surface), 1
            self.optima = [known_optimum(surface, value, proved.log_likelihood) for value in proved.values]
        else:
            hills, rank = hills_of(surface), rank_of(surface, Deadline(timeout / 2))
            self.optima = optima_among(surface, hills, len(names) - rank)
        self.certified = proved is not None or not names
        self.log_likelihood = max(optimum.spot.height for optimum in self.optima)
        self.edges = sorted({name for optimum in self.optima for name in optimum.edges})
        self.unidentified = sorted({name for optimum in self.optima for name in optimum.unidentified})
        deadline = Deadline(timeout / 2)
        self.proved_unidentified = sorted(
            {x for o in self.optima for x in proved_ridge(surface, o, deadline)}
        )

        hills = [*(optimum.spot for optimum in self.optima), *hills]
        self.intervals = intervals(surface, hills, self.log_likelihood)
        self.freedom = rank + likelihood.noises
        self.aic = 2 * self.freedom - 2 * self.log_likelihood
        self.bic = self.freedom * math.log(likelihood.size) - 2 * self.log_likelihood
        self.improper = [each.name for each in likelihood.parameters if not (each.prior or each.is_bounded)]
        self.posterior: ParameterPosterior | None = None
        if len(names) <= MOST_PARAMETERS and not self.improper:
            self.posterior = posterior_of(likelihood, [surface.point(hill.position) for hill in hills])

        best = surface.point(self.optima[0].spot.position)
        self.predicted, self.residuals = likelihood.predicted(best), likelihood.residuals(best[None])[0]
        self.is_informative = (self.predicted != 0) | (likelihood.observed != 0)

    @cached_property
    def r_squared(self) -> float | None:
        """The squared correlation, without the cells that are 0 for both the model and the data."""
        pairs = np.array([self.likelihood.observed, self.predicted])[:, self.is_informative]
        is_defined = pairs.shape[1] > 2 and np.ptp(pairs, 1).min() > 1e-9
        return float(np.corrcoef(pairs)[0, 1] ** 2) if is_defined else None

    @cached_property
    def predictions(self) -> list[dict[str, Any]]:
        """A record for each cell."""
        likelihood = self.likelihood
        numbers = np.array([likelihood.observed, *likelihood.margins, self.predicted, self.residuals]) + 0.0
        return [
            {
                "query": cell.query,
                "values": {name: label_json(label) for name, label in cell.labels.items()},
                "count": int(cell.tally.count),
                **{name: None if math.isnan(x) else x for name, x in zip(COLUMNS[1:], row)},
            }
            for cell, row in zip(likelihood.cells, numbers.T.tolist())
        ]

    def json(self) -> dict[str, Any]:
        posterior, parameters = self.posterior, self.likelihood.parameters
        return {
            "fixed": dict(self.fixed),
            "ranges": {each.name: list(map(repr, each.ends)) for each in parameters},
            "log_likelihood": self.log_likelihood,
            "optima": [{name: repr(value) for name, value in each.values.items()} for each in self.optima],
            "certified": self.certified,
            "edges": self.edges,
            "unidentified": self.unidentified,
            "proved_unidentified": self.proved_unidentified,
            "intervals": {
                name: [list(map(repr, x)) for x in parts] for name, parts in self.intervals.items()
            },
            "degrees_of_freedom": self.freedom,
            "aic": self.aic,
            "bic": self.bic,
            "priors": {each.name: each.prior.text for each in parameters if each.prior},
            "log_evidence": posterior and posterior.log_evidence,
            "log_evidence_error": posterior and posterior.error,
            "posterior": posterior and {name: each._asdict() for name, each in posterior.marginals.items()},
            "observations": self.likelihood.size,
            "left_out": {reason: self.left_out[reason] for reason in (EMPTY, UNASKED)},
            "r_squared": self.r_squared,
            "predictions": self.predictions,
        }


def log_bayes_factors(models: Mapping[str, Estimates]) -> dict[str, float]:
    """Of each model that has an evidence, against the one with the most."""
    evidence = {name: found.posterior.log_evidence for name, found in models.items() if found.posterior}
    return {name: each - max(evidence.values()) for name, each in evidence.items()}
