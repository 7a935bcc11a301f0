"""Whether a certificate proves a statement, which comes from the model and the claim and never from it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rsa_exact.algebra.arithmetic import sub
from rsa_exact.algebra.nodes import Number
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.certificate import FormulaReader, fields, pairs, rational, read_hints, relation, typed
from rsa_exact.checker.facts import Facts
from rsa_exact.checker.hints import Hints
from rsa_exact.checker.rules import Kernel
from rsa_exact.checker.unproven import UnprovenError, require
from rsa_exact.query.conditions import ANY, TRUE, Signs, remaining
from rsa_exact.query.statement import Case, Statement
from rsa_exact.support.deadline import Deadline
from rsa_exact.support.errors import RSAError, shorten


def confirm(statement: Statement, certificate: Any, deadline: Deadline, hints: Hints | None = None) -> None:
    """Returns only if the statement is proved. An UnprovenError names the first step that fails.

    `hints` stand in for the certificate's own.
    """
    _, _, text, ranges, own_hints, entries, proofs = fields(
        certificate, "format", "version", "claim", "for", "hints", "formulas", "cases"
    )
    require(_unspaced([text]) == _unspaced([statement.text]), f"it is for another claim, {shorten(text)}")
    same_ranges = _unspaced(ranges) == _unspaced(statement.describe_ranges())
    require(same_ranges, "it is for other parameters or ranges")
    with _at("the hints"):
        formulas = FormulaReader(hints or read_hints(own_hints))
    cases = list(statement.cases())
    for number, entry in enumerate(typed(entries, list)):
        deadline.check()
        with _at(f"formula {number}"):
            formulas.append(entry)
    require(len(typed(proofs, list)) == len(cases), f"the claim has {len(cases)} cases")
    is_met = not statement.hypotheses
    for number, (case, proof) in enumerate(zip(cases, proofs)):
        with _at(f"case {number}"):
            at, example, lemmas, split, witness = fields(proof, "at", "example", "lemmas", "split", "witness")
            require(at == {name: str(value) for name, value in case.at.items()}, "it is at other values")
            _scope(Kernel(case, formulas, deadline), lemmas, split, witness)
            if example is not None:
                point = dict(zip(case.box, map(formulas.number, fields(example, *case.box))))
                _example(case, point, Facts({}, deadline, formulas.hints))
                is_met = True
    require(is_met, "no example meets the hypotheses")


def _scope(kernel: Kernel, lemmas: Any, split: Any, witness: Any = None) -> None:
    """After its lemmas the claim is evident, or the scope is split into parts that cover it."""
    for index, lemma in enumerate(typed(lemmas, list)):
        with _at(f"lemma {index}"):
            kernel.accept(lemma)
    if split is None:
        return kernel.conclude(witness)
    require(witness is None, "a witness is for a whole range")
    if "cut" in typed(split, dict):
        cut, parts = fields(split, "cut", "parts")
        ((name, point),) = pairs([cut])
        scopes, keys = kernel.cut(typed(name, str), rational(point)), ["lemmas", "split"]
        require(len(typed(parts, list)) == len(scopes), "a cut has three parts")
    else:
        on, parts = fields(split, "on", "parts")
        number, keys = kernel.formulas.number(on), ["lemmas", "split", "is"]
        assumed = [relation(fields(part, *keys)[-1]) for part in typed(parts, list)]
        require(kernel.facts.signs(number) <= frozenset[int]().union(*assumed), "a sign is left out")
        scopes = [kernel.assuming(number, signs) for signs in assumed]
    for index, (scope, part) in enumerate(zip(scopes, parts)):
        with _at(f"part {index}"):
            _scope(scope, *fields(part, *keys)[:2])


def _example(case: Case, point: dict[str, Number], facts: Facts) -> None:
    """The point lies in the box, and meets the hypotheses."""
    for name, (lower, upper) in case.box.items():
        facts.signs(point[name])  # it is a constant, and is defined
        require(lower is None or facts.is_positive(sub(point[name], lower)), "the example is too small")
        require(upper is None or facts.is_positive(sub(upper, point[name])), "the example is too large")

    def signs(number: Number) -> Signs:
        try:
            return facts.possible(substitute([number], point)[0])
        except RSAError:
            return ANY

    require(remaining(case.premise, signs) == TRUE, "the example does not meet the hypotheses")


def _unspaced(texts: Any) -> list[str]:
    return ["".join(typed(text, str).split()) for text in typed(texts, list)]


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UnprovenError as error:
        separator = "," if str(error).startswith(("lemma ", "part ")) else ":"
        raise UnprovenError(f"{place}{separator} {error}") from None
    except RecursionError:
        raise UnprovenError(f"{place}: a formula is nested too deeply") from None
