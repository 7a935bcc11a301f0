"""What `fit` returns."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from rsa_exact.fitting.estimates import COLUMNS, Estimates, log_bayes_factors
from rsa_exact.fitting.report import comparison, report
from rsa_exact.render.answers import as_csv, csv_label
from rsa_exact.render.document import Document, Result
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError, optional


class Fit(Result):
    """The attributes are the first model's. It prints as its report, with a comparison if it has several."""

    def __init__(self, models: Mapping[str, Estimates], digits: int = 6) -> None:
        self._models, self._digits = dict(models), digits
        self._first = first = next(iter(models.values()))
        self.optima = [optimum.values for optimum in first.optima]
        self.best = self.optima[0]
        self.certified, self.edges, self.unidentified = first.certified, first.edges, first.unidentified
        self.proved_unidentified = first.proved_unidentified
        self.log_likelihood, self.aic, self.bic = first.log_likelihood, first.aic, first.bic
        self.intervals, self.r_squared = first.intervals, first.r_squared
        self.posterior = first.posterior.marginals if first.posterior else None
        self.log_evidence = first.posterior.log_evidence if first.posterior else None

    def __getitem__(self, name: str) -> Fit:
        """One of the models that are compared."""
        return Fit({name: self._models[name]}, self._digits)

    def against(self, **others: Fit) -> Fit:
        """A comparison with fits that were made apart, as with other queries or ranges."""
        models = self._models | {name: other._first for name, other in others.items()}
        if len(models) < len(self._models) + len(others):
            raise RSAError("two models have one name", "call the second something else")
        for name in (name for name, other in models.items() if _totals(other) != _totals(self._first)):
            raise RSAError(f"{name} was fitted to other data", "models are compared on the same responses")
        return Fit(models, self._digits)

    @cached_property
    def document(self) -> Document:
        if len(self._models) == 1:
            return report(self._first, min(self._digits, 15))
        document = Document()
        for name in self._models:
            document.heading(name).extend(self[name].document)
        return document.extend(comparison(self._models))

    def json(self) -> dict[str, Any]:
        found = {name: each.json() for name, each in self._models.items()}
        first, *others = found
        if others:
            factors = log_bayes_factors(self._models)
            found = {name: each | {"log_bayes_factor": factors.get(name)} for name, each in found.items()}
        return {"model": first, **found[first], "others": {name: found[name] for name in others}}

    def csv(self) -> str:
        """The predictions as a long table."""
        header, rows = self._table()
        return as_csv([csv_label(x) if isinstance(x, str) else x for x in row] for row in [header, *rows])

    def to_pandas(self) -> Any:
        """The same as a data frame."""
        header, rows = self._table()
        return optional("pandas", "pandas").DataFrame(rows, columns=header)

    def plot(self, out: files.FilePath | None = None) -> Any:
        """A matplotlib Figure of the first model's fit. It is saved as `out`, if that is given."""
        from rsa_exact.fitting.figure import figure_of
        from rsa_exact.render.plots import save

        figure = figure_of(self._first)
        if out is not None:
            save(figure, out)
        return figure

    def _table(self) -> tuple[list[str], list[list[Any]]]:
        records = [(name, record) for name, each in self._models.items() for record in each.predictions]
        names = list(dict.fromkeys(name for _, record in records for name in record["values"]))
        rows = [
            [model, record["query"], *map(record["values"].get, names), *map(record.get, COLUMNS)]
            for model, record in records
        ]
        return ["model", "query", *names, *COLUMNS], rows


def _totals(found: Estimates) -> list[tuple[Any, ...]]:
    return sorted((cell.tally.count, cell.tally.total) for cell in found.likelihood.cells if cell.tally.count)
