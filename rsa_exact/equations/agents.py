"""A model's agents as named quantities: its levels' parts, put into the recursion."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from rsa_exact.algebra.arithmetic import div
from rsa_exact.equations import recursion
from rsa_exact.equations.language import (
    NOTHING,
    UNIT,
    Axes,
    Leaf,
    Mask,
    NoEquationsError,
    Quantity,
    named,
    normalised,
    projected,
    rewritten,
    total,
)
from rsa_exact.equations.leaves import Leaves, cells_of, require_room
from rsa_exact.equations.recursion import Noise, Score
from rsa_exact.equations.tracing import Tracer
from rsa_exact.model.levels import Level, ListenerLevel, SpeakerLevel
from rsa_exact.model.priors import pick, relevant_to, setting_of
from rsa_exact.model.recursion import Recursion
from rsa_exact.support.errors import RSAError


class Agents:
    """An agent that has no equation, such as a user's function, is a leaf that the engine computes."""

    def __init__(self, engine: Recursion) -> None:
        self.engine, self.priors, self.leaves = engine, engine.priors, Leaves(engine)
        self._made: list[Quantity] = []  # L0, S1, L1, S2, ...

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
        weights = self.leaves.weights(relevant_to(level.all_priors, kept), np.array(True), "L")
        return total(weights, [axis for axis in weights.axes if axis.name not in kept])

    def _agent(self, rank: int) -> Quantity:
        while (made := len(self._made)) <= rank:
            depth = (made + 1) // 2
            if self._repeats():
                self._made.append(self._as_before(f"{'LS'[made % 2]}{depth}"))
            elif made % 2:
                self._made.append(self._speaker(self.engine.speaker_level(depth)))
            else:
                self._made.append(self._listener(self.engine.listener_level(depth)))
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
        beliefs = recursion.listener(prior, likelihood, self._channel(level), inferred)
        return named(level.name, beliefs, inferred)

    def _literal(self, level: ListenerLevel) -> tuple[Quantity, Quantity]:
        leaves = self.leaves
        told = projected(leaves.possible, leaves.axes(level.given))
        prior = leaves.weights(self.engine.semantics.own_priors, told, "L0")
        needed = told & prior.support
        if (needed & ~leaves.listed(self.priors.space(level.inferred))).any():
            raise NoEquationsError("L0 weighs outcomes that the priors do not list")
        said = leaves.weights([self.priors.utterances], needed) if level.channel.is_noisy else UNIT
        return prior, said * leaves.meaning(needed)

    def _pragmatic(self, level: ListenerLevel) -> tuple[Quantity, Quantity]:
        if any(set(prior.names) & set(level.chosen) for prior in level.all_priors if not prior.defines):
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
        leaves, listener = self.leaves, self._made[-1]
        prior = leaves.weights(level.choice_priors, needed, "S")
        answers = self.engine.scorer(level.depth).understandings.answers
        question = leaves.question(level.qud, answers) if level.qud else None
        understood = recursion.understood(listener, leaves.world, question, self._channel(level))
        tracer = Tracer(leaves, level, listener, understood, needed & prior.support)
        if level.hears:
            tracer.keep_to_interpretable()
        if not level.informs:
            understood = UNIT
        elif "belief" in level.parts:
            understood = recursion.believed(understood, tracer.belief(), leaves.world)
        tracer.needed = tracer.needed & understood.support
        weight, utility = tracer.part("weight", UNIT), tracer.part("utility", NOTHING)
        informativity, cost = tracer.part("informativity", UNIT), tracer.part("cost", NOTHING)
        return understood, Score(prior, tracer.allowed * weight, informativity, utility, cost)

    def _channel(self, level: Level) -> Noise | None:
        if not level.channel.is_noisy:
            return None
        said = self.leaves.utterance
        require_room({said, said.twin, *self.leaves.axes(self.priors.variables)})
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
            for choice in row.scores():
                entries.append(({**cell, **level.choices[choice]}, row.probability(choice)))
        table = self.leaves.table(level.name, "agent", axes + choices, entries, choices)
        return named(level.name, table, choices)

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
        table = self.leaves.table(level.name, "agent", axes + inferred, entries, inferred)
        return named(level.name, table, inferred)
