"""How one level of the recursion departs from the standard one. docs/agents.md has the equations."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from rsa_exact.distributions.containers import snapshot
from rsa_exact.support.errors import RSAError


class _Copied:
    """Later changes to the lists and dicts that an agent was given do not reach it."""

    def __post_init__(self) -> None:
        vars(self).update(snapshot(vars(self)))


@dataclass(frozen=True, kw_only=True)
class Speaker(_Copied):
    """S(u | w) is proportional to P(u) * weight * exp(alpha * U), where

        U = informativity * E[log L(qud | u)] + utility - cost.

    The expectation is over her belief and the channel. What is None is as the model has it.
    """

    given: Sequence[str] | None = None  # the latents that she knows; by default, those of her listener
    chooses: Sequence[str] = ()  # latents that she picks along with the utterance
    alpha: Any = None  # math.inf maximises
    cost: Any = None
    qud: Callable[..., Any] | Literal[False] | None = None  # False: the whole world
    utterances: Any = None  # her own P(u)
    belief: Callable[..., Any] | None = None  # gives her distribution over worlds
    channel: Callable[..., Any] | None = None  # gives a prior over what is heard
    informativity: Any = None  # False drops the term, so that false utterances can be said
    utility: Any = None
    weight: Any = None


@dataclass(frozen=True, kw_only=True)
class Listener(_Copied):
    """L(w, l | u) is proportional to P(w, l) times the meaning of u (L0) or the chance that u is said."""

    given: Sequence[str] | None = None  # the latents that he is told: all for L0, and none above it
    prior: Mapping[Any, Any] | None = None  # name -> his own prior
    channel: Callable[..., Any] | None = None  # gives a prior over what is heard


AgentSpec: TypeAlias = Speaker | Listener | Callable[..., Any]


class _Entry(NamedTuple):
    depth: int
    is_alone: bool  # or it is for deeper levels too
    kind: str
    agent: AgentSpec


class AgentsByLevel:
    """The agent of each level. The key "S2" is for that level alone, and "S2+" for deeper speakers too."""

    def __init__(self, agents: Mapping[str, AgentSpec]) -> None:
        entries = [_entry(name, agent) for name, agent in agents.items()]
        self._entries = sorted(entries, key=lambda entry: (entry.depth, entry.is_alone), reverse=True)
        self.priors = [
            agent.prior for agent in agents.values() if isinstance(agent, Listener) and agent.prior
        ]
        self.deepest = max([1, *(entry.depth for entry in entries)])  # the last depth at which agents change
        self.settled = self.deepest + 2  # a depth from which every level is set up alike

    def at(self, kind: str, depth: int) -> AgentSpec:
        for entry in self._entries:
            if entry.kind == kind and (entry.depth == depth if entry.is_alone else entry.depth <= depth):
                return entry.agent
        return Speaker() if kind == "S" else Listener()


def _entry(name: str, agent: AgentSpec) -> _Entry:
    match = re.fullmatch(r"(L(?=[0-9])|S(?=[1-9]))([0-9]{1,9})(\+?)", str(name))
    if not match:
        raise RSAError(f"no agent is called {name!r}", 'use "L0", "S1", "L1", ..., or "S2+" for S2 and up')
    kind = Speaker if match[1] == "S" else Listener
    if isinstance(agent, type) or not (isinstance(agent, kind) or callable(agent)):
        raise RSAError(f"agent {name} must be a {kind.__name__}(...) or a function")
    if isinstance(agent, Listener) and not isinstance(agent.prior, Mapping | None):
        raise RSAError(f"the prior of {name} must be a dict", 'as in prior={"state": [0, 1]}')
    return _Entry(int(match[2]), not match[3], match[1], agent)
