"""The numbers at which edits reproduce the results, all sought at once by damped Gauss-Newton steps."""

from __future__ import annotations

import itertools
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from rsa_exact.algebra.floats import Floats
from rsa_exact.verifier.arrays import Tensor
from rsa_exact.verifier.editable import Editable
from rsa_exact.verifier.observed import Observed
from rsa_exact.verifier.slips import Slip, Trial

_STEPS = 40
_NUDGE = 1e-4
_ROUGH = 1e3  # the greatest weight on the way, so that precise cells do not drown the others
_NEAR = 30  # times the slack, within which the largest error is worth making least

# It yields points, is sent the residuals at them, and returns the point that may fit.
Descent: TypeAlias = Generator[Floats, Floats, Floats | None]


def fits(equations: Editable, observed: Observed, problems: Sequence[Sequence[Slip]]) -> Iterator[Trial]:
    """The slips that can fit, each with the shortest numbers at which they do."""
    every = going = [_Fit(slips, observed.weights) for slips in problems]
    while going:
        trials = [(fit.slips, numbers) for fit in going for numbers in fit.numbers(fit.points).tolist()]
        rows = (row for batch in equations.predictions(trials) for row in observed.residuals(batch))
        going = [fit for fit in going if fit.advance(np.array([next(rows) for _ in fit.points]))]
    for fit in every:
        if fit.centre is not None and np.isfinite(fit.centre).all():
            short = [(fit.slips, numbers) for numbers in _roundings(fit.numbers(fit.centre).tolist())]
            yield from itertools.islice(itertools.compress(short, observed.fits(equations.predict(short))), 1)


def digits_of(number: float) -> int:
    """Those that it takes to write, as a decimal or as a fraction."""
    count = len(repr(number).partition("e")[0].replace(".", "").strip("-0")) or 1
    top, bottom = Fraction(number).limit_denominator(1000).as_integer_ratio()
    return min(count, len(f"{abs(top)}{bottom}")) if top / bottom == number else count


class _Fit:
    """Positive numbers are sought by their logarithms."""

    def __init__(self, slips: Sequence[Slip], weights: Floats) -> None:
        fitted = [slip.edit.fitted for slip in slips if slip.edit.fitted]
        self.slips, self.is_log = slips, np.array([x.is_positive for x in fitted for _ in x.starts[0]])
        self.most = np.array([min(x.most, 1e300) for x in fitted for _ in x.starts[0]])
        starts = np.array([sum(parts, ()) for parts in itertools.product(*(x.starts for x in fitted))])
        # Results level off as alpha grows, so there the best start may lead nowhere.
        tries = 3 if [slip.cause for slip in slips] == ["other-alpha"] else 1
        self.descent = _from_the_best(np.where(self.is_log, np.log(starts), starts), tries, weights)
        self.points = next(self.descent)
        self.centre: Floats | None = None

    def numbers(self, points: Floats) -> Tensor:
        return np.minimum(np.where(self.is_log, np.exp(points), points), self.most)

    def advance(self, residuals: Floats) -> bool:
        """It says whether to go on."""
        try:
            self.points = self.descent.send(residuals)
        except StopIteration as end:
            self.centre = end.value
            return False
        return True


def _from_the_best(starts: Floats, tries: int, weights: Floats) -> Descent:
    misfits = np.square((yield starts) * np.minimum(weights, _ROUGH)).sum(axis=1)
    for start in starts[misfits.argsort(kind="stable")[:tries]]:
        if (centre := (yield from _descent(start, weights))) is not None:
            return centre
    return None


def _descent(point: Floats, weights: Floats) -> Descent:
    """It keeps within a radius of the best point so far, and gives up once a step promises little."""
    rough, nudges = np.minimum(weights, _ROUGH), _NUDGE * np.eye(len(point) + 1, len(point), -1)
    least, radius, centre = np.inf, 1.5 if len(point) == 1 else 0.5, None
    for _ in range(_STEPS):
        residuals = yield point + nudges
        misfit = np.square(residuals[0] * rough).sum()
        # It has gone too far if it is still far off, and nothing moves any more.
        has_overshot = least < np.inf and misfit > 1e3 and np.ptp(residuals, axis=0).max() < 1e-9
        if misfit < least and not has_overshot:
            best, least, radius = point, misfit, min(2 * radius, 3)
            here, slopes = residuals[0], (residuals[1:] - residuals[0]).T / _NUDGE
            left = here + slopes @ _solved(slopes, here, rough)
            if abs(left * weights).max() < _NEAR:
                step = _minimax(slopes, here, weights)
                if abs((here + slopes @ step) * weights).max() < 1.2:
                    is_flat = abs(step).max() > 0.1 and abs(here * weights).max() < 1  # and it fits already
                    centre = best if is_flat else best + step
            if np.square(left * rough).sum() > 0.8 * misfit or abs(here * weights).max() < 0.1:
                break
        elif least == np.inf or not (radius := abs(point - best).max() / 3) > 0.03:
            break
        for damping in 10.0 ** np.arange(-10, 0) if len(point) > 1 else [0]:
            if abs(step := _solved(slopes, here, rough, damping)).max() <= radius:
                break
        point = best + step / max(1, abs(step).max() / radius)
    return centre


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


def _roundings(numbers: Sequence[float]) -> list[tuple[float, ...]]:
    """To each count of digits, and to simple fractions: the shortest first."""
    forms = [[float(f"{x:.{count}g}") for x in numbers] for count in range(1, 18)]
    forms += [[float(Fraction(x).limit_denominator(most)) for x in numbers] for most in (10, 100, 1000)]
    return sorted(dict.fromkeys(map(tuple, forms)), key=lambda form: sum(map(digits_of, form)))
