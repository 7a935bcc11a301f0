"""Certified floats and decimals of a System: in doubles, then long doubles, then balls, as its cells need."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from flint import arb, fmpq, fmpz

from rsa_exact.algebra.balls import precision
from rsa_exact.algebra.decimals import round_ball, spell
from rsa_exact.algebra.floats import TOLERANCE, Floats, certain_float
from rsa_exact.algebra.literals import read_float
from rsa_exact.algebra.rewriting import Substitution
from rsa_exact.distributions.labels import Values, label_key
from rsa_exact.equations.cellwise import InBalls
from rsa_exact.equations.floats import DOUBLE, Bounded, FloatProgram, Known
from rsa_exact.equations.language import Leaf, Quantity, walk
from rsa_exact.equations.logspace import Lowering
from rsa_exact.equations.system import System

_KINDS: list[Any] = [np.float64, np.longdouble] if np.finfo(np.longdouble).eps < DOUBLE else [np.float64]
_DEEP = 24  # agents, past which the bound on floats' errors is too wide: it grows fourfold a level
_BATCH = 500_000  # cells x points that are worked out together
_FEW = 8  # points that are not worth another try in floats
_MOST_BITS = 1 << 16


class Logs(NamedTuple):
    """For each point and row, the number is sign * exp(log), and `log` is within `error` of the truth."""

    sign: Any
    log: Any
    error: Any


class Workspace:
    """What the answers of one model share: its agents in log space, and those that have been worked out."""

    def __init__(self, signed: set[str]) -> None:
        self.lowering, self.lock = Lowering(signed), threading.Lock()
        self.known: Known = {}


class Numerics:
    """`order` picks the System's rows, where those of a Distribution are in another."""

    def __init__(self, system: System, workspace: Workspace | None = None, order: Any = slice(None)) -> None:
        self.system, self.parameters, self._order = system, system.parameters, order
        self.workspace = workspace or Workspace(system.context.signed())
        self._programs: dict[Any, _RowsInFloats] = {}

    def count_given(self) -> int:
        return self.system.count_given()

    def marginal(self, values: Mapping[str, Values]) -> Self:
        system, ranks = self.system.marginal(list(values)), []
        for axis in system.axes:
            positions = [values[axis.name].positions.get(label_key(label), -1) for label in axis.labels]
            ranks.append(np.array(positions)[system.places([axis])])
        return type(self)(system, self.workspace, np.lexsort(ranks[::-1]))

    def substituted(self, substitution: Substitution) -> Self:
        return type(self)(self.system.substituted(substitution), order=self._order)

    def is_quicker(self, points: int) -> bool:
        """Than the exact graph, which pays over many points if it is deep or its speakers share rows."""
        return points <= _FEW or not (len(self._agents) > _DEEP or self._shares_rows)

    def floats(self, at: Mapping[str, Floats], points: int, tolerance: float = TOLERANCE) -> Floats:
        """A row for each point, within this relative error. It is NaN where a number cannot be settled."""
        table = np.empty((points, self.system.size))
        batch = max(1, _BATCH // self._largest)
        for start in range(0, points, batch):
            part = {name: at[name][start : start + batch] for name in self.parameters}
            self._fill(table[start : start + batch], part, tolerance)
        return table

    def decimals(self, digits: int) -> list[str | None]:
        """Each number correctly rounded. A tie or a hidden zero is None, since only algebra can tell it."""
        found: list[str | None] = [None] * self.system.size
        pending = np.arange(len(found))
        for logs in self._in_floats({}) if digits < 15 else ():
            sign, log, error = (np.broadcast_to(x, (1, len(found)))[0, pending] for x in logs)
            is_sure, spelled = _rounded(sign, log, error, digits)
            for row, text in zip(pending[is_sure].tolist(), spelled):
                found[row] = text
            if not len(pending := pending[~is_sure]):
                return found
        rows, wanted = pending.tolist(), digits * 10 // 3 + 48
        for balls in self.balls({}, wanted):
            for row in rows:
                rounded = (fmpz(0), 0) if balls[row].is_zero() else round_ball(balls[row], digits)
                found[row] = spell(*rounded) if rounded else None
            rows = [row for row in rows if found[row] is None and not _is_narrow(balls[row], 3 * wanted)]
            if not rows:
                break
        return found

    def balls(self, at: Mapping[str, fmpq], bits: int) -> Iterator[list[arb]]:
        """A ball for each row, at rising precisions. Each list is yielded inside its `precision`."""
        system, wanted, most = self.system, bits, max(_MOST_BITS, 8 * bits)
        while bits <= most:
            with precision(bits):
                interpreter = InBalls(at)
                if bits < most and (needed := self._bits_needed(interpreter, bits)):
                    bits = min(wanted + needed, most)
                    continue
                yield interpreter.rows(system.answer, system.places(system.answer.axes)[self._order])
            bits *= 4 if bits < 4096 else 2

    def _bits_needed(self, interpreter: InBalls, bits: int) -> int | None:
        """What a deep recursion will lose, once its first agents show that this is nearly all the bits."""
        for done in range(_DEEP, len(self._agents), _DEEP):
            kept = min(ball.rel_accuracy_bits() for ball in interpreter(self._agents[done]).distinct)
            lost = (bits - max(kept, 0)) * len(self._agents) // done  # each level loses about as much
            if lost > bits - 16:
                return max(lost * 5 // 4, bits * 3 // 2)
        return None

    def _fill(self, table: Floats, at: Mapping[str, Floats], tolerance: float) -> None:
        """Where floats fall short, the points are halved until a few are left for balls."""
        for sign, log, error in self._in_floats(at):
            if (error if isinstance(error, float) else error.max()) + 8 * DOUBLE <= 0.99 * tolerance:
                with np.errstate(all="ignore"):
                    table[:] = sign * np.exp(log)
                return
        if len(table) > _FEW:
            for half in (slice(len(table) // 2), slice(len(table) // 2, None)):
                self._fill(table[half], {name: values[half] for name, values in at.items()}, tolerance)
            return
        for point, row in enumerate(table):
            for balls in self.balls({name: read_float(values[point]) for name, values in at.items()}, 96):
                row[:] = list(map(certain_float, balls))
                if not np.isnan(row).any():
                    break

    def _in_floats(self, at: Mapping[str, Floats]) -> Iterator[Logs]:
        for kind in _KINDS if len(self._agents) <= _DEEP else []:
            if kind not in self._programs:
                self._programs[kind] = _RowsInFloats(self.system, self._order, kind, self.workspace)
            yield self._programs[kind](at)

    @cached_property
    def _steps(self) -> list[Quantity]:
        return walk([self.system.answer])

    @cached_property
    def _largest(self) -> int:
        return max(step.size for step in self._steps)

    @cached_property
    def _agents(self) -> list[Quantity]:
        return [step for step in self._steps if step.op == "named"]

    @cached_property
    def _shares_rows(self) -> bool:
        """A few utterances that are only true or false leave few kinds of world."""
        meanings = [step for step in self._steps if isinstance(step, Leaf) and step.part == "meaning"]
        return any(2 ** len(m.axes[0]) < max(map(len, m.axes)) and len(m.numbers) == 2 for m in meanings)


class _RowsInFloats:
    """A System's rows in one kind of float."""

    def __init__(self, system: System, order: Any, kind: Any, workspace: Workspace) -> None:
        with workspace.lock:
            form = workspace.lowering.form(system.answer)
            roots = [form.log or workspace.lowering.zero, *([form.factor] if form.factor else [])]
            self._program = FloatProgram(roots, kind, workspace.known)
        self._places = [(root.size, system.places(root.axes)[order]) for root in roots]

    def __call__(self, at: Mapping[str, Floats]) -> Logs:
        logs, *factors = [
            Bounded(x.cells.reshape(-1, size).take(rows, 1), x.size, x.error)
            for x, (size, rows) in zip(self._program(at), self._places)
        ]
        if not factors:
            return Logs(1, logs.cells, logs.error)
        (factor,), unit = factors, self._program.unit
        with np.errstate(all="ignore"):
            log = logs.cells + np.log(sizes := abs(factor.cells))
            error = logs.error + 2 * factor.error / sizes + 8 * unit * (logs.size + abs(log))
        return Logs(np.sign(factor.cells), log, np.where(logs.cells == -np.inf, logs.error, error))


def _rounded(sign: Any, log: Any, error: Any, digits: int) -> tuple[Any, list[str]]:
    """Which numbers are clear of every tie, and how those round."""
    with np.errstate(all="ignore"):
        unit, ten = np.finfo(log.dtype).eps, np.log(log.dtype.type(10))
        is_zero = (log == -np.inf) & (error < 1)
        exponent = np.floor(log / ten)
        scaled = np.exp(log - (exponent - (digits - 1)) * ten)
        slack = 1.1 * scaled * (error + 4 * unit * (abs(log) + 3 * digits + 2))
        nearest = np.rint(scaled)
        # Just under a power of ten the grid is ten times as fine, so the slack must be small too.
        is_sure = is_zero | ((abs(scaled - nearest) + slack < 0.5) & (slack < 0.02))
    carried = nearest >= 10**digits
    mantissas = np.where(is_zero, 0, sign * np.where(carried, nearest / 10, nearest))[is_sure]
    exponents = np.where(is_zero, 0, exponent + carried)[is_sure]
    return is_sure, list(map(spell, mantissas.astype(np.int64).tolist(), exponents.astype(np.int64).tolist()))


def _is_narrow(ball: arb, bits: int) -> bool:
    """Whether more precision is unlikely to help: it is on a tie, or it is about 0 and tiny."""
    return bool(ball.rel_accuracy_bits() > bits or (0 in ball and ball.rad() < arb(2) ** -(8 * bits)))
