"""What a pragmatic listener weighs: each situation that the speaker may be in, with its prior."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress, repeat
from operator import itemgetter

from rsa_exact.algebra.nodes import ZERO, Number
from rsa_exact.distributions.space import Positions, Space
from rsa_exact.model.levels import ListenerLevel, SpeakerLevel
from rsa_exact.model.priors import pick, setting_of
from rsa_exact.model.rows import Row


class Hypotheses:
    def __init__(
        self,
        listener: ListenerLevel,
        given: Positions,
        speaker: SpeakerLevel,
        rows_of: Callable[[Positions], Sequence[Row]],
    ) -> None:
        self.given, self._speaker = dict(zip(listener.given, given)), speaker
        space, prior = _prior(listener)
        worlds = space.project(listener.priors.world)[1]
        self.space = space  # without what he is told
        if given:
            cells = space.matching({name: {position} for name, position in self.given.items()})
            prior, worlds = [prior[cell] for cell in cells], [worlds[cell] for cell in cells]
            self.space = space.subset(cells, [name for name in space.variables if name not in self.given])
            space = space.subset(cells, space.variables)
        self._situations, self.prior = space, prior

        known, settings = space.project(speaker.given)
        possible = set(compress(settings, prior))
        tables = [rows_of(setting) if i in possible else () for i, setting in enumerate(known.rows())]
        self._row_of = [tables[s][w] if weight else None for s, w, weight in zip(settings, worlds, prior)]
        self._rows = list(filter(None, dict.fromkeys(self._row_of)))
        self._options = [row.options() for row in self._rows]
        cell = 0
        for row, options in zip(self._rows, self._options):
            cell = self._row_of.index(row, cell)  # the first that has it
            row.occurs_in(situation := setting_of(space, cell))
            if not any(options):
                speaker.fall_silent(situation)

    def chances_of(self, said: int) -> Sequence[Number]:
        """The chance that the speaker of each cell says this, along with any latents that she chooses."""
        speaker = self._speaker
        if not speaker.chooses:
            return list(map(self._chances(said).get, self._row_of, repeat(ZERO)))
        chances = {
            pick(choice, speaker.chooses): self._chances(index)
            for index, choice in enumerate(speaker.choices)
            if choice["utterance"] == said
        }
        cells = zip(self._row_of, self._situations.rows(speaker.chooses))
        return [chances[picked].get(row, ZERO) for row, picked in cells]

    def _chances(self, choice: int) -> dict[Row | None, Number]:
        able = compress(self._rows, map(itemgetter(choice), self._options))
        return {row: row.probability(choice) for row in able}


def _prior(level: ListenerLevel) -> tuple[Space, Sequence[Number]]:
    """Over the world and the latents at stake. The speaker's choice stands in for a chosen latent's prior."""
    latents = level.inferred + level.given
    if not level.chosen:
        return level.prior(latents)
    space = level.priors.space(latents)
    unchosen, weights = level.prior(tuple(name for name in latents if name not in level.chosen))
    return space, [weights[group] for group in space.project(unchosen.variables)[1]]
