"""The numbers at which edits reproduce the results, all sought at once by damped Gauss-Newton steps."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.editable import Editable, EditTrial
from rsa_exact.verifier.observed import Observed
from rsa_exact.verifier.slips import Slip

_STEPS = 40
_NUDGE = 1e-4
_ROUGH = 1e3  # the greatest weight on the way, so that precise cells do not drown the others
_NEAR = 30  # times the slack, within which the largest error is worth making least


def trial_of(slips: Sequence[Slip], numbers: Sequence[float] = ()) -> EditTrial:
    rest = iter(numbers)
    return [(slip, tuple(itertools.islice(rest, slip.count))) for slip in slips]


def digits_of(number: float) -> int:
    """Those that it takes to write, as a decimal or as a fraction."""
    count, fraction = (
        len(repr(number).partition("e")[0].replace(".", "").strip("-0")),
        Fraction(number).limit_denominator(1000),
    )
    return (
        min(count, len(f"{abs(fraction.numerator)}{fraction.denominator}"))
        if float(fraction) == number
        else count
    )


class _Fit:
    """Positive numbers are sought by their logarithms."""

    def __init__(self, slips: Sequence[Slip]) -> None:
        fitted = [slip.edit.fitted for slip in slips if slip.edit.fitted]
        self.slips, self.is_log = slips, np.array([x.is_positive for x in fitted for _ in x.starts[0]])
        self.most = np.array([x.most for x in fitted for _ in x.starts[0]])
        starts = np.array([sum(parts, ()) for parts in itertools.product(*(x.starts for x in fitted))])
        self.points = np.where(self.is_log, np.log(starts), starts)  # those to try next
        self.best, self.misfit, self.radius = self.points[0], np.inf, 3.0 if len(self.is_log) == 1 else 1.0
        self.linear: tuple[Floats, Floats] | None = None  # the slopes and the residuals at the best point
        self.centre: Floats | None = None  # where it may fit

    def numbers(self, points: Floats) -> Tensor:
        return np.minimum(np.where(self.is_log, np.exp(points), points), self.most)

    def start(self, residuals: Floats, weights: Floats) -> bool:
        """From the residuals at the first points."""
        return self._go(self.points[np.square(residuals * np.minimum(weights, _ROUGH)).sum(axis=1).argmin()])

    def advance(self, residuals: Floats, weights: Floats) -> bool:
        """From the residuals at a point and beside it. It says whether to go on."""
        rough, here = np.minimum(weights, _ROUGH), residuals[0]
        if (misfit := np.square(here * rough).sum()) < self.misfit:
            self.radius = min(self.radius * (2 if self.linear else 1), 3)
            self.best, self.misfit = self.points[0], misfit
            slopes, _ = self.linear = (residuals[1:] - here).T / _NUDGE, here
            left = here + slopes @ _solved(slopes, here, rough)
            if abs(left * weights).max() < _NEAR:
                step = _minimax(slopes, here, weights)
                if abs((here + slopes @ step) * weights).max() < 1.2:
                    self.centre = self.best + step
            if np.square(left * rough).sum() > 0.8 * misfit or abs(here * weights).max() < 0.1:
                return False
        else:
            self.radius = abs(self.points[0] - self.best).max() / 3
        if self.linear is None or not self.radius > 0.03:
            return False
        for damping in 10.0 ** np.arange(-10, 0) if len(self.is_log) > 1 else [0]:
            if abs(step := _solved(*self.linear, rough, damping)).max() <= self.radius:
                break
        return self._go(self.best + step / max(1, abs(step).max() / self.radius))

    def _go(self, point: Floats) -> bool:
        self.points = point + _NUDGE * np.eye(len(point) + 1, len(point), -1)
        return True


def fits(
    equations: Editable, observed: Observed, problems: Sequence[Sequence[Slip]]
) -> Iterator[tuple[Sequence[Slip], tuple[float, ...]]]:
    """The slips that can fit, each with the shortest numbers at which they do."""
    every = going = list(map(_Fit, problems))
    for move in [_Fit.start, *[_Fit.advance] * _STEPS]:
        trials = [
            trial_of(fit.slips, numbers) for fit in going for numbers in fit.numbers(fit.points).tolist()
        ]
        rows = (row for batch in equations.predictions(trials) for row in observed.residuals(batch))
        going = [x for x in going if move(x, np.array([next(rows) for _ in x.points]), observed.weights)]
    for fit, centre in [
        (fit, fit.centre) for fit in every if fit.centre is not None and np.isfinite(fit.centre).all()
    ]:
        found = np.minimum(fit.numbers(centre), 1e300).tolist()
        forms = [[float(f"{x:.{count}g}") for x in found] for count in range(1, 18)]
        forms += [[float(Fraction(x).limit_denominator(most)) for x in found] for most in (10, 100, 1000)]
        short = sorted(dict.fromkeys(map(tuple, forms)), key=lambda numbers: sum(map(digits_of, numbers)))
        is_fit = observed.fits(equations.predict([trial_of(fit.slips, numbers) for numbers in short]))
        yield from (
            (fit.slips, numbers) for numbers in itertools.islice(itertools.compress(short, is_fit), 1)
        )


def _solved(slopes: Floats, residuals: Floats, weights: Floats, damping: float = 0) -> Tensor:
    """The step that makes the weighted squares least, if the residuals are linear in it."""
    weighed = slopes * weights[:, None]
    normal = weighed.T @ weighed
    normal += np.diag(np.diag(normal) * 1e-10 + normal.trace() * damping + 1e-300)
    pull = -weighed.T @ (residuals * weights)
    return pull / normal[0] if len(pull) == 1 else np.linalg.solve(normal, pull)


def _minimax(slopes: Floats, residuals: Floats, weights: Floats) -> Tensor:
    """The step that makes the largest weighted residual least, by Lawson's reweighting."""
    shares = np.ones(len(weights))
    for _ in range(30):
        step = _solved(slopes, residuals, weights * np.sqrt(shares))
        errors = abs((residuals + slopes @ step) * weights)
        if errors.max() < 0.8 or np.average(errors**2, weights=shares) > 1.5:
            break
        shares = shares * (errors + 1e-9) / (errors + 1e-9).max()
    return step
