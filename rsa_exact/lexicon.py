"""A model from a lexicon file: utterances down, states across, and an optional prior row and cost column."""

from __future__ import annotations

from flint import fmpq

from rsa_exact.algebra.nodes import ONE, ZERO
from rsa_exact.errors import RSAError, shorten
from rsa_exact.files import FilePath, Grid, Line, read_grid
from rsa_exact.labels import Label, label_key, quoted, read_label
from rsa_exact.model.model import Model
from rsa_exact.model.priors import require_cells

_TRUTH = {"true": ONE, "false": ZERO}
_LAYOUT = "a lexicon has states across, utterances down, and optionally a prior row and a cost column"


def read_lexicon(path: FilePath) -> Model:
    grid = read_grid(path)
    header, *lines = grid.lines
    if not lines:
        raise RSAError(f"{path} has a header and no utterances", _LAYOUT)
    require_cells(len(lines) * len(header.cells))
    has_corner = not header.cells[0] or any(len(line.cells) != len(header.cells) + 1 for line in lines)
    titles = header.cells[1:] if has_corner else header.cells  # R's write.table leaves the corner out
    labels = _labels(grid, [(header.number, title) for title in titles], "state")
    costs = [column for column, title in enumerate(titles) if title.casefold() in ("cost", "costs")]
    states = {column: label for column, label in enumerate(labels) if column not in costs}
    priors = [line for line in lines if line.cells[0].casefold() in ("prior", "priors")]
    lines = [line for line in lines if line not in priors]
    if len(costs) > 1 or len(priors) > 1 or not states or not lines:
        problem = (
            "two cost columns"
            if costs[1:]
            else "two prior rows"
            if priors[1:]
            else "no state or no utterance"
        )
        raise RSAError(f"{path} has {problem}", _LAYOUT)
    if any(title.casefold() == "prior" for title in titles) or any(
        x.cells[0].casefold() == "cost" for x in lines
    ):
        raise RSAError(f"{path} has a prior column or a cost row: is it the wrong way round?", _LAYOUT)
    numbers: dict[str, fmpq | None] = {}

    def cell(line: Line, column: int) -> fmpq:
        if len(line.cells) > len(titles) + 1:
            raise RSAError(
                f"{path}, line {line.number} has more cells than the header", "quote any decimal comma"
            )
        text = line.cells[column + 1] if column + 1 < len(line.cells) else ""
        if text not in numbers:
            numbers[text] = _TRUTH.get(text.casefold(), grid.number(text))
        number = ZERO if column in costs and not text else numbers[text]
        if number is None or (number < ZERO and column not in costs):
            problem = "is empty" if not text else f"is {shorten(text)!r}" if number is None else "is negative"
            raise RSAError(
                f"{path}, line {line.number}: the cell for {line.cells[0]} and {titles[column]} {problem}",
                "a cell is a decimal, a fraction, a percentage, true or false; write 0 for false",
            )
        return number

    utterances = _labels(grid, [(line.number, line.cells[0]) for line in lines], "utterance")
    truth = {
        u: {state: _crisp(cell(line, c)) for c, state in states.items()} for u, line in zip(utterances, lines)
    }
    return Model(
        world={
            "state": {state: cell(priors[0], column) if priors else 1 for column, state in states.items()}
        },
        utterances=utterances,
        meaning=_Lookup(truth),
        cost={u: cell(line, costs[0]) for u, line in zip(utterances, lines)} if costs else None,
    )


class _Lookup:
    """A meaning that pickles."""

    def __init__(self, truth: dict[Label, dict[Label, bool | fmpq]]) -> None:
        self.truth = truth

    def __call__(self, utterance: Label, state: Label) -> bool | fmpq:
        return self.truth[utterance][state]


def _crisp(number: fmpq) -> bool | fmpq:
    return True if number == ONE else number if number else False


def _labels(grid: Grid, cells: list[tuple[int, str]], kind: str) -> list[Label]:
    labels = {}
    for line, text in cells:
        label = read_label(grid.decimal(text))
        if kind == "state" and not text:
            raise RSAError(f"{grid.path}, line {line}: a column has no state above it", _LAYOUT)
        if label_key(label) in labels:
            raise RSAError(
                f"{grid.path}, line {line}: the {kind} {quoted(label)} is there twice", "keep one of them"
            )
        labels[label_key(label)] = label
    return list(labels.values())
