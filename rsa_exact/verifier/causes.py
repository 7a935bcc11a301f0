"""The known causes: the edits and the mistakes in the output that have names."""

from __future__ import annotations

from typing import NamedTuple

from rsa_exact.equations.language import Leaf, walk
from rsa_exact.verifier.frame import Frame, has_equations, softened


class Cause(NamedTuple):
    story: str  # follows "Your numbers are those of"
    fix: str
    hidden_by: str = ""  # why a model may have no such edit
    part: str = "output"  # for a mistake in the output


CAUSES = {
    "other-depth": Cause(
        "an agent at another depth", "count the levels: S1 reasons about L0, and L1 about S1"
    ),
    "other-alpha": Cause(
        "another alpha", "use one alpha on both sides, and multiply the utility by it", "no speaker"
    ),
    "cost-ignored": Cause(
        "a speaker who ignores the cost", "subtract the cost from log L, before alpha", "no costs"
    ),
    "cost-sign": Cause(
        "a speaker whom the cost rewards", "subtract a positive cost: alpha * (log L - cost)", "no costs"
    ),
    "cost-outside-alpha": Cause(
        "a speaker whose cost stands outside alpha",
        "multiply the cost by alpha too: exp(alpha * (log L - cost))",
        "alpha = 1, or no costs",
    ),
    "utterance-prior-ignored": Cause(
        "a speaker who ignores the utterance prior",
        "multiply each utterance's score by P(u)",
        "a uniform utterance prior",
    ),
    "utterance-prior-inside-alpha": Cause(
        "a speaker who raises the utterance prior to alpha",
        "keep P(u) outside the power: P(u) * L**alpha",
        "alpha = 1, or a uniform utterance prior",
    ),
    "no-prior-in-L0": Cause(
        "a literal listener who ignores the prior",
        "multiply the meaning by the prior before L0 is normalised",
        "a uniform prior in L0",
    ),
    "no-prior-in-L1": Cause(
        "a pragmatic listener who ignores the prior",
        "multiply the speaker's probability by the prior before the listener is normalised",
        "a uniform prior in L1",
    ),
    "latent-prior-ignored": Cause(
        "a listener who ignores the prior of the latents",
        "weigh each value of a latent by its prior before summing it out",
        "no latent with an uneven prior",
    ),
    "missing-log": Cause(
        "a speaker who uses exp(alpha * L) for L**alpha",
        "take the logarithm first: exp(alpha * log L)",
        "no standard speaker",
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
        "a listener normalised over the utterances",
        "normalise over the states: check the axis of the sum",
        "no listener",
    ),
    "alpha-skipped-at-depth": Cause(
        "deeper speakers who leave alpha out",
        "apply alpha at every level, not only in S1",
        "alpha = 1, or no speaker above S1",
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


def hidden_by_form(frame: Frame) -> dict[str, str]:
    """The known causes that leave the model as it is, each with the reason."""
    agents = {step for step in frame.steps if step.op == "named"}
    if not has_equations(frame.system) or not agents:
        return {}
    if any(isinstance(step, Leaf) and step.part == "agent" for step in frame.steps):  # its form is unknown
        soft = softened(frame.source)
        return {} if soft is frame.source else hidden_by_form(Frame(soft, frame.title))
    uneven = set[tuple[str, str]]()  # by part and agent
    alphas = set[str]()  # the speakers whose alpha is not 1
    for agent in agents:
        for leaf in walk(agent.operands, agents.__contains__):
            if isinstance(leaf, Leaf) and leaf.part == "alpha":
                alphas.update([agent.detail] * (leaf.numbers[-1] != 1))
            elif isinstance(leaf, Leaf) and leaf.part != "meaning" and leaf.index.any() and not leaf.is_flat:
                uneven |= {(leaf.part, ""), (leaf.part, "L0" if agent.detail == "L0" else "above")}
    speaks = any(isinstance(step, Leaf) and step.part == "alpha" for step in frame.steps)
    has_cost, has_bias = ("cost", "") in uneven, ("utterance-prior", "") in uneven
    shows = {
        "other-alpha": speaks,
        "cost-ignored": has_cost,
        "cost-sign": has_cost,
        "cost-outside-alpha": has_cost and alphas,
        "utterance-prior-ignored": has_bias,
        "utterance-prior-inside-alpha": has_bias and alphas,
        "no-prior-in-L0": ("prior", "L0") in uneven,
        "no-prior-in-L1": ("prior", "above") in uneven,
        "latent-prior-ignored": ("latent-prior", "") in uneven,
        "missing-log": speaks,
        "wrong-axis": any(agent.detail[0] == "L" for agent in agents),
        "alpha-skipped-at-depth": alphas - {"S1"},
    }
    return {cause: CAUSES[cause].hidden_by for cause, can_show in shows.items() if not can_show}
