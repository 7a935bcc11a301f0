"""Proofs that clear every denominator, and read the sign off what is left."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq_mpoly

from rsa_exact.algebra.arithmetic import add, div, mul, scale, sub
from rsa_exact.algebra.cleared import Cleared
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import ONE, ZERO, Node, Number, is_constant, parameters_of, walk
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.numerator import plain_terms
from rsa_exact.prover.points import Probe, grid
from rsa_exact.prover.reasons import (
    Cancellation,
    CommonDenominator,
    Factorisation,
    PartialSums,
    Polynomial,
    Reason,
)
from rsa_exact.query.conditions import NEGATIVE, NOUGHT, POSITIVE
from rsa_exact.support.errors import LimitError

_BUDGET = 30_000
_MOST_TERMS = 400
_MOST_NODES = 1_500


class ClearedFactor(NamedTuple):
    number: Number
    exponent: int
    polynomial: fmpq_mpoly


class Clearing:
    """The number as a constant times powers of polynomials that have no repeated factor."""

    def __init__(self, argument: Argument, number: Number, whole: frozenset[Node] = frozenset()) -> None:
        require(len(walk([number])) <= _MOST_NODES, "too large to clear")
        self.argument, self.number, self.whole = argument, number, whole
        try:
            self.cleared = Cleared([number], _BUDGET, whole)
        except LimitError:
            raise UnprovenError("too large to clear") from None
        self.coefficient, exponents = self.cleared.results[0]
        self.factors: list[ClearedFactor] = []
        (point,) = grid(argument.case.box, 1)
        for index, exponent in exponents.items():
            polynomial = self.cleared.polynomials[index]
            require(len(polynomial) <= _MOST_TERMS, "too many terms")
            parts = [(polynomial, 1)]
            if _is_mixed(polynomial) and polynomial.total_degree() < 200:
                content, parts = polynomial.factor_squarefree()
                self.coefficient *= content**exponent
            for part, times in parts:
                if (
                    Probe(self.cleared.number(part), argument.deadline).sign(point) < 0
                ):  # so that it reads as positive
                    part, self.coefficient = -part, self.coefficient * (-1) ** (exponent * int(times) % 2)
                self.factors.append(ClearedFactor(self.cleared.number(part), exponent * int(times), part))

    def doubtful(self) -> list[ClearedFactor]:
        """The factors whose sign is not evident."""
        return [f for f in self.factors if self.argument.signs(f.number) not in (POSITIVE, NEGATIVE)]

    def form(self, without: list[ClearedFactor] | None = None) -> Number:
        kept = [factor for factor in self.factors if not any(factor is other for other in without or ())]
        return kept_product([(self.coefficient, 1), *((factor.number, factor.exponent) for factor in kept)])

    def prove(self, method: Callable[[ClearedFactor], Reason | None]) -> Reason | None:
        """`method` gives a doubtful factor its sign."""
        doubtful = self.doubtful()
        reasons = [self.argument.attempt(lambda: method(factor)) for factor in doubtful]  # noqa: B023
        signs = self.argument.rewrite(self.number, self.form(), self.whole) if all(reasons) else None
        if signs is None:
            return None
        if signs == NOUGHT:
            return Cancellation(signs)
        above = [(f, reason) for f, reason in zip(doubtful, reasons) if reason and f.exponent > 0]
        mixed = [f for f, _ in above] or [f for f in self.factors if f.exponent > 0 and not self._is_plain(f)]
        return CommonDenominator(
            signs, self.form(), self.factorisation(mixed), [reason for _, reason in above]
        )

    def factorisation(self, factors: list[ClearedFactor]) -> Factorisation:
        """The other factors must have their signs."""
        found = [Polynomial(f.number, f.exponent, len(plain_terms(f.number))) for f in factors]
        return Factorisation(found, self.argument.kernel.facts.sign(self.form(without=factors)))

    def _is_plain(self, factor: ClearedFactor) -> bool:
        """Whether each of its terms is positive."""
        terms = (scale(c, self.cleared.monomial(degrees)) for degrees, c in factor.polynomial.terms())
        return all(self.argument.signs(term) == POSITIVE for term in terms)


def _is_mixed(polynomial: fmpq_mpoly) -> bool:
    return len({c > 0 for c in polynomial.coeffs()}) > 1


def by_partial_sums(argument: Argument, number: Number) -> Reason | None:
    """Laguerre's rule: c1*b1**x + c2*b2**x + ... with falling bases has any sign that all c1+...+ck share."""
    facts, (name,) = argument.kernel.facts, parameters_of([number])
    lower = argument.case.box[name].lower
    require(lower is not None and lower >= 0, "the parameter may be negative")
    terms = exponentials(number)
    by_rate = cmp_to_key(lambda a, b: facts.sign(sub(b, a)))  # type: ignore[arg-type]
    terms.sort(key=lambda term: by_rate(term[0]))
    sums = list(accumulate((coefficient for *_, coefficient in terms), lambda a, b: add([a, b])))
    require(len({facts.sign(total) for total in sums} - {0}) == 1, "the partial sums change sign")
    powers = [term[1] for term in terms]
    steps = [
        kept_product([(total, 1), (sub(a, b), 1)])
        for total, a, b in zip(sums, powers, [*powers[1:], ZERO])
        if total
    ]
    signs = argument.rewrite(number, kept_sum(steps))
    return PartialSums(signs, powers, sums, name) if signs else None


def exponentials(number: Number) -> list[tuple[Number, Number, Number]]:
    """A sum of terms c * b**x in one parameter, as (log(b), b**x, c)."""
    (name,), terms = parameters_of([number]), []
    for part, coefficient in plain_terms(number).items():
        rate = div(derivative(part, name), part) if part else ZERO
        require(is_constant(rate), "a term is not an exponential")
        (start,) = substitute([part or ONE], {name: ZERO})
        terms.append((rate, div(part or ONE, start), mul(coefficient, start)))
    return terms
