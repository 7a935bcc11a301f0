"""Models by name. Each file states one paper's model as `model`, and how to use it as `ENTRIES`."""

from __future__ import annotations

import csv
import importlib
import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rsa_exact.model.model import Model

ITEMS = ("book", "coffee-maker", "headphones", "laptop", "sweater", "watch")
TEXTBOOK = "Scontras, Tessler & Franke, Probabilistic language understanding"

LITERATURE = (
    *("reference-game", "scalar", "knowledge", "hyperbole", "irony", "politeness", "m-implicature"),
    *("disjunction", "every-not", "overinformative", "comparison-class"),
)
_FILES = {
    "scope": "scope",
    "scope-qud": "scope",
    "metaphor": "metaphor",
    **{f"expensive-{item}": "expensive" for item in ITEMS},
    "exhaustivity": "exhaustivity",
    "generics": "generics",
    **{name: name.replace("-", "_") for name in LITERATURE},
}
NAMES = tuple(_FILES)


class Entry(NamedTuple):
    model: Callable[..., Model]
    about: str  # one line
    source: str
    settings: Mapping[str, Any]  # the source's own, as --set takes them
    query: str  # one to try


def entry(name: str) -> Entry:
    found: Entry = importlib.import_module(f"{__name__}.{_FILES[name]}").ENTRIES[name]
    return found


def data(name: str) -> list[dict[str, str]]:
    """The rows of a file under data/, whose README.md has the credits."""
    return list(csv.DictReader((pkgutil.get_data(__name__, f"data/{name}") or b"").decode().splitlines()))
