"""A quantity of the equations as a formula, in the model's own names."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra.arithmetic import add
from rsa_exact.algebra.nodes import ONE
from rsa_exact.distributions.labels import number_text
from rsa_exact.equations.language import Axes, Axis, Leaf, Quantity, factors_of, ordered
from rsa_exact.explain.derivations.entries import entry
from rsa_exact.explain.derivations.matrices import Array
from rsa_exact.explain.derivations.rules import indicator, label, line_through
from rsa_exact.query.syntax import Agent, Item
from rsa_exact.render.document import Inline
from rsa_exact.render.formula import (
    Formula,
    applied,
    brackets,
    call,
    free_family,
    listing,
    name,
    number,
    over,
    power,
    ratio,
    replaced,
    row,
    total,
    words,
)
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed

Scope = Mapping[Axis, Formula]  # what stands for each variable: a name, or the value at which it is fixed
_PRIORS = ("prior", "latent-prior", "utterance-prior")
_WIDE_WORLD = 3  # variables of a world that is written as one letter


class PrintedTable(NamedTuple):
    title: Formula
    source: Quantity  # a leaf, or a pooling by a question
    part: str  # what a leaf is in the model


class Formulator:
    """It gathers the tables that its formulas name, and remarks on the notation that they use."""

    def __init__(self, quantities: Sequence[Quantity], asked: Mapping[Quantity, Agent], digits: int) -> None:
        """`asked` are the distributions that a query reads, which are written as it has them."""
        self.asked, self.digits = asked, digits
        priors = [q for q in quantities if isinstance(q, Leaf) and q.part == "prior"]
        self.world = ordered(axis for prior in priors for axis in prior.over)
        self.taken = {found for q in quantities for found in (*q.parameters, *(axis.name for axis in q.axes))}
        self.letter, self.index = (free_family(letter, self.taken) for letter in "wn")
        self.tables: dict[Hashable, PrintedTable] = {}
        self.remarks: dict[str, Sequence[Inline]] = {}
        self.pooled: dict[Quantity, None] = {}  # the poolings that have been met
        self.depth: int | None = None  # the level that is written as n

    def formula(self, quantity: Quantity, scope: Scope) -> Formula:
        if is_uniform(quantity):
            return number(1)
        if isinstance(quantity, Leaf):
            return self._leaf(quantity, scope)
        first, axes = quantity.operands[0], quantity.over
        match quantity.op:
            case "named":
                return self._agent(quantity, scope)
            case "sum":
                return total([self.formula(term, scope) for term in quantity.operands])
            case "product":
                return _product([self.formula(factor, scope) for factor in quantity.operands])
            case "power":
                return self._power(first, quantity.operands[1], scope)
            case "exp" | "log":
                return call(quantity.op, self.formula(first, scope))
            case "total":
                return self._total(first, axes, scope)
            case "at":
                return self.formula(first, {**scope, **dict(zip(axes, map(label, axes, quantity.detail)))})
            case "primed":
                both = [*axes, *(axis.twin for axis in axes)]
                exchanged = {axis: scope[axis.twin] for axis in both if axis.twin in scope}
                return self.formula(first, {**scope, **exchanged})
            case "geometric_mean":
                inner = self._bound(axes, scope)
                terms = [self.formula(quantity.operands[1], inner), call("log", self.formula(first, inner))]
                return call("exp", over(self._arguments(axes, inner), _product(terms)))
        self.pooled[quantity] = None
        given = self._arguments([axis for axis in first.axes if axis not in axes], scope)
        return applied(self._name(*agents_under(first)), [self._question(quantity, scope)], given)

    def odds(self, speaker: Quantity, said: int) -> Formula:
        """Her chance of one of two utterances, as 1/(1 + the other's weight over its own)."""
        (utterance,), (weight,) = speaker.over, speaker.operands[0].operands
        own, other = ({**free(speaker.axes), utterance: label(utterance, at)} for at in (said, 1 - said))

        def against(factor: Quantity) -> Formula:
            if factor.op != "power" or utterance in factor.operands[1].axes:
                return ratio(1, [self.formula(factor, other)], [self.formula(factor, own)])
            return _raised(against(factor.operands[0]), self.formula(factor.operands[1], own))

        odds = _product([against(f) for f in factors_of(weight) if utterance in f.axes and not is_uniform(f)])
        return row(self.formula(speaker, own), "=", ratio(1, [], [total([number(1), odds])]))

    def _name(self, agent: Quantity) -> Formula:
        if self.depth is None:
            return words("prior") if agent.detail == "prior" else name(agent.detail)
        offset = int(agent.detail[1:]) - self.depth
        return name(agent.detail[0], typed(f"{self.index}{offset or ''}"))

    def _agent(self, agent: Quantity, scope: Scope) -> Formula:
        given = [axis for axis in agent.axes if axis not in agent.over]
        if agent not in self.asked:
            return applied(self._name(agent), *(self._arguments(axes, scope) for axes in (agent.over, given)))
        variables = {axis.name for axis in given}
        order = [item.word.text for item in self.asked[agent].asked]
        axes = sorted(agent.over, key=lambda axis: [*order, axis.name].index(axis.name))
        asked = [argument for axis in axes for argument in self._arguments([axis], scope)]
        return applied(self._name(agent), asked, [_item(item, variables) for item in self.asked[agent].given])

    def _arguments(self, axes: Sequence[Axis], scope: Scope) -> list[Formula]:
        """A whole world may be one letter."""
        shown = [_argument(axis, scope[axis]) for axis in axes]
        for primes in ("", "'", "''") if len(self.world) >= _WIDE_WORLD else ():
            whole = [name(axis.name + primes) for axis in self.world]
            if all(part in shown for part in whole):
                variables = listing([name(axis.name) for axis in self.world])
                self.remarks["world"] = [row(name(self.letter), "=", brackets("()", variables))]
                shown[shown.index(whole[0])] = name(self.letter + primes)
                shown = [part for part in shown if part not in whole]
        return shown

    def _bound(self, axes: Axes, scope: Scope) -> Scope:
        """A variable that is summed over takes primes until it hides no other."""
        inner = dict(scope)
        for axis in axes:
            names = (name(axis.name + "'" * primes) for primes in count())
            inner[axis] = next(found for found in names if found not in inner.values())
        return inner

    def _total(self, term: Quantity, axes: Axes, scope: Scope) -> Formula:
        """A condition that one value meets puts that value in the variable's place."""
        fixed, factors = {}, []
        for f in factors_of(term):
            if isinstance(f, Leaf) and f.part == "condition" and f.support.sum() == 1 and f.axes[0] in axes:
                fixed[f.axes[0]] = label(f.axes[0], int(f.index.argmax()))
            else:
                factors.append(f)
        rest = tuple(axis for axis in axes if axis not in fixed)
        inner = {**self._bound(rest, scope), **fixed}
        product = _product([self.formula(factor, inner) for factor in factors])
        return over(self._arguments(rest, inner), product) if rest else product

    def _power(self, base: Quantity, exponent: Quantity, scope: Scope) -> Formula:
        below, above = self.formula(base, scope), self.formula(exponent, scope)
        if not exponent.support.all():
            self.remarks["zero"] = ["any power of 0 is 0"]
        elif base.op == "geometric_mean":
            return call("exp", _product([above, *below.parts]))
        return _raised(below, above)

    def pooling(self, pooled: Quantity) -> Formula:
        scope = free(pooled.axes)
        inner = self._bound(pooled.over, scope)
        agrees = brackets("[]", row(self._question(pooled, inner), "=", self._question(pooled, scope)))
        terms = _product([agrees, self.formula(pooled.operands[0], inner)])
        return row(self.formula(pooled, scope), "=", over(self._arguments(pooled.over, inner), terms))

    def _question(self, pooled: Quantity, scope: Scope) -> Formula:
        axes = pooled.detail.axes
        title = applied("Q", self._arguments(axes, free(axes)))
        head = self.table((axes, pooled.detail.answers.tobytes()), pooled, title)
        self.remarks["question"] = [head, " is the answer to the question under discussion"]
        return applied(head, self._arguments(axes, scope))

    def _leaf(self, leaf: Leaf, scope: Scope) -> Formula:
        array = Array.of(leaf.axes, leaf.index).varying(leaf.over)
        if not array.axes:
            return entry(leaf.numbers[int(array.places)], self.digits)
        if rule := self._rule(leaf, array):
            values = {name(axis.name): scope[axis] for axis in array.axes}
            return replaced(rule, lambda part: values.get(part, part))

        def at(head: Formula | str, scope: Scope) -> Formula:
            given = self._arguments([axis for axis in array.axes if axis not in leaf.over], scope)
            asked = self._arguments(leaf.over, scope)
            return applied(head, asked, given) if asked else applied(head, given)

        is_whole = leaf.part in _PRIORS and leaf.over == leaf.axes  # conditional priors are normalised
        if is_whole and add(map(leaf.numbers.__getitem__, leaf.index.ravel().tolist())) != ONE:
            self.remarks["prior"] = ["a prior need not sum to 1"]
        if leaf.part == "meaning" and not leaf.support.any(leaf.axes[0].dimension).all():
            self.remarks["meaning"] = ["what the priors rule out is given the meaning 0"]
        return at(self.table(leaf, leaf, at(leaf.name, free(array.axes))), scope)

    def _rule(self, leaf: Leaf, array: Array) -> Formula | None:
        """What is written in place of a table's name: a query's condition, or a line such as 1 - phi."""
        if leaf.part == "condition" and (condition := indicator(array)):
            return condition
        may_be_line = leaf.part == "labels" or (
            array.places.size > 2 and not leaf.over and leaf.part != "meaning"
        )
        line = line_through(array, leaf.numbers) if may_be_line else None
        return None if line is None else entry(line, self.digits)

    def table(self, identity: Hashable, source: Quantity, title: Formula) -> Formula:
        """Its name, which has a number if another table has the same title."""
        if identity not in self.tables:
            (head, arguments), numbers = title.parts, count(2)
            while any(title == table.title for table in self.tables.values()):
                title = title._replace(parts=(name(f"{as_text(head)}{next(numbers)}"), arguments))
            self.tables[identity] = PrintedTable(title, source, getattr(source, "part", ""))
        return self.tables[identity].title.parts[0]


def is_uniform(quantity: Quantity) -> bool:
    """Whether it is a prior that cancels, and is left out."""
    if isinstance(quantity, Leaf):
        return quantity.part in _PRIORS and quantity.is_flat
    return quantity.op in ("product", "total") and all(map(is_uniform, quantity.operands))


def agents_under(quantity: Quantity) -> Iterator[Quantity]:
    """The nearest ones, from left to right."""
    if quantity.op == "named":
        yield quantity
    else:
        for operand in quantity.operands:
            yield from agents_under(operand)


def free(axes: Sequence[Axis]) -> Scope:
    """Each variable stands for itself."""
    return {axis: name(axis.name) for axis in axes}


def _raised(base: Formula, exponent: Formula) -> Formula:
    if exponent == number(-1):
        return ratio(1, [], [base])
    return base if exponent == number(1) else power(base, exponent)


def _product(factors: Sequence[Formula]) -> Formula:
    """With one coefficient, and sums over variables last."""
    coefficient, above, below = fmpq(1), list[Formula](), list[Formula]()
    pending = list(factors)
    while pending:
        factor = pending.pop(0)
        if factor.kind == "number" and "." not in factor.label:
            coefficient *= fmpq(factor.label)
        elif factor.kind == "ratio":
            pending[:0] = factor.parts[: 1 + factor.label]
            below += factor.parts[1 + factor.label :]
        else:
            above.append(factor)
    if not below and (not above or (coefficient == 1 and len(above) == 1)):
        return above[0] if above else number(coefficient)
    above.sort(key=lambda factor: factor.kind == "over")
    if len(above) > 1 and above[-1].kind == "over" and below:
        return ratio(1, [ratio(coefficient, above[:-1], below), above[-1]])
    decimal = number_text(coefficient)
    return ratio(decimal if len(decimal) <= 5 else coefficient, above, below)


def _argument(axis: Axis, value: Formula) -> Formula:
    """A value says whose it is, but for an utterance."""
    return value if value.kind == "name" or axis.name == "utterance" else _condition(axis.name, "=", value)


def _item(item: Item, variables: set[str]) -> Formula:
    """What the query has after the bar."""
    if not item.value:
        return name(item.word.text) if item.word.text in variables else words(item.word.written)
    return _condition(item.word.text, str(item.relation), words(item.value.written))


def _condition(variable: str, relation: str, value: Formula) -> Formula:
    """In text it is spaced as a query is."""
    text = (f" {relation} " if relation == "in" else relation).join([variable, as_text(value)])
    return row(name(variable), relation, value)._replace(label=text)
