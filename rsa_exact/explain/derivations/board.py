"""Each agent's matrix in turn. An entry with a parameter gets a name, which the next matrix uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from rsa_exact.algebra.arithmetic import div
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameter
from rsa_exact.equations.cellwise import Exactly, Tabulated
from rsa_exact.equations.language import Leaf, Quantity, dimensions, factors_of, ordered, shape_of, walk
from rsa_exact.explain.derivations.entries import TooLongError, entry
from rsa_exact.explain.derivations.equations import PrintedEquations
from rsa_exact.explain.derivations.formulas import is_uniform
from rsa_exact.explain.derivations.matrices import MOST_CELLS, Array, matrix
from rsa_exact.explain.derivations.tables import distinct, left_out, number_table
from rsa_exact.render.closed_forms import size
from rsa_exact.render.document import Document
from rsa_exact.render.formula import Formula, applied, free_family, name, ratio, row
from rsa_exact.render.notations.text import as_text

_FEW_FORMULAS, _FEW_NUMBERS = 8, 100  # of a matrix that is shown whole, though the answer needs only a part
_MOST_FORMULAS, _MOST_TERMS, _MOST_CHARACTERS = 200, 1_500, 10_000  # of a matrix with its definitions
_SHORT = 36  # characters of a formula that stands in its matrix


class _AsPrinted(Exactly):
    """Weights without their uniform priors, and a speaker's divided by one of them, so that powers cancel."""

    def _step(self, step: Quantity, operands: list[list[Tabulated]]) -> list[Tabulated]:
        if is_uniform(step):
            return [Tabulated(step.support.astype(np.intp), [ZERO, ONE])]
        wholes = list(map(self._whole, operands))
        weights = factors_of(step.operands[0]) if step.op == "normalised" else ()
        if any(factor.op == "power" and factor.parameters for factor in weights):
            cells, numbers = wholes[0]
            unit = Tabulated(cells.max(dimensions(step.over), keepdims=True), numbers)
            wholes = [self._paired(lambda a, b: ZERO if a is ZERO else div(a, b), wholes[0], unit)]
        return [self._whole(super()._step(step, [[whole] for whole in wholes]))]


class Board:
    def __init__(self, equations: PrintedEquations) -> None:
        self.equations, self.digits, self.exactly = equations, equations.digits, _AsPrinted()
        self.counts: Counter[str] = Counter()
        self.is_stuck = False  # on an agent whose entries could not be worked out, or named

    def matrix(self, agent: Quantity) -> Document:
        """It is never cut short. If it is too large, its normalisers or its equation stand for it."""
        steps = walk([agent], self.exactly.factors.__contains__)
        self.is_stuck |= any(quantity.size > MOST_CELLS for quantity in steps)
        for shown in (self._matrix, self._normalisers) if not self.is_stuck else ():
            with suppress(TooLongError):
                if (found := shown(agent)) and len(found.text()) <= _MOST_CHARACTERS:
                    return found
        self.is_stuck |= bool(agent.parameters)
        if not agent.parameters or agent.size > MOST_CELLS:
            return left_out(self.equations.title(agent), agent.size)
        return Document().paragraph(
            "The equation gives its entries, which are too long to list unless the parameters are set."
        )

    def _normalisers(self, agent: Quantity) -> Document | None:
        if agent.parameters or isinstance(agent.operands[0], Leaf):
            return None
        totals = _normaliser(agent)
        cells, numbers = self.exactly(totals)
        array, numbers = distinct(Array.of(totals.axes, cells), numbers)
        title = applied("Z", [name(axis.name) for axis in array.varying().axes])
        table = number_table(title, array, numbers, (), self.digits)
        words = "The matrix is too large to show. Each entry is the right side divided by "
        return table and Document().paragraph(words, title, ".").extend(table)

    def _matrix(self, agent: Quantity) -> Document | None:
        places, numbers = self.exactly(agent)
        array, numbers = distinct(Array.of(ordered([*agent.axes, *agent.over]), places), numbers)
        is_large = len(numbers) > (_FEW_FORMULAS if agent.parameters else _FEW_NUMBERS)
        parts = [agent]
        if is_large and (readers := self.equations.part_read(agent)):
            parts = readers
            for axis, position in zip(parts[0].over, parts[0].detail):
                array = array.at(axis, position)
            array, numbers = distinct(array, numbers)
        title = self.equations.title(parts[0])
        if len(numbers) > _MOST_CHARACTERS // 10:
            return None
        if all(map(is_constant, numbers)):
            return number_table(title, array, numbers, agent.over, self.digits)
        shown, definitions = self._formulas(agent, numbers)
        if agent not in self.equations.asked:
            named = self._named(agent, numbers, shown, definitions)
            by_name = Tabulated(array.places.reshape(shape_of(array.axes)), named)
            self.exactly.factors.update({part: [by_name] for part in parts})
        document = matrix(title, array.varying(agent.over), shown, agent.over)
        if document and definitions:
            document.paragraph("where")
            for line in definitions:
                document.equation(line)
        return document

    def _formulas(self, agent: Quantity, numbers: Sequence[Number]) -> tuple[list[Formula], list[Formula]]:
        """Each entry, as its weight over a normaliser if it is long; and the normalisers' definitions."""
        if len(numbers) > _MOST_FORMULAS or size(numbers) > _MOST_TERMS:
            raise TooLongError
        quotients, formulas, normalisers = self._quotients(agent), [], dict[Number, Formula]()
        for value in numbers:
            if formula := self._short(value) if value in quotients else entry(value, self.digits):
                formulas.append(formula)
                continue
            weight, normaliser = quotients[value]
            if normaliser not in normalisers:
                normalisers[normaliser] = self._name("Z")
            formulas.append(ratio(1, [entry(weight, self.digits)], [normalisers[normaliser]]))
        definitions = [row(symbol, "=", entry(value, self.digits)) for value, symbol in normalisers.items()]
        return formulas, definitions

    def _short(self, value: Number) -> Formula | None:
        with suppress(TooLongError):
            if len(as_text(formula := entry(value, self.digits))) <= 2 * _SHORT:
                return formula
        return None

    def _named(
        self, agent: Quantity, numbers: Sequence[Number], shown: list[Formula], definitions: list[Formula]
    ) -> list[Number]:
        """The numbers as names. Their definitions stand in the matrix if they are short, or else below."""
        named, found = list(numbers), []
        are_short = all(len(as_text(formula)) <= _SHORT for formula in shown)
        for place in (place for place, value in enumerate(numbers) if not is_constant(value)):
            symbol = self._name("s" if agent.detail[0] == "S" else "b")
            found.append(row(symbol, "=", shown[place]))
            shown[place], named[place] = found[-1] if are_short else symbol, parameter(as_text(symbol))
        definitions[:0] = [] if are_short else found
        return named

    def _quotients(self, agent: Quantity) -> dict[Number, tuple[Number, Number]]:
        """For each of the agent's probabilities, its weight and its normaliser."""
        (body,) = agent.operands
        if isinstance(body, Leaf):
            return {}
        parts = (agent, body.operands[0], _normaliser(agent))
        arrays, lists = zip(*map(self.exactly, parts))
        met = np.unique([array.ravel() for array in np.broadcast_arrays(*arrays)], axis=1).tolist()
        columns = ([numbers[place] for place in places] for numbers, places in zip(lists, met))
        return {probability: (weight, normaliser) for probability, weight, normaliser in zip(*columns)}

    def _name(self, family: str) -> Formula:
        self.counts[family] += 1
        numbered = [taken for taken in self.equations.formulator.taken if taken[-1].isdigit()]
        return name(free_family(family, numbered), self.counts[family])


def _normaliser(agent: Quantity) -> Quantity:
    (body,) = agent.operands
    return Quantity("total", body.operands, body.over)
