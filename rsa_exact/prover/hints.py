"""The search for a certificate's hints. It answers as the checker asks, and keeps its answers."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cmp_to_key
from itertools import zip_longest
from typing import Any

from flint import fmpq, fmpz

from rsa_exact.algebra.arithmetic import sub
from rsa_exact.algebra.nodes import ZERO, Call, Node, Number, factors_of, split, walk
from rsa_exact.algebra.rationals import CoprimeBasis
from rsa_exact.checker.facts import Facts
from rsa_exact.checker.hints import Hints, Size
from rsa_exact.checker.identities import MissingBaseError
from rsa_exact.prover.argument import Argument, FormulaWriter
from rsa_exact.query.statement import Case
from rsa_exact.support.deadline import Deadline


class HintSearch(Hints):
    def __init__(self, deadline: Deadline, most_work: int = Hints.most_work // 4) -> None:
        super().__init__()
        self.most_work = most_work
        self._facts = Facts({}, deadline, self)
        self._covered = {0, 1}
        self._leaders: list[Size] = []  # the largest first
        self._orders: dict[Hashable, int] = {}
        self._by_size = cmp_to_key(self._order)

    def json(self) -> dict[str, Any]:
        writer = FormulaWriter(Hints())
        sizes = [[str(size.k), *map(writer.number, size.rates)] for size in self._leaders]
        return {"bases": [str(fmpz(base)) for base in self.bases], "formulas": writer.entries, "sizes": sizes}

    def largest(self, sizes: list[Size]) -> Size:
        return min(dict.fromkeys(sizes), key=self._by_size)

    def leading(self, sizes: list[Size]) -> Size:
        """Of equal sizes in different forms, the one that was ranked first stays first."""
        if (top := self.largest(sizes)).key not in self.ranks and len(set(sizes)) > 1:
            insort(self._leaders, top, key=self._by_size)
            self.ranks = {size.key: rank for rank, size in enumerate(self._leaders)}
        return super().leading(sizes)

    def with_bases(self, numbers: Sequence[Number], test: Callable[[Sequence[int]], bool]) -> bool:
        self._cover(split(base)[0] for node in walk(numbers) for base in _bases_of(node))
        while True:
            try:
                return test(self.bases)
            except MissingBaseError as missing:
                self._cover([fmpq(missing.args[0])])

    def _cover(self, rationals: Iterable[fmpq]) -> None:
        """Refine the bases until these are products of them. What was equal before stays equal."""
        if new := {int(abs(part)) for x in rationals for part in (x.p, x.q)} - self._covered:
            self._covered |= new
            self.bases = CoprimeBasis(map(fmpq, [*self.bases, *new])).members

    def _order(self, first: Size, second: Size) -> int:
        """Negative if the first outgrows the second."""
        if (first.key, second.key) not in self._orders:
            pairs = zip_longest([first.k, *first.rates], [second.k, *second.rates], fillvalue=ZERO)
            signs = (self._facts.sign(sub(b, a)) for a, b in reversed(list(pairs)))
            self._orders[first.key, second.key] = next(filter(None, signs), 0)
        return self._orders[first.key, second.key]


def scratch(case: Case, deadline: Deadline) -> Argument:
    """An argument whose certificate is not kept."""
    return Argument(case, FormulaWriter(HintSearch(deadline)), deadline)


def _bases_of(node: Node) -> list[Number]:
    """What stands under its powers or its logarithm."""
    if isinstance(node, Call):
        return [node.argument]
    return [base for base, exponent in factors_of(node) if not isinstance(exponent, int)]
