"""The situations in which a speaker has one chance of saying an utterance, in the model's own names."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import reduce
from operator import and_, or_
from typing import TypeVar

from rsa_exact.algebra.nodes import Number, is_constant
from rsa_exact.distributions.labels import label_number, label_text, quoted
from rsa_exact.model.model import Model
from rsa_exact.prover.weights import identity, separate
from rsa_exact.query.claim_syntax import agents_asked
from rsa_exact.query.statement import Statement
from rsa_exact.query.together import Together

Box = dict[str, tuple[str, str]]  # variable -> a relation, and a value or a set of them
T = TypeVar("T")


class Situations:
    """Those that a listener weighs on hearing an utterance. A set of them is the bits of an integer."""

    def __init__(self, model: Model, prefix: str, depth: int, said: int) -> None:
        hypotheses, self.values = model.recursion.hypotheses(depth, ()), model.priors.values
        self.speaker, self.listener = f"{prefix}S{depth}", f"{prefix}L{depth}"
        self.said = quoted(self.values["utterance"][said])
        self._world = model.priors.world
        self.priors = model.recursion.listener_level(depth).all_priors
        possible = [cell for cell, weight in enumerate(hypotheses.prior) if weight]
        self._having = {name: _sets(column, possible) for name, column in hypotheses.space.columns.items()}
        self._all = (1 << len(possible)) - 1
        self._by_chance: dict[Hashable, int] = {}
        chances = _sets(hypotheses.chances_of(said), possible)
        for chance, found in chances.items():
            self._by_chance[identity(chance)] = self._by_chance.get(identity(chance), 0) | found
        self.constants = [chance for chance in chances if chance and is_constant(chance)]
        parts = [separate(chance)[1] for chance in chances if not is_constant(chance)]
        self.is_distinct = len(set(parts)) == len(parts)  # no chance is a multiple of another

    def has(self, chance: Number) -> bool:
        return identity(chance) in self._by_chance

    def boxes(self, chance: Number) -> Iterator[Box]:
        """Between them they hold just the possible situations in which she has this chance."""
        left = wanted = self._by_chance[identity(chance)]
        while left:
            held = {
                name: next(s for s in sets.values() if s & left & -left)
                for name, sets in self._having.items()
            }
            box: Box = {}
            for name, sets in self._having.items():
                others = reduce(and_, (s for other, s in held.items() if other != name), self._all)
                good = [value for value, s in sets.items() if s & others and not s & others & ~wanted]
                bad = [value for value, s in sets.items() if s & others & ~wanted]
                held[name] = reduce(or_, map(sets.__getitem__, good)) if bad else self._all
                box |= {name: self._condition(name, good, [v for v in sets if v not in good])} if bad else {}
            left &= ~reduce(and_, held.values())
            yield box

    def is_independent(self, name: str) -> bool:
        linked = [prior for prior in self.priors if name in (*prior.names, *prior.parents)]
        return [(prior.names, prior.parents) for prior in linked] == [((name,), ())]

    def _condition(self, name: str, good: Sequence[int], others: Sequence[int]) -> tuple[str, str]:
        labels = self.values[name]
        sizes = {
            value: size for value in (*good, *others) if (size := label_number(labels[value])) is not None
        }
        if len(sizes) == len(good) + len(others) > 2:
            order = sorted(sizes, key=sizes.__getitem__)
            if set(order[-len(good) :]) == set(good) and (good[1:] or (name in self._world and order[4:])):
                return ">=", quoted(labels[order[-len(good)]])
            if set(order[: len(good)]) == set(good) and len(good) > 1:
                return "<=", quoted(labels[order[len(good) - 1]])
        listed = ", ".join(quoted(labels[value]) for value in sorted(good))
        return ("=", listed) if len(good) == 1 else (" in ", f"{{{listed}}}")


def situations_of(factors: Collection[Number], statement: Statement) -> Situations | None:
    """If the factors are all chances of one utterance that the claim names, and its listener is plain."""
    source, agents = statement.source, agents_asked(statement.claim)
    owners, _, names = zip(*(agent.name.rpartition(".") for agent in agents)) if agents else ((), (), ())
    depths = {int(name[1:]) - (name[0] == "S") for name in names if name[1:].isdecimal()} - {0}
    if len(set(owners)) != 1 or statement.points or not depths:
        return None
    if not isinstance(model := source.sources[owners[0]] if isinstance(source, Together) else source, Model):
        return None
    listener, speaker = (
        model.recursion.listener_level(max(depths)),
        model.recursion.speaker_level(max(depths)),
    )
    if callable(listener.agent) or listener.agent.channel or listener.given or speaker.chooses:
        return None
    words = {(item.value or item.word).text for agent in agents for item in (*agent.asked, *agent.given)}
    for said, utterance in enumerate(model.priors.values["utterance"]):
        if label_text(utterance) in words:
            found = Situations(model, f"{owners[0]}.".lstrip("."), max(depths), said)
            if found.is_distinct and all(map(found.has, factors)):
                return found
    return None


def described(box: Box) -> str:
    return ", ".join(name + relation + value for name, (relation, value) in box.items())


def _sets(column: Sequence[T], cells: Sequence[int]) -> dict[T, int]:
    sets: dict[T, int] = {}
    for bit, cell in enumerate(cells):
        sets[column[cell]] = sets.get(column[cell], 0) | 1 << bit
    return sets
