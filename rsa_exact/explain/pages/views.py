"""Which distributions a page shows as bars: L0, S1 and L1, and the agents that were asked."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from rsa_exact.distributions.labels import Label, label_text
from rsa_exact.model.model import Model
from rsa_exact.model.queries import Subject, givens_of
from rsa_exact.query.answers import Source
from rsa_exact.query.syntax import Agent, Item, Word, parse_query
from rsa_exact.query.together import Together
from rsa_exact.render.escaping import terminal
from rsa_exact.support.errors import RSAError
from rsa_exact.webppl.program import Program

_FEW_WORLDS = 16  # that are shown together, and not variable by variable
_MOST_VIEWS = 4  # of one listener
_ROLES = {"L0": "Literal listener", "S": "Speaker", "L": "Pragmatic listener"}
_NAMES = {"Listener": r"(?i)listener|^L\d$", "Speaker": r"(?i)speaker|^S\d$"}


class View(NamedTuple):
    role: str
    query: str
    prior: str | None = None  # the query for what stands beside it


def shown(label: Label) -> str:
    return terminal(label_text(label)) or '""'


def views(source: Source, asked: Sequence[Agent]) -> list[View]:
    """Some may have no answer, as where a program does not list an argument's values."""
    if isinstance(source, Together):
        return list(_of_several(source, asked))
    if isinstance(source, Program):
        return list(dict.fromkeys(_of_program(source, asked)))
    return list(dict.fromkeys(_of_model(source, asked))) if isinstance(source, Model) else []


def situation(source: Source, asked: Sequence[Agent]) -> dict[str, str]:
    """The values that the query gives its agents, with which the page starts."""
    found: dict[str, str] = {}
    if isinstance(source, Together):
        for owner, model in reversed(source.sources.items()):
            found |= situation(model, _agents_of(owner, asked))
        return found
    for agent in reversed(asked):
        found |= {item.word.text: item.value.text for item in agent.asked if item.value}
        if isinstance(source, Program):
            found |= {item.word.text: item.value.text for item in source.named(agent).given if item.value}
        elif isinstance(source, Model):
            allowed = givens_of(Subject.named(source.recursion, agent.name), agent).allowed
            values = source.recursion.priors.values
            found |= {name: shown(values[name][min(kept)]) for name, kept in allowed.items() if kept}
    return found


def _of_several(models: Together, asked: Sequence[Agent]) -> Iterator[View]:
    """All those of the first model, and of the others the agents that were asked."""
    for owner, model in models.sources.items():
        own = _agents_of(owner, asked)
        for role, query, prior in views(model, own):
            if not owner:
                yield View(role, query, prior)
            elif query.partition("(")[0] in [agent.name for agent in own]:
                yield View(f"{role} of {owner}", f"{owner}.{query}", prior and f"{owner}.{prior}")


def _agents_of(owner: str, asked: Sequence[Agent]) -> list[Agent]:
    parts = [(agent, *agent.name.rpartition(".")) for agent in asked]
    return [agent._replace(name=name) for agent, model, _, name in parts if model == owner]


def _of_model(model: Model, asked: Sequence[Agent]) -> Iterator[View]:
    priors = model.recursion.priors
    subjects = [Subject.named(model.recursion, name) for name in ["L0", "S1", "L1", *(a.name for a in asked)]]
    for subject in sorted(subjects, key=lambda subject: (subject.depth, subject.kind == "L")):
        if subject.kind == "prior":
            continue
        wanted = [_names(agent) for agent in asked if agent.name[0] in subject.kind]
        groups = [names for names in wanted if set(names) <= set(subject.infers)]
        if subject.kind == "S":
            groups.append(subject.infers)
        elif not any(set(names) & set(priors.world) for names in groups):
            is_small = math.prod(len(priors.values[name]) for name in priors.world) <= _FEW_WORLDS
            groups += [priors.world] if is_small else [(name,) for name in priors.world]
        is_pragmatic = subject.kind == "L" and subject.depth > 0
        if is_pragmatic:
            groups += [(name,) for name in subject.infers if name in priors.latents]
        role, given = _ROLES.get(subject.name, _ROLES[subject.kind]), ", ".join(subject.needs)
        for names in list(dict.fromkeys(map(", ".join, groups)))[: _MOST_VIEWS if is_pragmatic else 1]:
            prior = f"prior({names})" if is_pragmatic else None
            yield View(role, f"{subject.name}({names} | {given})", prior)


def _of_program(program: Program, asked: Sequence[Agent]) -> Iterator[View]:
    """Its agents are known by their names. An argument ranges if a var such as `states` lists its values."""
    text = "\n".join(file.text for file in program.project.files)
    priors = {name: f"{prior}(value)" for name, prior in re.findall(r"(\w+)\s*=\s*(\w+Prior)\(\)", text)}
    given = _examples(program, asked, priors)
    for name, parameters in program.functions.items():
        own = [_names(agent) for agent in asked if agent.name == name]
        role = next((role for role, names in _NAMES.items() if re.search(names, name)), None)
        if own or role:
            found = (Item(Word(x, False)) if program.lists(x) else given.get(x) for x in parameters)
            items = list(filter(None, found))  # the others may well be unused
            for names in own or [("value",)]:
                yield View(role or "Distribution", _text(name, names, items), priors.get(", ".join(names)))


def _examples(program: Program, asked: Sequence[Agent], priors: Mapping[str, str]) -> dict[str, Item]:
    """A value for an argument: the query's, or one that its agent allows, or else that a prior does."""
    found: dict[str, Item] = {}
    sources = [*((name, parse_query(prior)) for name, prior in priors.items()), *(("", x) for x in asked)]
    for name, agent in sources:
        with suppress(RSAError):
            assert isinstance(agent, Agent)
            cells = program.consult(agent).rows[0][1].cells
            keys = [key for key, number in zip(cells.keys, cells.numbers) if number]
            for variable, label in zip([name] if name else cells.names, keys[len(keys) // 2]):
                value = Word(label_text(label), isinstance(label, str))
                found[variable] = Item(Word(variable, False), "=", value)
    return found | {item.word.text: item for agent in asked for item in program.named(agent).given}


def _names(agent: Agent) -> tuple[str, ...]:
    """The variables before its bar."""
    is_speaker = re.fullmatch(r"S\d+", agent.name)
    names = ["utterance" if is_speaker and not item.value else item.word.text for item in agent.asked]
    return tuple(dict.fromkeys(names))


def _text(name: str, asked: Sequence[str], given: Sequence[Item]) -> str:
    items = [f"{x.word.written} {x.relation} {x.value.written}" if x.value else x.word.written for x in given]
    return f"{name}({', '.join(asked)}{' | ' * bool(items)}{', '.join(items)})"
