"""A compiled program, and as much of its top level as has been needed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from rsa_exact.distributions.context import Context
from rsa_exact.webppl import diagnosis
from rsa_exact.webppl.analysis import Analysis
from rsa_exact.webppl.calculators import FormulaCalculator
from rsa_exact.webppl.compiler import MACHINE, RESULT, Compiled, Variable, compile_program
from rsa_exact.webppl.machine import Machine, Value, run_on
from rsa_exact.webppl.syntax import Tree, parse

T = TypeVar("T")


class Execution:
    tree: Tree
    analysis: Analysis
    compiled: Compiled

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self.context = Context()
        self.machine = Machine(self.context)
        self.remarks: dict[str, None] = {}  # on settings and queries; the machine has those on a run
        self._lock = threading.RLock()
        self._undefined: Mapping[str, str] = {}
        self._declared: Iterable[str] = ()
        self._done: set[int] = set()
        self._globals: dict[str, Value] = {}
        self._store, self._mutations = self.machine.store, 0  # as the top level left them
        self.perform(self._read)

    def perform(self, work: Callable[[], T]) -> T:
        """All that touches the program's values goes through here."""
        with self._lock:
            try:
                return run_on(self.machine, work)
            except BaseException as error:
                self._done, self._globals = set(), {}
                self.machine = Machine(self.context)
                cause = isinstance(error, Exception) and diagnosis.explained(
                    error, self._undefined, [*self._declared]
                )
                if not cause:
                    raise
                failure = diagnosis.located(cause, diagnosis.line_of(error), self.name, self.text)
        raise failure  # outside the handler, which holds on to every frame of the program

    def compile(self, settings: Mapping[str, Value]) -> None:
        self.compiled = compile_program(self.tree, self.analysis, settings)
        self._undefined = self.compiled.undefined

    def variable(self, name: str) -> Variable | None:
        holder = self.compiled.scope.holder(name)
        return holder.variables[name] if holder else None

    def values_of(self, variables: Sequence[Variable]) -> dict[Variable, Value]:
        """As the top level leaves them, whatever earlier calls have changed.

        Runs only the statements that they rest on, unless the program changes something in place.
        """
        statements, needed = self.compiled.statements, set[int]()
        pending = [place for variable in variables for place in variable.writers]
        pending += range(len(statements)) if self.analysis.mutates else ()
        while pending:
            if (place := pending.pop()) not in needed:
                needed.add(place)
                pending += statements[place].needs
        if not needed <= self._done or self.machine.mutations != self._mutations:
            self._run(needed | self._done, FormulaCalculator())
        self.machine.store = self._store
        return {variable: self._globals[variable.symbol] for variable in variables}

    def result(self, calculator: FormulaCalculator) -> Value:
        """Runs the whole program afresh."""
        self._run(set(range(len(self.compiled.statements))), calculator)
        self._done = set()  # queries must not go on with this calculator
        return self._globals.get(RESULT)

    def _read(self) -> None:
        self.tree = parse(self.text)
        self.analysis = Analysis(self.tree)
        self._declared = self.analysis.declared

    def _run(self, places: set[int], calculator: FormulaCalculator) -> None:
        self.machine.restart(calculator)
        self._globals = {**self.compiled.constants, MACHINE: self.machine}
        for place in sorted(places):
            exec(self.compiled.statements[place].code, self._globals)
        self._done, self._store, self._mutations = places, self.machine.store, self.machine.mutations
