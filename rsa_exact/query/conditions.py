"""What a claim comes to: signs that numbers must have, joined by "and" and "or"."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.nodes import Number

Signs = frozenset[int]
POSITIVE, NEGATIVE, NOUGHT, ANY = frozenset([1]), frozenset([-1]), frozenset([0]), frozenset([-1, 0, 1])
NOT_NEGATIVE, NOT_NOUGHT = POSITIVE | NOUGHT, POSITIVE | NEGATIVE


class Inequality(NamedTuple):
    """The margin has one of the wanted signs. The other fields say where it came from."""

    margin: Number  # the larger side less the smaller, or the slope in the claimed direction
    wanted: Signs
    relation: str = ""  # as it was typed, even where the inequality has been negated since
    sides: tuple[Number, ...] = ()  # two, or for a trend the one that rises or falls
    labels: tuple[str, ...] = ()  # the two texts that the relation stood between
    trend: str | None = None  # the parameter of the slope
    row: str = ""  # of a table
    guard: Guard | None = None

    @classmethod
    def of(cls, guard: Guard) -> Inequality:
        return cls(guard.number, POSITIVE if guard.positive else NOT_NOUGHT, guard=guard)


class Junction(NamedTuple):
    needs_all: bool  # or else any one part
    parts: tuple[Condition, ...]


Condition: TypeAlias = Inequality | Junction
TRUE, FALSE = Junction(True, ()), Junction(False, ())


def joined(needs_all: bool, parts: Iterable[Condition]) -> Condition:
    """It takes no further parts once one has decided the matter."""
    kept: list[Condition] = []
    for part in parts:
        if not isinstance(part, Junction):
            kept.append(part)
        elif part.needs_all == needs_all:
            kept += part.parts
        elif part.parts:
            kept.append(part)
        else:
            return part
    return kept[0] if len(kept) == 1 else Junction(needs_all, tuple(kept))


def all_of(parts: Iterable[Condition]) -> Condition:
    return joined(True, parts)


def any_of(parts: Iterable[Condition]) -> Condition:
    return joined(False, parts)


def negated(condition: Condition) -> Condition:
    if isinstance(condition, Inequality):
        return condition._replace(wanted=ANY - condition.wanted)
    return Junction(not condition.needs_all, tuple(map(negated, condition.parts)))


def mapped(condition: Condition, change: Callable[[Inequality], Condition]) -> Condition:
    if isinstance(condition, Inequality):
        return change(condition)
    return joined(condition.needs_all, (mapped(part, change) for part in condition.parts))


def remaining(condition: Condition, signs_of: Callable[[Number], Signs]) -> Condition:
    """What is left to show, if each number has one of these signs: TRUE, FALSE, or the parts in doubt."""

    def decided(inequality: Inequality) -> Condition:
        signs = signs_of(inequality.margin)
        return TRUE if signs <= inequality.wanted else inequality if signs & inequality.wanted else FALSE

    return mapped(condition, decided)


def satisfies(signs: Signs, guard: Guard) -> bool:
    """Whether the guard holds at each of these signs of its number."""
    return signs <= Inequality.of(guard).wanted


def inequalities(condition: Condition) -> Iterator[Inequality]:
    if isinstance(condition, Inequality):
        yield condition
    else:
        for part in condition.parts:
            yield from inequalities(part)
