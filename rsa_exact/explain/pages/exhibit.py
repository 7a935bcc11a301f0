"""What page.js needs to draw a query or a claim: sliders, tables, curves, and exported functions for them."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rsa_exact.algebra.guards import Guard
from rsa_exact.algebra.literals import read_text
from rsa_exact.algebra.nodes import Number, key, parameters_of
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.labels import assignments, label_key, label_number
from rsa_exact.equations.answers import system_of
from rsa_exact.equations.language import projected, walk
from rsa_exact.equations.system import System
from rsa_exact.explain.pages.sliders import Sliders
from rsa_exact.explain.pages.views import View, shown, situation, views
from rsa_exact.explain.proofs.places import Crossover
from rsa_exact.exporter.export import Export
from rsa_exact.exporter.language import Language
from rsa_exact.query.answers import Source
from rsa_exact.query.conditions import Condition, Inequality, inequalities
from rsa_exact.query.ranges import Range
from rsa_exact.query.statement import Case
from rsa_exact.query.syntax import Agent, parse_query
from rsa_exact.render import formula as formulas
from rsa_exact.render.escaping import terminal
from rsa_exact.render.notations.html import as_html
from rsa_exact.render.typed import typed
from rsa_exact.support import progress, quotas
from rsa_exact.support.errors import RSAError

_MOST_LINES = 6
_LONG_GIVEN = 15  # letters after the bar of a caption


class Exhibit:
    """A function is known by its place in `functions`. Only the entries called `html` hold markup."""

    def __init__(self, source: Source, agents: Sequence[Agent]) -> None:
        self.source, self.agents = source, agents
        self.functions: list[Export] = []
        self.panels: list[dict[str, Any]] = []
        self.curve: dict[str, Any] = {}
        self.guards: list[Guard] = []
        self.is_table = False  # whether a query has several rows
        self._shown: dict[View, System] = {}

    def show_agents(self) -> None:
        for view in views(self.source, self.agents):
            progress.report(f"exporting {view.query}")
            with suppress(RSAError):  # what was asked may have an answer where this has none
                self._panel(view, self._system(view.query))

    def show_query(self, text: str) -> None:
        system, expression = self._system(text), parse_query(text)
        self.guards = list(system.context.guards.values())
        self.show_agents()
        self.is_table, role = bool(system.given + system.variables), "Answer"
        if self.is_table and not any(_covers(x, system) for x in self._shown.values()):
            self._panel(View("Answer", text), system)
            self.panels.insert(0, self.panels.pop())
        if system.size > _MOST_LINES and isinstance(expression, Agent):
            with suppress(RSAError):  # if its values are numbers, the mean stands for them
                system, role = self._system(f"E[{text}]"), "Mean"
        names = [terminal(assignments(system.given + system.variables, key)) for key in system.keys()]  # noqa: SIM118
        lines = [{"place": place, "text": name} for place, name in enumerate(names)]
        self.curve = _caption(role, system) | {"function": self._function(system), "lines": lines}

    def show_claim(self, case: Case, crossovers: Sequence[Crossover] | None) -> None:
        """One function gives the sides and margins of all the comparisons."""
        places: dict[object, tuple[int, Number]] = {}
        lines: dict[str, dict[str, Any]] = {}

        def place(number: Number) -> int:
            return places.setdefault(key(number), (len(places), number))[0]

        def tree(condition: Condition) -> dict[str, Any]:
            if not isinstance(condition, Inequality):
                return {"needsAll": condition.needs_all, "parts": list(map(tree, condition.parts))}
            margin = place(condition.margin) if condition.margin else None
            sides = list(map(place, condition.sides))
            return {"margin": margin, "sides": sides, "wanted": [*condition.wanted]}

        self.guards = case.guards
        self.show_agents()
        for found in inequalities(case.claim):
            for label, side in zip(found.labels, found.sides):
                name = as_html(typed(label), f" at {found.row}" if found.row else "")
                is_number = read_text(label) is not None  # which the legend shows anyway
                lines[label if is_number else name] = {
                    "place": place(side),
                    "html": "" if is_number else name,
                }
        self.curve = {
            "role": "The two sides" if len(lines) == 2 else "What the claim is about",
            "lines": list(lines.values()),
            "claim": tree(case.claim),
            "premise": tree(case.premise),
            "crossovers": [{"at": float(c.lower), "text": str(c)} for c in crossovers or ()],
        }
        self.curve["function"] = self._numbers([number for _, number in places.values()])

    def script(
        self, ranges: Mapping[str, Range], start: Mapping[str, float]
    ) -> tuple[dict[str, Any], list[str]]:
        """The data for page.js, and the code of the functions. It comes last."""
        asked = self.functions[self.curve["function"]].parameters
        names = dict.fromkeys([*asked, *(name for found in self.functions for name in found.parameters)])
        guards = [g for g in self.guards if g.positive and set(parameters_of([g.number])) <= names.keys()]
        sought = [crossover["at"] for crossover in self.curve.get("crossovers", ())]
        sliders = Sliders(self.source.context, self.guards)
        data = {
            "sliders": sliders({name: ranges.get(name) for name in names}, start, sought),
            "situation": situation(self.source, self.agents),
            "panels": self.panels,
            "barsFirst": self.is_table,
            "curve": self.curve | {"most": _MOST_LINES},
            "guards": [guard.what for guard in guards],
            "guarded": self._numbers([guard.number for guard in guards]) if guards else None,
            "parameters": [function.parameters for function in self.functions],
        }
        return data, [function.code for function in self.functions]

    def _panel(self, view: View, system: System) -> None:
        panel = _caption(view.role, system) | self._table(_without_idle(system))
        panel["isChance"] = isinstance(parse_query(view.query), Agent)
        with suppress(RSAError):
            panel["prior"] = view.prior and self._table(self._system(view.prior))
        self._shown[view] = system
        self.panels.append(panel)

    def _table(self, system: System) -> dict[str, Any]:
        """Its rows are runs of cells in the product of its variables' labels."""
        names, columns, places = system.given + system.variables, [], np.zeros(system.size, np.int64)
        for name, column in zip(names, zip(*system.keys())):
            labels = {label_key(label): label for label in column}
            if all(label_number(label) is not None for label in labels.values()):
                labels = dict(sorted(labels.items(), key=lambda pair: label_number(pair[1]) or 0))
            positions = {label: position for position, label in enumerate(labels)}
            found = [positions[label_key(label)] for label in column]
            places = places * len(labels) + np.array(found, np.int64)
            columns.append({"name": name, "labels": list(map(shown, labels.values()))})
        runs = np.split(places, np.flatnonzero(np.diff(places) != 1) + 1)
        return {
            "function": self._function(system),
            "given": columns[: len(system.given)],
            "variables": columns[len(system.given) :],
            "runs": [[int(run[0]), len(run)] for run in runs],
        }

    def _system(self, query: str) -> System:
        system = system_of(self.source, query)
        size = max(step.size for step in walk([system.answer]))
        quotas.require(size, quotas.PAGE_CELLS, "cells of a table on a page", "explore a smaller model")
        return system

    def _numbers(self, numbers: Sequence[Number]) -> int:
        keys = [(place,) for place in range(len(numbers))]
        return self._function(System.of(Cells("", (), ("place",), keys, numbers, self.source.context)))

    def _function(self, system: System) -> int:
        self.functions.append(Export(system, Language("js"), is_bare=True))
        return len(self.functions) - 1


def _without_idle(system: System) -> System:
    """Without the variables after the bar that make no difference, as the speaker's goal makes none to L0."""
    idle = {axis.name for axis in system.axes if axis not in system.answer.axes} & set(system.given)
    axes = tuple(axis for axis in system.axes if axis.name not in idle)
    given = tuple(name for name in system.given if name not in idle)
    return dataclasses.replace(system, given=given, axes=axes, listed=projected(system.listed, axes))


def _covers(shown: System, asked: System) -> bool:
    """Whether the bars of an agent have the whole answer among them."""
    ours, theirs = parse_query(shown.title), parse_query(asked.title)
    if not isinstance(ours, Agent) or not isinstance(theirs, Agent) or len(ours.given) != len(theirs.given):
        return False
    return (ours.name, shown.variables, len(ours.asked)) == (theirs.name, asked.variables, len(theirs.asked))


def _caption(role: str, system: System) -> dict[str, Any]:
    formula, agent = typed(system.title), parse_query(system.title)
    names = system.given + system.variables
    if isinstance(agent, Agent) and len(agent.asked + agent.given) == len(names):  # all of them range
        system = _without_idle(system)
        asked, given = (list(map(formulas.name, names)) for names in (system.variables, system.given))
        is_long = len("".join(system.given)) > _LONG_GIVEN  # the figure names them anyway
        formula = formulas.applied(agent.name, asked, [formulas.words("…")] if is_long else given)
    return {"role": role, "query": system.title, "html": as_html(formula)}
