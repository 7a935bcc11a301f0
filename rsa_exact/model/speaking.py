"""A speaker's row in each world. Situations that look alike to her share one row, which is scored once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import compress, count, filterfalse
from operator import contains, getitem, not_

from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import SpeakerLevel
from rsa_exact.model.priors import Setting, pick, setting_of
from rsa_exact.model.rows import Row
from rsa_exact.model.scores import Scores, ScoreTerms, Situation
from rsa_exact.model.understanding import Listen, Understanding, Understandings


class Scorer:
    def __init__(self, level: SpeakerLevel, listen: Listen) -> None:
        self.level, self.priors = level, level.priors
        self.understandings, self._scores = Understandings(level, listen), Scores(level)
        # Beyond how each choice is understood, a row depends only on these variables.
        named = level.named
        self._world_names = [name for name in self.priors.world if name in named or "understood" in named]
        self._latent_names = [name for name in level.given if name in named or level.belief or level.hears]
        self._is_plain, self._prior_cancels = _is_plain(level), _prior_cancels(level)
        self._says_all_that_fits = self._is_plain and _rules_nothing_out(level)
        self._rows: dict[Hashable, dict[Hashable, Row]] = defaultdict(dict)
        # For each choice and total of its understanding, a plain speaker's score at each mark.
        self._scores_by_mark: dict[Hashable, dict[int, Number]] = defaultdict(lambda: {0: ZERO})

    def rows(self, given: Positions) -> list[Row]:
        """Her row in each world, when she knows these values of latents."""
        level, worlds = self.level, self.priors.worlds
        setting = dict(zip(level.given, given))
        understandings = self._understandings(setting, whole=not self._prior_cancels)
        totals = [id(understanding.total) for understanding in understandings]
        rows = self._rows[pick(setting, self._latent_names), *totals]
        tables = [self._scores_by_mark[choice] for choice in enumerate(totals)] if self._is_plain else []

        # A world's look is its named variables, and then the mark of each understanding there.
        marks = [] if level.belief else [understanding.marks() for understanding in understandings]
        looks = list(zip(worlds.rows(self._world_names), *marks))
        world = -1
        for look in filterfalse(rows.__contains__, looks):
            world = looks.index(look, world + 1)  # the first that has it
            situation = Situation(world, {**setting_of(worlds, world), **setting}, understandings)
            rows[look] = self._row(situation, look[1:], tables)
        return list(map(rows.__getitem__, looks))

    def terms_by_choice(self, world: int, place: Setting) -> dict[int, ScoreTerms]:
        """With nothing cancelled, as a teacher would write them."""
        return self._scores.terms_by_choice(Situation(world, place, self._understandings(place, whole=True)))

    def _understandings(self, setting: Setting, whole: bool) -> list[Understanding]:
        found = [self.understandings.of({**setting, **choice}) for choice in self.level.choices]
        return [understanding.whole for understanding in found] if whole else found

    def _row(self, situation: Situation, marks: Sequence[int], tables: list[dict[int, Number]]) -> Row:
        if not self._is_plain:
            return Row(partial(self._scores.of, situation), self.level, situation.place)
        options = marks if self._says_all_that_fits else ()
        return Row(partial(self._looked_up, situation, marks, tables), self.level, situation.place, options)

    def _looked_up(
        self, situation: Situation, marks: Sequence[int], tables: list[dict[int, Number]]
    ) -> Mapping[int, Number]:
        """A plain speaker's scores, from each choice's table. Only the missing ones are worked out."""
        assert self.level.alpha is not None
        try:
            scores = list(map(getitem, tables, marks))
        except KeyError:
            for choice in compress(count(), map(not_, map(contains, tables, marks))):
                terms = self._scores.terms(situation, choice)
                tables[choice][marks[choice]] = terms.score(self.level.alpha) if terms else ZERO
            scores = list(map(getitem, tables, marks))
        return dict(compress(enumerate(scores), scores))


def _is_plain(level: SpeakerLevel) -> bool:
    """Whether the score of a choice depends on nothing but how well it is understood."""
    is_standard = level.informs and not level.belief and level.alpha is not None
    return is_standard and not level.hears and level.named.isdisjoint(level.priors.variables)


def _rules_nothing_out(level: SpeakerLevel) -> bool:
    """Whether no prior, weight or utility can keep her from a choice."""
    has_all = all(prior.lists_all() and all(prior.table().values()) for prior in level.choice_priors)
    return has_all and not level.weight and not level.utility


def _prior_cancels(level: SpeakerLevel) -> bool:
    """Whether the listener's prior stands to the same power in the score of every choice."""
    varying = {"utterance", "listener", "understood", *level.chooses}
    powers = filter(None, (level.informativity, level.belief))
    is_one_prior = set(level.chooses).isdisjoint(level.listener.given)
    return is_one_prior and all(varying.isdisjoint(part.names) for part in powers)
