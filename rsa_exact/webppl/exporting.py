"""A program's values as labels, and its finite distributions as `Distribution`s."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from rsa_exact.algebra import nodes
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.literals import as_python
from rsa_exact.algebra.nodes import ONE
from rsa_exact.algebra.weights import all_rational
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label, label_key
from rsa_exact.distributions.space import Space
from rsa_exact.support.quotas import require
from rsa_exact.webppl import numbers, quotas
from rsa_exact.webppl.conversions import to_text
from rsa_exact.webppl.distributions import FiniteDistribution, brief
from rsa_exact.webppl.keys import as_plain_rational
from rsa_exact.webppl.machine import Value, running
from rsa_exact.webppl.serialising import is_in_json, readable
from rsa_exact.webppl.values import NUMBERS, Native

_ABSENT = object()


class Record(Mapping[str, Label]):
    """An object as a label: immutable and hashable. The order of its fields does not matter."""

    def __init__(self, fields: dict[str, Label]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Label:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and self._identity() == Record(dict(other))._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return repr(self._fields)

    def _identity(self) -> frozenset[object]:
        return frozenset((name, label_key(label)) for name, label in self._fields.items())


def label_of(value: Value) -> Label:
    """As JSON has it, but exact: undefined and NaN are None, and an array is a tuple."""
    kind = type(value)
    if kind is str or kind is int or kind is bool:
        return value
    running().spend(4)
    if kind is list:
        running().spend(len(value))
        return tuple([label_of(element) for element in value])
    if kind is dict:
        return Record({name: label_of(field) for name, field in value.items() if is_in_json(field)})
    if kind is float:
        return None if value != value else to_text(value)
    if kind in NUMBERS:
        number = numbers.formula(value)
        fraction = number if isinstance(number, fmpq) else as_plain_rational(number)
        return Exact(number) if fraction is None else as_python(fraction)
    return label_of(value.plain()) if isinstance(value, Native) and is_in_json(value) else None


class ExportedDistribution(NamedTuple):
    distribution: Distribution
    labels: Sequence[Label]  # of its cells
    is_exact: bool  # otherwise its numbers only have the right digits


def exported(finite: FiniteDistribution, paths: Iterable[str] | None = None) -> ExportedDistribution:
    """Its variables are the fields of its objects, or else `value`.

    A query's `paths`, such as world.wet, are variables too. Without them it is for print, with a row for
    each outcome that WebPPL tells apart.
    """
    require(len(finite.values), quotas.ROWS, "outcomes to show", "show a marginal")
    labels = list(map(label_of, finite.outcomes()))
    order: Sequence[int] = range(len(labels))
    if all(type(label) in (int, Fraction) for label in labels):
        order = sorted(order, key=labels.__getitem__)
    elif finite.name == "Marginal":
        order = order[::-1]  # enumeration meets each choice's last value first
    labels, weights = [labels[place] for place in order], [finite.weights[place] for place in order]
    if paths is None and len(set(map(label_key, labels))) < len(labels):
        columns = {"value": [readable(finite.values[place]) for place in order]}
    else:
        columns = _columns(labels, paths or ())
    machine, total = running(), finite.named_total()
    if machine.calculator.is_exact:
        _name_scores()
    is_exact = machine.calculator.is_exact or all_rational([total, *weights])
    if not is_exact:
        weights, total = [machine.calculator.stand_in(finite.probabilities[place]) for place in order], ONE
    space = Space.of(list(columns), zip(*columns.values()))
    distribution = Distribution.from_weights(space, weights, total, machine.context, finite.title or "P")
    return ExportedDistribution(distribution, labels, is_exact)


def _columns(labels: list[Label], paths: Iterable[str]) -> dict[str, list[Label]]:
    first = labels[0]
    are_alike = all(type(label) is Record and label and label.keys() == first.keys() for label in labels)
    columns = {name: [label[name] for label in labels] for name in first} if are_alike else {"value": labels}
    for path in paths:
        name, *steps = path.split(".")
        if path not in columns and (name in columns or name == "value"):
            parts = [_part(label, steps) for label in columns.get(name, labels)]
            if any(part is not _ABSENT for part in parts):
                columns[path] = [None if part is _ABSENT else part for part in parts]
    return columns


def _part(label: Label, steps: Iterable[str]) -> Label:
    for step in steps:
        if type(label) is tuple:
            label = {str(place): element for place, element in enumerate(label)}
        label = label.get(step, _ABSENT) if isinstance(label, Mapping) else _ABSENT
    return label


def _name_scores() -> None:
    """Name each share of a sum that was scored, in the program's order: the reverse of enumeration's."""
    machine = running()
    while machine.scored:
        node, (probability, finite, place) = machine.scored.popitem()
        if any(type(base) is nodes.Sum and type(n) is int and n == -1 for base, n in nodes.factors_of(node)):
            machine.context.name(probability, "s", f"{brief(finite.values[place])} in {finite.title}")
