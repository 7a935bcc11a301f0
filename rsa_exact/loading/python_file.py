"""Running a user's .py file, which may import the files beside it."""

from __future__ import annotations

import itertools
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from rsa_exact.distributions.functions import failure
from rsa_exact.distributions.sight import is_library, is_users
from rsa_exact.support.errors import RSAError
from rsa_exact.support.files import noting_reads, read_bytes

_FILES = itertools.count()
_loading = threading.RLock()  # imports are the whole process's, so threads take turns


@contextmanager
def model_of(path: Path) -> Iterator[Any]:
    """The file's `model`. If it is a function, call it inside, where it can still import its neighbours."""
    module = ModuleType(f"rsa_exact_model_{next(_FILES)}")
    module.__file__ = str(path)
    with _loading, _importing_from(path.resolve().parent), noting_reads():
        sys.modules[module.__name__] = module  # only for now, so that cloudpickle sends its functions whole
        try:
            yield _executed(path, module)
        finally:
            del sys.modules[module.__name__]


def _executed(path: Path, module: ModuleType) -> Any:
    source = read_bytes(path)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise failure(error, "the file") from error
    if not hasattr(module, "model"):
        raise RSAError(
            f"{path} defines no `model`", "define model = Model(...), or a function that returns one"
        )
    return module.model


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """A neighbour comes after the libraries, but before a namesake from any other folder."""
    namesakes = {name: module for name, module in list(sys.modules.items()) if _is_namesake(module, folder)}
    for name in namesakes:
        del sys.modules[name]
    before = list(sys.path)
    sys.path[:] = sorted([str(folder), *before], key=lambda entry: not is_library(f"{entry}{os.sep}"))
    during = set(sys.path)
    try:
        yield
    finally:
        sys.path[:] = before + [entry for entry in sys.path if entry not in during]  # the file's own stay
        sys.modules.update(namesakes)


def _is_namesake(module: object, folder: Path) -> bool:
    """Whether it is a user's module from elsewhere, and the folder has a file or package of its name."""
    if type(module) is not ModuleType or not is_users(module) or not getattr(module, "__file__", None):
        return False
    name = module.__name__.partition(".")[0]
    neighbour = folder / name if (folder / name / "__init__.py").exists() else folder / f"{name}.py"
    is_elsewhere = not Path(str(module.__file__)).resolve().is_relative_to(neighbour.resolve())
    return name != "__main__" and neighbour.exists() and is_elsewhere
