"""Two plain proofs by algebra: everything cancels, or a sum of exponentials regroups into positive steps."""

from __future__ import annotations

from itertools import accumulate

from rsa_exact.algebra.arithmetic import add, sub
from rsa_exact.algebra.nodes import ZERO, Number, parameters_of
from rsa_exact.algebra.simplifying import inner_denominators
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.reasons import Cancellation, PartialSums, Reason
from rsa_exact.prover.weights import exponentials
from rsa_exact.query.conditions import NOUGHT


def by_cancelling(argument: Argument, number: Number) -> Reason | None:
    """Inner denominators are opened last."""
    is_zero = any(argument.rewrite(number, ZERO, whole) for whole in inner_denominators(number))
    return Cancellation(NOUGHT) if is_zero else None


def by_partial_sums(argument: Argument, number: Number) -> Reason | None:
    """Laguerre's rule: c1*b1**x + c2*b2**x + ... with falling bases has any sign that all c1+...+ck share."""
    lower = argument.case.box[parameters_of([number])[0]].lower
    require(lower is not None and lower >= 0, "the parameter may be negative")
    terms = sorted(exponentials(number), key=lambda term: argument.by_size(term.base), reverse=True)
    totals = list(accumulate((term.coefficient for term in terms), lambda a, b: add([a, b])))
    require(len({argument.sign(total) for total in totals} - {0}) == 1, "the partial sums change sign")
    powers = [term.power for term in terms]
    steps = [
        kept_product([(total, 1), (sub(power, following), 1)])
        for total, power, following in zip(totals, powers, [*powers[1:], ZERO])
        if total
    ]
    signs = argument.rewrite(number, kept_sum(steps))
    return PartialSums(signs, terms, totals) if signs else None
