"""Slips in NumPy code, written and labelled by a model without sight of the verifier. Do not tune to them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rsa_exact import Model, Speaker


class Slip(NamedTuple):
    name: str
    model: Callable[[], Model]
    query: str
    numbers: Callable[[], np.ndarray]
    level: str
    part: str


def norm(x, axis=-1):
    total = x.sum(axis=axis, keepdims=True)
    return x / np.where(total == 0, 1, total)


def log(x):
    with np.errstate(divide="ignore"):
        return np.log(x)


def named(labels, values):
    return dict(zip(labels, values.tolist(), strict=True))


# A reference game. Arrays are [utterance, object], and speakers are [object, utterance].

OBJECTS = ["red-mug", "red-bowl", "green-mug", "green-plate", "white-mug"]
WORDS = ["red", "green", "mug", "bowl", "plate", "green-mug"]
SALIENCE = np.array([0.35, 0.1, 0.15, 0.28, 0.12])
WORD_COST = np.array([0.1, 0.4, 0.2, 0.7, 0.5, 1.1])


def reference_model():
    return Model(
        world={"object": named(OBJECTS, SALIENCE)},
        utterances=WORDS,
        meaning=lambda utterance, object: set(utterance.split("-")) <= set(object.split("-")),
        cost=named(WORDS, WORD_COST),
        alpha=2.5,
    )


def reference(slip=None):
    alpha, cost = 2.5, WORD_COST
    test = any if slip == "two-word phrase true if either word is" else all
    true = np.array([[test(w in o.split("-") for w in u.split("-")) for o in OBJECTS] for u in WORDS])
    l0 = norm(true * SALIENCE)
    if slip == "salience left out of L0":
        l0 = norm(true * 1.0)
    if slip == "L0 normalised over utterances":
        l0 = norm(true * SALIENCE, axis=0)
    score = alpha * (log(l0.T) - cost)
    if slip == "cost outside the bracket of alpha":
        score = alpha * log(l0.T) - cost
    if slip == "cost added, not subtracted":
        score = alpha * (log(l0.T) + cost)
    if slip == "softmax of the probability, without the log":
        score = alpha * (l0.T - cost)
    s1 = norm(np.exp(score))
    l1 = norm(s1.T * SALIENCE)
    if slip == "L1 uses the unnormalised speaker":
        l1 = norm(np.exp(score).T * SALIENCE)
    if slip == "salience left out of L1":
        l1 = norm(s1.T)
    s2 = norm(np.exp(alpha * (log(l1.T) - cost)))
    l2 = norm(s2.T * SALIENCE)
    if slip == "loop overwrites the prior with the last posterior":
        l2 = norm(s2.T * l1)
    if slip == "loop stops one level early":
        l2 = l1
    if slip == "columns in alphabetical order under the old header":
        l1 = l1[:, np.argsort(OBJECTS)]
    return {"S1(utterance | object)": s1, "L1(object | utterance)": l1, "L2(object | utterance)": l2}


# A graded lexicon with word frequencies. Arrays are [utterance, shade], speakers [shade, utterance].

SHADES = ["navy", "sky", "cyan", "jade", "lime"]
TERMS = ["blue", "green", "teal", "light", "dark"]
FIT = np.array(
    [
        [0.9, 0.95, 0.55, 0.1, 0.0],
        [0.0, 0.05, 0.35, 0.9, 0.85],
        [0.1, 0.2, 0.8, 0.6, 0.05],
        [0.02, 0.8, 0.7, 0.25, 0.75],
        [0.95, 0.05, 0.1, 0.45, 0.08],
    ]
)
SHADE_PRIOR = np.array([0.3, 0.25, 0.08, 0.15, 0.22])
FREQUENCY = np.array([0.34, 0.28, 0.06, 0.14, 0.18])
TERM_COST = np.array([0.1, 0.2, 0.3, 0.6, 0.45])


def graded_model():
    return Model(
        world={"shade": named(SHADES, SHADE_PRIOR)},
        utterances=named(TERMS, FREQUENCY),
        meaning=lambda utterance, shade: FIT[TERMS.index(utterance), SHADES.index(shade)],
        cost=named(TERMS, TERM_COST),
        alpha=1.8,
    )


def graded(slip=None):
    alpha, fit, frequency = 1.8, FIT, FREQUENCY
    if slip == "lexicon filled by column, not by row":
        fit = FIT.ravel().reshape(5, 5, order="F")
    if slip == "graded fit used as a boolean condition":
        fit = FIT > 0
    if slip == "fit used as a log-weight in factor()":
        fit = np.exp(FIT)
    if slip == "utterances drawn uniformly":
        frequency = np.ones(5)
    l0 = norm(fit * SHADE_PRIOR)
    if slip == "prior recycled down the columns of L0":
        l0 = norm(fit * SHADE_PRIOR[:, None])
    weight = frequency * np.exp(alpha * (log(l0.T) - TERM_COST))
    if slip == "log frequency inside alpha":
        weight = np.exp(alpha * (log(l0.T) + log(frequency) - TERM_COST))
    if slip == "surprisal in bits, exponential in base e":
        weight = frequency * np.exp(alpha * (log(l0.T) / np.log(2) - TERM_COST))
    s1 = norm(weight)
    if slip == "row sums broadcast without keepdims":
        s1 = weight / weight.sum(axis=1)
    l1 = norm(s1.T * SHADE_PRIOR)
    if slip == "speaker matrix not transposed in L1":
        l1 = norm(s1 * SHADE_PRIOR)
    s2 = norm(frequency * np.exp(alpha * (log(l1.T) - TERM_COST)))
    if slip == "cost left out of S2":
        s2 = norm(frequency * l1.T**alpha)
    return {
        "L0(shade | utterance)": l0,
        "S1(utterance | shade)": s1,
        "L1(shade | utterance)": l1,
        "S2(utterance | shade)": s2,
    }


# A threshold adjective. Arrays are [theta, utterance, height].

HEIGHTS = np.array([150, 160, 170, 180, 190, 200])
HEIGHT_PRIOR = np.array([0.06, 0.2, 0.34, 0.25, 0.11, 0.04])
THETAS = np.array([150, 160, 170, 180, 190])
THETA_PRIOR = np.array([0.1, 0.15, 0.3, 0.25, 0.2])
ADJECTIVES = ["tall", "short", "null"]
ADJECTIVE_COST = np.array([0.6, 0.9, 0.0])


def threshold_model():
    def meaning(utterance, height, theta):
        return {"tall": height > theta, "short": height <= theta, "null": True}[utterance]

    return Model(
        world={"height": named(HEIGHTS.tolist(), HEIGHT_PRIOR)},
        latents={"theta": named(THETAS.tolist(), THETA_PRIOR)},
        utterances=ADJECTIVES,
        meaning=meaning,
        cost=named(ADJECTIVES, ADJECTIVE_COST),
        alpha=3,
    )


def threshold(slip=None):
    alpha, prior, theta_prior = 3, HEIGHT_PRIOR, THETA_PRIOR
    tall, short = THETAS[:, None] < HEIGHTS, THETAS[:, None] >= HEIGHTS
    if slip == "tall uses >= for >":
        tall = THETAS[:, None] <= HEIGHTS
    if slip == "cumulative distribution used for the density":
        prior = norm(np.cumsum(prior))
    if slip == "thresholds drawn uniformly":
        theta_prior = np.ones(5)
    true = np.stack([tall, short, np.ones_like(tall)], axis=1)
    l0 = norm(true * prior)
    if slip == "L0 never renormalised":
        l0 = true * prior
    if slip == "L0 samples its own threshold":
        l0 = np.broadcast_to(norm(np.tensordot(theta_prior, true, 1) * prior), true.shape)
    weight = np.exp(alpha * (log(l0) - ADJECTIVE_COST[:, None]))
    if slip == "alpha used as a temperature":
        weight = np.exp((log(l0) - ADJECTIVE_COST[:, None]) / alpha)
    s1 = norm(weight, axis=1)
    if slip == "silence missing from the speaker's normaliser":
        s1 = weight / weight[:, :2].sum(axis=1, keepdims=True)
    joint = norm(s1 * prior * theta_prior[:, None, None], axis=(0, 2))
    if slip == "L1 normalised for each threshold, then averaged":
        joint = norm(s1 * prior) * theta_prior[:, None, None]
    height = joint.sum(axis=0)
    if slip == "loop over thresholds misses the last":
        height = norm(joint[:-1].sum(axis=0))
    if slip == "= for += in the loop over thresholds":
        height = norm(joint[-1])
    return {"L1(height | utterance)": height, "L1(theta | utterance)": joint.sum(axis=2).T}


# Hyperbole with a QUD. Arrays are [goal, utterance, minutes, annoyed].

MINUTES = [5, 10, 30, 60]
WAIT_PRIOR = np.array([0.45, 0.35, 0.16, 0.04])
ANNOYED = np.array([0.1, 0.3, 0.7, 0.95])
GOALS = ["time", "feeling", "both"]
GOAL_PRIOR = np.array([0.3, 0.55, 0.15])
NUMBER_COST = np.array([0.3, 0.1, 0.5, 0.8])


def hyperbole_model():
    def qud(minutes, annoyed, goal):
        return {"time": minutes, "feeling": annoyed, "both": (minutes, annoyed)}[goal]

    chance = named(MINUTES, ANNOYED)
    return Model(
        world={
            "minutes": named(MINUTES, WAIT_PRIOR),
            "annoyed": lambda minutes: {0: 1 - chance[minutes], 1: chance[minutes]},
        },
        latents={"goal": named(GOALS, GOAL_PRIOR)},
        utterances=MINUTES,
        meaning=lambda utterance, minutes: utterance == minutes,
        qud=qud,
        cost=named(MINUTES, NUMBER_COST),
        alpha=2,
    )


def hyperbole(slip=None):
    alpha, cost, goal_prior = 2, NUMBER_COST[:, None, None], GOAL_PRIOR
    affect = np.stack([1 - ANNOYED, ANNOYED], axis=1)
    if slip == "p and 1 - p swapped in the affect prior":
        affect = affect[:, ::-1]
    if slip == "goal weights paired with sorted goal names":
        goal_prior = GOAL_PRIOR[[sorted(GOALS).index(g) for g in GOALS]]
    prior = WAIT_PRIOR[:, None] * affect
    l0 = norm(np.eye(4)[:, :, None] * prior, axis=(1, 2))
    if slip == "L0 flips a fair coin for the affect":
        l0 = norm(np.eye(4)[:, :, None] * WAIT_PRIOR[:, None] * np.ones(2), axis=(1, 2))
    axes = [(2,), (1,), ()]
    if slip == "goal never used to project":
        axes = [(), (), ()]
    if slip == "projection sums out the axis that it should keep":
        axes = [(1,), (2,), ()]
    answer = np.stack([np.broadcast_to(l0.sum(axis=a, keepdims=True), l0.shape) for a in axes])
    weight = answer**alpha * np.exp(-alpha * cost)
    if slip == "speaker also conditions on literal truth":
        weight = weight * np.eye(4)[:, :, None]
    if slip == "cost indexed by the state, not the utterance":
        weight = answer**alpha * np.exp(-alpha * NUMBER_COST[:, None])
    s1 = norm(weight, axis=1)
    if slip == "speaker normalised over goals and utterances":
        s1 = norm(weight, axis=(0, 1))
    joint = norm(s1 * prior * goal_prior[:, None, None, None], axis=(0, 2, 3))
    minutes = joint.sum(axis=(0, 3))
    if slip == "affect sliced, not summed out":
        minutes = norm(joint.sum(axis=0)[:, :, 1])
    return {
        "L1(minutes | utterance)": minutes,
        "L1(annoyed | utterance)": joint.sum(axis=(0, 2)),
        "L1(goal | utterance)": joint.sum(axis=(2, 3)).T,
    }


# Lexical uncertainty. Arrays are [lexicon, utterance, state].

STATES = [0, 1, 2, 3, 4]
STATE_PRIOR = np.array([0.1, 0.3, 0.25, 0.2, 0.15])
QUANTIFIERS = ["none", "some", "most", "all", "null"]
QUANTIFIER_COST = np.array([0.3, 0.1, 0.4, 0.2, 1.2])
LEXICA = {
    "plain": [[0], [1, 2, 3, 4], [3, 4], [4], STATES],
    "not-all": [[0], [1, 2, 3], [3], [4], STATES],
    "few": [[0], [1, 2], [3, 4], [4], STATES],
    "plural": [[0], [2, 3, 4], [3, 4], [4], STATES],
}
LEXICON_PRIOR = np.array([0.45, 0.3, 0.1, 0.15])


def lexical_model():
    return Model(
        world={"state": named(STATES, STATE_PRIOR)},
        latents={"lexicon": named(LEXICA, LEXICON_PRIOR)},
        utterances=QUANTIFIERS,
        meaning=lambda utterance, state, lexicon: state in LEXICA[lexicon][QUANTIFIERS.index(utterance)],
        cost=named(QUANTIFIERS, QUANTIFIER_COST),
        alpha=1.5,
    )


def lexical(slip=None):
    alpha, cost, weights = 1.5, QUANTIFIER_COST[:, None], LEXICON_PRIOR[:, None, None]
    true = np.array([[[s in row for s in STATES] for row in rows] for rows in LEXICA.values()])
    if slip == "lexica alias one array, so all equal the last":
        true = np.array([true[-1]] * 4)
    if slip == "range for some stops one short in one lexicon":
        true[0, 1, 4] = False
    l0 = norm(true * STATE_PRIOR)
    if slip == "L0 memoised on the utterance alone":
        l0 = np.array([l0[0]] * 4)
    s1 = norm(np.exp(alpha * (log(l0) - cost)), axis=1)
    if slip == "log of zero replaced by zero":
        s1 = norm(np.exp(alpha * (np.log(np.where(l0 > 0, l0, 1)) - cost)), axis=1)
    joint = s1 * STATE_PRIOR * weights
    if slip == "lexicon prior multiplied in twice":
        joint = joint * weights
    l1 = norm(joint.sum(axis=0))
    if slip == "max over lexica in place of the sum":
        l1 = norm(joint.max(axis=0))
    s2 = norm(np.exp(alpha * (log(l1) - cost)), axis=0)
    if slip == "alpha not passed to S2, which defaults to 1":
        s2 = norm(np.exp(log(l1) - cost), axis=0)
    if slip == "S2 scores the joint of state and lexicon":
        s2 = (weights * norm(np.exp(alpha * (log(norm(joint, (0, 2))) - cost)), axis=1)).sum(axis=0)
    l2 = norm(s2 * STATE_PRIOR)
    if slip == "prior added to the log-likelihood without its log":
        l2 = norm(np.exp(log(s2) + STATE_PRIOR))
    if slip == "loop runs one level too far":
        l2 = norm(norm(np.exp(alpha * (log(l2) - cost)), axis=0) * STATE_PRIOR)
    return {"L1(state | utterance)": l1, "S2(utterance | state)": s2.T, "L2(state | utterance)": l2}


# A polite speaker. Arrays are [utterance, stars].

STARS = np.array([1, 2, 3, 4, 5])
STAR_PRIOR = np.array([0.08, 0.17, 0.35, 0.28, 0.12])
VERDICTS = ["terrible", "bad", "okay", "good", "amazing", "not-bad"]
VERDICT_COST = np.array([0.5, 0.2, 0.1, 0.15, 0.6, 0.9])
APT = np.array(
    [
        [0.95, 0.6, 0.05, 0.02, 0.01],
        [0.85, 0.9, 0.2, 0.03, 0.02],
        [0.05, 0.35, 0.95, 0.6, 0.3],
        [0.02, 0.05, 0.5, 0.95, 0.9],
        [0.01, 0.02, 0.05, 0.55, 0.97],
        [0.1, 0.2, 0.85, 0.8, 0.55],
    ]
)


def polite_model():
    return Model(
        world={"stars": named(STARS.tolist(), STAR_PRIOR)},
        utterances=VERDICTS,
        meaning=lambda utterance, stars: APT[VERDICTS.index(utterance), int(stars) - 1],
        cost=named(VERDICTS, VERDICT_COST),
        agents={"S1": Speaker(informativity=0.65, utility=lambda listener: 0.35 * listener.mean("stars"))},
        alpha=2,
    )


def polite(slip=None):
    alpha, phi, cost = 2, 0.65, VERDICT_COST[:, None]
    if slip == "phi and 1 - phi swapped":
        phi = 1 - phi
    if slip == "costs truncated in an integer array":
        cost = cost.astype(int)
    l0 = norm(APT * STAR_PRIOR)
    social = (l0 @ STARS)[:, None]
    if slip == "social value of the true state, not the inferred one":
        social = STARS
    if slip == "mean for sum in the expected value":
        social = (l0 * STARS).mean(axis=1, keepdims=True)
    score = alpha * (phi * log(l0) + (1 - phi) * social - cost)
    if slip == "alpha multiplies only the first term":
        score = alpha * phi * log(l0) + (1 - phi) * social - cost
    if slip == "cost inside the bracket of phi":
        score = alpha * (phi * (log(l0) - cost) + (1 - phi) * social)
    if slip == "alpha applied in the utility and again in the softmax":
        score = alpha * score
    s1 = norm(np.exp(score), axis=0)
    l1 = norm(s1 * STAR_PRIOR)
    if slip == "L1 multiplies in the literal meaning too":
        l1 = norm(s1 * STAR_PRIOR * APT)
    if slip == "joint reported without dividing by the evidence":
        l1 = s1 * STAR_PRIOR
    if slip == "rows in factor order under the old labels":
        l1 = l1[np.argsort(VERDICTS)]
    return {"S1(utterance | stars)": s1.T, "L1(stars | utterance)": l1}


CASES = {
    (reference_model, reference): {
        "S1(utterance | object)": [
            ("cost outside the bracket of alpha", "S1", "cost"),
            ("softmax of the probability, without the log", "S1", "informativity"),
            ("L0 normalised over utterances", "L0", "normaliser"),
        ],
        "L1(object | utterance)": [
            ("two-word phrase true if either word is", "model", "meaning"),
            ("salience left out of L0", "L0", "prior"),
            ("salience left out of L1", "L1", "prior"),
            ("cost added, not subtracted", "S1", "cost"),
            ("L1 uses the unnormalised speaker", "S1", "normaliser"),
            ("columns in alphabetical order under the old header", "output", "labels"),
        ],
        "L2(object | utterance)": [
            ("loop overwrites the prior with the last posterior", "L2", "prior"),
            ("loop stops one level early", "L2", "depth"),
        ],
    },
    (graded_model, graded): {
        "L0(shade | utterance)": [("fit used as a log-weight in factor()", "L0", "meaning")],
        "S1(utterance | shade)": [
            ("graded fit used as a boolean condition", "L0", "meaning"),
            ("log frequency inside alpha", "S1", "utterance-prior"),
            ("surprisal in bits, exponential in base e", "S1", "informativity"),
        ],
        "L1(shade | utterance)": [
            ("lexicon filled by column, not by row", "model", "meaning"),
            ("prior recycled down the columns of L0", "L0", "prior"),
            ("row sums broadcast without keepdims", "S1", "normaliser"),
            ("speaker matrix not transposed in L1", "L1", "labels"),
        ],
        "S2(utterance | shade)": [
            ("utterances drawn uniformly", "model", "utterance-prior"),
            ("cost left out of S2", "S2", "cost"),
        ],
    },
    (threshold_model, threshold): {
        "L1(height | utterance)": [
            ("tall uses >= for >", "model", "meaning"),
            ("cumulative distribution used for the density", "model", "prior"),
            ("L0 never renormalised", "L0", "normaliser"),
            ("L0 samples its own threshold", "L0", "sum"),
            ("silence missing from the speaker's normaliser", "S1", "normaliser"),
            ("L1 normalised for each threshold, then averaged", "L1", "normaliser"),
            ("loop over thresholds misses the last", "L1", "sum"),
            ("= for += in the loop over thresholds", "L1", "sum"),
        ],
        "L1(theta | utterance)": [
            ("thresholds drawn uniformly", "L1", "latent-prior"),
            ("alpha used as a temperature", "S1", "alpha"),
        ],
    },
    (hyperbole_model, hyperbole): {
        "L1(minutes | utterance)": [
            ("L0 flips a fair coin for the affect", "L0", "prior"),
            ("goal never used to project", "S1", "qud"),
            ("cost indexed by the state, not the utterance", "S1", "cost"),
            ("speaker normalised over goals and utterances", "S1", "normaliser"),
            ("affect sliced, not summed out", "L1", "sum"),
        ],
        "L1(annoyed | utterance)": [
            ("p and 1 - p swapped in the affect prior", "model", "prior"),
            ("speaker also conditions on literal truth", "S1", "meaning"),
        ],
        "L1(goal | utterance)": [
            ("goal weights paired with sorted goal names", "L1", "latent-prior"),
            ("projection sums out the axis that it should keep", "S1", "qud"),
        ],
    },
    (lexical_model, lexical): {
        "L1(state | utterance)": [
            ("lexica alias one array, so all equal the last", "model", "meaning"),
            ("range for some stops one short in one lexicon", "model", "meaning"),
            ("L0 memoised on the utterance alone", "L0", "meaning"),
            ("log of zero replaced by zero", "S1", "informativity"),
            ("lexicon prior multiplied in twice", "L1", "latent-prior"),
        ],
        "S2(utterance | state)": [
            ("max over lexica in place of the sum", "L1", "sum"),
            ("S2 scores the joint of state and lexicon", "S2", "sum"),
        ],
        "L2(state | utterance)": [
            ("alpha not passed to S2, which defaults to 1", "S2", "alpha"),
            ("prior added to the log-likelihood without its log", "L2", "prior"),
            ("loop runs one level too far", "L2", "depth"),
        ],
    },
    (polite_model, polite): {
        "S1(utterance | stars)": [
            ("phi and 1 - phi swapped", "S1", "informativity"),
            ("social value of the true state, not the inferred one", "S1", "informativity"),
            ("mean for sum in the expected value", "S1", "sum"),
            ("cost inside the bracket of phi", "S1", "cost"),
            ("costs truncated in an integer array", "model", "cost"),
        ],
        "L1(stars | utterance)": [
            ("alpha multiplies only the first term", "S1", "alpha"),
            ("alpha applied in the utility and again in the softmax", "S1", "alpha"),
            ("L1 multiplies in the literal meaning too", "L1", "meaning"),
            ("joint reported without dividing by the evidence", "L1", "normaliser"),
            ("rows in factor order under the old labels", "output", "labels"),
        ],
    },
}


def table(code, query, slip=None):
    return np.array(code(slip)[query], dtype=float)


SLIPS = [
    Slip(name, model, query, partial(table, code, query, name), level, part)
    for (model, code), queries in CASES.items()
    for query, slips in queries.items()
    for name, level, part in slips
]


def check():
    """Each implementation is right without a slip, and each slip moves some number by more than 0.01."""
    exact = {}
    for (model, code), queries in CASES.items():
        built = model()
        for query in queries:
            right = exact[model, query] = np.array(built.query(query))
            assert table(code, query).shape == right.shape, (query, right.shape)
            assert np.abs(table(code, query) - right).max() < 1e-9, query
    for slip in SLIPS:
        numbers, right = slip.numbers(), exact[slip.model, slip.query]
        assert numbers.shape == right.shape and np.isfinite(numbers).all(), slip.name
        assert np.abs(numbers - right).max() > 0.01, slip.name
    assert len({slip.name for slip in SLIPS}) == len(SLIPS) == 60
