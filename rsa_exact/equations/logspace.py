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
from rsa_exact.algebra.nodes import ONE, Node, Number, is_whole
from rsa_exact.equations.language import NOTHING, UNIT, Axes, Leaf, Quantity, constant, factors_of, walk

# The parts whose numbers are raised to alpha or multiplied level after level.
_GROWING = ("meaning", "prior", "latent-prior", "utterance-prior", "weight", "agent", "answer", "condition")


class LogForm(NamedTuple):
    """factor * exp(log). A part that is None is left out. The factor carries the sign."""

    factor: Quantity | None
    log: Quantity | None
    is_weight: bool  # it is never negative
    may_vanish: bool  # it can be 0, with its parameters inside their domains or on an edge


class Lowering(Evaluator[LogForm]):
    """It keeps what it has rewritten, so that like parts of later quantities are shared.

    As an Evaluator it rewrites the numbers of a leaf that has parameters.
    """

    def __init__(self, signed: Collection[str]) -> None:
        """`signed` are the parameters that may be negative."""
        super().__init__()
        self.signed = signed
        self._forms: dict[Quantity, LogForm] = {}
        self._shared: dict[tuple[Any, ...], Quantity] = {}
        self.zero, self.one = self._op("leaf", detail=NOTHING), self._op("leaf", detail=UNIT)

    def form(self, root: Quantity) -> LogForm:
        for quantity in walk([root], self._forms.__contains__):
            self._forms[quantity] = self._rewritten(quantity, [self._forms[x] for x in quantity.operands])
        return self._forms[root]

    def linear(self, x: LogForm) -> Quantity:
        return self._joined("product", [x.factor, x.log and self._op("exp", x.log)]) or self.one

    def logarithm(self, x: LogForm) -> Quantity:
        """Of what is known not to be negative."""
        if x.factor and x.factor.op == "leaf":
            return self._joined("sum", [x.log, self._op("logs", detail=x.factor.detail)]) or self.zero
        return self._joined("sum", [x.log, x.factor and self._op("log", x.factor)]) or self.zero

    def skips(self, node: Node) -> bool:
        if not node.parameters and node not in self.values:
            self.values[node] = self.rational(node)
        return node in self.values

    def rational(self, value: Number) -> LogForm:
        return _exp(None, may_vanish=False) if value == ONE else self._leaf(constant(value))

    def parameter(self, name: str) -> LogForm:
        return LogForm(self._op("parameter", detail=name), None, name not in self.signed, may_vanish=True)

    def product(self, factors: Sequence[LogForm]) -> LogForm:
        return LogForm(
            self._joined("product", [x.factor for x in factors]),
            self._joined("sum", [x.log for x in factors]),
            all(x.is_weight for x in factors),
            any(x.may_vanish for x in factors),
        )

    def sum(self, terms: Sequence[LogForm], over: Axes = ()) -> LogForm:
        """The sum of the terms, or the total of one."""
        plain, in_logs = ("total", "logsumexp") if over else ("sum", "logaddexp")
        is_weight, may_vanish = all(x.is_weight for x in terms), all(x.may_vanish for x in terms)
        if not any(x.log for x in terms):
            summed = self._op(plain, *map(self.linear, terms), over=over)
            return LogForm(summed, None, is_weight, may_vanish or not is_weight)
        if is_weight:
            return _exp(self._op(in_logs, *map(self.logarithm, terms), over=over), may_vanish)
        # Terms of either sign are divided by the sum of their scales, which keeps each within range.
        logs, scale = [self.logarithm(x._replace(factor=None)) for x in terms], None
        if set(over) <= set(logs[0].axes):
            scale = self._op("finite", self._op(in_logs, *logs, over=over))
            down = _exp(self._op("product", self._constant(-1), scale), may_vanish=False)
            terms = [self.product([x, down]) for x in terms]
        return _signed(self._op(plain, *map(self.linear, terms), over=over), scale)

    def whole_power(self, base: LogForm, exponent: int) -> LogForm:
        if base.is_weight and base.may_vanish and exponent < 0 and base.factor and base.factor.axes:
            base = _exp(self.logarithm(base), base.may_vanish)
        log = base.log and self._raised(base.log, self._constant(exponent), base.may_vanish)
        return base._replace(factor=base.factor and self._op("power", base.factor, detail=exponent), log=log)

    def power(self, base: LogForm, exponent: LogForm) -> LogForm:
        return _exp(
            self._raised(self.logarithm(base), self.linear(exponent), base.may_vanish), base.may_vanish
        )

    def call(self, function: str, x: LogForm) -> LogForm:
        if function == "log":
            log = self.logarithm(x)
            return _signed(self._op("finite", log) if x.may_vanish and log.axes else log)
        argument = self.linear(x)
        return _exp(argument if function == "exp" else self._op("lgamma", argument), may_vanish=False)

    def _rewritten(self, quantity: Quantity, operands: list[LogForm]) -> LogForm:
        if isinstance(quantity, Leaf):
            return self._leaf(quantity)
        op, over, first = quantity.op, quantity.over, operands[0]
        match op:
            case "product":
                return self.product([self._forms[factor] for factor in _without_ones(quantity.operands)])
            case "sum":
                return self.sum(operands)
            case "total":
                return self._total(_without_ones(factors_of(quantity.operands[0])) or [UNIT], over)
            case "exp":
                return self.call(op, _signed(self._unscaled(quantity.operands[0])))
            case "log":
                return self.call(op, first)
            case "power":
                times = _integer(quantity.operands[1])
                return self.whole_power(first, times) if times else self.power(*operands)
            case "at" | "primed":
                factor, log = (part and self._moved(quantity, part) for part in (first.factor, first.log))
                return first._replace(factor=factor, log=log)
            case "geometric_mean":
                terms = self._op("weighted", self.logarithm(first), self.linear(operands[1]))
                logs = self._op("total", terms, over=over)
            case "named":
                logs = self._op(op, self.logarithm(first), over=over, detail=f"log_{quantity.detail}")
            case _:  # normalised, pooled
                logs = self._op(f"log_{op}", self.logarithm(first), over=over, detail=quantity.detail)
        return _exp(logs, first.may_vanish)

    def _leaf(self, leaf: Leaf) -> LogForm:
        may_vanish, is_growing = not leaf.support.all(), leaf.part in _GROWING
        if not leaf.parameters:
            if leaf.is_weight and (is_growing or not _is_moderate(leaf)):
                return _exp(self._op("logs", detail=leaf), may_vanish)
            return LogForm(self._op("leaf", detail=leaf), None, leaf.is_weight, may_vanish)
        entries = self(leaf.numbers)
        if not leaf.axes:
            return entries[1]._replace(is_weight=leaf.is_weight or entries[1].is_weight)
        may_vanish = may_vanish or any(x.may_vanish for x in entries[1:])
        if leaf.is_weight and (is_growing or any(x.log for x in entries)):
            return _exp(self._op("cases", *map(self.logarithm, entries), detail=leaf), may_vanish)
        return LogForm(
            self._op("cases", *map(self.linear, entries), detail=leaf), None, leaf.is_weight, may_vanish
        )

    def _total(self, factors: Sequence[Quantity], over: Axes) -> LogForm:
        """An axis that only one factor has is summed there, which is less work and is often shared."""
        forms = []
        for factor in factors:
            own = tuple(a for a in over if a in factor.axes and sum(a in x.axes for x in factors) == 1)
            forms.append(self.sum([self.form(factor)], own) if own else self.form(factor))
            over = tuple(axis for axis in over if axis not in own)
        return self.sum([self.product(forms)], over) if over else self.product(forms)

    def _unscaled(self, exponent: Quantity) -> Quantity:
        """An exponent is wanted as a plain number, so its sums need no scale."""
        growing = sum(bool(self._forms[x].log) for x in exponent.operands)
        if exponent.op == "sum" or (exponent.op == "product" and growing == 1):
            return self._joined(exponent.op, list(map(self._unscaled, exponent.operands))) or self.one
        return self.linear(self._forms[exponent])

    def _moved(self, quantity: Quantity, part: Quantity) -> Quantity:
        """An `at` or a `primed` of a part that may lack some of its axes."""
        if quantity.op == "primed":
            return self._op("primed", part, over=quantity.over) if part.axes else part
        places = {axis: place for axis, place in zip(quantity.over, quantity.detail) if axis in part.axes}
        return self._op("at", part, over=tuple(places), detail=tuple(places.values())) if places else part

    def _raised(self, log: Quantity, exponent: Quantity, may_vanish: bool) -> Quantity:
        return (
            self._op("raised", log, exponent)
            if may_vanish
            else self._joined("product", [exponent, log]) or log
        )

    def _constant(self, value: int) -> Quantity:
        return self._op("leaf", detail=constant(fmpq(value)))

    def _joined(self, op: str, parts: Sequence[Quantity | None]) -> Quantity | None:
        """A sum or a product, with its constant parts together, so that they are worked out once."""
        flat = [inner for part in parts if part for inner in (part.operands if part.op == op else [part])]
        flat = self._factored(flat) if op == "sum" else flat
        steady = [part for part in flat if not part.parameters]
        if 1 < len(steady) < len(flat):
            flat = [*(part for part in flat if part.parameters), self._op(op, *steady)]
        return self._op(op, *flat) if len(flat) > 1 else flat[0] if flat else None

    def _factored(self, terms: Sequence[Quantity]) -> list[Quantity]:
        """alpha * x + alpha * y as alpha * (x + y), where the tables x and y have no parameters."""
        alike: dict[object, list[Quantity]] = {}
        for place, x in enumerate(terms):
            is_scaled = x.op == "product" and x.axes and x.parameters and not x.operands[-1].parameters
            alike.setdefault(x.operands[:-1] if is_scaled else place, []).append(x)
        factored = []
        for first, *rest in alike.values():
            if rest:
                tables = self._op("sum", *(x.operands[-1] for x in (first, *rest)))
                first = self._op("product", *first.operands[:-1], tables)
            factored.append(first)
        return factored

    def _op(self, op: str, *operands: Quantity, over: Axes = (), detail: Any = None) -> Quantity:
        identity = op, *operands, over, id(detail) if op == "log_pooled" else detail
        if identity not in self._shared:
            made = self._shared[identity] = Quantity(op, operands, over, detail)
            if isinstance(detail, Leaf):
                made.axes = detail.axes
            if op == "parameter":
                made.parameters = frozenset([detail])
        return self._shared[identity]


def _exp(log: Quantity | None, may_vanish: bool) -> LogForm:
    return LogForm(None, log, is_weight=True, may_vanish=may_vanish)


def _signed(factor: Quantity, log: Quantity | None = None) -> LogForm:
    return LogForm(factor, log, is_weight=False, may_vanish=True)


def _integer(quantity: Quantity) -> int | None:
    """Its value, if it is a single small integer."""
    number = quantity.numbers[-1] if isinstance(quantity, Leaf) and not quantity.axes else None
    return int(number.p) if is_whole(number) and abs(number) < 2**20 else None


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
