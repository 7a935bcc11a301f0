"""A speaker's scores. Situations that look alike to her share one row."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from itertools import compress, count, filterfalse
from operator import contains, getitem, not_
from typing import Any, NamedTuple

from rsa_exact.algebra.arithmetic import div, exp, mul, power, product, sub
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import ONE, ZERO, Number, is_constant, parameters_of
from rsa_exact.algebra.signs import compare
from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import SpeakerLevel, SpeakerPart
from rsa_exact.model.memory import remembered
from rsa_exact.model.priors import Setting, normalised, pick, setting_of
from rsa_exact.model.rows import Row
from rsa_exact.model.understanding import Listen, Understanding, Understandings, geometric_mean
from rsa_exact.support.errors import RSAError


class ScoreTerms(NamedTuple):
    """What speaks for a choice that she may make."""

    prior: Number
    weight: Number
    understood: Number  # L(qud | u), averaged geometrically over her belief and the channel
    informativity: Number
    utility: Number
    cost: Number

    def score(self, alpha: Number) -> Number:
        return product([self.prior, self.weight, self.value(alpha)])

    def value(self, alpha: Number) -> Number:
        """exp(alpha * (informativity * log(understood) + utility - cost))."""
        informing = power(self.understood, mul(alpha, self.informativity))
        if not self.utility and not self.cost:
            return informing
        return mul(informing, exp(mul(alpha, sub(self.utility, self.cost))))


class Scorer:
    def __init__(self, level: SpeakerLevel, listen: Listen) -> None:
        self.level, self.priors, self.reader = level, level.priors, level.priors.reader
        self.understandings = Understandings(level, listen)
        named, self._hears = level.named, any(part.hears for part in level.parts)
        # A row depends on the world only through each understanding there, and through these variables.
        self._world_names = [name for name in self.priors.world if name in named or "understood" in named]
        self._latent_names = [name for name in level.given if name in named or level.belief or self._hears]
        is_standard = level.informs and not level.belief and level.alpha is not None
        self._is_plain = is_standard and not self._hears and named.isdisjoint(self.priors.variables)
        self._says_all_that_fits = (
            self._is_plain
            and not (level.weight or level.utility)
            and all(prior.lists_all() and all(prior.table().values()) for prior in level.choice_priors)
        )
        # The listener's prior cancels if it stands to the same power in the score of every choice.
        varying = {"utterance", "listener", "understood", *level.chooses}
        self._cancels = not set(level.chooses) & set(level.listener.given) and not any(
            part and varying & set(part.names) for part in (level.informativity, level.belief)
        )
        self._rows: dict[Hashable, dict[Hashable, Row]] = {}
        self._plain: dict[Hashable, dict[int, Number]] = defaultdict(lambda: {0: ZERO})

    def rows(self, given: Positions) -> list[Row]:
        level, worlds = self.level, self.priors.worlds
        setting = dict(zip(level.given, given))
        understandings = [self.understandings.of({**setting, **choice}) for choice in level.choices]
        understandings = (
            understandings if self._cancels else [understanding.whole for understanding in understandings]
        )
        totals = [id(understanding.total) for understanding in understandings]
        marks = [] if level.belief else [understanding.marks() for understanding in understandings]
        keys = list(zip(worlds.rows(self._world_names), *marks))
        rows = self._rows.setdefault((pick(setting, self._latent_names), *totals), {})
        known = list(map(self._plain.__getitem__, enumerate(totals))) if self._is_plain else []
        world = -1
        for key in filterfalse(rows.__contains__, keys):
            world = keys.index(key, world + 1)  # the first that has it
            place = {**setting_of(worlds, world), **setting}
            score = partial(self._plain_scores, known, key[1:]) if known else self._scores
            options = key[1:] if self._says_all_that_fits else ()
            rows[key] = Row(partial(score, understandings, world, place), level, place, options)
        return list(map(rows.__getitem__, keys))

    def terms_by_choice(self, world: int, place: Setting) -> dict[int, ScoreTerms]:
        """With nothing cancelled, as a teacher would write them."""
        understandings = [self.understandings.of({**place, **choice}).whole for choice in self.level.choices]
        return self._terms_by_choice(understandings, world, place)

    def _scores(
        self, understandings: Sequence[Understanding], world: int, place: Setting
    ) -> Mapping[int, Number]:
        alpha, terms_by_choice = self.level.alpha, self._terms_by_choice(understandings, world, place)
        if alpha is None:
            return self._best(terms_by_choice, place)
        return {index: terms.score(alpha) for index, terms in terms_by_choice.items()}

    def _plain_scores(
        self,
        known: list[dict[int, Number]],
        marks: Sequence[int],
        understandings: Sequence[Understanding],
        world: int,
        place: Setting,
    ) -> Mapping[int, Number]:
        """The same, where a score depends only on what is understood: `known` has those met so far."""
        assert self.level.alpha is not None
        try:
            scores = list(map(getitem, known, marks))
        except KeyError:
            for index in compress(count(), map(not_, map(contains, known, marks))):
                terms = self._terms(understandings[index], world, {**place, **self.level.choices[index]})
                known[index][marks[index]] = terms.score(self.level.alpha) if terms else ZERO
            scores = list(map(getitem, known, marks))
        return dict(compress(enumerate(scores), scores))

    def _terms_by_choice(
        self, understandings: Sequence[Understanding], world: int, place: Setting
    ) -> dict[int, ScoreTerms]:
        level = self.level
        terms_by_choice = {
            index: self._terms(understanding, world, {**place, **level.choices[index]})
            for index, understanding in enumerate(understandings)
            if understanding.fit[world] or level.belief or not level.informs
        }
        return {index: terms for index, terms in terms_by_choice.items() if terms}

    def _terms(self, understanding: Understanding, world: int, place: Setting) -> ScoreTerms | None:
        """None if she never makes this choice, at any alpha."""
        level = self.level

        def value(part: SpeakerPart | None, read: Callable[[object, str], Any], default: Any) -> Any:
            if part is None:
                return default
            heard = (understanding, world if "understood" in part.names else 0) if part.hears else None
            return self._value(part, read, pick(place, part.variables), heard)

        prior = product(prior.weight(place) for prior in level.choice_priors)
        if not prior or (self._hears and not understanding.posterior.total):
            return None
        understood: Number = ONE
        if level.informs:
            belief = value(level.belief, self._belief, {world: ONE})
            if not (fit := geometric_mean([understanding.fit[w] for w in belief], list(belief.values()))):
                return None
            understood = div(fit, understanding.total)
        weight = value(level.weight, self._weight, ONE)
        if not weight or (utility := value(level.utility, self.reader.utility, ZERO)) is None:
            return None
        informativity = value(level.informativity, self.reader.number, ONE)
        return ScoreTerms(
            prior, weight, understood, informativity, utility, value(level.cost, self.reader.number, ZERO)
        )

    @remembered
    def _value(
        self,
        part: SpeakerPart,
        read: Callable[[object, str], Any],
        named: Positions,
        heard: tuple[Understanding, int] | None,
    ) -> Any:
        level, setting = self.level, dict(zip(part.variables, named))
        variables = {"model": level.model, "depth": level.depth, **self.priors.labels(setting)}
        if heard:
            understanding, world = heard
            variables["listener"] = understanding.posterior.distribution(
                self.reader.context, level.listener.name
            )
            variables["understood"] = Exact(understanding.understood(world))
        result = part.function(variables) if part.function else part.source
        return read(result, self.priors.located(part.role, setting))

    def _weight(self, value: object, what: str) -> Number:
        return self.reader.weight(value, lambda: what)

    def _belief(self, value: object, what: str) -> Mapping[int, Number]:
        return normalised(self.priors.read(value, self.priors.worlds, what), what)

    def _best(self, terms_by_choice: Mapping[int, ScoreTerms], place: Setting) -> dict[int, Number]:
        """The limit of a large alpha: the best choices share in proportion to their prior and weight."""
        context, values = self.reader.context, {index: a.value(ONE) for index, a in terms_by_choice.items()}
        best: list[int] = []
        for index, value in values.items():
            order = self._order(value, values[best[0]], place) if best else 1
            best = [index] if order > 0 else best + [index] * (order == 0)
        for index in sorted(values.keys() - best):
            if not is_constant(lead := sub(values[best[0]], values[index])):
                context.guard(
                    lead, f"the lead of {self.level.name}'s best choice for {self.priors.describe(place)}"
                )
        return {index: terms_by_choice[index].score(ZERO) for index in best}

    def _order(self, left: Number, right: Number, place: Setting) -> int:
        order, names = compare(left, right), parameters_of([left, right])
        if order is None or (order and self.reader.context.signed() & set(names)):
            listed = " and ".join(names)
            raise RSAError(
                f"{self.level.name} maximises, and her best choice for {self.priors.describe(place)} "
                f"may depend on {listed}",
                f"set {listed}",
            )
        return order
