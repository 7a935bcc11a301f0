"""Slips in plain NumPy, which shares no arithmetic with ours. They were written with the verifier in sight.

SLIPS has (name, model, query, settings, function giving the numbers, levels, parts), as benchmarks/verify.py
takes it. Arrays are [goal, reading, utterance, state].
"""

from functools import partial

import numpy as np

from rsa_exact import Model, Speaker


def normal(weights, axis=-1):
    totals = weights.sum(axis, keepdims=True)
    return weights / np.where(totals > 0, totals, 1)


def softmax(scores, axis):
    return normal(np.exp(scores - scores.max(axis, keepdims=True)), axis)


class Game:
    """Each step is a method, which a slip replaces."""

    quds, goal_prior, reading_prior, depth, bias = None, (1,), (1,), 1, 1

    def __init__(self, **changes):
        for name, change in changes.items():
            setattr(self, name, partial(change, self) if callable(change) else change)
        self.meaning = np.array(self.meaning, float).reshape(1, -1, *np.shape(self.meaning)[-2:])
        self.prior, self.cost = normal(np.array(self.prior, float)), np.array(self.cost, float)[:, None]
        self.bias = np.reshape(self.bias, (-1, 1))
        self.latent_prior = normal(np.outer(self.goal_prior, self.reading_prior), None)[..., None, None]

    def literal(self):
        return normal(self.meaning * self.prior)

    def alike(self):
        return np.array([np.equal.outer(answers, answers) for answers in self.quds], float)[:, None]

    def pool(self, listener):
        return listener @ self.alike() if self.quds else listener

    def score(self, listener, n):
        return self.bias * self.pool(listener) ** self.alpha * np.exp(-self.alpha * self.cost)

    def speaker(self, listener, n):
        return normal(self.score(listener, n), -2)

    def listener(self, speaker, n):
        return normal((speaker * self.latent_prior).sum((0, 1), keepdims=True) * self.prior)

    def output(self, listener):
        return listener

    def numbers(self):
        with np.errstate(all="ignore"):
            listener = self.literal()
            for n in range(1, self.depth + 1):
                listener = self.listener(self.speaker(listener, n), n)
            return self.output(listener[0, 0])

    def model(self, **more):
        words = [f"u{at}" for at in range(len(self.cost))]
        latents = {"reading": dict(enumerate(self.reading_prior, 1))}
        if self.quds:
            latents["goal"] = dict(enumerate(self.goal_prior))
            more["qud"] = lambda state, goal: self.quds[goal][state - 1]
        return Model(
            world={"state": dict(enumerate(type(self).prior, 1))},
            utterances=dict(zip(words, np.broadcast_to(self.bias.ravel(), len(words)).tolist())),
            meaning=lambda utterance, state, reading: self.meaning[
                0, reading - 1, int(utterance[1:]), state - 1
            ].item(),
            latents=latents,
            cost=dict(zip(words, self.cost.ravel().tolist())),
            **more,
        )


class Reference(Game):
    meaning = ((1, 1, 1, 0, 1), (0, 1, 1, 1, 0), (1, 0, 1, 0, 1), (0, 0, 1, 1, 1))
    prior, cost, bias, alpha = (3, 2.5, 1, 2, 1.5), (0, 0.3, 0.8, 1.2), (3, 2, 2, 1), 2.5


class Deep(Reference):
    depth, alpha = 2, 1.5


class Square(Game):
    meaning = ((0.9, 0.6, 0.2, 0.1), (0.1, 0.7, 0.8, 0.3), (0.05, 0.2, 0.5, 0.95), (0.5, 0.5, 0.5, 0.5))
    prior, cost, alpha = (4, 3, 2, 1), (0.2, 0.5, 1, 0), 3


_HEIGHTS, _THETAS = np.arange(1, 7), np.arange(1, 6)[:, None]


def thresholds(tall, short):
    return np.stack([tall(_HEIGHTS, _THETAS), short(_HEIGHTS, _THETAS), _HEIGHTS + _THETAS > 0], 1)


class Threshold(Game):
    meaning, reading_prior = thresholds(np.greater, np.less_equal), (1, 2, 3, 2, 1)
    prior, cost, alpha = (1, 3, 6, 5, 3, 1), (1, 1.5, 0), 2


class Lexical(Game):
    meaning = (
        ((1, 1, 1, 1), (0, 1, 1, 1), (0, 0, 1, 1), (0, 0, 0, 1)),
        ((1, 1, 1, 1), (0, 1, 1, 0), (0, 0, 1, 0), (0, 0, 0, 1)),
        ((1, 1, 1, 1), (0, 1, 0, 0), (0, 0, 1, 1), (0, 0, 0, 1)),
    )
    prior, cost, reading_prior, alpha, depth = (2, 4, 3, 1), (1.5, 0, 0.25, 0.5), (5, 3, 2), 2, 2


class Asked(Lexical):
    quds, goal_prior, depth = ((0, 1, 2, 3), (0, 1, 1, 1), (0, 0, 1, 1)), (2, 5, 3), 1


class Polite(Square):
    phi, alpha = 0.7, 2

    def utility(self, listener):
        return (listener * np.arange(1, 5)).sum(-1, keepdims=True)

    def score(self, listener, n):
        utility = self.phi * np.log(listener) + (1 - self.phi) * self.utility(listener) - self.cost
        return np.exp(self.alpha * utility)

    def model(self):
        speaker = Speaker(informativity=0.7, utility=lambda listener: 0.3 * listener.mean("state"))
        return super().model(agents={"S1": speaker})


class Unsure(Reference):
    belief = normal(np.eye(5) * 4 + np.eye(5, k=1) * [0, 1, 1, 0, 1] + np.eye(5, k=-1) * 2)
    meaning = ((1, 1, 1, 1, 1), (0, 1, 1, 1, 1), (1, 1, 1, 0, 0), (0, 0, 1, 1, 1))

    def pool(self, listener):
        return np.prod(listener[..., None, :] ** self.belief, -1)

    def model(self):
        def belief(state):
            return dict(enumerate(self.belief[state - 1].tolist(), 1))

        return super().model(agents={"S1": Speaker(belief=belief)})


def only(n, wrong, right):
    return lambda g, agent, level: (wrong if level == n else right)(g, agent, level)


def recycled(matrix, vector):
    """As R does."""
    shape = matrix.shape[-2:]
    return np.resize(vector, np.prod(shape)).reshape(shape, order="F")


def flipped(game, *cells):
    meaning = np.array(game.meaning, float)
    for cell in cells:
        meaning[cell] = 1 - meaning[cell]
    return meaning


_ANY = (Reference, Deep, Square, Threshold, Lexical, Asked)
_LATENT = (Threshold, Lexical, Asked)
# name, games, parts, what is changed
_SLIPS = [
    ("speaker not normalised", _ANY, "normaliser", {"speaker": Game.score}),
    ("speaker over states", _ANY, "normaliser", {"speaker": lambda g, x, n: normal(g.score(x, n))}),
    (
        "softmax without an axis",
        [Reference, Square],
        "normaliser",
        {"speaker": lambda g, x, n: normal(g.score(x, n), None)},
    ),
    ("softmax of weights", _ANY, "normaliser", {"speaker": lambda g, x, n: softmax(g.score(x, n), -2)}),
    (
        "R recycles column sums",
        [Reference, Square],
        "normaliser",
        {"speaker": lambda g, x, n: g.score(x, n) / recycled(x, g.score(x, n).sum(-2))},
    ),
    (
        "R recycles the prior",
        [Reference, Square],
        "prior",
        {"literal": lambda g: normal(g.meaning * recycled(g.meaning, g.prior))},
    ),
    ("prior squared in L0", _ANY, "prior", {"literal": lambda g: normal(g.meaning * g.prior**2)}),
    (
        "prior without its log",
        [Reference, Threshold],
        "prior",
        {"literal": lambda g: normal(g.meaning * np.exp(g.prior))},
    ),
    ("prior reversed", [Reference], "prior", {"prior": Reference.prior[::-1]}),
    ("prior mistyped", [Reference, Deep], "prior", {"prior": (3, 2.5, 1, 0.2, 1.5)}),
    ("another prior", [Reference, Deep], "prior", {"prior": (1, 2, 4, 3, 2)}),
    ("costs swapped", [Reference, Deep], "cost", {"cost": (0, 0.8, 0.3, 1.2)}),
    ("cost mistyped", [Reference, Deep], "cost", {"cost": (0, 0.3, 1.8, 1.2)}),
    ("other costs", [Reference], "cost", {"cost": (0.5, 0, 2, 0.7)}),
    ("a word too wide", [Reference, Deep], "meaning", {"meaning": flipped(Reference, (1, 4))}),
    ("two cells wrong", [Reference], "meaning", {"meaning": flipped(Reference, (1, 4), (2, 0))}),
    ("one lexicon wrong", [Lexical, Asked], "meaning", {"meaning": flipped(Lexical, (1, 1, 3))}),
    ("lexicon transposed", [Square], "meaning", {"meaning": np.transpose(Square.meaning)}),
    ("graded as crisp", [Square], "meaning", {"meaning": np.round(np.add(Square.meaning, 0.01))}),
    (">= for >", [Threshold], "meaning", {"meaning": thresholds(np.greater_equal, np.less_equal)}),
    ("both boundaries", [Threshold], "meaning", {"meaning": thresholds(np.greater_equal, np.less)}),
    ("last threshold lost", [Threshold], "latent-prior", {"reading_prior": (1, 2, 3, 2, 0)}),
    ("last lexicon alone", [Asked], "latent-prior meaning", {"reading_prior": (0, 0, 1)}),
    ("lexicons reversed", [Lexical, Asked], "latent-prior", {"reading_prior": (2, 3, 5)}),
    (
        "lexicons mixed in L0",
        _LATENT,
        "sum meaning",
        {"literal": lambda g: normal((g.meaning * g.latent_prior.sum(0)).sum(1, keepdims=True) * g.prior)},
    ),
    (
        "max for sum",
        [Threshold, Asked],
        "sum",
        {"listener": lambda g, x, n: normal((x * g.latent_prior).max((0, 1), keepdims=True) * g.prior)},
    ),
    (
        "listeners averaged",
        _LATENT,
        "normaliser sum",
        {
            "listener": lambda g, x, n: normal(
                (normal(x * g.prior) * g.latent_prior).sum((0, 1), keepdims=True)
            )
        },
    ),
    (
        "log base 10",
        [Reference, Deep, Threshold],
        "informativity",
        {"score": lambda g, x, n: g.bias * np.exp(g.alpha * (np.log10(x) - g.cost))},
    ),
    (
        "alpha on the cost alone",
        [Reference, Lexical],
        "alpha",
        {"score": lambda g, x, n: g.bias * x * np.exp(-g.alpha * g.cost)},
    ),
    ("log 0 as 0", [Reference, Threshold], "informativity", {"pool": lambda g, x: np.where(x > 0, x, 1)}),
    (
        "cost as a probability",
        [Reference, Threshold],
        "cost",
        {"score": lambda g, x, n: g.bias * np.exp(g.alpha * (np.log(x) + np.exp(-g.cost)))},
    ),
    (
        "alpha in the listener",
        [Reference, Square, Threshold],
        "alpha",
        {"listener": lambda g, x, n: Game.listener(g, x**g.alpha, n)},
    ),
    ("speaker skipped", [Reference, Square], "depth prior", {"speaker": lambda g, x, n: x}),
    (
        "argmax speaker",
        [Square, Threshold],
        "alpha",
        {
            "speaker": lambda g, x, n: normal(
                1.0 * (g.score(x, n) == g.score(x, n).max(-2, keepdims=True)), -2
            )
        },
    ),
    (
        "S2 without cost",
        [Deep, Lexical],
        "cost",
        {"score": only(2, lambda g, x, n: g.bias * x**g.alpha, Game.score)},
    ),
    (
        "S2 without alpha",
        [Deep, Lexical],
        "alpha",
        {"score": only(2, lambda g, x, n: g.bias * x * np.exp(-g.cost), Game.score)},
    ),
    (
        "S2 over states",
        [Deep, Lexical],
        "normaliser",
        {"speaker": only(2, lambda g, x, n: normal(g.score(x, n)), Game.speaker)},
    ),
    (
        "S2 hears L0",
        [Deep],
        "depth",
        {"score": only(2, lambda g, x, n: Game.score(g, g.literal(), n), Game.score)},
    ),
    (
        "L2 without prior",
        [Deep, Lexical],
        "prior",
        {"listener": only(2, lambda g, x, n: normal(x), Game.listener)},
    ),
    ("L1 without prior", [Deep], "prior", {"listener": only(1, lambda g, x, n: normal(x), Game.listener)}),
    ("QUD ignored", [Asked], "qud", {"quds": ((0, 1, 2, 3),) * 3}),
    ("QUD off by one", [Asked], "qud", {"quds": (*Asked.quds[:2], (0, 0, 0, 1))}),
    ("QUDs swapped", [Asked], "qud latent-prior", {"quds": Asked.quds[::-1]}),
    ("QUD averaged", [Asked], "qud", {"pool": lambda g, x: x @ normal(g.alike())}),
    (
        "power before the QUD",
        [Asked],
        "qud alpha",
        {"pool": lambda g, x: (x**g.alpha @ g.alike()) ** (1 / g.alpha)},
    ),
    ("weights swapped", [Polite], "informativity", {"phi": 0.3}),
    ("another weight", [Polite], "informativity", {"phi": 0.55}),
    ("utility negated", [Polite], "informativity", {"utility": lambda g, x: -Polite.utility(g, x)}),
    (
        "utility outside alpha",
        [Polite],
        "informativity alpha",
        {"utility": lambda g, x: Polite.utility(g, x) / g.alpha},
    ),
    ("log of the mean", [Unsure], "sum informativity", {"pool": lambda g, x: x @ g.belief.T}),
    ("belief ignored", [Unsure], "sum informativity", {"pool": lambda g, x: x}),
    (
        "a world drawn",
        [Unsure],
        "sum informativity",
        {"speaker": lambda g, x, n: normal(g.bias * (x * np.exp(-g.cost)) ** g.alpha, -2) @ g.belief.T},
    ),
    (
        "epsilon in the sums",
        [Reference, Threshold],
        "normaliser",
        {"speaker": lambda g, x, n: g.score(x, n) / (g.score(x, n).sum(-2, keepdims=True) + 1e-2)},
    ),
    ("output squared", [Reference, Threshold], "output alpha", {"output": lambda g, x: normal(x**2)}),
    ("small numbers cut", [Threshold], "output", {"output": lambda g, x: normal(x * (x >= 0.05))}),
    ("states reversed", [Reference, Threshold], "labels", {"output": lambda g, x: x[:, ::-1]}),
    (
        "no cost, and base 2",
        [Reference],
        "cost informativity alpha",
        {"score": lambda g, x, n: g.bias * np.exp(g.alpha * np.log2(x))},
    ),
]
_LEVELS = {"S2": ["S2", "model"], "L2": ["L2"], "L1": ["L1"]}

SLIPS = [
    (
        f"{name} ({game.__name__.lower()})",
        game().model(),
        f"L{game.depth}(state | utterance)",
        {"alpha": game.alpha},
        game(**changes).numbers,
        _LEVELS.get(name[:2]),
        parts.split(),
    )
    for name, games, parts, changes in _SLIPS
    for game in games
]
