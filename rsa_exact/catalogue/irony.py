"""Calling amazing weather "terrible", to convey how strongly one feels. Kao & Goodman (2015)."""

from typing import Any

from rsa_exact.catalogue import TEXTBOOK, Entry
from rsa_exact.model.model import Model

NEGATIVE = {"terrible": 99, "ok": 50, "amazing": 1}  # in percent
HIGH = {"terrible": 90, "ok": 10, "amazing": 90}


def question(goal: str, state: str, valence: str, arousal: str) -> str:
    return {"about-state": state, "about-valence": valence, "about-arousal": arousal}[goal]


def model(w_terrible: Any = 1, w_ok: Any = 50, w_amazing: Any = 50, w_arousal: Any = 1) -> Model:
    return Model(
        world={
            "state": {"terrible": w_terrible, "ok": w_ok, "amazing": w_amazing},
            "valence": lambda state: {"negative": NEGATIVE[state], "positive": 100 - NEGATIVE[state]},
            "arousal": lambda state: {"low": 100 - HIGH[state], "high": HIGH[state]},
        },
        latents={"goal": {"about-state": 1, "about-valence": 1, "about-arousal": w_arousal}},
        utterances=["terrible", "ok", "amazing"],
        meaning=lambda utterance, state: utterance == state,
        qud=question,
    )


ENTRIES = {
    "irony": Entry(
        model,
        "irony about the weather",
        f"Kao & Goodman (2015), Let's talk (ironically) about the weather, as in {TEXTBOOK}, chapter 3",
        {"alpha": 1},
        "L1(state, valence, arousal | terrible)",
    )
}
