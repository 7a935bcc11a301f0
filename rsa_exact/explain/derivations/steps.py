"""A derivation as on a board: the model's tables, then each agent's equation and matrix, then the answer."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from rsa_exact.distributions.cells import Cells
from rsa_exact.equations.language import NoEquationsError, Quantity
from rsa_exact.explain.derivations.board import Board
from rsa_exact.explain.derivations.entries import TooLongError
from rsa_exact.explain.derivations.equations import PrintedEquations, agents_of, rank
from rsa_exact.explain.derivations.forms import AnswerForms, has_named_terms
from rsa_exact.explain.derivations.matrices import MOST_ENTRIES
from rsa_exact.explain.derivations.tables import left_out
from rsa_exact.model.queries import Subject
from rsa_exact.query.answers import deferred_answer
from rsa_exact.query.syntax import agents_in, parse_query
from rsa_exact.render.answers import answer_document
from rsa_exact.render.document import Document
from rsa_exact.render.formula import Formula, name
from rsa_exact.render.typed import typed
from rsa_exact.support.errors import RSAError

_MOST_AGENTS = 11  # L0 to L5. Deeper ones have their equations, and no matrices


def derivation(model: Any, query: str, digits: int) -> Document:
    cells = deferred_answer(model, query)
    subjects = [Subject.named(model.recursion, agent.name) for agent in agents_in(parse_query(query))]
    top = max((rank(subject.name) for subject in subjects), default=-1)
    with suppress(NoEquationsError, RSAError, TooLongError):
        agents, system = model.equations.agents, model.equations.of_query(query)
        answer = system.answer if system else agents_of(model, query)
        levels = range(top if answer else top + 1)
        below = [(agents.speaker if level % 2 else agents.listener)((level + 1) // 2) for level in levels]
        return _worked(PrintedEquations(query, answer, digits, below), cells)
    return _without_equations(model, cells, top, digits)


def _worked(equations: PrintedEquations, cells: Cells) -> Document:
    board, steps, digits = Board(equations), Document(), equations.digits

    def add_step(agent: Quantity, has_matrix: bool = True) -> None:
        steps.heading(*_heading(equations, agent))
        for line in (lines := equations.definition(agent)):
            steps.equation(line)
        if not lines:
            steps.paragraph("It has no equation: it maximises, or the model gives it by a function.")
        steps.extend(equations.constants(agent))
        steps.extend(board.matrix(agent) if has_matrix else Document())

    for agent in equations.agents[:_MOST_AGENTS]:
        add_step(agent)
    if deeper := equations.agents[_MOST_AGENTS:]:
        steps.heading("From ", name(deeper[0].detail), " on").extend(equations.recursion(deeper))
    forms = AnswerForms(cells, digits)
    for agent in equations.asked:
        add_step(agent, has_matrix=not deeper and (forms.is_symbolic or agent is not equations.answer))
    steps.extend(_answer(equations, forms))
    tables = [shown for table, shown in equations.tables().items() if table.part != "agent"]
    document = Document().heading("The model").extend(equations.legend(*tables, steps))
    for part in (*tables, steps):
        document.extend(part)
    return document


def _answer(equations: PrintedEquations, forms: AnswerForms) -> Document:
    """A closed form with named terms is left out, since its names would clash with the board's."""
    is_last_matrix = equations.answer in equations.asked
    if not forms.is_symbolic:
        answer = forms.numeric()
        if is_last_matrix:
            return answer
    elif not equations.asked or (forms.short() and not has_named_terms(forms.closed)):
        answer = forms.closed
    elif is_last_matrix:
        return Document()
    else:
        answer = Document().paragraph("Work out ", typed(equations.query), " from the entries above.")
    return Document().heading("The answer").extend(equations.arithmetic()).extend(answer)


def _heading(equations: PrintedEquations, agent: Quantity) -> list[str | Formula]:
    if agent in equations.asked:
        return [equations.title(agent)]
    role = "a speaker" if agent.detail[0] == "S" else "a pragmatic listener"
    return [name(agent.detail), ", the literal listener" if agent.detail == "L0" else f", {role}"]


def _without_equations(model: Any, cells: Cells, top: int, digits: int) -> Document:
    """Each agent's table, as the engine has it."""
    document = Document()
    for level in range(min(top, _MOST_AGENTS)):
        subject = Subject(model.recursion, "LS"[level % 2], (level + 1) // 2)
        query = f"{subject.name}({', '.join(subject.infers)} | {', '.join(subject.needs)})"
        table = deferred_answer(model, query)
        kept = [place for place, value in enumerate(table.numbers) if value]
        table = table._replace(keys=[table.keys[i] for i in kept], numbers=[table.numbers[i] for i in kept])
        document.heading(name(subject.name))
        if len(kept) > MOST_ENTRIES:
            document.extend(left_out(typed(table.title), len(kept)))
        else:
            document.extend(answer_document(table, digits))
    return document.heading("The answer").extend(answer_document(cells, digits))
