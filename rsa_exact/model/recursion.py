"""The RSA recursion, written once.

    L0(w | u, l)  ~  P0(w) * meaning(u, w, l)
    Sn(u | w, l)  ~  P(u) * Ln-1(qud(w, l) | u, l)**alpha * exp(-alpha * cost(u))
    Ln(w, l | u)  ~  P(w, l) * Sn(u | w, l)

Utterances and values are positions here, and each agent works on all worlds at once.
"""

from __future__ import annotations

import functools
import threading
from array import array
from collections.abc import Callable, Hashable, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar

from rsa_exact import limits, progress
from rsa_exact.algebra.arithmetic import add, mul
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.errors import RSAError
from rsa_exact.functions import Function
from rsa_exact.labels import quoted
from rsa_exact.model import custom
from rsa_exact.model.levels import ListenerLevel, SpeakerLevel, pick
from rsa_exact.model.posterior import Posterior
from rsa_exact.model.priors import Setting, weigh
from rsa_exact.model.speaking import SILENT, Row, Scorer
from rsa_exact.space import Positions, Space

if TYPE_CHECKING:
    from rsa_exact.model.model import Model

T = TypeVar("T")


def remembered(method: Callable[..., T]) -> Callable[..., T]:
    """Each result is derived once, by one thread. An agent that needs its own result is refused."""

    @functools.wraps(method)
    def recall(self: Recursion, *arguments: Hashable) -> T:
        key = (method.__name__, *arguments)
        with self.lock:
            if key not in self.results:
                self.results[key] = recall
                try:
                    self.results[key] = method(self, *arguments)
                except BaseException:
                    del self.results[key]
                    raise
            result: T = self.results[key]
        if result is recall:
            raise RSAError("an agent is defined in terms of itself", "let it consult only shallower agents")
        return result

    return recall


class Recursion:
    def __init__(self, model: Model) -> None:
        self.model, self.priors = model, model.priors
        self.worlds = self.priors.worlds
        self.utterances = self.priors.values["utterance"]
        self.meaning = Function(model.meaning, "the meaning", ("utterance", *self.priors.variables))
        self.lock = threading.RLock()
        self.results: dict[Hashable, Any] = {}
        self._listeners = [ListenerLevel(model, 0, model.cast.at("L", 0), None)]
        self._speakers: dict[int, SpeakerLevel] = {}
        self._literal: dict[Hashable, Posterior] = {}

    @remembered
    def listener(self, depth: int, heard: int, given: Positions) -> Posterior:
        level = self.listener_level(depth)
        setting = dict(zip(level.given, given))
        name = ", ".join(filter(None, [quoted(self.utterances[heard]), self.priors.describe(setting)]))
        if level.custom:
            return custom.listener(self, level, depth, {"utterance": heard, **setting}, name)
        if depth == 0:
            space, prior = self._literal_prior(pick(setting, self._literal_parents()))
            likelihood = self._through_channel(
                level, heard, lambda said: self._truth(said, setting, space, prior)
            )
            # Many values of the latents give an utterance the same meaning.
            key = id(prior), array("Q", map(id, likelihood)).tobytes()
            if key not in self._literal:
                self._literal[key] = Posterior(space, prior, likelihood, self, "L0", name)
            return self._literal[key]
        space, prior, choices = self._hypotheses(depth, given)
        likelihood = self._through_channel(level, heard, lambda said: self._chances(depth, said, *choices))
        return Posterior(space, prior, likelihood, self, level.name, name)

    @remembered
    def speaker(self, depth: int, given: Positions) -> Sequence[Row]:
        """Her choice in each world."""
        level = self.speaker_level(depth)
        setting = dict(zip(level.given, given))
        if level.custom:
            return custom.speaker(self, level, depth, setting)
        return self.scorer(depth).rows(setting)

    def listener_level(self, depth: int) -> ListenerLevel:
        limits.require(depth, limits.DEPTH, "depth", "ask for a shallower agent")
        with self.lock:
            for next_depth in range(len(self._listeners), depth + 1):
                cast = self.model.cast
                speaker = SpeakerLevel(self.model, next_depth, cast.at("S", next_depth), self._listeners[-1])
                self._speakers[next_depth] = speaker
                self._listeners.append(
                    ListenerLevel(self.model, next_depth, cast.at("L", next_depth), speaker)
                )
        return self._listeners[depth]

    def speaker_level(self, depth: int) -> SpeakerLevel:
        self.listener_level(depth)
        return self._speakers[depth]

    def settings(self, names: Sequence[str]) -> list[Positions]:
        """The combinations of these latents' values that the priors list."""
        return list(self.priors.joint.project(names)[0].rows()) if names else [()]

    @remembered
    def prior(self, depth: int, latents: tuple[str, ...]) -> tuple[Space, Sequence[Number]]:
        """That listener's prior over the world and these latents."""
        space = self.priors.space(latents)
        return space, self.priors.marginal(self.listener_level(depth).all_priors, space)

    def climb(self, depth: int) -> None:
        """Derive the levels below this one in turn, so that Python's own recursion stays shallow."""
        self.listener_level(depth)
        for lower in range(1, depth, 10) if depth > 10 else ():
            level = self.listener_level(lower)
            for given in self.settings(level.given):
                for heard in range(len(self.utterances)):
                    self.listener(lower, heard, given)

    @remembered
    def scorer(self, depth: int) -> Scorer:
        return Scorer(self, depth)

    @remembered
    def _literal_parents(self) -> tuple[str, ...]:
        level = self._listeners[0]
        own = [prior for prior in level.all_priors if not set(prior.names) <= set(level.given)]
        return tuple(name for name in level.given if any(name in (*p.names, *p.parents) for p in own))

    @remembered
    def _literal_prior(self, given: Positions) -> tuple[Space, Sequence[Number]]:
        """P0(w), and the prior of any latent that L0 sums out. What he is given is no evidence about w."""
        level = self._listeners[0]
        space = self.priors.space(level.inferred)
        own = [prior for prior in level.all_priors if not set(prior.names) <= set(level.given)]
        return space, weigh(own, space, dict(zip(self._literal_parents(), given)))

    def _truth(self, said: int, setting: Setting, space: Space, prior: Sequence[Number]) -> Sequence[Number]:
        """The meaning of the utterance in each cell that is possible."""
        fixed = self.priors.labels({"utterance": said, **setting})
        columns: dict[str, Any] = {
            name: self.labels(space, name) for name in self.meaning.names if name not in fixed
        }
        cells: Sequence[int] = range(space.size)
        if not all(prior):
            cells = list(compress(cells, prior))
            columns = {name: list(compress(column, prior)) for name, column in columns.items()}

        def weight(value: object, cell: int) -> Number:
            def what() -> str:
                place = ", ".join(filter(None, [space.describe(cell), self.priors.describe(setting)]))
                return f"the meaning of {quoted(self.utterances[said])} for {place}"

            return self.priors.reader.weight(value, what)

        values = self.meaning.column(columns, len(cells), fixed)
        truth = [
            ONE if v is True else ZERO if v is False else weight(v, cell) for v, cell in zip(values, cells)
        ]
        if len(cells) < space.size:
            possible = iter(truth)
            truth = [next(possible) if weight else ZERO for weight in prior]
        if self._listeners[0].is_noisy:  # he weighs what may have been said by its prior
            self._listeners[0].require_known(self.priors.utterances.parents, setting, "the utterance prior")
            table = self.priors.utterances.table(pick(setting, self.priors.utterances.parents))
            truth = [mul(table.get((said,), ZERO), value) for value in truth]
        return truth

    @remembered
    def labels(self, space: Space, name: str) -> list[Any]:
        return space.labels(name)

    @remembered
    def _hypotheses(self, depth: int, given: Positions) -> tuple[Space, Sequence[Number], tuple[Any, Any]]:
        """What the listener infers, its prior, and in each cell the speaker's row and what she picked."""
        progress.report(f"deriving L{depth}")
        level, speaker = self._listeners[depth], self._speakers[depth]
        space = self.priors.space(level.inferred + level.given)
        if level.chosen:  # the speaker's choice stands in for those latents' prior
            unchosen = self.priors.space(set(space.variables) - set(level.chosen))
            weights = self.priors.marginal(level.all_priors, unchosen)
            prior: Sequence[Number] = [weights[group] for group in space.project(unchosen.variables)[1]]
        else:
            prior = self.prior(depth, level.inferred + level.given)[1]
        worlds = space.project(self.priors.world)[1]
        cells = space.matching({name: {position} for name, position in zip(level.given, given)})
        if given:
            prior, worlds = [prior[cell] for cell in cells], [worlds[cell] for cell in cells]
            space = space.subset(cells, space.variables)
        known, settings = space.project(speaker.given)
        possible = set(compress(settings, prior))
        tables = [self.speaker(depth, row) if i in possible else () for i, row in enumerate(known.rows())]
        rows = [tables[s][w] if weight else SILENT for s, w, weight in zip(settings, worlds, prior)]
        for row in dict.fromkeys(rows):
            if row is not SILENT and not row.total and not self.model.allow_silence:
                raise nothing_to_say(speaker.name, space.describe(rows.index(row)))
        picks = list(space.rows(level.chosen)) if level.chosen else None
        if given:
            space = space.subset(
                range(space.size), [name for name in space.variables if name not in level.given]
            )
        return space, prior, (rows, picks)

    def _chances(
        self, depth: int, said: int, rows: list[Row], picks: list[Positions] | None
    ) -> Sequence[Number]:
        """The chance that the speaker of each cell says this."""
        if picks is None:
            chances = {row: row.probability(said) for row in dict.fromkeys(rows)}
            return list(map(chances.__getitem__, rows))
        level = self._speakers[depth]
        index = {pick(c, level.chooses): i for i, c in enumerate(level.choices) if c["utterance"] == said}
        return [row.probability(index[picked]) for row, picked in zip(rows, picks)]

    def _through_channel(
        self, level: ListenerLevel, heard: int, likelihood: Callable[[int], Sequence[Number]]
    ) -> Sequence[Number]:
        if not level.is_noisy:
            return likelihood(heard)
        parts = [
            (level.heard(said).get(heard, ZERO), likelihood(said)) for said in range(len(self.utterances))
        ]
        return [
            add(mul(chance, value) for (chance, _), value in zip(parts, cell))
            for cell in zip(*(p[1] for p in parts))
        ]


def nothing_to_say(speaker: str, place: str) -> RSAError:
    return RSAError(
        f"{speaker} has nothing true to say when {place}",
        "add an utterance that is true there (a null one, say), or pass allow_silence=True to Model",
    )
