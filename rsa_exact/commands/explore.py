"""`explore`: a query or a claim as a page with sliders."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.literals import read_text
from rsa_exact.commands.derive import derive
from rsa_exact.commands.plot import is_claim
from rsa_exact.commands.prove import TIMEOUT, prove
from rsa_exact.explain.derivations.indexed import indexed_form
from rsa_exact.explain.pages.exhibit import Exhibit
from rsa_exact.explain.pages.page import Exploration, Folded
from rsa_exact.loading.load import load
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source
from rsa_exact.query.claim_syntax import agents_asked, parse_hypotheses
from rsa_exact.query.ranges import is_bound, narrowed
from rsa_exact.query.statement import Statement, require_free
from rsa_exact.query.syntax import Agent, agents_in, parse_query
from rsa_exact.render.document import Document
from rsa_exact.render.typed import typed
from rsa_exact.support import files, quotas
from rsa_exact.support.errors import LimitError, RSAError, unknown


def explore(
    model: Source | files.FilePath,
    text: str,
    domain: str | Iterable[str] = (),
    *,
    out: files.FilePath | None = None,
    start: Mapping[str, Any] | None = None,
    timeout: float = TIMEOUT,
    **settings: object,
) -> Exploration:
    """A page for the query or the claim, written to `out` if that is given.

    `domain` narrows the parameters, as for `prove`, and `start` says where their sliders stand at first.
    Other keywords are settings, as for `load`.
    """
    domain = [domain] if isinstance(domain, str) else list(domain)
    with files.reserved(out or None):
        source = load(model, **settings)
        starts = {name: _start(source, name, value) for name, value in (start or {}).items()}
        if is_claim(text):
            found = _claim(source, text, domain, starts, timeout)
        else:
            found = _query(source, text, domain, starts)
        for name in starts.keys() - found.json()["sliders"].keys():
            raise unknown("slider", name, found.json()["sliders"])
        if out:
            files.write(out, found.html().encode())
    return found


def _query(source: Source, text: str, domain: list[str], start: dict[str, float]) -> Exploration:
    bounds = parse_hypotheses(domain)
    ranges = narrowed(filter(is_bound, bounds), source.context.domain)
    if not all(map(is_bound, bounds)) or not all(found.inside for found in ranges.values()):
        raise RSAError("a query takes only ranges for its sliders", 'as in "0 < alpha < 5"; or set a value')
    for name in ranges:
        require_free(source, name)
    exhibit = Exhibit(source, agents_in(parse_query(text)))
    exhibit.show_query(text)
    formula = _formula(source, text)
    asides, script = _model(source, exhibit.agents, formula), exhibit.script(ranges, start)
    return Exploration(" ".join(text.split()), None, [], source.fixed, formula, asides, *script)


def _claim(
    source: Source, text: str, domain: list[str], start: dict[str, float], timeout: float
) -> Exploration:
    """The sliders of a refuted claim start at its counterexample."""
    proof, statement = prove(source, text, domain, timeout=timeout), Statement(source, text, domain)
    fixed = source.fixed
    source = source.subs(**statement.points) if statement.points else source
    exhibit = Exhibit(source, agents_asked(statement.claim))
    exhibit.show_claim(statement.main, proof.crossovers)
    against = {name: read_text(value) for name, value in (proof.counterexample or {}).items()}
    start = {name: float(x) for name, x in against.items() if x is not None and abs(x) < 10**300} | start
    formulas = Document()
    for query in dict.fromkeys(agent.text for agent in exhibit.agents):
        formulas.extend(_formula(source, query))
    asides = [Folded("The formulas", formulas)] * bool(formulas.blocks) + _model(
        source, exhibit.agents, formulas
    )
    script = exhibit.script(statement.ranges, start)
    return Exploration(proof.claim, proof.verdict, proof.ranges, fixed, proof.document, asides, *script)


def _formula(source: Source, query: str) -> Document:
    with suppress(LimitError):
        if _fits(document := derive(source, query).document):
            return document
    return Document().paragraph("The formula of ", typed(query), " is too long for a page.")


def _model(source: Source, agents: Sequence[Agent], formulas: Document) -> list[Folded]:
    """The equations and tables behind the first agent that is asked, unless the formulas have them."""
    system = source.equations.of_query(agents[0].text) if agents and isinstance(source, Model) else None
    document = system and indexed_form(system.title, system.answer, 6)
    if not document or not _fits(document) or document.blocks[-1] in formulas.blocks:
        return []
    return [Folded("The model", document)]


def _fits(document: Document) -> bool:
    return len(document.html()) <= quotas.PAGE_FORMULA


def _start(source: Source, name: str, value: object) -> float:
    (decimal,) = decimals([source.context.setting(name, value)], 17)
    return float(decimal)
