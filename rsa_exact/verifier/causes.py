"""The known causes: the edits and the mistakes in the output that have names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rsa_exact.equations.language import Leaf, Quantity, walk
from rsa_exact.verifier.frame import Frame, softened


class Cause(NamedTuple):
    story: str  # follows "Your numbers are those of"
    fix: str
    part: str = "output"  # for a mistake in the output


CAUSES = {
    "other-depth": Cause(
        "an agent at another depth", "count the levels: S1 reasons about L0, and L1 about S1"
    ),
    "other-alpha": Cause("another alpha", "use one alpha on both sides, and multiply the utility by it"),
    "cost-ignored": Cause("a speaker who ignores the cost", "subtract the cost from log L, before alpha"),
    "cost-sign": Cause("a speaker whom the cost rewards", "subtract a positive cost: alpha * (log L - cost)"),
    "cost-outside-alpha": Cause(
        "a speaker whose cost stands outside alpha",
        "multiply the cost by alpha too: exp(alpha * (log L - cost))",
    ),
    "utterance-prior-ignored": Cause(
        "a speaker who ignores the utterance prior", "multiply each utterance's score by P(u)"
    ),
    "utterance-prior-inside-alpha": Cause(
        "a speaker who raises the utterance prior to alpha", "keep P(u) outside the power: P(u) * L**alpha"
    ),
    "no-prior-in-L0": Cause(
        "a literal listener who ignores the prior",
        "multiply the meaning by the prior before L0 is normalised",
    ),
    "no-prior-in-L1": Cause(
        "a pragmatic listener who ignores the prior",
        "multiply the speaker's probability by the prior before the listener is normalised",
    ),
    "latent-prior-ignored": Cause(
        "a listener who ignores the prior of the latents",
        "weigh each value of a latent by its prior before summing it out",
    ),
    "missing-log": Cause(
        "a speaker who uses exp(alpha * L) for L**alpha", "take the logarithm first: exp(alpha * log L)"
    ),
    "exp-meaning": Cause("a meaning that is exponentiated", "use the meaning as it is, so that false is 0"),
    "epsilon": Cause(
        "code that puts in a small number to keep clear of 0",
        "keep zeros: let log(0) be -inf and 0/0 be 0, or raise L to the power alpha",
    ),
    "unnormalised-L0": Cause(
        "a literal listener who is not normalised", "divide prior * meaning by its sum over the states"
    ),
    "wrong-axis": Cause(
        "a listener normalised over the utterances", "normalise over the states: check the axis of the sum"
    ),
    "alpha-skipped-at-depth": Cause(
        "deeper speakers who leave alpha out", "apply alpha at every level, not only in S1"
    ),
    "log-probabilities": Cause("logarithms of probabilities", "exponentiate them"),
    "nan": Cause(
        "arithmetic that broke down into NaN or infinity",
        "work with logarithms less their maximum, and guard 0 * log(0) and 0 / 0",
    ),
    "transposed": Cause("a transposed table", "swap its rows and columns, or their labels", part="labels"),
    "unnormalised": Cause("weights that are not normalised", "divide each row by its sum", part="normaliser"),
    "permuted": Cause(
        "a table with its labels in the wrong order", "look for a sort, or for a set", part="labels"
    ),
    "sampling-noise": Cause("counts of random samples", "enumerate, or pass --samples"),
}


_NEEDS = {  # what a model must have for the cause to show, and what hides it
    "other-alpha": ({"speaker"}, "no speaker"),
    "cost-ignored": ({"cost"}, "no costs"),
    "cost-sign": ({"cost"}, "no costs"),
    "cost-outside-alpha": ({"cost", "alpha"}, "alpha = 1, or no costs"),
    "utterance-prior-ignored": ({"utterance-prior"}, "a uniform utterance prior"),
    "utterance-prior-inside-alpha": ({"utterance-prior", "alpha"}, "alpha = 1, or a uniform utterance prior"),
    "no-prior-in-L0": ({"first prior"}, "a uniform prior in L0"),
    "no-prior-in-L1": ({"later prior"}, "a uniform prior in L1"),
    "latent-prior-ignored": ({"latent-prior"}, "no latent with an uneven prior"),
    "missing-log": ({"speaker"}, "no standard speaker"),
    "wrong-axis": ({"listener"}, "no listener"),
    "alpha-skipped-at-depth": ({"later alpha"}, "alpha = 1, or no speaker above S1"),
}


def hidden_by_form(frame: Frame) -> dict[str, str]:
    """The known causes that leave the model as it is, each with the reason."""
    if any(isinstance(step, Leaf) and step.part == "agent" for step in frame.steps):  # its form is unknown
        soft = softened(frame.source)
        return {} if soft is frame.source else hidden_by_form(Frame(soft, frame.title))
    has = set(_features(frame.agents))
    return {cause: reason for cause, (needs, reason) in _NEEDS.items() if frame.agents and needs - has}


def _features(agents: set[Quantity]) -> Iterator[str]:
    """The kinds of agent, and the parts that make a difference: an alpha that is not 1, an uneven table."""
    for agent in agents:
        if agent.detail.startswith("L"):
            yield "listener"
        for leaf in walk(agent.operands, agents.__contains__):
            if not isinstance(leaf, Leaf) or leaf.part == "meaning":
                continue
            if leaf.part == "alpha":
                yield "speaker"
            if leaf.numbers[-1] != 1 if leaf.part == "alpha" else leaf.index.any() and not leaf.is_flat:
                yield leaf.part
                yield f"{'first' if agent.detail in ('L0', 'S1') else 'later'} {leaf.part}"
