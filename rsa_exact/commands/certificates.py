"""A certificate as the text of a file, and back."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from rsa_exact.checker.certificate import FORMAT, VERSION
from rsa_exact.support.errors import LimitError, RSAError
from rsa_exact.support.files import FilePath, read_bytes

MOST_BYTES = 10_000_000
_HINT = "write one with rsa-exact prove ... --certificate FILE"

Certificate = Mapping[str, Any] | bytes | FilePath  # its data, its text, or its file


def serialised(certificate: Mapping[str, Any]) -> bytes:
    """With a line for each formula and each case."""
    lines = []
    for name, value in certificate.items():
        items = value if name in ("formulas", "cases") and value else None
        written = "[\n" + ",\n".join(map(_compact, items)) + "\n]" if items else _compact(value)
        lines.append(f'"{name}":{written}')
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def parsed(certificate: Certificate) -> dict[str, Any]:
    text = _text(certificate)
    if len(text) > MOST_BYTES:
        raise RSAError(f"this is not a certificate: it has over {MOST_BYTES:,} bytes", _HINT)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        raise RSAError(
            "this is not a certificate: it is cut short, too deeply nested or not JSON", _HINT
        ) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise RSAError(f'this is not a certificate: it lacks "format": "{FORMAT}"', _HINT)
    if type(content.get("version")) is not int or not 1 <= content["version"] <= VERSION:
        raise RSAError(f"this release reads certificates up to version {VERSION}", "upgrade rsa-exact")
    return content


def _text(certificate: Certificate) -> bytes:
    if certificate is None:
        raise RSAError("there is no certificate", "only a proved claim has one")
    if isinstance(certificate, bytes):
        return certificate
    try:
        if isinstance(certificate, Mapping):
            return _compact(certificate).encode()
        return read_bytes(certificate, MOST_BYTES, ours=True)
    except LimitError as error:
        raise RSAError(f"this is not a certificate: {error.message}") from None
    except (TypeError, ValueError, RecursionError):
        raise RSAError(
            "this is not a certificate: it is not JSON data", "give a path, or Proof.certificate"
        ) from None


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
