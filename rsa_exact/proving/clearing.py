"""Proofs that clear every denominator, and read the sign off what is left."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq_mpoly

from rsa_exact.algebra.arithmetic import add, div, mul, scale, sub
from rsa_exact.algebra.cleared import Cleared
from rsa_exact.algebra.nodes import ONE, ZERO, Node, Number, is_constant, parameters_of, walk
from rsa_exact.algebra.rewriting import derivative, substitute
from rsa_exact.checking.refusal import UnprovenError, require
from rsa_exact.claims.statement import NEGATIVE, NOUGHT, POSITIVE
from rsa_exact.errors import LimitError
from rsa_exact.proving import wording
from rsa_exact.proving.argument import Argument, Reason, kept_product, kept_sum
from rsa_exact.proving.numerator import plain_terms
from rsa_exact.proving.wording import count, in_words
from rsa_exact.render.document import Document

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
        for index, exponent in exponents.items():
            polynomial = self.cleared.polynomials[index]
            require(len(polynomial) <= _MOST_TERMS, "too many terms")
            parts = [(polynomial, 1)]
            if len({c > 0 for c in polynomial.coeffs()}) > 1 and polynomial.total_degree() < 200:
                content, parts = polynomial.factor_squarefree()
                self.coefficient *= content**exponent
            self.factors += [Factor(self.cleared.number(p), exponent * int(times), p) for p, times in parts]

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
        mixed = doubtful or [f for f in self.factors if len({c > 0 for c in f.polynomial.coeffs()}) > 1]

        def explain(subject: str) -> Document:
            document = Document()
            if signs == NOUGHT or not mixed:
                outcome = "cancels" if signs == NOUGHT else f"is {in_words(signs)}"
                document.paragraph(
                    f"Put {subject} over one positive denominator. Every term above it {outcome}."
                )
                shown = None if signs == NOUGHT else wording.short(self.number)
                return document.equation(shown) if shown else document
            self.introduce(document, subject, mixed)
            for reason in filter(None, reasons):
                document.extend(reason.explain("this factor"))
            if not reasons:
                document.paragraph(
                    "Of two powers with one exponent, the one with the larger base is the larger."
                )
            return document

        return Reason(signs, next((r.method for r in reasons if r), "one common denominator"), explain)

    def introduce(self, document: Document, subject: str, factors: list[Factor]) -> Document:
        """Says which polynomials decide the sign."""
        rest = self.argument.signs(self.form(without=factors))
        numbers = [
            scale(-ONE, f.number) if rest == NEGATIVE and f is factors[0] and f.exponent % 2 else f.number
            for f in factors
        ]
        shown = [wording.short(number) for number in numbers]
        opening = f"Put {subject} over one denominator, and leave out the factors whose sign is plain. What decides is"
        if not all(shown):
            return document.paragraph(
                f"{opening} a sum of {count(sum(len(f.polynomial) for f in factors), 'term')}."
            )
        document.paragraph(opening)
        for factor, formula in zip(factors, shown):
            document.equation(formula or "", note="squared" if factor.exponent % 2 == 0 else "")
        return document


def by_partial_sums(argument: Argument, number: Number) -> Reason | None:
    """Laguerre's rule: c1*b1**x + c2*b2**x + ..., with falling bases, has the sign that all its partial sums share."""
    facts, (name, *others) = argument.kernel.facts, parameters_of([number]) or [""]
    lower = argument.case.box[name].lower if name else None
    require(not others and lower is not None and lower >= 0, "it needs one positive parameter")
    terms = []
    for part, coefficient in plain_terms(number).items():
        rate = div(derivative(part, name), part) if part else ZERO
        require(is_constant(rate), "a term is not an exponential")
        start = substitute([part or ONE], {name: ZERO})[0]
        terms.append((rate, div(part or ONE, start), mul(coefficient, start)))
    terms.sort(key=cmp_to_key(lambda a, b: facts.sign(sub(b[0], a[0]))))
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
            f"Take its {len(terms)} terms in the order of their bases, the largest first, and add up their coefficients "
            "one by one. The running total never changes sign. So each term of the other sign is outweighed by "
            f"terms with larger bases, at every positive {name}."
        )

    return signs and Reason(signs, "Laguerre's rule of signs", explain)
