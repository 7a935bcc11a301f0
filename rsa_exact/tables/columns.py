"""Which column plays which role, as the user says with --column."""

from __future__ import annotations

from collections.abc import Mapping

from rsa_exact.support.errors import RSAError, unknown


class Columns(dict[str, str]):
    """From role to header. One command's tables share it, and each entry must fit one of them."""

    def __init__(self, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(headers or {})
        self.found: set[str] = set()
        self.roles_seen: list[str] = []
        self.headers_seen: list[str] = []

    def require_found(self) -> None:
        for role in sorted(self.keys() - self.found):
            if not self.roles_seen:
                raise RSAError("--column names a column of a table, and none is read", "leave it out")
            if role not in self.roles_seen:
                raise unknown("role", role, self.roles_seen, " in --column")
            raise unknown("column", self[role], filter(None, self.headers_seen))
