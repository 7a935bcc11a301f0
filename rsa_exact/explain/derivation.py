"""Which steps a query needs, how its answer is read off the last of them, and the whole as a document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice

from rsa_exact.algebra.decimals import decimals
from rsa_exact.algebra.nodes import Number, is_constant, parameters_of
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context
from rsa_exact.explain.level_equations import listed
from rsa_exact.explain.level_tables import MOST_ROWS, MOST_ROWS_ASKED, Step, listener_step, speaker_step
from rsa_exact.model.priors import Setting, pick, setting_of
from rsa_exact.model.queries import Subject, givens_of, settings_of
from rsa_exact.model.recursion import Recursion
from rsa_exact.query.answers import Source, answer, evaluate
from rsa_exact.query.syntax import Agent, Expression, Item, Operation, parse_query
from rsa_exact.render.answers import shown_label, where
from rsa_exact.render.closed_forms import closed_forms, size
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.indexing import with_indices
from rsa_exact.render.notations.text import as_text

_ALWAYS_SHOWN = 5  # agents, L0 to L2; of deeper ones, those that are asked for and the one below each

_MOST_CHARACTERS = 8_000  # of the named terms


def derivation(model: Source, recursion: Recursion, query: str, digits: int = 6) -> Document:
    cells, expression = answer(model, query), parse_query(query)
    readings = {_title(*reading): reading for reading in _readings(expression)}
    asked: dict[Subject, list[Setting]] = {}
    for agent, _ in readings.values():
        role = Subject.named(recursion, agent.name)
        settings = islice(settings_of(role, givens_of(role, agent)), MOST_ROWS_ASKED + 1)
        asked.setdefault(role, []).extend(settings)
    steps = list(_levels(recursion, asked))
    is_whole = isinstance(expression, Agent) or (isinstance(expression, Operation) and expression.name == "E")
    for title, (agent, is_expected) in readings.items():
        part = (
            cells if is_whole else evaluate(model, Operation("E", (agent,), title) if is_expected else agent)
        )
        introduction = Document().heading("The answer" if is_whole else title)
        how = _how(Subject.named(recursion, agent.name), agent, is_expected, part)
        steps.append(_step(introduction.paragraph(how), part._replace(title=title)))
    if not is_whole:
        steps.append(
            _step(Document().heading("The answer").paragraph("Work out the query's arithmetic."), cells)
        )
    return _written(steps, cells.context, digits)


def _readings(expression: Expression) -> Iterator[tuple[Agent, bool]]:
    """Each agent that the query consults, and whether for an expectation."""
    if isinstance(expression, Agent):
        yield expression, False
    elif isinstance(expression, Operation):
        for operand in expression.operands:
            yield from ((agent, is_mean or expression.name == "E") for agent, is_mean in _readings(operand))


def _title(agent: Agent, is_expected: bool) -> str:
    return f"E[{agent.text}]" if is_expected else agent.text


def _levels(recursion: Recursion, asked: dict[Subject, list[Setting]]) -> Iterator[Step]:
    if Subject.named(recursion, "prior") in asked:
        yield _step(Document().heading("The prior"), Subject.named(recursion, "prior").distribution({}).cells)
    ranks = {2 * role.depth - (role.kind == "S") for role in asked if role.kind != "prior"}
    top = max(ranks, default=-1)
    shown = [rank for rank in range(top + 1) if rank < _ALWAYS_SHOWN or ranks & {rank, rank + 1}]
    for previous, rank in zip([-1, *shown], shown):
        role, above = _role(recursion, rank), _role(recursion, rank + 1)
        if rank > previous + 1:
            skipped = dict.fromkeys([_role(recursion, previous + 1).name, _role(recursion, rank - 1).name])
            yield Step(
                Document().paragraph(f"The same is done for {' to '.join(skipped)}, which is not shown.")
            )
        make, own = speaker_step if role.kind == "S" else listener_step, asked.get(role, [])
        step = make(role, own if rank == top else [], rank == top)
        if step.is_cut and rank < top:  # show first what the answer rests on
            step = make(role, [*own, *islice(_consulted(above, asked.get(above, [])), MOST_ROWS)], False)
        yield step


def _role(recursion: Recursion, rank: int) -> Subject:
    """L0, S1, L1, S2, ... in turn."""
    return Subject(recursion, "S" if rank % 2 else "L", (rank + 1) // 2)


def _consulted(role: Subject, settings: Sequence[Setting]) -> Iterator[Setting]:
    """What the agent below is asked, when this one is given these."""
    recursion = role.recursion
    listener = recursion.listener_level(role.depth)
    speaker = recursion.speaker_level(role.depth)
    for setting in settings:
        if role.kind == "S" and not speaker.custom:
            yield from ({**setting, **choice} for choice in speaker.choices)
        elif role.kind == "L" and not listener.custom:
            posterior = recursion.listener(role.depth, setting["utterance"], pick(setting, listener.given))
            cells = compress(range(posterior.space.size), posterior.weights)
            yield from ({**setting, **setting_of(posterior.space, cell)} for cell in cells)


def _how(role: Subject, agent: Agent, is_expected: bool, cells: Cells) -> str:
    """How the agent's part of the query is read off its table."""
    ranging, allowed = givens_of(role, agent)
    words = []
    if further := [
        _condition(item) for item in agent.given if item.relation and item.word.text not in role.needs
    ]:
        words.append(f"keep the rows with {listed(further)}")
    if split := [name for name in ranging if name not in role.needs]:
        words.append(f"group the rows by {listed(split)}")
    if further or split:
        words.append(f"divide each probability by the sum of {'its group' if split else 'those kept'}")
    conditions = [
        _condition(item) for item in agent.asked if item.relation or item.word.text not in cells.names
    ]
    rows = f"the rows with {listed(conditions)}" if conditions else "the rows"
    if is_expected:
        words.append(f"multiply each row's {agent.asked[0].word.text} by its probability, and add up")
    elif not cells.variables:
        words.append(f"add up the probabilities of {rows}")
    elif set(role.infers) <= {*cells.variables, *split} | {
        n for n, kept in allowed.items() if len(kept) == 1
    }:
        words.append(f"read off the probabilities of {rows}" if conditions else "read off the probabilities")
    else:
        words.append(f"add up the probabilities of {rows} that agree on {listed(cells.variables)}")
    table = "the prior" if role.kind == "prior" else role.name
    return f"In the table of {table}, {', then '.join(words)}."


def _condition(item: Item) -> str:
    word = item.value or item.word
    value = f'"{word.text}"' if word.is_quoted else word.text
    relation = " in " if item.relation == "in" else item.relation
    return f"{item.word.text}{relation}{value}" if relation else f"utterance={value}"


def _step(introduction: Document, cells: Cells) -> Step:
    lines = ([[*map(shown_label, key), number]] for key, number in zip(cells.keys, cells.numbers))
    return Step.of(introduction, [*cells.names, cells.title], lines, MOST_ROWS_ASKED)


def _written(steps: Sequence[Step], context: Context, digits: int) -> Document:
    """All tables share one list of named terms."""
    cells = (cell for step in steps for line in step.lines for cell in line)
    numbers = list(dict.fromkeys(cell for cell in cells if not isinstance(cell, str)))
    shown = dict(_constants(filter(is_constant, numbers), context, digits))
    symbolic = [number for number in numbers if number not in shown]
    indexed = with_indices(closed_forms(symbolic, context, one_style=False), parameters_of(symbolic))
    shown.update({n: form or "too long to show" for n, form in zip(symbolic, indexed.rows)})
    document = Document()
    for introduction, header, lines, is_cut in steps:
        document.extend(introduction)
        if lines:
            document.table(header, [[c if isinstance(c, str) else shown[c] for c in line] for line in lines])
        if is_cut:
            document.paragraph("The table has more rows than these; a query for a table gives them all.")
    lengths = [len(as_text(term.form)) for term, _ in indexed.terms]
    if sum(lengths) <= _MOST_CHARACTERS:
        return document.extend(where(indexed))
    document.extend(
        where(indexed._replace(terms=[t for t, n in zip(indexed.terms[:20], lengths) if n < 200], columns=[]))
    )
    return document.paragraph("The other named terms are too long for a board; set alpha to see numbers.")


def _constants(numbers: Iterable[Number], context: Context, digits: int) -> Iterator[tuple[Number, Inline]]:
    """A short one is written out, and a long one is rounded."""
    for number in numbers:
        (form,), terms = closed_forms([number], context, 12) if size([number]) < 30 else ([None], [])
        is_short = form and not terms and len(as_text(form)) <= 24
        yield number, form if form and is_short else "~" + decimals([number], digits)[0]
