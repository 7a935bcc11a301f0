"""The kinds of file that hold results: CSV and TSV, JSON, what WebPPL prints, and .npy."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from rsa_exact.support import files
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.tables.grid import grid_of
from rsa_exact.verifier.entries import Entry, Reading
from rsa_exact.verifier.objects import object_entries
from rsa_exact.verifier.sheets import sheet_entries
from rsa_exact.verifier.written import is_number

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".npy")
_SPACED = re.compile(r'"([^"]*)"|(\S+)')


def file_entries(reading: Reading, path: files.FilePath) -> Iterator[Entry]:
    if os.fspath(path).lower().endswith(".npy"):
        return object_entries(reading, _array(path))
    whole = files.read_decoded(path)
    text = whole.strip()
    if os.fspath(path).lower().endswith((".json", ".jsonl")) or re.match(r'\{\s*"|\[\s*[-\[{"0-9]', text):
        return object_entries(reading, _json(text, path))
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if lines[:1] == ["Marginal:"]:  # WebPPL's printed distribution
        pairs = [line.rpartition(" : ") for line in lines[1:] if line != "undefined"]
        return ((reading.labels(_json(outcome, path)), number) for outcome, _, number in pairs)
    if lines and not any(
        re.search("[,;|\t]", line) for line in lines
    ):  # as numpy.savetxt and write.table write
        rows = [[quoted or bare for quoted, bare in _SPACED.findall(line)] for line in lines]
        if all(len(row) == 1 for row in rows[1:]) and not is_number(lines[0]):
            rows = rows[1:] or rows  # one column, under a title
        return sheet_entries(reading, rows)
    grid = grid_of(whole, path)
    return sheet_entries(reading, [list(map(grid.decimal, line.cells)) for line in grid.lines])


def _array(path: files.FilePath) -> Any:
    import tokenize

    import numpy as np

    files.read_bytes(path)
    try:  # mapped, so that a header cannot claim more memory than the file has
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError, SyntaxError, TypeError, OSError, tokenize.TokenError) as error:
        raise RSAError(
            f"cannot read {path}: {shorten(str(error))}", "save an array of floats with numpy.save"
        ) from None
    if array.dtype.kind not in "fiu":
        raise RSAError(f"{path} holds {array.dtype.name}", "save an array of floats with numpy.save")
    return np.array(array)


def _json(text: str, path: files.FilePath) -> Any:
    """The value, or a list of the values in JSON Lines. Numbers keep their spelling."""

    def distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise RSAError(f"{path} has the key {shorten(key)} twice in one object", "keep one of them")
            found[key] = value
        return found

    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=distinct)
    text = text.removesuffix("undefined").rstrip()  # WebPPL ends with the value of its last statement
    values, at = list[Any](), 0
    try:
        while at < len(text) or not values:
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            while text[at : at + 1].isspace():
                at += 1
    except json.JSONDecodeError as error:
        raise RSAError(
            f"{path}, line {error.lineno}, column {error.colno} is not JSON: {error.msg}",
            "write it with a JSON library: comments, single quotes and trailing commas are not allowed",
        ) from None
    except RecursionError:
        raise RSAError(f"{path} is nested too deeply", "nest it one level for each variable") from None
    return values[0] if len(values) == 1 else values
