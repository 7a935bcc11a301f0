"""A speaker's parts as quantities. A function of the listener gets placeholders for what it asks of him."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from flint import fmpq

from rsa_exact.algebra import arithmetic
from rsa_exact.algebra.evaluation import Evaluator
from rsa_exact.algebra.exact import PLACEHOLDER, Exact, guards_of, has_placeholders
from rsa_exact.algebra.nodes import MINUS_ONE, ONE, Node, Number, Sum, call, factors_of, parameter, split
from rsa_exact.algebra.reading import read_number, read_utility
from rsa_exact.distributions.labels import Label
from rsa_exact.equations import language
from rsa_exact.equations.language import UNIT, Mask, NoEquationsError, Quantity, at, constant, total
from rsa_exact.equations.leaves import Cell, Leaves, cells_of, require_room
from rsa_exact.model.levels import SpeakerLevel, SpeakerPart

_MOST_TERMS = 12
_PRYING = ("PUSH_EXC_INFO", "isinstance", "hasattr", "getattr")  # the first is an `except` or a `with`


class Tracer:
    """Each part is asked only about the `needed` cells: those that the parts before it leave open."""

    def __init__(
        self, leaves: Leaves, level: SpeakerLevel, listener: Quantity, understood: Quantity, needed: Mask
    ) -> None:
        self.leaves, self.level, self.listener, self.understood = leaves, level, listener, understood
        self.needed = needed
        self.allowed: Quantity = UNIT  # 0 for a choice that is ruled out, though its score would not be 0
        self._placeholders: dict[Hashable, Node] = {}
        self.readings: dict[Node, Quantity] = {}

    def keep_to_interpretable(self) -> None:
        """She who consults her listener says nothing that he cannot interpret."""
        level, heard = self.level, total(self.listener, self.listener.over)
        is_misunderstood = level.informs and not level.channel.is_noisy and "belief" not in level.parts
        if (self.needed & ~heard.support).any() and not is_misunderstood:  # or that would rule it out
            cells = cells_of(heard.support, heard.axes)
            self.allowed *= self.leaves.indicator("interpretable", "weight", heard.axes, cells)
        self.needed = self.needed & heard.support

    def belief(self) -> Quantity:
        """Over the twins of the world's axes."""
        leaves, part = self.leaves, self.level.parts["belief"]
        if part.hears:
            raise NoEquationsError(f"{part.role} consults the listener")
        axes, twins = leaves.axes(part.variables), tuple(axis.twin for axis in leaves.world)
        require_room({*axes, *twins, *(set(self.understood.axes) - set(leaves.world))})
        worlds = [dict(zip((twin.name for twin in twins), row)) for row in leaves.priors.worlds.rows()]
        entries = [
            ({**cell, **worlds[world]}, chance)
            for cell in cells_of(self.needed, axes)
            for world, chance in part.read(part.result(cell), part.role).items()
        ]
        return leaves.table("belief", "belief", axes + twins, entries, twins)

    def part(self, name: str, absent: Quantity) -> Quantity:
        if not (part := self.level.parts.get(name)):
            return absent
        if part.hears and part.function and part.function.uses(_PRYING):
            raise NoEquationsError(f"{part.role} could tell placeholders from the listener, without failing")
        leaves, axes = self.leaves, self.leaves.axes(part.variables)
        returned = [(cell, self._result(part, cell)) for cell in cells_of(self.needed, axes)]
        self._keep_guards(part, returned)
        read = read_utility if name == "utility" else read_number
        results = [(cell, read(result, part.role)) for cell, result in returned]  # None is minus infinity
        columns: dict[Node | None, list[tuple[Cell, Number]]] = defaultdict(list)
        for cell, number in results:
            for reading, coefficient in _collected(number).items() if number else ():
                columns[reading].append((cell, part.read(Exact(coefficient), part.role)))
        if len(columns) > _MOST_TERMS:
            raise NoEquationsError(f"{part.role} has no one shape")
        terms = []
        for reading, entries in (columns or {None: []}).items():
            coefficients = leaves.table(name if reading is None else f"{name}_factor", name, axes, entries)
            translate = _Translation(self, self.needed & coefficients.support, part.role)
            terms.append(coefficients * (UNIT if reading is None else translate([reading])[0]))
        quantity = language.add(terms)

        if len(finite := [cell for cell, number in results if number is not None]) < len(results):
            allowed = leaves.indicator("allowed", "weight", axes, finite)
            self.allowed, self.needed = self.allowed * allowed, self.needed & allowed.support
        if name == "weight":
            if not quantity.is_weight:
                raise NoEquationsError(f"{part.role} may be negative")
            self.needed = self.needed & quantity.support
        return quantity

    def placeholder(self, meaning: Hashable, reading: Callable[[], Quantity]) -> Exact:
        """A number whose sign nothing can tell, so that a function which branches on it fails."""
        if meaning not in self._placeholders:
            unknown = parameter(f"{PLACEHOLDER}{len(self._placeholders)}")
            node = self._placeholders[meaning] = call("reading", arithmetic.scale(MINUS_ONE, unknown))
            self.readings[node] = reading()
        return Exact(self._placeholders[meaning])

    def _result(self, part: SpeakerPart, cell: Cell) -> object:
        """In placeholders."""
        heard: dict[str, object] = {}
        if part.hears:
            understood = self.placeholder("understood", lambda: self.understood)
            heard = {"listener": _Listener(self, cell), "understood": understood}
        return part.result(cell, **heard)

    def _keep_guards(self, part: SpeakerPart, returned: Sequence[tuple[Cell, object]]) -> None:
        """What the part divided by or took a root of must be sound, even if it has cancelled."""
        leaves, guards = self.leaves, []
        assuming: dict[Node, list[Cell]] = defaultdict(list)
        for cell, result in returned:
            for guard in guards_of(result):
                steady, reading = _factored(guard.number)
                guards.append(guard._replace(number=steady))
                if reading:
                    assuming[reading].append(cell)
        if len(assuming) > _MOST_TERMS:
            raise NoEquationsError(f"{part.role} has no one shape")
        for reading, cells in assuming.items():
            where = leaves.indicator("allowed", "weight", leaves.axes(part.variables), cells)
            translate = _Translation(self, self.needed & where.support, part.role)
            translate.positive(translate([reading])[0])
        leaves.reader.number(Exact(0, guards), part.role)


class _Listener:
    """Stands in for the listener's Distribution, in one cell of a speaker's part."""

    def __init__(self, tracer: Tracer, cell: Cell) -> None:
        self._tracer, self._cell, self._beliefs = tracer, cell, tracer.listener
        self._axes = {axis.name: axis for axis in tracer.listener.over}
        self.variables = tuple(self._axes)

    def p(self, /, **values: Label) -> Exact:
        known = self._tracer.leaves.priors.values
        asked = {self._axes[name]: known[name].position(label) for name, label in values.items()}
        # A value that is the cell's own is read along its axis, and so alike in every cell.
        fixed = {axis: position for axis, position in asked.items() if self._cell.get(axis.name) != position}
        return self._tracer.placeholder(
            (frozenset(asked), frozenset(fixed.items())),
            lambda: total(at(self._beliefs, fixed), set(self._beliefs.over) - set(asked)),
        )

    def mean(self, of: str | Callable[..., object] | None = None) -> Exact:
        leaves = self._tracer.leaves
        if callable(of):
            function = leaves.priors.function(of, "the function of a mean", self.variables)
            axes = leaves.axes(function.names)
            cells = cells_of(self._beliefs.support, axes)
            numbers = [
                (cell, read_number(function(leaves.priors.labels(cell)), function.role)) for cell in cells
            ]
            if any(has_placeholders(number) for _, number in numbers):
                raise NoEquationsError("one mean is taken inside another")
            entries = [(cell, leaves.reader.number(number, function.role)) for cell, number in numbers]
            values = leaves.table("value", "utility", axes, entries)
        else:
            (name,) = [of] if of else self.variables
            values = leaves.values(self._axes[name])
        return self._tracer.placeholder(values, lambda: total(values * self._beliefs, self._beliefs.over))


class _Translation(Evaluator[Quantity]):
    """A number in placeholders, as a quantity that is defined in the cells that need it."""

    def __init__(self, tracer: Tracer, needed: Mask, role: str) -> None:
        super().__init__()
        self.leaves, self.needed, self.role = tracer.leaves, needed, role
        self.values.update(tracer.readings)

    def skips(self, node: Node) -> bool:
        if not has_placeholders(node):
            self.values[node] = self.rational(self.leaves.reader.number(node, self.role))
        return node in self.values

    def rational(self, value: Number) -> Quantity:
        return constant(value, is_weight=self.leaves.is_positive(value))

    def whole_power(self, base: Quantity, exponent: int) -> Quantity:
        return (base if exponent > 0 else self.positive(base)) ** constant(fmpq(exponent))

    def power(self, base: Quantity, exponent: Quantity) -> Quantity:
        return self.positive(base) ** exponent

    def call(self, function: str, argument: Quantity) -> Quantity:
        if function == "gamma":
            raise NoEquationsError(f"{self.role} takes gamma of a probability")
        return language.exp(argument) if function == "exp" else language.log(self.positive(argument))

    def positive(self, quantity: Quantity) -> Quantity:
        if not quantity.is_weight or (self.needed & ~quantity.support).any():
            raise NoEquationsError(f"{self.role} may be undefined")
        return quantity


def _collected(number: Number) -> dict[Node | None, Number]:
    """The number as a sum of formulas in placeholders, each with a coefficient that has none."""
    terms: dict[Node | None, list[Number]] = defaultdict(list)
    for reading, coefficient in _terms(number, ONE):
        terms[reading].append(coefficient)
    return {reading: arithmetic.add(coefficients) for reading, coefficients in terms.items()}


def _terms(number: Number, times: Number) -> Iterator[tuple[Node | None, Number]]:
    steady, reading = _factored(number)
    times = arithmetic.mul(times, steady)
    if isinstance(reading, Sum):
        for term in (reading.constant, *(arithmetic.scale(c, inner) for c, inner in reading.terms)):
            yield from _terms(term, times)
    elif times:
        yield reading, times


def _factored(number: Number) -> tuple[Number, Node | None]:
    """The product of its factors that have no placeholders, and that of the others."""
    coefficient, node = split(number)
    if node is None or not has_placeholders(node):
        return number, None
    varying = [factor for factor in factors_of(node) if any(map(has_placeholders, factor))]
    steady = arithmetic.from_factors([factor for factor in factors_of(node) if factor not in varying])
    return arithmetic.mul(coefficient, steady), split(arithmetic.from_factors(varying))[1]
