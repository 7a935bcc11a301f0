"""Pieces that cover the range of one parameter, on each of which a function has one sign or one root."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from rsa_exact.algebra.nodes import ONE, ZERO, Number, parameters_of
from rsa_exact.algebra.rewriting import substitute
from rsa_exact.checker.facts import MOST_DIGITS
from rsa_exact.checker.germs import End, Germ
from rsa_exact.checker.rules import MOST_ORDER
from rsa_exact.checker.unproven import UnprovenError
from rsa_exact.prover.argument import Argument
from rsa_exact.prover.charts.chart import SignChart, Stretch
from rsa_exact.prover.charts.ends import ends_of, position
from rsa_exact.prover.charts.roots import Crossing, Root
from rsa_exact.prover.charts.series import BallFunction, GermFunction, NumberFunction
from rsa_exact.prover.points import sign_of, simplest
from rsa_exact.query.conditions import NOUGHT
from rsa_exact.support import progress
from rsa_exact.support.deadline import OutOfTimeError
from rsa_exact.support.errors import LimitError

_MOST_BOXES = 6_000
_FAR = 1  # from here on, the expansion at infinity is tried before Taylor's
_WIDE = 4  # a range that reaches this far out is worth that expansion
_END_DIGITS = 60
_DOUBLINGS = [*range(14), 16, 20, 26, 32, 48, 64, 128, 400]


class Piece(NamedTuple):
    lower: fmpq | None
    upper: fmpq | None
    sign: int | None  # just above its lower end
    method: Any = None  # how the checker can confirm the sign
    root: Root | None = None  # inside it, if the sign changes


class _ExactRootError(Exception):
    pass


class ChartMaker:
    def __init__(self, argument: Argument, number: Number) -> None:
        self.argument, self.number = argument, number
        (self.name,) = parameters_of([number])
        self.function = NumberFunction(number, argument.deadline)
        self.germs: dict[End, Germ | None] = {}
        self.far: dict[int, GermFunction] = {}
        self.far_pays_from = ZERO  # where Taylor's enclosure does better, it goes on alone for a while
        self.exact_roots: list[fmpq] = []
        self.boxes = 0
        self.pieces = self._range(*argument.case.box[self.name])

    def chart(self) -> SignChart:
        stretches: list[Stretch] = []
        roots: list[Root] = []
        start, sign = None, self.pieces[0].sign
        for piece in self.pieces:
            if piece.lower is not None and (piece.lower in self.exact_roots or piece.sign != sign):
                mark = Root(piece.lower, piece.lower)
                roots += [mark] * (piece.lower in self.exact_roots)
                stretches.append(Stretch(start, mark, sign))
                start, sign = mark, piece.sign
            if piece.root and sign:
                roots.append(piece.root)
                stretches.append(Stretch(start, piece.root, sign))
                start, sign = piece.root, -sign
        return SignChart([*stretches, Stretch(start, None, sign)], roots)

    def certify(self) -> bool:
        """Put the pieces to the checker, cutting those on which its enclosures are too wide."""
        progress.report("checking the proof")
        pending, accepted = self.pieces[::-1], []
        while pending:
            piece = pending.pop()
            if self._confirm(piece.lower, piece.upper, piece.method):
                accepted.append(piece)
            elif piece.lower is None or piece.upper is None or len(accepted) + len(pending) > 2 * _MOST_BOXES:
                return False
            else:
                middle = _cut(piece.lower, piece.upper)
                pending += [piece._replace(lower=middle), piece._replace(upper=middle)]
        self.pieces = accepted
        data = [[str(piece.upper), piece.method] for piece in accepted[:-1]] + [[None, accepted[-1].method]]
        return self.argument.propose(self.number, self.chart().signs, "pieces", lambda: data)

    def _range(self, lower: fmpq | None, upper: fmpq | None) -> list[Piece]:
        finite = [end for end in (lower, upper) if end is not None]
        beyond = 2 + sum((fmpq(abs(end).ceil()) for end in finite), ZERO)
        near = 4 / (finite[1] - finite[0]) if len(finite) == 2 else ONE
        starts = [beyond if end is None else near for end in (lower, upper)]
        first, last = map(self._end, ends_of(lower, upper), starts)
        start, stop = first[0].upper if first else lower, last[0].lower if last else upper
        assert start is not None and stop is not None
        try:
            return [*first, *self._middle(start, stop), *last]
        except _ExactRootError as found:  # it touches 0 there, so expand on both sides
            (point,) = found.args
            self.exact_roots.append(point)
            return self._range(lower, point) + self._range(point, upper)

    def _end(self, end: End, start: fmpq) -> list[Piece]:
        """A piece that reaches the end. None is needed where the function is smooth and not 0 there."""
        progress.report(f"expanding at an end of {self.name}'s range")
        if end.point is None or end.point * end.side < -_WIDE:
            self._expand_at_infinity(end.side if end.point is None else -end.side)
        zeros = None
        if end.point is not None:
            zeros = (self._far(end.point, end.point) or self.function).zeros(end.point, MOST_ORDER - 1)
        if zeros == 0:
            return []

        def piece(t: fmpq, **method: int) -> Piece:
            is_lower = (end.side > 0) == (end.point is not None)
            lower, upper = (end.point, position(end, t)) if is_lower else (position(end, t), end.point)
            near = str(end.point) if end.point is not None else "inf" if end.side > 0 else "-inf"
            return Piece(lower, upper, None, {"near": near, **method})

        with suppress(OutOfTimeError):
            for method in self._methods(end, zeros):
                for found in (piece(start * 2**doublings, **method) for doublings in _DOUBLINGS):
                    if sign := self._confirm(found.lower, found.upper, found.method):
                        return [found._replace(sign=sign)]
        return [piece(start * 16)]

    def _methods(self, end: End, zeros: int | None) -> Iterator[dict[str, int]]:
        """Taylor's expansion where the function is smooth, and else the exact one."""
        vanishes = False
        with suppress(UnprovenError, LimitError, RecursionError):
            if zeros and end.point is not None:
                vanishes = self.argument.kernel.vanishes(self.number, end.point, zeros)
        if zeros and vanishes:
            yield {"zeros": zeros, "order": min(zeros + 3, MOST_ORDER), "digits": _END_DIGITS}
        if self._germ(end):
            yield {}

    def _germ(self, end: End) -> Germ | None:
        if end not in self.germs:
            self.germs[end] = None
            with suppress(UnprovenError, RecursionError, OutOfTimeError):
                self.germs[end] = self.argument.kernel.germ(self.number, end)
        return self.germs[end]

    def _expand_at_infinity(self, side: int) -> None:
        if (germ := self._germ(End(None, side))) and germ.coefficient:
            self.far[side] = GermFunction(germ, side, self.argument.deadline)

    def _middle(self, start: fmpq, stop: fmpq) -> Iterator[Piece]:
        pending = [(start, stop)]
        while pending:
            lower, upper = pending.pop()
            self.boxes += 1
            progress.report(f"enclosing on interval {self.boxes}")
            try:
                piece = self._box(lower, upper)
                middle = None if piece else self._split(lower, upper)
            except OutOfTimeError:
                self.boxes, piece, middle = _MOST_BOXES, None, None
            if self.boxes >= _MOST_BOXES:
                yield Piece(lower, stop, None)
                return
            if middle is None:
                yield piece or Piece(lower, upper, None)
            else:
                pending += [(middle, upper), (lower, middle)]

    def _box(self, lower: fmpq, upper: fmpq) -> Piece | None:
        far = self._far(lower, upper) if not 0 < lower < self.far_pays_from else None
        near = {"near": "inf" if lower > 0 else "-inf"}
        if far and (sign := self._confirm(lower, upper, near)):
            return Piece(lower, upper, sign, near)
        if lower * upper > 0 and not fmpq(1, 4) <= lower / upper <= 4:
            return None
        for function in filter(None, (self.function, far)):
            shape = function.shape(lower, upper)
            if shape.sign and function is far:
                return Piece(lower, upper, shape.sign, near)
            if shape.sign:
                self.far_pays_from = upper * fmpq(9, 8) if far else self.far_pays_from
                digits = min(MOST_DIGITS, shape.bits * 3 // 10)
                return Piece(lower, upper, shape.sign, {"order": shape.order, "digits": digits})
            if shape.slope:
                sign = sign_of(function.value(lower))
                if sign * sign_of(function.value(upper)) < 0:
                    root = Root(lower, upper, Crossing(function, sign, self._is_zero))
                    return Piece(lower, upper, sign, root=root)
        return None

    def _far(self, lower: fmpq, upper: fmpq) -> BallFunction | None:
        return self.far.get(1) if lower >= _FAR else self.far.get(-1) if upper <= -_FAR else None

    def _split(self, lower: fmpq, upper: fmpq) -> fmpq | None:
        """A point at which the sign shows, or None if the box is too narrow to go on."""
        width, size, function = (
            upper - lower,
            max(abs(lower), abs(upper)),
            self._far(lower, upper) or self.function,
        )
        if width * 2**10 < size or lower < 0 < upper:
            point = simplest(lower, upper)
            if (
                width * point.q**2 < fmpq(1, 100)
                and not sign_of(function.value(point))
                and self._is_zero(point)
            ):
                raise _ExactRootError(point)
        if width * 2**120 < size or width * 10**400 < 1:
            return None
        points = (_cut(lower, upper), lower + width * fmpq(37, 101), lower + width * fmpq(61, 103))
        return next((point for point in points if sign_of(function.value(point))), None)

    def _confirm(self, lower: fmpq | None, upper: fmpq | None, method: Any) -> int:
        try:
            return self.argument.kernel.piece(self.number, lower, upper, method)
        except UnprovenError:
            return 0

    def _is_zero(self, point: fmpq) -> bool:
        return self.argument.signs(substitute([self.number], {self.name: point})[0]) == NOUGHT


def _cut(lower: fmpq, upper: fmpq) -> fmpq:
    """A simple fraction near the middle, which is the geometric one if the ends are far apart."""
    if upper < 0:
        return -_cut(-upper, -lower)
    if lower > 0 and upper > 8 * lower:
        middle = lower * 2 ** ((upper / lower).floor().bit_length() // 2)
        return simplest(middle * fmpq(9, 10), middle * fmpq(11, 10))
    return simplest(lower + (upper - lower) * fmpq(2, 5), lower + (upper - lower) * fmpq(3, 5))
