"""A speaker's row in each world. Situations that look alike to her share one row, which is scored once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from itertools import filterfalse

from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import SpeakerLevel
from rsa_exact.model.priors import pick, setting_of
from rsa_exact.model.rows import Row
from rsa_exact.model.scores import Scores, Situation
from rsa_exact.model.understanding import Listen, Understandings


class Scorer:
    def __init__(self, level: SpeakerLevel, listen: Listen) -> None:
        self.level, self.priors = level, level.priors
        self.understandings, self._scores = Understandings(level, listen), Scores(level)
        # Beyond how each choice is understood, a row depends only on these variables.
        named, self._believes = level.named, "belief" in level.parts
        self._world_names = [name for name in self.priors.world if name in named or "understood" in named]
        self._latent_names = [name for name in level.given if name in named or self._believes or level.hears]
        self._prior_cancels, self._says_all_that_fits = _prior_cancels(level), _says_all_that_fits(level)
        self._rows: dict[Hashable, dict[Hashable, Row]] = defaultdict(dict)

    def rows(self, given: Positions) -> list[Row]:
        """Her row in each world, when she knows these values of latents."""
        level, worlds = self.level, self.priors.worlds
        setting = dict(zip(level.given, given))
        understandings = [self.understandings.of({**setting, **choice}) for choice in level.choices]
        if not self._prior_cancels:
            understandings = [understanding.whole for understanding in understandings]
        totals = [id(understanding.total) for understanding in understandings]
        rows = self._rows[pick(setting, self._latent_names), *totals]

        # A world's look is its named variables, and then the mark of each understanding there.
        marks = [] if self._believes else [understanding.marks() for understanding in understandings]
        looks = list(zip(worlds.rows(self._world_names), *marks))
        world = -1
        for look in filterfalse(rows.__contains__, looks):
            world = looks.index(look, world + 1)  # the first that has it
            situation = Situation(world, {**setting_of(worlds, world), **setting}, understandings, look[1:])
            options = situation.marks if self._says_all_that_fits else ()
            rows[look] = Row(partial(self._scores.of, situation), level, situation.place, options)
        return list(map(rows.__getitem__, looks))


def _says_all_that_fits(level: SpeakerLevel) -> bool:
    """Whether she is plain, and no prior, weight or utility can keep her from a choice."""
    if not level.is_plain or "weight" in level.parts or "utility" in level.parts:
        return False
    return all(prior.lists_all() and all(prior.table().values()) for prior in level.choice_priors)


def _prior_cancels(level: SpeakerLevel) -> bool:
    """Whether the listener's prior stands to the same power in the score of every choice."""
    varying = {"utterance", "listener", "understood", *level.chooses}
    powers = [part for part in level.parts.values() if part.name in ("informativity", "belief")]
    is_one_prior = set(level.chooses).isdisjoint(level.listener.given)
    return is_one_prior and all(varying.isdisjoint(part.names) for part in powers)
