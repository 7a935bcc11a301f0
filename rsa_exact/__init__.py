"""Rational Speech Act models in exact arithmetic. Each name is imported when it is first used."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    import sympy

    from rsa_exact.algebra.exact import Exact, exp, log, sqrt, symbol
    from rsa_exact.distributions.distribution import Distribution
    from rsa_exact.distributions.table import Table
    from rsa_exact.exporter.export import export
    from rsa_exact.fitting.fit import fit
    from rsa_exact.fitting.result import Fit
    from rsa_exact.loading.load import load
    from rsa_exact.model.agents import Listener, Speaker
    from rsa_exact.model.model import Model
    from rsa_exact.support.errors import ImpossibleError, LimitError, RSAError
    from rsa_exact.verdicts.check import check
    from rsa_exact.verdicts.derive import Answer, Sweep, derive
    from rsa_exact.verdicts.explore import explore
    from rsa_exact.verdicts.plot import plot
    from rsa_exact.verdicts.proof import Proof
    from rsa_exact.verdicts.prove import prove
    from rsa_exact.verifier.verify import verify
    from rsa_exact.webppl.run import Run, run

    alpha: sympy.Symbol

_HOMES = {
    "algebra.exact": ("Exact", "exp", "log", "sqrt", "symbol"),
    "distributions.distribution": ("Distribution",),
    "support.errors": ("ImpossibleError", "LimitError", "RSAError"),
    "exporter.export": ("export",),
    "fitting.fit": ("fit",),
    "fitting.result": ("Fit",),
    "loading.load": ("load",),
    "model.agents": ("Listener", "Speaker"),
    "model.model": ("Model",),
    "distributions.table": ("Table",),
    "verdicts.derive": ("Answer", "Sweep", "derive"),
    "verdicts.explore": ("explore",),
    "verdicts.plot": ("plot",),
    "verdicts.proof": ("Proof",),
    "verdicts.prove": ("prove",),
    "verdicts.check": ("check",),
    "verifier.verify": ("verify",),
    "webppl.run": ("Run", "run"),
}

__all__ = [
    "Answer",
    "Distribution",
    "Exact",
    "Fit",
    "ImpossibleError",
    "LimitError",
    "Listener",
    "Model",
    "Proof",
    "RSAError",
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
