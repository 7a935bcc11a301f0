"""A WebPPL program: what it shows when run, and its functions as the agents of queries."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import Any, NamedTuple

from rsa_exact.algebra.balls import precision
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.literals import NotANumberError, read_text
from rsa_exact.algebra.nodes import Number, parameter, parameters_of
from rsa_exact.algebra.nudges import Nudge
from rsa_exact.algebra.reading import computed_in, read
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.distributions.context import Context
from rsa_exact.distributions.labels import label_text
from rsa_exact.query import answers
from rsa_exact.query.syntax import Agent
from rsa_exact.support.errors import RSAError, unknown
from rsa_exact.support.files import FilePath
from rsa_exact.webppl import numbers, quotas
from rsa_exact.webppl.calculators import BallCalculator, FormulaCalculator, UndecidedError
from rsa_exact.webppl.conversions import describe
from rsa_exact.webppl.execution import Execution
from rsa_exact.webppl.library.showing import Shown, show
from rsa_exact.webppl.machine import Value, stray_draw
from rsa_exact.webppl.operators import BINARY, UNARY
from rsa_exact.webppl.project import Project, SourceFile, read_project
from rsa_exact.webppl.queries import consult, named
from rsa_exact.webppl.syntax import Tree
from rsa_exact.webppl.values import is_finite


class Transcript(NamedTuple):
    shown: list[Shown]
    notes: list[str]
    context: Context


class Program:
    """`settings` replace the values of top-level vars: with numbers, strings, truth values or symbols."""

    def __init__(self, source: Project | str, settings: Mapping[str, object] | None = None) -> None:
        self.project = Project([SourceFile("program", source)]) if isinstance(source, str) else source
        self.name, self.settings = self.project.name, dict(settings or {})
        self._execution = execution = Execution(self.project)
        self._declared = execution.declared
        self._values = {name: self._setting(name, value) for name, value in self.settings.items()}
        self._numbers = {name: numbers.exact(v) for name, v in self._values.items() if is_finite(v)}
        self.parameters = parameters_of(self._numbers.values())
        self.context.parameters.update(self.parameters)
        for var, number in self._numbers.items():
            if computed := computed_in(self.settings[var]):
                self.context.computed[computed] = f"the setting of {var}"
            tree = self._declared[var]
            if tree.kind == "unary" and tree.value == "-" and parameters_of([number]):
                execution.remarks[f"{var} is negative in the program, but a parameter is positive"] = None
        execution.compile(self._values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.project, self.settings)

    def __repr__(self) -> str:
        return f"Program({self.name!r}{''.join(f', {name} symbolic' for name in self.parameters)})"

    @property
    def context(self) -> Context:
        return self._execution.context

    @property
    def notes(self) -> list[str]:
        """Where its runs and queries so far, and those of its copies, have departed from WebPPL's."""
        return list(self._execution.heard[0])

    @property
    def fixed(self) -> dict[str, str]:
        """The top-level vars that hold one number, as the program writes it or as it was set."""
        literals = self._execution.perform(
            lambda: {name: _number_in(x) for name, x in self._declared.items()}
        )
        values = (literals | self._values).items()
        return {
            name: label_text(Exact(number))
            for name, value in values
            if is_finite(value) and not parameters_of([number := numbers.exact(value)])
        }

    @property
    def functions(self) -> dict[str, list[str]]:
        """The parameters of each function that the top level declares."""
        return self._execution.functions

    def settable(self) -> list[str]:
        return [name for name, tree in self._declared.items() if tree.line and not _is_structure(tree)]

    def lists(self, parameter: str) -> bool:
        """Whether an argument of this name can range in a query, as `state` does over the var `states`."""
        return f"{parameter}s" in self._declared

    def run(self, digits: int | None = None) -> Transcript:
        """All that the program shows, and then its final value.

        With `digits`, numbers whose formulas would be far too long to print may come only rounded.
        """
        if digits is None or self.parameters:
            return self._run(FormulaCalculator())

        def go_on_with_balls() -> None:
            self._execution.machine.calculator = BallCalculator(digits)

        for bits in (128 + 4 * digits, 2048 + 16 * digits):
            with suppress(UndecidedError):
                return self._run(FormulaCalculator(quotas.TERMS, go_on_with_balls), bits)
        return self._run(FormulaCalculator())

    def query(self, text: str) -> Any:
        """A sympy number, a Distribution or a Table, as in `program.query('listener(state | "some")')`."""
        return answers.query(self, text)

    def consult(self, agent: Agent) -> answers.Consultation:
        return self._execution.perform(lambda: consult(self._execution, agent))

    def named(self, agent: Agent) -> Agent:
        """L(belief | a, hi) as L(belief | utterance=a, item=hi)."""
        return named(self._execution, agent)

    def parameter(self, name: str) -> Number:
        if name in self.parameters and name not in self._numbers:
            return parameter(name)
        if not (variable := self._execution.variable(name)):
            raise unknown("parameter or var", name, [*self.parameters, *self.settable()], f" of {self.name}")

        def work() -> Number:
            if not is_finite(value := self._execution.values_of([variable])[variable]):
                raise RSAError(f"{name} is {describe(value)}, not a number", "a query computes with numbers")
            return numbers.formula(value)

        return self._execution.perform(work)

    def subs(self, /, **parameters: object) -> Program:
        """The program afresh, with these parameters or top-level vars set."""
        symbols = {
            name: _number(name, value) for name, value in parameters.items() if name in self.parameters
        }
        settings = dict(self.settings)
        for var, number in self._numbers.items():
            sources = [settings[var], *map(parameters.get, parameters_of([number]))]
            computed = next(filter(None, map(computed_in, sources)), None)
            settings[var] = Exact(substitute([number], symbols)[0], computed=computed)
        settings |= {name: value for name, value in parameters.items() if name not in symbols}
        copy = Program(self.project, settings)
        copy._execution.heard += self._execution.heard
        return copy

    def nudged(self, direction: int, spared: Collection[str] = ()) -> Program:
        """For the package's own use: the program with its computed floats moved a little."""
        nudge = Nudge(direction, frozenset(spared))
        moved = {var: nudge.moved(x, computed_in(self.settings[var])) for var, x in self._numbers.items()}
        return Program(self.project, self.settings | {var: Exact(x) for var, x in moved.items()})

    def _run(self, calculator: FormulaCalculator, bits: int = 0) -> Transcript:
        execution = self._execution

        def work() -> Transcript:
            with precision(bits) if bits else nullcontext():
                result, machine = execution.result(calculator), execution.machine
                if result is not None and not callable(result):
                    show(False, result)
                    if machine.drawn_at and not machine.shown:
                        raise stray_draw(machine.drawn_at)
            return Transcript(list(machine.shown), execution.notes, self.context)

        return execution.perform(work)

    def _setting(self, name: str, value: object) -> Value:
        if name not in self._declared:
            raise unknown("top-level var", name, self.settable(), f" in {self.name}")
        tree = self._declared[name]
        if _is_structure(tree):
            raise RSAError(
                f"cannot set {name}: it is {'a' if tree.kind == 'function' else 'an'} {tree.kind}",
                "give the number inside it a top-level var of its own, and set that",
            )
        was_text = tree.kind == "literal" and type(tree.value) is str
        was_number = tree.kind == "unary" or (tree.kind == "literal" and is_finite(tree.value))
        if isinstance(value, str):
            if value.lower() in ("true", "false") and not was_text:
                return value.lower() == "true"
            if was_text or (not was_number and read_text(value) is None):
                return value
        if isinstance(value, bool):
            return value
        number = _number(name, value)
        return label_text(Exact(number)) if was_text and not parameters_of([number]) else numbers.real(number)


def load_program(
    path: FilePath,
    /,
    *,
    require: Sequence[FilePath] | FilePath = (),
    argv: Sequence[object] | str = (),
    **settings: Any,
) -> Program:
    """`data` maps names to files or values. Anything else by that name sets a var, as others do."""
    data = settings.pop("data") if isinstance(settings.get("data"), Mapping) else {}
    packages = [require] if isinstance(require, str | os.PathLike) else require
    words = argv.split() if isinstance(argv, str) else argv
    if not isinstance(packages, Sequence) or not all(isinstance(x, str | os.PathLike) for x in packages):
        raise RSAError("require must be a list of folders", 'as in require=["packages/priors"]')
    if not isinstance(words, Sequence):
        raise RSAError("argv must be a list of words", 'as in argv=["--bias", "0.25"]')
    return Program(read_project(path, data, packages, words), settings)


def _number_in(tree: Tree) -> Value:
    """The value of a literal, or of plain arithmetic such as -1/3."""
    if tree.kind in ("unary", "binary") and tree.value in ("+", "-", "*", "/"):
        return (UNARY if tree.kind == "unary" else BINARY)[tree.value](*map(_number_in, tree.parts))
    return tree.value if tree.kind == "literal" and is_finite(tree.value) else numbers.NAN


def _is_structure(tree: Tree) -> bool:
    return tree.kind in ("function", "array", "object")


def _number(name: str, value: object) -> Number:
    try:
        return read(value)
    except NotANumberError as error:
        raise RSAError(f"cannot set {name}: {error.message}", f"give a number, as in {name}=3/2") from None
