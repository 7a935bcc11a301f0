"""A number's sign under assumptions: factor it, peel off its powers, and substitute facts into the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import itemgetter

from flint import fmpq_mpoly

from rsa_exact.algebra.arithmetic import log, sub
from rsa_exact.algebra.nodes import ZERO, Node, Number, factors_of, is_constant, parameters_of, split, walk
from rsa_exact.algebra.simplifying import inner_denominators
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover.argument import Argument, kept_product
from rsa_exact.prover.charts.enclosing import by_enclosures
from rsa_exact.prover.clearing import by_cancelling, by_partial_sums
from rsa_exact.prover.reasons import Reason
from rsa_exact.prover.speakers.termwise import by_regrouping
from rsa_exact.prover.theorems.atoms import Atoms, Factors, Peeling
from rsa_exact.prover.theorems.dominance import by_dominance
from rsa_exact.prover.theorems.region import Region, upright
from rsa_exact.prover.theorems.samples import samples_where, simple_points
from rsa_exact.prover.theorems.steps import Kind, Step
from rsa_exact.prover.theorems.substitution import MOST_TERMS
from rsa_exact.prover.theorems.tangents import by_log_sum
from rsa_exact.query.conditions import ANY, NEGATIVE, NOT_NOUGHT, NOUGHT, POSITIVE, TRUE, Signs

_MOST_DEPTH = 24  # numbers whose signs are sought at once
_MOST_KNOWN_TERMS = 60
_SHORT = 200  # terms of a numerator that is factored before it is needed

Method = Callable[[], Step | None]
Aside = Callable[[Argument, int], Reason | None]  # gives the margin of the argument's case this sign


class Reasoner:
    def __init__(self, region: Region, may_enclose: bool = True) -> None:
        self.region, self.argument, self.may_enclose = region, region.argument, may_enclose
        self.steps: dict[Node | None, Step] = {}  # why each has its sign
        kernel = self.argument.kernel
        self._unassuming = kernel.facts if kernel.unassumed is None else kernel.aside(kernel.case.first).facts
        self._failed: set[tuple[Number, Signs]] = set()

    @classmethod
    def on_the_box(cls, argument: Argument, may_enclose: bool) -> Reasoner:
        """For an argument that assumes nothing."""
        region = Region(argument, is_thorough=False)
        region.samples = list(islice(samples_where(argument.case.box, TRUE, [], argument.deadline), 32))
        return cls(region, may_enclose)

    def show(self, number: Number, wanted: Signs, may_set_aside: bool = True) -> Step | None:
        """Add the lemmas that give the number one of the wanted signs."""

        def methods() -> Iterable[Method]:
            yield partial(by_log_sum, self.region, self.show, number, wanted)
            for atoms, factors in self._factorisations(number):
                yield partial(self._by_factors, number, wanted, atoms, factors)
            if may_set_aside and len(parameters_of([number])) == 1:
                yield partial(self.aside, number, wanted, self._in_one_parameter)

        return self._first(number, wanted, methods())

    def aside(self, number: Number, wanted: Signs, method: Aside) -> Step | None:
        """By a method that uses no assumption."""
        argument = self.argument
        inner = argument.inner(argument.kernel.aside(argument.kernel.about(number)))

        def work() -> Step | None:
            seen = simple_points(number, inner.case.box, inner.deadline)
            require(len(seen) < 2 and seen.keys() <= wanted, "it has another sign")
            reason = method(inner, *seen) if seen else by_cancelling(inner, number)
            require(reason and reason.signs <= wanted, "it has another sign")
            is_accepted = argument.propose(number, inner.signs(number), "aside", lambda: inner.lemmas)
            return Step("aside", number, inner.signs(number), reason=reason) if is_accepted else None

        return argument.attempt(work)

    def assume(self, number: Number) -> None:
        """Note each form of a number whose sign is assumed: its doubtful factor, that peeled, and so on."""
        argument, known, node = self.argument, self.region.known, split(number)[1]
        self.steps.setdefault(node, Step("assumed", number, argument.signs(number)))
        for atoms, factors in self._factorisations(number):
            doubtful = [
                (factor, exponent, polynomial)
                for factor, exponent, polynomial in factors
                if polynomial
                and (split(factor)[1] is node or argument.signs(factor) not in (POSITIVE, NEGATIVE))
            ]
            if len(doubtful) != 1 or doubtful[0][1] != 1 or doubtful[0][0] in known:
                continue
            ((factor, _, polynomial),) = doubtful
            form = kept_product([(number, 1), *((f, -times) for f, times, _ in factors if f is not factor)])
            if argument.rewrite(factor, form, atoms.whole):
                known += [factor] * (len(polynomial) <= _MOST_KNOWN_TERMS)
                self.steps[split(factor)[1]] = Step("assumed", factor, argument.signs(factor))
                peeling = atoms.peeled(polynomial) or atoms.exponentiated(polynomial)
                if peeling and argument.attempt(partial(self._link, factor, peeling, is_forwards=True)):
                    self.assume(peeling.counterpart)

    def _first(self, number: Number, wanted: Signs, methods: Iterable[Method]) -> Step | None:
        """By the first method that works. What has failed is not tried again, nor anything within itself."""
        argument, sought = self.argument, self.region.sought
        if argument.signs(number) <= wanted:
            return self._evident(number)
        if (number, wanted) in self._failed or sought.count(number) > 1 or len(sought) > _MOST_DEPTH:
            return None

        def checked(method: Method) -> Step | None:
            return step if (step := method()) and argument.signs(number) <= wanted else None

        sought.append(number)
        try:
            for method in methods:
                earlier = dict(self.steps)
                if step := argument.attempt(partial(checked, method)):
                    self.steps[split(number)[1]] = step
                    return self._evident(number)
                self.steps = earlier
        finally:
            sought.pop()
        self._failed.add((number, wanted))
        return None

    def _evident(self, number: Number) -> Step:
        signs = self.argument.signs(number)
        kind: Kind = "evident" if self._unassuming.possible(number) <= signs else "assumed"
        step = self.steps.get(split(number)[1]) or Step(kind, number, signs)
        return step._replace(number=number, signs=signs)

    def _factorisations(self, number: Number) -> Iterator[tuple[Atoms, Factors]]:
        """With the speakers' normalisers opened, and left whole: the shortest first."""
        short, long, powered, effort = [], [], _with_powers(number), self.region.effort(number)
        for whole in dict.fromkeys(sums & powered for sums in inner_denominators(number)):
            with suppress(UnprovenError):
                atoms = Atoms(self.argument, [number], whole, effort // 2)
                above = (i for i, times in atoms.results[0].exponents.items() if times > 0)
                terms = sum(len(atoms.polynomials[i]) for i in above)
                if terms <= _SHORT:
                    factors = atoms.factorised()
                    size = sum(len(p) for _, _, p in factors if p and atoms.is_mixed(p))
                    short.append((3 * size + 4 if whole else size, atoms, factors))
                elif terms <= min(MOST_TERMS, effort // 50):
                    long.append((terms, atoms))
        yield from ((atoms, factors) for _, atoms, factors in sorted(short, key=itemgetter(0)))
        yield from ((atoms, atoms.factorised()) for _, atoms in sorted(long, key=itemgetter(0)))

    def _by_factors(self, number: Number, wanted: Signs, atoms: Atoms, factors: Factors) -> Step | None:
        argument, parts = self.argument, list[tuple[Step, int]]()
        for factor, exponent, polynomial in factors if factors[0][0] else ():
            if polynomial is None or is_constant(factor):
                continue
            allowed = NOUGHT if 0 in wanted and exponent > 0 else frozenset()
            step: Step | None = self._evident(factor)
            if argument.signs(factor) - allowed not in (POSITIVE, NEGATIVE):
                seen = self.region.seen(factor)
                self.region.pivots |= {factor: -1} if seen == NOT_NOUGHT else {}
                if seen in (NOUGHT, wanted) or (seen != NOT_NOUGHT and wanted != NOUGHT):
                    step = self._polynomial(atoms, polynomial, seen | allowed)
            if step is None:
                return None
            parts += [(step, exponent)] * (atoms.is_mixed(polynomial) and step.signs != ANY)
        form = kept_product((factor, exponent) for factor, exponent, _ in factors)
        require(argument.signs(form) <= wanted and argument.rewrite(number, form, atoms.whole), "no sign")
        parts = [part for part in parts if part[0].kind != "evident"] or parts
        steps, exponents = tuple(step for step, _ in parts), tuple(times for _, times in parts)
        return Step("factors", number, wanted, steps, exponents, form=self._above(atoms, factors))

    def _above(self, atoms: Atoms, factors: Factors) -> Number:
        """For people: the factors above the line, each turned so that it is not negative."""
        turned = [
            (atoms.total(-polynomial) if 1 not in self.argument.signs(factor) else factor, times)
            for factor, times, polynomial in factors
            if polynomial and times > 0 and not is_constant(factor)
        ]
        return kept_product(turned) if factors[0][0] else ZERO

    def _polynomial(self, atoms: Atoms, polynomial: fmpq_mpoly, wanted: Signs) -> Step | None:
        number = atoms.total(polynomial)
        dominance = partial(by_dominance, self.region, self.show, atoms, polynomial, wanted)
        methods: list[Method] = [
            partial(self._by_peeling, atoms, polynomial, wanted),
            partial(dominance, False),
        ]
        if wanted >= NOT_NOUGHT:
            del methods[1:]
        elif len(parameters_of([number])) > 1:
            methods.append(partial(dominance, True))
        else:
            methods.insert(0, partial(self._by_partial_sums, upright(number, wanted)))
            if len(parameters_of(self.region.sought[-1:])) > 1:
                methods.append(partial(self.aside, number, wanted, self._in_one_parameter))
        return self._first(number, wanted, methods)

    def _in_one_parameter(self, argument: Argument, sign: int) -> Reason | None:
        reason = argument.attempt(partial(by_regrouping, argument, sign, is_plain=True))
        if reason or not self.may_enclose:
            return reason
        return by_enclosures(argument, argument.case.margin).reason

    def _by_partial_sums(self, number: Number) -> Step | None:
        reason = by_partial_sums(self.argument, number)
        return Step("aside", number, reason.signs, reason=reason) if reason else None

    def _by_peeling(self, atoms: Atoms, polynomial: fmpq_mpoly, wanted: Signs) -> Step | None:
        number, peeling = atoms.total(polynomial), atoms.peeled(polynomial)
        if not peeling and (len(parameters_of([number])) == 1 or atoms.has_bare_logarithm(polynomial)):
            peeling = atoms.exponentiated(polynomial)
        if not peeling or not (step := self.show(peeling.counterpart, wanted)):
            return None
        return Step("peeled", number, wanted, (step,)) if self._link(number, peeling, False) else None

    def _link(self, number: Number, peeling: Peeling, is_forwards: bool) -> bool:
        """Carry a sign from a number to its counterpart, or back."""
        argument, (x, y, counterpart, multiple) = self.argument, peeling
        plain, logarithmic = sub(x, y), sub(log(x), log(y))
        chain = [number, plain, logarithmic] if multiple is None else [multiple, logarithmic, plain]
        known, first, second, last = [*chain, counterpart] if is_forwards else [counterpart, *chain[::-1]]
        return bool(
            argument.rewrite(first, known)
            and argument.propose(
                second, argument.signs(first), "logarithm", lambda: [*map(argument.writer.number, (x, y))]
            )
            and argument.rewrite(last, second)
        )


def _with_powers(number: Number) -> set[Node]:
    """The nodes that have a power in them whose exponent is not whole."""
    found: set[Node] = set()
    for node in walk([number]):
        if not found.isdisjoint(node.children) or any(not isinstance(e, int) for _, e in factors_of(node)):
            found.add(node)
    return found
