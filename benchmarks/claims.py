"""Seeded random games with claims about them, and an evaluator that shares no code with the product."""

import itertools
import random
from fractions import Fraction
from typing import NamedTuple

import mpmath

from rsa_exact import Model


class Game(NamedTuple):
    truth: list[list[int]]  # utterances down, states across
    prior: list[int]
    costs: list[Fraction]

    def model(self):
        return Model(
            world={"state": dict(enumerate(self.prior))},
            utterances=[f"u{u}" for u in range(len(self.truth))],
            meaning=lambda utterance, state: self.truth[int(utterance[1:])][state],
            cost={f"u{u}": cost for u, cost in enumerate(self.costs)},
        )

    def listener(self, depth, alpha):
        """Rows of Ln(state | u), at mpmath's working precision."""

        def normalised(row):
            total = mpmath.fsum(row)
            return [x / total for x in row]

        costs = [mpmath.mpf(cost.numerator) / cost.denominator for cost in self.costs]
        rows = [normalised([p * t for p, t in zip(self.prior, row)]) for row in self.truth]
        for _ in range(depth):
            scores = [[x and (x / mpmath.exp(c)) ** alpha for x in row] for row, c in zip(rows, costs)]
            speaker = zip(*map(normalised, zip(*scores)))
            rows = [normalised([p * s for p, s in zip(self.prior, row)]) for row in speaker]
        return rows


class Claim(NamedTuple):
    game: Game
    kind: str
    depth: int
    utterance: int
    states: tuple[int, int]
    bound: Fraction = Fraction(37, 100)

    @property
    def text(self):
        def cell(depth, state):
            return f"L{depth}(state={state} | u{self.utterance})"

        first = cell(self.depth, self.states[0])
        return {
            "bound": f"{first} > {self.bound}",
            "states": f"{first} > {cell(self.depth, self.states[1])}",
            "depths": f"{first} > {cell(self.depth - 1, self.states[0])}",
            "trend": f"increasing({first}, alpha)",
        }[self.kind]

    def margin(self, alpha):
        """Positive where the claim holds."""

        def row(depth, at=alpha):
            return self.game.listener(depth, at)[self.utterance]

        first, second = self.states
        if self.kind == "trend":
            step = alpha * mpmath.mpf(10) ** (-mpmath.mp.dps // 3)
            return row(self.depth, alpha + step)[first] - row(self.depth, alpha - step)[first]
        here = row(self.depth)
        if self.kind == "bound":
            return here[first] - mpmath.mpf(self.bound.numerator) / self.bound.denominator
        return here[first] - (here[second] if self.kind == "states" else row(self.depth - 1)[first])


def random_claim(seed, depth, largest=6):
    """A game of up to largest x largest, of which one in four has costs, and one of four kinds of claim."""
    chance = random.Random(f"{depth}/{seed}")
    states, utterances = chance.randint(3, largest), chance.randint(3, largest)
    while True:
        truth = [[int(chance.random() < 0.6) for _ in range(states)] for _ in range(utterances)]
        ambiguous = [u for u, row in enumerate(truth) if sum(row) > 1]
        if ambiguous and all(map(any, truth)) and all(map(any, zip(*truth))):
            break
    has_costs = chance.random() < 0.25
    costs = [Fraction(chance.randint(0, 4) * has_costs, 4) for _ in truth]
    game = Game(truth, [chance.randint(1, 6) for _ in range(states)], costs)
    utterance = chance.choice(ambiguous)
    pair = chance.sample([state for state in range(states) if truth[utterance][state]], 2)
    return Claim(game, chance.choice(["bound", "states", "depths", "trend"]), depth, utterance, tuple(pair))


def contradiction(claim, proof):
    """How 200-digit evaluation contradicts the verdict, the counterexample or the crossovers, if it does."""
    with mpmath.workdps(200):

        def sign(alpha):
            margin = claim.margin(mpmath.mpf(alpha.numerator) / alpha.denominator)
            return 0 if abs(margin) < 1e-160 else int(mpmath.sign(margin))

        if proof.verdict == "refuted" and sign(Fraction(proof.counterexample.get("alpha", 1))) > 0:
            return f"it holds at the counterexample {proof.counterexample}"
        crossovers = [(Fraction(c.lower), Fraction(c.upper)) for c in proof.crossovers or ()]
        points = {Fraction(3, 2) ** k for k in range(-24, 13, 2)}
        for lower, upper in crossovers:
            points |= {lower * Fraction(999_999, 10**6), upper * Fraction(1_000_001, 10**6)}
            if sign(lower) * sign(upper) > 0:
                return f"the sign does not change between {lower} and {upper}"
        signs = [(point, found) for point in sorted(points) if (found := sign(point))]
    if proof and any(found < 0 for _, found in signs):
        return "it is proved, and false"
    for (a, first), (b, second) in itertools.pairwise(signs) if proof.crossovers is not None else ():
        if first != second and not any(a <= upper and lower <= b for lower, upper in crossovers):
            return f"a crossover between {a} and {b} is missing"
    return None


def near_ties(claim, proof):
    """For each extremum that a trend's proof found, claims with a bound just under and just over it."""
    for crossover in (proof.crossovers or ()) if claim.kind == "trend" else ():
        with mpmath.workdps(60):
            row = claim.game.listener(claim.depth, mpmath.mpf(crossover.lower))[claim.utterance]
            extremum = Fraction(mpmath.nstr(row[claim.states[0]], 40))
        for offset in (Fraction(1, 10**12), Fraction(-1, 10**12)):
            bound = (extremum + offset).limit_denominator(10**15)
            yield claim._replace(kind="bound", bound=bound), Fraction(crossover.lower), offset > 0
