"""A model from a lexicon: wide either way up, or long, and optionally with a prior and costs."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.distributions.labels import Values, composed, label_text, quoted, read_label
from rsa_exact.model.model import Model
from rsa_exact.model.priors import require_cells
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.support.files import FilePath
from rsa_exact.tables.columns import corner_name, is_called
from rsa_exact.tables.meaning import Meaning, cell_number, row_weights
from rsa_exact.tables.sheet import GAP, MADE_UP, Sheet, read_sheet

_ROLES = ("utterance", "state", "meaning")
_NOTES = ("note", "remark", "comment", "gloss", "description")
_LAYOUT = (
    "a lexicon has utterances down and states across, unless its corner says state; "
    "or the columns utterance, state and meaning, which --column ROLE=HEADER can name"
)


class _Matrix(NamedTuple):
    """A lexicon with its states across, whatever its layout in the file."""

    sheet: Sheet
    names: list[str]  # of the rows
    line: Callable[[int, int], int]  # of the cell in a row and a column

    def bad_cell(self, row: int, column: int, text: str) -> RSAError:
        problem = "negative" if cell_number(text) else repr(shorten(text)) if text else "empty"
        return RSAError(
            f"{self.sheet.place}, line {self.line(row, column)}: the cell for {shorten(self.names[row])} "
            f"and {shorten(self.sheet.header[column])} is {problem}",
            "a cell is a decimal, a fraction, a percentage, true or false; write 0 for false",
        )


def read_lexicon(path: FilePath, columns: Mapping[str, str] | None = None) -> Model:
    sheet = read_sheet(path, columns, (*_ROLES, "prior", "cost"))
    if not sheet.rows:
        raise RSAError(f"{path} has a header and no utterances", _LAYOUT)
    is_long = sheet.find("meaning") or None not in map(sheet.find, ("utterance", "state"))
    return _model(_without_totals(_pivoted(sheet) if is_long else _wide(sheet)))


def _model(matrix: _Matrix) -> Model:
    sheet, names, _ = matrix
    if sheet.find("prior") is not None or any(is_called(name, "cost") for name in names):
        raise RSAError(
            f"{sheet.place} has prior for a state or cost for an utterance: is it the wrong way round?",
            _LAYOUT,
        )
    costs = [column for column, title in enumerate(sheet.header) if is_called(title, "cost")]
    priors = [row for row, name in enumerate(names) if is_called(name, "prior")]
    if len(costs) > 1 or len(priors) > 1:
        raise RSAError(f"{sheet.place} has two {'cost columns' if costs[1:] else 'prior rows'}", _LAYOUT)
    across = [column for column in range(len(sheet.header)) if column not in costs]
    down = [row for row in range(len(names)) if row not in priors]
    require_cells(len(across) * len(down))
    states = _labels("state", [sheet.header[column] for column in across], sheet.place)
    utterances = _labels("utterance", [names[row] for row in down], sheet.place)
    rows, weights = sheet.with_columns(across).rows, array("d")

    def number(row: int, column: int, text: str) -> fmpq:
        if (value := cell_number(text)) is None or (value < 0 and column not in costs):
            raise matrix.bad_cell(row, column, text)
        return value

    def numbers(row: int) -> list[fmpq]:
        return [number(row, column, text) for column, text in zip(across, rows[row].split(GAP))]

    for row in down:
        try:
            weights += row_weights(rows[row])
        except ValueError:
            numbers(row)  # names the cell
            raise
    paid = sheet.column(costs[0]) if costs else []
    cost = {u: number(row, costs[0], paid[row] or "0") for row, u in zip(down, utterances)} if costs else None
    return Model(
        world={"state": dict(zip(states.labels, numbers(priors[0]))) if priors else states.labels},
        utterances=utterances.labels,
        meaning=Meaning(utterances, states, [rows[row] for row in down], weights),
        cost=cost,
    )


def _labels(kind: str, texts: Sequence[str], place: str) -> Values:
    if not texts:
        raise RSAError(f"{place} has no {kind}", _LAYOUT)
    values = Values(kind)
    for position, label in enumerate(map(read_label, map(composed, texts))):
        if values.include(label) != position:
            raise RSAError(f"{place}: the {kind} {quoted(label)} is there twice", _LAYOUT)
    return values


def _wide(sheet: Sheet) -> _Matrix:
    def is_worded(column: int) -> bool:
        return any(text and cell_number(text) is None for text in sheet.column(column))

    if _has_row_numbers(sheet):
        sheet = sheet.with_columns(range(1, len(sheet.header)))
    titles = [corner_name(sheet.header[0]), *sheet.header[1:]]
    titled = (c for c, title in enumerate(titles) if is_called(title, "utterance", "state"))
    labels = next((c for c in titled if not c or is_worded(c) or not is_worded(0)), None)
    if labels is None:
        labels = next((c for c, title in enumerate(titles) if not (c and title) and is_worded(c)), 0)
    notes = [c for c, title in enumerate(titles) if is_called(title, *_NOTES) and is_worded(c)]
    names, is_turned = sheet.column(labels), is_called(titles[labels], "state")
    sheet = sheet.with_columns([c for c in range(len(titles)) if c != labels and c not in notes])
    if not all(sheet.header):
        kind = "utterance" if is_turned else "state"
        raise RSAError(f"{sheet.place}: a column has no {kind} above it", _LAYOUT)
    if not is_turned:
        return _Matrix(sheet, names, lambda row, _: sheet.lines[row])
    rows = list(map(GAP.join, sheet.columns(range(len(sheet.header)))))
    turned = Sheet(sheet.place, names, rows, range(len(rows)))
    return _Matrix(turned, sheet.header, lambda _, column: sheet.lines[column])


def _has_row_numbers(sheet: Sheet) -> bool:
    """Whether R or pandas has numbered the rows, in front of the column of labels."""
    corner, *titles = sheet.header
    if not (titles and (MADE_UP.fullmatch(corner) or corner in ("X", "index"))):
        return False
    answers = ("", "yes", "no", "y", "n", "t", "f", "x", "na", "nan")
    words = (cell_number(text) is None and text.casefold() not in answers for text in sheet.column(1))
    is_labelled = any(is_called(title, "utterance", "state") for title in titles) or all(words)
    return is_labelled and all(map(str.isdigit, sheet.column(0)))


def _pivoted(sheet: Sheet) -> _Matrix:
    """A long lexicon. One that lists nothing false may leave the false pairs out."""
    places = {role: index for role in (*_ROLES, "cost", "prior") if (index := sheet.find(role)) is not None}
    if missing := [role for role in _ROLES if role not in places]:
        raise RSAError(
            f"{sheet.place} is a long lexicon with no column called {missing[0]}",
            f"say which it is, with --column {missing[0]}=HEADER",
        )
    last = [sheet.rows[-1].split(GAP)[places[role]] for role in ("utterance", "state")]
    if "" in last and is_called(sheet.rows[-1].strip(GAP).split(GAP)[0], "total", "sum") and sheet.rows[1:]:
        sheet = replace(sheet, rows=sheet.rows[:-1])
    parts = {role: sheet.column(index) for role, index in places.items()}
    for role in ("utterance", "state"):
        spelled = {text: label_text(read_label(composed(text))) for text in set(parts[role])}  # 1.0 is 1
        parts[role] = list(map(spelled.__getitem__, parts[role]))
        if "" in spelled:
            line = sheet.lines[parts[role].index("")]
            raise RSAError(f"{sheet.place}, line {line} has no {role}", "fill it in")
    utterances, states, meanings = map(parts.__getitem__, _ROLES)
    require_cells(len(set(utterances)) * (len(header := dict.fromkeys(states)) - 1))
    cells: dict[str, dict[str, str]] = {utterance: {} for utterance in dict.fromkeys(utterances)}
    for line, utterance, state, text in zip(sheet.lines, utterances, states, meanings):
        if state in cells[utterance]:
            raise RSAError(f"{sheet.place}, line {line}: {utterance} and {state} are there twice", "keep one")
        cells[utterance][state] = text
    extras = [
        *((line, u, "cost", text) for line, u, text in zip(sheet.lines, utterances, parts.get("cost", ()))),
        *((line, "prior", s, text) for line, s, text in zip(sheet.lines, states, parts.get("prior", ()))),
    ]
    for line, name, title, text in extras:
        header[title] = None
        if text and cell_number(cells.setdefault(name, {}).setdefault(title, text)) != cell_number(text):
            what = f"cost of {name}" if title == "cost" else f"prior of {title}"
            raise RSAError(
                f"{sheet.place}, line {line}: the {what} differs from an earlier line's", "give one"
            )
    lists_false = any(cell_number(text) == ZERO for text in set(meanings))
    rows = []
    for name, row in cells.items():
        unlisted = "" if lists_false or is_called(name, "prior") else "0"
        rows.append(GAP.join([row.get(title, unlisted) for title in header]))
    pivot, names = Sheet(sheet.place, list(header), rows, range(len(rows))), list(cells)

    def line_of(row: int, column: int) -> int:
        likeness = [(u == names[row]) + (s == pivot.header[column]) for u, s in zip(utterances, states)]
        return sheet.lines[likeness.index(max(likeness))]

    return _Matrix(pivot, names, line_of)


def _without_totals(matrix: _Matrix) -> _Matrix:
    """A last row or column called "total" goes if it is one. The prior and the costs may count in it."""
    sheet, names, line = matrix

    def is_total(labels: Sequence[str], parts: Callable[[], Sequence[Sequence[str]]], optional: str) -> bool:
        if len(labels) < 3 or not is_called(labels[-1], "total", "sum"):
            return False
        texts = parts()
        *terms, totals = ([cell_number(text) or ZERO for text in compress(part, texts[-1])] for part in texts)
        without = [term for term, label in zip(terms, labels) if not is_called(label, optional)]
        adds_up = any(  # to the two digits that a sheet may show
            all(abs(sum(cells, -total)) * 20 <= abs(total) for total, *cells in zip(totals, *chosen))
            for chosen in (terms, without)
        )
        if adds_up and all(total in (ZERO, ONE) for total in totals):
            raise RSAError(
                f"{sheet.place}: {labels[-1]} could be a sum of the other cells, or a label like any other",
                "remove it if it is a sum, and otherwise move it from the last place",
            )
        return adds_up

    if is_total(names, lambda: [row.split(GAP) for row in sheet.rows], "prior"):
        sheet, names = replace(sheet, rows=sheet.rows[:-1]), names[:-1]
    if is_total(sheet.header, lambda: list(sheet.columns(range(len(sheet.header)))), "cost"):
        sheet = sheet.with_columns(range(len(sheet.header) - 1))
    return _Matrix(sheet, names, line)
