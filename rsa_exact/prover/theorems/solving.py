"""A guess at the bound that a parameter must pass for a claim to hold. It is proved afterwards."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from flint import fmpq_mpoly

from rsa_exact.algebra.arithmetic import add, div, exp, log, mul, scale, sub
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, ZERO, Number, parameter, parameters_of
from rsa_exact.algebra.simplifying import tidy
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.hints import scratch
from rsa_exact.prover.theorems.atoms import Atoms, grouped
from rsa_exact.prover.theorems.samples import Sample, samples_where
from rsa_exact.query.conditions import inequalities
from rsa_exact.query.statement import Case
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError

_SAMPLES = 60
_MOST_STEPS = 8


class Boundary(NamedTuple):
    relation: str
    bound: Number


def boundaries(case: Case, name: str, deadline: Deadline) -> Iterator[Boundary]:
    """Those that agree with the claim at every sample."""
    argument = scratch(case, deadline)
    compared = list(islice(inequalities(case.claim), 20))
    samples = list(islice(samples_where(case.box, case.premise, compared, deadline), _SAMPLES))
    for found in compared:
        for bound in _zeros(argument, found.margin, name, samples, _MOST_STEPS):
            gap, untied = sub(parameter(name), bound), [s for s in samples if s.sign(found.margin)]
            sides = {s.sign(gap) * (1 if s.meets(case.claim) else -1) for s in untied} - {0}
            if len(sides) == 1 and all(sample.value(bound).is_finite() for sample in samples):
                yield Boundary((">" if 1 in sides else "<") + "=" * (0 in found.wanted), bound)


def _zeros(
    argument: Argument, number: Number, name: str, samples: list[Sample], steps: int
) -> Iterator[Number]:
    """Formulas for the parameter's value where a factor of the number is 0."""
    with suppress(UnprovenError, RSAError):
        atoms = Atoms(argument, [number])
        for factor, _, polynomial in atoms.factorised() if steps else ():
            argument.deadline.check()
            if polynomial and name in parameters_of([factor]) and _changes_sign(factor, samples):
                bound, simpler = _isolated(atoms, polynomial, name, samples[0])
                yield from [] if bound is None else [bound]
                yield from _zeros(argument, simpler, name, samples, steps - 1) if simpler else ()


def _changes_sign(number: Number, samples: list[Sample]) -> bool:
    return {1, -1} <= {sample.sign(number) for sample in samples}


def _isolated(
    atoms: Atoms, polynomial: fmpq_mpoly, name: str, sample: Sample
) -> tuple[Number | None, Number | None]:
    """The parameter's value, if the polynomial is linear in it; or else the polynomial less one layer."""
    moving = [i for i, atom in enumerate(atoms.atoms) if name in parameters_of([atom])]
    groups = grouped(polynomial, set(range(atoms.size)) - set(moving))
    terms = {atoms.term(degrees): atoms.number(c) for degrees, c in groups.items()}
    rest = next((c for term, c in terms.items() if not parameters_of([term])), None)
    if parameter(name) in terms and len(terms) == 1 + (rest is not None):
        return div(scale(MINUS_ONE, rest or ZERO), terms[parameter(name)]), None
    logarithms = {atoms.atoms[index] for index in atoms.logarithms}
    if all(term in logarithms or not parameters_of([term]) for term in terms):
        unit = next(c for term, c in terms.items() if term in logarithms)
        exponents = [tidy(ratio) or ratio for ratio in (div(c, unit) for c in terms.values())]
        return None, sub(exp(add(map(mul, exponents, terms))), ONE)
    if len(terms) != 2:
        return None, None
    (x, a), (y, b) = terms.items()
    ratio = div(scale(MINUS_ONE, b), a)
    return None, sub(log(div(x, y)), log(tidy(ratio) or ratio)) if sample.sign(ratio) > 0 else None
