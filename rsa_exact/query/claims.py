"""What a claim means, for any source of distributions."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping

from flint import fmpq

from rsa_exact.algebra.arithmetic import scale, sub
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.guards import Guard, singularities
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, ZERO, Number
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import Label, Values, assignments, label_key
from rsa_exact.query.answers import Source, aligned, allowed_by, distributions_of, evaluate
from rsa_exact.query.claim_syntax import TRENDS, Claim, Comparison, Connective, Likeliest, agents_asked
from rsa_exact.query.conditions import (
    NOT_NEGATIVE,
    NOT_NOUGHT,
    NOUGHT,
    POSITIVE,
    Condition,
    Inequality,
    all_of,
    any_of,
    inequalities,
    negated,
)
from rsa_exact.query.ranges import Range
from rsa_exact.query.syntax import Agent, Expression, Item, Word
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError

WANTED = {"==": NOUGHT, "!=": NOT_NOUGHT, "<=": NOT_NEGATIVE, ">=": NOT_NEGATIVE}  # or else POSITIVE


class Interpretation:
    """Claims with the parameters in `at` set. It derives afresh, as an edge changes what is possible."""

    def __init__(self, source: Source, ranges: Mapping[str, Range], at: Mapping[str, fmpq]) -> None:
        self.general, self.ranges, self.at = source, ranges, at
        self.source = source.subs(**at)
        self._guards: dict[Hashable, Guard] = {}
        self._further: list[Guard] = []

    def __call__(self, claim: Claim, is_hypothesis: bool = False) -> tuple[Condition, list[Guard]]:
        """The condition, and what its formulas assume."""
        self._guards, self._further = {}, []
        condition = self._condition(claim, is_hypothesis)
        if is_hypothesis and not agents_asked(claim):  # it may be what makes the model defined
            self._guards = {k: g for k, g in self._guards.items() if k not in self.source.context.guards}
        sides = [side for inequality in inequalities(condition) for side in inequality.sides]
        return condition, [*self._guards.values(), *singularities(sides), *self._further]

    def _condition(self, claim: Claim, is_premise: bool) -> Condition:
        if isinstance(claim, Connective):
            condition = self._connective(claim, is_premise)
        elif isinstance(claim, Likeliest):
            condition = any_of(self._likeliest(claim))
        elif claim.relation in TRENDS:
            condition = all_of(self._trend(claim, is_premise))
        else:
            condition = all_of(self._comparison(claim))
        _require_few(sum(1 for _ in inequalities(condition)))
        return condition

    def _connective(self, claim: Connective, is_premise: bool) -> Condition:
        if claim.name in ("and", "or"):
            parts = [self._condition(part, is_premise) for part in claim.operands]
            return all_of(parts) if claim.name == "and" else any_of(parts)
        first = self._condition(claim.operands[0], True)
        second = self._condition(claim.operands[1], is_premise or claim.name == "iff")
        forwards = any_of([negated(first), second])
        return forwards if claim.name == "implies" else all_of([forwards, any_of([negated(second), first])])

    def _comparison(self, claim: Comparison) -> Iterator[Inequality]:
        tables = self._cells(claim.left), self._cells(claim.right)
        widest = max(tables, key=lambda cells: (len(cells.names), len(cells.keys)))
        direction = MINUS_ONE if claim.relation in ("<", "<=") else ONE
        for key, *sides in zip(widest.keys, *(aligned(cells, widest) for cells in tables)):
            margin, wanted = scale(direction, sub(*sides)), WANTED.get(claim.relation, POSITIVE)
            row = assignments(widest.names, key)
            yield Inequality(margin, wanted, claim.relation, tuple(sides), claim[3:], row=row)

    def _trend(self, claim: Comparison, is_premise: bool) -> Iterator[Inequality]:
        cells, name = self._cells(claim.left), claim.right_text
        direction = ONE if claim.relation == "increasing" else MINUS_ONE
        rows = [assignments(cells.names, key) for key in cells.keys]
        if name not in self.at:
            for row, side in zip(rows, cells.numbers):
                slope = scale(direction, derivative(side, name))
                yield Inequality(slope, POSITIVE, claim.relation, (side,), claim[3:], name, row)
            return
        if is_premise:
            raise RSAError(f"a trend in {name} is no condition at an end of its range", "leave that end out")
        # A trend takes in an end unless it jumps the wrong way there.
        direction = direction if self.at[name] == self.ranges[name].lower else -direction
        nearby = self.general.subs(**{other: value for other, value in self.at.items() if other != name})
        for row, formula, side in zip(rows, aligned(evaluate(nearby, claim.left), cells), cells.numbers):
            limit = self._limit(formula, name)
            jump = scale(direction, sub(limit, side))
            yield Inequality(jump, NOT_NEGATIVE, claim.relation, (limit, side), claim[3:], row=row)

    def _limit(self, formula: Number, name: str) -> Number:
        """The formula's value at an end. It notes the guards that make it continuous there."""
        guards = list(singularities([formula]))
        try:
            limit, *numbers = substitute(
                [formula, *(guard.number for guard in guards)], {name: self.at[name]}
            )
        except RSAError:
            self._further.append(Guard(ZERO, "a denominator", positive=False))
            return ZERO
        self._further += [guard._replace(number=number) for guard, number in zip(guards, numbers)]
        return limit

    def _likeliest(self, claim: Likeliest) -> Iterator[Condition]:
        agent, condition = claim
        cells = self._distribution(agent)
        if isinstance(condition, Agent):
            other = self._distribution(condition)
            places = {label_key(key): place for place, key in enumerate(other.keys)}
            _require_few(len(cells.keys) * len(other.keys))
            for place, key in enumerate(map(label_key, cells.keys)):
                if key in places:
                    yield all_of([_beats_all(agent, cells, place), _beats_all(condition, other, places[key])])
            return
        values = Values(cells.names[0], [label for (label,) in cells.keys])
        (allowed,) = allowed_by([Item(Word(values.variable, False), *condition)], lambda _: values).values()
        _require_few(len(allowed) * len(values))
        yield from (_beats_all(agent, cells, place) for place in sorted(allowed))

    def _distribution(self, agent: Agent) -> Cells:
        cells = one_distribution(self.source, agent)
        self._guards |= cells.context.guards
        self._further += singularities(cells.numbers)
        return cells

    def _cells(self, expression: Expression) -> Cells:
        cells = evaluate(self.source, expression)
        self._guards |= cells.context.guards
        return cells


def one_distribution(source: Source, agent: Agent) -> Cells:
    cells = distributions_of(source, agent)
    if len(cells.names) != 1:
        raise RSAError(
            f"argmax needs one variable, and {agent.text} has {' and '.join(cells.names)}",
            "as in argmax(L1(price | expensive))",
        )
    return cells


def _beats_all(agent: Agent, cells: Cells, place: int) -> Condition:
    _, bar, given = agent.text[:-1].partition("|")

    def label(key: tuple[Label, ...]) -> str:
        return f"{agent.name}({assignments(cells.names, key)}{f' |{given}' if bar else ''})"

    best, first = cells.numbers[place], label(cells.keys[place])
    return all_of(
        Inequality(sub(best, number), POSITIVE, ">", (best, number), (first, label(key)))
        for other, (key, number) in enumerate(zip(cells.keys, cells.numbers))
        if other != place
    )


def _require_few(comparisons: int) -> None:
    quotas.require(comparisons, quotas.CLAIM_COMPARISONS, "comparisons in a claim", "prove it in parts")
