"""A program with what people keep around it: packages, data, arguments, and the folders that it may read."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rsa_exact.algebra.literals import DECIMAL
from rsa_exact.support.errors import RSAError, remark, shorten
from rsa_exact.support.files import FilePath, read_decoded
from rsa_exact.webppl import quotas

_BUILT_IN = ("webppl-json", "webppl-csv", "webppl-viz")


class SourceFile(NamedTuple):
    name: str
    text: str


@dataclass(frozen=True)
class Project:
    """Lines are numbered through all the files, of which the program is the last."""

    files: Sequence[SourceFile]
    data: Mapping[str, str] = field(default_factory=dict)  # as JSON
    argv: Sequence[str] = ()
    folders: Sequence[Path] = field(default_factory=lambda: [Path.cwd()])

    @property
    def name(self) -> str:
        return self.files[-1].name

    def place(self, line: int) -> tuple[str, str]:
        """The file and line for people, and the text there."""
        for name, text in self.files:
            if line <= len(lines := text.split("\n")):
                return f"{name}, line {line}", shorten(" ".join(lines[line - 1].split()), 100)
            line -= len(lines)
        return self.name, ""

    def locate(self, name: str) -> Path:
        """A file that the program names: from the working folder, as in WebPPL, or else from its own."""
        paths = [Path(os.path.realpath(folder / name)) for folder in self.folders]
        allowed = [path for path in paths if _is_under(path, self.folders)]
        if found := next(filter(os.path.isfile, allowed), None):
            return found
        if len(allowed) == len(paths):
            raise RSAError(f"cannot read {shorten(name)}: there is no such file", "check the path")
        raise RSAError(
            f"cannot read {shorten(name)}: it is not a file under the working folder or the program's",
            "run from a folder that holds both the program and the file",
        )


def read_project(
    path: FilePath, data: Mapping[str, Any], packages: Sequence[FilePath], argv: Sequence[object]
) -> Project:
    program, folders = _source(path), [Path.cwd(), Path(path).absolute().parent]
    files = list[SourceFile]()
    for package in packages:
        if folder := _package_folder(package, folders[-1]):
            files += _package_files(folder, folders)
    texts = {name: _as_json(name, source) for name, source in data.items()}
    return Project([*files, program], texts, list(map(str, argv)), folders)


def _source(path: FilePath) -> SourceFile:
    text = read_decoded(path, quotas.PROGRAM_BYTES)
    return SourceFile(str(path), text.replace("\r\n", "\n").replace("\r", "\n"))


def _is_under(path: Path, folders: Sequence[Path]) -> bool:
    return any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)) for folder in folders)


def _package_folder(package: FilePath, home: Path) -> Path | None:
    """A folder, or a name that is installed where WebPPL looks."""
    for place in (Path(), home / "node_modules", Path(os.path.expanduser("~/.webppl/node_modules"))):
        if os.path.isfile(place / package / "package.json"):
            return place / package
    if Path(package).name in _BUILT_IN:
        return None
    raise RSAError(f"cannot find the package {package}", "give the folder that has its package.json")


def _package_files(folder: Path, others: Sequence[Path]) -> list[SourceFile]:
    try:
        entry = json.loads(read_decoded(manifest := folder / "package.json")).get("webppl", {})
        paths = [folder / name for name in entry.get("wppl", [])]
    except (AttributeError, TypeError, ValueError, RecursionError):
        example = '{"webppl": {"wppl": ["model.wppl"]}}'
        raise RSAError(f"cannot read {manifest}", f"it should be JSON such as {example}") from None
    if outside := [path for path in paths if not _is_under(path, [folder, *others])]:
        raise RSAError(
            f"{manifest} names {outside[0]}, which is outside the package", "move the file into it"
        )
    if entry.get("headers"):
        remark(f"the headers of {folder} are JavaScript, and were not run")
    return list(map(_source, paths))


def _as_json(name: str, source: Any) -> str:
    """A JSON file, a table in a file or a DataFrame, or plain Python values."""
    if not isinstance(name, str) or not name.replace("$", "_").isidentifier():
        raise RSAError(f"{name!r} cannot be the name of a var", "write NAME=FILE, as in priors=priors.csv")
    is_path = isinstance(source, str | os.PathLike)
    if is_path and Path(source).suffix.lower() == ".json":
        return read_decoded(source)
    if is_path or hasattr(source, "columns"):
        from rsa_exact.tables.sheet import read_sheet

        sheet = read_sheet(source)
        columns = [_fields(title, sheet.column(place)) for place, title in enumerate(sheet.header) if title]
        return f"[{','.join('{' + ','.join(filter(None, row)) + '}' for row in zip(*columns))}]"
    try:
        return json.dumps(source, allow_nan=False, default=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError):
        hint = "give a path, a DataFrame, or lists and dicts of strings, truth values and finite numbers"
        raise RSAError(f"the data {name} cannot be written as JSON", hint) from None


def _fields(title: str, cells: Sequence[str]) -> list[str]:
    """A column as R reads it and hands it on: all numbers, truth values or strings, and without NA."""
    given = set(cells) - {"", "NA"}
    if all(re.fullmatch(f"[-+]?{DECIMAL}", cell) for cell in given):
        texts = {cell: _json_number(cell) for cell in given}
    elif given <= {"TRUE", "FALSE", "True", "False", "true", "false", "T", "F"}:
        texts = {cell: json.dumps(cell[0] in "Tt") for cell in given}
    else:
        texts = {cell: json.dumps(cell) for cell in (*given, "")}
    return [f"{json.dumps(title)}:{texts[cell]}" if cell in texts else "" for cell in cells]


def _json_number(text: str) -> str:
    """JSON has no +1, 007, .5 or 5."""
    sign, whole, fraction, power = re.findall(r"\+?(-?)0*(\d*)\.?(\d*)(.*)", text)[0]
    return f"{sign}{whole or 0}.{fraction or 0}{power}"
