"""Substituting facts into a polynomial, each as x = y + t with t > 0, until none of its terms is negative."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from rsa_exact.algebra.nodes import Number, nodes_of
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import kept_product
from rsa_exact.prover.theorems.atoms import Atoms
from rsa_exact.query.conditions import ANY, NOUGHT, POSITIVE, Signs

_BEAM = 4
_WIDE = 600  # terms of a polynomial for which only the best move is followed
_MOST_MOVES = 12
MOST_TERMS = 8_000
_MOST_DEGREE = 40
_MOST_FACT_TERMS = 60


class Fact(NamedTuple):
    place: int  # in the list of facts that the search began with
    polynomial: fmpq_mpoly
    signs: Signs  # positive, not negative, or 0


class Move(NamedTuple):
    """The variable x is above/below, in which t has taken its place. t is the fact, or the fact over x."""

    fact: Fact
    variable: int
    above: fmpq_mpoly
    below: fmpq_mpoly
    is_ratio: bool
    signs: tuple[Signs, ...]  # of each variable, after the move

    def applied(self, polynomial: fmpq_mpoly) -> tuple[fmpq_mpoly, int, list[int]]:
        """The result, and the powers of `below` and of the variables that it gained and lost."""
        x, rest, coefficients = polynomial.context().gen(self.variable), polynomial, []
        while not rest.is_zero():
            rest, coefficient = divmod(rest, x)
            coefficients.append(coefficient)
        if len(coefficients) < 2:
            return polynomial, 0, [0] * len(self.signs)
        result, weight = coefficients[-1], self.below
        for coefficient in coefficients[-2::-1]:
            result, weight = result * self.above + coefficient * weight, weight * self.below
        shared = [int(d) * (s == POSITIVE) for d, s in zip(result.term_content().degrees(), self.signs)]
        return result / result.context().term(fmpq(1), tuple(shared)), len(coefficients) - 1, shared


class State(NamedTuple):
    polynomial: fmpq_mpoly
    signs: tuple[Signs, ...]  # of each variable
    facts: Sequence[Fact]
    moves: tuple[Move, ...] = ()


def doubt(polynomial: fmpq_mpoly, signs: Sequence[Signs]) -> float:
    """The share of its terms that may be negative."""
    visible = _without(polynomial, signs, [NOUGHT])
    signed = _without(visible, signs, [ANY])
    return (len(visible) - sum(c.p > 0 for c in signed.coeffs())) / (len(visible) or 1)


def is_positive(polynomial: fmpq_mpoly, signs: Sequence[Signs]) -> bool:
    return not doubt(polynomial, signs) and bool(_without(polynomial, signs, {*signs} - {POSITIVE}))


def states(start: State, atoms: Atoms, most_work: int) -> Iterator[State]:
    """A beam search. A state with no doubt comes as soon as it is found; of the others, only the best."""
    beam, seen, work = [start], set[tuple[object, ...]](), 0
    width = _BEAM if len(start.polynomial) < _WIDE else 1
    yield start
    for _ in range(_MOST_MOVES):
        found: list[tuple[float, State]] = []
        for state in beam:
            for move in _moves(state):
                atoms.argument.deadline.check()
                result, moves = move.applied(state.polynomial)[0], (*state.moves, move)
                work += 20 + len(result)
                if work > most_work:
                    return
                score = doubt(result, move.signs)
                identity = len(result), score, frozenset(m.fact.place for m in moves)
                if len(result) <= MOST_TERMS and identity not in seen:
                    seen.add(identity)
                    found.append((score, moved := State(result, move.signs, state.facts, moves)))
                    if not score:
                        yield moved
        found.sort(key=lambda pair: (pair[0], len(pair[1].polynomial)))
        beam = [_with_facts_moved(state) for _, state in found[:width]]
        yield from beam


def doubt_after_split(state: State, pivot: fmpq_mpoly) -> float:
    """How much doubt is left on the better side of a split, after the best move."""
    sides = (state._replace(facts=[Fact(0, pivot * side, POSITIVE)]) for side in (1, -1))
    moves = (move for side in sides for move in _moves(side))
    return min((doubt(move.applied(state.polynomial)[0], move.signs) for move in moves), default=1)


def variables(atoms: Atoms, moves: Sequence[Move]) -> list[dict[int, Number]]:
    """Before each move and after the last, the number that each t stands for."""
    found: list[dict[int, Number]] = [{}]
    for move in moves:
        replaced = found[-1]
        t = atoms.total(move.fact.polynomial, replaced)
        x = replaced.get(move.variable, atoms.atoms[move.variable])
        found.append(replaced | {move.variable: kept_product([(t, 1), (x, -1)]) if move.is_ratio else t})
    return found


def carry(atoms: Atoms, polynomial: fmpq_mpoly, moves: Sequence[Move], is_known: bool) -> None:
    """Add the lemmas that take a sign forwards through the moves, or if it is not yet known, backwards."""
    stages, lemmas = variables(atoms, moves), []
    for move, before, after in zip(moves, stages, stages[1:]):
        result, degree, shared = move.applied(polynomial)
        if degree:
            old, new = atoms.total(polynomial, before), atoms.total(result, after)
            ratio = [(atoms.total(move.below, after), degree), (atoms.term(shared, after), -1)]
            subject, like, direction = (new, old, 1) if is_known else (old, new, -1)
            form = kept_product([(like, 1), *((factor, direction * times) for factor, times in ratio)])
            whole = {*atoms.whole, *nodes_of(before.values())}
            lemmas.append((subject, form, whole))
        polynomial = result
    for lemma in lemmas if is_known else reversed(lemmas):
        require(atoms.argument.rewrite(*lemma), "a substitution was refused")


def _moves(state: State) -> Iterator[Move]:
    """For a fact a*x + b with a of one sign. An upper bound keeps x positive, as x = b/(t - a)."""
    wanted, ring = state.polynomial.degrees(), state.polynomial.context()
    for fact in state.facts:
        for index, degree in enumerate(fact.polynomial.degrees()):
            if degree != 1 or not 0 < wanted[index] <= _MOST_DEGREE:
                continue
            t = ring.gen(index)
            a, b = divmod(fact.polynomial, t)
            signs = (*state.signs[:index], fact.signs, *state.signs[index + 1 :])
            is_free = state.signs[index] == ANY or fact.signs == NOUGHT
            if is_positive(a, state.signs):
                if is_free or not doubt(-b, state.signs):
                    yield Move(fact, index, t - b, a, False, signs)
            elif is_positive(-a, state.signs):
                if state.signs[index] == POSITIVE and is_positive(b, state.signs):
                    yield Move(fact, index, b, t - a, True, signs)
                elif is_free:
                    yield Move(fact, index, b - t, -a, False, signs)


def _with_facts_moved(state: State) -> State:
    """Those that have become evident are dropped."""
    move, facts = state.moves[-1], []
    for fact in state.facts:
        moved = move.applied(fact.polynomial)[0]
        is_useful = len(moved) < _MOST_FACT_TERMS and (fact.signs == NOUGHT or doubt(moved, state.signs))
        if is_useful and fact.place != move.fact.place:
            facts.append(fact._replace(polynomial=moved))
    return state._replace(facts=facts)


def _without(polynomial: fmpq_mpoly, signs: Sequence[Signs], kinds: Collection[Signs]) -> fmpq_mpoly:
    """Less the terms that have a variable of these kinds."""
    zeros: dict[str | int, int] = {index: 0 for index, found in enumerate(signs) if found in kinds}
    return polynomial.subs(zeros) if zeros else polynomial
