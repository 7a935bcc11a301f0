"""Prints simulated data for fit.stan: speakers whose log alpha has the mean 0.7 and the deviation 0.4."""

import json

import numpy as np

import rsa_exact

PARTICIPANTS, TRIALS = 12, 40

chance = np.random.default_rng(1)
alphas = np.exp(chance.normal(0.7, 0.4, PARTICIPANTS))
speaker = rsa_exact.export("reference-game", "S1(utterance | referent)")
counts = chance.multinomial(TRIALS, speaker.predict(alpha=alphas).reshape(PARTICIPANTS, 3, 4))
print(json.dumps({"participants": PARTICIPANTS, "counts": counts.tolist()}))
