"""One query of one model, at one setting of its keywords, with the responses in each of its cells."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.distributions.labels import Label, assignments, label_text, quoted, read_label
from rsa_exact.distributions.space import Positions
from rsa_exact.exporter.export import export
from rsa_exact.fitting.responses import EMPTY, UNASKED, DataTable, Record, Tally
from rsa_exact.loading.load import load, settable
from rsa_exact.model.model import Model
from rsa_exact.query.syntax import Agent, agents_in, parse_query
from rsa_exact.support import progress, quotas
from rsa_exact.support.errors import RSAError, remark, unknown
from rsa_exact.tables.grid import LabelAxis
from rsa_exact.tables.written import is_empty

_Keywords = tuple[tuple[str, Label], ...]


class Cell(NamedTuple):
    query: str
    labels: dict[str, Label]  # of the keywords and the variables
    row: int  # in the query's answer, or -1 for an outcome that it does not list
    tally: Tally
    condition: Hashable  # shared by the outcomes of one choice
    trials: int  # in that condition
    options: int  # the outcomes among which a lapse chooses

    @property
    def name(self) -> str:
        return _described(self.labels)


class FittedItem:
    def __init__(self, source: Any, query: str, keywords: Mapping[str, Label], are_rated: bool) -> None:
        self.source, self.query, self.keywords, self.are_rated = source, query, keywords, are_rated
        self.exported = export(source, query)
        self.system = system = self.exported.system
        self.names = system.given + system.variables
        self.cells: list[Cell] = []
        self._axes, self._is_program = list(map(LabelAxis, self.names)), hasattr(source, "named")
        agent = parse_query(query)
        if not (are_rated or (isinstance(agent, Agent) and len(agent.asked) == len(system.variables))):
            raise RSAError(
                f"{query} is not a distribution over responses",
                "put only variables before the bar, or fit ratings to it with --ratings COLUMN",
            )
        self.fixed = self._fixed(agent) if isinstance(agent, Agent) else {}

    def take(self, records: Iterable[Record], left_out: Counter[str]) -> None:
        """Sort the records into `cells`. A condition that has a choice gets a cell for each outcome."""
        keys = (tuple(map(LabelAxis.include, self._axes, key)) for key in self.system.keys())  # noqa: SIM118
        rows, cut = {key: row for row, key in enumerate(keys)}, len(self.system.given)
        conditions, tallies = {key[:cut] for key in rows}, defaultdict[Positions, Tally](Tally)
        trials = Counter[Positions]()
        for labels, tally in records:
            if reason := self._why_left_out(labels, tally.place):
                left_out[reason] += int(tally.count)
                continue
            key = tuple(self._position(axis, labels[axis.variable], tally.place) for axis in self._axes)
            if key[:cut] not in conditions:
                named = _described(self._labels(key[:cut]))
                raise RSAError(f"{tally.place}: the model rules out {named}", "so it predicts nothing there")
            tallies[key].add(tally)
            trials[key[:cut]] += int(tally.count)
        outcomes = dict.fromkeys(key[cut:] for key in [*rows, *tallies])
        wanted = tallies if self.are_rated else [given + outcome for given in trials for outcome in outcomes]
        for key in sorted(wanted):
            values, row, given = {**self.keywords, **self._labels(key)}, rows.get(key, -1), key[:cut]
            cell = Cell(self.query, values, row, tallies[key], (self, given), trials[given], len(outcomes))
            self.cells.append(cell)
        self._rows = np.array([cell.row for cell in self.cells], int)

    def predict(self, values: Mapping[str, Floats], count: int) -> Floats:
        """A row for each of so many points: the cells' numbers, or for choices their logarithms."""
        function = self.exported.functions["predict" if self.are_rated else "log_predict"]
        found = function(*(values[name] for name in self.exported.parameters))[..., self._rows]
        found[..., self._rows < 0] = 0 if self.are_rated else -np.inf
        return found if found.shape[:-1] == (count,) else np.broadcast_to(found, (count, len(self._rows)))

    def _fixed(self, agent: Agent) -> dict[str, LabelAxis]:
        """Rows with another value of these variables are not about this query."""
        agent = self.source.named(agent) if self._is_program else agent
        return {name: LabelAxis(name, [read_label(w.text)]) for name, w in agent.fixed(self.names).items()}

    def _why_left_out(self, labels: Mapping[str, str], place: str) -> str | None:
        for name, axis in self.fixed.items():
            if name in labels and axis.find(text := labels[name]) is None:
                values = self.source.priors.values if isinstance(self.source, Model) else {}
                if name in values and get_close_matches(text, [label_text(axis[0])], cutoff=0.75):
                    self._position(LabelAxis(name, values[name]), text, place)  # which refuses a typo
                return UNASKED
        responses = ((axis, labels[axis.variable]) for axis in self._axes[len(self.system.given) :])
        return EMPTY if any(axis.find(text) is None and is_empty(text) for axis, text in responses) else None

    def _position(self, axis: LabelAxis, text: str, place: str) -> int:
        if (position := axis.find(text)) is not None:
            return position
        if not text:
            raise RSAError(f"{place} has no {axis.variable}", "fill it in, or remove the row")
        error = unknown("label", quoted(text), map(quoted, axis), f" for {axis.variable}")
        if not (self._is_program and axis.variable in self.system.variables):
            raise type(error)(f"{place}: {error.message}", error.hint)
        remark(f"{place}: {error.message}, which the program never returns; {error.hint}")
        return axis.include(read_label(text))  # a program lists only what is possible

    def _labels(self, key: Positions) -> dict[str, Label]:
        return {axis.variable: axis[at] for axis, at in zip(self._axes, key)}


def items_of(
    model: Any, settings: Mapping[str, Any], query: str, table: DataTable, left_out: Counter[str]
) -> list[FittedItem]:
    """One for each setting of the keywords that the table has columns for."""

    @cache
    def item(keywords: _Keywords) -> FittedItem:
        return FittedItem(
            load(model, **settings, **dict(keywords)), query, dict(keywords), bool(table.ratings)
        )

    def prepared(keywords: _Keywords, place: str) -> FittedItem:
        progress.report(f"preparing item {item.cache_info().currsize + 1} of {query}")
        try:
            return item(keywords)
        except RSAError as error:
            if not keywords:
                raise
            raise RSAError(
                f"{place}, with {_described(dict(keywords))}: {error.message}", error.hint
            ) from None

    first = _keyword_cells(model, settings, query, table)
    sample = prepared(_keywords(first, first, f"the first row of {table.place}"), table.place)
    groups = defaultdict[_Keywords, list[Record]](list)
    for labels, tally in table.records(sample.names, [*first, *sample.fixed], left_out):
        groups[_keywords(first, labels, tally.place)].append((labels, tally))
    quotas.require(len(groups), quotas.FITTED_ITEMS, "settings of the keywords", "round or bin the column")
    for keywords, records in groups.items():
        prepared(keywords, records[0][1].place).take(records, left_out)
    items = [each for each in map(item, groups) if each.cells]
    if not items:
        raise RSAError(
            f"{table.place} has no responses to {query}", "each row is empty, 0 or for another query"
        )
    counts = [cell.tally.count for each in items for cell in each.cells if cell.tally.count]
    if len(counts) > 1 and len(set(counts)) == 1 and not (table.ratings or table.find(["count"])):
        remark(
            f"each row of {table.place} was taken as one choice, and all are equally frequent. "
            "Name a column of counts with --column count=HEADER, or of ratings with --ratings HEADER"
        )
    means = (cell.tally.total / cell.tally.count for each in items for cell in each.cells)
    if table.ratings and isinstance(parse_query(query), Agent) and max(means) > 1:
        remark(f"some ratings are above 1, which {query} never is. Scale it, as in 100 * {query}")
    return items


def _keyword_cells(model: Any, settings: Mapping[str, Any], query: str, table: DataTable) -> dict[str, str]:
    """What the first row has for each keyword that has a column."""
    agents = agents_in(parse_query(query))
    taken = {"count", table.ratings, *(x.word.text for agent in agents for x in (*agent.asked, *agent.given))}
    first = table.first([name for name in settable(model, **settings) if name not in taken])
    for name in first:
        if name in settings or hasattr(model, "consult"):
            raise RSAError(
                f"{table.place} has a column for the keyword {name}, which is set already",
                "give the model by its name or path without that setting, or remove the column",
            )
    return first


def _keywords(names: Iterable[str], labels: Mapping[str, str], place: str) -> _Keywords:
    if empty := next((name for name in names if not labels[name]), None):
        raise RSAError(f"{place} has no {empty}", "fill it in, or remove the row")
    return tuple((name, read_label(labels[name])) for name in names)


def _described(labels: Mapping[str, Label]) -> str:
    return assignments(list(labels), list(labels.values()))
