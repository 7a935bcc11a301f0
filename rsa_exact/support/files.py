"""Reading users' files, and writing ours whole or not at all."""

from __future__ import annotations

import os
import signal
import threading
from pathlib import Path

from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError

FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath, most: int = quotas.FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise RSAError(f"cannot read {path}: {getattr(error, 'strerror', error)}", "check the path") from None
    quotas.require(len(data), most, f"bytes in {path}", "use a smaller file")
    return data


def read_decoded(path: FilePath, kind: str = "CSV", most: int = quotas.FILE_BYTES) -> str:
    """A text file, in any of the encodings that spreadsheets and editors save."""
    import chardet

    data = read_bytes(path, most)
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
    try:
        return data.decode(
            chardet.detect(data, max_bytes=len(data) + 1, include_encodings=encodings)["encoding"] or ""
        )
    except (LookupError, UnicodeError):
        raise RSAError(f"{path} is not a text file", f"save it as {kind}, in UTF-8") from None


def write(path: FilePath, data: bytes) -> None:
    """Replace the file in one step. Ctrl-C waits for the moment that this takes."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}-{threading.get_ident()}.partial")
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
    try:
        if target.exists() and not target.is_file():  # a pipe or a device, such as /dev/stdout
            Path(path).write_bytes(data)
        else:
            partial.write_bytes(data)
            partial.replace(target)
    except OSError as error:
        raise RSAError(f"cannot write {path}: {error.strerror}", "check that its folder exists") from None
    finally:
        if partial.exists():
            partial.unlink()
        if blocked is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
