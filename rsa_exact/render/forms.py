"""Closed forms as an author would write them: one tidy formula if it is short, else with named terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, cast

from flint import fmpq

from rsa_exact import limits
from rsa_exact.algebra.cleared import tidy
from rsa_exact.algebra.nodes import (
    ONE,
    ZERO,
    Call,
    Constant,
    E,
    Factor,
    Held,
    Node,
    Number,
    Parameter,
    Product,
    Sum,
    is_rational,
    nodes_of,
    parameters_of,
    split,
    walk,
)
from rsa_exact.algebra.rationals import Rationals, TooLargeError
from rsa_exact.context import Context, Term
from rsa_exact.render.formula import Form, name, number, ratio, text

_SHORT = 80  # characters of a formula that needs no named terms
_LONG = 160  # characters of a subterm that is named even if it is used once
_WORTH_SHARING = 24  # characters of a repeated subterm that is named


class Definition(NamedTuple):
    name: Form
    form: Form
    meaning: str


class Forms(NamedTuple):
    rows: list[Form | None]  # None where a number is too long to print
    terms: list[Definition]  # each uses only parameters and earlier terms


def closed_forms(
    numbers: Sequence[Number],
    context: Context,
    max_digits: int = limits.PRINTED_DIGITS,
    one_style: bool = True,
) -> Forms:
    """Unless `one_style`, each short number stands alone even where others need named terms."""
    rows: list[Form | None] = [None] * len(numbers)
    rationals, bits = Rationals(max(4 * max_digits, 40_000)), max_digits * 10 // 3
    pending, hopeless = [], False
    for index, value in enumerate(numbers):
        if not is_rational(value):
            pending.append(index)
        elif isinstance(value, fmpq) or not hopeless:
            try:
                (fraction,) = [value] if isinstance(value, fmpq) else rationals([value])
                rows[index] = number(fraction) if fraction.height_bits() <= bits else None
            except TooLargeError:
                hopeless = True
    if one_style:
        chosen = [numbers[index] for index in pending]
        alone = _standing_alone(chosen) if len(chosen) <= 60 else None
        named = None if alone and max(map(_length, alone)) <= _SHORT else _named(chosen, context)
        if named is None or (alone and sum(map(_length, alone)) <= _total_length(named)):
            named = Forms(list(alone or [None] * len(chosen)), [])
    else:
        for index in pending:
            if (alone := _standing_alone([numbers[index]])) and _length(alone[0]) <= _SHORT * 3 // 4:
                rows[index] = alone[0]
        pending = [index for index in pending if rows[index] is None]
        named = _named([numbers[index] for index in pending], context) or Forms([], [])
    for index, form in zip(pending, named.rows):
        rows[index] = form
    return Forms(rows, named.terms)


def size(numbers: Sequence[Number]) -> int:
    """The number of terms in the numbers' formulas, counting shared ones once."""
    return sum(len(node.children) for node in walk(numbers))


def _length(form: Form | None) -> int:
    return len(text(form)) if form else 0


def _total_length(forms: Forms) -> int:
    return sum(map(_length, forms.rows)) + sum(_length(term.form) + 6 for term in forms.terms)


def _standing_alone(numbers: Sequence[Number]) -> list[Form] | None:
    """Formulas without names: as derived or over one denominator, whichever is shorter."""
    leaves: dict[Node, int] = {}
    for node in walk(numbers):
        leaves[node] = 1 + sum(leaves[child] for child in node.children)
        if leaves[node] > 400:
            return None
    candidates = [_Writer(numbers, None).rows]
    cleared = []
    for value in numbers:
        if (tidied := tidy(value)) is None:
            break
        cleared.append(tidied)
    else:
        candidates.insert(0, _Writer(cleared, None).rows)
    return min(candidates, key=lambda forms: sum(map(_length, forms)))


def _named(numbers: Sequence[Number], context: Context) -> Forms | None:
    terms = size(numbers)
    if terms > limits.FORMULA_TERMS and not parameters_of(numbers):
        return None
    limits.require(
        terms, limits.FORMULA_TERMS, "terms in these formulas", "set the parameters, or use --sweep"
    )
    writer = _Writer(numbers, context)
    return Forms(list(writer.rows), writer.definitions)


class _Shown(NamedTuple):
    """A node is coefficient * the factors above / those below."""

    coefficient: fmpq
    above: list[Form]
    below: list[Form]
    length: int

    def form(self, times: fmpq = ONE) -> Form:
        return ratio(times * self.coefficient, self.above, self.below)


class _Writer:
    """Writes numbers as forms. With a context, it names terms."""

    def __init__(self, numbers: Sequence[Number], context: Context | None) -> None:
        self.glossary = context.terms if context else {}
        self.is_naming = context is not None
        self.taken = set(parameters_of(numbers))
        self.shown: dict[Node, _Shown] = {}
        self.definitions: list[Definition] = []
        self.counts: Counter[str] = Counter()
        nodes = walk(numbers)
        self.factors = self._regrouped(nodes)
        order = self._order(numbers)
        self.uses = Counter(child for node in order for child in self._children(node))
        self.roots = Counter(nodes_of(numbers))
        for node in order:
            self.shown[node] = self._maybe_named(node, self._show(node))
        self.rows = [self._form(value) for value in numbers]
        if lonely := {family for family, count in self.counts.items() if count == 1}:
            self.rows = [_unindexed(row, lonely) for row in self.rows]
            self.definitions = [
                Definition(_unindexed(d.name, lonely), _unindexed(d.form, lonely), d.meaning)
                for d in self.definitions
            ]

    def _regrouped(self, nodes: list[Node]) -> dict[Node, list[Factor]]:
        """Each product's factors, with those that make up a speaker's choice gathered into it."""
        choices: dict[Number, list[Product]] = {}
        for node, term in list(self.glossary.items()):
            if term.family == "s" and isinstance(node, Product):
                for base in _divisors(node.factors):
                    choices.setdefault(base, []).append(node)
        regrouped = {}
        for node in nodes:
            if isinstance(node, Product):
                factors = regrouped[node] = list(node.factors)
                for base in _divisors(node.factors) if node not in self.glossary else ():
                    fitting = [c for c in choices.get(base, ()) if all(f in factors for f in c.factors)]
                    if best := max(fitting, key=lambda choice: len(choice.factors), default=None):
                        factors[:] = [*(f for f in factors if f not in best.factors), (best, 1)]
                        regrouped[best] = list(best.factors)
        return regrouped

    def _children(self, node: Node) -> Sequence[Node]:
        if node not in self.factors:
            return node.children
        return nodes_of(part for factor in self.factors[node] for part in factor if not isinstance(part, int))

    def _order(self, numbers: Sequence[Number]) -> list[Node]:
        """Children first, and speakers' choices in the order in which the model met them."""
        reached = set(walk(numbers, children=self._children))
        choices = [
            node for node, term in list(self.glossary.items()) if node in reached and term.family == "s"
        ]
        return walk([*choices, *numbers], children=self._children)

    def _form(self, value: Number | int) -> Form:
        if isinstance(value, int | fmpq):
            return number(value)
        coefficient, node = split(value)
        return self.shown[cast(Node, node)].form(coefficient)

    def _show(self, node: Node) -> _Shown:
        if isinstance(node, Sum):
            return self._show_sum(node)
        if isinstance(node, Product):
            return self._show_product(node)
        if isinstance(node, Call):
            form = Form("call", node.function, (self._form(node.argument),))
        else:
            form = (
                number(node.value) if isinstance(node, Held) else name(cast(Parameter | Constant, node).name)
            )
        return _Shown(ONE, [form], [], len(text(form)))

    def _show_sum(self, node: Sum) -> _Shown:
        terms = [(c, self.shown[term]) for c, term in node.terms]
        terms.sort(key=lambda term: [_sort_key(form) for form in term[1].above[::-1] + term[1].below])
        coefficients = [c * shown.coefficient for c, shown in terms] + [node.constant] * bool(node.constant)
        known = self.glossary.get(node)
        units = [ONE, abs(coefficients[0]), _content(coefficients)]
        if known and known.family == "D" and node.constant:
            units = [node.constant]
        elif known and known.is_literal:
            units = [1 / known.coefficient]
        unit = min(units, key=lambda unit: sum((c / unit).height_bits() for c in coefficients))
        forms = [shown.form(c / unit) for c, shown in terms]
        if node.constant:
            forms.insert(
                0 if node.constant == unit and len(forms) == 1 else len(forms), number(node.constant / unit)
            )
        length = sum(s.length + 3 for _, s in terms) + sum(
            (c / unit).height_bits() // 3 for c in coefficients
        )
        return _Shown(unit, [Form("sum", None, tuple(forms))], [], length)

    def _show_product(self, node: Product) -> _Shown:
        coefficient, above, below, length = ONE, list[Form](), list[Form](), 0
        for base, exponent in self.factors[node]:
            if not isinstance(exponent, int):
                above.append(self._power(base, exponent))
                length += len(text(above[-1]))
                continue
            shown = self.shown[cast(Node, base)]
            length += shown.length + 3
            if abs(exponent) == 1:
                coefficient *= shown.coefficient**exponent
                above += shown.above if exponent == 1 else shown.below
                below += shown.below if exponent == 1 else shown.above
            else:
                (above if exponent > 0 else below).append(
                    Form("power", None, (shown.form(), number(abs(exponent))))
                )
        return _Shown(coefficient, sorted(above, key=_sort_key), sorted(below, key=_sort_key), length)

    def _power(self, base: Number, exponent: Number) -> Form:
        if base is E:
            return name("E") if exponent == ONE else Form("call", "exp", (self._form(exponent),))
        if exponent == fmpq(1, 2):
            return Form("call", "sqrt", (self._form(base),))
        if isinstance(base, fmpq) and base.p == 1 and not self.is_naming:
            coefficient, node = split(exponent)
            negated = self.shown[node].form(-coefficient) if node else number(-coefficient)
            return Form("power", None, (number(base.q), negated))
        return Form("power", None, (self._form(base), self._form(exponent)))

    def _maybe_named(self, node: Node, shown: _Shown) -> _Shown:
        uses, known = self.uses[node], self.glossary.get(node)
        is_running = isinstance(node, Sum) and any(isinstance(child, Sum) for child in node.children)
        is_shared = uses + self.roots[node] > 1 and (shown.length >= _WORTH_SHARING or is_running)
        if isinstance(node, Product) and not known:
            is_shared &= shown.length >= 2 * _WORTH_SHARING
        is_notable = known and (known.family != "D" or known.is_literal) and shown.length > 10
        if not self.is_naming or not (
            is_shared or (uses and (is_notable or shown.length > _LONG or is_running))
        ):
            return shown
        known = known or Term("R" if is_running else "t", ONE, "a running sum" if is_running else "")
        family = known.family
        while any(taken.rstrip("0123456789") == family for taken in self.taken):
            family += "_"
        times = known.coefficient if known.family == "s" or known.is_literal else 1 / shown.coefficient
        self.counts[family] += 1
        symbol = name(family, self.counts[family])
        self.definitions.append(Definition(symbol, shown.form(times), known.meaning))
        return _Shown(1 / times, [symbol], [], 3)


def _divisors(factors: Sequence[Factor]) -> list[Number]:
    return [
        base
        for base, exponent in factors
        if isinstance(base, Sum) and isinstance(exponent, int) and exponent == -1
    ]


def _content(coefficients: list[fmpq]) -> fmpq:
    content = ZERO
    for coefficient in coefficients:
        content = content.gcd(coefficient)
        if content.height_bits() > 4000:
            return ONE
    return content


def _sort_key(form: Form) -> tuple[int, str, int]:
    """Parameters, exponentials, powers, brackets, then named terms."""
    if form.kind == "name":
        family, index = form.label
        return (0, family, 0) if index is None else (5, family, index)
    written = text(form)[:80]
    return {"number": 0, "call": 1, "power": 2}.get(form.kind, 3), f"{len(written):02}{written}", 0


def _unindexed(form: Form, families: set[str]) -> Form:
    if form.kind == "name":
        return name(form.label[0]) if form.label[0] in families else form
    return (
        form._replace(parts=tuple(_unindexed(part, families) for part in form.parts)) if form.parts else form
    )
