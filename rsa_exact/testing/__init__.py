"""For your own tests: assertions that print the diagnosis, and a search for a game that you get wrong."""

from __future__ import annotations

import dataclasses
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rsa_exact.render.document import Document
from rsa_exact.support.errors import RSAError, optional, shorten
from rsa_exact.verifier.comparison import Allowing, CellComparison, compared
from rsa_exact.verifier.frame import Frame
from rsa_exact.verifier.games import GAMES, LISTENER, Game
from rsa_exact.verifier.report import Report
from rsa_exact.verifier.verify import diagnosed, verify

__all__ = ["Counterexample", "Game", "assert_agrees", "assert_implements", "find_counterexample"]

Implementation = Callable[[Any, Any, Any, float], Any]
_LARGEST = 5  # states, and utterances


class Counterexample(NamedTuple):
    game: Game
    report: Report | None  # None if the function gave nothing that could be compared
    error: str = ""

    @property
    def causes(self) -> list[str]:
        return [] if self.report is None else self.report.causes

    @property
    def document(self) -> Document:
        header, *rows = ([x if isinstance(x, str) else f"{x:g}" for x in row] for row in self.game.rows())
        document = Document().paragraph(f"Wrong on this game, with alpha = {self.game.alpha:g}:")
        document.table(header, rows)
        return (
            document.paragraph(self.error) if self.report is None else document.extend(self.report.document)
        )

    def __repr__(self) -> str:
        return self.document.text()

    def _repr_markdown_(self) -> str:
        return self.document.markdown(level=4)


def assert_agrees(model: Any, query: str, results: Any, /, **options: Any) -> None:
    """Fail with the diagnosis, unless the results agree. It takes what `verify` takes."""
    __tracebackhide__ = True
    if not (report := verify(model, query, results, **options)):
        raise AssertionError(str(report))


def assert_implements(function: Implementation, query: str = LISTENER, **options: Any) -> None:
    """Fail with the smallest game on which the function is wrong, if `find_counterexample` finds one."""
    __tracebackhide__ = True
    if (found := find_counterexample(function, query, **options)) is not None:
        raise AssertionError(str(found))


def find_counterexample(
    function: Implementation,
    query: str = LISTENER,
    *,
    games: int = 100,
    edges: bool = True,
    tolerance: object = None,
) -> Counterexample | None:
    """The smallest game found on which function(lexicon, prior, costs, alpha) is not the query's table.

    The lexicon has utterances down and states across, and the prior sums to 1. Ordinary games come first,
    and then, if `edges`, those with an alpha of 0 or over 1,000, zero priors, or costs of 1,000.
    """
    hypothesis = optional("hypothesis", "testing")
    Frame(GAMES["plain"].game.model(), query)  # a bad query is the caller's error, not the function's
    check = _Check(function, query, Allowing.of(tolerance, is_rounded=False))
    settings = hypothesis.settings(
        max_examples=max(games, 1),
        database=None,
        derandomize=True,
        deadline=None,
        verbosity=hypothesis.Verbosity.quiet,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    for is_edge in (False, True)[: 1 + edges]:
        wrong = [t.game for t in GAMES.values() if t.is_edge == is_edge and check.is_wrong(t.game)]
        try:
            smallest = hypothesis.find(_games(is_edge), check.is_wrong, settings=settings)
        except hypothesis.errors.NoSuchExample:
            if not wrong:
                continue
            smallest = wrong[0]
        except hypothesis.errors.Flaky:
            raise RSAError(
                "the function's results vary from call to call", "seed it inside the function"
            ) from None
        return check.counterexample(check.trimmed(smallest), wrong)
    return None


class _Check(NamedTuple):
    function: Implementation
    query: str
    allowing: Allowing

    def outcome(self, game: Game) -> CellComparison | str:
        """The function's results against the exact ones, or else what went wrong."""
        model = game.model()
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                results = self.function(*game.arrays())
        except Exception as error:
            return f"The function raised {type(error).__name__}: {shorten(str(error), 300)}"
        try:
            array = np.asarray(results)
            return compared(model, self.query, array, self.allowing)
        except (RSAError, ValueError) as error:
            return f"What it returned cannot be compared: {error}"

    def is_wrong(self, game: Game) -> bool:
        outcome = self.outcome(game)
        return isinstance(outcome, str) or not outcome

    def trimmed(self, game: Game) -> Game:
        """Without any state or utterance that the mistake does not need."""
        while smaller := next(filter(self.is_wrong, game.subgames()), None):
            game = smaller
        return game

    def counterexample(self, game: Game, others: list[Game]) -> Counterexample:
        """Many mistakes look alike on a small game, so larger ones rule some out."""
        outcome = self.outcome(game)
        if isinstance(outcome, str):
            return Counterexample(game, None, outcome)
        report = diagnosed([outcome])
        for other in map(self.outcome, reversed(others)):
            if len(report.slips) > 1 and not isinstance(other, str):
                alike = {fault.cause or fault.text for fault in diagnosed([other]).faults}
                kept = [fault for fault in report.faults if (fault.cause or fault.text) in alike]
                report = dataclasses.replace(report, faults=kept or report.faults)
        return Counterexample(game, dataclasses.replace(report, notes=[]))


def _games(is_edge: bool) -> Any:
    """Games in which each utterance is true of some possible state, and each state has a true utterance."""
    from hypothesis import strategies as st

    def choices(usual: list[float], extreme: list[float]) -> Any:
        return st.sampled_from(usual + extreme * is_edge)

    def game(columns: list[tuple[float, tuple[float, ...]]], costs: list[float], alpha: float) -> Game:
        prior = [weight for weight, _ in columns]
        prior[0] = prior[0] if any(prior) else 1
        lexicon = [[truths[row] for _, truths in columns] for row in range(len(costs))]
        for state in range(len(prior)):
            if not any(row[state] for row in lexicon):
                lexicon[0][state] = 1
        for row in lexicon:
            if not any(truth and weight for truth, weight in zip(row, prior)):
                row[prior.index(max(prior))] = 1
        return Game(lexicon, prior, costs, alpha)

    state = st.tuples(choices([1, 2, 3, 7], [0, 0]), st.tuples(*[choices([1, 0, 1, 0, 0.5], [])] * _LARGEST))
    return st.builds(
        game,
        st.lists(state, min_size=1, max_size=_LARGEST),
        st.lists(choices([0, 1, 0.5, 2], [1000, 1000]), min_size=1, max_size=_LARGEST),
        choices([1, 2, 0.5, 3, 5], [0, 100, 1075, 10_000]),
    )
