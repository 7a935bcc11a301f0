"""What the command line prints: results, errors, and progress."""

from __future__ import annotations

import json
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO

from rsa_exact.support import progress
from rsa_exact.support.errors import Note, RSAError
from rsa_exact.support.files import unwritable

_CLEAR = "\r\x1b[K"
_finished = threading.Event()
_results: list[TextIO] = []
_drawing = threading.Lock()


def show(result: object) -> None:
    """Print a string as it is, and anything else as JSON."""
    written = result if isinstance(result, str) else json.dumps(result, indent=1)
    _stop_progress()
    try:
        print(written, file=_results[-1] if _results else sys.stdout, flush=True)
    except OSError as error:
        raise unwritable("the standard output", error) from None


def show_as(result: Any, format: str) -> None:
    """Print what a command's function has returned."""
    show(getattr(result, format)() if format in ("json", "csv") else result.document.render(format))


def note(text: str) -> None:
    from rsa_exact.render.escaping import terminal

    _stop_progress()
    with suppress(OSError):  # there is nowhere left to say so
        print("\n".join(map(terminal, text.split("\n"))), file=sys.stderr)


def pass_on_notes(source: object) -> None:
    """A WebPPL program remarks on how it was run, as when it asked for sampling and was enumerated."""
    for text in getattr(source, "notes", ()):
        note(f"note: {text}")


def complain(error: RSAError) -> int:
    note(f"error: {error}")
    return error.exit_status


@contextmanager
def results_only() -> Iterator[None]:
    """What a user's model prints goes to standard error, so that it cannot corrupt a result."""
    _results.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _results.pop()


@contextmanager
def showing_notes() -> Iterator[None]:
    """What Python users get as a warning of ours is a plain note here."""
    with warnings.catch_warnings(action="default", category=Note):
        usual = warnings.showwarning

        def shown(message: Warning | str, *details: Any, **more: Any) -> None:
            if isinstance(message, Note):
                note(f"note: {message}")
            else:
                usual(message, *details, **more)

        warnings.showwarning = shown
        yield


@contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, work that takes over a second shows its stage and its time."""

    def draw() -> None:
        start = time.monotonic()
        while not _finished.wait(1):
            with _drawing:
                if not _finished.is_set():
                    sys.stderr.write(f"{_CLEAR}{progress.stage} ({time.monotonic() - start:.0f} s)")
                    sys.stderr.flush()

    if sys.stderr.isatty():
        _finished.clear()
        threading.Thread(target=draw, daemon=True).start()
    try:
        yield
    finally:
        _stop_progress()


def _stop_progress() -> None:
    with _drawing:
        if sys.stderr.isatty() and not _finished.is_set():
            sys.stderr.write(_CLEAR)
            sys.stderr.flush()
        _finished.set()
