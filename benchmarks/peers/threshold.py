"""The model of threshold.wppl on a scale of any size."""

from rsa_exact import Model, exp


def weights(bins):
    return [min(price + 1, bins - price) for price in range(bins)]


def model(bins=100):
    return Model(
        world={"price": dict(enumerate(weights(bins)))},
        latents={"theta": range(bins)},
        utterances={"expensive": exp(-1), "": 1},
        meaning=lambda utterance, price, theta: utterance == "" or price >= theta,
    )
