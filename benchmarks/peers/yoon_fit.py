"""The polite speaker fitted by hand: the best of 16 starts, and each parameter's likelihood interval.

Run as `python -m benchmarks.peers.yoon_fit TRIALS.csv`.
"""

import csv
import json
import sys

import numpy as np
from scipy.optimize import brentq, minimize

from benchmarks.peers.yoon_numpy import PERCENT, POINT, by_hand

LEAST = 1e-9
words, counts = list(PERCENT), np.zeros((4, len(PERCENT)))
with open(sys.argv[1]) as file:
    for trial in csv.DictReader(file):
        counts[int(trial["state"]), words.index(trial["utterance"])] += 1


def loss(values):
    return -counts.ravel() @ np.log(by_hand(*values) + 1e-300)


def descend(function, start):
    return minimize(function, start, method="L-BFGS-B", bounds=[(LEAST, None)] * len(start))


def interval_end(index, step):
    """Each point of the profile starts from the one before."""
    others = np.delete(best.x, index)

    def excess(value):
        found = descend(lambda rest: loss(np.insert(rest, index, value)), others)
        others[:] = found.x
        return found.fun - best.fun - 1.92073

    inner = best.x[index]
    while excess(outer := max(inner + step, LEAST)) < 0:
        if not LEAST < outer < 1e6:
            return outer
        inner, step = outer, 2 * step
    return brentq(excess, inner, outer, rtol=1e-4)


starts = np.random.default_rng(0).uniform(0.05, [8, 4, 1, 1, 1], (16, 5))
best = min((descend(loss, start) for start in starts), key=lambda found: found.fun)
ends = {name: [interval_end(at, way * best.x[at] / 5) for way in (-1, 1)] for at, name in enumerate(POINT)}
print(json.dumps({"log_likelihood": -best.fun, "intervals": ends}))
