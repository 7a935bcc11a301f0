"""Generators, such as 2**alpha and exp(cost), of which a number's powers and logarithms are made."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import exp, log, mul, power, scale
from rsa_exact.algebra.nodes import (
    ONE,
    ZERO,
    Call,
    E,
    Held,
    Node,
    Number,
    Product,
    Sum,
    digest,
    factors_of,
    key,
    split,
)
from rsa_exact.algebra.rationals import CoprimeBasis
from rsa_exact.algebra.rewriting import expand
from rsa_exact.support.errors import LimitError

_MOST_GENERATORS = 3000

Test: TypeAlias = Callable[[Number], bool]


class TooWideError(LimitError):
    """Clearing would take more terms than were allowed."""

    def __init__(self, *_: object) -> None:
        super().__init__("this formula is too large to clear its denominators")


class Generator(NamedTuple):
    """base ** exponent. An atom, such as a parameter or a logarithm, has the exponent 1."""

    base: Number
    exponent: Number

    def raised(self, times: int) -> Number:
        exponent = scale(fmpq(times), self.exponent)
        return exp(exponent) if self.base is E else power(self.base, exponent)


class _Power(NamedTuple):
    """base ** (multiple * monomial)."""

    base: Number
    monomial: Node | None = None
    multiple: fmpq = ONE

    @property
    def family(self) -> Hashable:
        """Powers of one family have one generator."""
        return key(self.base), self.monomial


class Generators:
    """Those of some nodes' own powers and logarithms. A node in `whole` is an atom."""

    def __init__(self, nodes: Iterable[Node], whole: Collection[Node], is_positive: Test) -> None:
        self._is_positive = is_positive
        self._leaves: dict[Hashable, list[_Power]] = {}  # each atom and each power, as a product
        self.logarithms: dict[Node, list[tuple[Number, fmpq]]] = {}  # each as multiples of atoms
        for node in nodes:
            self._include(node, node in whole)
        self._split_rationals()

        units: dict[Hashable, _Power] = {}  # the largest of which all in the family are whole powers
        for part in (part for parts in self._leaves.values() for part in parts):
            known = units[part.family].multiple if part.family in units else ZERO
            units[part.family] = part._replace(multiple=known.gcd(part.multiple))
        if len(units) > _MOST_GENERATORS:
            raise TooWideError
        ordered = sorted(units.values(), key=lambda unit: (digest(unit.base), digest(unit.monomial or ONE)))
        self._units = {unit.family: (index, unit.multiple) for index, unit in enumerate(ordered)}
        self.members = [Generator(base, scale(unit, monomial or ONE)) for base, monomial, unit in ordered]

    def degrees(self, base: Number, exponent: Number = ONE) -> dict[int, int]:
        """The degree of each generator, by its index, in an atom or a power."""
        degrees: dict[int, int] = {}
        for part in self._leaves[key(base), key(exponent)]:
            index, unit = self._units[part.family]
            degrees[index] = degrees.get(index, 0) + int((part.multiple / unit).p)
        return degrees

    def _include(self, node: Node, is_whole: bool) -> None:
        if isinstance(node, Product) and not is_whole:
            for base, exponent in node.factors:
                if not isinstance(exponent, int):
                    self._leaves[key(base), key(exponent)] = self._powers(base, exponent)
        elif isinstance(node, Call) and node.function == "log" and not is_whole:
            parts = bases_of(node.argument, self._is_positive)
            is_linear = all(isinstance(times, fmpq) for _, times in parts)
            self.logarithms[node] = cast(
                list[tuple[Number, fmpq]], parts if is_linear else [(node.argument, ONE)]
            )
        elif is_whole or not isinstance(node, Sum | Held):
            self._include_atom(node)

    def _include_atom(self, atom: Number) -> None:
        self._leaves[key(atom), key(ONE)] = [_Power(atom)]

    def _powers(self, base: Number, exponent: Number) -> list[_Power]:
        return [
            _Power(inner, monomial, multiple)
            for inner, times in bases_of(base, self._is_positive)
            for multiple, monomial in map(split, expand(mul(times, exponent)))
        ]

    def _split_rationals(self) -> None:
        """Over a coprime basis, so that 6**alpha is 2**alpha * 3**alpha, and log(6) is log(2) + log(3)."""
        bases = [part.base for parts in self._leaves.values() for part in parts]
        bases += [base for parts in self.logarithms.values() for base, _ in parts]
        rationals = [base for base in bases if isinstance(base, fmpq)]
        if len(rationals) > _MOST_GENERATORS:
            raise TooWideError
        basis = CoprimeBasis(rationals)

        def coprime(base: Number) -> list[tuple[Number, int]]:
            if isinstance(base, fmpq):
                return [(fmpq(member), times) for member, times in basis.exponents(base).items()]
            return [(base, 1)]

        for node, parts in self.logarithms.items():
            self.logarithms[node] = [(log(b), times * k) for base, times in parts for b, k in coprime(base)]
            for atom, _ in self.logarithms[node]:
                self._include_atom(atom)
        for leaf, powers in self._leaves.items():
            self._leaves[leaf] = [
                _Power(b, m, times * k) for base, m, times in powers for b, k in coprime(base)
            ]


def bases_of(number: Number, is_positive: Test) -> list[tuple[Number, Number]]:
    """A positive number as (base, exponent) pairs, split as far as its factors are positive too."""
    found: list[tuple[Number, Number]] = []
    pending: list[tuple[Number, Number]] = [(number, ONE)]
    while pending:
        base, times = pending.pop()
        coefficient, node = split(base)
        doubtful = [b for b, e in factors_of(base) if isinstance(e, int) and not is_positive(b)]
        if node is None or coefficient < ZERO or len(doubtful) > 1 or (doubtful and _even(node, doubtful[0])):
            found.append((base, times))
        elif coefficient != ONE:
            pending += [(coefficient, times), (node, times)]
        elif isinstance(node, Product):
            pending += [(b, mul(times, fmpq(e) if isinstance(e, int) else e)) for b, e in node.factors]
        else:
            found.append((node.value if isinstance(node, Held) else node, times))
    return found


def _even(node: Node, base: Number) -> bool:
    return any(b is base and isinstance(e, int) and e % 2 == 0 for b, e in factors_of(node))
