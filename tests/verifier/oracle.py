"""RSA in plain NumPy, in which each known mistake can be planted. It shares no arithmetic with ours."""

from dataclasses import dataclass

import numpy as np

from rsa_exact import Model

CONVENTIONS = [
    "other-alpha",
    "other-depth",
    "cost-ignored",
    "cost-sign",
    "cost-outside-alpha",
    "utterance-prior-ignored",
    "utterance-prior-inside-alpha",
    "no-prior-in-L0",
    "no-prior-in-L1",
    "latent-prior-ignored",
    "unnormalised-L0",
    "missing-log",
    "exp-meaning",
    "epsilon",
    "wrong-axis",
]
SYMPTOMS = ["log-probabilities", "unnormalised", "transposed", "permuted", "nan", "sampling-noise"]
CAUSES = CONVENTIONS + SYMPTOMS
PRECISIONS = ("double", "single", "2 decimals")


@dataclass
class Game:
    meaning: np.ndarray  # lexicon x utterance x state
    prior: np.ndarray
    lexicon_prior: np.ndarray
    utterance_prior: np.ndarray
    cost: np.ndarray
    alpha: float
    other_alpha: float
    agent: str  # the query's

    @property
    def query(self):
        if self.agent[0] == "L":
            return f"{self.agent}(state | utterance)"
        return f"{self.agent}(utterance | state{', lexicon=k0' * (self.agent == 'S1')})"

    def model(self):
        def named(letter, numbers):
            return {f"{letter}{index}": number for index, number in enumerate(numbers.tolist())}

        def meaning(utterance, state, lexicon):
            return self.meaning[int(lexicon[1:]), int(utterance[1:]), int(state[1:])].item()

        return Model(
            world={"state": named("w", self.prior)},
            latents={"lexicon": named("k", self.lexicon_prior)},
            utterances=named("u", self.utterance_prior),
            cost=named("u", self.cost),
            meaning=meaning,
        ).subs(alpha=self.alpha)


def random_game(rng, agents=("L1", "L1", "L1", "S1", "L2", "S2"), size=None):
    states, utterances = size or rng.integers(3, 6, size=2)
    lexicons = 1 if size else rng.integers(1, 3)
    meaning = (rng.random((lexicons, utterances, states)) < 0.55) * 1.0
    if not size and rng.random() < 0.25:
        meaning *= rng.integers(1, 11, meaning.shape) / 10
    for lexicon in meaning:
        lexicon[rng.integers(utterances, size=states), range(states)] = 1
        lexicon[range(utterances), rng.integers(states, size=utterances)] = 1
    alpha, other = rng.choice([0.3, 0.5, 1, 1.5, 2, 2.5, 3, 4, 6], 2, replace=False).tolist()
    weights = [rng.integers(1, 10, count) for count in (states, lexicons, utterances)]
    return Game(meaning, *weights, rng.integers(0, 9, utterances) / 4, alpha, other, str(rng.choice(agents)))


def normalised(weights, axis):
    return weights / weights.sum(axis, keepdims=True)


def table(game, mistakes=(), dtype=np.float64, rng=None):
    """The query's numbers, a row for each given."""

    def unless(mistake, weights):
        return normalised(np.ones_like(weights) if mistake in mistakes else weights, 0).astype(dtype)

    alpha = dtype(game.other_alpha if "other-alpha" in mistakes else game.alpha)
    meaning, cost = game.meaning.astype(dtype), game.cost.astype(dtype)[:, None]
    if "exp-meaning" in mistakes:
        meaning = np.exp(meaning)
    if "epsilon" in mistakes:
        meaning = np.where(meaning == 0, dtype(1e-6), meaning)
    cost = cost * ("cost-ignored" not in mistakes) * (-1 if "cost-sign" in mistakes else 1)
    bias = unless("utterance-prior-ignored", game.utterance_prior)[:, None]
    bias = bias ** (alpha if "utterance-prior-inside-alpha" in mistakes else 1)
    bias = bias * np.exp(-cost * (1 if "cost-outside-alpha" in mistakes else alpha))
    listener = meaning * unless("no-prior-in-L0", game.prior)
    listener = listener if "unnormalised-L0" in mistakes else normalised(listener, 2)
    lexicons = unless("latent-prior-ignored", game.lexicon_prior)[:, None, None]
    depth = int(game.agent[1:])
    for _ in range(depth + ("other-depth" in mistakes) * (1 if game.agent[0] == "L" or depth > 1 else 0)):
        speaker = normalised(
            bias * (np.exp(alpha * listener) if "missing-log" in mistakes else listener**alpha), 1
        )
        joint = (speaker * lexicons).sum(0, keepdims=True) * unless("no-prior-in-L1", game.prior)
        listener = normalised(joint, 2)
    result = listener[0] if game.agent[0] == "L" else speaker[0].T
    if "wrong-axis" in mistakes and game.agent[0] == "L":
        result = normalised(joint[0], 0)
    return spoiled(result, mistakes, rng or np.random.default_rng(0))


def spoiled(result, mistakes, rng):
    if "sampling-noise" in mistakes:
        count = rng.choice([700, 1_500, 3_333, 30_000])
        result = np.array(
            [rng.multinomial(count, normalised(row.astype(float), 0)) / count for row in result]
        )
    if "permuted" in mistakes:
        result = np.roll(result, 1, axis=rng.integers(2))
    if "unnormalised" in mistakes:
        result = result * rng.uniform(0.2, 0.9, (len(result), 1)).astype(result.dtype)
    if "transposed" in mistakes and result.shape[0] == result.shape[1]:
        result = result.T
    if "log-probabilities" in mistakes:
        with np.errstate(divide="ignore"):
            result = np.log(result)
    if "nan" in mistakes:
        result = result.copy()
        result[rng.integers(len(result))] = np.nan
    return result


def at_precision(game, mistakes, precision, rng=None):
    result = table(game, mistakes, np.float32 if precision == "single" else np.float64, rng)
    return result.round(2) if precision == "2 decimals" else result


def revealing(rng, mistakes, margin=1e-3):
    """A random game whose numbers change by the margin when any of these mistakes is taken away.

    It comes with the generator for planting them.
    """
    for _ in range(5_000):
        game, seed = random_game(rng), rng.integers(1 << 30)
        wrong = table(game, mistakes, rng=np.random.default_rng(seed))
        fewer = [table(game, set(mistakes) - {m}, rng=np.random.default_rng(seed)) for m in mistakes]
        alike = (np.allclose(wrong, x, rtol=0, atol=margin, equal_nan=True) for x in [*fewer, table(game)])
        if not any(alike):
            return game, np.random.default_rng(seed)
    raise ValueError(f"no game reveals {mistakes}")
