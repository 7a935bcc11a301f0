"""Reading users' files, and writing ours whole or not at all."""

from __future__ import annotations

import errno
import json
import os
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, remark

FilePath = str | os.PathLike[str]
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_listeners: list[object] = []
_inputs: set[str] = set()
_outputs: list[FilePath] = []


def is_program(path: FilePath) -> bool:
    return Path(path).suffix.lower() in (".wppl", ".webppl")


def read_bytes(path: FilePath, most: int = quotas.FILE_BYTES, *, ours: bool = False) -> bytes:
    """A file's contents. It is an input from now on, unless it is `ours`: a kind that we write anew."""
    try:
        with open(path, "rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise RSAError(f"cannot read {path}: {getattr(error, 'strerror', error)}", "check the path") from None
    quotas.require(len(data), most, f"bytes in {path}", "use a smaller file")
    if not ours or _outputs:
        note_input(path)
    return data


def read_decoded(path: FilePath, most: int = quotas.FILE_BYTES) -> str:
    """Text as people save it: Unicode, in the form that its first bytes show, or else Windows-1252."""
    from charset_normalizer import from_bytes

    data = read_bytes(path, most)
    encodings = [json.detect_encoding(data).removesuffix("-sig"), "cp1252"]
    # With no sample to judge by, the first encoding that fits is taken. Samples make Windows-1252 of "¬∃".
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        raise RSAError(f"{path} is not a text file in a known encoding", "save it as text, in UTF-8")
    if match.encoding == "cp1252":
        remark(f"{path} was read as Windows-1252. If its labels are garbled, save it as UTF-8")
    return str(match)


@contextmanager
def noting_reads() -> Iterator[None]:
    """Around a user's own code: whatever it opens or imports is an input too."""
    _listen()
    modules = set(sys.modules)
    _listeners.append(modules)
    try:
        yield
    finally:
        _listeners.pop()
    imported = (getattr(sys.modules[name], "__file__", None) for name in set(sys.modules) - modules)
    note_input(*(path for path in imported if isinstance(path, str)))


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if _listeners and event == "open" and isinstance(arguments[0], str | os.PathLike):
            _inputs.add(os.path.abspath(arguments[0]))

    sys.addaudithook(hear)


@contextmanager
def one_command() -> Iterator[None]:
    """A command may write what an earlier one read."""
    _inputs.clear()
    try:
        yield
    finally:
        _inputs.clear()


@contextmanager
def reserved(path: FilePath | None) -> Iterator[None]:
    """Around the work that ends in this file, if any. It is checked first, and may not be read meanwhile."""
    if path is None:
        yield
        return
    check_output(path)
    _outputs.append(path)
    try:
        with noting_reads():  # a model's functions may open files as they run
            yield
    finally:
        _outputs.remove(path)


def note_input(*paths: FilePath) -> None:
    """From now on, these files are not written over."""
    _inputs.update(map(os.path.abspath, paths))
    for output in _outputs:
        check_output(output)


def check_output(path: FilePath) -> None:
    """Refuse a path that cannot be written, or should not be."""
    with _writing(path):
        folder = Path(os.path.realpath(path)).parent
        if os.path.isdir(path) or not os.path.basename(path):
            raise RSAError(f"cannot write {path}: it names a folder", "name a file")
        if not folder.is_dir():
            raise RSAError(f"cannot write {path}: there is no such folder", "make the folder first")
        if _is_stream(path):
            return
        if Path(path).exists():
            if any(os.path.exists(read) and os.path.samefile(read, path) for read in tuple(_inputs)):
                raise RSAError(f"cannot write {path}: it is an input", "choose another name for the output")
            if not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):  # root has access to all
                raise RSAError(f"cannot write {path}: it is read-only", "choose another name for the output")
        if not os.access(folder, os.W_OK):
            raise RSAError(f"cannot write {path}: its folder is read-only", "choose another folder")


def write(path: FilePath, data: bytes) -> None:
    """Replace the file in one step, and keep its mode. Ctrl-C waits for the moment that this takes."""
    check_output(path)
    with _writing(path):
        if _is_stream(path):
            Path(path).write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
        try:
            if target.exists():
                partial.touch(0o600)
            partial.write_bytes(data)
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
            if blocked is not None:
                signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def unwritable(place: FilePath, error: OSError | ValueError) -> RSAError:
    full = getattr(error, "errno", None) in DISK_FULL
    return RSAError(
        f"cannot write {place}: {getattr(error, 'strerror', error)}",
        "make room on the disk, or write somewhere else" if full else "write somewhere else",
    )


@contextmanager
def _writing(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise unwritable(path, error) from None


def _is_stream(path: FilePath) -> bool:
    """Whether it is a pipe or a device, such as /dev/stdout."""
    return os.path.exists(path) and not os.path.isfile(path)
