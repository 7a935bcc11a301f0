"""Facts that might give a polynomial its sign. Samples only suggest them: each is proved if it is used."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, islice, product
from operator import add, sub

from flint import fmpq, fmpq_mpoly, fmpz_mat

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.nodes import ZERO, Number, parameters_of, split
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.prover.theorems.atoms import Atoms, grouped
from rsa_exact.prover.theorems.samples import Sample, linear_zero
from rsa_exact.query.conditions import POSITIVE
from rsa_exact.support.errors import RSAError

_MOST_FACTS = 30
_MOST_PAIRS = 2_500
_MOST_ODDS = _MOST_VARYING = 40

Ratio = tuple[int, ...]  # an exponent for each atom


def ratios(
    atoms: Atoms, polynomial: fmpq_mpoly, used: Collection[int], samples: Sequence[Sample]
) -> tuple[list[Number], list[Number]]:
    """Differences of two products of the used atoms: those that seem positive, and some that vary."""
    exponents = additive(atoms) if set(used) & set(atoms.powers) else atoms.logarithms
    used = [index for index in used if index not in exponents and atoms.signs[index] == POSITIVE]
    logarithms = [{i: _logarithm(sample, atoms.atoms[i]) for i in used} for sample in samples]
    true, varying = set[Ratio](), []
    for ratio in sorted(set(map(_reduced, _candidates(atoms, polynomial, used))), key=_simplicity):
        if (side := _side(ratio, logarithms)) is None:
            varying.append(ratio)
        elif side:
            true.add(tuple(side * e for e in ratio))
    simplest = sorted(true, key=_simplicity)[: 10 * _MOST_FACTS]
    needed = [r for r in simplest if not any(tuple(map(sub, r, other)) in true for other in simplest)]
    chosen = sorted([*dict.fromkeys([*needed[:_MOST_FACTS], *simplest[:8]])], key=_simplicity)
    pivots = islice(_of_like_terms(polynomial, varying), _MOST_VARYING)
    return [_difference(atoms, r) for r in chosen], [_difference(atoms, r) for r in pivots]


def logarithmic(atoms: Atoms, polynomial: fmpq_mpoly) -> Iterator[Number]:
    """Each logarithm, their differences, and what multiplies the powers."""
    used = [atoms.atoms[i] for i in atoms.logarithms if polynomial.degrees()[i]]
    yield from used
    yield from (arithmetic.sub(a, b) for a, b in combinations(used[:6], 2))
    for coefficient in islice(grouped(polynomial, additive(atoms)).values(), 20 if used else 0):
        _, parts = atoms.irreducible(coefficient)
        yield from (atoms.total(part) for part, _ in parts if atoms.is_mixed(part))


def bounds(atoms: Atoms, polynomial: fmpq_mpoly, known: Iterable[Number]) -> Iterator[Number]:
    """Each power less its value where a known inequality is tight: exp(alpha*c) - 2**alpha, if c < log(2)."""
    powers = [atoms.atoms[i] for i in atoms.powers if polynomial.degrees()[i]]
    for number, atom in product(known, powers):
        for name in sorted({*parameters_of([number])} & {*parameters_of([atom])}):
            with suppress(RSAError):
                if (edge := linear_zero(number, name)) is not None:
                    yield arithmetic.sub(atom, substitute([atom], {name: edge})[0])


def additive(atoms: Atoms) -> set[int]:
    """The logarithms, and the parameters in exponents."""
    names = set(parameters_of(exponent for _, exponent in atoms.generators))
    plain = (i for i in range(atoms.size) if i not in atoms.powers)
    return {*atoms.logarithms, *(i for i in plain if set(parameters_of([atoms.atoms[i]])) <= names)}


def _candidates(atoms: Atoms, polynomial: fmpq_mpoly, used: Sequence[int]) -> Iterator[Ratio]:
    """Atoms and pairs of them, odds within the normalisers, and a positive term over a negative one."""

    def only(ratio: Iterable[int], kept: Collection[int]) -> Ratio:
        return tuple(int(e) if i in kept else 0 for i, e in enumerate(ratio))

    levels: dict[object, set[int]] = {"all": set(used), "powers": set(used) & set(atoms.powers)}
    for index in levels["powers"]:
        levels.setdefault(_level(atoms.generators[index].exponent), set()).add(index)
    units = [only([1] * atoms.size, [i]) for i in used]
    yield from units
    yield from (tuple(map(sub, a, b)) for a, b in combinations(units, 2))
    inner = odds(atoms, used)
    yield from inner
    yield from (tuple(map(combine, a, b)) for a, b in combinations(inner, 2) for combine in (add, sub))
    sides = [[degrees for degrees, c in polynomial.terms() if c * side > 0] for side in (1, -1)]
    stride = 1 + math.isqrt(len(sides[0]) * len(sides[1]) // _MOST_PAIRS)
    for ratio in {tuple(map(sub, a, b)) for a, b in product(sides[0][::stride], sides[1][::stride])}:
        yield from (only(ratio, level) for level in levels.values())


def odds(atoms: Atoms, used: Collection[int]) -> list[Ratio]:
    """The ratios of two terms of a short sum, such as a speaker's normaliser."""
    small = [p.monoms() for p in atoms.polynomials[atoms.size :] if len(p) <= 6]
    pairs = (tuple(int(x - y) for x, y in zip(a, b)) for terms in small for a, b in combinations(terms, 2))
    return list(dict.fromkeys(r for r in pairs if all(i in used for i, e in enumerate(r) if e)))[:_MOST_ODDS]


def _of_like_terms(polynomial: fmpq_mpoly, ratios: Iterable[Ratio]) -> Iterator[Ratio]:
    """Those that ratios of its terms make up: w1/w2 but not w1, if only the weights' ratios matter."""
    terms = polynomial.monoms()
    steps = fmpz_mat([list(map(sub, term, terms[0])) for term in terms])
    span = steps.transpose() * steps
    rows, rank = span.tolist(), span.rank()
    return (ratio for ratio in ratios if fmpz_mat([*rows, list(ratio)]).rank() == rank)


def _level(exponent: Number) -> Number:
    """Its part in alpha, up to a factor: alpha**2 is of a deeper speaker than alpha."""
    others = {name: fmpq(1) for name in parameters_of([exponent]) if name != "alpha"}
    with suppress(RSAError):
        return split(substitute([exponent], others)[0])[1] or ZERO
    return ZERO


def _reduced(ratio: Ratio) -> Ratio:
    """In lowest terms, and beginning with a positive exponent."""
    unit = math.gcd(*ratio) * (1 if next(filter(None, ratio), 0) > 0 else -1)
    return tuple(int(e) // unit for e in ratio) if unit else ratio


def _simplicity(ratio: Ratio) -> tuple[int, Ratio]:
    return sum(map(abs, ratio)), ratio


def _logarithm(sample: Sample, atom: Number) -> float:
    return float(sample.value(arithmetic.log(atom)))


def _side(ratio: Ratio, logarithms: Iterable[Mapping[int, float]]) -> int | None:
    """1 if the ratio seems never below 1, -1 if never above, 0 if it seems to be 1, None if it varies."""
    side, used = 0, [(index, e) for index, e in enumerate(ratio) if e]
    for values in logarithms:
        terms = [values[index] * e for index, e in used]
        if abs(total := sum(terms)) > 1e-12 * sum(map(abs, terms)):
            if side * total < 0:
                return None
            side = 1 if total > 0 else -1
    return side


def _difference(atoms: Atoms, ratio: Ratio) -> Number:
    above, below = (atoms.ring.term(fmpq(1), tuple(max(side * e, 0) for e in ratio)) for side in (1, -1))
    return atoms.total(above - below)
