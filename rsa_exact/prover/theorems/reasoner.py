"""The sign of a number under assumptions: factor it, peel off its powers, and substitute facts about the rest."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from flint import fmpq, fmpq_mpoly

from rsa_exact.algebra.arithmetic import log, scale, sub
from rsa_exact.algebra.cleared import inner_denominators
from rsa_exact.algebra.nodes import MINUS_ONE, Node, Number, Product, is_constant, parameter, parameters_of, split, walk
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.search import Search
from rsa_exact.prover.theorems import guesses
from rsa_exact.prover.theorems.atoms import BUDGET, Atoms, Peeling
from rsa_exact.prover.theorems.samples import Sample
from rsa_exact.prover.theorems.steps import Kind, Step
from rsa_exact.prover.theorems.substitution import Fact, State, carry, doubt, is_positive, states, variables
from rsa_exact.query.conditions import ANY, NEGATIVE, NOT_NEGATIVE, NOT_NOUGHT, NOUGHT, POSITIVE, Signs

_MOST_DEPTH = 24  # numbers whose signs are being sought at once
_MOST_KNOWN_TERMS = 60
_MOST_COEFFICIENTS = 200
_MOST_RETRIES = 4

Factors = list[tuple[Number, int, fmpq_mpoly | None]]


class Reasoner:
    """For one scope. The samples meet its assumptions, and `known` has each form of those."""

    def __init__(self, argument: Argument, is_thorough: bool, outer: Reasoner | None = None) -> None:
        self.argument, self.is_thorough = argument, is_thorough
        self.samples: Sequence[Sample] = []
        self.known: list[Number] = list(outer.known) if outer else []
        self.steps: dict[Node | None, Step] = dict(outer.steps) if outer else {}
        self.pivots: list[Number] = []  # signs that vary, on which a failed proof might be split
        self._active: list[Number] = []
        self._failed: set[tuple[Number, Signs]] = set()

    def show(self, number: Number, wanted: Signs) -> Step | None:
        """Add the lemmas that give the number one of the wanted signs."""
        if self.argument.signs(number) <= wanted:
            return self._evident(number)
        return self._tried(number, wanted, [partial(self._by_factors, number, wanted)])

    def seen(self, number: Number) -> Signs:
        """The signs that the samples show. It is NOUGHT if they show none."""
        found: set[int] = set()
        for sample in self.samples:
            self.argument.deadline.check()
            found.add(sample.sign(number))
            if found >= NOT_NOUGHT:
                break
        return frozenset(found - {0}) or NOUGHT

    def aside(self, number: Number, wanted: Signs) -> Step | None:
        """By the methods that use no assumption."""
        argument = self.argument
        inner = argument.inner(argument.kernel.aside(argument.kernel.about(number)))

        def work() -> Step | None:
            reason = Search(inner, number).run().reason
            require(reason and reason.signs <= wanted, "it has another sign")
            is_accepted = argument.propose(number, inner.signs(number), "aside", lambda: inner.lemmas)
            return Step("aside", number, inner.signs(number), reason=reason) if is_accepted else None

        return argument.attempt(work)

    def assume(self, number: Number) -> None:
        """Note every form of a number whose sign is assumed."""
        argument, node = self.argument, split(number)[1]
        self.steps.setdefault(node, Step("assumed", number, argument.signs(number)))
        for atoms, factors in self._factorisations(number):
            doubtful = [f for f in factors if f[2] is not None and atoms.is_mixed(f[2]) and not self._is_settled(f[0], node)]
            for factor, exponent, polynomial in doubtful if len(doubtful) == 1 else ():
                others = [(other, -times) for other, times, _ in factors if other is not factor]
                form = kept_product([(number, 1), *others])
                if exponent == 1 and factor not in self.known and argument.rewrite(factor, form, atoms.whole):
                    assert polynomial is not None
                    self.known += [factor] * (len(polynomial) <= _MOST_KNOWN_TERMS)
                    self.steps[split(factor)[1]] = Step("assumed", factor, argument.signs(factor))
                    if like := self._counterpart(atoms, polynomial):
                        if argument.attempt(partial(self._link, factor, like[0], like[1], False)):
                            self.assume(like[0])

    def _effort(self, number: Number) -> int:
        """In terms of polynomials. In one parameter it is small, since enclosures nearly always work."""
        return 6_000 if len(parameters_of([number])) == 1 else 1_500_000 if self.is_thorough else 100_000

    def _is_settled(self, factor: Number, assumed: Node | None) -> bool:
        node = split(factor)[1]
        return node is not assumed and self.argument.signs(factor) in (POSITIVE, NEGATIVE)

    def _evident(self, number: Number) -> Step:
        signs, step = self.argument.signs(number), self.steps.get(split(number)[1])
        return step._replace(number=number, signs=signs) if step else Step("evident", number, signs)

    def _tried(self, number: Number, wanted: Signs, methods: Sequence[Callable[[], Step | None]]) -> Step | None:
        """The first method that works. None is tried again, nor within itself."""
        if (number, wanted) in self._failed or self._active.count(number) > 1 or len(self._active) > _MOST_DEPTH:
            return None
        self._active.append(number)
        try:
            for method in methods:
                steps = dict(self.steps)
                if step := self.argument.attempt(lambda: self._checked(method(), wanted)):  # noqa: B023
                    self.steps[split(number)[1]] = step
                    return step
                self.steps = steps
        finally:
            self._active.pop()
        self._failed.add((number, wanted))
        return None

    def _checked(self, step: Step | None, wanted: Signs) -> Step | None:
        signs = self.argument.signs(step.number) if step else ANY
        return step._replace(signs=signs) if step and signs <= wanted else None

    def _factorisations(self, number: Number) -> list[tuple[Atoms, Factors]]:
        """With the speakers' normalisers opened, and left whole: the shortest first."""
        found = []
        powered = _with_powers(number)
        for whole in dict.fromkeys(sums & powered for sums in inner_denominators(number)):
            with suppress(UnprovenError):
                atoms = Atoms(self.argument, [number], whole, min(BUDGET, self._effort(number) // 2))
                factors = atoms.factorised()
                size = sum(len(p) for _, _, p in factors if p is not None and atoms.is_mixed(p))
                found.append((size * (3 if whole else 1) + 4 * bool(whole), atoms, factors))
        return [(atoms, factors) for _, atoms, factors in sorted(found, key=lambda item: item[0])]

    def _by_factors(self, number: Number, wanted: Signs) -> Step | None:
        for atoms, factors in self._factorisations(number):
            steps = dict(self.steps)
            if step := self.argument.attempt(partial(self._product, number, wanted, atoms, factors)):
                return step
            self.steps = steps
        return self.aside(number, wanted) if len(parameters_of([number])) == 1 else None

    def _product(self, number: Number, wanted: Signs, atoms: Atoms, factors: Factors) -> Step | None:
        argument, parts = self.argument, list[tuple[Step, int]]()
        for factor, exponent, polynomial in factors if factors[0][0] else ():
            if polynomial is None or is_constant(factor):
                continue
            allowed = NOUGHT if 0 in wanted and exponent > 0 else frozenset()
            step: Step | None = self._evident(factor)
            if argument.signs(factor) - allowed not in (POSITIVE, NEGATIVE):
                seen = self.seen(factor)
                self.pivots += [factor] * (seen == NOT_NOUGHT)
                if seen == NOUGHT or (seen != NOT_NOUGHT and wanted != NOUGHT):
                    step = self._polynomial(atoms, polynomial, seen | allowed)
            if step is None:
                return None
            parts += [(step, exponent)] * (atoms.is_mixed(polynomial) and step.signs != ANY)
        form = kept_product((factor, exponent) for factor, exponent, _ in factors)
        require(argument.signs(form) <= wanted and argument.rewrite(number, form, atoms.whole), "no sign")
        parts = [part for part in parts if part[0].kind != "evident"] or parts
        steps, exponents = tuple(step for step, _ in parts), tuple(exponent for _, exponent in parts)
        return Step("factors", number, argument.signs(number), steps, exponents)

    def _polynomial(self, atoms: Atoms, polynomial: fmpq_mpoly, wanted: Signs) -> Step | None:
        number = atoms.total(polynomial)
        if self.argument.signs(number) <= wanted:
            return self._evident(number)
        methods = [partial(self._by_peeling, atoms, polynomial, wanted)]
        methods.append(partial(self._by_substitution, atoms, polynomial, wanted, False))
        if len(parameters_of([number])) > 1:
            methods.append(partial(self._by_substitution, atoms, polynomial, wanted, True))
        elif len(parameters_of(self._active[-1:])) > 1:
            methods.append(partial(self.aside, number, wanted))
        return self._tried(number, wanted, methods)

    def _counterpart(self, atoms: Atoms, polynomial: fmpq_mpoly) -> tuple[Number, Peeling] | None:
        """A number of the same sign, with logarithms in place of powers, or the other way round."""
        if peeling := atoms.peeled(polynomial):
            return peeling.logarithmic, peeling
        if peeling := atoms.exponentiated(polynomial):
            return kept_sum([peeling.x, scale(MINUS_ONE, peeling.y)]), peeling
        return None

    def _by_peeling(self, atoms: Atoms, polynomial: fmpq_mpoly, wanted: Signs) -> Step | None:
        number, found = atoms.total(polynomial), self._counterpart(atoms, polynomial)
        step = self.show(found[0], wanted) if found else None
        return Step("peeled", number, wanted, (step,)) if found and step and self._link(number, *found, True) else None

    def _link(self, number: Number, like: Number, peeling: Peeling, is_like_known: bool) -> bool:
        """Carry a sign between a number and its counterpart."""
        argument, (x, y, logarithmic) = self.argument, peeling
        plain, logarithms = sub(x, y), sub(log(x), log(y))
        if like == logarithmic:
            chain = [like, logarithms, plain, number]
        else:
            chain = [like, plain, logarithms, logarithmic]
        known, first, second, last = chain if is_like_known else chain[::-1]
        return bool(
            argument.rewrite(first, known)
            and argument.propose(second, argument.signs(first), "logarithm", lambda: [*map(argument.writer.number, (x, y))])
            and argument.rewrite(last, second)
        )

    def _by_substitution(self, outer: Atoms, polynomial: fmpq_mpoly, wanted: Signs, is_wide: bool) -> Step | None:
        """`is_wide` brings in further atoms, for the values of the present ones at the edges of the scope."""
        argument, number = self.argument, outer.total(polynomial)
        side = fmpq(-1 if -1 in wanted else 1)
        known = [*self._ranges(number), *self.known]
        used = [i for i, degree in enumerate(polynomial.degrees()) if degree]
        if is_wide:
            hints = [h for h in dict.fromkeys(guesses.bounds(outer, polynomial, known)) if len(self.seen(h)) == 1]
            require(hints := [h for h in hints if self.seen(h) != NOUGHT], "no edge is in sight")
            outer = Atoms(argument, [number, *hints], outer.whole)
            polynomial, used = outer.numerator(0), list(range(outer.size))
        else:
            hints = list(guesses.logarithmic(outer, polynomial))
        true, varying = guesses.ratios(outer, polynomial, used, self.samples)
        self.pivots += varying * (not is_wide)
        for hint in hints:
            if (seen := self.seen(hint)) in (POSITIVE, NEGATIVE):
                true.append(scale(fmpq(min(seen)), hint))
        known = [scale(fmpq(-1 if -1 in argument.signs(k) else 1), k) for k in known]
        known = [k for k in known if argument.signs(k) <= NOT_NEGATIVE]
        atoms = Atoms(argument, [scale(side, number), *known, *true], outer.whole)
        goal, *polynomials = map(atoms.numerator, range(len(atoms.results)))
        facts = {}
        for place, found in enumerate(polynomials):
            fact = atoms.total(found)
            if place < len(known):
                argument.rewrite(fact, known[place], atoms.whole)
            is_circular = any(split(fact)[1] is split(active)[1] for active in self._active) or found == goal
            if found and (place < len(known) or not is_circular) and found not in polynomials[:place]:
                facts[place] = Fact(place, found, argument.signs(fact) if place < len(known) else POSITIVE)
        step = self._substituted(atoms, goal, facts, 0 not in wanted)
        if step and argument.rewrite(number, scale(side, atoms.total(goal)), atoms.whole):
            return step._replace(number=number)
        return None

    def _substituted(self, atoms: Atoms, goal: fmpq_mpoly, facts: dict[int, Fact], is_strict: bool) -> Step | None:
        """Search again whenever a guess turns out to be unprovable, or only weak."""
        argument = self.argument
        for _ in range(_MOST_RETRIES):
            start = State(goal, atoms.signs, [fact for fact in facts.values() if fact.signs <= NOT_NEGATIVE])
            for state, coefficients in self._endings(atoms, start, is_strict):
                parts = []
                for move in state.moves:
                    fact = facts[move.fact.place]
                    step = self.show(atoms.total(fact.polynomial), NOT_NEGATIVE)
                    facts[fact.place] = fact._replace(signs=step.signs if step else ANY)
                    parts += [step] if step and (step.signs <= fact.signs or not is_strict) else []
                if len(parts) < len(state.moves):
                    break
                finish = partial(self._finish, atoms, goal, facts, state, coefficients, is_strict)
                if found := argument.attempt(finish):
                    return found._replace(parts=(*parts, *found.parts), facts=len(parts))
            else:
                break
        return None

    def _endings(
        self, atoms: Atoms, start: State, is_strict: bool
    ) -> Iterator[tuple[State, dict[tuple[int, ...], fmpq_mpoly]]]:
        """States with no negative term; failing that, with coefficients in few parameters that seem positive."""
        visited = []
        constants = {i for i, atom in enumerate(atoms.atoms) if is_constant(atom)}
        for state in states(start, atoms, self._effort(atoms.total(start.polynomial))):
            if is_positive(state.polynomial, state.signs) if is_strict else not doubt(state.polynomial, state.signs):
                yield state, {}
            elif constants:
                yield from self._coefficients(atoms, state, constants - {move.variable for move in state.moves})
            visited.append(state)
        everything = parameters_of([atoms.total(start.polynomial)])
        for state in sorted(visited, key=lambda state: len(state.polynomial))[:24]:
            numbers = dict(enumerate(atoms.atoms)) | variables(atoms, state.moves)[-1]
            for name in everything if len(everything) > 1 else ():
                inner = {i for i, number in numbers.items() if set(parameters_of([number])) <= {name}}
                yield from self._coefficients(atoms, state, inner)
            if atoms.logarithms:
                yield from self._coefficients(atoms, state, guesses.additive(atoms))

    def _coefficients(
        self, atoms: Atoms, state: State, inner: Collection[int]
    ) -> Iterator[tuple[State, dict[tuple[int, ...], fmpq_mpoly]]]:
        if any(d and s == ANY and i not in inner for i, (d, s) in enumerate(zip(state.polynomial.degrees(), state.signs))):
            return
        groups, replaced = guesses.grouped(state.polynomial, inner), variables(atoms, state.moves)[-1]
        doubtful = sorted((c for c in groups.values() if doubt(c, state.signs)), key=len)
        if len(doubtful) <= _MOST_COEFFICIENTS and (len(groups) > 1 or state.moves):
            if all(-1 not in self.seen(atoms.total(c, replaced)) for c in doubtful):
                yield state, groups

    def _finish(
        self,
        atoms: Atoms,
        goal: fmpq_mpoly,
        facts: dict[int, Fact],
        state: State,
        coefficients: dict[tuple[int, ...], fmpq_mpoly],
        is_strict: bool,
    ) -> Step | None:
        """The lemmas, from the facts to the last state and back to the goal."""
        argument, replaced = self.argument, variables(atoms, state.moves)[-1]
        for count, move in enumerate(state.moves):
            carry(atoms, facts[move.fact.place].polynomial, state.moves[:count], is_known=True)
        parts, terms = [], []
        for outer, polynomial in coefficients.items():
            coefficient = atoms.total(polynomial, replaced)
            terms.append(kept_product([(coefficient, 1), (atoms.term(outer, replaced), 1)]))
            if doubt(polynomial, state.signs):
                if not (step := self.show(coefficient, NOT_NEGATIVE)):
                    return None
                parts.append(step)
        if coefficients:
            whole = {*atoms.whole, *(node for _, node in map(split, replaced.values()) if node)}
            require(argument.rewrite(atoms.total(state.polynomial, replaced), kept_sum(terms), whole), "no sign")
        carry(atoms, goal, state.moves, is_known=False)
        number = atoms.total(goal)
        require(argument.signs(number) <= (POSITIVE if is_strict else NOT_NEGATIVE), "it is only weak")
        kind: Kind = "coefficients" if coefficients else "dominance"
        return Step(kind, number, POSITIVE, tuple(parts), terms=len(coefficients or state.polynomial))

    def _ranges(self, number: Number) -> Iterator[Number]:
        """The distances from its parameters to the ends of their ranges, but for the plain p > 0."""
        for name in parameters_of([number]):
            lower, upper = self.argument.case.box[name]
            yield from [sub(parameter(name), lower)] if lower else []
            yield from [] if upper is None else [sub(upper, parameter(name))]


def _with_powers(number: Number) -> set[Node]:
    """The nodes that have a power with a parameter in its exponent."""
    found: set[Node] = set()
    for node in walk([number]):
        factors = node.factors if isinstance(node, Product) else ()
        if not found.isdisjoint(node.children) or any(not isinstance(e, int) for _, e in factors):
            found.add(node)
    return found
