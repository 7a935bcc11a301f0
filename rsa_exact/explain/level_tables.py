"""Each level's table: a group of rows for each thing heard, or each situation, with its normaliser."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

from rsa_exact.algebra.arithmetic import add, div, product
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.explain import level_equations as equations
from rsa_exact.model.levels import ListenerLevel, SpeakerLevel
from rsa_exact.model.posterior import Posterior
from rsa_exact.model.priors import Setting, pick, setting_of
from rsa_exact.model.queries import Subject
from rsa_exact.render.answers import shown_label
from rsa_exact.render.document import Document

MOST_ROWS = 40  # of one table
MOST_ROWS_ASKED = 100  # of the table from which the answer is read

Line = Sequence[str | Number]


class Step(NamedTuple):
    introduction: Document
    header: Sequence[str] = ()
    lines: Sequence[Line] = ()
    is_cut: bool = False

    @classmethod
    def of(
        cls, introduction: Document, header: Sequence[str], groups: Iterable[Sequence[Line]], most: int
    ) -> Step:
        """With as many whole groups as fit."""
        lines: list[Line] = []
        for group in groups:
            if len(lines) + len(group) > most:
                return cls(introduction, header, lines or group[:most], is_cut=True)
            lines += group
        return cls(introduction, header, lines)


def listener_step(role: Subject, first: Sequence[Setting], is_last: bool) -> Step:
    """The last step has only the settings that are asked for. Any other has those first."""
    recursion = role.recursion
    level = recursion.listener_level(role.depth)
    names = ("utterance", *relevant_latents(role, level))
    every = ({"utterance": u, **dict(zip(level.given, g))} for u, g in recursion.hearings(role.depth))
    settings = _distinct(chain(first, () if is_last else every), names)
    heard = ((s, recursion.listener(role.depth, s["utterance"], pick(s, level.given))) for s in settings)
    possible = ((setting, posterior) for setting, posterior in heard if posterior.total)
    if level.custom:
        introduction, factors = equations.custom(level), []
    elif role.depth:
        speaker = recursion.speaker_level(role.depth)
        introduction, factors = equations.pragmatic_listener(level, speaker), ["prior", speaker.name]
    else:
        introduction, factors = equations.literal_listener(recursion.semantics), ["prior", "meaning"]
    if level.channel.is_noisy:
        factors[1] = "sum over v"
    if (head := next(possible, None)) is None:
        return Step(introduction)
    header = [*names, *head[1].space.variables, *factors, "weight", "normaliser", role.name]
    groups = (_beliefs(level, _labels(role, s, names), posterior) for s, posterior in chain([head], possible))
    return Step.of(introduction, header, groups, MOST_ROWS_ASKED if is_last else MOST_ROWS)


def speaker_step(role: Subject, first: Sequence[Setting], is_last: bool) -> Step:
    """The last step has only the settings that are asked for. Any other has those first."""
    recursion, priors = role.recursion, role.recursion.priors
    level = recursion.speaker_level(role.depth)
    space, weights = recursion.listener_level(role.depth).prior(level.given)
    every = (setting_of(space, cell) for cell in compress(range(space.size), weights))
    if level.custom:
        introduction, columns = equations.custom(level), {}
    else:
        uneven = [prior for prior in level.choice_priors if not prior.is_uniform()]
        introduction = equations.speaker(level, uneven, relevant_latents(role, level.listener))
        parts = {"informativity": level.informativity, "utility": level.utility, "cost": level.cost}
        columns = {"prior": "P"} if uneven else {}
        columns |= {"weight": "weight"} if level.weight else {}
        columns |= {"understood": equations.understood_title(level)} if level.informs else {}
        columns |= {name: name for name, part in parts.items() if part}

    def choices(place: Setting) -> list[Line]:
        world = priors.worlds.cell(pick(place, priors.world))
        assert world is not None
        row = recursion.speaker(role.depth, pick(place, level.given))[world]
        scored = _appeals(role, level, world, place, list(columns))
        lines: list[Line] = [
            [*_labels(role, level.choices[i], list(level.choices[i])), *numbers, row.probability(i)]
            for i, numbers in scored.items()
        ]
        return _grouped(_labels(role, place, role.needs), lines, add(n[-1] for n in scored.values()))

    header = [*role.needs, *level.choices[0], *columns.values(), "score", "normaliser", role.name]
    places = _distinct(chain(first, () if is_last else every), role.needs)
    return Step.of(introduction, header, map(choices, places), MOST_ROWS_ASKED if is_last else MOST_ROWS)


def relevant_latents(role: Subject, level: ListenerLevel) -> tuple[str, ...]:
    """Those that the listener is told, without the ones that plainly make no difference to him."""
    return level.given if level.depth or level.custom else role.recursion.semantics.relevant


def _beliefs(level: ListenerLevel, given: list[str], posterior: Posterior) -> list[Line]:
    # Priors are kept as they were typed, which is right only up to a factor.
    unchosen = [name for name in posterior.space.variables if name not in level.chosen]
    mass = ONE if level.custom else add(dict(zip(posterior.space.rows(unchosen), posterior.prior)).values())
    lines: list[Line] = []
    for cell in compress(range(posterior.space.size), posterior.weights):
        weight = posterior.weights[cell]
        factors = [] if level.custom else [div(posterior.prior[cell], mass), posterior.likelihood[cell]]
        outcome = map(shown_label, posterior.space.outcome(cell).values())
        lines.append([*outcome, *factors, div(weight, mass), div(weight, posterior.total)])
        if len(lines) > MOST_ROWS_ASKED:
            break
    return _grouped(given, lines, div(posterior.total, mass))


def _appeals(
    role: Subject, level: SpeakerLevel, world: int, place: Setting, columns: Sequence[str]
) -> dict[int, list[Number]]:
    """For each choice that she may make, the numbers in these columns, and last its score."""
    recursion = role.recursion
    made = recursion.speaker(role.depth, pick(place, level.given))[world].scores()
    if level.custom:
        return {index: [score] for index, score in sorted(made.items())}
    uneven = [prior for prior in level.choice_priors if not prior.is_uniform()]
    unit = product(add(prior.table().values()) for prior in uneven if not prior.parents)
    numbers = {}
    for index, appeal in recursion.scorer(role.depth).terms_by_choice(world, place).items():
        chance = product(prior.weight({**place, **level.choices[index]}) for prior in uneven)
        appeal = appeal._replace(prior=div(chance, unit))
        score = appeal.score(level.alpha or ZERO) if index in made else ZERO
        numbers[index] = [*(getattr(appeal, column) for column in columns), score]
    return numbers


def _grouped(given: list[str], lines: Sequence[Line], normaliser: Number) -> list[Line]:
    """The givens and the normaliser stand on a group's first line only."""
    blank = [""] * len(given)
    return [
        [*(blank if i else given), *line[:-1], "" if i else normaliser, line[-1]]
        for i, line in enumerate(lines)
    ]


def _distinct(settings: Iterable[Setting], names: Sequence[str]) -> Iterator[Setting]:
    seen = set()
    for setting in settings:
        if (positions := pick(setting, names)) not in seen:
            seen.add(positions)
            yield setting


def _labels(role: Subject, setting: Setting, names: Sequence[str]) -> list[str]:
    return [shown_label(role.recursion.priors.values[name][setting[name]]) for name in names]
