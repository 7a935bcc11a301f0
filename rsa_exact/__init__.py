"""Rational Speech Act models in exact arithmetic. Each name is imported when it is first used."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    import sympy

    from rsa_exact.algebra.exact import Exact, exp, log, sqrt, symbol
    from rsa_exact.commands.check import Check, check
    from rsa_exact.commands.derive import Answer, derive
    from rsa_exact.commands.explore import explore
    from rsa_exact.commands.likeliest import Argmax
    from rsa_exact.commands.plot import plot
    from rsa_exact.commands.proof import Proof
    from rsa_exact.commands.prove import prove
    from rsa_exact.distributions.context import EdgeError
    from rsa_exact.distributions.distribution import Distribution
    from rsa_exact.distributions.table import Table
    from rsa_exact.explain.pages.page import Exploration
    from rsa_exact.exporter.export import Export, export
    from rsa_exact.fitting.fit import fit
    from rsa_exact.fitting.result import Fit
    from rsa_exact.loading.load import load
    from rsa_exact.model.agents import Listener, Speaker
    from rsa_exact.model.model import Model
    from rsa_exact.render.document import Document
    from rsa_exact.render.sweeps import Sweep
    from rsa_exact.support.errors import ImpossibleError, LimitError, RSAError
    from rsa_exact.verifier.report import Report
    from rsa_exact.verifier.verify import verify
    from rsa_exact.webppl.program import Program
    from rsa_exact.webppl.run import Run, run

    alpha: sympy.Symbol

_HOMES = {
    "algebra.exact": ("Exact", "exp", "log", "sqrt", "symbol"),
    "distributions.context": ("EdgeError",),
    "distributions.distribution": ("Distribution",),
    "distributions.table": ("Table",),
    "explain.pages.page": ("Exploration",),
    "exporter.export": ("Export", "export"),
    "fitting.fit": ("fit",),
    "fitting.result": ("Fit",),
    "loading.load": ("load",),
    "model.agents": ("Listener", "Speaker"),
    "model.model": ("Model",),
    "render.document": ("Document",),
    "render.sweeps": ("Sweep",),
    "support.errors": ("ImpossibleError", "LimitError", "RSAError"),
    "commands.check": ("Check", "check"),
    "commands.derive": ("Answer", "derive"),
    "commands.explore": ("explore",),
    "commands.likeliest": ("Argmax",),
    "commands.plot": ("plot",),
    "commands.proof": ("Proof",),
    "commands.prove": ("prove",),
    "verifier.report": ("Report",),
    "verifier.verify": ("verify",),
    "webppl.program": ("Program",),
    "webppl.run": ("Run", "run"),
}

__all__ = [
    "Answer",
    "Argmax",
    "Check",
    "Distribution",
    "Document",
    "EdgeError",
    "Exact",
    "Exploration",
    "Export",
    "Fit",
    "ImpossibleError",
    "LimitError",
    "Listener",
    "Model",
    "Program",
    "Proof",
    "RSAError",
    "Report",
    "Run",
    "Speaker",
    "Sweep",
    "Table",
    "alpha",
    "check",
    "derive",
    "exp",
    "explore",
    "export",
    "fit",
    "load",
    "log",
    "plot",
    "prove",
    "run",
    "sqrt",
    "symbol",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name == "alpha":
        return importlib.import_module("sympy").Symbol("alpha", positive=True)
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
