"""Mistaken conventions. Each is a small change to the model, and yields the forms that it commonly takes.

A change yields nothing where it would leave the model as it is.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rsa_exact.algebra.exact import Exact, exp, log, symbol
from rsa_exact.algebra.nodes import ONE, parameter
from rsa_exact.distributions.distribution import weighted_outcomes
from rsa_exact.model.model import Model
from rsa_exact.model.priors import Prior
from rsa_exact.query.syntax import Agent
from rsa_exact.verifier import normalising
from rsa_exact.verifier.parts import (
    Part,
    Speaking,
    Variables,
    flattened,
    is_flat,
    literal_mass,
    own_priors,
    priors_of,
    weight_in,
)
from rsa_exact.verifier.variants import Variant, with_agents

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
    return variant.with_speakers(lambda speaker: {"cost": 0} if speaker.has_cost else None)


@mistake("a speaker whom the cost rewards", "subtract a positive cost: alpha * (log L - cost)", "no costs")
def cost_sign(variant: Variant) -> Iterator[Variant]:
    return variant.with_speakers(
        lambda speaker: {"cost": speaker.cost.changed(lambda cost, _: -cost)} if speaker.has_cost else None
    )


@mistake(
    "a speaker whose cost stands outside alpha",
    "multiply the cost by alpha too: exp(alpha * (log L - cost))",
    "alpha = 1, or no costs",
)
def cost_outside_alpha(variant: Variant) -> Iterator[Variant]:
    def change(speaker: Speaking) -> Variables | None:
        cost = speaker.cost
        weight = speaker.weight.changed(lambda weight, at: weight / exp(cost.value(at)), *cost.names)
        return {"cost": 0, "weight": weight} if speaker.has_cost and speaker.alpha != ONE else None

    return variant.with_speakers(change)


@mistake(
    "a speaker who ignores the utterance prior",
    "multiply each utterance's score by P(u)",
    "a uniform utterance prior",
)
def utterance_prior_ignored(variant: Variant) -> Iterator[Variant]:
    return variant.with_speakers(lambda speaker: None if is_flat(speaker.prior) else _evenly_spoken(speaker))


@mistake(
    "a speaker who raises the utterance prior to alpha",
    "keep P(u) outside the power: P(u) * L**alpha",
    "alpha = 1, or a uniform utterance prior",
)
def utterance_prior_inside_alpha(variant: Variant) -> Iterator[Variant]:
    def change(speaker: Speaking) -> Variables | None:
        prior = speaker.prior

        def with_prior(utility: Exact, at: Variables) -> Any:
            return utility + log(weight) if (weight := weight_in(prior, at)) else -math.inf

        utility = speaker.utility.changed(with_prior, *prior.names, *prior.parents)
        return (
            None
            if is_flat(prior) or speaker.alpha == ONE
            else {**_evenly_spoken(speaker), "utility": utility}
        )

    return variant.with_speakers(change)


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
    for depth in (1, 2) if variant.depth == 2 else ():
        alone = _without_world_prior(variant, range(depth, depth + 1))
        yield from (changed._replace(detail=f"in L{depth} alone") for changed in alone)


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
    "no standard speaker",
)
def missing_log(variant: Variant) -> Iterator[Variant]:
    yield from _with_link(variant, lambda chance: chance)
    for linked in _with_link(variant, lambda chance: _unless_zero(chance, None)):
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
    yield _with_meaning(variant, lambda truth: _unless_zero(Exact(truth), small))
    yield _with_meaning(variant, lambda truth: small + truth)._replace(detail="added to every meaning")
    for detail, link in (
        ("in log(L + epsilon)", lambda chance: log(chance + small)),
        ("in place of L = 0", lambda chance: log(_unless_zero(chance, small))),
    ):
        yield from (linked._replace(detail=detail) for linked in _with_link(variant, link))


@mistake(
    "a literal listener who is not normalised",
    "divide prior * meaning by its sum over the states",
    "no literal listener",
    "unnormalised-L0",
)
def unnormalised_literal_listener(variant: Variant) -> Iterator[Variant]:
    mass = Exact(literal_mass(variant.source))

    def total(at: Variables) -> Exact:
        return Exact(at["listener"].total) / mass

    def change(speaker: Speaking) -> Variables | None:
        utility, emphasis = speaker.utility, speaker.informativity
        if "understood" in utility.names:
            utility = Part(
                utility.names,
                lambda at: speaker.utility.value({**at, "understood": at["understood"] * total(at)}),
            )
        rescaled = utility.changed(
            lambda u, at: u + log(total(at)) * emphasis.value(at), "listener", *emphasis.names
        )
        return {"utility": rescaled} if speaker.depth == 1 else None

    if not variant.depth:
        yield variant._replace(
            evaluate=functools.partial(normalising.divided_by, mass.exact_number), detail=""
        )
    yield from variant.with_speakers(change)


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
    return variant.with_speakers(
        lambda speaker: {"alpha": 1} if speaker.depth > 1 and speaker.alpha != ONE else None
    )


def _evenly_spoken(speaker: Speaking) -> Variables:
    return {"utterances": flattened([speaker.prior])["utterance"]}


def _all_then_each(priors: Iterable[Prior], names: Sequence[str]) -> Iterator[tuple[list[Prior], str]]:
    """The uneven priors of these variables: together, and then one at a time."""
    uneven = [prior for prior in priors if prior.names[0] in names and not is_flat(prior)]
    if uneven:
        yield uneven, ""
    if len(uneven) > 1:
        yield from (([prior], f"that of {', '.join(prior.names)}") for prior in uneven)


def _without_world_prior(variant: Variant, depths: range) -> Iterator[Variant]:
    model: Model = variant.source

    def change(depth: int, names: set[str]) -> Variables | None:
        priors = [prior for prior in priors_of(model, depth) if not names.isdisjoint(prior.names)]
        return {"prior": {**own_priors(model, depth), **flattened(priors)}} if depth in depths else None

    for priors, detail in _all_then_each(priors_of(model, depths[0]) if depths else [], model.priors.world):
        names = {name for prior in priors for name in prior.names}
        for changed in variant.with_listeners(functools.partial(change, names=names)):
            yield changed.having(detail, allow_silence=True)  # a world that was impossible may have no word


def _with_meaning(variant: Variant, change: Callable[[Any], Any]) -> Variant:
    model: Model = variant.source
    meaning = model.recursion.meaning
    changed = functools.cache(change)

    def value(at: Variables) -> Any:
        truth = meaning(at)
        return changed(truth if isinstance(truth, int | float | str) else Exact(truth))

    return variant.having(meaning=Part(meaning.names, value).function())


def _unless_zero(weight: Exact, other: Any) -> Any:
    """A weight that depends on a fitted parameter is positive."""
    return weight if weight.exact_number else other


def _with_link(variant: Variant, link: Callable[[Exact], Exact | None]) -> Iterator[Variant]:
    """Speakers who use link(L) in place of log L. Where it is None, they do not say the utterance."""
    world = variant.source.priors.world

    def change(speaker: Speaking) -> Variables | None:
        belief, emphasis = speaker.belief, speaker.informativity

        def chances(at: Variables) -> list[tuple[Exact, Exact]]:
            if speaker.speaker.belief is None:
                return [(Exact(1), at["understood"])]
            worlds = weighted_outcomes(world, belief.value(at), "a belief", len(world) > 1)
            total, chance = sum(Exact(weight) for _, weight in worlds), at["listener"].p
            return [
                (Exact(p) / total, chance(**dict(zip(world, w)))) for w, p in worlds if Exact(p).exact_number
            ]

        def with_term(utility: Exact, at: Variables) -> Any:
            for weight, chance in chances(at):
                if (term := link(chance)) is None:
                    return -math.inf
                utility += weight * term * emphasis.value(at)
            return utility

        heard = "understood" if speaker.speaker.belief is None else "listener"
        utility = speaker.utility.changed(with_term, heard, *belief.names, *emphasis.names)
        return {"informativity": False, "utility": utility} if speaker.informs else None

    return variant.with_speakers(change)
