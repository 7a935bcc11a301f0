"""The equations that a query rests on. Those that repeat from level to level are stated once, for every n."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rsa_exact.distributions.labels import quoted
from rsa_exact.equations.cellwise import Exactly
from rsa_exact.equations.language import Leaf, Quantity, ordered, walk
from rsa_exact.explain.derivations.formulas import Formulator, PrintedTable, agents_under, free
from rsa_exact.explain.derivations.matrices import MOST_CELLS, MOST_ENTRIES, Array
from rsa_exact.explain.derivations.rules import value_set
from rsa_exact.explain.derivations.tables import leaf_table, number_table, question_table
from rsa_exact.query.syntax import Agent, Item, Word, agents_in, parse_query
from rsa_exact.render.blocks import Tabular, separated
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.formula import EQUALS, Formula, brackets, for_each, listing, name, row, words
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed
from rsa_exact.support.errors import RSAError

_REMARKS: dict[str, Sequence[Inline]] = {
    "∝": [typed("∝"), " leaves out what makes a distribution sum to 1"],
    r"[ *]\[": [brackets("[]", words("...")), " is 1 if true and 0 if false"],
    "~": [typed("~"), " marks a rounded number"],
}
_FEW_CHARACTERS = 1_000


class PrintedEquations:
    def __init__(
        self, query: str, answer: Quantity | list[Quantity], digits: int, below: Sequence[Quantity] = ()
    ) -> None:
        """`answer` is a list of the query's agents if its arithmetic has no equation. `below` are more."""
        self.query, self.digits = query, digits
        self.answer = None if isinstance(answer, list) else answer
        roots = answer if isinstance(answer, list) else [answer]
        read = [agent for root in roots for agent in agents_under(root)]
        self.asked = dict(zip(read, _as_asked(query)))
        self.quantities = walk([*below, *roots])
        agents = (q for q in self.quantities if q.op == "named" and q not in self.asked)
        self.agents = sorted(agents, key=lambda agent: rank(agent.detail))
        self.formulator = Formulator(self.quantities, self.asked, digits)

    def title(self, quantity: Quantity) -> Formula:
        """Its formula, in its own variables."""
        return self.formulator.formula(quantity, free([*quantity.axes, *quantity.over]))

    def arithmetic(self) -> Document:
        """How the query is read off the distributions, unless it says so itself."""
        if not self.answer:
            return Document()
        formula = self.formulator.formula(self.answer, free(self.answer.axes))
        if "sum_{" not in as_text(formula):
            return Document()
        names = ", ".join(axis.name for axis in self.answer.axes)  # of a marginal, whose title has a dot
        return Document().equation(typed(self.query.replace("( . |", f"({names} |")), EQUALS, formula)

    def definition(self, agent: Quantity, said: int | None = None) -> list[Formula]:
        """Its equation, and that of the probability of an answer if it has a question. A leaf has none.

        With the place of an utterance that is `said`, it is the speaker's chance of that alone, by her odds.
        """
        formulator, (body,) = self.formulator, agent.operands
        formulator.pooled = {}
        if isinstance(body, Leaf):
            formulator.table(body, body, self.title(agent))
            return []
        weight = formulator.formula(body.operands[0], free([*agent.axes, *agent.over]))
        if as_text(weight) == as_text(self.title(agent)):  # the query reads a leaf as it is
            return []
        line = row(self.title(agent), "∝", weight) if said is None else formulator.odds(agent, said)
        return [line, *map(formulator.pooling, list(formulator.pooled))]

    def part_read(self, agent: Quantity) -> list[Quantity]:
        """What reads the agent, if all of that fixes the same variables at the same values."""
        readers = [quantity for quantity in self.quantities if agent in quantity.operands]
        if any(reader.op != "at" for reader in readers) or len({(x.over, x.detail) for x in readers}) > 1:
            return []
        return readers

    def recursion(self, agents: Sequence[Quantity]) -> Document:
        stated: dict[int, list[Formula]] = {}
        for kind in "LS":
            for _, group in groupby((agent for agent in agents if agent.detail[0] == kind), self._general):
                first, *others = group
                lines = (
                    self._for_each(first, others[-1]) if others else self.definition(first, self._said(first))
                )
                stated[rank(first.detail)] = lines
        document = Document()
        for line in (line for place in sorted(stated) for line in stated[place]):
            document.equation(line)
        return document

    def tables(self) -> dict[PrintedTable, Document]:
        """Those that the equations so far have named, with the meaning first."""
        tables = sorted(self.formulator.tables.values(), key=lambda table: table.part != "meaning")
        return {
            table: leaf_table(table.title, table.source, self.digits)
            if isinstance(table.source, Leaf)
            else question_table(table.title, table.source.detail, table.source.over)
            for table in tables
        }

    def legend(self, *parts: Document) -> Document:
        """What the notation in these parts of a document means."""
        text = "\n".join(part.text() for part in parts)
        remarks = [
            *(remark for sign, remark in _REMARKS.items() if re.search(sign, text)),
            *self.formulator.remarks.values(),
            *self._ranges(parts, set(re.findall(r"\w+", text))),
        ]
        return Document().paragraph("Here ", *separated("; ", remarks), ".") if remarks else Document()

    def _ranges(self, parts: Sequence[Document], named: set[str]) -> list[Sequence[Inline]]:
        """The values of the variables that are named, and that no table lists."""
        grids = [block for part in parts for block in part.blocks if isinstance(block, Tabular)]
        headers = [set(map(as_text, grid.header)) for grid in grids]
        columns = [list(map(as_text, column)) for grid in grids for column in zip(grid.header, *grid.rows)]
        ranges: dict[Formula, list[Formula]] = {}
        for axis in ordered(axis for quantity in self.quantities for axis in quantity.axes):
            down = {
                text for column in columns if column[0] == axis.name for text in ", ".join(column).split(", ")
            }
            if axis.name in named and not any(map(set(map(quoted, axis.labels)).issubset, [down, *headers])):
                ranges.setdefault(value_set(axis), []).append(name(axis.name))
        return [[row(listing(names), "in", values)] for values, names in ranges.items()]

    def constants(self, agent: Quantity) -> Document:
        """What a speaker reads off L0, such as his probability of her answer, where that is a few numbers."""
        document = Document()
        for reading in walk(agent.operands, lambda quantity: quantity.op == "named"):
            is_literal = [below.detail for below in agents_under(reading)] == ["L0"]
            if reading.op in ("pooled", "total") and is_literal and not reading.parameters:
                table = reading.size <= MOST_ENTRIES and self._values(reading)
                document.extend(table if table and len(table.text()) < _FEW_CHARACTERS else Document())
        return document

    def _values(self, reading: Quantity) -> Document | None:
        if any(quantity.size > MOST_CELLS for quantity in walk([reading])):
            return None
        cells, numbers = Exactly()(reading)
        title = self.formulator.formula(reading, free(reading.axes))
        return number_table(title, Array.of(reading.axes, cells), numbers, reading.axes[:1], self.digits)

    def _said(self, agent: Quantity) -> int | None:
        """The one of S1's two utterances that is heard, provided that she never rules out either."""
        if agent.detail != "S1" or [len(axis) for axis in agent.over] != [2] or not agent.support.all():
            return None
        fixed = {axis: at for reader in self.part_read(agent) for axis, at in zip(reader.over, reader.detail)}
        return fixed.get(agent.over[0])

    def _for_each(self, first: Quantity, last: Quantity) -> list[Formula]:
        ends = first.detail[1:], last.detail[1:]
        return [for_each(line, self.formulator.index, *ends) for line in self._general(first)]

    def _general(self, agent: Quantity) -> list[Formula]:
        """Its definition with n for its level. That of a leaf is like no other."""
        self.formulator.depth = int(agent.detail[1:])
        lines = self.definition(agent) if agent.operands[0].operands else [name(agent.detail)]
        self.formulator.depth = None
        return lines


def _as_asked(title: str) -> list[Agent]:
    """A title from Python is no query if it has a label such as a tuple. That then stays as it is."""
    try:
        return agents_in(parse_query(title))
    except RSAError:
        given = Word(title.partition(" | ")[2].removesuffix(")"), is_quoted=False)
        return [Agent(title.partition("(")[0], (), (Item(given),), title)]


def rank(agent: str) -> int:
    """L0, S1, L1, S2, ... count from 0."""
    return -1 if agent == "prior" else 2 * int(agent[1:]) - (agent[0] == "S")


def agents_of(source: Any, query: str) -> list[Quantity]:
    """The distributions that a query such as an entropy reads, if all have equations."""
    systems = [source.equations.of_query(agent.text) for agent in agents_in(parse_query(query))]
    return [system.answer for system in systems] if all(systems) else []
