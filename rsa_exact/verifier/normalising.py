"""A listener's weights, divided by something other than their sum over the states."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple, cast

from rsa_exact.algebra.arithmetic import add, div
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.distributions.cells import Cells
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.labels import Label, label_key
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Consultation, Source, evaluate
from rsa_exact.query.syntax import Agent, Expression, Item, Word


class _Divided(NamedTuple):
    model: Model
    total: Number

    def consult(self, agent: Agent) -> Consultation:
        given, rows = self.model.consult(agent)
        return Consultation(
            given,
            [(key, Distribution.from_weights(d.space, d.weights, self.total, d.context)) for key, d in rows],
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)


def divided_by(total: Number, model: Model, expression: Expression) -> Cells:
    return evaluate(cast(Source, _Divided(model, total)), expression)


def over_utterances(model: Model, agent: Expression) -> Cells:
    """Each weight over its sum across all utterances."""
    assert isinstance(agent, Agent)
    variables = model.priors.variables
    others = [item for item in agent.given if item.word.text in variables and not item.word.is_quoted]
    every = divided_by(ONE, model, agent._replace(given=(Item(Word("utterance", False)), *others)))
    asked = divided_by(ONE, model, agent)

    def outcome(cells: Cells, key: tuple[Label, ...]) -> Hashable:
        return label_key(tuple(label for name, label in zip(cells.names, key) if name != "utterance"))

    weights: defaultdict[Hashable, list[Number]] = defaultdict(list)
    for key, weight in zip(every.keys, every.numbers):
        weights[outcome(every, key)].append(weight)
    totals = {key: add(column) for key, column in weights.items()}
    pairs = zip(asked.keys, asked.numbers)
    return asked._replace(numbers=[div(x, totals[outcome(asked, key)]) if x else ZERO for key, x in pairs])
