"""Results on a query's grid, from a Python object, a table, JSON, what WebPPL prints, or .npy."""

from __future__ import annotations

import json
import os
import re
import tokenize
from collections.abc import Iterable
from typing import Any

import numpy as np

from rsa_exact.support import files
from rsa_exact.support.errors import RSAError, shorten
from rsa_exact.tables.entries import Entry, Reading
from rsa_exact.tables.layouts import sheet_block
from rsa_exact.tables.matching import Results, matched
from rsa_exact.tables.objects import object_entries
from rsa_exact.tables.sheet import is_workbook, text_sheet, workbook_sheet

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".npy", *files.WORKBOOKS)


def read_results(reading: Reading, results: Any) -> Results:
    read = _file_entries if isinstance(results, str | os.PathLike) else object_entries
    return matched(reading, reading.gathered(read(reading, results)))


def _file_entries(reading: Reading, path: files.FilePath, /) -> Iterable[Entry]:
    name = os.fspath(path).lower()
    if name.endswith(".npy"):
        return object_entries(reading, _array(path))
    if is_workbook(path):
        return [((), sheet_block(reading, workbook_sheet(path)))]
    text = files.read_decoded(path)
    if re.search(r"\bdist:? \{", text[:1000]):
        raise RSAError(
            f"{path} has WebPPL's print-out of a distribution, which hides its probabilities",
            "print it with console.log(JSON.stringify(...))",
        )
    if name.endswith((".json", ".jsonl")) or re.match(r'\s*(\{\s*"|\[\s*[-\[{"0-9])', text):
        return object_entries(reading, _json(text.strip(), path))
    if printed := re.match(r"(?:\s*#.*\n)*\s*Marginal:\s", text):  # WebPPL's display
        lines = [line for line in map(str.strip, text[printed.end() :].splitlines()) if line[:1] not in "#"]
        pairs = [line.rpartition(" : ") for line in lines if line != "undefined"]
        return ((reading.labels(_json(outcome, path)), number) for outcome, _, number in pairs)
    return [((), sheet_block(reading, text_sheet(text, path)))]


def _array(path: files.FilePath) -> Any:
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
