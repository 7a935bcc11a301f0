"""RSA by the book, on dicts of Fractions or mpmath floats. It imports nothing from the package.

A story has the world variables a and b, and any of the latents k and m. Its functions take one dict
of variables, and each level is a dict of the parts that it has.
"""

import functools
import itertools
import math
from fractions import Fraction
from types import SimpleNamespace

import mpmath

mp = mpmath.mp.clone()
mp.dps = 120
WORLD = ("a", "b")


class SilenceError(Exception):
    """A speaker in a possible situation has nothing to say."""


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def normalised(weights):
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()} if total else None


def frozen(setting, names):
    return tuple((name, setting[name]) for name in sorted(names))


class Plain:
    def __init__(self, story, alpha, number=real):
        """With `number=Fraction` all stays rational, which needs a whole alpha and no cost."""
        self.story, self.alpha, self.number = story, alpha, number
        self.listener, self.speaker = functools.cache(self.listener), functools.cache(self.speaker)

    def settings(self, names):
        values = [self.story.values[name] for name in names]
        return [dict(zip(names, row)) for row in itertools.product(*values)]

    def chance(self, prior, name, setting):
        table = prior(setting)
        return self.number(Fraction(table[setting[name]]) / sum(table.values()))

    def joint(self, priors, names, setting):
        return math.prod(self.chance(priors[name], name, setting) for name in names)

    def listener(self, depth, heard, given):
        """Over the world and the latents that he infers. None if he cannot interpret it."""
        story, level, given = self.story, self.story.levels[f"L{depth}"], dict(given)
        priors = {**story.priors, **level.get("prior", {})}
        speaker = story.levels.get(f"S{depth}", {"given": story.latents, "chooses": ()})
        inferred = [n for n in (*speaker["given"], *speaker["chooses"]) if n not in given]
        weights = {}
        for outcome in self.settings([*WORLD, *inferred]):
            setting = {**outcome, **given}
            if depth == 0:
                weight = self.joint(priors, outcome, setting)
            else:
                unchosen = [name for name in (*WORLD, *story.latents) if name not in speaker["chooses"]]
                summed = self.settings([name for name in unchosen if name not in setting])
                weight = sum(self.joint(priors, unchosen, {**setting, **rest}) for rest in summed)
            if weight:
                weight *= sum(
                    self.noise(level, said, heard) * self.likelihood(depth, said, setting)
                    for said in (story.values["utterance"] if "channel" in level else [heard])
                )
            weights[frozen(outcome, outcome)] = weight
        return normalised(weights)

    def noise(self, level, said, heard):
        if "channel" not in level:
            return int(said == heard)
        return self.chance(lambda _: level["channel"]({"utterance": said}), "heard", {"heard": heard})

    def likelihood(self, depth, said, setting):
        story, setting = self.story, {**setting, "utterance": said}
        if depth == 0:
            is_noisy = "channel" in story.levels["L0"]
            prior = self.chance(story.utterances, "utterance", setting) if is_noisy else 1
            return prior * self.number(Fraction(story.meaning(setting)))
        level = story.levels[f"S{depth}"]
        choices = self.speaker(depth, frozen(setting, [*WORLD, *level["given"]]))
        if choices is None and not story.allow_silence:
            raise SilenceError
        return choices[frozen(setting, ["utterance", *level["chooses"]])] if choices else 0

    def understood(self, depth, heard, setting, world):
        """The listener's probability of her answer to the question."""
        level, below = self.story.levels[f"S{depth}"], self.story.levels[f"L{depth - 1}"]
        beliefs = self.listener(depth - 1, heard, frozen(setting, below["given"])) or {}
        qud = level.get("qud") or (lambda v: (v["a"], v["b"]))
        answer = qud({**setting, **world})
        worlds = ({name: value for name, value in outcome if name in WORLD} for outcome in beliefs)
        return sum(p for other, p in zip(worlds, beliefs.values()) if qud({**setting, **other}) == answer)

    def speaker(self, depth, situation):
        story, level = self.story, self.story.levels[f"S{depth}"]
        alpha = level.get("alpha", self.alpha)
        priors, values = {}, {}
        for choice in self.settings(["utterance", *level["chooses"]]):
            setting, key = {**dict(situation), **choice}, frozen(choice, choice)
            priors[key] = self.chance(level.get("utterances", story.utterances), "utterance", setting)
            priors[key] *= self.joint(story.priors, level["chooses"], setting)
            priors[key] *= self.number(Fraction(level["weight"](setting))) if "weight" in level else 1
            values[key] = self.value(depth, setting) if priors[key] else 0
        if alpha == math.inf:
            best = max(values.values()) * (1 - self.number(Fraction(1, 10**90)))
            return normalised({key: priors[key] * (0 < value >= best) for key, value in values.items()})
        alpha = self.number(Fraction(alpha))
        return normalised({key: priors[key] * value**alpha if value else 0 for key, value in values.items()})

    def value(self, depth, setting):
        """exp(U), which is 0 where the utterance is ruled out."""
        level, said, value = self.story.levels[f"S{depth}"], setting["utterance"], self.number(Fraction(1))
        world = {name: setting[name] for name in WORLD}
        if level.get("informativity") is not False:
            belief = level["belief"](setting) if "belief" in level else {tuple(world.values()): 1}
            emphasis = level["informativity"](setting) if "informativity" in level else 1
            for (state, weight), heard in itertools.product(belief.items(), self.story.values["utterance"]):
                chance = self.number(Fraction(weight, sum(belief.values()))) * self.noise(level, said, heard)
                if chance:
                    understood = self.understood(depth, heard, setting, dict(zip(WORLD, state)))
                    value *= understood ** (chance * self.number(Fraction(emphasis))) if understood else 0
        if "utility" in level:
            below = self.story.levels[f"L{depth - 1}"]
            beliefs = self.listener(depth - 1, said, frozen(setting, below["given"]))
            if beliefs is None:
                return 0
            heard = SimpleNamespace(mean=lambda name: sum(p * dict(o)[name] for o, p in beliefs.items()))
            value *= mp.exp(real(level["utility"]({**setting, "listener": heard})))
        return value * mp.exp(-real(Fraction(level["cost"](setting)))) if "cost" in level else value
