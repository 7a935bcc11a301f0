"""A speaker's scores. Worlds that look alike to her share one row, which is derived when first needed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rsa_exact.algebra.arithmetic import add, div, exp, mul, power, product, sub
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.nodes import ONE, ZERO, Number, parameters_of
from rsa_exact.algebra.signs import compare
from rsa_exact.algebra.weights import add_groups, multiply, relative
from rsa_exact.distribution import read_utility, weighted_outcomes
from rsa_exact.errors import RSAError
from rsa_exact.labels import quoted
from rsa_exact.model.levels import Part, SpeakerLevel, pick
from rsa_exact.model.posterior import Posterior
from rsa_exact.model.priors import Setting

if TYPE_CHECKING:
    from rsa_exact.model.recursion import Recursion


class Row:
    """A speaker's choice in one situation."""

    def __init__(
        self, score: Callable[[], Sequence[Number]], level: SpeakerLevel | None, place: Setting
    ) -> None:
        self._score, self._level, self._place = score, level, place

    @cached_property
    def scores(self) -> Sequence[Number]:
        return relative(self._score())

    @cached_property
    def total(self) -> Number:
        return add(self.scores)

    def probability(self, choice: int) -> Number:
        if not self.total or not self.scores[choice]:
            return ZERO
        chance = div(self.scores[choice], self.total)
        assert self._level
        priors, name = self._level.priors, self._level.name
        if priors.reader.context.lacks_name(chance):
            said = ", ".join(map(quoted, priors.labels(self._level.choices[choice]).values()))
            place = priors.describe(self._place)
            priors.reader.context.name(chance, "s", f"{name}({said} | {place})")
            priors.reader.context.name(self.total, "D", f"the normaliser of {name}( . | {place})")
        return chance


SILENT = Row(list, None, {})


class Effect(NamedTuple):
    """What saying something does: L(qud(w) | u) is shared[w] * fit[w] / total."""

    posterior: Posterior
    shared: Sequence[Number]  # the same for all utterances, so it cancels
    fit: Sequence[Number]
    total: Number


class Scorer:
    def __init__(self, recursion: Recursion, depth: int) -> None:
        self.recursion, self.depth = recursion, depth
        self.level = recursion.speaker_level(depth)
        self.priors, self.worlds = recursion.priors, recursion.worlds
        self.reader = self.priors.reader
        self._rows: dict[Hashable, dict[Hashable, Row]] = {}
        self._scores: dict[Hashable, Number] = {}
        self._effects: dict[Hashable, Effect] = {}
        self._shown: list[object] = []
        self._world_settings = [dict(zip(self.worlds.variables, row)) for row in self.worlds.rows()]
        named = self.level.named
        self._is_simple = not self.level.belief and named <= {"utterance"}
        self._worlds_named = [name for name in self.priors.world if name in named or "understood" in named]
        uses_listener = self.level.belief or not named.isdisjoint({"listener", "understood"})
        self._latents_named = [name for name in self.level.given if name in named or uses_listener]

    def rows(self, setting: Setting) -> list[Row]:
        effects = [self._effect({**setting, **choice}) for choice in self.level.choices]
        columns = [] if self.level.belief else [map(id, effect.fit) for effect in effects]
        keys = list(zip(self.worlds.rows(self._worlds_named), *columns))
        situation = pick(setting, self._latents_named), *(id(effect.total) for effect in effects)
        rows = self._rows.setdefault(situation, {})
        for key, world in dict(zip(reversed(keys), reversed(range(len(keys))))).items():
            if key not in rows:
                place = {**self._world_settings[world], **setting}
                rows[key] = Row(partial(self._score_all, effects, world, place), self.level, place)
        return list(map(rows.__getitem__, keys))

    def shown(self, place: Setting, world: int) -> list[tuple[Number, Number]]:
        """For each choice, L(qud | u) and the score with nothing cancelled, as a teacher would write them."""
        level, pairs = self.level, []
        latents = {name: place[name] for name in level.given}
        effects = [self._effect({**latents, **choice}) for choice in level.choices]
        effects = [e._replace(fit=multiply(e.shared, e.fit), shared=[ONE] * len(e.fit)) for e in effects]
        self._shown.append(effects)  # scores are remembered by id, so these must stay alive
        for effect, score in zip(effects, self._score_all(effects, world, place)):
            pairs.append((div(effect.fit[world], effect.total) if effect.total else ZERO, score))
        # P(u) is kept as it was typed, which is right only up to a factor.
        masses = [add(prior.table().values()) for prior in level.choice_priors if not prior.parents]
        return [(understood, div(score, product(masses))) for understood, score in pairs]

    def _score_all(self, effects: Sequence[Effect], world: int, place: Setting) -> list[Number]:
        level = self.level
        if level.alpha is None:
            return self._maximise(effects, world, place)
        if not self._is_simple:
            return [
                self._score(level.alpha, e, world, {**place, **c}) for e, c in zip(effects, level.choices)
            ]
        scores = []
        for index, effect in enumerate(effects):
            key = index, id(effect.fit[world]), id(effect.total)
            if key not in self._scores:
                self._scores[key] = self._score(level.alpha, effect, world, {**place, **level.choices[index]})
            scores.append(self._scores[key])
        return scores

    def _score(self, alpha: Number, effect: Effect, world: int, place: Setting) -> Number:
        """P(u) * weight * L(qud | u)**(alpha * informativity) * exp(alpha * (utility - cost))."""
        level = self.level
        factors = [
            p.table(pick(place, p.parents)).get(pick(place, p.names), ZERO) for p in level.choice_priors
        ]
        if not all(factors) or (level.informs and not effect.total):
            return ZERO
        if level.informs:
            fit = self._expected_fit(effect, world, place) if level.belief else effect.fit[world]
            if not fit:
                return ZERO  # 0**alpha is 0, at alpha = 0 too
            emphasis = self._value(level.informativity, effect, world, place, self.reader.number, ONE)
            factors.append(power(div(fit, effect.total), mul(alpha, emphasis)))
        utility = self._value(level.utility, effect, world, place, self._utility, ZERO)
        if utility is None:
            return ZERO
        cost = self._value(level.cost, effect, world, place, self.reader.number, ZERO)
        if utility or cost:
            factors.append(exp(mul(alpha, sub(utility, cost))))
        factors.append(self._value(level.weight, effect, world, place, self._weight, ONE))
        return product(factors)

    def _maximise(self, effects: Sequence[Effect], world: int, place: Setting) -> list[Number]:
        """The limit of a large alpha: the best choices share in proportion to their prior."""
        pairs = [(effect, {**place, **choice}) for effect, choice in zip(effects, self.level.choices)]
        priors = [self._score(ZERO, effect, world, where) for effect, where in pairs]
        best: list[int] = []
        values = {
            i: div(self._score(ONE, e, world, where), priors[i])
            for i, (e, where) in enumerate(pairs)
            if priors[i]
        }
        for index, value in values.items():
            order = compare(value, values[best[0]]) if best else 1
            if order is None:
                names = " and ".join(parameters_of([value, values[best[0]]]))
                raise RSAError(
                    f"{self.level.name} maximises, and her best choice for {self.priors.describe(place)} depends on {names}",
                    f"set {names}",
                )
            best = [index] if order > 0 else best + [index] * (order == 0)
        return [prior if index in best else ZERO for index, prior in enumerate(priors)]

    def _effect(self, choice: Setting) -> Effect:
        level = self.level
        given = pick(choice, level.listener.given)
        direct = self._heard(choice["utterance"], given, choice)
        if not level.is_noisy:
            return direct
        key = tuple(choice.items())
        if key not in self._effects:  # the expected logarithm over what may be heard
            heard = [
                (self._heard(u, given, choice), chance)
                for u, chance in level.heard(choice["utterance"]).items()
            ]
            fit = [
                product(power(div(e.fit[w], e.total), chance) if e.fit[w] else ZERO for e, chance in heard)
                for w in range(self.worlds.size)
            ]
            self._effects[key] = direct._replace(fit=fit, total=ONE)
        return self._effects[key]

    def _heard(self, utterance: int, given: tuple[int, ...], setting: Setting) -> Effect:
        posterior = self.recursion.listener(self.depth - 1, utterance, given)
        qud = self.level.qud
        if qud is None:
            return Effect(posterior, *posterior.by_world, posterior.total)
        asked = tuple((name, setting[name]) for name in qud.names if name in setting)
        if (id(posterior), asked) not in self._effects:
            columns = {name: self.recursion.labels(self.worlds, name) for name in self.priors.world}
            answers: dict[Hashable, int] = {}
            found = qud.column(columns, self.worlds.size, self.priors.labels(dict(asked)))
            groups = [answers.setdefault(_hashable(answer), len(answers)) for answer in found]
            masses = add_groups(multiply(*posterior.by_world), groups, len(answers))
            fit = [masses[group] for group in groups]
            self._effects[id(posterior), asked] = Effect(posterior, [ONE] * len(fit), fit, posterior.total)
        return self._effects[id(posterior), asked]

    def _expected_fit(self, effect: Effect, world: int, place: Setting) -> Number:
        """exp(E[log fit]) under her belief: 0 unless she is sure that the utterance fits."""
        belief: dict[int, Number] = self._value(self.level.belief, effect, world, place, self._belief, None)
        return product(
            power(effect.fit[w], chance) if effect.fit[w] else ZERO for w, chance in belief.items()
        )

    def _value(
        self,
        part: Part | None,
        effect: Effect,
        world: int,
        place: Setting,
        read: Callable[..., Any],
        default: Any,
    ) -> Any:
        if part is None:
            return default
        extra = (id(effect.posterior), world if "understood" in part.names else 0, id(effect.fit))
        uses_listener = "listener" in part.names or "understood" in part.names
        named = {name: place[name] for name in part.names if name in place}
        key = (*named.values(), extra if uses_listener else None)
        if key not in part.results:
            value = part.source
            if part.function:
                variables = {**self.priors.labels(named), "model": self.recursion.model, "depth": self.depth}
                if uses_listener and not effect.posterior.total:
                    return None if part is self.level.utility else ZERO  # he cannot interpret it
                if uses_listener:
                    variables["listener"] = effect.posterior.distribution(self.level.listener.name)
                    understood = mul(effect.shared[world], effect.fit[world])
                    variables["understood"] = Exact(div(understood, effect.total))
                value = part.function(variables)
            part.results[key] = read(
                value, f"{part.role} for {self.priors.describe(named)}" if named else part.role
            )
        return part.results[key]

    def _utility(self, value: object, what: str) -> Number | None:
        number = read_utility(value, what)
        return None if number is None else self.reader.number(number, what)

    def _weight(self, value: object, what: str) -> Number:
        return self.reader.weight(value, what.__str__)

    def _belief(self, value: object, what: str) -> dict[int, Number]:
        names, weights = self.priors.world, dict[int, Number]()
        for outcome, weight in weighted_outcomes(names, self.reader.adopt(value), what, len(names) > 1):
            world = self.worlds.cell(tuple(self.priors.values[n].position(v) for n, v in zip(names, outcome)))
            if number := self._weight(weight, what):
                if world is None:
                    raise RSAError(f"{what} has the world {quoted(outcome)}, which the priors do not list")
                weights[world] = add([weights.get(world, ZERO), number])
        if not weights:
            raise RSAError(f"{what} is 0 everywhere", "give some world a positive weight")
        total = add(weights.values())
        return {world: div(weight, total) for world, weight in weights.items()}


def _hashable(answer: Any) -> Hashable:
    if isinstance(answer, dict):
        return frozenset((name, _hashable(value)) for name, value in answer.items())
    if isinstance(answer, set):
        return frozenset(answer)
    if isinstance(answer, list | tuple) or getattr(answer, "ndim", 0):
        return tuple(map(_hashable, answer))
    if not isinstance(answer, Hashable):
        raise RSAError(f"the qud gave a {type(answer).__name__}", "return a value, or a tuple of values")
    return answer
