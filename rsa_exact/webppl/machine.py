"""The state of a running program, and the way in which a random choice interrupts it.

Compiled code runs as plain Python calls. A draw returns a `Choice` in place of a value, and each caller
adds what it has left to do and returns it too. `Infer` then resumes those steps once for each value.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from random import Random
from types import FrameType
from typing import Any, TypeAlias, TypeVar

from rsa_exact.algebra.balls import Balls
from rsa_exact.algebra.nodes import ONE
from rsa_exact.distributions.context import Context
from rsa_exact.support.errors import LimitError, RSAError
from rsa_exact.support.quotas import require
from rsa_exact.webppl import quotas
from rsa_exact.webppl.calculators import Amount, FormulaCalculator
from rsa_exact.webppl.project import Project

Value: TypeAlias = Any  # see values.py
Procedure = Callable[..., Value]
T = TypeVar("T")

FILE = "<webppl>"  # of compiled code
UNDEFINED = "undefined "  # in it, begins the symbol for a name that nothing sets
_TANK = 250_000  # steps between two looks at the limits
_TABLE = 200_000  # entries in a table that only saves time
_STACK_BYTES = 255 << 20  # on Windows, CPython takes only sizes below 256 MiB


class ProgramError(Exception):
    """An error with the line of the program at which it arose."""

    def __init__(self, error: RSAError, line: int) -> None:
        self.error, self.line = error, line


class OutsideInferError(RSAError):
    """Something random has happened where no Infer follows it."""


def outside_infer(what: str = "a random draw") -> OutsideInferError:
    return OutsideInferError(
        f"{what} outside Infer has no exact answer", "move it into a model given to Infer"
    )


def stray_draw(line: int) -> ProgramError:
    return ProgramError(outside_infer(), line)


class ImpossiblePath(Exception):
    """The path being followed has weight zero."""


class Machine:
    def __init__(self, context: Context, project: Project, strings: set[str]) -> None:
        self.context, self.project = context, project
        self.strings = strings  # that the program and its data have
        self.restart(FormulaCalculator())

    def restart(self, calculator: FormulaCalculator) -> None:
        self.calculator = calculator
        self.shown: list[Any] = []
        self.notes: dict[tuple[str, int], None] = {}  # each with its line, or 0
        self.unwritten: set[str] = set()  # files that the program meant to write

        # At the top level a draw gets a stand-in, and whatever rests on it is not shown.
        self.stand_ins: Random | None = None
        self.draws = 0
        self.drawn_at = 0  # the line of a draw that the values at hand may rest on

        # The path being followed. Its two dicts are replaced, never changed, so paths can share them.
        self.is_inferring = False
        self.weight: Amount = ONE  # of the factors since the last choice
        self.store: dict[str, Value] = {}
        self.remembered: dict[Hashable, Value] = {}  # by `mem`

        # A call during which these stand still can be replaced by its result.
        self.factors = self.effects = 0
        self.mutations = 0

        self.fuel = _TANK
        self.paths = self.steps = 0
        self.is_stopped = False
        self._last_progress = 0, 0

        self.floats: dict[int, tuple[Any, float]] = {}  # see drift.py
        self.room_for_floats = 0
        self.balls = Balls({})
        self.scored: dict[Any, Any] = {}  # probabilities that formulas may name
        self.keys: dict[Hashable, Any] = {}  # see keys.py
        self.keyed: dict[Hashable, tuple[Hashable, Value]] = {}  # the keys of recent values, by identity
        self.parts_of_keys = 0
        self.has_doubts = False  # whether any key has one
        self.known: dict[Hashable, Any] = {}  # what was worked out from objects, by their identities

    def note(self, text: str, line: int = 0) -> None:
        self.notes[text, line] = None

    def know(self, identity: Hashable, fact: object) -> None:
        """The fact must hold on to each object whose id is in the identity."""
        if len(self.known) > _TABLE:
            self.known.clear()
        self.known[identity] = fact

    def recalled(self, work: Callable[[Value], T], subject: Value, identity: Hashable) -> T:
        """work(subject), done once for each identity. The subject is kept, so its ids may be in that."""
        known: tuple[T, Value] | None = self.known.get((work, identity))
        if not known:
            self.know((work, identity), known := (work(subject), subject))
        return known[0]

    def mutated(self) -> None:
        self.effects += 1
        self.mutations += 1
        self.known.clear()
        self.keyed.clear()

    def spend(self, steps: int) -> None:
        self.fuel -= steps
        if self.fuel < 0:
            self.refuel()

    def allocate(self, length: int) -> None:
        require(length, quotas.LENGTH, "the length of an array or a string", "use a smaller one")
        self.spend(1 + length // 8)

    def refuel(self) -> None:
        if self.is_stopped:
            raise LimitError("the run was interrupted")
        self.steps += _TANK - self.fuel
        self.fuel = _TANK
        if self.paths != self._last_progress[0]:
            self._last_progress = self.paths, self.steps
        hint = "look for a recursion that does not end, or cache the function that is called most"
        require(self.steps - self._last_progress[1], quotas.STEPS, "steps without a random choice", hint)
        require(self.steps, quotas.ALL_STEPS, "steps", hint)
        require(self.paths, quotas.ALL_PATHS, "paths of all Infers together", hint)


_current: ContextVar[Machine] = ContextVar("machine")
running = _current.get


class Choice:
    """A draw that waits for its value. Without a distribution, the values are equally likely."""

    __slots__ = ("distribution", "steps", "values")

    def __init__(self, values: Sequence[Value], distribution: Any = None) -> None:
        self.values, self.distribution = values, distribution
        self.steps: list[Callable[[Value], Value]] = []

    def then(self, step: Callable[[Value], Value]) -> Choice:
        self.steps.append(step)
        return self


def choose(values: Sequence[Value], distribution: Any = None) -> Value:
    if running().is_inferring:
        return Choice(values, distribution)
    return stand_in(
        [v for v, weight in zip(values, distribution.weights) if weight] if distribution else values
    )


def stand_in(values: Sequence[Value]) -> Value:
    """For a draw outside Infer, so that the rest of the program can run."""
    if not (machine := running()).stand_ins:
        raise outside_infer()
    machine.effects += 1
    machine.draws += 1
    machine.drawn_at = machine.drawn_at or current_line()
    machine.note(
        "a draw outside Infer has no exact value, so what rests on it is not shown", machine.drawn_at
    )
    return machine.stand_ins.choice(values)


def current_line() -> int:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != FILE:
        frame = frame.f_back
    return frame.f_lineno if frame else 0


def after(result: Value, step: Callable[[Value], Value]) -> Value:
    """Go on with a call's result, now or once it is drawn."""
    return result.then(step) if type(result) is Choice else step(result)


def settled(result: Value) -> Value:
    """The result of a call that cannot wait for a draw."""
    if type(result) is Choice:
        raise RSAError("a function that sorts or groups makes a random choice", "draw first, with map")
    return result


def run_on(machine: Machine, work: Callable[[], T]) -> T:
    """Do the work with this machine running, in a thread whose stack has room for deep recursion.

    Python's limit on recursion is global, so callers must take turns.
    """
    results: list[T] = []
    errors: list[BaseException] = []

    def target() -> None:
        _current.set(machine)
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=target, daemon=True)
    usual_limit, usual_size = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(quotas.FRAMES)
    try:
        try:
            thread.start()
        finally:
            threading.stack_size(usual_size)
        thread.join()
    except KeyboardInterrupt:
        machine.is_stopped = True
        thread.join()
        raise
    finally:
        sys.setrecursionlimit(usual_limit)
    if errors:
        raise errors.pop()
    return results[0]
