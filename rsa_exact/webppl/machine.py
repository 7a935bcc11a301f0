"""The state of a running program, and the way in which a random choice interrupts it.

Compiled code runs as plain Python calls. A draw returns a `Choice` in place of a value, and each caller
adds what it has left to do and returns it too. `Infer` then resumes those steps once for each value.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from rsa_exact.algebra.balls import Balls
from rsa_exact.algebra.nodes import ONE
from rsa_exact.distributions.context import Context
from rsa_exact.support.errors import LimitError, RSAError
from rsa_exact.support.quotas import require
from rsa_exact.webppl import quotas
from rsa_exact.webppl.calculators import Amount, FormulaCalculator

Value: TypeAlias = Any  # see values.py
T = TypeVar("T")

_TANK = 250_000  # steps between two looks at the limits
_TABLE = 200_000  # entries in a table that only saves time
_STACK_BYTES = 255 << 20  # on Windows, CPython takes only sizes below 256 MiB


class ProgramError(Exception):
    """An error with the line of the program at which it arose."""

    def __init__(self, error: RSAError, line: int) -> None:
        self.error, self.line = error, line


class OutsideInferError(RSAError):
    @classmethod
    def of(cls, what: str) -> OutsideInferError:
        return cls(f"{what} outside Infer has no exact answer", "move it into a model given to Infer")


class ImpossiblePath(Exception):
    """The path being followed has weight zero."""


class Machine:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.restart(FormulaCalculator())

    def restart(self, calculator: FormulaCalculator) -> None:
        self.calculator = calculator
        self.shown: list[Any] = []
        self.notes: dict[str, None] = {}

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

        self.balls = Balls({})
        self.scored: dict[Any, Any] = {}  # probabilities that formulas may name
        self.keys: dict[Hashable, Any] = {}
        self.parts_of_keys = 0
        self.known: dict[Hashable, Any] = {}  # what was worked out from objects, by their identities

    def know(self, identity: Hashable, fact: object) -> None:
        """The fact must hold on to each object whose id is in the identity."""
        if len(self.known) > _TABLE:
            self.known.clear()
        self.known[identity] = fact

    def mutated(self) -> None:
        self.effects += 1
        self.mutations += 1
        self.known.clear()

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
        if not running().is_inferring:
            raise OutsideInferError.of("a random draw")
        self.values, self.distribution = values, distribution
        self.steps: list[Callable[[Value], Value]] = []

    def then(self, step: Callable[[Value], Value]) -> Choice:
        self.steps.append(step)
        return self


def after(result: Value, step: Callable[[Value], Value]) -> Value:
    """Go on with a call's result, now or once it is drawn."""
    return result.then(step) if type(result) is Choice else step(result)


def settled(result: Value) -> Value:
    """The result of a call that cannot wait for a draw."""
    if type(result) is Choice:
        raise RSAError("a function that sorts or groups makes a random choice", "draw first, with map")
    return result


class _DeepStack:
    """Python's recursion limit is global, so it stays raised while any program runs."""

    lock = threading.Lock()
    users = usual_limit = 0

    @classmethod
    def start(cls, thread: threading.Thread) -> None:
        with cls.lock:
            if not cls.users:
                cls.usual_limit = sys.getrecursionlimit()
                sys.setrecursionlimit(quotas.FRAMES)
            cls.users += 1
            usual_size = threading.stack_size(_STACK_BYTES)
            try:
                thread.start()
            finally:
                threading.stack_size(usual_size)

    @classmethod
    def leave(cls) -> None:
        with cls.lock:
            cls.users -= 1
            if not cls.users:
                sys.setrecursionlimit(cls.usual_limit)


def run_on(machine: Machine, work: Callable[[], T]) -> T:
    """Do the work with this machine running, in a thread whose stack has room for deep recursion."""
    results: list[T] = []
    errors: list[BaseException] = []

    def target() -> None:
        _current.set(machine)
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        finally:
            _DeepStack.leave()

    thread = threading.Thread(target=target, daemon=True)
    _DeepStack.start(thread)
    try:
        thread.join()
    except KeyboardInterrupt:
        machine.is_stopped = True
        thread.join()
        raise
    if errors:
        raise errors.pop()
    return results[0]
