"""One query of one model, at one setting of its keywords, with the responses in each of its cells."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.distributions.labels import Label, assignments, quoted, read_label
from rsa_exact.exporter.export import export
from rsa_exact.fitting.responses import DataTable, Tally, by_item
from rsa_exact.loading.load import load, settable
from rsa_exact.query.syntax import Agent, agents_in, parse_query
from rsa_exact.support import progress
from rsa_exact.support.errors import RSAError, remark, unknown
from rsa_exact.tables.grid import LabelAxis
from rsa_exact.tables.written import is_empty

EMPTY, UNASKED = "empty", "unasked"  # why a response is left out


class Cell(NamedTuple):
    query: str
    labels: dict[str, Label]  # of the keywords and the variables
    row: int  # in the query's answer, or -1 for an outcome that it does not list
    tally: Tally
    trials: int  # in its condition
    options: int  # the outcomes among which a lapse chooses

    @property
    def name(self) -> str:
        return assignments(list(self.labels), list(self.labels.values()))


class FittedItem:
    def __init__(self, source: Any, query: str, keywords: Mapping[str, Label], are_rated: bool) -> None:
        self.source, self.query, self.keywords, self.are_rated = source, query, keywords, are_rated
        self.exported = export(source, query)
        self.system = system = self.exported.system
        self.names = system.given + system.variables
        self.cells: list[Cell] = []
        self._agent = agent = parse_query(query)
        is_choice = isinstance(agent, Agent) and len(agent.asked) == len(system.variables)
        if not (is_choice or are_rated):
            raise RSAError(
                f"{query} is not a distribution over responses",
                "put only variables before the bar, or fit ratings to it with --ratings COLUMN",
            )

    @property
    def fixed(self) -> dict[str, LabelAxis]:
        """The variables to which the query gives one value. Rows with another are not about this query."""
        if not isinstance(agent := self._agent, Agent):
            return {}
        agent = self.source.named(agent) if hasattr(self.source, "named") else agent
        words = {
            word.text if relation else "utterance": value or word
            for word, relation, value in (*agent.asked, *agent.given)
            if relation in ("=", None) and word.text not in self.names
        }
        return {
            name: LabelAxis(name, [read_label(w.text)]) for name, w in words.items() if name not in self.names
        }

    def take(self, records: Iterable[tuple[dict[str, str], Tally]], left_out: Counter[str]) -> None:
        """Sort the records into `cells`. A condition that has a choice gets a cell for each outcome."""
        axes, fixed, cut = [LabelAxis(name) for name in self.names], self.fixed, len(self.system.given)
        keys = (tuple(map(LabelAxis.include, axes, key)) for key in self.system.keys())  # noqa: SIM118
        rows = {key: row for row, key in enumerate(keys)}
        conditions, tallies = {key[:cut] for key in rows}, defaultdict[tuple[int, ...], Tally](Tally)
        for labels, tally in records:
            texts = [labels[name] for name in self.names]
            if any(axis.find(labels[name]) is None for name, axis in fixed.items() if name in labels):
                left_out[UNASKED] += int(tally.count)
            elif any(
                axis.find(text) is None and is_empty(text) for axis, text in zip(axes[cut:], texts[cut:])
            ):
                left_out[EMPTY] += int(tally.count)
            else:
                key = tuple(self._position(axis, text, tally.place) for axis, text in zip(axes, texts))
                if key[:cut] not in conditions:
                    given = assignments(self.system.given, list(map(LabelAxis.__getitem__, axes, key)))
                    raise RSAError(
                        f"{tally.place}: the model rules out {given}", "so it predicts nothing there"
                    )
                tallies[key].add(tally)
        trials = Counter[tuple[int, ...]]()
        for key, tally in tallies.items():
            trials[key[:cut]] += int(tally.count)
        outcomes = dict.fromkeys(key[cut:] for key in [*rows, *tallies])
        wanted = tallies if self.are_rated else [given + outcome for given in trials for outcome in outcomes]
        for key in sorted(wanted):
            values = {**self.keywords, **{axis.variable: axis[at] for axis, at in zip(axes, key)}}
            row, tally = rows.get(key, -1), tallies[key]
            self.cells.append(Cell(self.query, values, row, tally, trials[key[:cut]], len(outcomes)))
        self._rows = np.array([cell.row for cell in self.cells], int)

    def predict(self, values: Mapping[str, Floats], count: int) -> Floats:
        """A row for each of so many points: the cells' numbers, or for choices their logarithms."""
        function = self.exported.functions["predict" if self.are_rated else "log_predict"]
        found = function(*(values[name] for name in self.exported.parameters))[..., self._rows]
        found[..., self._rows < 0] = 0 if self.are_rated else -np.inf
        return found if found.shape[:-1] == (count,) else np.broadcast_to(found, (count, len(self._rows)))

    def _position(self, axis: LabelAxis, text: str, place: str) -> int:
        if (position := axis.find(text)) is None:
            if not text:
                raise RSAError(f"{place} has no {axis.variable}", "fill it in, or remove the row")
            error = unknown("label", quoted(text), map(quoted, axis), f" for {axis.variable}")
            if not (hasattr(self.source, "named") and axis.variable in self.system.variables):
                raise type(error)(f"{place}: {error.message}", error.hint)
            remark(f"{place}: {error.message}, which the program never returns; {error.hint}")
            return axis.include(read_label(text))  # a program lists only what is possible
        return position


def items_of(
    model: Any, settings: Mapping[str, Any], query: str, table: DataTable, left_out: Counter[str]
) -> list[FittedItem]:
    """One for each setting of the keywords that the table has columns for."""
    asked = {
        item.word.text for agent in agents_in(parse_query(query)) for item in (*agent.asked, *agent.given)
    }
    first = table.first(
        [name for name in settable(model, **settings) if name not in {*asked, "count", table.ratings}]
    )
    for name in first:
        if name in settings or hasattr(model, "consult"):
            raise RSAError(
                f"{table.sheet.place} has a column for the keyword {name}, which is set already",
                "give the model by its name or path without that setting, or remove the column",
            )
    made: dict[Any, FittedItem] = {}

    def item(texts: Iterable[tuple[str, str]], place: str) -> FittedItem:
        keywords = {name: read_label(text) for name, text in texts}
        if (key := tuple(keywords.items())) not in made:
            progress.report(f"preparing item {len(made) + 1} of {query}")
            try:
                made[key] = FittedItem(
                    load(model, **settings, **keywords), query, keywords, bool(table.ratings)
                )
            except RSAError as error:
                setting = assignments(list(keywords), list(keywords.values()))
                raise (
                    RSAError(f"{place}, with {setting}: {error.message}", error.hint) if key else error
                ) from None
        return made[key]

    sample = item(first.items(), table.sheet.place)
    responses = table.responses(sample.names, [*first, *sample.fixed])
    records = defaultdict[FittedItem, list[Any]](list)
    left_out[EMPTY] += responses.unrated
    for texts, found in by_item(responses, first).items():
        records[item(texts, found[0][1].place)] += found
    for each, found in records.items():
        each.take(found, left_out)
    counts = [cell.tally.count for each in records for cell in each.cells if cell.tally.count]
    if not counts:
        raise RSAError(
            f"{table.sheet.place} has no responses to {query}", "each row is empty, 0 or for another query"
        )
    if len(counts) > 1 and len(set(counts)) == 1 and not (responses.has_counts or table.ratings):
        remark(
            f"each row of {table.sheet.place} was taken as one choice, and all are equally frequent. "
            "Name a column of counts with --column count=HEADER, or of ratings with --ratings HEADER"
        )
    return [each for each in records if each.cells]
