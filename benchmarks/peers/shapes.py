"""Models of several shapes, for timing each feature. All have `state` and the utterance u0."""

import random

from rsa_exact import Model

GAMES = {
    "textbook": (3, 0.6),
    "ten times": (30, 0.3),
    "dense": (60, 0.9),
    "sparse": (300, 0.005),
    "deep": (4, 0.6),
}


def model(shape="textbook"):
    if shape == "many latents":  # five words, each with three possible thresholds
        names = [f"from_{word}" for word in range(5)]
        return Model(
            world={"state": {state: state + 1 for state in range(6)}},
            latents=dict.fromkeys(names, (1, 2, 4)),
            utterances=[*(f"u{word}" for word in range(5)), "null"],
            meaning=lambda utterance, state, **at: utterance == "null" or state >= at[f"from_{utterance[1]}"],
        )
    size, density = GAMES[shape]
    chance = random.Random(shape)
    truth = {
        f"u{u}": {u, (u + 1) % size} | {s for s in range(size) if chance.random() < density}
        for u in range(size)
    }
    return Model(
        world={"state": {state: chance.randint(1, 9) for state in range(size)}},
        utterances=list(truth),
        meaning=lambda utterance, state: state in truth[utterance],
    )
