"""Agents that users write as functions to a Distribution."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from rsa_exact.algebra.nodes import ONE, ZERO, Number
from rsa_exact.distributions.distribution import Distribution
from rsa_exact.distributions.functions import Function
from rsa_exact.distributions.space import Positions
from rsa_exact.model.levels import Level, ListenerLevel, SpeakerLevel
from rsa_exact.model.posterior import Posterior
from rsa_exact.model.priors import Setting
from rsa_exact.model.rows import Row
from rsa_exact.support.errors import ImpossibleError


def speaker(level: SpeakerLevel, function: Function, given: Positions) -> list[Row]:
    priors = level.priors
    names = [name for name in priors.world if name in function.names]

    def scores(place: Setting) -> Mapping[int, Number]:
        try:
            result = level.call(function, place)
        except ImpossibleError:
            if level.model.allow_silence:
                return {}
            raise
        return priors.read(result, priors.sayable, _result(level, place))

    keys = list(priors.worlds.rows(names))
    places = {key: dict(zip((*names, *level.given), key + given)) for key in keys}
    rows = {key: Row(partial(scores, place), level, place) for key, place in places.items()}
    return [rows[key] for key in keys]


def listener(level: ListenerLevel, function: Function, heard: int, given: Positions) -> Posterior:
    setting = dict(zip(level.given, given))
    place, space = {"utterance": heard, **setting}, level.priors.worlds
    try:
        result = level.call(function, place)
    except ImpossibleError:  # he cannot interpret this utterance, so nobody uses it here
        weights = {}
    else:
        space = level.priors.space(result.variables) if isinstance(result, Distribution) else space
        weights = level.priors.read(result, space, _result(level, place))
    likelihood = [weights.get(cell, ZERO) for cell in range(space.size)]
    return Posterior(space, [ONE] * space.size, likelihood).named(level, heard, setting)


def _result(level: Level, place: Setting) -> str:
    return level.priors.located(f"the result of agent {level.name}", place)
