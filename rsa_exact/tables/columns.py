"""Which column plays which role, as the user says with --column."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

from rsa_exact.distributions.labels import composed
from rsa_exact.support.errors import RSAError, unknown


class Columns(dict[str, str]):
    """From role to header. One command's tables share it, and each entry must fit one of them."""

    def __init__(self, headers: Mapping[str, str] | None = None) -> None:
        if not isinstance(headers, Mapping | None):
            raise RSAError("columns must be a dict from role to header", 'as in {"utterance": "word"}')
        super().__init__({role: composed(str(header)) for role, header in (headers or {}).items()})
        self._found: set[str] = set()
        self._roles: list[str] = []
        self._titles: list[str] = []

    def renamed(self, titles: Sequence[str], roles: Collection[str]) -> list[str]:
        """A table's titles, with each of its roles in place of the header that was given for it."""
        if not self:
            return list(titles)
        titles = list(map(composed, titles))
        chosen = {header: role for role, header in self.items() if role in roles and header in titles}
        self._found.update(chosen.values())
        self._roles += roles
        self._titles += titles
        return [chosen.get(t) or (f"other {t}" if is_called(t, *chosen.values()) else t) for t in titles]

    def require_found(self) -> None:
        for role in sorted(self.keys() - self._found):
            if not self._roles:
                raise RSAError("--column names a column of a table, and none is read", "leave it out")
            if role not in self._roles:
                raise unknown("role", role, self._roles, " in --column")
            if list(self.values()).count(self[role]) > 1:
                raise RSAError(f"the column {self[role]} is given two roles", "give each role its own")
            raise unknown("column", self[role], filter(None, self._titles))


@contextmanager
def using(headers: Mapping[str, str] | None) -> Iterator[Columns]:
    """Around the reading of tables. Whoever made a `Columns` checks it, after the last of them."""
    columns = headers if isinstance(headers, Columns) else Columns(headers)
    yield columns
    if columns is not headers:
        columns.require_found()


def is_called(title: str, *words: str) -> bool:
    """Whether the title is one of the words, in any case and number."""
    return title.casefold() in _spellings(words)


def corner_name(title: str) -> str:
    """What runs down, by a corner such as "state \\ utterance"."""
    return re.split(r"\s*[\\/]\s*", title)[0]


@cache
def _spellings(words: tuple[str, ...]) -> set[str]:
    return {word.casefold() + ending for word in words for ending in ("", "s")}
