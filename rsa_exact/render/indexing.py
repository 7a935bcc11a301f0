"""Like terms of a closed form, written once with an index: as a sum over k, or as a definition for each k.

A model that has equations has better names than k. This is for the rest, such as WebPPL programs.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import count, groupby, pairwise
from typing import NamedTuple

from rsa_exact.render.closed_forms import ClosedForms
from rsa_exact.render.composing import RUNNING_SUM, NamedTerm
from rsa_exact.render.constants import Constants
from rsa_exact.render.formula import (
    Formula,
    for_each,
    free_family,
    leaves,
    name,
    number,
    power,
    replaced,
    row,
    total,
)
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed

_FEWEST = 4  # like terms that get an index
_FEWEST_WITH_CONSTANTS = 10  # a table of constants must earn its place


class Indexed(NamedTuple):
    rows: list[Formula | None]
    terms: Sequence[NamedTerm] = ()
    columns: Sequence[tuple[Formula, dict[int, str]]] = ()  # constants such as a[k], with each k's value


class _Span(NamedTuple):
    """Consecutive names, such as s3, s4, s5."""

    family: str
    first: int
    last: int


def with_indices(forms: ClosedForms, parameters: Sequence[str]) -> Indexed:
    indexer = _Indexer(parameters, forms.terms)
    constants = Constants([*parameters, *(term.name.label[0] for term in forms.terms)])
    terms = [term for run in _like_definitions(indexer.named) for term in indexer.defined(run)]
    terms = [term._replace(form=replaced(term.form, constants.shortened)) for term in terms]
    rows = [form and indexer.summed(form) for form in forms.rows]
    rows = [replaced(form, constants.shortened) if form and form.parts else form for form in rows]
    columns = [(symbol, dict(values)) for values, symbol in indexer.columns.items()]
    return Indexed(rows, terms + constants.definitions, columns)


class _Indexer:
    def __init__(self, parameters: Sequence[str], terms: Sequence[NamedTerm]) -> None:
        self.index = next(letter for letter in ("k", "j", "i", "k_", "j_") if letter not in parameters)
        letters = [free_family(letter, parameters) for letter in "abfghuvwxy"]
        self.letters = (f"{letter}{lap or ''}" for lap in count() for letter in letters)
        self.columns: dict[tuple[tuple[int, str], ...], Formula] = {}
        self.spans: dict[Formula, _Span] = {}  # running sums of consecutive terms, which need no name
        for term in terms:
            if term.meaning == RUNNING_SUM and (span := self._span(term.form)):
                self.spans[term.name] = span
        self.named = [term for term in terms if term.name not in self.spans]

    def defined(self, run: Sequence[NamedTerm]) -> list[NamedTerm]:
        """Like definitions as one, if they differ only by an index."""
        if not (found := self._general([row(term.name, term.form) for term in run])):
            return [term._replace(form=self.summed(term.form)) for term in run]
        (symbol, form), indices = found[0].parts, found[1]
        first, last = run[0].meaning, run[-1].meaning
        meaning = first if first == last or not first else f"from {first} to {last}"
        return [NamedTerm(symbol, for_each(form, self.index, indices[0], indices[-1]), meaning)]

    def summed(self, formula: Formula) -> Formula:
        """With each run of like terms in it as a sum over the index."""
        if formula.kind == "name" and (span := self.spans.get(formula)):
            return self._series(name(span.family, name(self.index)), range(span.first, span.last + 1))
        if formula.kind != "sum":
            return formula._replace(parts=tuple(map(self.summed, formula.parts)))
        terms: list[Formula] = []
        for run in (list(group) for _, group in groupby(formula.parts, _shape)):
            found = self._general(run)
            terms += [self._series(*found)] if found else map(self.summed, run)
        return total(terms)

    def _span(self, formula: Formula) -> _Span | None:
        """The consecutive names that the formula adds up, if that is all that it does."""
        while _is_multiple(formula) and formula.parts[0] == number(1):
            formula = formula.parts[1]
        if formula.kind == "name" and isinstance(index := formula.label[1], int):
            return self.spans.get(formula, _Span(formula.label[0], index, index))
        spans = sorted(filter(None, map(self._span, formula.parts))) if formula.kind == "sum" else []
        if not spans or len(spans) < len(formula.parts):
            return None
        is_unbroken = all(a.family == b.family and a.last + 1 == b.first for a, b in pairwise(spans))
        return spans[0]._replace(last=spans[-1].last) if is_unbroken else None

    def _general(self, run: Sequence[Formula]) -> tuple[Formula, range] | None:
        """The general term of like formulas and the values of its index, if their names count up together."""
        if len(run) < _FEWEST:
            return None
        places = list(zip(*map(leaves, run)))  # what the formulas have at each place of their common shape
        varying = [place for place in places if len(set(place)) > 1]
        counters = [[leaf.label[1] for leaf in place] for place in varying if place[0].kind == "name"]
        if (
            not counters
            or any(counter != list(range(counter[0], counter[0] + len(run))) for counter in counters)
            or any(leaf in self.spans for place in places for leaf in place)
            or (len(counters) < len(varying) and len(run) < _FEWEST_WITH_CONSTANTS)
        ):
            return None
        indices = range(counters[0][0], counters[0][-1] + 1)
        general = (self._indexed(place, indices) if place in varying else place[0] for place in places)
        return replaced(run[0], lambda _: next(general)), indices

    def _indexed(self, place: Sequence[Formula], indices: range) -> Formula:
        """s[k+1] for the names s2, s3, ..., and a column's name for numbers."""
        if place[0].kind == "name":
            family, first = place[0].label
            offset = first - indices[0]
            return name(family, typed(f"{self.index}{offset:+}") if offset else name(self.index))
        values = tuple(zip(indices, (leaf.label for leaf in place)))
        if values not in self.columns:
            self.columns[values] = name(next(self.letters), name(self.index))
        return self.columns[values]

    def _series(self, term: Formula, indices: range) -> Formula:
        """A constant multiple stands outside."""
        limits = (self.index, indices[0], indices[-1])
        if _is_multiple(term):
            return term._replace(parts=(term.parts[0], Formula("series", limits, term.parts[1:])))
        return Formula("series", limits, (term,))


def _like_definitions(terms: Sequence[NamedTerm]) -> list[list[NamedTerm]]:
    runs: list[list[NamedTerm]] = []
    for _, group in groupby(terms, lambda term: (_shape(term.name), _shape(term.form))):
        run = list(group)
        is_after_one = runs and len(runs[-1]) == 1 and len(run) >= _FEWEST_WITH_CONSTANTS
        if is_after_one and (first := _with_bases_of_one(runs[-1][0], run[0])):
            runs[-1] = [first, *run]
        else:
            runs.append(run)
    return runs


def _with_bases_of_one(term: NamedTerm, following: NamedTerm) -> NamedTerm | None:
    """1/(1 + E) as 1/(1 + E*1**alpha), if that gives it the shape of the definition that follows it."""
    family, index = following.name.label
    without = as_text(_with_powers(following.form, lambda _: number(1))).replace("*1)", ")")
    if term.name != name(family, index - 1) or without != as_text(term.form):
        return None
    return term._replace(form=_with_powers(following.form, lambda exponent: power(number(1), exponent)))


def _with_powers(formula: Formula, of_exponent: Callable[[Formula], Formula]) -> Formula:
    """The formula with each power of a number replaced."""
    if formula.kind == "power" and formula.parts[0].kind == "number":
        return of_exponent(formula.parts[1])
    return formula._replace(parts=tuple(_with_powers(part, of_exponent) for part in formula.parts))


def _is_multiple(formula: Formula) -> bool:
    """Whether it is a number times one factor."""
    is_pair = formula.kind == "ratio" and formula.label == 1 and len(formula.parts) == 2
    return is_pair and formula.parts[0].kind == "number"


def _shape(formula: Formula) -> Hashable:
    """The formula without its numbers and indices."""
    if formula.kind == "number":
        return "number"
    if formula.kind == "name":
        return formula.label[0], formula.label[1] is None
    return formula.kind, formula.label, tuple(map(_shape, formula.parts))
