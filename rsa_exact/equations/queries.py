"""A query as a System. Whatever is wrong or unusual is left to the exact engine, which has the messages."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from rsa_exact.algebra.nodes import MINUS_ONE
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.distribution import Allowed
from rsa_exact.distributions.space import Space
from rsa_exact.equations import language
from rsa_exact.equations.agents import Agents
from rsa_exact.equations.language import (
    Axis,
    Leaf,
    Mask,
    NoEquationsError,
    Quantity,
    at,
    constant,
    named,
    normalised,
    picked,
    product,
    projected,
    total,
)
from rsa_exact.equations.system import System
from rsa_exact.model.queries import Givens, Subject, givens_of, require_givens
from rsa_exact.query.answers import Source, asked_of, evaluate
from rsa_exact.query.syntax import Agent, Expression, Operation, agents_in


class Rows(NamedTuple):
    """A System, as far as it is known while a query is being read."""

    given: tuple[str, ...]
    variables: tuple[str, ...]
    listed: Mask
    answer: Quantity


class Queries:
    def __init__(self, source: Source, agents: Agents) -> None:
        self.source, self.agents, self.leaves = source, agents, agents.leaves
        self.guards = Context()  # of the query's own arithmetic

    def system(self, title: str, rows: Rows) -> System:
        context = self.source.context.extended()
        context.guards.update(self.guards.guards)
        axes = self.leaves.axes(rows.given + rows.variables)
        return System(title, rows.given, rows.variables, axes, rows.listed, rows.answer, context)

    def rows(self, expression: Expression) -> Rows:
        if isinstance(expression, Agent):
            return self._asked(expression)
        if not agents_in(expression):
            cells = evaluate(self.source, expression)
            self.guards.guards.update(cells.context.guards)
            (number,) = cells.numbers
            return Rows((), (), np.array(True), constant(number, is_weight=self.leaves.is_positive(number)))
        if not isinstance(expression, Operation):
            raise NoEquationsError("this kind of query has no equations")
        if expression.name == "E":
            return self._expected(*expression.operands)  # type: ignore[arg-type]
        operands = list(map(self.rows, expression.operands))
        widest = max(operands, key=lambda rows: len(rows.given + rows.variables))
        for rows in operands:
            is_narrower = {*rows.given, *rows.variables} <= {*widest.given, *widest.variables}
            if not is_narrower or (widest.listed & ~rows.listed).any():
                raise NoEquationsError("the tables have different rows")
        answer = _operated(expression.name, [rows.answer for rows in operands], widest.listed)
        return widest._replace(answer=answer)

    def consulted(self, subject: Subject, givens: Givens, names: Sequence[str], asked: Allowed) -> Rows:
        """P(names, and what is `asked` | givens), for the agent."""
        leaves, agent = self.leaves, self.agent(subject)
        ranging, allowed = givens
        about = {axis.name for axis in agent.over}
        split = [name for name in ranging if name not in subject.needs]
        if not about >= {*split, *names, *asked, *(allowed.keys() - set(subject.needs))}:
            raise NoEquationsError("the query names a variable that the agent does not infer")
        if len({*ranging, *names}) < len(ranging) + len(names):
            raise NoEquationsError("a variable ranges twice")
        fixed = {leaves.axis[name]: min(allowed[name]) for name in subject.needs if name not in ranging}
        conditions = [self._condition(name, kept) for name, kept in allowed.items() if name in about]
        kept = set(leaves.axes([*names, *asked])) - set(leaves.axes(split))

        (definition,) = agent.operands
        weights = definition.operands[0] if definition.op == "normalised" else agent
        summed = set(agent.over) - kept - set(leaves.axes(split))
        weights = total(product([at(weights, fixed), *conditions]), summed)
        has_weight = total(weights, kept).support
        answer = named(subject.name, normalised(weights, kept), language.ordered(kept))
        answer = product([answer, *(self._condition(name, positions) for name, positions in asked.items())])
        answer = total(answer, kept - set(leaves.axes(names)))

        rows = self._situations(subject, agent, givens, fixed)
        if subject.kind != "S" or split or conditions:  # a silent speaker has her row of zeros
            rows = rows & has_weight
        axes = leaves.axes([*ranging, *names])
        listed = projected(rows & picked(self._outcomes(subject, agent), fixed), axes)
        if not listed.any():
            raise NoEquationsError("every row is impossible")
        return Rows(tuple(ranging), tuple(names), listed, answer)

    def agent(self, subject: Subject) -> Quantity:
        if subject.kind == "prior":
            return self.agents.prior()
        return (self.agents.speaker if subject.kind == "S" else self.agents.listener)(subject.depth)

    def _asked(self, agent: Agent) -> Rows:
        subject = Subject.named(self.agents.engine, agent.name)
        givens = givens_of(subject, agent)
        require_givens(subject, givens)
        about = {axis.name: [] for axis in self.agent(subject).over}  # type: ignore[var-annotated]
        return self.consulted(subject, givens, *asked_of(agent, Space(self.leaves.priors.values, about, 0)))

    def _expected(self, agent: Agent) -> Rows:
        given, variables, listed, chances = self._asked(agent)
        if len(variables) != 1 or len(agent.asked) != 1:
            raise NoEquationsError("an expectation is of one variable")
        axis = self.leaves.axis[variables[0]]
        mean = total(self.leaves.values(axis) * chances, [axis])
        return Rows(given, (), projected(listed, self.leaves.axes(given)), mean)

    def _condition(self, name: str, positions: Collection[int]) -> Leaf:
        cells = [{name: position} for position in positions]
        return self.leaves.indicator("condition", "condition", self.leaves.axes([name]), cells)

    def _situations(
        self, subject: Subject, agent: Quantity, givens: Givens, fixed: Mapping[Axis, int]
    ) -> Mask:
        """The values after the bar about which the agent is asked."""
        asked, needs = np.array(True), self.leaves.axes(subject.needs)
        for axis in needs:
            positions = givens.allowed.get(axis.name, range(len(axis)))
            asked = asked & self._condition(axis.name, positions).support
        if subject.kind == "S":
            level = self.agents.engine.speaker_level(subject.alike)
            asked = asked & self.agents.weights(subject.alike, level.given).support
            self.agents.require_speech(agent, asked)
        elif (asked & ~projected(self.leaves.possible, needs)).any():
            raise NoEquationsError("the listener is told what the priors rule out")
        return picked(asked, fixed)

    def _outcomes(self, subject: Subject, agent: Quantity) -> Mask:
        priors, names = self.leaves.priors, [axis.name for axis in agent.over]
        if subject.kind == "S":
            return self.leaves.listed(priors.joint.project(names[1:])[0]) if names[1:] else np.array(True)
        level = self.agents.engine.listener_level(subject.alike)
        told = level.given if subject.kind == "L" and subject.depth and not level.custom else ()
        return self.leaves.listed(priors.space([*names, *told]))


def _operated(name: str, operands: Sequence[Quantity], listed: Mask) -> Quantity:
    first = operands[0]
    if name in ("+", "*"):
        return language.add(operands) if name == "+" else product(operands)
    if name in ("-", "exp"):
        return constant(MINUS_ONE) * first if name == "-" else language.exp(first)
    if name not in ("/", "sqrt", "log", "**") or not first.is_weight or (listed & ~first.support).any():
        raise NoEquationsError("the query's arithmetic may be undefined")
    if name == "log":
        return language.log(first)
    return first ** (operands[1] if name == "**" else constant(MINUS_ONE if name == "/" else fmpq(1, 2)))
