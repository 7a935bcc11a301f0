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
from rsa_exact.fitting.intervals import intervals
from rsa_exact.fitting.items import EMPTY, UNASKED
from rsa_exact.fitting.maximum import Maximum
from rsa_exact.fitting.posterior import MOST_PARAMETERS, ParameterPosterior, posterior_of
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
        maximum = Maximum(surface)
        self.certified = proved is not None or not names
        self.optima = (
            [maximum.known(value, proved.log_likelihood) for value in proved.values]
            if proved
            else maximum.optima
        )
        self.log_likelihood = max(optimum.spot.height for optimum in self.optima)
        self.edges = sorted({names[index] for optimum in self.optima for index in optimum.edges})
        self.unidentified = sorted(
            {names[index] for optimum in self.optima for index in optimum.unidentified}
        )
        hills = [*(optimum.spot for optimum in self.optima), *maximum.hills]
        self.intervals = dict(zip(names, intervals(surface, hills, self.log_likelihood)))
        self.freedom = maximum.rank + likelihood.noises
        self.aic = 2 * self.freedom - 2 * self.log_likelihood
        self.bic = self.freedom * math.log(likelihood.size) - 2 * self.log_likelihood
        self.improper = [each.name for each in likelihood.parameters if not (each.prior or each.is_bounded)]
        self.posterior: ParameterPosterior | None = None
        if len(names) <= MOST_PARAMETERS and not self.improper:
            self.posterior = posterior_of(likelihood, [surface.point(hill.position) for hill in hills])
        self.best = surface.point(self.optima[0].spot.position)
        self.predicted = likelihood.predicted(self.best)
        self.residuals = likelihood.residuals(self.best[None])[0]
        self.is_informative = (self.predicted != 0) | (likelihood.observed != 0)

    @cached_property
    def r_squared(self) -> float | None:
        """The squared correlation, without the cells that are 0 for both the model and the data."""
        pairs = np.array([self.likelihood.observed, self.predicted])[:, self.is_informative]
        return (
            float(np.corrcoef(pairs)[0, 1] ** 2)
            if pairs.shape[1] > 2 and np.ptp(pairs, 1).min() > 1e-9
            else None
        )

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
            }
            | {name: None if math.isnan(x) else x for name, x in zip(COLUMNS[1:], row)}
            for cell, row in zip(likelihood.cells, numbers.T.tolist())
        ]

    def json(self) -> dict[str, Any]:
        posterior = self.posterior
        summaries = (
            {name: found._asdict() for name, found in posterior.marginals.items()} if posterior else {}
        )
        return {
            "fixed": dict(self.fixed),
            "ranges": {each.name: list(map(repr, each.ends)) for each in self.likelihood.parameters},
            "log_likelihood": self.log_likelihood,
            "optima": [dict(zip(self.names, map(repr, each.values))) for each in self.optima],
            "certified": self.certified,
            "edges": self.edges,
            "unidentified": self.unidentified,
            "intervals": {
                name: [list(map(repr, part)) for part in parts] for name, parts in self.intervals.items()
            },
            "degrees_of_freedom": self.freedom,
            "aic": self.aic,
            "bic": self.bic,
            "priors": {each.name: each.prior.text for each in self.likelihood.parameters if each.prior},
            "log_evidence": posterior and posterior.log_evidence,
            "log_evidence_error": posterior and posterior.error,
            "posterior": posterior
            and {
                n: {k: found[k] for k in ("mean", "median", "lower", "upper")}
                for n, found in summaries.items()
            },
            "observations": self.likelihood.size,
            "left_out": {reason: self.left_out[reason] for reason in (EMPTY, UNASKED)},
            "r_squared": self.r_squared,
            "predictions": self.predictions,
        }
