"""What a query means, for any source of distributions: a Model or a WebPPL program."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, PI, ZERO, Number, is_constant, is_whole
from rsa_exact.algebra.signs import sign
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.distribution import Allowed, Distribution
from rsa_exact.distributions.labels import Label, Values, assignments, label_key, label_number, quoted
from rsa_exact.distributions.space import Space
from rsa_exact.distributions.table import Table
from rsa_exact.query.syntax import (
    SUMMARIES,
    Agent,
    Expression,
    Item,
    Operation,
    agents_in,
    members,
    parse_query,
)
from rsa_exact.support.errors import RSAError, shorten, unknown

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CONSTANTS = {"E": arithmetic.exp(ONE), "pi": PI}


class Consultation(NamedTuple):
    """An agent's distribution for each value of the variables that range after the bar."""

    given: tuple[str, ...]
    rows: Sequence[tuple[tuple[Label, ...], Distribution]]


class Source(Protocol):
    """What derive, prove, check, verify and plot need of a model."""

    @property
    def context(self) -> Context:
        """Domains, and the guards and terms of all that has been derived so far."""

    @property
    def fixed(self) -> Mapping[str, str]:
        """The settings, keywords and named constants that have one value, as text. A verdict states them."""

    def consult(self, agent: Agent) -> Consultation:
        """Resolve the agent's name and what stands after its bar."""

    def parameter(self, name: str) -> Number:
        """The parameter of this name, or the value that it was set to. An unknown one is an error."""

    def subs(self, /, **parameters: object) -> Self:
        """A new source with these parameters set, and with nothing derived yet."""

    def nudged(self, direction: int, spared: Collection[str] = ()) -> Self:
        """A new source with its computed floats moved a little, but for those spared."""


def answer(source: Source, text: str) -> Cells:
    return evaluate(source, parse_query(text))._replace(title=" ".join(text.split()))


def deferred_answer(source: Source, text: str) -> Cells:
    """The same, with floats and decimals from the equations, and exact numbers only if they are read."""
    defer = getattr(source, "deferred", None)
    return defer(text) if defer else answer(source, text)


def query(source: Source, text: str) -> Any:
    """The answer as users get it: a sympy number, a Distribution or a Table."""
    expression, cells = parse_query(text), deferred_answer(source, text)
    if not cells.names:
        return Table(cells)[()]
    if isinstance(expression, Agent) and len(cells.names) == len(expression.asked) and not cells.given:
        space = Space.of(cells.names, cells.keys)
        return Distribution.from_weights(space, cells.numbers, ONE, cells.context, cells.title)
    return Table(cells)


def evaluate(source: Source, expression: Expression) -> Cells:
    """The expression's numbers. Their context also guards its own divisions, roots and logarithms."""
    guards = Context()
    cells = _evaluate(source, expression, guards)
    context = source.context.extended()
    context.guards.update(guards.guards)
    return cells._replace(context=context)


def allowed_by(conditions: Iterable[Item], values_of: Callable[[str], Values]) -> dict[str, set[int]]:
    """For each variable, the positions of the values that meet all its conditions."""
    allowed: dict[str, set[int]] = {}
    for word, relation, value in conditions:
        values = values_of(word.text)
        assert value is not None
        if relation in _ORDERS:
            bound = read_text(value.text)
            numbers = [number for number in map(label_number, values) if number is not None]
            if bound is None or len(numbers) < len(values):
                raise RSAError(
                    f"{word.text}{relation}{value.text} compares what is not a number", "use = or !="
                )
            kept = {position for position, number in enumerate(numbers) if _ORDERS[relation](number, bound)}
        elif relation == "in":
            kept = {values.spelled(*member) for member in members(value)}
        else:
            kept = {values.spelled(*value)}
            kept = kept if relation == "=" else set(range(len(values))) - kept
        allowed[word.text] = allowed.get(word.text, kept) & kept
    return allowed


def _evaluate(source: Source, expression: Expression, guards: Context) -> Cells:
    if isinstance(expression, Agent):
        return _ask(source, expression, expected=False)
    if isinstance(expression, str):
        return Cells("", (), (), [()], [_CONSTANTS.get(expression) or source.parameter(expression)], guards)
    if isinstance(expression, fmpq):
        return Cells("", (), (), [()], [expression], guards)
    if expression.name == "E":
        return _ask(source, agents_in(expression)[0], expected=True)
    if expression.name in SUMMARIES:
        return _information(source, expression, guards)
    operands = [_evaluate(source, operand, guards) for operand in expression.operands]
    widest = max(operands, key=lambda cells: len(cells.names))
    columns = [aligned(cells, widest) for cells in operands]
    return widest._replace(numbers=[_operate(expression, numbers, guards) for numbers in zip(*columns)])


def distributions_of(source: Source, agent: Agent) -> Cells:
    """The agent's probabilities, which add up to 1 for each value of the variables after the bar."""
    cells = _ask(source, agent, expected=False)
    if len(cells.variables) < len(agent.asked):
        raise RSAError(
            f"{agent.text} is not a distribution", "put only variables before the bar, as in L1(state | some)"
        )
    return cells


def _information(source: Source, operation: Operation, guards: Context) -> Cells:
    """An entropy or a divergence, in nats."""
    if operation.name == "argmax":
        raise RSAError(
            f"{operation.text} is a value, not a number",
            f'derive it by itself, or compare it in a claim: "{operation.text} == VALUE"',
        )
    cells, *others = (distributions_of(source, agent) for agent in agents_in(operation))
    against: Sequence[Number] = [ONE] * len(cells.keys)
    for other in others:
        if set(other.variables) != set(cells.variables):
            raise RSAError(f"{operation.text} is over different variables", "ask both for the same ones")
        against = aligned(other, cells, missing=ZERO)
    rows: dict[Hashable, tuple[tuple[Label, ...], list[Number]]] = {}
    for key, p, q in zip(cells.keys, cells.numbers, against):
        row = key[: len(cells.given)]
        terms = rows.setdefault(label_key(row), (row, []))[1]
        if p and not q:
            raise RSAError(
                f"{operation.text} is infinite", f"only the first allows {assignments(cells.names, key)}"
            )
        if p:
            logarithm = _operate(operation._replace(name="log"), [arithmetic.div(p, q)], guards)
            terms.append(arithmetic.mul(p, logarithm))
    side = ONE if others else MINUS_ONE
    totals = [arithmetic.scale(side, arithmetic.add(terms)) for _, terms in rows.values()]
    return Cells(operation.text, cells.given, (), [row for row, _ in rows.values()], totals, guards)


def _operate(operation: Operation, operands: Sequence[Number], guards: Context) -> Number:
    name, first, text = operation.name, operands[0], shorten(operation.text)
    if name in ("+", "*"):
        return arithmetic.add(operands) if name == "+" else arithmetic.product(operands)
    if name in ("-", "exp"):
        return arithmetic.scale(MINUS_ONE, first) if name == "-" else arithmetic.exp(first)
    exponent = {"/": MINUS_ONE, "sqrt": fmpq(1, 2), "log": None}.get(name, operands[-1])
    if is_whole(exponent) and exponent >= 0:
        return arithmetic.power(first, exponent)
    role = {"/": "denominator", "**": "base of"}.get(name, "argument of")
    what = f"the {role} {text}"
    if not is_constant(first):
        guards.guard(first, what, positive=not is_whole(exponent))
    elif (found := sign(first)) == 0:
        if exponent is not None and not is_constant(exponent):
            guards.guard(exponent, f"the exponent of {text}")
        elif exponent is None or sign(exponent) != 1:
            raise RSAError(f"{what} is 0", "the query is undefined at these settings")
        return fmpq(0)
    elif found == -1 and not is_whole(exponent):
        raise RSAError(f"{what} is negative", "the query has no real value at these settings")
    return arithmetic.log(first) if exponent is None else arithmetic.power(first, exponent)


def aligned(cells: Cells, widest: Cells, missing: Number | None = None) -> Sequence[Number]:
    """The numbers of `cells` for each key of `widest`."""
    if cells is widest:
        return cells.numbers
    numbers = dict(zip(map(label_key, cells.keys), cells.numbers))
    try:
        places = [widest.names.index(name) for name in cells.names]
        keys = [label_key(tuple(key[place] for place in places)) for key in widest.keys]
        return [numbers[key] if missing is None else numbers.get(key, missing) for key in keys]
    except (KeyError, ValueError):
        raise RSAError(
            f"{cells.title} and {widest.title} do not have the same rows",
            "combine single numbers, or tables over the same variables",
        ) from None


def _ask(source: Source, agent: Agent, expected: bool) -> Cells:
    given, rows = source.consult(agent)
    keys: list[tuple[Label, ...]] = []
    numbers: list[Number] = []
    names: tuple[str, ...] = ()
    for values, distribution in rows:
        names, allowed = asked_of(agent, distribution.space)
        if expected:
            if len(names) != 1 or allowed:
                raise RSAError(
                    f"E[...] needs one variable before the bar of {agent.text}", "as in E[L1(price | u)]"
                )
            numbers.append(distribution.mean(names[0]).exact_number)
            keys.append(values)
        elif names:
            cells = (distribution.masked(allowed) if allowed else distribution).marginal(*names).cells
            keys += [values + key for key in cells.keys]
            numbers += cells.numbers
        else:
            numbers.append(distribution.mass(allowed))
            keys.append(values)
    if repeated := set(names) & set(given):
        raise RSAError(
            f"{repeated.pop()} ranges on both sides of the bar in {agent.text}", "keep it on one side"
        )
    return Cells(agent.text, given, () if expected else names, keys, numbers, source.context)


def asked_of(agent: Agent, space: Space) -> tuple[tuple[str, ...], Allowed]:
    """The variables and the conditions before the bar. A bare value is an utterance."""

    def values_of(name: str) -> Values:
        if name not in space.variables:
            raise unknown("variable", name, space.variables, f" before the bar of {agent.name}")
        return space.values[name]

    names, conditions = [], []
    for item in agent.asked:
        word = item.word
        if item.relation:
            conditions.append(item)
        elif word.text in space.variables and not word.is_quoted:
            names.append(word.text)
        elif bare := next((name for name in ("utterance", "value") if name in space.variables), None):
            conditions.append(Item(word._replace(text=bare), "=", word))
        else:
            owners = [name for name, values in space.values.items() if word.text in map(str, values)]
            if owners:
                raise RSAError(
                    f"{word.text} is a value, not a variable", f"write {owners[0]}={quoted(word.text)}"
                )
            values_of(word.text)
    return tuple(names), allowed_by(conditions, values_of)
