"""Results in any layout become entries: a number as it was written, under the labels that lead to it."""

from __future__ import annotations

import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rsa_exact import limits
from rsa_exact.errors import RSAError, shorten
from rsa_exact.labels import label_text
from rsa_exact.space import Positions
from rsa_exact.verifying.frame import Frame
from rsa_exact.verifying.written import is_number, spell

Path: TypeAlias = tuple[tuple[str, str], ...]  # (title, label) pairs; the title is "" where there is none
Entry: TypeAlias = tuple[Path, str]

_NUMBER_TITLES = (
    "prob|probs|probability|probabilities|p|pr|posterior|decimal|percent|percentage|%|proportion|"
    "prediction|value|freq|frequency|result|score"
).split("|")
_DEEPEST = 40


@dataclass
class Reading:
    """One set of results being read, with what had to be assumed."""

    frame: Frame
    place: str  # the file, for messages
    notes: list[str] = field(default_factory=list)
    is_ordered: bool = True  # whether untitled labels come in the query's order, as in a nested dict

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def entries(self, data: Any, path: Path = (), depth: int = 0) -> Iterator[Entry]:
        """The entries of parsed JSON, or of a Python object."""
        if depth > _DEEPEST:
            raise RSAError(f"{self.place} is nested too deeply", "nest it one level for each variable")
        if hasattr(data, "axes") and hasattr(data, "to_numpy"):
            yield from self._pandas(data, path)
        elif isinstance(data, Mapping):
            yield from self._mapping(data, path, depth + 1)
        elif hasattr(data, "__array__") and len(getattr(data, "shape", ())):
            import numpy as np

            array = np.asarray(data)
            yield from self.unlabelled(array.shape, array.flat, path)
        elif isinstance(data, list | tuple):
            yield from self._list(data, path, depth + 1)
        else:
            yield path, spell(data)

    def unlabelled(self, shape: Sequence[int], numbers: Any, path: Path = ()) -> Iterator[Entry]:
        """An array in the model's order. It is turned round only where its shape leaves no other reading."""
        frame, lengths = self.frame, [length for length in shape if length != 1]
        for layout in self._layouts(is_part=bool(path)):
            if [len(keys) for _, keys in layout if len(keys) != 1] == lengths:
                break
        else:
            raise RSAError(
                f"{self.place} has {' x '.join(map(str, shape))} numbers without labels, "
                f"and {frame.cells.title} has {' x '.join(map(str, frame.shape))}",
                "label them, or give one for each cell in the model's order",
            )
        layout = [(names, keys) for names, keys in layout if names]
        if layout:
            order = "; ".join(self._order(names, keys) for names, keys in layout)
            self.note(f"The numbers have no labels, so they were read in the model's order: {order}.")
        axes = [
            [tuple((name, label_text(frame.axes[name][at])) for name, at in zip(names, key)) for key in keys]
            for names, keys in layout
        ]
        for parts, number in zip(itertools.product(*axes), numbers):
            yield sum(parts, path), spell(number)

    def labels(self, key: Any, title: str = "") -> Path:
        """A key's labels: one, or several for the outcome of a joint distribution."""
        text = label_text(_frozen(key))
        if self.frame.knows(text) or self.frame.variable(title):
            return ((title, text),)
        if isinstance(key, str) and key[:1] in ("{", "["):
            with suppress(ValueError, RecursionError):
                key = json.loads(key)
        if isinstance(key, Mapping):
            return tuple(sorted((str(name), label_text(_frozen(label))) for name, label in key.items()))
        if isinstance(key, list | tuple):
            return tuple(("", label_text(_frozen(label))) for label in key)
        parts = [part.strip().rpartition("=") for part in re.split("[,|]", text.strip("()"))]
        if all(self.frame.knows(label) for *_, label in parts):
            return tuple((name.strip(), label.strip()) for name, _, label in parts)
        return ((title, text),)

    def number_title(self, titles: Sequence[str]) -> str:
        """Which of a long table's numeric columns holds the results."""
        agent = getattr(self.frame.expression, "name", "")
        wanted = [self.frame.cells.title.casefold(), agent.casefold(), *_NUMBER_TITLES]
        named = [title for title in titles if title.casefold() in wanted] or titles
        if len(named) != 1:
            problem = f"several ({shorten(', '.join(named))})" if named else "none"
            raise RSAError(
                f"{self.place} needs one column of numbers, and has {problem}",
                "give the column of results the title prob, and each column of labels its variable's name",
            )
        return named[0]

    def _layouts(self, is_part: bool) -> Iterator[list[tuple[tuple[str, ...], Sequence[Positions]]]]:
        frame = self.frame
        rows, columns = (frame.given, list(frame.rows)), (frame.variables, list(frame.columns))
        whole = [((name,), [(at,) for at in range(len(frame.axes[name]))]) for name in frame.names]
        if is_part:
            yield from ([columns], [rows], whole[len(frame.given) :])
        yield from ([rows, columns], whole, [columns, rows], whole[::-1])
        yield [(frame.names, [row + column for row in frame.rows for column in frame.columns])]

    def _order(self, names: Sequence[str], keys: Sequence[Positions]) -> str:
        axes = [self.frame.axes[name] for name in names]
        shown = ["/".join(label_text(axis[at]) for axis, at in zip(axes, key)) for key in keys[:20]]
        return f"{'/'.join(names)} ({shorten(', '.join(shown), 60)})"

    def _mapping(self, data: Mapping[Any, Any], path: Path, depth: int) -> Iterator[Entry]:
        lists = {key: value for key, value in data.items() if isinstance(value, list)}
        if "probs" in lists and "support" in lists:  # WebPPL
            if len(lists["probs"]) != len(lists["support"]):
                raise RSAError(f"{self.place}: probs and support differ in length", "write the whole result")
            for outcome, number in zip(lists["support"], lists["probs"]):
                yield path + self.labels(outcome), spell(number)
        elif lists.keys() == {"columns", "index", "data"}:  # pandas
            rows = [row if isinstance(row, list) else [row] for row in data["data"]]
            yield from self._sheet(
                [["", *data["columns"]], *([x, *row] for x, row in zip(data["index"], rows))], path
            )
        elif "rows" in lists and not self.frame.knows("rows"):  # rsa-exact derive
            yield from self._list(lists["rows"], path, depth)
        elif len(lists) == len(data) > 1 and any(isinstance(k, str) and self.frame.variable(k) for k in data):
            if len(set(map(len, lists.values()))) > 1:
                raise RSAError(f"{self.place} has columns of different lengths", "give each row every column")
            yield from self._list([dict(zip(data, row)) for row in zip(*data.values())], path, depth)
        elif hasattr(data, "cells") and hasattr(data, "decimals"):  # a Table of ours
            for key, number in zip(data.cells.keys, data.decimals(30).values()):
                yield path + tuple(zip(data.cells.names, map(label_text, key))), number
        else:
            for key, value in data.items():
                yield from self.entries(value, path + self.labels(key), depth)

    def _list(self, data: Sequence[Any], path: Path, depth: int) -> Iterator[Entry]:
        if data and all(isinstance(item, Mapping) for item in data):
            if any(isinstance(value, Mapping | list | tuple) for item in data for value in item.values()):
                for item in data:
                    yield from self._record(item, path, depth)
            else:
                titles = list(dict.fromkeys(title for item in data for title in item))
                limits.require(
                    len(titles) * len(data), limits.CELLS, f"cells in {self.place}", "verify a part"
                )
                yield from self._sheet([titles, *([item.get(t, "") for t in titles] for item in data)], path)
            return
        shape, flat = [len(data)], list(data)
        while flat and all(isinstance(item, list | tuple) or getattr(item, "ndim", 0) for item in flat):
            if len(set(map(len, flat))) > 1 or len(shape) > _DEEPEST:
                raise RSAError(f"{self.place} has lists of different lengths", "give every row every number")
            shape.append(len(flat[0]))
            flat = [item for row in flat for item in row]
        is_long = len(shape) == 2 and shape[1] == len(self.frame.names) + 1 > 1
        is_array = math.prod(shape) == math.prod(self.frame.shape) and all(is_number(spell(x)) for x in flat)
        if is_long and not is_array:  # rows of labels, each with its number last
            for *labels, number in data:
                yield path + tuple(("", label_text(_frozen(label))) for label in labels), spell(number)
        else:
            yield from self.unlabelled(shape, flat, path)

    def _record(self, record: Mapping[Any, Any], path: Path, depth: int) -> Iterator[Entry]:
        if "probs" in record and "support" in record and len(record) == 2:
            yield from self._mapping(record, path, depth)
            return
        fields = {str(title): value for title, value in record.items()}
        others = [title for title in fields if not self.frame.variable(title)]
        numeric = [t for t in others if _holds_results(fields[t]) or is_number(spell(fields[t]))]
        numbers = fields.pop(self.number_title(numeric))
        for title in sorted(fields):
            path += self.labels(fields[title], title) if title != "exact" else ()
        yield from self.entries(numbers, path, depth)

    def _pandas(self, data: Any, path: Path) -> Iterator[Entry]:
        def labels(index: Any) -> list[Path]:
            titles = [str(name or "") for name in index.names]
            if len(titles) == 1:
                return [self.labels(key, titles[0]) for key in index]
            return [tuple(zip(titles, map(label_text, key))) for key in index]

        def is_default(index: Any) -> bool:
            return type(index).__name__ == "RangeIndex" and index.name is None

        if all(map(is_default, data.axes)):
            yield from self.unlabelled(data.shape, data.to_numpy().flat, path)
        elif data.ndim == 1:
            yield from ((path + key, spell(x)) for key, x in zip(labels(data.index), data.to_numpy()))
        elif data.columns.nlevels > 1 or data.columns.name:
            for column, key in enumerate(labels(data.columns)):
                yield from self._pandas(data.iloc[:, column], path + key)
        else:
            table = data if is_default(data.index) else data.reset_index(allow_duplicates=True)
            titles = [] if table is data else [str(name or "") for name in data.index.names]
            header = [*titles, *map(label_text, data.columns)]
            columns = [table.iloc[:, column].to_numpy() for column in range(len(header))]
            yield from self._sheet([header, *zip(*columns)], path)

    def _sheet(self, lines: Sequence[Sequence[Any]], path: Path) -> Iterator[Entry]:
        from rsa_exact.verifying.sheets import sheet_entries  # which builds on this module

        if lines[0]:
            entries = sheet_entries(self, [list(map(spell, line)) for line in lines])
            yield from ((path + labels, number) for labels, number in entries)


def _holds_results(value: object) -> bool:
    return isinstance(value, Mapping) and "probs" in value


def _frozen(label: Any, depth: int = 0) -> Any:
    """JSON's lists as the tuples that they stand for."""
    if depth > _DEEPEST:
        raise RSAError("a label is nested too deeply", "use a word or a number")
    if isinstance(label, Mapping):
        return {name: _frozen(part, depth + 1) for name, part in label.items()}
    return tuple(_frozen(part, depth + 1) for part in label) if isinstance(label, list | tuple) else label
