"""Bounds from log(x) <= x - 1: for entropies and divergences, and for an exponent outside its powers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, permutations

from flint import fmpq_mpoly

from rsa_exact.algebra.arithmetic import add, div, log, mul, power, product, separate_logs, sub
from rsa_exact.algebra.nodes import ONE, E, Number, is_constant
from rsa_exact.checker.unproven import require
from rsa_exact.prover.argument import Argument, kept_product, kept_sum
from rsa_exact.prover.theorems.atoms import Atoms
from rsa_exact.prover.theorems.guesses import odds
from rsa_exact.prover.theorems.region import Region, Show, upright
from rsa_exact.prover.theorems.steps import Step
from rsa_exact.query.conditions import NEGATIVE, NOT_NEGATIVE, NOT_NOUGHT, NOUGHT, POSITIVE, Signs

_MOST_TANGENTS = 8
_MOST_PAIRINGS = 120


def by_log_sum(region: Region, show: Show, number: Number, wanted: Signs) -> Step | None:
    """The sum of c*log(x) is at least that of c*log(k*y), for any y, where k = sum(c) / sum(c*y/x).

    With y = 1 that bounds a divergence or an entropy. With the y of the other logarithms, it compares two.
    """
    argument = region.argument
    is_stated = region.sought == [number] and not argument.kernel.about(number).trend
    require(is_stated and separate_logs(number)[0], "its logarithms are not the claim's own")
    margin = upright(number, seen := region.seen(number))
    require(seen != NOT_NOUGHT and seen <= wanted, "it has no such sign")
    terms, plain = separate_logs(margin)
    logarithms = [(x, add(c for y, c in terms if y == x)) for x in dict(terms)]
    bounded = [(x, c) for x, c in logarithms if argument.signs(c) == POSITIVE and not is_constant(x)]
    require(len(bounded) > 1, "there is no sum of logarithms")
    others = [pair for pair in logarithms if pair not in bounded]
    partners = [y for y, c in others if argument.signs(c) == NEGATIVE]
    xs, weights = zip(*bounded)

    def bound(k: Number, ys: Sequence[Number]) -> Number:
        replaced = [*others, *zip(ys, weights), (k, add(weights))]
        return add([plain, *(mul(c, log(y)) for y, c in replaced)])

    for ys in [[ONE] * len(xs), *islice(permutations(partners, len(xs)), _MOST_PAIRINGS)]:
        k = div(add(weights), add(div(mul(c, y), x) for c, x, y in zip(weights, xs, ys)))
        if -1 not in region.seen(bound(k, ys)):
            break
    else:
        return None
    k = _in_lowest_terms(argument, k)
    if not (step := show(bound(k, ys), NOT_NEGATIVE)):
        return None
    parts, pairs = [step] if step.signs != NOUGHT else [], [(mul(k, y), x) for x, y in zip(xs, ys)]
    if 0 in step.signs - wanted:
        parts += islice(filter(None, (_unequal(region, show, *pair) for pair in pairs)), 1)
    gaps = [_under_tangent(argument, div(*pair)) for pair in pairs]
    weighted = (kept_product([(c, 1), (gap, 1)]) for c, gap in zip(weights, gaps))
    argument.rewrite(margin, kept_sum([step.number, *weighted]))
    return Step("log sum" if parts else "tangent", number, wanted, tuple(parts))


def _in_lowest_terms(argument: Argument, positive: Number) -> Number:
    factors = Atoms(argument, [positive]).factorised()
    return kept_product((upright(factor, argument.signs(factor)), times) for factor, times, _ in factors)


def _unequal(region: Region, show: Show, y: Number, x: Number) -> Step | None:
    """With the lemma that y/x is not 1."""
    gap = sub(y, x)
    if (signs := region.seen(gap)) in (POSITIVE, NEGATIVE) and (step := show(gap, signs)):
        region.argument.rewrite(sub(div(y, x), ONE), kept_product([(gap, 1), (x, -1)]))
        return step
    return None


def at_odds(argument: Argument, atoms: Atoms, polynomial: fmpq_mpoly) -> list[Number]:
    """Numbers that are shown not to be negative, by tangents at the odds in the normalisers."""
    points = [*dict.fromkeys(_points(atoms, polynomial))][:_MOST_TANGENTS]
    found = (argument.attempt(partial(_over_tangents, argument, *point)) for point in points)
    return [gap for gap in found if gap]


def _points(atoms: Atoms, polynomial: fmpq_mpoly) -> Iterator[tuple[Number, Number | None]]:
    """Where an exponent also stands outside its powers: odds r**e in a normaliser, each with its e."""
    used = [index for index, degree in enumerate(polynomial.degrees()) if degree]
    outside = [atoms.atoms[index] for index in used]
    for ratio in odds(atoms, [i for i in used if i in atoms.powers]):
        for degrees in (ratio, [-e for e in ratio]):
            if set(used) & set(atoms.logarithms):
                yield atoms.term(degrees), None
            for exponent in dict.fromkeys(e for _, e in atoms.generators if e in outside):
                bases = [
                    power(base, times)
                    for (base, e), times in zip(atoms.generators, degrees)
                    if times and e == exponent and base is not E
                ]
                if bases:
                    yield product(bases), exponent


def _over_tangents(argument: Argument, x: Number, exponent: Number | None) -> Number | None:
    """x - 1 - log(x), or by two tangents x**e - 1 - e*(1 - 1/x)."""
    if exponent is None:
        return _under_tangent(argument, x)
    raised, inverse = power(x, exponent), power(x, -1)
    gap = sub(sub(raised, ONE), mul(exponent, sub(ONE, inverse)))
    second = kept_product([(exponent, 1), (_under_tangent(argument, inverse), 1)])
    return gap if argument.rewrite(gap, kept_sum([_under_tangent(argument, raised), second])) else None


def _under_tangent(argument: Argument, x: Number) -> Number:
    """x - 1 - log(x), with the lemma that it is not negative."""
    gap = sub(sub(x, ONE), log(x))
    require(argument.signs(x) == POSITIVE, "it has no logarithm")
    signs = NOT_NEGATIVE if 0 in argument.signs(sub(x, ONE)) else POSITIVE
    require(argument.propose(gap, signs, "tangent", lambda: argument.writer.number(x)), "no tangent")
    return gap
