"""Every error has a cause and, where one helps, a hint."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Iterable
from types import ModuleType


class RSAError(Exception):
    """Bad input."""

    exit_status = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class LimitError(RSAError):
    """The work is past a stated limit, or exact arithmetic could not settle it."""

    exit_status = 3


class ImpossibleError(RSAError):
    """What is given has probability zero."""


class UnknownNameError(RSAError, KeyError):
    """A name or value that the model does not have."""


class Note(UserWarning):
    """Something that had to be assumed about a file. The command line prints it as a note."""


def remark(text: str) -> None:
    warnings.warn(Note(text), stacklevel=3)


def unknown(kind: str, name: str, known: Iterable[str], place: str = "") -> UnknownNameError:
    """The error for an unknown name, with the nearest known ones."""
    import difflib

    name, names = str(name), list(dict.fromkeys(known))
    folded = {known_name.casefold(): known_name for known_name in names[:5000]}
    near = [folded[match] for match in difflib.get_close_matches(name[:200].casefold(), folded)]
    listing = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    hint = f"the choices are: {listing}" if names else "there is none to choose from"
    if near:
        hint = f"did you mean {' or '.join(near)}? Otherwise {hint}"
    return UnknownNameError(f"unknown {kind} {shorten(name)}{place}", hint)


def shorten(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def optional(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of the package's extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise RSAError(
            f"this needs {module.partition('.')[0]}, which is not installed",
            f'in a clone of rsa-exact, run: pip install ".[{extra}]"',
        ) from error
