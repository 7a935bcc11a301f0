"""Certificates of earlier versions, rewritten as the checker reads them today. None of this is trusted."""

from __future__ import annotations

from typing import Any


def upgraded(certificate: dict[str, Any]) -> dict[str, Any]:
    """What is malformed is left for the checker to refuse."""
    cases = certificate.get("cases")
    if certificate["version"] > 1 or not isinstance(cases, list):
        return certificate
    added = {"example": None, "split": None}
    return certificate | {"cases": [case | added if isinstance(case, dict) else case for case in cases]}
