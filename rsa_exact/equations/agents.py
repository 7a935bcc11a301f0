"""A model's agents as named quantities: its levels' parts, put into the recursion."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from rsa_exact.algebra.arithmetic import div
from rsa_exact.algebra.nodes import Number
from rsa_exact.equations import recursion
from rsa_exact.equations.language import (
    NOTHING,
    UNIT,
    Axes,
    Axis,
    Leaf,
    Mask,
    NoEquationsError,
    Quantity,
    named,
    normalised,
    product,
    projected,
    rewritten,
    total,
)
from rsa_exact.equations.leaves import Cell, Leaves, all_positive, cells_of
from rsa_exact.equations.recursion import Noise, Score
from rsa_exact.equations.tracing import Tracer
from rsa_exact.model.levels import Level, ListenerLevel, SpeakerLevel, SpeakerPart
from rsa_exact.model.priors import normalised as normalised_weights
from rsa_exact.model.priors import pick, relevant_to, setting_of
from rsa_exact.model.recursion import Recursion
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError


class Agents:
    """An agent that has no equation, such as a user's function, is a leaf that the engine computes."""

    def __init__(self, engine: Recursion) -> None:
        self.engine, self.priors, self.leaves = engine, engine.priors, Leaves(engine)
        self._made: list[Quantity] = []  # L0, S1, L1, S2, ...
        self._is_making = False

    def listener(self, depth: int) -> Quantity:
        return self._agent(2 * depth)

    def speaker(self, depth: int) -> Quantity:
        return self._agent(2 * depth - 1)

    def prior(self) -> Quantity:
        axes = self.leaves.axes(self.priors.variables)
        return named("prior", normalised(self.weights(1, self.priors.latents), axes), axes)

    def weights(self, depth: int, latents: tuple[str, ...]) -> Quantity:
        """A pragmatic listener's prior over the world and these latents, as it was typed."""
        level, kept = self.engine.listener_level(depth), {*self.priors.world, *latents}
        priors = relevant_to(level.all_priors, kept)
        own = set(priors) - set(self.priors.priors)
        weights = product(self.leaves.weights(priors, np.array(True), own, "L"))
        return total(weights, [axis for axis in weights.axes if axis.name not in kept])

    def _agent(self, rank: int) -> Quantity:
        if self._is_making and rank >= len(self._made):
            raise NoEquationsError("a part consults the model")
        while (made := len(self._made)) <= rank:
            depth, self._is_making = (made + 1) // 2, True
            try:
                if self._repeats():
                    self._made.append(self._as_before(f"{'LS'[made % 2]}{depth}"))
                elif made % 2:
                    self._made.append(self._speaker(self.engine.speaker_level(depth)))
                else:
                    self._made.append(self._listener(self.engine.listener_level(depth)))
            finally:
                self._is_making = False
        return self._made[rank]

    def _repeats(self) -> bool:
        """Whether the next agent has the parts of the last of its kind, and needs the same cells."""
        settled = self.engine.model.agents_by_level.settled
        if len(self._made) <= 2 * settled or any(isinstance(x.operands[0], Leaf) for x in self._made[-2:]):
            return False
        level, below, before = self.engine.speaker_level(settled), self._made[-1], self._made[-3]
        is_alike = below.axes == before.axes and np.array_equal(below.support, before.support)
        return is_alike and level.named.isdisjoint(["depth", "model"])

    def _as_before(self, name: str) -> Quantity:
        before, last, below = self._made[-3:]
        agent = named(name, rewritten(last.operands[0], replacing={before: below}), last.over)
        agent.support = last.support
        return agent

    def _listener(self, level: ListenerLevel) -> Quantity:
        if level.custom:
            return self._computed_listener(level)
        prior, likelihood = self._pragmatic(level) if level.depth else self._literal(level)
        inferred = self.leaves.axes(self.priors.world + level.inferred)
        return named(
            level.name, recursion.listener(prior, likelihood, self._channel(level), inferred), inferred
        )

    def _literal(self, level: ListenerLevel) -> tuple[Quantity, Quantity]:
        leaves, priors = self.leaves, self.engine.semantics.own_priors
        told = projected(leaves.possible, leaves.axes(level.given))
        weights = leaves.weights(priors, told, set(priors) - set(self.priors.priors), "L0")
        needed = told & all_positive(weights)
        if (needed & ~leaves.listed(self.priors.space(level.inferred))).any():
            raise NoEquationsError("L0 weighs outcomes that the priors do not list")
        said = leaves.weights([self.priors.utterances], needed) if level.channel.is_noisy else []
        return product(weights), product([*said, leaves.meaning(needed)])

    def _pragmatic(self, level: ListenerLevel) -> tuple[Quantity, Quantity]:
        if any(
            set(prior.names) & set(level.chosen) for prior in set(level.all_priors) - set(self.priors.priors)
        ):
            raise NoEquationsError(f"{level.name} has a prior of his own for what the speaker chooses")
        unchosen = tuple(name for name in level.inferred + level.given if name not in level.chosen)
        prior, speaker = self.weights(level.depth, unchosen), self._made[-1]
        self.require_speech(speaker, prior.support)
        return prior, speaker

    def require_speech(self, speaker: Quantity, situations: Mask) -> None:
        silent = situations & ~total(speaker, speaker.over).support
        if not self.engine.model.allow_silence and silent.any():
            raise NoEquationsError(f"{speaker.detail} has nothing to say somewhere")

    def _speaker(self, level: SpeakerLevel) -> Quantity:
        choices = self.leaves.axes(["utterance", *level.chooses])
        situations = projected(self.leaves.possible, self.leaves.axes(self.priors.world + level.given))
        if not level.custom and level.alpha is not None:
            with suppress(NoEquationsError, RSAError):  # a part may branch on the listener
                understood, score = self._score(level, situations)
                alpha = self.leaves.table("alpha", "alpha", (), [({}, level.alpha)])
                return named(level.name, recursion.speaker(understood, score, alpha, choices), choices)
        return self._computed_speaker(level, situations, choices)

    def _score(self, level: SpeakerLevel, needed: Mask) -> tuple[Quantity, Score]:
        """Each part is asked only about the choices that the parts before it leave open."""
        leaves, listener = self.leaves, self._made[-1]
        own = set(level.choice_priors) - {*self.priors.priors, self.priors.utterances}
        priors = leaves.weights(level.choice_priors, needed, own, "S")
        needed = needed & all_positive(priors)
        answers = self.engine.scorer(level.depth).understandings.answers
        question = leaves.question(level.qud, answers) if level.qud else None
        understood = recursion.understood(listener, leaves.world, question, self._channel(level))
        tracer, weights = Tracer(leaves, level, listener, understood), list[Quantity]()
        if any(part.hears for part in level.parts):
            heard = total(listener, listener.over)
            if (needed & ~heard.support).any() and (not level.informs or level.channel.is_noisy):
                weights.append(leaves.indicator("interpretable", "weight", heard.axes, heard.support))
            needed = needed & heard.support
        if not level.informs:
            understood = UNIT
        elif level.belief:
            understood = recursion.believed(
                understood, self._belief(tracer, level.belief, needed), leaves.world
            )
        needed = needed & understood.support

        def part(name: str, absent: Quantity) -> Quantity:
            nonlocal needed
            if not (source := getattr(level, name)):
                return absent
            quantity, allowed = tracer.part(name, source, needed)
            needed = needed & (quantity if name == "weight" else allowed).support
            weights.append(allowed)
            return quantity

        weight, utility = part("weight", UNIT), part("utility", NOTHING)
        informativity, cost = part("informativity", UNIT), part("cost", NOTHING)
        return understood, Score(product(priors), product([*weights, weight]), informativity, utility, cost)

    def _belief(self, tracer: Tracer, part: SpeakerPart, needed: Mask) -> Quantity:
        if part.hears:
            raise NoEquationsError(f"{part.role} consults the listener")
        axes, twins = self.leaves.axes(part.variables), tuple(axis.twin for axis in self.leaves.world)
        _require_room({*axes, *twins, *(set(tracer.understood.axes) - set(self.leaves.world))})
        worlds = [dict(zip((twin.name for twin in twins), row)) for row in self.priors.worlds.rows()]

        def entries(cell: Cell) -> Iterator[tuple[Cell, Number]]:
            weights = self.priors.read(tracer.result(part, cell), self.priors.worlds, part.role)
            return (({**cell, **worlds[w]}, p) for w, p in normalised_weights(weights, part.role).items())

        found = [entry for cell in cells_of(needed, axes) for entry in entries(cell)]
        return self.leaves.table("belief", "belief", axes + twins, found, twins)

    def _channel(self, level: Level) -> Noise | None:
        if not level.channel.is_noisy:
            return None
        said = self.leaves.utterance
        _require_room({said, said.twin, *self.leaves.axes(self.priors.variables)})
        entries = [
            ({said.name: u, said.twin.name: heard}, chance)
            for u, chances in enumerate(level.channel.heard)
            for heard, chance in chances.items()
        ]
        return Noise(said, self.leaves.table("channel", "channel", (said, said.twin), entries, (said.twin,)))

    def _computed_speaker(self, level: SpeakerLevel, situations: Mask, choices: Axes) -> Quantity:
        self.engine.climb(level.depth)
        axes, entries = self.leaves.axes(self.priors.world + level.given), []
        for cell in cells_of(situations, axes):
            world = self.priors.worlds.cell(pick(cell, self.priors.world))
            assert world is not None
            row = self.engine.speaker(level.depth, pick(cell, level.given))[world]
            entries += [
                ({**cell, **level.choices[choice]}, row.probability(choice)) for choice in row.scores()
            ]
        return named(
            level.name, self.leaves.table(level.name, "agent", axes + choices, entries, choices), choices
        )

    def _computed_listener(self, level: ListenerLevel) -> Quantity:
        self.engine.climb(level.depth)
        axes, entries, spaces = self.leaves.axes(["utterance", *level.given]), [], set()
        for cell in cells_of(self.leaves.possible, axes):
            beliefs = self.engine.listener(level.depth, cell["utterance"], pick(cell, level.given))
            for index, weight in enumerate(beliefs.weights):
                if weight:
                    spaces.add(beliefs.space.variables)
                    entries.append(({**cell, **setting_of(beliefs.space, index)}, div(weight, beliefs.total)))
        if len(spaces) != 1 or not set(level.given).isdisjoint(*spaces):
            raise NoEquationsError(f"{level.name} does not always infer the same variables")
        inferred = self.leaves.axes(*spaces)
        return named(
            level.name, self.leaves.table(level.name, "agent", axes + inferred, entries, inferred), inferred
        )


def _require_room(axes: set[Axis]) -> None:
    if math.prod(map(len, axes)) > quotas.CELLS:
        raise NoEquationsError("a sum has too many cells")
