"""Results in any layout become entries: a number as it was written, under the labels that lead to it."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rsa_exact.distributions.labels import label_text, read_label
from rsa_exact.distributions.space import Positions
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.written import spell

Path: TypeAlias = tuple[tuple[str, str], ...]  # (title, label) pairs; the title is "" where there is none
Entry: TypeAlias = tuple[Path, str]
Layout: TypeAlias = Sequence[tuple[Sequence[str], Sequence[Positions]]]  # each axis's variables and outcomes

_NUMBER_TITLE = re.compile(
    r"(?i)pr?|probs?|probabilit(y|ies)|posterior|prediction|proportion|percent(age)?|%|decimal|value|freq|result"
)
DEEPEST = 40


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
        for labels, number in zip(self.in_order(layout), numbers):
            yield path + labels, spell(number)

    def in_order(self, layout: Layout) -> Iterator[Path]:
        """The labels that the model's order gives to results that have none."""
        layout, axes = [(names, keys) for names, keys in layout if names], self.frame.axes
        if layout:
            order = "; ".join(self._order(names, keys) for names, keys in layout)
            self.note(f"The numbers have no labels, so they were read in the model's order: {order}.")
        paths = [
            [tuple((name, label_text(axes[name][at])) for name, at in zip(names, key)) for key in keys]
            for names, keys in layout
        ]
        return (sum(parts, ()) for parts in itertools.product(*paths))

    def labels(self, key: Any, title: str = "") -> Path:
        """A key's labels: one, or several for the outcome of a joint distribution."""
        text = label_text(frozen(key))
        if self.frame.knows(text) or self.frame.variable(title):
            return ((title, text),)
        if isinstance(key, str) and key[:1] in ("{", "["):
            with suppress(ValueError, RecursionError):
                key = json.loads(key)
        if isinstance(key, Mapping):
            return tuple(sorted((str(name), label_text(frozen(label))) for name, label in key.items()))
        if isinstance(key, list | tuple):
            return tuple(("", label_text(frozen(label))) for label in key)
        parts = [part.strip().rpartition("=") for part in re.split("[,|]", text.strip("()"))]
        if all(self.frame.knows(label) for *_, label in parts):
            return tuple((name.strip(), label.strip()) for name, _, label in parts)
        return ((title, text),)

    def number_title(self, titles: Sequence[str]) -> str:
        """Which of a long table's numeric columns holds the results."""
        agent = getattr(self.frame.expression, "name", "")
        wanted = [self.frame.cells.title.casefold(), agent.casefold()]
        named = [
            title for title in titles if title.casefold() in wanted or _NUMBER_TITLE.fullmatch(title)
        ] or titles
        if len(named) != 1:
            problem = f"several ({shorten(', '.join(named))})" if named else "none"
            raise RSAError(
                f"{self.place} needs one column of numbers, and has {problem}",
                "give the column of results the title prob, and each column of labels its variable's name",
            )
        return named[0]

    def _layouts(self, is_part: bool) -> Iterator[Layout]:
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


def frozen(label: Any, depth: int = 0) -> Any:
    """JSON's lists as the tuples that they stand for, with the numbers in them as numbers."""
    if depth > DEEPEST:
        raise RSAError("a label is nested too deeply", "use a word or a number")
    if isinstance(label, str):
        return read_label(label) if depth else label
    if isinstance(label, Mapping):
        return {name: frozen(part, depth + 1) for name, part in label.items()}
    return tuple(frozen(part, depth + 1) for part in label) if isinstance(label, list | tuple) else label
