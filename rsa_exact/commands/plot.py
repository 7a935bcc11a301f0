"""`plot`: a query or a claim as a figure."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from rsa_exact.commands.derive import Grid, load_swept
from rsa_exact.commands.prove import prove, solved
from rsa_exact.query.answers import Source, deferred_answer
from rsa_exact.query.claim_syntax import parse_claim
from rsa_exact.query.sweeping import sweep_query
from rsa_exact.query.syntax import parse_query
from rsa_exact.render import plots
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError

_SOLVING_SECONDS = 10


def plot(
    model: files.FilePath | Source,
    text: str,
    /,
    *,
    out: files.FilePath | None = None,
    sweep: Grid | None = None,
    domain: str | Iterable[str] = (),
    **settings: Any,
) -> Any:
    """A matplotlib Figure of a query or a claim. It is saved as `out`, if that is given."""
    if out is not None:
        plots.image_format(out)
    with files.reserved(out):
        figure = _figure(load_swept(model, sweep or {}, settings), text, sweep or {}, domain)
        if out is not None:
            plots.save(figure, out)
    return figure


def _figure(source: Source, text: str, grid: Grid, domain: str | Iterable[str]) -> Any:
    if len(grid) > 1:
        raise RSAError(
            "a plot follows one swept parameter",
            "set the others; a claim in two parameters takes ranges from --for",
        )
    if is_claim(text):
        proof = prove(source, text, domain)
        if len(names := list(proof.statement.main.box)) == 2:
            for name in reversed(names):  # a formula for the boundary settles more cells
                proof = proof if proof.condition else solved(proof, name, _SOLVING_SECONDS)
        return proof.plot(*grid.values())
    if domain:
        raise RSAError("--for narrows a claim, and this is a query", "choose the range with --sweep")
    if not grid:
        return plots.plot_cells(deferred_answer(source, text), {})
    cells, points, table = sweep_query(source, text, grid)
    ((name, values),) = points.items()
    return plots.plot_curves(cells, name, values, table)


def is_claim(text: str) -> bool:
    """What is neither a query nor a claim goes by its signs, so that it gets the complaint that fits."""
    for parse in (parse_query, parse_claim):
        with suppress(RSAError):
            parse(text)
            return parse is parse_claim
    return bool(re.search(r"[<>≤≥]|==|creasing", str(text)))
