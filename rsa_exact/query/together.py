"""Several models as one source, in which `other.L1` is an agent of the model called other."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Self

from rsa_exact.algebra.nodes import Number, parameter
from rsa_exact.distributions.context import Context, overlap
from rsa_exact.query.answers import Consultation, Source
from rsa_exact.query.syntax import Agent
from rsa_exact.support.errors import RSAError, UnknownNameError, unknown


class Together:
    """The first model is called "". A parameter of one name is the same in all."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = dict(sources)

    @property
    def context(self) -> Context:
        merged = Context()
        for name, source in self.sources.items():
            context, place = source.context, f" in {name}" * bool(name)
            for key, guard in context.guards.items():
                merged.guards.setdefault(key, guard._replace(what=guard.what + place))
            for node, term in context.terms.items():
                merged.terms.setdefault(node, term._replace(meaning=term.meaning + place))
            for free, domain in context.domains.items():
                if not (shared := overlap(first := merged.domains.get(free, domain), domain)):
                    problem = f"the models' domains of {free}, {first} and {domain}, do not overlap"
                    raise RSAError(problem, "rename one")
                merged.domains[free] = shared
            merged.parameters |= context.parameters
            merged.fixed |= context.fixed
            merged.computed |= context.computed
        return merged

    @property
    def fixed(self) -> Mapping[str, str]:
        return {
            f"{name}.{setting}".removeprefix("."): text
            for name, source in self.sources.items()
            for setting, text in source.fixed.items()
        }

    @property
    def notes(self) -> list[str]:
        return [note for source in self.sources.values() for note in getattr(source, "notes", ())]

    def consult(self, agent: Agent) -> Consultation:
        source, name = self._owner(agent.name)
        return source.consult(agent._replace(name=name))

    def parameter(self, name: str) -> Number:
        """It is free if it is free in any of the models. Otherwise the first that has it gives its value."""
        source, own = self._owner(name)
        found = [] if "." in name else list(self._values(name).values())
        return parameter(name) if parameter(name) in found else found[0] if found else source.parameter(own)

    def subs(self, /, **parameters: object) -> Self:
        settings: dict[str, dict[str, object]] = {name: {} for name in self.sources}
        for free, value in parameters.items():
            owners = [name for name, found in self._values(free).items() if found is parameter(free)]
            for name in owners or [""]:
                settings[name][free] = value
        return type(self)({name: source.subs(**settings[name]) for name, source in self.sources.items()})

    def nudged(self, direction: int, spared: Collection[str] = ()) -> Self:
        return type(self)({name: source.nudged(direction, spared) for name, source in self.sources.items()})

    def _owner(self, name: str) -> tuple[Source, str]:
        owner, _, own = name.rpartition(".")
        if owner not in self.sources:
            raise unknown("second model", owner, filter(None, self.sources))
        return self.sources[owner], own

    def _values(self, free: str) -> dict[str, Number]:
        values = {}
        for name, source in self.sources.items():
            with suppress(UnknownNameError):
                values[name] = source.parameter(free)
        return values
