"""Seeded claims about games with every prior weight and a cost free, and an oracle in ball arithmetic.

The oracle computes the recursion by itself, and shares no code with the product.
"""

import functools
import random
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpq

from rsa_exact import Model, symbol

BITS = 400
THIN = Fraction(1, 10**6)
KINDS = ("states", "utterances", "prior", "depths", "choices", "situations", "cost trend", "prior trend")


class Game(NamedTuple):
    truth: tuple[tuple[int, ...], ...]  # utterances down, states across
    costly: tuple[bool, ...]

    @property
    def names(self):
        return ["alpha", "cost", *(f"w{state}" for state in range(len(self.truth[0])))]

    def model(self):
        return Model(
            world={"state": dict(enumerate(map(symbol, self.names[2:])))},
            utterances=[f"u{u}" for u in range(len(self.truth))],
            meaning=lambda utterance, state: self.truth[int(utterance[1:])][state],
            cost={f"u{u}": symbol("cost") for u, is_costly in enumerate(self.costly) if is_costly},
        )


@functools.lru_cache(4096)
def agents(game, point):
    """Each agent's table, by utterance and then state. The point has a fraction for each name."""

    def normalised(row):
        return [x / sum(row) for x in row]

    alpha, cost, *prior = map(ball, point)
    tables = {"L0": [normalised([p * t for p, t in zip(prior, row)]) for row in game.truth]}
    for depth in (1, 2):
        rows = zip(tables[f"L{depth - 1}"], game.truth, game.costly)
        scores = [
            [((x.log() - cost * c) * alpha).exp() if t else arb(0) for x, t in zip(*row)] for *row, c in rows
        ]
        tables[f"S{depth}"] = list(zip(*map(normalised, zip(*scores))))
        tables[f"L{depth}"] = [normalised([p * s for p, s in zip(prior, row)]) for row in tables[f"S{depth}"]]
    return tables


def ball(fraction):
    return arb(fmpq(fraction.numerator, fraction.denominator))


class Term(NamedTuple):
    text: str
    at: Callable  # a point gives a ball, or a Fraction


class Claim(NamedTuple):
    text: str
    at: Callable  # a point gives True, False, or None if the balls do not tell


def compared(left, relation, right):
    def at(point):
        gap = left.at(point) - right.at(point)
        gap = -gap if "<" in relation else gap
        return True if gap > 0 or ("=" in relation and gap >= 0) else False if gap < 0 or gap == 0 else None

    return Claim(f"{left.text} {relation} {right.text}", at)


def connected(first, name, second):
    def at(point):
        a, b = first.at(point), second.at(point)
        table = {"and": min, "or": max, "implies": lambda x, y: y or not x, "iff": lambda x, y: x == y}[name]
        found = {
            table(x, y) for x in (True, False) for y in (True, False) if a in (x, None) and b in (y, None)
        }
        return found.pop() if len(found) == 1 else None

    return Claim(f"({first.text}) {name} ({second.text})", at)


def weight(state, shift=0):
    return Term(f"w{state}" + f" - {shift}" * bool(shift), lambda point: point[2 + state] - shift)


def random_game(chance):
    while True:
        states, utterances = chance.randint(2, 4), chance.randint(2, 4)
        truth = tuple(tuple(int(chance.random() < 0.6) for _ in range(states)) for _ in range(utterances))
        costly = tuple(chance.random() < 0.4 for _ in truth)
        is_sound = all(map(any, truth)) and all(map(any, zip(*truth))) and len(set(truth)) == utterances
        if is_sound and len(set(costly)) == 2 and any(sum(column) > 1 for column in zip(*truth)):
            return Game(truth, costly)


def random_comparison(chance, game, depth, kind, shift=0):
    """A claim and its hypotheses, or None if the game has no cells for it. A shift makes it bolder."""

    def cell(agent, u, s):
        text = f"{agent}(state={s} | u{u})" if agent[0] == "L" else f"{agent}(u{u} | state={s})"
        return Term(text, lambda point: agents(game, point)[agent][u][s])

    cells = [(u, s) for u, row in enumerate(game.truth) for s, is_true in enumerate(row) if is_true]
    (u, s), listener, speaker = chance.choice(cells), f"L{depth}", f"S{depth}"
    in_row = kind not in ("utterances", "choices")
    others = [(v, t) for v, t in cells if (v == u and t != s if in_row else t == s and v != u)]
    if not others:
        return None
    (v, t), is_greater = chance.choice(others), chance.random() < 0.5
    left = cell(speaker if kind in ("choices", "situations") else listener, u, s)
    if "trend" in kind:
        place = 1 if kind == "cost trend" else 2 + chance.choice([s, t])
        trend = f"{'increasing' if is_greater else 'decreasing'}({left.text}, {game.names[place]})"

        def nudged(point):
            return left.at(tuple(x * (1 + Fraction(i == place, 10**40)) for i, x in enumerate(point)))

        return Claim(trend, compared(Term("", nudged), ">" if is_greater else "<", left).at), []
    lower = {"prior": "L0", "depths": f"L{depth - 1}"}.get(kind)
    right = cell(lower, u, s) if lower else cell(left.text[:2], v, t)
    left, right = (left, right) if is_greater else (right, left)
    if kind == "states":
        s, t = (s, t) if is_greater else (t, s)
        return compared(left, ">", right), [compared(weight(s), ">=", weight(t, shift))]
    if shift:
        right = Term(f"{right.text} + {shift}", lambda point, plain=right: plain.at(point) + ball(shift))
    return compared(left, ">", right), []


def points(game, count, seed=0):
    """At all scales, and with two weights equal or nearly so."""
    chance = random.Random(seed)
    for index in range(count):
        spread = (0.4, 1, 2.5)[index % 3]
        point = [
            Fraction(f"{10 ** chance.gauss(0, spread / (1 + (i == 0))):.2e}") for i in range(len(game.names))
        ]
        a, b = chance.sample(range(2, len(point)), 2)
        if index % 4 == 0:
            point[a] = point[b] + chance.choice([0, THIN / 2])
        yield tuple(point)


def truths(game, claim, hypotheses, count):
    for point in points(game, count):
        with ctx.workprec(BITS):
            found = claim.at(point) if all(hypothesis.at(point) for hypothesis in hypotheses) else None
        yield found


def true_claim(seed, depth, shift=0):
    """A claim that the oracle finds true wherever it can tell, among 300 points, before any shift."""
    chance, kind = random.Random(f"{depth}/{seed}"), KINDS[seed % len(KINDS)]
    while True:
        game, state = random_game(chance), chance.random()
        if drawn := random_comparison(random.Random(state), game, depth, kind):
            is_unbroken = all(truth is not False for truth in truths(game, *drawn, 300))
            if is_unbroken and sum(map(bool, truths(game, *drawn, 60))) > 10:
                return game, *random_comparison(random.Random(state), game, depth, kind, shift)


def any_claim(seed):
    """With connectives and hypotheses. One in three is a true claim made bolder, or cut by a slit."""
    chance = random.Random(seed)
    depth = 1 + (chance.random() < 0.15)
    if seed % 3 == 0:
        is_slit = chance.random() < 0.25
        game, claim, hypotheses = true_claim(seed // 3, depth, 0 if is_slit else THIN)
        slit = connected(
            compared(weight(0), "<=", weight(1)), "or", compared(weight(0, THIN), ">", weight(1))
        )
        return game, connected(claim, "and", slit) if is_slit else claim, hypotheses
    game = random_game(chance)

    def simple():
        a, b = chance.sample(range(len(game.names)), 2)
        bound = Fraction(chance.randint(1, 4), 2)
        terms = [Term(game.names[i], lambda point, i=i: point[i]) for i in (a, b)]
        right = chance.choice([terms[1], terms[1], Term(f"({bound})", lambda _: bound)])
        return compared(terms[0], chance.choice(["<", "<=", ">", ">="]), right)

    def part():
        drawn = None
        while not drawn and chance.random() < 0.8:
            drawn = random_comparison(chance, game, depth, chance.choice(KINDS))
        return drawn[0] if drawn else simple()

    for _ in range(6):  # most random claims are plainly false, so lean towards the others
        claim = connected(part(), chance.choice(["and", "or", "or", "implies", "implies", "iff"]), part())
        hypotheses = [simple() for _ in range(chance.randint(0, 2))]
        if False not in truths(game, claim, hypotheses, 12):
            break
    return game, claim, hypotheses


def posed(game, claim, hypotheses):
    """The arguments of `prove`."""
    return game.model(), claim.text, [hypothesis.text for hypothesis in hypotheses]


def contradiction(game, claim, hypotheses, proof):
    """How the oracle contradicts the verdict, if it does."""
    if proof.verdict == "proved" and False in truths(game, claim, hypotheses, 300):
        return "it is proved, and false"
    if proof.verdict == "refuted":
        point = tuple(Fraction(proof.counterexample.get(name, 1)) for name in game.names)
        with ctx.workprec(BITS):
            if claim.at(point) or any(hypothesis.at(point) is False for hypothesis in hypotheses):
                return f"{proof.counterexample} is no counterexample"
    return None
