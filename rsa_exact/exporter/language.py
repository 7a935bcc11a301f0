"""A language's table, read from languages/, and the names and quotations that are safe in it."""

from __future__ import annotations

import json
import re
import string
import tomllib
import unicodedata
from functools import cache
from importlib import resources
from typing import Any

from rsa_exact.support.errors import unknown

LANGUAGES = ("numpy", "jax", "r", "stan", "js")


class _Template(string.Template):
    idpattern = r"[a-z]+(?:\.[a-z]+)?"


class Language:
    """numpy.toml says what each entry of a table is for."""

    def __init__(self, name: str) -> None:
        if name not in LANGUAGES:
            raise unknown("language", name, LANGUAGES)
        self.name, table = name, _table(name)
        self.templates: dict[str, str] = table["templates"]
        self.helpers: dict[str, str] = table["helpers"]
        self.origin: int = table["origin"]
        self.has_indices = bool(self.templates["index"])
        self.reserved = {*table["reserved"].split(), *self.helpers}

    def __call__(self, template: str, /, **parts: object) -> str:
        """Each line of a part is indented as the template's line is. A part alone on a line may be empty."""
        lines, is_block = [], "\n" in self.templates[template]
        for line in self.templates[template].splitlines():
            text = _Template(line).substitute(parts)
            margin = line.removesuffix(line.lstrip())
            if text.strip() or not line:
                lines.append(re.sub("\n(?!\n)", f"\n{margin}", text.rstrip(" ") if is_block else text))
        return "\n".join(lines)

    def literal(self, value: Any) -> str:
        """Of what JSON holds. It is ASCII, on one line, and does not end a page's script."""
        if self.name in ("numpy", "jax"):
            return ascii(value)
        if self.name != "r":
            return re.sub("<(?=[/!])", r"\\u003c", json.dumps(value))
        if value is None or isinstance(value, bool | int | float):
            return {"None": "NA", "True": "TRUE", "False": "FALSE"}.get(repr(value), repr(value))
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        text = re.sub("[\0\ud800-\udfff]", "\ufffd", text)  # which R's strings cannot hold
        return '"' + re.sub(r'[^ -~]|["\\]', lambda found: f"\\U{{{ord(found[0]):x}}}", text) + '"'


class Names:
    """Identifiers near to the model's own names, which clash with no reserved word and no other."""

    def __init__(self, reserved: set[str]) -> None:
        self.reserved, self.taken = reserved, set[str]()
        self.counts: dict[str, int] = {}

    def fresh(self, wanted: str) -> str:
        stem = "_".join(re.findall("[A-Za-z0-9]+", "".join(map(_in_ascii, wanted))))[:40].rstrip("_")
        stem = stem if stem[:1].isalpha() else f"x{stem}"
        name = stem + "_" * (stem in self.reserved)
        while name in self.taken:
            self.counts[stem] = self.counts.get(stem, 1) + 1
            name = f"{stem}_{self.counts[stem]}"
        self.taken.add(name)
        return name


def _in_ascii(character: str) -> str:
    """A Greek letter is spelled out, an accent is dropped, and a prime is named."""
    if (name := unicodedata.name(character, "")).startswith("GREEK") and " WITH " not in name:
        return name.split()[-1].lower().replace("lamda", "lambda")
    return "_prime" if character == "'" else unicodedata.normalize("NFKD", character)[0]


@cache
def _table(name: str) -> dict[str, Any]:
    path = resources.files(__package__) / "languages" / f"{name}.toml"
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    base = _table(table["extends"]) if "extends" in table else {}
    return base | table | {part: base.get(part, {}) | table[part] for part in ("templates", "helpers")}
