"""Agents that users write as functions to a Distribution."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rsa_exact.algebra.arithmetic import add
from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.distribution import Distribution, weighted_outcomes
from rsa_exact.errors import ImpossibleError, RSAError
from rsa_exact.labels import quoted
from rsa_exact.model.levels import Level, ListenerLevel, SpeakerLevel
from rsa_exact.model.posterior import Posterior
from rsa_exact.model.priors import Setting
from rsa_exact.model.speaking import Row
from rsa_exact.space import Space

if TYPE_CHECKING:
    from rsa_exact.model.recursion import Recursion


def speaker(recursion: Recursion, level: SpeakerLevel, depth: int, setting: Setting) -> list[Row]:
    assert level.custom
    names = [name for name in recursion.priors.world if name in level.custom.names]
    choices = Space(recursion.priors.values, {"utterance": range(len(level.choices))}, len(level.choices))

    def scores(place: Setting) -> Sequence[Number]:
        return _weights(level, _call(recursion, level, depth, place), choices)

    keys = list(recursion.worlds.rows(names))
    places = {key: {**dict(zip(names, key)), **setting} for key in keys}
    rows = {key: Row(partial(scores, place), level, place) for key, place in places.items()}
    return [rows[key] for key in keys]


def listener(
    recursion: Recursion, level: ListenerLevel, depth: int, setting: Setting, name: str
) -> Posterior:
    try:
        result = _call(recursion, level, depth, setting)
    except ImpossibleError:  # he cannot interpret this utterance, so nobody uses it here
        space, weights = recursion.worlds, [ZERO] * recursion.worlds.size
    else:
        space = recursion.priors.space(result.variables if isinstance(result, Distribution) else ())
        weights = list(_weights(level, result, space))
    return Posterior(space, [ONE] * space.size, weights, recursion, level.name, name)


def _call(recursion: Recursion, level: Level, depth: int, setting: Setting) -> object:
    assert level.custom
    result = level.custom({**recursion.priors.labels(setting), "model": recursion.model, "depth": depth})
    return recursion.priors.reader.adopt(result)


def _weights(level: Level, result: object, space: Space) -> Sequence[Number]:
    what, names = f"the result of agent {level.name}", space.variables
    weights: list[Number] = [ZERO] * space.size
    for outcome, value in weighted_outcomes(names, result, what, len(names) > 1):
        if weight := level.priors.reader.weight(value, what.__str__):
            cell = space.cell(
                tuple(space.values[name].position(label) for name, label in zip(names, outcome))
            )
            if cell is None:
                raise RSAError(f"{what} has the outcome {quoted(outcome)}, which the priors do not list")
            weights[cell] = add([weights[cell], weight])
    return weights
