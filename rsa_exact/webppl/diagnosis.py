"""Whatever goes wrong in a program, as an RSAError that shows the line."""

from __future__ import annotations

import re
from collections.abc import Collection
from traceback import walk_tb

from rsa_exact.support.errors import LimitError, RSAError, shorten, unknown
from rsa_exact.webppl import library
from rsa_exact.webppl.machine import FILE, UNDEFINED, ProgramError
from rsa_exact.webppl.project import Project


def explained(error: BaseException, project: Project, declared: Collection[str]) -> RSAError | None:
    """The error in the program's terms, or None if the fault is not the program's."""
    lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE]
    if isinstance(error, ProgramError):
        lines, error = [error.line], error.error
    if not (cause := _cause(error, bool(lines), declared)):
        return None
    kind = type(cause) if type(cause).__init__ is RSAError.__init__ else RSAError
    if not lines or not lines[-1]:
        return kind(cause.message, cause.hint)
    place, shown = project.place(lines[-1])
    return kind(f"{place}: {cause.message}\n  {shown}", cause.hint)


def _cause(error: BaseException, is_in_program: bool, declared: Collection[str]) -> RSAError | None:
    match error:
        case RSAError():
            return error
        case NameError(name=str(symbol)) if symbol.startswith(UNDEFINED):
            return _undefined(symbol.removeprefix(UNDEFINED), declared)
        case RecursionError():
            hint = "check that it reaches its base case on every path"
            return LimitError("the recursion is too deep, and may never end", hint)
        case TypeError() if "not callable" in str(error):
            hint = "check the order of the arguments, and whether a var hides the function's name"
            return RSAError("what is called here is not a function", hint)
        case TypeError() | AttributeError() | ValueError() if is_in_program:
            return RSAError("a library function got a value of the wrong kind", "check its arguments")
    return None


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
