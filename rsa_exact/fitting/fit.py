"""`fit`: from models, queries and tables to estimates."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from rsa_exact.algebra.decimals import check_digits
from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import ONE, ZERO, parameter
from rsa_exact.distributions.context import Domain
from rsa_exact.fitting.estimates import Estimates
from rsa_exact.fitting.items import FittedItem, items_of
from rsa_exact.fitting.likelihood import Choices, Ratings
from rsa_exact.fitting.parameters import LAPSE, bounds_in, parameters_from, require_defined
from rsa_exact.fitting.priors import NamedPrior
from rsa_exact.fitting.responses import DataTable
from rsa_exact.fitting.result import Fit
from rsa_exact.fitting.surface import Surface
from rsa_exact.loading.load import columns_for, own_settings
from rsa_exact.query.answers import Source
from rsa_exact.query.ranges import narrowed, plain
from rsa_exact.query.statement import require_free
from rsa_exact.support import quotas
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError, UnknownNameError, remark, unknown
from rsa_exact.support.files import FilePath
from rsa_exact.tables.columns import using

TIMEOUT = 10.0


def fit(
    model: FilePath | Source,
    query: str,
    data: Any,
    /,
    *more: Any,
    domain: str | Iterable[str] = (),
    priors: Mapping[str, str] | None = None,
    lapse: bool | float | str = False,
    ratings: str | None = None,
    others: Mapping[str, FilePath | Source] | None = None,
    columns: Mapping[str, str] | None = None,
    digits: int = 6,
    timeout: float = TIMEOUT,
    **settings: Any,
) -> Fit:
    """Fit the query's parameters to a table or a data frame. `more` are further queries, each with its data.

    `domain` narrows ranges, as in "0 < alpha < 10", and `priors` is like {"alpha": "gamma(2, 1)"}.
    `lapse` is a rate, or True to fit one. `ratings` names a column to fit by least squares. `others` are
    models to compare. `timeout` is for the proofs. Other keywords are settings.
    """
    method = Method(domain, priors or {}, lapse, ratings, columns, digits, timeout)
    return method.fit({"": model, **(others or {})}, [query, data, *more], settings)


@dataclass
class Method:
    """What is the same for each model."""

    domain: str | Iterable[str]
    priors: Mapping[str, str]
    lapse: bool | float | str
    ratings: str | None
    columns: Mapping[str, str] | None
    digits: int
    timeout: float

    def __post_init__(self) -> None:
        check_digits(self.digits)
        Deadline(self.timeout)  # which refuses a bad one
        self._bounds, self._rate = bounds_in(self.domain), _rate(self.lapse)
        self._priors = {name: NamedPrior(text) for name, text in self.priors.items()}
        self._named = [*narrowed(self._bounds, lambda _: Domain(None, None)), *self._priors]
        if self.ratings and self._rate != 0:
            raise RSAError("a lapse rate is for choices, and these are ratings", "leave it out")

    def fit(self, models: Mapping[str, Any], pairs: Sequence[Any], settings: Mapping[str, Any]) -> Fit:
        """The first model is called "". `pairs` has each query followed by its data."""
        if len(pairs) % 2 or not all(isinstance(query, str) for query in pairs[::2]):
            raise RSAError("each query needs its data", "give MODEL QUERY DATA, and then further pairs")
        with using(self.columns) as columns:
            settings = {**settings, **columns_for(models, columns)}
            owned = own_settings(models, settings) if len(models) > 1 else {"": settings}
            tables = list(zip(pairs[::2], (DataTable(data, columns, self.ratings) for data in pairs[1::2])))
            found = {}
            for name, model in models.items():
                own, left_out = owned[name], Counter[str]()
                items = [item for table in tables for item in items_of(model, own, *table, left_out)]
                found[name] = items, self._domains(items), left_out
        known = [name for _, domains, _ in found.values() for name in domains]
        if strangers := [name for name in self._named if name not in known]:
            with suppress(UnknownNameError):
                require_free(items[0].source, strangers[0])
            raise unknown("free parameter", strangers[0], known)
        title = os.path.basename(models[""]) if _is_path(models[""]) else "model"
        title = f"{title} (first)" if title in models else title
        return Fit({name or title: self._estimates(*parts) for name, parts in found.items()}, self.digits)

    def _domains(self, items: Sequence[FittedItem]) -> dict[str, Domain]:
        """Of the queries' parameters, and of the model's others that are given a range or a prior."""
        systems, source = [item.system for item in items], items[0].source
        domains = {name: system.context.domain(name) for system in systems for name in system.parameters}
        for name in (name for name in self._named if name not in domains):
            with suppress(UnknownNameError):
                if source.parameter(name) is parameter(name):
                    domains[name] = source.context.domain(name)
        quotas.require(len(domains), quotas.FITTED_PARAMETERS, "fitted parameters", "export it to Stan")
        if self._rate is None:
            if LAPSE in domains:
                raise RSAError(f"the model has its own {LAPSE}", "rename it, or fit without --lapse")
            domains[LAPSE] = Domain(ZERO, ONE)
        return domains

    def _estimates(
        self, items: Sequence[FittedItem], domains: Mapping[str, Domain], left_out: Counter[str]
    ) -> Estimates:
        guards = list({key: x for item in items for key, x in item.system.context.guards.items()}.values())
        parameters = parameters_from(domains, guards, self._bounds, self._priors)
        likelihood = Ratings(items, parameters) if self.ratings else Choices(items, parameters, self._rate)
        surface = Surface(likelihood)
        glances = surface.point(surface.spread(200))
        require_defined(guards, dict(zip(likelihood.names, glances.T)))
        if isinstance(likelihood, Choices):
            likelihood.require_possible(glances[:3])
        for note in dict.fromkeys(note for item in items for note in getattr(item.source, "notes", ())):
            remark(note)
        by_row = {name for item in items for name in item.keywords}
        fixed = {name: text for name, text in items[0].source.fixed.items() if name not in by_row}
        if self._rate:
            fixed[LAPSE] = plain(self._rate)
        return Estimates(surface, fixed, left_out, self.timeout)


def _rate(lapse: bool | float | str) -> fmpq | None:
    """None if it is to be fitted."""
    if isinstance(lapse, bool):
        return None if lapse else ZERO
    if (rate := read_text(str(lapse))) is None or not 0 <= rate < 1:
        raise RSAError(
            f"{lapse} is not a lapse rate", "give one from 0 to below 1, or none to have it fitted"
        )
    return rate


def _is_path(model: object) -> bool:
    return isinstance(model, str | os.PathLike)
