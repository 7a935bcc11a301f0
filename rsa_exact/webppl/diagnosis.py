"""Whatever goes wrong in a program, as an RSAError that shows the line."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from rsa_exact.support.errors import LimitError, RSAError, shorten, unknown
from rsa_exact.webppl import library
from rsa_exact.webppl.machine import FILE, ProgramError
from rsa_exact.webppl.project import Project


def explained(error: Exception, undefined: Mapping[str, str], declared: Collection[str]) -> RSAError | None:
    """The cause in the program's terms, or None if the fault is ours."""
    if isinstance(error, ProgramError):
        return error.error
    if isinstance(error, RSAError):
        return error
    if isinstance(error, NameError) and error.name and error.name in undefined:
        return _undefined(undefined[error.name], declared)
    if isinstance(error, RecursionError):
        return LimitError(
            "the recursion is too deep, and may never end",
            "check that it reaches its base case on every path",
        )
    if isinstance(error, TypeError) and "not callable" in str(error):
        return RSAError(
            "what is called here is not a function",
            "check the order of the arguments, and whether a var hides the function's name",
        )
    if isinstance(error, TypeError | AttributeError | ValueError) and line_of(error):
        return RSAError("a library function got a value of the wrong kind", "check its arguments")
    return None


def located(cause: RSAError, line: int | None, project: Project) -> RSAError:
    kind = type(cause) if type(cause).__init__ is RSAError.__init__ else RSAError
    if not line:
        return kind(cause.message, cause.hint)
    place, shown = project.place(line)
    return kind(f"{place}: {cause.message}\n  {shown}", cause.hint)


def line_of(error: BaseException) -> int | None:
    """The last line of the program that was running."""
    if isinstance(error, ProgramError):
        return error.line
    line, place = None, error.__traceback__
    while place:
        if place.tb_frame.f_code.co_filename == FILE:
            line = place.tb_lineno
        place = place.tb_next
    return line


def _undefined(name: str, declared: Collection[str]) -> RSAError:
    if name in declared:
        hint = (
            "its var is not visible here: one that follows a call, or whose value is a call, is seen only "
            "from there on. Move it up, and write dp.cache for a cached function that calls itself"
        )
    elif name in ("require", "process", "window", "global", "editor", "fs"):
        hint = "a program reaches neither Node nor a browser: use argv, json.read, csv.read or --data"
    else:
        near = re.match(r"did you mean [^?]*\?", unknown("name", name, [*declared, *library.NAMES]).hint)
        hint = (f"{near[0]} Otherwise " if near else "") + (
            f"declare it with var, or give --data {name}=FILE or --require FOLDER "
            "(of a package, only the .wppl files are run)"
        )
    return RSAError(f"{shorten(name)} is not defined", hint)
