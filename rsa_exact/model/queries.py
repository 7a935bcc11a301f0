"""A model's agents as distributions, and what stands after the bar of a query."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import add
from rsa_exact.algebra.nodes import ONE
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Values, quoted
from rsa_exact.distributions.space import Space
from rsa_exact.model.priors import Setting, pick
from rsa_exact.model.recursion import Recursion
from rsa_exact.query.answers import Consultation, allowed_by
from rsa_exact.query.syntax import FUNCTIONS, SUMMARIES, Agent, Item, Word
from rsa_exact.support import quotas
from rsa_exact.support.errors import ImpossibleError, RSAError, unknown


class Givens(NamedTuple):
    """What stands after the bar: variables that range, and the positions that conditions allow."""

    ranging: tuple[str, ...]
    allowed: dict[str, set[int]]

    @classmethod
    def fixing(cls, setting: Setting) -> Givens:
        return cls((), {name: {position} for name, position in setting.items()})


class Subject(NamedTuple):
    """The agent that a query is about: kind is "L", "S" or "prior"."""

    recursion: Recursion
    kind: str
    depth: int

    @classmethod
    def named(cls, recursion: Recursion, name: str) -> Subject:
        if name == "prior":
            return cls(recursion, name, 1)
        if not re.fullmatch(r"L[0-9]+|S0*[1-9][0-9]*", name):
            agents = ["L0", "S1", "L1", "S2", "L2", "prior"]
            if re.fullmatch(r"[a-zA-Z][0-9]*", name):
                raise unknown("agent", name, agents)
            if name in SUMMARIES:
                raise RSAError(f"{name} is a function of distributions", "give it one, as in L1(state | u)")
            raise unknown("function", name, [*FUNCTIONS, *SUMMARIES, *agents])
        return cls(recursion, name[0], int(name[1:20]))

    @property
    def name(self) -> str:
        return self.kind if self.kind == "prior" else f"{self.kind}{self.depth}"

    @property
    def alike(self) -> int:
        """The least depth that has this agent's variables and priors, which saves setting up every level."""
        quotas.require(self.depth, quotas.DEPTH, "depth", "ask for a shallower agent")
        return min(self.depth, self.recursion.model.agents_by_level.settled)

    @property
    def needs(self) -> tuple[str, ...]:
        """The variables that the agent must be given."""
        if self.kind == "S":
            return self.recursion.priors.world + self.recursion.speaker_level(self.alike).given
        return ("utterance", *self.recursion.listener_level(self.alike).given) if self.kind == "L" else ()

    @property
    def infers(self) -> tuple[str, ...]:
        """The variables that its distribution may have."""
        priors, recursion = self.recursion.priors, self.recursion
        if self.kind == "S":
            return ("utterance", *recursion.speaker_level(self.depth).chooses)
        level = recursion.listener_level(self.depth)
        return priors.variables if self.kind == "prior" or level.custom else priors.world + level.inferred

    @property
    def has_equations(self) -> bool:
        """Whether no agent that it rests on maximises or is a user's function: only the engine has those."""
        depths = range(self.alike + 1)
        speakers = map(self.recursion.speaker_level, depths[1:])
        listeners = map(self.recursion.listener_level, depths[:-1] if self.kind == "S" else depths)
        return not any(s.custom or s.alpha is None for s in speakers) and not any(x.custom for x in listeners)

    def require(self, given: Sequence[str]) -> None:
        if missing := [name for name in self.needs if name not in given]:
            example = ", ".join(f"{name}={quoted(self.recursion.priors.values[name][0])}" for name in missing)
            raise RSAError(
                f"{self.name} needs a value for {' and '.join(missing)}", f"give it, as in {example}"
            )

    def distribution(self, setting: Setting, givens: Givens) -> Distribution:
        """Told what it needs of the setting, and conditioned on what is allowed of its own variables."""
        needs = self.needs
        if self.kind == "prior":
            space, weights = self.recursion.listener_level(1).prior(self.recursion.priors.latents)
            whole = Distribution.from_weights(
                space, weights, add(weights), self.recursion.model.context, "prior"
            )
        else:
            self.recursion.climb(self.depth)
            whole = (self._speaker if self.kind == "S" else self._listener)({n: setting[n] for n in needs})
        for name in (*givens.allowed, *givens.ranging):
            if name not in needs and name not in whole.variables:
                raise RSAError(
                    f"{self.name} is not given {name} and does not infer it",
                    f"{self.name} is given {', '.join(needs) or 'nothing'} "
                    f"and infers {', '.join(whole.variables)}",
                )
        return whole.restricted({name: kept for name, kept in givens.allowed.items() if name not in needs})

    def title(self, setting: Setting) -> str:
        given = self.recursion.priors.describe({name: setting[name] for name in self.needs})
        given = given.removeprefix("utterance=")
        return f"{self.name}( . | {given})" if given else self.name

    def is_possible(self, setting: Setting) -> bool:
        """Whether the prior allows the speaker's situation."""
        if self.kind != "S":
            return True
        recursion = self.recursion
        space, weights = recursion.listener_level(self.depth).prior(recursion.speaker_level(self.depth).given)
        cell = space.cell(pick(setting, space.variables))
        return cell is not None and bool(weights[cell])

    def _listener(self, given: Setting) -> Distribution:
        heard, *latents = given.values()
        posterior = self.recursion.listener(self.depth, heard, tuple(latents))
        if posterior.total:
            return posterior.distribution(self.recursion.model.context, self.title(given))
        priors = self.recursion.priors
        utterance = quoted(priors.values["utterance"][heard])
        place = f" when {priors.describe(dict(list(given.items())[1:]))}" if latents else ""
        cause = f"nobody would say {utterance}" if self.depth else f"{utterance} is true in no possible world"
        raise ImpossibleError(
            f"{cause}{place}, so {self.name} cannot interpret it",
            "check its meaning and its prior, and the priors of the worlds where it is true",
        )

    def _speaker(self, given: Setting) -> Distribution:
        recursion, priors = self.recursion, self.recursion.priors
        level = recursion.speaker_level(self.depth)
        world = priors.worlds.cell(pick(given, priors.world))
        row = None if world is None else recursion.speaker(self.depth, pick(given, level.given))[world]
        if row is None or not row.scores():
            if row is None or not self.is_possible(given):
                raise ImpossibleError(
                    f"{priors.describe(given)} is impossible: its prior is 0", "give another"
                )
            level.fall_silent(given)
        row.occurs_in(given)
        columns = {name: [choice[name] for choice in level.choices] for name in level.choices[0]}
        chances = [row.probability(choice) for choice in range(len(level.choices))]
        space = Space(priors.values, columns, len(chances))
        return Distribution.from_weights(space, chances, ONE, self.recursion.model.context, self.title(given))


def givens_of(subject: Subject, agent: Agent) -> Givens:
    values = subject.recursion.priors.values

    def values_of(name: str) -> Values:
        if name not in values:
            raise unknown("variable", name, values, f" after the bar of {agent.name}")
        return values[name]

    ranging, conditions = [], []
    for item in agent.given:
        if item.relation:
            conditions.append(item)
        elif item.word.text in values and not item.word.is_quoted:
            ranging.append(item.word.text)
        else:
            conditions.append(Item(Word("utterance", False), "=", item.word))
    return Givens(tuple(dict.fromkeys(ranging)), allowed_by(conditions, values_of))


def require_givens(subject: Subject, givens: Givens) -> None:
    ranging, allowed = givens
    for name in subject.needs:
        if name not in ranging and name in allowed and len(allowed[name]) != 1:
            raise RSAError(
                f"{subject.name} needs exactly one value of {name}, and is given {len(allowed[name])}",
                f"for a row for each, also put {name} by itself after the bar",
            )
    subject.require([*ranging, *allowed])


def settings_of(subject: Subject, givens: Givens) -> Iterator[dict[str, int]]:
    """Each combination of what the agent needs, in the order in which the query ranges over them."""
    require_givens(subject, givens)
    ranging, allowed = givens
    names = [name for name in dict.fromkeys([*ranging, *subject.needs]) if name in subject.needs]
    options = [sorted(allowed.get(name, range(len(subject.recursion.priors.values[name])))) for name in names]
    for positions in itertools.product(*options):
        setting = dict(zip(names, positions))
        if not set(ranging) & set(names) or subject.is_possible(setting):
            yield setting


def consult(recursion: Recursion, agent: Agent) -> Consultation:
    subject = Subject.named(recursion, agent.name)
    ranging, _ = givens = givens_of(subject, agent)
    split = [name for name in ranging if name not in subject.needs]
    rows = []
    for setting in settings_of(subject, givens):
        try:
            distribution = subject.distribution(setting, givens)
        except ImpossibleError:
            if len(split) == len(ranging):
                raise
            continue
        for positions, part in distribution.parts(split):
            rows.append((pick({**setting, **dict(zip(split, positions))}, ranging), part))
    if not rows:
        raise ImpossibleError(
            f"every row of {agent.text} is impossible", "check the conditions after the bar"
        )
    values = [recursion.priors.values[name] for name in ranging]
    rows.sort(key=lambda row: row[0])
    return Consultation(ranging, [(tuple(v[p] for v, p in zip(values, key)), part) for key, part in rows])
