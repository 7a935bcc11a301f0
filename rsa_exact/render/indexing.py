"""Runs of like terms, written once with an index: as a sum over k, or as one definition for each k."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from rsa_exact.render.closed_forms import ClosedForms
from rsa_exact.render.composing import RUNNING_SUM, Definition
from rsa_exact.render.constants import Constants
from rsa_exact.render.formula import Formula, name, number
from rsa_exact.render.notations.text import as_text
from rsa_exact.render.typed import typed

_SHORTEST = 4
_SHORTEST_WITH_CONSTANTS = 10  # a table of constants must earn its place

Span = tuple[str, int, int]  # a family, and its first and last index


class Column(NamedTuple):
    """The values of an indexed constant, from the index `first` on."""

    name: Formula
    first: int
    values: list[str]


class Indexed(NamedTuple):
    rows: list[Formula | None]
    terms: list[tuple[Definition, tuple[int, int] | None]]  # with the range of k, if it has one
    columns: list[Column]


def with_indices(forms: ClosedForms, taken: Sequence[str]) -> Indexed:
    """`taken` are the parameters' names."""
    rows, terms, columns = _Runs(taken).rewrite(forms)
    constants = Constants([*taken, *(term.name.label[0] for term in forms.terms)])
    terms = [(term._replace(form=constants.shortened(term.form)), span) for term, span in terms]
    rows = [constants.shortened(row) if row and row.parts else row for row in rows]
    return Indexed(rows, terms + [(constant, None) for constant in constants.definitions], columns)


class _Runs:
    def __init__(self, taken: Sequence[str]) -> None:
        self.taken = taken
        self.index = next(letter for letter in ("k", "j", "i", "k_", "j_") if letter not in taken)
        self.columns: list[Column] = []
        self.spans: dict[Formula, Span] = {}

    def rewrite(self, forms: ClosedForms) -> Indexed:
        kept = []
        for term in forms.terms:  # a running sum of consecutive terms needs no name
            if term.meaning == RUNNING_SUM and (span := self._span(term.form)):
                self.spans[term.name] = span
            else:
                kept.append(term)
        terms: list[tuple[Definition, tuple[int, int] | None]] = []
        for run in _runs_of(kept):
            if general := self._general([Formula("sum", None, (term.name, term.form)) for term in run]):
                form, first = general
                meaning = run[0].meaning and f"from {run[0].meaning} to {run[-1].meaning}"
                meaning = run[0].meaning if run[0].meaning == run[-1].meaning else meaning
                terms.append(
                    (Definition(form.parts[0], form.parts[1], meaning), (first, first + len(run) - 1))
                )
            else:
                terms += [(term._replace(form=self._summed(term.form)), None) for term in run]
        return Indexed([row and self._summed(row) for row in forms.rows], terms, self.columns)

    def _span(self, form: Formula) -> Span | None:
        """The run of names that the form adds up, if that is all that it does."""
        while (
            form.kind == "ratio" and form.label == 1 and len(form.parts) == 2 and form.parts[0].label == "1"
        ):
            form = form.parts[1]
        if form.kind == "name" and isinstance(form.label[1], int):
            return self.spans.get(form, (form.label[0], form.label[1], form.label[1]))
        found = [self._span(part) for part in form.parts] if form.kind == "sum" else [None]
        spans = sorted(span for span in found if span)
        if len(spans) < len(found) or any(a[0] != b[0] or a[2] + 1 != b[1] for a, b in pairwise(spans)):
            return None
        return spans[0][0], spans[0][1], spans[-1][2]

    def _summed(self, form: Formula) -> Formula:
        if form.kind == "name" and form in self.spans:
            family, first, last = self.spans[form]
            return Formula("series", (self.index, first, last), (name(family, name(self.index)),))
        if form.kind != "sum":
            return form._replace(parts=tuple(map(self._summed, form.parts))) if form.parts else form
        terms: list[Formula] = []
        for _, group in groupby(form.parts, _shape):
            run = list(group)
            if general := self._general(run):
                terms.append(_series(general[0], (self.index, general[1], general[1] + len(run) - 1)))
            else:
                terms += map(self._summed, run)
        return terms[0] if len(terms) == 1 else form._replace(parts=tuple(terms))

    def _general(self, run: Sequence[Formula]) -> tuple[Formula, int] | None:
        """The general term of like forms and its first index, if their names count up together."""
        if len(run) < _SHORTEST:
            return None
        slots = list(zip(*map(_leaves, run)))
        if any(leaf in self.spans for slot in slots for leaf in slot):
            return None
        varying = [slot for slot in slots if len(set(slot)) > 1]
        counters = [[leaf.label[1] for leaf in slot] for slot in varying if slot[0].kind == "name"]
        if not counters or any(c != list(range(c[0], c[0] + len(run))) for c in counters):
            return None
        if len(counters) < len(varying) and len(run) < _SHORTEST_WITH_CONSTANTS:
            return None
        first = counters[0][0]

        def general(slot: tuple[Formula, ...]) -> Formula:
            if slot not in varying:
                return slot[0]
            if slot[0].kind == "number":
                return self._column(first, [leaf.label for leaf in slot])
            offset = slot[0].label[1] - first
            return name(slot[0].label[0], typed(f"{self.index}{offset:+}") if offset else name(self.index))

        return _filled(run[0], map(general, slots)), first

    def _column(self, first: int, values: list[str]) -> Formula:
        for column in self.columns:
            if (column.first, column.values) == (first, values):
                return column.name
        letters = [letter for letter in "abfghuvwxy" if letter not in self.taken] or ["const"]
        rounds, letter = divmod(len(self.columns), len(letters))
        self.columns.append(
            Column(name(letters[letter] + (str(rounds) if rounds else ""), name(self.index)), first, values)
        )
        return self.columns[-1].name


def _series(term: Formula, span: Span) -> Formula:
    """The sum of the term over an index, with a constant multiple outside."""
    if term.kind == "ratio" and term.label == 1 and len(term.parts) == 2 and term.parts[0].kind == "number":
        return term._replace(parts=(term.parts[0], Formula("series", span, term.parts[1:])))
    return Formula("series", span, (term,))


def _runs_of(terms: list[Definition]) -> list[list[Definition]]:
    """Like definitions together. 1/(1 + E) joins a long run of 1/(1 + E*a**alpha), with a = 1."""
    runs: list[list[Definition]] = []
    for _, group in groupby(terms, lambda term: (_shape(term.name), _shape(term.form))):
        run = list(group)
        if runs and len(runs[-1]) == 1 and len(run) >= _SHORTEST_WITH_CONSTANTS:
            (before,), (family, first) = runs[-1], run[0].name.label
            ones = _with_powers(run[0].form, lambda power: power._replace(parts=(number(1), power.parts[1])))
            without = as_text(_with_powers(run[0].form, lambda _: number(1))).replace("*1)", ")")
            if before.name == name(family, first - 1) and without == as_text(before.form):
                runs.pop()
                run.insert(0, before._replace(form=ones))
        runs.append(run)
    return runs


def _with_powers(form: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """The form with each power of a number changed."""
    if form.kind == "power" and form.parts[0].kind == "number":
        return change(form)
    return form._replace(parts=tuple(_with_powers(part, change) for part in form.parts))


def _shape(form: Formula) -> Any:
    """The form without its numbers and indices."""
    if form.kind == "number":
        return "number"
    if form.kind == "name":
        return form.label[0], form.label[1] is None
    return form.kind, form.label, tuple(map(_shape, form.parts))


def _leaves(form: Formula) -> list[Formula]:
    return [leaf for part in form.parts for leaf in _leaves(part)] if form.parts else [form]


def _filled(form: Formula, leaves: Iterator[Formula]) -> Formula:
    return (
        form._replace(parts=tuple([_filled(part, leaves) for part in form.parts]))
        if form.parts
        else next(leaves)
    )
