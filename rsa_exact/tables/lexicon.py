"""A model from a lexicon file: utterances down, states across, and an optional prior row and cost column."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress

from flint import fmpq

from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.distributions.labels import Label, label_key, quoted, read_label
from rsa_exact.model.model import Model
from rsa_exact.model.priors import require_cells
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.support.files import FilePath, read_decoded
from rsa_exact.tables.grid import Grid, grid_of

_TRUTH = {"true": ONE, "false": ZERO}
_NOTES = ("note", "remark", "comment", "gloss", "description")
_LAYOUT = "a lexicon has states across, utterances down, and optionally a prior row and a cost column"


def read_lexicon(path: FilePath, columns: Mapping[str, str] | None = None) -> Model:
    sheet = _Sheet(grid_of(read_decoded(path), path))
    if any(_is(sheet.titles[c], "prior") for c in sheet.columns) or any(
        _is(sheet.names[r], "cost") for r in sheet.rows
    ):
        raise RSAError(f"{path} has a prior column or a cost row: is it the wrong way round?", _LAYOUT)
    costs = [column for column in sheet.columns if _is(sheet.titles[column], "cost")]
    priors = [row for row in sheet.rows if _is(sheet.names[row], "prior")]
    if len(costs) > 1 or len(priors) > 1:
        raise RSAError(f"{path} has two {'cost columns' if costs[1:] else 'prior rows'}", _LAYOUT)
    states = sheet.states([column for column in sheet.columns if column not in costs])
    utterances = sheet.utterances([row for row in sheet.rows if row not in priors])
    truth = {
        utterance: {state: _crisp(sheet.weight(row, column)) for column, state in states.items()}
        for row, utterance in utterances.items()
    }
    prior = {state: sheet.weight(priors[0], column) if priors else 1 for column, state in states.items()}
    return Model(
        world={"state": prior},
        utterances=list(truth),
        meaning=_Lookup(truth),
        cost={u: sheet.number(row, costs[0], ZERO) for row, u in utterances.items()} if costs else None,
    )


class _Sheet:
    """A grid's labelled rows and columns, without its notes and totals."""

    def __init__(self, grid: Grid) -> None:
        self.grid, (self.header, *self.lines) = grid, grid.lines
        self.read = cache(lambda text: _TRUTH.get(text.casefold(), grid.number(text)))
        self.titles = self.header.cells
        if not self.lines:
            raise RSAError(f"{grid.path} has a header and no utterances", _LAYOUT)
        require_cells(len(self.lines) * (len(self.titles) - 2))
        if self.titles[0] and all(len(line.cells) == len(self.titles) + 1 for line in self.lines):
            self.titles = ["", *self.titles]  # R's write.table leaves the corner out
        for line in self.lines:
            if any(line.cells[len(self.titles) :]):
                raise RSAError(
                    f"{grid.path}, line {line.number} has more cells than the header",
                    "give each column a title, and quote any decimal comma",
                )
        self.rows, self.columns = list(range(len(self.lines))), list(range(len(self.titles)))
        worded = [column for column in self.columns if self._is_worded(column)]
        labels = next((c for c in worded if c == 0 or _is(self.titles[c], "", "utterance")), 0)
        self.names = [self.text(row, labels) for row in self.rows]
        notes = {column for column in worded if _is(self.titles[column], *_NOTES)}
        self.columns = [column for column in self.columns if column != labels and column not in notes]
        self._drop_totals()

    def text(self, row: int, column: int) -> str:
        cells = self.lines[row].cells
        return cells[column] if column < len(cells) else ""

    def number(self, row: int, column: int, if_empty: fmpq | None = None) -> fmpq:
        text = self.text(row, column)
        number = self.read(text) if text else if_empty
        if number is None:
            raise self._bad_cell(row, column, f"is {shorten(text)!r}" if text else "is empty")
        return number

    def weight(self, row: int, column: int) -> fmpq:
        if (number := self.number(row, column)) < ZERO:
            raise self._bad_cell(row, column, "is negative")
        return number

    def states(self, columns: Sequence[int]) -> dict[int, Label]:
        if not all(self.titles[column] for column in columns):
            raise RSAError(
                f"{self.grid.path}, line {self.header.number}: a column has no state above it", _LAYOUT
            )
        return self._labels("state", [(c, self.header.number, self.titles[c]) for c in columns])

    def utterances(self, rows: Sequence[int]) -> dict[int, Label]:
        return self._labels("utterance", [(row, self.lines[row].number, self.names[row]) for row in rows])

    def _labels(self, kind: str, cells: Sequence[tuple[int, int, str]]) -> dict[int, Label]:
        if not cells:
            raise RSAError(f"{self.grid.path} has no {kind}", _LAYOUT)
        labels, seen = {}, set()
        for place, line, text in cells:
            labels[place] = label = read_label(self.grid.decimal(text))
            if label_key(label) in seen:
                raise RSAError(
                    f"{self.grid.path}, line {line}: the {kind} {quoted(label)} is there twice",
                    f"give each {kind} a label of its own; {_LAYOUT}",
                )
            seen.add(label_key(label))
        return labels

    def _is_worded(self, column: int) -> bool:
        texts = (self.text(row, column) for row in self.rows)
        return any(text and self.read(text) is None for text in texts)

    def _drop_totals(self) -> None:
        """A last row or column called "total" goes if it is one. The prior and the costs may count in it."""

        def numbers(row: int) -> list[fmpq]:
            return [self.read(self.text(row, column)) or ZERO for column in self.columns]

        if len(self.rows) > 2 and _is(self.names[-1], "total", "sum"):
            *body, totals = map(numbers, self.rows)
            filled = [bool(self.text(self.rows[-1], column)) for column in self.columns]
            totals, *body = [list(compress(row, filled)) for row in (totals, *body)]
            if _adds_up(totals, body, [_is(name, "prior") for name in self.names]):
                self._require_plain_total(self.names[-1], totals)
                self.rows.pop()
        if len(self.columns) > 2 and _is(self.titles[self.columns[-1]], "total", "sum"):
            *parts, sums = zip(*map(numbers, self.rows))
            if _adds_up(sums, parts, [_is(self.titles[column], "cost") for column in self.columns]):
                self._require_plain_total(self.titles[self.columns[-1]], sums)
                self.columns.pop()

    def _require_plain_total(self, label: str, totals: Sequence[fmpq]) -> None:
        if all(total in (ZERO, ONE) for total in totals):
            raise RSAError(
                f"{self.grid.path}: {label} could be a sum of the other cells, or a label like any other",
                "remove it if it is a sum, and otherwise move it from the last place",
            )

    def _bad_cell(self, row: int, column: int, problem: str) -> RSAError:
        place = f"{self.grid.path}, line {self.lines[row].number}"
        return RSAError(
            f"{place}: the cell for {shorten(self.names[row])} and {shorten(self.titles[column])} {problem}",
            "a cell is a decimal, a fraction, a percentage, true or false; write 0 for false",
        )


class _Lookup:
    """A meaning that pickles."""

    def __init__(self, truth: dict[Label, dict[Label, bool | fmpq]]) -> None:
        self.truth = truth

    def __call__(self, utterance: Label, state: Label) -> bool | fmpq:
        return self.truth[utterance][state]


def _is(title: str, *words: str) -> bool:
    """Whether the title is one of the words, in any case and number."""
    return any(title.casefold() in (word, word and word + "s") for word in words)


def _adds_up(totals: Sequence[fmpq], parts: Sequence[Sequence[fmpq]], optional: Sequence[bool]) -> bool:
    """Whether each total is the sum of the parts, to the two digits that a sheet may show."""
    choices = [parts, [part for part, skipped in zip(parts, optional) if not skipped]]
    return any(
        all(abs(sum(terms, -total)) * 20 <= abs(total) for total, *terms in zip(totals, *chosen))
        for chosen in choices
    )


def _crisp(number: fmpq) -> bool | fmpq:
    return True if number == ONE else number if number else False
