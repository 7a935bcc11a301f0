"""What became of a claim without each ingredient, in words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from rsa_exact.explain.proofs.wording import sentence
from rsa_exact.render.document import Document, Inline
from rsa_exact.render.typed import with_agents

_TAKEN_OUT = {
    "alpha": "With a speaker who only tells the truth (alpha is 0)",
    "cost": "With no costs",
    "prior": "With a uniform prior over the world",
    "latent-prior": "With a uniform prior over the latents",
    "utterance-prior": "With a uniform prior over the utterances",
}


class Trial(NamedTuple):
    verdict: str  # "proved", "refuted", "undecided", or "ill-posed" if the question cannot be asked
    counterexample: dict[str, str] | None = None
    fails: list[str] | None = None
    obstacle: str | None = None


def having(verdict: str, trials: Mapping[str, Trial]) -> list[str]:
    return [ingredient for ingredient, trial in trials.items() if trial.verdict == verdict]


def trials_in_words(trials: Mapping[str, Trial], is_proved: bool, has_own_code: bool) -> Document:
    document = Document().heading("What it rests on")
    if not is_proved:
        document.paragraph("It is not proved, so it needs nothing. Here it is without each ingredient.")
    else:
        needs, survives = (", ".join(having(verdict, trials)) or "none" for verdict in ("refuted", "proved"))
        document.paragraph(f"Of its ingredients, taken out one at a time, it needs: {needs}.")
        document.paragraph(f"It survives without: {survives}.")
    alike: dict[str, list[str]] = {}  # utterances whose trials read the same
    for ingredient, trial in trials.items():
        if ingredient in _TAKEN_OUT:
            document.paragraph(_TAKEN_OUT[ingredient], *_outcome(trial))
        else:
            alike.setdefault(str(_outcome(trial)), []).append(ingredient)
    for found in alike.values():
        named = " or ".join(f'"{ingredient.partition(":")[2]}"' for ingredient in found)
        document.paragraph(f"Without the utterance {named}", *_outcome(trials[found[0]]))
    if absent := [ingredient for ingredient in _TAKEN_OUT if ingredient not in trials]:
        document.paragraph(f"The model has nothing to take out for: {', '.join(absent)}.")
    return document.paragraph("An agent that is a function keeps its own code.") if has_own_code else document


def _outcome(trial: Trial) -> list[Inline]:
    if trial.obstacle or trial.verdict != "refuted":
        return [f", it is {trial.verdict}", *with_agents(f": {trial.obstacle}." if trial.obstacle else ".")]
    if trial.fails:
        return sentence(", it is refuted: it fails for ", trial.fails, ", and for ")
    point = [f"{name} = {value}" for name, value in (trial.counterexample or {}).items()]
    return sentence(", it is refuted: it fails at ", point, ", ") if point else [", it is refuted."]
