"""Pragmatic reasoning one word at a time.

Cohn-Gordon, Goodman & Potts (2019), An incremental iterated response model of pragmatics, SCiL 2. The
scene and the figures are those of its Figure 1, as the Lean library hawkrobe/linglib quotes them. At
alpha = 1, a listener who has heard only "red" already favours the hat, by 7/11:

    rsa-exact derive examples/incremental.py 'L1(referent | red, before="")' --set alpha=1
"""

from fractions import Fraction

from rsa_exact import Distribution, Listener, Model, symbol

REFERENTS = ["red-dress", "blue-dress", "red-hat"]
PHRASES = [["dress"], ["red", "dress"], ["red", "object"]]
WORDS = ["red", "dress", "object"]


def completions(before, word):
    start = [*before.split(), word]
    return [phrase for phrase in PHRASES if phrase[: len(start)] == start]


def meaning(utterance, referent, before):
    """The share of the ways to finish the phrase that are true of the referent."""
    phrases = completions(before, utterance)
    true = [phrase for phrase in phrases if set(phrase) <= {*referent.split("-"), "object"}]
    return Fraction(len(true), len(phrases)) if phrases else 0


def speaker(model, referent, before):
    """The usual speaker, except that at a dead end she goes on with any word that the grammar allows."""
    words = Distribution("utterance", WORDS).condition(lambda utterance: completions(before, utterance))
    if not any(meaning(word, referent, before) for word in WORDS):
        return words
    return words.weight(
        lambda utterance: model.L0(utterance, before=before).p(referent=referent) ** symbol("alpha")
    )


model = Model(
    world={"referent": REFERENTS},
    latents={"before": ["", "red"]},  # the words so far, which both of them know
    utterances=WORDS,
    meaning=meaning,
    agents={"S1": speaker, "L1": Listener(given=["before"])},
)
