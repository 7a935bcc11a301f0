"""Which mistakes, alone or in pairs, reproduce all of the results."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rsa_exact.algebra.nodes import ZERO
from rsa_exact.distributions.labels import label_text
from rsa_exact.model.model import Model
from rsa_exact.query.answers import evaluate
from rsa_exact.query.syntax import Agent, Expression, Item, Word
from rsa_exact.support import progress
from rsa_exact.support.errors import RSAError
from rsa_exact.verifier.candidates import LARGE, mistakes_for, variants, work
from rsa_exact.verifier.comparison import Comparison
from rsa_exact.verifier.fitting import Curve, Fit
from rsa_exact.verifier.mistakes import ALPHA, EPSILON, Mistake
from rsa_exact.verifier.report import Explanation, correct_digits
from rsa_exact.verifier.symptoms import SYMPTOMS, Observed, Symptom, transposed
from rsa_exact.verifier.variants import Variant

PAIR_CELLS = 60_000  # pairs of mistakes are derived until they have filled so many cells
FEWEST_PAIRS = 20
VAST = 20_000  # past so much work, with no row to try first, a slow mistake is tried in one form, and alone
_SLOW = ("other-alpha", "exp-meaning", "missing-log", "other-depth", "epsilon")  # to derive, in rising order
_PROBED = 200  # in a table of more cells, one row is tried first
_CONCLUSIVE = 10  # digits of agreement, past which a fitted value is no coincidence
_EXAMPLES = {ALPHA: ("0.7", "2.3"), EPSILON: ("1e-10",)}  # values at which a right result is put to the test
_DOUBT = {"other-depth": 0.1, "permuted": 0.5, "sampling-noise": 2}  # a fitted value adds its digits


class Undone(NamedTuple):
    symptoms: Sequence[Symptom]
    observed: Observed


class Trial:
    """One variant, derived no further than the results require."""

    def __init__(self, diagnosis: Diagnosis, mistakes: Sequence[Mistake], variant: Variant) -> None:
        self.diagnosis, self.mistakes, self.variant = diagnosis, mistakes, variant
        self.frame = diagnosis.frame

    @cached_property
    def whole(self) -> Curve | None:
        return self._curve(self.variant.expression, slice(None))

    @cached_property
    def probe(self) -> Curve | None:
        """The row with the most to tell, which is quicker to derive than the table."""
        frame, agent, row = self.frame, self.variant.expression, self.diagnosis.telling_row
        if row is None or not isinstance(agent, Agent):
            return None
        labels = [label_text(frame.axes[name][at]) for name, at in zip(frame.given, [*frame.rows][row])]
        only = [Item(Word(name, False), "=", Word(label, True)) for name, label in zip(frame.given, labels)]
        width = frame.shape[1]
        return self._curve(agent._replace(given=(*agent.given, *only)), slice(row * width, (row + 1) * width))

    def explanation(self, symptoms: Sequence[Symptom], observed: Observed) -> Explanation | None:
        is_usual = self.variant.evaluate is evaluate
        if observed.is_normalised != is_usual and (is_usual or self.diagnosis.telling_row is not None):
            return None
        with suppress(RSAError):
            if self.mistakes and self.probe and self.probe.fit(observed) is None:
                return None
            if self.whole and (fit := self.whole.fit(observed)) is not None:
                return self._explained(symptoms, observed, self.whole, fit)
        return None

    def _explained(
        self, symptoms: Sequence[Symptom], observed: Observed, curve: Curve, fit: Fit
    ) -> Explanation | None:
        causes: list[Mistake | Symptom] = [*self.mistakes, *symptoms]
        digits = sum(len(text.partition("e")[0].replace(".", "").strip("0")) or 1 for text in fit.values())
        is_alpha_alone = [cause.name for cause in causes] == ["other-alpha"]
        if digits > 3 and self.diagnosis.freedom <= len(fit) and not is_alpha_alone:
            return None  # a free value can be made to fit any one number
        values, expected = observed.values.ravel(), curve.values(fit)
        errors = abs(np.sort(values) - np.sort(expected) if observed.is_shuffled else values - expected)
        counted = np.isfinite(observed.slack.ravel())
        settings = {name.removeprefix("fitted_"): text for name, text in fit.items()}
        details = [*(f"{n} = {text}" for n, text in settings.items()), self.variant.detail, observed.detail]
        doubt = digits + sum(_DOUBT.get(cause.name, 0) for cause in causes) + bool(self.variant.detail) / 20
        if observed.samples is not None:
            doubt += float(observed.misfit(expected, curve.cells))
        return Explanation(
            "+".join(sorted(cause.name for cause in causes)),
            ", with ".join(cause.story for cause in causes),
            ", ".join(filter(None, details)),
            "; ".join(cause.fix for cause in causes),
            correct_digits(errors[counted].max(), abs(expected).max()) if counted.any() else 0,
            settings,
            doubt,
        )

    def _curve(self, expression: Expression, cells: slice) -> Curve | None:
        progress.report(f"trying {'+'.join(mistake.name for mistake in self.mistakes)}")
        try:
            answer = self.variant.evaluate(self.variant.source, expression) if self.mistakes else None
        except RSAError:  # this mistake cannot be made in this model
            return None
        if answer and (answer.names != self.frame.names or set(answer.parameters) - _EXAMPLES.keys()):
            return None
        return Curve([number or ZERO for number in self.frame.numbers(answer)[cells]], cells)


class Diagnosis:
    def __init__(self, comparison: Comparison, is_thorough: bool) -> None:
        self.frame, self.observed = comparison.frame, Observed.of(comparison)
        self.mistakes = mistakes_for(self.frame)
        self.is_large = work(self.frame) > LARGE and not is_thorough
        self.is_vast = self.is_large and work(self.frame) > VAST and self.telling_row is None
        self.allowed = np.inf if is_thorough else max(PAIR_CELLS // work(self.frame), FEWEST_PAIRS)

    @cached_property
    def telling_row(self) -> int | None:
        rows, size = self.observed.values, self.observed.values.size
        if len(rows) == 1 or size <= _PROBED or not isinstance(self.frame.source, Model):
            return None
        return int(np.argmax([len(np.unique(row)) for row in rows]))

    @cached_property
    def freedom(self) -> int:
        """About how many of the results are independent."""
        rows = {tuple(sorted(set(row[np.isfinite(row)]) - {0})) for row in self.observed.values}
        return sum(max(len(row) - self.frame.is_distribution, 0) for row in rows)

    def explanations(self) -> list[Explanation]:
        """Simplest first. Pairs are given only where no single cause fits."""
        with np.errstate(all="ignore"):
            plain = [Undone([], self.observed)]
            undone = _undone(plain)
            exact = list(self._trials([]))
            usual, *rarer = _turns(self._trials([mistake]) for mistake in self.mistakes)
            rare = list(itertools.chain(*rarer))
            found = [*_explaining(usual, plain), *_explaining(exact, undone)]
            if not (self.is_large and _settles(found, _CONCLUSIVE)):
                found += _explaining(rare, plain)
            found = _ranked(found)
            if found and found[0].cause != "sampling-noise":
                return found
            # Almost any short decimals are counts out of something, so two exact causes are the better story.
            pairs = [*_explaining(exact, _undone(undone)), *_explaining([*usual, *rare], undone)]
            pairs = [pair for pair in pairs if not found or "sampling-noise" not in pair.cause]
            if not _settles(pairs) and not (found and self.is_large):
                pairs += self._pairs(plain, is_brief=bool(found))
            return _ranked(pair for pair in pairs if not found or pair.doubt < found[0].doubt) or found

    def hidden(self) -> list[str]:
        """The mistakes that would have given these same results, which are right."""

        def is_hidden(trial: Trial) -> bool:
            curve = trial.whole
            if curve is None:
                return False
            fits = [dict(zip(curve.parameters, values)) for values in _examples(curve)]
            with suppress(RSAError):
                return all(curve.matches(self.observed, fit) for fit in fits)
            return False

        with np.errstate(all="ignore"):
            firsts = [trial for m in self.mistakes for trial in itertools.islice(self._trials([m]), 1)]
            names = [trial.mistakes[0].name for trial in firsts if is_hidden(trial)]
            turned = [Undone([], observed) for observed in transposed(self.observed)]
            return names + ["transposed"] * any(_explaining(self._trials([]), turned))

    def _trials(self, mistakes: Sequence[Mistake]) -> Iterator[Trial]:
        forms = variants(self.frame, mistakes)
        if self.is_vast and any(mistake.name in _SLOW for mistake in mistakes):
            forms = itertools.islice(forms, 1 if len(mistakes) == 1 else 0)
        return (Trial(self, mistakes, variant) for variant in forms)

    def _pairs(self, plain: Sequence[Undone], is_brief: bool) -> list[Explanation]:
        """Each pair's usual form, the quickest first, and its rarer forms only if none of those fits."""
        pairs = sorted(
            itertools.combinations(self.mistakes, 2),
            key=lambda pair: sum(2 ** _SLOW.index(m.name) for m in pair if m.name in _SLOW),
        )
        found: list[Explanation] = []
        for trials in _turns(map(self._trials, pairs)):
            for trial in trials:
                self.allowed -= 1
                if self.allowed < 0 or (self.is_large and _settles(found, _CONCLUSIVE)):
                    return found
                found += _explaining([trial], plain)
            if is_brief or any(pair.doubt < 3 for pair in found):
                break
        return found

    @property
    def is_cut_short(self) -> bool:
        return self.allowed < 0 or self.is_vast


def _turns(forms: Iterable[Iterator[Trial]]) -> Iterator[list[Trial]]:
    """The first form of each mistake, then the second, and so on."""
    yield from ([trial for trial in turn if trial] for turn in itertools.zip_longest(*forms, [None]))


def _settles(explanations: Iterable[Explanation], digits: float = np.inf) -> bool:
    """Whether one of them needs no fitted value, shuffle or noise, or else agrees to so many digits."""
    return any(e.doubt < _DOUBT["permuted"] or e.digits >= digits for e in explanations)


def _examples(curve: Curve) -> Iterator[tuple[str, ...]]:
    return itertools.product(*(_EXAMPLES[name] for name in curve.parameters))


def _undone(readings: Iterable[Undone]) -> list[Undone]:
    """Each reading with one more symptom undone."""
    return [
        Undone([*done, symptom], result)
        for done, observed in readings
        for symptom in SYMPTOMS[SYMPTOMS.index(done[-1]) + 1 if done else 0 :]
        for result in symptom.undo(observed)
    ]


def _explaining(trials: Iterable[Trial], readings: Sequence[Undone]) -> Iterator[Explanation]:
    return filter(None, (trial.explanation(*reading) for trial in trials for reading in readings))


def _ranked(explanations: Iterable[Explanation]) -> list[Explanation]:
    """Each cause in its simplest form, without those that only restate a better one."""
    best: dict[str, Explanation] = {}
    for explanation in sorted(explanations, key=lambda explanation: explanation.doubt):
        best.setdefault(explanation.cause, explanation)
    strict = [e for e in best.values() if {"permuted", "sampling-noise"}.isdisjoint(e.cause.split("+"))]
    return strict if _settles(strict, _CONCLUSIVE) else list(best.values())
