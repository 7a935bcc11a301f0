"""A compiled program, and as much of its top level as has been needed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from random import Random
from typing import TypeVar

from rsa_exact.distributions.context import Context
from rsa_exact.webppl import serialising
from rsa_exact.webppl.analysis import Analysis, cached_function, mutates
from rsa_exact.webppl.calculators import FormulaCalculator
from rsa_exact.webppl.compiler import RESULT, Compiler, Variable
from rsa_exact.webppl.diagnosis import explained
from rsa_exact.webppl.emitter import MACHINE
from rsa_exact.webppl.library.arguments import parsed
from rsa_exact.webppl.library.natives import JavaScriptFunction
from rsa_exact.webppl.machine import Machine, Value, run_on, stray_draw
from rsa_exact.webppl.project import Project
from rsa_exact.webppl.syntax import Tree, parse

T = TypeVar("T")
_turns = threading.Lock()  # see run_on


class Execution:
    tree: Tree
    analysis: Analysis
    compiled: Compiler

    def __init__(self, project: Project) -> None:
        self.project, self.name = project, project.name
        self.context = Context()
        self.machine = Machine(self.context, project, set())
        self.remarks: dict[str, None] = {}  # on settings and queries; the machine has those on a run
        self.heard: list[dict[str, None]] = [{}]  # all notes so far, here and for those that this one copies
        self._names: Collection[str] = ()  # all that the program declares
        self._done: set[int] = set()
        self._drawn_at: dict[int, int] = {}  # the line of the draw that a statement rests on
        self._globals: dict[str, Value] = {}
        self._store, self._mutations = self.machine.store, 0  # as the top level left them
        self.perform(self._read)
        self.declared = {tree.value: tree.parts[0] for tree in self.tree.parts if tree.kind == "var"}

    def perform(self, work: Callable[[], T]) -> T:
        """All that touches the program's values goes through here."""
        with _turns:
            try:
                result = run_on(self.machine, work)
                for heard in self.heard:
                    heard.update(dict.fromkeys(self.notes))
                return result
            except BaseException as error:
                self._done, self._globals = set(), {}
                self.machine = Machine(self.context, self.project, self.machine.strings)
                if not (failure := explained(error, self.project, self._names)):
                    raise
        raise failure  # outside the handler, which holds on to every frame of the program

    @property
    def notes(self) -> list[str]:
        noted = (
            f"{self.project.place(line)[0]}: {text}" if line else text for text, line in self.machine.notes
        )
        return [*self.remarks, *noted]

    @property
    def functions(self) -> dict[str, list[str]]:
        """The parameters of each function that the top level declares."""
        trees = {name: cached_function(tree) or tree for name, tree in self.declared.items()}
        return {name: tree.value.parameters for name, tree in trees.items() if tree.kind == "function"}

    def compile(self, settings: Mapping[str, Value]) -> None:
        self.compiled = self.perform(lambda: Compiler(self.tree, self.analysis, settings))

    def variable(self, name: str) -> Variable | None:
        holder = self.compiled.scope.holder(name)
        return holder.variables[name] if holder else None

    def values_of(self, variables: Sequence[Variable]) -> dict[Variable, Value]:
        """As the top level leaves them, whatever earlier calls have changed.

        Runs only the statements that they rest on, unless the program changes something in place.
        """
        needed = self._needed([place for variable in variables for place in variable.writers])
        places = set(range(len(self.tree.parts))) if self.analysis.mutates else needed
        if not places <= self._done or self.machine.mutations != self._mutations:
            self._run(places | self._done, FormulaCalculator())
        if line := self._draw_under(needed):
            raise stray_draw(line)
        self.machine.store, self.machine.drawn_at = self._store, 0
        return {variable: self._globals[variable.symbol] for variable in variables}

    def top_values(self) -> list[Value]:
        """Of the statements that have been run."""
        return [self._globals[v.symbol] for name in self.analysis.declared if (v := self.variable(name))]

    def result(self, calculator: FormulaCalculator) -> Value:
        """Runs the whole program afresh."""
        self._run(set(range(len(self.tree.parts))), calculator)
        self._done = set()  # queries must not go on with this calculator
        return self._globals.get(RESULT)

    def _read(self) -> None:
        project, first_line = self.project, 1
        statements = [_declaration("argv", partial(parsed, [project.name, *project.argv]))]
        for name, text in project.data.items():
            statements.append(_declaration(name, partial(serialising.data, text, f"the data {name}")))
        for _, text in project.files:
            statements += parse(text, first_line)
            first_line += text.count("\n") + 1
        self.tree = Tree("block", 1, parts=statements)
        self.analysis = Analysis(self.tree)
        self._names = self.analysis.declared
        self.machine.strings |= self.analysis.strings | set(project.argv)

    def _needed(self, places: list[int]) -> set[int]:
        """These statements, and all that they rest on."""
        needed = set[int]()
        while places:
            if (place := places.pop()) not in needed:
                needed.add(place)
                places += self.compiled.needs[place]
        return needed

    def _draw_under(self, places: set[int]) -> int:
        return next((line for place, line in self._drawn_at.items() if place in places), 0)

    def _run(self, places: set[int], calculator: FormulaCalculator) -> None:
        (machine := self.machine).restart(calculator)
        self._globals, self._drawn_at = {**self.compiled.constants, MACHINE: machine}, {}
        machine.stand_ins = Random(0)
        for place in sorted(places):
            self._run_statement(place)
        machine.stand_ins = None
        self._done, self._store, self._mutations = places, machine.store, machine.mutations

    def _run_statement(self, place: int) -> None:
        """One that rests on a draw outside Infer may neither fail nor change anything, whatever was drawn."""
        machine, statement, draws = self.machine, self.tree.parts[place], self.machine.draws
        machine.drawn_at = self._draw_under(self._needed([place])) if self._drawn_at else 0
        try:
            exec(self.compiled.codes[place], self._globals)
        except Exception as error:
            if machine.drawn_at and not isinstance(error, NameError):
                raise stray_draw(machine.drawn_at) from None
            raise
        if machine.drawn_at:
            self._drawn_at[place] = machine.drawn_at
        may_change = self.analysis.mutates and (machine.drawn_at or machine.draws != draws)
        if may_change and any(mutates(self.tree.parts[other]) for other in self._needed([place])):
            raise stray_draw(machine.drawn_at or statement.line)


def _declaration(name: str, make: Callable[[], Value]) -> Tree:
    """A var before the program's first line. Each run makes its value anew."""
    owner = Tree("literal", 0, {"make": JavaScriptFunction(name, make)})
    return Tree("var", 0, name, [Tree("method", 0, parts=[owner, Tree("literal", 0, "make")])])
