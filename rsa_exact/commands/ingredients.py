"""A model with one of its ingredients taken out."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from rsa_exact.algebra.nodes import ZERO, key
from rsa_exact.algebra.reading import read
from rsa_exact.distributions.containers import items_of
from rsa_exact.distributions.distribution import weighted_outcomes
from rsa_exact.distributions.functions import Function
from rsa_exact.distributions.labels import Label, label_key, label_text
from rsa_exact.model.agents import AgentSpec, Listener, Speaker
from rsa_exact.model.model import Model
from rsa_exact.model.priors import Prior

Weights = dict[Any, object]
Change = Callable[[Prior], Any]  # gives what is to stand in the prior's place


def variants(model: Model) -> Iterator[tuple[str, Callable[[], Model]]]:
    """Each ingredient that the model has, and how to make the model without it."""
    priors, speakers = model.priors, [a for a in model.agents.values() if isinstance(a, Speaker)]
    priors.joint  # noqa: B018  (a prior that is a function has now listed its values)
    yield "alpha", partial(_without_alpha, model)
    if any(map(_has_cost, [model.cost, *(speaker.cost for speaker in speakers)])):
        yield "cost", lambda: model.replace(cost=None, agents=_speakers(model, cost=lambda _: None))
    own = [model.literal_prior, *(a.prior or {} for a in model.agents.values() if isinstance(a, Listener))]
    every = [*priors.priors, *(Prior(name, p, priors) for found in own for name, p in found.items())]
    every += [Prior("utterance", s.utterances, priors) for s in speakers if s.utterances is not None]
    groups = {"prior": priors.world, "latent-prior": priors.latents, "utterance-prior": ("utterance",)}
    for ingredient, names in groups.items():
        if not all(_is_flat(prior) for prior in (*every, priors.utterances) if prior.names[0] in names):
            yield ingredient, partial(_with_priors, model, names, _flat)
    for utterance in priors.values["utterance"]:
        yield f"utterance:{label_text(utterance)}", partial(_without_utterance, model, utterance)


def _without_alpha(model: Model) -> Model:
    settings = {**model.settings, "alpha": ZERO}
    return model.replace(alpha=None, settings=settings, agents=_speakers(model, alpha=lambda _: None))


def _without_utterance(model: Model, dropped: Label) -> Model:
    def others(weights: Any) -> Any:
        if not hasattr(weights, "items"):
            return weights
        return {u: x for u, x in items_of(weights, "the cost") if label_key(u) != label_key(dropped)}

    model = model.replace(cost=others(model.cost), agents=_speakers(model, cost=others))
    return _with_priors(model, ("utterance",), partial(_reweighed, change=others))


def _speakers(model: Model, **changes: Callable[[Any], Any]) -> dict[str, AgentSpec]:
    def changed(speaker: Speaker) -> Speaker:
        parts = {part: change(getattr(speaker, part)) for part, change in changes.items()}
        return dataclasses.replace(speaker, **parts)

    return {name: changed(a) if isinstance(a, Speaker) else a for name, a in model.agents.items()}


def _with_priors(model: Model, names: tuple[str, ...], change: Change) -> Model:
    """Every prior of these variables is changed, an agent's own too."""

    def one(name: Any, source: Any) -> Any:
        prior = None if source is None else Prior(name, source, model.priors)
        return change(prior) if prior and prior.names[0] in names else source

    def each(priors: Mapping[Any, Any] | None) -> dict[Any, Any]:
        return {name: one(name, source) for name, source in (priors or {}).items()}

    agents = {
        name: dataclasses.replace(agent, prior=each(agent.prior)) if isinstance(agent, Listener) else agent
        for name, agent in _speakers(model, utterances=partial(one, "utterance")).items()
    }
    priors = {part: each(getattr(model, part)) for part in ("world", "latents", "literal_prior")}
    return model.replace(**priors, utterances=one("utterance", model.utterances), agents=agents)


def _flat(prior: Prior) -> Any:
    """What a conditional prior rules out stays impossible."""
    return _reweighed(
        prior, lambda weights: {x: int(not prior.parents or bool(read(w))) for x, w in weights.items()}
    )


def _reweighed(prior: Prior, change: Callable[[Weights], Weights]) -> Any:
    function = prior.function and Function(prior.source, prior.what, prior.parents)

    def weights(**given: Label) -> Weights:
        source = function(given) if function else prior.source
        pairs = weighted_outcomes(prior.names, source, prior.what, prior.tupled)
        return change({outcome if prior.tupled else outcome[0]: weight for outcome, weight in pairs})

    parents = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in prior.parents]
    vars(weights)["__signature__"] = inspect.Signature(parents)
    return weights if parents else weights()


def _is_flat(prior: Prior) -> bool:
    if not prior.parents:
        return len(set(map(key, prior.table().values()))) == 1
    tables = (prior.table(given, needed=False) for given in set(prior.owner.joint.rows(prior.parents)))
    return all(len(set(map(key, filter(None, table.values())))) <= 1 for table in tables)


def _has_cost(cost: Any) -> bool:
    if hasattr(cost, "items"):
        return any(read(value) for _, value in items_of(cost, "the cost"))
    return cost is not None
