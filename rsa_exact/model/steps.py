"""The worked derivation of a query: each level's equation, table and normaliser."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rsa_exact.algebra.arithmetic import add, div
from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameters_of
from rsa_exact.context import Context
from rsa_exact.model import equations
from rsa_exact.model.consulting import Role, givens_of, settings_of
from rsa_exact.model.levels import pick
from rsa_exact.model.priors import Setting
from rsa_exact.query.answers import answer
from rsa_exact.query.syntax import agents_in, parse_query
from rsa_exact.render.answers import shown_label, where
from rsa_exact.render.document import Document, Inline, Math
from rsa_exact.render.forms import closed_forms, size
from rsa_exact.render.formula import text
from rsa_exact.render.runs import with_runs

if TYPE_CHECKING:
    from rsa_exact.model.model import Model

_MOST_ROWS = 36  # of one table
_MOST_LEVELS = 3  # a deeper derivation shows its first two levels and its last

Row = Sequence[str | Number]


class _Step(NamedTuple):
    introduction: Document
    header: Sequence[str]
    rows: list[Row]  # one more than is shown, if there are more


def derivation(model: Model, query: str, digits: int = 6) -> Document:
    cells = answer(model, query)
    asked: dict[Role, list[Setting]] = {}
    for agent in agents_in(parse_query(query)):
        role = Role.named(model, agent.name)
        settings = asked.setdefault(role, [])
        settings += [
            s
            for s in itertools.islice(settings_of(role, givens_of(role, agent)), _MOST_ROWS)
            if s not in settings
        ]
    top = max((2 * role.depth - (role.kind == "S") for role in asked if role.kind != "prior"), default=-1)
    steps = [_prior_step(model)] if any(role.kind == "prior" for role in asked) else []
    for rank in range(top + 1):
        role = Role(model, "S" if rank % 2 else "L", (rank + 1) // 2)
        if role.depth < _MOST_LEVELS or rank >= top - 1:
            step = (_speaker_step if role.kind == "S" else _listener_step)(
                role, asked.get(role) if rank == top else None
            )
            if role.depth > _MOST_LEVELS and rank == top - 1:
                skipped = Document().paragraph("The levels in between repeat the last two steps.")
                step = step._replace(introduction=skipped.extend(step.introduction))
            steps.append(step)
    ending = Document().heading("The answer").paragraph(equations.reading(cells))
    rows: list[Row] = [[*map(shown_label, key), number] for key, number in zip(cells.keys, cells.numbers)]
    steps.append(_Step(ending, [*cells.names, cells.title], rows[: _MOST_ROWS + 1]))
    return _written(steps, cells.context, digits)


def _prior_step(model: Model) -> _Step:
    cells = model.prior().cells
    rows: Iterable[Row] = ([*map(shown_label, key), number] for key, number in zip(cells.keys, cells.numbers))
    return _Step(Document().heading("The prior"), [*cells.names, "P"], _first(rows))


def _listener_step(role: Role, settings: Iterable[Setting] | None) -> _Step:
    recursion = role.model.recursion
    level = recursion.listener_level(role.depth)
    utterances = range(len(recursion.utterances))
    every = (
        {"utterance": u, **dict(zip(level.given, g))}
        for g in recursion.settings(level.given)
        for u in utterances
    )
    variables: list[str] = []

    def rows() -> Iterator[Row]:
        for setting in settings or every:
            posterior = recursion.listener(role.depth, setting["utterance"], pick(setting, level.given))
            variables[:] = posterior.space.variables
            mass = ONE if level.custom else add(posterior.prior)
            given = _labels(role, setting, role.needs)
            normaliser: str | Number = div(posterior.total, mass)
            for cell, weight in enumerate(posterior.weights):
                if weight:
                    factors = (
                        [] if level.custom else [div(posterior.prior[cell], mass), posterior.likelihood[cell]]
                    )
                    outcome = map(shown_label, posterior.space.outcome(cell).values())
                    yield [
                        *given,
                        *outcome,
                        *factors,
                        div(weight, mass),
                        normaliser,
                        div(weight, posterior.total),
                    ]
                    given, normaliser = [""] * len(given), ""

    table = _first(rows())
    factors = [] if level.custom else ["prior", f"S{role.depth}" if role.depth else "meaning"]
    header = [*role.needs, *variables, *factors, "weight", "normaliser", role.name]
    return _Step(equations.listener(level, role.depth), header, table)


def _speaker_step(role: Role, settings: Iterable[Setting] | None) -> _Step:
    recursion, priors = role.model.recursion, role.model.priors
    level = recursion.speaker_level(role.depth)
    space = priors.space(level.given)
    every = (dict(zip(space.variables, row)) for row in space.rows())

    def rows() -> Iterator[Row]:
        for setting in filter(role.is_possible, settings or every):
            world = recursion.worlds.cell(pick(setting, priors.world)) or 0
            row = recursion.speaker(role.depth, pick(setting, level.given))[world]
            parts = (
                [(ZERO, s) for s in row.scores]
                if level.custom
                else recursion.scorer(role.depth).shown(setting, world)
            )
            given = _labels(role, setting, role.needs)
            normaliser: str | Number = add(score for _, score in parts)
            for index, (choice, (understood, score)) in enumerate(zip(level.choices, parts)):
                if score:
                    factors = [] if level.custom else [understood]
                    yield [
                        *given,
                        *_labels(role, choice, list(choice)),
                        *factors,
                        score,
                        normaliser,
                        row.probability(index),
                    ]
                    given, normaliser = [""] * len(given), ""

    factors = [] if level.custom else [level.listener.name]
    header = [*role.needs, *level.choices[0], *factors, "weight", "normaliser", role.name]
    return _Step(equations.speaker(level, role.depth), header, _first(rows()))


def _labels(role: Role, setting: Setting, names: Sequence[str]) -> list[str]:
    return [shown_label(role.model.priors.values[name][setting[name]]) for name in names]


def _first(rows: Iterable[Row]) -> list[Row]:
    return list(itertools.islice(rows, _MOST_ROWS + 1))


def _written(steps: Sequence[_Step], context: Context, digits: int) -> Document:
    """All tables share one list of named terms. A long number without parameters is shown as a decimal."""
    numbers = [
        cell for step in steps for row in step.rows[:_MOST_ROWS] for cell in row if not isinstance(cell, str)
    ]
    numbers = list(dict.fromkeys(numbers))
    shown: dict[Number, Inline] = {}
    for number in filter(is_constant, numbers):
        (form,), terms = closed_forms([number], context, 12) if size([number]) < 30 else ([None], [])
        is_short = form and not terms and len(text(form)) <= 40
        shown[number] = Math.of(form) if form and is_short else "~" + decimals([number], digits)[0]
    symbolic = [number for number in numbers if number not in shown]
    indexed = with_runs(closed_forms(symbolic, context, one_style=False), parameters_of(symbolic))
    shown.update({number: Math.of(form) for number, form in zip(symbolic, indexed.rows) if form})
    document = Document()
    for introduction, header, rows in steps:
        table = [
            [cell if isinstance(cell, str) else shown[cell] for cell in row] for row in rows[:_MOST_ROWS]
        ]
        document.extend(introduction).table(header, table)
        if len(rows) > _MOST_ROWS:
            document.paragraph(f"These are the first {_MOST_ROWS} rows; a query for a table gives them all.")
    return document.extend(where(indexed))
