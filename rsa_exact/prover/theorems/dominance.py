"""A polynomial's sign from facts about its atoms: guess them, substitute them, and prove those used."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from flint import fmpq_mpoly

from rsa_exact.algebra.arithmetic import div
from rsa_exact.algebra.nodes import Number, is_constant, nodes_of, parameter, parameters_of
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import kept_product, kept_sum
from rsa_exact.prover.theorems import guesses
from rsa_exact.prover.theorems.atoms import Atoms, grouped
from rsa_exact.prover.theorems.region import Region, Show, upright
from rsa_exact.prover.theorems.steps import Step
from rsa_exact.prover.theorems.substitution import (
    Fact,
    State,
    carry,
    doubt,
    doubt_after_split,
    is_positive,
    states,
    variables,
)
from rsa_exact.prover.theorems.tangents import at_odds
from rsa_exact.query.conditions import ANY, NEGATIVE, NOT_NEGATIVE, POSITIVE, Signs
from rsa_exact.render.formula import free_family

_MOST_COEFFICIENTS = 200
_MOST_STATES = 24  # whose coefficients are looked at
_MOST_SHOWN = 16  # terms of a last state
_MOST_SEARCHES = 5

Coefficients = dict[tuple[int, ...], fmpq_mpoly]


def by_dominance(
    region: Region, show: Show, atoms: Atoms, polynomial: fmpq_mpoly, wanted: Signs, is_wide: bool
) -> Step | None:
    """`is_wide` brings in further facts: the atoms' values at the edges of the region, and tangents."""
    argument, number = region.argument, atoms.total(polynomial)
    givens = list(region.givens(number))
    hints = guesses.bounds(atoms, polynomial, givens) if is_wide else guesses.logarithmic(atoms, polynomial)
    seen = {hint: region.seen(hint) for hint in dict.fromkeys(hints)}
    guessed = [upright(hint, signs) for hint, signs in seen.items() if signs in (POSITIVE, NEGATIVE)]
    tangents = at_odds(argument, atoms, polynomial) if is_wide and region.is_thorough else []
    used = [index for index, degree in enumerate(polynomial.degrees()) if degree]
    if is_wide:
        require(guessed or tangents, "there is nothing further")
        atoms = Atoms(argument, [number, *guessed], atoms.whole)
        polynomial, used = atoms.numerator(0), list(range(atoms.size))
    ratios, varying = guesses.ratios(atoms, polynomial, used, region.samples)
    known = [upright(given, argument.signs(given)) for given in (*givens, *tangents)]
    known = [given for given in known if argument.signs(given) <= NOT_NEGATIVE]

    # Everything as polynomials in the same atoms.
    atoms = Atoms(argument, [upright(number, wanted), *known, *ratios, *guessed, *varying], atoms.whole)
    goal, *others = map(atoms.numerator, range(len(atoms.results)))
    facts = _facts(region, atoms, goal, others[: len(others) - len(varying)], known)
    step = _Dominance(region, show, atoms, goal, facts, 0 not in wanted).prove()
    if step and argument.rewrite(number, upright(atoms.total(goal), wanted), atoms.whole):
        analytic = {atoms.total(found) for found, given in zip(others, known) if given in tangents}
        parts = [part._replace(kind="tangent") if part.number in analytic else part for part in step.parts]
        return step._replace(number=number, parts=tuple(parts))
    for pivot, found in zip(varying[::-1], others[::-1]) if region.is_thorough and not is_wide else ():
        length = sum(map(int, found.degrees())) / 10  # a long one settles one side, and leaves the other
        score = doubt_after_split(State(goal, atoms.signs, []), found) + length
        region.pivots[pivot] = min(score, region.pivots.get(pivot, score))
    return None


def _facts(
    region: Region, atoms: Atoms, goal: fmpq_mpoly, polynomials: list[fmpq_mpoly], known: list[Number]
) -> dict[int, Fact]:
    """The first polynomials are the numerators of what is known. The rest are guesses."""
    facts, sought = {}, nodes_of([*region.sought, atoms.total(goal), atoms.total(-goal)])
    for place, found in enumerate(polynomials):
        if not found or found in polynomials[:place]:
            continue
        number = atoms.total(found)
        if place < len(known):
            below = atoms.total(atoms.ratio(atoms.results[1 + place])[1])
            region.argument.rewrite(number, kept_product([(known[place], 1), (below, 1)]), atoms.whole)
            facts[place] = Fact(place, found, region.argument.signs(number))
        elif set(nodes_of([number, atoms.total(-found)])).isdisjoint(sought):
            facts[place] = Fact(place, found, POSITIVE)
    return facts


class _Dominance:
    """Shows that the goal is positive, or unless it is strict, not negative."""

    def __init__(
        self,
        region: Region,
        show: Show,
        atoms: Atoms,
        goal: fmpq_mpoly,
        facts: dict[int, Fact],
        is_strict: bool,
    ) -> None:
        self.region, self.argument, self.show = region, region.argument, show
        self.atoms, self.goal, self.facts, self.is_strict = atoms, goal, facts, is_strict

    def prove(self) -> Step | None:
        """It searches again whenever a guess turns out to be unprovable, or only weak."""
        for _ in range(_MOST_SEARCHES):
            usable = [fact for fact in self.facts.values() if fact.signs <= NOT_NEGATIVE]
            for state, coefficients in self._endings(State(self.goal, self.atoms.signs, usable)):
                if (used := self._used(state)) is None:
                    break
                if step := self.argument.attempt(partial(self._finish, state, coefficients)):
                    return step._replace(parts=(*used, *step.parts), facts=len(used))
            else:
                break
        return None

    def _used(self, state: State) -> list[Step] | None:
        steps = []
        for move in state.moves:
            fact = self.facts[move.fact.place]
            step = self.show(self.atoms.total(fact.polynomial), NOT_NEGATIVE)
            self.facts[fact.place] = fact._replace(signs=step.signs if step else ANY)
            if not step or not step.signs <= move.fact.signs:
                return None
            steps.append(step)
        return steps

    def _endings(self, start: State) -> Iterator[tuple[State, Coefficients]]:
        """States with no negative term, or else with coefficients in few parameters that seem positive."""
        atoms, visited, number = self.atoms, [], self.atoms.total(self.goal)
        constants = {index for index, atom in enumerate(atoms.atoms) if is_constant(atom)}
        for state in states(start, atoms, self.region.effort(number)):
            if is_positive(*state[:2]) if self.is_strict else not doubt(*state[:2]):
                yield state, {}
            elif constants:
                yield from self._grouped(state, constants - {move.variable for move in state.moves})
            visited.append(state)
        for state in sorted(visited, key=lambda state: len(state.polynomial))[:_MOST_STATES]:
            for inner in self._inner_variables(state, parameters_of([number])):
                yield from self._grouped(state, inner)

    def _inner_variables(self, state: State, names: Sequence[str]) -> Iterator[set[int]]:
        """What the coefficients might have: one parameter, the logarithms, or all but the plain weights."""
        atoms = self.atoms
        numbers = dict(enumerate(atoms.atoms)) | variables(atoms, state.moves)[-1]
        found = {index: set(parameters_of([number])) for index, number in numbers.items()}
        for name in names if len(names) > 1 else ():
            yield {index for index in found if found[index] <= {name}}
        if atoms.logarithms:
            yield guesses.additive(atoms)
        in_powers = set(parameters_of(atoms.atoms[i] for i in atoms.powers if self.goal.degrees()[i]))
        if self.region.is_thorough and not in_powers.issuperset(names):
            yield {index for index in found if found[index] & in_powers}

    def _grouped(self, state: State, inner: Collection[int]) -> Iterator[tuple[State, Coefficients]]:
        outer = [i for i, degree in enumerate(state.polynomial.degrees()) if degree and i not in inner]
        if all(state.signs[index] != ANY for index in outer) and (outer or state.moves):
            groups, replaced = grouped(state.polynomial, inner), variables(self.atoms, state.moves)[-1]
            doubtful = sorted((c for c in groups.values() if doubt(c, state.signs)), key=len)
            seen = (self.region.seen(self.atoms.total(c, replaced)) for c in doubtful)
            if len(doubtful) <= _MOST_COEFFICIENTS and all(-1 not in signs for signs in seen):
                yield state, groups

    def _finish(self, state: State, coefficients: Coefficients) -> Step | None:
        """The lemmas, from the facts to the last state and back to the goal."""
        atoms, replaced = self.atoms, variables(self.atoms, state.moves)[-1]
        for count, move in enumerate(state.moves):
            carry(atoms, self.facts[move.fact.place].polynomial, state.moves[:count], is_known=True)
        parts = []
        for polynomial in coefficients.values():
            if doubt(polynomial, state.signs):
                if not (step := self.show(atoms.total(polynomial, replaced), NOT_NEGATIVE)):
                    return None
                parts.append(step)
        if coefficients:
            last = atoms.total(state.polynomial, replaced)
            whole = {*atoms.whole, *nodes_of(replaced.values())}
            require(self.argument.rewrite(last, self._total(coefficients, replaced), whole), "no sign")
        carry(atoms, self.goal, state.moves, is_known=False)
        number = atoms.total(self.goal)
        require(self.argument.signs(number) <= (POSITIVE if self.is_strict else NOT_NEGATIVE), "it is weak")
        step = Step("coefficients" if coefficients else "dominance", number, POSITIVE, tuple(parts))
        return self._in_gaps(step, state, coefficients)

    def _in_gaps(self, step: Step, state: State, coefficients: Coefficients) -> Step:
        """For people: the moves and the last state, with a name for each gap."""
        atoms, family = self.atoms, free_family("g", self.argument.case.box)
        named: dict[int, Number] = {}
        gaps = []
        for count, move in enumerate(state.moves, 1):
            before = named.get(move.variable, atoms.atoms[move.variable])
            named[move.variable] = parameter(f"{family}{count}")
            gaps.append((before, div(atoms.total(move.above, named), atoms.total(move.below, named))))
        if len(state.polynomial) > _MOST_SHOWN:
            return step._replace(gaps=gaps)
        form = self._total(coefficients, named) if coefficients else atoms.total(state.polynomial, named)
        return step._replace(gaps=gaps, form=form)

    def _total(self, coefficients: Coefficients, replaced: Mapping[int, Number]) -> Number:
        """The sum in which each coefficient is kept whole."""
        return kept_sum(
            kept_product([(self.atoms.total(polynomial, replaced), 1), (self.atoms.term(outer, replaced), 1)])
            for outer, polynomial in coefficients.items()
        )
