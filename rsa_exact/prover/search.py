"""The sign of a number in at most one parameter, by the most readable method that works."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from rsa_exact.algebra.nodes import Number, is_constant, walk
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.charts.enclosing import SignFinding, by_enclosures
from rsa_exact.prover.clearing import by_cancelling
from rsa_exact.prover.reasons import Evident, Reason
from rsa_exact.prover.speakers.rounds import by_any_terms, by_plain_terms
from rsa_exact.prover.theorems.reasoner import Reasoner
from rsa_exact.prover.theorems.samples import Sample, simple_points
from rsa_exact.prover.theorems.steps import Scope, Theorem
from rsa_exact.query.conditions import NOUGHT
from rsa_exact.support import progress

_MOST_COMPARED = 200  # nodes in a number for which comparing powers is tried


class Search:
    def __init__(self, argument: Argument, number: Number) -> None:
        self.argument, self.number = argument, number
        self.is_claim = number == argument.case.margin

    @cached_property
    def samples(self) -> dict[int, Sample]:
        """For each sign, the simplest point that shows it. These only choose which proof to look for."""
        return simple_points(self.number, self.argument.case.box, self.argument.deadline)

    def run(self) -> SignFinding:
        """A claim is worth a proof in the model's words, even if its sign is evident."""
        signs = self.argument.signs(self.number)
        evident = Evident(signs, self.number) if len(signs) == 1 else None
        if is_constant(self.number) or (evident and (signs == NOUGHT or not self.is_claim)):
            return SignFinding.of(evident)
        reason = self.argument.first(self._methods(bool(evident))) or evident
        if (reason and len(reason.signs) == 1) or not self.samples:
            return SignFinding.of(reason)
        enclosed, chart = by_enclosures(self.argument, self.number)  # a weak sign leaves the roots open
        is_enough = reason and reason.signs <= self.argument.case.wanted
        return SignFinding(reason if is_enough else enclosed, chart)

    def _methods(self, is_evident: bool) -> Iterator[Callable[[], Reason | None]]:
        if not self.samples:
            yield partial(by_cancelling, self.argument, self.number)
        if len(self.samples) != 1:
            return
        (sign,) = self.samples
        argument, compares = self.argument, not is_evident and len(walk([self.number])) < _MOST_COMPARED
        if self.is_claim:
            progress.report("looking for a proof by algebra")
            yield partial(by_plain_terms, argument, sign)
        if compares:
            yield partial(self._by_powers, sign, may_enclose=False)
        if self.is_claim:
            yield partial(by_any_terms, argument, sign)
        if compares and self.is_claim and sign in argument.case.wanted:
            yield partial(self._by_powers, sign, may_enclose=True)

    def _by_powers(self, sign: int, may_enclose: bool) -> Reason | None:
        """Enclosures may be used on what is left once powers are peeled off, but not yet on the whole."""
        case, reasoner = self.argument.case, Reasoner.on_the_box(self.argument, may_enclose)
        wanted = frozenset([sign, 0] if self.is_claim and 0 in case.wanted else [sign])
        step = reasoner.show(self.number, wanted, may_set_aside=False)
        return step and Theorem(step.signs, Scope(None, [(case.first._replace(wanted=wanted), step)], []))
