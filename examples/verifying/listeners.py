"""Two NumPy listeners, one of them subtly wrong, and the search for a counterexample to each."""

import numpy as np

from rsa_exact.testing import find_counterexample


def softmax(scores, axis):
    """Shifted by the maximum, so that nothing underflows. Where no score is finite, all is 0."""
    top = scores.max(axis, keepdims=True)
    weights = np.exp(scores - np.where(np.isfinite(top), top, 0))
    return weights / np.maximum(weights.sum(axis, keepdims=True), 1)


def log(x):
    with np.errstate(divide="ignore"):
        return np.log(x)


def right(lexicon, prior, costs, alpha):
    literal = softmax(log(lexicon * prior), axis=1)
    is_true = literal > 0
    utility = log(np.where(is_true, literal, 1)) - costs[:, None]
    scores = np.where(is_true, alpha * utility, -np.inf)  # 0 * log(0) would be NaN
    total = np.logaddexp.reduce(scores, axis=0)
    log_speaker = scores - np.where(np.isfinite(total), total, 0)
    return softmax(log_speaker + log(prior), axis=1)


def wrong(lexicon, prior, costs, alpha):
    """It is right wherever alpha is 1 or nothing has a cost."""
    literal = softmax(log(lexicon * prior), axis=1)
    speaker = softmax(alpha * log(literal) - costs[:, None], axis=0)
    return softmax(log(speaker * prior), axis=1)


if __name__ == "__main__":
    for listener in (right, wrong):
        print(f"{listener.__name__}:", find_counterexample(listener) or "no counterexample")
