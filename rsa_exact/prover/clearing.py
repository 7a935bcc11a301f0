"""Proofs that clear every denominator, and read the sign off what is left."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq_mpoly

from rsa_exact.algebra.arithmetic import add, div, mul, power, product, sub
from rsa_exact.algebra.cleared import Cleared
from rsa_exact.algebra.derivatives import derivative
from rsa_exact.algebra.nodes import ONE, ZERO, Node, Number, is_constant, parameters_of, walk
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.prover import wording
from rsa_exact.prover.argument import Argument, Reason, kept_product, kept_sum
from rsa_exact.prover.numerator import plain_terms
from rsa_exact.prover.points import Probe, grid
from rsa_exact.prover.wording import count, in_words
from rsa_exact.query.statement import NEGATIVE, NOUGHT, POSITIVE
from rsa_exact.render.document import Document
from rsa_exact.support.errors import LimitError

_BUDGET = 30_000
_MOST_TERMS = 400
_MOST_NODES = 1_500


class Factor(NamedTuple):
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
        self.factors: list[Factor] = []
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
                self.factors.append(Factor(self.cleared.number(part), exponent * int(times), part))

    def doubtful(self) -> list[Factor]:
        """The factors whose sign is not evident."""
        return [f for f in self.factors if self.argument.signs(f.number) not in (POSITIVE, NEGATIVE)]

    def form(self, without: list[Factor] | None = None) -> Number:
        kept = [factor for factor in self.factors if not any(factor is other for other in without or ())]
        return kept_product([(self.coefficient, 1), *((factor.number, factor.exponent) for factor in kept)])

    def prove(self, method: Callable[[Factor], Reason | None]) -> Reason | None:
        """`method` gives a doubtful factor its sign."""
        doubtful = self.doubtful()
        reasons = [self.argument.attempt(lambda: method(factor)) for factor in doubtful]  # noqa: B023
        signs = self.argument.rewrite(self.number, self.form(), self.whole) if all(reasons) else None
        if signs is None:
            return None
        above = [
            (factor, reason) for factor, reason in zip(doubtful, reasons) if reason and factor.exponent > 0
        ]
        mixed = [factor for factor, _ in above] or [
            f for f in self.factors if f.exponent > 0 and _is_mixed(f.polynomial)
        ]

        def explain(subject: str) -> Document:
            if signs == NOUGHT:
                return wording.cancellation(subject)
            document = Document()
            if not mixed:
                document.paragraph(
                    f"Over one positive denominator, every term of {subject} is {in_words(signs)}."
                )
                return document.equation(shown) if (shown := wording.short(self.form())) else document
            self.introduce(document, subject, mixed)
            for _, reason in above:
                document.extend(reason.explain("this factor"))
            if not above:
                document.paragraph(
                    "This is positive throughout the range, as one sees by comparing its terms."
                )
            return document

        return Reason(signs, above[0][1].method if above else "one common denominator", explain)

    def introduce(self, document: Document, subject: str, factors: list[Factor]) -> Document:
        """Says which polynomials decide the sign."""
        is_opposite = self.argument.signs(self.form(without=factors)) == NEGATIVE
        kind = "negative" if is_opposite else "positive"
        opening = f"Over one denominator, and apart from a {kind} factor, {subject} is"
        if shown := wording.short(product(power(factor.number, factor.exponent) for factor in factors)):
            return document.paragraph(opening).equation(shown)
        return document.paragraph(
            f"{opening} a sum of {count(sum(len(f.polynomial) for f in factors), 'term')}."
        )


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

    def explain(_: str) -> Document:
        return Document().paragraph(
            f"Take its {len(terms)} terms in the order of their bases, the largest first, and add up their "
            "coefficients one by one. The running total never changes sign. So each term of the other sign "
            f"is outweighed by terms with larger bases, at every positive {name}."
        )

    return Reason(signs, "Laguerre's rule of signs", explain) if signs else None


def exponentials(number: Number) -> list[tuple[Number, Number, Number]]:
    """A sum of terms c * b**x in one parameter, as (log(b), b**x, c)."""
    (name,), terms = parameters_of([number]), []
    for part, coefficient in plain_terms(number).items():
        rate = div(derivative(part, name), part) if part else ZERO
        require(is_constant(rate), "a term is not an exponential")
        (start,) = substitute([part or ONE], {name: ZERO})
        terms.append((rate, div(part or ONE, start), mul(coefficient, start)))
    return terms
