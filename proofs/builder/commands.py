"""The `rsa-exact` command that a piece of evidence stands for, and its result."""

from __future__ import annotations

import contextlib
import shlex
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from rsa_exact import Proof, load, prove
from rsa_exact.cli.options import settings_from

FOLDER = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Command:
    name: str  # prove, derive or explore
    model: str
    text: str  # a query or a claim
    flags: tuple[str, ...]

    def __str__(self) -> str:
        return shlex.join(["rsa-exact", self.name, self.model, self.text, *self.flags])

    @property
    def options(self) -> dict[str, Any]:
        """As the command line reads them, so that what a page prints can be typed."""
        out = ["--out", "page.html"] * (self.name == "explore")
        command = import_module(f"rsa_exact.cli.{self.name}").command
        with command.make_context(self.name, [*self.flags, *out, "--", self.model, self.text]) as context:
            return context.params

    def source(self) -> Any:
        options = self.options
        return _loaded(self.model, options["assigned"], options["symbolic"], **options["others"])


@cache
def decided(command: Command) -> Proof:
    options = command.options
    return prove(command.source(), command.text, options["domain"], why=options["why"])


@cache
def _loaded(model: str, assigned: tuple[str, ...], symbolic: tuple[str, ...], /, **others: str) -> Any:
    with contextlib.chdir(FOLDER):
        return load(model, **settings_from(assigned, symbolic), others=others)
