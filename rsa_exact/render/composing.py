"""Composing formulas of numbers: the order of terms, the scale of each sum, and which subterms get names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from flint import fmpq

from rsa_exact.algebra.arithmetic import is_running
from rsa_exact.algebra.nodes import (
    ONE,
    ZERO,
    Call,
    Constant,
    E,
    Held,
    Node,
    Number,
    Parameter,
    Product,
    Sum,
    factors_of,
    nodes_of,
    parameters_of,
    split,
    walk,
)
from rsa_exact.distributions.context import TermName
from rsa_exact.render.choices import CHOICE
from rsa_exact.render.formula import EULER, Formula, call, free_family, name, number, power, ratio, replaced
from rsa_exact.render.notations.text import as_text

_LONG = 160  # characters of a subterm that is named even if it is used once
_WORTH_SHARING = 24  # characters of a repeated subterm that is named
_SMALL_BITS = 17  # of the integers to which a sum is scaled
RUNNING_SUM = "a running sum"  # the meaning of a sum that extends an earlier one


class NamedTerm(NamedTuple):
    name: Formula
    form: Formula
    meaning: str


class _Shown(NamedTuple):
    """A node is coefficient * the factors above / those below."""

    coefficient: fmpq
    above: list[Formula]
    below: list[Formula]
    length: int

    def form(self, times: fmpq = ONE) -> Formula:
        return ratio(times * self.coefficient, self.above, self.below)


class Composer:
    """With a glossary, even an empty one, it names terms."""

    def __init__(self, numbers: Sequence[Number], glossary: Mapping[Node, TermName] | None) -> None:
        self.glossary, self.is_naming = glossary or {}, glossary is not None
        self.taken = parameters_of(numbers)
        self.shown: dict[Node, _Shown] = {}
        self.definitions: list[NamedTerm] = []
        self.counts: Counter[str] = Counter()  # of the names in each family

        reached = set(walk(numbers))
        choices = [node for node, term in self.glossary.items() if term.family == "s" and node in reached]
        order = walk([*choices, *numbers])  # so that the choices are numbered as the model met them
        self.uses = Counter(child for node in order for child in node.children)
        self.roots = Counter(nodes_of(numbers))
        bodies = [cast(Call, choice).argument for choice in choices]
        self.totals = dict(total for body in bodies for total in _totals(body))
        self.in_choices = {*nodes_of(bodies), *self.totals}
        self.own_units = self._own_units(numbers)

        for node in order:
            self.shown[node] = self._maybe_named(node, self._show(node))
        self.rows = [self._form(value) for value in numbers]
        if 1 in self.counts.values():
            self.rows = list(map(self._unindexed, self.rows))
            self.definitions = [
                NamedTerm(self._unindexed(symbol), self._unindexed(form), meaning)
                for symbol, form, meaning in self.definitions
            ]

    def _unindexed(self, form: Formula) -> Formula:
        """Z for Z1, if there is no Z2."""
        lone = {name(family, 1): name(family) for family, count in self.counts.items() if count == 1}
        return replaced(form, lambda leaf: lone.get(leaf, leaf))

    def _own_units(self, numbers: Sequence[Number]) -> dict[Node, fmpq]:
        """The scale at which a sum has the model's own weights: a normaliser, and a sum that it divides."""
        units = {node: 1 / term.coefficient for node, term in self.glossary.items()}
        for value in numbers:
            sums = [(b, times) for b, times in factors_of(value) if isinstance(b, Sum)]
            above = [base for base, times in sums if times == 1]
            below = [base for base, times in sums if times == -1 and base in units]
            if len(sums) == 2 and above and below:
                units.setdefault(above[0], units[below[0]] / abs(split(value)[0]))
        return units

    def _form(self, value: Number) -> Formula:
        coefficient, node = split(value)
        return self.shown[node].form(coefficient) if node else number(coefficient)

    def _show(self, node: Node) -> _Shown:
        if isinstance(node, Sum):
            return self._show_sum(node)
        if isinstance(node, Product):
            return self._show_product(node)
        if isinstance(node, Call) and node.function == CHOICE:
            coefficient, inner = split(node.argument)
            shown = self.shown[inner] if inner else _Shown(ONE, [], [], 1)
            return shown._replace(coefficient=coefficient * shown.coefficient)
        if isinstance(node, Call):
            form = call(node.function, self._form(node.argument))
        elif isinstance(node, Held):
            form = number(node.value)
        else:
            form = name(cast(Parameter | Constant, node).name)
        return _Shown(ONE, [form], [], len(as_text(form)))

    def _show_sum(self, node: Sum) -> _Shown:
        terms = [(c, self.shown[term]) for c, term in node.terms]
        if len(terms) > 1:
            terms.sort(key=lambda term: [_sort_key(form) for form in term[1].above[::-1] + term[1].below])
        coefficients = [c * shown.coefficient for c, shown in terms] + [node.constant] * bool(node.constant)
        unit = self._unit(node, coefficients)
        forms = [shown.form(c / unit) for c, shown in terms]
        if node.constant:
            is_complement = node.constant == unit and (len(forms) == 1 or coefficients[0] / unit < ZERO)
            leads = node in self.totals or is_complement  # 1 + odds, and 1 - p + q
            forms.insert(0 if leads else len(forms), number(node.constant / unit))
        length = sum(shown.length + 3 for _, shown in terms)
        length += sum(min((c / unit).height_bits() // 3, 8) for c in coefficients)
        return _Shown(unit, [Formula("sum", None, tuple(forms))], [], length)

    def _unit(self, node: Sum, coefficients: list[fmpq]) -> fmpq:
        """What is taken out of a sum, to leave 1 + odds, or small integers, or else the model's weights."""
        if unit := self.totals.get(node):
            return unit
        content = ZERO
        for coefficient in coefficients:
            content = content.gcd(coefficient)
            if (coefficients[0] / content).height_bits() > _SMALL_BITS:
                break
        else:
            if all((c / content).height_bits() <= _SMALL_BITS for c in coefficients):
                return content
        return self.own_units.get(node) or abs(node.constant or coefficients[0])

    def _show_product(self, node: Product) -> _Shown:
        coefficient, above, below, length = ONE, list[Formula](), list[Formula](), 0
        for base, exponent in node.factors:
            if not isinstance(exponent, int):
                above.append(self._power(base, exponent))
                length += len(as_text(above[-1]))
                continue
            shown = self.shown[cast(Node, base)]
            length += shown.length + 3
            if abs(exponent) == 1:
                coefficient *= shown.coefficient**exponent
                above += shown.above if exponent == 1 else shown.below
                below += shown.below if exponent == 1 else shown.above
            else:
                raised = power(shown.form(), number(abs(exponent)))
                (above if exponent > 0 else below).append(raised)
        return _Shown(coefficient, _ordered(above), _ordered(below), length)

    def _power(self, base: Number, exponent: Number) -> Formula:
        if base is E:
            return EULER if exponent == ONE else call("exp", self._form(exponent))
        if exponent == fmpq(1, 2):
            return call("sqrt", self._form(base))
        if isinstance(base, fmpq) and base.p == 1 and not self.is_naming:  # named terms keep one shape
            coefficient, node = split(exponent)
            negated = self.shown[node].form(-coefficient) if node else number(-coefficient)
            return power(number(base.q), negated)
        return power(self._form(base), self._form(exponent))

    def _maybe_named(self, node: Node, shown: _Shown) -> _Shown:
        known = self.glossary.get(node)
        runs = isinstance(node, Sum) and is_running(node) and len(node.terms) > 1
        if not self.is_naming or not self._deserves_name(node, shown.length, known, runs):
            return shown
        known = known or TermName("R" if runs else "t", ONE, RUNNING_SUM if runs else "")
        family = free_family(known.family, self.taken)
        times = known.coefficient if known.family == "s" else 1 / shown.coefficient
        self.counts[family] += 1
        symbol = name(family, self.counts[family])
        self.definitions.append(NamedTerm(symbol, shown.form(times), known.meaning))
        return _Shown(1 / times, [symbol], [], 3)

    def _deserves_name(self, node: Node, length: int, known: TermName | None, runs: bool) -> bool:
        uses = self.uses[node]
        worth = _WORTH_SHARING * (2 if isinstance(node, Product) and not known else 1)
        if uses + self.roots[node] > 1 and (length >= worth or runs):
            return True
        if node in self.in_choices and uses == 1 and not runs:
            return False  # the choice's own name will do
        is_notable = known and (known.family == "s" or (length > 10 and known.family != "D"))
        return bool(uses and (is_notable or length > _LONG or runs))


def _totals(choice: Number) -> list[tuple[Node, fmpq]]:
    """The sums in a choice, each with the unit that gives 1/(a + odds) or odds/(1 + odds)."""
    coefficient, factors = split(choice)[0], factors_of(choice)
    return [
        (base, coefficient if len(factors) == 1 else base.constant)
        for base, _ in factors
        if isinstance(base, Sum)
    ]


def _ordered(factors: list[Formula]) -> list[Formula]:
    return sorted(factors, key=_sort_key) if len(factors) > 1 else factors  # a key is costly


def _sort_key(form: Formula) -> tuple[int, str, int]:
    """Parameters, exponentials, powers, brackets, then named terms."""
    if form.kind == "name":
        family, index = form.label
        return (0, family, 0) if index is None else (5, family.casefold(), index)
    if form == EULER:
        return 0, "E", 0
    written = as_text(form)[:80]
    return {"number": 0, "call": 1, "power": 2}.get(form.kind, 3), f"{len(written):02}{written}", 0
