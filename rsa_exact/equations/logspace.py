"""Equations rewritten so that floats can compute them: whatever can grow or shrink with alpha is a logarithm.

The result is a quantity in these operations. Both the floats of this package and exported code run it.

    leaf, logs                 the numbers of the Leaf in `detail`, or their logarithms, with -inf for 0
    parameter                  the one named in `detail`
    named, at, primed          as in the language; `detail` names a logarithm, such as log_S1
    sum, product, total, exp   as in the language
    log, lgamma                the logarithm, and that of the gamma function
    power                      to the integer in `detail`
    logaddexp, logsumexp       the logarithm of a sum, or of a total, from those of its terms
    log_normalised, log_pooled the same for `normalised` and `pooled`. Where all is -inf, so it stays
    raised                     x, e: x * e, but -inf where x is
    weighted                   x, w: x * w, but 0 where w is
    finite                     x, but 0 where it is -inf
    cases                      in each cell, the operand that the `index` of the Leaf in `detail` has there
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Node, Number
from rsa_exact.equations.language import NOTHING, UNIT, Axes, Leaf, Quantity, constant, factors_of, walk


class LogForm(NamedTuple):
    """factor * exp(log). A part that is None is left out. The factor carries the sign."""

    factor: Quantity | None
    log: Quantity | None
    is_weight: bool  # it is never negative
    may_vanish: bool  # it can be 0, with its parameters inside their domains or on an edge


class Lowering:
    """It keeps what it has rewritten, so that like parts of later quantities are shared."""

    def __init__(self, signed: Collection[str]) -> None:
        """`signed` are the parameters that may be negative."""
        self.done: dict[Quantity, LogForm] = {}
        self._shared: dict[tuple[Any, ...], Quantity] = {}
        self.formulas = _Formulas(self, signed)
        self.zero, self.one = self.op("leaf", [], (), NOTHING), self.op("leaf", [], (), UNIT)

    def __call__(self, root: Quantity) -> LogForm:
        for quantity in walk([root], self.done.__contains__):
            self.done[quantity] = self._rewritten(quantity, [self.done[x] for x in quantity.operands])
        return self.done[root]

    def op(self, op: str, operands: Sequence[Quantity], over: Axes = (), detail: Any = None) -> Quantity:
        identity = op, *operands, over, id(detail) if op == "log_pooled" else detail
        if identity not in self._shared:
            made = self._shared[identity] = Quantity(op, operands, over, detail)
            if isinstance(detail, Leaf):
                made.axes = detail.axes
            if op == "parameter":
                made.parameters = frozenset([detail])
        return self._shared[identity]

    def joined(self, op: str, parts: Sequence[Quantity | None]) -> Quantity | None:
        """A sum or a product, with its constant parts together, so that they are worked out once."""
        flat = [inner for part in parts if part for inner in (part.operands if part.op == op else [part])]
        flat = self._factored(flat) if op == "sum" else flat
        steady = [part for part in flat if not part.parameters]
        if 1 < len(steady) < len(flat):
            flat = [*(part for part in flat if part.parameters), self.op(op, steady)]
        return self.op(op, flat) if len(flat) > 1 else flat[0] if flat else None

    def linear(self, x: LogForm) -> Quantity:
        return self.joined("product", [x.factor, x.log and self.op("exp", [x.log])]) or self.one

    def logarithm(self, x: LogForm) -> Quantity:
        """Of what is known not to be negative."""
        logs: list[Quantity | None] = [x.log]
        if x.factor and x.factor.op == "leaf":
            logs.append(self.op("logs", [], (), x.factor.detail))
        elif x.factor:
            logs.append(self.op("log", [x.factor]))
        return self.joined("sum", logs) or self.zero

    def product(self, factors: Sequence[LogForm]) -> LogForm:
        return LogForm(
            self.joined("product", [x.factor for x in factors]),
            self.joined("sum", [x.log for x in factors]),
            all(x.is_weight for x in factors),
            any(x.may_vanish for x in factors),
        )

    def sum(self, terms: Sequence[LogForm], over: Axes = ()) -> LogForm:
        """The sum of the terms, or the total of one."""
        plain, in_logs = ("total", "logsumexp") if over else ("sum", "logaddexp")
        is_weight, may_vanish = all(x.is_weight for x in terms), all(x.may_vanish for x in terms)
        if not any(x.log for x in terms):
            summed = self.op(plain, list(map(self.linear, terms)), over)
            return LogForm(summed, None, is_weight, may_vanish or not is_weight)
        if is_weight:
            return LogForm(None, self.op(in_logs, list(map(self.logarithm, terms)), over), True, may_vanish)
        # Terms of either sign are divided by the sum of their scales, which keeps each within range.
        logs = [self.logarithm(LogForm(None, x.log, True, True)) for x in terms]
        is_total = not over or set(over) <= set(logs[0].axes)
        scale = self.op("finite", [self.op(in_logs, logs, over)]) if is_total else None
        down = LogForm(None, scale and self.times(MINUS_ONE, scale), True, False)
        return LogForm(
            self.op(plain, [self.linear(self.product([x, down])) for x in terms], over), scale, False, True
        )

    def whole_power(self, base: LogForm, exponent: int) -> LogForm:
        if base.is_weight and base.may_vanish and exponent < 0 and base.factor and base.factor.axes:
            base = base._replace(factor=None, log=self.logarithm(base))
        log = base.log and self.raised(base.log, self.op("leaf", [], (), constant(fmpq(exponent))), base)
        return base._replace(factor=base.factor and self.op("power", [base.factor], (), exponent), log=log)

    def power(self, base: LogForm, exponent: LogForm) -> LogForm:
        return LogForm(
            None, self.raised(self.logarithm(base), self.linear(exponent), base), True, base.may_vanish
        )

    def raised(self, log: Quantity, exponent: Quantity, base: LogForm) -> Quantity:
        if base.may_vanish:
            return self.op("raised", [log, exponent])
        return self.joined("product", [exponent, log]) or log

    def times(self, coefficient: fmpq, quantity: Quantity) -> Quantity:
        return self.op("product", [self.op("leaf", [], (), constant(coefficient)), quantity])

    def call(self, function: str, x: LogForm) -> LogForm:
        if function == "log":
            log = self.logarithm(x)
            return LogForm(self.op("finite", [log]) if x.may_vanish and log.axes else log, None, False, True)
        return LogForm(
            None, self.linear(x) if function == "exp" else self.op("lgamma", [self.linear(x)]), True, False
        )

    def leaf(self, leaf: Leaf) -> LogForm:
        has_zeros = not leaf.support.all()
        if not leaf.parameters:
            if leaf.is_weight and (leaf.part in _GROWING or not _is_moderate(leaf)):
                return LogForm(None, self.op("logs", [], (), leaf), True, has_zeros)
            return LogForm(self.op("leaf", [], (), leaf), None, leaf.is_weight, has_zeros)
        entries = self.formulas(leaf.numbers)
        if not leaf.axes:
            return entries[1]._replace(is_weight=leaf.is_weight or entries[1].is_weight)
        may_vanish = has_zeros or any(x.may_vanish for x in entries[1:])
        if leaf.is_weight and (leaf.part in _GROWING or any(x.log for x in entries)):
            return LogForm(
                None, self.op("cases", list(map(self.logarithm, entries)), (), leaf), True, may_vanish
            )
        return LogForm(
            self.op("cases", list(map(self.linear, entries)), (), leaf), None, leaf.is_weight, may_vanish
        )

    def _rewritten(self, quantity: Quantity, operands: list[LogForm]) -> LogForm:
        if isinstance(quantity, Leaf):
            return self.leaf(quantity)
        op, over, first = quantity.op, quantity.over, operands[0]
        match op:
            case "product":
                return self.product([self.done[factor] for factor in _without_ones(quantity.operands)])
            case "sum":
                return self.sum(operands)
            case "total":
                return self._total(_without_ones(factors_of(quantity.operands[0])) or [UNIT], over)
            case "exp":
                return self.call(op, LogForm(self._unscaled(quantity.operands[0]), None, False, True))
            case "log":
                return self.call(op, first)
            case "power":
                times = _integer(quantity.operands[1])
                return self.whole_power(first, times) if times else self.power(*operands)
            case "geometric_mean":
                terms = self.op("weighted", [self.logarithm(first), self.linear(operands[1])])
                return LogForm(None, self.op("total", [terms], over), True, first.may_vanish)
            case "normalised" | "pooled":
                logs = self.op(f"log_{op}", [self.logarithm(first)], over, quantity.detail)
                return LogForm(None, logs, True, first.may_vanish)
            case "named":
                return first._replace(
                    factor=None, log=self.op(op, [self.logarithm(first)], over, f"log_{quantity.detail}")
                )
        factor, log = (part and self._moved(quantity, part) for part in first[:2])
        return first._replace(factor=factor, log=log)

    def _factored(self, terms: Sequence[Quantity]) -> list[Quantity]:
        """alpha * x + alpha * y as alpha * (x + y), where the tables x and y have no parameters."""
        alike: dict[object, list[Quantity]] = {}
        for place, x in enumerate(terms):
            is_scaled = x.op == "product" and x.axes and x.parameters and not x.operands[-1].parameters
            alike.setdefault(x.operands[:-1] if is_scaled else place, []).append(x)
        factored = []
        for first, *rest in alike.values():
            tables = [x.operands[-1] for x in (first, *rest) if rest]
            factored.append(
                self.op("product", [*first.operands[:-1], self.op("sum", tables)]) if rest else first
            )
        return factored

    def _total(self, factors: Sequence[Quantity], over: Axes) -> LogForm:
        """An axis that only one factor has is summed there, which is less work and is often shared."""
        forms = []
        for factor in factors:
            own = tuple(a for a in over if a in factor.axes and sum(a in x.axes for x in factors) == 1)
            forms.append(self.sum([self(factor)], own) if own else self(factor))
            over = tuple(axis for axis in over if axis not in own)
        return self.sum([self.product(forms)], over) if over else self.product(forms)

    def _unscaled(self, exponent: Quantity) -> Quantity:
        """An exponent is wanted as a plain number, so its sums need no scale."""
        growing = sum(bool(self.done[x].log) for x in exponent.operands)
        if exponent.op == "sum" or (exponent.op == "product" and growing == 1):
            return self.joined(exponent.op, list(map(self._unscaled, exponent.operands))) or self.one
        return self.linear(self.done[exponent])

    def _moved(self, quantity: Quantity, part: Quantity) -> Quantity:
        """An `at` or a `primed` of a part that may lack some of its axes."""
        if quantity.op == "primed":
            return self.op("primed", [part], quantity.over) if part.axes else part
        places = {axis: place for axis, place in zip(quantity.over, quantity.detail) if axis in part.axes}
        return self.op("at", [part], tuple(places), tuple(places.values())) if places else part


_GROWING = ("meaning", "prior", "latent-prior", "utterance-prior", "weight", "agent", "condition")


class _Formulas(Evaluator[LogForm]):
    """The numbers of a leaf that has parameters."""

    def __init__(self, lowering: Lowering, signed: Collection[str]) -> None:
        super().__init__()
        self.to, self.signed = lowering, signed

    def skips(self, node: Node) -> bool:
        if not node.parameters and node not in self.values:
            self.values[node] = self.rational(node)
        return node in self.values

    def rational(self, value: Number) -> LogForm:
        return LogForm(None, None, True, False) if value == ONE else self.to.leaf(constant(value))

    def parameter(self, name: str) -> LogForm:
        return LogForm(self.to.op("parameter", [], (), name), None, name not in self.signed, True)

    def sum(self, terms: list[LogForm]) -> LogForm:
        return self.to.sum(terms)

    def product(self, factors: list[LogForm]) -> LogForm:
        return self.to.product(factors)

    def whole_power(self, base: LogForm, exponent: int) -> LogForm:
        return self.to.whole_power(base, exponent)

    def power(self, base: LogForm, exponent: LogForm) -> LogForm:
        return self.to.power(base, exponent)

    def call(self, function: str, argument: LogForm) -> LogForm:
        return self.to.call(function, argument)


def _integer(quantity: Quantity) -> int | None:
    """Its value, if it is a single small integer."""
    number = quantity.numbers[-1] if isinstance(quantity, Leaf) and not quantity.axes else None
    return int(number.p) if isinstance(number, fmpq) and number.q == 1 and abs(number) < 2**20 else None


def _is_moderate(leaf: Leaf) -> bool:
    """Whether floats surely hold its numbers, and their products, with no need of logarithms."""
    return all(isinstance(number, fmpq) and number.height_bits() < 100 for number in leaf.numbers)


def _without_ones(factors: Sequence[Quantity]) -> list[Quantity]:
    """The factors, without each table of ones whose axes the others have."""
    kept = list(factors)
    for factor in factors:
        if isinstance(factor, Leaf) and factor.is_flat and factor.numbers[-1] == ONE:
            others = [other for other in kept if other is not factor]
            kept = others if set(factor.axes) <= {axis for other in others for axis in other.axes} else kept
    return kept
