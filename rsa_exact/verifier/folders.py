"""The games as files for code in another language, and a folder of its results."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rsa_exact.query.answers import answer
from rsa_exact.render.answers import answer_csv, answer_json, as_csv
from rsa_exact.render.document import Document
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError
from rsa_exact.tables.results import SUFFIXES
from rsa_exact.verifier.games import GAMES
from rsa_exact.verifier.report import Fault, Report
from rsa_exact.verifier.verify import verify

_DIGITS = 20


def write_games(folder: files.FilePath, query: str, format: str) -> None:
    """It writes nothing if that would replace a file with different contents."""
    contents = {
        Path(folder, f"{name}.{format}"): f"{text if isinstance(text, str) else json.dumps(text, indent=1)}\n"
        for name, text in _contents(query, format == "json")
    }
    for path, text in contents.items():
        if path.exists() and files.read_bytes(path, ours=True) != text.encode():
            raise RSAError(f"{path} exists, with other contents", "choose a new folder, or remove that file")
    try:
        Path(folder, "answers").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RSAError(f"cannot make the folder {folder}: {error.strerror}", "choose another") from None
    for path, text in contents.items():
        if not path.exists():
            files.write(path, text.encode())


def verify_folder(
    folder: files.FilePath, query: str, tolerance: object = None, columns: Mapping[str, str] | None = None
) -> dict[str, Report]:
    found = {
        name: [path for suffix in SUFFIXES if (path := Path(folder, name + suffix)).is_file()]
        for name in GAMES
    }
    if missing := [name for name, paths in found.items() if not paths]:
        raise RSAError(
            f"{folder} has no results for {', '.join(missing)}",
            f"save them as {missing[0]}.csv, .json or .npy; where your code fails, write NaN in each cell",
        )
    for first, *others in found.values():
        if others:
            raise RSAError(f"{first} and {others[0]} are for the same game", "keep one of them")
    return {
        name: verify(GAMES[name].game.model(), query, path, tolerance=tolerance, columns=columns)
        for name, (path,) in found.items()
    }


def overview(reports: Mapping[str, Report]) -> Document:
    """A line for each game, and the report that best shows the most common cause."""
    counts = Counter(_called(fault) for report in reports.values() for fault in report.slips)
    rows = []
    for name, report in reports.items():
        cause = max(map(_called, report.slips), key=counts.__getitem__, default="")
        rows.append([name, report.verdict, report.max_error, cause, GAMES[name].tests])
    document = Document().table(["game", "verdict", "error", "cause", "it tests"], rows)
    wrong = [name for name, report in reports.items() if not report]
    if not wrong:
        return document.paragraph(f"All {len(reports)} games agree.")
    shown = max(wrong, key=lambda name: sum(counts[_called(fault)] for fault in reports[name].slips[:1]))
    return document.heading(shown).extend(reports[shown].document)


def _called(fault: Fault) -> str:
    return fault.cause or f"{fault.level} {fault.part}"


def _contents(query: str, is_json: bool) -> Iterator[tuple[str, Any]]:
    index = [
        {"game": name, "alpha": game.alpha, "query": query, "tests": tests}
        for name, (game, tests, _) in GAMES.items()
    ]
    yield "index", index if is_json else as_csv([list(index[0]), *(list(row.values()) for row in index)])
    for name, (game, *_) in GAMES.items():
        cells = answer(game.model(), query)
        fields = {"states": game.states, "utterances": game.utterances, **game._asdict()}
        yield name, {**fields, "prior": game.rows()[-1][1:-1]} if is_json else as_csv(game.rows())
        yield f"answers/{name}", (answer_json if is_json else answer_csv)(cells, _DIGITS)
