"""The RSA recursion, written once. The exact engine in model/ is held to it by a property test."""

from __future__ import annotations

from typing import NamedTuple

from rsa_exact.equations.language import (
    Axes,
    Axis,
    Quantity,
    Question,
    exp,
    geometric_mean,
    normalised,
    pooled,
    primed,
    total,
)


class Noise(NamedTuple):
    utterance: Axis
    noise: Quantity  # P(u' is heard | u is said)


class Score(NamedTuple):
    """What speaks for a speaker's choice. A part that she lacks is 1 as a factor, and 0 as a term."""

    prior: Quantity  # of the utterance, and of the latents that she chooses
    weight: Quantity
    informativity: Quantity
    utility: Quantity
    cost: Quantity


def listener(prior: Quantity, likelihood: Quantity, channel: Noise | None, inferred: Axes) -> Quantity:
    """L(w, l | u) ∝ P(w, l) · likelihood(u | w, l): the meaning for L0, and above him the speaker."""
    if channel:
        u, noise = channel
        likelihood = total(primed(noise, [u]) * primed(likelihood, [u]), [u.twin])
    return normalised(prior * likelihood, inferred)


def understood(listener: Quantity, world: Axes, question: Question | None, channel: Noise | None) -> Quantity:
    """L(q | u), the listener's probability of her answer to the question."""
    chance = total(listener, set(listener.over) - set(world))
    if question:
        chance = pooled(chance, question, world)
    if channel:
        u, noise = channel
        chance = geometric_mean(primed(chance, [u]), noise, [u.twin])
    return chance


def believed(understood: Quantity, belief: Quantity, world: Axes) -> Quantity:
    """exp E[log L(q | u)], over the worlds w' that she takes to be possible."""
    return geometric_mean(primed(understood, world), belief, [w.twin for w in world])


def speaker(understood: Quantity, score: Score, alpha: Quantity, choices: Axes) -> Quantity:
    """S(u | w, l) ∝ P(u) · weight · L(q | u)^(α · informativity) · exp(α · (utility − cost))."""
    prior, weight, informativity, utility, cost = score
    weights = prior * weight * understood ** (alpha * informativity) * exp(alpha * (utility - cost))
    return normalised(weights, choices)
