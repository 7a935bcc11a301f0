"""Mistaken conventions. Each is a small change to the model, and yields the forms that it commonly takes.

A change yields nothing where it would leave the model as it is.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rsa_exact.algebra.arithmetic import add, product
from rsa_exact.algebra.exact import Exact, exp, log, symbol
from rsa_exact.algebra.nodes import ONE, parameter
from rsa_exact.distribution import weighted_outcomes
from rsa_exact.model.levels import ListenerLevel, Part, SpeakerLevel
from rsa_exact.model.model import Model
from rsa_exact.model.priors import Prior
from rsa_exact.query.syntax import Agent
from rsa_exact.verifying import normalising
from rsa_exact.verifying.variants import (
    Variables,
    Variant,
    combined,
    flattened,
    function_of,
    is_flat,
    value_of,
    weight_in,
    with_agents,
)

ALPHA, EPSILON = "fitted_alpha", "fitted_epsilon"  # parameters whose values are searched for

Change = Callable[[Variant], Iterator[Variant]]


class Mistake(NamedTuple):
    name: str
    change: Change
    story: str  # follows "Your numbers are those of"
    fix: str
    hidden_by: str  # why the change can leave a model as it is


MISTAKES: list[Mistake] = []  # in the order in which a pair is applied


def mistake(story: str, fix: str, hidden_by: str, name: str = "") -> Callable[[Change], Change]:
    def register(change: Change) -> Change:
        MISTAKES.append(Mistake(name or change.__name__.replace("_", "-"), change, story, fix, hidden_by))
        return change

    return register


@mistake("an agent at another depth", "count the levels: S1 reasons about L0, and L1 about S1", "no agent")
def other_depth(variant: Variant) -> Iterator[Variant]:
    def shifted(agent: Agent, by: int) -> Agent:
        is_level = agent.name[1:].isdecimal()
        return agent._replace(name=f"{agent.name[0]}{int(agent.name[1:]) + by}") if is_level else agent

    for by in (1, -1, 2, -2, 3, -3):
        expression = with_agents(variant.expression, functools.partial(shifted, by=by))
        if expression != variant.expression and variant.depth + by >= 0:
            yield variant._replace(expression=expression, detail=f"depth {variant.depth + by}")


@mistake("another alpha", "use one alpha on both sides, and multiply the utility by it", "no speaker")
def other_alpha(variant: Variant) -> Iterator[Variant]:
    source = variant.source
    if not isinstance(source, Model):
        yield variant._replace(source=source.subs(alpha=symbol(ALPHA)), detail="")
    elif variant.depth and "alpha" in source.settings:
        yield variant.having(settings={**source.settings, "alpha": parameter(ALPHA)})
    elif variant.depth:
        yield variant.having(alpha=symbol(ALPHA))


@mistake("a speaker who ignores the cost", "subtract the cost from log L, before alpha", "no costs")
def cost_ignored(variant: Variant) -> Iterator[Variant]:
    return variant.recast("S", lambda level, _: {"cost": 0} if level.cost else None)


@mistake("a speaker whom the cost rewards", "subtract a positive cost: alpha * (log L - cost)", "no costs")
def cost_sign(variant: Variant) -> Iterator[Variant]:
    return variant.recast(
        "S", lambda level, _: level.cost and {"cost": combined(level.cost, [], lambda c, _: -c)}
    )


@mistake(
    "a speaker whose cost stands outside alpha",
    "multiply the cost by alpha too: exp(alpha * (log L - cost))",
    "alpha = 1, or no costs",
)
def cost_outside_alpha(variant: Variant) -> Iterator[Variant]:
    def change(level: SpeakerLevel, _: int) -> Variables | None:
        if not level.cost or level.alpha == ONE:
            return None
        weight = combined(
            level.weight, [level.cost], lambda w, v: w * exp(-Exact(value_of(level.cost, v))), 1
        )
        return {"cost": 0, "weight": weight}

    return variant.recast("S", change)


@mistake(
    "a speaker who ignores the utterance prior",
    "multiply each utterance's score by P(u)",
    "a uniform utterance prior",
)
def utterance_prior_ignored(variant: Variant) -> Iterator[Variant]:
    def change(level: SpeakerLevel, _: int) -> Variables | None:
        prior = level.choice_priors[-1]
        return None if is_flat(prior) else {"utterances": flattened([prior])["utterance"]}

    return variant.recast("S", change)


@mistake(
    "a speaker who raises the utterance prior to alpha",
    "keep P(u) outside the power: P(u) * L**alpha",
    "alpha = 1, or a uniform utterance prior",
)
def utterance_prior_inside_alpha(variant: Variant) -> Iterator[Variant]:
    def change(level: SpeakerLevel, _: int) -> Variables | None:
        prior = level.choice_priors[-1]

        def with_prior(utility: Exact, variables: Variables) -> Any:
            return utility + log(weight) if (weight := weight_in(prior, variables)) else -math.inf

        if is_flat(prior) or level.alpha == ONE:
            return None
        utility = combined(level.utility, [*prior.names, *prior.parents], with_prior)
        return {"utterances": flattened([prior])["utterance"], "utility": utility}

    return variant.recast("S", change)


@mistake(
    "a literal listener who ignores the prior",
    "multiply the meaning by the prior before L0 is normalised",
    "a uniform prior in L0",
    "no-prior-in-L0",
)
def no_prior_in_literal_listener(variant: Variant) -> Iterator[Variant]:
    return _without_world_prior(variant, range(1))


@mistake(
    "a pragmatic listener who ignores the prior",
    "multiply the speaker's probability by the prior before the listener is normalised",
    "a uniform prior in L1",
    "no-prior-in-L1",
)
def no_prior_in_pragmatic_listener(variant: Variant) -> Iterator[Variant]:
    yield from _without_world_prior(variant, range(1, variant.depth + 1))
    if variant.depth > 1:
        yield from (v._replace(detail="in L1 alone") for v in _without_world_prior(variant, range(1, 2)))


@mistake(
    "a listener who ignores the prior of the latents",
    "weigh each value of a latent by its prior before summing it out",
    "no latent with an uneven prior",
)
def latent_prior_ignored(variant: Variant) -> Iterator[Variant]:
    model: Model = variant.source
    for priors, detail in _all_then_each(model.priors.priors, model.priors.latents):
        yield variant.having(detail, latents={**model.latents, **flattened(priors)})


@mistake(
    "a speaker who uses exp(alpha * L) for L**alpha",
    "take the logarithm first: exp(alpha * log L)",
    "no speaker",
)
def missing_log(variant: Variant) -> Iterator[Variant]:
    yield from _with_link(variant, lambda chance: chance)
    for linked in _with_link(variant, lambda chance: chance or None):
        yield linked._replace(detail="among true utterances")


@mistake("a meaning that is exponentiated", "use the meaning as it is, so that false is 0", "")
def exp_meaning(variant: Variant) -> Iterator[Variant]:
    yield _with_meaning(variant, exp)


@mistake(
    "a small number in place of false",
    "keep zeros: let log(0) be -inf, or raise L to the power alpha",
    "",
)
def epsilon(variant: Variant) -> Iterator[Variant]:
    small = symbol(EPSILON)
    yield _with_meaning(variant, lambda truth: Exact(truth) or small)
    yield _with_meaning(variant, lambda truth: small + truth)._replace(detail="added to every meaning")
    for detail, link in (
        ("in log(L + epsilon)", lambda chance: log(chance + small)),
        ("in place of L = 0", lambda chance: log(chance or small)),
    ):
        yield from (linked._replace(detail=detail) for linked in _with_link(variant, link))


@mistake(
    "a literal listener who is not normalised",
    "divide prior * meaning by its sum over the states",
    "no literal listener",
    "unnormalised-L0",
)
def unnormalised_literal_listener(variant: Variant) -> Iterator[Variant]:
    def change(level: SpeakerLevel, depth: int) -> Variables | None:
        mass = Exact(_prior_mass(level.listener))

        def total(variables: Variables) -> Exact:
            return Exact(variables["listener"].total) / mass

        def rescaled(part: Part) -> Callable[..., Any]:
            return function_of(
                [*part.names, "listener"],
                lambda v: value_of(part, {**v, "understood": v["understood"] * total(v)}),
            )

        if depth > 1:
            return None
        if not level.informs:
            return (
                {"utility": rescaled(level.utility)}
                if "understood" in level.named and level.utility
                else None
            )
        emphasis = level.informativity
        uses: list[Any] = ["listener", emphasis]
        return {
            "utility": combined(
                level.utility, uses, lambda u, v: u + log(total(v)) * value_of(emphasis, v, 1)
            )
        }

    if not variant.depth:
        mass = _prior_mass(variant.source.recursion.listener_level(0))
        yield variant._replace(evaluate=functools.partial(normalising.divided_by, mass), detail="")
    yield from variant.recast("S", change)


@mistake(
    "a listener normalised over the utterances",
    "normalise over the states: check the axis of the sum",
    "no listener in the query",
)
def wrong_axis(variant: Variant) -> Iterator[Variant]:
    if isinstance(variant.expression, Agent) and variant.expression.name.startswith("L"):
        yield variant._replace(evaluate=normalising.over_utterances, detail="")


@mistake(
    "deeper speakers who leave alpha out",
    "apply alpha at every level, not only in S1",
    "alpha = 1, or no speaker above S1",
)
def alpha_skipped_at_depth(variant: Variant) -> Iterator[Variant]:
    return variant.recast(
        "S", lambda level, depth: {"alpha": 1} if depth > 1 and level.alpha != ONE else None
    )


def _all_then_each(priors: Iterable[Prior], names: Sequence[str]) -> Iterator[tuple[list[Prior], str]]:
    """The uneven priors of these variables: together, and then one at a time."""
    uneven = [prior for prior in priors if prior.names[0] in names and not is_flat(prior)]
    if uneven:
        yield uneven, ""
    if len(uneven) > 1:
        yield from (([prior], f"that of {', '.join(prior.names)}") for prior in uneven)


def _without_world_prior(variant: Variant, depths: range) -> Iterator[Variant]:
    model: Model = variant.source

    def change(level: ListenerLevel, depth: int, names: set[str]) -> Variables | None:
        priors = [prior for prior in level.all_priors if not names.isdisjoint(prior.names)]
        own = getattr(model.cast.at("L", depth), "prior", None) or {}
        return {"prior": {**own, **flattened(priors)}} if depth in depths else None

    first = model.recursion.listener_level(depths[0]).all_priors if depths else []
    for priors, detail in _all_then_each(first, model.priors.world):
        names = {name for prior in priors for name in prior.names}
        for changed in variant.recast("L", functools.partial(change, names=names)):
            yield changed.having(detail, allow_silence=True)  # a world that was impossible may have no word


def _with_meaning(variant: Variant, change: Callable[[Any], Any]) -> Variant:
    meaning, changed = variant.source.recursion.meaning, functools.cache(change)

    def body(variables: Variables) -> Any:
        truth = meaning(variables)
        return changed(truth if isinstance(truth, int | float | str) else Exact(truth))

    return variant.having(meaning=function_of(meaning.names, body))


def _with_link(variant: Variant, link: Callable[[Exact], Exact | None]) -> Iterator[Variant]:
    """Speakers who use link(L) in place of log L. Where it is None, they do not say the utterance."""
    world = variant.source.priors.world

    def change(level: SpeakerLevel, _: int) -> Variables | None:
        def chances(variables: Variables) -> list[tuple[Exact, Exact]]:
            if not level.belief:
                return [(Exact(1), variables["understood"])]
            belief = weighted_outcomes(world, value_of(level.belief, variables), "a belief", len(world) > 1)
            total = sum(Exact(weight) for _, weight in belief)
            understood = variables["listener"].p
            return [(Exact(w) / total, understood(**dict(zip(world, at)))) for at, w in belief if Exact(w)]

        def with_term(utility: Exact, variables: Variables) -> Any:
            for weight, chance in chances(variables):
                if (term := link(chance)) is None:
                    return -math.inf
                utility += weight * term * value_of(level.informativity, variables, 1)
            return utility

        uses: list[Any] = ["listener" if level.belief else "understood", level.informativity, level.belief]
        parts = {"informativity": False, "utility": combined(level.utility, uses, with_term)}
        return parts if level.informs else None

    return variant.recast("S", change)


def _prior_mass(level: ListenerLevel) -> Any:
    """The sum of his prior's weights, which are kept as they were typed."""
    own = [p for p in level.all_priors if not p.parents and not set(p.names) <= set(level.given)]
    return product(add(prior.table().values()) for prior in own)
